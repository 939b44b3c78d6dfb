//! Keeping dice by rank, without listing the ways that they can fall.
//!
//! Both methods pass over the values in order and count with binomial weights
//! how many dice show each, in the manner of Liu's Icepool (AIIDE 2022).

use std::hash::Hash;
use std::ops::Range;

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::budget::{Budget, words};
use super::cloud::Cloud;
use super::weights::{Law, Tally, Weights, binomials, powers};
use crate::error::Result;
use crate::number::Number;

/// The sum of the `keep` highest of `count` dice, unless the faces are too far apart for this method.
///
/// Say the lowest kept die shows t, and j dice show more. Those j are free among
/// the higher faces, so they add the j-th power of those faces' polynomial, and
/// Horner's rule adds up the powers.
pub(super) fn sum_of_highest(
    count: usize,
    keep: usize,
    die: &Law,
    budget: &mut Budget,
) -> Result<Option<Law>> {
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
        cells.saturating_mul(if even { 1 } else { die.items.len() / 2 + 1 }),
        size,
        words(&die.total),
    )?;
    budget.multiply(die.items.len().saturating_mul(keep), size, size)?;
    budget.fit(3 * degree * keep, size)?;

    let (ways, mut lower) = (binomials(count, keep), UBig::ZERO);
    let mut sums = vec![UBig::ZERO; degree * keep + 1];
    for (index, (value, weight)) in die.items.iter().enumerate() {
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
                polynomial = times(&polynomial, &higher)
            }
            polynomial.resize(polynomial.len().max(1), UBig::ZERO);
            polynomial[0] += &ways[j] * &factors[keep - j - 1];
        }
        sums[(value - die.least()) as usize * keep..]
            .iter_mut()
            .zip(polynomial)
            .for_each(|(sum, term)| *sum += term);
        lower += weight;
    }
    Ok(Some(Law::of((die.least() * keep as i128..).zip(sums).collect(), die.total.pow(count))))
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

fn times(polynomial: &[UBig], terms: &[(usize, &UBig)]) -> Vec<UBig> {
    let Some(&(degree, _)) = terms.last().filter(|_| !polynomial.is_empty()) else {
        return Vec::new();
    };
    let mut product = vec![UBig::ZERO; polynomial.len() + degree];
    for &(shift, weight) in terms {
        product[shift..].iter_mut().zip(polynomial).for_each(|(sum, term)| *sum += term * weight);
    }
    product
}

/// How many dice of each block are yet to be given a value.
type Left = SmallVec<[usize; 2]>;

/// One block, at the value that the pass has reached.
struct Block<'a> {
    law: &'a Law,
    /// The powers of its weight for this value, and of its weight for the values still to come.
    here: Vec<UBig>,
    rest: UBig,
}

/// The distribution of anything that can be built up from the kept dice, one value at a time.
/// `add` is given a value and how many kept dice show it.
pub(super) fn sweep<A: Clone + Default + Eq + Hash>(
    cloud: &Cloud,
    budget: &mut Budget,
    add: impl Fn(&mut A, i128, usize),
) -> Result<Weights<A>> {
    let (dice, ranks) = (cloud.dice(), cloud.kept_ranks());
    let within = |range: Range<usize>| {
        ranks
            .iter()
            .map(|kept| kept.end.min(range.end).saturating_sub(kept.start.max(range.start)))
            .sum::<usize>()
    };
    let total = cloud.blocks.iter().try_fold(UBig::ONE, |total, (count, law)| {
        Ok::<_, crate::Error>(total * budget.power(&law.total, *count)?)
    })?;
    let size = words(&total);
    // Start from the end that is nearer the kept dice, and stop once past them.
    let downward = ranks.first().map_or(0, |first| first.start)
        > dice - ranks.last().map_or(0, |last| last.end);
    let mut values: Vec<i128> = cloud
        .blocks
        .iter()
        .flat_map(|(_, law)| law.items.iter().map(|(value, _)| *value))
        .collect();
    values.sort_unstable_by(|a, b| if downward { b.cmp(a) } else { a.cmp(b) });
    values.dedup();

    let mut blocks: Vec<Block<'_>> = cloud
        .blocks
        .iter()
        .map(|(_, law)| Block { law, here: Vec::new(), rest: law.sum() })
        .collect();
    let mut open: Vec<(Left, Vec<(A, UBig)>)> = vec![(
        cloud.blocks.iter().map(|(count, _)| *count).collect(),
        vec![(A::default(), UBig::ONE)],
    )];
    let mut done = Tally::new();
    if dice == 0 {
        return Ok(Weights::sure(A::default()));
    }
    for value in values {
        let mut rests = Vec::new();
        for (block, (count, _)) in blocks.iter_mut().zip(&cloud.blocks) {
            let weight = block
                .law
                .items
                .binary_search_by_key(&value, |(value, _)| *value)
                .ok()
                .map(|found| &block.law.items[found].1);
            block.here =
                weight.map_or(Ok(vec![UBig::ONE]), |weight| powers(weight, *count, budget))?;
            block.rest -= weight.cloned().unwrap_or_default();
            rests.push(powers(&block.rest, *count, budget)?);
        }
        let (mut next, mut places, mut held) =
            (Vec::<(Left, Tally<A>)>::new(), HashMap::<Left, usize>::default(), 0);
        for (left, so_far) in open {
            let (waiting, mut moves) = (left.iter().sum::<usize>(), Tally::new());
            for (after, weight) in ways_to_show(&left, &blocks, size, budget)? {
                let still = after.iter().sum::<usize>();
                let (run, ahead) = if downward {
                    (still..waiting, 0..still)
                } else {
                    (dice - waiting..dice - still, dice - still..dice)
                };
                let ranked = within(run.clone());
                let kept = cloud.last.as_ref().map_or(ranked, |(selector, keeps)| {
                    let picked = selector.picks(
                        &Number::from(value),
                        within(0..run.start),
                        ranked,
                        within(run.end..dice),
                    );
                    if *keeps { picked } else { ranked - picked }
                });
                match within(ahead) {
                    0 => moves.add(
                        (None, kept),
                        after
                            .iter()
                            .zip(&rests)
                            .fold(weight, |weight, (count, rest)| weight * &rest[*count]),
                    ),
                    _ => moves.add((Some(after), kept), weight),
                }
            }
            for ((after, kept), weight) in moves.into_items() {
                budget.multiply(
                    so_far.len() * (3 + std::mem::needs_drop::<A>() as usize * (4 + dice / 8)),
                    size / 2 + 1,
                    words(&weight),
                )?;
                let tally = after.map_or(&mut done, |after| {
                    let place = *places.entry(after.clone()).or_insert(next.len());
                    next.extend((place == next.len()).then(|| (after, Tally::new())));
                    &mut next[place].1
                });
                held -= tally.len() as isize;
                for (built, before) in &so_far {
                    let mut built = built.clone();
                    add(&mut built, value, kept);
                    tally.add(built, before * &weight);
                }
                held += tally.len() as isize;
                budget.fit(
                    held as usize + done.len(),
                    size + if std::mem::needs_drop::<A>() { dice } else { 0 },
                )?;
            }
        }
        open = next.into_iter().map(|(left, tally)| (left, tally.into_items())).collect();
    }
    Ok(done.over(total))
}

/// Each number of dice that could be left once some have been given the present value, and its weight.
fn ways_to_show(
    left: &Left,
    blocks: &[Block<'_>],
    size: usize,
    budget: &mut Budget,
) -> Result<Vec<(Left, UBig)>> {
    let mut ways = vec![(left.clone(), UBig::ONE)];
    for (index, block) in
        blocks.iter().enumerate().filter(|(index, block)| block.here.len() > 1 && left[*index] > 0)
    {
        // At a block's last value, all that is left of it must show that.
        let (count, least) = (left[index], if block.rest.is_zero() { left[index] } else { 0 });
        budget.multiply(
            ways.len().saturating_mul(count - least + 1).saturating_mul(4 + left.len() / 2),
            size / 2 + 1,
            size / 2 + 1,
        )?;
        let choices = if least == count { Vec::new() } else { binomials(count, count) };
        let showing = |(after, weight): &(Left, UBig), shown: usize| {
            let mut after = after.clone();
            after[index] -= shown;
            (after, weight * choices.get(shown).unwrap_or(&UBig::ONE) * &block.here[shown])
        };
        ways = ways
            .iter()
            .flat_map(|way| (least..=count).map(move |shown| (way, shown)))
            .map(|(way, shown)| showing(way, shown))
            .collect();
    }
    Ok(ways)
}
