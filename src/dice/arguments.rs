//! Reading the arguments of the dice primitives.

use std::sync::Arc;

use super::distribution::Distribution;
use super::group::Group;
use super::handle::is_pool;
use super::palette::{Palette, as_integer};
use super::pool::overflow;
use super::selector::{Clause, Comparison, Selector};
use super::shape::{Origin, Shape};
use super::table::AtTable;
use crate::base::error::{Error, Result};
use crate::base::limits::SIDES;
use crate::number::Number;
use crate::scheme::runtime::{Res, Runtime};
use crate::scheme::value::Value;
use crate::scheme::word::{PAIR, Word};

fn whole(n: Number, what: &str) -> Result<Number> {
    if !n.is_integer() {
        return Err(Error::value(format!("{what} must be a whole number, not {}", n.to_decimal())));
    }
    n.exact()
}

fn too_large() -> Error {
    Error::limit("over the limit of 10^18 for the sides or faces of a die")
}

/// A number of dice or of cards.
pub(crate) fn count(rt: &Runtime, count: Word) -> Res<usize> {
    match whole(rt.number(count)?, "the number of dice")? {
        n if n.sign().is_some_and(|sign| sign.is_lt()) => {
            Err(Error::value(format!("cannot roll {n} dice")).into())
        }
        Number::Int(n) => Ok(usize::try_from(n).unwrap_or(usize::MAX)),
        _ => Ok(usize::MAX),
    }
}

/// A value as a face. A whole number is exact there, however it was written.
pub(crate) fn face(value: Value) -> Result<Value> {
    match value.as_number().filter(Number::is_integer) {
        Some(n) => Some(Value::of_number(n.exact()?))
            .filter(|n| as_integer(n).is_some())
            .ok_or_else(too_large),
        None if value.as_number().is_some_and(|n| n.sign().is_none()) => {
            Err(Error::value("+nan.0 has no rank as a face"))
        }
        None => value
            .comparable()
            .map_err(|_| Error::value("a face must be a number, a symbol or other plain data")),
    }
}

/// A list of values, which will be sorted.
pub(super) fn values(rt: &mut Runtime, list: Word) -> Res<Vec<Value>> {
    let items = rt.items(list)?;
    rt.reserve(items.len() * 24)?;
    let values =
        items.into_iter().map(|item| Value::export(rt, item)).collect::<Result<Vec<_>>>()?;
    let other = |value: &&Value| value.as_i64().is_none();
    rt.afford(4 * values.iter().filter(other).map(Value::size).sum::<usize>())?;
    Ok(values)
}

pub(super) fn faces(rt: &mut Runtime, list: Word) -> Res<Vec<Value>> {
    Ok(values(rt, list)?.into_iter().map(face).collect::<Result<_>>()?)
}

/// A die with these faces.
pub(crate) fn listed(faces: &[Value]) -> Shape {
    let (palette, codes) = Palette::encode(faces);
    Shape::special(palette, Origin::Listed(codes.into()))
}

/// The arguments of `roll`.
pub(crate) fn dice(rt: &mut Runtime, dice: Word, sides: Word) -> Res<(usize, Shape)> {
    let count = count(rt, dice)?;
    let shape = if sides.is(PAIR) || sides == Word::NIL {
        let items = rt.items(sides)?;
        let is_plain = |n: &i64| n.unsigned_abs() <= SIDES as u64;
        match items.iter().map(|item| item.as_int().filter(is_plain)).collect() {
            Some(integers) => Shape::Faces(integers),
            None => listed(&faces(rt, sides)?),
        }
    } else if let Some(odds) = rt.heap.as_foreign::<Distribution>(sides) {
        rt.afford(4 * odds.size())?;
        rt.table().meet_weights(odds.is_rounded);
        odds.outcomes.iter().try_for_each(|(value, _)| face(value.clone()).map(drop))?;
        odds.die(odds.resolved(), Origin::Weighted)
    } else {
        match whole(rt.number(sides)?, "the number of sides")? {
            n if n.sign().is_some_and(|sign| sign.is_le()) => Shape::Sides(0),
            Number::Int(n @ ..=SIDES) => Shape::Sides(n),
            _ => return Err(too_large().into()),
        }
    };
    if count > 0 && shape.sides() == 0 {
        return Err(Error::value("a die needs at least one side").into());
    }
    Ok((count, shape))
}

pub(crate) fn group_of(rt: &mut Runtime, members: &[Word]) -> Res<Group> {
    let group = Group::new(members.iter().map(|&member| rt.number(member)).collect::<Res<_>>()?)?;
    rt.afford(group.size())?;
    Ok(group)
}

/// A group, a list of numbers or one number, as a group.
pub(crate) fn as_group(rt: &mut Runtime, value: Word) -> Res<Arc<Group>> {
    let group = match rt.heap.as_foreign::<Group>(value) {
        Some(group) => group,
        None if rt.heap.as_number(value).is_some() => Arc::new(group_of(rt, &[value])?),
        None if value.is(PAIR) || value == Word::NIL => {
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

/// How an operand becomes a selector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pick {
    Highest,
    Lowest,
    Compare(Comparison),
}

impl Pick {
    #[inline]
    pub fn selector<H: ?Sized>(self, rt: &Runtime<H>, operand: Word) -> Res<Selector> {
        Ok(Selector::from(match self {
            Pick::Highest => Clause::Highest(rt.natural(operand)?),
            Pick::Lowest => Clause::Lowest(rt.natural(operand)?),
            Pick::Compare(comparison) => Clause::Compare(comparison, rt.number(operand)?),
        }))
    }
}

/// A selector, a number to be equal to, a symbol or other face, a list of faces, or `#f` for no dice.
pub(super) fn selector(rt: &mut Runtime, value: Word) -> Res<Selector> {
    let is_face = value.is(PAIR)
        || value == Word::NIL
        || rt.heap.as_symbol(value).is_some()
        || rt.heap.as_chars(value).is_some();
    let selector = match (rt.heap.as_number(value), rt.heap.peek::<Selector>(value)) {
        (Some(n), _) => Clause::Compare(Comparison::Equal, n).into(),
        (_, Some(selector)) => selector.clone(),
        _ if value == Word::FALSE => Selector::default(),
        _ if is_face => Selector::of_face(face(Value::export(rt, value)?)?),
        _ => return Err(rt.expected("a number or a selector such as (highest 1)", value)),
    };
    rt.afford(selector.clauses().len() * 64)?;
    Ok(selector)
}

/// A value for a die, or `open` for `#f`.
#[inline]
pub(crate) fn bound<H: ?Sized>(rt: &Runtime<H>, value: Word, open: i64) -> Res<i64> {
    match rt.heap.as_number(value) {
        None if value == Word::FALSE => Ok(open),
        Some(Number::Int(n)) => Ok(n),
        Some(Number::Big(_)) => Err(overflow().into()),
        _ => Err(rt.expected("a whole number", value)),
    }
}

/// Fails unless a value is a pool.
pub(super) fn pool(rt: &Runtime, value: Word) -> Res {
    if is_pool(&rt.heap, value) { Ok(value) } else { Err(rt.expected("a pool", value)) }
}
