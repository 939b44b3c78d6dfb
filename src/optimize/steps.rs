//! The parts of a chain: where it starts, each change, and what is read at its end.

use std::borrow::Cow;

use crate::base::error::{ErrorKind, Result};
use crate::dice::arguments::{Pick, bound};
use crate::dice::change::{Change, Verb};
use crate::dice::pool::{Rerolls, Shape};
use crate::dice::selector::Selector;
use crate::dice::table::Table;
use crate::scheme::runtime::{Res, Runtime};
use crate::scheme::word::Word;

/// An integer that was written out, or the place of an argument.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Known(Word),
    Argument(usize),
}

impl Operand {
    #[inline(always)]
    pub fn get(self, arguments: &[Word]) -> Word {
        match self {
            Operand::Known(value) => value,
            Operand::Argument(place) => arguments[place],
        }
    }
}

#[derive(Clone)]
#[repr(u8)]
pub(super) enum Which {
    Known(Selector),
    Computed(Pick, usize),
}

impl Which {
    #[inline(always)]
    pub fn known(&self) -> Option<&Selector> {
        if let Which::Known(selector) = self { Some(selector) } else { None }
    }
    #[inline(always)]
    pub fn get(&self, rt: &Runtime<Table>, arguments: &[Word]) -> Res<Cow<'_, Selector>> {
        match self {
            Which::Known(selector) => Ok(Cow::Borrowed(selector)),
            Which::Computed(pick, place) => pick.selector(rt, arguments[*place]).map(Cow::Owned),
        }
    }
}

#[repr(u8)]
pub(super) enum Step {
    Known(Change),
    Select(Verb, Which),
    WithRerolls(Box<[Which; 2]>),
    Clamp(Operand, Operand),
}

impl Step {
    #[inline(always)]
    pub fn known(&self) -> Option<&Change> {
        if let Step::Known(change) = self { Some(change) } else { None }
    }

    pub fn draws(&self) -> bool {
        match self {
            Step::Known(change) => change.draws(),
            Step::Select(verb, _) => Change::Select(*verb, Selector::default()).draws(),
            Step::WithRerolls(_) => true,
            Step::Clamp(..) => false,
        }
    }

    /// The change. A faulty operand becomes part of it, since the dice come before that is found.
    pub fn get(&self, rt: &Runtime<Table>, arguments: &[Word]) -> Result<Change> {
        let which = |which: &Which| which.get(rt, arguments).map(Cow::into_owned);
        let limit = |operand: &Operand, open| bound(rt, operand.get(arguments), open);
        let change = match self {
            Step::Known(change) => Ok(change.clone()),
            Step::Select(verb, selector) => {
                which(selector).map(|selector| Change::Select(*verb, selector))
            }
            Step::WithRerolls(both) => which(&both[0]).and_then(|always| {
                Ok(Change::WithRerolls(Box::new(Rerolls { always, once: which(&both[1])? })))
            }),
            Step::Clamp(low, high) => {
                limit(low, i64::MIN).and_then(|low| Ok(Change::Clamp(low, limit(high, i64::MAX)?)))
            }
        };
        change.or_else(|signal| match signal.into_error() {
            error if error.kind() == ErrorKind::Value => {
                Ok(Change::Invalid(error.message().into()))
            }
            error => Err(error),
        })
    }
}

pub(super) enum Sides {
    Known(Shape),
    Argument(usize),
}

#[repr(u8)]
pub(super) enum Start {
    /// New dice, whose entry in the record has this tag.
    Dice { count: Operand, sides: Sides, tag: u16 },
    /// A group of the arguments from this place on. Unless the tag is 0, the record says under it which are kept.
    Members { first: usize, tag: u16 },
    /// The last argument, whatever it is.
    Given,
}

pub(super) enum End {
    Total,
    Score(Box<[Which; 2]>),
    Faces,
    /// The pool itself.
    Pool,
}

impl End {
    #[inline(always)]
    pub fn known_score(&self) -> Option<(&Selector, &Selector)> {
        let End::Score(both) = self else { return None };
        both[0].known().zip(both[1].known())
    }
}
