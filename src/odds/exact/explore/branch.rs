//! Running the machine from one state, with one answer, to the next state or an ending.

use std::sync::Arc;

use dashu_int::UBig;

use super::answers::{Answers, Given, give, objects};
use super::at_once::{MOST_ROLLS, at_once};
use super::reading::Settled;
use super::{Endings, Explorer};
use crate::base::error::{Error, ErrorKind, Result};
use crate::dice::change::{Change, Reading};
use crate::dice::inquiry::{Inquiry, Then};
use crate::language::drive::{Halt, Machine, drive};
use crate::odds::exact::arithmetic::budget::words;
use crate::odds::exact::arithmetic::weights::Weights;
use crate::odds::exact::markov::cycles::Target;
use crate::odds::exact::markov::graph::{End, Graph, State, Waits};
use crate::odds::exact::unread::catalog::Amount;
use crate::odds::exact::unread::form::Form;
use crate::odds::exact::unread::settle::untied;
use crate::scheme::runtime::Pause;
use crate::scheme::unread::Sight;
use crate::scheme::vm::Stop;
use crate::scheme::vm::snapshot::Image;
use crate::scheme::word::{PAIR, Word};

/// What a branch costs at the least.
pub(super) const LEAST_STEPS: usize = 5;

/// A question with no more answers than this is not what makes a refusal, unless it is asked very often.
const FEW_ANSWERS: usize = 100;

/// So many bytes do not fit a cache, and each copy of them needs new pages from the system.
const HUGE: usize = 4 << 20;

/// The steps to charge for a refusal that came before any work was done, since that work would have been too much.
fn foregone(error: &Error) -> u64 {
    if error.kind() == ErrorKind::Limit { 1 << 20 } else { 0 }
}

impl Explorer<'_> {
    /// Runs from the question that a program or a call starts at.
    pub(super) fn enter(&mut self, graph: &mut Graph, start: &State) -> Result<Target> {
        let Waits::Inquiry(inquiry) = start.waits else {
            return Err(Error::new(ErrorKind::Internal, "a call must start at a question"));
        };
        let inquiry = self.known.inquiries.all[inquiry as usize].0.clone();
        self.branch(graph, &|this| {
            Ok(Stop::Paused(Pause {
                inquiry: inquiry.clone(),
                about: this.vm.restore(&start.image),
            }))
        })
    }

    /// Where a state leads, and a number of dice that it is sure to draw on the way.
    pub(super) fn branches(
        &mut self,
        graph: &mut Graph,
        state: &State,
        tolerance: f64,
    ) -> Result<(Weights<Target>, u64)> {
        let is_call = matches!(state.waits, Waits::Call(_));
        let site = self.site_of(&state.image, is_call);
        let outer = std::mem::replace(&mut self.site, site);
        let (result, spent, asked) = match state.waits {
            Waits::Inquiry(inquiry) => {
                let spent = self.known.budget().spent;
                self.answer_count = None;
                let edges = self.answered(graph, state, inquiry);
                let is_wide = self.answer_count.is_none_or(|count| count > FEW_ANSWERS);
                (
                    edges,
                    spent,
                    is_wide.then(|| self.known.inquiries.all[inquiry as usize].0.clone()),
                )
            }
            Waits::Call(call) => {
                let caller = state.image.return_points(true).next().unwrap_or(1);
                let image = |call: u32| &self.calls.all[call as usize].image;
                let is_like = |&earlier: &u32| image(earlier).is_like(image(call));
                let is_endless = self.solving.contains(&call);
                // The library's recursions are meant to be solved once for each rest of a list.
                let is_alike =
                    self.vm.is_written(caller) && self.solving.iter().rev().take(4).any(is_like);
                if is_endless || is_alike {
                    self.loop_recursion(caller)
                        .inspect_err(|_| self.has_endless_loop |= is_endless)?;
                }
                self.callers.push(caller);
                let endings = self.call(call, tolerance);
                self.callers.truncate(self.solving.len());
                let spent = self.known.budget().spent;
                (endings.and_then(|endings| self.returned_to(graph, state, &endings)), spent, None)
            }
        };
        let refused = result.as_ref().err().filter(|_| !is_call).map_or(0, foregone);
        let steps = self.known.budget().spent - spent + refused;
        self.known.ledger.charge(site, asked.as_deref(), steps);
        self.site = outer;
        result
    }

    /// The innermost place in the user's code that a saved run waits at.
    fn site_of(&self, image: &Image, is_call: bool) -> usize {
        let mut places = image.return_points(is_call).take(64);
        places.find(|&pc| self.vm.is_written(pc)).unwrap_or(self.site)
    }

    /// Starts again if a call that has come to make itself has only been added to, so that it can be solved as a loop.
    fn loop_recursion(&mut self, caller: usize) -> Result<()> {
        let before = self.looped.len();
        let again = self.callers.iter().rev().take(16).copied().chain([caller]);
        if self.known.is_lazy && self.vm.only_adds(caller) && !self.looped.contains(&caller) {
            let recurs = |place: &usize| {
                *place == caller || self.callers.iter().filter(|&own| own == place).count() > 1
            };
            self.looped.extend(again.filter(|&place| self.vm.only_adds(place)).filter(recurs));
        }
        if self.looped.len() == before {
            return Ok(());
        }
        Err(self.known.guesses.restart("a recursion is a loop"))
    }

    fn answered(
        &mut self,
        graph: &mut Graph,
        state: &State,
        inquiry: u32,
    ) -> Result<(Weights<Target>, u64)> {
        match &*self.known.inquiries.all[inquiry as usize].0.clone() {
            Inquiry::Read { then, .. } => return self.read_out(graph, state, then),
            Inquiry::Draw(then) => return self.draw(graph, state, then),
            _ => {}
        }
        loop {
            let (pins, (answers, dice)) = (self.pins, self.answers(&state.image, inquiry)?);
            let asked = self.known.inquiries.all[inquiry as usize].0.clone();
            let edges = match &answers {
                Answers::Replies(replies) => {
                    self.answer_count = Some(replies.items.len());
                    if matches!(*asked, Inquiry::Outcomes { fresh: Some(_), .. }) {
                        self.widths.insert(state.waits, replies.items.len());
                    }
                    self.each(graph, replies, &|this, reply| {
                        let about = this.vm.restore(&state.image);
                        give(&mut this.vm, this.known, &asked, about, reply)
                    })
                }
                Answers::Values(values) => self.each(graph, values, &|this, value| {
                    let about = this.vm.restore(&state.image);
                    match value {
                        _ if this.pins != pins => Err(Error::new(ErrorKind::Internal, "stale")),
                        &Given::Wanted(unread) => this.read_and_ask_again(unread, inquiry, about),
                        _ => value.give(&mut this.vm, this.known, about),
                    }
                }),
            };
            // Values point into the heap as it was, so they are found again if code has been linked since.
            if self.pins == pins || !matches!(answers, Answers::Values(_)) {
                return edges.map(|(edges, more)| (edges, dice.saturating_add(more)));
            }
        }
    }

    fn returned_to(
        &mut self,
        graph: &mut Graph,
        state: &State,
        endings: &Endings,
    ) -> Result<(Weights<Target>, u64)> {
        let ends = self.gather_shared(&endings.ends, state)?;
        self.widths.insert(state.waits, ends.items.len());
        let (edges, more) = self.each_case(graph, &ends, |this, graph, end| {
            let (&End::Return(image) | &End::Number(Some(image), _)) = end else {
                this.drawn = 0;
                return graph.end(end.clone(), this.known.budget());
            };
            this.branch(graph, &|this| {
                let mut value = this.vm.restore(&this.returns.all[image as usize]);
                this.vm.restore_caller(&state.image);
                if let &End::Number(_, amount) = end {
                    value = this.unread(value, amount);
                }
                this.vm.resume(value)
            })
        })?;
        Ok((edges, endings.dice.saturating_add(more)))
    }

    /// Where a run leads that starts with each of some answers.
    pub(super) fn each<T>(
        &mut self,
        graph: &mut Graph,
        answers: &Weights<T>,
        start: &dyn Fn(&mut Self, &T) -> Result<Stop>,
    ) -> Result<(Weights<Target>, u64)> {
        self.known.budget().foresee((answers.items.len() * LEAST_STEPS) as u64)?;
        self.each_case(graph, answers, |this, graph, answer| {
            this.branch(graph, &|this| start(this, answer))
        })
    }

    /// Where each of some cases leads, with equal targets as one, and the fewest dice that any of them drew.
    #[inline]
    pub(super) fn each_case<T>(
        &mut self,
        graph: &mut Graph,
        cases: &Weights<T>,
        mut follow: impl FnMut(&mut Self, &mut Graph, &T) -> Result<Target>,
    ) -> Result<(Weights<Target>, u64)> {
        graph.has_forked |= cases.items.len() > 1;
        let budget = self.known.budget();
        budget.foresee(cases.items.len() as u64)?;
        budget.fit(cases.items.len() / 2, 2 * words(&cases.total))?;
        let (mut items, mut dice) =
            (Vec::<(Target, &UBig)>::with_capacity(cases.items.len()), u64::MAX);
        for (case, weight) in &cases.items {
            items.push((follow(self, graph, case)?, weight));
            dice = dice.min(self.drawn);
        }
        self.known.budget().multiply(items.len(), words(&cases.total), 1)?;
        items.sort_unstable_by_key(|(target, _)| *target);
        let sum = |same: &[(Target, &UBig)]| {
            (same[0].0, same[1..].iter().fold(same[0].1.clone(), |sum, (_, weight)| sum + *weight))
        };
        let mut merged = Vec::with_capacity(items.chunk_by(|a, b| a.0 == b.0).count());
        merged.extend(items.chunk_by(|a, b| a.0 == b.0).map(sum));
        Ok((
            Weights { items: merged, total: cases.total.clone() },
            if dice == u64::MAX { 0 } else { dice },
        ))
    }

    /// Starts a run, and takes it to the next state or to its end.
    pub(super) fn branch(
        &mut self,
        graph: &mut Graph,
        start: &dyn Fn(&mut Self) -> Result<Stop>,
    ) -> Result<Target> {
        loop {
            self.vm.rt.refuel();
            (self.drawn, self.rolls, self.has_gathered) = (0, 0, false);
            self.variety.begin_branch();
            let (steps, stop) = (self.vm.rt.steps_left(), start(self));
            if let Some(target) = self.arrive(graph, stop, steps)? {
                return Ok(target);
            }
        }
    }

    /// Where a run that began with so many steps gets to, unless it must begin again.
    fn arrive(
        &mut self,
        graph: &mut Graph,
        mut stop: Result<Stop>,
        steps: u64,
    ) -> Result<Option<Target>> {
        let target = loop {
            let Explorer { vm, known, drawn, rolls, nesting, .. } = self;
            let serve = |vm: &mut Machine, inquiry: &Arc<Inquiry>, about| {
                at_once(vm, known, (nesting, drawn, rolls), inquiry, about)
            };
            let halt = drive(vm, stop, serve);
            self.pay_for_traffic(1 << 12)?;
            if self.vm.jumped && !self.whole_stacks {
                let message = "a continuation needs the whole stack";
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            stop = match halt {
                Ok(Halt::Needs(key, unit)) => {
                    self.known.budget().hold(2 * key.len() + unit.bytes())?;
                    return self.pinning()?.pin(key, unit).map(|()| None);
                }
                Ok(Halt::Lacking(name)) => {
                    return self.pinning()?.pin_standard(name).map(|()| None);
                }
                Ok(Halt::Unread(attempt)) => self.attempt(&attempt)?,
                Ok(Halt::Asked(inquiry, about)) => {
                    match self.settle_pause(graph, inquiry, about)? {
                        Settled::Past(stop) => stop,
                        Settled::Asking(inquiry, about, may_split) => {
                            match self.only_answer(&inquiry, about)? {
                                Some(stop) => stop,
                                None => {
                                    break self.state(graph, &inquiry, about, may_split)?;
                                }
                            }
                        }
                    }
                }
                Ok(Halt::Done(value)) => match self.done(graph, value)? {
                    Ok(end) => break graph.end(end, self.known.budget())?,
                    Err(stop) => stop,
                },
                other => {
                    self.check_effects()?;
                    let end = self.ending(other)?;
                    break graph.end(end, self.known.budget())?;
                }
            };
        };
        self.pay(LEAST_STEPS + steps.saturating_sub(self.vm.rt.steps_left()) as usize / 2)?;
        self.pay_for_traffic(0)?;
        Ok(Some(target))
    }

    fn pay(&mut self, steps: usize) -> Result<()> {
        self.known.keep_a_reserve(steps)?;
        self.known.budget().spend(steps)
    }

    /// Pays for the bytes that have been copied and searched, if they are more than so many.
    #[inline]
    fn pay_for_traffic(&mut self, least: usize) -> Result<()> {
        if self.vm.rt.heap.traffic <= least {
            return Ok(());
        }
        let traffic = std::mem::take(&mut self.vm.rt.heap.traffic);
        self.pay(traffic / if traffic > HUGE { 16 } else { 128 })?;
        // The heap, the images of it on their way in and out, and the tables that make them.
        self.known.budget().fit_bytes(if traffic > 1 << 16 { 2 * traffic } else { 0 })
    }

    /// Goes on from a question that mostly has one answer, if it does.
    fn only_answer(&mut self, inquiry: &Arc<Inquiry>, about: Word) -> Result<Option<Result<Stop>>> {
        let is_likely = match &**inquiry {
            Inquiry::Outcomes { fresh: None, changes, reading: None } => {
                !changes.iter().any(Change::draws)
            }
            Inquiry::Outcomes { fresh: Some(_), changes, reading: Some(reading) } => {
                self.known.is_lazy
                    && *reading != Reading::Faces
                    && !changes.iter().any(Change::draws)
            }
            other => *other == Inquiry::Undealt,
        };
        if !is_likely || self.rolls >= MOST_ROLLS {
            return Ok(None);
        }
        self.rolls += 1;
        let mut image = std::mem::take(&mut self.scratch[0].image);
        let number = self.save_whole(inquiry, about, &mut image)?;
        let replies = self.pools(inquiry, about).and_then(|pools| self.replies(number, pools));
        let (replies, dice) = replies.inspect_err(|error| {
            let site = self.site_of(&image, false);
            self.known.ledger.charge(site, Some(inquiry), foregone(error));
        })?;
        self.scratch[0].image = image;
        let Some(reply) = replies.only() else { return Ok(None) };
        self.drawn = self.drawn.saturating_add(dice);
        Ok(Some(give(&mut self.vm, self.known, inquiry, about, reply)))
    }

    /// Saves all of a paused run, and gives the number of its question.
    fn save_whole(
        &mut self,
        inquiry: &Arc<Inquiry>,
        about: Word,
        image: &mut Image,
    ) -> Result<u32> {
        let mut leaves = objects(&self.vm, self.known, inquiry, about)?.1;
        self.vm.save(false, about, image, &mut leaves);
        self.known.inquiry(inquiry, leaves.iter().map(|&leaf| leaf != Word::FALSE).collect())
    }

    /// The machine, to link code into.
    fn pinning(&mut self) -> Result<&mut Machine> {
        self.pins += 1;
        self.known.budget().spend(1000).map(|()| &mut self.vm)
    }

    /// The ending of a run that has given a value, unless it must go on to read that.
    fn done(&mut self, graph: &Graph, mut value: Word) -> Result<Result<End, Result<Stop>>> {
        self.vm.pause_in(&[]);
        let is_outermost = graph.outermost;
        if let Some(&caller) = self.callers.last().filter(|_| value.is(PAIR) && self.known.is_lazy)
        {
            // The instruction that makes a call is no place for a frame to wait.
            value = self.summarise(graph, (value, caller - 1, 0))?;
        }
        if self.vm.rt.heap.has_unread {
            value = self.settle(value)?;
        }
        let heap = &mut self.vm.rt.heap;
        if (graph.has_forked || self.vm.kept.is_empty()) && Form::is_combined(heap, value) {
            // Each way through the call would leave the caller another formula, where a number would do for all.
            let read = Inquiry::Read { is_whole: false, then: Then::Resume };
            return Ok(Err(Ok(self.read(value, read, value))));
        }
        let amount = match Form::of(heap, value).filter(|_| self.known.is_lazy) {
            Some(Form::Sure(n)) => Some(Amount::Sure(n)),
            _ => untied(heap, &self.census, value).map(Amount::Spread),
        };
        if !is_outermost {
            if let Some(kind) = self.kind_of_choice(value)
                && let Some((image, amount)) = self.set_apart(kind, value)?
            {
                return Ok(Ok(End::Number(Some(image), amount)));
            }
            let image = self.returning(if amount.is_some() { Word::ZERO } else { value })?;
            return Ok(Ok(amount.map_or(End::Return(image), |own| End::Number(Some(image), own))));
        }
        if amount.is_none() && heap.has_unread && heap.first_unread(value, Sight::All).is_some() {
            return Ok(Err(self.vm.call(Word::native(self.vm.language.known("%read")), &[value])));
        }
        self.check_effects()?;
        match amount {
            Some(amount) => Ok(Ok(End::Number(None, amount))),
            None => self.ending(Ok(Halt::Done(value))).map(Ok),
        }
    }

    /// The number of a finished call that gives this value.
    pub(super) fn returning(&mut self, value: Word) -> Result<u32> {
        let (image, budget) = (&mut self.scratch[0].image, self.known.budget());
        self.vm.save(true, value, image, &mut []);
        self.returns.number(image, || image.bytes(), budget)
    }

    /// The state that the machine has paused in.
    #[inline]
    fn state(
        &mut self,
        graph: &mut Graph,
        inquiry: &Arc<Inquiry>,
        about: Word,
        may_split: bool,
    ) -> Result<Target> {
        let [state, call] = &mut self.scratch;
        // The frame that lists some faces has an ending for each answer, so nothing is gained by solving it alone.
        let least = 1 + usize::from(matches!(**inquiry, Inquiry::Listed | Inquiry::Peeled { .. }));
        if may_split
            && !self.whole_stacks
            && self.vm.split(about, least, [&mut state.image, &mut call.image])
        {
            self.scratch[1].waits =
                Waits::Inquiry(self.known.inquiry(inquiry, Default::default())?);
            let [state, call] = &mut self.scratch;
            state.waits =
                Waits::Call(self.calls.number(call, || call.image.bytes(), self.known.budget())?);
        } else {
            let mut image = std::mem::take(&mut state.image);
            let waits = Waits::Inquiry(self.save_whole(inquiry, about, &mut image)?);
            self.scratch[0] = State { image, waits };
        }
        graph.state(&self.scratch[0], self.known.budget())
    }
}
