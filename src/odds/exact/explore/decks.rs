//! Lists that are drawn from by a random index, as a deck is that has been written by hand.
//!
//! Each order that the cards are left in would be a state. If the order makes no difference, the deck is sorted once,
//! and then only how many are left of each card does.
//!
//! That is proved by running the draw on *blanks*, which are unread values that it may move but not look at. Wherever the
//! drawn one is put among the rest, the run must come to the same state. That state must have let go of the rest, or else
//! be about to draw from just those, in which case the proof goes on from there.

use dashu_int::UBig;

use super::Explorer;
use super::choices::{SYMBOLS, choice};
use super::lists::spine;
use crate::base::error::Result;
use crate::dice::inquiry::{Inquiry, Then};
use crate::odds::exact::arithmetic::weights::Totals;
use crate::odds::exact::markov::cycles::Target;
use crate::odds::exact::markov::graph::{Graph, Waits};
use crate::odds::exact::unread::catalog::{Amount, LARGEST};
use crate::odds::exact::unread::form::{Column, Form};
use crate::scheme::heap::Heap;
use crate::scheme::vm::Stop;
use crate::scheme::vm::attempt::Attempt;
use crate::scheme::vm::snapshot::Image;
use crate::scheme::word::Word;

/// The lengths of the decks that are worth a proof.
const FEW_CARDS: f64 = 10.0;
const MOST_CARDS: usize = 200;

#[derive(Default)]
pub(super) struct Decks {
    /// The spreads that stand for cards during a proof.
    blanks: Vec<u32>,
    /// After one proof has failed, no more are tried.
    has_failed: bool,
}

impl Decks {
    pub fn is_proving(&self) -> bool {
        !self.blanks.is_empty()
    }
}

fn spread_of(heap: &Heap, value: Word) -> Option<u32> {
    match Form::of(heap, value) {
        Some(Form::Free(spread)) => Some(spread),
        _ => choice(heap, value).map(|(_, spread)| spread),
    }
}

/// The deck and the index of a pause before a draw.
fn parts(heap: &Heap, about: Word) -> [Word; 2] {
    [0, 1].map(|at| heap.word(heap.word(about, 0), at))
}

impl Explorer<'_> {
    /// Pauses before a draw from a deck whose like cards lie apart. During a proof, it pauses before any draw, and before
    /// anything that looks at a blank.
    pub(super) fn pause_at_deck(&mut self, attempt: &Attempt) -> Option<Stop> {
        let draw = match (attempt.name(), &attempt.operands[..]) {
            ("list-ref", &[deck, index]) if index == attempt.wanted => Some([deck, index]),
            _ => None,
        };
        let is_blank = |&own: &Word| {
            spread_of(&self.vm.rt.heap, own).is_some_and(|own| self.decks.blanks.contains(&own))
        };
        let pauses = match draw {
            _ if !self.decks.is_proving() => {
                draw.is_some_and(|[deck, _]| self.is_worth_sorting(deck))
            }
            // Of the deputies, only this one is sure to leave the items as they are.
            None if attempt.is_for_rolls => {
                self.has_gathered = true;
                attempt.name() != "take"
            }
            _ => draw.is_some() || attempt.operands.iter().chain([&attempt.wanted]).any(is_blank),
        };
        pauses.then(|| {
            let (rest, then) = self.pause_before(attempt);
            self.pause_to_draw(draw.unwrap_or([Word::NIL; 2]), rest, then)
        })
    }

    pub(super) fn pause_to_draw(
        &mut self,
        [deck, index]: [Word; 2],
        rest: Word,
        then: Then,
    ) -> Stop {
        let draw = self.vm.rt.heap.cons(deck, index);
        self.read(draw, Inquiry::Draw(then), rest)
    }

    fn is_worth_sorting(&mut self, deck: Word) -> bool {
        let ((mut cards, end), heap) = (spine(&mut self.vm.rt.heap, deck), &self.vm.rt.heap);
        let is_plain = cards.iter().all(|card| card.as_int().is_some())
            || cards.iter().all(|&card| heap.as_symbol(card).is_some());
        let is_sizeable = cards.len() <= MOST_CARDS && cards.len() as f64 > self.few(FEW_CARDS);
        if !(is_plain && is_sizeable && end == Word::NIL)
            || self.whole_stacks
            || self.decks.has_failed
        {
            return false;
        }
        cards.dedup();
        cards.sort_unstable();
        cards.windows(2).any(|pair| pair[0] == pair[1])
            && !self.known.guesses.changes_pairs(&self.vm)
    }

    /// Sorts the deck of a run that has paused before a draw, if that changes no chance, and gives what the pause is about.
    pub(super) fn sort_deck(&mut self, then: &Then, about: Word) -> Result<Word> {
        let mut image = Image::default();
        self.vm.save(false, about, &mut image, &mut []);
        let (drawn, rolls, steps) = (self.drawn, self.rolls, self.vm.rt.steps_left());
        let mut graph = Graph::new(true, 0);
        (self.whole_stacks, self.vm.rt.has_told_pairs_apart) = (true, false);
        let is_proved = self.prove(&mut graph, image.clone(), then.clone());
        self.known.budget().release(graph.states.bytes + graph.bytes);
        self.decks.blanks.clear();
        (self.whole_stacks, self.drawn, self.rolls) = (false, drawn, rolls);
        // The sorted deck is a copy, which `eq?` could tell.
        self.decks.has_failed =
            std::mem::take(&mut self.vm.jumped) | self.vm.rt.has_told_pairs_apart | !is_proved?;
        self.vm.rt.set_steps(steps as i64);
        let about = self.vm.restore(&image);
        if !self.decks.has_failed {
            let deck = parts(&self.vm.rt.heap, about)[0];
            let mut cards = spine(&mut self.vm.rt.heap, deck).0;
            cards.sort_unstable();
            let sorted = self.vm.rt.heap.list(&cards);
            self.vm.replace(deck, sorted);
        }
        Ok(about)
    }

    /// Whether the order of the deck makes no difference to a run that has paused before a draw.
    fn prove(&mut self, graph: &mut Graph, mut image: Image, mut then: Then) -> Result<bool> {
        let about = self.vm.restore(&image);
        let deck = parts(&self.vm.rt.heap, about)[0];
        let cards = spine(&mut self.vm.rt.heap, deck).0;
        let kind = if cards[0].as_int().is_some() { Word::ZERO } else { SYMBOLS };
        for place in 0..cards.len() as i128 {
            let values = [0, 1].map(|own| (i128::from(LARGEST) / 2 + place + own, UBig::ONE));
            let (catalog, budget) = self.known.catalog();
            if let Amount::Spread(spread) =
                catalog.amount(Totals::of(values.into(), UBig::ONE), budget)?
            {
                self.decks.blanks.push(spread);
            }
        }
        for left in (0..cards.len()).rev() {
            let Some(places) = self.places(&image, left + 1) else { return Ok(false) };
            let mut targets = places.into_iter().map(|(value, place)| {
                self.branch(graph, &|this| {
                    let about = this.vm.restore(&image);
                    let mut blanks = this.decks.blanks[..=left].to_vec();
                    blanks[place..].rotate_right(1);
                    let blank = |spread: u32| match kind {
                        SYMBOLS => this.vm.rt.heap.unread(&[kind, Word::int(spread.into())]),
                        _ => Form::Free(spread).make(&mut this.vm.rt.heap),
                    };
                    let blanks: Vec<Word> = blanks.into_iter().map(blank).collect();
                    let ([deck, index], blanks) =
                        (parts(&this.vm.rt.heap, about), this.vm.rt.heap.list(&blanks));
                    let free = Column::of(&this.vm.rt.heap, &this.known.catalog, index)
                        .and_then(Column::free);
                    this.vm.replace(deck, blanks);
                    this.vm.replace(free.map_or(index, |(free, _)| free), Word::int(value));
                    this.vm.replace(index, Word::count(place));
                    this.go_on(&then, about)
                })
            });
            let first = targets.next().transpose()?;
            for target in targets {
                if Some(target?) != first {
                    return Ok(false);
                }
            }
            let Some(Target::State(state)) = first else { return Ok(false) };
            let state = graph.states.all[state as usize].clone();
            let (about, mut again) = (self.vm.restore(&state.image), None);
            if let Waits::Inquiry(inquiry) = state.waits
                && let Inquiry::Draw(next) = &*self.known.inquiries.all[inquiry as usize].0
            {
                let deck = parts(&self.vm.rt.heap, about)[0];
                let (cards, end) = spine(&mut self.vm.rt.heap, deck);
                let spreads = cards.iter().map(|&card| spread_of(&self.vm.rt.heap, card));
                if left > 1
                    && end == Word::NIL
                    && spreads.eq(self.decks.blanks[..left].iter().copied().map(Some))
                {
                    self.vm.replace(deck, Word::NIL);
                    again = Some(next.clone());
                }
            }
            self.vm.kept.push(about);
            self.vm.take_census(&mut self.census);
            let held =
                self.census.numbers.iter().map(|(number, _)| number).chain(&self.census.choices);
            // One card has only one order.
            if left > 1
                && held
                    .filter_map(|&own| spread_of(&self.vm.rt.heap, own))
                    .any(|own| self.decks.blanks[..left].contains(&own))
            {
                return Ok(false);
            }
            let Some(next) = again else { break };
            (image, then) = (state.image.clone(), next);
        }
        Ok(true)
    }

    /// Each value of the roll that a draw depends on and the place that it picks, if all of so many are as likely.
    fn places(&mut self, image: &Image, length: usize) -> Option<Vec<(i64, usize)>> {
        let (about, catalog) = (self.vm.restore(image), &self.known.catalog);
        let index = parts(&self.vm.rt.heap, about)[1];
        let column = Column::of(&self.vm.rt.heap, catalog, index)?;
        let values = &catalog.spread(column.free()?.1).items;
        let pick = |(place, (value, weight)): (usize, &(i128, UBig))| {
            let value = *value as i64;
            (weight.is_one() && column.at(catalog, value) == place as i64).then_some((value, place))
        };
        values
            .iter()
            .enumerate()
            .map(pick)
            .collect::<Option<Vec<_>>>()
            .filter(|all| all.len() == length)
    }
}
