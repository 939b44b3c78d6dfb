//! Tallies: vectors or association lists of whole numbers that a program adds to at a rolled place, and may read only a
//! few places of.
//!
//! Every way to fill one would be a state. So its numbers are *forgotten*, on a guess for each place that it will only be
//! added to. A forgotten number is an unread one with four fields, of which the first is its guess.

use foldhash::{HashMap, HashSet};

use super::Explorer;
use super::guesses::{Guess, guess};
use crate::odds::exact::unread::form::Form;
use crate::scheme::heap::Heap;
use crate::scheme::unread::spine;
use crate::scheme::vm::attempt::Attempt;
use crate::scheme::vm::census::mixed;
use crate::scheme::word::{Class, Word};

/// Tallies of one length that have been filled in no more ways than this are left as they are.
const FEW_WAYS: f64 = 48.0;
/// Once so many places have turned out to be needed, the rest are likely to be too.
const MOST_NEEDED: usize = 3;
const LONGEST: usize = 128;

/// By their length, digests of the first few tallies that have been met.
pub(super) type Tallies = HashMap<usize, HashSet<u64>>;

/// The guess that a number has been forgotten on.
pub(super) fn forgotten(heap: &Heap, value: Word) -> Option<Word> {
    (heap.length(value, Class::Unread) == Some(4)).then(|| heap.word(value, 1))
}

fn is_whole(heap: &Heap, value: Word) -> bool {
    forgotten(heap, value).is_some() || Form::of(heap, value).is_some()
}

/// What a sum or a difference of whole numbers is, if one of them has been forgotten.
pub(super) fn forgotten_sum(heap: &Heap, attempt: &Attempt) -> Option<Word> {
    let is_forgotten = |&own: &Word| forgotten(heap, own).is_some();
    let is_whole = |&own: &Word| is_whole(heap, own);
    let sum = attempt.operands.iter().copied().find(is_forgotten)?;
    (matches!(attempt.name(), "+" | "-") && attempt.operands.iter().all(is_whole)).then_some(sum)
}

impl Explorer<'_> {
    /// Forgets what it may of a vector that is about to be used at a rolled place.
    pub(super) fn forget_in_vector(&mut self, vector: Word) {
        let length = self.vm.rt.heap.length(vector, Class::Vector).filter(|&own| own <= LONGEST);
        self.forget_among(&Vec::from_iter((1..=length.unwrap_or(0)).map(|at| (vector, at))));
    }

    /// The same for the association lists of a paused run, if the program can change those.
    pub(super) fn forget_in_lists(&mut self) {
        if !self.known.guesses.changes_pairs(&self.vm) {
            return;
        }
        for (_, list) in self.vm.variables() {
            let (entries, heap) = (spine(&mut self.vm.rt.heap, list).0, &self.vm.rt.heap);
            let is_entry = |&entry: &Word| heap.pair(entry).is_some_and(|(_, n)| is_whole(heap, n));
            if entries.len() <= LONGEST && entries.iter().all(is_entry) {
                self.forget_among(&Vec::from_iter(entries.iter().map(|&entry| (entry, 1))));
            }
        }
    }

    /// Each place is an object and one of its fields.
    fn forget_among(&mut self, places: &[(Word, usize)]) {
        let (few, length) = (self.few(FEW_WAYS) as usize, places.len());
        let (heap, ways) = (&mut self.vm.rt.heap, self.tallies.entry(length).or_default());
        if ways.len() <= few {
            let numbers = places.iter().filter_map(|&(object, at)| heap.word(object, at).as_int());
            ways.insert(numbers.fold(0, |all, n| mixed(all, !n as u64)));
            return;
        }
        let make = |place| self.known.guesses.make_of_a_number(guess(length, Guess::Place(place)));
        let guesses: Vec<_> = (0..length).map(make).collect();
        if guesses.iter().filter(|own| own.is_none()).count() >= MOST_NEEDED {
            return;
        }
        for (&(object, at), guess) in places.iter().zip(guesses) {
            if let (Some(guess), Some(_)) = (guess, Form::of(heap, heap.word(object, at))) {
                let number = heap.unread(&[guess, Word::ZERO, Word::ZERO, Word::ZERO]);
                heap.set_word(object, at, number);
            }
        }
    }
}
