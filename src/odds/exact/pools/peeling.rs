//! Giving up a pool that has no ties for another: what is left when the faces at one end are read, or its dice with
//! other numbers on them.

use std::ops::Range;

use super::replies::{Answer, Ask, Replier, Reply};
use super::solver::window;
use super::unrolled::{Blocks, Direction, Recipe, UnrolledPool};
use super::views::{Leaves, Subject};
use crate::base::error::Result;
use crate::dice::change::Reading;
use crate::dice::selector::Clause;
use crate::dice::shape::Shape;
use crate::odds::exact::arithmetic::weights::Weights;

impl Replier {
    /// The dice that show the first value that any could, and a pool of the others; or else all the faces.
    pub fn peeled(
        &mut self,
        subject: &Subject,
        leaves: &Leaves,
        shared: &[bool],
        direction: Direction,
    ) -> Result<Weights<Reply>> {
        let all = Ask { changes: &[], reading: Some(&Reading::Faces), shared };
        if self.tied(&[subject], leaves, shared).is_some() {
            return self.outcomes(subject, leaves, all);
        }
        self.collapse(subject, leaves)?.bind(self, |this, pool| {
            let is_by_value = |recipe: &Recipe| match recipe {
                Recipe::Select(_, selector, _) => !selector.by_rank(),
                _ => matches!(recipe, Recipe::All(_)),
            };
            let (settled, places) = match window(&pool.recipe) {
                Some((blocks, places)) => (Weights::sure(blocks.clone()), Some(places)),
                None if pool.recipe.walk().all(is_by_value) => {
                    (this.solver.settle(&pool.recipe)?, None)
                }
                None => return this.alone(pool, all, leaves),
            };
            settled.bind(this, |this, blocks| {
                let count = blocks.count();
                let places = places.clone().unwrap_or(0..count);
                if blocks.multisets().1 <= 1.0 + this.solver.few / 8.0 {
                    return this.alone(pool.like(at_places(blocks, places)), all, leaves);
                }
                this.solver.first_faces(&blocks, direction)?.bind(
                    this,
                    |this, (mut shown, rest)| {
                        let first = if direction == Direction::Up { shown.len() } else { 0 };
                        let moved = |place: usize| place.saturating_sub(first).min(rest.count());
                        let left = moved(places.start)..moved(places.end);
                        shown.truncate(places.len() - left.len());
                        this.given_up(leaves, shown, pool.like(at_places(rest, left)))
                    },
                )
            })
        })
    }

    /// A pool whose dice have a number for each face that they might show; or else the subject, if it has ties.
    pub fn relabelled(
        &mut self,
        subject: &Subject,
        leaves: &Leaves,
        shared: &[bool],
        numbers: &[i64],
    ) -> Result<Weights<Reply>> {
        if self.tied(&[subject], leaves, shared).is_some() {
            let answer = Answer::Pool(Box::new(subject.clone()));
            return Ok(Weights::sure(Reply { answer, leaves: leaves.clone() }));
        }
        let (faces, shape) = self.support(subject, leaves)?;
        self.collapse(subject, leaves)?.bind(self, |this, pool| {
            let number = |value: i128| {
                let face = shape.palette().map(|own| own.code(&pool.shape.face(value as i64)));
                numbers[faces.partition_point(|&own| own < face.unwrap_or(value as i64))].into()
            };
            this.solver.settle(&pool.recipe)?.bind(this, |this, blocks| {
                this.given_up(
                    leaves,
                    Vec::new(),
                    UnrolledPool::new(Shape::Mixed, blocks.mapped(number)),
                )
            })
        })
    }

    fn given_up(
        &mut self,
        leaves: &Leaves,
        shown: Vec<i64>,
        new: UnrolledPool,
    ) -> Result<Weights<Reply>> {
        let answer = Answer::Peeled(Box::new((shown, new.shape.clone())));
        let new = self.registry.number(new, &mut self.solver.budget)?;
        Ok(Weights::sure(Reply { answer, leaves: leaves.iter().copied().chain([new]).collect() }))
    }
}

/// The dice at some places among those of blocks, counted from the lowest.
fn at_places(blocks: Blocks, places: Range<usize>) -> Recipe {
    let ends = [
        (places.start, Clause::Lowest as fn(_) -> _),
        (blocks.count() - places.end, Clause::Highest),
    ];
    let dropped = ends.into_iter().filter(|(count, _)| *count > 0 && !places.is_empty());
    let all = Recipe::All(if places.is_empty() { Blocks::default() } else { blocks });
    dropped
        .fold(all, |inner, (count, end)| Recipe::Select(Box::new(inner), end(count).into(), false))
}
