//! The dice primitives. Each that a program can reach has a portable twin in `stdlib/portable/dice.scm`.
//!
//! Those named with `%` take no predicates; `stdlib/dice.scm` wraps them in ones that do.

use std::sync::Arc;

use super::arguments::{as_group, bound, clause, dice, group_of, integers, selector};
use super::change::{Change, Reading, Verb};
use super::group::Group;
use super::plan::Pick;
use super::pool::{Pool, Rerolls, Shape};
use super::question::Question;
use super::selector::{Clause, Selector};
use super::table::{Mode, Table};
use super::trace::{Note, Seen};
use crate::error::Result;
use crate::number::{Number, Rounding};
use crate::scheme::code::{EQUAL, GREATER, LESS};
use crate::scheme::heap::Blob;
use crate::scheme::prims::numbers;
use crate::scheme::runtime::{MANY, Native, Res, Runtime, Signal, native};
use crate::scheme::syntax::Syntax;
use crate::scheme::value::Value;

pub(crate) const NATIVES: &[Native] = &[
    native("roll", 1, 2, roll),
    native("total", 1, 1, |rt, a| read(rt, Reading::Total, a[0])),
    native("faces", 1, 1, |rt, a| read(rt, Reading::Faces, a[0])),
    native("pool?", 1, 1, |rt, a| Ok(Value::bool(is(rt, a[0], "pool")))),
    native("result", 1, 1, |rt, a| result(rt, a[0])),
    native("whole", 1, 1, whole),
    native("group", 0, MANY, |rt, a| {
        let group = group_of(rt, a)?;
        Ok(rt.heap.foreign(Arc::new(group)))
    }),
    native("label", 2, 2, label),
    native("answer", 1, 1, |rt, a| {
        let prompt = rt.text(a[0])?;
        Ok(rt.variable(&prompt)?.unwrap_or(Value::FALSE))
    }),
    native("highest", 1, 1, |rt, a| selector_from(rt, Pick::Highest, a[0])),
    native("lowest", 1, 1, |rt, a| selector_from(rt, Pick::Lowest, a[0])),
    native("above", 1, 1, |rt, a| selector_from(rt, Pick::Compare(GREATER), a[0])),
    native("below", 1, 1, |rt, a| selector_from(rt, Pick::Compare(LESS), a[0])),
    native("at-least", 1, 1, |rt, a| selector_from(rt, Pick::Compare(GREATER | EQUAL), a[0])),
    native("at-most", 1, 1, |rt, a| selector_from(rt, Pick::Compare(LESS | EQUAL), a[0])),
    native("top-face", 0, 0, |rt, _| Ok(store(rt, Clause::TopFace))),
    native("any-of", 0, MANY, any_of),
    native("keep-top", 2, 2, |rt, a| by_rank(rt, Verb::Keep, Pick::Highest, a)),
    native("keep-bottom", 2, 2, |rt, a| by_rank(rt, Verb::Keep, Pick::Lowest, a)),
    native("drop-top", 2, 2, |rt, a| by_rank(rt, Verb::Drop, Pick::Highest, a)),
    native("drop-bottom", 2, 2, |rt, a| by_rank(rt, Verb::Drop, Pick::Lowest, a)),
    native("clamp", 3, 3, |rt, a| {
        let clamp = Change::Clamp(bound(rt, a[0], i64::MIN)?, bound(rt, a[1], i64::MAX)?);
        change(rt, clamp, a[2])
    }),
    native("sort-up", 1, 1, |rt, a| change(rt, Change::Sort { ascending: true }, a[0])),
    native("sort-down", 1, 1, |rt, a| change(rt, Change::Sort { ascending: false }, a[0])),
    native("%keep", 2, 2, |rt, a| select(rt, Verb::Keep, a)),
    native("%drop", 2, 2, |rt, a| select(rt, Verb::Drop, a)),
    native("%reroll", 2, 2, |rt, a| select(rt, Verb::Reroll, a)),
    native("%reroll-once", 2, 2, |rt, a| select(rt, Verb::RerollOnce, a)),
    native("%explode", 2, 2, |rt, a| select(rt, Verb::Explode, a)),
    native("%explode-once", 2, 2, |rt, a| select(rt, Verb::ExplodeOnce, a)),
    native("%compound", 2, 2, |rt, a| select(rt, Verb::Compound, a)),
    native("%penetrate", 2, 2, |rt, a| select(rt, Verb::Penetrate, a)),
    native("%crit-on", 2, 2, |rt, a| select(rt, Verb::CritOn, a)),
    native("%fail-on", 2, 2, |rt, a| select(rt, Verb::FailOn, a)),
    native("%with-rerolls", 3, 3, |rt, a| {
        let rerolls = Rerolls { always: selector(rt, a[0])?, once: selector(rt, a[1])? };
        change(rt, Change::WithRerolls(Box::new(rerolls)), a[2])
    }),
    native("%score", 3, 3, |rt, a| {
        let score = Reading::Score(selector(rt, a[0])?, selector(rt, a[1])?);
        read(rt, score, a[2])
    }),
    native("%places", 1, 1, places),
    native("%among", 1, 1, |rt, a| {
        let values = integers(rt, a[0])?;
        Ok(store(rt, Clause::Among(values.into())))
    }),
    native("%possible", 1, 1, possible),
    native("%tabulate", 2, 2, tabulate),
    native("%settled", 1, 1, |rt, a| {
        if is_unrolled(rt, a[0]) { Question::Settled.ask(a[0]) } else { Ok(a[0]) }
    }),
    native("%join", 2, 2, join),
    native("%split", 1, 1, split),
    native("%support", 1, 1, |rt, a| {
        if is_unrolled(rt, a[0]) {
            Question::Values { faces: false }.ask(a[0])
        } else {
            Ok(Value::FALSE)
        }
    }),
    native("%warn", 1, 1, |rt, a| {
        let message = rt.text(a[0])?;
        let table = rt.host::<Table>();
        table.trace.warning = (table.mode == Mode::Traced).then_some(message);
        Ok(Value::UNSPECIFIED)
    }),
    native("%narrow", 3, 3, super::running::narrow),
    native("%note", 2, 2, note),
    native("%fused", 1, MANY, super::fused::run),
];

fn is(rt: &Runtime, value: Value, kind: &str) -> bool {
    matches!(rt.heap.blob(value), Some(Blob::Foreign(object)) if object.describe() == kind)
}

/// Whether a value is a pool that the driver of exact odds has not yet had to give faces to.
fn is_unrolled(rt: &Runtime, value: Value) -> bool {
    is(rt, value, "pool") && rt.heap.as_foreign::<Pool>(value).is_none()
}

/// The code for `(roll "text")` or `(roll "text" 'dialect)`.
pub(super) fn notation(rt: &mut Runtime, arguments: &[Value]) -> Res<Syntax> {
    let text = rt.text(arguments[0])?;
    rt.charge(text.len())?;
    let dialect = match arguments.get(1) {
        Some(&name) => rt
            .heap
            .as_symbol(name)
            .cloned()
            .ok_or_else(|| rt.expected("the name of a dialect, such as 'pcgen", name))?,
        None => "d20".into(),
    };
    Ok((rt.host::<Table>().lower)(&text, &dialect)?)
}

fn roll(rt: &mut Runtime, arguments: &[Value]) -> Res {
    let (&[count, sides], None) = (arguments, rt.heap.as_chars(arguments[0])) else {
        return Err(Box::new(Signal::Eval(notation(rt, arguments)?)));
    };
    let (count, shape) = dice(rt, count, sides)?;
    if rt.host::<Table>().mode == Mode::Exploring {
        return Question::Outcomes {
            fresh: Some((count, shape)),
            changes: Vec::new(),
            reading: None,
        }
        .ask(Value::FALSE);
    }
    let pool = Table::metered(rt, |table| {
        let pool = table.roll(count, shape)?;
        if table.mode == Mode::Traced {
            table.trace.open(pool.clone(), 0);
        }
        Ok(pool)
    })?;
    keep_pool(rt, pool)
}

fn keep_pool(rt: &mut Runtime, pool: Pool) -> Res {
    rt.afford(256 + pool.size())?;
    let pool = if rt.host::<Table>().mode == Mode::Exploring { pool.canonical() } else { pool };
    Ok(rt.heap.foreign(Arc::new(pool)))
}

fn store(rt: &mut Runtime, clause: Clause) -> Value {
    rt.heap.foreign(Arc::new(Selector::from(clause)))
}

fn selector_from(rt: &mut Runtime, pick: Pick, operand: Value) -> Res {
    let clause = clause(rt, pick, operand)?;
    Ok(store(rt, clause))
}

fn any_of(rt: &mut Runtime, arguments: &[Value]) -> Res {
    let mut all = Selector::default();
    for &argument in arguments {
        all.0.extend(selector(rt, argument)?.0);
    }
    Ok(rt.heap.foreign(Arc::new(all)))
}

fn places(rt: &mut Runtime, arguments: &[Value]) -> Res {
    let mut places = rt
        .items(arguments[0])?
        .into_iter()
        .map(|place| rt.natural(place))
        .collect::<Res<Vec<_>>>()?;
    places.sort_unstable();
    places.dedup();
    Ok(store(rt, Clause::Places(places.into())))
}

fn by_rank(rt: &mut Runtime, verb: Verb, pick: Pick, arguments: &[Value]) -> Res {
    let selector = clause(rt, pick, arguments[0])?.into();
    change(rt, Change::Select(verb, selector), arguments[1])
}

fn select(rt: &mut Runtime, verb: Verb, arguments: &[Value]) -> Res {
    let selector = selector(rt, arguments[0])?;
    change(rt, Change::Select(verb, selector), arguments[1])
}

fn change(rt: &mut Runtime, change: Change, subject: Value) -> Res {
    let draws = change.draws();
    let asks = draws && rt.host::<Table>().mode == Mode::Exploring;
    let Some(pool) = rt.heap.as_foreign::<Pool>(subject).filter(|_| !asks) else {
        if is(rt, subject, "pool") {
            return Question::Outcomes { fresh: None, changes: vec![change], reading: None }
                .ask(subject);
        }
        let group = as_group(rt, subject)?;
        if let Change::Select(_, selector) = &change {
            rt.charge(selector.cost(group.size() / 8))?;
        }
        return Ok(rt.heap.foreign(Arc::new(group.changed(change)?)));
    };
    let mut pool = Pool::clone(&pool);
    Table::metered(rt, |table| {
        let before = table.dice_left;
        pool.apply(change, table)?;
        if table.mode == Mode::Traced {
            let version = table.next_version();
            table.trace.update(&mut pool, version, table.dice_left < before);
        }
        Ok(())
    })?;
    keep_pool(rt, pool)
}

pub(crate) fn number_list(
    rt: &mut Runtime,
    numbers: impl ExactSizeIterator<Item = Number> + DoubleEndedIterator,
) -> Res {
    rt.afford(numbers.len().saturating_mul(64))?;
    Ok(numbers.rev().fold(Value::NIL, |rest, n| {
        let item = rt.heap.number(n);
        rt.heap.cons(item, rest)
    }))
}

#[inline]
pub(super) fn read_pool(rt: &mut Runtime, mut reading: Reading, pool: &Pool) -> Res {
    reading.aim(&pool.shape)?;
    rt.charge(pool.dice.len() / 16)?;
    match reading {
        Reading::Total => Ok(rt.heap.number(pool.total())),
        Reading::Faces => number_list(rt, pool.faces().into_iter().map(Number::Int)),
        Reading::Score(hit, miss) => {
            rt.charge(hit.cost(pool.dice.len()) + miss.cost(pool.dice.len()))?;
            Ok(Value::int(pool.score(&hit, &miss)?))
        }
    }
}

fn read(rt: &mut Runtime, mut reading: Reading, subject: Value) -> Res {
    if reading == Reading::Total && rt.heap.as_number(subject).is_some() {
        return Ok(subject);
    }
    if let Some(pool) = rt.heap.as_foreign::<Pool>(subject) {
        return read_pool(rt, reading, &pool);
    }
    if is(rt, subject, "pool") {
        return Question::Outcomes { fresh: None, changes: Vec::new(), reading: Some(reading) }
            .ask(subject);
    }
    reading.aim(&Shape::Mixed)?;
    let group = as_group(rt, subject)?;
    let mut kept: Vec<Number> = group.kept().cloned().collect();
    match reading {
        Reading::Total => {
            let members: Vec<Value> =
                kept.into_iter().map(|member| rt.heap.number(member)).collect();
            numbers::add(rt, &members)
        }
        Reading::Faces => {
            kept.sort_by(Group::order);
            number_list(rt, kept.into_iter())
        }
        Reading::Score(hit, miss) => {
            rt.charge(hit.cost(group.size() / 8) + miss.cost(group.size() / 8))?;
            let mut score = 0;
            group.choose(&hit, |_, picked| score += i64::from(picked))?;
            group.choose(&miss, |_, picked| score -= i64::from(picked))?;
            Ok(Value::int(score))
        }
    }
}

/// A pool or a group as its total, and anything else as itself.
pub(crate) fn result(rt: &mut Runtime, value: Value) -> Res {
    if is(rt, value, "pool") || is(rt, value, "group") {
        read(rt, Reading::Total, value)
    } else {
        Ok(value)
    }
}

fn whole(rt: &mut Runtime, arguments: &[Value]) -> Res {
    if arguments[0].as_int().is_some() {
        return Ok(arguments[0]);
    }
    let value = result(rt, arguments[0])?;
    let Some(n) = rt.heap.as_number(value) else { return Ok(value) };
    rt.charge(4 + crate::number::product_cost(n.words(), n.words()))?;
    Ok(rt.heap.number(n.exact()?.round(Rounding::Truncate)))
}

fn label(rt: &mut Runtime, arguments: &[Value]) -> Res {
    rt.chars(arguments[0])?;
    if rt.host::<Table>().mode == Mode::Traced {
        let (name, value) = (rt.text(arguments[0])?, result(rt, arguments[1])?);
        let labels = &rt.host::<Table>().trace.labels;
        let (known, found) = (labels.len(), labels.iter().position(|(own, _)| *own == name));
        rt.charge(known / 4)?;
        if let Some(n) = rt.heap.as_number(value) {
            let so_far =
                found.map_or(Number::Int(0), |at| rt.host::<Table>().trace.labels[at].1.clone());
            rt.charge(crate::number::product_cost(n.words() + so_far.words(), n.words()))?;
            let trace = &mut rt.host::<Table>().trace;
            match found {
                Some(at) => trace.labels[at].1 = so_far.add(&n),
                None => trace.labels.push((name, n)),
            }
        }
    }
    Ok(arguments[1])
}

fn note(rt: &mut Runtime, arguments: &[Value]) -> Res {
    let (tag, value) = (arguments[0].as_int().unwrap_or(0) as u16, arguments[1]);
    let seen = match (rt.heap.as_number(value), rt.heap.as_foreign::<Group>(value)) {
        (Some(n), _) => Seen::Number(n),
        (_, Some(group)) => Seen::Kept(group.members.iter().map(|(_, kept)| *kept).collect()),
        _ => Seen::Other,
    };
    let pool = rt.heap.as_foreign::<Pool>(value);
    Table::metered(rt, |table| -> Result<()> {
        let trace = &mut table.trace;
        pool.and_then(|pool| trace.current(&pool))
            .into_iter()
            .filter(|entry| entry.tag == 0)
            .for_each(|entry| entry.tag = tag);
        trace.bytes +=
            size_of::<Note>() + if let Seen::Kept(kept) = &seen { kept.len() } else { 0 };
        trace.notes.push(Note { tag, entries: trace.entries.len(), seen });
        Ok(())
    })?;
    Ok(value)
}

/// Every value that a die of the pool shows or that a new one could, ascending.
fn possible(rt: &mut Runtime, arguments: &[Value]) -> Res {
    let Some(pool) = rt.heap.as_foreign::<Pool>(arguments[0]) else {
        return if is(rt, arguments[0], "pool") {
            Question::Values { faces: true }.ask(arguments[0])
        } else {
            Err(rt.expected("a pool", arguments[0]))
        };
    };
    rt.afford(usize::try_from(pool.shape.sides()).unwrap_or(usize::MAX).saturating_mul(32))?;
    let mut values: Vec<i64> = pool.shape.faces().chain(pool.kept()).collect();
    values.sort_unstable();
    values.dedup();
    number_list(rt, values.into_iter().map(Number::Int))
}

fn tabulate(rt: &mut Runtime, arguments: &[Value]) -> Res {
    if arguments[1] == Value::FALSE {
        Ok(Value::FALSE)
    } else {
        Question::Table(integers(rt, arguments[1])?).ask(arguments[0])
    }
}

fn join(rt: &mut Runtime, arguments: &[Value]) -> Res {
    if let Some(&other) = arguments.iter().find(|&&value| !is(rt, value, "pool")) {
        return Err(rt.expected("a pool", other));
    }
    match (rt.heap.as_foreign::<Pool>(arguments[0]), rt.heap.as_foreign::<Pool>(arguments[1])) {
        (Some(first), Some(second)) => {
            rt.afford(2 * (first.size() + second.size()))?;
            keep_pool(rt, first.join(&second))
        }
        _ => Question::Joined.ask(rt.heap.cons(arguments[0], arguments[1])),
    }
}

fn split(rt: &mut Runtime, arguments: &[Value]) -> Res {
    let Some(pool) = rt.heap.as_foreign::<Pool>(arguments[0]) else {
        return Err(rt.expected("the joined pools, kept or dropped from", arguments[0]));
    };
    let parts =
        pool.split().into_iter().map(|part| keep_pool(rt, part)).collect::<Res<Vec<_>>>()?;
    Ok(rt.heap.list(&parts))
}
