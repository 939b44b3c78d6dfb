//! Rolling, changing and reading whatever a program holds: a pool, a group, or a pool that is still unrolled.

use std::sync::Arc;

use super::arguments::as_group;
use super::change::{Change, Read, Reading};
use super::group::Group;
use super::handle::{is_pool, is_unrolled, rewrap, rolled};
use super::inquiry::Inquiry;
use super::pool::{Pool, Shape};
use super::record::Seen;
use super::selector::Selector;
use super::supply::{Given, Supply};
use super::table::{AtTable, Mode, Table};
use crate::base::error::{Error, Result};
use crate::base::sorting::Arrange;
use crate::number::{Number, Rounding, product_cost};
use crate::scheme::prims::{fractions, numbers};
use crate::scheme::runtime::{Res, Runtime, Signal};
use crate::scheme::value::Value;
use crate::scheme::word::Word;

/// A new pool of dice or of cards.
pub(crate) fn roll(rt: &mut Runtime, count: usize, shape: Shape) -> Res {
    if rt.table().mode == Mode::Exploring {
        let fresh = Some((count, shape));
        return Inquiry::Outcomes { fresh, changes: Vec::new(), reading: None }.ask(Word::FALSE);
    }
    let pool = Table::metered(rt, |table| {
        let mut pool = Pool::empty(shape);
        if pool.shape.is_deck() {
            pool.shape = table.dealer.deal(count, &pool.shape, &mut pool.dice)?;
        } else {
            table.dealer.draw(count, &pool.shape, &mut pool.dice)?;
        }
        table.enter(&mut pool);
        Ok(pool)
    })?;
    store(rt, pool)
}

pub(super) fn store(rt: &mut Runtime, pool: Pool) -> Res {
    rt.afford(256 + pool.size())?;
    let pool = if rt.table().mode == Mode::Exploring { pool.canonical() } else { pool };
    Ok(rt.heap.foreign(Arc::new(pool)))
}

/// A changed pool or group. If the pool's die is a procedure that has not given enough faces, it is how many more are needed.
pub(crate) fn change(rt: &mut Runtime, change: &Change, subject: Word) -> Res {
    let ask = || {
        Inquiry::Outcomes { fresh: None, changes: vec![change.clone()], reading: None }.ask(subject)
    };
    let Some(mut pool) = rolled(&rt.heap, subject).cloned() else {
        if is_unrolled(&rt.heap, subject) {
            return ask();
        }
        let group = as_group(rt, subject)?;
        if let Change::Select(_, selector) = change {
            rt.charge(selector.cost(group.size() / 8))?;
        }
        return Ok(rt.heap.foreign(Arc::new(group.changed(change)?)));
    };
    let supplied = pool.extra.as_mut().and_then(|extra| extra.supplied.take());
    if change.draws() && supplied.is_none() && rt.table().mode == Mode::Exploring {
        return ask();
    }
    let calls = supplied.as_ref().map(Vec::len);
    let apply = |table: &mut Table| {
        let (before, events, dice) = (table.dealer.drawn(), pool.events().len(), pool.dice.len());
        pool.apply(change, &mut table.dealer)?;
        if table.mode == Mode::Recorded {
            calls
                .into_iter()
                .for_each(|calls| table.record.assign_calls(calls, &mut pool, events, dice));
            let version = table.next_version();
            table.record.update(&mut pool, version, table.dealer.drawn() > before);
        }
        Ok(())
    };
    if let Some(faces) = supplied {
        if let Some(more) = with_faces(rt, faces, apply)? {
            return Ok(Word::count(more));
        }
    } else {
        Table::metered(rt, apply)?;
    }
    let new = store(rt, pool)?;
    Ok(rewrap(&mut rt.heap, subject, new))
}

/// Runs an operation on faces that a procedure gave, which are no draws of its own. Gives how many more it needs, if any.
fn with_faces(
    rt: &mut Runtime,
    faces: Vec<i64>,
    operation: impl FnOnce(&mut Table) -> Result<()>,
) -> Res<Option<usize>> {
    let dealer = &mut rt.table().dealer;
    let (draws, dice_left) = (
        std::mem::take(&mut dealer.draws),
        std::mem::replace(&mut dealer.dice_left, dealer.limits.dice()),
    );
    let supply =
        std::mem::replace(&mut dealer.supply, Supply::Given(Given { faces, used: 0, asks: true }));
    let result = Table::metered(rt, operation);
    let dealer = &mut rt.table().dealer;
    (dealer.supply, dealer.draws, dealer.dice_left) = (supply, draws, dice_left);
    match result.map_err(|signal| *signal) {
        Ok(()) => Ok(None),
        Err(Signal::Wait(shortage)) => {
            Ok(shortage.downcast_ref::<super::dealer::Shortage>().map(|shortage| shortage.count))
        }
        Err(signal) => Err(Box::new(signal)),
    }
}

pub(crate) fn value_list(
    rt: &mut Runtime,
    values: impl ExactSizeIterator<Item = Value> + DoubleEndedIterator,
) -> Res {
    rt.afford(values.len().saturating_mul(16))?;
    let before = rt.heap.bytes();
    values.rev().try_fold(Word::NIL, |rest, value| {
        if value.as_i64().is_none() {
            rt.afford(value.size())?;
            if rt.heap.bytes() - before > rt.limits.memory_bytes() {
                return Err(rt.limits.too_much_memory().into());
            }
        }
        let item = value.import(&mut rt.heap)?;
        Ok(rt.heap.cons(item, rest))
    })
}

/// The faces that dice of a shape show when they hold these values.
pub(crate) fn face_list(rt: &mut Runtime, values: &[i64], shape: &Shape) -> Res {
    if shape.palette().is_some() {
        return value_list(rt, values.iter().map(|&value| shape.face(value)));
    }
    rt.afford(values.len().saturating_mul(16))?;
    Ok(values.iter().rfold(Word::NIL, |rest, &value| {
        let item = rt.heap.number(Number::Int(value));
        rt.heap.cons(item, rest)
    }))
}

/// What a reading of a pool of this shape gave, as a program sees it.
pub(crate) fn import(rt: &mut Runtime, read: &Read, shape: &Shape) -> Res {
    match read {
        Read::Number(n) => Ok(rt.heap.number((*n).into())),
        Read::Faces(faces) => face_list(rt, faces, shape),
    }
}

pub(crate) fn read_pool(rt: &mut Runtime, reading: &Reading, pool: &Pool) -> Res {
    let sorting = if *reading == Reading::Faces { pool.dice.len() / 2 } else { 0 };
    rt.charge(
        reading.cost(pool.dice.len())
            + sorting
            + pool.shape.palette().map_or(0, |palette| palette.size() / 16),
    )?;
    import(rt, &reading.aimed(&pool.shape)?.of(pool)?, &pool.shape)
}

pub(crate) fn read(rt: &mut Runtime, reading: &Reading, subject: Word) -> Res {
    if *reading == Reading::Total
        && (subject.as_int().is_some() || rt.heap.as_number(subject).is_some())
    {
        return Ok(subject);
    }
    if let Some(pool) = rt.heap.as_foreign::<Pool>(super::handle::unwrap(&rt.heap, subject).0) {
        return read_pool(rt, reading, &pool);
    }
    if is_unrolled(&rt.heap, subject) {
        let reading = Some(reading.clone());
        return Inquiry::Outcomes { fresh: None, changes: Vec::new(), reading }.ask(subject);
    }
    let reading = reading.aimed(&Shape::Mixed)?;
    let group = as_group(rt, subject)?;
    let mut kept: Vec<Number> = group.kept().cloned().collect();
    match reading {
        Reading::Total | Reading::Result => {
            let members: Vec<Word> =
                kept.into_iter().map(|member| rt.heap.number(member)).collect();
            numbers::add(rt, &members)
        }
        Reading::Faces => {
            kept.arrange_by(Group::order);
            value_list(rt, kept.into_iter().map(Value::of_number))
        }
        Reading::Score(hit, miss) => {
            rt.charge(hit.cost(group.size() / 8) + miss.cost(group.size() / 8))?;
            Ok(Word::int(group.count(&hit)? - group.count(&miss)?))
        }
    }
}

/// A pool or a group as its total, a pool of other faces as their list, and anything else as itself.
#[inline]
pub(crate) fn result(rt: &mut Runtime, value: Word) -> Res {
    if value.as_int().is_none()
        && (is_pool(&rt.heap, value) || rt.heap.peek::<Group>(value).is_some())
    {
        read(rt, &Reading::Result, value)
    } else {
        Ok(value)
    }
}

/// As `result`, with a number made exact and truncated.
#[inline(never)]
pub(crate) fn whole(rt: &mut Runtime, value: Word) -> Res {
    if let Some(whole) = fractions::round(value, Rounding::Truncate) {
        return Ok(whole);
    }
    let value = result(rt, value)?;
    let Some(n) = rt.heap.as_number(value) else { return Ok(value) };
    rt.charge(4 + product_cost(n.words(), n.words()))?;
    Ok(rt.heap.number(n.exact()?.round(Rounding::Truncate)))
}

/// Adds a value's total to a subtotal of the record.
pub(crate) fn label(rt: &mut Runtime, name: &Arc<str>, value: Word) -> Res<()> {
    let value = result(rt, value)?;
    let Some(mut sum) = rt.heap.as_number(value) else { return Ok(()) };
    let labels = &rt.table().record.labels;
    let found = labels.iter().position(|(own, _)| own == name);
    let (cost, so_far) =
        (labels.len() * (1 + name.len() / 64) / 4, found.and_then(|at| labels[at].1.as_number()));
    rt.charge(cost)?;
    if let Some(so_far) = so_far {
        sum = numbers::sum(rt, &so_far, &sum)?;
    }
    let record = &mut rt.table().record;
    match found {
        Some(at) => record.labels[at].1 = Value::of_number(sum),
        None => {
            record.bytes += 8 * sum.words();
            record.add_label(name, Value::of_number(sum));
        }
    }
    Ok(Table::pay_for_record(rt)?)
}

/// Records which dice or members are counted as hits and as misses, if there is a record.
pub(crate) fn mark(rt: &mut Runtime, score: (&Selector, &Selector), counted: Word) -> Res<()> {
    if rt.table().mode != Mode::Recorded {
        return Ok(());
    }
    if let Some(mut pool) = rolled(&rt.heap, counted).cloned() {
        rt.charge(
            pool.size() / 64 + score.0.cost(pool.dice.len()) + score.1.cost(pool.dice.len()),
        )?;
        let mut marks = Vec::new();
        pool.mark(score, &mut marks)?;
        rt.table().record.mark(&pool, &marks);
    } else if let Some(group) = rt.heap.as_foreign::<Group>(counted) {
        let looked = rt.table().record.mark_members(&group, group.marks(score)?);
        rt.charge(group.size() / 8 + looked / 16)?;
    }
    Ok(Table::pay_for_record(rt)?)
}

/// Records what a tagged form came to.
pub(crate) fn observe(rt: &mut Runtime, tag: u16, value: Word) -> Result<(), Error> {
    if let Some((top, bottom @ 2..)) = value.as_fraction() {
        rt.table().record.observe(tag, Seen::Fraction(top, bottom));
        return Table::pay_for_record(rt);
    }
    let seen = match (rt.heap.as_number(value), rt.heap.as_foreign::<Group>(value)) {
        (Some(n), _) => Seen::Number(n),
        (_, Some(group)) => Seen::Group(group),
        _ => Seen::Other,
    };
    let pool = rt.heap.as_foreign::<Pool>(super::handle::unwrap(&rt.heap, value).0);
    let record = &mut rt.table().record;
    if let Some(entry) = pool.and_then(|pool| record.current(&pool)).filter(|entry| entry.tag == 0)
    {
        entry.tag = tag;
    }
    record.observe(tag, seen);
    Table::pay_for_record(rt)
}

/// The distinct faces that a new die of this shape could show, ascending.
pub(crate) fn new_faces(rt: &mut Runtime, shape: &Shape) -> Res {
    if shape.is_deck() {
        return Ok(Word::NIL);
    }
    rt.reserve(usize::try_from(shape.sides()).unwrap_or(usize::MAX).saturating_mul(32))?;
    let mut values: Vec<i64> = shape.faces().collect();
    values.sort_unstable();
    values.dedup();
    import(rt, &Read::Faces(values), shape)
}

pub(crate) fn not_dealt() -> Error {
    Error::value("only a pool that was dealt has undealt cards")
}

pub(crate) fn misplaced_output() -> Error {
    Error::new(
        crate::base::error::ErrorKind::Unsupported,
        "`output` names a question of a script, and cannot be part of a roll",
    )
    .with_hint("give the whole text as a script")
}
