//! Turning a failure into an error with a place and a call trace.

use super::Vm;
use crate::error::{Error, Span};
use crate::scheme::runtime::Host;
use crate::scheme::value::{Class, Value};
use crate::text::excerpt;

/// The most lines in a trace, and the most frames searched for them.
const LINES: usize = 8;
const FRAMES: usize = 10_000;

pub(super) fn arity(name: Option<&str>, least: usize, most: usize, given: usize) -> Error {
    let wanted = match most {
        usize::MAX => format!("at least {least}"),
        _ if most == least => least.to_string(),
        _ => format!("{least} to {most}"),
    };
    let name = name.map_or("this procedure".to_owned(), |name| format!("`{}`", excerpt(name)));
    Error::value(format!(
        "{name} takes {wanted} argument{}, and got {given}",
        if wanted.split(' ').next_back() == Some("1") { "" } else { "s" }
    ))
}

impl<H: Host> Vm<H> {
    /// The error for an object that was raised and that nothing caught.
    pub(super) fn uncaught(&self, object: Value) -> Error {
        let heap = &self.rt.heap;
        let Some(&[_, message, mut irritants]) = heap.fields(object, Class::Condition) else {
            return Error::value(format!("uncaught raise of {}", heap.sketch(object)));
        };
        let mut text = heap
            .as_chars(message)
            .map_or_else(|| heap.sketch(message), |chars| chars.iter().take(1000).collect());
        for _ in 0..LINES {
            let Some((irritant, rest)) = heap.pair(irritants) else { break };
            text = format!("{text} {}", heap.sketch(irritant));
            irritants = rest;
        }
        Error::value(text)
    }

    /// Points an error at the innermost expression that the user wrote.
    pub(super) fn place(&self, mut error: Error, slot: usize) -> Error {
        // A call that could not even begin is the fault of whoever made it.
        let refused = error.message().contains(", and got ")
            || error.message().starts_with("expected a procedure");
        let by_tail_call = self.return_points(slot).next().is_none_or(|pc| !self.called(pc, slot));
        let last_tail_call =
            (refused && by_tail_call && self.last_tail_call > 0).then_some(self.last_tail_call);
        let (mut trace, mut placed) = (Vec::<String>::new(), error.text().is_some());
        for pc in last_tail_call.into_iter().chain(self.return_points(slot)).take(FRAMES) {
            let Some((start, unit)) = self.code.unit_at(pc - 1) else { continue };
            let span = unit.span(pc - 1 - start);
            if span == Span::NONE {
                continue;
            }
            if !std::mem::replace(&mut placed, true) {
                error = unit.source.iter().fold(error.moved(span), Error::within);
            }
            let (Some(source), Some(name)) = (&unit.source, self.code.name_at(pc - 1)) else {
                continue;
            };
            let line = source.position(span.start as usize).0;
            let entry = match &source.name {
                Some(file) => format!("in {} at {file}:{line}", excerpt(name)),
                None => format!("in {} at line {line}", excerpt(name)),
            };
            if trace.last() != Some(&entry) {
                trace.push(entry);
            }
            if trace.len() == LINES {
                break;
            }
        }
        error.with_trace(trace)
    }

    /// Whether the instruction before `pc` is what put the procedure above `slot` there, as far as can be told.
    fn called(&self, pc: usize, slot: usize) -> bool {
        use crate::scheme::code::Op;
        match self.code.ops[pc - 1] {
            Op::CallGlobal { cell, .. } => {
                self.stack.get(slot + 1) == Some(&self.rt.heap.word(cell, 0))
            }
            _ => true,
        }
    }
}
