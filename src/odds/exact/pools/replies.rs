//! Every answer that a question about a pool could get, and what each tells of that pool's leaves.
//!
//! A leaf that the program can still reach is *shared*, and what is learnt must stay true of it. A view
//! of shared leaves stays a view until it is read, and a reading learns as little as it can.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use smallvec::SmallVec;

use super::changes::{OrFailure, failure, has_places};
use super::solver::{PoolSolver, picks};
use super::unrolled::{
    Blocks, FEW_MULTISETS, Probe, Recipe, UnrolledPool, agree, common_palette, size_after,
};
use super::views::{Leaves, Registry, Subject};
use crate::base::error::Result;
use crate::dice::change::{Change, Read, Reading, Verb};
use crate::dice::handle::{Unrolled, View};
use crate::dice::selector::{Gist, Selector};
use crate::dice::shape::{Origin, Shape};
use crate::odds::exact::arithmetic::weights::Weights;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Answer {
    Number(i128),
    /// Values, coded as the dice of a shape hold them.
    Faces(Box<(Vec<i64>, Shape)>),
    /// A number that is left unread, by the number of its distribution.
    Unread(u32),
    /// Some faces, as for `Faces`. The last leaf is a pool of the others.
    Peeled(Box<(Vec<i64>, Shape)>),
    Pool(Box<Subject>),
    Failure(Box<str>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Reply {
    pub answer: Answer,
    /// What the leaves are now, and after them any that the answer adds. It is empty if the question had none.
    pub leaves: Leaves,
}

/// A view with more parts than this is worked out, and not added to.
const MOST_PARTS: usize = 64;

pub(crate) struct Replier {
    pub solver: PoolSolver,
    pub registry: Registry,
}

impl AsMut<crate::odds::exact::arithmetic::budget::Budget> for Replier {
    fn as_mut(&mut self) -> &mut crate::odds::exact::arithmetic::budget::Budget {
        &mut self.solver.budget
    }
}

/// What is asked of a pool, and which of the leaves that the question started with are shared.
#[derive(Clone, Copy)]
pub(crate) struct Ask<'a> {
    pub changes: &'a [Change],
    pub reading: Option<&'a Reading>,
    pub shared: &'a [bool],
}

pub(crate) fn fail(message: &str, leaves: &Leaves) -> Reply {
    Reply { answer: Answer::Failure(message.into()), leaves: leaves.clone() }
}

/// Makes a probe of changes and then a reading, if they are keeps and drops and then clamps.
fn probe(changes: &[&Change], reading: &Reading, shape: &Shape) -> Option<Probe> {
    let mut probe = Probe::of(match reading.aimed(shape).ok()? {
        Reading::Faces => return None,
        Reading::Score(hit, miss) if hit.by_rank() || miss.by_rank() => return None,
        reading => reading,
    });
    for change in changes.iter().filter(|change| !change.is_for_show()) {
        match &*change.aimed(shape).ok()? {
            Change::Select(verb, selector) if probe.clamp == (i64::MIN, i64::MAX) => {
                probe.selectors.push((selector.clone(), *verb == Verb::Keep))
            }
            Change::Clamp(low, high) => {
                probe.clamp = (probe.clamp.0.clamp(*low, *high), probe.clamp.1.clamp(*low, *high))
            }
            _ => return None,
        }
    }
    Some(probe)
}

impl Replier {
    fn number(&mut self, pool: UnrolledPool) -> Result<Unrolled> {
        self.registry.number(pool, &mut self.solver.budget)
    }

    pub fn shape(&self, subject: &Subject, leaves: &Leaves) -> Shape {
        subject.origin().map_or_else(
            || {
                let mut pools = Vec::new();
                self.kinds(subject, leaves, &mut pools);
                Shape::special(common_palette(&pools), Origin::Joined)
            },
            |leaf| self.registry.get(leaves[leaf]).shape.clone(),
        )
    }

    /// The leaves whose dice a subject may keep.
    fn kinds(&self, subject: &Subject, leaves: &Leaves, pools: &mut Vec<UnrolledPool>) {
        match subject {
            Subject::Leaf(leaf) => {
                pools.push(UnrolledPool::clone(&self.registry.get(leaves[*leaf])))
            }
            Subject::View(View::Cancelled, parts) => self.kinds(&parts[1], leaves, pools),
            Subject::View(_, parts) => {
                parts.iter().for_each(|part| self.kinds(part, leaves, pools))
            }
        }
    }

    /// How many dice a subject keeps, where that does not depend on their values.
    pub fn size(&self, subject: &Subject, leaves: &Leaves) -> Option<usize> {
        match subject {
            Subject::Leaf(leaf) => {
                let pool = self.registry.get(leaves[*leaf]);
                pool.recipe.size().filter(|_| pool.forgotten.is_empty())
            }
            Subject::View(View::Changed(changes), parts) => changes.iter().try_fold(
                self.size(&parts[0], leaves)?,
                |size, change| match change {
                    Change::Select(verb @ (Verb::Keep | Verb::Drop), selector) => {
                        size_after(Some(size), selector, *verb == Verb::Keep)
                    }
                    _ => Some(size),
                },
            ),
            Subject::View(View::Cancelled, _) => None,
            Subject::View(_, parts) => parts.iter().map(|part| self.size(part, leaves)).sum(),
        }
    }

    /// A leaf that must be listed before the subject can be treated as one pool with no ties to any other.
    pub fn tied(&self, subjects: &[&Subject], leaves: &Leaves, shared: &[bool]) -> Option<usize> {
        let used: SmallVec<[usize; 8]> =
            subjects.iter().flat_map(|subject| subject.leaves()).collect();
        used.iter().enumerate().find_map(|(at, &leaf)| {
            let pool = self.registry.get(leaves[leaf]);
            let tied = shared.get(leaf) == Some(&true)
                || pool.has_been_read()
                || used[..at].contains(&leaf);
            (tied && pool.certain().is_none()).then_some(leaf)
        })
    }

    /// What comes of a leaf being each of some pools.
    pub fn given<T: Eq + std::hash::Hash>(
        &mut self,
        (leaves, leaf): (&Leaves, usize),
        cases: Weights<UnrolledPool>,
        mut next: impl FnMut(&mut Replier, Leaves) -> Result<Weights<T>>,
    ) -> Result<Weights<T>> {
        cases.bind(self, |this, case| {
            let mut leaves = leaves.clone();
            leaves[leaf] = this.number(case)?;
            crate::base::limits::deeper(|| next(this, leaves))
        })
    }

    pub fn listing<T: Eq + std::hash::Hash>(
        &mut self,
        leaves: &Leaves,
        leaf: usize,
        next: impl FnMut(&mut Replier, Leaves) -> Result<Weights<T>>,
    ) -> Result<Weights<T>> {
        let cases = self.solver.expand(&self.registry.get(leaves[leaf]))?;
        self.given((leaves, leaf), cases, next)
    }

    /// Each of some subjects that have no ties, as one pool.
    pub fn collapse_all(
        &mut self,
        subjects: &[Subject],
        leaves: &Leaves,
    ) -> Result<Weights<Vec<UnrolledPool>>> {
        let each = subjects
            .iter()
            .map(|subject| self.collapse(subject, leaves))
            .collect::<Result<Vec<_>>>()?;
        each.into_iter().try_fold(Weights::sure(Vec::new()), |all, one| {
            all.bind(self, |this, mut earlier: Vec<UnrolledPool>| {
                if let [(only, weight)] = &one.items[..]
                    && *weight == one.total
                {
                    earlier.push(only.clone());
                    return Ok(Weights::sure(earlier));
                }
                this.solver.budget.spend(
                    one.items.len() * earlier.iter().map(UnrolledPool::cost).sum::<usize>(),
                )?;
                Ok(one.clone().map(|pool| earlier.iter().cloned().chain([pool]).collect()))
            })
        })
    }

    /// A subject that has no ties, as one pool. Its changes were checked when it was made.
    pub fn collapse(
        &mut self,
        subject: &Subject,
        leaves: &Leaves,
    ) -> Result<Weights<UnrolledPool>> {
        let (view, parts) = match subject {
            Subject::Leaf(leaf) => {
                return Ok(Weights::sure(UnrolledPool::clone(&self.registry.get(leaves[*leaf]))));
            }
            Subject::View(view, parts) => (view, parts),
        };
        self.collapse_all(parts, leaves)?.bind(&mut self.solver, |solver, mut pools| {
            match (view, pools.last().cloned()) {
                (View::Changed(changes), Some(pool)) => {
                    changes.iter().try_fold(Weights::sure(pool), |mixture, change| {
                        mixture.bind(solver, |solver, pool| {
                            Ok(solver
                                .change(pool.clone(), change)?
                                .map(|changed| changed.unwrap_or_else(|_| pool.clone())))
                        })
                    })
                }
                (View::Cancelled, Some(pool)) => solver.cancel(pools.swap_remove(0), pool),
                (View::Extended, Some(kind)) => {
                    Ok(solver.join(pools)?.map(|joined| kind.like(joined.recipe)))
                }
                _ => solver.join(pools),
            }
        })
    }

    /// What comes of changing and perhaps reading a pool that has no ties.
    pub fn alone(
        &mut self,
        pool: UnrolledPool,
        ask: Ask<'_>,
        leaves: &Leaves,
    ) -> Result<Weights<Reply>> {
        if let ([Change::Select(verb, selector)], Some(reading), Shape::Sides(_)) =
            (ask.changes, ask.reading, &pool.shape)
            && let (Ok(aimed), Some(probe)) =
                (selector.aimed(&pool.shape), probe(&[], reading, &pool.shape))
        {
            let sums = match (*verb, aimed.by_rank()) {
                // Where the added dice go makes no difference to their total.
                (Verb::Compound, false) if *reading == Reading::Total => {
                    let changes = &[Change::Select(Verb::Explode, selector.clone())];
                    return self.alone(pool, Ask { changes, ..ask }, leaves);
                }
                (Verb::Explode | Verb::Penetrate, false) => {
                    self.solver.score_of_exploding(&pool, (*verb, &aimed), &probe)?
                }
                (Verb::Explode, true) if pool.rerolls == Default::default() => {
                    self.solver.score_with_records(&pool, &aimed, &probe)?
                }
                _ => None,
            };
            if let Some(sums) = sums {
                return Ok(
                    sums.map(|n| Reply { answer: Answer::Number(n), leaves: leaves.clone() })
                );
            }
        }
        if let Some((change, changes)) = ask.changes.split_first() {
            return self.solver.change(pool, change)?.bind(self, |this, changed| match changed {
                Ok(pool) => this.alone(pool, Ask { changes, ..ask }, leaves),
                Err(message) => Ok(Weights::sure(fail(&message, leaves))),
            });
        }
        let Some(reading) = ask.reading else {
            let answer = Answer::Pool(Box::new(Subject::Leaf(leaves.len())));
            return Ok(Weights::sure(Reply {
                answer,
                leaves: leaves.iter().copied().chain([self.number(pool)?]).collect(),
            }));
        };
        let reads: Weights<OrFailure<Read>> = match reading.aimed(&pool.shape) {
            Ok(reading) => self.solver.read(&pool, &reading)?,
            Err(error) => failure(&error),
        };
        self.solver.budget.fit(reads.items.len() * 3 / 2, 0)?;
        Ok(reads.map(|read| match read {
            Ok(Read::Number(n)) => Reply { answer: Answer::Number(n), leaves: leaves.clone() },
            Ok(Read::Faces(faces)) => Reply {
                answer: Answer::Faces(Box::new((faces, pool.shape.clone()))),
                leaves: leaves.clone(),
            },
            Err(message) => fail(&message, leaves),
        }))
    }

    pub fn outcomes(
        &mut self,
        subject: &Subject,
        leaves: &Leaves,
        ask: Ask<'_>,
    ) -> Result<Weights<Reply>> {
        // Keeping from a hand must not forget which cards were dealt.
        let remembers = ask.reading.is_none()
            && subject.origin().is_some_and(|leaf| self.registry.get(leaves[leaf]).hides_undealt());
        let tied = self.tied(&[subject], leaves, ask.shared);
        if tied.is_none() && !remembers {
            return self
                .collapse(subject, leaves)?
                .bind(self, |this, pool| this.alone(pool, ask, leaves));
        }
        if let Some(replies) = self.lazily(subject, leaves, ask)? {
            return Ok(replies);
        }
        match tied {
            Some(leaf) => {
                self.listing(leaves, leaf, |this, leaves| this.outcomes(subject, &leaves, ask))
            }
            None => self.knowing_undealt(subject, leaves, |this, leaves| {
                this.outcomes(subject, &leaves, ask)
            }),
        }
    }

    /// The replies for a subject with ties, if they can be had without listing a leaf.
    fn lazily(
        &mut self,
        subject: &Subject,
        leaves: &Leaves,
        ask: Ask<'_>,
    ) -> Result<Option<Weights<Reply>>> {
        let shape = self.shape(subject, leaves);
        self.solver.budget.spend(16 + shape.size() / 16)?;
        let failed = |error: crate::Error| Ok(Some(Weights::sure(fail(error.message(), leaves))));
        let weight = |subject: &Subject| {
            if let Subject::View(View::Changed(changes), _) = subject { changes.len() } else { 1 }
        };
        // A palette for a join is made from its leaves, and would lack the values that a clamp gives.
        let clamps = |subject: &Subject| matches!(subject, Subject::View(View::Changed(changes), _) if changes.iter().any(|change| matches!(change, Change::Clamp(..))));
        if subject.walk().map(weight).sum::<usize>() > MOST_PARTS
            || (shape.palette().is_some() && subject.walk().any(clamps))
        {
            return Ok(None);
        }
        if let Some((change, changes)) = ask.changes.split_first() {
            let aimed = match change.aimed(&shape) {
                Ok(aimed) => aimed,
                Err(error) => return failed(error),
            };
            if let Change::Select(_, selector) = &*aimed
                && has_places(selector)
            {
                let Some(size) = self.size(subject, leaves) else { return Ok(None) };
                if let Err(error) = selector.check_places(size) {
                    return failed(error);
                }
            }
            let rest = Ask { changes, ..ask };
            return match change.draws() {
                true => self.extended(subject, leaves, &aimed, change, rest),
                false if change.is_for_show() => self.outcomes(subject, leaves, rest).map(Some),
                false => self
                    .outcomes(&subject.clone().changed(std::slice::from_ref(change)), leaves, rest)
                    .map(Some),
            };
        }
        let Some(reading) = ask.reading else {
            return Ok(Some(Weights::sure(Reply {
                answer: Answer::Pool(Box::new(subject.clone())),
                leaves: leaves.clone(),
            })));
        };
        match reading.aimed(&shape) {
            Err(error) => return failed(error),
            Ok(Reading::Faces) => return Ok(None),
            Ok(_) => {}
        }
        let mut terms = Vec::new();
        if self.terms(subject, leaves, &[], reading, &mut terms).is_none() {
            return Ok(None);
        }
        let mut sums = Weights::sure((0, leaves.clone()));
        for (at, (leaf, probe)) in terms.iter().enumerate() {
            let shared = ask.shared.get(*leaf) == Some(&true)
                || terms[at + 1..].iter().any(|(later, _)| later == leaf);
            // Only a leaf that is used twice differs from one sum to the next.
            let mut seen = foldhash::HashMap::<Unrolled, Weights<(i128, Unrolled)>>::default();
            sums = sums.bind(self, |this, (sum, leaves): (i128, Leaves)| {
                let old = leaves[*leaf];
                if let Entry::Vacant(place) = seen.entry(old) {
                    let observed = this.solver.observe(&this.registry.get(old), probe, shared)?;
                    // The cases stay while their pools are numbered, and so does the list that is made of them.
                    let bytes = 2 * observed.bytes();
                    this.solver.budget.hold(bytes)?;
                    let items = observed.items.into_iter().map(|((value, pool), weight)| {
                        Ok(((value, pool.map_or(Ok(old), |pool| this.number(pool))?), weight))
                    });
                    place.insert(
                        Weights { items: items.collect::<Result<_>>()?, total: observed.total }
                            .merged(),
                    );
                    this.solver.budget.release(bytes);
                }
                Ok(seen[&old].clone().map(|(value, new)| {
                    let mut leaves = leaves.clone();
                    leaves[*leaf] = new;
                    (sum + value, leaves)
                }))
            })?;
        }
        Ok(Some(sums.map(|(sum, leaves)| Reply { answer: Answer::Number(sum), leaves })))
    }

    /// A subject as a probe of one leaf that only keeps and drops, and what that leaves, unless it is better listed.
    pub fn as_probe(&self, subject: &Subject, leaves: &Leaves) -> Option<(usize, Probe, Recipe)> {
        let (mut subject, mut changes) = (subject, Vec::new());
        let leaf = loop {
            subject = match subject {
                Subject::Leaf(leaf) => break *leaf,
                Subject::View(View::Changed(own), parts) => {
                    changes.splice(..0, own);
                    &parts[0]
                }
                Subject::View(View::Joined, parts) if parts.len() == 1 => &parts[0],
                _ => return None,
            };
        };
        let (pool, any) = (self.registry.get(leaves[leaf]), Selector::default);
        let probe = probe(&changes, &Reading::Score(any(), any()), &pool.shape)?;
        let left = probe.selectors.iter().fold(pool.recipe.clone(), |inner, (selector, keeps)| {
            Recipe::Select(Box::new(inner), selector.clone(), *keeps)
        });
        let is_small = pool.plain().is_some_and(|blocks| blocks.multisets().1 <= FEW_MULTISETS);
        let is_usable = pool.forgotten.is_empty()
            && probe.clamp == (i64::MIN, i64::MAX)
            && agree(left.directions());
        (is_usable && !is_small).then_some((leaf, probe, left))
    }

    /// Takes a reading of a subject apart into a sum of probes of its leaves. `later` are the changes made to it first.
    fn terms(
        &self,
        subject: &Subject,
        leaves: &Leaves,
        later: &[&Change],
        reading: &Reading,
        terms: &mut Vec<(usize, Arc<Probe>)>,
    ) -> Option<()> {
        match subject {
            Subject::Leaf(leaf) => terms.push((
                *leaf,
                Arc::new(probe(later, reading, &self.registry.get(leaves[*leaf]).shape)?),
            )),
            Subject::View(View::Changed(changes), parts) => {
                self.terms(
                    &parts[0],
                    leaves,
                    &changes.iter().chain(later.iter().copied()).collect::<Vec<_>>(),
                    reading,
                    terms,
                )?;
            }
            Subject::View(View::Joined | View::Extended, parts)
                if parts.len() == 1 || !later.iter().any(
                    |change| matches!(change, Change::Select(_, selector) if selector.by_rank()),
                ) =>
            {
                parts
                    .iter()
                    .try_for_each(|part| self.terms(part, leaves, later, reading, terms))?;
            }
            Subject::View(..) => return None,
        }
        Some(())
    }

    /// A reroll or explosion by value leaves the other dice as they are, so those need not be known: the
    /// result is a view of them, and new dice.
    fn extended(
        &mut self,
        subject: &Subject,
        leaves: &Leaves,
        aimed: &Change,
        change: &Change,
        rest: Ask<'_>,
    ) -> Result<Option<Weights<Reply>>> {
        let (&Subject::Leaf(leaf), Change::Select(verb, selector), Change::Select(_, written)) =
            (subject, aimed, change)
        else {
            return Ok(None);
        };
        let pool = self.registry.get(leaves[leaf]);
        let Some(blocks) = pool.plain().filter(|_| !selector.by_rank()) else { return Ok(None) };
        let replaces = matches!(verb, Verb::Reroll | Verb::RerollOnce);
        // An explosion keeps the dice that set it off, so it needs their very values.
        let class = |value| {
            if !picks(selector)(value) {
                i128::MIN
            } else if replaces {
                0
            } else {
                value
            }
        };
        if !replaces
            && !matches!(selector.gist(), Gist::Between(low, high) if high.min(pool.shape.top().unwrap_or(high)).saturating_sub(low.max(0)) < 8)
        {
            return Ok(None);
        }
        let cases = self.solver.split(blocks, &class)?.map(|part| pool.like(Recipe::All(part)));
        let others = subject.clone().changed(&[Change::Select(Verb::Drop, written.clone())]);
        let extended = Subject::View(View::Extended, vec![others, Subject::Leaf(leaves.len())]);
        self.given((leaves, leaf), cases, |this, leaves| {
            let picked = this
                .registry
                .get(leaves[leaf])
                .recipe
                .blocks()
                .filter(|block| picks(selector)(block.die.least()))
                .cloned()
                .collect();
            this.solver.change(pool.like(Recipe::All(Blocks(picked))), change)?.bind(
                this,
                |this, drawn| match drawn {
                    Ok(new) => {
                        let leaves = leaves.iter().copied().chain([this.number(new)?]).collect();
                        let mut replies = this.outcomes(&extended, &leaves, rest)?;
                        // New dice that were only read are not left behind.
                        replies
                            .items
                            .iter_mut()
                            .filter(|_| rest.reading.is_some())
                            .for_each(|(reply, _)| reply.leaves.truncate(leaves.len() - 1));
                        Ok(replies)
                    }
                    Err(message) => Ok(Weights::sure(fail(&message, &leaves))),
                },
            )
        })
        .map(Some)
    }
}
