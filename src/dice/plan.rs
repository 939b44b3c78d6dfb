//! How a fused chain of dice operations is written as an integer.
//!
//! A plan has a tag in its low 16 bits, and then a byte for each operation,
//! innermost first. The byte's high half is a verb, and its low half a pick.

use super::change::Verb;
use crate::scheme::code::{EQUAL, GREATER, LESS};
use crate::scheme::value::Value;

/// How an operand becomes a selector.
#[derive(Clone, Copy)]
pub(super) enum Pick {
    Highest,
    Lowest,
    Compare(u8),
}

/// Numbered from 1.
pub(super) const VERBS: [(&str, Verb); 8] = [
    ("keep", Verb::Keep),
    ("drop", Verb::Drop),
    ("reroll", Verb::Reroll),
    ("reroll-once", Verb::RerollOnce),
    ("explode", Verb::Explode),
    ("explode-once", Verb::ExplodeOnce),
    ("compound", Verb::Compound),
    ("penetrate", Verb::Penetrate),
];
pub(super) const PICKS: [(&str, Pick); 7] = [
    ("", Pick::Compare(EQUAL)),
    ("highest", Pick::Highest),
    ("lowest", Pick::Lowest),
    ("above", Pick::Compare(GREATER)),
    ("below", Pick::Compare(LESS)),
    ("at-least", Pick::Compare(GREATER | EQUAL)),
    ("at-most", Pick::Compare(LESS | EQUAL)),
];
pub(super) const KEEP_TOP: u8 = 0x11;
pub(super) const KEEP_BOTTOM: u8 = 0x12;
pub(super) const DROP_TOP: u8 = 0x21;
pub(super) const DROP_BOTTOM: u8 = 0x22;
pub(super) const EXPLODE_ON: u8 = 0x50;
pub(super) const RAISE_TO: u8 = 0x90;
pub(super) const LOWER_TO: u8 = 0xa0;
pub(super) const COUNT: u8 = 0xb0;
pub(super) const MOST_OPERATIONS: usize = 5;

/// A plan of at most one operation, with operands that keep every total within a word.
#[derive(Clone, Copy)]
pub(super) struct Simple {
    pub plan: i64,
    pub operand: i64,
    pub count: i64,
    pub sides: i64,
}

impl Simple {
    /// Reads the arguments of a fused call, if they are few and all integers.
    #[inline(always)]
    pub fn of(arguments: &[Value]) -> Option<Simple> {
        let (plan, operand, count, sides) = match arguments {
            [packed] => return Some(Simple::unpack(*packed)),
            [plan, count, sides] => (plan, 0, count, sides),
            [plan, operand, count, sides] => (plan, operand.as_int()?, count, sides),
            _ => return None,
        };
        Simple::new(plan.as_int()?, operand, count.as_int()?, sides.as_int()?)
    }

    #[inline(always)]
    pub fn new(plan: i64, operand: i64, count: i64, sides: i64) -> Option<Simple> {
        matches!((operand, count, sides), (0..=0xffff_ffff, 1..=0xf_ffff, 2..=0xffff_ffff))
            .then_some(Simple { plan, operand, count, sides })
    }

    /// All of it as one constant, if its numbers are small.
    pub fn pack(self) -> Option<i64> {
        let fits = [self.operand, self.count, self.sides].iter().all(|n| (0..1 << 12).contains(n));
        fits.then_some(self.plan | self.operand << 24 | self.count << 36 | self.sides << 48)
    }

    #[inline(always)]
    pub fn unpack(packed: Value) -> Simple {
        let bits = packed.as_int().unwrap_or(0);
        Simple {
            plan: bits & 0xff_ffff,
            operand: bits >> 24 & 0xfff,
            count: bits >> 36 & 0xfff,
            sides: bits >> 48,
        }
    }

    #[inline(always)]
    pub fn operation(self) -> u8 {
        (self.plan >> 16) as u8
    }
}
