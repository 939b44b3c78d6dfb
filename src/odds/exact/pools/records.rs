//! The score of a pool whose highest or lowest dice explode.
//!
//! What is added depends only on the dice at that end, so the others are never listed.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::solver::PoolSolver;
use super::unrolled::{Blocks, Direction, Probe, Recipe, UnrolledPool};
use crate::base::error::Result;
use crate::dice::selector::{Gist, Selector};
use crate::odds::exact::arithmetic::sums::convolve;
use crate::odds::exact::arithmetic::weights::{Totals, Weights};

struct Explosion<'a> {
    /// How many dice explode, and the way from their end to the other.
    end: (usize, Direction),
    die: std::sync::Arc<Totals>,
    probe: &'a Probe,
    /// For the dice at that end and a number to be drawn, the score of all that comes to be added.
    added: HashMap<(Vec<i64>, usize), Totals>,
}

impl Explosion<'_> {
    fn score(&self, faces: &[i64]) -> i128 {
        faces.iter().map(|&face| self.probe.added(face.into())).sum()
    }

    /// Those of some faces that explode.
    fn leaders(&self, mut faces: Vec<i64>) -> Vec<i64> {
        faces.sort_unstable();
        if self.end.1 == Direction::Down {
            faces.reverse();
        }
        faces.truncate(self.end.0);
        faces
    }

    fn added(&mut self, solver: &mut PoolSolver, key: (Vec<i64>, usize)) -> Result<Totals> {
        if let Some(known) = self.added.get(&key) {
            return Ok(known.clone());
        }
        let draws = solver.faces(&Recipe::All(Blocks::default().with(key.1, &self.die)))?;
        let sums = draws.bind(solver, |solver, drawn| {
            let (score, leaders) =
                (self.score(&drawn), self.leaders([&key.0[..], &drawn].concat()));
            // A die that only ties with one which has exploded does not take its place.
            let mut old = key.0.iter().peekable();
            let new = leaders.iter().filter(|face| old.next_if_eq(face).is_none()).count();
            let more = match new {
                0 => Totals::sure(0),
                _ => crate::base::limits::deeper(|| self.added(solver, (leaders, new)))?,
            };
            Ok(more.map(|sum| sum + score))
        })?;
        let sums = Totals::of(sums.items, sums.total).reduced();
        solver.budget.hold(96 + sums.bytes())?;
        Ok(self.added.entry(key).or_insert(sums).clone())
    }
}

impl PoolSolver {
    /// What an additive probe gives once a selector by rank has exploded a pool, if this method suits them.
    pub fn score_with_records(
        &mut self,
        pool: &UnrolledPool,
        selector: &Selector,
        probe: &Probe,
    ) -> Result<Option<Totals>> {
        let (Some(blocks), end @ (1.., _)) = (
            pool.plain(),
            match selector.gist() {
                Gist::Highest(count) => (count, Direction::Down),
                Gist::Lowest(count) => (count, Direction::Up),
                _ => return Ok(None),
            },
        ) else {
            return Ok(None);
        };
        let die = self.die(&pool.shape)?;
        let mut explosion = Explosion { end, die, probe, added: HashMap::default() };
        let cases = self.peel(blocks.clone(), end)?.bind(self, |this, (known, rest)| {
            let (score, leaders) = (explosion.score(&known), explosion.leaders(known));
            let rest = this.score(&Recipe::All(rest), &|value| probe.added(value), false)?;
            Ok(rest.map(|sum| (leaders.clone(), sum + score)))
        })?;
        let mut groups = IndexMap::<_, Vec<_>, RandomState>::default();
        for ((leaders, sum), weight) in cases.items {
            groups.entry(leaders).or_default().push((sum, weight));
        }
        let weighed = |(leaders, sums): (Vec<i64>, Vec<(i128, dashu_int::UBig)>)| {
            let weight: dashu_int::UBig = sums.iter().map(|(_, weight)| weight).sum();
            ((leaders, Totals::of(sums, weight.clone())), weight)
        };
        let groups =
            Weights { items: groups.into_iter().map(weighed).collect(), total: cases.total };
        let all = groups.bind(self, |this, (leaders, sums)| {
            let count = leaders.len();
            convolve(&sums, &explosion.added(this, (leaders, count))?, &mut this.budget)
        })?;
        Ok(Some(Totals::of(all.items, all.total)))
    }

    /// Blocks as a mixture, in each part of which at least so many dice are known from one end, if there are so many.
    fn peel(
        &mut self,
        blocks: Blocks,
        (count, direction): (usize, Direction),
    ) -> Result<Weights<(Vec<i64>, Blocks)>> {
        if count == 0 || blocks.count() == 0 {
            return Ok(Weights::sure((Vec::new(), blocks)));
        }
        self.first_faces(&blocks, direction)?.bind(self, |this, (shown, rest)| {
            let left = (count.saturating_sub(shown.len()), direction);
            let more = crate::base::limits::deeper(|| this.peel(rest, left))?;
            Ok(more.map(|(known, rest)| ([&shown[..], &known].concat(), rest)))
        })
    }
}
