//! Chains of operators.

use smallvec::SmallVec;

use super::{Forms, Lowering, Step};
use crate::error::{Error, Result};
use crate::notation::Dialect;
use crate::notation::ast::{Id, Op};

pub(super) fn is_comparison(name: &str) -> bool {
    matches!(name, "=" | "<" | ">" | "<=" | ">=")
}

/// The procedure for an operator, and whether it takes any number of operands.
fn procedure(op: Op, dialect: Dialect) -> (&'static str, bool) {
    match (op, dialect) {
        (Op::Add, _) => ("+", true),
        (Op::Multiply, _) => ("*", true),
        (Op::Subtract, Dialect::Isometry) => ("subtract-to-zero", false),
        (Op::Divide, Dialect::Isometry) => ("quotient-or-zero", false),
        (Op::Modulo, Dialect::Isometry) => ("remainder-or-zero", false),
        (Op::Subtract, _) => ("-", true),
        (Op::Divide, _) => ("/", false),
        (Op::FloorDivide, _) => ("floor-divide", false),
        (Op::Modulo, Dialect::D20) => ("floor-mod", false),
        (Op::Modulo, _) => ("truncate-mod", false),
        (Op::Power, _) => ("pow", false),
        (Op::Equal | Op::NotEqual, _) => ("=", false),
        (Op::Less, _) => ("<", false),
        (Op::Greater, _) => (">", false),
        (Op::AtMost, _) => ("<=", false),
        (Op::AtLeast, _) => (">=", false),
        (Op::Floor, _) => ("max", false),
        (Op::Ceiling, _) => ("min", false),
    }
}

impl<F: Forms> Lowering<'_, F> {
    pub(super) fn chain(&mut self, id: Id, like: Op) -> Result<F::Form> {
        let (ast, span) = (self.ast, self.ast[id].span);
        let (first, mut links) = ast.chain(id, like);
        if matches!(like, Op::Floor | Op::Ceiling) {
            links.sort_by_key(|(op, _)| *op == Op::Ceiling);
            if let Some(pair) = links.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(Error::syntax(
                    "a roll takes one `t` and one `T` at most",
                    ast[pair[1].1].span,
                ));
            }
        }
        let value = self.number(first)?;
        if let (name, true) = procedure(like, ast.dialect)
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
            && procedure(Op::Subtract, ast.dialect).1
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
            let ((name, any_number), span) = (procedure(op, ast.dialect), span.to(ast[right].span));
            self.fractional |= matches!(name, "/" | "pow");
            match steps.last_mut() {
                Some(step) if any_number && step.name == name => {
                    step.after.push(operand);
                    step.span = span;
                }
                _ => steps.push(Step { name, before: SmallVec::new(), after: vec![operand], span }),
            }
            if op == Op::NotEqual {
                steps.push(Step {
                    name: "-",
                    before: [self.int(1)].into_iter().collect(),
                    after: Vec::new(),
                    span,
                });
            }
        }
        Ok(self.pipeline(value, steps.into_iter(), false, span))
    }
}
