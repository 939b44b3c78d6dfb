//! Running the machine from one state, with one answer, to the next state or an ending.

use std::sync::Arc;

use dashu_int::UBig;

use super::answers::{Answers, at_once, give, objects};
use super::{Endings, Explorer};
use crate::base::error::{Error, ErrorKind, Result};
use crate::dice::inquiry::Inquiry;
use crate::language::drive::{Halt, Machine, drive};
use crate::odds::exact::arithmetic::budget::words;
use crate::odds::exact::arithmetic::weights::Weights;
use crate::odds::exact::markov::cycles::Target;
use crate::odds::exact::markov::graph::{End, Graph, State, Waits};
use crate::scheme::runtime::Pause;
use crate::scheme::vm::Stop;
use crate::scheme::word::Word;

/// What a branch costs at the least.
pub(super) const LEAST_STEPS: usize = 5;

/// So many bytes do not fit a cache, and each copy of them needs new pages from the system.
const HUGE: usize = 4 << 20;

impl Explorer<'_> {
    /// Runs from the question that a program or a call starts at.
    pub(super) fn enter(&mut self, graph: &mut Graph, start: &State) -> Result<Target> {
        let Waits::Inquiry(inquiry) = start.waits else {
            return Err(Error::new(ErrorKind::Internal, "a call must start at a question"));
        };
        let inquiry = self.known.inquiries.all[inquiry as usize].0.clone();
        self.branch(graph, |this| {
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
        let site = state
            .image
            .return_points(is_call)
            .take(64)
            .find(|&pc| self.vm.is_written(pc))
            .unwrap_or(self.site);
        let outer = std::mem::replace(&mut self.site, site);
        let (result, spent, asked) = match state.waits {
            Waits::Inquiry(inquiry) => {
                let spent = self.known.budget().spent;
                (
                    self.answered(graph, state, inquiry),
                    spent,
                    Some(self.known.inquiries.all[inquiry as usize].clone()),
                )
            }
            Waits::Call(call) => {
                let endings = self.call(call, tolerance);
                let spent = self.known.budget().spent;
                (endings.and_then(|endings| self.returned_to(graph, state, &endings)), spent, None)
            }
        };
        // A refusal before any work is done is for work that would have been too much.
        let refused =
            result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit) && !is_call;
        let steps = self.known.budget().spent - spent + if refused { 1 << 20 } else { 0 };
        self.known.ledger.charge(
            site,
            asked.as_ref().map(|asked| (&*asked.0, asked.1.contains(&true))),
            steps,
        );
        self.site = outer;
        result
    }

    fn answered(
        &mut self,
        graph: &mut Graph,
        state: &State,
        inquiry: u32,
    ) -> Result<(Weights<Target>, u64)> {
        let (answers, dice) = self.answers(&state.image, inquiry)?;
        let asked = self.known.inquiries.all[inquiry as usize].clone();
        let (edges, more) = match &answers {
            Answers::Replies(replies) => {
                if matches!(*asked.0, Inquiry::Outcomes { fresh: Some(_), .. }) {
                    self.widths.insert(state.waits, replies.items.len());
                }
                self.each(graph, replies, |this, graph, reply| {
                    this.branch(graph, |this| {
                        let about = this.vm.restore(&state.image);
                        give(&mut this.vm, this.known, &asked.0, about, reply)
                    })
                })
            }
            Answers::Values(values) => self.each(graph, values, |this, graph, value| {
                this.branch(graph, |this| {
                    let about = this.vm.restore(&state.image);
                    value.give(&mut this.vm, this.known, about)
                })
            }),
        }?;
        Ok((edges, dice.saturating_add(more)))
    }

    fn returned_to(
        &mut self,
        graph: &mut Graph,
        state: &State,
        endings: &Endings,
    ) -> Result<(Weights<Target>, u64)> {
        self.widths.insert(state.waits, endings.ends.items.len());
        let (edges, more) = self.each(graph, &endings.ends, |this, graph, end| {
            let &End::Return(image) = end else {
                this.drawn = 0;
                return graph.end(end.clone(), this.known.budget());
            };
            this.branch(graph, |this| {
                let value = this.vm.restore(&this.returns.all[image as usize]);
                this.vm.restore_caller(&state.image);
                this.vm.resume(value)
            })
        })?;
        Ok((edges, endings.dice.saturating_add(more)))
    }

    /// Where each of some cases leads, with equal targets as one, and the fewest dice that any of them drew.
    #[inline]
    fn each<T>(
        &mut self,
        graph: &mut Graph,
        cases: &Weights<T>,
        mut follow: impl FnMut(&mut Self, &mut Graph, &T) -> Result<Target>,
    ) -> Result<(Weights<Target>, u64)> {
        let budget = self.known.budget();
        budget.foresee((cases.items.len() * LEAST_STEPS) as u64)?;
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
    #[inline]
    pub(super) fn branch(
        &mut self,
        graph: &mut Graph,
        start: impl Fn(&mut Self) -> Result<Stop>,
    ) -> Result<Target> {
        loop {
            self.vm.rt.refuel();
            self.drawn = 0;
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
        stop: Result<Stop>,
        steps: u64,
    ) -> Result<Option<Target>> {
        let Explorer { vm, known, drawn, nesting, .. } = self;
        let serve = |vm: &mut Machine, inquiry: &Arc<Inquiry>, about| {
            at_once(vm, known, (nesting, drawn), inquiry, about)
        };
        let halt = drive(vm, stop, serve);
        if self.vm.jumped && !self.whole_stacks {
            return Err(Error::new(ErrorKind::Unsupported, "a continuation needs the whole stack"));
        }
        let target = match halt {
            Ok(Halt::Needs(key, unit)) => {
                self.known.budget().spend(1000)?;
                self.known.budget().hold(2 * key.len() + unit.bytes())?;
                return self.vm.pin(key, unit).map(|()| None);
            }
            Ok(Halt::Asked(inquiry, about)) => self.state(graph, &inquiry, about)?,
            Ok(Halt::Done(value)) if !graph.outermost => {
                let (image, budget) = (&mut self.scratch[0].image, self.known.budget());
                self.vm.save(true, value, image, &mut []);
                graph.end(
                    End::Return(self.returns.number(image, || image.bytes(), budget)?),
                    budget,
                )?
            }
            other => {
                self.check_effects()?;
                let end = self.ending(other)?;
                graph.end(end, self.known.budget())?
            }
        };
        let traffic = std::mem::take(&mut self.vm.rt.heap.traffic);
        let budget = self.known.budget();
        budget.spend(
            LEAST_STEPS
                + steps.saturating_sub(self.vm.rt.steps_left()) as usize / 2
                + traffic / if traffic > HUGE { 16 } else { 128 },
        )?;
        if traffic > 1 << 16 {
            // The heap, the images of it on their way in and out, and the tables that make them.
            budget.fit_bytes(2 * traffic)?;
        }
        Ok(Some(target))
    }

    /// The state that the machine has paused in.
    #[inline]
    fn state(&mut self, graph: &mut Graph, inquiry: &Arc<Inquiry>, about: Word) -> Result<Target> {
        let [state, call] = &mut self.scratch;
        if !self.whole_stacks && self.vm.split(about, &mut state.image, &mut call.image) {
            self.scratch[1].waits = Waits::Inquiry(self.inquiry(inquiry, Default::default())?);
            let [state, call] = &mut self.scratch;
            state.waits =
                Waits::Call(self.calls.number(call, || call.image.bytes(), self.known.budget())?);
        } else {
            let mut leaves = objects(&self.vm, self.known, inquiry, about)?.1;
            self.vm.save(false, about, &mut state.image, &mut leaves);
            let shared = leaves.iter().map(|&leaf| leaf != Word::FALSE).collect();
            self.scratch[0].waits = Waits::Inquiry(self.inquiry(inquiry, shared)?);
        }
        graph.state(&self.scratch[0], self.known.budget())
    }
}
