//! The sum of the highest of many equal dice, as polynomials.

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::budget::{Budget, words};
use super::weights::{Totals, binomials, ratio};
use crate::base::error::Result;

/// The sum of the `keep` highest of `count` dice, unless the faces are too far apart for this method.
/// The greatest sums, which together are less likely than `tolerance`, are left unresolved.
///
/// Say the lowest kept die shows t, and j dice show more. Those j are free among
/// the higher faces, so they add the j-th power of those faces' polynomial, and
/// Horner's rule adds up the powers.
pub(crate) fn sum_of_highest(
    count: usize,
    keep: usize,
    (die, tolerance): (&Totals, f64),
    budget: &mut Budget,
) -> Result<Option<Totals>> {
    let Some(degree) = usize::try_from(die.most() - die.least())
        .ok()
        .filter(|&degree| degree < 16 * die.items.len())
    else {
        return Ok(None);
    };
    let (even, size) = (
        die.items.len() == degree + 1 && die.items.iter().all(|(_, weight)| weight.is_one()),
        die.total.bit_len() * count / 64 + 1,
    );
    let cells =
        die.items.len().saturating_mul(keep).saturating_mul(keep).saturating_mul(degree) / 4;
    budget.multiply(
        cells.saturating_mul(if even {
            1
        } else {
            die.items.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1).count() + 2
        }),
        size,
        words(&die.total),
    )?;
    budget.multiply(die.items.len().saturating_mul(keep), size, size)?;
    budget.fit(3 * degree * keep, size)?;

    let (ways, mut lower) = (binomials(count, keep), UBig::ZERO);
    let mut sums =
        vec![UBig::ZERO; likely_sums(die, keep, tolerance / ratio(&ways[keep], &UBig::ONE))];
    for (index, (value, weight)) in die.items.iter().enumerate() {
        let Some(sums) = sums.get_mut((value - die.least()) as usize * keep..) else { break };
        let higher: Vec<(usize, &UBig)> = die.items[index + 1..]
            .iter()
            .map(|(other, weight)| ((other - value) as usize, weight))
            .collect();
        let factors = enough_ties(count - keep, keep, weight, &lower);
        let mut polynomial: Vec<UBig> = Vec::new();
        for j in (0..if higher.is_empty() { 1 } else { keep }).rev() {
            if even {
                times_run(&mut polynomial, higher.len())
            } else {
                polynomial = times(&polynomial, &higher, sums.len())
            }
            budget.busy(polynomial.len(), size)?;
            polynomial.resize(polynomial.len().max(1), UBig::ZERO);
            polynomial[0] += &ways[j] * &factors[keep - j - 1];
        }
        sums.iter_mut().zip(polynomial).for_each(|(sum, term)| *sum += term);
        lower += weight;
    }
    Ok(Some(Totals::of((die.least() * keep as i128..).zip(sums).collect(), die.total.pow(count))))
}

/// How many of the lowest sums of so many dice there are before all the rest are less likely than `tolerance`.
fn likely_sums(die: &Totals, count: usize, tolerance: f64) -> usize {
    let degree = (die.most() - die.least()) as usize;
    if tolerance.is_nan() || tolerance <= 0.0 {
        return degree * count + 1;
    }
    let mut chances = vec![1.0];
    for _ in 0..count {
        let mut next = vec![0.0; chances.len() + degree];
        for (value, weight) in &die.items {
            let (share, sums) =
                (ratio(weight, &die.total), &mut next[(value - die.least()) as usize..]);
            sums.iter_mut().zip(&chances).for_each(|(sum, chance)| *sum += share * chance);
        }
        chances = next;
    }
    let tails = chances
        .iter()
        .rev()
        .scan(0.0, |tail, chance| Some(std::mem::replace(tail, *tail + chance) + chance));
    chances.len() - tails.take_while(|&tail| tail < tolerance).count()
}

/// For each m from 1 to `keep`, the weight of `spare` + m dice showing a value or less, with at least m of them showing it.
fn enough_ties(spare: usize, keep: usize, weight: &UBig, lower: &UBig) -> Vec<UBig> {
    // With one more die, all the old ways will do, except that a lower die must not be the one too many.
    let either = weight + lower;
    let (mut ways, mut too_many) = (either.pow(spare), lower.pow(spare + 1));
    let next = |m: usize| {
        ways = &ways * &either - &too_many;
        too_many = &too_many * weight * (spare + m) / m;
        ways.clone()
    };
    (1..=keep).map(next).collect()
}

/// Multiplies a polynomial by x + x² + … + x^length, as a running sum.
fn times_run(polynomial: &mut Vec<UBig>, length: usize) {
    if polynomial.is_empty() {
        return;
    }
    polynomial.insert(0, UBig::ZERO);
    polynomial.resize(polynomial.len() + length - 1, UBig::ZERO);
    for at in 1..polynomial.len() {
        let (before, rest) = polynomial.split_at_mut(at);
        rest[0] += &before[at - 1];
    }
    for at in (length..polynomial.len()).rev() {
        let (before, rest) = polynomial.split_at_mut(at);
        rest[0] -= &before[at - length];
    }
}

/// Multiplies by terms that come in runs of equal weight, as an exploding die's do. A run takes one pass however long it is.
/// No more than the `most` lowest coefficients are found.
fn times(polynomial: &[UBig], terms: &[(usize, &UBig)], most: usize) -> Vec<UBig> {
    let Some(&(degree, _)) = terms.last().filter(|_| !polynomial.is_empty()) else {
        return Vec::new();
    };
    let length = (polynomial.len() + degree).min(most);
    let (mut rises, mut falls) = (vec![UBig::ZERO; length], vec![UBig::ZERO; length + degree + 1]);
    for run in terms.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1) {
        let (shift, weight) = run[0];
        for (at, term) in (shift..length).zip(polynomial) {
            let part = term * weight;
            rises[at] += &part;
            falls[at + run.len()] += part;
        }
    }
    let mut level = UBig::ZERO;
    let next = |(rise, fall): (UBig, UBig)| {
        level += rise;
        level -= fall;
        level.clone()
    };
    rises.into_iter().zip(falls).map(next).collect()
}
