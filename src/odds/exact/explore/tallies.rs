//! Tallies: vectors of whole numbers that a program adds to at a rolled place, and may read only a few places of.
//!
//! Every way to fill one would be a state. So its numbers are *forgotten*, on a guess for each place that it will only be
//! added to. A forgotten number is an unread one with four fields, of which the first is its guess.

use foldhash::{HashMap, HashSet};

use super::Explorer;
use super::guesses::{Guess, guess};
use crate::odds::exact::unread::form::Form;
use crate::scheme::heap::Heap;
use crate::scheme::vm::attempt::Attempt;
use crate::scheme::vm::census::mixed;
use crate::scheme::word::{Class, Word};

/// Vectors of one length that have been filled in no more ways than this are left as they are.
const FEW_WAYS: f64 = 48.0;
/// Once so many places have turned out to be needed, the rest are likely to be too.
const MOST_NEEDED: usize = 3;
const LONGEST: usize = 128;

/// By their length, digests of the first few vectors that have been met.
pub(super) type Tallies = HashMap<usize, HashSet<u64>>;

/// The guess that a number has been forgotten on.
pub(super) fn forgotten(heap: &Heap, value: Word) -> Option<Word> {
    (heap.length(value, Class::Unread) == Some(4)).then(|| heap.word(value, 1))
}

/// What a sum or a difference of whole numbers is, if one of them has been forgotten.
pub(super) fn forgotten_sum(heap: &Heap, attempt: &Attempt) -> Option<Word> {
    let is_forgotten = |&own: &Word| forgotten(heap, own).is_some();
    let is_whole = |own: &Word| is_forgotten(own) || Form::of(heap, *own).is_some();
    let sum = attempt.operands.iter().copied().find(is_forgotten)?;
    (matches!(attempt.name(), "+" | "-") && attempt.operands.iter().all(is_whole)).then_some(sum)
}

impl Explorer<'_> {
    /// Forgets what it may of a vector that is about to be used at a rolled place.
    pub(super) fn forget_tally(&mut self, vector: Word) {
        let (heap, few) = (&self.vm.rt.heap, self.few(FEW_WAYS) as usize);
        let Some(items) = heap.fields(vector, Class::Vector).filter(|own| own.len() <= LONGEST)
        else {
            return;
        };
        let (length, ways) = (items.len(), self.tallies.entry(items.len()).or_default());
        if ways.len() <= few {
            ways.insert(
                items.iter().filter_map(|own| own.as_int()).fold(0, |all, n| mixed(all, !n as u64)),
            );
            return;
        }
        let make = |place| self.known.guesses.make(&self.vm, guess(length, Guess::Place(place)));
        let guesses: Vec<_> = (0..length).map(make).collect();
        if guesses.iter().filter(|own| own.is_none()).count() >= MOST_NEEDED {
            return;
        }
        let heap = &mut self.vm.rt.heap;
        for (at, guess) in (1..).zip(guesses) {
            if let (Some(guess), Some(_)) = (guess, Form::of(heap, heap.word(vector, at))) {
                let number = heap.unread(&[guess, Word::ZERO, Word::ZERO, Word::ZERO]);
                heap.set_word(vector, at, number);
            }
        }
    }
}
