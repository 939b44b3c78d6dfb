//! Plots of a few figures for each roll: along a sweep, or as boxes.

use super::{BOXES, LINES, Line, Plot, Shape, check_count};
use crate::base::error::{Error, Result};
use crate::base::sorting::Arrange;
use crate::report::cell::Cell;
use crate::report::distribution::Distribution;
use crate::report::figures::{bare, fitted};
use crate::report::page::Page;
use crate::report::summary::{Figure, Summary};
use crate::report::view::Chart;

/// The figures that a chart along a sweep shows, the best first.
pub(super) fn figures(chart: Chart) -> &'static [Figure] {
    match chart {
        Chart::Mean => &[Figure::Mean, Figure::PlaceMean],
        Chart::Deviation => &[Figure::Deviation],
        Chart::Median => &[Figure::Median],
        _ => &[Figure::Asked, Figure::Beats, Figure::Named],
    }
}

fn no_such_figure() -> Error {
    Error::value("these rolls have no such figure to chart")
        .with_hint("a mean needs totals, and a chance needs a total to reach or named results")
}

/// The first of these figures that the rolls have, along the longest sweep.
#[expect(clippy::mutable_key_type, reason = "a value only caches its text")]
pub(super) fn along(page: &Page<'_>, summary: &Summary, figures: &[Figure]) -> Result<Plot> {
    let sweeps = page.report.sweeps.iter().enumerate();
    let Some((axis, sweep)) = sweeps.rev().max_by_key(|(_, sweep)| sweep.values.len()) else {
        return Err(Error::value("this chart runs along a sweep, and there is none")
            .with_hint("sweep a variable, or chart bars, exactly, at-least or at-most"));
    };
    let columns = summary.first_of(figures);
    let first = columns.first().ok_or_else(no_such_figure)?;
    let chances = first.cells.iter().any(|cell| matches!(cell, Cell::Chance(_)));
    let up = match (columns.len(), chances) {
        (1, true) => format!("chance: {}", first.heading),
        (1, false) => first.heading.clone(),
        (_, true) => "chance".to_owned(),
        (_, false) => "mean of each part".to_owned(),
    };

    let numeric = sweep.values.iter().all(|value| value.as_f64().is_some_and(f64::is_finite));
    let mut values: Vec<_> = sweep.values.iter().collect();
    if numeric {
        values.arrange_by(Ord::cmp);
    }
    let point = |(at, value): (usize, &&crate::Value)| {
        (value.as_f64().filter(|_| numeric).unwrap_or(at as f64), fitted(&bare(value), 60))
    };
    let points: Vec<_> = values.iter().enumerate().map(point).collect();

    let (labels, mut lines) = (page.labels(Some(axis)), Vec::new());
    let all = page.report.lines_along(axis);
    for own in &all {
        let places: foldhash::HashMap<_, _> =
            own.iter().map(|&at| (&page.all[at].vars[axis].1, at)).collect();
        for column in &columns {
            let cell =
                |value| places.get(value).map_or(Cell::Empty, |&at| column.cells[at].clone());
            let cells: Vec<_> = values.iter().map(cell).collect();
            let corner = |(point, cell): (&(f64, String), &Cell)| {
                Some((point.0, cell.number().filter(|height| height.is_finite())?))
            };
            let path: Vec<_> = points.iter().zip(&cells).filter_map(corner).collect();
            let label = match (&labels[own[0]], &column.heading) {
                (label, _) if columns.len() == 1 => label.clone(),
                (_, heading) if all.len() == 1 => heading.clone(),
                (label, heading) => format!("{label}, {heading}"),
            };
            lines.extend((!path.is_empty()).then(|| Line {
                label,
                cells,
                path,
                ..Line::default()
            }));
        }
    }
    check_count(lines.len(), LINES, "lines", "CSV")?;
    let (across, notes) = (sweep.name.clone(), summary.cuts.clone());
    Ok(Plot { across, up, chances, numeric, points, lines, notes, ..Plot::default() })
}

pub(super) fn boxes(page: &Page<'_>) -> Result<Plot> {
    check_count(page.all.len(), BOXES, "boxes", "CSV")?;
    let line = |(one, label): (&Distribution, String)| {
        let [least, median, most] = one.range();
        let spread = [least, one.percentile(25.0), median, one.percentile(75.0), most];
        let cells = spread.into_iter().map(Cell::of_value).chain([Cell::Number(one.mean()?)]);
        Some(Line { label, cells: cells.collect(), ..Line::default() })
    };
    let lines: Vec<_> = page.all.iter().zip(page.labels(None)).filter_map(line).collect();
    if lines.is_empty() {
        return Err(no_such_figure());
    }
    let names = ["least", "25%", "median", "75%", "most", "mean"].map(str::to_owned);
    let note = "Each box holds the middle half of the results, with a line at the median and a dot at the mean.";
    Ok(Plot {
        shape: Shape::Boxes,
        across: "total".into(),
        up: "spread".into(),
        numeric: true,
        points: (0..).map(f64::from).zip(names).collect(),
        lines,
        notes: vec![note.to_owned()],
        ..Plot::default()
    })
}
