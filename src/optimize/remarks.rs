//! Keeping labels, notes and marks out of the way of a run that makes no record.
//!
//! A procedure that has any gets a second body without them, and a test of whether there is a record.
//! What is worked out only for a note or a mark goes with it, unless that could draw dice or change anything.

use super::independent::MOST_NODES;
use super::kernel::Kernel;
use crate::base::error::Span;
use crate::base::limits::deeper;
use crate::scheme::builtins::Language;
use crate::scheme::ir::{Clause, Ir};
use crate::scheme::syntax::{Kind, Syntax};

/// Standard procedures that draw nothing, change nothing and call nothing.
const READERS: &str = "
    * + - / < <= = > >= above abs any-of append as-number assoc assq assv at-least at-most below cadr car cdr ceiling
    cons drop-bottom drop-top eq? equal? eqv? even? faces field floor highest join keep-bottom keep-top last length list
    list-ref list-tail longest-straight lowest max member memq memv min modulo negative? not null? number->string odd?
    pair? positive? quotient remainder result reverse round sets string-append string-join string=? symbol->string take
    top-face total zero?";
/// The same, but for calling the procedure that they are given.
const CALLERS: &str = "
    any append-map apply count drop every filter filter-map find fold for-each keep list-index map remove sort";

struct Stripper<'a> {
    language: &'a Language,
    /// How many more nodes may be copied.
    room: usize,
}

/// Gives each procedure and top-level form that needs one its second body.
pub(super) fn separate(language: &Language, program: &mut Ir) {
    let mut stripper = Stripper { language, room: 100 * MOST_NODES };
    if program.walk().any(|ir| matches!(stripper.name(ir), "label" | "note" | "mark")) {
        stripper.top_level(program);
    }
}

impl Stripper<'_> {
    /// The standard procedure that an expression calls, or nothing.
    fn name(&self, ir: &Ir) -> &'static str {
        if let Ir::CallBuiltin(builtin, ..) = ir { self.language.name(*builtin) } else { "" }
    }

    fn top_level(&mut self, ir: &mut Ir) {
        match ir {
            Ir::Block(block) if block.steps.iter().all(|(var, _)| var.is_none()) => {
                ir.each_child(|step| deeper(|| self.top_level(step)))
            }
            Ir::Define(_, value) => self.body(value),
            _ => self.body(ir),
        }
    }

    /// Sees to the procedures inside an expression, and says whether the rest of it has any remark.
    fn inner_procedures(&mut self, ir: &mut Ir) -> bool {
        if let Ir::Lambda(lambda) = ir {
            self.body(&mut lambda.body);
            return false;
        }
        let mut has_remark =
            matches!(self.name(ir), "label" | "note" | "mark") || self.is_idle_loop(ir);
        ir.each_child(|child| has_remark |= deeper(|| self.inner_procedures(child)));
        has_remark
    }

    fn is_idle_loop(&self, ir: &Ir) -> bool {
        self.name(ir) == "for-each" && self.only_remarks(ir)
    }

    fn body(&mut self, ir: &mut Ir) {
        if !self.inner_procedures(ir) {
            return;
        }
        self.room -= ir.walk().take(self.room).count();
        if self.room > 0 {
            let mut plain = ir.clone();
            self.strip(&mut plain);
            let test = Kernel::IsRecording.call(Vec::new(), Span::NONE);
            *ir = Ir::Cond(vec![Clause { test, bind: None, body: ir.take() }], Box::new(plain));
        }
    }

    fn strip(&self, ir: &mut Ir) {
        let name = self.name(ir);
        match ir {
            Ir::Lambda(_) => return,
            Ir::Block(block) => {
                block.steps.retain(|(var, step)| var.is_some() || !self.only_remarks(step))
            }
            Ir::CallBuiltin(_, operands, _) if name == "label" => {
                if let [Ir::Const(Syntax { kind: Kind::String(_) | Kind::Ident(_), .. }), value] =
                    &mut operands[..]
                {
                    *ir = value.take();
                    return deeper(|| self.strip(ir));
                }
            }
            _ if matches!(name, "note" | "mark") && self.only_remarks(ir) => {
                *ir = Ir::unspecified()
            }
            _ => {}
        }
        ir.each_child(|child| deeper(|| self.strip(child)));
    }

    /// Whether an expression makes a note or a mark, and has no other effect.
    fn only_remarks(&self, ir: &Ir) -> bool {
        let is_among = |names: &str, name| names.split_ascii_whitespace().any(|own| own == name);
        let is_written_out = |ir: &Ir| match ir {
            Ir::CallBuiltin(builtin, ..) => {
                matches!(
                    self.language.name(*builtin),
                    "above" | "below" | "at-least" | "at-most" | "any-of"
                )
            }
            _ => matches!(ir, Ir::Const(_) | Ir::Lambda(_) | Ir::Builtin(_)),
        };
        let mut has_remark = false;
        ir.walk().enumerate().all(|(seen, ir)| match (ir, self.name(ir)) {
            _ if seen > MOST_NODES => false,
            (Ir::CallBuiltin(_, operands, _), "note") if !operands.is_empty() => {
                has_remark = true;
                true
            }
            (Ir::CallBuiltin(_, operands, _), "mark") => {
                has_remark = true;
                matches!(&operands[..], [Ir::Const(kind)] if matches!(kind.name(), Some("crit" | "fail" | "none")))
            }
            (Ir::CallBuiltin(_, operands, _), "sort") => operands.iter().any(|own| matches!(own, Ir::Builtin(_) | Ir::Lambda(_))),
            (Ir::CallBuiltin(_, operands, _), name) => {
                is_among(READERS, name) || (is_among(CALLERS, name) && operands.first().is_some_and(is_written_out))
            }
            (Ir::Builtin(builtin), _) => is_among(READERS, self.language.name(*builtin)),
            (Ir::Kernel(kernel, ..), _) => matches!(kernel.downcast_ref(), Some(Kernel::IsRecording)),
            (Ir::Call(..) | Ir::Loop(..) | Ir::Fallback { .. }, _) => false,
            (Ir::Define(..) | Ir::SetGlobal(..) | Ir::SetLocal(..), _) => false,
            _ => true,
        }) && has_remark
    }
}
