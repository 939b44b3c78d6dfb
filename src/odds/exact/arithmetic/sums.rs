//! The sum of many dice, as the product of their polynomials.

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use dashu_int::ops::Gcd;

use super::budget::{Budget, words};
use super::weights::{Tally, Totals};
use crate::base::error::Result;
use crate::dice::polynomial;

/// The distribution of the sum of two independent values.
pub(crate) fn convolve(a: &Totals, b: &Totals, budget: &mut Budget) -> Result<Totals> {
    let (pairs, size) =
        (a.items.len().saturating_mul(b.items.len()), words(&a.total) + words(&b.total));
    budget.multiply(pairs, words(&a.total), words(&b.total))?;
    let (least, total) = (a.least() + b.least(), &a.total * &b.total);
    let each_product = |budget: &mut Budget, add: &mut dyn FnMut(i128, UBig)| {
        a.items.iter().try_for_each(|(x, p)| {
            b.items.iter().for_each(|(y, q)| add(x + y, p * q));
            budget.busy(b.items.len(), size)
        })
    };
    match usize::try_from(a.most() + b.most() - least + 1) {
        Ok(width) if width <= pairs => {
            budget.fit(width, size)?;
            let mut sums = vec![UBig::ZERO; width];
            each_product(budget, &mut |value, weight| sums[(value - least) as usize] += weight)?;
            Ok(Totals::of((least..).zip(sums).collect(), total))
        }
        _ => {
            budget.fit(pairs, size)?;
            let mut tally = Tally::new();
            each_product(budget, &mut |value, weight| tally.add(value, weight))?;
            Ok(Totals::of(tally.into_items(), total))
        }
    }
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
