//! Which dice an operation acts on: by value, or by rank among those kept.

use std::cmp::Ordering;
use std::sync::Arc;

use smallvec::SmallVec;

use super::pool::Shape;
use crate::error::{Error, Result};
use crate::number::{Number, Rounding};
use crate::scheme::code::{EQUAL, GREATER, LESS};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Clause {
    Highest(usize),
    Lowest(usize),
    /// Ranks from 0, lowest first. Sorted.
    Places(Arc<[usize]>),
    /// Values whose comparison with the number is in the mask.
    Compare(u8, Number),
    /// Sorted.
    Among(Arc<[i64]>),
    /// The highest face of whatever die it is used on.
    TopFace,
}

/// The dice that any of its clauses picks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Selector(pub SmallVec<[Clause; 1]>);

super::foreign!(Selector, "selector");

impl From<Clause> for Selector {
    #[inline]
    fn from(clause: Clause) -> Selector {
        Selector(SmallVec::from_buf([clause]))
    }
}

impl Clause {
    pub fn by_rank(&self) -> bool {
        matches!(self, Clause::Highest(1..) | Clause::Lowest(1..))
            || matches!(self, Clause::Places(places) if !places.is_empty())
    }

    #[inline]
    pub fn matches(&self, value: &Number) -> bool {
        match (self, value) {
            (Clause::Compare(mask, bound), _) => {
                let outcome = |ordering| match ordering {
                    Ordering::Less => LESS,
                    Ordering::Equal => EQUAL,
                    Ordering::Greater => GREATER,
                };
                value.compare(bound).map_or(0, outcome) & mask != 0
            }
            (Clause::Among(values), Number::Int(value)) => values.binary_search(value).is_ok(),
            _ => false,
        }
    }
}

impl Selector {
    pub fn size(&self) -> usize {
        let size = |clause: &Clause| match clause {
            Clause::Places(places) => places.len(),
            Clause::Among(values) => values.len(),
            _ => 0,
        };
        self.0.iter().map(|clause| size_of::<Clause>() + 8 * size(clause)).sum()
    }

    /// About how many steps it takes to try this on some dice.
    pub fn cost(&self, dice: usize) -> usize {
        let weight = |clause: &Clause| match clause {
            Clause::Compare(_, Number::Int(_)) => 1,
            Clause::Compare(_, bound) => 32 * bound.words(),
            _ => 8,
        };
        dice.saturating_mul(self.0.iter().map(weight).sum()) / 8
    }

    /// Puts a number in the place of [`Clause::TopFace`].
    #[inline]
    pub fn aim(&mut self, shape: &Shape) -> Result<()> {
        for clause in self.0.iter_mut().filter(|clause| matches!(clause, Clause::TopFace)) {
            *clause = Clause::Compare(
                EQUAL,
                Number::Int(
                    shape
                        .top()
                        .ok_or_else(|| Error::value("only dice of one kind have a top face"))?,
                ),
            );
        }
        Ok(())
    }

    pub fn by_rank(&self) -> bool {
        self.0.iter().any(Clause::by_rank)
    }

    /// Whether a die is picked for its value alone.
    #[inline]
    pub fn matches(&self, value: i64) -> bool {
        let value = Number::Int(value);
        self.0.iter().any(|clause| clause.matches(&value))
    }

    /// How many of `count` equal dice are picked, with `below` and `above` dice on either side of them.
    #[inline]
    pub fn picks(&self, value: &Number, below: usize, count: usize, above: usize) -> usize {
        let picked = self.0.iter().map(|clause| match clause {
            Clause::Highest(wanted) => wanted.saturating_sub(above),
            Clause::Lowest(wanted) => wanted.saturating_sub(below),
            Clause::Places(places) => {
                places.partition_point(|&place| place < below + count)
                    - places.partition_point(|&place| place < below)
            }
            _ => usize::from(clause.matches(value)) * count,
        });
        picked.max().unwrap_or(0).min(count)
    }

    /// Fails if this names a place that so few dice do not have.
    pub fn check_places(&self, dice: usize) -> Result<()> {
        match self
            .0
            .iter()
            .filter_map(
                |clause| if let Clause::Places(places) = clause { places.last() } else { None },
            )
            .find(|&&last| last >= dice)
        {
            Some(last) => Err(Error::value(format!(
                "cannot keep die number {} (index {last}) out of {dice}",
                last.saturating_add(1)
            ))),
            None => Ok(()),
        }
    }

    /// Calls `each` with the position of every member, and whether it is picked. Ties go to the earlier.
    #[inline]
    pub fn choose<T: Clone + Into<Number>>(
        &self,
        members: &mut [(T, usize)],
        order: impl Fn(&T, &T) -> Ordering,
        mut each: impl FnMut(usize, bool),
    ) -> Result<()> {
        self.check_places(members.len())?;
        let ranked = self.by_rank();
        if ranked {
            members.sort_by(|a, b| order(&a.0, &b.0));
        }
        let mut below = 0;
        for run in members.chunk_by(|a, b| ranked && order(&a.0, &b.0).is_eq()) {
            let picked = self.picks(
                &run[0].0.clone().into(),
                below,
                run.len(),
                members.len() - below - run.len(),
            );
            run.iter()
                .enumerate()
                .for_each(|(index, (_, position))| each(*position, index < picked));
            below += run.len();
        }
        Ok(())
    }

    /// Whether these selectors between them pick every face of a die.
    pub fn cover(selectors: &[&Selector], shape: &Shape) -> bool {
        let picked = |face: i64| selectors.iter().any(|selector| selector.matches(face));
        let Shape::Sides(sides) = *shape else { return shape.faces().all(picked) };
        // If any face is missed, so is the first one or one that is next to a number in some clause.
        let near = |n: i64| n..=n.saturating_add(1);
        picked(1)
            && selectors.iter().flat_map(|selector| &selector.0).all(|clause| match clause {
                Clause::Compare(_, bound) => match bound.round(Rounding::Floor).exact() {
                    Ok(Number::Int(n)) => {
                        near(n).all(|face| !(1..=sides).contains(&face) || picked(face))
                    }
                    _ => true,
                },
                Clause::Among(values) => values
                    .iter()
                    .flat_map(|&n| near(n))
                    .all(|face| !(1..=sides).contains(&face) || picked(face)),
                _ => true,
            })
    }
}
