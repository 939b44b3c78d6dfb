//! What a chart holds. The SVG is drawn from this, and so is any chart that a host draws for itself.

mod curves;
mod results;
mod rolls;

use indexmap::IndexMap;

use super::cell::Cell;
use super::distribution::Distribution;
use super::figures::fitted;
use super::page::Page;
use super::panels::Panel;
use super::places::Grid;
use super::summary::{self, MAIN, Summary};
use super::view::Chart;
use crate::base::error::{Error, Result};
use crate::notation::Edit;
use crate::odds::Odds;

/// The most rolls whose bars can be told apart by colour.
pub(super) const BARS: usize = 8;
/// The most lines that colours and marks can tell apart.
const LINES: usize = 50;
const BOXES: usize = 500;
const NOTES: usize = 10;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub(super) enum Shape {
    Bars,
    #[default]
    Lines,
    /// A row for each line, whose cells are its least, its quartiles, its most and its mean.
    Boxes,
}

#[derive(Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub(super) struct Line {
    pub label: String,
    /// Such as "mean 7" and "deviation 2.4152".
    pub figures: Vec<String>,
    pub notes: Vec<String>,
    /// Its figure at each of the plot's points.
    pub cells: Vec<Cell>,
    /// The corners of the line, from left to right.
    pub path: Vec<(f64, f64)>,
}

#[derive(Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub(super) struct Plot {
    pub shape: Shape,
    /// The name of its field or its random table, if it has one.
    pub title: String,
    pub across: String,
    pub up: String,
    /// Whether heights are chances.
    pub chances: bool,
    /// Whether what is across is numbers, and not names.
    pub numeric: bool,
    /// The place across and the name of each point. Bars and names stand at 0, 1, 2 and so on.
    pub points: Vec<(f64, String)>,
    pub lines: Vec<Line>,
    pub notes: Vec<String>,
}

#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub(crate) struct Drawing {
    pub(super) title: String,
    /// "exact", "rounded" or "estimate".
    #[cfg_attr(not(feature = "serde"), allow(dead_code))]
    basis: &'static str,
    pub(super) plots: Vec<Plot>,
    /// What the plots leave out or blur.
    pub(super) notes: Vec<String>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) pairs: Option<Grid>,
}

fn check_count(count: usize, limit: usize, what: &str, instead: &str) -> Result<()> {
    match count > limit {
        true => Err(Error::limit(format!("a chart holds at most {limit} {what}, not {count}"))
            .with_hint(format!("chart fewer at a time, or ask for {instead}"))),
        false => Ok(()),
    }
}

fn widest(panels: &[Panel<'_>]) -> usize {
    panels.iter().map(|panel| panel.members.len()).max().unwrap_or(0)
}

impl Page<'_> {
    /// The charts that suit these rolls, the best first. Of `Bars` and `Exactly` it has the one that is easier to read.
    pub fn charts(&self) -> Vec<Chart> {
        let mut charts = Vec::new();
        if !self.report.sweeps.is_empty() {
            let summary = Summary::new(self);
            let first = if self.view.asks_chance() { Chart::Chance } else { Chart::Mean };
            for chart in [first, Chart::Mean, Chart::Chance, Chart::Median, Chart::Deviation] {
                if !charts.contains(&chart)
                    && rolls::along(self, &summary, rolls::figures(chart)).is_ok()
                {
                    charts.push(chart);
                }
            }
        }
        let (panels, _) = self.panels();
        if panels.iter().all(|panel| results::suits_bars(panel)) {
            charts.push(Chart::Bars);
        } else if widest(&panels) <= LINES {
            charts.push(Chart::Exactly);
        }
        if widest(&panels) <= LINES
            && panels.iter().any(|panel| results::is_ordered(self, &panel.series()))
        {
            charts.extend([Chart::AtLeast, Chart::AtMost]);
        }
        if self.all.len() <= BOXES && self.all.iter().any(|one| one.mean().is_some()) {
            charts.push(Chart::Summary);
        }
        charts
    }

    /// The chart that its view asks for. It fails if that cannot show these rolls.
    pub(crate) fn drawing(&self) -> Result<Drawing> {
        let swept = !self.report.sweeps.is_empty() && self.view.summary != Some(false);
        let (mut notes, mut pairs) = (self.caveats(), None);
        let plots = match self.view.chart {
            Some(Chart::Summary) => vec![rolls::boxes(self)?],
            None if swept => vec![rolls::along(self, &Summary::new(self), &MAIN)?],
            Some(chart @ (Chart::Mean | Chart::Deviation | Chart::Median | Chart::Chance)) => {
                vec![rolls::along(self, &Summary::new(self), rolls::figures(chart))?]
            }
            chart => {
                let (panels, note) = self.panels();
                let few = if self.report.has_outputs { 3 } else { BARS };
                let usual = if widest(&panels) > few { Chart::Exactly } else { Chart::Bars };
                let chart = chart.unwrap_or(usual);
                notes.extend(note);
                notes.extend(self.contests.iter().flat_map(|own| own.describe(self.all, 24)));
                if let ([one], Chart::Bars) = (self.all, chart) {
                    pairs = Grid::of_pairs(one, &self.view.order);
                }
                results::plots(self, &panels, chart)?
            }
        };
        let basis = match self.all[0].odds() {
            None => "estimate",
            _ if self.all.iter().filter_map(Distribution::odds).any(Odds::is_rounded) => "rounded",
            _ => "exact",
        };
        Ok(Drawing { title: self.title(), basis, plots, notes, pairs })
    }

    /// Each roll's name once.
    fn title(&self) -> String {
        let count = self.all.iter().enumerate().take_while(|(at, one)| one.slot == *at).count();
        match count > BARS {
            true => format!("{count} rolls"),
            false => self.subjects()[..count].join(" vs "),
        }
    }

    fn caveats(&self) -> Vec<String> {
        let own = |(one, label): (&Distribution, String)| {
            let label = if self.all.len() > 1 { fitted(&label, 80) + ": " } else { String::new() };
            let all = one.caveats().into_iter().filter(|own| !own.starts_with("unresolved"));
            all.map(move |caveat| format!("{label}{caveat}"))
        };
        let all = self.all.iter().zip(self.labels(None)).flat_map(own);
        self.changes().chain(all.take(NOTES)).chain(summary::note(self.all)).collect()
    }

    /// A label is a roll's text, so this says which rolls have been changed.
    fn changes(&self) -> impl Iterator<Item = String> {
        let words = |edit: &Edit| match edit {
            Edit::Advantage => "With advantage",
            Edit::Disadvantage => "With disadvantage",
            Edit::Critical(_) => "As a critical hit",
            _ => "Changed in another way",
        };
        let mut all = IndexMap::<String, Vec<String>, foldhash::fast::RandomState>::default();
        for (at, (one, subject)) in self.all.iter().zip(self.subjects()).enumerate() {
            for edit in one.roll().edits().iter().filter(|_| one.slot == at) {
                all.entry(words(edit).into()).or_default().push(subject.clone());
            }
        }
        all.into_iter()
            .map(|(words, rolls)| format!("{words}: {}.", fitted(&rolls.join(", "), 200)))
    }
}
