//! The place of an engine that threads share. They take it out in turn, and put it back.
//!
//! The lock is only ever held under the GIL, so a fork never finds it held. A fork may find the engine taken by a
//! thread that the child does not have, and the child then goes on with a spare copy.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use lambdice::internal::Responder;
use lambdice::{Error, ErrorKind};
use pyo3::prelude::*;

use crate::convert::raised;
use crate::host::{HEARTBEAT, Host};

/// How many forks lie between this process and the first.
static FORKS: AtomicU64 = AtomicU64::new(0);
/// How many threads are in the library without the GIL.
static WORKING: AtomicUsize = AtomicUsize::new(0);
/// Longer than the library takes to set up anything that all engines share.
const SETTLING: Duration = Duration::from_millis(100);

/// A child must not inherit a shared table that some thread is halfway through making. No new work starts meanwhile.
#[pyfunction]
pub fn before_fork() {
    let began = Instant::now();
    while WORKING.load(Relaxed) > 0 && began.elapsed() < SETTLING {
        thread::sleep(Duration::from_micros(200));
    }
}

#[pyfunction]
pub fn after_fork() {
    FORKS.fetch_add(1, Relaxed);
    WORKING.store(0, Relaxed);
}

/// Works without the GIL.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    struct Working;

    impl Drop for Working {
        fn drop(&mut self) {
            let _ = WORKING.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1));
        }
    }

    WORKING.fetch_add(1, Relaxed);
    py.detach(|| {
        let _working = Working;
        work()
    })
}

struct State {
    responder: Option<Box<Responder>>,
    /// A copy from when it was last configured or given a script or a function.
    spare: Responder,
    /// These are as it was when it was last put back.
    stream: Option<u128>,
    timeout: Option<Duration>,
    queue: VecDeque<Thread>,
    forks: u64,
}

pub struct Slot(Mutex<State>);

impl Slot {
    pub fn new(mut responder: Responder, host: &Host) -> Slot {
        host.watch_signals(responder.engine());
        Slot(Mutex::new(State {
            spare: responder.fork(),
            stream: None,
            timeout: responder.timeout(),
            responder: Some(Box::new(responder)),
            queue: VecDeque::new(),
            forks: FORKS.load(Relaxed),
        }))
    }

    fn state(&self, _: Python<'_>) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The engine, and how long it took to get. `timeout` is that of the call, if it has its own.
    pub fn take(
        &self,
        py: Python<'_>,
        host: &Host,
        timeout: Option<Duration>,
    ) -> PyResult<(Box<Responder>, Duration)> {
        let mut state = self.state(py);
        if state.forks != FORKS.load(Relaxed) {
            state.inherit(host);
        }
        if state.queue.is_empty()
            && let Some(responder) = state.responder.take()
        {
            return Ok((responder, Duration::ZERO));
        }
        let (me, began, timeout) = (thread::current(), Instant::now(), timeout.or(state.timeout));
        state.queue.push_back(me.clone());
        drop(state);
        loop {
            let left = timeout.map(|timeout| timeout.saturating_sub(began.elapsed()));
            py.detach(|| thread::park_timeout(left.unwrap_or(HEARTBEAT).min(HEARTBEAT)));
            let stopped = py.check_signals().err().or_else(|| {
                let message =
                    "out of time, while waiting for another thread to finish with the engine";
                (left?.is_zero()).then(|| raised(py, &Error::new(ErrorKind::Interrupted, message)))
            });
            let mut state = self.state(py);
            if let Some(stopped) = stopped {
                state.queue.retain(|thread| thread.id() != me.id());
                state.queue.front().inspect(|next| next.unpark());
                return Err(stopped);
            }
            if state.queue.front().is_some_and(|first| first.id() == me.id())
                && let Some(responder) = state.responder.take()
            {
                state.queue.pop_front();
                return Ok((responder, began.elapsed()));
            }
        }
    }

    pub fn put_back(&self, py: Python<'_>, responder: Box<Responder>, spare: Option<Responder>) {
        let mut state = self.state(py);
        (state.stream, state.timeout) = (responder.stream(), responder.timeout());
        state.responder = Some(responder);
        state.queue.front().inspect(|next| next.unpark());
        let old = spare.map(|spare| std::mem::replace(&mut state.spare, spare));
        // Dropping it may run Python's code.
        drop(state);
        drop(old);
    }
}

impl State {
    /// Makes it fit for use in a child. That rolls dice of its own, unless they are seeded and so meant to repeat.
    fn inherit(&mut self, host: &Host) {
        self.forks = FORKS.load(Relaxed);
        self.queue.clear();
        let responder = self.responder.get_or_insert_with(|| {
            let mut responder = Box::new(self.spare.fork());
            host.watch_signals(responder.engine());
            responder
        });
        match self.stream {
            Some(state) => responder.engine().set_stream(state),
            None => responder.engine().set_random(),
        }
    }
}
