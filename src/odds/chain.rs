//! The exact chance of each ending of a Markov chain.
//!
//! Chance flows forward through the states in topological order. Where states
//! form a cycle, as in rerolling until a condition holds, they are eliminated one
//! by one, which solves the cycle exactly.

use std::collections::{BTreeMap, BTreeSet};

use dashu_int::UBig;
use dashu_int::ops::UnsignedAbs;
use dashu_ratio::RBig;

use super::budget::{Budget, words};
use super::weights::{Weights, lcm};
use crate::error::Result;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Target {
    State(u32),
    End(u32),
}

/// Where each state leads. One that was never followed leads nowhere.
pub(super) type Edges = Option<Weights<Target>>;

/// A fraction that is not kept in lowest terms.
#[derive(Clone, Default)]
struct Mass {
    top: UBig,
    bottom: UBig,
}

impl Mass {
    fn add(&mut self, top: UBig, bottom: &UBig, budget: &mut Budget) -> Result<()> {
        if self.top.is_zero() {
            budget.hold(16 * words(bottom))?;
            *self = Mass { top, bottom: bottom.clone() };
        } else if self.bottom == *bottom {
            self.top += top;
        } else {
            budget.multiply(8, words(bottom), words(&self.bottom))?;
            let common = lcm(&self.bottom, bottom);
            *self = Mass {
                top: &self.top * (&common / &self.bottom) + top * (&common / bottom),
                bottom: common,
            };
        }
        Ok(())
    }
}

/// The groups of states that can all reach each other, each before any that it leads to. This is Tarjan's algorithm.
fn components(edges: &[Edges]) -> Vec<Vec<u32>> {
    const PLACED: usize = usize::MAX;
    let (mut order, mut low) = (vec![0; edges.len()], vec![0; edges.len()]);
    let (mut path, mut waiting, mut found, mut seen) = (vec![(0, 0)], Vec::new(), Vec::new(), 0);
    while let Some((state, next)) = path.pop() {
        if next == 0 {
            seen += 1;
            (order[state], low[state]) = (seen, seen);
            waiting.push(state as u32);
        }
        match edges[state].as_ref().and_then(|edges| edges.items.get(next)) {
            Some((target, _)) => {
                path.push((state, next + 1));
                match *target {
                    Target::State(to) if order[to as usize] == 0 => path.push((to as usize, 0)),
                    Target::State(to) => low[state] = low[state].min(order[to as usize]),
                    Target::End(_) => {}
                }
            }
            None if low[state] == order[state] => {
                let members = waiting.split_off(
                    waiting.iter().rposition(|&member| member as usize == state).unwrap_or(0),
                );
                members.iter().for_each(|&member| order[member as usize] = PLACED);
                found.push(members);
            }
            None => path
                .last()
                .into_iter()
                .for_each(|&(parent, _)| low[parent] = low[parent].min(low[state])),
        }
    }
    found.reverse();
    found
}

/// Rewrites the edges of a cycle so that each member leads only out of it, or to members that come before it.
fn eliminate(
    members: &[u32],
    edges: &mut [Edges],
    never: Target,
    budget: &mut Budget,
) -> Result<()> {
    let mut rows: BTreeMap<u32, BTreeMap<Target, RBig>> = BTreeMap::new();
    let mut sources: BTreeMap<Target, BTreeSet<u32>> = BTreeMap::new();
    for &member in members {
        let Some(Weights { items, total }) = edges[member as usize].take() else { continue };
        budget.multiply(32 * items.len(), words(&total), words(&total))?;
        items.iter().for_each(|(target, _)| sources.entry(*target).or_default().extend([member]));
        rows.insert(
            member,
            items
                .into_iter()
                .map(|(target, weight)| (target, RBig::from_parts(weight.into(), total.clone())))
                .collect(),
        );
    }
    for &member in members.iter().rev() {
        let (this, mut row) = (Target::State(member), rows.remove(&member).unwrap_or_default());
        match RBig::ONE - row.remove(&this).unwrap_or_default() {
            leaving if leaving.is_zero() => row = BTreeMap::from([(never, RBig::ONE)]),
            leaving => row.values_mut().for_each(|chance| *chance /= &leaving),
        }
        let total = row.values().fold(UBig::ONE, |total, chance| lcm(&total, chance.denominator()));
        for source in sources.remove(&this).unwrap_or_default() {
            let Some((other, through)) = rows
                .get_mut(&source)
                .and_then(|other| other.remove(&this).map(|through| (other, through)))
            else {
                continue;
            };
            budget.multiply(16 * row.len(), words(&total), words(through.denominator()))?;
            budget.hold(row.len() * 8)?;
            for (target, chance) in &row {
                *other.entry(*target).or_default() += &through * chance;
                sources.entry(*target).or_default().insert(source);
            }
        }
        let items = row
            .into_iter()
            .map(|(target, chance)| {
                (target, chance.numerator().unsigned_abs() * (&total / chance.denominator()))
            })
            .collect();
        edges[member as usize] = Some(Weights { items, total });
    }
    Ok(())
}

/// The chance of each of `ends` endings from state 0. Going round for ever is the ending after the last.
pub(super) fn solve(
    mut edges: Vec<Edges>,
    ends: usize,
    budget: &mut Budget,
) -> Result<Weights<u32>> {
    let (mut states, mut endings) =
        (vec![Mass::default(); edges.len()], vec![Mass::default(); ends + 1]);
    states[0] = Mass { top: UBig::ONE, bottom: UBig::ONE };
    for members in components(&edges) {
        let loops = |&member: &u32| {
            edges[member as usize]
                .iter()
                .flat_map(|edges| &edges.items)
                .any(|(target, _)| *target == Target::State(member))
        };
        if members.len() > 1 || members.iter().any(loops) {
            eliminate(&members, &mut edges, Target::End(ends as u32), budget)?;
        }
        for member in members.into_iter().rev() {
            let (Mass { top, bottom }, Some(out)) =
                (std::mem::take(&mut states[member as usize]), edges[member as usize].take())
            else {
                continue;
            };
            budget.held = budget.held.saturating_sub(16 * words(&bottom) as u64);
            budget.multiply(out.items.len() + 1, words(&bottom), words(&out.total))?;
            let bottom = bottom * out.total;
            for (target, weight) in out.items.into_iter().filter(|_| !top.is_zero()) {
                let mass = match target {
                    Target::State(state) => &mut states[state as usize],
                    Target::End(end) => &mut endings[end as usize],
                };
                mass.add(if top.is_one() { weight } else { weight * &top }, &bottom, budget)?;
            }
        }
    }
    let mut total = UBig::ONE;
    for mass in endings.iter().filter(|mass| !mass.top.is_zero()) {
        if mass.bottom != total {
            budget.multiply(8, words(&total), words(&mass.bottom))?;
            total = lcm(&total, &mass.bottom);
        }
    }
    let scaled = |Mass { top, bottom }| if bottom == total { top } else { top * (&total / bottom) };
    let items = (0..)
        .zip(endings)
        .filter(|(_, mass)| !mass.top.is_zero())
        .map(|(end, mass)| (end, scaled(mass)))
        .collect();
    Ok(Weights { items, total }.reduced())
}
