//! Raises arithmetic and tests.

use super::{Raiser, deep_enough, unknown, word};
use crate::base::error::{Result, Span};
use crate::notation::game_commands::procedure_name;
use crate::notation::lower::NAMES;
use crate::notation::lowering::COUNT;
use crate::notation::sense::pool::{Faces, Reading};
use crate::notation::sense::{Is, Sense, apply, is_comparison};
use crate::number::Number;
use crate::scheme::syntax::{Ident, Syntax};

impl<'a> Raiser<'a> {
    /// A condition, as 1 or 0.
    pub(super) fn test(&mut self, form: &'a Syntax) -> Result<Sense> {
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

    pub(super) fn arithmetic(
        &mut self,
        name: &str,
        operands: &'a [Syntax],
        form: &'a Syntax,
    ) -> Result<Sense> {
        let (span, zero) = (form.span, Sense::int(0));
        let is_count = |own: &Syntax| own.name() == Some(COUNT) || own.head() == Some("list-ref");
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
