//! The states that a program pauses in, and how it can end.

use std::rc::Rc;

use foldhash::HashMap;

use super::budget::Budget;
use super::chain::{Edges, Target};
use crate::error::Result;
use crate::scheme::vm::snapshot::Image;
use crate::value::Value;

/// Gives each distinct thing a number.
pub(super) struct Numbering<T> {
    numbers: HashMap<Rc<T>, u32>,
    pub all: Vec<Rc<T>>,
}

impl<T: Clone + Eq + std::hash::Hash> Numbering<T> {
    pub fn new() -> Numbering<T> {
        Numbering { numbers: HashMap::default(), all: Vec::new() }
    }

    pub fn number(
        &mut self,
        thing: &T,
        bytes: impl FnOnce() -> usize,
        budget: &mut Budget,
    ) -> Result<u32> {
        if let Some(&number) = self.numbers.get(thing) {
            return Ok(number);
        }
        budget.hold(96 + bytes())?;
        budget.spend(8)?;
        self.all.push(Rc::new(thing.clone()));
        self.numbers.extend(self.all.last().map(|new| (new.clone(), self.all.len() as u32 - 1)));
        Ok(self.all.len() as u32 - 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Waits {
    /// On a question by number, and whether the run can still reach the pool that it is about.
    Question(u32, bool),
    Call(u32),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub image: Image,
    pub waits: Waits,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum End {
    /// The program's result.
    Value(Value),
    /// A call's result with all that it changed, by number.
    Return(u32),
    Failure(Rc<str>),
}

/// The chain of the program or of one call.
pub(super) struct Graph {
    pub outermost: bool,
    pub states: Numbering<State>,
    pub edges: Vec<Edges>,
    pub ends: Vec<End>,
    numbers: HashMap<End, u32>,
}

impl Graph {
    pub fn new(outermost: bool) -> Graph {
        let (edges, ends, numbers) = Default::default();
        Graph { outermost, states: Numbering::new(), edges, ends, numbers }
    }

    pub fn end(&mut self, end: End) -> Target {
        Target::End(*self.numbers.entry(end).or_insert_with_key(|end| {
            self.ends.push(end.clone());
            self.ends.len() as u32 - 1
        }))
    }
}
