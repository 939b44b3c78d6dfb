//! An engine that threads may share. It works without the GIL.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use lambdice::internal::{self, Call, Responder};
use lambdice::{Engine, Error, ErrorKind};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::answer::Answer;
use crate::convert::{from_python, raised, to_python};
use crate::host::{self, Host};
use crate::options::Options;
use crate::slot::{Slot, detached};
use crate::vars::{Functions, lent};

thread_local! {
    /// The addresses of the engines that this thread is inside. Taking one again would wait for ever.
    static ENTERED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

#[pyclass(frozen, module = "lambdice._native")]
pub struct Core {
    slot: Slot,
    host: Host,
}

/// How a call uses the engine.
#[derive(Default)]
struct Usage {
    /// Whether it changes settings, scripts or functions.
    changes: bool,
    timeout: Option<Duration>,
}

impl Core {
    fn around(responder: Responder) -> Core {
        let host = Host::default();
        Core { slot: Slot::new(responder, &host), host }
    }

    /// `work` is told how long it has waited.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        Usage { changes, timeout }: Usage,
        work: impl FnOnce(&mut Responder, Duration) -> lambdice::Result<T> + Send,
    ) -> PyResult<T> {
        let address = std::ptr::from_ref(self).addr();
        if ENTERED.with_borrow(|entered| entered.contains(&address)) {
            let message = "an engine cannot be used by a function that it is calling";
            return Err(raised(py, &Error::new(ErrorKind::Value, message)));
        }
        let (mut responder, waited) = self.slot.take(py, &self.host, timeout)?;
        ENTERED.with_borrow_mut(|entered| entered.push(address));
        let (result, spare) =
            detached(py, || (work(&mut responder, waited), changes.then(|| responder.fork())));
        ENTERED.with_borrow_mut(Vec::pop);
        let interrupted = self.host.state().raised.take();
        self.slot.put_back(py, responder, spare);
        match interrupted.or(host::RAISED.take()) {
            Some(exception) => Err(exception),
            None => result.map_err(|error| raised(py, &error)),
        }
    }
}

#[pymethods]
impl Core {
    #[new]
    fn new() -> Core {
        Core::around(Responder::new(Engine::new()))
    }

    /// Runs a request about some text or a compiled roll.
    fn run(
        &self,
        op: &str,
        about: &Bound<'_, PyAny>,
        options: &Bound<'_, PyDict>,
        own: Option<Functions>,
    ) -> PyResult<Answer> {
        let py = about.py();
        let Options { request, vars, progress } = Options::read(op, options)?;
        let compiled =
            about.cast::<Answer>().ok().map(|answer| answer.get().roll(py)).transpose()?;
        let text = match compiled {
            Some(roll) => roll.text().into(),
            None => about.cast::<PyString>()?.to_cow()?,
        };
        let vars = lent(py, &self.host, vars, own)?;
        let progress = progress.map(|progress| {
            let host = self.host.clone();
            Arc::new(move |share| host.tell(&progress, share)) as _
        });
        // These outlast the work, so that Python's objects are let go under the GIL.
        let mut call = Call { compiled, vars, progress, ..Call::new(&request, &text) };
        let changes = matches!(op, "configure" | "load" | "replace");
        let usage = Usage { changes, timeout: request.timeout().filter(|_| op != "configure") };
        let answer = self.with(py, usage, |responder, waited| {
            call.waited = waited;
            responder.run(&call)
        })?;
        Ok(Answer { answer, detail: request.detail() })
    }

    fn roll(
        &self,
        about: &Bound<'_, PyAny>,
        options: &Bound<'_, PyDict>,
        own: Option<Functions>,
    ) -> PyResult<Answer> {
        let Answer { answer, detail } = self.run("roll", about, options, own)?;
        let only = answer.into_roll().map_err(|error| raised(about.py(), &error))?;
        Ok(Answer { answer: internal::Answer::Roll(only), detail })
    }

    fn call(
        &self,
        py: Python<'_>,
        name: &str,
        arguments: Vec<Bound<'_, PyAny>>,
        own: Option<Functions>,
    ) -> PyResult<Py<PyAny>> {
        let arguments = arguments.iter().map(from_python).collect::<PyResult<Vec<_>>>()?;
        let vars = lent(py, &self.host, None, own)?;
        let value = self.with(py, Usage::default(), |responder, waited| {
            responder.with_engine(vars.clone(), waited, |engine| engine.call(name, &arguments))
        })?;
        to_python(py, &value)
    }

    fn register(
        &self,
        py: Python<'_>,
        name: &str,
        reference: Py<PyAny>,
        pure: bool,
    ) -> PyResult<()> {
        self.with(py, Usage { changes: true, timeout: None }, |responder, _| {
            let function = move |arguments: &[_]| host::invoke(&reference, arguments);
            responder.engine().register_variadic(name, pure, function);
            Ok(())
        })
    }

    fn take_output(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, Usage::default(), |responder, _| Ok(responder.take_output()))
    }

    fn save_stream(&self, py: Python<'_>) -> PyResult<Option<String>> {
        self.with(py, Usage::default(), |responder, _| {
            Ok(responder.stream().map(|own| own.to_string()))
        })
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Core> {
        self.with(py, Usage::default(), |responder, _| Ok(Core::around(responder.fork())))
    }
}
