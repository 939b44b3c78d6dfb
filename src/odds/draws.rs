//! Rerolls and explosions of a plain [`Cloud`].
//!
//! A reroll until clear is just a condition, and so is exact. An explosion has
//! no end, and is followed until what is left is within the tolerance.

use std::sync::Arc;

use dashu_int::UBig;

use super::budget::words;
use super::cloud::Cloud;
use super::pools::{Branch, Pools, faces, picks};
use super::sums::convolve;
use super::weights::{Law, Weights, ratio};
use crate::dice::change::{Verb, endless};
use crate::dice::pool::{Rerolls, overflow};
use crate::dice::selector::Selector;
use crate::error::Result;
use crate::number::Number;

/// Each value on the table, how many dice show it, and how many of those have exploded.
type Board = Vec<(i64, usize, usize)>;

impl Pools {
    /// A law in which the values that are picked give way to another law.
    fn replaced(&mut self, law: &Law, picked: impl Fn(i128) -> bool, other: &Law) -> Result<Law> {
        self.budget.multiply(
            2 * (law.items.len() + other.items.len()),
            words(&law.total),
            words(&other.total),
        )?;
        let weight = law.given(&picked).1;
        let stay = law
            .items
            .iter()
            .filter(|(value, _)| !picked(*value))
            .map(|(value, own)| (*value, own * &other.total));
        Ok(Law::of(
            stay.chain(other.items.iter().map(|(value, own)| (*value, own * &weight))).collect(),
            &law.total * &other.total,
        )
        .reduced())
    }

    fn each_law(
        &mut self,
        cloud: &Cloud,
        mut change: impl FnMut(&mut Pools, &Law) -> Result<Law>,
    ) -> Result<Weights<Branch>> {
        let changed = cloud.blocks.iter().try_fold(cloud.emptied(), |new, (count, law)| {
            change(self, law).map(|law| new.with(*count, &Arc::new(law)))
        });
        Ok(Weights::sure(Ok(changed?)))
    }

    /// An error if any die is picked, and otherwise the pool.
    fn unless_any(
        &mut self,
        cloud: &Cloud,
        selector: &Selector,
        what: &str,
    ) -> Result<Weights<Branch>> {
        let failed = |part: &Cloud| part.blocks.iter().any(|(_, law)| picks(selector)(law.least()));
        Ok(self.split(cloud, picks(selector))?.map(|part| {
            if failed(&part) { Err(endless(what).message().to_owned()) } else { Ok(part) }
        }))
    }

    /// What becomes of a die under a rule of rerolls, or `None` if that would never end.
    fn rerolled(
        &mut self,
        law: &Law,
        fresh: &Law,
        Rerolls { always, once }: &Rerolls,
    ) -> Result<Option<Law>> {
        let (clear, weight) = fresh.given(|value| !picks(always)(value));
        if weight.is_zero() {
            return Ok(None);
        }
        // Rerolling what must be leaves the one reroll unspent, so the two come one after the other.
        let cleared = self.replaced(law, picks(always), &clear)?;
        self.replaced(&cleared, picks(once), &clear).map(Some)
    }

    pub(super) fn reroll(&mut self, cloud: Cloud, rerolls: &Rerolls) -> Result<Weights<Branch>> {
        if cloud.dice() == 0 {
            return Ok(Weights::sure(Ok(cloud)));
        }
        let fresh = self.law(&cloud.shape)?;
        if self.rerolled(&fresh, &fresh, rerolls)?.is_none() {
            return self.unless_any(
                &cloud,
                &Selector(rerolls.always.0.iter().chain(&rerolls.once.0).cloned().collect()),
                "reroll",
            );
        }
        self.each_law(&cloud, |this, law| {
            Ok(this.rerolled(law, &fresh, rerolls)?.unwrap_or_else(|| law.clone()))
        })
    }

    pub(super) fn draw(
        &mut self,
        cloud: Cloud,
        verb: Verb,
        selector: Selector,
    ) -> Result<Weights<Branch>> {
        let (fresh, by_rank, picked) =
            (self.law(&cloud.shape)?, selector.by_rank(), picks(&selector));
        match verb {
            Verb::Reroll if by_rank => {
                return Ok(Weights::sure(Err(endless("reroll").message().to_owned())));
            }
            Verb::Reroll => {
                return self.reroll(
                    cloud,
                    &Rerolls { always: selector.clone(), once: Selector::default() },
                );
            }
            Verb::RerollOnce if by_rank => {
                let others =
                    self.expand(&Cloud { last: Some((selector.clone(), false)), ..cloud.clone() })?;
                return Ok(others
                    .map(|others| Ok(others.clone().with(cloud.dice() - others.dice(), &fresh))));
            }
            Verb::RerollOnce => {
                return self.each_law(&cloud, |this, law| this.replaced(law, picked, &fresh));
            }
            _ => {}
        }
        let added = self.rerolled(&fresh, &fresh, &cloud.rerolls)?.map(Arc::new);
        let Some(added) = added.filter(|added| {
            verb == Verb::ExplodeOnce || added.items.iter().any(|(value, _)| !picked(*value))
        }) else {
            let what = if verb == Verb::ExplodeOnce { "reroll" } else { "explosion" };
            return if by_rank {
                Ok(Weights::sure(Err(endless(what).message().to_owned())))
            } else {
                self.unless_any(&cloud, &selector, what)
            };
        };
        let set_off = |part: &Cloud| {
            part.blocks
                .iter()
                .filter(|(_, law)| picked(law.least()))
                .map(|(count, _)| count)
                .sum::<usize>()
        };
        match verb {
            Verb::ExplodeOnce if by_rank => Ok(Weights::sure(Ok(cloud.with(1, &added)))),
            Verb::ExplodeOnce => Ok(self
                .split(&cloud, picked)?
                .map(|part| Ok(part.clone().with(set_off(&part).min(1), &added)))),
            Verb::Explode if by_rank => self.explode_by_rank(&cloud, &selector, &added),
            Verb::Compound => self.compound(&cloud, &added, picked),
            _ => {
                let less = i128::from(verb == Verb::Penetrate);
                let ((going, p), (stopping, q)) =
                    (added.given(picked), added.given(|value| !picked(value)));
                let (going, stopping) = (
                    Arc::new(going.mapped(|value| value - less)),
                    Arc::new(stopping.mapped(|value| value - less)),
                );
                let mut parts = self.split(&cloud, picked)?;
                if !p.is_zero() {
                    self.prune(&mut parts);
                }
                // Each die that is set off adds some that go on, and then one that stops.
                parts.bind(self, |this, part| {
                    let chains = set_off(&part);
                    Ok(this
                        .extra_dice(chains, &p, &q)?
                        .map(|extra| Ok(part.clone().with(extra, &going).with(chains, &stopping))))
                })
            }
        }
    }

    /// Leaves out the parts of a mixture that together are well within the tolerance.
    fn prune<T>(&mut self, mixture: &mut Weights<T>) {
        let (before, least) =
            (mixture.items.len(), self.tolerance / 4.0 / mixture.items.len() as f64);
        mixture.items.retain(|(_, weight)| ratio(weight, &mixture.total) >= least);
        self.truncated |= mixture.items.len() < before;
    }

    /// How many dice go on before `chains` have stopped, when one goes on with weight `p` and stops with weight `q`.
    fn extra_dice(&mut self, chains: usize, p: &UBig, q: &UBig) -> Result<Weights<usize>> {
        if chains == 0 || p.is_zero() {
            return Ok(Weights::sure(0));
        }
        let either = p + q;
        let (mut terms, mut total) =
            (vec![self.budget.power(q, chains)?], self.budget.power(&either, chains)?);
        let mut left = &total - &terms[0];
        while ratio(&left, &total) > self.tolerance / 2.0 {
            self.budget.multiply(8, words(&total), words(&total) / 4 + 1)?;
            self.budget.fit(2 * terms.len(), words(&total))?;
            let extra = terms.len();
            terms.push(&terms[extra - 1] * p * (extra + chains - 1) / extra);
            (left, total) = (left * &either - &terms[extra], total * &either);
        }
        self.truncated = true;
        self.budget.spend(64 * terms.len())?;
        let mut scale = UBig::ONE;
        for term in terms.iter_mut().rev() {
            *term *= &scale;
            scale *= &either;
        }
        Ok(Weights { items: terms.into_iter().enumerate().collect(), total })
    }

    fn compound(
        &mut self,
        cloud: &Cloud,
        added: &Law,
        picked: impl Fn(i128) -> bool + Copy,
    ) -> Result<Weights<Branch>> {
        let going_on = |this: &mut Pools, law: &Law, chain: &Law| {
            let longer = convolve(&law.given(picked).0, chain, &mut this.budget)?;
            this.replaced(law, picked, &longer)
        };
        // The sum of a chain of rolls, followed one roll deeper each time round.
        let (mut chain, chance) = (
            Law { items: Vec::new(), total: UBig::ONE },
            ratio(&added.given(picked).1, &added.total),
        );
        let mut left = cloud.dice() as f64;
        loop {
            (chain, left) = (going_on(self, added, &chain)?, left * chance);
            if left <= self.tolerance {
                break;
            }
        }
        self.truncated |= chance > 0.0;
        self.each_law(cloud, |this, law| {
            let law = going_on(this, law, &chain)?;
            if i64::try_from(law.most()).and(i64::try_from(law.least())).is_ok() {
                Ok(law)
            } else {
                Err(overflow())
            }
        })
    }

    /// Ranks change with every die that is added, so this goes round by round through each way for them to fall.
    fn explode_by_rank(
        &mut self,
        cloud: &Cloud,
        selector: &Selector,
        added: &Arc<Law>,
    ) -> Result<Weights<Branch>> {
        let with_faces = |mut board: Board, faces: &[i64]| {
            for &face in faces {
                match board.binary_search_by_key(&face, |(value, ..)| *value) {
                    Ok(found) => board[found].1 += 1,
                    Err(place) => board.insert(place, (face, 1, 0)),
                }
            }
            board
        };
        let endless = added.items.iter().any(|(value, _)| picks(selector)(*value));
        // Each board, and whether it has come to rest.
        let mut boards =
            faces(cloud, &mut self.budget)?.map(|faces| (with_faces(Board::new(), &faces), false));
        while boards.items.iter().any(|((_, resting), _)| !resting) {
            let moving: UBig = boards
                .items
                .iter()
                .filter(|((_, resting), _)| !resting)
                .map(|(_, weight)| weight)
                .sum();
            if endless && ratio(&moving, &boards.total) < self.tolerance {
                boards.items.retain(|((_, resting), _)| *resting);
                self.truncated = true;
                break;
            }
            boards = boards.bind(self, |this, (mut board, resting)| {
                let (dice, mut below, mut round) =
                    (board.iter().map(|(_, count, _)| count).sum::<usize>(), 0, 0);
                for (value, count, exploded) in board.iter_mut().filter(|_| !resting) {
                    let picked =
                        selector.picks(&Number::Int(*value), below, *count, dice - below - *count);
                    (round, *exploded, below) = (
                        round + picked.saturating_sub(*exploded),
                        picked.max(*exploded),
                        below + *count,
                    );
                }
                if round == 0 {
                    board.iter_mut().for_each(|(.., exploded)| *exploded = 0);
                    return this.budget.spend(16).map(|()| Weights::sure((board, true)));
                }
                let drawn = faces(&cloud.emptied().with(round, added), &mut this.budget)?;
                this.budget.spend(drawn.items.len() * (8 + board.len()))?;
                Ok(drawn.map(|faces| (with_faces(board.clone(), &faces), false)))
            })?;
        }
        let values = |board: Board| {
            board
                .into_iter()
                .flat_map(|(value, count, _)| std::iter::repeat_n(value, count))
                .collect::<Vec<_>>()
        };
        self.budget.spend(64 * boards.items.len())?;
        Ok(boards.map(|(board, _)| Ok(cloud.showing(&values(board)))))
    }
}
