//! Trying a procedure in the middle of a paused run, and keeping its value only if it did nothing else.

use super::{Stop, Vm};
use crate::scheme::extension::Extension;
use crate::scheme::runtime::HANDLERS;
use crate::scheme::word::Word;

impl<H: Extension> Vm<H> {
    /// A list of what a thunk gives, if it does not pause, fail, jump or change anything. If not, it is the unread
    /// value that the thunk needed, or `#f`, and all is as it was.
    pub fn try_harmless(&mut self, thunk: Word) -> Word {
        let (outer, registers) = (self.rt.heap.freeze_for_a_while(), self.rt.registers);
        let stack = std::mem::take(&mut self.stack);
        let (paused, jumped, fence) = (self.paused, self.jumped, self.fence);
        (self.jumped, self.fence) = (false, self.rt.heap.words.len());
        self.rt.registers[HANDLERS] = Word::NIL;
        let (before, stop) = (self.rt.registers, self.call(thunk, &[]));
        let heap = &mut self.rt.heap;
        let is_steady = !(self.jumped || heap.is_disturbed()) && self.rt.registers == before;
        let result = match stop {
            Ok(Stop::Done(value)) if is_steady => heap.cons(value, Word::NIL),
            stop => {
                heap.rewind();
                match stop {
                    Ok(Stop::Unread(own)) if heap.is_frozen(own.wanted) => own.wanted,
                    _ => Word::FALSE,
                }
            }
        };
        (heap.frozen, self.rt.registers, self.stack) = (outer, registers, stack);
        (self.paused, self.jumped, self.fence) = (paused, jumped, fence);
        result
    }
}
