//! Giving the unread numbers of a paused run their simplest forms, so that runs which are alike become equal.
//!
//! What only one place holds has no ties to the rest of the run, so arithmetic on it is arithmetic on its distribution.

use smallvec::SmallVec;

use super::catalog::{Catalog, Operator};
use super::form::{Column, Form};
use crate::base::error::Result;
use crate::language::drive::Machine;
use crate::odds::exact::arithmetic::budget::Budget;
use crate::scheme::heap::Heap;
use crate::scheme::vm::census::Census;
use crate::scheme::word::Word;

/// Settles a run, which also holds `value`, and gives what that has become. The census is then of the settled run.
pub(crate) fn settle(
    vm: &mut Machine,
    value: Word,
    census: &mut Census,
    catalog: &mut Catalog,
    budget: &mut Budget,
) -> Result<Word> {
    vm.kept.push(value);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        vm.take_census(census);
        budget.spend(2 + census.numbers.len())?;
        // Whether one that could not be made simpler has been passed, which may be made of a later one.
        let mut is_stuck = false;
        // An operand mostly comes after what is made of it.
        for place in (0..census.numbers.len()).rev() {
            let unread = census.numbers[place].0;
            let Some(form) = simpler(&vm.rt.heap, unread, census, catalog, budget)? else {
                is_stuck |= !matches!(Form::of(&vm.rt.heap, unread), Some(Form::Free(_)));
                continue;
            };
            // Folding in what only it held leaves the census true.
            let operands = match Form::of(&vm.rt.heap, unread) {
                Some(Form::Combined(_, operands, _)) => operands,
                Some(Form::Mapped(_, free)) => [free, Word::ZERO],
                _ => [Word::ZERO; 2],
            };
            let is_own =
                |&own: &Word| !own.is_pointer() || untied(&vm.rt.heap, census, own).is_some();
            match form {
                Form::Free(_) if operands.iter().all(is_own) => {
                    operands
                        .into_iter()
                        .filter(|own| own.is_pointer())
                        .for_each(|own| census.release(own));
                    has_changed |= is_stuck;
                }
                Form::Mapped(_, free) => {
                    census.add_holder(free);
                    has_changed = true;
                }
                _ => has_changed = true,
            }
            give_form(vm, unread, form);
        }
        census.forget_released();
    }
    Ok(vm.kept.pop().unwrap_or(value))
}

pub(crate) fn give_form(vm: &mut Machine, unread: Word, form: Form) {
    match form {
        Form::Sure(n) => vm.replace(unread, Word::int(n)),
        _ => form.overwrite(&mut vm.rt.heap, unread),
    }
}

/// The spread of a free number that only one place holds.
pub(crate) fn untied(heap: &Heap, census: &Census, value: Word) -> Option<u32> {
    match Form::of(heap, value)? {
        Form::Free(spread) if census.holders(value) == 1 => Some(spread),
        _ => None,
    }
}

fn simpler(
    heap: &Heap,
    unread: Word,
    census: &Census,
    catalog: &mut Catalog,
    budget: &mut Budget,
) -> Result<Option<Form>> {
    let (form, untied) = (Form::of(heap, unread), |value| untied(heap, census, value));
    let (operator, operands) = match form {
        Some(Form::Combined(operator, operands, _)) => (operator, operands),
        Some(Form::Mapped(mapping, free)) => {
            if let Some(spread) = untied(free) {
                return Ok(Some(catalog.mapped(spread, mapping, budget)?.into()));
            }
            // A mapping keeps no value that its number can no longer have.
            if let Some(Form::Free(spread)) = Form::of(heap, free)
                && catalog.spread(spread).items.len() == catalog.mapping(mapping).len()
            {
                return Ok(None);
            }
            (Operator::Add, [unread, Word::ZERO])
        }
        _ => return Ok(None),
    };
    if let [Some(x), Some(y)] = operands.map(untied) {
        return Ok(Some(catalog.combined((operator, x, y), budget)?.into()));
    }
    let [Some(x), Some(y)] = operands.map(|operand| Column::of(heap, catalog, operand)) else {
        return Ok(None);
    };
    let form = Column::combined(operator, [x, y], catalog, budget)?;
    if let Some(Form::Mapped(mapping, free)) = form
        && let Some(spread) = untied(free).filter(|_| operands.contains(&free))
    {
        return Ok(Some(catalog.mapped(spread, mapping, budget)?.into()));
    }
    Ok(form)
}

/// What to read so that a number of a settled run becomes simpler: itself, unless it is combined from others.
pub(crate) fn first_to_read(
    heap: &Heap,
    census: &Census,
    catalog: &Catalog,
    mut value: Word,
) -> Word {
    // What is to be combined with the part in hand, the nearest last.
    let mut others = SmallVec::<[Word; 8]>::new();
    while let Some(Form::Combined(_, operands, _)) = Form::of(heap, value) {
        if let Some(inner) = operands.iter().position(|&own| Form::is_combined(heap, own)) {
            others.extend(Some(operands[1 - inner]).filter(|own| own.is_pointer()));
            value = operands[inner];
            continue;
        }
        // What is left unread can then be combined with a function of the same roll. A roll that a variable holds is
        // likely to be used again, as a target is against each item of a list.
        let cost = |&operand: &Word| {
            let is_item = census.numbers.contains(&(operand, true));
            let free = Column::of(heap, catalog, operand).and_then(Column::free);
            let values = free.map(|(_, spread)| catalog.spread(spread).items.len());
            let is_used = |&other: &Word| free.is_some_and(|own| is_made_from(heap, other, own.0));
            let is_next = others.last().is_some_and(is_used);
            (values.is_none(), untied(heap, census, operand).is_some(), is_next, is_item, values)
        };
        value = operands.into_iter().min_by_key(cost).unwrap_or(value);
    }
    value
}

/// Whether a number is another, or is made from it in a few steps.
pub(crate) fn is_made_from(heap: &Heap, number: Word, part: Word) -> bool {
    let mut pending = SmallVec::<[Word; 8]>::from_elem(number, 1);
    let parts = std::iter::from_fn(|| {
        pending.pop().inspect(|&own| match Form::of(heap, own) {
            Some(Form::Combined(_, operands, _)) => pending.extend(operands),
            Some(Form::Mapped(_, free)) => pending.push(free),
            _ => {}
        })
    });
    parts.take(16).any(|own| own == part)
}
