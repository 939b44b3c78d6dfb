//! One thing that `check` has to say, and the means to give it a line and column.

use std::ops::Range;

use lambdice::{ErrorKind, Value, printable};
use serde::Serialize;

use crate::problem::{Place, Problem, Severity};

#[derive(Clone)]
pub struct Finding {
    pub severity: Severity,
    pub code: &'static str,
    pub problem: Problem,
    pub extra: Extra,
}

/// What JSON has to say of a campaign's field, beyond the message.
#[derive(Clone, Default, Serialize)]
pub struct Extra {
    #[serde(flatten)]
    pub field: Option<FieldName>,
    #[serde(flatten)]
    pub fault: Option<Fault>,
    #[serde(flatten)]
    pub bounds: Option<Bounds>,
}

#[derive(Clone, Serialize)]
pub struct FieldName {
    pub entity: &'static str,
    pub key: String,
    pub field: &'static str,
}

#[derive(Clone, Serialize)]
pub struct Fault {
    pub character: Option<char>,
    pub position: usize,
}

#[derive(Clone, Serialize)]
pub struct Bounds {
    pub least: Value,
    pub most: Value,
}

impl Finding {
    /// An error whose code follows from its kind.
    pub fn error(problem: Problem) -> Finding {
        let code = match problem.kind {
            ErrorKind::Syntax => "SYNTAX",
            ErrorKind::Unbound => "UNBOUND",
            ErrorKind::Limit => "LIMIT",
            ErrorKind::Io => "UNREADABLE",
            _ => "INVALID",
        };
        Finding { severity: Severity::Error, code, problem, extra: Extra::default() }
    }

    pub fn warning(code: &'static str, problem: Problem) -> Finding {
        Finding { severity: Severity::Warning, code, problem, extra: Extra::default() }
    }

    /// A problem with the file as a whole is put at its start.
    fn position(&self) -> (usize, usize) {
        self.problem.place.as_ref().map_or((1, 1), |place| (place.line, place.column))
    }

    pub fn draw(&self, file: &str, colour: bool) -> String {
        let (line, column) = self.position();
        match self.severity {
            Severity::Info => {
                format!("{}:{line}:{column}: {}", printable(file), printable(&self.problem.message))
            }
            _ if self.problem.place.is_none() => {
                let problem =
                    self.problem.clone().at(Place::new(Some(file), "", 0..0, (line, column)));
                problem.draw(self.severity, Some(self.code), colour) + "\n"
            }
            _ => self.problem.draw(self.severity, Some(self.code), colour) + "\n",
        }
    }

    pub fn object<'a>(&'a self, file: &'a str) -> impl Serialize {
        #[derive(Serialize)]
        struct Object<'a> {
            file: &'a str,
            line: usize,
            column: usize,
            severity: Severity,
            code: &'a str,
            message: &'a str,
            hint: Option<&'a str>,
            #[serde(flatten)]
            extra: &'a Extra,
        }

        let ((line, column), severity) = (self.position(), self.severity);
        let (message, hint) = (&*self.problem.message, self.problem.hint.as_deref());
        Object { file, line, column, severity, code: self.code, message, hint, extra: &self.extra }
    }
}

/// Converts between byte offsets and lines and columns, both from 1.
///
/// It walks on from the last place asked for, so places in order cost one pass, even if the file is a single line.
pub struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    position: (usize, usize),
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        Cursor { text, offset: 0, position: (1, 1) }
    }

    fn advance(&mut self, short: impl Fn(&Cursor<'_>) -> bool) {
        while short(self)
            && let Some(c) = self.text[self.offset..].chars().next()
        {
            self.offset += c.len_utf8();
            self.position = if c == '\n' {
                (self.position.0 + 1, 1)
            } else {
                (self.position.0, self.position.1 + 1)
            };
        }
    }

    fn retreat(&mut self, past: impl Fn(&Cursor<'_>) -> bool) {
        while past(self)
            && let Some(c) = self.text[..self.offset].chars().next_back()
        {
            self.offset -= c.len_utf8();
            self.position = if c == '\n' {
                (
                    self.position.0 - 1,
                    self.text[..self.offset].chars().rev().take_while(|&c| c != '\n').count() + 1,
                )
            } else {
                (self.position.0, self.position.1 - 1)
            };
        }
    }

    pub fn offset(&mut self, line: usize, column: usize) -> usize {
        self.retreat(|cursor| cursor.position > (line, column));
        self.advance(|cursor| cursor.position < (line, column));
        self.offset
    }

    pub fn place(&mut self, file: &str, span: Range<usize>) -> Place {
        self.retreat(|cursor| cursor.offset > span.start);
        self.advance(|cursor| cursor.offset < span.start);
        Place::new(Some(file), self.text, self.offset..span.end.max(self.offset), self.position)
    }
}
