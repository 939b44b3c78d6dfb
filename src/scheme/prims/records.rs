//! What `define-record-type` is made from.
//!
//! A record's first field is its type: a list `(name field ...)`, or a symbol for
//! the stdlib's own. A *field* is a pair of a type and the index of a word.

use super::truth;
use crate::base::text::excerpt;
use crate::scheme::runtime::{MANY, Native, Res, Runtime, Signal, native};
use crate::scheme::word::{Class, Word};

pub(super) const TABLE: &[Native] = &[
    native("%record", 1, MANY, |rt, a| Ok(rt.heap.object(Class::Record, a))),
    native("%record?", 2, 2, |rt, a| {
        truth(rt.heap.length(a[0], Class::Record).is_some() && rt.heap.word(a[0], 1) == a[1])
    }),
    native("%field", 2, 2, |rt, a| Ok(rt.heap.word(a[0], place(rt, a[0], a[1])?))),
    native("%set-field!", 3, 3, |rt, a| {
        let place = place(rt, a[0], a[1])?;
        rt.heap.set_word(a[0], place, a[2]);
        Ok(Word::UNSPECIFIED)
    }),
];

/// Which word of a record holds a field.
#[inline(always)]
pub(crate) fn place(rt: &Runtime, record: Word, field: Word) -> Res<usize> {
    if let (Some(length), Some((kind, index))) =
        (rt.heap.length(record, Class::Record), rt.heap.pair(field))
        && rt.heap.word(record, 1) == kind
        && let Some(index) =
            index.as_int().map(|index| index as usize).filter(|&index| index <= length)
    {
        return Ok(index);
    }
    Err(wrong_type(rt, record, field))
}

#[cold]
fn wrong_type(rt: &Runtime, record: Word, field: Word) -> Box<Signal> {
    let name = rt.heap.record_name(rt.heap.pair(field).map_or(field, |(kind, _)| kind));
    rt.expected(&format!("a record of type {}", excerpt(name.trim_matches(['<', '>']))), record)
}
