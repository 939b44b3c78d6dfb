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
        Engine { reading: self.reading, sheet, history, outputs, ..Engine::with(vm) }
    }

    /// Does work in a [fork](Engine::fork) that has this engine's dice, console and means of being stopped.
    pub(crate) fn in_a_copy<T>(&mut self, work: impl FnOnce(&mut Engine) -> T) -> T {
        /// Hands them back even after a panic.
        struct Loan<'a>(&'a mut Engine, Engine);

        impl Loan<'_> {
            fn exchange(&mut self) {
                let Loan(owner, twin) = self;
                swap(&mut owner.vm.rt.host.dealer.supply, &mut twin.vm.rt.host.dealer.supply);
                swap(&mut owner.vm.rt.console, &mut twin.vm.rt.console);
                swap(&mut owner.hands, &mut twin.hands);
            }
        }

        impl Drop for Loan<'_> {
            fn drop(&mut self) {
                self.exchange();
            }
        }

        let mut twin = self.fork();
        twin.vm.rt.interrupt = self.interrupt();
        let mut loan = Loan(self, twin);
        loan.exchange();
        work(&mut loan.1)
    }
}
