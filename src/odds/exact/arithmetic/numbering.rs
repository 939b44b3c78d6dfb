//! Numbers that stand for large things, so that those are stored and compared only once.

use std::rc::Rc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::budget::{Budget, search_cost};
use crate::base::error::Result;

/// Gives each distinct thing a number.
pub(crate) struct Numbering<T> {
    pub all: IndexSet<Rc<T>, RandomState>,
    pub bytes: usize,
}

impl<T> Default for Numbering<T> {
    fn default() -> Numbering<T> {
        Numbering { all: IndexSet::default(), bytes: 0 }
    }
}

impl<T: Clone + Eq + std::hash::Hash> Numbering<T> {
    pub fn number(
        &mut self,
        thing: &T,
        bytes: impl FnOnce() -> usize,
        budget: &mut Budget,
    ) -> Result<u32> {
        budget.spend(search_cost(self.all.len()))?;
        if let Some(number) = self.all.get_index_of(thing) {
            return Ok(number as u32);
        }
        let bytes = 160 + bytes();
        budget.hold(bytes)?;
        budget.spend(12 + bytes / 64)?;
        self.bytes += bytes;
        Ok(self.all.insert_full(Rc::new(thing.clone())).0 as u32)
    }

    /// The same, for a thing that is kept until the question is answered.
    pub fn number_to_the_end(
        &mut self,
        thing: T,
        bytes: impl FnOnce(&T) -> usize,
        budget: &mut Budget,
    ) -> Result<u32> {
        let (number, is_new) = self.all.insert_full(Rc::new(thing));
        if is_new {
            budget.spend(4)?;
            budget.hold_to_the_end(160 + bytes(&self.all[number]))?;
        }
        Ok(number as u32)
    }
}
