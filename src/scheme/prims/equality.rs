//! `eqv?`, which `eq?` is too, and an `equal?` that ends on circular data.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::{bit, ordered, truth};
use crate::number::Number;
use crate::scheme::code::EQUAL;
use crate::scheme::heap::{Blob, Foreign, Heap};
use crate::scheme::runtime::{MANY, Native, Res, Runtime, native};
use crate::scheme::unread::stand_in_met;
use crate::scheme::word::{BLOB, Class, FLOAT, OBJECT, PAIR, Word};

pub(super) const TABLE: &[Native] = &[
    native("eq?", 2, 2, |rt, a| truth(rt.eqv(a[0], a[1])?)),
    native("eqv?", 2, 2, |rt, a| truth(rt.eqv(a[0], a[1])?)),
    native("equal?", 2, 2, |rt, a| truth(equal(rt, a[0], a[1])?)),
    native("not", 1, 1, |_, a| truth(a[0] == Word::FALSE)),
    native("boolean?", 1, 1, |_, a| truth(matches!(a[0], Word::TRUE | Word::FALSE))),
    native("boolean=?", 1, MANY, |rt, a| {
        ordered(rt, a, EQUAL, |rt, x, y| Ok(bit(boolean(rt, x)?.cmp(&boolean(rt, y)?))))
    }),
];

/// How many parts `equal?` compares before it starts to watch for cycles.
const UNWATCHED: usize = 1000;

fn boolean(rt: &Runtime, value: Word) -> Res<bool> {
    if matches!(value, Word::TRUE | Word::FALSE) {
        Ok(value == Word::TRUE)
    } else {
        Err(rt.expected("a boolean", value))
    }
}

/// Whether two different words could be one number.
#[inline(always)]
fn both_boxed(a: Word, b: Word) -> bool {
    a.tag() == b.tag() && matches!(a.tag(), FLOAT | BLOB)
}

impl Heap {
    #[inline]
    pub fn eqv(&self, a: Word, b: Word) -> bool {
        a == b
            || (both_boxed(a, b) && self.as_number(a).is_some_and(|a| Some(a) == self.as_number(b)))
    }
}

impl<H: ?Sized> Runtime<H> {
    /// `eqv?`, taking steps for large numbers. An overdraft is found at the next safepoint.
    #[inline(always)]
    pub fn eqv(&mut self, a: Word, b: Word) -> Res<bool> {
        if a == b {
            return Ok(true);
        }
        if a.is(BLOB) != b.is(BLOB) || a.is(OBJECT) != b.is(OBJECT) {
            self.check_comparable(a, b)?;
        }
        if a.is(PAIR) && b.is(PAIR) && self.has_stand_ins {
            return Err(stand_in_met().into());
        }
        Ok(both_boxed(a, b) && self.same_number(a, b))
    }

    /// Fails if one is a number, and the other an object of the extension's that stands for one.
    fn check_comparable(&self, a: Word, b: Word) -> Res<()> {
        let (number, other) = if self.heap.is_number(a) { (a, b) } else { (b, a) };
        if self.heap.is_number(number)
            && self.heap.described(other).is_some_and(Foreign::stands_for_number)
        {
            return Err(self.expected("a number", other));
        }
        Ok(())
    }

    fn same_number(&mut self, a: Word, b: Word) -> bool {
        match self.heap.blob(a) {
            Some(Blob::Number(n)) => self.fuel -= 1 + n.words() as i64 / 16,
            Some(_) => return false,
            None => {
                return self.heap.as_float(a).map(Number::Float)
                    == self.heap.as_float(b).map(Number::Float);
            }
        }
        self.heap.eqv(a, b)
    }
}

/// Objects that are taken to be equal until a difference shows: a union-find forest.
#[derive(Default)]
struct Assumed(HashMap<Word, Word>);

impl Assumed {
    fn root(&mut self, mut value: Word) -> Word {
        while let Some(&parent) = self.0.get(&value) {
            let Some(&grandparent) = self.0.get(&parent) else { return parent };
            self.0.insert(value, grandparent);
            value = grandparent;
        }
        value
    }

    /// Joins two objects, and says whether they were apart.
    fn join(&mut self, a: Word, b: Word) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        a != b && self.0.insert(a, b).is_none()
    }
}

#[inline]
pub(super) fn equal(rt: &mut Runtime, a: Word, b: Word) -> Res<bool> {
    match a.tag() {
        _ if a == b => Ok(true),
        PAIR | OBJECT => equal_parts(rt, a, b),
        _ => equal_leaves(rt, a, b),
    }
}

fn equal_leaves(rt: &mut Runtime, a: Word, b: Word) -> Res<bool> {
    match rt.heap.blob(a) {
        Some(blob @ (Blob::String(_) | Blob::Bytes(_))) => {
            rt.charge(blob.bytes() / 64)?;
            Ok(rt.heap.blob(a) == rt.heap.blob(b))
        }
        _ => rt.eqv(a, b),
    }
}

fn equal_parts(rt: &mut Runtime, a: Word, b: Word) -> Res<bool> {
    let mut pending: SmallVec<[(Word, Word); 8]> = smallvec![(a, b)];
    let (mut assumed, mut compared) = (None::<Assumed>, 0);
    while let Some((a, b)) = pending.pop() {
        let words = match (rt.heap.length(a, Class::Vector), rt.heap.length(b, Class::Vector)) {
            _ if a == b => continue,
            (Some(length), other) if other == Some(length) => 1..length + 1,
            _ if a.is(PAIR) && b.is(PAIR) => 0..2,
            _ if equal_leaves(rt, a, b)? => continue,
            _ => return Ok(false),
        };
        if compared > UNWATCHED {
            rt.charge(5)?;
            if !assumed.get_or_insert_default().join(a, b) {
                continue;
            }
        }
        compared += words.len();
        rt.charge(words.len() / 2)?;
        pending.extend(words.rev().map(|index| (rt.heap.word(a, index), rt.heap.word(b, index))));
    }
    Ok(true)
}
