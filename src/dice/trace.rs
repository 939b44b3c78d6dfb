//! The record of a roll, kept only when a breakdown is wanted.
//!
//! Each `roll` opens an entry, and each pool made from its pool takes the
//! entry over, so that what is left at the end is the last state of those dice.

use std::cell::RefCell;

use super::pool::{Die, Pool, Shape};
use crate::number::Number;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub pool: Pool,
    /// The tag of the form that rolled it, or 0.
    pub tag: u16,
}

/// What a tagged form came to.
#[derive(Clone, Debug)]
pub(crate) struct Note {
    pub tag: u16,
    /// How many entries there were by then.
    pub entries: usize,
    pub seen: Seen,
}

#[derive(Clone, Debug)]
pub(crate) enum Seen {
    Number(Number),
    /// A group, and which of its members are kept.
    Kept(Vec<bool>),
    Other,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    pub entries: Vec<Entry>,
    pub notes: Vec<Note>,
    pub labels: Vec<(String, Number)>,
    /// What lenient mode forgave.
    pub warning: Option<String>,
    pub bytes: usize,
}

/// The room that a trace had, emptied: for its entries, and for the dice of each.
type Room = (Vec<Entry>, Vec<Vec<Die>>);

thread_local! {
    /// The room of the last small trace to be dropped, so that most rolls allocate nothing.
    static SPARE: RefCell<Room> = const { RefCell::new((Vec::new(), Vec::new())) };
}

impl Drop for Trace {
    #[inline]
    fn drop(&mut self) {
        if self.entries.is_empty() || self.entries.capacity() > 8 || self.bytes > 1 << 14 {
            return;
        }
        // While its thread is ending there is nowhere to keep it, and no need.
        let _ = SPARE.try_with(|spare| {
            let (entries, dice) = &mut *spare.borrow_mut();
            while let Some(entry) = self.entries.pop() {
                if dice.len() < 8 {
                    dice.push(entry.pool.dice);
                }
            }
            std::mem::swap(entries, &mut self.entries);
        });
    }
}

impl Trace {
    /// Opens an entry for numbered dice that are about to be rolled into it.
    #[inline]
    pub fn open_empty(&mut self, sides: i64, tag: u16) -> Option<&mut Vec<Die>> {
        let reuse = |spare: &RefCell<Room>| {
            let (entries, dice) = &mut *spare.borrow_mut();
            if self.entries.capacity() == 0 {
                std::mem::swap(entries, &mut self.entries);
            }
            dice.pop()
        };
        let mut dice = SPARE.try_with(reuse).ok().flatten().unwrap_or_default();
        dice.clear();
        self.entries.push(Entry { pool: Pool { dice, ..Pool::empty(Shape::Sides(sides)) }, tag });
        self.entries.last_mut().map(|entry| &mut entry.pool.dice)
    }

    /// Gives a pool an entry of its own.
    #[inline]
    pub fn open(&mut self, pool: Pool, tag: u16) {
        self.bytes += size_of::<Entry>() + pool.size();
        self.entries.push(Entry { pool, tag });
    }

    /// The entry that this very pool is the latest state of.
    pub fn current(&mut self, pool: &Pool) -> Option<&mut Entry> {
        self.entries.get_mut(pool.entry).filter(|entry| entry.pool.version == pool.version)
    }

    /// Records a pool that has just been changed, and gives it its new version.
    pub fn update(&mut self, pool: &mut Pool, version: u64, drew: bool) {
        if !pool.parts().is_empty() {
            let mut parts = pool.split();
            parts.iter_mut().for_each(|part| self.update(part, version, false));
            pool.extra().parts = parts;
        } else if let Some(entry) = self.current(pool) {
            pool.version = version;
            let old = std::mem::replace(&mut entry.pool, pool.clone());
            self.bytes = self.bytes + pool.size() - old.size();
        } else if drew {
            // Two pools were made from one. The dice that the second drew must show too.
            (pool.entry, pool.version) = (self.entries.len(), version);
            self.open(pool.clone(), 0);
        }
    }
}
