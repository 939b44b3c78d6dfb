//! What a request came to. Python's `Outcome`, `Message`, `Odds`, `Report` and `Roll` each hold one.

use lambdice::internal::{self, Detail, Request, Totals};
use lambdice::report::Distribution;
use lambdice::{Error, ErrorKind, Roll, Style};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::convert::{exception, raised, to_python};
use crate::slot::detached;

const STYLES: [(&str, Style); 3] =
    [("text", Style::Plain), ("markdown", Style::Markdown), ("html", Style::Html)];

#[pyclass(frozen, module = "lambdice._native")]
pub struct Answer {
    pub answer: internal::Answer,
    /// How its call asked for it to be shown.
    pub detail: Detail,
}

type Point = (Option<String>, String, Vec<(String, Py<PyAny>)>);
type Wanted = (u64, usize, u64, Option<Vec<Py<PyAny>>>);

fn misused() -> PyErr {
    PyTypeError::new_err("this is another kind of answer")
}

fn detail(usual: Detail, style: Option<&str>, max_length: Option<usize>) -> PyResult<Detail> {
    let named = |name| {
        let found = STYLES.iter().find(|(own, _)| *own == name).map(|(_, style)| *style);
        found.ok_or_else(|| PyValueError::new_err(r#"a style is "text", "markdown" or "html""#))
    };
    let style = style.map_or(Ok(usual.style), named)?;
    Ok(Detail { style, max_length: max_length.or(usual.max_length), ..usual })
}

#[pyfunction]
pub fn render_error(text: &str, style: &str, max_length: Option<usize>) -> PyResult<String> {
    let detail = detail(Detail::PLAIN, Some(style), max_length)?;
    Ok(detail.text_of_error(&Error::new(ErrorKind::Value, text)))
}

#[pyfunction]
pub fn restore_outcome(
    py: Python<'_>,
    saved: &str,
    style: Option<&str>,
    max_length: Option<usize>,
) -> PyResult<Answer> {
    let answer = detached(py, || internal::Answer::restore_outcome(saved));
    let answer = answer.map_err(|error| raised(py, &error))?;
    Ok(Answer { answer, detail: detail(Detail::PLAIN, style, max_length)? })
}

#[pyfunction]
pub fn restore_report(py: Python<'_>, saved: &str) -> PyResult<Answer> {
    let answer = detached(py, || internal::Answer::restore_report(saved));
    Ok(Answer { answer: answer.map_err(|error| raised(py, &error))?, detail: Detail::PLAIN })
}

impl Answer {
    pub fn roll(&self, py: Python<'_>) -> PyResult<&Roll> {
        self.answer.only_roll().map_err(|error| raised(py, &error))
    }

    fn like(&self, answer: internal::Answer) -> Answer {
        Answer { answer, detail: self.detail }
    }

    fn distribution(&self) -> PyResult<&Distribution> {
        let internal::Answer::Report(report) = &self.answer else { return Err(misused()) };
        report.distributions().first().ok_or_else(misused)
    }

    /// Lets the GIL go, unless that would take longer than the work.
    fn work<T: Send>(&self, py: Python<'_>, work: impl FnOnce(&internal::Answer) -> T + Send) -> T {
        match &self.answer {
            internal::Answer::Roll(rolled) if rolled.is_slight() => work(&self.answer),
            answer => detached(py, || work(answer)),
        }
    }

    fn attempt<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&internal::Answer) -> lambdice::Result<T> + Send,
    ) -> PyResult<T> {
        self.work(py, work).map_err(|error| raised(py, &error))
    }
}

#[pymethods]
impl Answer {
    fn json(&self, py: Python<'_>, fields: &str) -> PyResult<String> {
        self.attempt(py, |answer| answer.to_json(&*Request::options(fields)?))
    }

    fn draw(&self, py: Python<'_>, fields: &str) -> PyResult<String> {
        self.attempt(py, |answer| answer.to_text(&*Request::options(fields)?))
    }

    fn render(
        &self,
        py: Python<'_>,
        style: Option<&str>,
        max_length: Option<usize>,
    ) -> PyResult<String> {
        let detail = detail(self.detail, style, max_length)?;
        Ok(self.work(py, |answer| answer.render(detail)))
    }

    /// The style and the length that its call asked for.
    fn shown(&self) -> (Option<&str>, Option<usize>) {
        let style = STYLES.iter().find(|(_, style)| *style == self.detail.style);
        (style.map(|(name, _)| *name), self.detail.max_length)
    }

    fn value(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        to_python(py, &self.answer.value().map_err(|error| raised(py, &error))?)
    }

    /// One member of an outcome's object.
    fn member(&self, py: Python<'_>, name: &str) -> PyResult<Py<PyAny>> {
        match (&self.answer, name) {
            (internal::Answer::Roll(own), "crit") => own.outcome.crit().name().into_py_any(py),
            (internal::Answer::Roll(own), "comment") => own.outcome.comment().into_py_any(py),
            (internal::Answer::Roll(own), "draws") => own.outcome.draws().into_py_any(py),
            _ => match self.work(py, |answer| answer.member(name)) {
                Some(json) => crate::convert::loads(py, &json),
                None => Ok(py.None()),
            },
        }
    }

    fn expr(&self) -> Option<&str> {
        self.answer.expr()
    }

    fn save(&self, py: Python<'_>) -> PyResult<String> {
        self.attempt(py, internal::Answer::save)
    }

    /// The options that read a compiled roll's text as that roll, if it is one.
    fn recipe(&self) -> Option<String> {
        self.answer.recipe().ok()
    }

    fn edited(&self, py: Python<'_>, fields: &str) -> PyResult<Answer> {
        Ok(self.like(self.attempt(py, |answer| answer.edited(&Request::parse(fields)?))?))
    }

    /// The ticket, the count, the sides and the faces of the dice that a roll waits for, unless it is over.
    fn wanted(&self, py: Python<'_>) -> PyResult<Option<Wanted>> {
        let internal::Answer::Wants(ticket, wanted) = &self.answer else { return Ok(None) };
        let faces =
            wanted.faces().map(|faces| faces.iter().map(|face| to_python(py, face)).collect());
        Ok(Some((
            *ticket,
            wanted.count(),
            wanted.sides(),
            faces.map_or(Ok(None), |own: PyResult<_>| own.map(Some))?,
        )))
    }

    /// The type code and the bytes of an `array`.
    fn totals<'py>(&self, py: Python<'py>) -> PyResult<(char, Bound<'py, PyBytes>)> {
        fn bytes<'py, T: Copy>(
            py: Python<'py>,
            all: &[T],
            of: fn(T) -> [u8; 8],
        ) -> PyResult<Bound<'py, PyBytes>> {
            PyBytes::new_with(py, 8 * all.len(), |room| {
                room.chunks_exact_mut(8).zip(all).for_each(|(own, &n)| own.copy_from_slice(&of(n)));
                Ok(())
            })
        }

        match &self.answer {
            internal::Answer::Totals(Totals::Whole(all)) => {
                Ok(('q', bytes(py, all, i64::to_ne_bytes)?))
            }
            internal::Answer::Totals(Totals::Real(all)) => {
                Ok(('d', bytes(py, all, f64::to_ne_bytes)?))
            }
            _ => Err(misused()),
        }
    }

    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<Py<PyAny>>> {
        self.answer.warnings().iter().map(|warning| exception(py, warning)).collect()
    }

    /// Each outcome of several, or each distribution of a report.
    fn parts(&self) -> Vec<Answer> {
        self.answer.parts().into_iter().map(|part| self.like(part)).collect()
    }

    fn point(&self, py: Python<'_>) -> PyResult<Point> {
        let one = self.distribution()?;
        let vars = one.vars().iter().map(|(name, value)| Ok((name.clone(), to_python(py, value)?)));
        Ok((one.name().map(str::to_owned), one.expr().to_owned(), vars.collect::<PyResult<_>>()?))
    }

    fn results(&self, py: Python<'_>) -> PyResult<Vec<Py<PyAny>>> {
        self.distribution()?.chances().map(|(result, _)| to_python(py, result)).collect()
    }

    /// The distribution of each field.
    fn fields(&self) -> Vec<(String, Answer)> {
        self.answer.fields().into_iter().map(|(name, own)| (name, self.like(own))).collect()
    }

    fn chance(&self, py: Python<'_>, fields: &str) -> PyResult<(f64, Option<String>)> {
        let chance = self.attempt(py, |answer| answer.chance(&Request::parse(fields)?))?;
        Ok((chance.to_f64(), chance.fraction().map(str::to_owned)))
    }

    fn percentile(&self, py: Python<'_>, percent: f64) -> PyResult<Option<Py<PyAny>>> {
        self.distribution()?.percentile(percent).map(|total| to_python(py, total)).transpose()
    }
}
