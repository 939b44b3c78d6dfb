//! Kinds of die.

use std::fmt;
use std::sync::Arc;

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::palette::Palette;
use crate::base::text::excerpt;
use crate::scheme::value::Value;

/// What kind of die a pool holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Sides(i64),
    /// A list of integers.
    Faces(Arc<[i64]>),
    /// Pools of integers that were joined. No die can be added to these.
    Mixed,
    Special(Arc<Special>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Special {
    /// If there is one, the integers here and in the dice are its codes.
    pub palette: Option<Palette>,
    pub origin: Origin,
}

/// Where the faces of a special die come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Listed(Arc<[i64]>),
    Weighted(Arc<Weighted>),
    /// The cards of a deck, and those that the deal left, which exact odds learn only when asked.
    Deck {
        cards: Arc<[i64]>,
        left: Option<Arc<[i64]>>,
    },
    /// Calls to a procedure, and their distribution if exact odds have found it.
    Called(Option<Arc<Weighted>>),
    Joined,
}

/// Faces with whole-number weights. What these fall short of the total is unresolved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Weighted {
    pub faces: Vec<i64>,
    /// The sum of the weights up to and including each face.
    pub running: Vec<UBig>,
    pub total: UBig,
}

impl Weighted {
    pub fn new<'a>(
        faces: Vec<i64>,
        weights: impl Iterator<Item = &'a UBig>,
        total: UBig,
    ) -> Weighted {
        let add = |sum: &mut UBig, weight| {
            *sum += weight;
            Some(sum.clone())
        };
        let mut running = Vec::with_capacity(faces.len());
        running.extend(weights.scan(UBig::ZERO, add));
        Weighted { faces, running, total }
    }

    pub fn weights(&self) -> impl Iterator<Item = UBig> + '_ {
        let before = std::iter::once(UBig::ZERO).chain(self.running.iter().cloned());
        self.running.iter().zip(before).map(|(sum, before)| sum - before)
    }

    pub fn size(&self) -> usize {
        self.faces.len() * (32 + self.total.bit_len() / 8)
    }
}

impl Shape {
    pub fn special(palette: Option<Palette>, origin: Origin) -> Shape {
        match (palette, origin) {
            (None, Origin::Listed(faces)) => Shape::Faces(faces),
            (None, Origin::Joined) => Shape::Mixed,
            (palette, origin) => Shape::Special(Arc::new(Special { palette, origin })),
        }
    }

    #[inline]
    pub fn origin(&self) -> Option<&Origin> {
        if let Shape::Special(special) = self { Some(&special.origin) } else { None }
    }

    #[inline]
    pub fn palette(&self) -> Option<&Palette> {
        if let Shape::Special(special) = self { special.palette.as_ref() } else { None }
    }

    /// The face of a die that holds this value.
    pub fn face(&self, value: i64) -> Value {
        self.palette().map_or_else(|| value.into(), |palette| palette.face(value).clone())
    }

    /// The values that a new die can have, if they are known as a list.
    pub fn listed(&self) -> Option<&[i64]> {
        match (self, self.origin()) {
            (Shape::Faces(faces), _)
            | (_, Some(Origin::Listed(faces) | Origin::Deck { cards: faces, .. })) => Some(faces),
            (_, Some(Origin::Weighted(die) | Origin::Called(Some(die)))) => Some(&die.faces),
            _ => None,
        }
    }

    pub fn sides(&self) -> u64 {
        match self {
            Shape::Sides(sides) => *sides as u64,
            _ => self.listed().map_or(0, |faces| faces.len() as u64),
        }
    }

    pub fn faces(&self) -> impl Iterator<Item = i64> + '_ {
        let listed = self.listed();
        (0..self.sides())
            .map(move |index| listed.map_or(index as i64 + 1, |faces| faces[index as usize]))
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
            _ if self.is_called() => None,
            _ => Some(self.listed()?.iter().copied().max().unwrap_or(0)),
        }
    }

    pub fn is_called(&self) -> bool {
        matches!(self.origin(), Some(Origin::Called(_)))
    }

    pub fn is_deck(&self) -> bool {
        matches!(self.origin(), Some(Origin::Deck { .. }))
    }

    pub fn is_joined(&self) -> bool {
        matches!(self, Shape::Mixed) || matches!(self.origin(), Some(Origin::Joined))
    }

    /// The bytes that it holds elsewhere.
    #[inline(always)]
    pub fn size(&self) -> usize {
        match self {
            Shape::Sides(_) | Shape::Mixed => 0,
            Shape::Faces(faces) => faces.len() * 8,
            Shape::Special(special) => {
                let own = match &special.origin {
                    Origin::Weighted(die) | Origin::Called(Some(die)) => die.size(),
                    _ => 16 * self.sides() as usize,
                };
                own + special.palette.as_ref().map_or(0, Palette::size)
            }
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.listed(), self.palette()) {
            _ if self.is_called() => f.write_str("procedure"),
            (Some(cards), Some(_)) if self.is_deck() => write!(f, "deck of {}", cards.len()),
            (Some(faces), None) => {
                let what = if self.is_deck() { "deck with cards" } else { "die with faces" };
                write!(f, "{what} {}", excerpt(&format!("{:?}", &faces[..faces.len().min(40)])))
            }
            _ => write!(f, "d{}", self.sides()),
        }
    }
}
