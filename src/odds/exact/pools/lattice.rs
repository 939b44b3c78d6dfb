//! Every way for some pools to fall, without listing them.
//!
//! One pass over the values counts, with binomial weights, how many dice show each, in the manner of
//! Liu's Icepool (AIIDE 2022). It gives a layered graph whose paths are the ways to fall. Anything that can
//! be built up one value at a time is then folded along that graph, in either direction.

use std::hash::Hash;

use dashu_int::UBig;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::unrolled::{Block, Direction, Recipe, directions, size_after};
use crate::base::error::Result;
use crate::dice::selector::{Clause, Selector};
use crate::odds::exact::arithmetic::budget::{Budget, spill, words};
use crate::odds::exact::arithmetic::weights::{Tally, Weights, binomials, ways_to_draw};

type Counts = SmallVec<[u32; 8]>;

/// One step in working out, at each value, how many kept dice show it.
enum Gate<'a> {
    /// The dice of these blocks.
    Blocks(std::ops::Range<usize>),
    /// The counter is the place in a position of how many dice have come in, if ranks matter.
    Select {
        input: usize,
        selector: &'a Selector,
        keeps: bool,
        size: Option<usize>,
        counter: Option<usize>,
    },
    Join(Vec<usize>),
    Cancel([usize; 2]),
}

/// Recipes, taken apart for a pass. A *position* in it is how many dice each block has left, and then the counters.
#[derive(Default)]
pub(crate) struct Circuit<'a> {
    blocks: Vec<&'a Block>,
    gates: Vec<Gate<'a>>,
    sizes: Vec<Option<usize>>,
    counters: usize,
    needs: Vec<Direction>,
    /// The gates whose counts are wanted.
    pub outputs: Vec<usize>,
}

/// How many of the first dice in a direction decide what a selector picks by rank.
fn reach(selector: &Selector) -> usize {
    let own = |clause: &Clause| match clause {
        Clause::Highest(count) | Clause::Lowest(count) => *count,
        Clause::Places(places) => places.last().map_or(0, |last| last + 1),
        _ => 0,
    };
    selector.clauses().iter().map(own).max().unwrap_or(0)
}

/// More dice than any pool has.
const ENDLESS: usize = usize::MAX / 4;

impl<'a> Circuit<'a> {
    fn push(&mut self, gate: Gate<'a>, size: Option<usize>) -> usize {
        self.gates.push(gate);
        self.sizes.push(size);
        self.gates.len() - 1
    }

    /// Adds the dice of a recipe, and gives the gate for those that it keeps.
    pub fn add(&mut self, recipe: &'a Recipe) -> usize {
        let gate = match recipe {
            Recipe::All(blocks) => {
                self.blocks.extend(&blocks.0);
                Gate::Blocks(self.blocks.len() - blocks.0.len()..self.blocks.len())
            }
            Recipe::Select(inner, selector, keeps) => {
                let input = self.add(inner);
                return self.select(input, selector, *keeps);
            }
            Recipe::Join(parts) => Gate::Join(parts.iter().map(|part| self.add(part)).collect()),
            Recipe::Cancel(both) => Gate::Cancel([self.add(&both[0]), self.add(&both[1])]),
        };
        self.push(gate, recipe.size())
    }

    pub fn select(&mut self, input: usize, selector: &'a Selector, keeps: bool) -> usize {
        let (size, counter) = (self.sizes[input], selector.by_rank().then_some(self.counters));
        self.counters += usize::from(counter.is_some());
        self.needs.extend(directions(selector).filter(|_| size.is_none()));
        self.push(
            Gate::Select { input, selector, keeps, size, counter },
            size_after(size, selector, keeps),
        )
    }

    /// Whether one pass will do.
    pub fn is_feasible(&self) -> bool {
        super::unrolled::agree(self.needs.iter().copied())
    }

    /// A pass stops once it is past the kept dice, so it starts from the end that is nearer them.
    fn direction(&self) -> Direction {
        let wants = |gate: &Gate<'_>| match gate {
            Gate::Select { selector, keeps, counter: Some(_), .. } => {
                directions(selector).next().map(|end| (end == Direction::Up) == *keeps)
            }
            _ => None,
        };
        let preferred = if self.gates.iter().find_map(wants) == Some(true) {
            Direction::Up
        } else {
            Direction::Down
        };
        self.needs.first().copied().unwrap_or(preferred)
    }

    /// Works out each gate's count at a value, given how many dice of each block show it, and moves the counters on.
    /// Gives the outputs' counts, and whether any of them can have more dice later.
    fn run(
        &self,
        value: i64,
        direction: Direction,
        shown: &[u32],
        position: &mut [u32],
    ) -> (Counts, bool) {
        let mut gates = SmallVec::<[(u32, bool); 8]>::new();
        let (left, counters) = position.split_at_mut(self.blocks.len());
        for gate in &self.gates {
            let result = match gate {
                Gate::Blocks(blocks) => (
                    shown[blocks.clone()].iter().sum(),
                    left[blocks.clone()].iter().any(|&left| left > 0),
                ),
                Gate::Join(inputs) => (
                    inputs.iter().map(|&input| gates[input].0).sum(),
                    inputs.iter().any(|&input| gates[input].1),
                ),
                &Gate::Cancel([against, pool]) => {
                    (gates[pool].0.saturating_sub(gates[against].0), gates[pool].1)
                }
                &Gate::Select { input, selector, keeps, size, counter } => {
                    let (count, mut open) = (gates[input].0 as usize, gates[input].1);
                    let kept = |before: usize, count: usize, after: usize| {
                        let (below, above) = if direction == Direction::Up {
                            (before, after)
                        } else {
                            (after, before)
                        };
                        let picked = selector.picks(value, below, count, above);
                        if keeps { picked } else { count - picked }
                    };
                    let before = counter.map_or(0, |counter| counters[counter] as usize);
                    let (seen, after) = (
                        before + count,
                        size.map_or(ENDLESS, |size| size.saturating_sub(before + count)),
                    );
                    if let Some(counter) = counter {
                        counters[counter] =
                            if size.is_some() { seen } else { seen.min(reach(selector)) } as u32;
                        open &= !selector.clauses().iter().all(Clause::by_rank)
                            || kept(seen, after, 0) > 0;
                    }
                    (kept(before, count, after) as u32, open)
                }
            };
            gates.push(result);
        }
        (
            self.outputs.iter().map(|&output| gates[output].0).collect(),
            self.outputs.iter().any(|&output| gates[output].1),
        )
    }

    /// For each block, the first of its source whose dice it can be counted with, since their values still to come are alike.
    fn leaders(&self, ahead: &[&[(i128, UBig)]]) -> Vec<usize> {
        let mut leaders = Vec::with_capacity(ahead.len());
        for gate in &self.gates {
            let Gate::Blocks(blocks) = gate else { continue };
            for own in blocks.clone() {
                let alike = |&other: &usize| {
                    !self.blocks[own].dealt
                        && !self.blocks[other].dealt
                        && ahead[other] == ahead[own]
                };
                leaders.push((blocks.start..own).find(alike).unwrap_or(own));
            }
        }
        leaders
    }

    pub fn lattice(&self, budget: &mut Budget) -> Result<Lattice> {
        let (direction, mut total) = (self.direction(), UBig::ONE);
        for block in &self.blocks {
            total *= match block.dealt {
                true => ways_to_draw(&block.die.total, block.count, true, budget)?
                    .swap_remove(block.count),
                false => budget.power(&block.die.total, block.count)?,
            };
        }
        let mut values: Vec<i128> = self
            .blocks
            .iter()
            .flat_map(|block| &block.die.items)
            .map(|(value, _)| *value)
            .collect();
        budget.spend(values.len().saturating_mul(8 + self.blocks.len()))?;
        values.sort_unstable();
        values.dedup();
        if direction == Direction::Down {
            values.reverse();
        }
        let start = self.blocks.iter().map(|block| u32::try_from(block.count).unwrap_or(u32::MAX));
        let mut pass = Pass {
            circuit: self,
            direction,
            size: words(&total),
            ahead: self.blocks.iter().map(|block| &block.die.items[..]).collect(),
            rests: self.blocks.iter().map(|block| block.die.sum()).collect(),
            positions: vec![start.chain(std::iter::repeat_n(0, self.counters)).collect()],
            choices: HashMap::default(),
        };
        let (held, mut layers) = (budget.held, Vec::new());
        for value in values {
            if !pass.positions.is_empty() {
                layers.push(pass.layer(value, budget)?);
            }
        }
        let bytes = (budget.held - held) as usize;
        budget.release(bytes);
        Ok(Lattice { layers, direction, total, bytes })
    }
}

/// A pass that is under way.
struct Pass<'a> {
    circuit: &'a Circuit<'a>,
    direction: Direction,
    size: usize,
    /// For each block, the values that are still to come, and their weight.
    ahead: Vec<&'a [(i128, UBig)]>,
    rests: Vec<UBig>,
    positions: Vec<Counts>,
    choices: HashMap<u32, Vec<UBig>>,
}

impl Pass<'_> {
    fn layer(&mut self, value: i128, budget: &mut Budget) -> Result<Layer> {
        let (blocks, half) = (&self.circuit.blocks, self.size / 2 + 1);
        // For each block, the ways for so many of its dice to show this value, and to show later ones.
        let (mut here, mut later) = (Vec::new(), Vec::new());
        for (index, block) in blocks.iter().enumerate() {
            let next = if self.direction == Direction::Up {
                self.ahead[index].split_first()
            } else {
                self.ahead[index].split_last()
            };
            let most =
                self.positions.iter().map(|position| position[index] as usize).max().unwrap_or(0);
            here.push(match next.filter(|((own, _), _)| *own == value) {
                Some(((_, weight), rest)) => {
                    (self.ahead[index], self.rests[index]) = (rest, &self.rests[index] - weight);
                    ways_to_draw(weight, most, block.dealt, budget)?
                }
                None => Vec::new(),
            });
            later.push(ways_to_draw(&self.rests[index], most, block.dealt, budget)?);
        }
        let leaders = self.circuit.leaders(&self.ahead);
        let (mut nodes, mut labels, mut edges) =
            (Numbers::default(), Numbers::default(), Vec::new());
        for (from, position) in std::mem::take(&mut self.positions).into_iter().enumerate() {
            let mut ways = vec![(Counts::from_elem(0, blocks.len()), UBig::ONE)];
            for (index, here) in here
                .iter()
                .enumerate()
                .filter(|(index, here)| !here.is_empty() && position[*index] > 0)
            {
                let (left, later) = (position[index] as usize, &later[index]);
                let possible = (0..=left)
                    .filter(|&shown| !here[shown].is_zero() && !later[left - shown].is_zero());
                budget.multiply(
                    ways.len()
                        .saturating_mul(left + 1)
                        .saturating_mul(3 + self.circuit.gates.len() / 2),
                    half,
                    half,
                )?;
                budget.fit(ways.len().saturating_mul(left + 1), self.size)?;
                let choices =
                    self.choices.entry(left as u32).or_insert_with(|| binomials(left, left));
                let factors: Vec<(u32, UBig)> =
                    possible.map(|shown| (shown as u32, &choices[shown] * &here[shown])).collect();
                let showing = |(counts, weight): &(Counts, UBig), (shown, factor): &(u32, UBig)| {
                    let mut counts = counts.clone();
                    counts[index] = *shown;
                    (counts, weight * factor)
                };
                ways = ways
                    .iter()
                    .flat_map(|way| factors.iter().map(move |factor| (way, factor)))
                    .map(|(way, factor)| showing(way, factor))
                    .collect();
            }
            let mut moves = Tally::new();
            for (shown, mut weight) in ways {
                let mut after = position.clone();
                after.iter_mut().zip(&shown).for_each(|(left, shown)| *left -= shown);
                let (counts, open) =
                    self.circuit.run(value as i64, self.direction, &shown, &mut after);
                for (index, &leader) in leaders.iter().enumerate() {
                    match open {
                        true => after[leader] += std::mem::take(&mut after[index]),
                        false => weight *= &later[index][after[index] as usize],
                    }
                }
                let label = counts.iter().any(|&count| count > 0).then(|| labels.number(counts));
                moves.add((open.then(|| nodes.number(after)), label), weight);
            }
            budget.spend(4 + 2 * moves.len())?;
            budget.hold(moves.len() * (size_of::<Edge>() + spill(self.size)))?;
            edges.extend(moves.into_items().into_iter().map(|((to, label), weight)| Edge {
                from: from as u32,
                to,
                label,
                weight,
            }));
        }
        budget.hold(size_of::<Layer>() + 64 * labels.all.len())?;
        budget.fit(nodes.all.len(), 0)?;
        self.positions = nodes.all;
        Ok(Layer { value, edges: snug(edges), labels: snug(labels.all) })
    }
}

/// Moves items to a place of their own size. Shrinking in place would leave a gap beside each of a million small layers.
fn snug<T>(mut items: Vec<T>) -> Box<[T]> {
    let mut exact = Vec::with_capacity(items.len());
    exact.append(&mut items);
    exact.into()
}

#[derive(Default)]
struct Numbers {
    numbers: HashMap<Counts, u32>,
    all: Vec<Counts>,
}

impl Numbers {
    fn number(&mut self, counts: Counts) -> u32 {
        *self.numbers.entry(counts).or_insert_with_key(|counts| {
            self.all.push(counts.clone());
            self.all.len() as u32 - 1
        })
    }
}

struct Edge {
    from: u32,
    /// A node of the next layer, unless no more dice will be kept.
    to: Option<u32>,
    /// How many kept dice of each output show the value, unless none do.
    label: Option<u32>,
    weight: UBig,
}

struct Layer {
    value: i128,
    edges: Box<[Edge]>,
    labels: Box<[Counts]>,
}

pub(crate) struct Lattice {
    layers: Vec<Layer>,
    direction: Direction,
    total: UBig,
    bytes: usize,
}

/// Something that is built up from the kept dice, one value at a time.
pub(crate) trait Fold {
    type State: Clone + Eq + Hash;

    /// Readies it for a value, at which each label is one way for the outputs to count.
    fn enter(&mut self, value: i128, labels: &[impl AsRef<[u32]>]);

    fn step(
        &mut self,
        state: &Self::State,
        label: usize,
        budget: &mut Budget,
    ) -> Result<Self::State>;

    /// The words that a state holds elsewhere.
    fn size(&self) -> usize {
        0
    }
}

impl Lattice {
    /// The distribution of what a fold comes to, in a given direction or in the quicker one.
    pub fn fold<F: Fold>(
        &self,
        direction: Option<Direction>,
        start: Weights<F::State>,
        fold: &mut F,
        budget: &mut Budget,
    ) -> Result<Weights<F::State>> {
        if self.layers.is_empty() && self.total.is_one() {
            return Ok(start);
        }
        let forward = direction.is_none_or(|direction| direction == self.direction);
        let (total, start) = (&self.total * start.total, start.items);
        let size = words(&total);
        let (mut nodes, mut done) = (vec![start.clone()], Tally::new());
        for index in 0..self.layers.len() {
            let layer = &self.layers[if forward { index } else { self.layers.len() - 1 - index }];
            let (mut next, mut held) = (Vec::<Tally<F::State>>::new(), 0);
            fold.enter(layer.value, &layer.labels);
            for edge in &layer.edges {
                let (from, to) = match forward {
                    true => (Some(edge.from), edge.to),
                    false => (edge.to, Some(edge.from).filter(|_| index + 1 < self.layers.len())),
                };
                let states = from
                    .map_or(&start[..], |from| nodes.get(from as usize).map_or(&[], Vec::as_slice));
                next.resize_with(next.len().max(to.map_or(0, |to| to as usize + 1)), Tally::new);
                let tally = to.map_or(&mut done, |to| &mut next[to as usize]);
                budget.multiply(
                    1 + states.len() * (1 + fold.size() / 2),
                    size / 2 + 1,
                    words(&edge.weight),
                )?;
                let before = tally.len();
                // Past the size of a cache, finding a sum costs more than adding to it.
                budget.spend(if held > 1 << 15 { 2 * states.len() } else { 0 })?;
                for (state, weight) in states {
                    let state = edge.label.map_or_else(
                        || Ok(state.clone()),
                        |label| fold.step(state, label as usize, budget),
                    )?;
                    tally.add(state, weight * &edge.weight);
                }
                held += tally.len() - before;
                budget.fit(self.bytes / 96 + 2 * held + done.len(), size + fold.size())?;
            }
            nodes = next.into_iter().map(Tally::into_items).collect();
        }
        Ok(done.over(total))
    }

    /// The distribution of a sum, to which each kept die adds what `score` says for its output and its value.
    pub fn sums(
        &self,
        score: impl Fn(usize, i128) -> i128,
        budget: &mut Budget,
    ) -> Result<Weights<i128>> {
        struct Sum<S>(S, Vec<i128>);

        impl<S: Fn(usize, i128) -> i128> Fold for Sum<S> {
            type State = i128;

            fn enter(&mut self, value: i128, labels: &[impl AsRef<[u32]>]) {
                let added = |counts: &[u32]| {
                    counts
                        .iter()
                        .enumerate()
                        .map(|(output, &count)| (self.0)(output, value) * i128::from(count))
                        .sum()
                };
                self.1 = labels.iter().map(|counts| added(counts.as_ref())).collect();
            }

            fn step(&mut self, sum: &i128, label: usize, _: &mut Budget) -> Result<i128> {
                Ok(sum + self.1[label])
            }
        }

        let sums = self.fold(None, Weights::sure(0), &mut Sum(score, Vec::new()), budget)?;
        Ok(Weights::of(sums.items, sums.total))
    }

    /// The values of the first output, ascending, of which there are about so many at most.
    pub fn faces(&self, most: usize, budget: &mut Budget) -> Result<Weights<Vec<i64>>> {
        struct Faces(usize, i64, Vec<u32>);

        impl Fold for Faces {
            type State = Vec<i64>;

            fn enter(&mut self, value: i128, labels: &[impl AsRef<[u32]>]) {
                (self.1, self.2) =
                    (value as i64, labels.iter().map(|counts| counts.as_ref()[0]).collect());
            }

            fn step(&mut self, faces: &Vec<i64>, label: usize, _: &mut Budget) -> Result<Vec<i64>> {
                Ok(faces
                    .iter()
                    .copied()
                    .chain(std::iter::repeat_n(self.1, self.2[label] as usize))
                    .collect())
            }

            fn size(&self) -> usize {
                4 + self.0
            }
        }

        let all =
            self.fold(None, Weights::sure(Vec::new()), &mut Faces(most, 0, Vec::new()), budget)?;
        Ok(all.map(|mut faces| {
            faces.sort_unstable();
            faces
        }))
    }
}
