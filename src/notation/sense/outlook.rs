//! What one step of a sense can come to, given its parts: a value within some bounds, or an error.

use super::bounds::{Bounds, Mode, applied};
use super::pool::{Reading, Source};
use super::{Is, Sense};
use crate::number::Number;

/// What a variable with no value holds in [`Mode::Usual`].
const USUAL: i64 = 10;

pub(super) fn bounds(is: &Is, mode: Mode) -> Bounds {
    match is {
        Is::Number(n) => Bounds::at(n),
        Is::Variable(own) => match (&own.value, mode) {
            (value, Mode::Usual) => Bounds::at(value.as_ref().unwrap_or(&Number::Int(USUAL))),
            (value, ..) => {
                let given = Bounds::at(value.as_ref().unwrap_or(&Number::Int(0)));
                let all = if own.is_natural && given.is_natural() {
                    Bounds::NATURAL
                } else {
                    Bounds::ANY
                };
                all.whole_if(given.is_whole)
            }
        },
        Is::Line(_, inner) | Is::Labelled(_, inner) => inner.bounds(mode).clone(),
        Is::Apply(name, operands) => {
            applied(name, &operands.iter().map(|own| own.bounds(mode)).collect::<Vec<_>>())
        }
        Is::Read(reading, pool) => {
            let (size, face) = pool.shape(pool.steps.len(), mode);
            match reading {
                Reading::Total | Reading::Dice => size.times(&face),
                Reading::Count(_, misses) => {
                    size.times(&Bounds::between(-i64::from(!misses.is_empty()), 1))
                }
                Reading::Each(worth) => size.times(worth.bounds(mode)),
                Reading::Matches(..) => Bounds::NATURAL,
                Reading::Places(places) => face.times(&Bounds::between(0, places.len() as i64)),
                Reading::Table => Bounds::ANY.whole_if(false),
            }
        }
        Is::Truth(is_true) => Bounds::at(&Number::Int(i64::from(*is_true))),
        Is::Call(..) | Is::Field(..) | Is::Text(_) | Is::Option(..) | Is::Die | Is::Shared(_) => {
            Bounds::ANY
        }
    }
}

/// Whether this step of a roll can be an error, even if its operands are none.
pub(super) fn may_fail(is: &Is) -> bool {
    let is_bad = |own: &Sense, least| !(own.sure().is_whole && own.sure().is_at_least(least));
    match is {
        Is::Apply("/" | "floor-mod" | "truncate-mod", operands) => {
            !operands[1].sure().is_never_zero()
        }
        Is::Apply("pow", operands) => is_bad(&operands[1], 0),
        Is::Apply("math-trunc" | "math-sign" | "math-clamp", _) => false,
        Is::Apply(name, _) => name.starts_with("math-"),
        Is::Read(_, pool) => {
            let is_odd_die = match &pool.source {
                Source::Dice(dice) => {
                    is_bad(&dice.count, 0) || dice.size().is_some_and(|size| is_bad(size, 1))
                }
                _ => false,
            };
            is_odd_die || pool.steps.iter().any(|step| step.may_fail())
        }
        Is::Call(..) | Is::Field(..) => true,
        _ => false,
    }
}
