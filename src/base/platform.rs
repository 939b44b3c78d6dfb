//! What differs from one machine to the next: the clock, entropy, the stack and threads.

use std::sync::LazyLock;
use std::time::Duration;

use rand::SeedableRng;
use rand::rngs::StdRng;
pub(crate) use web_time::Instant;
use web_time::SystemTime;

use crate::base::error::{Error, ErrorKind, Result};

/// Whether the stack can grow. A WebAssembly engine's cannot, so the limits on nesting are lower there.
pub(crate) const STACK_GROWS: bool = !cfg!(target_family = "wasm");

/// The time since this was first asked.
pub(crate) fn uptime() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

pub(crate) fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// A cryptographic generator that the system seeds.
pub(crate) fn secure_generator() -> Result<StdRng> {
    StdRng::try_from_rng(&mut rand::rngs::SysRng).map_err(|error| {
        Error::new(ErrorKind::Unsupported, format!("the system has no randomness to give: {error}"))
    })
}

/// Runs one level of a recursive walk, on a new stack segment if this one is
/// nearly full. The nesting limits then hold on any thread, in any build.
#[inline]
pub(crate) fn deeper<T>(walk: impl FnOnce() -> T) -> T {
    if STACK_GROWS { stacker::maybe_grow(256 << 10, 4 << 20, walk) } else { walk() }
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Does the work on `own` here and on each of `others` in a thread, and gives the results.
/// One whose thread cannot be started is left out.
pub(crate) fn in_parallel<I: Send, T: Send>(
    own: I,
    others: Vec<I>,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    std::thread::scope(|scope| {
        let spawn = |input| std::thread::Builder::new().spawn_scoped(scope, || work(input)).ok();
        let threads: Vec<_> = others.into_iter().filter_map(spawn).collect();
        let first = work(own);
        let rest = threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        std::iter::once(first).chain(rest).collect()
    })
}
