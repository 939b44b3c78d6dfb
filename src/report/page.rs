//! The answer to a question, and that answer as one view shows it.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::bins::{Series, Table};
use super::contest::Contest;
use super::distribution::{Basis, Distribution, Shares};
use super::figures::{bare, is_number};
use super::order::Order;
use super::places::items;
use super::sweep::Sweep;
use super::view::View;
use crate::base::error::{Error, Result};
use crate::base::sorting::Arrange;
use crate::base::text::excerpt;
use crate::scheme::value::Value;

/// The most names in an order, and the most percentiles.
const ASKED: usize = 100;
/// The steps that one question may take to find the dice of its errors.
const SEARCH_STEPS: u64 = 100_000_000;

/// The answer to a [`Question`](super::Question): at least one distribution.
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) all: Vec<Distribution>,
    pub(super) sweeps: Vec<Sweep>,
    /// In the order of their second rolls.
    pub(super) contests: Vec<Contest>,
    /// Whether the rolls are the outputs of one program, or the rolls of one message.
    pub(super) has_outputs: bool,
    /// The warnings that belong to no one roll.
    pub(super) warnings: Vec<Error>,
    /// The steps that solving has taken so far, and the bytes that the answers hold.
    pub(crate) cost: (u64, usize),
    /// The steps that are left for finding the dice of its errors.
    pub(super) search_steps: u64,
}

/// A [`Report`] as one [`View`] shows it, ready to be written in any format.
pub struct Page<'a> {
    pub(crate) report: &'a Report,
    pub(crate) all: &'a [Distribution],
    pub(crate) contests: &'a [Contest],
    pub(crate) view: View,
    warnings: Vec<Error>,
}

impl Report {
    pub(super) fn new(sweeps: Vec<Sweep>) -> Report {
        let (all, contests, warnings) = Default::default();
        Report {
            all,
            sweeps,
            contests,
            has_outputs: false,
            warnings,
            cost: (0, 0),
            search_steps: SEARCH_STEPS,
        }
    }

    /// Each roll at each point, in order.
    pub fn distributions(&self) -> &[Distribution] {
        &self.all
    }

    /// Whether the question was of a kind that may have several answers: a sweep, a program or several rolls.
    #[cfg(feature = "serde")]
    pub(crate) fn is_plural(&self) -> bool {
        self.all.len() > 1 || self.has_outputs || !self.sweeps.is_empty()
    }

    /// What may not be as the asker meant it, each said once.
    pub fn warnings(&self) -> Vec<&Error> {
        distinct(self.all.iter().flat_map(|one| one.roll().warnings()).chain(&self.warnings))
    }

    /// Whether a simulation was stopped. Its last estimate is then from fewer trials, and later ones are missing.
    pub fn is_interrupted(&self) -> bool {
        self.all
            .last()
            .is_some_and(|one| matches!(one.basis, Basis::Sampled { interrupted: true, .. }))
    }

    /// Marks a simulation as stopped, if this is one and has begun.
    pub(super) fn interrupt(&mut self) -> bool {
        if let Some(Basis::Sampled { interrupted, .. }) =
            self.all.last_mut().map(|one| &mut one.basis)
        {
            *interrupted = true;
        }
        self.is_interrupted()
    }

    /// A report of each distribution alone.
    #[cfg(feature = "serde")]
    pub(crate) fn split(&self) -> impl Iterator<Item = Report> {
        self.all.iter().map(|one| Report {
            all: vec![Distribution { slot: 0, is_rival: false, ..one.clone() }],
            warnings: self.warnings.clone(),
            ..Report::new(Vec::new())
        })
    }

    /// A report of each field of its first distribution.
    #[cfg(feature = "serde")]
    pub(crate) fn fields(&self) -> impl Iterator<Item = (&str, Report)> {
        let one = &self.all[0];
        one.basis.field_names().into_iter().take(super::places::FIELDS).filter_map(|name| {
            let all =
                vec![Distribution { slot: 0, is_rival: false, ..one.clone() }.narrowed(name).ok()?];
            Some((name, Report { all, warnings: self.warnings.clone(), ..Report::new(Vec::new()) }))
        })
    }

    /// The chance that a view asks for, of its first distribution. A total is not reached by results of other kinds.
    #[cfg(feature = "serde")]
    pub(crate) fn chance(&self, view: &View) -> Result<Option<super::Chance>> {
        let one = &self.all[0];
        if one.has_only_fields() || view.targets().any(|(_, target, _)| target.as_word().is_some())
        {
            view.check(one)?;
        }
        Ok(view.answers(one).next().map(|(_, chance)| chance))
    }

    /// Applies a view. It fails if that asks about totals where a roll gives none.
    pub fn view(&self, view: View) -> Result<Page<'_>> {
        if let Some(percent) = view.percentiles.iter().find(|p| !(0.0..=100.0).contains(*p)) {
            return Err(Error::value(format!("a percentile is from 0 to 100, not {percent}")));
        }
        if view.percentiles.len().max(view.order.0.len()) > ASKED {
            return Err(Error::limit(format!("over the limit of {ASKED} percentiles or names")));
        }
        if view.asks_chance() || !view.percentiles.is_empty() {
            let mut checked = self.all.iter().map(|one| view.check(one));
            // Among a program's outputs, or the points of a sweep, the question may be meant for some.
            let mixed = self.has_outputs || !self.sweeps.is_empty();
            if !(mixed && checked.clone().any(|checked| checked.is_ok())) {
                checked.try_for_each(|checked| checked)?;
            }
        }
        let mut warnings = self.warnings.clone();
        for name in view.order.0.iter() {
            let mut results = self.all.iter().flat_map(Distribution::outcomes);
            let is_it = |result: &Value| bare(result) == *name;
            if !results.any(|(result, _)| is_it(result) || items(result).iter().any(is_it)) {
                warnings.push(Error::value(format!("no result is called `{}`", excerpt(name))));
            }
        }
        Ok(Page { report: self, all: &self.all, contests: &self.contests, view, warnings })
    }

    pub(super) fn add(&mut self, one: Distribution) {
        let sampled = || (0, one.outcomes().map(|(value, _)| 8 + value.size()).sum());
        let (steps, bytes) = one.odds().map_or_else(sampled, |odds| odds.cost());
        // Each has its own compiled roll.
        let roll = size_of::<Distribution>() + 1024 + 64 * one.roll().text().len();
        let roll = one
            .failures
            .iter()
            .fold(roll, |sum, own| sum + 512 + own.draws().map_or(0, size_of_val));
        self.cost = (self.cost.0.saturating_add(steps), self.cost.1.saturating_add(bytes + roll));
        self.all.push(one);
    }

    pub(super) fn warn(&mut self, warning: Error) {
        if distinct(self.warnings.iter().chain([&warning])).len() > self.warnings.len() {
            self.warnings.push(warning);
        }
    }

    /// The places in the report of each roll, as one sweep moves and the others stand still.
    pub(super) fn lines_along(&self, axis: usize) -> Vec<Vec<usize>> {
        let (mut lines, mut known) = (Vec::<Vec<usize>>::new(), HashMap::default());
        for (at, one) in self.all.iter().enumerate() {
            let mut others = one.vars.clone();
            others.remove(axis);
            let line = *known.entry((one.slot, others)).or_insert(lines.len());
            lines.resize(lines.len().max(line + 1), Vec::new());
            lines[line].push(at);
        }
        lines
    }
}

impl Page<'_> {
    /// The report's warnings, and those about the view.
    pub fn warnings(&self) -> Vec<&Error> {
        distinct(self.all.iter().flat_map(|one| one.roll().warnings()).chain(&self.warnings))
    }

    #[cfg(feature = "serde")]
    pub(crate) fn warnings_about<'a>(&'a self, one: &'a Distribution) -> Vec<&'a Error> {
        one.roll().warnings().iter().chain(&self.warnings).collect()
    }

    /// The contests of one roll with the rivals after it.
    #[cfg(feature = "serde")]
    pub(crate) fn contests_of(&self, first: usize) -> impl Iterator<Item = &Contest> {
        let end = self.contests.last().map_or(0, |last| last.second + 1);
        let rivals = (first + 1..end).take_while(|&at| self.all[at].slot > 0);
        rivals.filter_map(move |second| {
            let order = |contest: &Contest| (contest.second, contest.first);
            Some(&self.contests[self.contests.binary_search_by_key(&(second, first), order).ok()?])
        })
    }

    pub(crate) fn has_summary(&self) -> bool {
        let several_outputs = self.report.has_outputs && self.all.len() > 1;
        self.view.summary.unwrap_or(several_outputs || !self.report.sweeps.is_empty())
    }

    /// Whether text shows whole distributions. A program's outputs have them below their summary.
    pub(super) fn has_details(&self) -> bool {
        let by_default = self.view.summary.is_none() && self.report.sweeps.is_empty();
        !self.has_summary() || (by_default && !self.view.asks_chance())
    }

    /// The order of these results: the one that the view asks for, or else one that a script gives them.
    pub(crate) fn order<'a>(&self, results: impl Iterator<Item = &'a Value>) -> Order {
        let rows =
            self.all.iter().flat_map(|one| one.rows.iter().flatten().map(|row| (one.slot, row)));
        let mut rows: Vec<_> = rows.collect();
        if rows.is_empty() || !self.view.order.0.is_empty() {
            return self.view.order.or_declared(&self.all[0].orders, results);
        }
        // Each point of a sweep may reach other rows of one table.
        rows.arrange_by(Ord::cmp);
        Order(Arc::new(rows.into_iter().map(|(_, (_, text))| text.clone()).collect()))
    }

    /// A table of at most `room` rows.
    pub(super) fn table(&self, all: &[Series<'_>], room: usize) -> Table {
        let results = all.iter().flat_map(|series| &series.outcomes).map(|(result, _)| *result);
        let rows = all.iter().flat_map(|series| series.rows).flat_map(|rows| rows.iter().cloned());
        let order = match Order(Arc::new(rows.collect())) {
            own if self.view.order.0.is_empty() && !own.0.is_empty() => own,
            _ => {
                // A random table has its rows in the place of the orders that scripts declare.
                let other = self.all.iter().find(|one| !one.has_rows()).unwrap_or(&self.all[0]);
                self.view.order.or_declared(&other.orders, results)
            }
        };
        Table::new(all, &order, room)
    }

    /// The outcomes of a roll or of one of its fields, in their order.
    pub(crate) fn outcomes<'a>(&self, one: &Distribution, basis: &'a Basis) -> Shares<'a, Value> {
        let results = basis.outcomes().map(|(result, _)| result);
        let order = self.view.order.or_declared(&one.orders, results);
        if order.0.is_empty() || basis.outcomes().last().is_none_or(|(most, _)| is_number(most)) {
            return basis.outcomes();
        }
        let mut outcomes: Vec<_> = basis.outcomes().collect();
        outcomes.arrange_by_key(|(result, _)| order.rank(result));
        Box::new(outcomes.into_iter())
    }
}

/// Every point of a sweep gives the same warnings again.
fn distinct<'a>(warnings: impl Iterator<Item = &'a Error>) -> Vec<&'a Error> {
    let mut seen = HashSet::default();
    warnings.filter(|warning| seen.insert((warning.message(), warning.span()))).collect()
}

impl<'a> From<&'a Distribution> for Series<'a> {
    fn from(one: &'a Distribution) -> Series<'a> {
        let rows = one.orders.first().filter(|_| one.has_rows()).map(|rows| &**rows);
        Series { title: one.title(), outcomes: one.chances().collect(), rows }
    }
}
