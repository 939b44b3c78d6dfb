//! Crits and fails.

use crate::dice::pool::{Pool, Shape};
use crate::dice::selector::Selector;
use crate::scheme::value::Value;

/// Whether a roll's d20 showed its best or its worst, or what its script has marked it as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Crit {
    /// Neither.
    None,
    /// The first pool of d20s kept one die, which shows 20.
    Crit,
    /// The first pool of d20s kept one die, which shows 1.
    Fail,
}

impl Crit {
    /// The name used in JSON: `"none"`, `"crit"` or `"fail"`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What a value means on a die of this pool. Roll20's `cs` and `cf` replace the usual tests.
    pub(super) fn of(pool: &Pool, value: i64) -> Crit {
        let [crit, fumble] = tests(pool);
        let is_one = value == 1 && matches!(pool.shape, Shape::Sides(_));
        if crit.map_or(pool.shape == Shape::Sides(value), |crit| crit.matches(value)) {
            Crit::Crit
        } else if fumble.map_or(is_one, |fumble| fumble.matches(value)) {
            Crit::Fail
        } else {
            Crit::None
        }
    }

    /// What a roll is, given the pools that count. The first of d20s decides, or else the first with `cs` or `cf`.
    /// A script whose `result` is a verdict has its own rules, and then only the faces that it has named count.
    #[inline]
    pub(super) fn among<'a>(pools: impl Iterator<Item = &'a Pool>, result: Option<&Value>) -> Crit {
        let (mut deciding, is_verdict) = (None, result.is_some_and(is_verdict));
        for pool in pools {
            if pool.shape == Shape::Sides(20) && !is_verdict {
                deciding = Some(pool);
                break;
            }
            deciding = deciding.or((has_tests(pool) && !pool.shape.is_deck()).then_some(pool));
        }
        let Some((pool, mut kept)) = deciding.map(|pool| (pool, pool.kept())) else {
            return Crit::None;
        };
        let only = kept.next().filter(|_| kept.next().is_none());
        let Some(value) = only else { return Crit::None };
        match tests(pool).map(|test| test.is_some_and(|test| test.matches(value))) {
            _ if !is_verdict => Crit::of(pool, value),
            [true, _] => Crit::Crit,
            [_, true] => Crit::Fail,
            _ => Crit::None,
        }
    }
}

/// Whether a result is a word, true or false, or has fields.
fn is_verdict(result: &Value) -> bool {
    result.as_i64().is_none()
        && (result.as_word().is_some()
            || result.as_bool().is_some()
            || result.as_fields().is_some())
}

pub(super) fn has_tests(pool: &Pool) -> bool {
    tests(pool) != [None, None]
}

/// The faces that a pool has been told are a crit, and a fail.
fn tests(pool: &Pool) -> [Option<&Selector>; 2] {
    pool.extra.as_ref().map_or([None, None], |extra| [extra.crit.as_ref(), extra.fumble.as_ref()])
}
