//! Which dice an operation acts on: by value, or by rank among those kept.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use smallvec::SmallVec;

use super::shape::Shape;
use crate::base::error::{Error, Result};
use crate::base::sorting::Arrange;
use crate::number::{Number, Rounding};
use crate::scheme::heap::foreign;
use crate::scheme::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparison {
    Equal,
    Above,
    Below,
    AtLeast,
    AtMost,
}

impl Comparison {
    #[inline]
    fn holds(self, ordering: Ordering) -> bool {
        match self {
            Comparison::Equal => ordering.is_eq(),
            Comparison::Above => ordering.is_gt(),
            Comparison::Below => ordering.is_lt(),
            Comparison::AtLeast => ordering.is_ge(),
            Comparison::AtMost => ordering.is_le(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Clause {
    Highest(usize),
    Lowest(usize),
    /// Ranks from 0, lowest first. Sorted.
    Places(Arc<[usize]>),
    Compare(Comparison, Number),
    /// Sorted. A value that is here twice counts twice.
    Among(Arc<[i64]>),
    /// The highest face of whatever die it is used on.
    TopFace,
    /// A face that is this, or is a list that has it.
    Symbol(Value),
    /// One of these whole faces. Sorted.
    OneOf(Arc<[Value]>),
}

/// What a selector does to integers, where that can be said in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gist {
    /// From the first to the second. None, if those are out of order.
    Between(i64, i64),
    Highest(usize),
    Lowest(usize),
    Other,
}

/// The dice that any of its clauses picks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Selector {
    clauses: SmallVec<[Clause; 1]>,
    gist: Gist,
}

foreign!(Selector, "selector", None);

impl Default for Selector {
    #[inline]
    fn default() -> Selector {
        Selector { clauses: SmallVec::new(), gist: NOTHING }
    }
}

const NOTHING: Gist = Gist::Between(1, 0);

impl From<Clause> for Selector {
    #[inline]
    fn from(clause: Clause) -> Selector {
        let gist = match clause {
            Clause::Highest(0) | Clause::Lowest(0) => NOTHING,
            Clause::Highest(count) => Gist::Highest(count),
            Clause::Lowest(count) => Gist::Lowest(count),
            Clause::Compare(comparison, Number::Int(n)) => match comparison {
                Comparison::Equal => Gist::Between(n, n),
                Comparison::AtLeast => Gist::Between(n, i64::MAX),
                Comparison::AtMost => Gist::Between(i64::MIN, n),
                Comparison::Above => {
                    n.checked_add(1).map_or(NOTHING, |n| Gist::Between(n, i64::MAX))
                }
                Comparison::Below => {
                    n.checked_sub(1).map_or(NOTHING, |n| Gist::Between(i64::MIN, n))
                }
            },
            _ => Gist::Other,
        };
        Selector { clauses: SmallVec::from_buf([clause]), gist }
    }
}

impl FromIterator<Clause> for Selector {
    fn from_iter<I: IntoIterator<Item = Clause>>(clauses: I) -> Selector {
        let clauses: SmallVec<[Clause; 1]> = clauses.into_iter().collect();
        let union = |all, clause: &Clause| match (all, Selector::from(clause.clone()).gist) {
            (NOTHING, gist) => gist,
            (Gist::Between(a, b), Gist::Between(c, d))
                if c <= d && a.max(c) <= b.min(d).saturating_add(1) =>
            {
                Gist::Between(a.min(c), b.max(d))
            }
            _ => Gist::Other,
        };
        Selector { gist: clauses.iter().fold(NOTHING, union), clauses }
    }
}

impl Clause {
    pub fn by_rank(&self) -> bool {
        matches!(self, Clause::Highest(1..) | Clause::Lowest(1..))
            || matches!(self, Clause::Places(places) if !places.is_empty())
    }

    /// How many times this counts a number.
    fn times(&self, value: &Number) -> usize {
        match (self, value) {
            (Clause::Compare(comparison, bound), _) => {
                value.compare(bound).is_some_and(|order| comparison.holds(order)).into()
            }
            (Clause::Among(values), Number::Int(value)) => values
                [values.partition_point(|own| own < value)..]
                .iter()
                .take_while(|own| *own == value)
                .count(),
            (Clause::OneOf(faces), _) => {
                faces.binary_search(&Value::of_number(value.clone())).is_ok().into()
            }
            _ => 0,
        }
    }
}

impl Selector {
    /// The dice that show this. A list is one face too, and also picks the dice that show one of its items.
    pub fn of_face(face: Value) -> Selector {
        let mut items = face.as_list().unwrap_or_default();
        items.arrange_by(Ord::cmp);
        let items = (!items.is_empty()).then(|| Clause::OneOf(items.into()));
        [Clause::Symbol(face)].into_iter().chain(items).collect()
    }

    pub fn clauses(&self) -> &[Clause] {
        &self.clauses
    }

    #[inline(always)]
    pub fn gist(&self) -> Gist {
        self.gist
    }

    /// The places that it picks, in order, if it picks some and nothing else.
    #[inline]
    pub fn places(&self) -> Option<&[usize]> {
        match &self.clauses[..] {
            [Clause::Places(places)] if !places.is_empty() => Some(places),
            _ => None,
        }
    }

    /// The dice that either picks.
    pub fn or(&self, other: &Selector) -> Selector {
        self.clauses.iter().chain(&other.clauses).cloned().collect()
    }

    pub fn size(&self) -> usize {
        let size = |clause: &Clause| match clause {
            Clause::Places(places) => 8 * places.len(),
            Clause::Among(values) => 8 * values.len(),
            Clause::Symbol(symbol) => symbol.size(),
            Clause::OneOf(faces) => faces.iter().map(Value::size).sum(),
            _ => 0,
        };
        self.clauses.iter().map(|clause| size_of::<Clause>() + size(clause)).sum()
    }

    /// About how many steps it takes to try this on some dice.
    #[inline]
    pub fn cost(&self, dice: usize) -> usize {
        let weight = |clause: &Clause| match clause {
            Clause::Compare(_, Number::Int(_)) => 1,
            Clause::Compare(_, bound) => 32 * bound.words(),
            Clause::OneOf(_) => 64,
            _ => 8,
        };
        match self.gist {
            Gist::Between(..) => dice / 8,
            Gist::Highest(_) | Gist::Lowest(_) => dice,
            Gist::Other => dice.saturating_mul(self.clauses.iter().map(weight).sum()) / 8,
        }
    }

    /// Fits this selector to one kind of die: "the top face" becomes a number, and a symbol becomes its code.
    #[inline(always)]
    pub fn aimed(&self, shape: &Shape) -> Result<Cow<'_, Selector>> {
        if self.gist != Gist::Other && shape.palette().is_none() {
            return Ok(Cow::Borrowed(self));
        }
        self.aimed_anew(shape)
    }

    fn aimed_anew(&self, shape: &Shape) -> Result<Cow<'_, Selector>> {
        let top = match (self.clauses.contains(&Clause::TopFace), shape.top()) {
            (false, _) if shape.palette().is_none() => return Ok(Cow::Borrowed(self)),
            (false, _) => None,
            (true, None) if shape.is_called() => {
                return Err(Error::value("a procedure has no top face"));
            }
            (true, None) => return Err(Error::value("only dice of one kind have a top face")),
            (true, top) => top,
        };
        Ok(Cow::Owned(match shape.palette() {
            Some(palette) => {
                self.coded(palette.faces().iter().zip(1..).flat_map(|(face, code)| {
                    std::iter::repeat_n(code, self.times_face(face).max((top == Some(code)).into()))
                }))
            }
            None => {
                let aim = |clause: &Clause| match (clause, top) {
                    (Clause::TopFace, Some(top)) => {
                        Clause::Compare(Comparison::Equal, Number::Int(top))
                    }
                    _ => clause.clone(),
                };
                self.clauses.iter().map(aim).collect()
            }
        }))
    }

    /// This selector with these values, ascending, in the place of all that it picks by value.
    pub fn coded(&self, values: impl Iterator<Item = i64>) -> Selector {
        let by_rank = self.clauses.iter().filter(|clause| clause.by_rank()).cloned();
        let values: Arc<[i64]> = values.collect();
        let by_value = (!values.is_empty()).then_some(Clause::Among(values));
        by_rank.chain(by_value).collect()
    }

    /// How many times this counts a face: once for each symbol or number on it that is picked.
    fn times_face(&self, face: &Value) -> usize {
        if let Some(n) = face.as_number() {
            return self.matches_number(&n).into();
        }
        let named = |symbol: &Value| {
            self.clauses.iter().any(|own| match own {
                Clause::Symbol(own) => own == symbol,
                Clause::Compare(..) => symbol.as_number().is_some_and(|n| own.times(&n) > 0),
                _ => false,
            })
        };
        let whole = named(face)
            || self.clauses.iter().any(
                |own| matches!(own, Clause::OneOf(faces) if faces.binary_search(face).is_ok()),
            );
        face.as_list()
            .map_or(0, |symbols| symbols.iter().filter(|symbol| named(symbol)).count())
            .max(whole.into())
    }

    #[inline]
    pub fn by_rank(&self) -> bool {
        match self.gist {
            Gist::Between(..) => false,
            Gist::Highest(_) | Gist::Lowest(_) => true,
            Gist::Other => self.clauses.iter().any(Clause::by_rank),
        }
    }

    /// Whether a die is picked for its value alone.
    #[inline(always)]
    pub fn matches(&self, value: i64) -> bool {
        match self.gist {
            Gist::Between(low, high) => (low <= value) & (value <= high),
            _ => self.times(value) > 0,
        }
    }

    pub fn matches_number(&self, value: &Number) -> bool {
        self.clauses.iter().any(|clause| clause.times(value) > 0)
    }

    /// How many times a die is counted for its value alone.
    pub fn times(&self, value: i64) -> usize {
        self.clauses.iter().map(|clause| clause.times(&Number::Int(value))).max().unwrap_or(0)
    }

    /// How many of `count` equal dice are picked, with `below` and `above` dice on either side of them.
    pub fn picks(&self, value: i64, below: usize, count: usize, above: usize) -> usize {
        let picked = self.clauses.iter().map(|clause| match clause {
            Clause::Highest(wanted) => wanted.saturating_sub(above),
            Clause::Lowest(wanted) => wanted.saturating_sub(below),
            Clause::Places(places) => {
                places.partition_point(|&place| place < below + count)
                    - places.partition_point(|&place| place < below)
            }
            _ => usize::from(clause.times(&Number::Int(value)) > 0) * count,
        });
        picked.max().unwrap_or(0).min(count)
    }

    /// Fails if this names a place that so few dice do not have.
    pub fn check_places(&self, dice: usize) -> Result<()> {
        let missing = |clause: &Clause| match clause {
            Clause::Places(places) => places.last().copied().filter(|&last| last >= dice),
            _ => None,
        };
        let Some(last) = self.clauses.iter().find_map(missing) else { return Ok(()) };
        let number = last.saturating_add(1);
        Err(Error::value(format!("cannot keep die number {number} (index {last}) out of {dice}")))
    }

    /// Whether these selectors between them pick every face of a die.
    pub fn cover(selectors: &[&Selector], shape: &Shape) -> bool {
        if shape.is_called() {
            return false;
        }
        let picked = |face: i64| selectors.iter().any(|selector| selector.matches(face));
        let Shape::Sides(sides) = *shape else { return shape.faces().all(picked) };
        // If any face is missed, so is the first one or one that is next to a number in some clause.
        let holds_near = |n: i64| (n.max(1)..=n.saturating_add(1).min(sides)).all(picked);
        picked(1)
            && selectors.iter().flat_map(|selector| &selector.clauses).all(|clause| match clause {
                Clause::Compare(_, bound) => match bound.round(Rounding::Floor).exact() {
                    Ok(Number::Int(n)) => holds_near(n),
                    _ => true,
                },
                Clause::Among(values) => values.iter().copied().all(holds_near),
                Clause::OneOf(faces) => faces.iter().filter_map(Value::as_i64).all(holds_near),
                _ => true,
            })
    }
}
