//! What went wrong, and how it is drawn: the message, the place underlined, the hint and the call trace.
//!
//! A problem keeps only a short window of the line at fault, so its size does not depend on the input's.

use std::io;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use lambdice::internal::fitted;
use lambdice::{Error, ErrorKind, Remedy, printable};

use crate::terminal;

/// Characters shown before the fault, of the fault, and after it.
const WINDOW: (usize, usize, usize) = (36, 40, 24);

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Why a subcommand stopped early.
pub enum Failure {
    /// Bad input that is yet to be shown.
    Errors(Vec<Error>),
    /// Bad input that the subcommand has shown itself.
    Reported,
    /// Whoever read standard output has gone, which is no error.
    Closed,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Errors(vec![error])
    }
}

/// For writes to standard output. Errors about files name the file, through [`cannot`].
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::Closed,
            _ => cannot("write", "the output", &error).into(),
        }
    }
}

/// "cannot read house.scm: No such file or directory"
pub fn cannot(verb: &str, name: &str, error: &dyn std::error::Error) -> Error {
    let reason = error.to_string();
    let reason = reason.split(" (os error").next().unwrap_or_default();
    Error::new(ErrorKind::Io, format!("cannot {verb} {name}: {reason}"))
}

/// Adds to an error's hint the flags or the subcommand that would mend it.
pub fn with_flags(error: &Error) -> Error {
    let advice = |remedy: &Remedy| {
        Some(match remedy {
            Remedy::Dialect(name) => format!("use -d {name}"),
            Remedy::Comments => "use --comments".to_owned(),
            Remedy::Markers => "use --markers".to_owned(),
            Remedy::Message => "give the whole text to `lambdice message`".to_owned(),
            Remedy::Simulate => "run `lambdice sim` with the same roll".to_owned(),
            Remedy::Variable(name)
                if name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c)) =>
            {
                format!("give it a value, as in --var {name}=3")
            }
            Remedy::Variable(name) => format!("give it a value, as in --var '{name}=3'"),
            Remedy::Field(name) => format!("use --field {name}"),
            Remedy::Game(name) => format!("use --load {name}"),
            _ => return None,
        })
    };
    let said = error.hint().map(str::to_owned);
    let hints: Vec<_> =
        said.into_iter().chain(error.remedies().iter().filter_map(advice)).collect();
    if hints.is_empty() { error.clone() } else { error.clone().with_hint(hints.join("; ")) }
}

/// Draws an error on standard error.
pub fn report(error: &Error) {
    Problem::from(error).note(Severity::Error);
}

/// Draws on standard error what did not stop the work. Advice on style is left to `check`.
pub fn warn<'a>(warnings: impl IntoIterator<Item = &'a Error>) {
    let matters = |warning: &&Error| !warning.remedies().contains(&Remedy::Parentheses);
    for warning in warnings.into_iter().filter(matters) {
        Problem::from(warning).note(Severity::Warning);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

/// An error as it is drawn.
#[derive(Clone)]
pub struct Problem {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Option<String>,
    pub place: Option<Box<Place>>,
    pub trace: Vec<String>,
}

/// Where a problem lies. Lines and columns count from 1, columns in characters.
#[derive(Clone)]
pub struct Place {
    pub file: Option<String>,
    pub line: usize,
    pub column: usize,
    window: String,
    underline: Range<usize>,
}

impl Place {
    /// The place of the bytes `span` of `text`, which start at that line and column.
    pub fn new(
        file: Option<&str>,
        text: &str,
        span: Range<usize>,
        (line, column): (usize, usize),
    ) -> Place {
        let in_line = |c: &char| !matches!(c, '\n' | '\r');
        let (head, tail) = text.split_at_checked(span.start).unwrap_or((text, ""));
        let mut before: Vec<char> =
            head.chars().rev().take_while(in_line).take(WINDOW.0 + 1).collect();
        if let Some(extra) = before.get_mut(WINDOW.0) {
            *extra = '…';
        }
        let fault = tail.get(..span.len()).unwrap_or("");
        let fault: String = fault.chars().take_while(in_line).take(WINDOW.1).collect();
        let room = WINDOW.1 + WINDOW.2 - fault.chars().count();
        let mut after: Vec<char> =
            tail[fault.len()..].chars().take_while(in_line).take(room + 1).collect();
        if let Some(extra) = after.get_mut(room) {
            *extra = '…';
        }

        let mut window = terminal::passable(&before.iter().rev().collect::<String>()).into_owned();
        let start = window.len();
        window.push_str(&terminal::passable(&fault));
        let underline = start..window.len();
        window.push_str(&terminal::passable(&after.iter().collect::<String>()));
        Place { file: file.map(str::to_owned), line, column, window, underline }
    }
}

impl From<&Error> for Problem {
    fn from(error: &Error) -> Problem {
        let place =
            || Some(Place::new(error.file(), error.text()?, error.span()?, error.position()?));
        Problem {
            kind: error.kind(),
            message: error.message().to_owned(),
            hint: with_flags(error).hint().map(str::to_owned),
            place: place().map(Box::new),
            trace: error.trace().to_vec(),
        }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Problem {
        Problem::from(&error)
    }
}

impl Problem {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Problem {
        Problem { kind, message: message.into(), hint: None, place: None, trace: Vec::new() }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Problem {
        Problem { hint: Some(hint.into()), ..self }
    }

    pub fn at(self, place: Place) -> Problem {
        Problem { place: Some(Box::new(place)), ..self }
    }

    fn note(&self, severity: Severity) {
        terminal::note(&self.draw(severity, None, terminal::colours(&io::stderr())));
    }

    pub fn draw(&self, severity: Severity, code: Option<&str>, colour: bool) -> String {
        let level = match severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Info => Level::INFO,
        };
        let title = level.primary_title(fitted(&self.message, 2_000));
        let mut group = Group::with_title(match code {
            Some(code) => title.id(code),
            None => title,
        });
        if let Some(place) = self.place.as_ref().filter(|place| !place.window.is_empty()) {
            let underline = AnnotationKind::Primary.span(place.underline.clone());
            group = group.element(
                Snippet::source(&place.window).line_start(place.line).annotation(underline),
            );
        }
        let hint = self.hint.iter().map(|hint| Level::HELP.message(fitted(hint, 2_000)));
        let trace = self.trace.iter().map(|call| Level::NOTE.message(fitted(call, 200)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let mut drawn = renderer.term_width(2_000).render(&[group.elements(hint).elements(trace)]);
        // The renderer's own header would count columns from the window's edge.
        if let Some(Place { file: Some(file), line, column, .. }) = self.place.as_deref() {
            let gutter = " ".repeat(line.to_string().len());
            let header = format!("\n{gutter}--> {}:{line}:{column}", printable(file));
            drawn.insert_str(drawn.find('\n').unwrap_or(drawn.len()), &header);
        }
        drawn
    }
}
