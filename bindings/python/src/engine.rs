//! An engine that threads may share. It is locked only once the GIL has been let go.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use lambdice::internal::{self, Request};
use lambdice::protocol::Server;
use lambdice::{Engine, Error, ErrorKind, Rollable};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::answer::Answer;
use crate::convert::{from_python, raised, to_python};
use crate::host::{self, Callable, Host};

/// How many forks lie between this process and the first.
static FORKS: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// The addresses of the engines that this thread is inside. Locking one again would wait for ever.
    static ENTERED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

#[pyfunction]
pub fn forked() {
    FORKS.fetch_add(1, Ordering::Relaxed);
}

struct Inner {
    server: Server,
    resolver: Option<Callable>,
    /// Whether the engine has been told to ask for variables, which slows every roll that has some.
    asks: bool,
    forks: u64,
}

#[pyclass(frozen, module = "lambdice._native")]
pub struct Core {
    inner: Mutex<Inner>,
    host: Host,
}

impl Core {
    fn around(mut server: Server, resolver: Option<Callable>, asks: bool) -> Core {
        let host = Host::default();
        host.watch_signals(server.engine());
        if asks {
            host.resolve_variables(server.engine());
        }
        let forks = FORKS.load(Ordering::Relaxed);
        Core { inner: Mutex::new(Inner { server, resolver, asks, forks }), host }
    }

    fn with<T: Send>(
        &self,
        py: Python<'_>,
        resolver: Option<Py<PyAny>>,
        work: impl FnOnce(&mut Inner) -> lambdice::Result<T> + Send,
    ) -> PyResult<T> {
        let address = std::ptr::from_ref(self).addr();
        if ENTERED.with_borrow(|entered| entered.contains(&address)) {
            let message = "an engine cannot be used by a function that it is calling";
            return Err(raised(py, &Error::new(ErrorKind::Value, message)));
        }
        let resolver = resolver.map(Arc::new);
        ENTERED.with_borrow_mut(|entered| entered.push(address));
        let (result, interrupted) = py.detach(|| {
            let inner = &mut *self.inner.lock().unwrap_or_else(PoisonError::into_inner);
            let forks = FORKS.load(Ordering::Relaxed);
            // A seeded stream is meant to repeat.
            if std::mem::replace(&mut inner.forks, forks) != forks
                && inner.server.engine().save_stream().is_none()
            {
                inner.server.engine().set_random();
            }
            self.host.state().resolvers = resolver.iter().chain(&inner.resolver).cloned().collect();
            if (resolver.is_some() || inner.resolver.is_some())
                && !std::mem::replace(&mut inner.asks, true)
            {
                self.host.resolve_variables(inner.server.engine());
            }
            let result = work(inner);
            (result, self.host.state().raised.take())
        });
        ENTERED.with_borrow_mut(Vec::pop);
        match interrupted.or(host::RAISED.take()) {
            Some(exception) => Err(exception),
            None => result.map_err(|error| raised(py, &error)),
        }
    }

    /// Works with text or a compiled roll, without the cost of a request.
    fn evaluate<T: Send>(
        &self,
        roll: &Bound<'_, PyAny>,
        work: fn(&mut Engine, &dyn Rollable) -> lambdice::Result<T>,
    ) -> PyResult<T> {
        let py = roll.py();
        if let Ok(compiled) = roll.cast::<Answer>() {
            let roll = compiled.get().roll(py)?;
            return self.engine(py, |engine| work(engine, &roll));
        }
        let text = roll.cast::<PyString>()?.to_cow()?.into_owned();
        self.engine(py, |engine| work(engine, &text))
    }

    fn engine<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Engine) -> lambdice::Result<T> + Send,
    ) -> PyResult<T> {
        self.with(py, None, |inner| inner.server.with_engine(work))
    }
}

#[pymethods]
impl Core {
    #[new]
    fn new() -> Core {
        Core::around(Server::new(Engine::new()), None, false)
    }

    fn configure(&self, py: Python<'_>, fields: &str, resolver: Option<Py<PyAny>>) -> PyResult<()> {
        self.with(py, None, |inner| {
            inner.resolver = resolver.map(Arc::new).or(inner.resolver.take());
            inner.server.configure(&Request::parse(fields)?)
        })
    }

    fn set_limits(
        &self,
        py: Python<'_>,
        dice: Option<u64>,
        steps: Option<u64>,
        memory: Option<u64>,
    ) -> PyResult<()> {
        self.with(py, None, |inner| {
            inner.server.set_limits(dice, steps, memory);
            Ok(())
        })
    }

    fn run(
        &self,
        py: Python<'_>,
        fields: &str,
        compiled: Option<&Answer>,
        resolver: Option<Py<PyAny>>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Answer> {
        let compiled = compiled.map(|answer| answer.roll(py)).transpose()?;
        let host = self.host.clone();
        let tell = move |share| progress.iter().for_each(|progress| host.tell(progress, share));
        self.with(py, resolver, |inner| {
            let request = compiled.into_iter().fold(Request::parse(fields)?, Request::with_roll);
            inner.server.run(&request, tell).map(Answer)
        })
    }

    fn roll(&self, roll: &Bound<'_, PyAny>) -> PyResult<Answer> {
        Ok(Answer(internal::Answer::Roll(self.evaluate(roll, |engine, roll| engine.roll(roll))?)))
    }

    fn total(&self, roll: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        to_python(roll.py(), &self.evaluate(roll, |engine, roll| engine.total(roll))?)
    }

    fn call(
        &self,
        py: Python<'_>,
        name: &str,
        arguments: Vec<Bound<'_, PyAny>>,
    ) -> PyResult<Py<PyAny>> {
        let arguments = arguments.iter().map(from_python).collect::<PyResult<Vec<_>>>()?;
        to_python(py, &self.engine(py, |engine| engine.call(name, &arguments))?)
    }

    fn register(
        &self,
        py: Python<'_>,
        name: &str,
        function: Py<PyAny>,
        pure: bool,
    ) -> PyResult<()> {
        self.with(py, None, |inner| {
            inner
                .server
                .engine()
                .register_variadic(name, pure, move |arguments| host::invoke(&function, arguments));
            Ok(())
        })
    }

    fn take_output(&self, py: Python<'_>) -> PyResult<String> {
        self.engine(py, |engine| Ok(engine.take_output()))
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Core> {
        self.with(py, None, |inner| {
            Ok(Core::around(inner.server.fork(), inner.resolver.clone(), inner.asks))
        })
    }
}
