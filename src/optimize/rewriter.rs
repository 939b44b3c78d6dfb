//! The pass over a program, outermost expression first.

use super::arithmetic::Arithmetic;
use super::fuse::{self, Need};
use super::independent::{self, MOST_NODES, Steady};
use super::kernel::Kernel;
use crate::base::error::Span;
use crate::base::limits::deeper;
use crate::scheme::builtins::{Code, Language};
use crate::scheme::ir::{Clause, Ir, Program, Var, VarInfo};
use crate::scheme::syntax::{Ident, Kind, Syntax};

pub(super) struct Rewriter<'a> {
    pub language: &'a Language,
    pub vars: &'a mut Vec<VarInfo>,
    pub steady: Option<Steady>,
    /// How many more nodes may be copied into second forms. It is 0 within a first form.
    pub copies: usize,
    /// How many variables are in scope, as far as exact odds would see them.
    pub visible: usize,
    depth: usize,
}

pub(super) fn choice(tests: Vec<Ir>, then: Ir, otherwise: Ir) -> Ir {
    Ir::Cond(vec![Clause { test: Ir::And(tests), bind: None, body: then }], Box::new(otherwise))
}

/// Outside the standard library, parts of a program get a second form, which only exact odds run.
pub(crate) fn rewrite(language: &Language, program: &mut Program, code: Code) {
    if code == Code::Script {
        super::remarks::separate(language, &mut program.body);
    }
    let may_pause = code != Code::Standard;
    let steady =
        (may_pause && !program.vars.is_empty()).then(|| Steady::of(language, &program.body));
    let copies = if may_pause { 50 * MOST_NODES } else { 0 };
    Rewriter { language, vars: &mut program.vars, steady, copies, visible: 0, depth: 0 }
        .expr(&mut program.body, true);
}

impl Rewriter<'_> {
    pub fn call(&self, name: &str, operands: Vec<Ir>, span: Span) -> Ir {
        Ir::CallBuiltin(self.language.known(name), operands, span)
    }

    /// Puts a new variable in the place of an expression, and gives its binding.
    pub fn hoist(&mut self, ir: &mut Ir) -> (Option<Var>, Ir) {
        self.vars.push(VarInfo {
            is_defined: false,
            ident: Ident::Builtin("t"),
            assigned: false,
            early: false,
            uses: 2,
        });
        let var = self.vars.len() - 1;
        (Some(var), std::mem::replace(ir, Ir::Local(var, Span::NONE)))
    }

    #[inline]
    pub fn expr(&mut self, ir: &mut Ir, is_last: bool) {
        if matches!(ir, Ir::Const(_) | Ir::Local(..) | Ir::Variable(..) | Ir::Global(..)) {
            return;
        }
        self.depth += 1;
        if self.depth.is_multiple_of(8) {
            deeper(|| self.compound(ir, is_last))
        } else {
            self.compound(ir, is_last)
        }
        self.depth -= 1;
    }

    fn operands(&mut self, ir: &mut Ir) {
        ir.each_child(|child| self.expr(child, false));
    }

    pub fn compound(&mut self, ir: &mut Ir, is_last: bool) {
        if !is_last && self.copies > 0 && self.visible > 0 && self.solve_separately(ir) {
            return;
        }
        let visible = self.visible;
        match ir {
            Ir::CallBuiltin(..) => self.standard_call(ir),
            Ir::Tagged(tag, form) => {
                self.expr(form, false);
                *ir = Kernel::Observation(*tag).call(vec![form.take()], Span::NONE);
            }
            Ir::Lambda(lambda) => {
                self.visible += lambda.params.len();
                self.expr(&mut lambda.body, true);
            }
            Ir::Loop(lambda, inits, _) => {
                inits.iter_mut().for_each(|init| self.expr(init, false));
                self.visible += lambda.params.len();
                self.expr(&mut lambda.body, true);
            }
            Ir::Block(block) => {
                let rolls = |steady: &Steady| {
                    let mut steps = block.steps.iter().take(32);
                    steps.any(|(_, value)| steady.rolls(self.language, value) > 0)
                };
                if self.copies > 0 && self.visible > 0 && self.steady.as_ref().is_some_and(rolls) {
                    independent::gather(block, self.vars);
                }
                for (var, value) in &mut block.steps {
                    self.expr(value, false);
                    self.visible += usize::from(var.is_some() && !matches!(value, Ir::Lambda(_)));
                }
                self.expr(&mut block.last, true);
            }
            Ir::Cond(clauses, otherwise) => {
                for clause in clauses {
                    self.expr(&mut clause.test, false);
                    self.expr(&mut clause.body, true);
                }
                self.expr(otherwise, true);
            }
            Ir::And(items) | Ir::Or(items) => {
                items.iter_mut().for_each(|item| self.expr(item, true))
            }
            _ => self.operands(ir),
        }
        self.visible = visible;
    }

    fn standard_call(&mut self, ir: &mut Ir) {
        let Ir::CallBuiltin(builtin, operands, span) = ir else { return };
        let (builtin, span, name) = (*builtin, *span, self.language.name(*builtin));
        match (name, &mut operands[..]) {
            ("+" | "-" | "*", _) => {}
            ("floor" | "truncate" | "whole", [inner]) => {
                let arithmetic =
                    if name == "floor" { Arithmetic::FloorDivide } else { Arithmetic::Quotient };
                // No fraction need be made only to be rounded.
                if let Ir::CallBuiltin(divide, operands, span) = inner
                    && (self.language.name(*divide), operands.len()) == ("/", 2)
                {
                    operands.push(Ir::Builtin(*divide));
                    *inner = Kernel::Arithmetic(arithmetic).call(std::mem::take(operands), *span);
                }
            }
            ("label", [_, _]) => {
                operands.insert(1, self.call("%pools-so-far", Vec::new(), span));
                *ir = self.call("%label", std::mem::take(operands), span);
            }
            ("%subtotal", [Ir::Const(Syntax { kind: Kind::String(label), .. }), value]) => {
                *ir = Kernel::Label(label.clone()).call(vec![value.take()], span);
            }
            (_, own) => {
                if let Some(arithmetic) = Arithmetic::named(name, own.len()) {
                    operands.push(Ir::Builtin(builtin));
                    *ir = Kernel::Arithmetic(arithmetic).call(std::mem::take(operands), span);
                } else {
                    own.last_mut().into_iter().for_each(|pool| self.nest(pool));
                    if (self.copies > 0 && self.solve_members_separately(ir, span))
                        || self.fuse(ir, span)
                    {
                        return;
                    }
                }
            }
        }
        self.operands(ir);
    }

    /// Turns `(let* ((p (roll 4 6)) (p (reroll 1 p))) p)` into `(reroll 1 (roll 4 6))`, which can be a chain.
    fn nest(&self, ir: &mut Ir) {
        let Ir::Block(block) = ir else { return };
        let is = |ir: Option<&Ir>, var: Option<Var>| matches!((ir, var), (Some(Ir::Local(used, _)), Some(var)) if *used == var && self.vars[var].uses == 1 && !self.vars[var].boxed());
        let follows = |pair: &[(Option<Var>, Ir)]| {
            let Some((pool, own)) = fuse::call(self.language, &pair[1].1)
                .and_then(|(_, operands, _)| operands.split_last())
            else {
                return false;
            };
            let written_out = |operand| fuse::known_selector(self.language, operand).is_some();
            fuse::is_step(self.language, &pair[1].1)
                && is(Some(pool), pair[0].0)
                && own.iter().all(written_out)
        };
        if block.steps.len() <= 16
            && block.steps.windows(2).all(follows)
            && is(Some(&block.last), block.steps.last().and_then(|step| step.0))
        {
            let link = |inner, mut outer| {
                if let Some(pool) = fuse::operands(&mut outer).last_mut() {
                    *pool = inner;
                }
                outer
            };
            let steps = block.steps.drain(..).map(|(_, step)| step);
            *ir = steps.reduce(link).unwrap_or_else(Ir::unspecified);
        }
    }

    /// Replaces a call by a chain, if it can. `(roll n sides)` is one only if `sides` turns out to be a number,
    /// so then the code tests that, and keeps the ordinary call for when it is not.
    fn fuse(&mut self, ir: &mut Ir, span: Span) -> bool {
        let Some((chain, operands)) = fuse::chain(self.language, ir) else { return false };
        let doubtful =
            operands.iter().any(|(_, need)| matches!(need, Need::Number | Need::PlainDie));
        let (mut arguments, mut bindings, mut tests) =
            (Vec::with_capacity(operands.len()), Vec::new(), Vec::new());
        for (operand, need) in operands {
            self.expr(operand, false);
            if let Need::Check(pick) = need {
                *operand = Kernel::Check(pick).call(vec![operand.take()], span);
            }
            if !doubtful {
                arguments.push(operand.take());
                continue;
            }
            bindings.push(self.hoist(operand));
            arguments.push(operand.clone());
            match need {
                Need::Number => tests.push(self.call("number?", vec![operand.clone()], span)),
                Need::PlainDie => tests.push(self.call(
                    "not",
                    vec![self.call("%caller", vec![operand.clone()], span)],
                    span,
                )),
                Need::Nothing | Need::Check(_) => {}
            }
        }
        let fused = Kernel::Chain(chain).call(arguments, span);
        *ir = if doubtful {
            Ir::block(bindings, choice(tests, fused, with_observations(ir.take())), false)
        } else {
            fused
        };
        true
    }
}

/// The calls of a chain whose operands have been taken out, with their tags made observations.
fn with_observations(mut ir: Ir) -> Ir {
    ir.each_child(|child| *child = with_observations(child.take()));
    if let Ir::Tagged(tag, form) = ir {
        Kernel::Observation(tag).call(vec![*form], Span::NONE)
    } else {
        ir
    }
}
