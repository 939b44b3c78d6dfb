//! Counts that are put in as text, sign and all: with `@{n}` as -2, `@{n}d6` is `-2d6`, which subtracts.

use super::meaning::{Quantities, View};
use super::{COUNT, Forms, Lowering};
use crate::base::error::{Result, Span};
use crate::notation::ast::{Id, Kind, Op, Sides, Verb};

impl View<'_> {
    /// Whether it is plain from how a node is written that it is never negative.
    pub fn is_natural(self, id: Id) -> bool {
        self.ast.walk(id).all(|id| match &self.ast[id].kind {
            Kind::Number(n) => n.sign().is_some_and(|sign| sign.is_ge()),
            Kind::Binary(op, ..) => *op != Op::Subtract,
            Kind::Dice(_, sides) => matches!(sides, Sides::Number(_) | Sides::Percent),
            Kind::Modified(_, own) => {
                !matches!(own.head.verb, Verb::Failure | Verb::SubtractFailures | Verb::Margin)
            }
            Kind::Round(_) | Kind::Inline(_) | Kind::Labelled(..) | Kind::Group(_) => true,
            _ => self.is_rounded(id),
        })
    }

    /// The count that gives a term its sign, if it has one that could be negative.
    pub fn signed_count(self, mut id: Id) -> Option<Id> {
        let ast = self.ast;
        if self.meaning.quantities != Quantities::Forgiving {
            return None;
        }
        // A sign binds more loosely than a power, unless parentheses hold it in.
        let mut is_raised = false;
        if let Kind::Binary(Op::Power, base, _) = ast[id].kind {
            (id, is_raised) = (base, true);
        }
        loop {
            id = match ast[id].kind {
                Kind::Labelled(inner, _) | Kind::Modified(inner, _) => inner,
                Kind::Round(inner) | Kind::Named(_, inner) if !is_raised => inner,
                Kind::Dice(Some(count), _) | Kind::Table(count, _) => {
                    let is_bare = !matches!(ast[count].kind, Kind::Round(_) | Kind::Call(..));
                    return (is_bare && !self.is_natural(count)).then_some(count);
                }
                _ => return None,
            }
        }
    }
}

impl<F: Forms> Lowering<'_, F> {
    /// Lowers a term with its `count` made positive. `finish` gets that count as it was, and the term.
    pub fn with_signed_count(
        &mut self,
        count: Id,
        term: impl FnOnce(&mut Self) -> Result<F::Form>,
        finish: impl FnOnce(&Self, F::Form, F::Form) -> F::Form,
    ) -> Result<F::Form> {
        let (span, signed) = (self.ast[count].span, self.forms.builtin(COUNT));
        let value = self.number(count)?;
        self.stand_ins.push((count, self.call("abs", [signed.clone()], span)));
        self.unsigned.push(count);
        let term = term(self);
        self.unsigned.pop();
        self.stand_ins.pop();
        Ok(self.let_star([(COUNT, value)], finish(self, signed, term?), span))
    }

    /// A number with the sign of a count.
    pub fn signed_by(&self, count: F::Form, number: F::Form, span: Span) -> F::Form {
        self.call("*", [self.call("math-sign", [count], span), number], span)
    }
}
