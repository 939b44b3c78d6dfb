//! Finding out what a text is.

use super::{Rolls, Source, SourceKind};
use crate::base::error::{Error, ErrorKind, Remedy};
use crate::engine::Engine;
use crate::notation::Dialect;
use crate::notation::marks::{self, Mark};
use crate::programs::{self, tables::TableFile};

impl Source {
    /// What it is, as this engine reads it.
    pub fn kind(&self, engine: &mut Engine) -> SourceKind {
        self.resolved(engine).kind.unwrap_or(SourceKind::Lines)
    }

    /// The same source, with its kind found out. What can be read as it was given is that. Otherwise its marks decide.
    pub(crate) fn resolved(&self, engine: &mut Engine) -> Source {
        let of_kind = |kind| Source { kind: Some(kind), ..self.clone() };
        // Markdown that opens so is no program, whatever the dialect.
        let opens_as_markdown = self.text.trim_start().starts_with(['|', '#']);
        let tables = opens_as_markdown.then(|| self.as_tables());
        let is_sound = match self.kind {
            _ if matches!(tables, Some(Some(_))) => false,
            _ if self.is_program(engine) => return of_kind(SourceKind::Program),
            Some(SourceKind::Roll) if self.compiled.is_none() => engine.compile(&self.text).is_ok(),
            Some(kind) => return of_kind(kind),
            // Only a message has earlier rolls to repeat.
            None if self.text.contains("$[[") => return of_kind(SourceKind::Message),
            None => {
                let is_sound = |rolls: Rolls| !rolls.iter().any(|(_, roll)| roll.is_forgiven());
                self.read_lines(engine).is_ok_and(is_sound)
            }
        };
        let as_given = self.kind.unwrap_or(SourceKind::Lines);
        if is_sound {
            return of_kind(as_given);
        }
        let otherwise = match marks::of_message(&self.text) {
            Some(Mark::Command | Mark::Template) => return of_kind(SourceKind::Message),
            // The rows of a table may have inline rolls too.
            Some(Mark::Inline) => SourceKind::Message,
            None => as_given,
        };
        tables.unwrap_or_else(|| self.as_tables()).unwrap_or_else(|| of_kind(otherwise))
    }

    /// It as a file of tables, if it has a numbered random table and nothing says that it is something else.
    fn as_tables(&self) -> Option<Source> {
        if self.kind.is_some() || programs::of_file(self.title()).is_some() {
            return None;
        }
        // Cells that are copied from a spreadsheet have tabs between them.
        let has_cells = self.text.trim_start().lines().next()?.contains('\t');
        let (format, ending) =
            if has_cells { (TableFile::Csv, "tsv") } else { (TableFile::Markdown, "md") };
        format.tables("", &self.text).ok()?.iter().find(|table| !table.is_list)?;
        let name = format!("{}.{ending}", self.name.as_deref().unwrap_or("table"));
        Some(Source { kind: Some(SourceKind::Program), name: Some(name), ..self.clone() })
    }

    /// Says so, if a text that cannot be read is a program in another language. Its own fault would only mislead.
    pub(super) fn suggest_language(&self, error: Error, engine: &Engine) -> Error {
        let is_open = matches!(error.kind(), ErrorKind::Syntax | ErrorKind::Unbound)
            && matches!(self.kind, Some(SourceKind::Lines | SourceKind::Program))
            && programs::of_file(self.title()).is_none()
            && (self.name.is_none() || !self.is_program(engine));
        match language(&self.text).filter(|&own| is_open && own != engine.dialect()) {
            Some(dialect) => {
                let message =
                    format!("this is a program in {dialect}, and not {}", engine.dialect());
                let error = error.with_message(message).without_remedies();
                error.without_hint().with_remedy(Remedy::Dialect(dialect.name()))
            }
            None => error,
        }
    }
}

/// The language of programs that a text has the marks of.
fn language(text: &str) -> Option<Dialect> {
    let has_form =
        ["(define", "(output ", "(let ", "(import "].iter().any(|own| text.contains(own));
    let is_output = |(at, word): (usize, &str)| {
        let (before, after) = (text[..at].trim_end_matches([' ', '\t']), &text[at + word.len()..]);
        let starts_statement = before.is_empty()
            || before.ends_with(|c: char| c.is_ascii_digit() || "\n{}]\\".contains(c));
        starts_statement
            && after.starts_with([' ', '[', '{', '('])
            && !after.trim_start().starts_with(':')
    };
    if text.trim_start().starts_with([';', '(']) && has_form {
        Some(Dialect::Scheme)
    } else {
        text.match_indices("output").any(is_output).then_some(Dialect::AnyDice)
    }
}
