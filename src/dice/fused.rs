//! One primitive in place of a whole chain such as `(total (keep-top 3 (roll 4 6)))`.
//!
//! No program can see the pools in between, so none is put in the heap. The
//! dice drawn and the result are those of the separate calls.

use smallvec::SmallVec;

use super::arguments::{bound, clause, dice};
use super::change::{Change, Reading};
use super::natives::{notation, read_pool};
use super::plan::{
    COUNT, DROP_BOTTOM, DROP_TOP, KEEP_BOTTOM, KEEP_TOP, LOWER_TO, MOST_OPERATIONS, PICKS,
    RAISE_TO, Simple, VERBS,
};
use super::question::Question;
use super::quick;
use super::selector::Selector;
use super::table::{Mode, Table};
use crate::error::Span;
use crate::scheme::ir::{Builtin, Ir};
use crate::scheme::language::Language;
use crate::scheme::runtime::{Res, Runtime, Signal};
use crate::scheme::syntax::{Kind, Syntax};
use crate::scheme::value::Value;

/// The byte for a call whose last operand is a pool, if it can be fused.
fn operation(language: &Language, name: &str, operands: &[Ir]) -> Option<u8> {
    let open = |ir: &Ir| matches!(ir, Ir::Const(Syntax { kind: Kind::Bool(false), .. }));
    let (verb, selector) = match (name, operands) {
        ("keep-top", [_, _]) => return Some(KEEP_TOP),
        ("keep-bottom", [_, _]) => return Some(KEEP_BOTTOM),
        ("drop-top", [_, _]) => return Some(DROP_TOP),
        ("drop-bottom", [_, _]) => return Some(DROP_BOTTOM),
        ("clamp", [_, high, _]) if open(high) => return Some(RAISE_TO),
        ("clamp", [low, _, _]) if open(low) => return Some(LOWER_TO),
        ("count", [selector, _]) => (COUNT, selector),
        (_, [selector, _]) => {
            ((VERBS.iter().position(|(own, _)| *own == name)? as u8 + 1) << 4, selector)
        }
        _ => return None,
    };
    match selector {
        Ir::CallBuiltin(pick, operands, _) if operands.len() == 1 => {
            Some(verb | PICKS.iter().position(|(own, _)| *own == language.name(*pick))? as u8)
        }
        _ => selector.as_int().map(|_| verb),
    }
}

/// The plan for a call to `total` or `count`, if all of it can be fused. If it has
/// at most one operation and its operands are small numbers, those too, packed.
fn plan<'a>(
    language: &Language,
    mut name: &'a str,
    mut operands: &'a [Ir],
) -> Option<(i64, Option<i64>)> {
    let (mut operations, mut tag, mut operand) = (0, 0, Some(0));
    for depth in 0.. {
        match (name, operands) {
            ("total", [_]) if depth == 0 => {}
            // With two unknown operands this may be `(roll text dialect)`, which has no pool to work on.
            ("roll", [count, sides])
                if operations == 0 || count.as_int().or(sides.as_int()).is_some() =>
            {
                let plan = operations << 16 | tag;
                let packed =
                    || Simple::new(plan, operand?, count.as_int()?, sides.as_int()?)?.pack();
                return Some((plan, packed()));
            }
            ("%note", [number, Ir::CallBuiltin(inner, ..)]) if language.name(*inner) == "roll" => {
                tag = number.as_int()?
            }
            _ if (name == "count") == (depth == 0)
                && operations < 1 << (8 * (MOST_OPERATIONS - 1)) =>
            {
                let byte = operation(language, name, operands)?;
                operand =
                    operands[usize::from(byte == LOWER_TO)].as_int().filter(|_| operations == 0);
                operations = operations << 8 | i64::from(byte);
            }
            _ => break,
        }
        let Ir::CallBuiltin(builtin, inner, _) = operands.last()? else { break };
        (name, operands) = (language.name(*builtin), inner);
    }
    None
}

/// The compiler's hook: rewrites the operands of a call, and gives the procedure that is then called.
pub(crate) fn fuse(language: &Language, builtin: Builtin, operands: &mut Vec<Ir>) -> Builtin {
    match language.name(builtin) {
        name @ ("total" | "count") if flatten(language, name, operands) => language.shortcut,
        "total" | "count" | "successes" | "apply" => {
            super::running::rewrite(language, builtin, operands)
        }
        _ => builtin,
    }
}

/// Makes the operands those of `%fused`, if it can: a plan, and then the rest in written order.
fn flatten(language: &Language, mut name: &'static str, flat: &mut Vec<Ir>) -> bool {
    let Some((plan, packed)) = plan(language, name, flat) else { return false };
    if let Some(packed) = packed {
        flat.truncate(1);
        flat[0] = Ir::int(packed);
        return true;
    }
    let mut operands = std::mem::replace(flat, vec![Ir::int(plan)]);
    while name != "roll" {
        let byte = operation(language, name, &operands);
        let Some(Ir::CallBuiltin(builtin, inner, _)) = operands.pop() else { break };
        match (byte, operands.into_iter().nth(usize::from(byte == Some(LOWER_TO)))) {
            (Some(_), Some(Ir::CallBuiltin(_, mut inner, _)))
                if name != "clamp" && !name.ends_with("-top") && !name.ends_with("-bottom") =>
            {
                flat.append(&mut inner)
            }
            (Some(_), Some(operand)) => flat.push(operand),
            _ => {}
        }
        (name, operands) = (language.name(builtin), inner);
        if name == "roll" {
            flat.append(&mut operands);
        }
    }
    true
}

pub(super) fn run(rt: &mut Runtime, arguments: &[Value]) -> Res {
    match Simple::of(arguments).and_then(|simple| quick::total(rt.host(), simple)) {
        Some((total, steps)) => Ok(rt.charge(steps.get() as usize - 1).map(|()| total)?),
        None => with_pool(rt, arguments),
    }
}

#[inline(never)]
fn with_pool(rt: &mut Runtime, arguments: &[Value]) -> Res {
    let [plan, operands @ .., count, sides] = arguments else {
        let Simple { plan, operand, count, sides } = Simple::unpack(arguments[0]);
        let [plan, operand, count, sides] = [plan, operand, count, sides].map(Value::int);
        return if plan.as_int() < Some(1 << 16) {
            with_pool(rt, &[plan, count, sides])
        } else {
            with_pool(rt, &[plan, operand, count, sides])
        };
    };
    if operands.is_empty() && rt.heap.as_chars(*count).is_some() {
        return Err(Box::new(Signal::Eval(Syntax::list(
            [Syntax::builtin("total"), notation(rt, &[*count, *sides])?],
            Span::NONE,
        ))));
    }
    let plan = plan.as_int().unwrap_or(0);
    let (count, shape) = dice(rt, *count, *sides)?;
    let (mut changes, mut reading) = (SmallVec::<[Change; 2]>::new(), Reading::Total);
    for (index, &operand) in operands.iter().rev().enumerate() {
        let byte = (plan >> (16 + 8 * index)) as u8;
        let selector = || clause(rt, PICKS[usize::from(byte & 15)].1, operand).map(Selector::from);
        match byte & 0xf0 {
            RAISE_TO => changes.push(Change::Clamp(bound(rt, operand, i64::MIN)?, i64::MAX)),
            LOWER_TO => changes.push(Change::Clamp(i64::MIN, bound(rt, operand, i64::MAX)?)),
            COUNT => reading = Reading::Score(selector()?, Selector::default()),
            verb => changes.push(Change::Select(VERBS[usize::from(verb >> 4) - 1].1, selector()?)),
        }
    }
    let mode = rt.host::<Table>().mode;
    if mode == Mode::Exploring {
        return Question::Outcomes {
            fresh: Some((count, shape)),
            changes: changes.into_vec(),
            reading: Some(reading),
        }
        .ask(Value::FALSE);
    }
    let pool = Table::metered(rt, |table| {
        let mut pool = table.roll(count, shape)?;
        for change in changes {
            pool.apply(change, table)?;
        }
        Ok(pool)
    })?;
    let value = read_pool(rt, reading, &pool)?;
    if mode == Mode::Traced {
        rt.host::<Table>().trace.open(pool, plan as u16);
    }
    Ok(value)
}
