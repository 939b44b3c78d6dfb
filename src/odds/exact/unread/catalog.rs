//! The distributions of unread numbers, and what arithmetic and reading make of them. A heap holds only their numbers.

use std::rc::Rc;

use dashu_int::UBig;
use dashu_int::ops::Gcd;
use foldhash::HashMap;

use crate::base::error::Result;
use crate::odds::exact::arithmetic::budget::{Budget, words};
use crate::odds::exact::arithmetic::numbering::Numbering;
use crate::odds::exact::arithmetic::sums::{combine, convolve};
use crate::odds::exact::arithmetic::weights::{Totals, Weights, lcm};
use crate::scheme::code::{EQUAL, GREATER, LESS};

/// An unread number is nearer to 0 than this, so that no arithmetic on it can fail.
pub(crate) const LARGEST: i64 = 1 << 56;

/// A whole number that depends on nothing else in a run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Amount {
    Sure(i64),
    /// A distribution of two or more values, with nothing unresolved.
    Spread(u32),
}

/// What each value of a number leads to, by ascending value.
pub(crate) type Mapping = Vec<(i64, i64)>;

pub(crate) fn look_up(mapping: &Mapping, value: i64) -> i64 {
    mapping[mapping.partition_point(|(own, _)| *own < value)].1
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Min,
    Max,
    /// 1 if the outcome of comparing them is in this mask, and 0 if not.
    Test(u8),
}

impl Operator {
    pub fn named(name: &str) -> Option<Operator> {
        Some(match name {
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            "*" => Operator::Multiply,
            "min" => Operator::Min,
            "max" => Operator::Max,
            "=" | "eq?" | "eqv?" | "equal?" => Operator::Test(EQUAL),
            "<" => Operator::Test(LESS),
            ">" => Operator::Test(GREATER),
            "<=" => Operator::Test(LESS | EQUAL),
            ">=" => Operator::Test(GREATER | EQUAL),
            _ => return None,
        })
    }

    #[inline]
    pub fn of(self, x: i64, y: i64) -> i64 {
        match self {
            Operator::Add => x + y,
            Operator::Subtract => x - y,
            Operator::Multiply => x * y,
            Operator::Min => x.min(y),
            Operator::Max => x.max(y),
            Operator::Test(mask) => i64::from(mask >> (u8::from(x >= y) + u8::from(x > y)) & 1),
        }
    }

    /// How far from 0 its result can be, given that of its operands, unless that is too far.
    pub fn reach(self, x: i64, y: i64) -> Option<i64> {
        let reach = match self {
            Operator::Add | Operator::Subtract => x.checked_add(y),
            Operator::Multiply => x.checked_mul(y),
            Operator::Min | Operator::Max => Some(x.max(y)),
            Operator::Test(_) => Some(1),
        };
        reach.filter(|&reach| reach < LARGEST)
    }
}

/// A free number itself or a mapping of it, or else a constant.
type Operand = std::result::Result<Option<u32>, i64>;

/// What is left of a number after each thing that can be read from it.
type Readings = Rc<Weights<Amount>>;

#[derive(Default)]
pub(crate) struct Catalog {
    spreads: Numbering<Totals>,
    sources: HashMap<u32, u32>,
    mappings: Numbering<Mapping>,
    /// For each mapping, how far from 0 its results go.
    reaches: Vec<i64>,
    /// The mapping that an operator makes of two operands that depend on one spread.
    pub operations: HashMap<(Operator, u32, [Operand; 2]), u32>,
    mapped: HashMap<(u32, u32), Amount>,
    combined: HashMap<(Operator, u32, u32), Amount>,
    readings: HashMap<(u32, Option<u32>), Readings>,
}

impl Catalog {
    pub fn spread(&self, number: u32) -> &Rc<Totals> {
        &self.spreads.all[number as usize]
    }

    /// Spreads are numbered in the order that they are made.
    pub fn next_spread(&self) -> u32 {
        self.spreads.all.len() as u32
    }

    /// The spread that this one was first found as a part of, however many times over; or else itself.
    pub fn source(&self, spread: u32) -> u32 {
        self.sources.get(&spread).copied().unwrap_or(spread)
    }

    pub fn mapping(&self, number: u32) -> &Rc<Mapping> {
        &self.mappings.all[number as usize]
    }

    pub fn number_mapping(&mut self, mapping: Mapping, budget: &mut Budget) -> Result<u32> {
        budget.spend(2 + mapping.len() / 4)?;
        let reach = mapping.iter().fold(0, |reach, (_, result)| result.abs().max(reach));
        let number = self.mappings.number_to_the_end(mapping, |own| 16 * own.len(), budget)?;
        self.reaches.resize(self.mappings.all.len(), reach);
        Ok(number)
    }

    pub fn reach_of_mapping(&self, number: u32) -> i64 {
        self.reaches[number as usize]
    }

    /// The amount that has these weights, whatever their total.
    pub fn amount(&mut self, mut totals: Totals, budget: &mut Budget) -> Result<Amount> {
        if let [(only, _)] = totals.items[..] {
            return Ok(Amount::Sure(only as i64));
        }
        totals.total = totals.sum();
        let size = words(&totals.total);
        budget.multiply(4, size, size)?;
        budget.multiply(totals.items.len(), size, 1)?;
        self.spreads.number_to_the_end(totals.reduced(), Totals::bytes, budget).map(Amount::Spread)
    }

    pub fn mapped(&mut self, spread: u32, mapping: u32, budget: &mut Budget) -> Result<Amount> {
        if let Some(&known) = self.mapped.get(&(spread, mapping)) {
            return Ok(known);
        }
        let table = self.mapping(mapping);
        let totals = self.spread(spread).relabelled(|value| look_up(table, value as i64).into());
        let amount = self.amount(totals, budget)?;
        budget.hold_to_the_end(32)?;
        Ok(*self.mapped.entry((spread, mapping)).or_insert(amount))
    }

    /// What an operator makes of two numbers that are independent.
    pub fn combined(
        &mut self,
        key @ (operator, x, y): (Operator, u32, u32),
        budget: &mut Budget,
    ) -> Result<Amount> {
        if let Some(&known) = self.combined.get(&key) {
            return Ok(known);
        }
        let (x, y) = (self.spread(x), self.spread(y));
        let totals = match operator {
            Operator::Add => convolve(x, y, budget),
            Operator::Subtract => convolve(x, &y.relabelled(|value| -value), budget),
            Operator::Multiply => combine(x, y, &|x, y| x * y, budget),
            _ => by_order(operator, x, y, budget),
        }?;
        let amount = self.amount(totals, budget)?;
        budget.hold_to_the_end(32)?;
        Ok(*self.combined.entry(key).or_insert(amount))
    }

    /// The readings of a number itself, or of what a mapping makes of it.
    pub fn readings(
        &mut self,
        key @ (spread, mapping): (u32, Option<u32>),
        budget: &mut Budget,
    ) -> Result<Readings> {
        if let Some(known) = self.readings.get(&key) {
            return Ok(known.clone());
        }
        let (all, mapping) = (self.spread(spread).clone(), mapping.map(|own| self.mapping(own)));
        let read = |value: i128| mapping.map_or(value as i64, |own| look_up(own, value as i64));
        budget.multiply(2 * all.items.len(), words(&all.total), 1)?;
        let mut sorted: Vec<_> = all.items.iter().map(|item| (read(item.0), item)).collect();
        sorted.sort_unstable_by_key(|(read, item)| (*read, item.0));
        let mut items = Vec::new();
        for same in sorted.chunk_by(|a, b| a.0 == b.0) {
            let part = same.iter().map(|(_, item)| (*item).clone()).collect();
            let part = Totals { items: part, total: UBig::ONE };
            let weight = part.sum();
            let (next, amount) = (self.next_spread(), self.amount(part, budget)?);
            self.sources
                .extend((amount == Amount::Spread(next)).then_some((next, self.source(spread))));
            items.push((amount, weight));
        }
        let readings = Weights { items, total: all.total.clone() }.reduced();
        budget.hold_to_the_end(64 + readings.bytes())?;
        Ok(self.readings.entry(key).or_insert(Rc::new(readings)).clone())
    }

    pub fn least(&self, amount: Amount) -> i64 {
        match amount {
            Amount::Sure(value) => value,
            Amount::Spread(spread) => self.spread(spread).least() as i64,
        }
    }

    /// A mapping that tells apart all that one does, and within one part of that, all that another does or else every value.
    pub fn refined(
        &mut self,
        coarse: u32,
        (part, fine): (u32, Option<u32>),
        is_whole: bool,
        budget: &mut Budget,
    ) -> Result<u32> {
        let (part, fine) = (&self.spread(part).items, fine.filter(|_| !is_whole));
        let mut firsts = HashMap::default();
        let refined = |&(value, class): &(i64, i64)| {
            let is_inside = part.binary_search_by_key(&value.into(), |own| own.0).is_ok();
            let inner =
                is_inside.then(|| fine.map_or(value, |own| look_up(self.mapping(own), value)));
            (value, *firsts.entry((class, inner)).or_insert(value))
        };
        let mapping: Mapping = self.mapping(coarse).iter().map(refined).collect();
        budget.spend(2 * mapping.len())?;
        self.number_mapping(mapping, budget)
    }

    /// The weights of the values of some amounts, each with a weight of its own. Their total is that of those.
    pub fn mixture(&self, parts: Vec<(Amount, UBig)>, budget: &mut Budget) -> Result<Totals> {
        let (mut common, mut scaled, mut sum) = (UBig::ONE, Vec::new(), UBig::ZERO);
        for (amount, weight) in parts {
            sum += &weight;
            let Amount::Spread(spread) = amount else {
                scaled.push((amount, weight, UBig::ONE));
                continue;
            };
            // The chance of having come to a part of a number mostly cancels that part's total.
            let total = &self.spread(spread).total;
            budget.multiply(8, words(&weight), words(total))?;
            let shared = total.gcd(&weight);
            let bottom = total / &shared;
            common = lcm(&common, &bottom);
            scaled.push((amount, weight / shared, bottom));
        }
        let (mut all, mut merged) = (Totals { items: Vec::new(), total: sum * &common }, 0);
        for (amount, weight, bottom) in scaled {
            let scale = weight * (&common / bottom);
            match amount {
                Amount::Sure(value) => all.items.push((value.into(), scale)),
                Amount::Spread(spread) => {
                    let Totals { items, total } = &**self.spread(spread);
                    budget.multiply(2 * items.len(), words(&scale), words(total))?;
                    budget.fit(all.items.len() + items.len(), words(&all.total))?;
                    all.items.extend(items.iter().map(|(value, own)| (*value, own * &scale)));
                }
            }
            if all.items.len() > 4096 + 2 * merged {
                all = Totals::of(all.items, all.total);
                merged = all.items.len();
            }
        }
        Ok(Totals::of(all.items, all.total))
    }
}

/// An operator whose result depends only on one operand and on which is the larger, in one pass over each.
fn by_order(operator: Operator, x: &Totals, y: &Totals, budget: &mut Budget) -> Result<Totals> {
    budget.multiply(3 * (x.items.len() + y.items.len()), words(&x.total), words(&y.total))?;
    let mut items = Vec::new();
    let mut add =
        |a: i128, b: i128, weight| items.push((operator.of(a as i64, b as i64).into(), weight));
    // Each pair is counted under the operand that is its result.
    let beyond = if operator == Operator::Min { 1 } else { -1 };
    for (ours, theirs, is_first) in [(x, y, true), (y, x, false)] {
        let (mut below, mut rest) = (UBig::ZERO, theirs.items.iter().peekable());
        for (value, weight) in &ours.items {
            while let Some((_, lower)) = rest.next_if(|(other, _)| other < value) {
                below += lower;
            }
            let equal = rest.peek().filter(|(other, _)| other == value);
            let equal = &equal.map_or(UBig::ZERO, |(_, equal)| equal.clone());
            let passed = if beyond < 0 {
                weight * &below
            } else {
                weight * (&theirs.total - &below - equal)
            };
            if is_first {
                add(*value, *value, weight * equal);
                add(*value, value + beyond, passed);
            } else {
                add(value + beyond, *value, passed);
            }
        }
    }
    Ok(Totals::of(items, &x.total * &y.total))
}
