//! Lists and vectors that are drawn from or shuffled by random indices, as a deck is that has been written by hand.
//!
//! Each order that the items could be left in would be a state. So when a die has as many sides as a variable has items,
//! those become [cards](super::cards), which the program can move but not see. The run is tried with each side, and
//! with the card in that place marked as drawn. If all those runs come to the same state, then which card was drawn is
//! all that the die decided, and that can wait until the card is read.

use foldhash::HashSet;

use super::Explorer;
use super::cards::{hide_pile, mark_drawn, new_cards, spent, undrawn_among, values_among};
use super::guesses::STAND_INS;
use super::kinds::KINDS;
use crate::base::error::Result;
use crate::dice::inquiry::{Inquiry, Then};
use crate::odds::exact::arithmetic::weights::Weights;
use crate::odds::exact::markov::cycles::Target;
use crate::odds::exact::markov::graph::{End, Graph, State};
use crate::odds::exact::unread::form::Column;
use crate::scheme::unread::spine;
use crate::scheme::vm::Stop;
use crate::scheme::vm::attempt::Attempt;
use crate::scheme::vm::snapshot::Image;
use crate::scheme::word::{Class, PAIR, Word};

/// The sizes of the decks that are worth trying.
const FEW_CARDS: f64 = 7.0;
const MOST_CARDS: usize = 200;
/// How many variables are tried for one die.
const MOST_TRIED: usize = 4;

#[derive(Default)]
pub(super) struct Decks {
    /// The places at which a die of so many sides has turned out not to draw a card.
    others: HashSet<(usize, usize)>,
    /// The states that have been tried with every side, without what their piles have left.
    tried: HashSet<Image>,
    is_trying: bool,
    /// Whether a deck has become cards, so that a smaller die may be drawing its last few.
    has_cards: bool,
    /// Whether a card has been read by itself.
    pub has_turned: bool,
}

impl Decks {
    pub fn is_trying(&self) -> bool {
        self.is_trying
    }

    pub fn forget_states(&mut self) {
        self.tried.clear();
        self.others.clear();
    }
}

/// A list or a vector that a die could be picking from.
struct Deck {
    /// The variable that has it, if that can be assigned to.
    cell: Option<Word>,
    value: Word,
    /// Its cards that have not been drawn; or else the values of all its items, which are to be new cards.
    items: Vec<Word>,
    /// If it has cards of an earlier shuffle: the guess that may have lost their values.
    needs: Option<Word>,
}

impl Explorer<'_> {
    /// The decks of the paused run that have so many items to draw.
    fn decks_of(&mut self, count: usize) -> Vec<Deck> {
        let is_worth_it = count as f64 > self.few(FEW_CARDS);
        let (variables, heap) = (self.vm.variables(), &mut self.vm.rt.heap);
        let mut decks = Vec::<Deck>::new();
        for (cell, value) in variables {
            let items = match heap.fields(value, Class::Vector) {
                _ if decks.iter().any(|own| (own.cell, own.value) == (cell, value)) => continue,
                Some(items) if items.len() <= MOST_CARDS => items.to_vec(),
                _ => match spine(heap, value) {
                    (items, Word::NIL) => items,
                    _ => continue,
                },
            };
            let undrawn = undrawn_among(heap, items.clone());
            if undrawn.len() == count {
                decks.push(Deck { cell, value, items: undrawn, needs: None });
            } else if is_worth_it && items.len() == count {
                let cards = || items.iter().filter(|&&item| heap.is_card(item));
                let spent = cards().find_map(|&card| spent(heap, heap.word(card, 1)));
                let needs = spent.or(cards().next().map(|_| KINDS));
                let items = spent.map_or_else(|| values_among(heap, &items), |_| Some(Vec::new()));
                decks.extend(items.map(|items| Deck { cell, value, items, needs }));
            }
        }
        decks
    }

    /// Pauses before an attempt on a die that may be picking a card.
    pub(super) fn pause_to_draw(&mut self, attempt: &Attempt) -> Option<Stop> {
        let catalog = &self.known.catalog;
        let (die, spread) = Column::of(&self.vm.rt.heap, catalog, attempt.wanted)?.free()?;
        let sides = catalog.spread(spread);
        let (place, count) = (self.vm.place_of(attempt), sides.items.len());
        let is_fair = count <= MOST_CARDS && sides.total == count.into();
        let has_cards = self.decks.has_cards || self.decks.is_trying;
        if !(is_fair && (count as f64 > self.few(FEW_CARDS) || has_cards))
            || self.decks.others.contains(&(place, count))
            || self.whole_stacks
            || self.known.merging.is_under_way
        {
            return None;
        }
        self.known.guesses.make(&self.vm, STAND_INS)?;
        let (rest, then) = self.pause_before(attempt);
        let die = self.vm.rt.heap.cons(die, Word::count(place));
        Some(self.read(die, Inquiry::Draw(then), rest))
    }

    /// Whether a run that has paused to draw has anything to draw from. If not, it will not pause there again.
    pub(super) fn has_a_deck(&mut self, about: Word) -> bool {
        let (key, _) = self.die_of(about);
        let has_one = key.1 > 0 && !self.decks_of(key.1).is_empty();
        self.decks.others.extend((!has_one).then_some(key));
        has_one
    }

    /// The place of a pause to draw and the number of sides of its die, and that die.
    fn die_of(&self, about: Word) -> ((usize, usize), Option<(Word, u32)>) {
        let (heap, catalog) = (&self.vm.rt.heap, &self.known.catalog);
        let [die, place] = [0, 1].map(|at| heap.word(heap.word(about, 0), at));
        let die = Column::of(heap, catalog, die).and_then(Column::free);
        let count = die.map_or(0, |(_, spread)| catalog.spread(spread).items.len());
        ((place.as_int().unwrap_or(0) as usize, count), die)
    }

    /// Where a state leads that has paused to draw.
    pub(super) fn draw(
        &mut self,
        graph: &mut Graph,
        state: &State,
        then: &Then,
    ) -> Result<(Weights<Target>, u64)> {
        let about = self.vm.restore(&state.image);
        let ((key, _), mut shape) = (self.die_of(about), Image::default());
        let decks = self.decks_of(key.1);
        for guess in decks.iter().filter_map(|deck| deck.needs) {
            if guess != KINDS || self.known.kinds.has_mixed {
                return Err(self.known.guesses.refute(guess, Word::FALSE));
            }
        }
        decks.iter().take(1).for_each(|deck| hide_pile(&mut self.vm.rt.heap, deck.items[0]));
        self.vm.save(false, about, &mut shape, &mut []);
        self.known.guesses.made += 1;
        for nth in 0..decks.len().min(MOST_TRIED) {
            let sides = if self.decks.tried.contains(&shape) { 1 } else { key.1 };
            self.decks.is_trying = true;
            let target = self.only_target(graph, (state, then), nth, sides);
            self.decks.is_trying = false;
            if let Some(target) = target? {
                if nth == 0 && sides > 1 {
                    self.known.budget().hold(shape.bytes())?;
                    self.decks.tried.insert(shape);
                }
                self.decks.has_cards = true;
                return Ok((Weights::sure(target), self.drawn));
            }
        }
        self.decks.others.insert(key);
        self.each(graph, &Weights::sure(()), &|this, ()| {
            let about = this.vm.restore(&state.image);
            this.go_on(then, about)
        })
    }

    /// Where so many sides of the die lead if it picks from one of the decks, unless that is not the same for all.
    fn only_target(
        &mut self,
        graph: &mut Graph,
        (state, then): (&State, &Then),
        nth: usize,
        sides: usize,
    ) -> Result<Option<Target>> {
        let (mut trial, mut first) = (Graph::new(graph.outermost, graph.scope), None);
        let is_new = std::cell::Cell::new(false);
        for side in 0..sides {
            let target = self.branch(&mut trial, &|this| {
                let about = this.vm.restore(&state.image);
                is_new.set(this.pick(about, nth, side));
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
            let is_table = is_new.get() && image.is_none_or(|own| own.unread_lists() < sides - 1);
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

    /// Makes the die of a pause show one side, and marks the card in that place. Says whether the cards are new.
    fn pick(&mut self, about: Word, nth: usize, side: usize) -> bool {
        let ((_, count), Some((die, spread))) = self.die_of(about) else { return false };
        let Deck { cell, value, mut items, .. } = self.decks_of(count).swap_remove(nth);
        let heap = &mut self.vm.rt.heap;
        let is_new = !heap.is_card(items[0]);
        if is_new {
            items = new_cards(heap, &items);
        }
        mark_drawn(heap, items[side]);
        if is_new && value.is(PAIR) {
            // The list may be a constant, so the cards go in a stand-in.
            let copy = heap.list(&items);
            cell.into_iter().for_each(|cell| heap.set_word(cell, 0, copy));
            self.vm.replace(value, copy);
        } else if is_new {
            (1..).zip(items).for_each(|(at, card)| heap.set_word(value, at, card));
        }
        self.vm.replace(die, Word::int(self.known.catalog.spread(spread).items[side].0 as i64));
        is_new
    }
}
