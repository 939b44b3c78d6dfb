//! What an engine calls back into Python for: functions, progress and Ctrl-C.
//!
//! The engine works without the GIL, and takes it only for each call. An exception is kept here, stops the work, and
//! is raised again as it was.

use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use lambdice::{Engine, Error, ErrorKind, Value};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::convert::{as_script_error, from_python, to_python};

/// How often long work takes the GIL, to look for a signal or to tell of its progress.
pub const HEARTBEAT: Duration = Duration::from_millis(40);

#[derive(Default)]
pub struct State {
    pub raised: Option<PyErr>,
    told: Option<Instant>,
}

#[derive(Clone, Default)]
pub struct Host(Arc<Mutex<State>>);

impl Host {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn python<T>(&self, work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
        // The lock is never held while waiting for the GIL.
        let raised = match Python::attach(work) {
            Ok(done) => return Some(done),
            Err(raised) => raised,
        };
        self.state().raised.get_or_insert(raised);
        None
    }

    pub fn watch_signals(&self, engine: &mut Engine) {
        let (host, mut looked) = (self.clone(), Instant::now());
        engine.on_poll(move || {
            if looked.elapsed() > HEARTBEAT {
                host.python(|py| py.check_signals());
                looked = Instant::now();
            }
            host.state().raised.is_some()
        });
    }

    pub fn tell(&self, progress: &Py<PyAny>, share: f64) {
        let is_due = self.state().told.is_none_or(|told| told.elapsed() > HEARTBEAT);
        if is_due {
            self.state().told = Some(Instant::now());
            self.python(|py| progress.call1(py, (share,)));
        }
    }
}

/// Calls a registered function. Copies of an engine share it, so an exception goes to the thread and not to a host.
///
/// The engine has only a weak reference to it, since the garbage collector cannot see what an engine holds.
pub fn invoke(reference: &Py<PyAny>, arguments: &[Value]) -> lambdice::Result<Value> {
    Python::attach(|py| {
        let call = || {
            let arguments = arguments.iter().map(|argument| to_python(py, argument));
            let arguments = PyTuple::new(py, arguments.collect::<PyResult<Vec<_>>>()?)?;
            from_python(&reference.bind(py).call0()?.call1(arguments)?)
        };
        call().map_err(|raised| {
            as_script_error(py, &raised).unwrap_or_else(|| {
                // No script can catch this kind, and a simulation's other threads have only its text to give.
                let error = Error::new(ErrorKind::Unsupported, raised.to_string());
                RAISED.set(Some(raised));
                error
            })
        })
    })
}

thread_local! {
    pub static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
}
