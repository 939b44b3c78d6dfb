//! Arithmetic on whole distributions of integers, for programs that compute with them as AnyDice's do.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashu_int::ops::{BitTest, Gcd};
use dashu_int::{IBig, UBig};
use foldhash::HashMap;

use super::chances::distribution;
use super::rounding::{self, Operation, Weights, may_be_rounded, settled, total};
use crate::base::error::{Error, Result};
use crate::dice::distribution::Distribution;
use crate::dice::polynomial;
use crate::dice::pool::overflow;
use crate::scheme::runtime::{Native, Res, Runtime, native};
use crate::scheme::word::Word;

pub(super) const TABLE: &[Native] = &[
    native("combined-odds", 3, 3, combined),
    native("summed-odds", 2, 2, summed),
    native("ranked-odds", 2, 2, ranked),
    native("mixed-odds", 1, 1, mixed),
];

fn words(weights: &Weights) -> usize {
    weights.iter().map(|(_, weight)| weight.bit_len()).max().unwrap_or(0) / 64 + 1
}

/// The steps for so many products of numbers of these sizes.
fn cost(products: usize, a: usize, b: usize) -> usize {
    products.saturating_mul(if a + b <= 2 { 2 } else { 4 + a * b / 16 }) / 2
}

/// A distribution of integers, or an integer as a sure one.
fn read(rt: &mut Runtime, value: Word) -> Res<Weights> {
    if let Some(n) = rt.heap.as_number(value).filter(|n| n.is_exact()).and_then(|n| n.to_integer())
    {
        return Ok(vec![(i64::try_from(n).map_err(|_| overflow())?, UBig::ONE)]);
    }
    let odds = distribution(rt, value)?;
    rt.make_room(odds.size())?;
    let mut weights = Vec::with_capacity(odds.outcomes.len());
    weights.extend(
        odds.outcomes.iter().map_while(|(value, weight)| Some((value.as_i64()?, weight.clone()))),
    );
    if total(&weights) != odds.total {
        let message = "expected a distribution of integers, with no errors and nothing unresolved";
        return Err(Error::value(message).into());
    }
    Ok(weights)
}

fn store(rt: &mut Runtime, weights: Weights) -> Res {
    let total = total(&weights);
    let outcomes = weights.into_iter().map(|(value, weight)| (value.into(), weight)).collect();
    let is_rounded = may_be_rounded(rt, &total);
    let odds = Distribution { outcomes, errors: BTreeMap::new(), total, is_rounded };
    rt.afford(odds.size())?;
    Ok(rt.heap.foreign(Arc::new(odds)))
}

/// What so many outcomes take, with weights of this size: as they are read, in a growing table, and as a result.
fn working_bytes(outcomes: usize, words: usize) -> usize {
    outcomes.saturating_mul(160 + 8 * words)
}

fn check_room(rt: &mut Runtime, outcomes: usize, words: usize) -> Res<()> {
    rt.make_room(working_bytes(outcomes, words))
}

/// Whether an operation on two dice would be rounded anyway, and its exact products would take too long.
fn is_worth_floats(a: &Weights, b: &Weights) -> bool {
    cost(a.len().saturating_mul(b.len()), words(a), words(b)) > 1 << 22
        && total(a).bit_len() + total(b).bit_len() > rounding::EXACT_BITS
}

fn combine(rt: &mut Runtime, operation: Operation, a: &Weights, b: &Weights) -> Res<Weights> {
    if is_worth_floats(a, b) {
        return rounding::combined_in_floats(rt, operation, [a, b], check_room);
    }
    let (size, mut sums) = ((words(a), words(b)), HashMap::<i64, UBig>::default());
    for (x, weight) in a {
        rt.charge(cost(b.len(), size.0, size.1))?;
        check_room(rt, sums.len(), size.0 + size.1)?;
        // Neighbours often give one result, as in a comparison, and then one product does for all.
        let mut run: Option<(i64, UBig)> = None;
        for (y, other) in b {
            let result = operation(*x, *y).ok_or_else(overflow)?;
            match &mut run {
                Some((same, sum)) if *same == result => *sum += other,
                _ => run
                    .replace((result, other.clone()))
                    .into_iter()
                    .for_each(|(result, sum)| *sums.entry(result).or_default() += sum * weight),
            }
        }
        run.into_iter().for_each(|(result, sum)| *sums.entry(result).or_default() += sum * weight);
    }
    Ok(settled(rt, sums))
}

/// As `combine` with `+`, in an array if the sums lie close together.
fn add(rt: &mut Runtime, a: &Weights, b: &Weights) -> Res<Weights> {
    let end = |a: Option<&(i64, UBig)>, b: Option<&(i64, UBig)>| a?.0.checked_add(b?.0);
    let (low, high) =
        end(a.first(), b.first()).zip(end(a.last(), b.last())).ok_or_else(overflow)?;
    let span = usize::try_from(high.abs_diff(low))
        .ok()
        .filter(|&span| span < a.len().saturating_mul(b.len()) && !is_worth_floats(a, b));
    let Some(span) = span else { return combine(rt, i64::checked_add, a, b) };
    let size = (words(a), words(b));
    check_room(rt, span, size.0 + size.1)?;
    let mut sums = vec![UBig::ZERO; span + 1];
    for (x, weight) in a {
        rt.charge(cost(b.len(), size.0, size.1) / 2)?;
        b.iter().for_each(|(y, other)| sums[(x + y).abs_diff(low) as usize] += weight * other);
    }
    Ok(settled(rt, (low..=high).zip(sums)))
}

/// A power that is rounded toward zero, where anything over 0 is 0.
fn power(base: i64, exponent: i64) -> Option<i64> {
    match (base, exponent) {
        (_, 0) | (1, _) => Some(1),
        (-1, _) => Some(1 - 2 * (exponent & 1)),
        (0, _) | (_, ..0) => Some(0),
        _ => base.checked_pow(exponent.try_into().ok()?),
    }
}

fn combined(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let (a, b) = (read(rt, arguments[1])?, read(rt, arguments[2])?);
    let operation: Operation = match rt.heap.as_symbol(arguments[0]).map_or("", |name| name) {
        "+" => return add(rt, &a, &b).and_then(|sums| store(rt, sums)),
        "-" => i64::checked_sub,
        "*" => i64::checked_mul,
        "/" => |a, b| if b == 0 { Some(0) } else { a.checked_div(b) },
        "^" => power,
        "=" => |a, b| Some((a == b).into()),
        "!=" => |a, b| Some((a != b).into()),
        "<" => |a, b| Some((a < b).into()),
        ">" => |a, b| Some((a > b).into()),
        "<=" => |a, b| Some((a <= b).into()),
        ">=" => |a, b| Some((a >= b).into()),
        "and" => |a, b| Some((a != 0 && b != 0).into()),
        "or" => |a, b| Some((a != 0 || b != 0).into()),
        "max" => |a, b| Some(a.max(b)),
        "min" => |a, b| Some(a.min(b)),
        _ => {
            return Err(rt.expected(
                "one of the symbols + - * / ^ = != < > <= >= and or max min",
                arguments[0],
            ));
        }
    };
    let weights = combine(rt, operation, &a, &b)?;
    store(rt, weights)
}

/// The sum of equal dice with each weight found from the last few, if their faces lie close together and exact weights fit.
fn by_recurrence(rt: &mut Runtime, count: usize, die: &Weights) -> Result<Option<Weights>> {
    let (Some(&(low, _)), Some(&(high, _)), 3..) = (die.first(), die.last(), count) else {
        return Ok(None);
    };
    let (degree, size) = (high.abs_diff(low), total(die).bit_len().saturating_mul(count) / 64 + 1);
    let length = (degree as usize).saturating_mul(count).saturating_add(1);
    if degree > 4 * die.len() as u64 || working_bytes(length, size) > rt.room() {
        return Ok(None);
    }
    let end = |face: i64| face.checked_mul(count.try_into().ok()?);
    let (least, most) = end(low).zip(end(high)).ok_or_else(overflow)?;
    let terms: Vec<_> =
        die.iter().map(|(face, weight)| (face.abs_diff(low) as usize, weight)).collect();
    let small = words(die);
    let mut charge = |numbers, size| rt.charge(cost(numbers, size + 1, small));
    let weights = polynomial::power(&terms, count, &mut charge)?;
    Ok(Some(settled(rt, (least..=most).zip(weights))))
}

fn summed(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let (count, die) = (rt.natural(arguments[0])?, read(rt, arguments[1])?);
    if let Some(sum) = by_recurrence(rt, count, &die)? {
        return store(rt, sum);
    }
    let mut sum = vec![(0, UBig::ONE)];
    if die.len() <= 2 || count > 1 << 12 {
        for bit in (0..usize::BITS - count.leading_zeros()).rev() {
            sum = add(rt, &sum, &sum)?;
            sum = if count >> bit & 1 == 1 { add(rt, &sum, &die)? } else { sum };
        }
    } else {
        // One die at a time keeps one side of each product small.
        for _ in 0..count {
            sum = add(rt, &sum, &die)?;
        }
    }
    store(rt, sum)
}

/// The sum of a sorted pool with each die multiplied by a factor: the faces are gone through in order, choosing how many dice show each.
fn ranked(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let factor =
        |rt: &Runtime, word: Word| word.as_int().ok_or_else(|| rt.expected("a whole number", word));
    let words = rt.items(arguments[0])?.into_iter();
    let mut factors = words.map(|word| factor(rt, word)).collect::<Res<Vec<i64>>>()?;
    let (mut die, dice) = (read(rt, arguments[1])?, factors.len());
    // Past the last factor that is not 0, dice need not be told apart. So start from the end that reaches it sooner.
    let is_zero = |factor: &&i64| **factor == 0;
    if factors.iter().take_while(is_zero).count() > factors.iter().rev().take_while(is_zero).count()
    {
        factors.reverse();
        die.reverse();
    }
    let last = dice - factors.iter().rev().take_while(is_zero).count();
    let mut rest = total(&die);
    let size = rest.bit_len().saturating_mul(dice) / 64 + 1;
    check_room(rt, last + 1, size)?;
    // For each number of dice placed, the weight of each sum.
    let mut sums = vec![HashMap::<i64, UBig>::default(); last + 1];
    sums[0].insert(0, UBig::ONE);
    for (face, weight) in &die {
        let all = rest.clone();
        rest -= weight;
        for placed in (0..last).rev() {
            let (before, after) = sums.split_at_mut(placed + 1);
            let (from, left) = (&before[placed], dice - placed);
            if from.is_empty() {
                continue;
            }
            rt.charge(cost(
                (from.len() + 8).saturating_mul(last - placed),
                size,
                size.div_ceil(4),
            ))?;
            // The ways for `count` dice to show this face, and for as many as finish the job.
            let (mut ways, mut finishing, mut gain) = (UBig::ONE, all.pow(left), 0i64);
            for (count, to) in (1..).zip(after.iter_mut()) {
                finishing -= &ways * rest.pow(left + 1 - count);
                ways = ways * (left + 1 - count) / count * weight;
                gain = face
                    .checked_mul(factors[placed + count - 1])
                    .and_then(|more| gain.checked_add(more))
                    .ok_or_else(overflow)?;
                let ways = if placed + count == last { &finishing } else { &ways };
                for (sum, so_far) in from {
                    *to.entry(sum.checked_add(gain).ok_or_else(overflow)?).or_default() +=
                        so_far * ways;
                }
            }
            check_room(rt, sums.iter().map(HashMap::len).sum(), size)?;
        }
    }
    let weights = settled(rt, sums.swap_remove(last));
    store(rt, weights)
}

/// A list of pairs of a weight and a number or distribution, as one distribution. A pair with `#f` is left out.
fn mixed(rt: &mut Runtime, arguments: &[Word]) -> Res {
    // Parts with one total are added up first, so that few need scaling.
    let mut groups = HashMap::<UBig, HashMap<i64, UBig>>::default();
    let (mut held, mut sure) = (0, HashMap::<i64, u128>::default());
    let (mut kept, mut left_out) = (UBig::ZERO, UBig::ZERO);
    // The list is walked where it lies, as a copy of a long one would be large.
    let mut rest = rt.length(arguments[0]).map(|_| arguments[0])?;
    while let Some((entry, later)) = rt.heap.pair(rest) {
        rest = later;
        let (weight, part) = rt
            .heap
            .pair(entry)
            .ok_or_else(|| rt.expected("a pair of a weight and a distribution", entry))?;
        if let (Some(weight @ 1..), Some(value)) = (weight.as_int(), part.as_int()) {
            *sure.entry(value).or_default() += weight as u128;
            check_room(rt, held + sure.len(), 1)?;
            continue;
        }
        let whole = rt.heap.as_number(weight).filter(|n| n.is_exact()).and_then(|n| n.to_integer());
        let weight = whole
            .filter(|n| *n > IBig::ZERO)
            .and_then(|n| UBig::try_from(n).ok())
            .ok_or_else(|| rt.expected("a whole weight above 0", weight))?;
        if part == Word::FALSE {
            left_out += weight;
            continue;
        }
        kept += &weight;
        let part = read(rt, part)?;
        let (size, group) =
            ((weight.bit_len() / 64 + 1, words(&part)), groups.entry(total(&part)).or_default());
        rt.charge(2 + cost(part.len(), size.0, size.1))?;
        check_room(rt, held + sure.len() + part.len(), size.0 + size.1)?;
        held -= group.len();
        group.reserve(part.len().saturating_sub(group.len()));
        part.into_iter().for_each(|(value, own)| *group.entry(value).or_default() += own * &weight);
        held += group.len();
    }
    kept += sure.values().sum::<u128>();
    if kept.is_zero() {
        return Err(Error::value("there is nothing to mix").into());
    }
    rounding::check_condition(rt, &kept, &(&kept + left_out))?;
    held += sure.len();
    rt.charge(2 * sure.len())?;
    let mut common = UBig::ONE;
    for total in groups.keys() {
        let size = (common.bit_len() + total.bit_len()) / 64 + 1;
        rt.charge(cost(16, size, total.bit_len() / 64 + 1))?;
        common = &common * (total / (&common).gcd(total));
    }
    let size = common.bit_len() / 64 + 1;
    check_room(rt, held, size)?;
    let mut sums = Vec::with_capacity(held);
    rt.charge(cost(sure.len(), size, 1))?;
    sums.extend(sure.into_iter().map(|(value, weight)| (value, &common * weight)));
    for (total, group) in groups {
        rt.charge(cost(group.len() + 1, size, total.bit_len() / 64 + 1))?;
        let scale = &common / total;
        sums.extend(group.into_iter().map(|(value, weight)| (value, weight * &scale)));
    }
    let mut weights = settled(rt, sums);
    if may_be_rounded(rt, &total(&weights)) {
        return store(rt, weights);
    }
    let mut divisor = total(&weights);
    for (_, weight) in &weights {
        divisor = if divisor.is_one() { break } else { (&divisor).gcd(weight) };
    }
    weights.iter_mut().filter(|_| !divisor.is_one()).for_each(|(_, weight)| *weight /= &divisor);
    store(rt, weights)
}
