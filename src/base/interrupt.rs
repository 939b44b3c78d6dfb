//! Stopping an engine's work: from another thread, at a deadline, or when a callback says so.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::platform::Instant;

/// Stops an engine's work from another thread.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<Shared>);

#[derive(Default)]
struct Shared {
    interrupted: AtomicBool,
    /// Whether `watch` has anything in it, which spares most checks the lock.
    watching: AtomicBool,
    watch: Mutex<Watch>,
}

pub(crate) type Poll = Box<dyn FnMut() -> bool + Send>;

/// The reasons to stop that outlast a call.
#[derive(Default)]
pub(crate) struct Watch {
    cancelled: bool,
    pub deadline: Option<Instant>,
    pub poll: Option<Poll>,
}

/// Fails once a deadline has passed.
pub(crate) fn check_time(deadline: Option<Instant>) -> Result<()> {
    if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
        stopped("out of time")
    } else {
        Ok(())
    }
}

fn stopped(message: &str) -> Result<()> {
    Err(Error::new(ErrorKind::Interrupted, message))
}

impl Interrupt {
    /// Makes the engine's current call return [`ErrorKind::Interrupted`]; a simulation returns what
    /// it has so far. An idle engine is not affected; see [`cancel`](Interrupt::cancel).
    pub fn interrupt(&self) {
        self.0.interrupted.store(true, Relaxed);
    }

    /// Stops the current call if there is one, and every later one until [`reset`](Interrupt::reset).
    pub fn cancel(&self) {
        self.watch(|watch| watch.cancelled = true);
    }

    /// Lets a cancelled engine work again.
    pub fn reset(&self) {
        self.watch(|watch| watch.cancelled = false);
    }

    pub(crate) fn watch<T>(&self, change: impl FnOnce(&mut Watch) -> T) -> T {
        let mut watch = self.0.watch.lock().unwrap_or_else(PoisonError::into_inner);
        let result = change(&mut watch);
        let watching = watch.cancelled || watch.deadline.is_some() || watch.poll.is_some();
        self.0.watching.store(watching, Relaxed);
        result
    }

    /// Forgets an interrupt that was meant for an earlier call.
    #[inline]
    pub(crate) fn clear(&self) {
        self.0.interrupted.store(false, Relaxed);
    }

    /// Fails if a call may not even begin. The callback is left for work that has gone on for a while.
    #[inline(always)]
    pub(crate) fn admit(&self) -> Result<()> {
        if self.0.watching.load(Relaxed) { self.consult(false) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        if self.0.interrupted.load(Relaxed) {
            return stopped("interrupted");
        }
        if self.0.watching.load(Relaxed) { self.consult(true) } else { Ok(()) }
    }

    #[cold]
    fn consult(&self, polls: bool) -> Result<()> {
        // The callback runs outside the lock, since it may use this very handle.
        let poll = self.watch(|watch| {
            if watch.cancelled { stopped("cancelled") } else { check_time(watch.deadline) }
                .map(|()| watch.poll.take_if(|_| polls))
        });
        let Some(mut poll) = poll? else { return Ok(()) };
        let stops = poll();
        self.watch(|watch| watch.poll = Some(poll));
        if stops {
            self.interrupt();
            return stopped("interrupted");
        }
        Ok(())
    }
}

impl fmt::Debug for Interrupt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interrupt").finish_non_exhaustive()
    }
}
