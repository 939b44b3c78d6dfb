//! Pairs and lists. Whatever walks to the end of a list refuses a circular one.

use super::equality::equal;
use super::truth;
use crate::base::error::Error;
use crate::scheme::runtime::{MANY, Native, Res, Runtime, native};
use crate::scheme::word::{PAIR, Word};

/// The bytes in a pair.
pub(super) const PAIR_BYTES: usize = 16;

/// A table of the given primitives and of `car`, `cdr` and their compositions.
macro_rules! with_paths {
    ([$($path:ident)*] $($native:expr,)*) => {
        &[$(native(stringify!($path), 1, 1, |rt, a| follow(rt, a[0], stringify!($path))),)* $($native),*]
    };
}

pub(super) const TABLE: &[Native] = with_paths! {
    [car cdr caar cadr cdar cddr caaar caadr cadar caddr cdaar cdadr cddar cdddr
     caaaar caaadr caadar caaddr cadaar cadadr caddar cadddr cdaaar cdaadr cdadar cdaddr cddaar cddadr cdddar cddddr]
    native("cons", 2, 2, |rt, a| Ok(rt.heap.cons(a[0], a[1]))),
    native("pair?", 1, 1, |_, a| truth(a[0].is(PAIR))),
    native("null?", 1, 1, |_, a| truth(a[0] == Word::NIL)),
    native("set-car!", 2, 2, |rt, a| set_part(rt, a[0], 0, a[1])),
    native("set-cdr!", 2, 2, |rt, a| set_part(rt, a[0], 1, a[1])),
    native("list", 0, MANY, |rt, a| Ok(rt.heap.list(a))),
    native("list?", 1, 1, |rt, a| truth(matches!(rt.measure(a[0])?, Some((_, Word::NIL))))),
    native("length", 1, 1, |rt, a| rt.length(a[0]).map(Word::count)),
    native("make-list", 1, 2, make_list),
    native("append", 0, MANY, append),
    native("reverse", 1, 1, reverse),
    native("%sorted-integers", 1, 1, sorted_integers),
    native("list-copy", 1, 1, list_copy),
    native("list-tail", 2, 2, |rt, a| tail(rt, a[0], a[1], false)),
    native("list-ref", 2, 2, |rt, a| tail(rt, a[0], a[1], true).and_then(|pair| part(rt, pair, 0))),
    native("list-set!", 3, 3, |rt, a| tail(rt, a[0], a[1], true).and_then(|pair| set_part(rt, pair, 0, a[2]))),
    native("memq", 2, 2, |rt, a| member(rt, a, eqv)),
    native("memv", 2, 2, |rt, a| member(rt, a, eqv)),
    native("%member", 2, 2, |rt, a| member(rt, a, equal)),
    native("assq", 2, 2, |rt, a| assoc(rt, a, eqv)),
    native("assv", 2, 2, |rt, a| assoc(rt, a, eqv)),
    native("%assoc", 2, 2, |rt, a| assoc(rt, a, equal)),
};

/// The car (0) or the cdr (1) of a pair.
#[inline(always)]
pub(crate) fn part(rt: &Runtime, pair: Word, index: usize) -> Res {
    if pair.is(PAIR) { Ok(rt.heap.word(pair, index)) } else { Err(rt.expected("a pair", pair)) }
}

#[inline]
fn set_part(rt: &mut Runtime, pair: Word, index: usize, value: Word) -> Res {
    part(rt, pair, index)?;
    rt.heap.set_word(pair, index, value);
    Ok(Word::UNSPECIFIED)
}

/// Takes the steps that a name such as `cadr` spells.
#[inline]
fn follow(rt: &Runtime, pair: Word, name: &str) -> Res {
    name.as_bytes()[1..name.len() - 1]
        .iter()
        .rev()
        .try_fold(pair, |pair, &letter| part(rt, pair, usize::from(letter == b'd')))
}

fn make_list(rt: &mut Runtime, args: &[Word]) -> Res {
    let (length, fill) = (rt.natural(args[0])?, args.get(1).copied().unwrap_or(Word::UNSPECIFIED));
    rt.reserve(length.saturating_mul(PAIR_BYTES))?;
    Ok((0..length).fold(Word::NIL, |list, _| rt.heap.cons(fill, list)))
}

/// New pairs with the first `length` items of `list`, followed by `end`.
fn copy_onto(rt: &mut Runtime, mut list: Word, length: usize, end: Word) -> Res {
    rt.reserve(length * PAIR_BYTES)?;
    let (mut first, mut last) = (end, None);
    for _ in 0..length {
        let pair = rt.heap.cons(rt.heap.word(list, 0), end);
        match last.replace(pair) {
            Some(last) => rt.heap.set_word(last, 1, pair),
            None => first = pair,
        }
        list = rt.heap.word(list, 1);
    }
    Ok(first)
}

fn append(rt: &mut Runtime, args: &[Word]) -> Res {
    let Some((&last, lists)) = args.split_last() else { return Ok(Word::NIL) };
    lists.iter().rev().try_fold(last, |end, &list| {
        rt.length(list).and_then(|length| copy_onto(rt, list, length, end))
    })
}

fn list_copy(rt: &mut Runtime, args: &[Word]) -> Res {
    let (length, end) = rt.measure(args[0])?.ok_or_else(circular)?;
    copy_onto(rt, args[0], length, end)
}

fn reverse(rt: &mut Runtime, args: &[Word]) -> Res {
    let length = rt.length(args[0])?;
    rt.reserve(length * PAIR_BYTES)?;
    let (mut list, mut reversed) = (args[0], Word::NIL);
    while let Some((item, rest)) = rt.heap.pair(list) {
        (list, reversed) = (rest, rt.heap.cons(item, reversed));
    }
    Ok(reversed)
}

/// What follows the first `count` items, which must hold one more if `item` is set.
fn tail(rt: &mut Runtime, list: Word, count: Word, item: bool) -> Res {
    let too_short = |rt: &Runtime| {
        Error::value(format!(
            "{} is past the end of {}",
            rt.heap.sketch(count),
            rt.heap.sketch(list)
        ))
        .into()
    };
    let mut rest = list;
    for index in 0..rt.natural(count)? {
        if index % 8 == 7 {
            rt.charge(1)?;
        }
        let Some((_, next)) = rt.heap.pair(rest) else { return Err(too_short(rt)) };
        rest = next;
    }
    if item && !rest.is(PAIR) { Err(too_short(rt)) } else { Ok(rest) }
}

fn circular() -> Error {
    Error::value("expected a list, got a circular one")
}

#[inline]
fn eqv(rt: &mut Runtime, a: Word, b: Word) -> Res<bool> {
    rt.eqv(a, b)
}

/// The first pair of a list whose item passes the test, or `#f`.
#[inline]
fn search(rt: &mut Runtime, list: Word, test: impl Fn(&mut Runtime, Word) -> Res<bool>) -> Res {
    let (mut rest, mut landmark, mut length) = (list, Word::NIL, 0usize);
    while let Some((item, next)) = rt.heap.pair(rest) {
        if rest == landmark {
            return Err(circular().into());
        }
        if test(rt, item)? {
            return Ok(rest);
        }
        length += 1;
        if length.is_power_of_two() {
            landmark = rest;
        }
        rt.charge(usize::from(length.is_multiple_of(2)))?;
        rest = next;
    }
    if rest == Word::NIL { Ok(Word::FALSE) } else { Err(rt.expected("a list", list)) }
}

fn member(
    rt: &mut Runtime,
    args: &[Word],
    same: impl Fn(&mut Runtime, Word, Word) -> Res<bool>,
) -> Res {
    search(rt, args[1], |rt, item| same(rt, args[0], item))
}

fn assoc(
    rt: &mut Runtime,
    args: &[Word],
    same: impl Fn(&mut Runtime, Word, Word) -> Res<bool>,
) -> Res {
    let found =
        search(rt, args[1], |rt, entry| part(rt, entry, 0).and_then(|key| same(rt, args[0], key)))?;
    Ok(rt.heap.pair(found).map_or(Word::FALSE, |(entry, _)| entry))
}

/// The list in ascending order, or `#f` unless it is all small integers.
fn sorted_integers(rt: &mut Runtime, args: &[Word]) -> Res {
    let mut items = rt.items(args[0])?;
    if items.iter().any(|item| item.as_int().is_none()) {
        return Ok(Word::FALSE);
    }
    rt.reserve(items.len() * PAIR_BYTES)?;
    rt.charge(items.len())?;
    items.sort_unstable_by_key(|item| item.as_int());
    Ok(rt.heap.list(&items))
}
