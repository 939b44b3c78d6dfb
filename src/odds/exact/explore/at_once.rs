//! The questions that are answered without stopping the run.

use std::sync::Arc;

use smallvec::SmallVec;

use super::answers::objects;
use super::guesses::{Guess, STAND_INS, guess};
use super::{Knowledge, Nesting};
use crate::base::error::{Error, ErrorKind, Result};
use crate::dice::change::Read;
use crate::dice::handle::Unrolled;
use crate::dice::inquiry::Inquiry;
use crate::dice::operate;
use crate::language::drive::Machine;
use crate::odds::exact::pools::views::identify;
use crate::odds::exact::unread::form::Form;
use crate::scheme::word::Word;

/// How many rolls a run may leave unread before it makes a state, so that a loop is seen to be one.
pub(super) const MOST_ROLLS: u32 = 64;

/// The error that sends a nested run back to the run outside, which must first know more of this value.
pub(super) fn needs_outer(nesting: &mut Option<Nesting>, outer: Word) -> Error {
    nesting.iter_mut().for_each(|nesting| nesting.outer = Some(outer));
    Error::new(ErrorKind::Unsupported, "these dice belong to the run outside")
}

/// The answer to a question that has only one, and that tells the program nothing about any die.
#[inline]
pub(super) fn at_once(
    vm: &mut Machine,
    known: &mut Knowledge,
    (nesting, drawn, rolls): (&mut Option<Nesting>, &mut u64, &mut u32),
    inquiry: &Arc<Inquiry>,
    about: Word,
) -> Result<Option<Word>> {
    if let Inquiry::Outcomes { fresh: Some((count, shape)), changes, reading } = &**inquiry {
        if *count as u64 > vm.rt.limits.dice() {
            return Err(vm.rt.limits.too_many_dice());
        }
        if reading.is_some() && *rolls < MOST_ROLLS && known.is_lazy {
            let number = known.inquiry(inquiry, SmallVec::new())?;
            if let Some(&(spread, dice)) = known.totals.get(&number) {
                (*drawn, *rolls) = (drawn.saturating_add(dice), *rolls + 1);
                return Ok(Some(Form::Free(spread).make(&mut vm.rt.heap)));
            }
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
    match **inquiry {
        Inquiry::Output => return Err(operate::misplaced_output()),
        Inquiry::Harmless => {
            let left = vm.rt.steps_left();
            vm.rt.refuel();
            let (steps, result) = (vm.rt.steps_left(), vm.try_harmless(about));
            known.budget().spend(8 + (steps - vm.rt.steps_left()) as usize / 2)?;
            vm.rt.set_steps(left as i64);
            return Ok(Some(result));
        }
        Inquiry::Guess => {
            let guess = match about.as_int().and_then(|kind| usize::try_from(kind).ok()) {
                Some(kind) => guess(vm.written_place(), Guess::Deputy(kind)),
                None => STAND_INS,
            };
            return Ok(Some(known.guesses.make(vm, guess).unwrap_or(Word::FALSE)));
        }
        Inquiry::WrongGuess => {
            return Err(known.guesses.refute(vm.rt.heap.word(about, 0), vm.rt.heap.word(about, 1)));
        }
        Inquiry::Become if vm.rt.heap.is_frozen(vm.rt.heap.word(about, 0)) => {
            return Err(needs_outer(nesting, vm.rt.heap.word(about, 0)));
        }
        Inquiry::Become => {
            vm.replace(vm.rt.heap.word(about, 0), vm.rt.heap.word(about, 1));
            return Ok(Some(Word::UNSPECIFIED));
        }
        _ => {}
    }
    let (subjects, objects) = objects(vm, known, inquiry, about)?;
    let is_outer =
        |&&leaf: &&Word| vm.rt.heap.is_frozen(leaf) && vm.rt.heap.peek::<Unrolled>(leaf).is_some();
    if let Some(&outer) = objects.iter().find(is_outer).filter(|_| nesting.is_some()) {
        return Err(needs_outer(nesting, outer));
    }
    let (Inquiry::Support | Inquiry::NewFaces | Inquiry::Size | Inquiry::IsWhole, [subject]) =
        (&**inquiry, &subjects[..])
    else {
        return Ok(None);
    };
    let replier = &mut known.replier;
    let leaves =
        identify(&vm.rt.heap, &objects, &mut replier.registry, &mut replier.solver.budget)?;
    let faces = match **inquiry {
        Inquiry::Support => replier
            .support(subject, &leaves)
            .map(|(values, shape)| operate::import(&mut vm.rt, &Read::Faces(values), &shape))?,
        Inquiry::Size => Ok(replier.size(subject, &leaves).map_or(Word::FALSE, Word::count)),
        Inquiry::IsWhole => Ok(Word::bool(replier.shape(subject, &leaves).palette().is_none())),
        _ => operate::new_faces(&mut vm.rt, &replier.shape(subject, &leaves)),
    };
    faces.map(Some).map_err(|signal| match *signal {
        crate::scheme::runtime::Signal::Crowded => vm.rt.limits.too_much_memory(),
        signal => signal.into_error(),
    })
}
