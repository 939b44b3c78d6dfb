//! The states that a program pauses in, and how it can end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::cycles::{Edges, Target};
use crate::base::error::Result;
use crate::odds::exact::arithmetic::budget::Budget;
use crate::odds::exact::arithmetic::numbering::Numbering;
use crate::odds::exact::unread::catalog::Amount;
use crate::scheme::value::Value;
use crate::scheme::vm::snapshot::Image;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Waits {
    /// On a question by number, which also says what of its pool the run can still reach.
    Inquiry(u32),
    Call(u32),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct State {
    pub image: Image,
    pub waits: Waits,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum End {
    /// The program's result.
    Value(Value),
    /// A call's result with all that it changed, by number.
    Return(u32),
    /// A whole number that depends on nothing else, and for a call all that it changed.
    /// The number may stand for a symbol or a list, and the call's own result then says which.
    Number(Option<u32>, Amount),
    Failure(Rc<str>),
}

/// A state that reads a number, and the values of that number and of each function of it.
type Read = (u32, SmallVec<[i64; 2]>);

/// The chain of the program or of one call.
pub(crate) struct Graph {
    pub outermost: bool,
    /// The same for the graphs whose states are counted together, to see how varied they are.
    pub scope: u64,
    pub states: Numbering<State>,
    pub edges: Vec<Edges>,
    /// For each state, a number of dice that every way on from it draws.
    pub dice: Vec<u64>,
    pub ends: IndexSet<End, RandomState>,
    /// States that read a number whole, without what they knew of it.
    pub readers: Numbering<State>,
    /// Where each has led, and the dice that it drew on the way.
    pub read: HashMap<Read, (Target, u64)>,
    /// The size of its edges, its endings and those.
    pub bytes: usize,
    /// Whether any state has had more than one way on.
    pub has_forked: bool,
}

impl Graph {
    pub fn new(outermost: bool, scope: u64) -> Graph {
        let (states, edges, dice, ends, readers, read) = Default::default();
        Graph {
            outermost,
            scope,
            states,
            edges,
            dice,
            ends,
            readers,
            read,
            bytes: 0,
            has_forked: false,
        }
    }

    pub fn state(&mut self, state: &State, budget: &mut Budget) -> Result<Target> {
        let number = self.states.number(state, || 160 + state.image.bytes(), budget)?;
        if number as usize == self.edges.len() {
            self.edges.push(None);
            self.dice.push(0);
        }
        Ok(Target::State(number))
    }

    pub fn end(&mut self, end: End, budget: &mut Budget) -> Result<Target> {
        let size = match &end {
            End::Value(value) if value.as_i64().is_none() => value.size(),
            End::Failure(message) => 16 + message.len(),
            _ => 0,
        };
        budget.spend(size / 32)?;
        let (number, is_new) = self.ends.insert_full(end);
        if is_new {
            self.bytes += 88 + size;
            budget.spend(4)?;
            budget.hold(88 + size)?;
        }
        Ok(Target::End(number as u32))
    }

    /// A number of dice that every run draws before it ends or is left unfollowed.
    pub fn least_dice(&self) -> u64 {
        let (mut before, mut least) = (vec![u64::MAX; self.edges.len()], u64::MAX);
        let mut pending = BinaryHeap::from([Reverse((0, 0))]);
        while let Some(Reverse((drawn, state))) =
            pending.pop().filter(|Reverse((drawn, _))| *drawn < least)
        {
            let drawn = self.dice[state].saturating_add(drawn);
            let Some(edges) = &self.edges[state] else { return least.min(drawn) };
            for (target, _) in &edges.items {
                match *target {
                    Target::State(to) if drawn < before[to as usize] => {
                        before[to as usize] = drawn;
                        pending.push(Reverse((drawn, to as usize)));
                    }
                    Target::State(_) => {}
                    Target::End(_) => least = least.min(drawn),
                }
            }
        }
        if least == u64::MAX { 0 } else { least }
    }
}
