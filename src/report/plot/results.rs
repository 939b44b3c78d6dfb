//! Plots over the results of rolls: bars, or a line for each roll.

use super::{BARS, LINES, Line, Plot, Shape, check_count, curves, widest};
use crate::base::error::{Error, Result};
use crate::report::bins::{self, Series, Table, are_numeric};
use crate::report::cell::Cell;
use crate::report::figures::{cumulative, decimal};
use crate::report::page::Page;
use crate::report::panels::{Member, Panel};
use crate::report::totals::{Reach, Totals};
use crate::report::view::Chart;

/// The most names along a line.
const NAMES: usize = 30;

/// The most bars for each of so many rolls.
fn most_bars(rolls: usize) -> usize {
    (120 / rolls).max(20)
}

/// Whether bars would be few enough to read, with no totals grouped.
pub(super) fn suits_bars(panel: &Panel<'_>) -> bool {
    let all = panel.series();
    match are_numeric(&all) {
        true => all.len() <= 3 && bins::visible(&all).0 <= most_bars(all.len()),
        false => all.len() <= BARS,
    }
}

/// The rows of a line over names.
fn names(page: &Page<'_>, all: &[Series<'_>]) -> Table {
    page.table(all, page.view.rows.unwrap_or(NAMES))
}

pub(super) fn is_ordered(page: &Page<'_>, all: &[Series<'_>]) -> bool {
    are_numeric(all) || names(page, all).ordered
}

pub(super) fn plots(page: &Page<'_>, panels: &[Panel<'_>], chart: Chart) -> Result<Vec<Plot>> {
    let reach = Reach::of(chart);
    match chart {
        Chart::Bars => check_count(widest(panels), BARS, "rolls as bars", "lines")?,
        _ => check_count(widest(panels), LINES, "lines", "CSV")?,
    }
    if reach != Reach::Exactly && !panels.iter().any(|panel| is_ordered(page, &panel.series())) {
        let message = "these results have no order, so none is at least or at most another";
        return Err(
            Error::value(message).with_hint("give the order of the results, from worst to best")
        );
    }
    let plot = |panel: &Panel<'_>| {
        let all = panel.series();
        let reach =
            if reach == Reach::Exactly || is_ordered(page, &all) { reach } else { Reach::Exactly };
        // Words that stand beside other plots need not be lines only because those are.
        let is_aside = reach == Reach::Exactly && panels.len() > 1 && !are_numeric(&all);
        let mut plot = if chart == Chart::Bars || (is_aside && all.len() <= BARS) {
            bars(page, &all)
        } else {
            let curves = Totals::of(&all).and_then(|totals| curves::plot(&totals, reach));
            curves.unwrap_or_else(|| of_rows(names(page, &all), all.len(), reach))
        };
        plot.title = panel.title.clone();
        plot.across = if plot.numeric { "total" } else { "result" }.into();
        plot.chances = true;
        plot.up = match reach {
            Reach::Exactly => "chance".into(),
            _ => format!("chance of {}", reach.name()),
        };
        plot.lines.iter_mut().zip(&panel.members).for_each(|(line, own)| name(page, line, own));
        plot
    };
    Ok(panels.iter().map(plot).collect())
}

/// Gives a line its label, and what is said of its roll in words.
fn name(page: &Page<'_>, line: &mut Line, member: &Member<'_>) {
    let (one, view) = (member.of, &page.view);
    line.label = member.label.clone();
    if let Some(place) = &member.part {
        line.figures.extend(place.mean().map(|mean| format!("mean {}", decimal(mean))));
        return;
    }
    let answers = view.answers(one).map(|(asked, p)| format!("{asked}: {}", p.describe()));
    line.figures = one.figures();
    line.notes = answers.chain(view.percentiles_of(one)).chain(one.confidence()).collect();
}

fn bars(page: &Page<'_>, all: &[Series<'_>]) -> Plot {
    // A long thin tail would squeeze the bars that can be seen into a corner.
    let room = match are_numeric(all).then(|| bins::visible(all)) {
        Some((seen, count)) if count > 40 => (seen * 3 / 2 + 2).max(20),
        _ => usize::MAX,
    };
    let table = page.table(all, page.view.rows.unwrap_or(room.min(most_bars(all.len()))));
    let numeric = table.numeric;
    let mut plot = of_rows(table, all.len(), Reach::Exactly);
    plot.lines.iter_mut().for_each(|line| line.path.clear());
    Plot { shape: Shape::Bars, numeric, ..plot }
}

/// So many lines over the rows of a table.
fn of_rows(table: Table, count: usize, reach: Reach) -> Plot {
    let places = || (0..).map(f64::from);
    let line = |index| {
        let heights = cumulative(&table.chances(index)).into_iter().map(|own| own[reach as usize]);
        let path: Vec<_> = places().zip(heights).collect();
        Line {
            cells: path.iter().map(|own| Cell::Chance(own.1)).collect(),
            path,
            ..Line::default()
        }
    };
    Plot {
        lines: (0..count).map(line).collect(),
        points: places().zip(table.rows.iter().map(|row| row.text().to_owned())).collect(),
        notes: table.note.into_iter().collect(),
        ..Plot::default()
    }
}
