//! Values and errors as they are kept in saved outcomes and reports, from which they come back exactly.
//!
//! This is a format that users store. What is written here must be read by every later release.

use std::fmt::Display;
use std::sync::Arc;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, ErrorKind, NamedText, Result, Span, variant};
use crate::number::Number;
use crate::scheme::syntax::{Kind, Syntax};
use crate::scheme::value::Value;

/// Deeper than any value that an engine gives.
const DEPTH: u16 = 20_000;

pub(crate) fn damaged(what: &str, reason: impl Display) -> Error {
    Error::new(ErrorKind::Syntax, format!("this is not {what}: {reason}"))
}

pub(crate) fn write(object: &impl Serialize) -> String {
    // These objects have only strings for keys, so nothing in them can fail.
    serde_json::to_string(object).unwrap_or_default()
}

/// Reads an object whose `version` is at most this one.
pub(crate) fn parse<T: DeserializeOwned>(text: &str, what: &str, newest: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let text = text.trim_start_matches('\u{feff}');
    let Versioned { version } = serde_json::from_str(text).map_err(|error| damaged(what, error))?;
    if version > newest {
        let message = format!("this is {what} of version {version}, from a later lambdice");
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    serde_json::from_str(text).map_err(|error| damaged(what, error))
}

/// In hexadecimal, which takes no time however long it is.
pub(crate) fn natural(digits: &str) -> Result<UBig> {
    UBig::from_str_radix(digits, 16).map_err(|error| damaged("a number", error))
}

/// The parts of a value, each list after its items, so that a deep one is not deep in JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredValue(Vec<Part>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    /// Its numerator and its denominator, in hexadecimal.
    Exact(String, String),
    /// Its bits, in hexadecimal.
    Float(String),
    Bool(bool),
    Char(char),
    String(String),
    Bytes(Vec<u8>),
    Symbol(String),
    List(usize),
    Dotted(usize),
    Vector(usize),
    Label(u32),
    Reference(u32),
    Unspecified,
    Opaque(String),
}

impl From<&Value> for StoredValue {
    fn from(value: &Value) -> StoredValue {
        let datum = value.datum();
        let (mut parts, mut pending) = (Vec::new(), vec![&datum]);
        while let Some(next) = pending.pop() {
            pending.extend(next.children());
            parts.push(match &next.kind {
                Kind::Number(Number::Float(float)) => Part::Float(format!("{:x}", float.to_bits())),
                Kind::Number(exact) => {
                    let (top, bottom) = exact.to_ratio().unwrap_or_default().into_parts();
                    Part::Exact(format!("{top:x}"), format!("{bottom:x}"))
                }
                Kind::Bool(truth) => Part::Bool(*truth),
                Kind::Char(c) => Part::Char(*c),
                Kind::String(text) => Part::String(text.to_string()),
                Kind::Bytes(bytes) => Part::Bytes(bytes.to_vec()),
                Kind::Ident(ident) => Part::Symbol(ident.name().into()),
                Kind::List(items) => Part::List(items.len()),
                Kind::Dotted(items) => Part::Dotted(items.len()),
                Kind::Vector(items) => Part::Vector(items.len()),
                Kind::Label(label, _) => Part::Label(*label),
                Kind::Reference(label) => Part::Reference(*label),
                Kind::Unspecified => Part::Unspecified,
                Kind::Opaque(text) => Part::Opaque(text.to_string()),
            });
        }
        parts.reverse();
        StoredValue(parts)
    }
}

impl StoredValue {
    pub fn value(&self) -> Result<Value> {
        self.datum().map(Value::of).ok_or_else(|| damaged("a stored value", "its parts do not fit"))
    }

    fn datum(&self) -> Option<Syntax> {
        let mut made: Vec<Syntax> = Vec::new();
        for part in &self.0 {
            let mut last = |count: usize| Some(made.split_off(made.len().checked_sub(count)?));
            let kind = match part {
                Part::Exact(top, bottom) => {
                    let bottom = natural(bottom).ok().filter(|bottom| !bottom.is_zero())?;
                    Kind::Number(
                        RBig::from_parts(IBig::from_str_radix(top, 16).ok()?, bottom).into(),
                    )
                }
                Part::Float(bits) => {
                    Kind::Number(Number::Float(f64::from_bits(u64::from_str_radix(bits, 16).ok()?)))
                }
                Part::Bool(truth) => Kind::Bool(*truth),
                Part::Char(c) => Kind::Char(*c),
                Part::String(text) => Kind::String((**text).into()),
                Part::Bytes(bytes) => Kind::Bytes((**bytes).into()),
                Part::Symbol(name) => Syntax::symbol(name).kind.clone(),
                Part::List(count) => Kind::List(last(*count)?.into()),
                Part::Dotted(count) => Kind::Dotted(last(*count).filter(|_| *count > 1)?.into()),
                Part::Vector(count) => Kind::Vector(last(*count)?.into()),
                Part::Label(label) => Kind::Label(*label, Arc::new(last(1)?.pop()?)),
                Part::Reference(label) => Kind::Reference(*label),
                Part::Unspecified => Kind::Unspecified,
                Part::Opaque(text) => Kind::Opaque((**text).into()),
            };
            made.push(Some(Syntax::new(kind, Span::NONE)).filter(|new| new.depth <= DEPTH)?);
        }
        made.pop().filter(|_| made.is_empty())
    }
}

/// All of an error but its remedies, which were for the request that met it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredError {
    kind: String,
    message: String,
    hint: Option<String>,
    span: Option<(usize, usize)>,
    text: Option<String>,
    file: Option<String>,
    trace: Vec<String>,
}

impl From<&Error> for StoredError {
    fn from(error: &Error) -> StoredError {
        StoredError {
            kind: error.kind().name().into(),
            message: error.message().into(),
            hint: error.hint().map(Into::into),
            span: error.span().map(|span| (span.start, span.end)),
            text: error.text().map(Into::into),
            file: error.file().map(Into::into),
            trace: error.trace().to_vec(),
        }
    }
}

impl StoredError {
    pub fn error(&self) -> Error {
        let kind = variant("a kind of error", &self.kind).unwrap_or(ErrorKind::Value);
        let error = Error::new(kind, &self.message).with_trace(self.trace.clone());
        let error = self.hint.iter().fold(error, Error::with_hint);
        let error =
            self.span.iter().fold(error, |error, &(start, end)| error.at(Span::new(start, end)));
        let source = |text| NamedText::new(self.file.as_deref(), text);
        self.text.iter().fold(error, |error, text| error.within(&source(text)))
    }
}
