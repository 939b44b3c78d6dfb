//! Making and reading distributions.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashu_int::UBig;
use dashu_int::ops::{BitTest, Gcd, UnsignedAbs};
use dashu_ratio::RBig;

use super::rounding::may_be_rounded;
use crate::base::error::Error;
use crate::dice::arguments;
use crate::dice::distribution::Distribution;
use crate::dice::inquiry::Inquiry;
use crate::dice::table::AtTable;
use crate::number::{Number, product_cost};
use crate::scheme::runtime::{Native, Res, Runtime, native};
use crate::scheme::word::Word;

pub(super) const TABLE: &[Native] = &[
    native("%odds", 1, 1, |_, a| Inquiry::Odds.ask(a[0])),
    native("%output", 1, 3, |rt, a| Inquiry::Output.ask(rt.heap.list(a))),
    native("distribution?", 1, 1, |rt, a| {
        Ok(Word::bool(rt.heap.peek::<Distribution>(a[0]).is_some()))
    }),
    native("%weighted", 2, 2, weighted),
    native("%weights", 1, 1, weights),
    native("%denominator", 1, 1, |rt, a| {
        let total = distribution(rt, a[0])?.total.clone();
        Ok(integer(rt, total))
    }),
    native("%mishaps", 1, 1, mishaps),
];

pub(super) fn distribution(rt: &mut Runtime, value: Word) -> Res<Arc<Distribution>> {
    let odds = rt.heap.as_foreign::<Distribution>(value).ok_or_else(|| {
        let error = rt.expected("a distribution", value).into_error();
        error.with_hint("(odds expr) gives the distribution of an expression")
    })?;
    rt.afford(2 * odds.size())?;
    rt.table().meet_weights(odds.is_rounded);
    Ok(odds)
}

fn integer(rt: &mut Runtime, n: UBig) -> Word {
    rt.heap.number(dashu_int::IBig::from(n).into())
}

/// The distribution of a list of faces with a list of weights, in lowest terms.
fn weighted(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let faces = arguments::faces(rt, arguments[0])?;
    let (mut weights, mut common) = (Vec::new(), UBig::ONE);
    for weight in rt.items(arguments[1])? {
        let exact = rt.heap.as_number(weight).filter(Number::is_exact).and_then(|n| n.to_ratio());
        let exact = exact.filter(|n| *n >= RBig::ZERO).ok_or_else(|| {
            let error = rt.expected("an exact weight that is not negative", weight);
            error.into_error().with_hint("write a whole number or a fraction, such as 70 or 7/10")
        })?;
        let words =
            (common.bit_len() + exact.numerator().bit_len() + exact.denominator().bit_len()) / 64
                + 1;
        rt.charge(8 + 16 * product_cost(words, words))?;
        common = &common * (exact.denominator() / (&common).gcd(exact.denominator()));
        weights.push(exact);
    }
    rt.afford(weights.len() * (32 + common.bit_len() / 4))?;
    let scaled =
        |weight: &RBig| weight.numerator().unsigned_abs() * (&common / weight.denominator());
    let outcomes: Vec<_> = faces.into_iter().zip(weights.iter().map(scaled)).collect();
    let total: UBig = outcomes.iter().map(|(_, weight)| weight).sum();
    if total.is_zero() {
        return Err(Error::value("a table needs a weight above 0").into());
    }
    let is_rounded = may_be_rounded(rt, &total);
    let odds = Distribution { is_rounded, ..Distribution::new(outcomes, BTreeMap::new(), total) };
    Ok(rt.heap.foreign(Arc::new(odds)))
}

/// A list of pairs of an outcome and its weight, ascending.
fn weights(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let odds = distribution(rt, arguments[0])?;
    rt.make_room(2 * odds.size())?;
    odds.outcomes.iter().rev().try_fold(Word::NIL, |rest, (value, weight)| {
        let (value, weight) = (value.import(&mut rt.heap)?, integer(rt, weight.clone()));
        let pair = rt.heap.cons(value, weight);
        Ok(rt.heap.cons(pair, rest))
    })
}

/// A list of pairs of an error's message and its weight. The unresolved rest comes last, with `#f` for a message.
fn mishaps(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let odds = distribution(rt, arguments[0])?;
    let rest = Some((None, odds.unresolved())).filter(|(_, weight)| !weight.is_zero());
    let errors = odds.errors.iter().map(|(message, weight)| (Some(message), weight.clone()));
    let pair = |(message, weight): (Option<&String>, UBig)| {
        let (message, weight) =
            (message.map_or(Word::FALSE, |message| rt.heap.string(message)), integer(rt, weight));
        rt.heap.cons(message, weight)
    };
    let pairs: Vec<Word> = errors.chain(rest).map(pair).collect();
    Ok(rt.heap.list(&pairs))
}
