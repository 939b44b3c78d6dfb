//! Choices: the symbols or lists that a call can give, left unread.
//!
//! Each result that shares nothing with the rest of the run is saved by itself, and has a number. A choice is a spread of
//! those numbers. A list's rest is often another choice, so the lists that a recursion builds take a choice for each call.

use std::rc::Rc;

use dashu_int::UBig;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Explorer;
use crate::base::error::Result;
use crate::odds::exact::arithmetic::weights::Weights;
use crate::odds::exact::markov::graph::{End, State, Waits};
use crate::odds::exact::unread::catalog::Amount;
use crate::odds::exact::unread::form::Form;
use crate::scheme::heap::Heap;
use crate::scheme::unread::spine;
use crate::scheme::word::{Class, Word};

/// The kinds of choice, which are its first field. The second is its spread.
pub(super) const SYMBOLS: Word = Word::TRUE;
const LISTS: Word = Word::NIL;
/// Lists whose items are all whole numbers. `stdlib/unread.scm` knows this one.
const WHOLE_LISTS: Word = Word::FALSE;

/// The kind and the spread of a choice, unless it is a card or is being read.
pub(super) fn choice(heap: &Heap, value: Word) -> Option<(Word, u32)> {
    let &[kind, spread] = heap.fields(value, Class::Unread)? else { return None };
    Some((kind, spread.as_int().filter(|_| !kind.is_pointer())? as u32))
}

impl Explorer<'_> {
    /// The kind of choice that a value could be one of.
    pub(super) fn kind_of_choice(&mut self, value: Word) -> Option<Word> {
        let heap = &mut self.vm.rt.heap;
        let kind = |heap: &Heap, value| choice(heap, value).map(|(kind, _)| kind);
        if heap.as_symbol(value).is_some() || kind(heap, value) == Some(SYMBOLS) {
            return self.known.is_lazy.then_some(SYMBOLS);
        }
        let end = spine(heap, value).1;
        let is_list = end == Word::NIL
            || heap.is_unread_list(end)
            || kind(heap, end).is_some_and(|kind| kind != SYMBOLS);
        (is_list && self.known.is_lazy && !self.known.guesses.changes_pairs(&self.vm))
            .then_some(LISTS)
    }

    /// The number of a finished call that gives `value`, and a `part` that shares nothing with that as an amount.
    pub(super) fn set_apart(&mut self, value: Word, part: Word) -> Result<Option<(u32, Amount)>> {
        let [rest, own] = self.scratch.each_mut().map(|state| &mut state.image);
        self.vm.save(true, value, rest, &mut []);
        if !self.vm.save_apart(part, own) {
            return Ok(None);
        }
        let (heap, budget) = (&mut self.vm.rt.heap, self.known.budget());
        let rest = self.returns.number(rest, || rest.bytes(), budget)?;
        if let Some((_, spread)) = choice(heap, part) {
            return Ok(Some((rest, Amount::Spread(spread))));
        }
        let number = self.returns.number(own, || own.bytes(), budget)?;
        let (items, end) = spine(heap, part);
        let is_whole = items.iter().all(|&item| Form::of(heap, item).is_some())
            && (end == Word::NIL || choice(heap, end).is_some_and(|own| own.0 == WHOLE_LISTS));
        self.whole_lists.extend(is_whole.then_some(number));
        Ok(Some((rest, Amount::Sure(number.into()))))
    }

    /// The number that stands for a symbol.
    pub(super) fn number_symbol(&mut self, symbol: Word) -> Result<u32> {
        let image = &mut self.scratch[0].image;
        self.vm.save_value(symbol, image);
        self.returns.number(image, || image.bytes(), self.known.budget())
    }

    /// The value that a number stands for.
    pub(super) fn chosen(&mut self, number: i128) -> Word {
        self.vm.restore_value(&self.returns.all[number as usize])
    }

    /// A new value that has this amount. It is a choice of this kind, or a number if the kind is 0.
    pub(super) fn unread(&mut self, kind: Word, amount: Amount) -> Word {
        match amount {
            _ if kind == Word::ZERO => Form::from(amount).make(&mut self.vm.rt.heap),
            Amount::Sure(number) => self.chosen(number.into()),
            Amount::Spread(spread) => {
                let mut numbers = self.known.catalog.spread(spread).items.iter();
                let is_whole = numbers.all(|(own, _)| self.whole_lists.contains(&(*own as u32)));
                let kind = if is_whole { WHOLE_LISTS } else { kind };
                self.vm.rt.heap.unread(&[kind, Word::int(spread.into())])
            }
        }
    }

    /// The endings of a call, with those as one that differ only in what they have learnt of a list that the caller
    /// holds too. That is worth while if the caller has several more, since their cases would multiply.
    pub(super) fn gather_shared(
        &mut self,
        ends: &Rc<Weights<End>>,
        caller: &State,
    ) -> Result<Rc<Weights<End>>> {
        let Waits::Call(call) = caller.waits else { return Ok(ends.clone()) };
        // A call of the library's may have been made just to read that list.
        let lowest = || self.calls.all[call as usize].image.return_points(false).last();
        if ends.items.len() < 2
            || (caller.image.unread_lists() as f64) < self.few(2.0)
            || !lowest().is_some_and(|place| self.vm.is_written(place))
        {
            return Ok(ends.clone());
        }
        let (mut items, mut groups) = (Vec::new(), IndexMap::<_, Vec<_>, RandomState>::default());
        for (end, weight) in &ends.items {
            match self.without_shared_list(end)? {
                Some((rest, amount)) => {
                    groups.entry(rest).or_default().push((amount, weight.clone()))
                }
                None => items.push((end.clone(), weight.clone())),
            }
        }
        for ((image, result, place), parts) in groups {
            let weight: UBig = parts.iter().map(|(_, weight)| weight).sum();
            let (catalog, budget) = self.known.catalog();
            let amount = catalog.amount(catalog.mixture(parts, budget)?, budget)?;
            let value = self.vm.restore(&self.returns.all[image as usize]);
            self.vm.kept[place] = self.unread(LISTS, amount);
            let image = self.returning(value)?;
            items.push((
                result.map_or(End::Return(image), |own| End::Number(Some(image), own)),
                weight,
            ));
        }
        Ok(Rc::new(Weights { items, total: ends.total.clone() }))
    }

    /// An ending with the last list that it shares with its caller taken out, the place of that, and that as an amount.
    fn without_shared_list(&mut self, end: &End) -> Result<Option<(Remainder, Amount)>> {
        let (image, result) = match *end {
            End::Return(image) => (image, None),
            End::Number(Some(image), amount) => (image, Some(amount)),
            _ => return Ok(None),
        };
        self.known.budget().spend(8)?;
        let value = self.vm.restore(&self.returns.all[image as usize]);
        let mut places = (0..self.vm.kept.len()).rev();
        let Some(place) = places.find(|&at| self.kind_of_choice(self.vm.kept[at]) == Some(LISTS))
        else {
            return Ok(None);
        };
        let list = std::mem::replace(&mut self.vm.kept[place], Word::NIL);
        Ok(self.set_apart(value, list)?.map(|(image, amount)| ((image, result, place), amount)))
    }
}

/// The number of a finished call, the amount that it gives if it gives one, and a place among the values that it keeps.
type Remainder = (u32, Option<Amount>, usize);
