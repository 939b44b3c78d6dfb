//! Runs the machine down every branch.
//!
//! A *state* is one frame waiting on something random: a dice primitive, or a
//! call that reaches one. Such a call is solved alone, once, for every caller.
//! Equal states merge, so a program becomes a Markov chain. A program that uses
//! `call/cc` cannot be cut into frames, and each of its states is a whole stack.

use std::rc::Rc;

use dashu_int::UBig;
use foldhash::HashMap;

use super::budget::words;
use super::chain::{self, Target};
use super::cloud::Cloud;
use super::graph::{End, Graph, Numbering, State, Waits};
use super::pools::Pools;
use super::replies::{Answer, Reply, cloud_at};
use super::result::{Odds, OddsOptions};
use super::weights::{Weights, ratio};
use crate::dice::question::Question;
use crate::dice::table::{Mode, Table};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::deeper;
use crate::scheme::value::Value as Word;
use crate::scheme::vm::snapshot::Image;
use crate::scheme::vm::{Stop, Vm};
use crate::value::Value;

struct Solved {
    /// The tolerance at which something was cut off, or 0 if nothing was.
    tolerance: f64,
    ends: Rc<Weights<End>>,
}

type Replies = Rc<Weights<Reply>>;

struct Explorer {
    vm: Vm<Table>,
    pools: Pools,
    whole_stacks: bool,
    questions: Numbering<Question>,
    replies: HashMap<(u32, Option<Cloud>, bool), Replies>,
    calls: Numbering<State>,
    returns: Numbering<Image>,
    solved: HashMap<u32, Solved>,
    /// The endings of states that lead straight to the end of a call, which other calls may reach too.
    last_steps: HashMap<Rc<State>, Weights<End>>,
    /// The calls that are being solved, outermost first.
    solving: Vec<u32>,
    /// How many times a chain has been cut off, or a result used that was.
    cuts: usize,
    /// Whether a call has been found to make itself again, so that there is no end to reach.
    recurs: bool,
    scratch: [State; 2],
}

/// Calls nested deeper than this are taken to go on for ever.
const DEEPEST: usize = 20_000;

pub(crate) fn solve(mut vm: Vm<Table>, entry: usize, options: &OddsOptions) -> Result<Odds> {
    let epsilon = options.epsilon()?;
    vm.rt.pure = true;
    vm.rt.refuel();
    Table::begin(&mut vm.rt, Mode::Exploring);
    let budget = options.budget(vm.rt.interrupt.clone());
    let pause = match vm.start(entry) {
        Ok(Stop::Paused(pause)) => pause,
        other => {
            return Ok(Odds::new(Weights::sure(ending(
                other.and_then(|stop| Value::export(&mut vm.rt, stop.done()?)),
            )?)));
        }
    };
    // Up to here every run is the same, so none of it need be in any state.
    vm.freeze(true);
    let mut start = State { image: Image::default(), waits: Waits::Call(0) };
    vm.save(false, pause.about, &mut start.image);
    let (questions, calls, scratch) =
        (Numbering::new(), Numbering::new(), [start.clone(), start.clone()]);
    let (replies, solved, last_steps, solving) = Default::default();
    let mut explorer = Explorer {
        whole_stacks: vm.jumped,
        vm,
        pools: Pools::new(budget),
        questions,
        replies,
        calls,
        returns: Numbering::new(),
        solved,
        last_steps,
        solving,
        cuts: 0,
        recurs: false,
        scratch,
    };
    start.waits = Waits::Question(explorer.question(&*pause.question)?, false);

    let mut tolerance = epsilon / 8.0;
    loop {
        (explorer.pools.tolerance, explorer.cuts) = (tolerance, 0);
        match explorer.solve(&start, tolerance) {
            Err(_) if explorer.vm.jumped && !explorer.whole_stacks => explorer.whole_stacks = true,
            Err(error) => return Err(error),
            Ok(ends) if ratio(&(&ends.total - ends.sum()), &ends.total) < epsilon => {
                return Ok(Odds::new(explorer.finish(&start)?.unwrap_or(ends)));
            }
            Ok(_) => tolerance /= 256.0,
        }
        explorer.replies.clear();
        explorer.solved.clear();
        explorer.last_steps.clear();
        explorer.solving.clear();
        explorer.pools.budget.held = 0;
    }
}

/// A program's own errors are outcomes. Any other stops the search.
fn ending(result: Result<Value>) -> Result<End> {
    match result {
        Ok(value) => value.comparable().map(End::Value),
        Err(error) if error.kind() == ErrorKind::Value => Ok(End::Failure(error.message().into())),
        Err(error) => Err(error),
    }
}

impl Explorer {
    /// What was cut off may have been the last of something finite. A little more work tells.
    fn finish(&mut self, start: &State) -> Result<Option<Weights<End>>> {
        if self.cuts == 0 || self.recurs || self.pools.truncated {
            return Ok(None);
        }
        let budget = &mut self.pools.budget;
        budget.steps = budget.steps.min(3 * budget.spent + 2_000_000);
        match self.solve(start, 0.0) {
            Err(error) if error.kind() == ErrorKind::Interrupted => Err(error),
            attempt => Ok(attempt.ok()),
        }
    }

    fn question(&mut self, question: &dyn std::any::Any) -> Result<u32> {
        let question: &Question = question
            .downcast_ref()
            .ok_or_else(|| Error::value("the machine paused for something other than dice"))?;
        match question {
            Question::Outcomes { fresh: Some((count, _)), .. }
                if *count as u64 > self.vm.rt.limits.dice() =>
            {
                Err(self.vm.rt.limits.too_many_dice())
            }
            _ => self.questions.number(question, size_of::<Question>, &mut self.pools.budget),
        }
    }

    /// The endings of a paused run, leaving about `tolerance` of its chance unfollowed at most.
    fn solve(&mut self, start: &State, tolerance: f64) -> Result<Weights<End>> {
        let mut graph = Graph::new(self.solving.is_empty());
        let Waits::Question(question, _) = start.waits else {
            return Err(Error::value("a call must start at a question"));
        };
        let first = self.branch(&mut graph, |this| {
            let about = this.vm.restore(&start.image);
            Ok(Stop::Paused(crate::scheme::runtime::Pause {
                question: Box::new(Question::clone(&this.questions.all[question as usize])),
                about,
            }))
        })?;
        if let Target::End(end) = first {
            return Ok(Weights::sure(graph.ends.swap_remove(end as usize)));
        }
        self.follow(&mut graph, tolerance)?;
        let Graph { states, edges, mut ends, .. } = graph;
        let freed = states
            .all
            .iter()
            .map(|state| 96 + state.image.bytes())
            .chain(edges.iter().flatten().map(Weights::bytes))
            .sum::<usize>();
        drop(states);
        let chances = chain::solve(edges, ends.len(), &mut self.pools.budget)?;
        self.pools.budget.held = self.pools.budget.held.saturating_sub(freed as u64);
        ends.push(End::Failure("the roll never ends".into()));
        Ok(chances.map(|end| ends[end as usize].clone()))
    }

    /// Finds the edges of the chain, a step at a time from its start, until it is closed or almost no chance is still moving.
    fn follow(&mut self, graph: &mut Graph, tolerance: f64) -> Result<()> {
        let (mut moving, mut followed) = (vec![(0, 1.0)], 0);
        // For each state, its place in the next step's list, if that is not stale.
        let mut places: Vec<usize> = Vec::new();
        while followed < graph.edges.len() {
            let chance: f64 = moving.iter().map(|(_, chance)| chance).sum();
            if chance < tolerance {
                self.cuts += 1;
                break;
            }
            let mut next: Vec<(usize, f64)> = Vec::new();
            for (state, share) in moving {
                if graph.edges[state].is_none() {
                    // A call that makes itself again must be followed less far each time, whatever else is moving.
                    let waits = graph.states.all[state].waits;
                    let again = matches!(waits, Waits::Call(call) if self.solving.contains(&call));
                    let allowed = tolerance / if again { share } else { chance };
                    let edges =
                        self.edges(graph, state, if tolerance == 0.0 { 0.0 } else { allowed })?;
                    self.pools.budget.hold(edges.bytes())?;
                    (graph.edges[state], followed) = (Some(edges), followed + 1);
                } else if tolerance == 0.0 {
                    continue;
                }
                places.resize(graph.edges.len(), usize::MAX);
                let Some(Weights { items, total }) = &graph.edges[state] else { continue };
                self.pools.budget.spend(1 + items.len())?;
                for (target, weight) in items {
                    let Target::State(to) = *target else { continue };
                    let to = to as usize;
                    if next.get(places[to]).is_none_or(|(there, _)| *there != to) {
                        places[to] = next.len();
                        next.push((to, 0.0));
                    }
                    next[places[to]].1 += share * ratio(weight, total);
                }
            }
            moving = next;
        }
        Ok(())
    }

    fn edges(
        &mut self,
        graph: &mut Graph,
        state: usize,
        tolerance: f64,
    ) -> Result<Weights<Target>> {
        let state = graph.states.all[state].clone();
        if graph.outermost || matches!(state.waits, Waits::Call(_)) {
            return self.branches(graph, &state, tolerance);
        }
        if let Some(ends) = self.last_steps.get(&state) {
            self.pools.budget.spend(4 * ends.items.len())?;
            return Ok(ends.clone().map(|end| graph.end(end)));
        }
        let edges = self.branches(graph, &state, tolerance)?;
        let end = |(target, weight): &(Target, UBig)| {
            if let Target::End(end) = *target {
                Some((graph.ends[end as usize].clone(), weight.clone()))
            } else {
                None
            }
        };
        if let Some(items) = edges.items.iter().map(end).collect() {
            self.pools.budget.hold(edges.bytes() + state.image.bytes())?;
            self.last_steps.insert(state, Weights { items, total: edges.total.clone() });
        }
        Ok(edges)
    }

    fn branches(
        &mut self,
        graph: &mut Graph,
        state: &State,
        tolerance: f64,
    ) -> Result<Weights<Target>> {
        let (mut items, total): (Vec<(Target, &UBig)>, _);
        let (replies, ends);
        match state.waits {
            Waits::Question(question, shared) => {
                replies = self.replies(&state.image, question, shared)?;
                self.pools.budget.spend(replies.items.len() * 8)?;
                let follow = |(reply, weight)| {
                    let target = self.branch(graph, |this| {
                        let subject = this.vm.restore(&state.image);
                        Reply::give(reply, &mut this.vm, subject)
                    });
                    target.map(|target| (target, weight))
                };
                (items, total) = (
                    replies
                        .items
                        .iter()
                        .map(|(reply, weight)| (reply, weight))
                        .map(follow)
                        .collect::<Result<_>>()?,
                    &replies.total,
                );
            }
            Waits::Call(call) => {
                ends = self.call(call, tolerance)?;
                let follow = |(end, weight): (&End, _)| {
                    let End::Return(image) = end else {
                        return Ok((graph.end(end.clone()), weight));
                    };
                    let target = self.branch(graph, |this| {
                        let value = this.vm.restore(&this.returns.all[*image as usize]);
                        this.vm.restore_caller(&state.image);
                        this.vm.resume(value)
                    });
                    target.map(|target| (target, weight))
                };
                (items, total) = (
                    ends.items
                        .iter()
                        .map(|(end, weight)| (end, weight))
                        .map(follow)
                        .collect::<Result<_>>()?,
                    &ends.total,
                );
            }
        }
        self.pools.budget.multiply(items.len(), words(total), 1)?;
        items.sort_by_key(|(target, _)| *target);
        let sum = |same: &[(Target, &UBig)]| {
            (same[0].0, same[1..].iter().fold(same[0].1.clone(), |sum, (_, weight)| sum + *weight))
        };
        Ok(Weights {
            items: items.chunk_by(|a, b| a.0 == b.0).map(sum).collect(),
            total: total.clone(),
        })
    }

    fn call(&mut self, call: u32, tolerance: f64) -> Result<Rc<Weights<End>>> {
        if let Some(solved) = self.solved.get(&call).filter(|solved| solved.tolerance <= tolerance)
        {
            self.cuts += usize::from(solved.tolerance > 0.0);
            return Ok(solved.ends.clone());
        }
        self.pools.budget.spend(200 + self.solving.len() / 32)?;
        self.recurs |= self.solving.contains(&call);
        if self.solving.len() == DEEPEST {
            self.pools.budget.spend(usize::MAX)?;
        }
        let (start, cuts) = (self.calls.all[call as usize].clone(), self.cuts);
        self.solving.push(call);
        let ends = deeper(|| self.solve(&start, tolerance));
        self.solving.pop();
        let mut ends = ends?;
        if self.recurs && self.cuts > cuts {
            // Some chance is unresolved anyway, and each level of recursion would lengthen this tail.
            let least = self.pools.tolerance / 65_536.0;
            ends.items.retain(|(_, weight)| ratio(weight, &ends.total) >= least);
        }
        let ends = Rc::new(ends);
        self.pools.budget.hold(ends.bytes())?;
        self.solved.insert(
            call,
            Solved {
                tolerance: if self.cuts > cuts { tolerance } else { 0.0 },
                ends: ends.clone(),
            },
        );
        Ok(ends)
    }

    fn replies(&mut self, image: &Image, question: u32, shared: bool) -> Result<Replies> {
        let asked = self.questions.all[question as usize].clone();
        if let Question::Table(values) = &*asked {
            return Ok(Rc::new(Weights::sure(Answer::Among(self.tabulate(image, values)?).into())));
        }
        let subject = self.vm.restore(image);
        let key = (question, cloud_at(&self.vm.rt.heap, subject), shared);
        if let Some(replies) = self.replies.get(&key) {
            return Ok(replies.clone());
        }
        let replies = Rc::new(self.pools.replies(&asked, key.1.clone(), shared)?);
        self.pools.budget.hold(replies.bytes())?;
        self.replies.insert(key, replies.clone());
        Ok(replies)
    }

    /// The values that a predicate holds for, if for each it answers without drawing, failing or changing anything.
    fn tabulate(&mut self, image: &Image, values: &[i64]) -> Result<Option<Vec<i64>>> {
        let (mut held, jumped) = (Vec::new(), std::mem::take(&mut self.vm.jumped));
        for &value in values {
            let (vm, [before, after]) = (&mut self.vm, &mut self.scratch);
            let predicate = vm.restore(image);
            vm.kept.push(predicate);
            vm.save(true, Word::FALSE, &mut before.image);
            vm.rt.refuel();
            let (steps, argument) = (vm.rt.steps_left(), vm.rt.heap.number(value.into()));
            let answer = vm.call(predicate, &[argument]).and_then(Stop::done);
            vm.save(true, Word::FALSE, &mut after.image);
            self.pools
                .budget
                .spend(32 + image.bytes() / 16 + (steps - vm.rt.steps_left()) as usize)?;
            match answer {
                Ok(answer) if !vm.jumped && before.image == after.image => {
                    held.extend((answer != Word::FALSE).then_some(value))
                }
                _ => {
                    vm.jumped = jumped;
                    return Ok(None);
                }
            }
        }
        self.vm.jumped = jumped;
        Ok(Some(held))
    }

    /// Starts a run, and takes it to the next state or to its end.
    fn branch(
        &mut self,
        graph: &mut Graph,
        start: impl Fn(&mut Explorer) -> Result<Stop>,
    ) -> Result<Target> {
        'again: loop {
            self.vm.rt.refuel();
            let steps = self.vm.rt.steps_left();
            let mut stop = start(self);
            let target = loop {
                if self.vm.jumped && !self.whole_stacks {
                    return Err(Error::new(
                        ErrorKind::Unsupported,
                        "a continuation needs the whole stack",
                    ));
                }
                match stop {
                    Ok(Stop::Needs(key, unit)) => {
                        self.pools.budget.spend(1000)?;
                        self.vm.pin(key, unit)?;
                        continue 'again;
                    }
                    Ok(Stop::Paused(pause)) => {
                        let question = self.question(&*pause.question)?;
                        match self.pools.at_once(
                            &self.questions.all[question as usize],
                            &self.vm.rt.heap,
                            pause.about,
                        )? {
                            Some(answer) => {
                                stop = self.vm.rt.charge(16).and_then(|()| {
                                    Reply::from(answer).give(&mut self.vm, pause.about)
                                })
                            }
                            None => break self.state(graph, question, pause.about)?,
                        }
                    }
                    Ok(Stop::Done(value)) if !graph.outermost => {
                        break self.returned(graph, value)?;
                    }
                    other => {
                        break graph.end(ending(
                            other.and_then(|stop| Value::export(&mut self.vm.rt, stop.done()?)),
                        )?);
                    }
                }
            };
            self.pools.budget.spend(4 + (steps - self.vm.rt.steps_left()) as usize / 2)?;
            return Ok(target);
        }
    }

    fn returned(&mut self, graph: &mut Graph, value: Word) -> Result<Target> {
        let (image, budget) = (&mut self.scratch[0].image, &mut self.pools.budget);
        self.vm.save(true, value, image);
        budget.spend(image.bytes() / 64)?;
        Ok(graph.end(End::Return(self.returns.number(image, || image.bytes(), budget)?)))
    }

    /// The state that the machine has paused in.
    fn state(&mut self, graph: &mut Graph, question: u32, about: Word) -> Result<Target> {
        let ([state, call], budget) = (&mut self.scratch, &mut self.pools.budget);
        if !self.whole_stacks && self.vm.split(about, &mut state.image, &mut call.image) {
            call.waits = Waits::Question(question, false);
            budget.spend(8 + call.image.bytes() / 64)?;
            state.waits = Waits::Call(self.calls.number(call, || call.image.bytes(), budget)?);
        } else {
            state.waits = Waits::Question(question, self.vm.save(false, about, &mut state.image));
        }
        budget.spend(state.image.bytes() / 64)?;
        let number = graph.states.number(state, || state.image.bytes(), budget)?;
        graph.edges.resize_with(graph.states.all.len(), || None);
        Ok(Target::State(number))
    }
}
