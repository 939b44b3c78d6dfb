//! The forms that a pool takes in a heap.
//!
//! While rolling, it is a [`Pool`], wrapped with its procedure if that is its die. While every outcome is
//! explored it may also be [`Unrolled`], or a *view*: a record that says how it comes from other pools.

use std::sync::Arc;

use super::change::Change;
use super::pool::{HINT, Pool};
use crate::scheme::heap::{Heap, foreign};
use crate::scheme::word::{Class, Word};

/// A pool whose faces are not all known. The solver says what its number stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Unrolled(pub u32);

foreign!(Unrolled, "pool", HINT, stands_for_number: true);

impl Unrolled {
    fn size(self) -> usize {
        0
    }
}

/// How a view comes from its parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum View {
    /// Its one part, after changes that draw nothing.
    Changed(Vec<Change>),
    Joined,
    /// The dice of its first part and of its second, which says what kind they are.
    Extended,
    /// Its second part, less a die for each equal die of its first.
    Cancelled,
    /// Its first part. The second is the procedure that is its die.
    Called,
}

foreign!(View, "view", HINT, stands_for_number: true);

impl View {
    fn size(&self) -> usize {
        if let View::Changed(changes) = self { changes.iter().map(Change::size).sum() } else { 0 }
    }

    pub fn of(self, heap: &mut Heap, parts: &[Word]) -> Word {
        let head = [heap.symbol("pool"), heap.foreign(Arc::new(self))];
        heap.object(Class::Record, &[&head, parts].concat())
    }
}

/// What a view is, and its parts.
#[inline]
pub(crate) fn view(heap: &Heap, value: Word) -> Option<(&View, &[Word])> {
    let [_, view, parts @ ..] = heap.fields(value, Class::Record)? else { return None };
    Some((heap.peek(*view)?, parts))
}

/// A pool without its procedure, and that if it has one.
#[inline]
pub(crate) fn unwrap(heap: &Heap, value: Word) -> (Word, Option<Word>) {
    match view(heap, value) {
        Some((View::Called, &[pool, procedure])) => (pool, Some(procedure)),
        _ => (value, None),
    }
}

/// A pool that was made from `old`, with the procedure that `old` has.
pub(crate) fn rewrap(heap: &mut Heap, old: Word, new: Word) -> Word {
    unwrap(heap, old).1.map_or(new, |procedure| View::Called.of(heap, &[new, procedure]))
}

/// The pool, if all its faces are known.
#[inline]
pub(crate) fn rolled(heap: &Heap, value: Word) -> Option<&Pool> {
    heap.peek(unwrap(heap, value).0)
}

#[inline]
pub(crate) fn is_unrolled(heap: &Heap, value: Word) -> bool {
    let pool = unwrap(heap, value).0;
    heap.peek::<Unrolled>(pool).is_some() || view(heap, pool).is_some()
}

#[inline]
pub(crate) fn is_pool(heap: &Heap, value: Word) -> bool {
    rolled(heap, value).is_some() || is_unrolled(heap, value)
}
