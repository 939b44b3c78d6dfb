//! One primitive in place of a whole chain such as `(total (keep-top 3 (roll 4 6)))`.
//!
//! No program can see the pools in between, so none is put in the heap; and when
//! no trace is wanted, the commonest chains need no pool at all. The dice drawn
//! and the result are those of the separate calls.

use smallvec::SmallVec;

use super::change::{Change, Reading, Verb};
use super::natives::{Pick, bound, clause, dice, notation, read_pool};
use super::question::Question;
use super::selector::Selector;
use super::table::{Mode, Table};
use crate::error::{Result, Span};
use crate::scheme::code::{EQUAL, GREATER, LESS};
use crate::scheme::ir::Ir;
use crate::scheme::language::Language;
use crate::scheme::runtime::{Res, Runtime, Signal};
use crate::scheme::syntax::{Kind, Syntax};
use crate::scheme::value::Value;

// A plan is one integer: a tag in the low 16 bits, and then a byte for each
// operation, innermost first. The byte's high half is a verb, and its low half a pick.
const VERBS: [(&str, Verb); 8] = [
    ("keep", Verb::Keep),
    ("drop", Verb::Drop),
    ("reroll", Verb::Reroll),
    ("reroll-once", Verb::RerollOnce),
    ("explode", Verb::Explode),
    ("explode-once", Verb::ExplodeOnce),
    ("compound", Verb::Compound),
    ("penetrate", Verb::Penetrate),
];
const PICKS: [(&str, Pick); 7] = [
    ("", Pick::Compare(EQUAL)),
    ("highest", Pick::Highest),
    ("lowest", Pick::Lowest),
    ("above", Pick::Compare(GREATER)),
    ("below", Pick::Compare(LESS)),
    ("at-least", Pick::Compare(GREATER | EQUAL)),
    ("at-most", Pick::Compare(LESS | EQUAL)),
];
const KEEP_TOP: u8 = 0x11;
const KEEP_BOTTOM: u8 = 0x12;
const DROP_TOP: u8 = 0x21;
const DROP_BOTTOM: u8 = 0x22;
const EXPLODE_ON: u8 = 0x50;
const RAISE_TO: u8 = 0x90;
const LOWER_TO: u8 = 0xa0;
const COUNT: u8 = 0xb0;
const MOST_OPERATIONS: usize = 5;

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
        (_, [selector, _]) => ((VERBS.iter().position(|(own, _)| *own == name)? as u8 + 1) << 4, selector),
        _ => return None,
    };
    match selector {
        Ir::CallBuiltin(pick, operands, _) if operands.len() == 1 => Some(verb | PICKS.iter().position(|(own, _)| *own == language.name(*pick))? as u8),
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
            ("%note", [number, Ir::CallBuiltin(inner, ..)]) if language.name(*inner) == "roll" => tag = number.as_int()?,
            // With two unknown operands this may be `(roll text dialect)`, which has no pool to work on.
            ("roll", [count, sides]) if operations == 0 || count.as_int().or(sides.as_int()).is_some() => return Some(operations << 16 | tag),
            (name, _) if (name == "count") == (depth == 0) && operations < 1 << (8 * (MOST_OPERATIONS - 1)) => {
                operations = operations << 8 | i64::from(operation(language, name, operands)?);
            }
            _ => break,
        }
        ir = operands.last()?;
    }
    None
}

/// The compiler's hook: a call to `%fused` with a plan and the operands in written order, or the call as it was.
pub(crate) fn fuse(language: &Language, mut ir: Ir) -> Ir {
    let Ir::CallBuiltin(builtin, _, span) = ir else { return ir };
    let Some(plan) = matches!(language.name(builtin), "total" | "count").then(|| plan(language, &ir)).flatten() else { return ir };
    let mut flat = Vec::with_capacity(4);
    flat.push(Ir::int(plan));
    while let Ir::CallBuiltin(builtin, mut operands, _) = ir {
        let name = language.name(builtin);
        if name == "roll" {
            flat.append(&mut operands);
            break;
        }
        let byte = operation(language, name, &operands);
        ir = operands.pop().unwrap_or_else(Ir::unspecified);
        match (byte, operands.into_iter().nth(usize::from(byte == Some(LOWER_TO)))) {
            (Some(_), Some(Ir::CallBuiltin(_, mut inner, _))) if name != "clamp" && !name.ends_with("-top") && !name.ends_with("-bottom") => flat.append(&mut inner),
            (Some(_), Some(operand)) => flat.push(operand),
            _ => {}
        }
    }
    Ir::CallBuiltin(language.known("%fused"), flat, span)
}

pub(super) fn run(rt: &mut Runtime, arguments: &[Value]) -> Res {
    if let [plan, operands @ .., count, sides] = arguments
        && let (Some(count @ 1..=0xffff), Some(sides @ 1..=0xffff_ffff)) = (count.as_int(), sides.as_int())
        && let Some(Some(operand @ 0..)) = operands.iter().try_fold(Some(0), |_, only| (operands.len() == 1).then(|| only.as_int()))
    {
        let table = rt.host::<Table>();
        let (before, plan) = (table.dice_left, plan.as_int().unwrap_or(0));
        if table.mode == Mode::Plain
            && count as u64 <= before
            && let Some(total) = without_pool(table, (plan >> 16) as u8, operand, count as usize, sides)?
        {
            let (drawn, over) = (before - table.dice_left, total < 0);
            rt.charge(drawn as usize / 4)?;
            return if over { Err(rt.limits.too_many_dice().into()) } else { Ok(Value::int(total)) };
        }
    }
    with_pool(rt, arguments)
}

/// The total after at most one operation, if there is a way to it that keeps no dice. It is -1 if the dice run out.
#[inline(always)]
fn without_pool(table: &mut Table, operation: u8, operand: i64, count: usize, sides: i64) -> Result<Option<i64>> {
    let (source, mut sum) = (&mut table.source, 0);
    let total = match operation {
        0 => source.numbered(count, sides, |face| sum += face).map(|()| sum)?,
        KEEP_TOP | KEEP_BOTTOM | DROP_TOP | DROP_BOTTOM => {
            let picked = (operand as usize).min(count);
            let kept = if operation < DROP_TOP { picked } else { count - picked };
            let high = matches!(operation, KEEP_TOP | DROP_BOTTOM);
            if kept == 1 || kept + 1 == count {
                let (mut least, mut most) = (i64::MAX, 0);
                source.numbered(count, sides, |face| (sum, least, most) = (sum + face, least.min(face), most.max(face)))?;
                let (best, worst) = if high { (most, least) } else { (least, most) };
                if kept == 1 { best } else { sum - worst }
            } else {
                let faces = &mut table.scratch;
                faces.clear();
                source.numbered(count, sides, |face| faces.push(if high { -face } else { face }))?;
                if kept < count {
                    faces.select_nth_unstable(kept);
                }
                faces[..kept].iter().sum::<i64>().abs()
            }
        }
        EXPLODE_ON if sides > 1 => {
            let mut round = count;
            while round > 0 {
                let Some(left) = table.dice_left.checked_sub(round as u64) else { return Ok(Some(-1)) };
                table.dice_left = left;
                source.numbered(std::mem::take(&mut round), sides, |face| (sum, round) = (sum + face, round + usize::from(face == operand)))?;
            }
            return Ok(Some(sum));
        }
        RAISE_TO if operand <= sides => source.numbered(count, sides, |face| sum += face.max(operand)).map(|()| sum)?,
        LOWER_TO => source.numbered(count, sides, |face| sum += face.min(operand)).map(|()| sum)?,
        _ => return Ok(None),
    };
    table.dice_left -= count as u64;
    Ok(Some(total))
}

#[inline(never)]
fn with_pool(rt: &mut Runtime, arguments: &[Value]) -> Res {
    let [plan, operands @ .., count, sides] = arguments else { return Ok(Value::UNSPECIFIED) };
    if operands.is_empty() && rt.heap.as_chars(*count).is_some() {
        return Err(Box::new(Signal::Eval(Syntax::list([Syntax::builtin("total"), notation(rt, &[*count, *sides])?], Span::NONE))));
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
        return Question::Outcomes { fresh: Some((count, shape)), changes: changes.into_vec(), reading: Some(reading) }.ask(Value::FALSE);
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
