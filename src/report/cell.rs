//! One figure of a table, which each format writes in its own way.

use super::figures::{bare, decimal, fitted, percent};
use crate::scheme::value::Value;

#[derive(Clone)]
pub(super) enum Cell {
    Empty,
    Number(f64),
    Chance(f64),
    Value(Value),
}

impl Cell {
    pub fn of_number(number: Option<f64>) -> Cell {
        number.map_or(Cell::Empty, Cell::Number)
    }

    pub fn of_value(value: Option<&Value>) -> Cell {
        value.cloned().map_or(Cell::Empty, Cell::Value)
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Cell::Empty => None,
            Cell::Number(number) | Cell::Chance(number) => Some(*number),
            Cell::Value(value) => value.as_f64(),
        }
    }

    pub fn shown(&self) -> String {
        match self {
            Cell::Empty => String::new(),
            Cell::Number(number) => decimal(*number),
            Cell::Chance(p) => percent(*p),
            Cell::Value(value) => fitted(&bare(value), 20),
        }
    }
}

/// Its number and how it is shown.
#[cfg(feature = "serde")]
impl serde::Serialize for Cell {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        (self.number(), self.shown()).serialize(out)
    }
}
