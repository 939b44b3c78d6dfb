//! Conditionals. A test compiles to jumps, and makes no boolean on the way.

use super::{Compiler, To, immediate};
use crate::base::error::{Result, Span};
use crate::scheme::code::{EQUAL, GREATER, LESS, Op, UNORDERED};
use crate::scheme::ir::{Clause, Ir};
use crate::scheme::word::Word;

/// Jumps that wait to be told where to go.
pub(super) type Jumps = smallvec::SmallVec<[usize; 4]>;

/// A standard predicate that has an instruction of its own.
#[derive(Clone, Copy)]
pub(super) enum Test {
    Not,
    Null,
    Pair,
    Number,
    Same,
    Compare(u8),
    CompareZero(u8),
}

pub(super) fn test_named(name: &str, operands: &[Ir]) -> Option<Test> {
    Some(match (name, operands) {
        ("not", [_]) => Test::Not,
        ("null?", [_]) => Test::Null,
        ("pair?", [_]) => Test::Pair,
        ("number?", [_]) => Test::Number,
        ("eq?", [_, _]) => Test::Same,
        ("eqv?" | "equal?", [_, Ir::Const(datum)]) if immediate(datum).is_some() => Test::Same,
        ("=", [_, _]) => Test::Compare(EQUAL),
        ("<", [_, _]) => Test::Compare(LESS),
        (">", [_, _]) => Test::Compare(GREATER),
        ("<=", [_, _]) => Test::Compare(LESS | EQUAL),
        (">=", [_, _]) => Test::Compare(GREATER | EQUAL),
        ("zero?", [_]) => Test::CompareZero(EQUAL),
        ("positive?", [_]) => Test::CompareZero(GREATER),
        ("negative?", [_]) => Test::CompareZero(LESS),
        _ => return None,
    })
}

impl Compiler<'_> {
    /// Points jumps at the next instruction.
    pub(super) fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.unit.code.len();
        for at in jumps {
            if let Some(to) = self.unit.code[at].target() {
                *to = (here - at - 1) as i32;
            }
        }
    }

    /// Jumps past the other branches, unless this one has returned.
    fn leave(&mut self, to: To, ends: &mut Jumps) {
        if to != To::Return {
            ends.push(self.emit(Op::Jump { to: 0 }));
        }
    }

    pub(super) fn cond(&mut self, clauses: &[Clause], otherwise: &Ir, to: To) -> Result<()> {
        let mut ends = Jumps::new();
        for Clause { test, bind, body } in clauses {
            let mut next = Jumps::new();
            self.nested(|this| {
                match *bind {
                    Some(var) => {
                        let b = this.push(test)?;
                        this.settle(var, b);
                        next.push(this.emit(Op::JumpIs {
                            b,
                            when: true,
                            to: 0,
                            value: Word::FALSE,
                        }));
                    }
                    None => this.branch(test, false, &mut next)?,
                }
                this.expr(body, to)
            })?;
            self.leave(to, &mut ends);
            self.land(next);
        }
        self.expr(otherwise, to)?;
        self.land(ends);
        Ok(())
    }

    /// `or` if it `stops_on` true, and `and` if on false.
    pub(super) fn junction(&mut self, items: &[Ir], stops_on: bool, to: To) -> Result<()> {
        let Some((last, before)) = items.split_last() else {
            return self.constant(Word::bool(!stops_on), to);
        };
        let (mut stops, mut ends, b) = (Jumps::new(), Jumps::new(), self.frame.top);
        for item in before {
            if stops_on {
                self.expr(item, To::Register(b))?;
                stops.push(self.emit(Op::JumpIs { b, when: false, to: 0, value: Word::FALSE }));
            } else {
                self.branch(item, false, &mut stops)?;
            }
        }
        self.expr(last, to)?;
        self.leave(to, &mut ends);
        self.land(stops);
        if stops_on {
            self.deliver(b, to)
        } else {
            self.constant(Word::FALSE, to)?
        }
        self.land(ends);
        Ok(())
    }

    /// The value of a test, as a boolean.
    pub(super) fn boolean(
        &mut self,
        test: Test,
        operands: &[Ir],
        span: Span,
        to: To,
    ) -> Result<()> {
        let (mut no, mut ends) = (Jumps::new(), Jumps::new());
        self.nested(|this| this.test(test, operands, span, false, &mut no))?;
        self.constant(Word::TRUE, to)?;
        self.leave(to, &mut ends);
        self.land(no);
        self.constant(Word::FALSE, to)?;
        self.land(ends);
        Ok(())
    }

    /// Jumps if the truth of an expression is as `when` says, and otherwise goes on.
    fn branch(&mut self, ir: &Ir, when: bool, jumps: &mut Jumps) -> Result<()> {
        self.nested(|this| {
            if let Ir::CallBuiltin(builtin, operands, span) = ir
                && let Some(test) = test_named(this.language.name(*builtin), operands)
            {
                return this.test(test, operands, *span, when, jumps);
            }
            if let Ir::And(items) | Ir::Or(items) = ir
                && let Some((last, before)) = items.split_last()
            {
                let (stops_on, mut past) = (matches!(ir, Ir::Or(_)), Jumps::new());
                for item in before {
                    this.branch(item, stops_on, if stops_on == when { jumps } else { &mut past })?;
                }
                this.branch(last, when, jumps)?;
                this.land(past);
                return Ok(());
            }
            let b = this.operand(ir)?;
            jumps.push(this.emit(Op::JumpIs { b, when: !when, to: 0, value: Word::FALSE }));
            Ok(())
        })
    }

    fn test(
        &mut self,
        test: Test,
        operands: &[Ir],
        span: Span,
        when: bool,
        jumps: &mut Jumps,
    ) -> Result<()> {
        if let Test::Not = test {
            return self.branch(&operands[0], !when, jumps);
        }
        let (b, to) = (self.operand(&operands[0])?, 0);
        let known =
            if let Some(Ir::Const(datum)) = operands.get(1) { immediate(datum) } else { None };
        let mask =
            |mask: u8| if when { mask } else { !mask & (LESS | EQUAL | GREATER | UNORDERED) };
        let op = match (test, known) {
            (Test::Null, _) => Op::JumpIs { b, when, to, value: Word::NIL },
            (Test::Same, Some(value)) if matches!(&operands[1], Ir::Const(datum) if datum.number().is_some()) => {
                Op::JumpIsNumber { b, when, to, value }
            }
            (Test::Same, Some(value)) => Op::JumpIs { b, when, to, value },
            (Test::Same, None) => Op::JumpSame { b, c: self.operand(&operands[1])?, when, to },
            (Test::CompareZero(bits), _) => {
                Op::CompareInt { b, mask: mask(bits), to, value: Word::ZERO }
            }
            (Test::Compare(bits), Some(value)) if value.as_int().is_some() => {
                Op::CompareInt { b, mask: mask(bits), to, value }
            }
            (Test::Compare(bits), _) => {
                Op::Compare { b, c: self.operand(&operands[1])?, mask: mask(bits), to }
            }
            (Test::Number, _) => Op::JumpNumber { b, when, to },
            (Test::Pair | Test::Not, _) => Op::JumpPair { b, when, to },
        };
        jumps.push(self.emit_at(op, span));
        Ok(())
    }
}
