//! A pool whose faces nothing has looked at yet.
//!
//! No operation depends on the order of a pool's dice, so a pool is a multiset:
//! here, blocks of independent dice with one law each, and the keeps that are
//! still to be carried out on them.

use std::ops::Range;
use std::sync::Arc;

use super::weights::Law;
use crate::dice::pool::{Pool, Rerolls, Shape};
use crate::dice::selector::Selector;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cloud {
    pub shape: Shape,
    pub rerolls: Rerolls,
    /// How many dice have each law. No law is here twice, and no count is 0.
    pub blocks: Vec<(usize, Arc<Law>)>,
    /// The places that are kept, lowest die first, if not all are.
    pub ranks: Option<Vec<Range<usize>>>,
    /// One more selection among those, and whether what it picks is kept or dropped.
    pub last: Option<(Selector, bool)>,
}

crate::dice::foreign!(Cloud, "pool");

impl Cloud {
    pub fn empty(shape: Shape, rerolls: Rerolls) -> Cloud {
        Cloud { shape, rerolls, blocks: Vec::new(), ranks: None, last: None }
    }

    /// A pool of the same kind with no dice.
    pub fn emptied(&self) -> Cloud {
        Cloud::empty(self.shape.clone(), self.rerolls.clone())
    }

    /// A pool of the same kind that shows these values, which are sorted.
    pub fn showing(&self, values: &[i64]) -> Cloud {
        let blocks = values
            .chunk_by(i64::eq)
            .map(|run| (run.len(), Arc::new(Law::sure(run[0].into()))))
            .collect();
        Cloud { blocks, ..self.emptied() }
    }

    pub fn of(pool: &Pool) -> Cloud {
        Cloud::empty(pool.shape.clone(), pool.rerolls()).showing(&pool.faces())
    }

    fn size(&self) -> usize {
        self.blocks.iter().map(|(_, law)| 32 + law.bytes() / 4).sum()
    }

    /// This pool with more dice.
    pub fn with(mut self, count: usize, law: &Arc<Law>) -> Cloud {
        match self.blocks.iter_mut().find(|(_, own)| own == law) {
            _ if count == 0 => {}
            Some((own, _)) => *own += count,
            None => self.blocks.insert(
                self.blocks.partition_point(|(_, own)| {
                    (own.least(), own.most()) <= (law.least(), law.most())
                }),
                (count, law.clone()),
            ),
        }
        self
    }

    pub fn dice(&self) -> usize {
        self.blocks.iter().map(|(count, _)| count).sum()
    }

    pub fn kept_ranks(&self) -> Vec<Range<usize>> {
        self.ranks.clone().unwrap_or_else(|| std::iter::once(0..self.dice()).collect())
    }

    /// Whether no keep is waiting.
    pub fn is_plain(&self) -> bool {
        self.ranks.is_none() && self.last.is_none()
    }

    /// Keeps some of the kept dice, by their places among those.
    pub fn keep_places(&mut self, places: impl Iterator<Item = Range<usize>>) {
        let (old, mut new) = (self.kept_ranks(), Vec::<Range<usize>>::new());
        for wanted in places {
            let mut before = 0;
            for range in &old {
                let shift =
                    |place: usize| range.start + place.saturating_sub(before).min(range.len());
                match (shift(wanted.start)..shift(wanted.end), new.last_mut()) {
                    (part, _) if part.is_empty() => {}
                    (part, Some(last)) if last.end == part.start => last.end = part.end,
                    (part, _) => new.push(part),
                }
                before += range.len();
            }
        }
        match &new[..] {
            [] => *self = self.emptied(),
            [all] if all.len() == self.dice() => {}
            _ => self.ranks = Some(new),
        }
    }

    /// The ordinary pool that this is, if nothing in it is in doubt.
    pub fn certain(&self) -> Option<Pool> {
        let known = self.is_plain() && self.blocks.iter().all(|(_, law)| law.total.is_one());
        let values = self
            .blocks
            .iter()
            .flat_map(|(count, law)| std::iter::repeat_n(law.least() as i64, *count));
        known.then(|| Pool::showing(self.shape.clone(), values, self.rerolls.clone()))
    }
}
