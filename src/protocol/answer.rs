//! What a request comes to, and how that is written.

use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::forms::{Entry, Field, Verdicts, laid_out};
use super::json::{List, write_line};
use super::request::{Format, Request};
use super::roll::{Detail, Rolled, Unrolled};
use super::saved::{Recipe, Saved};
use super::totals::Totals;
use crate::base::error::{Error, ErrorKind, Result};
use crate::engine::{Found, Wanted};
use crate::language::help::Help;
use crate::message::MessageOutcome;
use crate::notation::{Audience, Query};
use crate::outcome::Outcome;
use crate::report::{Chance, Page, Report};
use crate::roll::Roll;
use crate::scheme::value::Value;
use crate::source::Rolls;
use crate::stored;

/// What a request comes to, before it is written.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a roll is by far the most common")]
pub enum Answer {
    /// From `roll`, `audit`, or the last turn.
    Roll(Rolled),
    /// From `roll` with `times`, or of several rolls, with the warnings of the whole.
    Rolls(Vec<Rolled>, Vec<Error>),
    /// From `total`.
    Total(Value),
    /// From `totals`.
    Totals(Totals),
    /// From `start` or `resume`: a ticket, and the dice that it is for.
    Wants(u64, Wanted),
    /// From `restore`.
    Saved(Arc<Saved>),
    /// From `message`.
    Message(Box<MessageOutcome>, Option<Arc<Found>>),
    /// From `odds` or `sim`.
    Report(Box<Report>),
    /// From `compile`: the Scheme, and its warnings.
    Scheme(String, Vec<Error>),
    /// From `convert` or `explain`: the text, and its warnings.
    Text(String, Vec<Error>),
    /// From `inspect`.
    Inspected(Box<Rolls>),
    /// From `load`: the value of the script's last form.
    Loaded(Value),
    /// From `help`.
    Help(Vec<Help>),
    /// From `test`: the verdict on each example.
    Tested(Vec<Result<()>>),
    /// From `stream`.
    Stream(Option<u128>),
    /// From `version`.
    Version,
    /// From a request that only changes something.
    Done,
}

fn other_kind() -> Error {
    Error::new(ErrorKind::Request, "this is another kind of answer")
}

impl Answer {
    /// The reply that `serve` would give to a request with these `format`, `tree` and like fields, without its `id`.
    pub fn to_json(&self, request: &Request) -> Result<String> {
        let mut line = Vec::new();
        write_line(&mut line, &self.body(request)?)
            .map_err(|error| Error::new(ErrorKind::Internal, error.to_string()))?;
        Ok(String::from_utf8_lossy(line.trim_ascii_end()).into_owned())
    }

    /// What the command would print, in the `format` of this request.
    #[inline(never)]
    pub fn to_text(&self, request: &Request) -> Result<String> {
        let detail = request.detail();
        Ok(match self {
            Answer::Roll(_) | Answer::Rolls(..) | Answer::Saved(_) => self.render(detail),
            Answer::Message(message, _) => detail.text_of_message(message, &request.audience()?),
            Answer::Report(report) => match (report.view(request.view()?)?, request.format) {
                (page, Format::Csv) => page.csv().to_string(),
                (page, Format::Svg) => page.svg()?,
                (page, _) => laid_out(&page, request)?.map_or_else(|| page.text(), |own| own.1),
            },
            Answer::Scheme(text, _) | Answer::Text(text, _) => text.clone(),
            Answer::Loaded(value) | Answer::Total(value) => value.to_string(),
            _ => String::new(),
        })
    }

    /// The breakdown of each of its outcomes, a line each.
    pub fn render(&self, detail: Detail) -> String {
        match self {
            Answer::Roll(rolled) => detail.text_of_roll(&rolled.outcome),
            Answer::Saved(saved) => saved.render(detail),
            _ => self.outcomes().map(|own| detail.text_of_roll(own)).collect::<Vec<_>>().join("\n"),
        }
    }

    /// What may not be as the asker meant it, or the examples that failed.
    pub fn warnings(&self) -> Vec<Error> {
        match self {
            Answer::Roll(rolled) => rolled.outcome.warnings().cloned().collect(),
            Answer::Saved(saved) => saved.warnings(),
            Answer::Rolls(_, warnings)
            | Answer::Scheme(_, warnings)
            | Answer::Text(_, warnings) => warnings.clone(),
            Answer::Message(message, _) => message.warnings().to_vec(),
            Answer::Report(report) => report.warnings().into_iter().cloned().collect(),
            Answer::Inspected(rolls) => rolls.warnings().cloned().collect(),
            Answer::Tested(all) => all.iter().filter_map(|own| own.clone().err()).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn outcomes(&self) -> Box<dyn Iterator<Item = &Outcome> + '_> {
        match self {
            Answer::Roll(rolled) => Box::new([&rolled.outcome].into_iter()),
            Answer::Rolls(all, _) => Box::new(all.iter().map(|rolled| &rolled.outcome)),
            Answer::Message(message, _) => Box::new(message.rolls().iter()),
            _ => Box::new([].into_iter()),
        }
    }

    /// Each of its outcomes.
    pub fn rolls(&self) -> Vec<Rolled> {
        match self {
            Answer::Roll(rolled) => vec![rolled.clone()],
            Answer::Rolls(all, _) => all.clone(),
            Answer::Message(message, found) => {
                let all = message.rolls().iter().cloned().enumerate();
                all.map(|(place, outcome)| Rolled { place, ..Rolled::new(outcome, found.clone()) })
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Its outcome, if it has just one.
    #[inline]
    pub fn into_roll(self) -> Result<Rolled> {
        let all = match self {
            Answer::Roll(rolled) => return Ok(rolled),
            other => other.rolls(),
        };
        let message = format!("this has {} results, not one", all.len());
        let only = <[Rolled; 1]>::try_from(all).map(|[only]| only);
        only.map_err(|_| Error::value(message).with_hint("use rolls()"))
    }

    /// An answer for each outcome, or for each distribution.
    pub fn parts(&self) -> Vec<Answer> {
        match self {
            Answer::Report(report) => report.split().map(Box::new).map(Answer::Report).collect(),
            _ => self.rolls().into_iter().map(Answer::Roll).collect(),
        }
    }

    /// The result of a roll, or the value of a script.
    pub fn value(&self) -> Result<Value> {
        match self {
            Answer::Roll(rolled) => Ok(rolled.outcome.total().clone()),
            Answer::Saved(saved) => saved.total(),
            Answer::Total(value) | Answer::Loaded(value) => Ok(value.clone()),
            _ => Err(other_kind()),
        }
    }

    /// The text that an outcome's spans point into.
    pub fn expr(&self) -> Option<&str> {
        match self {
            Answer::Roll(rolled) => Some(rolled.outcome.roll().text()),
            Answer::Saved(saved) => Some(saved.expr()),
            _ => None,
        }
    }

    /// One member of an outcome's object, as JSON.
    pub fn member(&self, name: &str) -> Option<String> {
        match self {
            Answer::Roll(rolled) => rolled.member(name),
            Answer::Saved(saved) => saved.member(name).map(str::to_owned),
            _ => None,
        }
    }

    /// An outcome or a report as text that can be kept.
    pub fn save(&self) -> Result<String> {
        match self {
            Answer::Roll(rolled) => Ok(Saved::of(rolled)?.to_json()),
            Answer::Saved(saved) => Ok(saved.to_json()),
            Answer::Report(report) => Ok(report.save()),
            _ => Err(other_kind()),
        }
    }

    /// Reads an outcome that [`save`](Answer::save) wrote.
    pub fn restore_outcome(text: &str) -> Result<Answer> {
        Ok(Answer::Saved(Arc::new(Saved::parse(text)?)))
    }

    /// Reads a report that [`save`](Answer::save) wrote.
    pub fn restore_report(text: &str) -> Result<Answer> {
        Ok(Answer::Report(Box::new(Report::restore(text)?)))
    }

    /// An answer for each field of a distribution, by name.
    pub fn fields(&self) -> Vec<(String, Answer)> {
        let Answer::Report(report) = self else { return Vec::new() };
        report
            .fields()
            .map(|(name, own)| (name.to_owned(), Answer::Report(Box::new(own))))
            .collect()
    }

    /// The chance that a request's `at_least` or `at_most` asks of a distribution.
    pub fn chance(&self, request: &Request) -> Result<Chance> {
        let chance =
            if let Answer::Report(report) = self { report.chance(&request.view()?)? } else { None };
        chance.ok_or_else(|| Error::new(ErrorKind::Request, "expected a total or a word to reach"))
    }

    /// The roll that `inspect` compiled, if there was just one.
    pub fn only_roll(&self) -> Result<&Roll> {
        if let Answer::Inspected(rolls) = self { rolls.only() } else { Err(other_kind()) }
    }

    /// The fields of a request that read the text of that roll as that roll.
    pub fn recipe(&self) -> Result<String> {
        Ok(stored::write(&Recipe::of(self.only_roll()?)))
    }

    /// What `inspect` would give of that roll, with the edits of a request made.
    pub fn edited(&self, request: &Request) -> Result<Answer> {
        let Answer::Inspected(rolls) = self else { return Err(other_kind()) };
        let roll = rolls.only()?.clone().with_edits(&request.meant.edits)?;
        let mut rolls = rolls.clone();
        rolls.all[0].roll = roll;
        Ok(Answer::Inspected(rolls))
    }

    /// All that can fail does so here, before anything is written.
    pub(super) fn body(&self, request: &Request) -> Result<Body<'_>> {
        let report = match self {
            Answer::Report(report) => report,
            Answer::Saved(saved) => {
                let text = serde_json::value::to_raw_value(&saved.render(request.detail()));
                let text =
                    text.map_err(|error| Error::new(ErrorKind::Internal, error.to_string()))?;
                return Ok(Body::Saved(saved, text, request.detail().tree));
            }
            _ => {
                let wanted = if request.save { self.parts() } else { Vec::new() };
                let saved = wanted.iter().map(Answer::save).collect::<Result<_>>()?;
                return Ok(Body::Other(self, request.detail(), request.audience()?, saved));
            }
        };
        let page = report.view(request.view()?)?;
        if let Some((name, json)) = laid_out(&page, request)? {
            let json = RawValue::from_string(json)
                .map_err(|error| Error::new(ErrorKind::Internal, error.to_string()))?;
            return Ok(Body::LaidOut(name, json));
        }
        let svg = (request.format == Format::Svg).then(|| page.svg()).transpose()?;
        Ok(Body::Odds { page: Box::new(page), csv: request.format == Format::Csv, svg })
    }
}

pub(super) enum Body<'a> {
    Odds {
        page: Box<Page<'a>>,
        csv: bool,
        svg: Option<String>,
    },
    /// A chart or its tables, by name.
    LaidOut(&'static str, Box<RawValue>),
    Saved(&'a Saved, Box<RawValue>, bool),
    /// With each of its outcomes saved, if that was asked for.
    Other(&'a Answer, Detail, Audience, Vec<String>),
}

#[derive(Default, Serialize)]
struct Written<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    scheme: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [Error],
}

/// The object of `compile`.
pub fn scheme_object<'a>(scheme: &'a str, warnings: &'a [Error]) -> impl Serialize {
    Written { scheme: Some(scheme.trim_end()), warnings, ..Written::default() }
}

/// The object of `convert` or `explain`.
pub fn text_object<'a>(text: &'a str, warnings: &'a [Error]) -> impl Serialize {
    Written { text: Some(text), warnings, ..Written::default() }
}

#[derive(Serialize)]
struct Repeated<'a, T> {
    rolls: T,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [Error],
}

#[derive(Serialize)]
struct Inspected<'a, 'b> {
    kind: &'a str,
    variables: Vec<&'a str>,
    queries: &'a [Query],
    inputs: Vec<Field<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tree: Option<Unrolled<'a, 'b>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<&'a Error>,
}

#[derive(Serialize)]
struct Wants {
    ticket: u64,
    count: usize,
    sides: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    faces: Option<Vec<Value>>,
}

#[derive(Serialize)]
struct Solved<'a, One, All> {
    #[serde(flatten)]
    one: Option<One>,
    #[serde(skip_serializing_if = "Option::is_none")]
    results: Option<All>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<std::fmt::Arguments<'a>>,
}

impl<'a> Serialize for Body<'a> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (answer, detail, audience, saved) = match self {
            Body::Other(answer, detail, audience, saved) => (answer, detail, audience, saved),
            Body::Saved(saved, text, tree) => return saved.object(text, *tree).serialize(out),
            Body::LaidOut(name, json) => return out.collect_map([(name, json)]),
            Body::Odds { page, csv, svg } => {
                let (is_plural, table) = (page.report.is_plural(), page.csv());
                let text = svg.as_ref().map_or(&table as &dyn std::fmt::Display, |svg| svg);
                return Solved {
                    one: page.objects().next().filter(|_| !is_plural),
                    results: is_plural.then_some(List(|| page.objects())),
                    text: (*csv || svg.is_some()).then_some(format_args!("{text}")),
                }
                .serialize(out);
            }
        };
        let roll = |(at, rolled): (usize, &'a Rolled)| {
            detail.saved_roll(&rolled.outcome, rolled.name.as_deref(), "", saved.get(at))
        };
        match *answer {
            Answer::Roll(rolled) => roll((0, rolled)).serialize(out),
            Answer::Rolls(all, warnings) => {
                let rolls = List(|| all.iter().enumerate().map(roll));
                Repeated { rolls, warnings }.serialize(out)
            }
            Answer::Total(total) => out.collect_map([("total", total)]),
            Answer::Totals(totals) => out.collect_map([("totals", totals)]),
            Answer::Wants(ticket, wanted) => {
                let (count, sides, faces) = (wanted.count(), wanted.sides(), wanted.faces());
                out.collect_map([("wants", Wants { ticket: *ticket, count, sides, faces })])
            }
            Answer::Message(message, _) => {
                detail.saved_message(message, audience, "", saved).serialize(out)
            }
            Answer::Scheme(scheme, warnings) => scheme_object(scheme, warnings).serialize(out),
            Answer::Text(text, warnings) => text_object(text, warnings).serialize(out),
            Answer::Inspected(rolls) => {
                let (roll, next) = (rolls.only().ok().filter(|_| detail.tree), Default::default());
                let tree = roll.and_then(Roll::tree);
                let object = Inspected {
                    kind: rolls.kind().name(),
                    variables: rolls.variables(),
                    queries: rolls.queries(),
                    inputs: rolls.inputs().iter().map(Field::from).collect(),
                    tree: tree.as_ref().map(|tree| Unrolled(tree, &next)),
                    warnings: rolls.warnings().collect(),
                };
                object.serialize(out)
            }
            Answer::Help(all) => out.collect_map([("help", List(|| all.iter().map(Entry::from)))]),
            Answer::Tested(all) => {
                let failures = answer.warnings();
                Verdicts { passed: all.len() - failures.len(), failures }.serialize(out)
            }
            Answer::Stream(state) => {
                out.collect_map([("stream", state.map(|own| own.to_string()))])
            }
            Answer::Version => out.collect_map([("version", env!("CARGO_PKG_VERSION"))]),
            _ => out.collect_map([("ok", true)]),
        }
    }
}
