//! What has been worked out for one question, whichever machine is being run.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::guesses::Guesses;
use super::kinds::Kinds;
use super::nested::Memo;
use super::refusal::Ledger;
use crate::base::error::{Error, Result};
use crate::dice::handle::Unrolled;
use crate::dice::inquiry::Inquiry;
use crate::odds::exact::arithmetic::budget::Budget;
use crate::odds::exact::arithmetic::numbering::Numbering;
use crate::odds::exact::arithmetic::weights::Weights;
use crate::odds::exact::pools::replies::{Replier, Reply};
use crate::odds::exact::pools::solver::PoolSolver;
use crate::odds::exact::pools::unrolled::UnrolledPool;
use crate::odds::exact::pools::views::{Leaves, Subject};
use crate::odds::exact::unread::catalog::Catalog;
use crate::scheme::word::Word;

/// A question, and for each leaf of its pools whether the run can still reach that.
type Asked = (Arc<Inquiry>, SmallVec<[bool; 4]>);

/// How merging the two ways of tests has gone.
#[derive(Default)]
pub(super) struct Merging {
    /// The steps that had been taken when a test was first merged.
    pub since: Option<u64>,
    pub has_failed: bool,
    /// While it is, what is frozen belongs to the run itself.
    pub is_under_way: bool,
    /// How often each place has made a test that could not be merged.
    pub failures: HashMap<usize, usize>,
}

/// What does not depend on the machine, and so serves a copy of it too.
pub(crate) struct Knowledge {
    pub(super) replier: Replier,
    pub(super) inquiries: Numbering<Asked>,
    /// The numbers of questions that a kernel always asks, by their addresses.
    pub(super) standing: HashMap<*const Inquiry, (Arc<Inquiry>, u32)>,
    pub(super) fresh: HashMap<Arc<Inquiry>, Unrolled>,
    pub(super) replies: HashMap<(u32, Option<Subject>, Leaves), Rc<Weights<Reply>>>,
    pub(super) ledger: Ledger,
    pub(super) memo: Memo,
    /// The first error that was met with each message, which has its place.
    pub raised: BTreeMap<String, Error>,
    /// The steps that may yet be spent on finding out whether what seems endless is not.
    pub(super) grace: u64,
    /// Whether a procedure that gives symbols is called one result at a time, where that is cheap.
    pub(super) lists_calls: bool,
    /// Whether totals and faces are left unread until they are needed.
    pub(super) is_lazy: bool,
    /// Whether any has been.
    pub(super) has_left_unread: bool,
    /// Whether any is the faces of a pool that is small enough to list.
    pub(super) could_list: bool,
    /// The new pools that have come to be listed with nothing read of them before, and so are now listed at once.
    pub(super) listed: Vec<Rc<UnrolledPool>>,
    /// The steps that have been spent on running the machine.
    pub(super) running: u64,
    pub(super) guesses: Guesses,
    pub(super) kinds: Kinds,
    pub(super) merging: Merging,
    pub(super) catalog: Catalog,
    /// For each question about new dice whose answer is one unread number: its spread, and how many dice it draws.
    pub(super) totals: HashMap<u32, (u32, u64)>,
    /// An unread value of a paused run, which a procedure that was run apart has needed.
    pub(super) wanted: Rc<Cell<Option<Word>>>,
    /// How many graphs have been made.
    pub(super) graphs: u64,
}

impl Knowledge {
    pub fn new(budget: Budget) -> Knowledge {
        let replier = Replier { solver: PoolSolver::new(budget), registry: Default::default() };
        let (standing, fresh, replies, ledger, memo) = Default::default();
        let (guesses, catalog, totals, wanted) = Default::default();
        Knowledge {
            replier,
            inquiries: Numbering::default(),
            standing,
            fresh,
            replies,
            ledger,
            memo,
            raised: BTreeMap::new(),
            grace: 40_000,
            lists_calls: false,
            is_lazy: true,
            has_left_unread: false,
            could_list: false,
            listed: Vec::new(),
            running: 0,
            guesses,
            kinds: Kinds::default(),
            merging: Merging::default(),
            catalog,
            totals,
            wanted,
            graphs: 0,
        }
    }

    #[inline]
    pub fn budget(&mut self) -> &mut Budget {
        &mut self.replier.solver.budget
    }

    /// Whether a guess has turned out wrong, so that the question must start again.
    pub(super) fn must_restart(&self) -> bool {
        self.guesses.must_restart || self.replier.solver.has_missed_dice
    }

    #[inline]
    pub(super) fn catalog(&mut self) -> (&mut Catalog, &mut Budget) {
        (&mut self.catalog, &mut self.replier.solver.budget)
    }

    /// Gives up leaving values unread while a third of the steps is left, if those have gone on many states
    /// or a pool could have been listed. A few programs have fewer states when every roll is read at once.
    pub(super) fn keep_a_reserve(&mut self, cost: usize) -> Result<()> {
        self.running += cost as u64;
        let budget = &self.replier.solver.budget;
        let is_needed = self.is_lazy
            && self.has_left_unread
            && (self.could_list || self.running > budget.steps / 8);
        budget.foresee(if is_needed { budget.steps / 3 } else { 0 })
    }

    pub(super) fn inquiry(
        &mut self,
        inquiry: &Arc<Inquiry>,
        shared: SmallVec<[bool; 4]>,
    ) -> Result<u32> {
        let standing = shared.is_empty() && Arc::strong_count(inquiry) > 1;
        if let Some((_, number)) = self.standing.get(&Arc::as_ptr(inquiry)).filter(|_| standing) {
            return Ok(*number);
        }
        let (size, budget) = (inquiry.size(), &mut self.replier.solver.budget);
        budget.spend(2 + size / 32)?;
        let number = self.inquiries.number(&(inquiry.clone(), shared), || size, budget)?;
        self.standing.extend(standing.then(|| (Arc::as_ptr(inquiry), (inquiry.clone(), number))));
        Ok(number)
    }
}
