//! A pool whose faces are not all known yet.
//!
//! No operation depends on the order of a pool's dice, so a pool is a multiset: here, blocks of
//! independent dice, what is still to be done to them, and what has been read from them so far.

use std::sync::Arc;

use crate::dice::change::Reading;
use crate::dice::palette::Palette;
use crate::dice::pool::{Pool, Rerolls};
use crate::dice::selector::{Clause, Gist, Selector};
use crate::dice::shape::{Origin, Shape};
use crate::odds::exact::arithmetic::weights::Totals;

/// With no more multisets than this, a pool is quickest to list.
pub(crate) const FEW_MULTISETS: f64 = 128.0;

/// Some dice that are all alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Block {
    pub count: usize,
    pub die: Arc<Totals>,
    /// Whether they are cards, each weight being so many copies in a deck.
    pub dealt: bool,
}

impl Block {
    fn is_certain(&self) -> bool {
        matches!(&self.die.items[..], [(_, weight)] if *weight == self.die.total)
    }
}

/// Independent blocks, in order of their values. None is empty, and no two of dice are alike.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Blocks(pub Vec<Block>);

impl Blocks {
    /// Dice that show these values, which are sorted.
    pub fn showing(values: &[i64]) -> Blocks {
        Blocks::of_sure_dice(values, Blocks::sure_die)
    }

    /// The same, given the die that is sure to show each value, so that many lists can share them.
    pub fn of_sure_dice(values: &[i64], mut die: impl FnMut(i64) -> Arc<Totals>) -> Blocks {
        let block = |run: &[i64]| Block { count: run.len(), die: die(run[0]), dealt: false };
        Blocks(values.chunk_by(i64::eq).map(block).collect())
    }

    pub fn sure_die(value: i64) -> Arc<Totals> {
        Arc::new(Totals::sure(value.into()))
    }

    /// These and more dice.
    pub fn with(self, count: usize, die: &Arc<Totals>) -> Blocks {
        self.and(Block { count, die: die.clone(), dealt: false })
    }

    pub fn and(mut self, mut block: Block) -> Blocks {
        if block.dealt && block.is_certain() {
            (block.die, block.dealt) = (Arc::new(Totals::sure(block.die.least())), false);
        }
        let span = |block: &Block| (block.die.least(), block.die.most());
        match self.0.iter_mut().find(|own| !own.dealt && !block.dealt && own.die == block.die) {
            _ if block.count == 0 => {}
            Some(own) => own.count += block.count,
            None => self.0.insert(self.0.partition_point(|own| span(own) <= span(&block)), block),
        }
        self
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|block| block.count).sum()
    }

    /// Whether no die can show more than one of a later block does, and nothing of any is unresolved.
    pub fn are_in_order(&self) -> bool {
        self.0.windows(2).all(|pair| pair[0].die.most() <= pair[1].die.least())
            && self.0.iter().all(|block| block.die.sum() == block.die.total)
    }

    /// The values, ascending, if none is in doubt.
    pub fn certain(&self) -> Option<impl Iterator<Item = i64> + '_> {
        let values = |block: &Block| std::iter::repeat_n(block.die.least() as i64, block.count);
        self.0.iter().all(Block::is_certain).then(|| self.0.iter().flat_map(values))
    }

    /// Each value changed.
    pub fn mapped(&self, change: impl Fn(i128) -> i128) -> Blocks {
        self.0.iter().fold(Blocks::default(), |all, block| {
            let die =
                if block.dealt { block.die.relabelled(&change) } else { block.die.mapped(&change) };
            all.and(Block { die: Arc::new(die), ..*block })
        })
    }

    /// A number that the multisets of these are at least, unless some are cards, and one that they are at most.
    pub fn multisets(&self) -> (f64, f64) {
        let ways = |block: &Block| {
            let (faces, count) = (block.die.items.len().saturating_sub(1), block.count);
            (1..=faces.min(count).min(400))
                .fold(1.0, |ways, k| ways * (faces.max(count) + k) as f64 / k as f64)
        };
        (
            self.0.iter().filter(|block| !block.dealt).map(ways).fold(1.0, f64::max),
            self.0.iter().map(ways).product(),
        )
    }
}

/// Which way a pass over the values goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Direction {
    Up,
    Down,
}

/// How the kept dice come from blocks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Recipe {
    All(Blocks),
    /// Those that an aimed selector picks are kept, or else dropped.
    Select(Box<Recipe>, Selector, bool),
    Join(Vec<Recipe>),
    /// The second, less a die for each equal die of the first.
    Cancel(Box<[Recipe; 2]>),
}

/// The directions in which a selector can be applied without knowing how many dice there are.
pub(crate) fn directions(selector: &Selector) -> impl Iterator<Item = Direction> + '_ {
    let direction = |clause: &Clause| {
        if let Clause::Highest(_) = clause { Direction::Down } else { Direction::Up }
    };
    selector.clauses().iter().filter(|clause| clause.by_rank()).map(direction)
}

/// How many dice a selector leaves, where that does not depend on their values.
pub(crate) fn size_after(size: Option<usize>, selector: &Selector, keeps: bool) -> Option<usize> {
    let picked = match (selector.gist(), selector.clauses()) {
        (Gist::Highest(count) | Gist::Lowest(count), _) => count.min(size?),
        (Gist::Between(low, high), _) if low > high => 0,
        (_, [Clause::Places(places)]) => places.len().min(size?),
        _ => return None,
    };
    Some(if keeps { picked } else { size? - picked })
}

impl Recipe {
    /// The dice of some recipes, if there are any, and then plain blocks.
    pub fn joined(parts: Vec<Recipe>, blocks: Blocks) -> Recipe {
        match (parts.is_empty(), Recipe::All(blocks)) {
            (true, plain) => plain,
            (false, plain) => Recipe::Join(parts.into_iter().chain([plain]).collect()),
        }
    }

    pub fn parts(&self) -> &[Recipe] {
        match self {
            Recipe::All(_) => &[],
            Recipe::Select(inner, ..) => std::slice::from_ref(inner),
            Recipe::Join(parts) => parts,
            Recipe::Cancel(both) => &both[..],
        }
    }

    /// This recipe and every one inside it.
    pub fn walk(&self) -> impl Iterator<Item = &Recipe> {
        let mut pending = smallvec::SmallVec::<[&Recipe; 8]>::from_elem(self, 1);
        std::iter::from_fn(move || pending.pop().inspect(|recipe| pending.extend(recipe.parts())))
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.walk()
            .flat_map(|recipe| if let Recipe::All(blocks) = recipe { &blocks.0[..] } else { &[] })
    }

    /// A number that the ways for its dice to fall are at most.
    pub fn multisets(&self) -> f64 {
        let ways =
            |recipe: &Recipe| if let Recipe::All(own) = recipe { own.multisets().1 } else { 1.0 };
        self.walk().map(ways).product()
    }

    /// How many dice are kept, where that does not depend on their values.
    pub fn size(&self) -> Option<usize> {
        match self {
            Recipe::All(blocks) => Some(blocks.count()),
            Recipe::Select(inner, selector, keeps) => size_after(inner.size(), selector, *keeps),
            Recipe::Join(parts) => parts.iter().map(Recipe::size).sum(),
            Recipe::Cancel(_) => None,
        }
    }

    /// The directions that a pass over it must take. If they differ, no one pass will do.
    pub fn directions(&self) -> impl Iterator<Item = Direction> + '_ {
        self.walk()
            .filter_map(|recipe| match recipe {
                Recipe::Select(inner, selector, _) if inner.size().is_none() => Some(selector),
                _ => None,
            })
            .flat_map(directions)
    }

    /// The same with each value changed to its code in a palette, in which `faces` are the values that it can have.
    fn recoded(&self, code: &impl Fn(i64) -> i64, faces: &[i64]) -> Recipe {
        match self {
            Recipe::All(blocks) => Recipe::All(blocks.mapped(|value| code(value as i64).into())),
            Recipe::Select(inner, selector, keeps) => {
                let picked =
                    faces.iter().filter(|&&face| selector.matches(face)).map(|&face| code(face));
                Recipe::Select(Box::new(inner.recoded(code, faces)), selector.coded(picked), *keeps)
            }
            Recipe::Join(parts) => {
                Recipe::Join(parts.iter().map(|part| part.recoded(code, faces)).collect())
            }
            Recipe::Cancel(both) => {
                Recipe::Cancel(Box::new(both.each_ref().map(|part| part.recoded(code, faces))))
            }
        }
    }
}

/// Whether these are all the same.
pub(crate) fn agree(mut directions: impl Iterator<Item = Direction>) -> bool {
    directions.next().is_none_or(|first| directions.all(|direction| direction == first))
}

/// A script's fold over the faces of one pool, as a table that starts in state 0. It is equal only to itself.
#[derive(Debug)]
pub(crate) struct Automaton {
    pub direction: Direction,
    pub states: usize,
    /// For a state, a value and how many dice show it, the next state.
    pub steps: foldhash::HashMap<(u32, i64, u32), u32>,
}

impl Automaton {
    pub fn step(&self, state: u32, value: i64, count: u32) -> u32 {
        // The table has every step that can be taken, and no dice are no step.
        self.steps.get(&(state, value, count)).copied().unwrap_or(state)
    }

    /// The state that these values, which are ascending, lead to.
    pub fn run(&self, values: &[i64]) -> u32 {
        let (runs, step) = (values.chunk_by(i64::eq), |state, run: &[i64]| {
            self.step(state, run[0], run.len() as u32)
        });
        if self.direction == Direction::Up { runs.fold(0, step) } else { runs.rfold(0, step) }
    }
}

impl PartialEq for Automaton {
    fn eq(&self, other: &Automaton) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Automaton {}

impl std::hash::Hash for Automaton {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.steps.len().hash(state);
    }
}

/// A number that can be read from a pool without changing it: the sum of a score over the dice that some
/// selectors leave, or the state that those take an automaton to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Probe {
    /// Each is aimed, and keeps or else drops.
    pub selectors: Vec<(Selector, bool)>,
    /// The range that each value is then moved into.
    pub clamp: (i64, i64),
    /// An aimed total, or a score by value.
    pub reading: Reading,
    pub automaton: Option<Arc<Automaton>>,
}

impl Probe {
    pub fn of(reading: Reading) -> Probe {
        Probe { selectors: Vec::new(), clamp: (i64::MIN, i64::MAX), reading, automaton: None }
    }

    /// What a die that the selectors leave adds.
    pub fn score(&self, value: i128) -> i128 {
        let value = (value as i64).clamp(self.clamp.0, self.clamp.1);
        match &self.reading {
            Reading::Score(hit, miss) => hit.times(value) as i128 - miss.times(value) as i128,
            _ => value.into(),
        }
    }

    /// Whether each die adds what it does whatever the others show.
    pub fn is_additive(&self) -> bool {
        self.automaton.is_none() && self.selectors.iter().all(|(selector, _)| !selector.by_rank())
    }

    /// What a die adds, if the probe is additive.
    pub fn added(&self, value: i128) -> i128 {
        let left =
            self.selectors.iter().all(|(selector, keeps)| selector.matches(value as i64) == *keeps);
        if left { self.score(value) } else { 0 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UnrolledPool {
    pub shape: Shape,
    pub rerolls: Rerolls,
    pub recipe: Recipe,
    /// What has been read from it, and is true of it from now on.
    pub facts: Vec<(Arc<Probe>, i128)>,
    /// Values whose dice have been counted and left out of the recipe, on a guess that they will not be needed again.
    pub forgotten: Vec<i64>,
}

impl UnrolledPool {
    pub fn new(shape: Shape, blocks: Blocks) -> UnrolledPool {
        UnrolledPool {
            shape,
            rerolls: Rerolls::default(),
            recipe: Recipe::All(blocks),
            facts: Vec::new(),
            forgotten: Vec::new(),
        }
    }

    pub fn of(pool: &Pool) -> UnrolledPool {
        UnrolledPool {
            rerolls: pool.rerolls(),
            ..UnrolledPool::new(pool.shape.clone(), Blocks::showing(&pool.faces()))
        }
    }

    /// A pool of the same kind with other dice, about which nothing has been read.
    pub fn like(&self, recipe: Recipe) -> UnrolledPool {
        UnrolledPool {
            shape: self.shape.clone(),
            rerolls: self.rerolls.clone(),
            recipe,
            facts: Vec::new(),
            forgotten: Vec::new(),
        }
    }

    /// Whether there is more to it than its recipe.
    pub fn has_been_read(&self) -> bool {
        !(self.facts.is_empty() && self.forgotten.is_empty())
    }

    /// Its blocks, if they are all that there is to it.
    pub fn plain(&self) -> Option<&Blocks> {
        if let (Recipe::All(blocks), false) = (&self.recipe, self.has_been_read()) {
            Some(blocks)
        } else {
            None
        }
    }

    /// The kept values, ascending, if nothing about them is in doubt.
    pub fn certain(&self) -> Option<impl Iterator<Item = i64> + '_> {
        self.plain()?.certain()
    }

    /// Whether it is cards, and it is not yet known which ones the deal left.
    pub fn hides_undealt(&self) -> bool {
        matches!(self.shape.origin(), Some(Origin::Deck { left: None, .. }))
    }

    /// Every value that a die of it might have, ascending.
    pub fn support(&self) -> Vec<i64> {
        let mut values: Vec<i64> = self
            .recipe
            .blocks()
            .flat_map(|block| &block.die.items)
            .map(|(value, _)| *value as i64)
            .chain(self.forgotten.iter().copied())
            .collect();
        values.sort_unstable();
        values.dedup();
        values
    }

    /// Its recipe in the codes of a palette that has all its faces.
    pub fn recipe_in(&self, palette: Option<&Palette>) -> Recipe {
        match palette.filter(|&palette| self.shape.palette() != Some(palette)) {
            Some(palette) => {
                self.recipe.recoded(&|value| palette.code(&self.shape.face(value)), &self.support())
            }
            None => self.recipe.clone(),
        }
    }

    /// About how many steps it takes to copy, hash or compare.
    pub fn cost(&self) -> usize {
        let dice: usize = self.recipe.blocks().map(|block| 2 + block.die.items.len() / 2).sum();
        8 + dice + self.shape.size() / 32 + 4 * self.facts.len()
    }
}

/// A palette for all the faces of some pools, if any of them has one.
pub(crate) fn common_palette(pools: &[UnrolledPool]) -> Option<Palette> {
    let faces = |pool: &UnrolledPool| match pool.shape.palette() {
        Some(palette) => palette.faces().to_vec(),
        None => pool.support().into_iter().map(Into::into).collect(),
    };
    pools
        .iter()
        .any(|pool| pool.shape.palette().is_some())
        .then(|| Palette::new(pools.iter().flat_map(faces)))
}
