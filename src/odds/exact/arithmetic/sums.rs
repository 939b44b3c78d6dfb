//! The sum of many dice, as the product of their polynomials.

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use dashu_int::ops::Gcd;

use super::budget::{Budget, words};
use super::weights::{Tally, Totals};
use crate::base::error::Result;
use crate::dice::polynomial;
use crate::number::product_cost;

/// The distribution of the sum of two independent values.
pub(crate) fn convolve(a: &Totals, b: &Totals, budget: &mut Budget) -> Result<Totals> {
    let (least, pairs) = (a.least() + b.least(), a.items.len().saturating_mul(b.items.len()));
    match usize::try_from(a.most() + b.most() - least + 1) {
        Ok(width) if width <= pairs && words(&a.total) + words(&b.total) == 2 => {
            budget.spend(pairs / 8 + width)?;
            budget.fit(width, 0)?;
            let small = |own: &Totals| -> Vec<(usize, u64)> {
                let small = |(value, weight): &(i128, UBig)| {
                    ((value - own.least()) as usize, weight.try_into().unwrap_or(0))
                };
                own.items.iter().map(small).collect()
            };
            let (mut sums, others) = (vec![0; width], small(b));
            for (x, p) in small(a) {
                others.iter().for_each(|&(y, q)| sums[x + y] += u128::from(p) * u128::from(q));
                budget.busy(others.len() / 8, 0)?;
            }
            Ok(Totals::of(
                (least..).zip(sums.into_iter().map(UBig::from)).collect(),
                &a.total * &b.total,
            ))
        }
        Ok(width) if width <= pairs => {
            budget.fit(width, words(&a.total) + words(&b.total))?;
            let mut sums = vec![UBig::ZERO; width];
            let mut add = |sum: i128, weight| sums[(sum - least) as usize] += weight;
            let (ours, theirs) = (words(&a.total), words(&b.total));
            let length = |own: &Totals| ((own.most() - own.least()) as usize + 1) * (ours + theirs);
            let by_pairs = pairs.saturating_mul(2 + product_cost(ours, theirs));
            if product_cost(length(a), length(b)).saturating_add(length(a) + length(b)) < by_pairs {
                packed(a, b, budget, add)?;
            } else {
                each_pair(a, b, budget, |x, y, weight| add(x + y, weight))?;
            }
            Ok(Totals::of((least..).zip(sums).collect(), &a.total * &b.total))
        }
        _ => combine(a, b, &|x, y| x + y, budget),
    }
}

/// So many words are multiplied at a time, so that an interrupt is soon seen.
const MOST_PACKED: usize = 1 << 13;

/// Finds the weights of sums by writing each side as one long number, with a digit for each value, and multiplying those.
fn packed(
    a: &Totals,
    b: &Totals,
    budget: &mut Budget,
    mut add: impl FnMut(i128, UBig),
) -> Result<()> {
    let size = words(&a.total) + words(&b.total);
    let digit = size * (8 / size_of::<dashu_int::Word>());
    let pack = |items: &[(i128, UBig)]| {
        let mut all = Vec::new();
        for (value, weight) in items {
            all.resize((value - items[0].0) as usize * digit, 0);
            all.extend(weight.as_words());
        }
        (items[0].0, UBig::from_words(&all))
    };
    let [ours, theirs] =
        [a, b].map(|own| own.items.chunks(1 + MOST_PACKED / size).map(pack).collect::<Vec<_>>());
    for ((x, p), (y, q)) in ours.iter().flat_map(|own| theirs.iter().map(move |other| (own, other)))
    {
        budget.multiply(1, words(p), words(q))?;
        budget.spend(words(p) + words(q))?;
        let product = p * q;
        (x + y..)
            .zip(product.as_words().chunks(digit))
            .for_each(|(sum, own)| add(sum, UBig::from_words(own)));
    }
    Ok(())
}

/// The distribution of any function of two independent values.
pub(crate) fn combine(
    a: &Totals,
    b: &Totals,
    function: &dyn Fn(i128, i128) -> i128,
    budget: &mut Budget,
) -> Result<Totals> {
    budget.fit(a.items.len().saturating_mul(b.items.len()), words(&a.total) + words(&b.total))?;
    let mut tally = Tally::new();
    each_pair(a, b, budget, |x, y, weight| tally.add(function(x, y), weight))?;
    Ok(Totals::of(tally.into_items(), &a.total * &b.total))
}

fn each_pair(
    a: &Totals,
    b: &Totals,
    budget: &mut Budget,
    mut add: impl FnMut(i128, i128, UBig),
) -> Result<()> {
    let (ours, theirs) = (words(&a.total), words(&b.total));
    budget.multiply(a.items.len().saturating_mul(b.items.len()), ours, theirs)?;
    a.items.iter().try_for_each(|(x, p)| {
        b.items.iter().for_each(|(y, q)| add(*x, *y, p * q));
        budget.busy(b.items.len(), ours + theirs)
    })
}

/// The distribution of the sum of `count` dice.
pub(crate) fn sum_of(count: usize, die: &Totals, budget: &mut Budget) -> Result<Totals> {
    if count == 1 || (die.items.is_empty() && count > 0) {
        return Ok(die.clone());
    }
    let (least, total) = (die.least(), budget.power(&die.total, count)?);
    let gaps = die.items.iter().map(|(value, _)| value.abs_diff(least)).filter(|&gap| gap > 0);
    let step = gaps.reduce(Gcd::gcd).unwrap_or(1) as i128;
    let degree = (die.most() - least) / step;
    // Where the faces are far apart, most sums between them cannot occur.
    if degree > 8 * (die.items.len() * count) as i128 {
        return (0..count).try_fold(Totals::sure(0), |sum, _| convolve(&sum, die, budget));
    }
    let (degree, size) = (degree as usize, die.total.bit_len().saturating_mul(count) / 64 + 1);
    let terms: Vec<_> = die
        .items
        .iter()
        .map(|(value, weight)| (((value - least) / step) as usize, weight))
        .collect();
    let length = degree.saturating_mul(count).saturating_add(1);
    budget.fit(length, size)?;
    budget.multiply(
        length.saturating_mul(polynomial::products(&terms)),
        size,
        words(&die.total),
    )?;
    let weights =
        polynomial::power(&terms, count, &mut |numbers, words| budget.busy(numbers, words))?;
    let values = (0..).map(|index| least * count as i128 + index * step);
    Ok(Totals {
        items: values.zip(weights).filter(|(_, weight)| !weight.is_zero()).collect(),
        total,
    })
}
