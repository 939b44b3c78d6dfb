//! Keyword arguments as a request.

use std::fmt::Write;
use std::sync::Arc;

use lambdice::internal::Request;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyInt, PyString};

use crate::convert::{helper, raised};

/// The options of a call, with those that JSON cannot hold set apart.
pub struct Options {
    pub request: Arc<Request>,
    pub vars: Option<Py<PyAny>>,
    pub progress: Option<Py<PyAny>>,
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn json(thing: &Bound<'_, PyAny>) -> PyResult<String> {
    if thing.is_instance_of::<PyBool>() {
        Ok(thing.is_truthy()?.to_string())
    } else if let Ok(text) = thing.cast::<PyString>() {
        Ok(quoted(&text.to_cow()?))
    } else if let Some(n) = thing.cast::<PyInt>().ok().and_then(|n| n.extract::<i64>().ok()) {
        Ok(n.to_string())
    } else {
        helper(thing.py(), "lambdice._values", "dumps")?.call1((thing,))?.extract()
    }
}

impl Options {
    pub fn read(op: &str, options: &Bound<'_, PyDict>) -> PyResult<Options> {
        let (mut fields, mut vars, mut progress) = (String::with_capacity(64), None, None);
        fields.extend([r#"{"op":""#, op, "\""]);
        for (name, given) in options.iter().filter(|(_, given)| !given.is_none()) {
            // A string takes whatever is written to it.
            let _ = match &*name.cast::<PyString>()?.to_cow()? {
                "vars" if op != "configure" => {
                    vars = Some(given.unbind());
                    continue;
                }
                "progress" if op != "configure" => {
                    progress = Some(given.unbind());
                    continue;
                }
                "timeout" => {
                    write!(
                        fields,
                        r#","timeout_ms":{}"#,
                        (given.extract::<f64>()? * 1000.0).round()
                    )
                }
                name => write!(fields, ",{}:{}", quoted(name), json(&given)?),
            };
        }
        fields.push('}');
        let request = Request::options(&fields).map_err(|error| raised(options.py(), &error))?;
        Ok(Options { request, vars, progress })
    }
}
