//! A table with a row for each roll at each point, from which text, CSV and charts along a sweep are all made.

use std::collections::BTreeMap;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::cell::Cell;
use super::distribution::Distribution;
use super::figures::{bare, counted, fitted, is_number, precise_percent};
use super::page::Page;
use super::places::{Grid, Place};
use crate::base::sorting::Arrange;
use crate::scheme::value::Value;

/// The most named results that get a column each.
const NAMED: usize = 24;
/// The most columns for places and fields.
const PLACE_COLUMNS: usize = 100;

/// What a column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Figure {
    Variable,
    Mean,
    Deviation,
    Median,
    /// A chance that the view asked for.
    Asked,
    Beats,
    /// The chance of one named result.
    Named,
    PlaceMean,
    Other,
    /// For programs; text has no room for it.
    Detail,
}

pub(super) struct Column {
    pub figure: Figure,
    pub heading: String,
    /// Its name in CSV.
    pub field: String,
    pub cells: Vec<Cell>,
}

pub(super) struct Summary {
    pub vars: Vec<Column>,
    pub figures: Vec<Column>,
    /// What says that some columns are left out.
    pub cuts: Vec<String>,
}

impl Summary {
    pub fn new(page: &Page<'_>) -> Summary {
        let (all, view) = (page.all, &page.view);
        let mut summary = Summary { vars: Vec::new(), figures: Vec::new(), cuts: Vec::new() };
        let mut add =
            |figure, heading: &str, field: &str, cell: &dyn Fn(usize, &Distribution) -> Cell| {
                let cells = all.iter().enumerate().map(|(at, one)| cell(at, one)).collect();
                let column = Column { figure, heading: heading.into(), field: field.into(), cells };
                match figure {
                    Figure::Variable => summary.vars.push(column),
                    _ => summary.figures.push(column),
                }
            };
        for (axis, (name, _)) in all[0].vars.iter().enumerate() {
            add(Figure::Variable, name, name, &|_, one| Cell::Value(one.vars[axis].1.clone()));
        }
        add(Figure::Mean, "mean", "mean", &|_, one| Cell::of_number(one.mean()));
        add(Figure::Deviation, "deviation", "deviation", &|_, one| {
            Cell::of_number(one.deviation())
        });
        let end = |one: &Distribution, at: usize| Cell::of_value(one.range()[at]);
        add(Figure::Other, "least", "least", &|_, one| end(one, 0));
        add(Figure::Other, "25%", "q1", &|_, one| Cell::of_value(one.percentile(25.0)));
        add(Figure::Median, "median", "median", &|_, one| end(one, 1));
        add(Figure::Other, "75%", "q3", &|_, one| Cell::of_value(one.percentile(75.0)));
        add(Figure::Other, "most", "most", &|_, one| end(one, 2));
        for &percent in &view.percentiles {
            add(Figure::Other, &format!("{percent}%"), &format!("p{percent}"), &|_, one| {
                Cell::of_value(one.percentile(percent))
            });
        }
        for (at, (asked, _)) in view.answers(&all[0]).enumerate() {
            add(Figure::Asked, &asked, &asked.replace(' ', "_"), &|_, one| {
                let answer = view.answers(one).nth(at).filter(|_| view.check(one).is_ok());
                answer.map_or(Cell::Empty, |(_, chance)| Cell::Chance(chance.to_f64()))
            });
        }

        let mut rivals_before = vec![0; all.len()];
        for at in (1..all.len()).filter(|&at| all[at].slot > 0) {
            rivals_before[at] = rivals_before[at - 1] + usize::from(all[at - 1].is_rival);
        }
        let first_point = all.iter().enumerate().take_while(|(at, one)| one.slot == *at);
        for (index, (_, rival)) in first_point.filter(|(_, one)| one.is_rival).enumerate() {
            let mut wins = vec![Cell::Empty; all.len()];
            for contest in page.contests.iter().filter(|own| rivals_before[own.second] == index) {
                wins[contest.first] = Cell::Chance(contest.wins.to_f64());
            }
            let heading = format!("beats {}", rival.subject());
            add(Figure::Beats, &heading, &heading, &|at, _| wins[at].clone());
        }

        let places: Vec<Vec<Place>> = all.iter().map(Place::all).collect();
        let mut kinds = Kinds::default();
        for place in places.iter().flatten() {
            let (are_numbers, are_truths) = kinds.entry(place.key()).or_insert((true, true));
            *are_numbers &= place.outcomes.iter().all(|(part, _)| is_number(part));
            *are_truths &= place.truth().is_some();
        }
        let figures: Vec<_> = places.iter().map(|places| of_places(page, places, &kinds)).collect();
        let headings: IndexMap<_, _, RandomState> =
            figures.iter().flatten().map(|(heading, (figure, _))| (heading, *figure)).collect();
        let is_cut = headings.len() > PLACE_COLUMNS;
        for (heading, figure) in headings.into_iter().take(PLACE_COLUMNS) {
            add(
                figure,
                heading,
                &heading.replace(' ', "_"),
                &|at, _| match figures[at].get(heading) {
                    Some((_, cell)) => cell.clone(),
                    None if figure == Figure::Named => Cell::Chance(0.0),
                    None => Cell::Empty,
                },
            );
        }
        let is_placed = |place: &Place| place.field.is_none() && place.mean().is_some();
        let unplaced = all.iter().zip(&places).filter(|(_, places)| !places.iter().any(is_placed));
        let (results, count) = named(page, unplaced.map(|(one, _)| one));
        for result in results {
            add(Figure::Named, &bare(result), &bare(result), &|_, one| match one.is_numeric() {
                true => Cell::Empty,
                false => Cell::Chance(one.chance(|other| other == result).to_f64()),
            });
        }

        let fails = all.iter().any(|one| one.errors().next().is_some());
        add(if fails { Figure::Other } else { Figure::Detail }, "error", "error", &|_, one| {
            Cell::Chance(one.errors().fold(0.0, |sum, (_, share)| sum + share.p()))
        });
        if all[0].odds().is_some() {
            add(Figure::Detail, "", "unresolved", &|_, one| {
                Cell::of_number(one.odds().map(|odds| odds.unresolved()))
            });
        } else {
            let mean = |one: &Distribution| one.estimate()?.mean_ci95();
            add(Figure::Detail, "", "mean_low", &|_, one| Cell::of_number(mean(one).map(|m| m.0)));
            add(Figure::Detail, "", "mean_high", &|_, one| Cell::of_number(mean(one).map(|m| m.1)));
            add(Figure::Detail, "", "trials", &|_, one| {
                one.estimate().map_or(Cell::Empty, |own| Cell::Value((own.trials() as i64).into()))
            });
        }
        if count > NAMED {
            let cut =
                format!("These are the {NAMED} likeliest of {}.", counted(count as u64, "result"));
            summary.cuts.push(cut);
        }
        if is_cut {
            let cut = format!("Only the first {PLACE_COLUMNS} figures of the fields are shown.");
            summary.cuts.push(cut);
        }
        summary
    }

    /// The columns that a reader is shown.
    pub fn shown(&self) -> impl Iterator<Item = &Column> {
        let is_filled = |column: &Column| column.cells.iter().any(|cell| cell.number().is_some());
        self.figures.iter().filter(move |own| own.figure != Figure::Detail && is_filled(own))
    }

    pub fn of(&self, figure: Figure) -> Vec<&Column> {
        self.shown().filter(|column| column.figure == figure).collect()
    }

    /// The columns of the first of these figures that has any.
    pub fn first_of(&self, figures: &[Figure]) -> Vec<&Column> {
        let mut all = figures.iter().map(|&figure| self.of(figure));
        all.find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// For exactly two sweeps, each roll's main figure with one sweep down the side and the other across.
    pub fn grids(&self, page: &Page<'_>) -> Vec<Grid> {
        let ([down, across], Some(column)) =
            (&page.report.sweeps[..], self.first_of(&MAIN).first().copied())
        else {
            return Vec::new();
        };
        let lines = page.report.lines_along(1);
        let grid = |slot: usize| {
            let rows = lines.iter().filter(|line| page.all[line[0]].slot == slot);
            let whole = rows.filter(|line| line.len() == across.values.len());
            let (firsts, cells): (Vec<&Distribution>, _) = whole
                .map(|line| {
                    (&page.all[line[0]], line.iter().map(|&at| column.cells[at].clone()).collect())
                })
                .unzip();
            Some(Grid {
                title: format!(
                    "{}, {}, with {} down the side and {} across:",
                    fitted(firsts.first()?.subject(), 40),
                    column.heading,
                    down.name,
                    across.name
                ),
                rows: firsts.iter().map(|one| Cell::Value(one.vars[0].1.clone()).shown()).collect(),
                columns: across.values.iter().map(|set| Cell::Value(set.clone()).shown()).collect(),
                cells,
            })
        };
        (0..).map_while(grid).collect()
    }
}

/// What a sweep is most likely to be asked for, best first.
pub(super) const MAIN: [Figure; 5] =
    [Figure::Asked, Figure::Beats, Figure::Mean, Figure::PlaceMean, Figure::Named];

/// For each field, whether it is a number in every roll, and whether it is true or false in every roll.
type Kinds = foldhash::HashMap<String, (bool, bool)>;

/// By heading: the mean of each place and field, or else the chance that a field is true, or of each of its values.
fn of_places(
    page: &Page<'_>,
    places: &[Place],
    kinds: &Kinds,
) -> IndexMap<String, (Figure, Cell), RandomState> {
    let mut figures = IndexMap::default();
    for place in places {
        let (key, mean) = (place.key(), place.mean());
        let (are_numbers, are_truths) = kinds[&key];
        if are_numbers || place.field.is_none() {
            figures.insert(format!("mean {key}"), (Figure::PlaceMean, Cell::of_number(mean)));
        } else if let Some(p) = place.truth().filter(|_| are_truths) {
            figures.insert(key, (Figure::Named, Cell::Chance(p)));
        } else {
            let mut words: Vec<_> = place.outcomes.iter().collect();
            let order = page.order(words.iter().map(|(word, _)| word));
            words.arrange_by_key(|(word, _)| order.rank(word));
            figures.extend(words.into_iter().map(|(word, p)| {
                (format!("{key} {}", bare(word)), (Figure::Named, Cell::Chance(*p)))
            }));
        }
    }
    figures
}

/// The likeliest results of these rolls that are neither numbers nor fields, in the view's order, and how many there are in all.
#[expect(
    clippy::mutable_key_type,
    reason = "a value only caches its text, and its order never changes"
)]
fn named<'a>(
    page: &Page<'_>,
    rolls: impl Iterator<Item = &'a Distribution>,
) -> (Vec<&'a Value>, usize) {
    let mut chances = BTreeMap::<&Value, f64>::new();
    let is_named = |result: &Value| !is_number(result) && result.as_fields().is_none();
    for (result, share) in rolls.flat_map(Distribution::outcomes).filter(|(r, _)| is_named(r)) {
        *chances.entry(result).or_default() += share.p();
    }
    let (count, mut found) = (chances.len(), Vec::from_iter(chances));
    found.arrange_by(|a, b| b.1.total_cmp(&a.1));
    let mut found: Vec<_> = found.into_iter().take(NAMED).map(|(result, _)| result).collect();
    let order = page.order(found.iter().copied());
    found.arrange_by_key(|&result| (order.rank(result), result));
    (found, count)
}

/// How far the figures can be trusted.
pub(super) fn note(all: &[Distribution]) -> Option<String> {
    if let Some(trials) = all.iter().filter_map(|one| Some(one.estimate()?.trials())).min() {
        let (low, high) = super::chance::interval(0.5, trials);
        let margin = precise_percent((high - low) / 2.0);
        return Some(format!(
            "Estimated from {} each; chances within ±{margin}.",
            counted(trials, "trial")
        ));
    }
    let rest = all.iter().filter_map(|one| Some(one.odds()?.unresolved())).fold(0.0, f64::max);
    (rest > 0.0)
        .then(|| format!("Up to {rest:.1e} is unresolved: longer runs of dice were not followed."))
}
