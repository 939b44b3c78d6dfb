//! What to show of a report.

use std::cmp::Ordering;
use std::str::FromStr;
use std::sync::Arc;

use super::chance::Chance;
use super::distribution::Distribution;
use super::figures::{bare, label};
use super::order::Order;
use crate::base::error::{Error, Result};
use crate::base::text::excerpt;
use crate::scheme::value::Value;

/// What a chart shows.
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
    /// A box for each roll, over the middle half of its totals.
    Summary,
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

/// What to show of a [`Report`](super::Report). By default that is a chart of each roll, and a summary of a sweep.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub(crate) at_least: Option<Value>,
    pub(crate) at_most: Option<Value>,
    pub(crate) percentiles: Vec<f64>,
    pub(crate) order: Order,
    pub(super) summary: Option<bool>,
    pub(super) chart: Option<Chart>,
    pub(super) rows: Option<usize>,
    pub(super) hidden: Vec<String>,
    size: Option<(usize, usize)>,
    pub(super) colour: bool,
}

impl View {
    /// Asks for the chance of this total or more, or of this word or a better one.
    #[must_use]
    pub fn with_at_least(self, total: impl Into<Value>) -> View {
        View { at_least: Some(total.into()), ..self }
    }

    /// Asks for the chance of this total or less, or of this word or a worse one.
    #[must_use]
    pub fn with_at_most(self, total: impl Into<Value>) -> View {
        View { at_most: Some(total.into()), ..self }
    }

    /// Asks for these percentiles, each from 0 to 100.
    #[must_use]
    pub fn with_percentiles(self, percents: impl IntoIterator<Item = f64>) -> View {
        View { percentiles: percents.into_iter().collect(), ..self }
    }

    /// Lists named results in this order, from worst to best, and any others after them, in place of the order that
    /// their script gives them.
    #[must_use]
    pub fn with_order(self, names: impl IntoIterator<Item = impl Into<String>>) -> View {
        View { order: Order(Arc::new(names.into_iter().map(Into::into).collect())), ..self }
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

    /// Leaves the bars or lines of these names out of an SVG.
    #[must_use]
    pub fn with_hidden(self, names: impl IntoIterator<Item = impl Into<String>>) -> View {
        View { hidden: names.into_iter().map(Into::into).collect(), ..self }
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

    /// Each chance that was asked for: its words, its target, and the side of that target that does not count.
    pub(crate) fn targets(&self) -> impl Iterator<Item = (&'static str, &Value, Ordering)> {
        let least = self.at_least.iter().map(|target| ("at least", target, Ordering::Less));
        least.chain(self.at_most.iter().map(|target| ("at most", target, Ordering::Greater)))
    }

    /// Each chance that was asked for, after its words: "at least 15".
    pub(crate) fn answers(&self, one: &Distribution) -> impl Iterator<Item = (String, Chance)> {
        self.targets().map(|(words, target, outside)| {
            (format!("{words} {}", bare(target)), one.reaches(target, outside, &self.order))
        })
    }

    /// Each percentile that was asked for, in words: "percentile 95: 17".
    pub(super) fn percentiles_of(&self, one: &Distribution) -> impl Iterator<Item = String> {
        let words = |&p| Some(format!("percentile {p}: {}", label(one.percentile(p)?)));
        self.percentiles.iter().filter_map(words)
    }

    /// Fails if what it asks makes no sense of this roll.
    pub(super) fn check(&self, one: &Distribution) -> Result<()> {
        self.targets().try_for_each(|(_, target, _)| match target.as_word() {
            Some(_) => one.check_has_order(target, &self.order),
            None => one.check_has_totals(),
        })?;
        if self.percentiles.is_empty() { Ok(()) } else { one.check_has_totals() }
    }
}
