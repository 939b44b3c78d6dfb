//! The cycles of a Markov chain, such as rerolling until a condition holds, and how to take them out exactly.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use dashu_int::UBig;
use dashu_int::ops::UnsignedAbs;
use dashu_ratio::RBig;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::lifting::Cycle;
use crate::base::error::Result;
use crate::base::sorting::Arrange;
use crate::odds::exact::arithmetic::budget::{Budget, words};
use crate::odds::exact::arithmetic::weights::{Weights, lcm};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Target {
    State(u32),
    End(u32),
}

/// Where each state leads. One that was never followed leads nowhere.
pub(crate) type Edges = Option<Weights<Target>>;

/// Every state that the first leads to, each before any that it leads to, once the edges have been rewritten to allow that.
/// Going round for ever leads to `never`.
pub(crate) fn untangle(
    edges: &mut [Edges],
    never: Target,
    budget: &mut Budget,
) -> Result<Vec<u32>> {
    if (0..).zip(&*edges).all(|(state, own)| onward(own).all(|to| to > state)) {
        return Ok((0..edges.len() as u32).collect());
    }
    let (mut order, mut arrivals) = (Vec::with_capacity(edges.len()), Vec::new());
    for members in components(edges) {
        let loops = |member: u32| onward(&edges[member as usize]).any(|to| to == member);
        if members.len() == 1 && !loops(members[0]) {
            order.push(members[0]);
        } else if let Some(others) = without_first(&members, edges) {
            cut_at(members[0], &others, edges, never, budget)?;
            order.extend(others.into_iter().chain([members[0]]));
        } else if let Some(entries) = lift(&members, edges, &mut arrivals, budget)? {
            order.extend(entries);
        } else {
            eliminate(&members, edges, never, budget)?;
            order.extend(members.into_iter().rev());
        }
    }
    Ok(order)
}

/// The states that some edges lead to.
fn onward(edges: &Edges) -> impl Iterator<Item = u32> + '_ {
    let state =
        |(target, _): &(Target, _)| if let Target::State(to) = *target { Some(to) } else { None };
    edges.iter().flat_map(|edges| &edges.items).filter_map(state)
}

/// The other members of a cycle, each before any that it leads to, if every way round passes through the first.
fn without_first(members: &[u32], edges: &[Edges]) -> Option<Vec<u32>> {
    let onward = |member: u32| onward(&edges[member as usize]);
    let mut waiting: HashMap<u32, usize> = members[1..].iter().map(|&member| (member, 0)).collect();
    for to in members.iter().flat_map(|&member| onward(member)) {
        waiting.entry(to).and_modify(|count| *count += 1);
    }
    let (mut order, mut done) = (vec![members[0]], 0);
    while let Some(&member) = order.get(done) {
        for to in onward(member) {
            let Some(count) = waiting.get_mut(&to) else { continue };
            *count -= 1;
            order.extend((*count == 0).then_some(to));
        }
        done += 1;
    }
    (order.len() == members.len()).then(|| order.split_off(1))
}

/// Makes the first member of such a cycle lead straight out of it, by following one way round.
fn cut_at(
    first: u32,
    others: &[u32],
    edges: &mut [Edges],
    never: Target,
    budget: &mut Budget,
) -> Result<()> {
    let mut masses = HashMap::<Target, Mass>::default();
    for &member in [first].iter().chain(others) {
        let Mass { top, bottom } = masses
            .remove(&Target::State(member))
            .unwrap_or(Mass { top: UBig::ONE, bottom: UBig::ONE });
        let Some(out) = &edges[member as usize] else { continue };
        budget.multiply(2 * out.items.len(), words(&bottom), words(&out.total))?;
        budget.fit(masses.len(), 2 * words(&bottom))?;
        let bottom = bottom * &out.total;
        for (target, weight) in &out.items {
            masses.entry(*target).or_default().add(weight * &top, &bottom, budget)?;
        }
    }
    let common = masses.values().fold(UBig::ONE, |common, mass| {
        if mass.bottom == common { common } else { lcm(&common, &mass.bottom) }
    });
    budget.multiply(8 * masses.len(), words(&common), words(&common))?;
    let scaled =
        |Mass { top, bottom }| if bottom == common { top } else { top * (&common / bottom) };
    let total = &common - masses.remove(&Target::State(first)).map_or(UBig::ZERO, scaled);
    let mut items: Vec<_> =
        masses.into_iter().map(|(target, mass)| (target, scaled(mass))).collect();
    items.arrange_by_key(|(target, _)| *target);
    edges[first as usize] = Some(if total.is_zero() {
        Weights::sure(never)
    } else {
        Weights { items, total }.reduced()
    });
    Ok(())
}

/// A fraction that is not kept in lowest terms.
#[derive(Clone, Default)]
struct Mass {
    top: UBig,
    bottom: UBig,
}

impl Mass {
    fn add(&mut self, top: UBig, bottom: &UBig, budget: &mut Budget) -> Result<()> {
        if self.top.is_zero() {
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

/// The groups of states that can all reach each other, each before any that it leads to.
/// A group starts with its state that was found first, which is where chance enters it.
fn components(edges: &[Edges]) -> Vec<Vec<u32>> {
    let mut graph =
        DiGraph::<(), ()>::with_capacity(edges.len(), edges.iter().flat_map(onward).count());
    edges.iter().for_each(|_| _ = graph.add_node(()));
    for (from, out) in (0..).zip(edges) {
        graph.extend_with_edges(onward(out).map(|to| (from, to)));
    }
    let numbered = |members: Vec<NodeIndex>| {
        let mut members: Vec<_> = members.iter().map(|member| member.index() as u32).collect();
        members.sort_unstable();
        members
    };
    kosaraju_scc(&graph).into_iter().rev().map(numbered).collect()
}

/// A cycle with fewer members is always quick to eliminate.
const FEWEST_LIFTED: usize = 24;

/// Makes each member at which a cycle is entered lead straight out of it, and lists those, unless elimination is quicker.
/// `arrivals` is how many edges led to each state when the first such cycle was met.
fn lift(
    members: &[u32],
    edges: &mut [Edges],
    arrivals: &mut Vec<u32>,
    budget: &mut Budget,
) -> Result<Option<Vec<u32>>> {
    if members.len() < FEWEST_LIFTED {
        return Ok(None);
    }
    if arrivals.is_empty() {
        arrivals.resize(edges.len(), 0);
        edges.iter().flat_map(onward).chain([0]).for_each(|to| arrivals[to as usize] += 1);
    }
    // This order keeps the factors sparse: first the states with one way in, then the furthest from the start.
    let mut members = members.to_vec();
    members.arrange_by_key(|&member| (arrivals[member as usize] > 1, Reverse(member)));
    let mut places: IndexSet<Target, RandomState> =
        members.iter().map(|&member| Target::State(member)).collect();
    let mut rows = Vec::new();
    for row in members.iter().filter_map(|&member| edges[member as usize].clone()) {
        budget.multiply(2 * row.items.len(), words(&row.total), 1)?;
        rows.push(row.map(|target| places.insert_full(target).0));
    }
    let mut inside = vec![0; places.len()];
    rows.iter().flat_map(|row| &row.items).for_each(|(to, _)| inside[*to] += 1);
    let entries: Vec<usize> =
        (0..members.len()).filter(|&at| arrivals[members[at] as usize] > inside[at]).collect();
    let held = budget.held;
    let cycle = Cycle::new(rows, places.len() - members.len(), budget)?;
    let factors = (budget.held - held) as usize;
    let cycle = cycle.filter(|cycle| cycle.is_quicker(entries.len()));
    if let Some(cycle) = &cycle {
        for &entry in &entries {
            let out = cycle.leaving(entry, budget)?.map(|exit| places[members.len() + exit]);
            budget.hold(out.bytes())?;
            edges[members[entry] as usize] = Some(out);
        }
    }
    budget.release(factors);
    Ok(cycle.map(|_| entries.into_iter().map(|entry| members[entry]).collect()))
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
            budget.multiply(40 * row.len(), words(&total), words(through.denominator()))?;
            budget.hold(row.len() * (64 + 16 * words(&total)))?;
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
