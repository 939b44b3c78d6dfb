//! Scheme back to the sense of a roll. It knows the forms that lowering writes, and refuses any other.

use std::sync::Arc;

use super::bounds::Mode;
use super::pool::{BelowZero, Dice, Faces, Pool, Reading, Source, Step, Test};
use super::{At, Is, Meant, Sense, Variable, apply, is_comparison};
use crate::base::error::{Error, ErrorKind, Result, Span};
use crate::base::limits::{deeper, too_deep};
use crate::notation::ast::{Pick, Verb};
use crate::notation::game_commands::procedure_name;
use crate::notation::lower::NAMES;
use crate::notation::lowering::{COUNT, POOL};
use crate::number::Number;
use crate::scheme::syntax::{Ident, Kind, Syntax};

/// The most levels of a sense, and the most steps of a pool.
const DEPTH: usize = 200;

/// What is known of the names in a roll.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    pub value: &'a dyn Fn(&str) -> Option<Number>,
    /// Whether a script has given a name a meaning of its own.
    pub is_defined: &'a dyn Fn(&str) -> bool,
    /// Whether variables are taken never to be negative.
    pub are_natural: bool,
    /// Whether a query that has no answer stays one, and is not just its default.
    pub asks: bool,
    /// Where the roll mentions other lines of its sheet, and what each of those does.
    pub lines: &'a [(Span, Arc<str>, Sense)],
}

impl Known<'_> {
    pub const NOTHING: Known<'static> = Known {
        value: &|_| None,
        is_defined: &|_| false,
        are_natural: false,
        asks: false,
        lines: &[],
    };
}

#[derive(Clone)]
enum Value {
    Number(Sense),
    Pool(Pool),
    List(Vec<Value>),
    /// A number or a pool with dice in it that has a name. Its uses are counted under this number.
    Held(usize, Box<Value>),
}

struct Raiser<'a> {
    known: &'a Known<'a>,
    bound: Vec<(&'a str, Value)>,
    uses: Vec<usize>,
    /// The uses of each held value, if the roll has been gone through before.
    counted: Vec<usize>,
    /// What each use counts for: 0 where a value is only looked at, and 2 where it is used for each die.
    weight: usize,
    /// Whether the code at hand is a test of each die, in which no dice may be rolled.
    is_in_test: bool,
    shared: Vec<Sense>,
}

pub(crate) fn raise(form: &Syntax, known: &Known<'_>) -> Result<Meant> {
    let mut counted = Vec::new();
    loop {
        let (bound, uses, shared) = Default::default();
        let mut raiser =
            Raiser { known, bound, uses, counted, weight: 1, is_in_test: false, shared };
        let total = match raiser.used(form)? {
            Value::Pool(pool) => pool.read(Reading::Total, form.span),
            other => as_number(other, form)?,
        };
        if !raiser.counted.is_empty() || raiser.uses.iter().all(|&uses| uses < 2) {
            return Ok(Meant { total, shared: raiser.shared });
        }
        counted = raiser.uses;
    }
}

fn unknown(form: &Syntax) -> Error {
    Error::new(
        ErrorKind::Unsupported,
        "only dice and arithmetic can be converted or explained, and this is more",
    )
    .at(form.span)
}

fn as_number(value: Value, form: &Syntax) -> Result<Sense> {
    if let Value::Number(number) = value { Ok(number) } else { Err(unknown(form)) }
}

/// The name in a `'name` or a string.
fn word(form: &Syntax) -> Result<Arc<str>> {
    match (&form.kind, form.children()) {
        (Kind::String(text), _) => Ok(text.clone()),
        (_, [_, name]) => Ok(name.name().ok_or_else(|| unknown(form))?.replace('-', "_").into()),
        _ => Err(unknown(form)),
    }
}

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
    /// The standard name that a form starts with, and its operands.
    fn call(&self, form: &'a Syntax) -> Option<(&'a str, &'a [Syntax])> {
        let (head, operands) = form.items()?.split_first()?;
        match head.ident()? {
            Ident::Builtin(name) => Some((name, operands)),
            Ident::Symbol(name) if !(self.known.is_defined)(name) && self.find(name).is_none() => {
                Some((name, operands))
            }
            _ => None,
        }
    }

    fn find(&self, name: &str) -> Option<&Value> {
        self.bound.iter().rfind(|(own, _)| *own == name).map(|(_, value)| value)
    }

    fn hold(&mut self, value: Value) -> Value {
        let whole = match &value {
            Value::List(items) => {
                return Value::List(items.iter().map(|own| self.hold(own.clone())).collect());
            }
            Value::Number(number) if number.draws => number.clone(),
            Value::Pool(pool) => pool.clone().read(Reading::Dice, pool.at.0),
            _ => return value,
        };
        self.uses.push(0);
        if self.counted.get(self.uses.len() - 1).is_none_or(|&uses| uses < 2) {
            return Value::Held(self.uses.len() - 1, Box::new(value));
        }
        let (number, span) = (self.shared.len(), whole.span);
        self.shared.push(whole);
        let stand_in = match value {
            Value::Pool(_) => Value::Pool(Pool::new(Source::Shared(number, None), span)),
            _ => Value::Number(Sense::new(Is::Shared(number), span)),
        };
        Value::Held(self.uses.len() - 1, Box::new(stand_in))
    }

    fn used(&mut self, form: &'a Syntax) -> Result<Value> {
        Ok(match deeper(|| self.value(form))? {
            Value::Held(number, value) => {
                self.uses[number] += self.weight;
                *value
            }
            other => other,
        })
    }

    fn weighted<T>(&mut self, weight: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.weight, weight);
        let result = work(self);
        self.weight = outer;
        result
    }

    fn number(&mut self, form: &'a Syntax) -> Result<Sense> {
        as_number(self.used(form)?, form)
    }

    fn numbers(&mut self, forms: &'a [Syntax]) -> Result<Vec<Sense>> {
        forms.iter().map(|form| self.number(form)).collect()
    }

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

    /// A count that can be taken not to be negative, given only a look.
    fn is_usual_count(&mut self, form: &'a Syntax) -> bool {
        self.weighted(0, |this| this.number(form))
            .is_ok_and(|own| own.bounds(Mode::Usual).is_natural())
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

    /// A condition, as 1 or 0.
    fn test(&mut self, form: &'a Syntax) -> Result<Sense> {
        let (name, operands) = self.call(form).ok_or_else(|| unknown(form))?;
        let compare = |name, a: Sense, n| apply(name, vec![a, Sense::int(n)], form.span);
        Ok(match (name, operands) {
            ("zero?", [x]) => compare("=", self.number(x)?, 0),
            ("negative?", [x]) => compare("<", self.number(x)?, 0),
            ("even?" | "odd?", [x]) => compare(
                "=",
                self.number(x)?.with("floor-mod", &[&Sense::int(2)]),
                i64::from(name == "odd?"),
            ),
            ("not", [x]) => self.test(x)?.opposite(),
            ("and" | "or", [first, others @ ..]) => {
                let name = if name == "and" { "both-nonzero" } else { "either-nonzero" };
                let first = self.test(first)?;
                others.iter().try_fold(first, |all, own| {
                    deep_enough(apply(name, vec![all, self.test(own)?], form.span))
                })?
            }
            (_, [_, _]) if is_comparison(name) => {
                apply(standard(name, form)?, self.numbers(operands)?, form.span)
            }
            _ => return Err(unknown(form)),
        })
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

    fn dice(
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
    fn change(&mut self, name: &str, form: &'a Syntax) -> Result<Option<Pool>> {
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
    fn together(&mut self, change: &'a Syntax, pools: &'a [Syntax], span: Span) -> Result<Value> {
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

    fn joined(&mut self, pools: &'a [Syntax], span: Span) -> Result<Pool> {
        if let [only] = pools {
            return self.pool(only);
        }
        let each = pools.iter().map(|own| Ok(self.pool(own)?.read(Reading::Dice, own.span)));
        Ok(Pool::new(Source::Joined(each.collect::<Result<_>>()?), span))
    }

    fn argument(&mut self, form: &'a Syntax) -> Result<Sense> {
        let is = match (&form.kind, self.call(form)) {
            (Kind::Bool(is_true), _) => Is::Truth(*is_true),
            (Kind::String(text), _) => Is::Text(text.clone()),
            (_, Some(("by-name", [name, value]))) => Is::Option(word(name)?, self.argument(value)?),
            _ => match self.used(form)? {
                Value::Pool(pool) => return Ok(pool.read(Reading::Dice, form.span)),
                other => return as_number(other, form),
            },
        };
        Ok(Sense::new(is, form.span))
    }

    fn variable(&self, name: &str, default: Option<Sense>, span: Span) -> Sense {
        let (value, is_natural) = ((self.known.value)(name), self.known.are_natural);
        match default {
            Some(default) if value.is_none() && !self.known.asks => default,
            default => Sense::new(
                Is::Variable(Variable { name: name.into(), value, default, is_natural }),
                span,
            ),
        }
    }

    fn value(&mut self, form: &'a Syntax) -> Result<Value> {
        let span = form.span;
        let Some((name, operands)) = self.call(form) else {
            return Ok(Value::Number(match (&form.kind, form.children()) {
                (Kind::Number(n), _) => Sense::new(Is::Number(n.clone()), span),
                (Kind::Ident(Ident::Variable(name)), _) => self.variable(name, None, span),
                (Kind::Ident(ident), _) => match self.find(ident.name()) {
                    Some(value) => return Ok(value.clone()),
                    None => self.variable(ident.name(), None, span),
                },
                (_, [Syntax { kind: Kind::Ident(Ident::Defined(name)), .. }, arguments @ ..]) => {
                    let arguments =
                        arguments.iter().map(|own| self.argument(own)).collect::<Result<_>>()?;
                    Sense::new(Is::Call(name.replace('-', "_").into(), arguments), span)
                }
                _ => return Err(unknown(form)),
            }));
        };
        if let Some(pool) = self.change(name, form)? {
            return Ok(Value::Pool(pool));
        }
        let number = match (name, operands) {
            ("let" | "let*", [bindings, body])
                if name == "let*" || bindings.children().len() == 1 =>
            {
                let outer = self.bound.len();
                for binding in bindings.children() {
                    let [name, value] = binding.children() else { return Err(unknown(binding)) };
                    let value = self.used(value)?;
                    let held = self.hold(value);
                    self.bound.push((name.name().unwrap_or(POOL), held));
                }
                let value = self.value(body);
                self.bound.truncate(outer);
                return value;
            }
            ("list", items) => {
                return Ok(Value::List(
                    items.iter().map(|own| self.value(own)).collect::<Result<_>>()?,
                ));
            }
            ("append", [a, b]) => {
                let (Value::List(a), Value::List(b)) = (self.value(a)?, self.value(b)?) else {
                    return Err(unknown(form));
                };
                return Ok(Value::List([a, b].concat()));
            }
            ("list-ref", [list, index]) => {
                let (Value::List(items), Some(index)) =
                    (self.value(list)?, self.number(index)?.as_int())
                else {
                    return Err(unknown(form));
                };
                return items.into_iter().nth(index as usize).ok_or_else(|| unknown(form));
            }
            ("roll" | "roll-or-none", [count, faces]) if !self.is_in_test => {
                let dice = self.dice(count, faces, name != "roll")?;
                return Ok(Value::Pool(Pool::new(Source::Dice(dice), span)));
            }
            ("group", members) => {
                return Ok(Value::Pool(Pool::new(Source::Members(self.numbers(members)?), span)));
            }
            ("join", pools) => return self.joined(pools, span).map(Value::Pool),
            ("together", [change, pools @ ..]) => return self.together(change, pools, span),
            ("label", [label, inner]) => match self.used(inner)? {
                Value::Pool(mut pool) => {
                    pool.labels.push(word(label)?);
                    return Ok(Value::Pool(pool));
                }
                other => Sense::new(Is::Labelled(word(label)?, as_number(other, inner)?), span),
            },
            // Lowering has a branch for a count that is negative.
            ("if", [test, _, usual]) if matches!(test.children(), [Syntax { kind: Kind::Ident(Ident::Builtin("negative?")), .. }, count] if self.is_usual_count(count)) =>
            {
                return self.value(usual);
            }
            _ => self
                .reading(name, operands, span)?
                .map_or_else(|| self.arithmetic(name, operands, form), Ok)?,
        };
        deep_enough(self.with_lines(number)).map(Value::Number)
    }

    /// A call that makes a number of a pool, if this is one.
    fn reading(&mut self, name: &str, operands: &'a [Syntax], span: Span) -> Result<Option<Sense>> {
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

    fn arithmetic(
        &mut self,
        name: &str,
        operands: &'a [Syntax],
        form: &'a Syntax,
    ) -> Result<Sense> {
        let (span, zero) = (form.span, Sense::int(0));
        let is_count = |own: &Syntax| {
            own.name() == Some(COUNT)
                || own.children().first().and_then(Syntax::name) == Some("list-ref")
        };
        Ok(match (name, operands) {
            ("*", [sign, term]) if matches!(self.call(sign), Some(("math-sign", [count])) if is_count(count) && self.is_usual_count(count)) => {
                self.number(term)?
            }
            ("abs", [count]) if count.name() == Some(COUNT) && self.is_usual_count(count) => {
                self.number(count)?
            }
            ("exact-if-whole" | "result" | "as-number", [only]) => self.number(only)?,
            ("if", [test, yes, no]) => {
                choice(self.test(test)?, self.number(yes)?, self.number(no)?, span)
            }
            ("cond", [clauses @ .., last]) => {
                let [_, otherwise] = last.children() else { return Err(unknown(last)) };
                let otherwise = (last.children()[0].name() == Some("else"))
                    .then_some(otherwise)
                    .ok_or_else(|| unknown(last))?;
                clauses.iter().try_rfold(self.number(otherwise)?, |no, clause| {
                    let [test, yes] = clause.children() else { return Err(unknown(clause)) };
                    deep_enough(choice(self.test(test)?, self.number(yes)?, no, span))
                })?
            }
            ("or", [answer, default]) => {
                let Some(("answer", [prompt])) = self.call(answer) else {
                    return Err(unknown(form));
                };
                let default = self.number(default)?;
                self.variable(&word(prompt)?, Some(default), span)
            }
            ("field", [name, whole]) => {
                Sense::new(Is::Field(word(name)?, self.argument(whole)?), span)
            }
            ("run-command", [template, holes @ ..]) => {
                Sense::new(Is::Call(procedure_name(&word(template)?), self.numbers(holes)?), span)
            }
            _ => match (name, &self.numbers(operands)?[..]) {
                ("+", all) => {
                    apply("+", all.iter().filter(|own| !is_blank(own)).cloned().collect(), span)
                }
                ("-", [first, others @ ..]) if !others.is_empty() => {
                    let negated = others.iter().map(|own| own.with("-", &[]));
                    apply("+", [first.clone()].into_iter().chain(negated).collect(), span)
                }
                ("subtract-to-zero", [a, b]) => {
                    at_least_zero(apply("+", vec![a.clone(), b.with("-", &[])], span))
                }
                ("max", [least, total]) if *least == zero && self.known.are_natural => {
                    at_least_zero(total.clone())
                }
                ("whole", [x]) => apply("math-trunc", vec![x.clone()], span),
                ("expt", all @ [_, _]) => apply("pow", all.to_vec(), span),
                ("floor-divide", all @ [_, _]) => apply("/", all.to_vec(), span).with("floor", &[]),
                ("quotient" | "quotient-or-zero", all @ [_, b])
                    if name == "quotient" || b.sure().is_never_zero() =>
                {
                    apply("/", all.to_vec(), span).with("math-trunc", &[])
                }
                ("remainder-or-zero", all @ [_, b]) if b.sure().is_never_zero() => {
                    apply("truncate-mod", all.to_vec(), span)
                }
                ("*" | "min" | "max", all @ [_, ..])
                | (
                    "-" | "abs" | "floor" | "ceiling" | "round-half-up" | "exp" | "sin" | "cos"
                    | "tan" | "atan",
                    all @ [_],
                )
                | (
                    "/" | "pow" | "floor-mod" | "truncate-mod" | "quotient-or-zero"
                    | "remainder-or-zero" | "both-nonzero" | "either-nonzero",
                    all @ [_, _],
                ) => apply(standard(name, form)?, all.to_vec(), span),
                (_, all)
                    if name.starts_with("math-")
                        && matches!(form.children()[0].ident(), Some(Ident::Builtin(_))) =>
                {
                    apply(standard(name, form)?, all.to_vec(), span)
                }
                _ => return Err(unknown(form)),
            },
        })
    }

    /// A number, with the name of a line of its sheet for whatever came from that line and still does the same.
    fn with_lines(&self, mut number: Sense) -> Sense {
        for (span, name, line) in self.known.lines {
            let (own, wanted) = (number.summands(), line.summands());
            let is_it = |terms: &[Sense]| {
                terms == wanted
                    && (number.span == *span || terms.iter().any(|own| own.span == *span))
            };
            if let Some(at) = own.windows(wanted.len()).position(is_it) {
                let named = [Sense::new(Is::Line(name.clone(), line.clone()), *span)];
                number = apply(
                    "+",
                    [&own[..at], &named, &own[at + wanted.len()..]].concat(),
                    number.span,
                );
            }
        }
        number
    }
}

fn deep_enough(sense: Sense) -> Result<Sense> {
    if sense.depth > DEPTH { Err(too_deep(DEPTH).at(sense.span)) } else { Ok(sense) }
}

fn standard(name: &str, form: &Syntax) -> Result<&'static str> {
    NAMES.split_whitespace().find(|own| *own == name).ok_or_else(|| unknown(form))
}

/// Whether it is dice with no sides, which some macros add to a number to make it count as a die.
fn is_blank(sense: &Sense) -> bool {
    let Is::Read(Reading::Total, pool) = &sense.is else { return false };
    pool.steps.is_empty()
        && pool.dice().is_some_and(|dice| {
            dice.count.as_int().is_some()
                && matches!(&dice.faces, Faces::Size(size, true) if size.as_int() == Some(0))
        })
}

fn at_least_zero(x: Sense) -> Sense {
    if x.sure().is_natural() { x } else { x.with("max", &[&Sense::int(0)]) }
}

fn choice(test: Sense, yes: Sense, no: Sense, span: Span) -> Sense {
    match (&yes.is, &no.is) {
        (Is::Number(Number::Int(1)), Is::Number(Number::Int(0))) => test,
        (Is::Number(Number::Int(0)), Is::Number(Number::Int(1))) => test.opposite(),
        _ => apply("if", vec![test, yes, no], span),
    }
}
