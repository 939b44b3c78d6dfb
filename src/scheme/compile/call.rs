//! Calls, and the standard procedures that are instructions.

use super::branch::test_named;
use super::{Compiler, Home, To};
use crate::base::error::{Result, Span};
use crate::scheme::builtins::Meaning;
use crate::scheme::code::{Link, Op, Reg};
use crate::scheme::ir::{Builtin, Ir};
use crate::scheme::prims::numbers;
use crate::scheme::runtime::Native;
use crate::scheme::word::Word;

/// The standard procedures that end by calling another, and so must be tail calls themselves.
/// Others leave their caller's frame in place, so that an error in them can be placed there.
const TAIL_CALLING: [&str; 7] = [
    "apply",
    "call-with-values",
    "call/cc",
    "call-with-current-continuation",
    "%capture",
    "eval",
    "%guard",
];

/// Makes an instruction from its registers, and from whether more operands are to come.
type Binary = fn(Reg, Reg, Reg, bool) -> Op;

fn binary(name: &str, operands: usize) -> Option<Binary> {
    Some(match (name, operands) {
        ("+", 2..) => |a, b, c, is_partial| Op::Add { a, b, c, is_partial },
        ("-", 2..) => |a, b, c, is_partial| Op::Sub { a, b, c, is_partial },
        ("*", 2..) => |a, b, c, is_partial| Op::Mul { a, b, c, is_partial },
        ("quotient", 2) => |a, b, c, _| Op::Quotient { a, b, c },
        ("remainder", 2) => |a, b, c, _| Op::Remainder { a, b, c },
        ("modulo", 2) => |a, b, c, _| Op::Modulo { a, b, c },
        ("cons", 2) => |a, b, c, _| Op::Cons { a, b, c },
        ("vector-ref", 2) => |a, b, c, _| Op::VectorRef { a, b, c },
        ("%field", 2) => |a, b, c, _| Op::Field { a, b, c },
        _ => return None,
    })
}

impl Compiler<'_> {
    pub(super) fn call(
        &mut self,
        operator: &Ir,
        operands: &[Ir],
        span: Span,
        to: To,
    ) -> Result<()> {
        if let Ir::Local(var, _) = operator
            && let Home::Loop(start, first) = self.homes[*var]
        {
            return self.repeat(start, first, operands);
        }
        let a = self.reserve()?;
        let Ir::Global(key, _) = operator else {
            self.push(operator)?;
            return self.finish_call(a, operands, span, to, true);
        };
        self.reserve()?;
        let n = self.arguments(operands)?;
        let cell = self.link(Link::Cell(key.clone()));
        if to == To::Return {
            self.emit_at(Op::TailCallGlobal { a, n, cell }, span);
        } else {
            self.emit_at(Op::CallGlobal { a, n, cell }, span);
            self.deliver(a, to);
        }
        Ok(())
    }

    pub(super) fn arguments(&mut self, operands: &[Ir]) -> Result<Reg> {
        operands.iter().try_for_each(|operand| self.push(operand).map(drop))?;
        Ok(operands.len() as Reg)
    }

    /// Calls the procedure in the register after `a`.
    pub(super) fn finish_call(
        &mut self,
        a: Reg,
        operands: &[Ir],
        span: Span,
        to: To,
        may_replace_frame: bool,
    ) -> Result<()> {
        let n = self.arguments(operands)?;
        if to == To::Return && may_replace_frame {
            self.emit_at(Op::TailCall { a, n }, span);
        } else {
            self.emit_at(Op::Call { a, n }, span);
            self.deliver(a, to);
        }
        Ok(())
    }

    pub(super) fn call_builtin(
        &mut self,
        builtin: Builtin,
        operands: &[Ir],
        span: Span,
        to: To,
    ) -> Result<()> {
        let name = self.language.name(builtin);
        if let Some(op) = binary(name, operands.len()) {
            return self.chain(name, op, operands, span, to);
        }
        if let Some(test) = test_named(name, operands) {
            return self.boolean(test, operands, span, to);
        }
        match (name, operands) {
            ("car" | "cdr" | "caar" | "cadr" | "cdar" | "cddr" | "caddr" | "cdddr", [pair]) => {
                let mut b = self.operand(pair)?;
                let (step, a) = (
                    |letter: u8, a, b| {
                        if letter == b'a' { Op::Car { a, b } } else { Op::Cdr { a, b } }
                    },
                    self.reserve()?,
                );
                for &letter in name.as_bytes()[2..name.len() - 1].iter().rev() {
                    self.emit_at(step(letter, a, b), span);
                    b = a;
                }
                return self.produce(to, span, |_, a| step(name.as_bytes()[1], a, b));
            }
            ("vector-set!" | "%set-field!", [object, place, value]) => {
                let (b, c, d) = (self.operand(object)?, self.operand(place)?, self.operand(value)?);
                self.emit_at(
                    if name == "vector-set!" {
                        Op::VectorSet { b, c, d }
                    } else {
                        Op::SetField { b, c, d }
                    },
                    span,
                );
                return self.constant(Word::UNSPECIFIED, to);
            }
            _ => {}
        }
        let tail_calling = to == To::Return && TAIL_CALLING.contains(&name);
        match self.language.meaning(builtin) {
            Meaning::Native(native)
                if !tail_calling && (native.least..=native.most).contains(&operands.len()) =>
            {
                self.native(native, operands, span, to)
            }
            _ => {
                let a = self.reserve()?;
                self.push(&Ir::Builtin(builtin))?;
                self.finish_call(a, operands, span, to, tail_calling || self.stdlib)
            }
        }
    }

    fn native(
        &mut self,
        native: &'static Native,
        operands: &[Ir],
        span: Span,
        to: To,
    ) -> Result<()> {
        let a = self.frame.top;
        // Two at a time, so that runs which pause with the same result so far are equal.
        let (first, rest) = operands.split_at(if matches!(native.name, "min" | "max") {
            operands.len().min(2)
        } else {
            operands.len()
        });
        let partial = if rest.is_empty() { native } else { numbers::partial_extreme(native) };
        let n = self.arguments(first)?;
        if native.keeps_integers && to == To::Return {
            self.emit(Op::ReturnInt { b: a });
        }
        self.emit_at(Op::Native { a, n, native: partial }, span);
        for (index, operand) in rest.iter().enumerate() {
            self.frame.top = a + 1;
            self.push(operand)?;
            let native = if index + 1 == rest.len() { native } else { partial };
            self.emit_at(Op::Native { a, n: 2, native }, span);
        }
        self.deliver(a, to);
        Ok(())
    }

    /// Combines operands from the left, one at a time.
    fn chain(&mut self, name: &str, op: Binary, operands: &[Ir], span: Span, to: To) -> Result<()> {
        let (so_far, mut b) = (self.frame.top, self.operand(&operands[0])?);
        for (index, operand) in operands.iter().enumerate().skip(1) {
            let step = match (name, operand.as_int()) {
                ("+", Some(n)) => Word::try_int(n),
                ("-", Some(n)) => n.checked_neg().and_then(Word::try_int),
                _ => None,
            };
            let c = if step.is_some() { 0 } else { self.operand(operand)? };
            let is_partial = index + 1 < operands.len();
            let make = |_: &mut Self, a| {
                step.map_or_else(
                    || op(a, b, c, is_partial),
                    |value| Op::AddInt { a, b, is_partial, value },
                )
            };
            if !is_partial {
                return self.produce(to, span, make);
            }
            self.produce(To::Register(so_far), span, make)?;
            self.frame.top = so_far;
            b = self.reserve()?;
        }
        Ok(())
    }
}
