//! Runs the machine down every branch.
//!
//! A *state* is one frame waiting on something random: a dice primitive, or a
//! call that reaches one. Such a call is solved alone, once, for every caller.
//! Equal states merge, so a program becomes a Markov chain. A program that uses
//! `call/cc` cannot be cut into frames, and each of its states is a whole stack.

mod answers;
mod branch;
mod fold_steps;
mod folds;
mod follow;
mod nested;
mod refusal;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use self::fold_steps::Tabulated;
pub(crate) use self::nested::EPSILON;
pub(super) use self::nested::{Memo, Nesting, odds_of};
use self::refusal::Ledger;
use crate::base::error::{Error, ErrorKind, Result};
use crate::dice::change::NOT_WHOLE;
use crate::dice::distribution::Distribution;
use crate::dice::handle::Unrolled;
use crate::dice::inquiry::Inquiry;
use crate::dice::shape::Shape;
use crate::language::drive::{Halt, Machine};
use crate::odds::exact::arithmetic::budget::Budget;
use crate::odds::exact::arithmetic::weights::{Weights, ratio};
use crate::odds::exact::markov::graph::{End, Numbering, State, Waits};
use crate::odds::exact::pools::replies::{Replier, Reply};
use crate::odds::exact::pools::solver::PoolSolver;
use crate::odds::exact::pools::unrolled::Recipe;
use crate::odds::exact::pools::views::{Leaves, Subject};
use crate::scheme::value::Value;
use crate::scheme::vm::snapshot::Image;
use crate::scheme::word::Word;

/// How many different errors have their places kept.
const MOST_RAISED: usize = 100;

/// The endings of a run, and a number of dice that it is sure to draw.
#[derive(Clone)]
pub(super) struct Endings {
    ends: Rc<Weights<End>>,
    dice: u64,
}

/// A question, and for each leaf of its pools whether the run can still reach that.
type Asked = (Arc<Inquiry>, SmallVec<[bool; 4]>);

/// What does not depend on the machine, and so serves a copy of it too.
pub(super) struct Knowledge {
    replier: Replier,
    inquiries: Numbering<Asked>,
    /// The numbers of questions that a kernel always asks, by their addresses.
    standing: HashMap<*const Inquiry, (Arc<Inquiry>, u32)>,
    fresh: HashMap<Arc<Inquiry>, Unrolled>,
    replies: HashMap<(u32, Option<Subject>, Leaves), Rc<Weights<Reply>>>,
    ledger: Ledger,
    memo: Memo,
    /// The first error that was met with each message, which has its place.
    pub raised: BTreeMap<String, Error>,
    /// The steps that may yet be spent on finding out whether what seems endless is not.
    grace: u64,
    /// Whether a procedure that gives symbols is called one result at a time, where that is cheap.
    lists_calls: bool,
}

impl Knowledge {
    pub fn new(budget: Budget) -> Knowledge {
        let replier = Replier { solver: PoolSolver::new(budget), registry: Default::default() };
        let (standing, fresh, replies, ledger, memo) = Default::default();
        Knowledge {
            replier,
            inquiries: Numbering::new(),
            standing,
            fresh,
            replies,
            ledger,
            memo,
            raised: BTreeMap::new(),
            grace: 200_000,
            lists_calls: false,
        }
    }

    #[inline]
    pub fn budget(&mut self) -> &mut Budget {
        &mut self.replier.solver.budget
    }
}

pub(super) struct Explorer<'k> {
    vm: Machine,
    known: &'k mut Knowledge,
    whole_stacks: bool,
    calls: Numbering<State>,
    returns: Numbering<Image>,
    /// Each call's endings, and the tolerance at which something was cut off, or 0 if nothing was.
    solved: HashMap<u32, (Endings, f64)>,
    /// The endings of states that lead straight to the end of a call, which other calls may reach too.
    last_steps: HashMap<Rc<State>, Endings>,
    /// The calls that are being solved, outermost first.
    solving: Vec<u32>,
    /// How many branches there were the last time that a state waited on each of these.
    widths: HashMap<Waits, usize>,
    /// Each fold that has been made a table, by its call and its pool.
    folds: HashMap<(Image, Recipe, Shape), Rc<Tabulated>>,
    /// The place in the user's code that is being solved.
    site: usize,
    /// How many times a chain has been cut off, or a result used that was.
    cuts: usize,
    /// Whether a call has been found to make itself again, so that there is no end to reach.
    recurs: bool,
    /// Set when this is a copy of a paused run.
    nesting: Option<Nesting>,
    /// The dice that the branch being run has drawn.
    drawn: u64,
    scratch: [State; 2],
}

fn distribution(ends: Rc<Weights<End>>) -> Distribution {
    let Weights { items, total } = Rc::unwrap_or_clone(ends);
    let (mut outcomes, mut errors) = (Vec::with_capacity(items.len()), BTreeMap::new());
    for (end, weight) in items {
        match end {
            End::Value(value) => outcomes.push((value, weight)),
            End::Failure(message) => *errors.entry(message.to_string()).or_default() += weight,
            End::Return(_) => {}
        }
    }
    Distribution::new(outcomes, errors, total)
}

impl<'k> Explorer<'k> {
    pub fn new(vm: Machine, known: &'k mut Knowledge) -> Explorer<'k> {
        let blank = || State { image: Image::default(), waits: Waits::Call(0) };
        let (solved, last_steps, solving, widths) = Default::default();
        let (calls, returns, scratch) = (Numbering::new(), Numbering::new(), [blank(), blank()]);
        Explorer {
            whole_stacks: false,
            vm,
            known,
            calls,
            returns,
            solved,
            last_steps,
            solving,
            widths,
            folds: HashMap::default(),
            site: 0,
            cuts: 0,
            recurs: false,
            nesting: None,
            drawn: 0,
            scratch,
        }
    }

    /// The distribution of a run that has gone as far as it can without dice, with less than `epsilon` of it unresolved.
    pub fn finish(&mut self, halt: Result<Halt>, epsilon: f64) -> Result<Distribution> {
        let (inquiry, about) = match halt {
            Ok(Halt::Asked(inquiry, about)) => (inquiry, about),
            other => {
                let odds = distribution(Rc::new(Weights::sure(self.ending(other)?)));
                return Ok(Distribution { is_rounded: self.vm.rt.host.has_met_rounding(), ..odds });
            }
        };
        // Up to here every run is the same, so none of it need be in any state.
        self.whole_stacks = self.vm.jumped;
        self.nesting
            .iter_mut()
            .for_each(|nesting| nesting.has_written |= self.vm.rt.heap.is_disturbed());
        self.vm.freeze(true);
        let (start, mut tolerance) = (self.start(&inquiry, about)?, epsilon / 8.0);
        loop {
            self.known.replier.solver.tolerance = tolerance;
            let Endings { ends, dice } = self
                .pass(&start, tolerance)
                .map_err(|error| self.known.ledger.blame(&self.vm, error))?;
            if dice > self.vm.rt.limits.dice() {
                return Err(self.vm.rt.limits.too_many_dice());
            }
            if ratio(&(&ends.total - ends.sum()), &ends.total) < epsilon {
                self.known.replies.clear();
                let odds = distribution(ends);
                // Rolling names one of the faces that came up, which takes the calls one by one.
                let is_unnamed = odds.errors.keys().any(|message| message.ends_with(NOT_WHOLE));
                if !is_unnamed || std::mem::replace(&mut self.known.lists_calls, true) {
                    return Ok(Distribution {
                        is_rounded: self.vm.rt.host.has_met_rounding(),
                        ..odds
                    });
                }
            } else {
                tolerance /= 256.0;
            }
            self.known.replies.clear();
            self.forget();
        }
    }

    /// A program's own errors are outcomes. Any other stops the search.
    fn ending(&mut self, halt: Result<Halt>) -> Result<End> {
        match halt.and_then(|halt| Value::export(&mut self.vm.rt, halt.done()?)) {
            Ok(value) => value.comparable().map(End::Value),
            Err(error) if error.kind() == ErrorKind::Value => {
                let (end, raised) = (End::Failure(error.message().into()), &mut self.known.raised);
                if raised.len() < MOST_RAISED && !raised.contains_key(error.message()) {
                    // A library's procedure is solved apart from the user's code that calls it.
                    let error = if error.span().is_some() {
                        error
                    } else {
                        self.vm.point_at(error, self.site)
                    };
                    raised.insert(error.message().to_owned(), error);
                }
                Ok(end)
            }
            Err(error) => Err(error),
        }
    }

    /// The state that a frozen machine has paused in, as a whole stack.
    fn start(&mut self, inquiry: &Arc<Inquiry>, about: Word) -> Result<State> {
        let mut start = State { image: Image::default(), waits: Waits::Call(0) };
        self.vm.save(false, about, &mut start.image, &mut []);
        start.waits = Waits::Inquiry(self.inquiry(inquiry, SmallVec::new())?);
        Ok(start)
    }

    fn pass(&mut self, start: &State, tolerance: f64) -> Result<Endings> {
        match self.solve(start, tolerance) {
            Err(_) if self.vm.jumped && !self.whole_stacks => {
                self.whole_stacks = true;
                self.forget();
                self.solve(start, tolerance)
            }
            endings => endings,
        }
    }

    fn forget(&mut self) {
        self.solved.clear();
        self.last_steps.clear();
        self.solving.clear();
        self.cuts = 0;
    }

    fn inquiry(&mut self, inquiry: &Arc<Inquiry>, shared: SmallVec<[bool; 4]>) -> Result<u32> {
        let standing = shared.is_empty() && Arc::strong_count(inquiry) > 1;
        if let Some((_, number)) =
            self.known.standing.get(&Arc::as_ptr(inquiry)).filter(|_| standing)
        {
            return Ok(*number);
        }
        let Knowledge { inquiries, replier, standing: known, .. } = &mut *self.known;
        let size = inquiry.size();
        replier.solver.budget.spend(2 + size / 32)?;
        let number =
            inquiries.number(&(inquiry.clone(), shared), || size, &mut replier.solver.budget)?;
        known.extend(standing.then(|| (Arc::as_ptr(inquiry), (inquiry.clone(), number))));
        Ok(number)
    }
}
