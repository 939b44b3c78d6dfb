//! One primitive in place of a whole chain such as `(total (keep-top 3 (roll 4 6)))`.
//!
//! No program can see the pools in between, so none is put in the heap. The
//! dice drawn and the result are those of the separate calls.

use smallvec::SmallVec;

use super::change::{Change, Reading};
use super::natives::{bound, clause, dice, notation, read_pool};
use super::plan::{
    COUNT, DROP_BOTTOM, DROP_TOP, KEEP_BOTTOM, KEEP_TOP, LOWER_TO, MOST_OPERATIONS, PICKS,
    RAISE_TO, Simple, VERBS,
};
use super::question::Question;
use super::selector::Selector;
use super::table::{Mode, Table};
use crate::error::Span;
use crate::scheme::ir::Ir;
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

/// The plan for a call to `total` or `count`, if all of it can be fused.
fn plan(language: &Language, call: &Ir) -> Option<i64> {
    let (mut ir, mut operations, mut tag) = (call, 0, 0);
    for depth in 0.. {
        let Ir::CallBuiltin(builtin, operands, _) = ir else { break };
        match (language.name(*builtin), &operands[..]) {
            ("total", [_]) if depth == 0 => {}
            ("%note", [number, Ir::CallBuiltin(inner, ..)]) if language.name(*inner) == "roll" => {
                tag = number.as_int()?
            }
            // With two unknown operands this may be `(roll text dialect)`, which has no pool to work on.
            ("roll", [count, sides])
                if operations == 0 || count.as_int().or(sides.as_int()).is_some() =>
            {
                return Some(operations << 16 | tag);
            }
            (name, _)
                if (name == "count") == (depth == 0)
                    && operations < 1 << (8 * (MOST_OPERATIONS - 1)) =>
            {
                operations = operations << 8 | i64::from(operation(language, name, operands)?);
            }
            _ => break,
        }
        ir = operands.last()?;
    }
    None
}

/// A whole call as one constant, if it has at most one operation and its operands are small numbers.
fn packed(plan: i64, call: &Ir) -> Option<i64> {
    fn operands(ir: &Ir) -> &[Ir] {
        if let Ir::CallBuiltin(_, operands, _) = ir { operands } else { &[] }
    }
    let (mut inside, mut operand) = (operands(call), 0);
    if plan >> 16 != 0 {
        // `count` is an operation itself, and `total` has one inside it.
        inside = if let [only] = inside { operands(only) } else { inside };
        let [written, _] = inside else { return None };
        operand = written.as_int().filter(|_| plan >> 24 == 0)?;
    }
    inside = operands(inside.last()?);
    let [count, sides] = (if plan as u16 == 0 { inside } else { operands(inside.last()?) }) else {
        return None;
    };
    Simple { plan, operand, count: count.as_int()?, sides: sides.as_int()? }.pack()
}

/// The compiler's hook: a call to `%fused` with a plan and the operands in written order, or the call as it was.
pub(crate) fn fuse(language: &Language, mut ir: Ir) -> Ir {
    let Ir::CallBuiltin(builtin, _, span) = ir else { return ir };
    let Some(plan) =
        matches!(language.name(builtin), "total" | "count").then(|| plan(language, &ir)).flatten()
    else {
        return ir;
    };
    let fused = language.known("%fused");
    if let (Some(packed), Ir::CallBuiltin(_, operands, _)) = (packed(plan, &ir), &mut ir) {
        operands.clear();
        operands.push(Ir::int(packed));
        return Ir::CallBuiltin(fused, std::mem::take(operands), span);
    }
    let mut flat = vec![Ir::int(plan)];
    while let Ir::CallBuiltin(builtin, mut operands, _) = ir {
        let name = language.name(builtin);
        if name == "roll" {
            flat.append(&mut operands);
            break;
        }
        let byte = operation(language, name, &operands);
        ir = operands.pop().unwrap_or_else(Ir::unspecified);
        match (byte, operands.into_iter().nth(usize::from(byte == Some(LOWER_TO)))) {
            (Some(_), Some(Ir::CallBuiltin(_, mut inner, _)))
                if name != "clamp" && !name.ends_with("-top") && !name.ends_with("-bottom") =>
            {
                flat.append(&mut inner)
            }
            (Some(_), Some(operand)) => flat.push(operand),
            _ => {}
        }
    }
    Ir::CallBuiltin(fused, flat, span)
}

pub(super) fn run(rt: &mut Runtime, arguments: &[Value]) -> Res {
    match rt.host.shortcut(arguments) {
        Some((total, steps)) => Ok(rt.charge(steps as usize).map(|()| total)?),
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
