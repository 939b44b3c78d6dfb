//! Scheme back to the sense of a roll. It knows the forms that lowering writes, and refuses any other.

mod numbers;
mod pools;

use std::sync::Arc;

use super::bounds::Mode;
use super::pool::{Pool, Reading, Source};
use super::{Is, Meant, Sense, Variable, apply};
use crate::base::error::{Error, ErrorKind, Result, Span};
use crate::base::limits::{deeper, too_deep};
use crate::notation::lowering::POOL;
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

    /// A count that can be taken not to be negative, given only a look.
    fn is_usual_count(&mut self, form: &'a Syntax) -> bool {
        self.weighted(0, |this| this.number(form))
            .is_ok_and(|own| own.bounds(Mode::Usual).is_natural())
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
