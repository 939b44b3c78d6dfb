//! Work that must leave an engine's definitions and variables as they were.

use std::mem::swap;

use super::Engine;
use crate::dice::supply::Supply;

impl Engine {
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

    /// The dice that are yet to come, if they are known.
    pub(crate) fn copy_supply(&self) -> Option<Supply> {
        match &self.vm.rt.host.dealer.supply {
            Supply::Seeded(stream) => Some(Supply::Seeded(stream.clone())),
            Supply::Given(given) => Some(Supply::Given(given.clone())),
            _ => None,
        }
    }
}
