//! Frames that only add something to the result of the call that they wait on.
//!
//! A recursion such as `(+ 1 (again))` piles these up. One frame that adds their sum does the same, which makes it a loop.

use super::{FLOOR, Vm};
use crate::scheme::code::{ARGS, Op};
use crate::scheme::extension::Extension;
use crate::scheme::word::Word;

/// The procedure of `stdlib/` whose frame holds such a sum. It takes that, a value for its own use, and a thunk.
pub(crate) const ADDING: &str = "%adding";

impl<H: Extension> Vm<H> {
    /// The slots that the paused run's frames wait at, lowest first.
    pub(super) fn waiting_slots(&self) -> smallvec::SmallVec<[usize; 8]> {
        let (mut slots, mut slot) = (smallvec::SmallVec::new(), self.paused);
        while slot > FLOOR {
            slots.push(slot);
            slot -= self.stack[slot].distance();
        }
        slots.reverse();
        slots
    }

    /// Whether a frame that waits at this instruction only adds to the result.
    pub fn only_adds(&self, pc: usize) -> bool {
        match self.code.ops[pc - 1..] {
            [
                Op::Call { a: result, .. } | Op::CallGlobal { a: result, .. },
                add,
                Op::Return { b: sum },
                ..,
            ] => match add {
                Op::Add { a, b, c, .. } => a == sum && (b == result) != (c == result),
                Op::AddInt { a, b, .. } => a == sum && b == result,
                _ => false,
            },
            _ => false,
        }
    }

    /// The return word of a frame of [`ADDING`], which has been linked.
    fn adding_return(&self) -> Option<Word> {
        let entry = self.rt.heap.word(self.linked(ADDING)?, 0).pc();
        (entry..).zip(&self.code.ops[entry..]).find_map(|(pc, op)| match *op {
            Op::Call { a, .. } => Some(Word::return_to(pc + 1, a.into())),
            _ => None,
        })
    }

    /// What the lowest frames add, as far up as `is_wanted` takes the instructions that they wait at, and the slot of
    /// the last of them. There are none unless that is more than a frame of [`ADDING`].
    pub fn addends(&self, is_wanted: impl Fn(usize) -> bool) -> Option<(Vec<Word>, usize)> {
        let (slots, adding) = (self.waiting_slots(), self.adding_return());
        let (mut addends, mut last) = (Vec::new(), None);
        for &slot in &slots[..slots.len().saturating_sub(1)] {
            let (word, base) = (self.stack[slot], slot - self.stack[slot].distance());
            if Some(word) == adding && addends.is_empty() {
                addends.push(self.stack[base + usize::from(ARGS)]);
                continue;
            }
            if !(is_wanted(word.pc()) && self.only_adds(word.pc())) {
                break;
            }
            addends.push(match self.code.ops[word.pc()] {
                Op::Add { b, c, .. } if base + usize::from(b) == slot => {
                    self.stack[base + usize::from(c)]
                }
                Op::Add { b, .. } => self.stack[base + usize::from(b)],
                Op::AddInt { value, .. } => value,
                _ => break,
            });
            last = Some(slot);
        }
        Some((addends, last?))
    }

    /// Puts one frame of [`ADDING`] with these arguments in the place of all the frames below a slot.
    pub fn add_instead(&mut self, slot: usize, [sum, own]: [Word; 2]) {
        let Some(word) = self.adding_return() else { return };
        let mut frame = vec![Word::ZERO; word.distance()];
        frame[usize::from(ARGS) - 1..][..2].copy_from_slice(&[sum, own]);
        frame[word.distance() - 1] = word;
        self.stack.splice(FLOOR + 1..=slot, frame);
        self.paused = self.paused + FLOOR + word.distance() - slot;
        self.adding = Some(word);
    }
}
