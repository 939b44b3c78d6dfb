//! The tables that go with a chart, for a host to lay out. A long one is given some rows at a time.

use std::ops::Range;

use super::cell::Cell;
use super::figures::{cumulative, label};
use super::page::Page;
use super::panels::Panel;
use super::places::Grid;
use super::summary::{Figure, Summary};
use super::totals::{Reach, Totals, merged};
use super::view::Chart;

/// The most rolls side by side, and the most words that get a row each.
const COLUMNS: usize = 100;
const WORDS: usize = 2_000;
/// A part of a table has about this many cells, within these many rows.
const CELLS: usize = 12_000;
const ROWS: Range<usize> = 100..2_000;

/// Some rows of a table.
#[derive(serde::Serialize)]
pub(crate) struct Part {
    #[serde(flatten)]
    grid: Grid,
    /// The heading of the rows' names.
    corner: String,
    /// The place of the first of these rows, and how many the whole table has.
    from: usize,
    count: usize,
    notes: Vec<String>,
}

/// The rows of this part of a table, or of its last part if it has not so many.
fn rows(part: usize, count: usize, columns: usize) -> Range<usize> {
    let size = (CELLS / columns.max(1)).clamp(ROWS.start, ROWS.end);
    let from = part.min(count.saturating_sub(1) / size) * size;
    from..count.min(from + size)
}

fn whole(grid: Grid) -> Part {
    Part { corner: String::new(), from: 0, count: grid.rows.len(), notes: Vec::new(), grid }
}

impl Page<'_> {
    /// A row for each result, or for a chart of figures a row for each roll.
    pub(crate) fn tables(&self, part: usize) -> Vec<Part> {
        let usual = if self.has_summary() { Chart::Summary } else { Chart::Exactly };
        let chart = self.view.chart.unwrap_or(usual);
        if !matches!(chart, Chart::Bars | Chart::Exactly | Chart::AtLeast | Chart::AtMost) {
            let summary = Summary::new(self);
            let grids = summary.grids(self).into_iter().take(COLUMNS).map(whole);
            return grids.chain([self.figures(&summary, part)]).collect();
        }
        let pairs = if let [one] = self.all { Grid::of_pairs(one, &self.view.order) } else { None };
        let chances = |panel| self.chances(panel, Reach::of(chart), part);
        self.panels().0.iter().map(chances).chain(pairs.map(whole)).collect()
    }

    fn figures(&self, summary: &Summary, part: usize) -> Part {
        // What was asked for comes first, where a narrow screen shows it.
        let (mut columns, count) = (summary.of(Figure::Asked), self.all.len());
        columns.extend(summary.shown().filter(|column| column.figure != Figure::Asked));
        let rows = rows(part, count, columns.len());
        let row = |at: usize| columns.iter().map(|column| column.cells[at].clone()).collect();
        let grid = Grid {
            title: String::new(),
            rows: self.labels(None)[rows.clone()].to_vec(),
            columns: columns.iter().map(|column| column.heading.clone()).collect(),
            cells: rows.clone().map(row).collect(),
        };
        Part { grid, corner: "roll".into(), from: rows.start, count, notes: summary.cuts.clone() }
    }

    /// One roll gets all three chances. Several get a column each, of the chance that is asked for.
    fn chances(&self, panel: &Panel<'_>, reach: Reach, part: usize) -> Part {
        let (mut all, mut notes) = (panel.series(), Vec::new());
        if all.len() > COLUMNS {
            notes.push(format!("Only the first {COLUMNS} of {} rolls are shown.", all.len()));
            all.truncate(COLUMNS);
        }
        let totals = Totals::of(&all);
        let words = totals.is_none().then(|| self.table(&all, WORDS));
        let reaches = match (words.as_ref().is_none_or(|own| own.ordered), all.len()) {
            (false, _) => &[Reach::Exactly][..],
            (true, 1) => &[Reach::Exactly, Reach::AtLeast, Reach::AtMost],
            (true, _) => &[reach],
        };
        let columns =
            || (0..all.len()).flat_map(|at| reaches.iter().map(move |&reach| (at, reach)));
        let (totals, width) = (totals.unwrap_or_default(), columns().count());
        let results = totals.iter().flat_map(|own| own.all.iter().copied()).collect();
        let results = merged(results, |count| count * 3 / 2);
        let count = words.as_ref().map_or(results.len(), |own| own.rows.len());
        let sums: Vec<_> = (words.iter())
            .flat_map(|own| (0..all.len()).map(|at| cumulative(&own.chances(at))))
            .collect();

        let name = |row: usize| match &words {
            Some(words) => words.rows[row].text().to_owned(),
            None => label(&results[row]),
        };
        let cells = |row: usize| {
            let chance = |(at, reach): (usize, Reach)| match totals.get(at) {
                Some(own) => own.chance(&results[row], reach),
                None => sums[at][row][reach as usize],
            };
            columns().map(chance).map(Cell::Chance).collect()
        };
        let heading = |(at, reach): (usize, Reach)| match all.len() {
            1 => reach.name().to_owned(),
            _ => panel.members[at].label.clone(),
        };
        let rows = rows(part, count, width);
        let grid = Grid {
            title: if all.len() == 1 && panel.title.is_empty() && self.all.len() > 1 {
                panel.members[0].label.clone()
            } else {
                panel.title.clone()
            },
            rows: rows.clone().map(name).collect(),
            columns: columns().map(heading).collect(),
            cells: rows.clone().map(cells).collect(),
        };
        let alone = if words.is_some() { "result" } else { "total" };
        let corner = if all.len() > 1 { reaches[0].name() } else { alone }.to_owned();
        notes.extend(words.and_then(|own| own.note));
        Part { grid, corner, from: rows.start, count, notes }
    }
}
