//! Distributions with whole-number weights over one denominator, which spares a gcd at every step.

use std::hash::{Hash, Hasher};

use dashu_int::UBig;
use dashu_int::ops::{BitTest, DivRem, Gcd};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::budget::{Budget, spill, words};
use crate::base::error::Result;
use crate::dice::distribution::merge_sorted;

/// Each item's chance is its weight over the total. What the weights fall short of the total is unresolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Weights<T> {
    pub items: Vec<(T, UBig)>,
    pub total: UBig,
}

impl<T: Hash> Hash for Weights<T> {
    /// The highest word of a weight tells nearly all apart, and long ones often end in zeros.
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.items.iter().for_each(|(item, weight)| {
            (item, weight.as_words().last().map_or(0, |word| *word)).hash(state)
        });
    }
}

#[inline]
pub(crate) fn ratio(top: &UBig, bottom: &UBig) -> f64 {
    if let (Ok(top), Ok(bottom)) = (u64::try_from(top), u64::try_from(bottom)) {
        return top as f64 / bottom as f64;
    }
    let leading = |n: &UBig| {
        let shift = n.bit_len().saturating_sub(100);
        (u128::try_from(n >> shift).unwrap_or(0) as f64, shift as f64)
    };
    let ((top, up), (bottom, down)) = (leading(top), leading(bottom));
    top / bottom * (up - down).exp2()
}

pub(crate) fn lcm(a: &UBig, b: &UBig) -> UBig {
    let (large, small) = if a < b { (b, a) } else { (a, b) };
    match large.div_rem(small) {
        (_, rest) if rest.is_zero() => large.clone(),
        (_, rest) => large * (small / small.gcd(&rest)),
    }
}

/// Adds up the weights of equal items, keeping them in the order first seen.
pub(crate) struct Tally<T>(IndexMap<T, UBig, RandomState>);

impl<T: Eq + Hash> Tally<T> {
    pub fn new() -> Tally<T> {
        Tally(IndexMap::default())
    }

    /// The bytes for so many items, with weights of this size in words.
    pub fn bytes(items: usize, words: usize) -> usize {
        items.saturating_mul(size_of::<(T, UBig)>() + 32 + spill(words))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, item: T, weight: UBig) {
        *self.0.entry(item).or_default() += weight;
    }

    pub fn into_items(self) -> Vec<(T, UBig)> {
        let mut items = Vec::with_capacity(self.len());
        items.extend(self.0.into_iter().filter(|(_, weight)| !weight.is_zero()));
        items
    }

    pub fn over(self, total: UBig) -> Weights<T> {
        Weights { items: self.into_items(), total }
    }
}

impl<T> Weights<T> {
    pub fn sure(item: T) -> Weights<T> {
        Weights { items: vec![(item, UBig::ONE)], total: UBig::ONE }
    }

    /// Its item, if that is sure.
    pub fn only(&self) -> Option<&T> {
        self.items.first().filter(|(_, weight)| *weight == self.total).map(|(item, _)| item)
    }

    pub fn sum(&self) -> UBig {
        self.items.iter().map(|(_, weight)| weight).sum()
    }

    pub fn bytes(&self) -> usize {
        self.items.len() * (size_of::<(T, UBig)>() + spill(words(&self.total)))
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Weights<U> {
        Weights {
            items: self.items.into_iter().map(|(item, weight)| (change(item), weight)).collect(),
            total: self.total,
        }
    }

    /// The same, with equal items as one.
    pub fn merged(self) -> Weights<T>
    where
        T: Eq + Hash,
    {
        if self.items.len() < 2 {
            return self;
        }
        let mut tally = Tally::new();
        self.items.into_iter().for_each(|(item, weight)| tally.add(item, weight));
        tally.over(self.total)
    }

    /// The same chances in lowest terms.
    pub fn reduced(mut self) -> Weights<T> {
        let mut common = self.total.clone();
        for (_, weight) in &self.items {
            if !(weight % &common).is_zero() {
                common = (&common).gcd(weight);
            }
            if common.is_one() {
                return self;
            }
        }
        self.items.iter_mut().for_each(|(_, weight)| *weight /= &common);
        self.total /= common;
        self
    }

    /// What comes of each item in turn, all together.
    pub fn bind<U: Eq + Hash, C: AsMut<Budget>>(
        mut self,
        context: &mut C,
        mut next: impl FnMut(&mut C, T) -> Result<Weights<U>>,
    ) -> Result<Weights<U>> {
        if let Some((only, _)) = self.items.pop_if(|(_, weight)| *weight == self.total) {
            return next(context, only);
        }
        let (mut parts, held) = (Vec::new(), context.as_mut().held);
        for (item, weight) in self.items {
            let part = next(context, item)?;
            context.as_mut().hold(part.bytes())?;
            parts.push((part, weight));
        }
        let mixed = mixed(Weights { items: parts, total: self.total }, context.as_mut())?;
        context.as_mut().held = held;
        Ok(mixed)
    }
}

/// The items of some parts, whose memory is held, all together. It is compiled once for each type, and not for each caller.
#[inline(never)]
fn mixed<T: Eq + Hash>(parts: Weights<Weights<T>>, budget: &mut Budget) -> Result<Weights<T>> {
    let (mut tally, mut common) = (Tally::new(), UBig::ONE);
    for (part, _) in &parts.items {
        budget.multiply(4, words(&common), words(&part.total))?;
        common = lcm(&common, &part.total);
    }
    for (part, weight) in parts.items {
        let scale = weight * (&common / &part.total);
        budget.multiply(2 * part.items.len(), words(&scale), words(&part.total))?;
        let size = words(&common) + words(&parts.total);
        budget.fit_bytes(Tally::<T>::bytes(tally.len() + part.items.len(), size))?;
        budget.release(part.bytes());
        part.items.into_iter().for_each(|(item, weight)| tally.add(item, weight * &scale));
    }
    // The tally, and the list that it is moved to.
    budget.fit_bytes(2 * Tally::<T>::bytes(tally.len(), 0))?;
    Ok(tally.over(parts.total * common))
}

impl AsMut<Budget> for Budget {
    fn as_mut(&mut self) -> &mut Budget {
        self
    }
}

/// The distribution of a die or of a sum, by ascending value.
pub(crate) type Totals = Weights<i128>;

impl Totals {
    /// Sorts, and adds up the weights of equal values.
    pub fn of(mut items: Vec<(i128, UBig)>, total: UBig) -> Totals {
        items.sort_unstable_by_key(|(value, _)| *value);
        merge_sorted(&mut items);
        Totals { items, total }
    }

    pub fn mapped(&self, change: impl Fn(i128) -> i128) -> Totals {
        self.relabelled(change).reduced()
    }

    /// As `mapped`, keeping the total, as the cards of a deck must.
    pub fn relabelled(&self, change: impl Fn(i128) -> i128) -> Totals {
        Totals::of(
            self.items.iter().map(|(value, weight)| (change(*value), weight.clone())).collect(),
            self.total.clone(),
        )
    }

    /// The distribution given that a test holds, and the weight of that here.
    pub fn given(&self, test: impl Fn(i128) -> bool) -> (Totals, UBig) {
        let (part, weight) = self.part(test);
        (part.reduced(), weight)
    }

    /// As `given`, keeping each weight, as the cards of a deck must.
    pub fn part(&self, test: impl Fn(i128) -> bool) -> (Totals, UBig) {
        let mut part = Totals {
            items: self.items.iter().filter(|(value, _)| test(*value)).cloned().collect(),
            total: UBig::ONE,
        };
        let weight = part.sum();
        if !weight.is_zero() {
            part.total = weight.clone();
        }
        (part, weight)
    }

    /// The weight of the values that pass a test.
    pub fn weight_of(&self, test: impl Fn(i128) -> bool) -> UBig {
        self.items.iter().filter(|(value, _)| test(*value)).map(|(_, weight)| weight).sum()
    }

    pub fn least(&self) -> i128 {
        self.items.first().map_or(0, |(value, _)| *value)
    }

    pub fn most(&self) -> i128 {
        self.items.last().map_or(0, |(value, _)| *value)
    }
}

/// The numbers of ways to choose 0, 1, … `most` out of `n`.
pub(crate) fn binomials(n: usize, most: usize) -> Vec<UBig> {
    let mut row = vec![UBig::ONE];
    for k in 0..most.min(n) {
        row.push(&row[k] * (n - k) / (k + 1));
    }
    row
}

/// The ways to draw 0, 1, … `most` in order from `base` things: powers, or falling powers if each is `dealt` only once.
pub(crate) fn ways_to_draw(
    base: &UBig,
    most: usize,
    dealt: bool,
    budget: &mut Budget,
) -> Result<Vec<UBig>> {
    let size = base.bit_len().saturating_mul(most) / 128 + 1;
    budget.multiply(most, size, words(base))?;
    budget.fit(most, size)?;
    let (mut ways, mut left) = (vec![UBig::ONE], base.clone());
    for drawn in 0..most {
        ways.push(&ways[drawn] * &left);
        if dealt && !left.is_zero() {
            left -= 1u8;
        }
    }
    Ok(ways)
}
