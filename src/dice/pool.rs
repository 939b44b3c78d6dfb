//! A pool: the dice of one roll, and which of them still count.
//!
//! Dropped dice stay in place, and what happened to each die is logged, so that
//! the breakdown can show it. None of that changes what a program can see.

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use super::selector::Selector;
use crate::error::{Error, Result};
use crate::number::Number;

/// What kind of die a pool holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Sides(i64),
    Faces(Arc<[i64]>),
    /// Pools that were joined. No die can be added to these.
    Mixed,
}

impl Shape {
    pub fn sides(&self) -> u64 {
        match self {
            Shape::Sides(sides) => *sides as u64,
            Shape::Faces(faces) => faces.len() as u64,
            Shape::Mixed => 0,
        }
    }

    pub fn faces(&self) -> impl Iterator<Item = i64> + '_ {
        (0..self.sides()).map(move |index| {
            if let Shape::Faces(faces) = self { faces[index as usize] } else { index as i64 + 1 }
        })
    }

    pub fn has(&self, face: i64) -> bool {
        if let Shape::Sides(sides) = self {
            (1..=*sides).contains(&face)
        } else {
            self.faces().any(|own| own == face)
        }
    }

    pub fn top(&self) -> Option<i64> {
        match self {
            Shape::Sides(sides) => Some(*sides),
            Shape::Faces(faces) => Some(faces.iter().copied().max().unwrap_or(0)),
            Shape::Mixed => None,
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Shape::Faces(faces) => write!(
                f,
                "die with faces {}",
                crate::text::excerpt(&format!("{:?}", &faces[..faces.len().min(40)]))
            ),
            _ => write!(f, "d{}", self.sides()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Die {
    pub value: i64,
    pub kept: bool,
    pub exploded: bool,
}

impl Die {
    #[inline(always)]
    pub fn showing(value: i64) -> Die {
        Die { value, kept: true, exploded: false }
    }
}

/// Something that happened to a die, which showed `old` just before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Event {
    pub die: usize,
    pub old: i64,
    pub what: Happened,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Happened {
    Rerolled {
        exploded: bool,
    },
    Clamped,
    /// It came from a penetrating explosion, and lost 1.
    Lowered,
    /// A compounding explosion added this face to it.
    Added(i64),
    /// This face was to be added, but was rerolled.
    Discarded(i64),
}

/// What is done to every die that an explosion adds, before anything else.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Rerolls {
    pub always: Selector,
    pub once: Selector,
}

/// What most pools do without.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Extra {
    pub events: Vec<Event>,
    pub rerolls: Rerolls,
    pub crit: Option<Selector>,
    pub fumble: Option<Selector>,
    /// Whether the breakdown sorts the dice, and if so whether upward.
    pub ascending: Option<bool>,
    /// The pools that were joined to make this one, as they were then.
    pub parts: Vec<Pool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pool {
    pub shape: Shape,
    pub dice: Vec<Die>,
    pub extra: Option<Box<Extra>>,
    /// Its entry in the trace, and which version of that entry it is. Both are 0 if there is no trace.
    pub entry: usize,
    pub version: u64,
}

super::foreign!(Pool, "pool");

impl Pool {
    #[inline]
    pub fn empty(shape: Shape) -> Pool {
        Pool { shape, dice: Vec::new(), extra: None, entry: 0, version: 0 }
    }

    /// The bytes that it holds elsewhere.
    pub fn size(&self) -> usize {
        let faces = if let Shape::Faces(faces) = &self.shape { faces.len() * 8 } else { 0 };
        let extra = self.extra.as_ref().map_or(0, |extra| {
            size_of::<Extra>()
                + extra.events.len() * size_of::<Event>()
                + extra.parts.iter().map(|part| size_of::<Pool>() + part.size()).sum::<usize>()
        });
        self.dice.len() * size_of::<Die>() + faces + extra
    }

    pub fn extra(&mut self) -> &mut Extra {
        self.extra.get_or_insert_default()
    }

    pub fn events(&self) -> &[Event] {
        self.extra.as_ref().map_or(&[], |extra| &extra.events)
    }

    pub fn parts(&self) -> &[Pool] {
        self.extra.as_ref().map_or(&[], |extra| &extra.parts)
    }

    pub fn rerolls(&self) -> Rerolls {
        self.extra.as_ref().map(|extra| extra.rerolls.clone()).unwrap_or_default()
    }

    #[inline]
    pub fn kept(&self) -> impl Iterator<Item = i64> + '_ {
        self.dice.iter().filter(|die| die.kept).map(|die| die.value)
    }

    #[inline]
    pub fn total(&self) -> Number {
        self.kept().map(i128::from).sum::<i128>().into()
    }

    /// The kept values, ascending.
    pub fn faces(&self) -> Vec<i64> {
        let mut faces: Vec<i64> = self.kept().collect();
        faces.sort_unstable();
        faces
    }

    /// Calls `each` with the position of every kept die, and whether the selector picks it.
    #[inline]
    pub fn choose(&self, selector: &Selector, each: impl FnMut(usize, bool)) -> Result<()> {
        let mut kept: SmallVec<[(i64, usize); 16]> = self
            .dice
            .iter()
            .enumerate()
            .filter(|(_, die)| die.kept)
            .map(|(at, die)| (die.value, at))
            .collect();
        selector.choose(&mut kept, i64::cmp, each)
    }

    /// The positions of the kept dice that a selector picks, in pool order.
    pub fn picked(&self, selector: &Selector) -> Result<SmallVec<[usize; 8]>> {
        let mut picked = SmallVec::<[usize; 8]>::new();
        if selector.by_rank() {
            self.choose(selector, |at, yes| picked.extend(yes.then_some(at)))?;
            picked.sort_unstable();
        } else {
            picked.extend(
                (0..self.dice.len())
                    .filter(|&at| self.dice[at].kept && selector.matches(self.dice[at].value)),
            );
        }
        Ok(picked)
    }

    pub fn join(&self, other: &Pool) -> Pool {
        let mut joined = Pool::empty(Shape::Mixed);
        for pool in [self, other] {
            joined.dice.extend_from_slice(&pool.dice);
            joined.extra().parts.extend(pool.split());
        }
        joined
    }

    /// The pools that were joined, each with what has been done to its dice since.
    pub fn split(&self) -> Vec<Pool> {
        if self.parts().is_empty() {
            return vec![self.clone()];
        }
        let mut dice = self.dice.iter();
        let update = |part: &Pool| {
            let mut part = part.clone();
            for (at, &die) in (0..part.dice.len()).zip(&mut dice) {
                let old = std::mem::replace(&mut part.dice[at], die).value;
                if old != die.value {
                    part.extra().events.push(Event { die: at, old, what: Happened::Clamped });
                }
            }
            part
        };
        self.parts().iter().map(update).collect()
    }

    /// A pool that shows these values and has no history.
    pub fn showing(shape: Shape, values: impl IntoIterator<Item = i64>, rerolls: Rerolls) -> Pool {
        let extra = (rerolls != Rerolls::default())
            .then(|| Box::new(Extra { rerolls, ..Extra::default() }));
        Pool { dice: values.into_iter().map(Die::showing).collect(), extra, ..Pool::empty(shape) }
    }

    /// The same pool with all that a program cannot see taken out, so that equal pools compare equal.
    pub fn canonical(&self) -> Pool {
        let own = |pool: &Pool| Pool::showing(pool.shape.clone(), pool.faces(), pool.rerolls());
        if self.parts().is_empty() {
            return own(self);
        }
        let parts: Vec<Pool> = self.split().iter().map(own).collect();
        let dice = parts.iter().flat_map(|part| part.dice.iter().copied()).collect();
        Pool {
            dice,
            extra: Some(Box::new(Extra { parts, ..Extra::default() })),
            ..Pool::empty(Shape::Mixed)
        }
    }
}

pub(crate) fn overflow() -> Error {
    Error::limit("over the limit of 64 bits for the value of one die")
}
