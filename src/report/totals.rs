//! The chance of exactly, at least or at most any total, whether or not a roll can give it.

use std::cmp::Ordering;

use super::bins::{Series, are_numeric};
use super::figures::cumulative;
use super::view::Chart;
use crate::base::sorting::Arrange;
use crate::scheme::value::Value;

/// Which chance of a total is meant. Each is its place in what [`cumulative`] gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Exactly,
    AtLeast,
    AtMost,
}

impl Reach {
    pub fn of(chart: Chart) -> Reach {
        match chart {
            Chart::AtLeast => Reach::AtLeast,
            Chart::AtMost => Reach::AtMost,
            _ => Reach::Exactly,
        }
    }

    pub fn name(self) -> &'static str {
        ["exactly", "at least", "at most"][self as usize]
    }
}

/// The results of a series that gives only numbers.
pub(super) struct Totals<'a> {
    /// Ascending.
    pub all: Vec<&'a Value>,
    pub sums: Vec<[f64; 3]>,
}

/// By size alone, since `Value`'s own order puts 3 before 3.0.
fn by_size(a: &Value, b: &Value) -> Ordering {
    let sizes = a.as_number().zip(b.as_number()).and_then(|(a, b)| a.compare(&b));
    sizes.unwrap_or_else(|| a.cmp(b))
}

impl<'a> Totals<'a> {
    /// Those of each series, unless some result is no number.
    pub fn of(all: &[Series<'a>]) -> Option<Vec<Totals<'a>>> {
        let own = |series: &Series<'a>| {
            let (all, chances): (Vec<_>, Vec<_>) = series.outcomes.iter().copied().unzip();
            Totals { all, sums: cumulative(&chances) }
        };
        are_numeric(all).then(|| all.iter().map(own).collect())
    }

    /// The chance at any number that lies between two totals, of which this is the place of the second.
    pub fn between(&self, next: usize, reach: Reach) -> f64 {
        match reach {
            Reach::Exactly => 0.0,
            Reach::AtLeast => self.sums.get(next).map_or(0.0, |own| own[1]),
            Reach::AtMost => self.sums[..next].last().map_or(0.0, |own| own[2]),
        }
    }

    pub fn chance(&self, total: &Value, reach: Reach) -> f64 {
        let below = self.all.partition_point(|own| by_size(own, total).is_lt());
        let equal = self.all[below..].iter().take_while(|own| by_size(own, total).is_eq()).count();
        match reach {
            Reach::Exactly => self.sums[below..][..equal].iter().fold(0.0, |p, own| p + own[0]),
            Reach::AtLeast => self.between(below, reach),
            Reach::AtMost => self.between(below + equal, reach),
        }
    }
}

/// Each of these totals once, ascending. If they are whole and span at most `room(their count)`, the gaps are filled.
pub(super) fn merged(mut all: Vec<&Value>, room: fn(usize) -> usize) -> Vec<Value> {
    all.arrange_by(Ord::cmp);
    all.dedup_by(|a, b| by_size(a, b).is_eq());
    let whole = |end: Option<&&Value>| end?.as_i64();
    match whole(all.first()).zip(whole(all.last())) {
        Some((low, high))
            if high.abs_diff(low) < room(all.len()) as u64
                && all.iter().all(|total| total.is_integer()) =>
        {
            (low..=high).map(Value::from).collect()
        }
        _ => all.into_iter().cloned().collect(),
    }
}
