//! Results that have fields, or are lists of one length: the distribution of each part, and a grid of pairs.

use std::collections::BTreeMap;

use super::bins::Series;
use super::cell::Cell;
use super::distribution::Distribution;
use super::figures::label;
use super::order::Order;
use crate::base::sorting::Arrange;
use crate::scheme::syntax::Kind;
use crate::scheme::value::Value;

/// A longer list is a sequence of dice, not a record.
const PLACES: usize = 12;
/// The most fields that each get a distribution unasked.
pub(crate) const FIELDS: usize = 32;
/// The most parts that are correlated with each other.
const CORRELATED: usize = 6;
/// The most rows, and the most columns, in a grid of pairs.
const GRID: usize = 24;

/// What stands at one place of a roll's lists, or in one of its fields.
pub(crate) struct Place {
    /// From 1.
    number: usize,
    pub(super) field: Option<String>,
    /// Ascending, numbers first.
    pub outcomes: Vec<(Value, f64)>,
}

/// A figure for each of some rows and columns.
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub(super) struct Grid {
    pub title: String,
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    pub cells: Vec<Vec<Cell>>,
}

/// The items of a list, a vector or a pair, the parts of a result with fields, and none for anything else.
pub(super) fn items(result: &Value) -> Vec<Value> {
    match &result.datum().kind {
        _ if result.as_fields().is_some() => result.fields().map(|(_, part)| part).collect(),
        Kind::List(items) | Kind::Dotted(items) | Kind::Vector(items) => {
            items.iter().cloned().map(Value::of).collect()
        }
        _ => Vec::new(),
    }
}

impl Place {
    /// Its fields, or else its places.
    pub(super) fn all(one: &Distribution) -> Vec<Place> {
        let names = one.basis.field_names();
        if names.is_empty() {
            return Place::of_lists(one);
        }
        let field = |(number, name): (usize, &str)| {
            let basis = one.basis.field(name);
            let outcomes = basis.outcomes().map(|(part, share)| (part.clone(), share.p()));
            Place { number, field: Some(name.to_owned()), outcomes: outcomes.collect() }
        };
        (1..).zip(names).take(FIELDS).map(field).collect()
    }

    /// None, unless every result is a list of the same length.
    pub fn of_lists(one: &Distribution) -> Vec<Place> {
        let length = one.outcomes().next().map_or(0, |(first, _)| items(first).len());
        if !(2..=PLACES).contains(&length) {
            return Vec::new();
        }
        let mut places = vec![BTreeMap::<Value, f64>::new(); length];
        for (result, p) in one.chances() {
            let items = items(result);
            if items.len() != length || result.as_fields().is_some() {
                return Vec::new();
            }
            for (place, item) in places.iter_mut().zip(items) {
                *place.entry(item).or_default() += p;
            }
        }
        let place = |(number, chances): (usize, BTreeMap<Value, f64>)| Place {
            number,
            field: None,
            outcomes: chances.into_iter().map(|(item, p)| (item, p.min(1.0))).collect(),
        };
        (1..).zip(places).map(place).collect()
    }

    /// The name of its field, or its number.
    pub(super) fn key(&self) -> String {
        self.field.clone().unwrap_or_else(|| self.number.to_string())
    }

    pub(super) fn title(&self) -> String {
        self.field.clone().unwrap_or_else(|| format!("place {}", self.number))
    }

    /// The chance that it is true, if it is always true or false.
    pub(super) fn truth(&self) -> Option<f64> {
        let share = |(item, p): &(Value, f64)| Some(if item.as_bool()? { *p } else { 0.0 });
        self.outcomes.iter().map(share).sum()
    }

    pub fn mean(&self) -> Option<f64> {
        let weighted = self.outcomes.iter().map(|(item, p)| Some(item.as_f64()? * p));
        let all: f64 = self.outcomes.iter().map(|(_, p)| p).sum();
        Some(weighted.sum::<Option<f64>>()? / all)
    }
}

impl Distribution {
    /// Pearson's correlation of each two of its first fields, or of the places of its lists, with their names or numbers.
    /// True counts as 1 and false as 0. A part that never varies, or is not always a number or a truth, has none.
    pub fn correlations(&self) -> Vec<([String; 2], f64)> {
        let column = |place: &Place| {
            let number = |(result, _): (&Value, f64)| {
                let part = match &place.field {
                    Some(name) => result.field(name)?,
                    None => items(result).swap_remove(place.number - 1),
                };
                part.as_f64().or_else(|| part.as_bool().map(f64::from))
            };
            let numbers = self.chances().map(number).collect::<Option<Vec<f64>>>()?;
            let shares = || self.chances().map(|(_, p)| p);
            let mean = numbers.iter().zip(shares()).map(|(x, p)| x * p).sum::<f64>()
                / shares().sum::<f64>();
            // Scaled so that the product of two columns is their correlation.
            let gaps: Vec<f64> =
                numbers.iter().zip(shares()).map(|(x, p)| (x - mean) * p.sqrt()).collect();
            let size = gaps.iter().map(|gap| gap * gap).sum::<f64>().sqrt();
            (place.outcomes.len() > 1 && size.is_normal()).then(|| (place.key(), gaps, size))
        };
        let columns: Vec<_> = Place::all(self).iter().filter_map(column).take(CORRELATED).collect();
        let mut all = Vec::new();
        for (at, (first, ours, x)) in columns.iter().enumerate() {
            for (second, theirs, y) in &columns[at + 1..] {
                let r = ours.iter().zip(theirs).map(|(a, b)| a / x * (b / y)).sum::<f64>();
                // What is left of 0 by rounding would have a sign that means nothing.
                all.push((
                    [first.clone(), second.clone()],
                    if r.abs() < 1e-12 { 0.0 } else { r.clamp(-1.0, 1.0) },
                ));
            }
        }
        all
    }
}

impl<'a> From<&'a Place> for Series<'a> {
    fn from(place: &'a Place) -> Series<'a> {
        let outcomes = place.outcomes.iter().map(|(item, p)| (item, *p)).collect();
        Series { title: place.title(), outcomes, rows: None }
    }
}

impl Grid {
    pub fn of_pairs(one: &Distribution, order: &Order) -> Option<Grid> {
        let places: [Place; 2] = Place::of_lists(one).try_into().ok()?;
        let [rows, columns] = places.map(|place| {
            let mut items: Vec<Value> = place.outcomes.into_iter().map(|(item, _)| item).collect();
            items.arrange_by_key(|item| order.rank(item));
            items
        });
        if rows.len().max(columns.len()) > GRID {
            return None;
        }
        let mut cells = vec![vec![Cell::Empty; columns.len()]; rows.len()];
        for (result, p) in one.chances() {
            let pair = items(result);
            let row = rows.iter().position(|item| *item == pair[0])?;
            let cell = &mut cells[row][columns.iter().position(|item| *item == pair[1])?];
            *cell = Cell::Chance(p + cell.number().unwrap_or(0.0));
        }
        Some(Grid {
            title: "Each pair, with place 1 down the side and place 2 across:".to_owned(),
            rows: rows.iter().map(label).collect(),
            columns: columns.iter().map(label).collect(),
            cells,
        })
    }
}
