//! Raises the calls that roll a pool, change it and read it.

use super::{DEPTH, Raiser, Value, as_number, unknown};
use crate::base::error::{Result, Span};
use crate::base::limits::too_deep;
use crate::notation::ast::{Pick, Verb};
use crate::notation::lowering::COUNT;
use crate::notation::sense::bounds::Mode;
use crate::notation::sense::pool::{BelowZero, Dice, Faces, Pool, Reading, Source, Step, Test};
use crate::notation::sense::{At, Is, Sense, apply};
use crate::number::Number;
use crate::scheme::syntax::{Kind, Syntax};

const PICKS: [(&str, &str, Pick); 7] = [
    ("above", ">", Pick::Above),
    ("below", "<", Pick::Below),
    ("at-least", ">=", Pick::AtLeast),
    ("at-most", "<=", Pick::AtMost),
    ("", "=", Pick::Equal),
    ("highest", "top", Pick::Highest),
    ("lowest", "bottom", Pick::Lowest),
];

fn pick(name: &str) -> Option<Pick> {
    PICKS.iter().find(|(selector, other, _)| name == *selector || name == *other).map(|own| own.2)
}

/// The procedures that change a pool. Those with three operands have a cap first.
const VERBS: [(&str, Verb); 16] = [
    ("keep", Verb::Keep),
    ("drop", Verb::Drop),
    ("reroll", Verb::Reroll),
    ("reroll-up-to", Verb::Reroll),
    ("reroll-once", Verb::RerollOnce),
    ("reroll-each", Verb::RerollOnce),
    ("explode", Verb::Explode),
    ("explode-up-to", Verb::Explode),
    ("explode-once", Verb::ExplodeOnce),
    ("explode-each", Verb::ExplodeEach),
    ("compound", Verb::Compound),
    ("penetrate", Verb::Penetrate),
    ("crit-on", Verb::Crit),
    ("fail-on", Verb::Fumble),
    ("sort-up", Verb::SortUp),
    ("sort-down", Verb::SortDown),
];

fn is_no(form: &Syntax) -> bool {
    matches!(form.kind, Kind::Bool(false))
}

/// The test of a die that a comparison of it, with other terms added, comes to.
fn solved(test: &Sense) -> Option<Test> {
    let Is::Apply(name, operands) = &test.is else { return None };
    let ([side, target], pick) = (&operands[..], pick(name)?) else { return None };
    let has_die = |own: &&Sense| own.walk().iter().any(|inner| inner.is == Is::Die);
    let (dice, others): (Vec<_>, Vec<_>) = side.summands().iter().partition(has_die);
    let amount = others.into_iter().fold(target.clone(), |amount, other| amount.minus(other));
    matches!(&dice[..], [only] if only.is == Is::Die && !has_die(&target))
        .then(|| Test::new(pick, amount))
}

impl<'a> Raiser<'a> {
    fn list(&mut self, form: &'a Syntax) -> Result<Vec<Sense>> {
        match self.call(form) {
            Some(("list", items)) => self.numbers(items),
            Some(("quote", [items]))
                if items
                    .items()
                    .is_some_and(|all| all.iter().all(|own| own.number().is_some())) =>
            {
                self.numbers(items.children())
            }
            _ => Err(unknown(form)),
        }
    }

    fn places(&mut self, form: &'a Syntax) -> Result<Vec<Sense>> {
        Ok(self.list(form)?.iter().map(|index| index.plus(&Sense::int(1))).collect())
    }

    fn pool(&mut self, form: &'a Syntax) -> Result<Pool> {
        match self.used(form)? {
            Value::Pool(pool) if pool.steps.len() < DEPTH => Ok(pool),
            Value::Pool(_) => Err(too_deep(DEPTH).at(form.span)),
            Value::Number(call) if matches!(call.bare().is, Is::Call(..) | Is::Field(..)) => {
                Ok(Pool::new(Source::Call(call), form.span))
            }
            _ => Err(unknown(form)),
        }
    }

    /// The body of a `lambda`, with a value for its one parameter.
    fn within<T>(
        &mut self,
        form: &'a Syntax,
        value: Value,
        work: fn(&mut Self, &'a Syntax) -> Result<T>,
    ) -> Result<T> {
        let Some(("lambda", [parameters, body])) = self.call(form) else {
            return Err(unknown(form));
        };
        let [name] = parameters.children() else { return Err(unknown(form)) };
        self.bound.push((name.name().unwrap_or_default(), value));
        let outer = std::mem::replace(&mut self.is_in_test, true);
        let result = work(self, body);
        self.is_in_test = outer;
        self.bound.pop();
        result
    }

    fn of_each_die(
        &mut self,
        form: &'a Syntax,
        work: fn(&mut Self, &'a Syntax) -> Result<Sense>,
    ) -> Result<Sense> {
        self.within(form, Value::Number(Sense::new(Is::Die, form.span)), work)
    }

    fn selector(&mut self, form: &'a Syntax, pool: &Pool) -> Result<Vec<Test>> {
        Ok(vec![match (self.call(form), form.name()) {
            _ if is_no(form) => return Ok(Vec::new()),
            (_, Some("even?")) => Test { pick: Pick::Even, amount: None },
            (_, Some("odd?")) => Test { pick: Pick::Odd, amount: None },
            (Some(("top-face", [])), _) => Test { pick: Pick::Equal, amount: pool.top() },
            (Some(("any-of", all)), _) => {
                return Ok(all
                    .iter()
                    .map(|own| self.selector(own, pool))
                    .collect::<Result<Vec<_>>>()?
                    .concat());
            }
            (Some((name, [amount])), _) if PICKS.iter().any(|own| own.0 == name) => {
                Test::new(pick(name).unwrap_or(Pick::Equal), self.number(amount)?)
            }
            _ => Test::new(Pick::Equal, self.number(form)?),
        }])
    }

    /// A count of hits less misses, either of which may be a procedure of a die.
    fn count(&mut self, selectors: &'a [Syntax], pool: &Pool, span: Span) -> Result<Reading> {
        let is_lambda = |form| matches!(self.call(form), Some(("lambda", _)));
        let mut sides = Vec::new();
        if !selectors.iter().all(is_lambda) {
            for form in selectors {
                sides.push(self.selector(form, pool)?);
            }
        } else {
            let tests = selectors
                .iter()
                .map(|form| self.of_each_die(form, Self::test))
                .collect::<Result<Vec<_>>>()?;
            let Some(all) = tests.iter().map(|own| Some(vec![solved(own)?])).collect() else {
                let signed = |(at, own): (usize, &Sense)| {
                    if at == 0 { own.clone() } else { own.with("-", &[]) }
                };
                return Ok(Reading::Each(apply(
                    "+",
                    tests.iter().enumerate().map(signed).collect(),
                    span,
                )));
            };
            sides = all;
        }
        let misses = sides.split_off(1).concat();
        Ok(Reading::Count(sides.concat(), misses))
    }

    pub(super) fn dice(
        &mut self,
        mut count: &'a Syntax,
        faces: &'a Syntax,
        may_be_none: bool,
    ) -> Result<Dice> {
        let mut below_zero = BelowZero::Fails;
        if let Some(("max", [zero, inner])) = self.call(count)
            && zero.number().is_some_and(|n| matches!(n, Number::Int(0)))
            && self.is_usual_count(inner)
        {
            (count, below_zero) = (inner, BelowZero::RollsNone);
        } else if count.walk().any(|own| own.name() == Some(COUNT)) {
            below_zero = BelowZero::Subtracts;
        }
        let count = self.number(count)?;
        let faces = match self.call(faces) {
            Some(("quote" | "list", _)) => Faces::Listed(self.list(faces)?),
            Some(("lambda", [none, body])) if none.items().is_some_and(<[_]>::is_empty) => {
                Faces::Rolled(match self.weighted(2, |this| this.used(body))? {
                    Value::Pool(pool) => pool.read(Reading::Total, body.span),
                    other => as_number(other, body)?,
                })
            }
            _ => Faces::Size(self.number(faces)?, may_be_none),
        };
        Ok(Dice { count, below_zero, faces })
    }

    /// A call that changes a pool, if this is one.
    pub(super) fn change(&mut self, name: &str, form: &'a Syntax) -> Result<Option<Pool>> {
        let (at, verb) =
            (At(form.span), VERBS.iter().find(|(own, _)| *own == name).map(|own| own.1));
        let is_change = verb.is_some()
            || ["keep-", "drop-", "clamp", "with-rerolls"].iter().any(|own| name.starts_with(own));
        let ([_, operands @ .., pool], true) = (form.children(), is_change) else {
            return Ok(None);
        };
        let mut pool = self.pool(pool)?;
        let keeps = if name.starts_with("keep") { Verb::Keep } else { Verb::Drop };
        let equal = |amount| Test::new(Pick::Equal, amount);
        match (name, verb, operands) {
            (_, Some(verb), []) => pool.steps.push(Step::new(verb, Vec::new(), at)),
            (_, Some(verb), [caps @ .., which]) => {
                let cap =
                    caps.iter().find(|cap| !is_no(cap)).map(|cap| self.number(cap)).transpose()?;
                pool.steps.push(Step { cap, ..Step::new(verb, self.selector(which, &pool)?, at) });
            }
            ("clamp" | "with-rerolls", _, [_, _]) => {
                let is_special = name != "clamp";
                let verbs = if is_special {
                    [Verb::Reroll, Verb::RerollOnce]
                } else {
                    [Verb::Minimum, Verb::Maximum]
                };
                for (verb, own) in verbs.into_iter().zip(operands).filter(|(_, own)| !is_no(own)) {
                    pool.steps.push(Step {
                        is_special,
                        ..Step::new(verb, self.selector(own, &pool)?, at)
                    });
                }
            }
            ("keep-indices", _, [indices]) => {
                pool.steps.push(Step::new(
                    Verb::KeepPlaces,
                    self.places(indices)?.into_iter().map(equal).collect(),
                    at,
                ));
            }
            (_, _, [end @ .., amount]) => {
                let pick = pick(end.first().and_then(Syntax::name).unwrap_or(&name[5..]))
                    .ok_or_else(|| unknown(form))?;
                let amount = self.number(amount)?;
                // Dropping one die of none changes nothing, and a keep that fails is left to do so where it is written.
                let mode = if keeps == Verb::Keep { Mode::Usual } else { Mode::Sure };
                let is_enough = amount.bounds(mode).is_up_to(&pool.shape(pool.steps.len(), mode).0)
                    || if keeps == Verb::Keep {
                        amount.has_variables
                    } else {
                        amount.sure().is_at_most(1)
                    };
                pool.steps.push(Step {
                    is_special: !end.is_empty() && !is_enough,
                    ..Step::by_rank(keeps, pick, amount, at)
                });
            }
            _ => return Err(unknown(form)),
        }
        Ok(Some(pool))
    }

    /// Keeps or drops across several pools, and gives what is left of each.
    pub(super) fn together(
        &mut self,
        change: &'a Syntax,
        pools: &'a [Syntax],
        span: Span,
    ) -> Result<Value> {
        let all = self.joined(pools, span)?;
        let changed = self.within(change, Value::Pool(all), Self::pool)?;
        if pools.len() == 1 {
            return Ok(Value::List(vec![Value::Pool(changed)]));
        }
        self.shared.push(changed.read(Reading::Dice, span));
        let part =
            |at| Value::Pool(Pool::new(Source::Shared(self.shared.len() - 1, Some(at)), span));
        Ok(Value::List((0..pools.len()).map(part).collect()))
    }

    pub(super) fn joined(&mut self, pools: &'a [Syntax], span: Span) -> Result<Pool> {
        if let [only] = pools {
            return self.pool(only);
        }
        let each = pools.iter().map(|own| Ok(self.pool(own)?.read(Reading::Dice, own.span)));
        Ok(Pool::new(Source::Joined(each.collect::<Result<_>>()?), span))
    }

    /// A call that makes a number of a pool, if this is one.
    pub(super) fn reading(
        &mut self,
        name: &str,
        operands: &'a [Syntax],
        span: Span,
    ) -> Result<Option<Sense>> {
        let names = [
            "total",
            "count",
            "successes",
            "total-by",
            "count-matches",
            "total-at-indices",
            "table-total",
        ];
        let ([operands @ .., pool], true) = (operands, names.contains(&name)) else {
            return Ok(None);
        };
        let pool = self.pool(pool)?;
        let reading = match (name, operands, &pool.source) {
            ("total", [], Source::Call(call)) if pool.steps.is_empty() => {
                return Ok(Some(call.clone()));
            }
            ("total", [], _) => Reading::Total,
            ("count", [_], _) | ("successes", [_, _], _) => self.count(operands, &pool, span)?,
            ("total-by", [worth], _) => Reading::Each(self.of_each_die(worth, Self::number)?),
            ("count-matches", [size, which], _) => {
                Reading::Matches(self.number(size)?, self.selector(which, &pool)?)
            }
            ("total-at-indices", [indices], _) => Reading::Places(self.places(indices)?),
            ("table-total", ..) => Reading::Table,
            _ => return Ok(None),
        };
        Ok(Some(pool.read(reading, span)))
    }
}
