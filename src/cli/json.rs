//! The JSON that the subcommands share: values, rolls and errors, one object a line.
//!
//! Field names are a contract. An integer is a JSON number however large it is.

use std::borrow::Cow;
use std::fmt::{self, Write as _};
use std::io::{self, Write};

use lambdice::{Die, Outcome, Pool, Value, printable};
use serde::de::{Deserializer as _, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json, json};

use crate::problem::Problem;

/// One line of JSON with its newline.
pub fn line(object: &Json) -> String {
    let mut text = object.to_string();
    // JSON lets some control characters through, which a terminal would obey or a client take for a line's end.
    if matches!(printable(&text), Cow::Owned(_)) {
        for c in std::mem::take(&mut text).chars() {
            match printable(c.encode_utf8(&mut [0; 4])) {
                Cow::Borrowed(same) => text.push_str(same),
                Cow::Owned(_) => drop(write!(text, "\\u{:04x}", u32::from(c))),
            }
        }
    }
    text.push('\n');
    text
}

pub fn write(out: &mut impl Write, object: &Json) -> io::Result<()> {
    out.write_all(line(object).as_bytes())
}

pub fn value(value: &Value) -> Json {
    if let Some(truth) = value.as_bool() {
        return truth.into();
    }
    let text = value.to_string();
    match value.is_integer().then(|| text.parse()) {
        Some(Ok(number)) => Json::Number(number),
        _ => text.into(),
    }
}

/// A roll's object, where `text` is its breakdown.
pub fn outcome(outcome: &Outcome, text: String) -> Json {
    let labels: Map<_, _> =
        outcome.labels().map(|(label, subtotal)| (label.to_owned(), value(subtotal))).collect();
    let mut object = json!({
        "total": value(outcome.total()),
        "crit": outcome.crit().name(),
        "comment": outcome.comment(),
        "text": text,
        "labels": labels,
    });
    object["pools"] = outcome.pools().map(|each| pool(&each)).collect();
    if let Some(warning) = outcome.warning() {
        object["warning"] = details(&warning.into());
    }
    object
}

fn pool(pool: &Pool<'_>) -> Json {
    let span = pool.span().map(|span| [span.start, span.end]);
    let mut object = json!({ "span": span, "sides": pool.sides(), "label": pool.label() });
    if let Some(faces) = pool.faces() {
        object["faces"] = faces.into();
    }
    object["dice"] = pool.dice().iter().map(die).collect();
    object
}

fn die(die: &Die) -> Json {
    json!({
        "value": die.value(),
        "rolls": die.rolls(),
        "kept": die.kept(),
        "exploded": die.exploded(),
        "rerolled": die.rerolled(),
        "clamped": die.clamped(),
    })
}

/// Adds what a script printed, if it printed anything.
pub fn add_output(object: &mut Json, printed: String) {
    if !printed.is_empty() {
        object["output"] = printed.into();
    }
}

pub fn error(problem: &Problem) -> Json {
    json!({ "error": details(problem) })
}

pub fn details(problem: &Problem) -> Json {
    let span = problem.place.as_ref().map(|place| [place.span.start, place.span.end]);
    let mut object = json!({ "kind": problem.kind, "message": problem.message, "span": span, "hint": problem.hint });
    if let Some(place) = &problem.place
        && let Some(file) = &place.file
    {
        object["file"] = file.as_str().into();
        object["line"] = place.line.into();
        object["column"] = place.column.into();
    }
    if !problem.trace.is_empty() {
        object["trace"] = problem.trace.clone().into();
    }
    object
}

/// Hands each member of the JSON object in `text` to `each`, in order, with its value still a slice of `text`.
/// No tree is built, and members before a syntax error are handed over too.
pub fn members<'a>(text: &'a str, each: impl FnMut(String, &'a str)) -> serde_json::Result<()> {
    struct Members<F>(F);

    impl<'a, F: FnMut(String, &'a str)> Visitor<'a> for Members<F> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a JSON object")
        }

        fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<(), A::Error> {
            while let Some((key, value)) = map.next_entry::<String, &RawValue>()? {
                (self.0)(key, value.get());
            }
            Ok(())
        }
    }

    let mut reader = serde_json::Deserializer::from_str(text);
    reader.deserialize_map(Members(each))?;
    reader.end()
}

/// The offset of the first bracket in `text` that opens more than `limit` deep.
pub fn too_deep(text: &str, limit: usize) -> Option<usize> {
    let (mut depth, mut quoted, mut escaped) = (0_usize, false, false);
    text.bytes().position(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if quoted => escaped = true,
            b'"' => quoted = !quoted,
            b'[' | b'{' if !quoted => depth += 1,
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > limit
    })
}
