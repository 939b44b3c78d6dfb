//! Reading a pool that will be read again.
//!
//! What was read must stay true of it. Where that is how many dice there are of each class, its blocks are split.
//! Otherwise it is kept as a *fact*, and the next reading is conditioned on it, from their joint distribution.

use std::rc::Rc;
use std::sync::Arc;

use dashu_int::UBig;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::lattice::{Circuit, Fold};
use super::solver::{Joint, PoolSolver, Probed};
use super::unrolled::{
    Automaton, Block, Blocks, FEW_MULTISETS, Probe, Recipe, UnrolledPool, agree,
};
use crate::base::error::{Error, ErrorKind, Result};
use crate::dice::change::Reading;
use crate::dice::pool::{Pool, Rerolls, Shape};
use crate::odds::exact::arithmetic::budget::{Budget, words};
use crate::odds::exact::arithmetic::weights::{Totals, Weights};

/// Past this many facts, a pool is simply listed.
const MOST_FACTS: usize = 8;

/// A pool with more multisets than this is too large to list, and so is readier to forget dice.
const MANY_MULTISETS: f64 = 20_000.0;

/// Each value of a probe, and what its pool has then turned out to be.
type Observed = Weights<(i128, Option<UnrolledPool>)>;

fn probed(pool: &UnrolledPool, more: Option<&Arc<Probe>>) -> Probed {
    (pool.recipe.clone(), pool.facts.iter().map(|(probe, _)| probe).chain(more).cloned().collect())
}

fn value_of(probe: &Probe, faces: &[i64]) -> i128 {
    let mut pool = Pool::showing(Shape::Mixed, faces.iter().copied(), Rerolls::default());
    // Places were checked when the probe was made.
    probe.selectors.iter().for_each(|(selector, keeps)| drop(pool.select(selector, *keeps)));
    match &probe.automaton {
        Some(automaton) => automaton.run(&pool.faces()).into(),
        None => pool.kept().map(|value| probe.score(value.into())).sum(),
    }
}

/// Several probes in one pass: the sum of those that add up scores, and the state of each automaton.
struct Together<'a> {
    probes: &'a [Arc<Probe>],
    units: &'a [i128],
    value: i128,
    labels: Vec<Vec<u32>>,
}

impl Fold for Together<'_> {
    type State = (i128, SmallVec<[u32; 4]>);

    fn enter(&mut self, value: i128, labels: &[impl AsRef<[u32]>]) {
        (self.value, self.labels) =
            (value, labels.iter().map(|own| own.as_ref().to_vec()).collect());
    }

    fn step(&mut self, state: &Self::State, label: usize, _: &mut Budget) -> Result<Self::State> {
        let (mut sum, mut states) = state.clone();
        for (at, &count) in self.labels[label].iter().enumerate() {
            match &self.probes[at].automaton {
                Some(automaton) => {
                    states[at] = automaton.step(states[at], self.value as i64, count)
                }
                None => {
                    sum += self.probes[at].score(self.value) * self.units[at] * i128::from(count)
                }
            }
        }
        Ok((sum, states))
    }

    fn size(&self) -> usize {
        2 * self.probes.len()
    }
}

/// Whether splitting blocks by what each die adds tells little more than the sum does, or may be needed for a reroll.
fn splits_well(pool: &UnrolledPool, blocks: &Blocks, probe: &Probe) -> bool {
    let mut parts = 1.0;
    for block in &blocks.0 {
        let mut classes: Vec<i128> =
            block.die.items.iter().map(|(value, _)| probe.added(*value)).collect();
        classes.sort_unstable();
        classes.dedup();
        parts *= (1..classes.len()).fold(1.0, |ways, k| ways * (block.count + k) as f64 / k as f64);
    }
    let counts = matches!(probe.reading, Reading::Score(..));
    counts
        && (parts <= (2 * blocks.count() + 1) as f64 || (parts <= 256.0 && !pool.shape.is_joined()))
}

impl PoolSolver {
    /// The values of the kept dice, given the facts.
    pub fn faces_given(&mut self, pool: &UnrolledPool) -> Result<Weights<Vec<i64>>> {
        if !pool.forgotten.is_empty() {
            return Err(self.missed_dice(&[]));
        }
        if pool.facts.is_empty() {
            return self.faces(&pool.recipe);
        }
        let key = probed(pool, None);
        if !self.cases.contains_key(&key) {
            let mut cases = HashMap::<Vec<i128>, Vec<_>>::default();
            for (faces, weight) in self.faces(&key.0)?.items {
                self.budget.spend(key.1.len() * (8 + faces.len()))?;
                self.budget.hold(96 + 8 * faces.len())?;
                cases
                    .entry(key.1.iter().map(|probe| value_of(probe, &faces)).collect())
                    .or_default()
                    .push((faces, weight));
            }
            self.cases.insert(key.clone(), Rc::new(cases));
        }
        let known: Vec<i128> = pool.facts.iter().map(|(_, value)| *value).collect();
        let items = self.cases[&key].get(&known).cloned().unwrap_or_default();
        Ok(Weights {
            total: items.iter().map(|(_, weight)| weight).sum::<UBig>().max(UBig::ONE),
            items,
        })
    }

    /// Every way for the kept dice to fall.
    pub fn expand(&mut self, pool: &UnrolledPool) -> Result<Weights<UnrolledPool>> {
        let faces = self.faces_given(pool)?;
        Ok(self.listed(faces)?.map(|blocks| pool.like(Recipe::All(blocks))))
    }

    fn joint(&mut self, key: Probed) -> Result<Option<Rc<Joint>>> {
        if let Some(known) = self.joints.get(&key) {
            return Ok(known.clone());
        }
        let joint = self.work_out(&key)?.map(Rc::new);
        self.budget.hold(joint.as_ref().map_or(0, |joint| joint.totals.bytes()))?;
        self.joints.insert(key, joint.clone());
        Ok(joint)
    }

    fn work_out(&mut self, (recipe, probes): &Probed) -> Result<Option<Joint>> {
        let range = |probe: &Arc<Probe>| {
            if let Some(Automaton { states, .. }) = probe.automaton.as_deref() {
                return (0, *states as i128);
            }
            let (low, high) = recipe.blocks().fold((0, 0), |(low, high), block| {
                let scores = || {
                    block
                        .die
                        .items
                        .iter()
                        .map(|(value, _)| probe.score(*value) * block.count as i128)
                };
                (low + scores().fold(0, i128::min), high + scores().fold(0, i128::max))
            });
            (low, high - low + 1)
        };
        let digits: Vec<(i128, i128)> = probes.iter().map(range).collect();
        let (mut units, mut unit) = (vec![0; probes.len()], 1i128);
        for (own, (_, width)) in units.iter_mut().zip(&digits).rev() {
            let Some(next) = unit.checked_mul(*width).filter(|&next| next < 1 << 100) else {
                return Ok(None);
            };
            *own = std::mem::replace(&mut unit, next);
        }
        // The values of a block of cards must fit a die.
        let fits = unit < 1 << 62 || !recipe.blocks().any(|block| block.dealt);
        let totals = if fits && probes.iter().all(|probe| probe.is_additive()) {
            self.score(
                recipe,
                &|value| {
                    probes.iter().zip(&units).map(|(probe, unit)| probe.added(value) * unit).sum()
                },
                false,
            )?
        } else {
            let mut circuit = Circuit::default();
            let all = circuit.add(recipe);
            for probe in probes {
                let left = probe
                    .selectors
                    .iter()
                    .fold(all, |input, (selector, keeps)| circuit.select(input, selector, *keeps));
                circuit.outputs.push(left);
            }
            let mut directions =
                probes.iter().filter_map(|probe| Some(probe.automaton.as_ref()?.direction));
            if !circuit.is_feasible() || !agree(directions.clone()) {
                return Ok(None);
            }
            let (lattice, budget) = (circuit.lattice(&mut self.budget)?, &mut self.budget);
            match directions.next() {
                None => lattice
                    .sums(|output, value| probes[output].score(value) * units[output], budget)?,
                direction => {
                    let mut together =
                        Together { probes, units: &units, value: 0, labels: Vec::new() };
                    let start = Weights::sure((0, SmallVec::from_elem(0, probes.len())));
                    let all = lattice.fold(direction, start, &mut together, budget)?.map(
                        |(sum, states)| {
                            sum + states
                                .iter()
                                .zip(&units)
                                .map(|(&state, unit)| i128::from(state) * unit)
                                .sum::<i128>()
                        },
                    );
                    Totals::of(all.items, all.total)
                }
            }
        };
        Ok(Some(Joint { totals, digits }))
    }

    /// The distribution of a probe given the facts, if one pass can find it.
    fn conditioned(&mut self, pool: &UnrolledPool, probe: &Arc<Probe>) -> Result<Option<Totals>> {
        let Some(joint) = self.joint(probed(pool, Some(probe)))? else { return Ok(None) };
        let (least, width) = joint.digits[pool.facts.len()];
        let base = pool
            .facts
            .iter()
            .zip(&joint.digits[1..])
            .fold(0, |number, ((_, value), (_, width))| (number + value) * width);
        let all = &joint.totals.items;
        let matching = &all[all.partition_point(|(number, _)| *number < base + least)
            ..all.partition_point(|(number, _)| *number < base + least + width)];
        self.budget.multiply(4 + 2 * matching.len(), words(&joint.totals.total), 1)?;
        let mut given = Totals {
            items: matching
                .iter()
                .map(|(number, weight)| (number - base, weight.clone()))
                .collect(),
            total: joint.totals.total.clone(),
        };
        if !pool.facts.is_empty() {
            given.total = given.sum();
        }
        Ok(Some(given))
    }

    pub fn has_recounted(&self) -> bool {
        !(self.forgets && self.recounted.is_empty())
    }

    /// The error that starts the question again. If only a few values are `recounted`, others will still be forgotten.
    fn missed_dice(&mut self, recounted: &[i64]) -> Error {
        self.forgets &= self.recounted.is_empty() && recounted.len() == 1;
        self.recounted.extend(recounted);
        self.has_missed_dice = true;
        Error::new(ErrorKind::Unsupported, "dice that were counted are needed after all")
    }

    /// As `observe`, for a count of a few values of a large pool. A program that counts each value in turn would
    /// otherwise have a state for every way that the dice can fall.
    fn count_and_forget(
        &mut self,
        pool: &UnrolledPool,
        probe: &Probe,
        shared: bool,
    ) -> Result<Option<Observed>> {
        let (is_new, counts) =
            (pool.forgotten.is_empty(), |value: &i64| probe.added((*value).into()) != 0);
        let is_count = probe.is_additive() && matches!(probe.reading, Reading::Score(..));
        let blocks = match &pool.recipe {
            Recipe::All(blocks) if is_count && !pool.forgotten.iter().any(counts) => blocks,
            _ if is_new => return Ok(None),
            Recipe::All(_) if is_count => {
                let recounted: Vec<i64> = pool.forgotten.iter().copied().filter(counts).collect();
                return Err(self.missed_dice(&recounted));
            }
            _ => return Err(self.missed_dice(&[])),
        };
        if is_new && !(self.forgets && shared && pool.facts.is_empty()) {
            return Ok(None);
        }
        let support = pool.support();
        let recounted = self.recounted.clone();
        let is_kept = |value: i128| probe.added(value) == 0 || recounted.contains(&(value as i64));
        let mut forgotten: Vec<i64> =
            support.iter().copied().filter(|&value| !is_kept(value.into())).collect();
        let share = if blocks.multisets().1 > MANY_MULTISETS { 3 } else { 4 };
        let is_few = (1..=support.len() / share).contains(&forgotten.len());
        // One that has been counted in broad classes is likely to be counted in them again.
        let most = blocks.0.iter().map(|block| block.die.items.len() as i64).max().unwrap_or(0);
        let is_broad = matches!(pool.shape, Shape::Sides(sides) if 3 * most < 2 * sides);
        if is_new && !(is_few && !is_broad && blocks.multisets().1 > self.few) {
            return Ok(None);
        }
        forgotten.extend(&pool.forgotten);
        forgotten.sort_unstable();
        let counted = |Blocks(mut part): Blocks| {
            let added = |block: &Block| probe.added(block.die.least()) * block.count as i128;
            let sum = part.iter().map(added).sum();
            part.retain(|block| is_kept(block.die.least()));
            let left = || UnrolledPool {
                forgotten: forgotten.clone(),
                ..pool.like(Recipe::All(Blocks(part)))
            };
            (sum, shared.then(left))
        };
        let class = |value| 2 * probe.added(value) + i128::from(is_kept(value));
        Ok(Some(self.split(blocks, &class)?.map(counted)))
    }

    /// What a probe gives, and with each value what the pool has then turned out to be, if it is `shared`.
    pub fn observe(
        &mut self,
        pool: &UnrolledPool,
        probe: &Arc<Probe>,
        shared: bool,
    ) -> Result<Observed> {
        self.budget.spend(pool.cost())?;
        if let Some((_, known)) = pool.facts.iter().find(|(own, _)| own == probe) {
            return Ok(Weights::sure((*known, None)));
        }
        if let Some(counts) = self.count_and_forget(pool, probe, shared)? {
            return Ok(counts);
        }
        let plain = pool.plain().filter(|_| shared);
        if let Some(blocks) =
            plain.filter(|blocks| probe.is_additive() && splits_well(pool, blocks, probe))
        {
            let sum = |part: &Blocks| {
                part.0
                    .iter()
                    .map(|block| probe.added(block.die.least()) * block.count as i128)
                    .sum()
            };
            return Ok(self
                .split(blocks, &|value| probe.added(value))?
                .map(|part| (sum(&part), Some(pool.like(Recipe::All(part))))));
        }
        let is_small = plain
            .is_some_and(|blocks| blocks.count() == 1 || blocks.multisets().1 <= FEW_MULTISETS);
        if !is_small
            && pool.facts.len() < MOST_FACTS
            && let Some(given) = self.conditioned(pool, probe)?
        {
            let informs = shared && (given.items.len() > 1 || pool.facts.is_empty());
            self.budget.spend(if informs { given.items.len() * pool.cost() } else { 0 })?;
            let learnt = |value| UnrolledPool {
                facts: pool.facts.iter().cloned().chain([(probe.clone(), value)]).collect(),
                ..pool.clone()
            };
            return Ok(given.map(|value| (value, informs.then(|| learnt(value)))));
        }
        let faces = self.faces_given(pool)?;
        let values: Vec<i128> =
            faces.items.iter().map(|(faces, _)| value_of(probe, faces)).collect();
        let mut values = values.into_iter();
        Ok(self.listed(faces)?.map(|blocks| {
            (values.next().unwrap_or(0), shared.then(|| pool.like(Recipe::All(blocks))))
        }))
    }
}
