//! What to show of a report.

use std::str::FromStr;

use super::chance::Chance;
use super::distribution::Distribution;
use super::figures::bare;
use crate::base::error::{Error, Result};
use crate::base::text::excerpt;
use crate::scheme::value::Value;

/// What an SVG chart shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Chart {
    /// A bar for each result of up to eight rolls.
    Bars,
    /// A line for each roll: the chance of each result.
    Exactly,
    /// The chance of each total or more.
    AtLeast,
    /// The chance of each total or less.
    AtMost,
    /// The mean, along a sweep.
    Mean,
    /// The standard deviation, along a sweep.
    Deviation,
    /// The median, along a sweep.
    Median,
    /// The chance that was asked for, or else that of each named result, along a sweep.
    Chance,
}

impl Chart {
    /// Every chart.
    pub const ALL: &[Chart] = strum::VariantArray::VARIANTS;

    /// The name that it is parsed from, such as `"at-least"`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for Chart {
    type Err = Error;

    fn from_str(name: &str) -> Result<Chart> {
        let all = || Chart::ALL.iter().copied();
        all().find(|chart| chart.name() == name.replace('_', "-")).ok_or_else(|| {
            let names: Vec<_> = all().map(Chart::name).collect();
            Error::value(format!("there is no chart `{}`", excerpt(name)))
                .with_hint(format!("choose one of {}", names.join(", ")))
        })
    }
}

/// The names of results, from worst to best.
#[derive(Clone, Debug, Default)]
pub(crate) struct Order(pub Vec<String>);

impl Order {
    /// Results that are not named come last.
    pub fn rank(&self, result: &Value) -> usize {
        if self.0.is_empty() {
            return 0;
        }
        let text = bare(result);
        self.0.iter().position(|name| *name == text).unwrap_or(self.0.len())
    }

    pub fn has(&self, result: &Value) -> bool {
        self.rank(result) < self.0.len()
    }
}

/// What to show of a [`Report`](super::Report). By default that is a chart of each roll, and a summary of a sweep.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub(crate) at_least: Option<Value>,
    pub(crate) at_most: Option<Value>,
    pub(crate) percentiles: Vec<f64>,
    pub(super) order: Order,
    pub(super) summary: Option<bool>,
    pub(super) chart: Option<Chart>,
    pub(super) rows: Option<usize>,
    size: Option<(usize, usize)>,
    pub(super) colour: bool,
}

impl View {
    /// Asks for the chance of this total or more.
    #[must_use]
    pub fn with_at_least(self, total: impl Into<Value>) -> View {
        View { at_least: Some(total.into()), ..self }
    }

    /// Asks for the chance of this total or less.
    #[must_use]
    pub fn with_at_most(self, total: impl Into<Value>) -> View {
        View { at_most: Some(total.into()), ..self }
    }

    /// Asks for these percentiles, each from 0 to 100.
    #[must_use]
    pub fn with_percentiles(self, percents: impl IntoIterator<Item = f64>) -> View {
        View { percentiles: percents.into_iter().collect(), ..self }
    }

    /// Lists named results in this order, from worst to best, and any others after them.
    #[must_use]
    pub fn with_order(self, names: impl IntoIterator<Item = impl Into<String>>) -> View {
        View { order: Order(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Shows only a row for each roll, or only each roll's whole distribution.
    #[must_use]
    pub fn with_summary(self, summary: bool) -> View {
        View { summary: Some(summary), ..self }
    }

    /// Chooses what an SVG shows.
    #[must_use]
    pub fn with_chart(self, chart: Chart) -> View {
        View { chart: Some(chart), ..self }
    }

    /// Bins a bar chart to at most this many rows or bars, and 5 at the least.
    #[must_use]
    pub fn with_rows(self, rows: usize) -> View {
        View { rows: Some(rows.max(5)), ..self }
    }

    /// Fits text to a terminal of this size, with or without ANSI colours: 80 by 60 without, by default.
    #[must_use]
    pub fn with_terminal(self, columns: usize, lines: usize, colour: bool) -> View {
        View { size: Some((columns, lines)), colour, ..self }
    }

    /// The columns and the lines of the terminal.
    pub(super) fn size(&self) -> (usize, usize) {
        self.size.unwrap_or((80, 60))
    }

    pub(super) fn asks_chance(&self) -> bool {
        self.at_least.is_some() || self.at_most.is_some()
    }

    /// Each chance that was asked for, after its words: "at least 15".
    pub(super) fn answers(&self, one: &Distribution) -> impl Iterator<Item = (String, Chance)> {
        let least = self.at_least.iter().map(|n| (format!("at least {n}"), one.at_least(n)));
        least.chain(self.at_most.iter().map(|n| (format!("at most {n}"), one.at_most(n))))
    }
}
