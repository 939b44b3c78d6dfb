//! Trying something in the middle of a paused run, and keeping its value only if it did nothing else.

use super::{FLOOR, Stop, Vm, return_to_bottom};
use crate::scheme::extension::Extension;
use crate::scheme::heap::Frozen;
use crate::scheme::runtime::{HANDLERS, REGISTERS};
use crate::scheme::word::Word;

/// What a paused run was when a trial began.
pub(crate) struct Trial {
    frozen: Frozen,
    registers: [Word; REGISTERS],
    stack: Vec<Word>,
    paused: usize,
    jumped: bool,
    fence: usize,
}

impl<H: Extension> Vm<H> {
    /// Sets the run aside. Until `end_trial`, all that it holds is frozen, and nothing handles an error.
    pub fn begin_trial(&mut self) -> Trial {
        let trial = Trial {
            frozen: self.rt.heap.freeze_for_a_while(),
            registers: self.rt.registers,
            stack: std::mem::take(&mut self.stack),
            paused: self.paused,
            jumped: std::mem::take(&mut self.jumped),
            fence: std::mem::replace(&mut self.fence, self.rt.heap.words.len()),
        };
        self.rt.registers[HANDLERS] = Word::NIL;
        trial
    }

    /// Freezes what a trial has made so far, unless it has jumped or changed anything.
    pub fn keep_if_harmless(&mut self, trial: &Trial) -> bool {
        let mut registers = trial.registers;
        registers[HANDLERS] = Word::NIL;
        let is_harmless =
            !(self.jumped || self.rt.heap.is_disturbed()) && self.rt.registers == registers;
        if is_harmless {
            self.rt.heap.freeze();
        }
        is_harmless
    }

    /// Undoes all of a trial that has not been kept, and brings back the run.
    pub fn end_trial(&mut self, trial: Trial) {
        self.rt.heap.rewind();
        (self.rt.heap.frozen, self.rt.registers) = (trial.frozen, trial.registers);
        (self.stack, self.paused) = (trial.stack, trial.paused);
        (self.jumped, self.fence) = (trial.jumped, trial.fence);
    }

    /// A list of what a thunk gives, if it does not pause, fail, jump or change anything. If not, it is the unread
    /// value that the thunk needed, or `#f`, and all is as it was.
    pub fn try_harmless(&mut self, thunk: Word) -> Word {
        let trial = self.begin_trial();
        let result = match self.call(thunk, &[]) {
            Ok(Stop::Done(value)) if self.keep_if_harmless(&trial) => Ok(value),
            Ok(Stop::Unread(own)) if self.rt.heap.is_frozen(own.wanted) => Err(own.wanted),
            _ => Err(Word::FALSE),
        };
        self.end_trial(trial);
        result.map_or_else(|needed| needed, |value| self.rt.heap.cons(value, Word::NIL))
    }

    /// Whether a trial could not tell the unread values of its run from those of a run outside.
    pub fn has_frozen_unread(&self) -> bool {
        self.rt.heap.frozen.has_unread
    }

    /// The instruction that the paused run waits at.
    pub fn paused_at(&self) -> usize {
        self.stack[self.paused].pc()
    }

    /// The frames of the paused run, lowest first. Each ends in a return word, whose distance is its length.
    pub fn frames(&mut self) -> Vec<Word> {
        self.clear_dead_registers(self.paused);
        self.rt.heap.traffic += 8 * self.paused;
        self.stack[FLOOR + 1..=self.paused].to_vec()
    }

    /// Makes these the frames of the paused run.
    pub fn pause_in(&mut self, frames: &[Word]) {
        self.paused = FLOOR + frames.len();
        self.make_room(self.paused + 1 + self.code.largest_frame);
        self.stack[..=FLOOR].copy_from_slice(&[Word::FALSE, Word::ZERO, return_to_bottom()]);
        self.stack[FLOOR + 1..=self.paused].copy_from_slice(frames);
    }
}
