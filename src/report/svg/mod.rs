//! Chooses the SVG chart that suits a page, and gives it its series.

mod bars;
mod canvas;
mod lines;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use self::bars::COLOURS;
use self::canvas::{Canvas, LEFT};
use self::lines::{Line, Plot};
use super::bins::Series;
use super::cell::Cell;
use super::distribution::Distribution;
use super::figures::{cumulative, decimal, fitted, label};
use super::page::Page;
use super::places::{FIELDS, Grid, Place};
use super::summary::{Figure, MAIN, Summary};
use super::view::Chart;
use crate::base::error::{Error, Result};
use crate::base::sorting::Arrange;

/// The most lines that colours and marks can tell apart.
const LINES: usize = 50;
/// The most points on a line, which is about one for each pixel.
const POINTS: usize = 500;
/// Chances at the ends of a line that are too small to see.
const TAIL: f64 = 0.000_05;

pub fn render(page: &Page<'_>) -> Result<String> {
    let swept = !page.report.sweeps.is_empty() && page.view.summary != Some(false);
    let few = if page.report.has_outputs { 3 } else { COLOURS.len() };
    match page.view.chart {
        None if swept => along(page, &MAIN),
        None if page.all.len() > few => curves(page, Chart::Exactly),
        None | Some(Chart::Bars) => bars(page),
        Some(chart @ (Chart::Exactly | Chart::AtLeast | Chart::AtMost)) => curves(page, chart),
        Some(Chart::Mean) => along(page, &[Figure::Mean, Figure::PlaceMean]),
        Some(Chart::Deviation) => along(page, &[Figure::Deviation]),
        Some(Chart::Median) => along(page, &[Figure::Median]),
        Some(Chart::Chance) => along(page, &[Figure::Asked, Figure::Beats, Figure::Named]),
    }
}

fn check_count(count: usize, limit: usize, what: &str, instead: &str) -> Result<()> {
    match count > limit {
        true => {
            Err(Error::limit(format!("an SVG chart holds at most {limit} {what}, not {count}"))
                .with_hint(format!("chart fewer at a time, or ask for {instead}")))
        }
        false => Ok(()),
    }
}

/// Each roll's name once.
fn title(page: &Page<'_>) -> String {
    let first_point = page.all.iter().enumerate().take_while(|(at, one)| one.slot == *at);
    let subjects: Vec<_> = first_point.map(|(_, one)| fitted(one.subject(), 60)).collect();
    if subjects.len() > COLOURS.len() {
        format!("{} rolls", subjects.len())
    } else {
        subjects.join(" vs ")
    }
}

/// What tells one of the page's lines from the others.
fn legend(page: &Page<'_>, one: &Distribution, moving: Option<usize>) -> Vec<String> {
    let mut still = one.vars.clone();
    if let Some(axis) = moving {
        still.remove(axis);
    }
    let several = page.all.iter().any(|other| other.slot > 0);
    let subject = (several || one.vars.is_empty()).then(|| one.subject().to_owned());
    subject.into_iter().chain((!still.is_empty()).then(|| Distribution::point(&still))).collect()
}

fn bars(page: &Page<'_>) -> Result<String> {
    let (all, view) = (page.all, &page.view);
    check_count(all.len(), COLOURS.len(), "rolls as bars", "lines")?;
    if all.iter().all(Distribution::has_only_fields) && all[0].outcomes().next().is_some() {
        return Ok(fields(page));
    }
    let mut canvas = Canvas::new(&title(page));
    let places = if let [one] = all { Place::of_lists(one) } else { Vec::new() };
    let by_place = (1..=COLOURS.len()).contains(&places.len());
    let mut series: Vec<Series<'_>> = Vec::new();
    for (place, colour) in places.iter().zip(COLOURS).filter(|_| by_place) {
        let mean = place.mean().map(|mean| format!("mean {}", decimal(mean)));
        canvas.key(colour, &place.title(), &mean.unwrap_or_default());
        series.push(place.into());
    }
    for (one, colour) in all.iter().zip(COLOURS) {
        if !by_place {
            canvas.key(colour, &one.title(), &one.figures().join(", "));
            series.push(one.into());
        }
        let answers = view.answers(one).map(|(asked, p)| format!("{asked}: {}", p.describe()));
        let percentiles = (view.percentiles.iter())
            .filter_map(|&p| Some(format!("percentile {p}: {}", label(one.percentile(p)?))));
        for note in answers.chain(percentiles).chain(one.confidence()).chain(one.caveats()) {
            canvas.note(LEFT + 18.0, &note);
        }
    }
    let table = page.table(&series, view.rows.unwrap_or((120 / series.len()).max(20)));
    canvas.bars(&table, &series);
    let contests = page.contests.iter().flat_map(|contest| contest.describe(all, 24));
    for note in table.note.iter().cloned().chain(contests) {
        canvas.note(LEFT, &note);
    }
    if let Some(grid) = Grid::of_pairs(&all[0], &view.order).filter(|_| by_place) {
        canvas.grid(&grid);
    }
    Ok(canvas.finish("The chance of each result"))
}

/// A bar chart for each field, with the rolls side by side.
fn fields(page: &Page<'_>) -> String {
    let mut canvas = Canvas::new(&title(page));
    let all: Vec<Vec<Place>> = page.all.iter().map(Place::all).collect();
    let names: IndexSet<String, RandomState> = all.iter().flatten().map(Place::key).collect();
    for name in names.iter().take(FIELDS) {
        let mut series = Vec::new();
        for ((one, places), colour) in page.all.iter().zip(&all).zip(COLOURS) {
            let place = places.iter().find(|place| place.key() == *name);
            let title =
                if all.len() > 1 { format!("{name} of {}", one.title()) } else { name.clone() };
            let mean = place.and_then(Place::mean).map(|mean| format!("mean {}", decimal(mean)));
            canvas.key(colour, &title, &mean.unwrap_or_default());
            let outcomes = place.map(|place| Series::from(place).outcomes).unwrap_or_default();
            series.push(Series { title, outcomes, rows: None });
        }
        let table = page.table(&series, page.view.rows.unwrap_or((120 / series.len()).max(20)));
        canvas.bars(&table, &series);
        table.note.iter().for_each(|note| canvas.note(LEFT, note));
    }
    for note in page.all.iter().flat_map(|one| one.confidence().into_iter().chain(one.caveats())) {
        canvas.note(LEFT, &note);
    }
    canvas.finish("The chance of each value of each field")
}

/// The notes under a line chart: what its lines leave out.
fn caveats(page: &Page<'_>, summary: &Summary, canvas: &mut Canvas) {
    let failing = page.all.iter().filter(|one| one.errors().next().is_some());
    for one in failing.take(3) {
        canvas.note(LEFT, &format!("{}: {}", fitted(&one.title(), 40), one.caveats()[0]));
    }
    summary.note.iter().for_each(|note| canvas.note(LEFT, note));
}

/// A line for each roll, over its results.
fn curves(page: &Page<'_>, chart: Chart) -> Result<String> {
    check_count(page.all.len(), LINES, "lines", "CSV")?;
    let (column, shown) = match chart {
        Chart::AtLeast => (1, "chance of at least"),
        Chart::AtMost => (2, "chance of at most"),
        _ => (0, "chance"),
    };
    let line =
        |one: &Distribution, points| Line { label: legend(page, one, None).join(", "), points };
    let mut plot =
        Plot { across: "total".into(), up: shown.into(), chances: true, ..Plot::default() };
    let mut notes = Vec::new();
    let is_finite = |one: &Distribution| {
        one.outcomes().all(|(total, _)| total.as_f64().is_some_and(f64::is_finite))
    };
    if page.all.iter().all(is_finite) {
        for one in page.all {
            let (totals, chances): (Vec<f64>, Vec<f64>) =
                one.chances().filter_map(|(total, p)| Some((total.as_f64()?, p))).unzip();
            let sums = cumulative(&chances);
            let seen = |at: &usize| totals.len() <= 40 || sums[*at][1].min(sums[*at][2]) >= TAIL;
            let count = (0..totals.len()).filter(seen).count();
            if count < totals.len() {
                notes = vec!["Tails that hold less than 0.005% are not drawn.".to_owned()];
            }
            let some = (0..totals.len()).filter(seen).step_by(count.div_ceil(POINTS).max(1));
            plot.lines.push(line(one, some.map(|at| (totals[at], sums[at][column])).collect()));
        }
    } else {
        let series: Vec<_> = page.all.iter().map(Series::from).collect();
        let table = page.table(&series, page.view.rows.unwrap_or(30));
        if column > 0 && !table.ordered {
            return Err(Error::value(
                "these results have no order, so none is at least or at most another",
            )
            .with_hint("give the order of the results, from worst to best"));
        }
        for (index, one) in page.all.iter().enumerate() {
            let chances: Vec<f64> = table.rows.iter().map(|row| row.chances[index]).collect();
            let heights = cumulative(&chances).into_iter().map(|sums| sums[column]);
            plot.lines.push(line(one, (0..).map(f64::from).zip(heights).collect()));
        }
        plot.across = "result".into();
        plot.names = table.rows.into_iter().map(|row| row.label).collect();
        notes.extend(table.note);
    }
    let mut canvas = Canvas::new(&title(page));
    canvas.lines(&plot);
    notes.iter().for_each(|note| canvas.note(LEFT, note));
    caveats(page, &Summary::new(page), &mut canvas);
    Ok(canvas.finish(&format!("For each result, the {shown}")))
}

/// The first of these figures that the rolls have, along the longest sweep.
fn along(page: &Page<'_>, figures: &[Figure]) -> Result<String> {
    let sweeps = page.report.sweeps.iter().enumerate();
    let Some((axis, sweep)) = sweeps.rev().max_by_key(|(_, sweep)| sweep.values.len()) else {
        return Err(Error::value("this chart runs along a sweep, and there is none")
            .with_hint("sweep a variable, or chart bars, exactly, at-least or at-most"));
    };
    let summary = Summary::new(page);
    let columns = summary.first_of(figures);
    let Some(first) = columns.first() else {
        return Err(Error::value("these rolls have no such figure to chart").with_hint(
            "a mean needs totals, and a chance needs a total to reach or named results",
        ));
    };
    let numeric = sweep.values.iter().all(|value| value.as_f64().is_some_and(f64::is_finite));
    let position = |at: usize| {
        let value = &page.all[at].vars[axis].1;
        match numeric {
            true => value.as_f64(),
            false => sweep.values.iter().position(|other| other == value).map(|at| at as f64),
        }
    };
    let chances = first.cells.iter().any(|cell| matches!(cell, Cell::Chance(_)));
    let up = match (columns.len(), chances) {
        (1, true) => format!("chance: {}", first.heading),
        (1, false) => first.heading.clone(),
        (_, true) => "chance".to_owned(),
        (_, false) => "mean of each part".to_owned(),
    };
    let mut plot = Plot { across: sweep.name.clone(), up, chances, ..Plot::default() };
    if !numeric {
        plot.names = sweep.values.iter().map(|value| Cell::Value(value.clone()).shown()).collect();
    }
    for line in page.report.lines_along(axis) {
        for column in &columns {
            let point = |&at: &usize| Some((position(at)?, column.cells[at].number()?));
            let mut points: Vec<_> =
                line.iter().filter_map(point).filter(|(_, y)| y.is_finite()).collect();
            points.arrange_by(|a, b| a.0.total_cmp(&b.0));
            let mut words = legend(page, &page.all[line[0]], Some(axis));
            words.extend((columns.len() > 1).then(|| column.heading.clone()));
            plot.lines
                .extend((!points.is_empty()).then(|| Line { label: words.join(", "), points }));
        }
    }
    check_count(plot.lines.len(), LINES, "lines", "CSV")?;
    let mut canvas = Canvas::new(&title(page));
    canvas.lines(&plot);
    caveats(page, &summary, &mut canvas);
    Ok(canvas.finish(&format!("Along {}, the {}", plot.across, plot.up)))
}
