//! Values and errors, from one language to the other.

use lambdice::{Error, ErrorKind, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyList, PyString, PyTuple};

/// A list that holds itself would otherwise be followed for ever.
const DEPTH: usize = 100;

pub fn helper<'py>(py: Python<'py>, module: &str, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import(module)?.getattr(name)
}

/// A list is a tuple and fields are `Fields`, so that either can be a key. A symbol is a string.
pub fn to_python(py: Python<'_>, value: &Value) -> PyResult<Py<PyAny>> {
    if let Some(n) = value.as_i64() {
        return n.into_py_any(py);
    }
    if let Some(items) = value.as_list() {
        let items = items.iter().map(|item| to_python(py, item)).collect::<PyResult<Vec<_>>>()?;
        return PyTuple::new(py, items)?.into_py_any(py);
    }
    if value.fields().next().is_some() {
        let parts = value.fields().map(|(name, part)| Ok((name, to_python(py, &part)?)));
        let arguments = (parts.collect::<PyResult<Vec<_>>>()?, value.to_string());
        return Ok(helper(py, "lambdice._values", "Fields")?.call1(arguments)?.unbind());
    }
    if let Some(digits) = lambdice::internal::hexadecimal(value) {
        return Ok(helper(py, "lambdice._values", "from_hexadecimal")?.call1(digits)?.unbind());
    }
    match (value.as_bool(), value.as_str(), value.as_f64()) {
        (Some(truth), ..) => truth.into_py_any(py),
        (_, Some(text), _) => text.into_py_any(py),
        (.., Some(float)) => float.into_py_any(py),
        _ if value.is_unspecified() => Ok(py.None()),
        _ => value.to_string().into_py_any(py),
    }
}

pub fn from_python(thing: &Bound<'_, PyAny>) -> PyResult<Value> {
    nested(thing, DEPTH)
}

fn nested(thing: &Bound<'_, PyAny>, room: usize) -> PyResult<Value> {
    if thing.is_none() {
        Ok(().into())
    } else if thing.is_instance_of::<PyBool>() {
        Ok(thing.is_truthy()?.into())
    } else if thing.is_instance_of::<PyFloat>() {
        Ok(thing.extract::<f64>()?.into())
    } else if thing.is_instance_of::<PyString>() {
        Ok(thing.extract::<String>()?.into())
    } else if let Ok(n) = thing.extract::<i64>() {
        Ok(n.into())
    } else if room > 0 && (thing.is_instance_of::<PyList>() || thing.is_instance_of::<PyTuple>()) {
        let items = thing.try_iter()?.map(|item| nested(&item?, room - 1));
        Ok(items.collect::<PyResult<Vec<_>>>()?.into())
    } else if thing.hasattr("as_integer_ratio")? {
        exact(thing)
    } else {
        let kind = thing.get_type().name()?;
        Err(PyTypeError::new_err(format!("expected a number, text or a list of them, not {kind}")))
    }
}

/// Any of Python's numbers as an exact one, so that the float 0.1 is a tenth.
pub fn exact(number: &Bound<'_, PyAny>) -> PyResult<Value> {
    let py = number.py();
    let digits: String = helper(py, "lambdice._values", "digits")?.call1((number,))?.extract()?;
    Value::number(&digits).map_err(|error| raised(py, &error))
}

/// An integer's digits in base 16. Python itself takes seconds over a long one in base 10, or refuses it.
#[pyfunction]
pub fn to_hexadecimal(py: Python<'_>, digits: &str) -> PyResult<String> {
    py.detach(|| digits.parse::<dashu_int::IBig>().map(|n| format!("{n:x}")))
        .map_err(|error| PyValueError::new_err(error.to_string()))
}

pub fn loads(py: Python<'_>, json: &str) -> PyResult<Py<PyAny>> {
    Ok(helper(py, "lambdice._values", "loads")?.call1((json,))?.unbind())
}

pub fn exception(py: Python<'_>, error: &Error) -> PyResult<Py<PyAny>> {
    let fields = serde_json::to_string(error).unwrap_or_default();
    Ok(helper(py, "lambdice._errors", "from_json")?.call1((fields, error.text()))?.unbind())
}

pub fn raised(py: Python<'_>, error: &Error) -> PyErr {
    exception(py, error).map_or_else(|other| other, |made| PyErr::from_value(made.into_bound(py)))
}

/// The error that a script sees where a Python function raised a `lambdice.Error`. Any other exception has none.
pub fn as_script_error(py: Python<'_>, raised: &PyErr) -> Option<Error> {
    let exception = raised.value(py);
    if !exception.is_instance(&helper(py, "lambdice._errors", "Error").ok()?).ok()? {
        return None;
    }
    let message: String = exception.getattr("message").ok()?.extract().ok()?;
    let hint: Option<String> = exception.getattr("hint").ok()?.extract().ok()?;
    Some(hint.into_iter().fold(Error::new(ErrorKind::Value, message), Error::with_hint))
}
