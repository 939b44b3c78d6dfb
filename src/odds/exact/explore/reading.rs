//! Reading an unread number, as little of it as a run needs.

use std::sync::Arc;

use super::Explorer;
use super::choices::choice;
use super::guesses::{Guess, guess};
use super::tallies::forgotten;
use super::variety::FEW_VALUES;
use crate::base::error::{Error, ErrorKind, Result};
use crate::dice::inquiry::{Inquiry, Then};
use crate::odds::exact::arithmetic::weights::Weights;
use crate::odds::exact::markov::cycles::Target;
use crate::odds::exact::markov::graph::{Graph, State};
use crate::odds::exact::unread::catalog::{Amount, Operator, look_up};
use crate::odds::exact::unread::form::{Column, Form};
use crate::odds::exact::unread::settle::{first_to_read, give_form, settle, untied};
use crate::scheme::runtime::Pause;
use crate::scheme::unread::spine;
use crate::scheme::vm::Stop;
use crate::scheme::vm::sums::ADDING;
use crate::scheme::word::Word;

/// After a number has been split more finely so many times, the part in hand is split into its values.
const MOST_REFINED: usize = 8;
/// From then on that place splits any number into its values, if it has no more than this many.
const MOST_THOROUGH: usize = 256;

/// What a pause comes to once its run is settled.
pub(super) enum Settled {
    /// It needs no branch.
    Past(Result<Stop>),
    /// The question, what it is about, and whether the call that asks it may be solved alone.
    Asking(Arc<Inquiry>, Word, bool),
}

impl Explorer<'_> {
    pub(super) fn settle(&mut self, value: Word) -> Result<Word> {
        self.known.has_left_unread = true;
        let (catalog, budget) = self.known.catalog();
        settle(&mut self.vm, value, &mut self.census, catalog, budget)
    }

    pub(super) fn settle_pause(
        &mut self,
        graph: &Graph,
        inquiry: Arc<Inquiry>,
        mut about: Word,
    ) -> Result<Settled> {
        if let (Inquiry::Again, Some((number, about))) = (&*inquiry, self.vm.rt.heap.pair(about)) {
            let inquiry = self.known.inquiries.all[number.as_int().unwrap_or(0) as usize].0.clone();
            return Ok(Settled::Past(Ok(Stop::Paused(Pause { inquiry, about }))));
        }
        if let Inquiry::Draw(then) = &*inquiry
            && !self.has_a_deck(about)
        {
            return Ok(Settled::Past(self.go_on(then, about)));
        }
        if let Inquiry::Read { is_whole: true, .. } = *inquiry {
            let wanted = self.vm.rt.heap.word(about, 0);
            self.look_for_finer_parts(wanted)?;
            if self.vm.rt.heap.is_card(wanted) {
                self.spend_card(wanted);
                self.vm.rt.heap.set_word(about, 0, wanted);
            }
        }
        if self.known.is_lazy && !self.whole_stacks {
            if !self.loop_sums()? {
                return Ok(Settled::Past(Ok(Stop::Lacking(ADDING))));
            }
            self.forget_in_lists();
            self.vm.kept.push(about);
            for list in self.vm.lowest_lists() {
                self.summarise(graph, list)?;
            }
            about = self.vm.kept.pop().unwrap_or(about);
        }
        if !self.vm.rt.heap.has_unread
            && !matches!(*inquiry, Inquiry::Pooled | Inquiry::Read { .. })
        {
            return Ok(Settled::Asking(inquiry, about, true));
        }
        let about = self.settle(about)?;
        if let Inquiry::Draw(_) = *inquiry {
            // What becomes of the deck is up to every frame.
            return Ok(Settled::Asking(inquiry, about, false));
        }
        if let Inquiry::Read { then: then @ (Then::Jump | Then::Truth), .. } = &*inquiry
            && let Some(stop) = self.merge(self.vm.rt.heap.word(about, 0), then)?
        {
            return Ok(Settled::Past(stop));
        }
        let items = if *inquiry == Inquiry::Pooled {
            spine(&mut self.vm.rt.heap, about).0
        } else {
            Vec::new()
        };
        let (heap, mut asked, mut first) = (&self.vm.rt.heap, None, None);
        match &*inquiry {
            Inquiry::Read { is_whole, then } => {
                let number = heap.word(about, 0);
                match Form::of(heap, number) {
                    Some(Form::Combined(..)) => first = Some(number),
                    Some(Form::Free(_) | Form::Mapped(..)) if *is_whole => asked = Some(number),
                    None if heap.is_choice(number) || forgotten(heap, number).is_some() => {
                        asked = Some(number)
                    }
                    _ => return Ok(Settled::Past(self.go_on(then, about))),
                }
                if let (Then::Ask(_), None) = (then, first) {
                    return Ok(Settled::Asking(inquiry, about, true));
                }
            }
            Inquiry::Pooled => {
                let is_tied = |&item: &Word| {
                    heap.is_unread(item) && untied(heap, &self.census, item).is_none()
                };
                first = items.iter().copied().find(is_tied);
                if first.is_none() {
                    let pool = self.pooled(&items)?;
                    return Ok(Settled::Past(self.vm.resume(pool)));
                }
            }
            Inquiry::Gathered(then) => {
                let list = heap.word(about, 0);
                self.has_gathered = true;
                if let Some(rest) = self.shared_choice(list) {
                    let call = self.vm.rt.heap.word(about, 1);
                    return Ok(Settled::Past(self.read_list("%list!", rest, (call, then))));
                }
                self.pool_like_rolls(list)?;
                return Ok(Settled::Past(self.go_on(then, about)));
            }
            _ => {}
        }
        let may_split = first.is_some();
        if first.is_none() {
            let (catalog, budget) = self.known.catalog();
            let state = (heap, &self.census, graph.scope);
            first = self.variety.excess(state, asked, catalog, budget)?;
        }
        // Only its callers can show that they let go of a card, which they must for its kind to have several values.
        let is_alone = !asked.is_some_and(|own| self.vm.rt.heap.is_card(own));
        let Some(first) = first else { return Ok(Settled::Asking(inquiry, about, is_alone)) };
        if self.vm.rt.heap.is_frozen(first) {
            return Err(self.needs_outer(first));
        }
        let first = first_to_read(&self.vm.rt.heap, &self.census, &self.known.catalog, first);
        if Some(first) == asked {
            return Ok(Settled::Asking(inquiry, about, is_alone));
        }
        let read = Inquiry::Read { is_whole: true, then: Then::Ask(inquiry) };
        Ok(Settled::Asking(Arc::new(read), self.vm.rt.heap.cons(first, about), may_split))
    }

    /// Makes one frame of those of a recursion that only adds to its own result, unless the code for that is lacking.
    fn loop_sums(&mut self) -> Result<bool> {
        if self.looped.is_empty() {
            return Ok(true);
        }
        let Some((addends, slot)) = self.vm.addends(|place| self.looped.contains(&place)) else {
            return Ok(true);
        };
        if self.vm.linked(ADDING).is_none() {
            return Ok(false);
        }
        if let Some(guess) = self.known.guesses.make(&self.vm, guess(0, Guess::WholeResult))
            && let Some(sum) =
                self.operate(Operator::Add, &[&addends[..], &[Word::ZERO]].concat())?
        {
            let sum = sum.make(&mut self.vm.rt.heap);
            self.vm.add_instead(slot, [sum, guess]);
        }
        Ok(true)
    }

    /// Where a state leads that reads a number.
    ///
    /// One test is often followed by another of the same roll, as in a `case`. The roll is then split into the parts
    /// that all of those tell apart, here and for later states at this place, so that they need no states of their own.
    pub(super) fn read_out(
        &mut self,
        graph: &mut Graph,
        state: &State,
        then: &Then,
    ) -> Result<(Weights<Target>, u64)> {
        let about = self.vm.restore(&state.image);
        let heap = &self.vm.rt.heap;
        if let Some(guess) = forgotten(heap, heap.word(about, 0)) {
            return Err(self.known.guesses.refute(guess, Word::FALSE));
        } else if heap.is_card(heap.word(about, 0)) {
            return self.turn_card(graph, (state, then), heap.word(about, 0));
        }
        if let Some((_, spread)) = choice(heap, heap.word(about, 0)) {
            let numbers = self.known.catalog.spread(spread).clone();
            return self.each(graph, &numbers, &|this, &number| {
                let (about, value) = (this.vm.restore(&state.image), this.chosen(number));
                this.vm.replace(this.vm.rt.heap.word(about, 0), value);
                this.go_on(then, about)
            });
        }
        let Some(column @ Column::Of { spread, mapping, .. }) =
            Column::of(heap, &self.known.catalog, heap.word(about, 0))
        else {
            return Err(Error::new(ErrorKind::Internal, "there is no number to read"));
        };
        if mapping.is_none()
            && self.known.catalog.spread(spread).items.len() as f64 > self.few(FEW_VALUES as f64)
        {
            return self.read_whole(graph, (state, then), about, spread);
        }
        let key = (state.image.return_points(false).next().unwrap_or(0), spread, mapping);
        let is_few = self.known.catalog.spread(spread).items.len() <= MOST_THOROUGH;
        loop {
            let parts = self.variety.parts.get(&key).map_or(mapping, |&(parts, _)| Some(parts));
            let parts = parts.filter(|_| !(is_few && self.variety.thorough.contains(&key.0)));
            let (catalog, budget) = self.known.catalog();
            let readings = catalog.readings((spread, parts), budget)?;
            let edges = self.each(graph, &readings, &|this, &left| {
                let about = this.vm.restore(&state.image);
                let (number, catalog) = (this.vm.rt.heap.word(about, 0), &this.known.catalog);
                let value = column.at(catalog, catalog.least(left));
                if let Some(Form::Mapped(_, free)) = Form::of(&this.vm.rt.heap, number) {
                    give_form(&mut this.vm, free, left.into());
                    this.variety.narrowed = Some((free, left));
                }
                give_form(&mut this.vm, number, Form::Sure(value));
                this.go_on(then, about)
            });
            let (Some(finer), Some(parts)) = (self.variety.finer.take(), parts) else {
                return edges;
            };
            let (catalog, budget) = self.known.catalog();
            let (own, times) = self.variety.parts.entry(key).or_insert((parts, 0));
            *times += 1;
            self.variety.thorough.extend((*times > MOST_REFINED).then_some(key.0));
            *own = catalog.refined(parts, finer, *times > MOST_REFINED, budget)?;
        }
    }

    /// The same for every value of a free number, in the state that the machine is in. States that differ only in how
    /// likely each value is lead to the same places, which are found once.
    fn read_whole(
        &mut self,
        graph: &mut Graph,
        (state, then): (&State, &Then),
        about: Word,
        spread: u32,
    ) -> Result<(Weights<Target>, u64)> {
        self.vm.kept.push(about);
        self.vm.take_census(&mut self.census);
        self.vm.kept.pop();
        let (heap, mut mappings) = (&mut self.vm.rt.heap, Vec::new());
        let free = heap.word(about, 0);
        for &(number, _) in &self.census.numbers {
            if let Some(Form::Mapped(mapping, of)) =
                Form::of(heap, number).filter(|_| number != free)
                && of == free
            {
                mappings.push(self.known.catalog.mapping(mapping).clone());
                Form::Mapped(0, free).overwrite(heap, number);
            }
        }
        Form::Free(u32::MAX).overwrite(heap, free);
        let blank = &mut self.scratch[0];
        self.vm.save(false, about, &mut blank.image, &mut []);
        blank.waits = state.waits;
        let reader = graph.readers.number(blank, || blank.image.bytes(), self.known.budget())?;
        let values = self.known.catalog.spread(spread).clone();
        self.each_case(graph, &values, |this, graph, &value| {
            let results = mappings.iter().map(|mapping| look_up(mapping, value as i64));
            let key = (reader, results.chain([value as i64]).collect());
            if let Some(&(target, drawn)) = graph.read.get(&key) {
                this.drawn = drawn;
                return this.known.budget().spend(1).map(|()| target);
            }
            let target = this.branch(graph, &|this| {
                let about = this.vm.restore(&state.image);
                this.vm.replace(this.vm.rt.heap.word(about, 0), Word::int(value as i64));
                this.go_on(then, about)
            })?;
            graph.read.insert(key, (target, this.drawn));
            graph.bytes += 96;
            this.known.budget().hold(96).map(|()| target)
        })
    }

    /// Ends a branch that is about to read more of the number that it began by reading.
    fn look_for_finer_parts(&mut self, number: Word) -> Result<()> {
        if let Some(Column::Of { free, spread, mapping }) =
            Column::of(&self.vm.rt.heap, &self.known.catalog, number)
            && self.variety.narrowed == Some((free, Amount::Spread(spread)))
        {
            let (catalog, budget) = self.known.catalog();
            if catalog.readings((spread, mapping), budget)?.items.len() > 1 {
                self.variety.finer = Some((spread, mapping));
                return Err(Error::new(ErrorKind::Internal, "a number has finer parts"));
            }
        }
        Ok(())
    }

    pub(super) fn go_on(&mut self, then: &Then, about: Word) -> Result<Stop> {
        let [number, rest] = [0, 1].map(|at| self.vm.rt.heap.word(about, at));
        match then {
            Then::Resume => self.vm.resume(rest),
            Then::Call => self.vm.call_again(rest),
            Then::Truth => self.vm.resume(Word::bool(number != Word::ZERO)),
            Then::Jump => self.vm.jump(number != Word::ZERO),
            Then::Ask(inquiry) => Ok(Stop::Paused(Pause { inquiry: inquiry.clone(), about: rest })),
        }
    }
}
