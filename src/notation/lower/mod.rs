//! The tree to Scheme: the one definition of what a roll means.
//!
//! What it emits is short, and draws its dice in written order when arguments
//! are evaluated from left to right. Its depth follows only real nesting.

mod arithmetic;
mod forms;
mod pcgen;
mod pool;
mod roll20;

pub(crate) use self::forms::{Forms, Sexps};

use super::Dialect;
use super::ast::{Ast, Id, Kind, Node, Op};
use crate::error::{Error, Result, Span};
use crate::limits::deeper;
use crate::number::Number;

/// Every standard name that lowering can emit.
pub(crate) const NAMES: &str = "
    * + - / < <= = > >= above abs answer any-of at-least at-most below ceiling clamp compound count crit-on define
    drop drop-bottom drop-top explode explode-once fail-on floor floor-divide floor-mod group highest if join keep
    keep-bottom keep-exactly keep-indices keep-top label lambda lenient let* list list-ref lowest max min or
    penetrate pow quote quotient-or-zero remainder-or-zero reroll reroll-once result roll round-half-up
    sort-down sort-up string->number subtract-to-zero successes together top-face total truncate-mod whole
    with-rerolls";

/// The variable that holds the value so far in a long chain. No name in dice text can have a dot.
const SO_FAR: &str = "so.far";

/// The functions that every dialect with calls has: name, procedure, and the least and most arguments.
const FUNCTIONS: [(&str, &str, usize, usize); 7] = [
    ("min", "min", 1, usize::MAX),
    ("max", "max", 1, usize::MAX),
    ("pow", "pow", 2, 2),
    ("floor", "floor", 1, 1),
    ("ceil", "ceiling", 1, 1),
    ("round", "round-half-up", 1, 1),
    ("abs", "abs", 1, 1),
];

fn function(name: &str) -> Option<(&'static str, usize, usize)> {
    FUNCTIONS
        .iter()
        .find(|(own, ..)| own.eq_ignore_ascii_case(name))
        .map(|&(_, procedure, least, most)| (procedure, least, most))
}

fn is_users(name: &str, dialect: Dialect) -> bool {
    function(name).is_none() && !(dialect == Dialect::Pcgen && pcgen::is_function(name))
}

/// The variables and functions in a roll that its user must supply.
pub(crate) fn user_names(ast: &Ast) -> impl Iterator<Item = (&str, &Node)> {
    ast.nodes.iter().filter_map(|node| match &node.kind {
        Kind::Variable(name) => Some((&**name, node)),
        Kind::Call(name, _) if is_users(name, ast.dialect) => Some((&**name, node)),
        _ => None,
    })
}

/// The Scheme for a roll. If it is `lenient`, an error while rolling gives a warning and 0.
pub(crate) fn lower<F: Forms>(ast: &Ast, forms: &F, lenient: bool) -> Result<F::Form> {
    let mut lowering = Lowering {
        ast,
        forms,
        fractional: false,
        depth: 0,
        labels: Vec::new(),
        stand_ins: Vec::new(),
    };
    let (span, truncates) = (ast[ast.root].span, ast.dialect != Dialect::Roll20);
    let form = if lowering.is_users_call(ast.root) {
        // A script may answer with any value.
        let value = lowering.argument(ast.root)?;
        lowering.call(if truncates { "whole" } else { "result" }, [value], span)
    } else {
        let value = lowering.number(ast.root)?;
        if truncates && lowering.fractional { lowering.call("whole", [value], span) } else { value }
    };
    let constant = matches!(ast[ast.root].kind, Kind::Number(_) | Kind::Nothing);
    Ok(if lenient && !constant {
        lowering.call("lenient", [lowering.lambda([], form, span)], span)
    } else {
        form
    })
}

/// Finds the faults that are in a tree, and not in the dice that it rolls.
pub(crate) fn check(ast: &Ast) -> Result<()> {
    lower(ast, &forms::Nothing, false)
}

struct Lowering<'a, F: Forms> {
    ast: &'a Ast,
    forms: &'a F,
    /// Whether anything lowered so far might not be an exact whole number.
    fractional: bool,
    depth: usize,
    /// The labels around the node being lowered.
    labels: Vec<&'a str>,
    /// Nodes that have been lowered already, and what stands for each as a number.
    stand_ins: Vec<(Id, F::Form)>,
}

/// A procedure to apply to the value so far: its name, the arguments around that value, and its place.
struct Step<Form> {
    name: &'static str,
    before: smallvec::SmallVec<[Form; 2]>,
    after: Vec<Form>,
    span: Span,
}

impl<'a, F: Forms> Lowering<'a, F> {
    fn call(
        &self,
        name: &'static str,
        arguments: impl IntoIterator<Item = F::Form>,
        span: Span,
    ) -> F::Form {
        self.forms.list(std::iter::once(self.forms.builtin(name)).chain(arguments), span)
    }

    fn int(&self, n: i64) -> F::Form {
        self.forms.number(&Number::Int(n))
    }

    fn quoted(&self, numbers: impl IntoIterator<Item = i64>, span: Span) -> F::Form {
        self.call("quote", [self.forms.list(numbers.into_iter().map(|n| self.int(n)), span)], span)
    }

    fn lambda<const N: usize>(
        &self,
        params: [&'static str; N],
        body: F::Form,
        span: Span,
    ) -> F::Form {
        self.call(
            "lambda",
            [self.forms.list(params.map(|name| self.forms.builtin(name)), span), body],
            span,
        )
    }

    fn let_star(
        &self,
        bindings: impl IntoIterator<Item = (&'static str, F::Form)>,
        body: F::Form,
        span: Span,
    ) -> F::Form {
        let bindings = bindings
            .into_iter()
            .map(|(name, value)| self.forms.list([self.forms.builtin(name), value], span));
        self.call("let*", [self.forms.list(bindings, span), body], span)
    }

    #[inline]
    fn apply(&self, value: F::Form, mut step: Step<F::Form>) -> F::Form {
        // A list is made fastest from parts whose number is sure.
        let (name, span) = (step.name, step.span);
        let call = match step.before.len() {
            0 => self.call(name, std::iter::once(value).chain(step.after), span),
            1 if step.after.is_empty() => self.call(name, [step.before.remove(0), value], span),
            _ => self.call(name, step.before.into_iter().chain([value]).chain(step.after), span),
        };
        if arithmetic::is_comparison(name) {
            self.call("if", [call, self.int(1), self.int(0)], span)
        } else {
            call
        }
    }

    /// Applies steps in order: as nested calls, or one after another if that would be deep or out of order.
    fn pipeline(
        &self,
        first: F::Form,
        steps: impl ExactSizeIterator<Item = Step<F::Form>>,
        sequential: bool,
        span: Span,
    ) -> F::Form {
        if steps.len() <= 3 && !sequential {
            return steps.fold(first, |value, step| self.apply(value, step));
        }
        let so_far = || self.forms.builtin(SO_FAR);
        let values = std::iter::once(first).chain(steps.map(|step| self.apply(so_far(), step)));
        self.let_star(values.map(|value| (SO_FAR, value)), so_far(), span)
    }

    fn nested<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = if self.depth.is_multiple_of(8) { deeper(|| walk(self)) } else { walk(self) };
        self.depth -= 1;
        result
    }

    /// A node as a number.
    #[inline]
    fn number(&mut self, id: Id) -> Result<F::Form> {
        if let Kind::Number(n @ Number::Int(_)) = &self.ast[id].kind {
            return Ok(self.forms.number(n));
        }
        match self.stand_ins.iter().find(|(node, _)| *node == id) {
            Some((_, form)) => Ok(form.clone()),
            None => self.nested(|this| this.evaluate(id)),
        }
    }

    fn numbers(&mut self, ids: &[Id]) -> Result<Vec<F::Form>> {
        ids.iter().map(|&id| self.number(id)).collect()
    }

    fn evaluate(&mut self, id: Id) -> Result<F::Form> {
        let (ast, forms) = (self.ast, self.forms);
        let span = ast[id].span;
        Ok(match &ast[id].kind {
            Kind::Number(n) => {
                self.fractional |= !n.is_integer();
                forms.number(n)
            }
            Kind::Nothing => self.int(0),
            Kind::Variable(name) | Kind::Query(name, _) => {
                self.fractional = true;
                let value = match ast.default_of(id) {
                    Some(default) if !forms.answers_queries() => {
                        let default = self.number(default)?;
                        self.call(
                            "or",
                            [self.call("answer", [forms.string(name)], span), default],
                            span,
                        )
                    }
                    _ => forms.variable(name, span),
                };
                forms.watched(value, id)
            }
            Kind::Call(name, arguments) if !self.is_pool(id) => {
                self.function_call(id, name, arguments)?
            }
            Kind::Modified(..) if self.counts(id) || self.acts_on_single_dice(id) => {
                self.roll20_number(id)?
            }
            Kind::Dice(..) | Kind::Modified(..) | Kind::Call(..) => {
                let pool = self.collection(id)?.0;
                self.call("total", [pool], span)
            }
            Kind::Labelled(..) => self.labelled(id, |this, inner| Ok((this.number(inner)?, ())))?.0,
            Kind::Signed(..) => {
                let (inner, signs) = ast.signs(id);
                let value = self.number(inner)?;
                match ast.literal(id) {
                    Some(n) => self.int(n),
                    None if signs.iter().filter(|&&sign| sign == Op::Subtract).count() % 2 == 1 => {
                        self.call("-", [value], span)
                    }
                    None => value,
                }
            }
            Kind::Binary(op, ..) => self.chain(id, *op)?,
            Kind::Round(inner) | Kind::Inline(inner) => self.number(*inner)?,
            Kind::Set(items) | Kind::Group(items) => {
                let items = self.numbers(items)?;
                self.call("+", items, span)
            }
            Kind::Quoted(_) => {
                return Err(Error::syntax("a quoted roll belongs alone in roll(\"…\")", span));
            }
            Kind::List(_) | Kind::Places(_) => {
                return Err(Error::syntax("a list cannot stand for a number", span));
            }
        })
    }

    /// Lowers what a run of labels is on, and labels it.
    fn labelled<T>(
        &mut self,
        id: Id,
        lower: impl FnOnce(&mut Self, Id) -> Result<(F::Form, T)>,
    ) -> Result<(F::Form, T)> {
        let (inner, labels) = self.ast.labels(id);
        let (outer, span) = (self.labels.len(), self.ast[id].span);
        // A term within one of the same label is in its subtotal already.
        for label in labels.into_iter().map(str::trim) {
            if !self.labels.contains(&label) {
                self.labels.push(label);
            }
        }
        let (form, other) = lower(self, inner)?;
        let forms = self.forms;
        let labels = self.labels.split_off(outer).into_iter();
        let steps = labels.map(|label| Step {
            name: "label",
            before: [forms.string(label)].into_iter().collect(),
            after: Vec::new(),
            span,
        });
        Ok((self.pipeline(form, steps, false, span), other))
    }

    /// What is inside any parentheses and labels.
    fn bare(&self, mut id: Id) -> Id {
        while let Kind::Round(inner) | Kind::Labelled(inner, _) = self.ast[id].kind {
            id = inner;
        }
        id
    }

    fn is_users_call(&self, id: Id) -> bool {
        matches!(&self.ast[self.bare(id)].kind, Kind::Call(name, _) if is_users(name, self.ast.dialect))
    }

    /// A node as an argument of a script's: dice stay a pool, and another call's value stays what it is.
    fn argument(&mut self, id: Id) -> Result<F::Form> {
        if self.is_pool(id) || self.is_users_call(id) {
            Ok(self.collection(id)?.0)
        } else {
            self.number(id)
        }
    }

    fn users_call(&mut self, id: Id, name: &str, arguments: &[Id]) -> Result<F::Form> {
        self.fractional = true;
        let span = self.ast[id].span;
        let mut items = vec![self.forms.defined(&name.replace('_', "-"), span)];
        for &argument in arguments {
            items.push(self.argument(argument)?);
        }
        Ok(self.forms.watched(self.forms.list(items, span), id))
    }

    fn function_call(&mut self, id: Id, name: &str, arguments: &[Id]) -> Result<F::Form> {
        let span = self.ast[id].span;
        if is_users(name, self.ast.dialect) {
            let value = self.users_call(id, name, arguments)?;
            return Ok(self.call("total", [value], span));
        }
        let Some((procedure, least, most)) = function(name) else {
            return self.pcgen_call(id, name, arguments);
        };
        if !(least..=most).contains(&arguments.len()) {
            let wanted = if most > least {
                "at least one number"
            } else if least == 1 {
                "one number"
            } else {
                "two numbers"
            };
            return Err(Error::syntax(format!("`{name}` takes {wanted}"), span));
        }
        self.fractional |= procedure == "pow";
        let arguments = self.numbers(arguments)?;
        Ok(self.call(procedure, arguments, span))
    }
}
