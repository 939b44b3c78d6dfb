//! The one error type, and the positions it points at.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::base::text::{excerpt, listed, printable};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not a roll, or not Scheme.
    Syntax,
    /// A variable, function or library has no definition.
    Unbound,
    /// An operation got a value it cannot use, or a script raised an error.
    Value,
    /// A [limit](crate::Limits) was reached. Scripts cannot catch this.
    Limit,
    /// Replayed faces were too few, too many or impossible.
    Replay,
    /// An [`Interrupt`](crate::Interrupt) stopped the work.
    Interrupted,
    /// The program is valid, but cannot be solved or exported.
    Unsupported,
    /// A field of a JSON request is missing, unknown or of the wrong type.
    Request,
    /// A front end could not read or write a file.
    Io,
    /// lambdice itself is at fault.
    Internal,
}

impl ErrorKind {
    /// The name used in JSON, such as `"syntax"`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether this is the program's own fault, which `guard` may catch and
    /// which odds count as an outcome.
    pub(crate) fn is_catchable(self) -> bool {
        matches!(self, ErrorKind::Syntax | ErrorKind::Unbound | ErrorKind::Value)
    }
}

/// A change of setting or text that would mend an error. Messages and hints name no
/// flag, so a front end turns these into its own words.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Read the text in the dialect of this [name](crate::Dialect::name).
    Dialect(&'static str),
    /// Read words after the roll as a comment.
    Comments,
    /// Read Isometry's `$` and `@` as variables.
    Markers,
    /// Treat the text as a message, not as one roll.
    Message,
    /// Put parentheses in a roll that is valid, to make its order plain.
    Parentheses,
    /// Estimate the odds by rolling.
    Simulate,
    /// Give this variable a value.
    Variable(String),
    /// Ask about one field of the results, such as this.
    Field(String),
    /// Load the game of this name.
    Game(&'static str),
}

/// A range of bytes. Inputs are limited to 16 MiB, so offsets fit 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The place of code that the user did not write.
    pub const NONE: Span = Span { start: u32::MAX, end: u32::MAX };

    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

impl Default for Span {
    fn default() -> Span {
        Span::NONE
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Span {
        Span::new(range.start, range.end)
    }
}

/// The text that spans point into.
#[derive(Debug)]
pub(crate) struct NamedText {
    pub name: Option<Box<str>>,
    pub text: Box<str>,
    /// Where each line after the first starts, found when first asked for.
    lines: std::sync::OnceLock<Vec<usize>>,
}

impl NamedText {
    pub fn new(name: Option<&str>, text: &str) -> Arc<NamedText> {
        Arc::new(NamedText {
            name: name.map(Box::from),
            text: text.into(),
            lines: Default::default(),
        })
    }

    /// The line and column of a byte offset, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let starts =
            self.lines.get_or_init(|| crate::base::text::line_starts(&self.text).collect());
        let line = starts.partition_point(|&start| start <= offset);
        let start = line.checked_sub(1).map_or(0, |previous| starts[previous]);
        (line + 1, self.text.get(start..offset).map_or(0, |head| head.chars().count()) + 1)
    }
}

/// What went wrong, where, and what to type instead.
///
/// `Display` gives the place, the message and the hint on one line, with
/// control characters escaped.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    span: Span,
    hint: Option<String>,
    remedies: Vec<Remedy>,
    source: Option<Arc<NamedText>>,
    trace: Vec<String>,
    /// The name that is not defined, if that is what is wrong.
    name: Option<Box<str>>,
}

impl Error {
    /// An error with this kind and message, as a host function returns one.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        let message = message.into();
        Error(Box::new(Details {
            kind,
            message,
            span: Span::NONE,
            hint: None,
            remedies: Vec::new(),
            source: None,
            trace: Vec::new(),
            name: None,
        }))
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What is wrong, without the place or the hint.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to type instead, where that is known.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// The settings that would each mend it.
    pub fn remedies(&self) -> &[Remedy] {
        &self.0.remedies
    }

    /// The bytes of [`text`](Error::text) that are at fault.
    pub fn span(&self) -> Option<Range<usize>> {
        (self.0.span != Span::NONE).then(|| self.0.span.range())
    }

    /// The whole roll, script or file in which the error lies.
    pub fn text(&self) -> Option<&str> {
        self.0.source.as_ref().map(|source| &*source.text)
    }

    /// The name under which that text was loaded, if it has one.
    pub fn file(&self) -> Option<&str> {
        self.0.source.as_ref()?.name.as_deref()
    }

    /// The line and column at which the span starts, both from 1. Columns count characters.
    pub fn position(&self) -> Option<(usize, usize)> {
        Some(self.0.source.as_ref()?.position(self.span()?.start))
    }

    /// The script procedures that were running, innermost first.
    pub fn trace(&self) -> &[String] {
        &self.0.trace
    }

    pub(crate) fn syntax(message: impl Into<String>, span: impl Into<Span>) -> Error {
        Error::new(ErrorKind::Syntax, message).at(span.into())
    }

    pub(crate) fn value(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Value, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Limit, message)
    }

    pub(crate) fn unbound(name: &str) -> Error {
        let mut error = Error::new(ErrorKind::Unbound, format!("`{name}` is not defined"));
        error.0.name = Some(name.into());
        error
    }

    pub(crate) fn unbound_name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// Places the error, unless it has a place already.
    pub(crate) fn at(mut self, span: Span) -> Error {
        if self.0.span == Span::NONE {
            self.0.span = span;
        }
        self
    }

    /// Names the text that the span points into, unless that is known already.
    pub(crate) fn within(mut self, source: &Arc<NamedText>) -> Error {
        if self.0.source.is_none() && self.0.span != Span::NONE {
            self.0.source = Some(source.clone());
        }
        self
    }

    /// Moves the error to `span` of a text that is yet to be named.
    pub(crate) fn moved(mut self, span: Span) -> Error {
        (self.0.span, self.0.source) = (span, None);
        self
    }

    /// This error with advice on what to type instead.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Error {
        self.0.hint = Some(hint.into());
        self
    }

    /// This error with one more setting that would mend it.
    #[must_use]
    pub fn with_remedy(mut self, remedy: Remedy) -> Error {
        self.0.remedies.push(remedy);
        self
    }

    pub(crate) fn unplaced(mut self) -> Error {
        (self.0.span, self.0.source) = (Span::NONE, None);
        self
    }

    pub(crate) fn without_remedies(mut self) -> Error {
        self.0.remedies.clear();
        self
    }

    pub(crate) fn without_hint(mut self) -> Error {
        self.0.hint = None;
        self
    }

    pub(crate) fn with_message(mut self, message: String) -> Error {
        self.0.message = message;
        self
    }

    pub(crate) fn with_trace(mut self, trace: Vec<String>) -> Error {
        self.0.trace = trace;
        self
    }
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(source) = &self.source
            && let Some(name) = &source.name
        {
            let (line, column) = source.position(self.span.start as usize);
            write!(f, "{}:{line}:{column}: ", printable(name))?;
        }
        f.write_str(&printable(&self.message))?;
        match &self.hint {
            Some(hint) => write!(f, " ({})", printable(hint)),
            None => Ok(()),
        }
    }
}

/// The variant of an enum that has this name. `what` says what one is, for the error.
pub(crate) fn variant<T>(what: &str, name: &str) -> Result<T>
where
    T: Copy + Into<&'static str> + strum::VariantArray,
{
    T::VARIANTS.iter().copied().find(|&own| own.into() == name).ok_or_else(|| {
        let names: Vec<&str> = T::VARIANTS.iter().map(|&own| own.into()).collect();
        Error::value(format!("`{}` is not {what}", excerpt(name)))
            .with_hint(format!("give {}", listed(&names, "or")))
    })
}
