//! Rerolls and explosions of plain blocks of dice.
//!
//! A reroll until clear is just a condition, and so is exact. An explosion has
//! no end, and is followed until what is left is within the tolerance.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use dashu_int::UBig;

use super::solver::{PoolSolver, picks};
use super::unrolled::{Block, Blocks, Probe, Recipe, UnrolledPool};
use crate::base::error::{Error, ErrorKind, Result};
use crate::dice::change::{Verb, endless};
use crate::dice::pool::{Rerolls, overflow};
use crate::dice::selector::Selector;
use crate::dice::shape::Shape;
use crate::odds::exact::arithmetic::budget::words;
use crate::odds::exact::arithmetic::explosions::sum_of_exploding;
use crate::odds::exact::arithmetic::sums::convolve;
use crate::odds::exact::arithmetic::weights::{Totals, Weights, ratio};

/// Dice, or the message of the error that came in their place.
pub(crate) type Branch = std::result::Result<Blocks, String>;

#[derive(Clone, Copy, PartialEq)]
enum Explosion {
    Once,
    Plain,
    Compounding,
    Penetrating,
}

/// Each value on the table, how many dice show it, and how many of those have exploded.
type Board = Vec<(i64, usize, usize)>;

/// How many tables the size of a die's are in hand at once for a reroll, and for an explosion.
const REROLL_COPIES: usize = 6;
const EXPLOSION_COPIES: usize = 10;

impl PoolSolver {
    /// A new die, if there is room to work with it.
    fn die_to_draw(&mut self, shape: &Shape) -> Result<Arc<Totals>> {
        let die = self.die(shape)?;
        self.budget.fit_bytes(REROLL_COPIES * die.bytes())?;
        Ok(die)
    }

    /// A die on which the values that are picked give way to another die.
    fn replaced(
        &mut self,
        die: &Totals,
        picked: impl Fn(i128) -> bool,
        other: &Totals,
    ) -> Result<Totals> {
        self.budget.multiply(
            2 * (die.items.len() + other.items.len()),
            words(&die.total),
            words(&other.total),
        )?;
        self.budget.fit(
            die.items.len() + other.items.len(),
            words(&die.total) + words(&other.total) - 1,
        )?;
        let weight = die.weight_of(&picked);
        let stay = die
            .items
            .iter()
            .filter(|(value, _)| !picked(*value))
            .map(|(value, own)| (*value, own * &other.total));
        Ok(Totals::of(
            stay.chain(other.items.iter().map(|(value, own)| (*value, own * &weight))).collect(),
            &die.total * &other.total,
        )
        .reduced())
    }

    fn each_die(
        &mut self,
        blocks: &Blocks,
        mut change: impl FnMut(&mut PoolSolver, &Totals) -> Result<Totals>,
    ) -> Result<Weights<Branch>> {
        let changed =
            blocks.0.iter().try_fold(Blocks::default(), |new, Block { count, die, .. }| {
                change(self, die).map(|die| new.with(*count, &Arc::new(die)))
            });
        Ok(Weights::sure(Ok(changed?)))
    }

    /// An error if any die is picked, and otherwise the pool.
    fn unless_any(
        &mut self,
        blocks: &Blocks,
        selector: &Selector,
        what: &str,
    ) -> Result<Weights<Branch>> {
        let failed = |part: &Blocks| part.0.iter().any(|block| picks(selector)(block.die.least()));
        Ok(self.split(blocks, &|value| picks(selector)(value).into())?.map(|part| {
            if failed(&part) { Err(endless(what).message().to_owned()) } else { Ok(part) }
        }))
    }

    /// What becomes of a die under a rule of rerolls, or `None` if that would never end.
    fn rerolled(
        &mut self,
        die: &Totals,
        fresh: &Totals,
        Rerolls { always, once }: &Rerolls,
    ) -> Result<Option<Totals>> {
        let (clear, weight) = fresh.given(|value| !picks(always)(value));
        if weight.is_zero() {
            return Ok(None);
        }
        // Rerolling what must be leaves the one reroll unspent, so the two come one after the other.
        let cleared = self.replaced(die, picks(always), &clear)?;
        self.replaced(&cleared, picks(once), &clear).map(Some)
    }

    pub(crate) fn reroll(
        &mut self,
        blocks: Blocks,
        shape: &Shape,
        rerolls: &Rerolls,
    ) -> Result<Weights<Branch>> {
        if blocks.count() == 0 {
            return Ok(Weights::sure(Ok(blocks)));
        }
        let fresh = self.die_to_draw(shape)?;
        if self.rerolled(&fresh, &fresh, rerolls)?.is_none() {
            return self.unless_any(&blocks, &rerolls.always.or(&rerolls.once), "reroll");
        }
        self.each_die(&blocks, |this, die| {
            Ok(this.rerolled(die, &fresh, rerolls)?.unwrap_or_else(|| die.clone()))
        })
    }

    pub(crate) fn draw(
        &mut self,
        blocks: Blocks,
        (shape, rerolls): (&Shape, &Rerolls),
        verb: Verb,
        selector: Selector,
    ) -> Result<Weights<Branch>> {
        let (fresh, by_rank, picked) =
            (self.die_to_draw(shape)?, selector.by_rank(), picks(&selector));
        let explosion = match verb {
            Verb::Reroll if by_rank => {
                return Ok(Weights::sure(Err(endless("reroll").message().to_owned())));
            }
            Verb::Reroll => {
                return self.reroll(
                    blocks,
                    shape,
                    &Rerolls { always: selector.clone(), once: Selector::default() },
                );
            }
            Verb::RerollOnce if by_rank => {
                let others = self.settle(&Recipe::Select(
                    Box::new(Recipe::All(blocks.clone())),
                    selector.clone(),
                    false,
                ))?;
                return Ok(others.map(|others| {
                    Ok(others.clone().with(blocks.count() - others.count(), &fresh))
                }));
            }
            Verb::RerollOnce => {
                return self.each_die(&blocks, |this, die| this.replaced(die, picked, &fresh));
            }
            Verb::ExplodeOnce => Explosion::Once,
            Verb::Explode => Explosion::Plain,
            Verb::Compound => Explosion::Compounding,
            Verb::Penetrate => Explosion::Penetrating,
            Verb::Keep | Verb::Drop | Verb::CritOn | Verb::FailOn => {
                return Err(Error::new(ErrorKind::Internal, "this change draws no dice"));
            }
        };
        if explosion != Explosion::Once {
            self.budget.fit_bytes(EXPLOSION_COPIES * fresh.bytes())?;
        }
        let added = self.rerolled(&fresh, &fresh, rerolls)?.map(Arc::new);
        let Some(added) = added.filter(|added| {
            explosion == Explosion::Once || added.items.iter().any(|(value, _)| !picked(*value))
        }) else {
            let what = if explosion == Explosion::Once { "reroll" } else { "explosion" };
            return if by_rank {
                Ok(Weights::sure(Err(endless(what).message().to_owned())))
            } else {
                self.unless_any(&blocks, &selector, what)
            };
        };
        let set_off = |part: &Blocks| {
            part.0
                .iter()
                .filter(|block| picked(block.die.least()))
                .map(|block| block.count)
                .sum::<usize>()
        };
        match explosion {
            Explosion::Once if by_rank => Ok(Weights::sure(Ok(blocks.with(1, &added)))),
            Explosion::Once => Ok(self
                .split(&blocks, &|value| picked(value).into())?
                .map(|part| Ok(part.clone().with(set_off(&part).min(1), &added)))),
            Explosion::Plain if by_rank => self.explode_by_rank(&blocks, &selector, &added),
            Explosion::Compounding => self.compound(&blocks, &added, picked),
            Explosion::Plain | Explosion::Penetrating => {
                let less = i128::from(explosion == Explosion::Penetrating);
                let ((going, p), (stopping, q)) =
                    (added.given(picked), added.given(|value| !picked(value)));
                let (going, stopping) = (
                    Arc::new(going.mapped(|value| value - less)),
                    Arc::new(stopping.mapped(|value| value - less)),
                );
                // Dice that are like those they add are each the start of a chain.
                if let ([only], Explosion::Plain) = (&blocks.0[..], explosion)
                    && only.die == added
                    && added.sum() == added.total
                {
                    let chains = Blocks::default().with(only.count, &stopping);
                    let extra = self.extra_dice(only.count, &p, &q)?;
                    return Ok(extra.map(|extra| Ok(chains.clone().with(extra, &going))));
                }
                let mut parts = self.split(&blocks, &|value| picked(value).into())?;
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

    /// What an additive probe gives once a pool has exploded by value, if its dice go on so often that it would be
    /// slow to solve for each number of them.
    pub(crate) fn score_of_exploding(
        &mut self,
        pool: &UnrolledPool,
        (verb, selector): (Verb, &Selector),
        probe: &Probe,
    ) -> Result<Option<Totals>> {
        let Some(Blocks(blocks)) = pool.plain() else { return Ok(None) };
        let (fresh, picked) = (self.die_to_draw(&pool.shape)?, picks(selector));
        let Some(added) = self.rerolled(&fresh, &fresh, &pool.rerolls)? else { return Ok(None) };
        let scores = |die: &Totals, less: i128| {
            [false, true].map(|goes| {
                let faces = die.part(|value| picked(value) == goes).0;
                let added = faces.relabelled(|value| probe.added(value - less));
                Totals { total: die.total.clone(), ..added }
            })
        };
        let added = scores(&added, (verb == Verb::Penetrate).into());
        let dice: Vec<_> =
            blocks.iter().map(|block| (block.count, scores(&block.die, 0))).collect();
        let [stops, goes] = &added;
        let is_simple = stops.items.len() == 1 && goes.items.len() == 1;
        let mut all = dice.iter().map(|(_, scores)| scores).chain([&added]);
        if stops.items.is_empty()
            || is_simple
            || goes.sum() * 2u8 <= stops.sum()
            || all.any(|[_, goes]| goes.least() < 0)
        {
            return Ok(None);
        }
        self.truncated = true;
        sum_of_exploding(&dice, &added, self.tolerance / 2.0, &mut self.budget).map(Some)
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
        blocks: &Blocks,
        added: &Totals,
        picked: impl Fn(i128) -> bool + Copy,
    ) -> Result<Weights<Branch>> {
        let going_on = |this: &mut PoolSolver, die: &Totals, chain: &Totals| {
            this.budget.hold(chain.bytes())?;
            let longer = convolve(&die.given(picked).0, chain, &mut this.budget)?;
            // The longer chain, the die that is made of it, and room to gather and sort that.
            this.budget.fit_bytes(4 * longer.bytes())?;
            this.budget.release(chain.bytes());
            this.replaced(die, picked, &longer)
        };
        // The sum of a chain of rolls, followed one roll deeper each time round.
        let (mut chain, chance) = (
            Totals { items: Vec::new(), total: UBig::ONE },
            ratio(&added.weight_of(picked), &added.total),
        );
        let mut left = blocks.count() as f64;
        loop {
            (chain, left) = (going_on(self, added, &chain)?, left * chance);
            if left <= self.tolerance {
                break;
            }
        }
        self.truncated |= chance > 0.0;
        self.each_die(blocks, |this, die| {
            let die = going_on(this, die, &chain)?;
            if i64::try_from(die.most()).and(i64::try_from(die.least())).is_ok() {
                Ok(die)
            } else {
                Err(overflow())
            }
        })
    }

    /// Ranks change with every die that is added, so this goes round by round through each way for them to fall.
    fn explode_by_rank(
        &mut self,
        blocks: &Blocks,
        selector: &Selector,
        added: &Arc<Totals>,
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
        // The ways for each number of new dice to fall.
        let mut draws = foldhash::HashMap::<usize, Weights<Vec<i64>>>::default();
        // Each board, and whether it has come to rest.
        let mut boards = self
            .faces(&Recipe::All(blocks.clone()))?
            .map(|faces| (with_faces(Board::new(), &faces), false));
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
                    let picked = selector.picks(*value, below, *count, dice - below - *count);
                    (round, *exploded, below) = (
                        round + picked.saturating_sub(*exploded),
                        picked.max(*exploded),
                        below + *count,
                    );
                }
                if round == 0 {
                    board.iter_mut().for_each(|(.., exploded)| *exploded = 0);
                    let cost = 16 + 4 * board.len();
                    return this.budget.spend(cost).map(|()| Weights::sure((board, true)));
                }
                let drawn = match draws.entry(round) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(place) => place
                        .insert(this.faces(&Recipe::All(Blocks::default().with(round, added)))?),
                };
                this.budget.spend(drawn.items.len() * (24 + 2 * board.len()))?;
                Ok(drawn.clone().map(|faces| (with_faces(board.clone(), &faces), false)))
            })?;
        }
        let values = |board: Board| {
            board
                .into_iter()
                .flat_map(|(value, count, _)| std::iter::repeat_n(value, count))
                .collect::<Vec<_>>()
        };
        self.budget.spend(64 * boards.items.len())?;
        Ok(boards.map(|(board, _)| Ok(Blocks::showing(&values(board)))))
    }
}
