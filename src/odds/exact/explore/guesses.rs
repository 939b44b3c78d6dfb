//! Guesses that something of a list will not be needed, such as its order.
//!
//! Leaving that out lets states merge. A wrong guess costs time and never changes a result, since the first use of
//! what was left out starts the whole question again, and the place that made the guess then keeps more.

use foldhash::HashMap;

use crate::base::error::{Error, ErrorKind};
use crate::language::drive::Machine;
use crate::scheme::word::Word;

/// After so many wrong guesses, no more are made.
const MOST_WRONG: usize = 12;

/// The guess that a list may have a *stand-in*: a copy, which shares none of its pairs, or the cards that a deal has
/// left in no order. It is one for the whole question, and `stdlib/deputies.scm` asks for it by this number.
pub(super) const STAND_INS: Word = Word::int(-1);

/// How much of a list is kept, from least to most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Kept {
    Length,
    /// That, and what this primitive gives for its items: `+`, `min` or `max`.
    Result(Word),
    /// Its items, in no order.
    Items,
    /// The same, with the first of them still first.
    FirstAndItems,
    All,
}

#[derive(Clone, Copy)]
pub(super) enum Guess {
    /// By its number among those that `stdlib/deputies.scm` makes, which is below 8.
    Deputy(usize),
    LikeRolls,
    WholeResult,
    /// That the other cards of a pile will not be read.
    Spent,
    Kinds,
    /// For a place in a tally. The tally's length stands for the instruction.
    Place(usize),
    /// For the list in this register.
    Summary(usize),
}

#[derive(Default)]
pub(super) struct Guesses {
    /// What has turned out to be needed where a guess was wrong.
    needs: HashMap<Word, Kept>,
    /// It rises whenever a guess is relied on.
    pub made: usize,
    wrong: usize,
    /// Whether the program can change a pair, once that has been looked into, and how much code it had then.
    changes_pairs: Option<(bool, usize)>,
    pub must_restart: bool,
}

/// What stands for a guess of one kind at one instruction.
pub(super) const fn guess(place: usize, kind: Guess) -> Word {
    let kind = match kind {
        Guess::Deputy(number) => number,
        Guess::LikeRolls => 8,
        Guess::WholeResult => 9,
        Guess::Spent => 10,
        Guess::Kinds => 11,
        Guess::Place(place) => 12 + 2 * place,
        Guess::Summary(register) => 13 + 2 * register,
    };
    Word::int(((place as i64) << 16 | kind as i64) & (i64::MAX >> 1))
}

impl Guesses {
    /// Whether the program can change a pair. Lists that would have shared their pairs must then not come to have their own.
    pub fn changes_pairs(&mut self, vm: &Machine) -> bool {
        self.changes_pairs.take_if(|(_, size)| *size != vm.code_size());
        let find = || (vm.mentions(&["set-car!", "set-cdr!", "list-set!", "eval"]), vm.code_size());
        self.changes_pairs.get_or_insert_with(find).0
    }

    pub fn kept(&mut self, vm: &Machine, guess: Word) -> Kept {
        if self.changes_pairs(vm) { Kept::All } else { self.needed(guess) }
    }

    fn needed(&self, guess: Word) -> Kept {
        match self.wrong >= MOST_WRONG {
            true => Kept::All,
            false => self.needs.get(&guess).copied().unwrap_or(Kept::Length),
        }
    }

    /// A guess, if it has never been wrong.
    pub fn make(&mut self, vm: &Machine, guess: Word) -> Option<Word> {
        if self.changes_pairs(vm) { None } else { self.make_of_a_number(guess) }
    }

    /// The same for one that has no bearing on which pairs are shared.
    pub fn make_of_a_number(&mut self, guess: Word) -> Option<Word> {
        (self.needed(guess) == Kept::Length).then_some(guess).inspect(|_| self.made += 1)
    }

    /// The error that ends the runs which rest on a guess. What is `needed` is a primitive, `#t` for the items, or `#f` for all.
    pub fn refute(&mut self, guess: Word, needed: Word) -> Error {
        let kept = self.needs.entry(guess).or_insert(Kept::Length);
        *kept = match (*kept, needed) {
            (Kept::Items, _) => Kept::FirstAndItems,
            (Kept::FirstAndItems | Kept::All, _) | (_, Word::FALSE) => Kept::All,
            (Kept::Result(_), _) | (_, Word::TRUE) => Kept::Items,
            (Kept::Length, primitive) => Kept::Result(primitive),
        };
        self.wrong += 1;
        self.restart("more of a list was needed after all")
    }

    /// The error that starts the question again, now that a better way to solve it is known.
    pub fn restart(&mut self, reason: &'static str) -> Error {
        self.must_restart = true;
        Error::new(ErrorKind::Unsupported, reason)
    }
}
