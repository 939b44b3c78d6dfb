//! Chains of operators.

use smallvec::SmallVec;

use super::meaning::Meaning;
use super::{Forms, Lowering, Step};
use crate::base::error::{Error, Result};
use crate::base::sorting::Arrange;
use crate::notation::ast::{Ast, Id, Kind, Op};

pub(crate) fn is_comparison(name: &str) -> bool {
    matches!(name, "=" | "!=" | "<" | ">" | "<=" | ">=")
}

/// The procedure for an operator, and whether it takes any number of operands.
pub(crate) fn procedure(op: Op, meaning: &Meaning) -> (&'static str, bool) {
    match op {
        Op::Add => ("+", true),
        Op::Multiply => ("*", true),
        Op::Subtract => (meaning.subtract, meaning.subtract == "-"),
        Op::Divide => (meaning.divide, false),
        Op::Modulo => (meaning.modulo, false),
        Op::FloorDivide => ("floor-divide", false),
        Op::Power => ("pow", false),
        Op::Equal => ("=", false),
        Op::NotEqual => ("!=", false),
        Op::Less => ("<", false),
        Op::Greater => (">", false),
        Op::AtMost => ("<=", false),
        Op::AtLeast => (">=", false),
        Op::And => ("both-nonzero", false),
        Op::Or => ("either-nonzero", false),
        Op::Floor => ("max", false),
        Op::Ceiling => ("min", false),
    }
}

/// Whether an operator gives 1 or 0.
fn gives_truth(op: Op) -> bool {
    use Op::{And, AtLeast, AtMost, Equal, Greater, Less, NotEqual, Or};
    matches!(op, And | Or | Equal | NotEqual | Less | Greater | AtMost | AtLeast)
}

/// Whether it makes no difference if a node is evaluated, given that its variables have values.
fn is_quiet(ast: &Ast, id: Id) -> bool {
    ast.walk(id).all(|id| match ast[id].kind {
        Kind::Binary(op, ..) => {
            gives_truth(op) || matches!(op, Op::Add | Op::Subtract | Op::Multiply)
        }
        Kind::Number(_) | Kind::Variable(_) | Kind::Round(_) | Kind::Signed(..) => true,
        _ => false,
    })
}

impl<F: Forms> Lowering<'_, F> {
    pub(super) fn chain(&mut self, id: Id, like: Op) -> Result<F::Form> {
        let (ast, span) = (self.ast, self.ast[id].span);
        let (first, mut links) = ast.chain(id, like);
        if matches!(like, Op::Floor | Op::Ceiling) {
            links.arrange_by_key(|(op, _)| *op == Op::Ceiling);
            if let Some(pair) = links.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(Error::syntax(
                    "a roll takes one `t` and one `T` at most",
                    ast[pair[1].1].span,
                ));
            }
        }
        let outer = (self.fractional, self.inexact);
        let value = self.number(first)?;
        if let (name, true) = procedure(like, self.meaning)
            && links.iter().all(|(op, _)| *op == like)
        {
            let mut operands = Vec::with_capacity(links.len() + 1);
            operands.push(value);
            for &(_, right) in &links {
                operands.push(self.number(right)?);
            }
            return Ok(self.call(name, operands, span));
        }
        // Where signs keep changing, one sum of signed terms reads better than a ladder.
        let turns = links.windows(2).filter(|pair| pair[0].0 != pair[1].0).count();
        let signed_sum = turns > 1
            && procedure(Op::Subtract, self.meaning).1
            && matches!(like, Op::Add | Op::Subtract);
        let mut steps: SmallVec<[Step<F::Form>; 2]> = SmallVec::new();
        for (mut op, right) in links {
            let mut operand = self.number(right)?;
            if signed_sum && op == Op::Subtract {
                let negated = ast.literal(right).and_then(i64::checked_neg).map(|n| self.int(n));
                (op, operand) = (
                    Op::Add,
                    negated.unwrap_or_else(|| self.call("-", [operand], ast[right].span)),
                );
            }
            let ((name, any_number), span) =
                (procedure(op, self.meaning), span.to(ast[right].span));
            self.fractional |= matches!(name, "/" | "pow");
            self.inexact |= name == "pow" && ast.literal(ast.bare(right)).is_none();
            match steps.last_mut() {
                Some(step) if any_number && step.name == name => {
                    step.after.push(operand);
                    step.span = span;
                }
                _ => steps.push(Step { name, before: SmallVec::new(), after: vec![operand], span }),
            }
        }
        if gives_truth(like) {
            (self.fractional, self.inexact) = outer;
        }
        Ok(self.pipeline(value, steps.into_iter(), false, span))
    }

    /// A node as a condition, which holds unless it is 0. A breakdown shows each number in it, so there it stays one.
    pub fn test(&mut self, id: Id) -> Result<F::Form> {
        let (ast, span) = (self.ast, self.ast[id].span);
        let outer = (self.fractional, self.inexact);
        let test = match ast[id].kind {
            Kind::Round(inner) => self.test(inner)?,
            Kind::Binary(op @ (Op::And | Op::Or), ..) => {
                let (first, links) = ast.chain(id, op);
                let parts = [first].into_iter().chain(links.iter().map(|&(_, part)| part));
                // Both sides are always evaluated, which shows only if the second rolls or can fail.
                if self.forms.is_for_breakdown()
                    || !links.iter().all(|&(_, part)| is_quiet(ast, part))
                {
                    return self.nonzero(id);
                }
                let tests = parts
                    .map(|part| self.nested(|this| this.test(part)))
                    .collect::<Result<Vec<_>>>()?;
                self.call(if op == Op::And { "and" } else { "or" }, tests, span)
            }
            Kind::Binary(op, left, right) if gives_truth(op) && !self.forms.is_for_breakdown() => {
                let operands = self.numbers(&[left, right])?;
                match procedure(op, self.meaning).0 {
                    "!=" => self.call("not", [self.call("=", operands, span)], span),
                    name => self.call(name, operands, span),
                }
            }
            _ => self.nonzero(id)?,
        };
        (self.fractional, self.inexact) = outer;
        Ok(test)
    }

    fn nonzero(&mut self, id: Id) -> Result<F::Form> {
        let (value, span) = (self.number(id)?, self.ast[id].span);
        Ok(self.call("not", [self.call("zero?", [value], span)], span))
    }
}
