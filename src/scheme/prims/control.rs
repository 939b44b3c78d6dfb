//! Calls, multiple values, conditions, `eval` and the clock.
//!
//! These only signal the machine. `stdlib/control.scm` builds the rest of control on them.

use super::truth;
use crate::base::error::{Error, ErrorKind};
use crate::base::platform;
use crate::scheme::runtime::{HostFunction, MANY, Native, REGISTERS, Res, Runtime, Signal, native};
use crate::scheme::standard::FEATURES;
use crate::scheme::word::{CLOSURE, Class, Word};

pub(super) const TABLE: &[Native] = &[
    native("procedure?", 1, 1, |rt, a| {
        truth(
            a[0].is(CLOSURE)
                || a[0].as_native().is_some()
                || rt.heap.as_foreign::<HostFunction>(a[0]).is_some(),
        )
    }),
    native("apply", 2, MANY, apply),
    native("values", 0, MANY, |rt, a| {
        Ok(if let [only] = *a { only } else { rt.heap.object(Class::Values, a) })
    }),
    native("%values->list", 1, 1, values_to_list),
    native("%capture", 1, 1, |_, a| Err(Signal::Capture(a[0]).into())),
    native("%resume", 2, 2, |_, a| Err(Signal::Resume(a[0], a[1]).into())),
    native("%register", 1, 1, |rt, a| Ok(rt.registers[rt.index(a[0], REGISTERS)?])),
    native("%set-register!", 2, 2, |rt, a| {
        rt.registers[rt.index(a[0], REGISTERS)?] = a[1];
        Ok(Word::UNSPECIFIED)
    }),
    native("%same-lambda?", 2, 2, |rt, a| {
        truth(a.iter().all(|f| f.is(CLOSURE)) && rt.heap.word(a[0], 0) == rt.heap.word(a[1], 0))
    }),
    native("%expected", 2, 2, |rt, a| rt.text(a[0]).and_then(|what| Err(rt.expected(&what, a[1])))),
    native("raise", 1, 1, |_, a| Err(Signal::Raise(a[0]).into())),
    native("error", 1, MANY, |rt, a| {
        let irritants = rt.heap.list(&a[1..]);
        Err(Signal::Raise(rt.heap.object(Class::Condition, &[Word::FALSE, a[0], irritants])).into())
    }),
    native("error-object?", 1, 1, |rt, a| truth(condition(rt, a[0]).is_some())),
    native("error-object-message", 1, 1, |rt, a| condition_part(rt, a[0], 1)),
    native("error-object-irritants", 1, 1, |rt, a| condition_part(rt, a[0], 2)),
    native("read-error?", 1, 1, |rt, a| {
        Ok(condition(rt, a[0]).map_or(Word::FALSE, |parts| parts[0]))
    }),
    native("eval", 1, 2, |rt, a| Err(Signal::Eval(rt.export(a[0])?).into())),
    native("features", 0, 0, |rt, _| {
        rt.charge(FEATURES.len())?;
        let names = FEATURES.map(|name| rt.heap.symbol(name));
        Ok(rt.heap.list(&names))
    }),
    native("jiffies-per-second", 0, 0, |_, _| Ok(Word::int(1_000_000))),
    native("current-jiffy", 0, 0, |rt, _| {
        read_clock(rt)?;
        Ok(Word::int(platform::uptime().as_micros() as i64))
    }),
    native("current-second", 0, 0, |rt, _| {
        read_clock(rt)?;
        Ok(rt.heap.float(platform::since_epoch().as_secs_f64()))
    }),
];

fn apply(rt: &mut Runtime, args: &[Word]) -> Res {
    let last = args.len() - 1;
    let mut arguments = rt.items(args[last])?;
    arguments.splice(..0, args[1..last].iter().copied());
    rt.charge(2 + arguments.len() / 2)?;
    Err(Signal::Apply(args[0], arguments).into())
}

fn values_to_list(rt: &mut Runtime, args: &[Word]) -> Res {
    let Some(length) = rt.heap.length(args[0], Class::Values) else {
        return Ok(rt.heap.list(args));
    };
    rt.charge(length / 4)?;
    Ok((1..=length)
        .rev()
        .fold(Word::NIL, |list, index| rt.heap.cons(rt.heap.word(args[0], index), list)))
}

/// Whether it is a read error, its message, and its irritants.
fn condition(rt: &Runtime, value: Word) -> Option<&[Word]> {
    rt.heap.fields(value, Class::Condition)
}

fn condition_part(rt: &Runtime, value: Word, index: usize) -> Res {
    condition(rt, value)
        .map(|parts| parts[index])
        .ok_or_else(|| rt.expected("an error object", value))
}

fn read_clock(rt: &mut Runtime) -> Res<()> {
    if rt.pure {
        return Err(Error::new(ErrorKind::Unsupported, "the result depends on the clock").into());
    }
    Ok(rt.charge(2)?)
}
