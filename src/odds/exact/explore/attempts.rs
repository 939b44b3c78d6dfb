//! What becomes of a primitive that meets an unread value.
//!
//! Arithmetic gives another unread number. A test asks which way it comes out. A list procedure hands over to its
//! deputy in `stdlib/deputies.scm`. Anything else has the value read first, and is then tried again.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Explorer;
use super::at_once::needs_outer;
use super::choices::{SYMBOLS, choice};
use super::lists::{UnreadList, spine};
use crate::base::error::{Error, Result};
use crate::dice::inquiry::{Inquiry, Then};
use crate::odds::exact::unread::catalog::{LARGEST, Operator};
use crate::odds::exact::unread::form::{Column, Form};
use crate::optimize::Use;
use crate::scheme::runtime::{Pause, Signal};
use crate::scheme::unread::Sight;
use crate::scheme::vm::Stop;
use crate::scheme::vm::attempt::{Action, Attempt};
use crate::scheme::word::{PAIR, Word};

impl Explorer<'_> {
    pub(super) fn attempt(&mut self, attempt: &Attempt) -> Result<Result<Stop>> {
        let heap = &self.vm.rt.heap;
        let outer = |&value: &Word| heap.is_unread(value) && heap.is_frozen(value);
        if let Some(outer) = attempt.operands.iter().copied().chain([attempt.wanted]).find(outer) {
            return Err(self.needs_outer(outer));
        }
        self.known.budget().spend(2)?;
        if let Some(pause) = self.pause_at_deck(attempt) {
            return Ok(Ok(pause));
        }
        let usage = match attempt.action {
            _ if attempt.has_failed => Use::Other,
            Action::Kernel(index) => self.vm.kernel(index).usage(),
            Action::Compare(_) => Use::Function,
            _ => Use::of(attempt.name()),
        };
        let heap = &self.vm.rt.heap;
        if let ("null?" | "pair?", &[list]) = (attempt.name(), &attempt.operands[..])
            && UnreadList::of(heap, list).is_some_and(|list| list.has_an_item)
        {
            let is_pair = Word::bool(attempt.name() == "pair?");
            return Ok(self.vm.finish(attempt, Ok(is_pair)));
        }
        if let Some(going) = self.calculate(attempt, usage)? {
            return Ok(going);
        }
        if let Some(items) = self.vm.rt.heap.unread_vector(attempt.wanted) {
            return Ok(self.on_vector(attempt, items));
        }
        let (wanted, name, heap) = (attempt.wanted, attempt.name(), &self.vm.rt.heap);
        let is_choice = choice(heap, wanted).is_some_and(|(kind, _)| kind != SYMBOLS);
        let is_list = heap.is_unread_list(wanted);
        let is_top = attempt.operands.iter().position(|&own| own == wanted);
        let deputy = match attempt.operands.split_last() {
            _ if attempt.has_failed => None,
            // These would hold the list while they read it, and so tell apart every order of its items.
            _ if is_choice
                && (usage == Use::Pool || matches!(name, "sort" | "reverse" | "list->vector")) =>
            {
                None
            }
            Some((&last, others)) if usage == Use::Pool => {
                let is_ready = !heap.is_unread_number(last)
                    && !heap.is_choice(last)
                    && !others.iter().any(|own| own.is_pointer());
                is_ready.then_some("%as-pool")
            }
            _ if is_list || is_choice || wanted.is(PAIR) || is_top.is_none() => {
                self.vm.language.deputy(name)
            }
            _ => None,
        };
        let is_whole_way = !matches!(name, "take" | "list-ref" | "list?");
        if !std::mem::take(&mut self.has_gathered) && deputy.is_some() {
            let heap = &mut self.vm.rt.heap;
            let is_gathered = |&list: &Word| {
                heap.has_rolls(list) || (is_choice && is_whole_way && spine(heap, list).1 == wanted)
            };
            if let Some(list) = attempt.operands.iter().copied().find(is_gathered) {
                let (rest, then) = self.pause_before(attempt);
                return Ok(Ok(self.read(list, Inquiry::Gathered(then), rest)));
            }
        }
        // This is how the library asks whether any of several lists is at its end.
        let is_ordered = is_choice
            || UnreadList::of(&self.vm.rt.heap, wanted)
                .is_some_and(|own| own.order.as_int().is_none());
        let (name, deputy) = match attempt.operands[..] {
            [Word::NIL, _] if name == "memq" && is_ordered => ("null?", None),
            _ => (name, deputy),
        };
        let is_opening = name == "null?"
            || is_top.is_some_and(|at| matches!(attempt.sight(at), Sight::Top | Sight::Choice));
        let is_small = is_list
            && (is_ordered || deputy.is_some())
            && self.is_small(wanted, is_opening, name == "append")?;
        match deputy.filter(|_| !is_small) {
            Some(to) if usage == Use::Pool => {
                return Ok(self.with(to, |this, to| this.vm.convert_last_operand(attempt, to)));
            }
            Some(deputy) => {
                let operands = attempt.operands.iter().map(|&operand| self.absorbed(operand));
                let operands = operands.collect::<Result<_>>()?;
                return Ok(self.with(deputy, |this, deputy| {
                    this.vm.finish(attempt, Err(Box::new(Signal::Apply(deputy, operands))))
                }));
            }
            None => {}
        }
        if !(is_list || (is_choice && !is_opening && !attempt.has_failed)) {
            return Ok(self.read_and_retry(attempt, wanted, true));
        }
        let reader = match name {
            _ if is_small && !is_ordered => "%tell!",
            _ if is_small => "%list!",
            "null?" | "pair?" => "%feel!",
            _ if is_opening => "%open!",
            _ => "%list!",
        };
        let (call, then) = self.pause_before(attempt);
        Ok(self.read_list(reader, wanted, (call, &then)))
    }

    /// Goes on from an attempt that needs an unread vector. An item needs only those before it.
    fn on_vector(&mut self, attempt: &Attempt, items: Word) -> Result<Stop> {
        let (items, rest) = spine(&mut self.vm.rt.heap, items);
        let place = match (attempt.name(), &attempt.operands[..]) {
            ("vector-ref", &[vector, place]) if vector == attempt.wanted => place.as_int(),
            ("vector-length", [_]) if !attempt.has_failed => {
                return self.with("%vector-length/unread", |this, deputy| {
                    this.vm.finish(
                        attempt,
                        Err(Box::new(Signal::Apply(deputy, attempt.operands.to_vec()))),
                    )
                });
            }
            _ => None,
        };
        let (reader, unread) = match place.and_then(|place| usize::try_from(place).ok()) {
            Some(place) if place < items.len() => return self.vm.finish(attempt, Ok(items[place])),
            Some(_) if self.vm.rt.heap.is_unread_list(rest) => ("%open!", rest),
            _ => ("%fill!", attempt.wanted),
        };
        let (call, then) = self.pause_before(attempt);
        self.read_list(reader, unread, (call, &then))
    }

    /// Goes on from a pause before an attempt, by having a procedure of `stdlib/unread.scm` read a list first.
    pub(super) fn read_list(
        &mut self,
        reader: &'static str,
        list: Word,
        (call, then): (Word, &Then),
    ) -> Result<Stop> {
        self.with(reader, |this, reader| match then {
            Then::Call => this.with("%read-then", |this, read_then| {
                let call = this.vm.rt.heap.list_onto(&[read_then, reader, list], call);
                this.vm.call_again(call)
            }),
            _ => {
                let call = this.vm.rt.heap.list(&[reader, list]);
                this.vm.call_again(call)
            }
        })
    }

    pub(super) fn needs_outer(&mut self, unread: Word) -> Error {
        self.known.wanted.set(Some(unread));
        needs_outer(&mut self.nesting, unread)
    }

    fn with(
        &mut self,
        name: &'static str,
        go: impl FnOnce(&mut Self, Word) -> Result<Stop>,
    ) -> Result<Stop> {
        self.vm.linked(name).map_or(Ok(Stop::Lacking(name)), |procedure| go(self, procedure))
    }

    fn read_and_retry(&mut self, attempt: &Attempt, number: Word, is_whole: bool) -> Result<Stop> {
        let (rest, then) = self.pause_before(attempt);
        Ok(self.read(number, Inquiry::Read { is_whole, then }, rest))
    }

    /// Goes on from a question that cannot be answered until an unread value has been read.
    pub(super) fn read_and_ask_again(
        &mut self,
        unread: Word,
        inquiry: u32,
        about: Word,
    ) -> Result<Stop> {
        let heap = &self.vm.rt.heap;
        let reader = if heap.is_unread_list(unread) { "%list!" } else { "%fill!" };
        if heap.is_unread_number(unread) || heap.is_choice(unread) {
            let then = Then::Ask(self.known.inquiries.all[inquiry as usize].0.clone());
            return Ok(self.read(unread, Inquiry::Read { is_whole: true, then }, about));
        }
        let again = Word::native(self.vm.language.known("%ask-again"));
        let call = self.vm.rt.heap.list(&[again, Word::int(inquiry.into()), about]);
        self.read_list(reader, unread, (call, &Then::Call))
    }

    pub(super) fn pause_before(&mut self, attempt: &Attempt) -> (Word, Then) {
        (self.vm.pause_before(attempt), if attempt.is_call() { Then::Call } else { Then::Resume })
    }

    pub(super) fn read(&mut self, number: Word, inquiry: Inquiry, rest: Word) -> Stop {
        let about = self.vm.rt.heap.cons(number, rest);
        Stop::Paused(Pause { inquiry: Arc::new(inquiry), about })
    }

    /// Goes on with whether a number, which is 0 or 1, is 1.
    fn test(&mut self, attempt: &Attempt, form: Form) -> Result<Stop> {
        if let Form::Sure(holds) = form {
            return self.vm.finish(attempt, Ok(Word::bool(holds == 1)));
        }
        let number = form.make(&mut self.vm.rt.heap);
        match self.vm.pause_test(attempt) {
            Some(is_jump) => {
                let then = if is_jump { Then::Jump } else { Then::Truth };
                Ok(self.read(number, Inquiry::Read { is_whole: true, then }, Word::FALSE))
            }
            None => self.read_and_retry(attempt, number, true),
        }
    }

    /// Goes on from a primitive that has no effects, without reading more of any number than its result tells.
    fn calculate(&mut self, attempt: &Attempt, usage: Use) -> Result<Option<Result<Stop>>> {
        let (heap, operands) = (&mut self.vm.rt.heap, &attempt.operands);
        let mut holds_unread = |(at, &own): (usize, &Word)| {
            own.is_pointer()
                && !heap.is_unread_number(own)
                && heap.first_unread(own, attempt.sight(at)).is_some()
        };
        if matches!(usage, Use::Other)
            || operands.iter().enumerate().any(&mut holds_unread)
            || (usage == Use::Pool && !heap.is_unread_number(operands[operands.len() - 1]))
            // A vector that the run has made is mostly a tally, which is about to be written at the same place.
            || (attempt.name() == "vector-ref" && !heap.is_frozen(operands[0]))
        {
            return Ok(None);
        }
        let operator = match attempt.action {
            Action::Compare(mask) => Some(Operator::Test(mask)),
            _ => Operator::named(attempt.name()),
        };
        if let Some(operator) = operator
            && (operands.len() == 2
                || (operands.len() > 2 && !matches!(operator, Operator::Test(_))))
            && let Some(form) = self.operate(operator, operands)?
        {
            return Ok(Some(match operator {
                Operator::Test(_) => self.test(attempt, form),
                _ => self.give_number(attempt, form),
            }));
        }
        let heap = &self.vm.rt.heap;
        let is_apart =
            attempt.name().starts_with("eq") && operands.iter().any(|&own| !heap.is_number(own));
        if is_apart || matches!(usage, Use::Kind | Use::Passed) {
            // Any other integer gives the same, and one that is passed on comes back.
            let stand_in = Word::int(LARGEST);
            let example = |&own: &Word| if heap.is_unread_number(own) { stand_in } else { own };
            let example: SmallVec<[Word; 4]> = operands.iter().map(example).collect();
            if let Ok(result) = self.vm.perform(attempt.action, &example) {
                let result = if result == stand_in { operands[operands.len() - 1] } else { result };
                return Ok(Some(self.vm.finish(attempt, Ok(result))));
            }
        }
        self.tabulate(attempt).map(Some)
    }

    fn give_number(&mut self, attempt: &Attempt, form: Form) -> Result<Stop> {
        let number = form.make(&mut self.vm.rt.heap);
        self.vm.finish(attempt, Ok(number))
    }

    /// An operator on whole numbers, from the left, unless its result could be too large to leave unread.
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        operands: &[Word],
    ) -> Result<Option<Form>> {
        let (heap, (catalog, budget)) = (&mut self.vm.rt.heap, self.known.catalog());
        if operands.iter().any(|&own| heap.is_unread(own) && heap.is_frozen(own)) {
            return Ok(None);
        }
        let (mut x, mut result) = (operands[0], None::<Form>);
        for &y in &operands[1..] {
            x = result.map_or(x, |form| form.make(heap));
            let reach = |own| Form::of(heap, own).map(|form| form.reach(catalog));
            let Some(reach) = reach(x).zip(reach(y)).and_then(|(x, y)| operator.reach(x, y)) else {
                return Ok(None);
            };
            let simple = match [x, y].map(|own| Column::of(heap, catalog, own)) {
                [Some(x), Some(y)] => Column::combined(operator, [x, y], catalog, budget)?,
                _ => None,
            };
            result = simple.or(Some(Form::Combined(operator, [x, y], reach)));
        }
        Ok(result)
    }

    /// Tries a primitive on each value of the one free number that its operands depend on.
    fn tabulate(&mut self, attempt: &Attempt) -> Result<Result<Stop>> {
        let (heap, (catalog, budget)) = (&self.vm.rt.heap, self.known.catalog());
        let (mut columns, mut only) = (SmallVec::<[(usize, Column); 2]>::new(), None);
        for (place, &operand) in attempt.operands.iter().enumerate().rev() {
            if !heap.is_unread_number(operand) {
                continue;
            }
            let column = Column::of(heap, catalog, operand);
            match (column, column.and_then(Column::free)) {
                (Some(column), Some(free)) if *only.get_or_insert(free) == free => {
                    columns.push((place, column))
                }
                (_, free) => return Ok(self.read_and_retry(attempt, operand, free.is_some())),
            }
        }
        let Some((free, spread)) = only else {
            return Ok(self.read_and_retry(attempt, attempt.wanted, true));
        };
        let (spread, mut operands) = (catalog.spread(spread).clone(), attempt.operands.clone());
        budget.spend(spread.items.len())?;
        let mut results = Vec::with_capacity(spread.items.len());
        for value in spread.items.iter().map(|(value, _)| *value as i64) {
            for &(place, column) in &columns {
                operands[place] = Word::int(column.at(catalog, value));
            }
            results.push((value, self.vm.perform(attempt.action, &operands).ok()));
        }
        if let Some(same) =
            results[0].1.filter(|&first| results.iter().all(|own| own.1 == Some(first)))
        {
            return Ok(self.vm.finish(attempt, Ok(same)));
        }
        let mapped = |code: &dyn Fn(Word) -> Option<i64>| {
            results
                .iter()
                .map(|&(value, result)| Some((value, code(result?)?)))
                .collect::<Option<_>>()
        };
        if let Some(mapping) = mapped(&|result| result.as_int().filter(|n| n.abs() < LARGEST)) {
            let form = Form::mapping(free, mapping, catalog, budget)?;
            return Ok(self.give_number(attempt, form));
        }
        let truths = [Word::FALSE, Word::TRUE];
        if let Some(mapping) = mapped(&|result| (0..2).find(|&at| truths[at as usize] == result)) {
            let form = Form::mapping(free, mapping, catalog, budget)?;
            return Ok(self.test(attempt, form));
        }
        // Values that give the same thing stay together, and one that fails is on its own.
        let mut firsts = foldhash::HashMap::default();
        let part = |(at, &(value, result)): (i64, &(i64, Option<Word>))| {
            (value, result.map_or(at, |result| *firsts.entry(result).or_insert(at)))
        };
        let parts = Form::mapping(free, (0..).zip(&results).map(part).collect(), catalog, budget)?;
        let parts = parts.make(&mut self.vm.rt.heap);
        Ok(self.read_and_retry(attempt, parts, true))
    }
}
