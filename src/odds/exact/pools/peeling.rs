//! Reading the faces of a pool from one end, a value at a time. What is left is a pool with no memory of the rest.

use super::replies::{Answer, Ask, Replier, Reply};
use super::unrolled::{Direction, Recipe};
use super::views::{Leaves, Subject};
use crate::base::error::Result;
use crate::dice::change::Reading;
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
            if !pool.recipe.walk().all(is_by_value) {
                return this.alone(pool, all, leaves);
            }
            this.solver.settle(&pool.recipe)?.bind(this, |this, blocks| {
                if blocks.multisets().1 <= 1.0 + this.solver.few / 8.0 {
                    return this.alone(pool.like(Recipe::All(blocks)), all, leaves);
                }
                this.solver.first_faces(&blocks, direction)?.bind(this, |this, (shown, rest)| {
                    let rest = pool.like(Recipe::All(rest));
                    let rest = this.registry.number(rest, &mut this.solver.budget)?;
                    Ok(Weights::sure(Reply {
                        answer: Answer::Peeled(Box::new((shown, pool.shape.clone()))),
                        leaves: leaves.iter().copied().chain([rest]).collect(),
                    }))
                })
            })
        })
    }
}
