//! Making all of a pool known: its faces, and what its deal left of the deck.

use std::sync::Arc;

use dashu_int::UBig;

use super::replies::{Answer, Ask, Replier, Reply, fail};
use super::unrolled::{Blocks, UnrolledPool};
use super::views::{Leaves, Subject};
use crate::base::error::Result;
use crate::dice::operate::not_dealt;
use crate::dice::shape::{Origin, Shape};
use crate::odds::exact::arithmetic::weights::{Weights, binomials};

impl Replier {
    /// What comes of each way for a subject's deal to have left the deck.
    pub fn knowing_undealt(
        &mut self,
        subject: &Subject,
        leaves: &Leaves,
        mut next: impl FnMut(&mut Replier, Leaves) -> Result<Weights<Reply>>,
    ) -> Result<Weights<Reply>> {
        let Some(leaf) =
            subject.origin().filter(|&leaf| self.registry.get(leaves[leaf]).hides_undealt())
        else {
            return next(self, leaves.clone());
        };
        let pool = self.registry.get(leaves[leaf]);
        let mut cards = pool.shape.listed().unwrap_or_default().to_vec();
        if self.solver.sorts_decks {
            cards.sort_unstable();
        }
        let cards: Arc<[i64]> = cards.into();
        let cases = self.solver.faces_given(&pool)?.bind(self, |this, hand| {
            Ok(this.remainders(&cards, &hand)?.map(|left| {
                let shape = Shape::special(
                    pool.shape.palette().cloned(),
                    Origin::Deck { cards: cards.clone(), left: Some(left.into()) },
                );
                UnrolledPool::new(shape, Blocks::showing(&hand))
            }))
        })?;
        self.given((leaves, leaf), cases, next)
    }

    /// What is left of a deck after a hand. Any copy of a card may have been the one dealt, and neighbours leave the same list.
    fn remainders(&mut self, cards: &[i64], hand: &[i64]) -> Result<Weights<Vec<i64>>> {
        let mut ways = vec![((Vec::<i64>::new(), hand.to_vec()), UBig::ONE)];
        let mut behind = cards;
        for run in cards.chunk_by(i64::eq) {
            behind = &behind[run.len()..];
            if !hand.contains(&run[0]) {
                self.solver.budget.spend(1 + ways.len() + hand.len() / 16)?;
                ways.iter_mut().for_each(|((left, _), _)| left.extend(run));
                continue;
            }
            let (card, copies) = (run[0], behind.iter().filter(|&&other| other == run[0]).count());
            self.solver.budget.spend(behind.len() / 16 + ways.len() * (8 + cards.len() / 8))?;
            self.solver.budget.fit(2 * ways.len(), cards.len())?;
            let (choices, mut next) = (binomials(run.len(), hand.len()), Vec::new());
            for ((left, owed), weight) in ways {
                let first = owed.partition_point(|&other| other < card);
                let due = owed.partition_point(|&other| other <= card) - first;
                for taken in due.saturating_sub(copies)..=due.min(run.len()) {
                    let (left, owed) = (
                        [&left[..], &run[taken..]].concat(),
                        [&owed[..first], &owed[first + taken..]].concat(),
                    );
                    next.push(((left, owed), &weight * &choices[taken]));
                }
            }
            ways = next;
        }
        Ok(Weights { total: ways.iter().map(|(_, weight)| weight).sum(), items: ways }
            .map(|(left, _)| left)
            .merged())
    }

    pub fn undealt(&mut self, subject: &Subject, leaves: &Leaves) -> Result<Weights<Reply>> {
        self.knowing_undealt(subject, leaves, |this, leaves| {
            let shape = this.shape(subject, &leaves);
            Ok(Weights::sure(match shape.origin() {
                Some(Origin::Deck { left: Some(left), .. }) => Reply {
                    answer: Answer::Faces(Box::new((left.to_vec(), shape.clone()))),
                    leaves,
                },
                _ => fail(not_dealt().message(), &leaves),
            }))
        })
    }

    /// The subject with all that can be asked of it known.
    pub fn rolled(
        &mut self,
        subject: &Subject,
        leaves: &Leaves,
        shared: &[bool],
    ) -> Result<Weights<Reply>> {
        self.knowing_undealt(subject, leaves, |this, leaves| {
            match this.tied(&[subject], &leaves, shared) {
                Some(leaf) => this
                    .listing(&leaves, leaf, |this, leaves| this.rolled(subject, &leaves, shared)),
                None => this.collapse(subject, &leaves)?.bind(this, |this, pool| {
                    let ask = Ask { changes: &[], reading: None, shared };
                    this.solver
                        .expand(&pool)?
                        .bind(this, |this, pool| this.alone(pool, ask, &leaves))
                }),
            }
        })
    }
}
