//! Reading the arguments of the dice primitives.

use std::sync::Arc;

use super::group::Group;
use super::plan::Pick;
use super::pool::{Shape, overflow};
use super::selector::{Clause, Selector};
use crate::error::Error;
use crate::limits::SIDES;
use crate::number::Number;
use crate::scheme::code::EQUAL;
use crate::scheme::runtime::{Res, Runtime};
use crate::scheme::value::{PAIR, Value};

/// The arguments of `roll`.
#[inline]
pub(super) fn dice(rt: &mut Runtime, count: Value, sides: Value) -> Res<(usize, Shape)> {
    match (count.as_int(), sides.as_int()) {
        (Some(count @ 0..=0xffff_ffff), Some(sides @ 1..=SIDES)) => {
            Ok((count as usize, Shape::Sides(sides)))
        }
        _ => unusual_dice(rt, count, sides),
    }
}

fn unusual_dice(rt: &mut Runtime, count: Value, sides: Value) -> Res<(usize, Shape)> {
    let whole = |n: Number, what: &str| {
        if !n.is_integer() {
            return Err(Error::value(format!(
                "{what} must be a whole number, not {}",
                n.to_decimal()
            )));
        }
        n.exact()
    };
    let count = match whole(rt.number(count)?, "the number of dice")? {
        n if n.sign().is_some_and(|sign| sign.is_lt()) => {
            return Err(Error::value(format!("cannot roll {n} dice")).into());
        }
        Number::Int(n) => usize::try_from(n).unwrap_or(usize::MAX),
        _ => usize::MAX,
    };
    let too_large =
        || Error::limit("over the limit of 10^18 for the sides or faces of a die").into();
    let shape = if sides.is(PAIR) || sides == Value::NIL {
        let faces =
            rt.items(sides)?.into_iter().map(|face| match whole(rt.number(face)?, "a face")? {
                Number::Int(face) if face.unsigned_abs() <= SIDES as u64 => Ok(face),
                _ => Err(too_large()),
            });
        Shape::Faces(faces.collect::<Res<_>>()?)
    } else {
        match whole(rt.number(sides)?, "the number of sides")? {
            n if n.sign().is_some_and(|sign| sign.is_le()) => Shape::Sides(0),
            Number::Int(n @ ..=SIDES) => Shape::Sides(n),
            _ => return Err(too_large()),
        }
    };
    if count > 0 && shape.sides() == 0 {
        return Err(Error::value("a die needs at least one side").into());
    }
    Ok((count, shape))
}

pub(super) fn group_of(rt: &mut Runtime, members: &[Value]) -> Res<Group> {
    let group = Group::new(members.iter().map(|&member| rt.number(member)).collect::<Res<_>>()?)?;
    rt.afford(group.size())?;
    Ok(group)
}

/// A group, a list of numbers or one number, as a group.
pub(super) fn as_group(rt: &mut Runtime, value: Value) -> Res<Arc<Group>> {
    let group = match rt.heap.as_foreign::<Group>(value) {
        Some(group) => group,
        None if rt.heap.as_number(value).is_some() => Arc::new(group_of(rt, &[value])?),
        None if value.is(PAIR) || value == Value::NIL => {
            let members = rt.items(value)?;
            Arc::new(group_of(rt, &members)?)
        }
        None => return Err(rt.expected("dice or a number", value)),
    };
    // Sorting compares fractions by multiplying them out.
    let cost = |member: &Number| {
        if let Number::Int(_) = member {
            2
        } else {
            64 + 16 * crate::number::product_cost(member.words(), member.words())
        }
    };
    rt.charge(group.members.iter().map(|(member, _)| cost(member)).sum())?;
    Ok(group)
}

#[inline]
pub(super) fn clause(rt: &Runtime, pick: Pick, operand: Value) -> Res<Clause> {
    Ok(match pick {
        Pick::Highest => Clause::Highest(rt.natural(operand)?),
        Pick::Lowest => Clause::Lowest(rt.natural(operand)?),
        Pick::Compare(mask) => Clause::Compare(mask, rt.number(operand)?),
    })
}

/// A selector, a number to be equal to, or `#f` for no dice.
pub(super) fn selector(rt: &mut Runtime, value: Value) -> Res<Selector> {
    let selector = match (rt.heap.as_number(value), rt.heap.as_foreign::<Selector>(value)) {
        (Some(n), _) => Clause::Compare(EQUAL, n).into(),
        (_, Some(selector)) => Selector::clone(&selector),
        _ if value == Value::FALSE => Selector::default(),
        _ => return Err(rt.expected("a number or a selector such as (highest 1)", value)),
    };
    rt.afford(selector.0.len() * 64)?;
    Ok(selector)
}

/// A list of values that dice show.
pub(super) fn integers(rt: &mut Runtime, list: Value) -> Res<Vec<i64>> {
    rt.items(list)?.into_iter().map(|value| bound(rt, value, 0)).collect()
}

/// A value for a die, or `open` for `#f`.
pub(super) fn bound(rt: &Runtime, value: Value, open: i64) -> Res<i64> {
    match rt.heap.as_number(value) {
        None if value == Value::FALSE => Ok(open),
        Some(Number::Int(n)) => Ok(n),
        Some(Number::Big(_)) => Err(overflow().into()),
        _ => Err(rt.expected("a whole number", value)),
    }
}
