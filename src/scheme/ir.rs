//! A program after macro expansion: the few core forms, with every name resolved.
//!
//! Clauses, bindings and sequences are vectors, so a long program is not a deep one.

use std::sync::Arc;

use super::syntax::{Ident, Kind, Syntax};
use crate::base::error::Span;
use crate::number::Number;

/// The number of a standard name in its [`Language`](super::builtins::Language).
pub(crate) type Builtin = u16;

/// The number of a local variable in its [`Program`].
pub(crate) type Var = usize;

/// The identity of a top-level variable: its name, then for any but the user's a NUL and its home.
pub(crate) type Key = Arc<str>;

pub(crate) fn key_name(key: &str) -> &str {
    key.bytes().position(|byte| byte == 0).map_or(key, |end| &key[..end])
}

pub(crate) struct Program {
    pub body: Ir,
    pub vars: Vec<VarInfo>,
}

#[derive(Clone)]
pub(crate) struct VarInfo {
    pub ident: Ident,
    pub assigned: bool,
    /// Mentioned before its definition, other than by its own procedure.
    pub early: bool,
    pub uses: usize,
    /// Whether a `define` made it.
    pub is_defined: bool,
}

impl VarInfo {
    /// Closures and continuations copy values, so a variable that changes lives in a cell.
    pub fn boxed(&self) -> bool {
        self.assigned || self.early
    }
}

#[derive(Clone)]
pub(crate) enum Ir {
    Const(Syntax),
    Local(Var, Span),
    Builtin(Builtin),
    Global(Key, Span),
    /// A name that the host is asked about first.
    Variable(Key, Span),
    /// The host's variable of this name if there is one, and otherwise the standard procedure.
    Fallback {
        key: Key,
        builtin: Builtin,
        span: Span,
    },
    SetLocal(Var, Box<Ir>),
    SetGlobal(Key, Box<Ir>, Span),
    Define(Key, Box<Ir>),
    Cond(Vec<Clause>, Box<Ir>),
    And(Vec<Ir>),
    Or(Vec<Ir>),
    Lambda(Box<Lambda>),
    Block(Box<Block>),
    /// A named `let`: its procedure, and the first arguments.
    Loop(Box<Lambda>, Vec<Ir>, Span),
    /// The operator, then the operands.
    Call(Vec<Ir>, Span),
    CallBuiltin(Builtin, Vec<Ir>, Span),
    /// A form that had this [tag](Syntax::tag). Unless the extension rewrites it, it is just the form.
    Tagged(u16, Box<Ir>),
    /// A call to a [kernel](super::extension::Extension::Kernel).
    Kernel(Kernel, Vec<Ir>, Span),
}

pub(crate) type Kernel = Arc<dyn std::any::Any + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Clause {
    pub test: Ir,
    /// Holds the value of the test within the body.
    pub bind: Option<Var>,
    pub body: Ir,
}

#[derive(Clone)]
pub(crate) struct Lambda {
    pub name: Option<Ident>,
    /// The local variable that is bound to this very procedure.
    pub own: Option<Var>,
    pub params: Vec<Var>,
    /// Whether the last parameter takes the remaining arguments.
    pub rest: bool,
    pub body: Ir,
}

/// Expressions in order, some of which define a variable, and then the result.
#[derive(Clone)]
pub(crate) struct Block {
    pub steps: Vec<(Option<Var>, Ir)>,
    pub last: Ir,
    /// As in `let`: the variables come into being together, after the last step.
    pub parallel: bool,
}

impl Ir {
    pub fn unspecified() -> Ir {
        Ir::Const(Kind::Unspecified.into())
    }

    pub fn int(n: i64) -> Ir {
        Ir::Const(Syntax::int(n))
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Ir::Const(Syntax { kind: Kind::Number(Number::Int(n)), .. }) = self {
            Some(*n)
        } else {
            None
        }
    }

    pub fn block(steps: Vec<(Option<Var>, Ir)>, last: Ir, parallel: bool) -> Ir {
        if steps.is_empty() { last } else { Ir::Block(Box::new(Block { steps, last, parallel })) }
    }

    pub fn sequence(mut forms: Vec<Ir>) -> Ir {
        let last = forms.pop().unwrap_or_else(Ir::unspecified);
        Ir::block(forms.into_iter().map(|form| (None, form)).collect(), last, false)
    }

    /// Leaves a constant in the place of this expression.
    pub fn take(&mut self) -> Ir {
        std::mem::replace(self, Ir::unspecified())
    }

    /// Visits the expressions directly inside this one, in the order that they can first run.
    #[inline]
    pub fn each_child(&mut self, mut visit: impl FnMut(&mut Ir)) {
        match self {
            Ir::Const(_)
            | Ir::Local(..)
            | Ir::Builtin(_)
            | Ir::Global(..)
            | Ir::Variable(..)
            | Ir::Fallback { .. } => {}
            Ir::SetLocal(_, value)
            | Ir::SetGlobal(_, value, _)
            | Ir::Define(_, value)
            | Ir::Tagged(_, value) => visit(value),
            Ir::Cond(clauses, last) => clauses
                .iter_mut()
                .flat_map(|c| [&mut c.test, &mut c.body])
                .chain([&mut **last])
                .for_each(visit),
            Ir::And(items)
            | Ir::Or(items)
            | Ir::Call(items, _)
            | Ir::CallBuiltin(_, items, _)
            | Ir::Kernel(_, items, _) => items.iter_mut().for_each(visit),
            Ir::Lambda(lambda) => visit(&mut lambda.body),
            Ir::Block(block) => block
                .steps
                .iter_mut()
                .map(|(_, step)| step)
                .chain([&mut block.last])
                .for_each(visit),
            Ir::Loop(lambda, inits, _) => {
                inits.iter_mut().chain([&mut lambda.body]).for_each(visit)
            }
        }
    }

    /// This expression and every one inside it, in no particular order.
    pub fn walk(&self) -> impl Iterator<Item = &Ir> {
        let mut pending = smallvec::SmallVec::<[&Ir; 16]>::from_elem(self, 1);
        std::iter::from_fn(move || {
            let ir = pending.pop()?;
            match ir {
                Ir::Const(_)
                | Ir::Local(..)
                | Ir::Builtin(_)
                | Ir::Global(..)
                | Ir::Variable(..)
                | Ir::Fallback { .. } => {}
                Ir::SetLocal(_, value)
                | Ir::SetGlobal(_, value, _)
                | Ir::Define(_, value)
                | Ir::Tagged(_, value) => pending.push(value),
                Ir::Cond(clauses, last) => {
                    pending.extend(clauses.iter().flat_map(|c| [&c.test, &c.body]).chain([&**last]))
                }
                Ir::And(items)
                | Ir::Or(items)
                | Ir::Call(items, _)
                | Ir::CallBuiltin(_, items, _)
                | Ir::Kernel(_, items, _) => pending.extend(items),
                Ir::Lambda(lambda) => pending.push(&lambda.body),
                Ir::Block(block) => {
                    pending.extend(block.steps.iter().map(|(_, step)| step).chain([&block.last]))
                }
                Ir::Loop(lambda, inits, _) => pending.extend(inits.iter().chain([&lambda.body])),
            }
            Some(ir)
        })
    }
}
