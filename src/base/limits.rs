//! How much a stranger's text may cost, and the errors that say so.

use crate::base::error::{Error, Result};
pub use crate::base::interrupt::Interrupt;
use crate::base::platform::STACK_GROWS;
pub(crate) use crate::base::platform::deeper;
use crate::base::text::grouped;

pub(crate) const ROLL_BYTES: usize = 10_000;
pub(crate) const ROLL_DEPTH: usize = 100;
pub(crate) const SIDES: i64 = 1_000_000_000_000_000_000;
pub(crate) const FILE_BYTES: usize = 16 << 20;
pub(crate) const FILE_DEPTH: usize = if STACK_GROWS { 1_000 } else { 150 };
/// Macros deepen the code they are given, so their output gets more room than a file.
pub(crate) const EXPANSION_DEPTH: usize = 4 * FILE_DEPTH;

/// The adjustable limits of an engine. `u64::MAX` lifts one.
///
/// ```
/// let limits = lambdice::Limits::default().with_dice(1_000).with_steps(100_000);
/// assert_eq!(limits.dice(), 1_000);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    dice: u64,
    steps: u64,
    memory: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { dice: 100_000, steps: 10_000_000, memory: 64 << 20 }
    }
}

impl Limits {
    /// Dice drawn in one evaluation: 100,000 by default.
    pub fn dice(&self) -> u64 {
        self.dice
    }

    /// Steps in one evaluation: 10 million by default.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Bytes that one engine may hold, call stack included: 64 MiB by default.
    pub fn memory(&self) -> u64 {
        self.memory
    }

    /// These limits with another number of dice.
    #[must_use]
    pub fn with_dice(self, dice: u64) -> Limits {
        Limits { dice, ..self }
    }

    /// These limits with another number of steps.
    #[must_use]
    pub fn with_steps(self, steps: u64) -> Limits {
        Limits { steps, ..self }
    }

    /// These limits with another number of bytes. The heap has 32-bit
    /// addresses, so more than 8 GiB counts as 8 GiB.
    #[must_use]
    pub fn with_memory(self, bytes: u64) -> Limits {
        Limits { memory: bytes.min(8 << 30), ..self }
    }

    #[inline]
    pub(crate) fn memory_bytes(&self) -> usize {
        usize::try_from(self.memory).unwrap_or(usize::MAX).min(usize::MAX / 8)
    }

    #[cold]
    pub(crate) fn too_many_dice(&self) -> Error {
        Error::limit(format!("over the limit of {} dice in one evaluation", grouped(self.dice)))
    }

    #[cold]
    pub(crate) fn too_many_steps(&self) -> Error {
        Error::limit(format!("over the limit of {} steps in one evaluation", grouped(self.steps)))
    }

    #[cold]
    pub(crate) fn too_much_memory(&self) -> Error {
        Error::limit(format!("over the memory limit of {}", size(self.memory)))
    }
}

pub(crate) fn size(bytes: u64) -> String {
    if bytes > 0 && bytes.is_multiple_of(1 << 20) {
        format!("{} MiB", grouped(bytes >> 20))
    } else {
        format!("{} bytes", grouped(bytes))
    }
}

pub(crate) fn too_deep(limit: usize) -> Error {
    Error::limit(format!("over the nesting limit of {} deep", grouped(limit as u64)))
}

pub(crate) fn check_file_size(text: &str) -> Result<()> {
    if text.len() > FILE_BYTES {
        return Err(Error::limit("over the limit of 16 MiB for a script or file"));
    }
    Ok(())
}
