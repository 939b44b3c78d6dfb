//! Runs the machine down every branch.
//!
//! A *state* is one frame waiting on something random: a dice primitive, or a
//! call that reaches one. Such a call is solved alone, once, for every caller.
//! Equal states merge, so a program becomes a Markov chain. A program that uses
//! `call/cc` cannot be cut into frames, and each of its states is a whole stack.
//!
//! A roll makes no branch until its value is needed. Until then it is *unread*.

mod answers;
mod at_once;
mod attempts;
mod branch;
mod calculating;
mod cards;
mod choices;
mod decks;
mod fold_steps;
mod folds;
mod follow;
mod gathering;
mod guesses;
mod kinds;
mod knowledge;
mod lists;
mod merging;
mod nested;
mod reading;
mod refusal;
mod summaries;
mod tallies;
mod turning;
mod variety;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use self::decks::Decks;
use self::fold_steps::Tabulated;
use self::guesses::{Kept, STAND_INS};
pub(super) use self::knowledge::Knowledge;
pub(crate) use self::nested::EPSILON;
pub(super) use self::nested::{Memo, Nesting, odds_of};
use self::tallies::Tallies;
use self::variety::Variety;
use crate::base::error::{ErrorKind, Result};
use crate::dice::change::NOT_WHOLE;
use crate::dice::distribution::Distribution;
use crate::dice::inquiry::Inquiry;
use crate::dice::shape::Shape;
use crate::language::drive::{Halt, Machine};
use crate::odds::exact::arithmetic::budget::Budget;
use crate::odds::exact::arithmetic::numbering::Numbering;
use crate::odds::exact::arithmetic::weights::{Weights, ratio};
use crate::odds::exact::markov::graph::{End, State, Waits};
use crate::odds::exact::pools::unrolled::{FEW_MULTISETS, Recipe};
use crate::scheme::unread::{STAND_IN_MET, Sight};
use crate::scheme::value::Value;
use crate::scheme::vm::census::Census;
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

struct Solved {
    endings: Endings,
    /// The tolerance at which something was cut off, or 0 if nothing was.
    cut_at: f64,
    /// Whether a guess went into it.
    is_guessed: bool,
}

pub(super) struct Explorer<'k> {
    vm: Machine,
    known: &'k mut Knowledge,
    whole_stacks: bool,
    calls: Numbering<State>,
    /// Finished calls, and the values that choices are among.
    returns: Numbering<Image>,
    /// Which of those values are lists of whole numbers.
    whole_lists: HashSet<u32>,
    solved: HashMap<u32, Solved>,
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
    /// How many answers the question in hand has, once that is known.
    answer_count: Option<usize>,
    /// How many times a chain has been cut off, or a result used that was.
    cuts: usize,
    /// Whether a call has been found to make itself again, so that there is no end to reach.
    recurs: bool,
    /// Set when this is a copy of a paused run.
    nesting: Option<Nesting>,
    /// The dice that the branch being run has drawn.
    drawn: u64,
    /// How many times it has rolled since its last state.
    rolls: u32,
    scratch: [State; 2],
    census: Census,
    variety: Variety,
    /// How many times code has been linked, each of which moves what is not frozen.
    pins: usize,
    /// The place that each call that is being solved was made from.
    callers: Vec<usize>,
    /// The places at which a recursion only adds to its own result.
    looped: HashSet<usize>,
    /// Whether one of those is known to have no end to reach.
    has_endless_loop: bool,
    /// Whether the call that is being made again has had its list looked at, to make a pool of.
    has_gathered: bool,
    decks: Decks,
    tallies: Tallies,
}

fn distribution(ends: Rc<Weights<End>>) -> Distribution {
    let Weights { items, total } = Rc::unwrap_or_clone(ends);
    let (mut outcomes, mut errors) = (Vec::with_capacity(items.len()), BTreeMap::new());
    for (end, weight) in items {
        match end {
            End::Value(value) => outcomes.push((value, weight)),
            End::Failure(message) => *errors.entry(message.to_string()).or_default() += weight,
            End::Return(_) | End::Number(..) => {}
        }
    }
    Distribution::new(outcomes, errors, total)
}

impl<'k> Explorer<'k> {
    pub fn new(vm: Machine, known: &'k mut Knowledge) -> Explorer<'k> {
        known.replier.solver.few = if vm.rt.stress { 1.0 } else { FEW_MULTISETS };
        let blank = || State { image: Image::default(), waits: Waits::Call(0) };
        let (solved, last_steps, solving, widths) = Default::default();
        let (calls, returns, scratch) =
            (Numbering::default(), Numbering::default(), [blank(), blank()]);
        Explorer {
            whole_stacks: false,
            vm,
            known,
            calls,
            returns,
            whole_lists: HashSet::default(),
            solved,
            last_steps,
            solving,
            widths,
            folds: HashMap::default(),
            site: 0,
            answer_count: None,
            cuts: 0,
            recurs: false,
            nesting: None,
            drawn: 0,
            rolls: 0,
            scratch,
            census: Census::default(),
            variety: Variety::default(),
            pins: 0,
            callers: Vec::new(),
            looped: HashSet::default(),
            has_endless_loop: false,
            has_gathered: false,
            decks: Decks::default(),
            tallies: Tallies::default(),
        }
    }

    /// The distribution of a run that has gone as far as it can without dice, with less than `epsilon` of it unresolved.
    pub fn finish(&mut self, halt: Result<Halt>, epsilon: f64) -> Result<Distribution> {
        let (inquiry, about) = match halt {
            Ok(Halt::Asked(inquiry, about)) => (inquiry, about),
            Ok(Halt::Unread(attempt)) => return Err(self.needs_outer(attempt.wanted)),
            other => {
                if let Ok(Halt::Done(value)) = other
                    && let Some(unread) = self.vm.rt.heap.first_unread(value, Sight::All)
                {
                    return Err(self.needs_outer(unread));
                }
                let odds = distribution(Rc::new(Weights::sure(self.ending(other)?)));
                return Ok(Distribution { is_rounded: self.vm.rt.host.has_met_rounding(), ..odds });
            }
        };
        // Up to here every run is the same, so none of it need be in any state.
        self.whole_stacks = self.vm.jumped;
        self.nesting
            .iter_mut()
            .for_each(|nesting| nesting.has_written |= self.vm.rt.heap.is_disturbed());
        let about = self.vm.freeze_paused(about);
        let (start, mut tolerance) = (self.start(&inquiry, about)?, epsilon / 8.0);
        loop {
            self.known.replier.solver.tolerance = tolerance;
            let Endings { ends, dice } = self.pass(&start, tolerance)?;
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
        start.waits = Waits::Inquiry(self.known.inquiry(inquiry, SmallVec::new())?);
        Ok(start)
    }

    /// Solves from the start, and again in another way for as long as a way turns out not to suit the program.
    fn pass(&mut self, start: &State, tolerance: f64) -> Result<Endings> {
        let (&mut Budget { held, lasting, .. }, mut refusal) = (self.known.budget(), None);
        // Those of the run outside are for that run to do without.
        let is_outside = self.vm.rt.has_stand_ins;
        loop {
            let is_allowed =
                self.known.is_lazy && self.known.guesses.kept(&self.vm, STAND_INS) == Kept::Length;
            self.known.replier.solver.sorts_decks = is_allowed && !is_outside;
            self.vm.rt.has_stand_ins = is_allowed || is_outside;
            let solved = self.solve(start, tolerance);
            self.vm.rt.has_stand_ins = is_outside;
            let error = match solved {
                Ok(endings) => return Ok(endings),
                Err(error) if error.message() == STAND_IN_MET && is_allowed => {
                    self.known.guesses.refute(STAND_INS, Word::FALSE)
                }
                Err(error) => {
                    let has_lists = self.variety.has_varied_lists();
                    self.known.ledger.blame(&self.vm, error, has_lists, self.decks.has_turned)
                }
            };
            let known = &mut *self.known;
            let solver = &mut known.replier.solver;
            if self.vm.jumped && !self.whole_stacks {
                self.whole_stacks = true;
            } else if std::mem::take(&mut solver.has_missed_dice) {
                // Those dice will be remembered.
            } else if std::mem::take(&mut known.guesses.must_restart) {
                // That guess will not be made again, and what was found without any still holds.
                let mut solved = std::mem::take(&mut self.solved);
                solved.retain(|_, call| !call.is_guessed);
                self.forget();
                let ends: usize = solved.values().map(|call| 128 + call.endings.ends.bytes()).sum();
                self.known.replies.clear();
                self.known.budget().held =
                    held + (ends + self.calls.bytes + self.returns.bytes) as u64;
                (self.solved, self.folds) = (solved, HashMap::default());
                continue;
            } else if error.kind() == ErrorKind::Limit
                && known.has_left_unread
                && solver.budget.foresee(solver.budget.steps / 8).is_ok()
                && std::mem::take(&mut known.is_lazy)
            {
                // A list that is read only as the program ends has no place to blame. Read at once, it has one.
                refusal = Some(error).filter(|error| error.hint().is_some());
                // Not all that is freed goes back to the system, or suits what is allocated next.
                solver.budget.lasting = lasting + (solver.budget.held + solver.budget.lasting) / 4;
                (known.totals, known.catalog, known.fresh) = Default::default();
                (known.replier.registry, self.variety) = Default::default();
            } else {
                return Err(refusal.filter(|_| error.kind() == ErrorKind::Limit).unwrap_or(error));
            }
            known.replies.clear();
            self.forget();
            (self.calls, self.returns, self.whole_lists, self.folds) = Default::default();
            self.known.budget().held = held;
        }
    }

    /// A size below which no shortcut is worth taking. Under stress it is 0, so that small programs test them all.
    fn few(&self, size: f64) -> f64 {
        if self.vm.rt.stress { 0.0 } else { size }
    }

    fn forget(&mut self) {
        self.solved.clear();
        self.last_steps.clear();
        self.solving.clear();
        self.recurs = false;
        self.callers.clear();
        self.variety.forget_states();
        self.decks.forget_states();
        self.known.kinds.has_mixed = false;
        self.cuts = 0;
    }
}
