//! Every answer that a question could get, and how to give one to the machine.

use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Explorer, Knowledge, Nesting};
use crate::base::error::{Error, ErrorKind, Result};
use crate::dice::change::Read;
use crate::dice::distribution::Distribution;
use crate::dice::handle::{self, Unrolled, View};
use crate::dice::inquiry::Inquiry;
use crate::dice::operate;
use crate::language::drive::Machine;
use crate::odds::exact::arithmetic::weights::Weights;
use crate::odds::exact::pools::replies::{Answer, Ask, Reply, least_redrawn};
use crate::odds::exact::pools::views::{Leaves, Objects, Subject, identify, learn};
use crate::scheme::vm::Stop;
use crate::scheme::vm::snapshot::Image;
use crate::scheme::word::{Class, Word};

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
}

impl Given {
    pub fn give(&self, vm: &mut Machine, known: &mut Knowledge, about: Word) -> Result<Stop> {
        if let Given::Folded(_, leaves) = self
            && !leaves.is_empty()
        {
            let mut objects = objects(vm, known, &Inquiry::Fold { upward: true }, about)?.1;
            learn(&mut vm.rt.heap, &mut objects, leaves, &known.replier.registry);
        }
        let heap = &mut vm.rt.heap;
        let value = match self {
            Given::Word(value) => *value,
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
        Answer::Faces(faces) => {
            operate::value_list(&mut vm.rt, faces.0.iter().map(|&face| faces.1.face(face)))
                .map_err(|signal| signal.into_error())?
        }
        Answer::Pool(subject) => {
            let pool = subject.write(&mut vm.rt.heap, &objects);
            handle::rewrap(&mut vm.rt.heap, about, pool)
        }
        Answer::Failure(message) => return vm.fail(Error::value(&**message)),
    };
    vm.resume(value)
}

/// The answer to a question that has only one, and that tells the program nothing about any die.
#[inline]
pub(super) fn at_once(
    vm: &mut Machine,
    known: &mut Knowledge,
    (nesting, drawn): (&mut Option<Nesting>, &mut u64),
    inquiry: &Arc<Inquiry>,
    about: Word,
) -> Result<Option<Word>> {
    if let Inquiry::Outcomes { fresh: Some((count, shape)), changes, reading } = &**inquiry {
        if *count as u64 > vm.rt.limits.dice() {
            return Err(vm.rt.limits.too_many_dice());
        }
        if reading.is_some() || !changes.is_empty() {
            return Ok(None);
        }
        vm.rt.charge(8 + shape.size() / 32)?;
        let pool = match known.fresh.get(inquiry) {
            Some(&pool) => pool,
            None => {
                let pool = known.replier.solver.fresh(*count, shape)?;
                let pool = known.replier.registry.number(pool, &mut known.replier.solver.budget)?;
                *known.fresh.entry(inquiry.clone()).or_insert(pool)
            }
        };
        *drawn = drawn.saturating_add(*count as u64);
        return Ok(Some(vm.rt.heap.foreign(known.replier.registry.object(pool))));
    }
    if **inquiry == Inquiry::Output {
        return Err(operate::misplaced_output());
    }
    let (subjects, objects) = objects(vm, known, inquiry, about)?;
    if let Some(nesting) = nesting
        && let Some(&outer) = objects.iter().find(|&&leaf| {
            vm.rt.heap.is_frozen(leaf) && vm.rt.heap.peek::<Unrolled>(leaf).is_some()
        })
    {
        nesting.outer = Some(outer);
        return Err(Error::new(ErrorKind::Unsupported, "these dice belong to the run outside"));
    }
    let (Inquiry::Support | Inquiry::NewFaces, [subject]) = (&**inquiry, &subjects[..]) else {
        return Ok(None);
    };
    let replier = &mut known.replier;
    let leaves =
        identify(&vm.rt.heap, &objects, &mut replier.registry, &mut replier.solver.budget)?;
    let faces = match **inquiry {
        Inquiry::Support => replier
            .support(subject, &leaves)
            .map(|(values, shape)| operate::import(&mut vm.rt, &Read::Faces(values), &shape))?,
        _ => operate::new_faces(&mut vm.rt, &replier.shape(subject, &leaves)),
    };
    faces.map(Some).map_err(|signal| match *signal {
        crate::scheme::runtime::Signal::Crowded => vm.rt.limits.too_much_memory(),
        signal => signal.into_error(),
    })
}

impl Explorer<'_> {
    /// The answers to the question that a state waits on, and a number of dice that each of them draws.
    pub(super) fn answers(&mut self, image: &Image, number: u32) -> Result<(Answers, u64)> {
        let asked = self.known.inquiries.all[number as usize].clone();
        let (inquiry, shared) = (&*asked.0, &asked.1[..]);
        let (mut subjects, mut leaves) = (SmallVec::new(), Leaves::new());
        if !matches!(inquiry, Inquiry::Outcomes { fresh: Some(_), .. }) {
            let about = self.vm.restore(image);
            let objects;
            (subjects, objects) = self::objects(&self.vm, self.known, inquiry, about)?;
            let replier = &mut self.known.replier;
            leaves = identify(
                &self.vm.rt.heap,
                &objects,
                &mut replier.registry,
                &mut replier.solver.budget,
            )?;
            let values = match inquiry {
                Inquiry::Harmless => {
                    Some((Weights::sure(Given::Word(Word::bool(self.is_harmless(about)?))), 0))
                }
                Inquiry::SameDie => {
                    let shape = self.known.replier.shape(&subjects[0], &leaves);
                    Some((
                        Weights::sure(Given::Word(Word::bool(self.is_same_die(about, &shape)?))),
                        0,
                    ))
                }
                Inquiry::Odds => Some((Weights::sure(self.odds(about)?), 0)),
                &Inquiry::Calls { count, members } => Some(self.results(about, count, members)?),
                &Inquiry::Fold { upward } => {
                    Some((self.fold(about, upward, &subjects, &leaves, shared)?, 0))
                }
                _ => None,
            };
            if let Some((values, dice)) = values {
                return Ok((Answers::Values(values), dice));
            }
        }
        let key = (number, subjects.pop(), leaves);
        let replier = &mut self.known.replier;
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
            return Ok((Answers::Replies(replies.clone()), dice));
        }
        let replies = Rc::new(match (inquiry, &key.1) {
            (Inquiry::Outcomes { fresh, changes, reading }, subject) => {
                let ask = Ask { changes, reading: reading.as_ref(), shared };
                match (fresh, subject) {
                    (Some((count, shape)), _) => replier
                        .solver
                        .fresh(*count, shape)
                        .and_then(|pool| replier.alone(pool, ask, &key.2)),
                    (None, subject) => {
                        replier.outcomes(subject.as_ref().unwrap_or(&Subject::Leaf(0)), &key.2, ask)
                    }
                }
            }
            (Inquiry::Undealt, Some(subject)) => replier.undealt(subject, &key.2),
            (_, subject) => {
                replier.rolled(subject.as_ref().unwrap_or(&Subject::Leaf(0)), &key.2, shared)
            }
        }?);
        let boxed = |(reply, _): &(Reply, _)| match &reply.answer {
            Answer::Faces(faces) => 96 + 8 * faces.0.len(),
            Answer::Pool(subject) => 96 * subject.walk().count(),
            _ => 0,
        };
        replier
            .solver
            .budget
            .hold(160 + replies.bytes() + replies.items.iter().map(boxed).sum::<usize>())?;
        self.known.replies.insert(key, replies.clone());
        Ok((Answers::Replies(replies), dice))
    }

    /// Whether a thunk gives a value without drawing, failing or changing anything. The machine is in the state that asks.
    fn is_harmless(&mut self, thunk: Word) -> Result<bool> {
        let (vm, [before, after]) = (&mut self.vm, &mut self.scratch);
        let jumped = std::mem::take(&mut vm.jumped);
        vm.kept.push(thunk);
        vm.save(true, Word::FALSE, &mut before.image, &mut []);
        vm.rt.refuel();
        let (steps, stop) = (vm.rt.steps_left(), vm.call(thunk, &[]));
        vm.save(true, Word::FALSE, &mut after.image, &mut []);
        let harmless = matches!(stop, Ok(Stop::Done(_)))
            && !std::mem::replace(&mut vm.jumped, jumped)
            && before.image == after.image;
        vm.jumped = jumped;
        self.known.budget().spend(16 + (steps - vm.rt.steps_left()) as usize / 2)?;
        Ok(harmless)
    }
}
