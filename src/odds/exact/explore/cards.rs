//! Cards: the items of a deck, left unread. Each is equally likely to be any that its *pile* has left.
//!
//! A card's fields are its pile, and 0 or else a number for the draw that picked it. A pile is a vector of how many
//! cards have not been drawn, and then of each value and how many unread cards have it. A pile that is *spent* starts
//! with `#f` and a guess, which is that none of its cards will be read.

use std::sync::Arc;

use dashu_int::UBig;

use super::Explorer;
use super::guesses::{Guess, guess};
use super::lists::UnreadList;
use crate::base::error::Result;
use crate::odds::exact::arithmetic::weights::Totals;
use crate::odds::exact::pools::unrolled::{Block, Blocks};
use crate::scheme::heap::Heap;
use crate::scheme::word::{Class, PAIR, Word};

/// Whether a value could be that of a card.
fn suits_a_card(heap: &Heap, value: Word) -> bool {
    value.as_int().is_some()
        || value.is(PAIR)
        || heap.as_symbol(value).is_some()
        || heap.as_chars(value).is_some()
        || heap.fields(value, Class::Record).is_some_and(|_| heap.described(value).is_none())
}

/// The cards of a new pile that has these values, none of them drawn.
pub(super) fn new_cards(heap: &mut Heap, values: &[Word]) -> Vec<Word> {
    let mut pile = vec![Word::count(values.len())];
    for (at, &value) in values.iter().enumerate() {
        if !values[..at].contains(&value) {
            pile.extend([value, Word::count(values.iter().filter(|&&own| own == value).count())]);
        }
    }
    let pile = heap.object(Class::Vector, &pile);
    values.iter().map(|_| heap.unread(&[pile, Word::ZERO])).collect()
}

/// The guess that a pile has been spent on.
pub(super) fn spent(heap: &Heap, pile: Word) -> Option<Word> {
    (heap.word(pile, 1) == Word::FALSE).then(|| heap.word(pile, 2))
}

/// How many cards of its pile have not been drawn, if this is one of them.
pub(super) fn undrawn(heap: &Heap, card: Word) -> usize {
    let is_undrawn = heap.is_card(card) && heap.word(card, 2) == Word::ZERO;
    let count = is_undrawn.then(|| heap.word(heap.word(card, 1), 1).as_int()).flatten();
    count.unwrap_or(0) as usize
}

/// Those of some values that are cards which have not been drawn, if they are all that one pile has.
pub(super) fn undrawn_among(heap: &Heap, mut values: Vec<Word>) -> Vec<Word> {
    values.retain(|&value| undrawn(heap, value) > 0 && !heap.is_frozen(value));
    let is_one = |&card: &Word| {
        undrawn(heap, card) == values.len() && heap.word(card, 1) == heap.word(values[0], 1)
    };
    let mut sorted = values.clone();
    sorted.sort_unstable();
    let is_all = values.iter().all(is_one) && sorted.windows(2).all(|pair| pair[0] != pair[1]);
    if is_all { values } else { Vec::new() }
}

/// The values that some items have among them, in no order, if each could be a card's. Any that are cards already
/// must be all the unread ones of a pile.
pub(super) fn values_among(heap: &Heap, items: &[Word]) -> Option<Vec<Word>> {
    let (mut cards, mut values): (Vec<Word>, Vec<Word>) =
        items.iter().partition(|&&item| heap.is_card(item));
    if let Some(pile) = cards.first().map(|&card| heap.word(card, 1)) {
        cards.retain(|&card| heap.word(card, 1) == pile && !heap.is_frozen(card));
        cards.sort_unstable();
        cards.dedup();
        let known = values.len();
        for at in places(heap, pile) {
            values.extend(std::iter::repeat_n(heap.word(pile, at), copies(heap, pile, at)));
        }
        if values.len() != known + cards.len() {
            return None;
        }
    }
    let is_suited =
        values.len() == items.len() && values.iter().all(|&own| suits_a_card(heap, own));
    is_suited.then_some(values)
}

/// Blanks out what the pile of a card has left, which has no bearing on a run until it reads one.
pub(super) fn hide_pile(heap: &mut Heap, card: Word) {
    let pile = if heap.is_card(card) { heap.word(card, 1) } else { Word::NIL };
    for at in 2..=heap.length(pile, Class::Vector).unwrap_or(0) {
        heap.set_word(pile, at, Word::ZERO);
    }
}

/// Each draw has its own number, so that a run which mixes up two drawn cards is not taken for one that does not.
pub(super) fn mark_drawn(heap: &mut Heap, card: Word) {
    let count = undrawn(heap, card);
    heap.set_word(card, 2, Word::count(count));
    heap.set_word(heap.word(card, 1), 1, Word::count(count - 1));
}

/// The places of the values in a pile.
pub(super) fn places(heap: &Heap, pile: Word) -> impl Iterator<Item = usize> + use<> {
    (2..heap.length(pile, Class::Vector).unwrap_or(0)).step_by(2)
}

/// How many unread cards have the value in a place.
pub(super) fn copies(heap: &Heap, pile: Word, place: usize) -> usize {
    heap.word(pile, place + 1).as_int().unwrap_or(0) as usize
}

impl Explorer<'_> {
    /// Takes a card that is about to be read out of the vector that it lies in, on a guess that the program moves on
    /// from there. Otherwise each order of the cards that have been read would be a state.
    pub(super) fn spend_card(&mut self, card: Word) {
        if let Some(guess) = self.known.guesses.make(&self.vm, guess(0, Guess::Spent)) {
            let heap = &mut self.vm.rt.heap;
            let pile = heap.object(Class::Vector, &[Word::FALSE, guess]);
            let spent = heap.unread(&[pile, Word::ZERO]);
            heap.replace_between_cards(card, spent);
        }
    }

    /// Makes a list in a settled run a hand, as `deal` gives, if it is drawn cards that only it holds. That spends
    /// their pile.
    pub(super) fn pool_cards(&mut self, list: Word, cards: &[Word]) -> Result<()> {
        let (heap, census) = (&self.vm.rt.heap, &self.census);
        let pile = heap.word(cards[0], 1);
        let is_own = |&card: &Word| {
            heap.is_card(card)
                && heap.word(card, 1) == pile
                && undrawn(heap, card) < 2
                && census.holders(card) == 1
        };
        if !cards.iter().all(is_own) || spent(heap, pile).is_some() || heap.is_frozen(pile) {
            return Ok(());
        }
        let place = self.vm.written_place();
        let mut make = |kind| self.known.guesses.make(&self.vm, guess(place, kind));
        let is_last = census.holders(pile) as usize == cards.len();
        let rest = if is_last { Some(Word::ZERO) } else { make(Guess::Spent) };
        let (Some(guess), Some(rest)) = (make(Guess::LikeRolls), rest) else { return Ok(()) };
        self.known.kinds.need_values(&mut self.known.guesses)?;
        let left: Vec<_> = places(heap, pile).filter(|&at| copies(heap, pile, at) > 0).collect();
        let is_plain = left.iter().all(|&at| heap.word(pile, at).as_int().is_some());
        let face = |at| heap.word(pile, at).as_int().filter(|_| is_plain).unwrap_or(at as i64);
        let weighted = |&at: &usize| (face(at).into(), UBig::from(copies(heap, pile, at)));
        let items: Vec<_> = left.iter().map(weighted).collect();
        let total = items.iter().map(|(_, weight)| weight).sum();
        let hand =
            Block { count: cards.len(), die: Arc::new(Totals::of(items, total)), dealt: true };
        let (pool, faces) = self.pool_of_blocks(Blocks::default().and(hand))?;
        let (heap, mut hand) = (&mut self.vm.rt.heap, UnreadList::new(pool, guess));
        if !is_plain {
            let entry = |&at: &i64| heap.cons(Word::int(at), heap.word(pile, at as usize));
            let entries: Vec<Word> = faces.iter().map(entry).collect();
            hand.legend = heap.list(&entries);
        }
        heap.set_word(pile, 1, Word::FALSE);
        heap.set_word(pile, 2, rest);
        let hand = hand.make(heap);
        self.vm.replace(list, hand);
        Ok(())
    }
}
