//! The forms that an unread number takes in a heap.
//!
//! Each [`Free`](Form::Free) number is independent of every other. The rest are functions of those, so two places
//! that hold one number, or numbers made from it, always agree.

use super::catalog::{Amount, Catalog, LARGEST, Mapping, Operator, look_up};
use crate::base::error::Result;
use crate::odds::exact::arithmetic::budget::Budget;
use crate::scheme::heap::Heap;
use crate::scheme::word::{Class, Word};

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Sure(i64),
    /// It has the spread of this number.
    Free(u32),
    /// What the mapping of this number makes of a free number, or of what that has turned out to be.
    Mapped(u32, Word),
    /// An operator on two numbers of any form, and how far from 0 that can be.
    Combined(Operator, [Word; 2], i64),
}

const PLAIN: [Operator; 5] =
    [Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Min, Operator::Max];

impl Form {
    /// The form of an unread number, or of an integer that could be one.
    #[inline]
    pub fn of(heap: &Heap, value: Word) -> Option<Form> {
        if let Some(n) = value.as_int() {
            return (n.abs() < LARGEST).then_some(Form::Sure(n));
        }
        let &[first, x, y] = heap.fields(value, Class::Unread)? else { return None };
        let first = first.as_int()?;
        Some(match (x, y) {
            (Word::FALSE, _) => Form::Free(first as u32),
            (x, Word::FALSE) => Form::Mapped(first as u32, x),
            (x, y) => {
                let test = Operator::Test(first as u8 & 15);
                Form::Combined(*PLAIN.get(first as usize & 31).unwrap_or(&test), [x, y], first >> 5)
            }
        })
    }

    pub fn is_combined(heap: &Heap, value: Word) -> bool {
        matches!(Form::of(heap, value), Some(Form::Combined(..)))
    }

    fn fields(self) -> [Word; 3] {
        match self {
            Form::Sure(n) => [Word::int(n), Word::FALSE, Word::FALSE],
            Form::Free(spread) => [Word::int(spread.into()), Word::FALSE, Word::FALSE],
            Form::Mapped(mapping, of) => [Word::int(mapping.into()), of, Word::FALSE],
            Form::Combined(operator, [x, y], reach) => {
                let code = match operator {
                    Operator::Test(mask) => 16 | i64::from(mask),
                    _ => PLAIN.iter().position(|&own| own == operator).unwrap_or(0) as i64,
                };
                [Word::int(reach << 5 | code), x, y]
            }
        }
    }

    /// A new value of this form.
    pub fn make(self, heap: &mut Heap) -> Word {
        if let Form::Sure(n) = self { Word::int(n) } else { heap.unread(&self.fields()) }
    }

    /// Makes this, which is not sure, the form of an unread number.
    pub fn overwrite(self, heap: &mut Heap, unread: Word) {
        (1..).zip(self.fields()).for_each(|(at, field)| heap.set_word(unread, at, field));
    }

    /// How far from 0 it can be.
    pub fn reach(self, catalog: &Catalog) -> i64 {
        match self {
            Form::Sure(n) => n.abs(),
            Form::Free(spread) => {
                let spread = catalog.spread(spread);
                spread.least().abs().max(spread.most().abs()) as i64
            }
            Form::Mapped(mapping, _) => catalog.reach_of_mapping(mapping),
            Form::Combined(.., reach) => reach,
        }
    }

    /// The form of a function of a free number.
    pub fn mapping(
        free: Word,
        mapping: Mapping,
        catalog: &mut Catalog,
        budget: &mut Budget,
    ) -> Result<Form> {
        Ok(match mapping.iter().all(|(_, result)| *result == mapping[0].1) {
            true => Form::Sure(mapping[0].1),
            false => Form::Mapped(catalog.number_mapping(mapping, budget)?, free),
        })
    }
}

impl From<Amount> for Form {
    fn from(amount: Amount) -> Form {
        match amount {
            Amount::Sure(n) => Form::Sure(n),
            Amount::Spread(spread) => Form::Free(spread),
        }
    }
}

/// A number as a function of no more than one free number.
#[derive(Clone, Copy)]
pub(crate) enum Column {
    Sure(i64),
    Of { free: Word, spread: u32, mapping: Option<u32> },
}

impl Column {
    pub fn of(heap: &Heap, catalog: &Catalog, value: Word) -> Option<Column> {
        Some(match Form::of(heap, value)? {
            Form::Sure(n) => Column::Sure(n),
            Form::Free(spread) => Column::Of { free: value, spread, mapping: None },
            Form::Mapped(mapping, free) => match Form::of(heap, free)? {
                Form::Free(spread) => Column::Of { free, spread, mapping: Some(mapping) },
                _ => Column::Sure(look_up(catalog.mapping(mapping), free.as_int()?)),
            },
            Form::Combined(..) => return None,
        })
    }

    /// Its free number, and the spread of that.
    pub fn free(self) -> Option<(Word, u32)> {
        if let Column::Of { free, spread, .. } = self { Some((free, spread)) } else { None }
    }

    /// What it is if its free number has this value.
    #[inline]
    pub fn at(self, catalog: &Catalog, value: i64) -> i64 {
        match self {
            Column::Sure(n) => n,
            Column::Of { mapping: None, .. } => value,
            Column::Of { mapping: Some(mapping), .. } => look_up(catalog.mapping(mapping), value),
        }
    }

    /// What an operator makes of two, unless they depend on different free numbers.
    pub fn combined(
        operator: Operator,
        [x, y]: [Column; 2],
        catalog: &mut Catalog,
        budget: &mut Budget,
    ) -> Result<Option<Form>> {
        let result = |value| operator.of(x.at(catalog, value), y.at(catalog, value));
        let (free, spread) = match (x.free(), y.free()) {
            (None, None) => return Ok(Some(Form::Sure(result(0)))),
            (Some(ours), Some(theirs)) if ours != theirs => return Ok(None),
            (Some(only), _) | (_, Some(only)) => only,
        };
        let operand = |own| match own {
            Column::Sure(n) => Err(n),
            Column::Of { mapping, .. } => Ok(mapping),
        };
        let key = (operator, spread, [x, y].map(operand));
        if let Some(&mapping) = catalog.operations.get(&key) {
            return Ok(Some(Form::Mapped(mapping, free)));
        }
        let values = catalog.spread(spread).items.iter().map(|(value, _)| *value as i64);
        budget.spend(values.len() / 4)?;
        let mapping = values.map(|value| (value, result(value))).collect();
        let form = Form::mapping(free, mapping, catalog, budget)?;
        if let Form::Mapped(mapping, _) = form {
            budget.hold_to_the_end(64)?;
            catalog.operations.insert(key, mapping);
        }
        Ok(Some(form))
    }
}
