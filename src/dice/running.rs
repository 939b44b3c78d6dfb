//! Running results in place of collections that are only made to be boiled down.
//!
//! For exact odds each order of a group's members or a list's items is a state
//! of its own. A running maximum, count or sum has few states, and the same result.

use std::sync::Arc;

use super::arguments::as_group;
use super::group::Group;
use crate::error::Span;
use crate::scheme::ir::{Builtin, Ir};
use crate::scheme::language::Language;
use crate::scheme::runtime::{Res, Runtime};
use crate::scheme::value::Value;

/// Fewer members gain nothing, and more would make deep code.
const MEMBERS: std::ops::RangeInclusive<usize> = 3..=64;

/// The operands and the place of a call to the standard procedure of this name.
fn call_to<'a>(language: &Language, name: &str, ir: &'a mut Ir) -> Option<(&'a mut Vec<Ir>, Span)> {
    match ir {
        Ir::CallBuiltin(builtin, operands, span) if language.name(*builtin) == name => {
            Some((operands, *span))
        }
        _ => None,
    }
}

/// A copy of a selector that compares with a written integer, and so judges each member alone.
fn comparison(language: &Language, ir: &Ir) -> Option<Ir> {
    let Ir::CallBuiltin(pick, operands, span) = ir else { return ir.as_int().map(Ir::int) };
    let ("above" | "below" | "at-least" | "at-most", [bound]) =
        (language.name(*pick), &operands[..])
    else {
        return None;
    };
    Some(Ir::CallBuiltin(*pick, vec![Ir::int(bound.as_int()?)], *span))
}

/// Rewrites a call if it can, and gives the procedure that is then called.
pub(super) fn rewrite(language: &Language, builtin: Builtin, operands: &mut Vec<Ir>) -> Builtin {
    let rewritten = match (language.name(builtin), operands.len()) {
        ("apply", 2) => applied_map(language, operands),
        ("total", 1) => narrowed(language, operands).map(|()| builtin),
        ("count", 2) | ("successes", 3) => narrowed(language, operands)
            .map(|()| builtin)
            .or_else(|| counted(language, builtin, operands)),
        _ => None,
    };
    rewritten.unwrap_or(builtin)
}

/// `(apply + (map f items))`
fn applied_map(language: &Language, operands: &mut Vec<Ir>) -> Option<Builtin> {
    let [Ir::Builtin(combine), list] = &mut operands[..] else { return None };
    let combines = matches!(language.name(*combine), "+" | "*" | "min" | "max");
    let (mapped, _) =
        call_to(language, "map", list).filter(|(map, _)| combines && map.len() == 2)?;
    let mapped = std::mem::take(mapped);
    operands.splice(1.., mapped);
    Some(language.known("%apply-map"))
}

/// `(count which (group a b c))` is the sum of the counts of each.
fn counted(language: &Language, count: Builtin, operands: &mut Vec<Ir>) -> Option<Builtin> {
    let (group, selectors) = operands.split_last_mut()?;
    let (members, span) = call_to(language, "group", group)?;
    if !MEMBERS.contains(&members.len()) {
        return None;
    }
    let copies = || selectors.iter().map(|ir| comparison(language, ir)).collect::<Option<Vec<_>>>();
    let tests = members.iter().map(|_| copies()).collect::<Option<Vec<_>>>()?;
    let count_of = |(mut operands, member): (Vec<Ir>, Ir)| {
        operands.push(Ir::CallBuiltin(language.known("group"), vec![member], span));
        Ir::CallBuiltin(count, operands, span)
    };
    *operands = tests.into_iter().zip(std::mem::take(members)).map(count_of).collect();
    Some(language.known("+"))
}

/// In `(keep-top k (group a b c))`, members that cannot be kept are let go as the group is made.
fn narrowed(language: &Language, operands: &mut [Ir]) -> Option<()> {
    let Ir::CallBuiltin(verb, inner, _) = operands.last_mut()? else { return None };
    let [picked, group] = &mut inner[..] else { return None };
    let (members, span) = call_to(language, "group", group)?;
    let most = match (language.name(*verb), picked.as_int()?) {
        _ if !MEMBERS.contains(&members.len()) => return None,
        ("keep-top", kept @ 1..) => kept,
        ("keep-bottom", kept @ 1..) => -kept,
        ("drop-top" | "drop-bottom", _) => members.len() as i64,
        _ => return None,
    };
    let empty = Ir::CallBuiltin(language.known("group"), Vec::new(), span);
    *group = std::mem::take(members).into_iter().fold(empty, |so_far, member| {
        let alone = Ir::CallBuiltin(language.known("group"), vec![member], span);
        Ir::CallBuiltin(language.known("%narrow"), vec![Ir::int(most), so_far, alone], span)
    });
    Some(())
}

/// Joins two groups, and keeps so many of the highest members, or of the lowest if that is negative.
pub(super) fn narrow(rt: &mut Runtime, arguments: &[Value]) -> Res {
    let most = arguments[0].as_int().unwrap_or(i64::MAX);
    let mut members = as_group(rt, arguments[1])?.members.clone();
    members.extend_from_slice(&as_group(rt, arguments[2])?.members);
    if members.len() as u64 > most.unsigned_abs() {
        let order = |a: &usize, b: &usize| {
            let order = Group::order(&members[*a].0, &members[*b].0);
            if most < 0 { order } else { order.reverse() }
        };
        // Of equal members this is the last, so the earlier ones stay.
        if let Some(worst) = (0..members.len()).max_by(order) {
            members.remove(worst);
        }
    }
    // A sum of floats depends on their order.
    if members.iter().all(|(member, _)| member.is_exact()) {
        members.sort_by(|a, b| Group::order(&a.0, &b.0));
    }
    let group = Group { members };
    rt.afford(group.size())?;
    Ok(rt.heap.foreign(Arc::new(group)))
}
