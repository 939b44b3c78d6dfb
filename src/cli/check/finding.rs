//! One thing that `check` has to say, and the means to give it a line and column.

use std::ops::Range;

use lambdice::printable;
use serde_json::{Value as Json, json};

use crate::problem::{Place, Problem, Severity};

#[derive(Clone)]
pub struct Finding {
    pub severity: Severity,
    pub code: &'static str,
    pub problem: Problem,
    /// Further fields for the JSON object.
    pub extra: Vec<(&'static str, Json)>,
}

impl Finding {
    /// An error whose code follows from its kind.
    pub fn error(problem: Problem) -> Finding {
        let code = match problem.kind {
            "syntax" => "SYNTAX",
            "unbound" => "UNBOUND",
            "limit" => "LIMIT",
            "io" => "UNREADABLE",
            _ => "INVALID",
        };
        Finding { severity: Severity::Error, code, problem, extra: Vec::new() }
    }

    pub fn warning(code: &'static str, problem: Problem) -> Finding {
        Finding { severity: Severity::Warning, code, problem, extra: Vec::new() }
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

    pub fn into_json(self, file: &str) -> Json {
        let (line, column) = self.position();
        let mut object = json!({
            "file": file,
            "line": line,
            "column": column,
            "severity": self.severity.name(),
            "code": self.code,
            "message": self.problem.message,
            "hint": self.problem.hint,
        });
        for (field, value) in self.extra {
            object[field] = value;
        }
        object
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
