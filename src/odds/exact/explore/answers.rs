//! Every answer that a question could get, and how to give one to the machine.

use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;

use super::guesses::STAND_INS;
use super::lists::{UnreadList, unread_faces};
use super::{Explorer, Knowledge};
use crate::base::error::{Error, Result};
use crate::dice::change::{Change, Reading};
use crate::dice::distribution::Distribution;
use crate::dice::handle::{self, Unrolled, View};
use crate::dice::inquiry::Inquiry;
use crate::dice::operate;
use crate::dice::shape::Shape;
use crate::language::drive::Machine;
use crate::odds::exact::arithmetic::weights::Weights;
use crate::odds::exact::pools::bounds::least_redrawn;
use crate::odds::exact::pools::replies::{Answer, Ask, Replier, Reply};
use crate::odds::exact::pools::unrolled::{Direction, UnrolledPool};
use crate::odds::exact::pools::views::{Leaves, Objects, Subject, identify, learn};
use crate::odds::exact::unread::form::Form;
use crate::scheme::unread::stand_in_met;
use crate::scheme::vm::Stop;
use crate::scheme::vm::snapshot::Image;
use crate::scheme::word::{Class, Word};

/// The faces of a pool that can fall in no more ways than this are listed, and not left unread.
const MOST_LISTED: f64 = 24.0;
/// With more than this, it is worth starting again to list them sooner.
const MANY_LISTED: f64 = 200.0;
/// With fewer than this, there would still be steps enough to list them if leaving them unread failed.
const MOST_LISTABLE: f64 = 100_000.0;

type Pools = (SmallVec<[Subject; 1]>, Leaves);

pub(super) enum Answers {
    Replies(Rc<Weights<Reply>>),
    Values(Weights<Given>),
}

/// An answer to a question that is about more than pools, and so holds only for the state that asked it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Given {
    /// A value that the machine has once that state is restored.
    Word(Word),
    /// What a fold came to, and what the leaves of its pools are now, if it has told anything of them.
    Folded(Rc<Image>, Leaves),
    /// The pools of a fold, which must be done in earnest.
    Unfolded,
    Distribution(Arc<Distribution>),
    /// The results of the procedure that was asked about.
    Results(Unrolled),
    Failure(Rc<str>),
    /// An unread value, which must be read before there is an answer.
    Wanted(Word),
}

impl Given {
    pub fn give(&self, vm: &mut Machine, known: &mut Knowledge, about: Word) -> Result<Stop> {
        if let Given::Folded(_, leaves) = self
            && !leaves.is_empty()
        {
            let mut objects =
                objects(vm, known, &Inquiry::Fold { upward: true, by_die: false }, about)?.1;
            learn(&mut vm.rt.heap, &mut objects, leaves, &known.replier.registry);
        }
        let heap = &mut vm.rt.heap;
        let value = match self {
            Given::Word(value) | Given::Wanted(value) => *value,
            Given::Folded(image, _) => {
                let result = vm.restore_value(image);
                vm.rt.heap.object(Class::Vector, &[result])
            }
            Given::Unfolded => heap.word(heap.word(about, 1), 1),
            Given::Distribution(odds) => heap.foreign(odds.clone()),
            Given::Results(pool) => {
                let pool = heap.foreign(known.replier.registry.object(*pool));
                View::Called.of(heap, &[pool, about])
            }
            Given::Failure(message) => return vm.fail(Error::value(&**message)),
        };
        vm.resume(value)
    }
}

/// The items of a list that a primitive made.
fn items(vm: &Machine, list: Word) -> impl Iterator<Item = Word> + '_ {
    std::iter::successors(vm.rt.heap.pair(list), |&(_, rest)| vm.rt.heap.pair(rest))
        .map(|(item, _)| item)
}

/// The pools that a question is about, and their leaves in the heap.
#[inline]
pub(super) fn objects(
    vm: &Machine,
    known: &mut Knowledge,
    inquiry: &Inquiry,
    about: Word,
) -> Result<(SmallVec<[Subject; 1]>, Objects)> {
    let mut objects = Objects::new();
    let mut read = |pool| Subject::read(&vm.rt.heap, pool, &mut objects, known.budget());
    let subjects = match inquiry {
        Inquiry::Outcomes { fresh: None, .. }
        | Inquiry::Rolled
        | Inquiry::Undealt
        | Inquiry::Support
        | Inquiry::SameDie
        | Inquiry::Size
        | Inquiry::IsWhole
        | Inquiry::Listed
        | Inquiry::Peeled { .. }
        | Inquiry::Relabelled(_)
        | Inquiry::NewFaces => SmallVec::from_buf([read(about)?]),
        Inquiry::Fold { .. } => items(vm, about).skip(2).map(read).collect::<Result<_>>()?,
        _ => SmallVec::new(),
    };
    Ok((subjects, objects))
}

/// Resumes a machine that has paused about a pool.
#[inline]
pub(super) fn give(
    vm: &mut Machine,
    known: &mut Knowledge,
    inquiry: &Inquiry,
    about: Word,
    reply: &Reply,
) -> Result<Stop> {
    let mut objects = Objects::new();
    if !reply.leaves.is_empty() {
        objects = self::objects(vm, known, inquiry, about)?.1;
        learn(&mut vm.rt.heap, &mut objects, &reply.leaves, &known.replier.registry);
    }
    let value = match &reply.answer {
        Answer::Number(n) => vm.rt.heap.number((*n).into()),
        Answer::Unread(spread) => Form::Free(*spread).make(&mut vm.rt.heap),
        Answer::Faces(faces) | Answer::Peeled(faces) => {
            let list = operate::face_list(&mut vm.rt, &faces.0, &faces.1)
                .map_err(|signal| signal.into_error())?;
            match (&reply.answer, objects.last()) {
                (Answer::Peeled(_), Some(&rest)) => vm.rt.heap.object(Class::Vector, &[list, rest]),
                _ if *inquiry == Inquiry::Undealt
                    && known.replier.solver.sorts_decks
                    && faces.0.len() > 1 =>
                {
                    UnreadList::in_no_order(&mut vm.rt.heap, STAND_INS, list, faces.0.len())
                }
                _ => list,
            }
        }
        Answer::Pool(subject) => {
            let pool = subject.write(&mut vm.rt.heap, &objects);
            if let Inquiry::Outcomes { reading: Some(_), .. } = inquiry {
                let is_dealt = known.replier.shape(subject, &reply.leaves).is_deck();
                unread_faces(&mut vm.rt.heap, pool, is_dealt)
            } else {
                handle::rewrap(&mut vm.rt.heap, about, pool)
            }
        }
        Answer::Failure(message) => return vm.fail(Error::value(&**message)),
    };
    vm.resume(value)
}

impl Explorer<'_> {
    /// The answers to the question that a state waits on, and a number of dice that each of them draws.
    pub(super) fn answers(&mut self, image: &Image, number: u32) -> Result<(Answers, u64)> {
        let asked = self.known.inquiries.all[number as usize].clone();
        let (inquiry, shared) = (&*asked.0, &asked.1[..]);
        let is_fresh = matches!(inquiry, Inquiry::Outcomes { fresh: Some(_), .. });
        let about = if is_fresh { Word::FALSE } else { self.vm.restore(image) };
        self.known.wanted.take();
        let (subjects, leaves) = self.pools(inquiry, about)?;
        let (values, dice) = match inquiry {
            Inquiry::SameDie => {
                let shape = self.known.replier.shape(&subjects[0], &leaves);
                (Weights::sure(Given::Word(Word::bool(self.is_same_die(about, &shape)?))), 0)
            }
            Inquiry::Odds => (Weights::sure(self.odds(about)?), 0),
            &Inquiry::Calls { count, members } => self.results(about, count, members)?,
            &Inquiry::Fold { upward, by_die } => {
                (self.fold(about, (upward, by_die), &subjects, &leaves, shared)?, 0)
            }
            _ => {
                let (replies, dice) = self.replies(number, (subjects, leaves))?;
                return Ok((Answers::Replies(replies), dice));
            }
        };
        Ok(match self.wanted(image)? {
            Some(number) => (Answers::Values(Weights::sure(Given::Wanted(number))), 0),
            None => (Answers::Values(values), dice),
        })
    }

    /// The pools that a question is about, and what their leaves are.
    pub(super) fn pools(&mut self, inquiry: &Inquiry, about: Word) -> Result<Pools> {
        let (subjects, objects) = objects(&self.vm, self.known, inquiry, about)?;
        let Replier { solver, registry } = &mut self.known.replier;
        Ok((subjects, identify(&self.vm.rt.heap, &objects, registry, &mut solver.budget)?))
    }

    /// The answers to a question that is only about pools, which leave the machine as it is.
    pub(super) fn replies(
        &mut self,
        number: u32,
        (mut subjects, leaves): Pools,
    ) -> Result<(Rc<Weights<Reply>>, u64)> {
        let asked = self.known.inquiries.all[number as usize].clone();
        let (inquiry, shared) = (&*asked.0, &asked.1[..]);
        let (key, most_listed) = ((number, subjects.pop(), leaves), self.few(MOST_LISTED));
        let replier = &mut self.known.replier;
        let is_dealt = |&leaf: &Unrolled| replier.registry.get(leaf).shape.is_deck();
        if replier.solver.sorts_decks {
            self.known.guesses.made += usize::from(key.2.iter().any(is_dealt));
        } else if *inquiry == Inquiry::Undealt && self.vm.rt.has_stand_ins {
            return Err(stand_in_met());
        }
        let dice = match (inquiry, &key.1) {
            (Inquiry::Outcomes { fresh: Some((count, _)), changes, .. }, _)
                if changes.is_empty() =>
            {
                *count
            }
            (Inquiry::Outcomes { fresh: Some((count, shape)), changes, .. }, _) => {
                let die = (*count > 0 && shape.palette().is_none())
                    .then(|| replier.solver.die(shape))
                    .transpose()?;
                count + least_redrawn(*count, die.as_deref(), changes)
            }
            (Inquiry::Outcomes { changes, .. }, Some(subject)) => {
                least_redrawn(replier.size(subject, &key.2).unwrap_or(0), None, changes)
            }
            _ => 0,
        } as u64;
        if let Some(replies) = self.known.replies.get(&key) {
            return Ok((replies.clone(), dice));
        }
        let subject = key.1.as_ref().unwrap_or(&Subject::Leaf(0));
        let mut replies = match inquiry {
            Inquiry::Outcomes { fresh, changes, reading } => {
                let fresh =
                    fresh.as_ref().map(|(count, shape)| replier.solver.fresh(*count, shape));
                let fresh = fresh.transpose()?;
                let ways = |pool: &UnrolledPool| match pool.forgotten[..] {
                    [] => pool.recipe.multisets(),
                    _ => f64::INFINITY,
                };
                let leaves = key.2.iter().map(|&leaf| ways(&replier.registry.get(leaf)));
                let ways: f64 = leaves.chain(fresh.iter().map(ways)).product();
                let is_listed = |own: &Rc<UnrolledPool>| Some(&**own) == fresh.as_ref();
                let is_listed = changes.is_empty() && self.known.listed.iter().any(is_listed);
                let is_unread = self.known.is_lazy
                    && *reading == Some(Reading::Faces)
                    && (changes.iter().any(Change::draws) || ways > most_listed)
                    && !is_listed;
                self.known.could_list |= is_unread && ways < MOST_LISTABLE;
                let ask = Ask { changes, reading: reading.as_ref().filter(|_| !is_unread), shared };
                match fresh {
                    Some(pool) => replier.alone(pool, ask, &key.2),
                    None => replier.outcomes(subject, &key.2, ask),
                }
            }
            Inquiry::Listed => {
                let ask = Ask { changes: &[], reading: Some(&Reading::Faces), shared };
                replier.outcomes(subject, &key.2, ask)
            }
            &Inquiry::Peeled { upward } => {
                let direction = if upward { Direction::Up } else { Direction::Down };
                replier.peeled(subject, &key.2, shared, direction)
            }
            Inquiry::Relabelled(numbers) => replier.relabelled(subject, &key.2, shared, numbers),
            Inquiry::Undealt => replier.undealt(subject, &key.2),
            _ => replier.rolled(subject, &key.2, shared),
        }?;
        if let (Inquiry::Listed | Inquiry::Peeled { .. }, &[leaf]) = (inquiry, &key.2[..]) {
            self.list_at_once(leaf, replies.items.len())?;
        }
        if self.known.is_lazy {
            replies = self.known.gather_replies(replies)?;
        }
        if let (Some(Reply { answer: Answer::Unread(spread), .. }), None) = (replies.only(), &key.1)
        {
            self.known.totals.insert(number, (*spread, dice));
        }
        let (replies, replier) = (Rc::new(replies), &mut self.known.replier);
        let boxed = |(reply, _): &(Reply, _)| match &reply.answer {
            Answer::Faces(faces) | Answer::Peeled(faces) => 96 + 8 * faces.0.len(),
            Answer::Pool(subject) => 96 * subject.walk().count(),
            _ => 0,
        };
        replier
            .solver
            .budget
            .hold(160 + replies.bytes() + replies.items.iter().map(boxed).sum::<usize>())?;
        self.known.replies.insert(key, replies.clone());
        Ok((replies, dice))
    }

    /// Starts again if a new pool has been listed deep in a call, since each caller would go through all its ways too.
    fn list_at_once(&mut self, leaf: Unrolled, ways: usize) -> Result<()> {
        let pool = self.known.replier.registry.get(leaf);
        let is_new = match (&pool.shape, pool.plain().map(|blocks| &blocks.0[..])) {
            (&Shape::Sides(sides), Some([only])) => only.die.items.len() as i64 == sides,
            _ => false,
        };
        if is_new
            && self.solving.len() > 1
            && ways as f64 >= pool.recipe.multisets().max(self.few(MANY_LISTED))
            && !self.known.listed.contains(&pool)
        {
            self.known.listed.push(pool);
            return Err(self.known.guesses.restart("a pool is better listed at once"));
        }
        Ok(())
    }

    /// The unread value of a state that a procedure which was run apart has needed, if there is one.
    fn wanted(&mut self, state: &Image) -> Result<Option<Word>> {
        let Some(wanted) = self.known.wanted.take() else { return Ok(None) };
        self.vm.restore(state);
        match self.vm.rt.heap.is_still_unread(wanted) {
            true if self.vm.rt.heap.is_frozen(wanted) => Err(self.needs_outer(wanted)),
            is_unread => Ok(is_unread.then_some(wanted)),
        }
    }
}
