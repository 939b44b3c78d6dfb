//! What a program adds to the record of its run. None of it changes a result.

use std::sync::Arc;

use crate::dice::arguments::selector;
use crate::dice::operate;
use crate::dice::table::{AtTable, Mode, Table};
use crate::scheme::heap::foreign;
use crate::scheme::runtime::{Native, Res, Runtime, native};
use crate::scheme::value::Value;
use crate::scheme::word::Word;

pub(super) const TABLE: &[Native] = &[
    native("label", 2, 2, |rt, a| {
        rt.chars(a[0])?;
        if rt.table().mode == Mode::Recorded {
            let name = rt.text(a[0])?.into();
            operate::label(rt, &name, a[1])?;
        }
        Ok(a[1])
    }),
    native("%mark-dice", 3, 3, mark_dice),
    native("%warn", 1, 1, |rt, a| {
        let message = rt.text(a[0])?;
        let table = rt.table();
        table.record.warning = (table.mode == Mode::Recorded).then_some(message);
        Ok(Word::UNSPECIFIED)
    }),
    native("%checkpoint", 0, 0, checkpoint),
    native("%reject", 1, 1, reject),
    native("%end-call", 1, 1, end_call),
];

fn mark_dice(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let (hit, miss) = (selector(rt, arguments[0])?, selector(rt, arguments[1])?);
    operate::mark(rt, (&hit, &miss), arguments[2])?;
    Ok(arguments[2])
}

/// How far a record had got.
#[derive(PartialEq, Hash)]
struct Checkpoint {
    entries: usize,
    labels: Vec<(Arc<str>, Value)>,
}

foreign!(Checkpoint, "checkpoint", None);

impl Checkpoint {
    fn size(&self) -> usize {
        size_of_val(&self.labels[..])
    }
}

fn checkpoint(rt: &mut Runtime, _: &[Word]) -> Res {
    let table = rt.table();
    if table.mode != Mode::Recorded {
        return Ok(Word::FALSE);
    }
    let checkpoint =
        Checkpoint { entries: table.record.entries.len(), labels: table.record.labels.clone() };
    rt.afford(4 * checkpoint.size())?;
    Ok(rt.heap.foreign(Arc::new(checkpoint)))
}

/// Strikes out what has been rolled since a checkpoint.
fn reject(rt: &mut Runtime, arguments: &[Word]) -> Res {
    if let Some(checkpoint) = rt.heap.as_foreign::<Checkpoint>(arguments[0]) {
        let record = &mut rt.table().record;
        let rejected = record.entries.iter().skip(checkpoint.entries);
        let dice: usize = rejected.map(|entry| 4 + entry.pool.dice.len()).sum();
        record.reject(checkpoint.entries..usize::MAX);
        record.labels.clone_from(&checkpoint.labels);
        rt.charge(dice / 16)?;
    }
    Ok(Word::UNSPECIFIED)
}

/// Notes that what has been rolled since a checkpoint was for one result of a procedure.
fn end_call(rt: &mut Runtime, arguments: &[Word]) -> Res {
    if let Some(checkpoint) = rt.heap.as_foreign::<Checkpoint>(arguments[0]) {
        let record = &mut rt.table().record;
        record.end_call(checkpoint.entries..record.entries.len(), &checkpoint.labels);
        Table::pay_for_record(rt)?;
    }
    Ok(Word::UNSPECIFIED)
}
