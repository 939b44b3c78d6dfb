//! Summaries: a list that differs from state to state keeps only what the program has turned out to need of it.

use super::Explorer;
use super::guesses::{Guess, Kept, guess};
use super::lists::UnreadList;
use crate::base::error::Result;
use crate::odds::exact::markov::graph::Graph;
use crate::odds::exact::unread::catalog::Operator;
use crate::odds::exact::unread::form::Form;
use crate::scheme::unread::spine;
use crate::scheme::word::{PAIR, Word};

/// A chain with fewer states and endings than this is not searched for lists to summarise.
const FEW_STATES: usize = 32;

impl Explorer<'_> {
    /// A list that has items before or after a summary, as one summary; or else the value itself.
    pub(super) fn absorbed(&mut self, value: Word) -> Result<Word> {
        let (items, end) = spine(&mut self.vm.rt.heap, value);
        match UnreadList::of(&self.vm.rt.heap, end).filter(|end| end.pool == Word::FALSE) {
            Some(UnreadList { order, .. }) => {
                Ok(self.summary(order, &items, end)?.unwrap_or(value))
            }
            None => Ok(value),
        }
    }

    /// An unread item that comes before items in no order, and so keeps the list from being one summary.
    pub(super) fn unread_addition(&mut self, list: Word) -> Option<Word> {
        let ((items, end), heap) = (spine(&mut self.vm.rt.heap, list), &self.vm.rt.heap);
        let (kind, _) = heap.pair(UnreadList::of(heap, end)?.summary)?;
        let is_unread = |&item: &Word| heap.is_unread_number(item) || heap.is_choice(item);
        items.into_iter().find(is_unread).filter(|_| kind == Word::TRUE)
    }

    /// Summarises a list if too many different ones have been in this register at this place, and gives what it has become.
    pub(super) fn summarise(
        &mut self,
        graph: &Graph,
        (list, place, register): (Word, usize, usize),
    ) -> Result<Word> {
        // A summary could hide what a draw has decided.
        if self.vm.rt.heap.is_frozen(list) || self.decks.is_trying() {
            return Ok(list);
        }
        if !list.is(PAIR) {
            let summary = self.absorbed(list)?;
            if summary != list {
                self.vm.replace(list, summary);
            }
            return Ok(summary);
        }
        // A procedure of the library guesses anew for each place that the user has called it from.
        let mut places = [place].into_iter().chain(self.callers.iter().rev().take(4).copied());
        let written = places.find(|&own| self.vm.is_written(own)).unwrap_or(0);
        let guess = guess(place.wrapping_add(written << 16), Guess::Summary(register));
        let is_varied = self.variety.is_varied(guess) || self.vm.rt.stress;
        let is_large = graph.edges.len() + graph.ends.len() > FEW_STATES;
        let kept = if is_varied || is_large {
            self.known.guesses.kept(&self.vm, guess)
        } else {
            Kept::All
        };
        if kept == Kept::All {
            return Ok(list);
        }
        let ((items, end), is_whole) = (spine(&mut self.vm.rt.heap, list), kept == Kept::Items);
        if !is_varied || (kept >= Kept::Items && !self.variety.is_shuffled(guess)) {
            self.variety.note_list(guess, graph.scope, &items[usize::from(!is_whole)..]);
        } else if let Some(summary) = self.summary(guess, &items[usize::from(!is_whole)..], end)? {
            if is_whole {
                self.vm.replace(list, summary);
                return Ok(summary);
            }
            self.vm.rt.heap.set_word(list, 1, summary);
        }
        Ok(list)
    }

    /// An unread list of some items and those of an earlier summary, which keeps what its guess has turned out to need.
    pub(super) fn summary(
        &mut self,
        guess: Word,
        items: &[Word],
        end: Word,
    ) -> Result<Option<Word>> {
        let (kept, heap) = (self.known.guesses.kept(&self.vm, guess), &mut self.vm.rt.heap);
        let own = UnreadList::of(heap, end);
        let (after, Word::NIL) = spine(heap, own.as_ref().map_or(Word::NIL, |own| own.after))
        else {
            return Ok(None);
        };
        let items = &[items, &after].concat()[..];
        let mut list = match own {
            _ if items.is_empty() => return Ok(None),
            Some(own) if own.order == guess && own.pool == Word::FALSE => {
                UnreadList { after: Word::NIL, ..own }
            }
            None if end == Word::NIL => {
                UnreadList { legend: Word::ZERO, ..UnreadList::new(Word::FALSE, guess) }
            }
            _ => return Ok(None),
        };
        let Some(length) = list.legend.as_int() else { return Ok(None) };
        (list.legend, list.has_an_item) = (Word::int(length + items.len() as i64), true);
        let earlier = heap.pair(list.summary).map(|(_, value)| value);
        let is_known = heap.pair(list.summary).is_some_and(|(kind, _)| kind == Word::TRUE);
        list.summary = match if is_known { Kept::Items } else { kept } {
            Kept::Length => Word::FALSE,
            Kept::Result(primitive) => {
                let name = primitive.as_native().map(|id| self.vm.language.name(id));
                let Some(operator) = name.and_then(Operator::named) else { return Ok(None) };
                let all =
                    [items, &[earlier.unwrap_or(items[0])][..usize::from(length > 0)]].concat();
                let result = match all[..] {
                    [only] => Form::of(heap, only).map(|_| only),
                    _ => self.operate(operator, &all)?.map(|form| form.make(&mut self.vm.rt.heap)),
                };
                let Some(result) = result else { return Ok(None) };
                self.vm.rt.heap.cons(primitive, result)
            }
            Kept::Items | Kept::FirstAndItems => {
                let is_face = |&item: &Word| {
                    matches!(Form::of(heap, item), Some(Form::Sure(_)))
                        || matches!(item, Word::TRUE | Word::FALSE)
                        || heap.as_symbol(item).is_some()
                };
                if !items.iter().all(is_face) {
                    return Ok(None);
                }
                let mut all = [items, &spine(heap, earlier.unwrap_or(Word::NIL)).0].concat();
                all.sort_unstable();
                let all = heap.list(&all);
                heap.cons(Word::TRUE, all)
            }
            Kept::All => return Ok(None),
        };
        self.known.guesses.made += 1;
        Ok(Some(list.make(&mut self.vm.rt.heap)))
    }
}
