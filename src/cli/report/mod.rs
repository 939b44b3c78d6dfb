//! Shows distributions, exact or sampled, as a chart, CSV, JSON or SVG.
//!
//! Every format accounts for all of the probability: outcomes, errors and what is unresolved.

mod bins;
mod csv;
mod distribution;
mod json;
mod svg;
mod text;

use std::path::PathBuf;

use clap::ValueEnum;
use lambdice::{Engine, ErrorKind, Limits, Value};

use crate::options::{self, Named, Setup, Subject};
use crate::output;
use crate::problem::{Problem, Result};
use distribution::Contest;
pub use distribution::Distribution;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Csv,
    Json,
    Svg,
}

// The flags of `odds` and `sim` that say what to show.
#[derive(clap::Args)]
pub struct View {
    /// Set another roll beside it, with the chance that one beats the other (repeatable)
    #[arg(long = "vs", value_name = "EXPR")]
    rivals: Vec<String>,
    /// Give only the chance of this total or more
    #[arg(long, value_name = "N", value_parser = options::number)]
    at_least: Option<Value>,
    /// How to print the chances
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
    /// Bin the chart to at most this many rows or bars [default: what fits]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(5..))]
    rows: Option<u32>,
    /// Write to this file, which is replaced only on success
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// Distributions to be shown together.
pub struct Report<'a> {
    all: &'a [Distribution],
    contests: Vec<Contest>,
    at_least: Option<&'a Value>,
    rows: Option<usize>,
}

impl View {
    /// The subject's rolls followed by their rivals, and how many of them are the subject's.
    pub fn rolls(
        &self,
        subject: &Subject,
        setup: &Setup,
        engine: &mut Engine,
    ) -> Result<(Vec<Named>, usize)> {
        let mut rolls = subject.compile(engine)?.rolls();
        let subjects = rolls.len();
        for rival in &self.rivals {
            rolls.push(Named { name: None, roll: engine.compile(rival)? });
        }
        rolls.iter().for_each(|named| setup.warn(&named.roll));
        Ok((rolls, subjects))
    }

    pub fn show(&self, all: &[Distribution], subjects: usize) -> Result<()> {
        let rows = self.rows.map(|rows| rows as usize);
        let report = Report { rows, ..Report::new(all, subjects, self.at_least.as_ref())? };
        let text = match self.format {
            Format::Text => report.text(self.output.is_none()),
            Format::Csv => csv::render(&report),
            Format::Json => report.objects().iter().map(crate::json::line).collect(),
            Format::Svg => svg::render(&report)?,
        };
        output::write(self.output.as_deref(), &text)
    }
}

impl<'a> Report<'a> {
    /// Those after the first `subjects` are rivals, and each is set against every roll before it.
    pub fn new(
        all: &'a [Distribution],
        subjects: usize,
        at_least: Option<&'a Value>,
    ) -> Result<Report<'a>, Problem> {
        if at_least.is_some() {
            all.iter().try_for_each(Distribution::check_has_totals)?;
        }
        let pairs =
            (subjects..all.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let contests =
            pairs.filter_map(|(first, second)| Contest::between(all, first, second)).collect();
        Ok(Report { all, contests, at_least, rows: None })
    }

    /// The summary and chart, coloured if they are bound for a terminal that allows it.
    pub fn text(&self, to_stdout: bool) -> String {
        text::render(self, to_stdout && crate::terminal::colours(&std::io::stdout()))
    }

    /// One JSON object for each distribution.
    pub fn objects(&self) -> Vec<serde_json::Value> {
        (0..self.all.len()).map(|index| json::object(self, index)).collect()
    }
}

/// If every run of a roll fails, the fault is likely in a script, and one more run shows where.
/// That run may change the engine, so this takes it for good.
pub fn place_sure_failure(mut engine: Engine, rolls: &[Named], all: &[Distribution]) {
    let always_fails = |one: &Distribution| one.outcomes.is_empty() && !one.errors.is_empty();
    let Some(at) = all.iter().position(always_fails) else { return };
    engine.set_limits(Limits::default());
    if let Err(error) = engine.total(&rolls[at].roll)
        && error.kind() == ErrorKind::Value
    {
        Problem::from(error).warn();
    }
}

/// A chance as a percentage that tells "never" and "always" from chances that only round to them.
fn percent(chance: f64) -> String {
    match chance {
        0.0 => "0%".to_owned(),
        ..0.000_05 => "<0.01%".to_owned(),
        ..0.999_95 => format!("{:.2}%", 100.0 * chance),
        // A sum of a million floats may fall short of 1 by this much.
        ..0.999_999_999_9 => ">99.99%".to_owned(),
        _ => "100%".to_owned(),
    }
}

/// A chance that stands alone, with its leading digits however small it is.
fn precise_percent(chance: f64) -> String {
    if chance > 0.0 && chance < 0.000_05 {
        format!("{:.2e}%", 100.0 * chance)
    } else {
        percent(chance)
    }
}

/// A mean or deviation, to four decimals at most.
fn decimal(number: f64) -> String {
    if number.abs() >= 1e15 {
        return format!("{number:.4e}");
    }
    let text = format!("{number:.4}");
    match text.trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".to_owned(),
        short => short.to_owned(),
    }
}

/// For each chance in ascending order of total: itself, the chance of at least that total, and of at most.
fn cumulative(chances: &[f64]) -> Vec<[f64; 3]> {
    let mut columns: Vec<_> = chances.iter().map(|&p| [p; 3]).collect();
    // Each is summed from its own end, so that a thin tail is not lost in a subtraction from 1.
    for at in 1..columns.len() {
        columns[at][2] = (columns[at][2] + columns[at - 1][2]).min(1.0);
        let mirror = columns.len() - 1 - at;
        columns[mirror][1] = (columns[mirror][1] + columns[mirror + 1][1]).min(1.0);
    }
    columns
}
