//! Lists and vectors that are drawn from or shuffled by random indices, as a deck is that has been written by hand.
//!
//! Each order that the items could be left in would be a state. So they become [cards](super::cards), which the program
//! can move but not see, and the draw is tried with every index. If all of those come to the same state, then which
//! card was drawn is all that the index decided, and that can wait until the card is read.

use super::Explorer;
use super::cards::{are_the_undrawn, mark_drawn, new_cards, suits_a_card};
use super::guesses::STAND_INS;
use crate::base::error::Result;
use crate::dice::inquiry::{Inquiry, Then};
use crate::odds::exact::arithmetic::weights::Weights;
use crate::odds::exact::markov::cycles::Target;
use crate::odds::exact::markov::graph::{End, Graph, State};
use crate::odds::exact::unread::form::Column;
use crate::scheme::unread::spine;
use crate::scheme::vm::Stop;
use crate::scheme::vm::attempt::Attempt;
use crate::scheme::word::{Class, PAIR, Word};

/// The sizes of the decks that are worth trying.
const FEW_CARDS: f64 = 7.0;
const MOST_CARDS: usize = 200;

/// The ways in which a deck is tried as it becomes cards. In all but the first, one more place comes to hold those:
/// a top-level variable that has the list, or a variable that has the vector's last or first item, to swap.
const WAYS: [Option<usize>; 4] = [Some(0), Some(1), Some(2), Some(3)];

/// A deck, an index that is as likely to be any of its values, and what each of those picks.
struct Draw {
    deck: Word,
    index: Word,
    items: Vec<Word>,
    /// The free number that the index depends on, each value of that, and the place that it gives.
    free: Word,
    places: Vec<(i64, usize)>,
}

impl Draw {
    fn picks(&self) -> Vec<Word> {
        self.places.iter().map(|&(_, place)| self.items[place]).collect()
    }
}

impl Explorer<'_> {
    fn as_draw(&mut self, deck: Word, index: Word) -> Option<Draw> {
        let (heap, catalog) = (&mut self.vm.rt.heap, &self.known.catalog);
        let column = Column::of(heap, catalog, index)?;
        let (free, spread) = column.free()?;
        let values = &catalog.spread(spread).items;
        if values.len() > MOST_CARDS || values.iter().any(|(_, weight)| !weight.is_one()) {
            return None;
        }
        let items = match heap.fields(deck, Class::Vector) {
            Some(items) => items.get(..items.len().min(MOST_CARDS))?.to_vec(),
            None => Some(spine(heap, deck)).filter(|(_, end)| *end == Word::NIL)?.0,
        };
        let place = |value: i64| {
            let place = usize::try_from(column.at(catalog, value)).ok();
            Some((value, place.filter(|&place| place < items.len())?))
        };
        let places: Vec<_> = values.iter().map(|own| place(own.0 as i64)).collect::<Option<_>>()?;
        let is_one_to_one = places.windows(2).all(|pair| pair[0].1 < pair[1].1);
        is_one_to_one.then_some(Draw { deck, index, items, free, places })
    }

    /// Pauses before an attempt that may be a draw from a deck.
    pub(super) fn pause_to_draw(&mut self, attempt: &Attempt) -> Option<Stop> {
        let ("list-ref" | "vector-ref", &[deck, index]) = (attempt.name(), &attempt.operands[..])
        else {
            return None;
        };
        if index != attempt.wanted
            || self.whole_stacks
            || self.lookups.contains(&self.vm.place_of(attempt))
            || deck.is(PAIR) != (attempt.name() == "list-ref")
        {
            return None;
        }
        let (picks, heap) = (self.as_draw(deck, index)?.picks(), &self.vm.rt.heap);
        let is_new = picks.len() as f64 > self.few(FEW_CARDS)
            && picks.iter().all(|&item| suits_a_card(heap, item));
        if !(is_new || are_the_undrawn(heap, &picks)) {
            return None;
        }
        self.known.guesses.make(&self.vm, STAND_INS)?;
        let (place, (rest, then)) = (self.vm.place_of(attempt), self.pause_before(attempt));
        let draw = self.vm.rt.heap.list(&[deck, index, Word::count(place)]);
        Some(self.read(draw, Inquiry::Draw(then), rest))
    }

    /// Brings back a run that has paused to draw, and gives what the pause is about, its place and its draw.
    fn restore_draw(&mut self, state: &State) -> (Word, usize, Option<Draw>) {
        let about = self.vm.restore(&state.image);
        let parts = self.vm.rt.heap.word(about, 0);
        let parts = spine(&mut self.vm.rt.heap, parts).0;
        (about, parts[2].as_int().unwrap_or(0) as usize, self.as_draw(parts[0], parts[1]))
    }

    /// Where a state leads that has paused to draw.
    pub(super) fn draw(
        &mut self,
        graph: &mut Graph,
        state: &State,
        then: &Then,
    ) -> Result<(Weights<Target>, u64)> {
        let (_, place, draw) = self.restore_draw(state);
        let picks = draw.map_or(Vec::new(), |draw| draw.picks());
        let is_begun = picks.first().is_some_and(|&first| self.vm.rt.heap.is_card(first));
        let ways = match picks.len() {
            0 => &[][..],
            _ if is_begun => &[None],
            _ => &WAYS,
        };
        self.known.guesses.made += 1;
        for &way in ways {
            if let Some(target) = self.only_target(graph, (state, then), picks.len(), way)? {
                return Ok((Weights::sure(target), self.drawn));
            }
        }
        if is_begun {
            return Err(self.known.guesses.refute(STAND_INS, Word::FALSE));
        }
        self.lookups.insert(place);
        self.each(graph, &Weights::sure(()), &|this, ()| {
            let about = this.vm.restore(&state.image);
            this.go_on(then, about)
        })
    }

    /// Where each of so many indices leads, if that is the same for all. A `new` deck first becomes cards, in one of
    /// the ways.
    fn only_target(
        &mut self,
        graph: &mut Graph,
        (state, then): (&State, &Then),
        count: usize,
        new: Option<usize>,
    ) -> Result<Option<Target>> {
        let (mut trial, mut first) = (Graph::new(graph.outermost, graph.scope), None);
        for pick in 0..count {
            let target = self.branch(&mut trial, &|this| {
                let (about, _, draw) = this.restore_draw(state);
                draw.into_iter().for_each(|draw| this.pick(draw, pick, new));
                this.go_on(then, about)
            })?;
            let image = match target {
                Target::State(state) => Some(&trial.states.all[state as usize].image),
                Target::End(end) => match trial.ends[end as usize] {
                    End::Return(image) => Some(&*self.returns.all[image as usize]),
                    _ => None,
                },
            };
            // A table is let go of, and a roll on it is better left a number.
            let is_table = new.is_some() && image.is_none_or(|own| own.unread_lists() < count - 1);
            if is_table || *first.get_or_insert(target) != target {
                first = None;
                break;
            }
        }
        let budget = self.known.budget();
        budget.release(trial.states.bytes + trial.bytes);
        let kept = first.map(|target| match target {
            Target::State(state) => graph.state(&trial.states.all[state as usize], budget),
            Target::End(end) => graph.end(trial.ends[end as usize].clone(), budget),
        });
        kept.transpose()
    }

    /// Gives the index of a draw one of its values, and marks the card that it picks.
    fn pick(&mut self, mut draw: Draw, pick: usize, new: Option<usize>) {
        new.into_iter().for_each(|way| self.put_cards(&mut draw, way));
        let (value, place) = draw.places[pick];
        mark_drawn(&mut self.vm.rt.heap, draw.items[place]);
        self.vm.replace(draw.free, Word::int(value));
        self.vm.replace(draw.index, Word::count(place));
    }

    /// Puts cards in the places that a draw can pick. A list is copied, since it may be a constant.
    fn put_cards(&mut self, draw: &mut Draw, way: usize) {
        let (values, heap) = (draw.picks(), &mut self.vm.rt.heap);
        let cards = new_cards(heap, &values);
        for (&(_, place), &card) in draw.places.iter().zip(&cards) {
            draw.items[place] = card;
            if !draw.deck.is(PAIR) {
                heap.set_word(draw.deck, 1 + place, card);
            }
        }
        if draw.deck.is(PAIR) {
            let copy = heap.list(&draw.items);
            self.vm.replace(draw.deck, copy);
            way.checked_sub(1)
                .into_iter()
                .for_each(|nth| self.vm.replace_frozen(draw.deck, copy, nth));
        } else if way > 0 {
            let held = if way == 1 { values.len() - 1 } else { 0 };
            let mut frames = self.vm.frames();
            let variable = frames.iter_mut().rfind(|word| **word == values[held]);
            variable.into_iter().for_each(|word| *word = cards[held]);
            self.vm.pause_in(&frames);
        }
    }
}
