//! Taking both ways of a test, where they come back together with nothing but a number to show for it.
//!
//! A branch on a roll that is used again leaves a different state for each way, and several such rolls multiply those.
//! But if the procedure that makes the test only goes on to give a number, that is arithmetic on the test itself: what
//! one way gives, and the difference times 0 or 1. No roll need be read for that.

use foldhash::HashMap;

use super::Explorer;
use crate::base::error::Result;
use crate::base::limits::deeper;
use crate::dice::inquiry::{Inquiry, Then};
use crate::language::drive::{Halt, drive};
use crate::odds::exact::arithmetic::budget::Budget;
use crate::odds::exact::unread::catalog::Operator;
use crate::odds::exact::unread::form::Form;
use crate::odds::exact::unread::settle::is_made_from;
use crate::scheme::code::{EQUAL, GREATER, LESS};
use crate::scheme::heap::Heap;
use crate::scheme::vm::Stop;
use crate::scheme::vm::census::Census;
use crate::scheme::vm::trial::Trial;
use crate::scheme::word::{Class, Word};

/// A place that could not be merged so many times is left alone.
const MOST_FAILURES: usize = 3;
/// A question that merging has not solved within this part of the budget starts again without it.
const SHARE: u64 = 32;
/// What one merge may take.
const MOST_TESTS: usize = 256;
const MOST_STEPS: u64 = 20_000;

/// What a frame gives, whichever way its tests come out.
#[derive(Clone, Copy)]
enum Merged {
    Number(Word),
    /// Whether this number, which is 0 or 1, is 1.
    Truth(Word),
}

struct Merge {
    trial: Trial,
    /// By the words of a frame and of the test that it waits on. Ways that meet again are followed once from there.
    found: HashMap<Vec<Word>, Merged>,
    tests: usize,
}

/// Whether two numbers are made in the same way from the same others.
fn are_same(heap: &Heap, a: Word, b: Word) -> bool {
    a == b
        || (matches!(Form::of(heap, a), Some(Form::Mapped(..) | Form::Combined(..)))
            && heap.fields(a, Class::Unread) == heap.fields(b, Class::Unread))
}

/// The ways to write a number as a sum of two.
fn addends(heap: &Heap, number: Word) -> Vec<[Word; 2]> {
    match Form::of(heap, number) {
        Some(Form::Combined(Operator::Add, [x, y], _)) => {
            vec![[number, Word::ZERO], [y, x], [x, y]]
        }
        _ => vec![[number, Word::ZERO]],
    }
}

impl Explorer<'_> {
    /// Goes on from the test of a settled run without a branch, if it is of several rolls or of an item of a list.
    pub(super) fn merge(&mut self, test: Word, then: &Then) -> Result<Option<Result<Stop>>> {
        let Budget { spent, steps: allowed, .. } = *self.known.budget();
        if self.known.merging.since.is_some_and(|since| spent > since + allowed / SHARE) {
            (self.known.merging.since, self.known.merging.has_failed) = (None, true);
            return Err(self.known.guesses.restart("merging tests has not helped"));
        }
        let is_shared = match Form::of(&self.vm.rt.heap, test) {
            Some(Form::Mapped(_, free)) => self.census.numbers.contains(&(free, true)),
            form => matches!(form, Some(Form::Combined(..))),
        };
        let place = self.vm.paused_at();
        if !is_shared
            || self.known.merging.has_failed
            || self.known.merging.failures.get(&place) == Some(&MOST_FAILURES)
            || self.whole_stacks
            || self.vm.has_frozen_unread()
        {
            return Ok(None);
        }
        let frames = self.vm.frames();
        if let Some((below, Merged::Number(number))) = self.try_merging(&frames, test, then)? {
            self.vm.pause_in(below);
            if self.holds_a_roll_of(test) {
                self.known.merging.since.get_or_insert(spent);
                return Ok(Some(self.vm.resume(number)));
            }
            self.vm.pause_in(&frames);
        }
        *self.known.merging.failures.entry(place).or_default() += 1;
        Ok(None)
    }

    /// Whether the paused run holds a roll that a test depends on. If not, the test's call is better solved alone.
    fn holds_a_roll_of(&mut self, test: Word) -> bool {
        let mut census = Census::default();
        self.vm.take_census(&mut census);
        census.numbers.iter().any(|&(number, _)| is_made_from(&self.vm.rt.heap, test, number))
    }

    fn try_merging<'f>(
        &mut self,
        frames: &'f [Word],
        test: Word,
        then: &Then,
    ) -> Result<Option<(&'f [Word], Merged)>> {
        let steps = self.vm.rt.steps_left();
        let mut merge = Merge { trial: self.vm.begin_trial(), found: HashMap::default(), tests: 0 };
        self.vm.rt.set_steps(steps.min(MOST_STEPS) as i64);
        self.known.merging.is_under_way = true;
        let merged = self.merged(&mut merge, frames, test, then);
        self.known.merging.is_under_way = false;
        self.vm.end_trial(merge.trial);
        let taken = steps.min(MOST_STEPS).saturating_sub(self.vm.rt.steps_left());
        self.vm.rt.set_steps(steps as i64);
        self.known.budget().spend(16 * merge.tests + taken as usize / 2).and(merged)
    }

    /// What the frames that wait on a test give, down to the first that gives a number, and the frames below that one.
    fn merged<'f>(
        &mut self,
        merge: &mut Merge,
        mut frames: &'f [Word],
        mut test: Word,
        mut then: &Then,
    ) -> Result<Option<(&'f [Word], Merged)>> {
        while let Some(top) = frames.last() {
            let (below, frame) = frames.split_at(frames.len() - top.distance());
            let fields = self.vm.rt.heap.fields(test, Class::Unread);
            let is_made = !matches!(Form::of(&self.vm.rt.heap, test), Some(Form::Free(_)));
            let key = [frame, fields.filter(|_| is_made).unwrap_or(&[test])].concat();
            let merged = match merge.found.get(&key) {
                Some(&found) => Some(found),
                None => deeper(|| self.both_ways(merge, frame, test, then))?,
            };
            let Some(merged) = merged.filter(|_| self.vm.keep_if_harmless(&merge.trial)) else {
                return Ok(None);
            };
            merge.found.insert(key, merged);
            let Merged::Truth(truth) = merged else { return Ok(Some((below, merged))) };
            (frames, test, then) = (below, truth, &Then::Truth);
        }
        Ok(Some((frames, Merged::Truth(test))))
    }

    fn both_ways(
        &mut self,
        merge: &mut Merge,
        frame: &[Word],
        test: Word,
        then: &Then,
    ) -> Result<Option<Merged>> {
        merge.tests += 1;
        let mut ways = [None; 2];
        for (way, holds) in ways.iter_mut().zip([true, false]) {
            if merge.tests > MOST_TESTS || !self.vm.keep_if_harmless(&merge.trial) {
                return Ok(None);
            }
            self.vm.pause_in(frame);
            let stop = match then {
                Then::Jump => self.vm.jump(holds),
                _ => self.vm.resume(Word::bool(holds)),
            };
            *way = self.result_of(merge, stop)?;
            if way.is_none() {
                return Ok(None);
            }
        }
        Ok(match ways {
            [Some(Merged::Number(yes)), Some(Merged::Number(no))] => {
                self.either(test, yes, no)?.map(Merged::Number)
            }
            [Some(Merged::Truth(yes)), Some(Merged::Truth(no))] => {
                self.either(test, yes, no)?.map(Merged::Truth)
            }
            _ => None,
        })
    }

    /// What a run gives, if it needs only arithmetic and tests to get there.
    fn result_of(&mut self, merge: &mut Merge, mut stop: Result<Stop>) -> Result<Option<Merged>> {
        loop {
            let halt = drive(&mut self.vm, stop, |_, inquiry, _| {
                Ok((**inquiry == Inquiry::Guess).then_some(Word::FALSE))
            });
            stop = match halt {
                Ok(Halt::Done(truth @ (Word::TRUE | Word::FALSE))) => {
                    return Ok(Some(Merged::Truth(Word::int((truth == Word::TRUE).into()))));
                }
                Ok(Halt::Done(value)) => {
                    return Ok(Form::of(&self.vm.rt.heap, value).map(|_| Merged::Number(value)));
                }
                Ok(Halt::Unread(attempt)) => self.attempt(&attempt)?,
                Ok(Halt::Asked(inquiry, about)) => match &*inquiry {
                    Inquiry::Gathered(then) => {
                        self.has_gathered = true;
                        self.go_on(then, about)
                    }
                    Inquiry::Read { then: then @ (Then::Jump | Then::Truth), .. } => {
                        let (frames, test) = (self.vm.frames(), self.vm.rt.heap.word(about, 0));
                        match self.merged(merge, &frames, test, then)? {
                            Some((below, Merged::Number(number))) => {
                                self.vm.pause_in(below);
                                self.vm.resume(number)
                            }
                            other => return Ok(other.map(|(_, truth)| truth)),
                        }
                    }
                    _ => return Ok(None),
                },
                _ => return Ok(None),
            };
        }
    }

    /// The number that is `yes` if a test is 1, and `no` if it is 0. There is none if it would need the same
    /// arithmetic twice, since that could take more reading than the branches would.
    fn either(&mut self, test: Word, yes: Word, no: Word) -> Result<Option<Word>> {
        let heap = &self.vm.rt.heap;
        if are_same(heap, yes, no) {
            return Ok(Some(yes));
        }
        if let Some(Form::Combined(Operator::Test(mask), operands, _)) = Form::of(heap, test)
            && (operands == [yes, no] || operands == [no, yes])
            && let order @ (LESS | GREATER) = mask & (LESS | GREATER)
        {
            let is_max = (order == GREATER) == (operands[0] == yes);
            return self.apply(if is_max { Operator::Max } else { Operator::Min }, yes, Some(no));
        }
        let pairs = addends(heap, yes).into_iter();
        let mut pairs = pairs.flat_map(|a| addends(heap, no).into_iter().map(move |b| (a, b)));
        if let Some(([common, yes], [_, no])) =
            pairs.find(|(a, b)| a[0].is_pointer() && are_same(heap, a[0], b[0]))
        {
            let rest = deeper(|| self.either(test, yes, no))?;
            return self.apply(Operator::Add, common, rest);
        }
        let (test, base, other) = match [yes, no].map(|own| Form::is_combined(heap, own)) {
            [true, true] => return Ok(None),
            [false, is_combined] if is_combined || yes == Word::ZERO => {
                (self.negated(test)?, yes, no)
            }
            _ => (Some(test), no, yes),
        };
        let Some(gap) = self.apply(Operator::Subtract, other, Some(base))? else { return Ok(None) };
        let share = self.apply(Operator::Multiply, gap, test)?;
        self.apply(Operator::Add, base, share)
    }

    fn negated(&mut self, test: Word) -> Result<Option<Word>> {
        match Form::of(&self.vm.rt.heap, test) {
            Some(Form::Combined(Operator::Test(mask), [x, y], _)) => {
                self.apply(Operator::Test(mask ^ (LESS | EQUAL | GREATER)), x, Some(y))
            }
            _ => self.apply(Operator::Subtract, Word::int(1), Some(test)),
        }
    }

    /// An operator on two numbers, unless the second or the result is too large.
    fn apply(&mut self, operator: Operator, x: Word, y: Option<Word>) -> Result<Option<Word>> {
        let Some(y) = y else { return Ok(None) };
        Ok(match (operator, x.as_int(), y.as_int()) {
            (Operator::Add | Operator::Subtract, _, Some(0)) => Some(x),
            (Operator::Add, Some(0), _) | (Operator::Multiply, Some(1), _) => Some(y),
            _ => self.operate(operator, &[x, y])?.map(|form| form.make(&mut self.vm.rt.heap)),
        })
    }
}
