//! What reading an [`UnrolledPool`] gives, and how it splits into cases. Facts are for `facts` to heed.

use std::rc::Rc;
use std::sync::Arc;

use dashu_int::UBig;
use foldhash::HashMap;

use super::lattice::Circuit;
use super::unrolled::{Block, Blocks, Direction, Probe, Recipe, UnrolledPool};
use crate::base::error::Result;
use crate::dice::selector::{Gist, Selector};
use crate::dice::shape::{Origin, Shape};
use crate::odds::exact::arithmetic::budget::{Budget, words};
use crate::odds::exact::arithmetic::ranks::sum_of_highest;
use crate::odds::exact::arithmetic::sums::{convolve, sum_of};
use crate::odds::exact::arithmetic::weights::{Totals, Weights, binomials, ways_to_draw};

/// Some probes of a recipe, as a key to what is known of them together.
pub(crate) type Probed = (Recipe, Vec<Arc<Probe>>);

/// Works out what becomes of pools, and remembers what is costly.
pub(crate) struct PoolSolver {
    pub budget: Budget,
    /// How much of an endless explosion may be left unfollowed.
    pub tolerance: f64,
    /// Whether any was.
    pub truncated: bool,
    /// A pool with no more multisets than this is too small to forget dice, and one with an eighth of it to be peeled.
    pub few: f64,
    /// Whether a large pool forgets the dice that have been counted, and whether any of those was then needed.
    pub forgets: bool,
    pub has_missed_dice: bool,
    /// The values that have been counted more than once, whose dice are not forgotten.
    pub recounted: Vec<i64>,
    /// Whether the cards that a deal leaves are sorted, on a guess that their order will not be needed.
    pub sorts_decks: bool,
    dice: HashMap<Shape, Arc<Totals>>,
    sums: HashMap<(usize, Totals), Totals>,
    pub joints: HashMap<Probed, Option<Rc<Joint>>>,
    pub cases: HashMap<Probed, Rc<Cases>>,
}

/// For each set of readings, the faces that give it and their weights.
type Cases = HashMap<Vec<i128>, Vec<(Vec<i64>, UBig)>>;

/// The distribution of several probes at once, as one number with a digit for each. The last probe is the lowest digit.
pub(crate) struct Joint {
    pub totals: Totals,
    /// The least that each can be, and how many values it can have from there.
    pub digits: Vec<(i128, i128)>,
}

impl AsMut<Budget> for PoolSolver {
    fn as_mut(&mut self) -> &mut Budget {
        &mut self.budget
    }
}

pub(crate) fn picks(selector: &Selector) -> impl Fn(i128) -> bool + Copy + '_ {
    |value| selector.matches(value as i64)
}

/// The blocks under a run of keeps and drops from the ends, and the places that those leave, lowest die first.
pub(crate) fn window(recipe: &Recipe) -> Option<(&Blocks, std::ops::Range<usize>)> {
    let (inner, selector, keeps) = match recipe {
        Recipe::All(blocks) => return Some((blocks, 0..blocks.count())),
        Recipe::Select(inner, selector, keeps) => (inner, selector, *keeps),
        _ => return None,
    };
    let (blocks, places) = window(inner)?;
    let (cut, upper) = match selector.gist() {
        Gist::Highest(count) => (places.end - count.min(places.len()), keeps),
        Gist::Lowest(count) => (places.start + count.min(places.len()), !keeps),
        _ => return None,
    };
    Some((blocks, if upper { cut..places.end } else { places.start..cut }))
}

impl PoolSolver {
    pub fn new(budget: Budget) -> PoolSolver {
        let (dice, sums, joints, cases) = Default::default();
        PoolSolver {
            budget,
            tolerance: 0.0,
            truncated: false,
            few: 0.0,
            forgets: true,
            has_missed_dice: false,
            recounted: Vec::new(),
            sorts_decks: false,
            dice,
            sums,
            joints,
            cases,
        }
    }

    /// The distribution of one new die.
    pub fn die(&mut self, shape: &Shape) -> Result<Arc<Totals>> {
        if let Some(die) = self.dice.get(shape) {
            return Ok(die.clone());
        }
        let sides = usize::try_from(shape.sides()).unwrap_or(usize::MAX);
        self.budget.spend(sides.saturating_mul(4))?;
        self.budget.fit(sides, 0)?;
        let die = match shape.origin() {
            Some(Origin::Weighted(die) | Origin::Called(Some(die))) => Totals::of(
                die.faces.iter().map(|&face| face.into()).zip(die.weights()).collect(),
                die.total.clone(),
            ),
            _ => Totals::of(
                shape.faces().map(|face| (face.into(), UBig::ONE)).collect(),
                sides.into(),
            ),
        };
        let die = Arc::new(if shape.is_deck() { die } else { die.reduced() });
        self.budget.hold(die.bytes() + shape.size())?;
        self.dice.insert(shape.clone(), die.clone());
        Ok(die)
    }

    pub fn fresh(&mut self, count: usize, shape: &Shape) -> Result<UnrolledPool> {
        let block = (count > 0)
            .then(|| self.die(shape).map(|die| Block { count, die, dealt: shape.is_deck() }));
        Ok(UnrolledPool::new(
            shape.clone(),
            block.transpose()?.into_iter().fold(Blocks::default(), Blocks::and),
        ))
    }

    /// The values of the kept dice, ascending.
    pub fn faces(&mut self, recipe: &Recipe) -> Result<Weights<Vec<i64>>> {
        let dice = recipe.size().unwrap_or_else(|| recipe.blocks().map(|block| block.count).sum());
        if let Recipe::All(blocks) = recipe {
            self.budget.fit(2 * blocks.multisets().0.min(1e15) as usize, 8 + dice)?;
            if let Some(faces) = blocks.certain() {
                self.budget.spend(8 + dice)?;
                return Ok(Weights::sure(faces.collect()));
            }
            if let [Block { count: 1, die, .. }] = &blocks.0[..] {
                self.budget.spend(8 * die.items.len())?;
                self.budget.fit(2 * die.items.len(), 8)?;
                return Ok(Totals::clone(die).map(|value| vec![value as i64]));
            }
        }
        let mut circuit = Circuit::default();
        circuit.outputs = vec![circuit.add(recipe)];
        circuit.lattice(&mut self.budget)?.faces(dice, &mut self.budget)
    }

    /// Blocks as a mixture, in each part of which every block has only values of one class.
    pub fn split(
        &mut self,
        blocks: &Blocks,
        class: &dyn Fn(i128) -> i128,
    ) -> Result<Weights<Blocks>> {
        let mut mixture = Weights::sure(Blocks::default());
        for block in &blocks.0 {
            let parts = self.split_block(block, class)?;
            let cost = 8 + 4 * blocks.0.len() + block.die.items.len();
            self.budget.spend(
                mixture.items.len().saturating_mul(parts.items.len()).saturating_mul(cost),
            )?;
            self.budget.fit(
                mixture.items.len().saturating_mul(parts.items.len()),
                8 + 4 * blocks.0.len(),
            )?;
            let add = |so_far: &Blocks, part: Vec<Block>| {
                part.into_iter().fold(so_far.clone(), Blocks::and)
            };
            mixture =
                mixture.bind(self, |_, so_far| Ok(parts.clone().map(|part| add(&so_far, part))))?;
        }
        Ok(mixture)
    }

    fn split_block(
        &mut self,
        block: &Block,
        class: &dyn Fn(i128) -> i128,
    ) -> Result<Weights<Vec<Block>>> {
        let (first, count, dealt) = (class(block.die.least()), block.count, block.dealt);
        self.budget.spend(2 * block.die.items.len())?;
        if block.die.items.iter().all(|(value, _)| class(*value) == first)
            && block.die.sum() == block.die.total
        {
            return Ok(Weights::sure(vec![block.clone()]));
        }
        let [(yes, p), (no, q)] = [true, false].map(|wanted| {
            let (part, weight) = block.die.part(|value| (class(value) == first) == wanted);
            (Arc::new(if dealt { part } else { part.reduced() }), weight)
        });
        let [p, q, all] = [&p, &q, &block.die.total]
            .map(|base| ways_to_draw(base, count, dealt, &mut self.budget));
        let (p, q, total) = (p?, q?, all?.swap_remove(count));
        self.budget.multiply(3 * count, words(&total), words(&total) / 2 + 1)?;
        let ways = binomials(count, count)
            .into_iter()
            .enumerate()
            .map(|(picked, ways)| (picked, ways * &p[picked] * &q[count - picked]));
        Weights { items: ways.filter(|(_, weight)| !weight.is_zero()).collect(), total }.bind(
            self,
            |this, picked| {
                let rest = Block { count: count - picked, die: no.clone(), dealt };
                let rest = if rest.count == 0 {
                    Weights::sure(Vec::new())
                } else {
                    this.split_block(&rest, class)?
                };
                Ok(rest.map(|rest| {
                    [Block { count: picked, die: yes.clone(), dealt }]
                        .into_iter()
                        .chain(rest)
                        .collect()
                }))
            },
        )
    }

    /// The dice that show the first value that any could, and the others.
    pub fn first_faces(
        &mut self,
        blocks: &Blocks,
        direction: Direction,
    ) -> Result<Weights<(Vec<i64>, Blocks)>> {
        let dice = blocks.0.iter().map(|block| &block.die);
        let first = match direction {
            Direction::Up => dice.map(|die| die.least()).min(),
            Direction::Down => dice.map(|die| die.most()).max(),
        };
        Ok(self.split(blocks, &|value| (Some(value) == first).into())?.map(|Blocks(part)| {
            let (shown, rest) =
                part.into_iter().partition(|block| Some(block.die.least()) == first);
            (vec![first.unwrap_or(0) as i64; Blocks(shown).count()], Blocks(rest))
        }))
    }

    /// A recipe as a mixture of plain blocks.
    pub fn settle(&mut self, recipe: &Recipe) -> Result<Weights<Blocks>> {
        match recipe {
            Recipe::All(blocks) => Ok(Weights::sure(blocks.clone())),
            Recipe::Select(inner, selector, keeps) if !selector.by_rank() => {
                self.settle(inner)?.bind(self, |this, blocks| {
                    Ok(this.split(&blocks, &|value| picks(selector)(value).into())?.map(
                        |mut part| {
                            part.0.retain(|block| picks(selector)(block.die.least()) == *keeps);
                            part
                        },
                    ))
                })
            }
            Recipe::Join(parts) => {
                parts.iter().try_fold(Weights::sure(Blocks::default()), |all, part| {
                    let part = self.settle(part)?;
                    all.bind(self, |this, earlier| {
                        this.budget.spend(part.items.len() * 8 * (1 + earlier.0.len()))?;
                        let with =
                            |Blocks(more)| more.into_iter().fold(earlier.clone(), Blocks::and);
                        Ok(part.clone().map(with))
                    })
                })
            }
            _ => self.faces(recipe).and_then(|faces| self.listed(faces)),
        }
    }

    /// Lists of faces as blocks.
    pub fn listed(&mut self, faces: Weights<Vec<i64>>) -> Result<Weights<Blocks>> {
        let size =
            faces.items.iter().map(|(faces, _)| 1 + faces.chunk_by(i64::eq).count()).sum::<usize>();
        self.budget.spend(8 * size)?;
        self.budget.fit(2 * size, 0)?;
        let mut dice = HashMap::<i64, Arc<Totals>>::default();
        let mut sure = |face| dice.entry(face).or_insert_with(|| Blocks::sure_die(face)).clone();
        Ok(faces.map(|faces| Blocks::of_sure_dice(&faces, &mut sure)))
    }

    /// The distribution of the sum of each kept die's score, which `is_total` if that is its value.
    pub fn score(
        &mut self,
        recipe: &Recipe,
        score: &dyn Fn(i128) -> i128,
        is_total: bool,
    ) -> Result<Totals> {
        let parts = match recipe {
            Recipe::Select(inner, selector, keeps) if !selector.by_rank() => {
                return self.score(
                    inner,
                    &|value| if picks(selector)(value) == *keeps { score(value) } else { 0 },
                    false,
                );
            }
            Recipe::Join(parts) => Some(
                parts
                    .iter()
                    .map(|part| self.score(part, score, is_total))
                    .collect::<Result<_>>()?,
            ),
            _ => self.score_by_block(recipe, score, is_total)?,
        };
        if let Some(parts) = parts {
            let mut parts = parts.into_iter();
            let first = parts.next().unwrap_or_else(|| Totals::sure(0));
            return parts.try_fold(first, |sum, part| convolve(&sum, &part, &mut self.budget));
        }
        let mut circuit = Circuit::default();
        circuit.outputs = vec![circuit.add(recipe)];
        circuit.lattice(&mut self.budget)?.sums(|_, value| score(value), &mut self.budget)
    }

    /// Each block's part of the score, if the parts are independent and each has a quick method.
    fn score_by_block(
        &mut self,
        recipe: &Recipe,
        score: &dyn Fn(i128) -> i128,
        is_total: bool,
    ) -> Result<Option<Vec<Totals>>> {
        let Some((Blocks(blocks), window)) = window(recipe) else { return Ok(None) };
        let in_order = blocks.windows(2).all(|pair| pair[0].die.most() <= pair[1].die.least());
        if !(matches!(recipe, Recipe::All(_)) || is_total && in_order) {
            return Ok(None);
        }
        let (mut parts, mut below) = (Vec::new(), 0);
        for block @ &Block { count, ref die, dealt } in blocks {
            let (start, end) = (
                window.start.saturating_sub(below).min(count),
                window.end.saturating_sub(below).min(count),
            );
            below += count;
            let part = if dealt && end - start == count && count > 1 {
                // Cards with one score are as good as equal, which leaves few values to pass over.
                let scored = Recipe::All(Blocks(vec![Block {
                    die: Arc::new(die.relabelled(score)),
                    ..*block
                }]));
                let mut circuit = Circuit::default();
                circuit.outputs = vec![circuit.add(&scored)];
                Some(circuit.lattice(&mut self.budget)?.sums(|_, value| value, &mut self.budget)?)
            } else if dealt && count > 1 {
                None
            } else if end - start == count || start == end {
                self.budget.spend(die.items.len())?;
                self.budget.fit_bytes(die.bytes())?;
                Some(self.sum_of(
                    count,
                    die.mapped(|value| if start < end { score(value) } else { 0 }),
                    blocks.len() > 1,
                )?)
            } else if end == count {
                // Only a die that has been cut off already has its sums cut off.
                let tolerance = if die.sum() < die.total { self.tolerance / 4.0 } else { 0.0 };
                sum_of_highest(count, end - start, (die, tolerance), &mut self.budget)?
            } else if start == 0 {
                sum_of_highest(count, end, (&die.mapped(|value| -value), 0.0), &mut self.budget)?
                    .map(|sums| sums.mapped(|value| -value))
            } else {
                None
            };
            let Some(part) = part else { return Ok(None) };
            parts.push(part);
        }
        Ok(Some(parts))
    }

    /// The parts of a mixture mostly have blocks in common, so those sums are worth remembering.
    fn sum_of(&mut self, count: usize, die: Totals, remember: bool) -> Result<Totals> {
        if count == 1 {
            return Ok(die);
        }
        let key = (count, die);
        if let Some(sum) = self.sums.get(&key) {
            self.budget.multiply(sum.items.len(), words(&sum.total), 1)?;
            return Ok(sum.clone());
        }
        let sum = sum_of(count, &key.1, &mut self.budget)?;
        if remember && self.sums.len() < if sum.bytes() < 1 << 16 { 256 } else { 4 } {
            self.budget.hold(sum.bytes())?;
            self.sums.insert(key, sum.clone());
        }
        Ok(sum)
    }
}
