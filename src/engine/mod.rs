//! The embedding API: an engine and its settings. Each file here adds the methods for one job.

mod check;
mod copies;
mod dice;
#[cfg(feature = "report")]
mod failures;
mod function;
mod hints;
mod history;
mod loan;
mod messages;
mod outputs;
mod reading;
mod recent;
mod rolling;
mod script;
mod sheet;
mod thunks;

use std::fmt;
use std::time::Duration;

pub use self::dice::{Turn, Wanted};
#[cfg(feature = "report")]
pub use self::failures::Failure;
pub use self::function::{Argument, Function, Returned};
#[cfg(feature = "serde")]
pub use self::loan::Vars;
pub use self::outputs::Output;
pub(crate) use self::outputs::Ran;
pub use self::rolling::Rollable;
use self::sheet::Sheet;
#[cfg(feature = "serde")]
pub(crate) use self::{
    loan::{Found, Given, Loan},
    sheet::{Held, entries as sheet_entries},
};
use crate::base::error::{Error, ErrorKind};
use crate::base::limits::{Interrupt, Limits};
use crate::base::platform::Instant;
use crate::dice::table::Table;
use crate::language::drive::Machine;
use crate::language::language;
use crate::notation::ReadOptions;
use crate::scheme::runtime::Console;

/// Compiles and rolls dice, and runs scripts. It is cheap to make, and `Send`.
///
/// Whatever text it is given, each call ends with a result or an [`Error`]
/// within the engine's [`Limits`], and the engine works afterwards.
pub struct Engine {
    vm: Machine,
    reading: ReadOptions,
    sheet: Sheet,
    /// The variables of the present call, which come before its own.
    loan: Option<std::sync::Arc<loan::Loan>>,
    /// Whether evaluations go on with what the last one left of the limits.
    shares_budget: bool,
    /// The bytes of the outcomes that they have given so far.
    shared_bytes: usize,
    history: history::History,
    hands: Option<Box<dice::Hands>>,
    outputs: thunks::Thunks,
    recent: recent::Recent,
}

impl Default for Engine {
    fn default() -> Engine {
        Engine::new()
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine")
            .field("dialect", &self.dialect())
            .field("limits", &self.limits())
            .finish_non_exhaustive()
    }
}

impl Engine {
    /// An engine for the `d20` dialect, with the default limits and a cryptographic generator that the system seeds.
    pub fn new() -> Engine {
        Engine::with(Machine::new(language(), Table::new()))
    }

    fn with(vm: Machine) -> Engine {
        Engine {
            vm,
            history: Default::default(),
            hands: None,
            outputs: Default::default(),
            recent: Default::default(),
            reading: ReadOptions::default(),
            sheet: Sheet::default(),
            loan: None,
            shares_budget: false,
            shared_bytes: 0,
        }
    }

    /// Changes the limits.
    pub fn set_limits(&mut self, limits: Limits) {
        self.vm.set_limits(limits);
        self.recent = Default::default();
    }

    /// The limits in force.
    pub fn limits(&self) -> Limits {
        self.vm.rt.limits
    }

    /// Passes on what scripts print as they print it, control characters and
    /// all. If the callback fails, the script stops with [`ErrorKind::Interrupted`].
    pub fn on_output(
        &mut self,
        mut write: impl FnMut(&str) -> std::io::Result<()> + Send + 'static,
    ) {
        let stopped =
            |error| Error::new(ErrorKind::Interrupted, format!("the output was refused: {error}"));
        self.vm.rt.console = Console::Stream(Box::new(move |text| write(text).map_err(stopped)));
    }

    /// What the last evaluation printed, unless [`on_output`](Engine::on_output) took it.
    pub fn take_output(&mut self) -> String {
        if let Console::Buffer(text) = &mut self.vm.rt.console {
            std::mem::take(text)
        } else {
            String::new()
        }
    }

    /// Does more evaluations, and leaves what they print after what the last one did.
    #[cfg(feature = "report")]
    pub(crate) fn keeping_output<T>(&mut self, work: impl FnOnce(&mut Engine) -> T) -> T {
        let (earlier, done) = (self.take_output(), work(self));
        let printed = earlier + &self.take_output();
        self.set_output(printed);
        done
    }

    /// Makes this what the last evaluation printed.
    pub(crate) fn set_output(&mut self, printed: String) {
        if let Console::Buffer(text) = &mut self.vm.rt.console {
            *text = printed;
        }
    }

    /// A handle by which another thread can stop this engine's work.
    pub fn interrupt(&self) -> Interrupt {
        self.vm.rt.interrupt.clone()
    }

    pub(crate) fn share_interrupt(&mut self, interrupt: Interrupt) {
        self.vm.rt.interrupt = interrupt;
    }

    /// Makes every call fail with [`ErrorKind::Interrupted`] once this long has passed from now, until it is set again.
    pub fn set_deadline(&mut self, from_now: Option<Duration>) {
        let deadline = from_now.and_then(|from_now| Instant::now().checked_add(from_now));
        self.vm.rt.interrupt.watch(|watch| watch.deadline = deadline);
    }

    /// Asks a callback every few thousand steps whether to stop, for hosts that have no other thread to do that from.
    pub fn on_poll(&mut self, stops: impl FnMut() -> bool + Send + 'static) {
        self.vm.rt.interrupt.watch(|watch| watch.poll = Some(Box::new(stops)));
    }

    /// Collects garbage, and gives the bytes that the engine still holds.
    #[doc(hidden)]
    pub fn memory_used(&mut self) -> usize {
        self.vm.settle()
    }

    /// The bytes that it holds, garbage included.
    #[cfg(feature = "serde")]
    pub(crate) fn bytes(&self) -> usize {
        self.vm.bytes() + self.vm.rt.variables.bytes()
    }

    /// Collects garbage at every chance, and has exact odds take every shortcut however small the question.
    /// This is very slow, and is for tests.
    #[doc(hidden)]
    pub fn set_gc_stress(&mut self, stress: bool) {
        self.vm.rt.stress = stress;
    }
}
