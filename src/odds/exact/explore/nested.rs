//! Solving a thunk in a copy of a paused machine: for `odds` in a script, and for a procedure as a die.

use std::sync::Arc;

use dashu_int::UBig;

use super::answers::Given;
use super::{Endings, Explorer, Knowledge, distribution};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::deeper;
use crate::base::platform::STACK_GROWS;
use crate::base::sorting::Arrange;
use crate::dice::arguments::face;
use crate::dice::distribution::Distribution;
use crate::dice::handle;
use crate::dice::palette::as_integer;
use crate::dice::shape::{Origin, Shape};
use crate::dice::table::{Mode, Table};
use crate::language::drive::{Machine, drive};
use crate::odds::exact::arithmetic::budget::{Budget, words};
use crate::odds::exact::arithmetic::weights::Weights;
use crate::scheme::vm::snapshot::{Base, Image};
use crate::scheme::word::Word;

/// The chance that is left unresolved by default, and always by `odds` in a script.
pub(crate) const EPSILON: f64 = 1e-12;

/// How deep `odds` may be nested, and how deep procedures as dice are solved separately.
const DEEPEST_ODDS: usize = if STACK_GROWS { 1000 } else { 30 };
const DEEPEST_DICE: usize = 4;
/// The most runs of a procedure's results that are gone through only to word an error.
const MOST_LISTED: f64 = 4096.0;

/// How a copy of a paused run differs from a whole program.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nesting {
    /// How many copies it is inside.
    depth: usize,
    /// Whether its runs must change nothing that was there before them.
    is_die: bool,
    /// A pool of the run outside whose faces it needed.
    pub(super) outer: Option<Word>,
    /// Whether the runs around it have changed anything that was there before the outermost `odds`.
    pub(super) has_written: bool,
}

/// The odds that have been solved within one outermost `odds`. Optimal play asks for the same ones at every depth.
#[derive(Default)]
pub(crate) struct Memo {
    /// What all the copies of the machine have in common.
    base: Option<Base>,
    found: foldhash::HashMap<Image, Arc<Distribution>>,
    bytes: u64,
}

fn copy(paused: &Machine, budget: &mut Budget) -> Result<Machine> {
    budget.spend(100 + paused.bytes() / 64)?;
    budget.hold(paused.bytes())?;
    let mut vm = paused.fork_paused();
    vm.rt.pure = true;
    vm.rt.refuel();
    Table::begin(&mut vm.rt, Mode::Exploring);
    Ok(vm)
}

/// The value of `(%odds thunk)`: a distribution, or else a pool of the paused run that must be rolled first.
pub(crate) fn odds_of(
    paused: &Machine,
    thunk: Word,
    outside: Option<Nesting>,
    (budget, memo): (&mut Budget, &mut Memo),
) -> Result<std::result::Result<Arc<Distribution>, Word>> {
    let has_written = memo.base.is_some()
        && (paused.rt.heap.is_disturbed() || outside.is_some_and(|outside| outside.has_written));
    let depth = outside.map_or(1, |outside| outside.depth + 1);
    let (nesting, held) = (Nesting { depth, has_written, ..Nesting::default() }, budget.held);
    if nesting.depth > DEEPEST_ODDS {
        return Err(crate::base::limits::too_deep(DEEPEST_ODDS));
    }
    let key = memo
        .base
        .as_ref()
        .filter(|_| !has_written)
        .and_then(|base| paused.fingerprint(thunk, base));
    budget.spend(key.as_ref().map_or(0, |key| 8 + key.bytes() / 64))?;
    if let Some(odds) = key.as_ref().and_then(|key| memo.found.get(key)) {
        return Ok(Ok(odds.clone()));
    }
    let mut vm = copy(paused, budget)?;
    let is_outermost = memo.base.is_none();
    memo.base.get_or_insert_with(|| vm.base());
    let (steps, stop) = (vm.rt.steps_left(), vm.call(thunk, &[]));
    budget.spend((steps - vm.rt.steps_left()) as usize / 2)?;
    let halt = drive(&mut vm, stop, |_, _, _| Ok(None));
    // Nothing that is known outside is used, so that rolling and solving see the same distribution.
    let mut known = Knowledge { memo: std::mem::take(memo), ..Knowledge::new(budget.clone()) };
    let mut explorer = Explorer { nesting: Some(nesting), ..Explorer::new(vm, &mut known) };
    let odds = deeper(|| explorer.finish(halt, EPSILON));
    let outer = explorer.nesting.and_then(|nesting| nesting.outer);
    (budget.spent, budget.held) = (known.budget().spent, held);
    if !is_outermost {
        *memo = known.memo;
    }
    if let Some(pool) = outer {
        return Ok(Err(pool));
    }
    let odds = Arc::new(odds?);
    if let Some(key) = key.filter(|_| memo.bytes < budget.memory / 16) {
        memo.bytes += (key.bytes() + odds.size()) as u64;
        memo.found.insert(key, odds.clone());
    }
    Ok(Ok(odds))
}

impl Explorer<'_> {
    pub(super) fn odds(&mut self, thunk: Word) -> Result<Given> {
        let (budget, memo) = (&mut self.known.replier.solver.budget, &mut self.known.memo);
        Ok(match odds_of(&self.vm, thunk, self.nesting, (budget, memo))? {
            Ok(odds) => budget.hold(odds.size()).map(|()| Given::Distribution(odds))?,
            Err(pool) => Given::Word(pool),
        })
    }

    /// Fails if this is a die's run, and it has changed what was there before it.
    pub(super) fn check_effects(&self) -> Result<()> {
        if self.nesting.is_some_and(|nesting| nesting.is_die) && self.vm.rt.heap.is_disturbed() {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "one call of this procedure affects the next",
            ));
        }
        Ok(())
    }

    /// The endings of one call of a procedure, if it depends on no other and none depends on it.
    /// `caller` is the procedure of `stdlib/` that makes the call.
    fn one_call(&mut self, caller: &str, procedure: Word, count: usize) -> Result<Option<Endings>> {
        let nesting = Nesting {
            depth: self.nesting.map_or(1, |outside| outside.depth + 1),
            is_die: true,
            outer: None,
            has_written: self.vm.rt.heap.is_disturbed()
                || self.nesting.is_some_and(|outside| outside.has_written),
        };
        if nesting.depth > DEEPEST_DICE {
            return Ok(None);
        }
        let (tolerance, size) =
            (self.known.replier.solver.tolerance / count as f64, self.vm.bytes());
        let mut vm = copy(&self.vm, self.known.budget())?;
        let result = vm.standard(caller)?;
        vm.freeze(true);
        let site = self.site;
        let mut explorer =
            Explorer { nesting: Some(nesting), site, ..Explorer::new(vm, self.known) };
        let endings = explorer.run_to_end(result, procedure, tolerance);
        let (cuts, bytes) = (explorer.cuts, explorer.calls.bytes + explorer.returns.bytes);
        self.cuts += cuts;
        self.known.budget().release(size + bytes);
        match endings {
            Err(error) if error.kind() == ErrorKind::Unsupported && !self.known.must_restart() => {
                Ok(None)
            }
            endings => endings.map(Some),
        }
    }

    fn run_to_end(&mut self, procedure: Word, argument: Word, tolerance: f64) -> Result<Endings> {
        let mut graph = self.graph(true);
        let first = self.branch(&mut graph, &|this| {
            this.vm.rewind();
            this.vm.call(procedure, &[argument])
        })?;
        self.solve_from(graph, first, tolerance)
    }

    /// Whether a call of a pool's procedure now gives what the die of its shape does.
    pub(super) fn is_same_die(&mut self, pool: Word, shape: &Shape) -> Result<bool> {
        let (Some(Origin::Called(Some(die))), Some(procedure)) =
            (shape.origin(), handle::unwrap(&self.vm.rt.heap, pool).1)
        else {
            return Ok(false);
        };
        let Some(Endings { ends, .. }) = self.one_call("%one-result", procedure, 1)? else {
            return Ok(false);
        };
        let now = distribution(ends);
        self.known.budget().multiply(
            now.outcomes.len() + die.faces.len(),
            words(&now.total),
            words(&die.total),
        )?;
        // Each may leave a little unresolved. They agree if one distribution can hold both.
        let before = die
            .faces
            .iter()
            .zip(die.weights())
            .map(|(&face, weight)| (shape.face(face), weight * &now.total));
        let mut both: Vec<_> = before
            .chain(now.outcomes.iter().map(|(value, weight)| (value.clone(), weight * &die.total)))
            .collect();
        both.arrange_by(Ord::cmp);
        let most = both.chunk_by(|a, b| a.0 == b.0).map(|same| &same[same.len() - 1].1);
        Ok(now.errors.is_empty() && most.sum::<UBig>() <= &now.total * &die.total)
    }

    /// So many results of a procedure as one pool, and a number of dice that they draw. It is `#f` if they must be had one by one.
    pub(super) fn results(
        &mut self,
        procedure: Word,
        count: usize,
        members: bool,
    ) -> Result<(Weights<Given>, u64)> {
        let declined = Ok((Weights::sure(Given::Word(Word::FALSE)), 0));
        let caller = if members { "%one-member" } else { "%one-result" };
        let Some(Endings { ends, dice }) = self.one_call(caller, procedure, count)? else {
            return declined;
        };
        let odds = distribution(ends);
        let values = || odds.outcomes.iter().map(|(value, _)| value);
        let usable = match members {
            true => values().all(|value| value.as_number().is_some_and(|n| n.is_exact())),
            // While rolling, a pool has a palette only once a face needs one.
            false => {
                values().all(|value| face(value.clone()).is_ok_and(|face| face == *value))
                    && (values().all(|value| as_integer(value).is_some())
                        || values().all(|value| as_integer(value).is_none()))
            }
        };
        let is_listed = self.known.lists_calls
            && !members
            && values().any(|value| as_integer(value).is_none())
            && (odds.outcomes.len() as f64).powf(count as f64) <= MOST_LISTED;
        let failing: UBig = odds.errors.values().sum();
        // A reroll would have to fail as often, which a die cannot.
        if !usable || is_listed || odds.outcomes.is_empty() || (!failing.is_zero() && !members) {
            return declined;
        }
        let fine = &odds.total - failing;
        let replier = &mut self.known.replier;
        replier.solver.truncated |= odds.resolved() < fine;
        replier.solver.budget.spend(odds.size() / 8)?;
        let pool = replier
            .solver
            .fresh(count, &odds.die(fine.clone(), |die| Origin::Called(Some(die))))?;
        let pool = Given::Results(replier.registry.number(pool, &mut replier.solver.budget)?);
        let failures = odds
            .errors
            .iter()
            .map(|(message, weight)| (Given::Failure(message.as_str().into()), weight.clone()));
        Ok((
            Weights { items: failures.chain([(pool, fine)]).collect(), total: odds.total.clone() }
                .reduced(),
            dice.saturating_mul(count as u64),
        ))
    }
}
