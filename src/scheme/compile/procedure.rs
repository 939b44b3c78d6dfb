//! Closures, and the named `let`s that need none.
//!
//! A procedure's code lies within that of the one around it, which jumps over it.

use super::{Compiler, Frame, Home, To};
use crate::base::error::{Error, Result, Span};
use crate::base::sorting::Arrange;
use crate::scheme::code::{ARGS, Op, Procedure, Reg, SELF};
use crate::scheme::ir::{Ir, Lambda, Var};

/// A step is one call or one turn of a loop; a long body counts for more.
fn cost(instructions: usize) -> u32 {
    (1 + instructions / 16) as u32
}

/// How many calls to `var` with `arity` arguments are the last thing that `body` does.
fn tail_calls(body: &Ir, var: Var, arity: usize, compiler: &Compiler<'_>) -> usize {
    let (mut pending, mut found) = (vec![body], 0);
    while let Some(ir) = pending.pop() {
        match ir {
            Ir::Call(items, _) => {
                found += usize::from(
                    matches!(items[0], Ir::Local(called, _) if called == var)
                        && items.len() == arity + 1,
                )
            }
            Ir::Cond(clauses, otherwise) => {
                pending.extend(clauses.iter().map(|clause| &clause.body).chain([&**otherwise]))
            }
            Ir::And(items) | Ir::Or(items) => pending.extend(items.last()),
            Ir::Block(block) => pending.push(&block.last),
            Ir::Tagged(_, form) => pending.push(form),
            Ir::Loop(inner, ..)
                if inner.own.is_some_and(|own| compiler.loops.get(&own) == Some(&true)) =>
            {
                pending.push(&inner.body)
            }
            _ => {}
        }
    }
    found
}

impl Compiler<'_> {
    /// Compiles a procedure's entry, then whatever `body` emits.
    pub(super) fn frame(
        &mut self,
        params: Reg,
        rest: bool,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let entry = self.emit(Op::Bottom);
        body(self)?;
        // A primitive that is given no arguments, or a call made in its place, needs a little room above.
        let size = u32::from(self.frame.size) + u32::from(ARGS);
        self.unit.code[entry] = Op::Enter {
            params,
            rest,
            has_deputy: false,
            size,
            cost: cost(self.unit.code.len() - entry - self.frame.inner),
        };
        self.unit.largest_frame = self.unit.largest_frame.max(size as usize);
        Ok(())
    }

    pub(super) fn lambda_body(&mut self, lambda: &Lambda) -> Result<()> {
        let start = self.unit.code.len();
        lambda.params.iter().try_for_each(|_| self.reserve().map(drop))?;
        self.frame(lambda.params.len() as Reg - Reg::from(lambda.rest), lambda.rest, |this| {
            (ARGS..)
                .zip(&lambda.params)
                .for_each(|(register, &param)| this.settle(param, register));
            if let Some(own) = lambda.own.filter(|&own| !this.vars[own].boxed()) {
                this.homes[own] = Home::Register(this.frame.depth, SELF);
            }
            this.expr(&lambda.body, To::Return)
        })?;
        let name = lambda.name.as_ref().map(|name| name.name().into());
        let parameters =
            lambda.params.iter().map(|&param| self.vars[param].ident.clone()).collect();
        self.unit.procedures.push(Procedure {
            code: start..self.unit.code.len(),
            name,
            parameters,
        });
        Ok(())
    }

    pub(super) fn closure(&mut self, lambda: &Lambda, to: To) -> Result<()> {
        let over = self.emit(Op::Jump { to: 0 });
        let inner = Frame { depth: self.frame.depth + 1, top: ARGS, ..Frame::default() };
        let outer = std::mem::replace(&mut self.frame, inner);
        self.lambda_body(lambda)?;
        let mut captures: Vec<_> =
            std::mem::replace(&mut self.frame, outer).captures.into_iter().collect();
        // Each closure on the way to a use copies the variable, so code could grow as width times depth.
        self.captured += captures.len();
        if self.captured > 1_000_000 {
            return Err(Error::limit(
                "over the limit of 1,000,000 variables captured by the procedures of one script",
            ));
        }
        self.frame.inner += self.unit.code.len() - over;
        self.land([over]);
        captures.arrange_by_key(|&(_, index)| index);
        let (b, n) = (self.frame.top, captures.len() as Reg);
        for (var, _) in captures {
            let next = self.frame.top;
            let held = self.slot(var)?;
            self.deliver(held, To::Register(next));
            self.frame.top = next;
            self.reserve()?;
        }
        self.produce(to, Span::NONE, |this, a| Op::Closure {
            a,
            b,
            n,
            to: over as i32 - this.unit.code.len() as i32,
        })
    }

    /// Whether a named `let` only ever calls itself as the last thing it does.
    fn is_loop(&mut self, lambda: &Lambda, own: Var) -> bool {
        if !self.loops.contains_key(&own) {
            // Inner ones are decided first: a call from one that stays a procedure is no tail call of ours.
            let inner: Vec<&Lambda> = lambda
                .body
                .walk()
                .filter_map(|ir| if let Ir::Loop(inner, ..) = ir { Some(&**inner) } else { None })
                .collect();
            for lambda in inner.into_iter().rev().chain([lambda]) {
                let Some(var) = lambda.own else { continue };
                let verdict = !self.vars[var].boxed()
                    && tail_calls(&lambda.body, var, lambda.params.len(), self)
                        == self.vars[var].uses;
                self.loops.insert(var, verdict);
            }
        }
        self.loops[&own]
    }

    pub(super) fn named_let(
        &mut self,
        lambda: &Lambda,
        inits: &[Ir],
        span: Span,
        to: To,
    ) -> Result<()> {
        if let Some(own) = lambda.own.filter(|&own| self.is_loop(lambda, own)) {
            let first = self.frame.top;
            self.arguments(inits)?;
            self.homes[own] = Home::Loop(self.unit.code.len(), first);
            (first..)
                .zip(&lambda.params)
                .for_each(|(register, &param)| self.settle(param, register));
            return self.expr(&lambda.body, to);
        }
        let cell = lambda
            .own
            .filter(|&own| self.vars[own].boxed())
            .map(|own| self.forward(own))
            .transpose()?;
        let a = self.reserve()?;
        self.nested(|this| this.closure(lambda, To::Register(a + 1)))?;
        let c = self.reserve()?;
        if let Some(b) = cell {
            self.emit(Op::SetBox { b, c });
        }
        self.finish_call(a, inits, span, to, true)
    }

    /// The next turn of a loop whose variables start at `first`.
    pub(super) fn repeat(&mut self, start: usize, first: Reg, operands: &[Ir]) -> Result<()> {
        let mut moves = Vec::new();
        for (index, (a, operand)) in (first..).zip(operands).enumerate() {
            if self.may_read(&operands[index + 1..], a) {
                moves.push((a, self.push(operand)?));
            } else {
                self.expr(operand, To::Register(a))?;
            }
        }
        moves.into_iter().for_each(|(a, b)| self.deliver(b, To::Register(a)));
        let length = self.unit.code.len() + 1 - start;
        self.emit(Op::Loop {
            top: first + operands.len() as Reg,
            cost: cost(length),
            to: -(length as i32),
        });
        Ok(())
    }

    /// Whether these expressions might use a register. Large ones are assumed to.
    fn may_read(&self, irs: &[Ir], register: Reg) -> bool {
        irs.iter().flat_map(Ir::walk).enumerate().any(|(seen, ir)| match ir {
            _ if seen > 64 => true,
            Ir::Local(var, _) | Ir::SetLocal(var, _) => {
                matches!(self.homes[*var], Home::Register(_, home) if home == register)
            }
            _ => false,
        })
    }
}
