//! Pointing a roll's errors at its text, and saying what might mend them.

use super::{Origin, Roll};
use crate::base::error::{Error, ErrorKind, NamedText, Remedy, Span};
use crate::language::{games, language};
use crate::notation::ast::{Kind, Node};
use crate::notation::names::{Names, inside};
use crate::notation::{self, Dialect, ReadOptions};
use crate::programs::anydice;

/// Points an error in dice text at that text, and says if another dialect would take it.
pub(super) fn explain(
    error: Error,
    text: &str,
    reading: ReadOptions,
    origin: Option<&Origin>,
    names: &dyn Names,
) -> Error {
    match error.kind() {
        _ if error.text().is_some() || error.span().is_none() => error,
        ErrorKind::Syntax | ErrorKind::Unbound => {
            let error = games::suggest_for_command(error, text, reading.dialect, language());
            let error = notation::suggest_dialect(error, text, reading, &|name| names.knows(name));
            let is_anydice = reading.dialect == Dialect::AnyDice;
            place(if is_anydice { error } else { anydice::suggest(error, text) }, text, origin)
        }
        _ => place(error, text, origin),
    }
}

pub(super) fn place(error: Error, text: &str, origin: Option<&Origin>) -> Error {
    let (Some(Origin { source, start, spliced }), Some(span)) = (origin, error.span()) else {
        return error.within(&NamedText::new(None, text));
    };
    let error = error.moved(Span::new(start + span.start, start + span.end));
    if let Some(spliced) = spliced { spliced.locate(error) } else { error }.within(source)
}

impl Roll {
    /// Points an error with a span in its text at that text, or at the file that it is part of.
    pub(crate) fn place(&self, error: Error) -> Error {
        place(error, self.text(), self.0.origin.as_ref())
    }
    /// Points an error that running it gave at its text, and says what might mend it.
    pub(crate) fn explain(&self, mut error: Error, names: &dyn Names) -> Error {
        let (text, reading) = (self.text(), self.0.reading);
        if let Some(program) = self.program() {
            error = program.explain(error);
        }
        if self.0.inputs.as_ref().is_some_and(|inputs| inputs.is_stand_in)
            && error.text() == Some(text)
        {
            return error.unplaced();
        }
        let (Some(ast), Some(span), None) = (self.ast(), error.span(), error.text()) else {
            // To Scheme, `3d6` is a name.
            if self.ast().is_none()
                && error.kind() == ErrorKind::Unbound
                && error.text() == Some(text)
            {
                let reading = ReadOptions { comments: false, ..reading };
                return notation::suggest_dialect(error, text, reading, &|name| names.knows(name));
            }
            return explain(error, text, reading, self.0.origin.as_ref(), names);
        };
        let is_missing = |name: &&str| {
            error.kind() == ErrorKind::Unbound && error.message().starts_with(&format!("`{name}`"))
        };
        let is_variable = |node: &&Node| matches!(node.kind, Kind::Variable(_) | Kind::Query(..));
        let mut variables = ast.nodes.iter().filter(is_variable);
        let is_at_variable = variables.any(|node| span.contains(&node.span.range().start));
        if let Some(name) = ast.variables().into_iter().find(is_missing).filter(|_| is_at_variable)
        {
            if name.contains('-') && text.contains(&format!("@{name}")) {
                error = error.with_hint(
                    "a hyphen is part of a path; to subtract, put spaces around the `-`",
                );
            }
            error = error.with_remedy(Remedy::Variable(name.to_owned()));
        }
        let mut mentions = self.0.inputs.iter().flat_map(|inputs| &inputs.mentions);
        match mentions
            .find(|mention| mention.span.range() == span)
            .filter(|_| error.kind().is_catchable())
        {
            Some(mention) => {
                place(inside(error, &mention.name, &mention.text), text, self.0.origin.as_ref())
            }
            None => explain(error, text, reading, self.0.origin.as_ref(), names),
        }
    }
}
