//! Kinds of card: the values in a pile that the program has not told apart, such as the four aces if it ignores suits.
//!
//! A card of a kind is always taken from the first of its values that has one left, so piles that differ only within
//! kinds are one state. Every reading tries each value of the kind, and splits the kind if they lead to different places.

use foldhash::HashMap;

use super::guesses::{Guess, Guesses, guess};
use crate::base::error::Result;
use crate::base::sorting::Arrange;
use crate::scheme::word::Word;

/// The guess that a pile need only know how many cards it has of each kind.
pub(super) const KINDS: Word = guess(0, Guess::Kinds);
/// How often a question may start again with finer kinds.
const MOST_RESTARTS: usize = 4;

#[derive(Default)]
pub(super) struct Kinds {
    /// By how many values a pile has and the place of one of them. All start as kind 0.
    numbers: HashMap<(usize, usize), usize>,
    last: usize,
    restarts: usize,
    /// Whether a card has been taken from a kind with several values, since the question last started.
    pub has_mixed: bool,
}

impl Kinds {
    /// The places of a pile with so many values, grouped by kind.
    pub fn of_pile(&self, places: impl Iterator<Item = usize>, size: usize) -> Vec<Vec<usize>> {
        let kind = |at: &usize| self.numbers.get(&(size, *at)).copied().unwrap_or(0);
        let mut places: Vec<usize> = places.collect();
        places.arrange_by(|a, b| (kind(a), a).cmp(&(kind(b), b)));
        places.chunk_by(|a, b| kind(a) == kind(b)).map(<[usize]>::to_vec).collect()
    }

    /// Makes each part a kind of its own. It fails if the states so far rest on coarser ones.
    pub fn split(
        &mut self,
        parts: &[Vec<usize>],
        size: usize,
        guesses: &mut Guesses,
    ) -> Result<()> {
        for part in parts {
            self.last += 1;
            self.numbers.extend(part.iter().map(|&at| ((size, at), self.last)));
        }
        if self.has_mixed && self.restarts < MOST_RESTARTS {
            self.restarts += 1;
            return Err(guesses.restart("there are more kinds of card"));
        }
        self.need_values(guesses)
    }

    /// Fails if a pile may have the wrong values for its kinds.
    pub fn need_values(&self, guesses: &mut Guesses) -> Result<()> {
        if self.has_mixed { Err(guesses.refute(KINDS, Word::FALSE)) } else { Ok(()) }
    }
}
