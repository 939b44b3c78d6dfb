//! Exact distributions, and estimates of them by rolling. Both drive the same machine that rolls.

mod exact;
mod moments;
mod result;
#[cfg(feature = "report")]
mod search;
mod sim;

#[cfg(feature = "report")]
pub(crate) use self::exact::Budget;
pub(crate) use self::exact::{Progress, serve};
pub use self::result::{Odds, OddsOptions, Probability};
#[cfg(feature = "report")]
pub(crate) use self::search::search;
pub(crate) use self::sim::simulate;
pub use self::sim::{Estimate, SimOptions};
use crate::base::error::Result;
use crate::language::drive::Machine;

pub(crate) fn solve(
    vm: Machine,
    entry: usize,
    options: &OddsOptions,
    progress: Option<Progress>,
) -> Result<Odds> {
    let mut budget = options.budget(vm.rt.interrupt.clone())?.reporting(progress);
    let before = budget.spent();
    // The machine is a copy, which was made for this.
    budget.spend(vm.bytes() / 256)?;
    let (odds, raised, spent) = exact::solve(vm, entry, options.epsilon()?, budget)?;
    Ok(Odds::new(odds, raised, spent - before))
}
