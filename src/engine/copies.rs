//! Copies of an engine, for work that must leave its definitions and variables as they were.

use std::mem::swap;

use super::Engine;
use crate::base::limits::Interrupt;
use crate::scheme::runtime::Console;

impl Engine {
    /// A copy with the same definitions, variables and settings, in which a request can leave no trace.
    /// It has unseeded dice, no deadline and an [`Interrupt`] of its own, and keeps what scripts print.
    pub fn fork(&self) -> Engine {
        let mut vm = self.vm.fork();
        (vm.rt.interrupt, vm.rt.console, vm.rt.borrowed) =
            (Interrupt::default(), Console::Buffer(String::new()), 0);
        let (sheet, history, outputs) =
            (self.sheet.clone(), self.history.clone(), self.outputs.clone());
        Engine {
            reading: self.reading,
            loan: self.loan.clone(),
            sheet,
            history,
            outputs,
            ..Engine::with(vm)
        }
    }

    /// A [fork](Engine::fork) that stops when this engine is told to.
    pub(crate) fn twin(&self) -> Engine {
        let mut twin = self.fork();
        twin.share_interrupt(self.interrupt());
        twin
    }

    /// Does work in a [fork](Engine::fork) that has this engine's dice, console and means of being stopped.
    pub(crate) fn in_a_copy<T>(&mut self, work: impl FnOnce(&mut Engine) -> T) -> T {
        /// Hands them back even after a panic.
        struct Loan<'a>(&'a mut Engine, Engine);

        impl Drop for Loan<'_> {
            fn drop(&mut self) {
                self.0.swap_surroundings(&mut self.1);
            }
        }

        let mut twin = self.twin();
        self.swap_surroundings(&mut twin);
        work(&mut Loan(self, twin).1)
    }

    /// Exchanges where two engines get their dice, and where their scripts print.
    pub(super) fn swap_surroundings(&mut self, other: &mut Engine) {
        swap(&mut self.vm.rt.host.dealer.supply, &mut other.vm.rt.host.dealer.supply);
        swap(&mut self.vm.rt.console, &mut other.vm.rt.console);
        swap(&mut self.hands, &mut other.hands);
    }
}
