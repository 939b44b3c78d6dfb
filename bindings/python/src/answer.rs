//! What a request came to. Python's `Outcome`, `Message`, `Odds`, `Report` and `Roll` each hold one.

use lambdice::Roll;
use lambdice::internal::{self, Request};
use lambdice::report::{Distribution, Report};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::convert::{exception, raised, to_python};

#[pyclass(frozen, module = "lambdice._native")]
pub struct Answer(pub internal::Answer);

type Point = (Option<String>, String, Vec<(String, Py<PyAny>)>);

fn misused() -> PyErr {
    PyTypeError::new_err("this is another kind of answer")
}

impl Answer {
    pub fn roll(&self, py: Python<'_>) -> PyResult<Roll> {
        self.0.only_roll().cloned().map_err(|error| raised(py, &error))
    }

    fn report(&self) -> PyResult<&Report> {
        if let internal::Answer::Report(report) = &self.0 { Ok(report) } else { Err(misused()) }
    }

    fn distribution(&self) -> PyResult<&Distribution> {
        self.report()?.distributions().first().ok_or_else(misused)
    }

    fn write(
        &self,
        py: Python<'_>,
        fields: &str,
        write: fn(&internal::Answer, &Request) -> lambdice::Result<String>,
    ) -> PyResult<String> {
        py.detach(|| write(&self.0, &Request::parse(fields)?)).map_err(|error| raised(py, &error))
    }
}

#[pymethods]
impl Answer {
    fn json(&self, py: Python<'_>, fields: &str) -> PyResult<String> {
        self.write(py, fields, internal::Answer::to_json)
    }

    fn draw(&self, py: Python<'_>, fields: &str) -> PyResult<String> {
        self.write(py, fields, internal::Answer::to_text)
    }

    /// The plain breakdown, without the cost of a request.
    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.0.to_text(&Request::default()).map_err(|error| raised(py, &error))
    }

    fn value(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        match &self.0 {
            internal::Answer::Roll(outcome) => to_python(py, outcome.total()),
            internal::Answer::Loaded(value) => to_python(py, value),
            _ => Err(misused()),
        }
    }

    /// The text that an outcome's spans point into.
    fn text(&self) -> Option<&str> {
        if let internal::Answer::Roll(outcome) = &self.0 {
            Some(outcome.roll().text())
        } else {
            None
        }
    }

    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<Py<PyAny>>> {
        self.0.warnings().iter().map(|warning| exception(py, warning)).collect()
    }

    /// Each outcome of several, or each distribution of a report.
    fn parts(&self) -> Vec<Answer> {
        self.0.parts().into_iter().map(Answer).collect()
    }

    fn point(&self, py: Python<'_>) -> PyResult<Point> {
        let one = self.distribution()?;
        let vars = one.vars().iter().map(|(name, value)| Ok((name.clone(), to_python(py, value)?)));
        Ok((
            one.name().map(str::to_owned),
            one.roll().text().to_owned(),
            vars.collect::<PyResult<_>>()?,
        ))
    }

    fn results(&self, py: Python<'_>) -> PyResult<Vec<Py<PyAny>>> {
        self.distribution()?.chances().map(|(result, _)| to_python(py, result)).collect()
    }

    /// The distribution of each field.
    fn fields(&self) -> Vec<(String, Answer)> {
        self.0.fields().into_iter().map(|(name, own)| (name, Answer(own))).collect()
    }

    fn chance(&self, py: Python<'_>, fields: &str) -> PyResult<(f64, Option<String>)> {
        let chance = Request::parse(fields).and_then(|request| self.0.chance(&request));
        let chance = chance.map_err(|error| raised(py, &error))?;
        Ok((chance.to_f64(), chance.fraction().map(str::to_owned)))
    }

    fn percentile(&self, py: Python<'_>, percent: f64) -> PyResult<Option<Py<PyAny>>> {
        self.distribution()?.percentile(percent).map(|total| to_python(py, total)).transpose()
    }
}
