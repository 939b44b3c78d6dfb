//! Where the errors of a roll's odds arise, and on what dice.

use super::Engine;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::Limits;
use crate::dice::supply::Supply;
use crate::dice::table::{Mode, Table};
use crate::odds;
use crate::roll::Roll;

/// One way that a roll fails.
#[derive(Clone, Debug)]
pub struct Failure {
    pub(crate) error: Error,
    pub(crate) draws: Option<Vec<i64>>,
}

impl Failure {
    /// The error, with its place.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// Faces that make it happen again, when given to [`Engine::set_faces`], if any were found.
    pub fn draws(&self) -> Option<&[i64]> {
        self.draws.as_deref()
    }
}

impl Engine {
    /// A fork in which a run with unlikely dice soon ends.
    pub(crate) fn modest_fork(&self) -> Engine {
        let (mut twin, usual, own) = (self.fork(), Limits::default(), self.limits());
        twin.set_limits(
            own.with_dice(own.dice().min(usual.dice())).with_steps(own.steps().min(usual.steps())),
        );
        twin
    }

    /// Looks for dice that give each of these errors, for as many steps as are left.
    pub(crate) fn search<'a>(
        &self,
        roll: &Roll,
        messages: impl Iterator<Item = &'a str>,
        steps: &mut u64,
    ) -> Result<Vec<Supply>> {
        let mut twin = self.modest_fork();
        twin.vm.rt.interrupt = self.interrupt();
        let roll = twin.current(roll)?;
        twin.in_a_copy_of_the_machine(&roll, |vm, entry| {
            odds::search(vm, entry, messages.collect(), steps)
        })
    }

    /// How a roll fails on these dice, if it does. The steps that it takes come off those given.
    pub(crate) fn failure(&self, roll: &Roll, supply: Supply, steps: &mut u64) -> Option<Failure> {
        let mut twin = self.fork();
        twin.swap_supply(supply);
        let roll = twin.resolve(roll).ok()?;
        let result = twin.evaluate(&roll, Mode::Recorded);
        let rt = &mut twin.vm.rt;
        let taken = rt.limits.steps().min(1 << 62).saturating_sub(rt.steps_left()) + 2000;
        *steps = steps.saturating_sub(taken + rt.host.dealer.drawn() + self.vm.bytes() as u64 / 16);
        rt.host.dealer.tell_twin_cards();
        let error = result.err().filter(|error| error.kind() == ErrorKind::Value)?;
        Some(Failure { error, draws: Some(Table::take_record(rt).draws.clone()) })
    }

    /// An error that the solver met, for which no dice were found.
    pub(crate) fn failure_without_dice(&self, roll: &Roll, error: &Error) -> Failure {
        Failure { error: self.explain(roll, error.clone()), draws: None }
    }
}
