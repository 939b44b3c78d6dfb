//! What a request comes to, and how that is written.

use serde::{Serialize, Serializer};

use super::json::{List, write_line};
use super::request::{Format, Request};
use super::roll::Detail;
use crate::base::error::{Error, ErrorKind, Result};
use crate::message::MessageOutcome;
use crate::notation::{Audience, Query};
use crate::outcome::Outcome;
use crate::report::{Chance, Page, Report};
use crate::roll::Roll;
use crate::scheme::value::Value;
use crate::source::Rolls;

/// What a request comes to, before it is written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Answer {
    /// From `roll`.
    Roll(Outcome),
    /// From `roll` with `times`, or of several rolls: each with its name, and the warnings of the whole.
    Rolls(Vec<(Option<String>, Outcome)>, Vec<Error>),
    /// From `message`.
    Message(MessageOutcome),
    /// From `odds` or `sim`.
    Report(Report),
    /// From `compile`: the Scheme, and its warnings.
    Scheme(String, Vec<Error>),
    /// From `inspect`.
    Inspected(Rolls),
    /// From `load`: the value of the script's last form.
    Loaded(Value),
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
    pub fn to_text(&self, request: &Request) -> Result<String> {
        Ok(match self {
            Answer::Roll(outcome) => request.detail().text_of_roll(outcome),
            Answer::Rolls(all, _) => {
                let lines = all.iter().map(|(_, outcome)| request.detail().text_of_roll(outcome));
                lines.collect::<Vec<_>>().join("\n")
            }
            Answer::Message(message) => {
                request.detail().text_of_message(message, &request.audience()?)
            }
            Answer::Report(report) => match (report.view(request.view()?)?, request.format) {
                (page, Format::Csv) => page.csv().to_string(),
                (page, Format::Svg) => page.svg()?,
                (page, _) => page.text(),
            },
            Answer::Scheme(scheme, _) => scheme.clone(),
            Answer::Inspected(..) => String::new(),
            Answer::Loaded(value) => value.to_string(),
        })
    }

    /// What may not be as the asker meant it.
    pub fn warnings(&self) -> Vec<Error> {
        match self {
            Answer::Roll(outcome) => outcome.warnings().cloned().collect(),
            Answer::Rolls(_, warnings) | Answer::Scheme(_, warnings) => warnings.clone(),
            Answer::Message(message) => message.warnings().to_vec(),
            Answer::Report(report) => report.warnings().into_iter().cloned().collect(),
            Answer::Inspected(rolls) => rolls.warnings().cloned().collect(),
            Answer::Loaded(_) => Vec::new(),
        }
    }

    pub(super) fn outcomes(&self) -> Box<dyn Iterator<Item = &Outcome> + '_> {
        match self {
            Answer::Roll(outcome) => Box::new([outcome].into_iter()),
            Answer::Rolls(all, _) => Box::new(all.iter().map(|(_, outcome)| outcome)),
            Answer::Message(message) => Box::new(message.rolls().iter()),
            _ => Box::new([].into_iter()),
        }
    }

    /// An answer for each outcome, or for each distribution.
    pub fn parts(&self) -> Vec<Answer> {
        match self {
            Answer::Report(report) => report.split().map(Answer::Report).collect(),
            _ => self.outcomes().cloned().map(Answer::Roll).collect(),
        }
    }

    /// An answer for each field of a distribution, by name.
    pub fn fields(&self) -> Vec<(String, Answer)> {
        let Answer::Report(report) = self else { return Vec::new() };
        report.fields().map(|(name, own)| (name.to_owned(), Answer::Report(own))).collect()
    }

    /// The chance that a request's `at_least` or `at_most` asks of a distribution.
    pub fn chance(&self, request: &Request) -> Result<Chance> {
        let chance =
            if let Answer::Report(report) = self { report.chance(&request.view()?)? } else { None };
        chance.ok_or_else(|| Error::new(ErrorKind::Request, "expected a total or a word to reach"))
    }

    /// The roll that `inspect` compiled, if there was just one.
    pub fn only_roll(&self) -> Result<&Roll> {
        match self {
            Answer::Inspected(Rolls { all, are_parts: false, .. }) if all.len() == 1 => {
                Ok(&all[0].roll)
            }
            Answer::Inspected(Rolls { all, warnings, .. })
                if all.is_empty() && !warnings.is_empty() =>
            {
                Err(warnings[0].clone())
            }
            _ => Err(Error::value("this is not one roll").with_hint("give its text instead")),
        }
    }

    /// All that can fail does so here, before anything is written.
    pub(super) fn body(&self, request: &Request) -> Result<Body<'_>> {
        let Answer::Report(report) = self else {
            return Ok(Body::Other(self, request.detail(), request.audience()?));
        };
        let page = report.view(request.view()?)?;
        let svg = (request.format == Format::Svg).then(|| page.svg()).transpose()?;
        Ok(Body::Odds { page: Box::new(page), csv: request.format == Format::Csv, svg })
    }
}

pub(super) enum Body<'a> {
    Odds { page: Box<Page<'a>>, csv: bool, svg: Option<String> },
    Other(&'a Answer, Detail, Audience),
}

/// The object of `compile`.
pub fn scheme_object<'a>(scheme: &'a str, warnings: &'a [Error]) -> impl Serialize {
    #[derive(Serialize)]
    struct Object<'a> {
        scheme: &'a str,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        warnings: &'a [Error],
    }
    Object { scheme: scheme.trim_end(), warnings }
}

#[derive(Serialize)]
struct Repeated<'a, T> {
    rolls: T,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [Error],
}

#[derive(Serialize)]
struct Inspected<'a> {
    kind: &'a str,
    variables: Vec<&'a str>,
    queries: &'a [Query],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<&'a Error>,
}

#[derive(Serialize)]
struct Loaded {
    ok: bool,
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

impl Serialize for Body<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (answer, detail, audience) = match self {
            Body::Other(answer, detail, audience) => (answer, detail, audience),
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
        match answer {
            Answer::Roll(outcome) => detail.roll(outcome, None, "").serialize(out),
            Answer::Rolls(all, warnings) => {
                let rolls =
                    || all.iter().map(|(name, outcome)| detail.roll(outcome, name.as_deref(), ""));
                Repeated { rolls: List(rolls), warnings }.serialize(out)
            }
            Answer::Message(message) => detail.message(message, audience, "").serialize(out),
            Answer::Scheme(scheme, warnings) => scheme_object(scheme, warnings).serialize(out),
            Answer::Inspected(rolls) => Inspected {
                kind: rolls.kind().name(),
                variables: rolls.variables(),
                queries: rolls.queries(),
                warnings: rolls.warnings().collect(),
            }
            .serialize(out),
            Answer::Report(_) | Answer::Loaded(_) => Loaded { ok: true }.serialize(out),
        }
    }
}
