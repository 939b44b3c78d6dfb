//! What becomes of a primitive that meets an unread value.
//!
//! Arithmetic and tests are for `calculating`. A list procedure hands over to its
//! deputy in `stdlib/deputies.scm`. Anything else has the value read first, and is then tried again.

use std::sync::Arc;

use super::Explorer;
use super::at_once::needs_outer;
use super::choices::{SYMBOLS, choice};
use super::lists::UnreadList;
use super::tallies::forgotten_sum;
use crate::base::error::{Error, Result};
use crate::dice::inquiry::{Inquiry, Then};
use crate::optimize::Use;
use crate::scheme::runtime::{Pause, Signal};
use crate::scheme::unread::{Sight, spine};
use crate::scheme::vm::Stop;
use crate::scheme::vm::attempt::{Action, Attempt};
use crate::scheme::word::Word;

impl Explorer<'_> {
    pub(super) fn attempt(&mut self, attempt: &Attempt) -> Result<Result<Stop>> {
        let mut values = attempt.operands.iter().copied().chain([attempt.wanted]);
        if let Some(outer) = values.find(|&value| self.is_outer(value)) {
            return Err(self.needs_outer(outer));
        }
        self.known.budget().spend(2)?;
        if let Some(pause) = self.pause_to_draw(attempt) {
            return Ok(Ok(pause));
        }
        if let Some(sum) = forgotten_sum(&self.vm.rt.heap, attempt) {
            return Ok(self.vm.finish(attempt, Ok(sum)));
        } else if attempt.name() == "vector-ref" {
            self.forget_in_vector(attempt.operands[0]);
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
        match self.vm.rt.heap.unread_vector(attempt.wanted) {
            Some(items) => Ok(self.on_vector(attempt, items)),
            None => self.hand_over_or_read(attempt, usage),
        }
    }

    /// The procedure that does an attempt's work without reading all that it needs, if there is one.
    fn deputy(&self, attempt: &Attempt, usage: Use, is_choice: bool) -> Option<&'static str> {
        let (heap, name) = (&self.vm.rt.heap, attempt.name());
        // These would hold a list while they read it, and so tell apart every order of its items.
        let holds_on = usage == Use::Pool || matches!(name, "sort" | "reverse" | "list->vector");
        let is_about_a_list = is_choice
            || attempt.is_for_rolls
            || heap.is_unread_list(attempt.wanted)
            || !attempt.operands.contains(&attempt.wanted);
        match attempt.operands.split_last() {
            _ if attempt.has_failed || (is_choice && holds_on) => None,
            Some((&last, others)) if usage == Use::Pool => {
                let is_ready = !heap.is_unread_number(last)
                    && !heap.is_choice(last)
                    && !others.iter().any(|own| own.is_pointer());
                is_ready.then_some("%as-pool")
            }
            _ if name == "cdr" && (is_choice || !self.vm.can_hand_over(attempt)) => None,
            _ if is_about_a_list => self.vm.language.deputy(name),
            _ => None,
        }
    }

    /// The operand that a deputy would go all through, if it may be better in another form.
    fn list_to_gather(&mut self, attempt: &Attempt, is_choice: bool) -> Option<Word> {
        let is_whole_way = !matches!(attempt.name(), "take" | "list-ref" | "list-tail" | "list?");
        let heap = &mut self.vm.rt.heap;
        attempt.operands.iter().copied().filter(|_| is_whole_way).find(|&list| {
            heap.has_rolls(list) || (is_choice && spine(heap, list).1 == attempt.wanted)
        })
    }

    fn hand_over_or_read(&mut self, attempt: &Attempt, usage: Use) -> Result<Result<Stop>> {
        let (wanted, heap) = (attempt.wanted, &self.vm.rt.heap);
        let list = UnreadList::of(heap, wanted);
        let is_choice =
            !attempt.is_for_rolls && choice(heap, wanted).is_some_and(|(kind, _)| kind != SYMBOLS);
        let is_ordered = is_choice || list.as_ref().is_some_and(|own| own.order.as_int().is_none());
        let deputy = self.deputy(attempt, usage, is_choice);
        if !std::mem::take(&mut self.has_gathered)
            && let Some(list) = deputy.and_then(|_| self.list_to_gather(attempt, is_choice))
        {
            let (rest, then) = self.pause_before(attempt);
            return Ok(Ok(self.read(list, Inquiry::Gathered(then), rest)));
        }
        // This is how the library asks whether any of several lists is at its end.
        let (name, deputy) = match (attempt.name(), &attempt.operands[..]) {
            ("memq", [Word::NIL, _]) if is_ordered => ("null?", None),
            (name, _) => (name, deputy),
        };
        let place = attempt.operands.iter().position(|&own| own == wanted);
        let is_opening = name == "null?"
            || place.is_some_and(|at| matches!(attempt.sight(at), Sight::Top | Sight::Choice));
        let is_small = list.is_some()
            && (is_ordered || deputy.is_some())
            && self.is_small(wanted, is_opening, name == "append")?;
        if let Some(deputy) = deputy.filter(|_| !is_small) {
            if usage == Use::Pool {
                return Ok(self.with(deputy, |this, to| this.vm.convert_last_operand(attempt, to)));
            }
            if let Some(item) = attempt.operands.iter().find_map(|&own| self.unread_addition(own)) {
                return Ok(self.read_and_retry(attempt, item, true));
            }
            let operands = attempt.operands.iter().map(|&operand| self.absorbed(operand));
            let operands = operands.collect::<Result<_>>()?;
            return Ok(self.hand_over(attempt, deputy, operands));
        }
        if list.is_none() && (!is_choice || is_opening || attempt.has_failed) {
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

    fn hand_over(
        &mut self,
        attempt: &Attempt,
        deputy: &'static str,
        operands: Vec<Word>,
    ) -> Result<Stop> {
        self.with(deputy, |this, deputy| {
            this.vm.finish(attempt, Err(Box::new(Signal::Apply(deputy, operands))))
        })
    }

    /// Goes on from an attempt that needs an unread vector. An item needs only those before it.
    fn on_vector(&mut self, attempt: &Attempt, items: Word) -> Result<Stop> {
        let (items, rest) = spine(&mut self.vm.rt.heap, items);
        let place = match (attempt.name(), &attempt.operands[..]) {
            ("vector-ref", &[vector, place]) if vector == attempt.wanted => place.as_int(),
            ("vector-length", [_]) if !attempt.has_failed => {
                return self.hand_over(attempt, "%vector-length/unread", attempt.operands.to_vec());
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

    /// Whether a value is an unread one of the run outside.
    pub(super) fn is_outer(&self, value: Word) -> bool {
        let heap = &self.vm.rt.heap;
        heap.is_unread(value) && heap.is_frozen(value) && !self.known.merging.is_under_way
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

    pub(super) fn read_and_retry(
        &mut self,
        attempt: &Attempt,
        number: Word,
        is_whole: bool,
    ) -> Result<Stop> {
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
}
