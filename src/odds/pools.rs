//! What each operation on a pool does to a [`Cloud`], and what reading one gives.
//!
//! An operation on each die changes a law. One that depends on how many dice are
//! picked gives a mixture of clouds, one for each number.

use std::sync::Arc;

use dashu_int::UBig;
use foldhash::HashMap;

use super::budget::{Budget, words};
use super::cloud::Cloud;
use super::ranks::{sum_of_highest, sweep};
use super::sums::{convolve, sum_of};
use super::weights::{Law, Tally, Weights, binomials, powers};
use crate::dice::change::{Change, Verb};
use crate::dice::pool::{Rerolls, Shape};
use crate::dice::selector::{Clause, Selector};
use crate::error::Result;

/// A pool, or the message of the error that came in its place.
pub(super) type Branch = std::result::Result<Cloud, String>;

pub(super) struct Pools {
    pub budget: Budget,
    /// How much of an endless explosion may be left unfollowed.
    pub tolerance: f64,
    /// Whether any was.
    pub truncated: bool,
    laws: HashMap<Shape, Arc<Law>>,
    sums: HashMap<(usize, Law), Law>,
}

impl AsMut<Budget> for Pools {
    fn as_mut(&mut self) -> &mut Budget {
        &mut self.budget
    }
}

pub(super) fn picks(selector: &Selector) -> impl Fn(i128) -> bool + Copy + '_ {
    |value| selector.matches(value as i64)
}

/// The values of the kept dice, ascending.
pub(super) fn faces(cloud: &Cloud, budget: &mut Budget) -> Result<Weights<Vec<i64>>> {
    if cloud.is_plain() {
        // No block has more multisets than the whole, and the count of one's is known beforehand.
        let multisets = |(count, law): &(usize, Arc<Law>)| {
            (1..law.items.len()).fold(1.0, |ways, k| ways * (count + k) as f64 / k as f64)
        };
        budget.fit(
            cloud.blocks.iter().map(multisets).fold(0.0, f64::max) as usize,
            8 + cloud.dice(),
        )?;
    }
    let all = sweep(cloud, budget, |faces: &mut Vec<i64>, value, count| {
        faces.extend(std::iter::repeat_n(value as i64, count))
    })?;
    Ok(all.map(|mut faces| {
        faces.sort_unstable();
        faces
    }))
}

impl Pools {
    pub fn new(budget: Budget) -> Pools {
        Pools {
            budget,
            tolerance: 0.0,
            truncated: false,
            laws: HashMap::default(),
            sums: HashMap::default(),
        }
    }

    /// The law of one fair die.
    pub fn law(&mut self, shape: &Shape) -> Result<Arc<Law>> {
        if let Some(law) = self.laws.get(shape) {
            return Ok(law.clone());
        }
        let sides = usize::try_from(shape.sides()).unwrap_or(usize::MAX);
        self.budget.spend(sides.saturating_mul(4))?;
        self.budget.fit(sides, 0)?;
        let law = Arc::new(
            Law::of(shape.faces().map(|face| (face.into(), UBig::ONE)).collect(), sides.into())
                .reduced(),
        );
        self.budget.hold(law.bytes())?;
        self.laws.insert(shape.clone(), law.clone());
        Ok(law)
    }

    pub fn fresh(&mut self, count: usize, shape: &Shape) -> Result<Cloud> {
        let empty = Cloud::empty(shape.clone(), Rerolls::default());
        Ok(if count == 0 { empty } else { empty.with(count, &self.law(shape)?) })
    }

    /// Every way for the kept dice to fall.
    pub fn expand(&mut self, cloud: &Cloud) -> Result<Weights<Cloud>> {
        let all = faces(cloud, &mut self.budget)?;
        self.budget.spend(all.items.len() * 64)?;
        self.budget.fit(all.items.len(), 16 * cloud.dice().min(20))?;
        Ok(all.map(|faces| cloud.showing(&faces)))
    }

    /// A plain cloud as a mixture in which each block is wholly picked or wholly not.
    pub fn split(
        &mut self,
        cloud: &Cloud,
        test: impl Fn(i128) -> bool + Copy,
    ) -> Result<Weights<Cloud>> {
        let mut mixture = Weights::sure(cloud.emptied());
        for (count, law) in &cloud.blocks {
            let ((yes, p), (no, q)) = (law.given(test), law.given(|value| !test(value)));
            let (yes, no, total) =
                (Arc::new(yes), Arc::new(no), self.budget.power(&law.total, *count)?);
            let numbers = if p.is_zero() {
                0..=0
            } else if q.is_zero() {
                *count..=*count
            } else {
                0..=*count
            };
            let items: Vec<(usize, UBig)> = if numbers.start() == numbers.end() {
                vec![(*numbers.start(), (p + q).pow(*count))]
            } else {
                self.budget.multiply(3 * count, words(&total), words(&total) / 2 + 1)?;
                let (ways, p, q) = (
                    binomials(*count, *count),
                    powers(&p, *count, &mut self.budget)?,
                    powers(&q, *count, &mut self.budget)?,
                );
                numbers
                    .map(|picked| (picked, &ways[picked] * &p[picked] * &q[count - picked]))
                    .collect()
            };
            self.budget.spend(
                mixture
                    .items
                    .len()
                    .saturating_mul(items.len())
                    .saturating_mul(16 + law.items.len()),
            )?;
            let block = Weights { items, total };
            mixture = mixture.bind(self, |_, so_far| {
                Ok(block
                    .clone()
                    .map(|picked| so_far.clone().with(picked, &yes).with(count - picked, &no)))
            })?;
        }
        Ok(mixture)
    }

    /// Carries out the keeps that are waiting.
    pub fn settle(&mut self, cloud: Cloud) -> Result<Weights<Cloud>> {
        match (&cloud.ranks, &cloud.last) {
            (None, None) => Ok(Weights::sure(cloud)),
            (None, Some((selector, keeps))) if !selector.by_rank() => {
                Ok(self.split(&cloud, picks(selector))?.map(|mut part| {
                    part.blocks.retain(|(_, law)| picks(selector)(law.least()) == *keeps);
                    part
                }))
            }
            _ => self.expand(&cloud),
        }
    }

    pub fn change(&mut self, mut cloud: Cloud, change: &Change) -> Result<Weights<Branch>> {
        let mut aimed = change.clone();
        if let Err(error) = aimed.aim(&cloud.shape) {
            return Ok(Weights::sure(Err(error.message().to_owned())));
        }
        self.budget
            .spend(16 + cloud.blocks.iter().map(|(_, law)| 4 * law.items.len()).sum::<usize>())?;
        let only_shown =
            matches!(aimed, Change::Select(Verb::CritOn | Verb::FailOn, _) | Change::Sort { .. });
        if !only_shown && (cloud.last.is_some() || (aimed.draws() && !cloud.is_plain())) {
            return self.settle(cloud)?.bind(self, |this, settled| this.change(settled, change));
        }
        if let Change::Select(_, selector) = &aimed
            && let Err(error) =
                selector.check_places(cloud.kept_ranks().iter().map(|range| range.len()).sum())
        {
            return Ok(Weights::sure(Err(error.message().to_owned())));
        }
        match aimed {
            Change::Select(verb @ (Verb::Keep | Verb::Drop), selector) => {
                select(&mut cloud, selector, verb == Verb::Keep)
            }
            Change::Clamp(low, high) => {
                let clamped = |cloud: Cloud, (count, law): &(usize, Arc<Law>)| {
                    cloud.with(
                        *count,
                        &Arc::new(law.mapped(|value| value.max(low.into()).min(high.into()))),
                    )
                };
                cloud = Cloud {
                    ranks: cloud.ranks.clone(),
                    ..cloud.blocks.iter().fold(cloud.emptied(), clamped)
                };
            }
            _ if only_shown => {}
            Change::WithRerolls(rerolls) => {
                return self.reroll(Cloud { rerolls: Rerolls::clone(&rerolls), ..cloud }, &rerolls);
            }
            Change::Select(..) if cloud.dice() == 0 => {}
            Change::Select(verb, selector) => return self.draw(cloud, verb, selector),
            Change::Sort { .. } => {}
        }
        Ok(Weights::sure(Ok(cloud)))
    }

    /// The distribution of the sum of each kept die's score.
    pub fn score(&mut self, cloud: &Cloud, score: Option<&dyn Fn(i128) -> i128>) -> Result<Law> {
        let scored = |value| score.map_or(value, |score| score(value));
        if let Some(parts) = self.score_by_block(cloud, score.is_none(), &scored)? {
            let mut parts = parts.into_iter();
            let first = parts.next().unwrap_or_else(|| Law::sure(0));
            return parts.try_fold(first, |sum, part| convolve(&sum, &part, &mut self.budget));
        }
        let sums = sweep(cloud, &mut self.budget, |sum: &mut i128, value, count| {
            *sum += scored(value) * count as i128
        })?;
        Ok(Law::of(sums.items, sums.total))
    }

    /// Each block's part of the score, if the parts are independent and each has a quick method.
    fn score_by_block(
        &mut self,
        cloud: &Cloud,
        is_total: bool,
        scored: &dyn Fn(i128) -> i128,
    ) -> Result<Option<Vec<Law>>> {
        let in_order = cloud.blocks.windows(2).all(|pair| pair[0].1.most() <= pair[1].1.least());
        let window = match (cloud.ranks.as_deref(), &cloud.last) {
            (_, Some((selector, _))) if selector.by_rank() => return Ok(None),
            (None, _) => 0..cloud.dice(),
            (Some([window]), None) if is_total && in_order => window.clone(),
            _ => return Ok(None),
        };
        let (mut parts, mut below) = (Vec::new(), 0);
        for (count, law) in &cloud.blocks {
            let (start, end) = (
                window.start.saturating_sub(below).min(*count),
                window.end.saturating_sub(below).min(*count),
            );
            below += count;
            let part = if end - start == *count || start == end {
                let counts = |value| {
                    start < end
                        && cloud
                            .last
                            .as_ref()
                            .is_none_or(|(selector, keeps)| picks(selector)(value) == *keeps)
                };
                Some(self.sum_of(
                    *count,
                    law.mapped(|value| if counts(value) { scored(value) } else { 0 }),
                    cloud.blocks.len() > 1,
                )?)
            } else if end == *count {
                sum_of_highest(*count, end - start, law, &mut self.budget)?
            } else if start == 0 {
                sum_of_highest(*count, end, &law.mapped(|value| -value), &mut self.budget)?
                    .map(|sums| sums.mapped(|value| -value))
            } else {
                None
            };
            let Some(part) = part else { return Ok(None) };
            parts.push(part);
        }
        Ok(Some(parts))
    }

    /// The clouds of a mixture mostly have blocks in common, so those sums are worth remembering.
    fn sum_of(&mut self, count: usize, die: Law, remember: bool) -> Result<Law> {
        let key = (count, die);
        if let Some(sum) = self.sums.get(&key) {
            self.budget.multiply(sum.items.len(), words(&sum.total), 1)?;
            return Ok(sum.clone());
        }
        let sum = sum_of(count, &key.1, &mut self.budget)?;
        if remember && self.sums.len() < 4 {
            self.sums.insert(key, sum.clone());
        }
        Ok(sum)
    }
}

/// Keeps or drops. One end or a set of places narrows the ranks; anything else waits for a reading.
fn select(cloud: &mut Cloud, selector: Selector, keeps: bool) {
    let kept: usize = cloud.kept_ranks().iter().map(|range| range.len()).sum();
    let picked: Vec<std::ops::Range<usize>> = match &selector.0[..] {
        [Clause::Highest(count)] => std::iter::once(kept.saturating_sub(*count)..kept).collect(),
        [Clause::Lowest(count)] => std::iter::once(0..kept.min(*count)).collect(),
        [Clause::Places(places)] => places.iter().map(|&place| place..place + 1).collect(),
        _ => return cloud.last = Some((selector, keeps)),
    };
    let starts = std::iter::once(0).chain(picked.iter().map(|range| range.end));
    let others = starts
        .zip(picked.iter().map(|range| range.start).chain([kept]))
        .map(|(start, end)| start..end);
    if keeps { cloud.keep_places(picked.iter().cloned()) } else { cloud.keep_places(others) }
}

/// The parts of a mixture that are equal, as one.
pub(super) fn merged<T: Eq + std::hash::Hash>(mixture: Weights<T>) -> Weights<T> {
    let mut tally = Tally::new();
    mixture.items.into_iter().for_each(|(item, weight)| tally.add(item, weight));
    tally.over(mixture.total)
}
