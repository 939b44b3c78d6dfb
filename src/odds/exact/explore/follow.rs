//! Finding the chain of a program or of one call, as far as its chance goes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use super::branch::LEAST_STEPS;
use super::{Endings, Explorer, Solved};
use crate::base::error::{ErrorKind, Result};
use crate::base::limits::deeper;
use crate::base::platform::STACK_GROWS;
use crate::odds::exact::arithmetic::weights::{Weights, ratio};
use crate::odds::exact::markov::cycles::Target;
use crate::odds::exact::markov::endings;
use crate::odds::exact::markov::graph::{End, Graph, State, Waits};

/// Calls nested deeper than this are taken to go on for ever.
const DEEPEST: usize = if STACK_GROWS { 20_000 } else { 300 };

impl Explorer<'_> {
    /// The endings of a paused run, leaving about `tolerance` of its chance unfollowed at most.
    pub(super) fn solve(&mut self, start: &State, tolerance: f64) -> Result<Endings> {
        let (outer, mut graph) = (self.variety.oldest, self.graph(self.solving.is_empty()));
        let first = self.enter(&mut graph, start)?;
        let endings = self.solve_from(graph, first, tolerance);
        self.variety.oldest = outer;
        endings
    }

    pub(super) fn graph(&mut self, outermost: bool) -> Graph {
        self.known.graphs += 1;
        // The calls at one depth of a recursion are much as the states after one turn of a loop.
        let recurs = self.callers.split_last().is_some_and(|(last, earlier)| {
            earlier.iter().rev().take(16).any(|caller| caller == last)
        });
        if !recurs {
            self.variety.oldest = if outermost { 0 } else { self.known.catalog.next_spread() };
        }
        Graph::new(outermost, if recurs { !(self.callers.len() as u64) } else { self.known.graphs })
    }

    /// The same, once the run has got to its first state or its end.
    pub(super) fn solve_from(
        &mut self,
        mut graph: Graph,
        first: Target,
        tolerance: f64,
    ) -> Result<Endings> {
        let (drawn, cuts) = (self.drawn, self.cuts);
        if let Target::End(end) = first {
            let ends = Weights::sure(graph.ends[end as usize].clone());
            return Ok(Endings {
                ends: Rc::new(self.known.gather_returns(ends, 0.0)?),
                dice: drawn,
            });
        }
        self.follow(&mut graph, tolerance)?;
        let (dice, bytes) = (drawn.saturating_add(graph.least_dice()), graph.bytes);
        let edges = std::mem::take(&mut graph.edges);
        let mut ends = Vec::from_iter(std::mem::take(&mut graph.ends));
        // Some chance is unresolved anyway, and each level of recursion would lengthen this tail.
        let is_trimmed = self.recurs && self.cuts > cuts && !graph.outermost;
        let least = if is_trimmed { self.known.replier.solver.tolerance / 65_536.0 } else { 0.0 };
        let budget = self.known.budget();
        budget.release(graph.states.bytes + graph.readers.bytes);
        drop(graph);
        let chances = endings::solve(edges, ends.len(), budget)?;
        budget.release(bytes);
        ends.push(End::Failure("the roll never ends".into()));
        let ends =
            self.known.gather_returns(chances.map(|end| ends[end as usize].clone()), least)?;
        Ok(Endings { ends: Rc::new(ends), dice })
    }

    /// Finds the edges of the chain, a step at a time from its start, until it is closed or almost no chance is still moving.
    fn follow(&mut self, graph: &mut Graph, tolerance: f64) -> Result<()> {
        // The chance that is at each state, and the states that have some.
        let (mut shares, mut moving) = (vec![1.0], vec![0]);
        let (mut followed, mut next_forecast, mut ahead) = (0, 8, BinaryHeap::new());
        while followed < graph.edges.len() {
            let chance: f64 = moving.iter().map(|&state| shares[state]).sum();
            if chance < tolerance || tolerance == 0.0 {
                let closed = if tolerance == 0.0 {
                    self.close(graph, &mut Vec::new()).map(|()| true)?
                } else {
                    self.try_to_close(graph)?
                };
                self.cuts += usize::from(!closed);
                break;
            }
            for &state in &moving {
                if graph.edges[state].is_none() {
                    // A call that makes itself again must be followed less far each time, whatever else is moving.
                    let again = matches!(graph.states.all[state].waits, Waits::Call(call) if self.solving.contains(&call));
                    self.add_edges(
                        graph,
                        state,
                        tolerance / if again { shares[state] } else { chance },
                    )?;
                    followed += 1;
                    if followed == next_forecast && chance > 1e-3 {
                        self.forecast(graph)?;
                        next_forecast += next_forecast / 2;
                    }
                }
            }
            // Chance goes straight on through later states that have edges, so that ways of different lengths keep together.
            shares.resize(graph.edges.len(), 0.0);
            ahead.extend(moving.drain(..).map(Reverse));
            while let Some(Reverse(state)) = ahead.pop().filter(|_| followed < graph.edges.len()) {
                let Some(Weights { items, total }) = &graph.edges[state] else { continue };
                self.known.budget().spend(1 + items.len() / 2)?;
                let share = std::mem::take(&mut shares[state]);
                for (target, weight) in items {
                    let Target::State(to) = *target else { continue };
                    let to = to as usize;
                    if shares[to] == 0.0 {
                        match to > state && graph.edges[to].is_some() {
                            true => ahead.push(Reverse(to)),
                            false => moving.push(to),
                        }
                    }
                    shares[to] += (share * ratio(weight, total)).max(f64::MIN_POSITIVE);
                }
            }
        }
        Ok(())
    }

    /// Refuses at once if the states that are waiting have more branches than there are steps left.
    fn forecast(&mut self, graph: &Graph) -> Result<()> {
        let waiting =
            graph.states.all.iter().zip(&graph.edges).filter(|(_, edges)| edges.is_none());
        let branches: usize = waiting.filter_map(|(state, _)| self.widths.get(&state.waits)).sum();
        self.known.budget().foresee(branches as u64 * LEAST_STEPS as u64)
    }

    /// Follows every state, however unlikely, and lists those that it added edges to.
    fn close(&mut self, graph: &mut Graph, added: &mut Vec<usize>) -> Result<()> {
        let mut state = 0;
        while state < graph.edges.len() {
            if graph.edges[state].is_none() {
                self.add_edges(graph, state, 0.0)?;
                added.push(state);
            }
            state += 1;
        }
        Ok(())
    }

    /// What is about to be cut off may be the last of something finite. A little more work tells.
    fn try_to_close(&mut self, graph: &mut Graph) -> Result<bool> {
        let recurs = self.recurs || self.has_endless_loop;
        if self.known.grace == 0 || recurs || self.known.replier.solver.truncated {
            return Ok(false);
        }
        let (grace, mut added) = (std::mem::take(&mut self.known.grace), Vec::new());
        let budget = self.known.budget();
        let (steps, spent) = (budget.steps, budget.spent);
        (budget.steps, budget.next_look) =
            ((spent + grace + spent / 16).min(spent + (steps - spent) / 2), 0);
        let closed = self.close(graph, &mut added);
        let budget = self.known.budget();
        (budget.steps, budget.spent) = (steps, budget.spent.min(budget.steps));
        match closed {
            Ok(()) => self.known.grace = grace,
            Err(error)
                if error.kind() == ErrorKind::Interrupted
                    || self.known.must_restart()
                    || (self.vm.jumped && !self.whole_stacks) =>
            {
                return Err(error);
            }
            Err(_) => added.into_iter().for_each(|state| graph.edges[state] = None),
        }
        Ok(self.known.grace > 0)
    }

    fn add_edges(&mut self, graph: &mut Graph, number: usize, tolerance: f64) -> Result<()> {
        let state = graph.states.all[number].clone();
        let reusable = !graph.outermost && matches!(state.waits, Waits::Inquiry(_));
        let (edges, dice) = match self.last_steps.get(&state).filter(|_| reusable) {
            Some(Endings { ends, dice }) => {
                self.known.guesses.made += usize::from(self.known.guesses.made > 0);
                let budget = self.known.budget();
                budget.spend(2 * ends.items.len())?;
                let items = ends
                    .items
                    .iter()
                    .map(|(end, weight)| Ok((graph.end(end.clone(), budget)?, weight.clone())));
                (Weights { items: items.collect::<Result<_>>()?, total: ends.total.clone() }, *dice)
            }
            None => {
                let (edges, dice) = self.branches(graph, &state, tolerance)?;
                let end = |(target, weight): &(Target, _)| {
                    if let Target::End(end) = *target {
                        Some((graph.ends[end as usize].clone(), dashu_int::UBig::clone(weight)))
                    } else {
                        None
                    }
                };
                if reusable && let Some(items) = edges.items.iter().map(end).collect() {
                    self.known.budget().hold(2 * edges.bytes() + 320 + state.image.bytes())?;
                    self.last_steps.insert(
                        state,
                        Endings {
                            ends: Rc::new(Weights { items, total: edges.total.clone() }),
                            dice,
                        },
                    );
                }
                (edges, dice)
            }
        };
        self.known.budget().hold(edges.bytes())?;
        graph.bytes += edges.bytes();
        (graph.edges[number], graph.dice[number]) = (Some(edges), dice);
        Ok(())
    }

    pub(super) fn call(&mut self, call: u32, tolerance: f64) -> Result<Endings> {
        if let Some(solved) = self.solved.get(&call).filter(|solved| solved.cut_at <= tolerance) {
            self.cuts += usize::from(solved.cut_at > 0.0);
            self.known.guesses.made += usize::from(solved.is_guessed);
            return Ok(solved.endings.clone());
        }
        let budget = self.known.budget();
        budget.spend(if self.solving.len() == DEEPEST {
            usize::MAX
        } else {
            100 + self.solving.len() / 32
        })?;
        // The native stack that solving it takes.
        budget.hold(4096)?;
        self.recurs |= self.solving.contains(&call);
        let (start, cuts) = (self.calls.all[call as usize].clone(), self.cuts);
        let guesses = self.known.guesses.made;
        self.solving.push(call);
        let endings = deeper(|| self.solve(&start, tolerance));
        self.solving.pop();
        self.known.budget().release(4096);
        let endings = endings?;
        self.known.budget().hold(128 + endings.ends.bytes())?;
        let cut_at = if self.cuts > cuts { tolerance } else { 0.0 };
        let is_guessed = self.known.guesses.made > guesses;
        self.solved.insert(call, Solved { endings: endings.clone(), cut_at, is_guessed });
        Ok(endings)
    }
}
