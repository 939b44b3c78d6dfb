//! What a host needs to lay out a page of its own: inputs, help, verdicts, charts and tables.

use serde::Serialize;

use super::request::{Format, Request};
use crate::base::error::{Error, Result};
use crate::language::help::Help;
use crate::report::{Chart, Page};
use crate::source::Input;
use crate::stored::write;

#[derive(Serialize)]
pub(super) struct Field<'a> {
    name: &'a str,
    kind: &'a str,
    default: Option<&'a str>,
    /// The label and the answer of each.
    choices: Vec<[&'a str; 2]>,
}

impl<'a> From<&'a Input> for Field<'a> {
    fn from(input: &'a Input) -> Field<'a> {
        let (name, query) = (input.name(), input.query());
        let choices = query.into_iter().flat_map(|own| own.choices().zip(own.answers()));
        Field {
            name,
            kind: match query {
                Some(_) => "query",
                None if input.is_defined() => "defined",
                None => "variable",
            },
            default: query.map_or(input.line(), |own| own.default()),
            choices: choices.map(|((label, _), answer)| [label, answer]).collect(),
        }
    }
}

#[derive(Serialize)]
pub(super) struct Entry<'a> {
    name: &'a str,
    usage: &'a str,
    text: Option<&'a str>,
}

impl<'a> From<&'a Help> for Entry<'a> {
    fn from(help: &'a Help) -> Entry<'a> {
        Entry { name: help.name(), usage: help.usage(), text: help.text() }
    }
}

#[derive(Serialize)]
pub(super) struct Verdicts {
    pub passed: usize,
    pub failures: Vec<Error>,
}

/// The name and the JSON of what a request's format adds to odds, if that is an object and not a text.
pub(super) fn laid_out(
    page: &Page<'_>,
    request: &Request,
) -> Result<Option<(&'static str, String)>> {
    Ok(Some(match request.format {
        Format::Charts => {
            let names: Vec<_> = page.charts().into_iter().map(Chart::name).collect();
            ("charts", write(&names))
        }
        Format::Drawing => ("drawing", write(&page.drawing()?)),
        Format::Tables => ("tables", write(&page.tables(request.part))),
        _ => return Ok(None),
    }))
}
