//! Where exact odds begin: for a whole roll, and for `odds` in a script that is being rolled.

use std::sync::Arc;

use super::arithmetic::budget::Budget;
pub(crate) use super::explore::EPSILON;
use super::explore::{Explorer, Knowledge, Memo, odds_of};
use crate::base::error::{Error, Result};
use crate::dice::distribution::Distribution;
use crate::dice::inquiry::Inquiry;
use crate::dice::operate::misplaced_output;
use crate::dice::table::{Mode, Table};
use crate::language::drive::{Machine, drive};
use crate::scheme::word::Word;

/// A roll's odds, its errors as they were raised, and the steps that the budget has spent by then.
pub(crate) fn solve(
    mut vm: Machine,
    entry: usize,
    epsilon: f64,
    mut budget: Budget,
) -> Result<(Distribution, Vec<Error>, u64)> {
    vm.rt.pure = true;
    vm.rt.refuel();
    Table::begin(&mut vm.rt, Mode::Exploring);
    let (steps, stop) = (vm.rt.steps_left(), vm.start(entry));
    let halt = drive(&mut vm, stop, |vm, inquiry, about| match **inquiry {
        Inquiry::Odds => distribution_of(vm, about, &mut budget).map(Some),
        _ => Ok(None),
    });
    budget.spend((steps - vm.rt.steps_left()) as usize / 2)?;
    budget.hold(vm.bytes())?;
    let mut known = Knowledge::new(budget);
    let odds = Explorer::new(vm, &mut known).finish(halt, epsilon)?;
    let spent = known.budget().spent;
    known.raised.retain(|message, _| odds.errors.contains_key(message));
    Ok((odds, known.raised.into_values().collect(), spent))
}

fn distribution_of(vm: &mut Machine, thunk: Word, budget: &mut Budget) -> Result<Word> {
    match odds_of(vm, thunk, None, (budget, &mut Memo::default()))? {
        Ok(odds) => vm.rt.afford(odds.size()).map(|()| vm.rt.heap.foreign(odds)),
        Err(pool) => Ok(pool),
    }
}

/// Serves the pauses of a machine that is rolling. Solving `odds` comes out of the evaluation's own limits.
pub(crate) fn serve(vm: &mut Machine, inquiry: &Arc<Inquiry>, about: Word) -> Result<Option<Word>> {
    match **inquiry {
        Inquiry::Odds => {
            let mut budget = Budget::new(
                vm.rt.steps_left(),
                vm.rt.limits.memory().saturating_sub(vm.bytes() as u64),
                vm.rt.interrupt.clone(),
            );
            let odds = distribution_of(vm, about, &mut budget);
            vm.rt.charge(usize::try_from(budget.spent).unwrap_or(usize::MAX)).and(odds).map(Some)
        }
        Inquiry::Output => Err(misplaced_output()),
        _ => Ok(None),
    }
}
