//! Arithmetic and tests on unread numbers, which read no more of one than their result tells.

use smallvec::SmallVec;

use super::Explorer;
use crate::base::error::Result;
use crate::dice::inquiry::{Inquiry, Then};
use crate::odds::exact::unread::catalog::{LARGEST, Operator};
use crate::odds::exact::unread::form::{Column, Form};
use crate::optimize::Use;
use crate::scheme::vm::Stop;
use crate::scheme::vm::attempt::{Action, Attempt};
use crate::scheme::word::Word;

impl Explorer<'_> {
    /// Goes on with whether a number, which is 0 or 1, is 1.
    fn test(&mut self, attempt: &Attempt, form: Form) -> Result<Stop> {
        if let Form::Sure(holds) = form {
            return self.vm.finish(attempt, Ok(Word::bool(holds == 1)));
        }
        let number = form.make(&mut self.vm.rt.heap);
        match self.vm.pause_test(attempt) {
            Some(is_jump) => {
                let then = if is_jump { Then::Jump } else { Then::Truth };
                Ok(self.read(number, Inquiry::Read { is_whole: true, then }, Word::FALSE))
            }
            None => self.read_and_retry(attempt, number, true),
        }
    }

    /// Goes on from a primitive that has no effects, without reading more of any number than its result tells.
    pub(super) fn calculate(
        &mut self,
        attempt: &Attempt,
        usage: Use,
    ) -> Result<Option<Result<Stop>>> {
        let (heap, operands) = (&mut self.vm.rt.heap, &attempt.operands);
        let mut holds_unread = |(at, &own): (usize, &Word)| {
            own.is_pointer()
                && !heap.is_unread_number(own)
                && heap.first_unread(own, attempt.sight(at)).is_some()
        };
        if matches!(usage, Use::Other)
            || operands.iter().enumerate().any(&mut holds_unread)
            || (usage == Use::Pool && !heap.is_unread_number(operands[operands.len() - 1]))
            // A vector that the run has made is mostly a tally, which is about to be written at the same place.
            || (attempt.name() == "vector-ref" && !heap.is_frozen(operands[0]))
        {
            return Ok(None);
        }
        let operator = match attempt.action {
            Action::Compare(mask) => Some(Operator::Test(mask)),
            _ => Operator::named(attempt.name()),
        };
        if !matches!(operator, Some(Operator::Test(_)))
            && self.variety.is_strict(self.vm.place_of(attempt))
        {
            return Ok(Some(self.read_and_retry(attempt, attempt.wanted, true)));
        }
        if let Some(operator) = operator
            && (operands.len() == 2
                || (operands.len() > 2 && !matches!(operator, Operator::Test(_))))
            && let Some(form) = self.operate(operator, operands)?
        {
            return Ok(Some(match operator {
                Operator::Test(_) => self.test(attempt, form),
                _ => self.give_number(attempt, form),
            }));
        }
        let heap = &self.vm.rt.heap;
        let is_apart =
            attempt.name().starts_with("eq") && operands.iter().any(|&own| !heap.is_number(own));
        if is_apart || matches!(usage, Use::Kind | Use::Passed) {
            // Any other integer gives the same, and one that is passed on comes back.
            let stand_in = Word::int(LARGEST);
            let example = |&own: &Word| if heap.is_unread_number(own) { stand_in } else { own };
            let example: SmallVec<[Word; 4]> = operands.iter().map(example).collect();
            if let Ok(result) = self.vm.perform(attempt.action, &example) {
                let result = if result == stand_in { operands[operands.len() - 1] } else { result };
                return Ok(Some(self.vm.finish(attempt, Ok(result))));
            }
        }
        self.tabulate(attempt).map(Some)
    }

    fn give_number(&mut self, attempt: &Attempt, form: Form) -> Result<Stop> {
        let number = form.make(&mut self.vm.rt.heap);
        self.variety.note_made(number, self.vm.place_of(attempt));
        self.vm.finish(attempt, Ok(number))
    }

    /// An operator on whole numbers, from the left, unless its result could be too large to leave unread.
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        operands: &[Word],
    ) -> Result<Option<Form>> {
        if operands.iter().any(|&own| self.is_outer(own)) {
            return Ok(None);
        }
        let (heap, (catalog, budget)) = (&mut self.vm.rt.heap, self.known.catalog());
        let (mut x, mut result) = (operands[0], None::<Form>);
        for &y in &operands[1..] {
            x = result.map_or(x, |form| form.make(heap));
            let reach = |own| Form::of(heap, own).map(|form| form.reach(catalog));
            let Some(reach) = reach(x).zip(reach(y)).and_then(|(x, y)| operator.reach(x, y)) else {
                return Ok(None);
            };
            let simple = match [x, y].map(|own| Column::of(heap, catalog, own)) {
                [Some(x), Some(y)] => Column::combined(operator, [x, y], catalog, budget)?,
                _ => None,
            };
            result = simple.or(Some(Form::Combined(operator, [x, y], reach)));
        }
        Ok(result)
    }

    /// Tries a primitive on each value of the one free number that its operands depend on.
    fn tabulate(&mut self, attempt: &Attempt) -> Result<Result<Stop>> {
        let (heap, (catalog, budget)) = (&self.vm.rt.heap, self.known.catalog());
        let (mut columns, mut only) = (SmallVec::<[(usize, Column); 2]>::new(), None);
        for (place, &operand) in attempt.operands.iter().enumerate().rev() {
            if !heap.is_unread_number(operand) {
                continue;
            }
            let column = Column::of(heap, catalog, operand);
            match (column, column.and_then(Column::free)) {
                (Some(column), Some(free)) if *only.get_or_insert(free) == free => {
                    columns.push((place, column))
                }
                (_, free) => return Ok(self.read_and_retry(attempt, operand, free.is_some())),
            }
        }
        let Some((free, spread)) = only else {
            return Ok(self.read_and_retry(attempt, attempt.wanted, true));
        };
        let (spread, mut operands) = (catalog.spread(spread).clone(), attempt.operands.clone());
        budget.spend(spread.items.len())?;
        let mut results = Vec::with_capacity(spread.items.len());
        for value in spread.items.iter().map(|(value, _)| *value as i64) {
            for &(place, column) in &columns {
                operands[place] = Word::int(column.at(catalog, value));
            }
            results.push((value, self.vm.perform(attempt.action, &operands).ok()));
        }
        if let Some(same) =
            results[0].1.filter(|&first| results.iter().all(|own| own.1 == Some(first)))
        {
            return Ok(self.vm.finish(attempt, Ok(same)));
        }
        let mapped = |code: &dyn Fn(Word) -> Option<i64>| {
            results
                .iter()
                .map(|&(value, result)| Some((value, code(result?)?)))
                .collect::<Option<_>>()
        };
        if let Some(mapping) = mapped(&|result| result.as_int().filter(|n| n.abs() < LARGEST)) {
            let form = Form::mapping(free, mapping, catalog, budget)?;
            return Ok(self.give_number(attempt, form));
        }
        let truths = [Word::FALSE, Word::TRUE];
        if let Some(mapping) = mapped(&|result| (0..2).find(|&at| truths[at as usize] == result)) {
            let form = Form::mapping(free, mapping, catalog, budget)?;
            return Ok(self.test(attempt, form));
        }
        // Values that give the same thing stay together, and one that fails is on its own.
        let mut firsts = foldhash::HashMap::default();
        let part = |(at, &(value, result)): (i64, &(i64, Option<Word>))| {
            (value, result.map_or(at, |result| *firsts.entry(result).or_insert(at)))
        };
        let parts = Form::mapping(free, (0..).zip(&results).map(part).collect(), catalog, budget)?;
        let parts = parts.make(&mut self.vm.rt.heap);
        Ok(self.read_and_retry(attempt, parts, true))
    }
}
