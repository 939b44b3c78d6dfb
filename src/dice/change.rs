//! What can be done to a pool, and what can be learnt from one.

use std::borrow::Cow;

use super::pool::{Pool, Rerolls};
use super::selector::Selector;
use super::shape::Origin;
use super::shape::Shape;
use crate::base::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Verb {
    Keep,
    Drop,
    Reroll,
    RerollOnce,
    Explode,
    ExplodeOnce,
    Compound,
    Penetrate,
    CritOn,
    FailOn,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub(crate) enum Change {
    Select(Verb, Selector),
    WithRerolls(Box<Rerolls>),
    Clamp(i64, i64),
    Sort {
        ascending: bool,
    },
    /// One whose operand was unusable, and the message that says so.
    Invalid(Box<str>),
}

/// What a program can learn from a pool.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reading {
    Total,
    Faces,
    /// Its total, or its faces if those are not integers.
    Result,
    /// How many dice the first picks, less how many the second does.
    Score(Selector, Selector),
}

/// What a reading gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Read {
    Number(i128),
    /// Ascending, and coded if the pool has a palette.
    Faces(Vec<i64>),
}

#[cold]
pub(crate) fn endless(what: &str) -> Error {
    Error::value(format!("this {what} can never end"))
}

pub(crate) const NOT_WHOLE: &str = "faces that are not whole numbers";

fn need_integers(shape: &Shape, what: &str) -> Result<()> {
    let Some(palette) = shape.palette() else { return Ok(()) };
    let example =
        palette.faces().iter().find(|face| face.as_i64().is_none()).or(palette.faces().last());
    // Exact odds know all that a procedure could give, and not what it gave.
    let example = example.filter(|_| !matches!(shape.origin(), Some(Origin::Called(Some(_)))));
    let example = example.map_or(String::new(), |face| {
        format!(", such as {}", crate::base::text::excerpt(&face.to_string()))
    });
    Err(Error::value(format!("cannot {what} {NOT_WHOLE}{example}"))
        .with_hint("(faces pool) lists them, and (count 'symbol pool) counts one"))
}

impl Reading {
    /// This reading in terms of what the dice of a shape hold, or why it cannot be made of them.
    pub fn aimed(&self, shape: &Shape) -> Result<Reading> {
        Ok(match self {
            Reading::Result if shape.palette().is_some() => Reading::Faces,
            Reading::Total | Reading::Result => {
                need_integers(shape, "total").map(|()| Reading::Total)?
            }
            Reading::Faces => Reading::Faces,
            Reading::Score(hit, miss) => {
                Reading::Score(hit.aimed(shape)?.into_owned(), miss.aimed(shape)?.into_owned())
            }
        })
    }

    /// The result of an aimed reading.
    pub fn of(&self, pool: &Pool) -> Result<Read> {
        Ok(match self {
            Reading::Total | Reading::Result => Read::Number(pool.total()),
            Reading::Faces => Read::Faces(pool.faces()),
            Reading::Score(hit, miss) => {
                Read::Number((pool.count(hit)? - pool.count(miss)?).into())
            }
        })
    }

    /// About how many steps it takes on so many dice.
    #[inline]
    pub fn cost(&self, dice: usize) -> usize {
        match self {
            Reading::Score(hit, miss) => hit.cost(dice) + miss.cost(dice),
            _ => dice / 16,
        }
    }
}

impl Change {
    #[inline(always)]
    pub fn draws(&self) -> bool {
        match self {
            Change::Select(verb, _) => {
                !matches!(verb, Verb::Keep | Verb::Drop | Verb::CritOn | Verb::FailOn)
            }
            other => matches!(other, Change::WithRerolls(_)),
        }
    }

    pub fn size(&self) -> usize {
        size_of::<Change>()
            + match self {
                Change::Select(_, selector) => selector.size(),
                Change::WithRerolls(rerolls) => rerolls.always.size() + rerolls.once.size(),
                _ => 0,
            }
    }

    /// Whether only a breakdown can tell that it was made.
    #[inline]
    pub fn is_for_show(&self) -> bool {
        matches!(self, Change::Select(Verb::CritOn | Verb::FailOn, _) | Change::Sort { .. })
    }

    /// Fits this change to one kind of die, or says why it cannot be made. For a d6, "the top face" becomes 6.
    pub fn aimed(&self, shape: &Shape) -> Result<Cow<'_, Change>> {
        if self.draws() && shape.is_joined() {
            return Err(Error::value("joined pools cannot be rerolled or exploded"));
        }
        if self.draws() && shape.is_deck() {
            return Err(Error::value("cards cannot be rerolled or exploded")
                .with_hint("deal more from (undealt pool)"));
        }
        let by_value = |selector: &Selector| match selector.by_rank() {
            true => Err(Error::value("this picks dice by their value, and not by their rank")),
            false => Ok(()),
        };
        match self {
            Change::Select(verb, selector) => {
                if matches!(verb, Verb::Compound | Verb::Penetrate) {
                    need_integers(shape, "add to")?;
                }
                if matches!(verb, Verb::Compound | Verb::Penetrate | Verb::CritOn | Verb::FailOn) {
                    by_value(selector)?;
                }
                if let Cow::Owned(aimed) = selector.aimed(shape)? {
                    return Ok(Cow::Owned(Change::Select(*verb, aimed)));
                }
            }
            Change::WithRerolls(rerolls) => {
                by_value(&rerolls.always).and(by_value(&rerolls.once))?;
                if let (Cow::Borrowed(_), Cow::Borrowed(_)) =
                    (rerolls.always.aimed(shape)?, rerolls.once.aimed(shape)?)
                {
                    return Ok(Cow::Borrowed(self));
                }
                let (always, once) = (
                    rerolls.always.aimed(shape)?.into_owned(),
                    rerolls.once.aimed(shape)?.into_owned(),
                );
                return Ok(Cow::Owned(Change::WithRerolls(Box::new(Rerolls { always, once }))));
            }
            Change::Clamp(low, high) if low > high => {
                return Err(Error::value(format!(
                    "no value is both at least {low} and at most {high}"
                )));
            }
            Change::Clamp(..) => need_integers(shape, "clamp")?,
            Change::Sort { .. } => {}
            Change::Invalid(message) => return Err(Error::value(&**message)),
        }
        Ok(Cow::Borrowed(self))
    }
}
