//! Reads one line of the protocol into a request.
//!
//! The `id` is recovered from whatever part of the line can be read. A field that is misspelt, repeated or of the wrong
//! type is an error, since ignoring it would give a different roll than the client asked for.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::roll::Detail;
use super::scan;
use crate::base::error::{Error, ErrorKind, Result};
use crate::notation::{Audience, Dialect};
use crate::outcome::Style;
use crate::report::{Question, Sweep, View, fitted};
use crate::roll::Roll;
use crate::scheme::value::Value;

/// The size of any field but `expr`.
const FIELD_BYTES: usize = 1 << 20;
const FIELDS: &str = "id, op, expr, script, lines, message, dialect, seed, dice, vars, sheet, comments, lenient, markers, \
                      advantage, critical, times, timeout_ms, format, max_length, tree, audience, to, standalone, epsilon, trials, \
                      sweep, versus, at_least, at_most, percentiles, order, summary, chart, rows, name and game";
const OPS: &str = "roll, message, compile, inspect, odds, sim or load";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Op {
    Roll,
    Message,
    Compile,
    Inspect,
    Odds,
    Sim,
    Load,
}

/// A drawing of odds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Csv,
    Svg,
}

/// What `expr` is, where it is not one roll.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Script,
    Lines,
    Message,
}

/// A request, with the fields of `docs/protocol.md`.
#[derive(Clone, Debug, Default)]
pub struct Request {
    given: Vec<String>,
    op: Option<Op>,
    pub(super) expr: String,
    pub(super) dialect: Option<Dialect>,
    pub(super) seed: Option<u64>,
    pub(super) dice: Option<Vec<i64>>,
    pub(super) vars: Vec<(String, Value)>,
    pub(super) comments: Option<bool>,
    pub(super) lenient: Option<bool>,
    pub(super) markers: Option<bool>,
    pub(super) sheet: Option<String>,
    pub(super) kind: Option<Kind>,
    roll: Option<Roll>,
    edits: Vec<fn(&Roll) -> Result<Roll>>,
    pub(super) times: Option<usize>,
    pub(super) timeout: Option<Duration>,
    pub(super) detail: Detail,
    audience: Option<String>,
    to: Option<String>,
    pub(super) drawing: Option<Format>,
    pub(super) standalone: bool,
    pub(super) epsilon: Option<f64>,
    pub(super) trials: Option<u64>,
    sweeps: Vec<Sweep>,
    rivals: Vec<String>,
    pub(super) view: View,
    pub(super) name: Option<String>,
    pub(super) game: Option<String>,
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Request, message)
}

fn must_be(key: &str, what: &str) -> Error {
    invalid(format!("`{}` must be {what}", fitted(key, 40)))
}

fn typed<T: DeserializeOwned>(key: &str, raw: &str, what: &str) -> Result<T> {
    serde_json::from_str(raw).map_err(|_| must_be(key, what))
}

/// A JSON number, or a string that holds one. Either is read from its digits, so 0.1 is exactly a tenth.
fn number(key: &str, raw: &str) -> Result<Value> {
    let quoted = serde_json::from_str::<String>(raw).ok();
    Value::number(quoted.as_deref().unwrap_or(raw))
        .map_err(|_| must_be(key, r#"a number, such as 3, 0.5 or "1/3""#))
}

/// A variable's value: a number, or a string of any text.
fn setting(key: &str, raw: &str) -> Result<Value> {
    let text = serde_json::from_str::<String>(raw).map(Value::from);
    text.or_else(|_| number(key, raw))
        .map_err(|_| must_be(key, "a number, or a string of dice text"))
}

/// What `read` makes of each member of an object.
fn each<T>(key: &str, raw: &str, read: impl Fn(&str, String, &str) -> Result<T>) -> Result<Vec<T>> {
    let mut members = Vec::new();
    scan::members(raw, |name, raw| members.push((name, raw)))
        .map_err(|_| must_be(key, "an object"))?;
    members.into_iter().map(|(name, raw)| read(&format!("{key}.{name}"), name, raw)).collect()
}

fn sweep(key: &str, name: String, raw: &str) -> Result<Sweep> {
    if let Ok(text) = serde_json::from_str::<String>(raw) {
        return Sweep::parse(&name, &text);
    }
    // As in the text of a sweep, "1/3" is a number.
    let point = |raw: &RawValue| number(key, raw.get()).or_else(|_| setting(key, raw.get()));
    let values: Vec<Box<RawValue>> =
        typed(key, raw, r#"a list of values, or text such as "10..25""#)?;
    Sweep::new(&name, values.iter().map(|raw| point(raw)).collect::<Result<Vec<_>>>()?)
}

impl Request {
    /// The bytes in the longest request: room for the largest script, with its quotes and newlines escaped.
    pub const LINE_BYTES: usize = 32 << 20;

    /// Reads a JSON object. Whether its fields make sense together is found when it is run.
    pub fn parse(json: &str) -> Result<Request> {
        Request::read(json.as_bytes()).1
    }

    /// The same request, about a roll that is compiled already in place of its `expr`.
    #[must_use]
    pub fn with_roll(self, roll: Roll) -> Request {
        Request { roll: Some(roll), ..self }
    }

    pub(super) fn question(&self) -> Question {
        let name = |otherwise| self.name.as_deref().unwrap_or(otherwise);
        let question = match (&self.roll, self.kind) {
            (Some(roll), _) => roll.clone().into(),
            (_, Some(Kind::Script)) => Question::script(name("<script>"), &self.expr),
            (_, Some(Kind::Lines)) => Question::file(name("<lines>"), &self.expr),
            (_, Some(Kind::Message)) => Question::message(&self.expr),
            (None, None) => Question::roll(&self.expr),
        };
        let question = self.edits.iter().copied().fold(question, Question::edit);
        let question = self.rivals.iter().map(String::as_str).fold(question, Question::versus);
        self.sweeps.iter().cloned().fold(question, Question::sweep)
    }

    /// The line's `id`, if it has one that can be read, and its request.
    pub(super) fn read(line: &[u8]) -> (Option<Box<RawValue>>, Result<Request>) {
        let text = String::from_utf8_lossy(line);
        let text = text.trim_start_matches('\u{feff}');
        let (mut id, mut request, mut fault) = (None, Request::default(), None);
        let parsed = scan::members(text, |key, raw| {
            // After a fault only the id still matters.
            if raw == "null" || (fault.is_some() && key != "id") {
                return;
            }
            let taken = if request.has(&key) {
                Err(invalid(format!("`{key}` is given twice")))
            } else if raw.len() > FIELD_BYTES && key != "expr" {
                let field = fitted(&key, 40);
                Err(Error::limit(format!("`{field}` is over the limit of 1 MiB for a field")))
            } else if key == "id" {
                typed(&key, raw, "JSON").map(|read| id = read)
            } else {
                request.set(&key, raw)
            };
            match taken {
                Ok(()) => request.given.push(key),
                Err(error) => drop(fault.get_or_insert(error)),
            }
        });

        let checked = if line.len() > Request::LINE_BYTES {
            Err(Error::limit("the request is over the limit of 32 MiB for a line"))
        } else if str::from_utf8(line).is_err() {
            Err(Error::new(ErrorKind::Syntax, "the request is not UTF-8"))
        } else if scan::too_deep(text).is_some() {
            Err(Error::limit("the request is over the nesting limit of 1,000 deep"))
        } else if let Err(error) = parsed {
            let reason = fitted(&error.to_string(), 200);
            Err(Error::new(
                ErrorKind::Syntax,
                format!("the request is not a JSON object: {reason}"),
            )
            .with_hint(r#"send one line such as {"id": 1, "op": "roll", "expr": "1d20"}"#))
        } else {
            fault.map_or(Ok(request), Err)
        };
        (id, checked)
    }

    fn has(&self, field: &str) -> bool {
        self.given.iter().any(|key| key == field)
    }

    fn set(&mut self, key: &str, raw: &str) -> Result<()> {
        let string = || typed::<String>(key, raw, "a string");
        let switch = || typed::<bool>(key, raw, "true or false");
        match key {
            "op" => {
                self.op = Some(match string()?.as_str() {
                    "roll" => Op::Roll,
                    "message" => Op::Message,
                    "compile" => Op::Compile,
                    "inspect" => Op::Inspect,
                    "odds" => Op::Odds,
                    "sim" => Op::Sim,
                    "load" => Op::Load,
                    _ => return Err(must_be(key, OPS)),
                })
            }
            "format" => match string()?.as_str() {
                "text" => self.detail.style = Style::Plain,
                "markdown" => self.detail.style = Style::Markdown,
                "html" => self.detail.style = Style::Html,
                "csv" => self.drawing = Some(Format::Csv),
                "svg" => self.drawing = Some(Format::Svg),
                _ => return Err(must_be(key, "text, markdown or html, or for odds csv or svg")),
            },
            "script" | "lines" | "message" if !switch()? => {}
            "script" | "lines" | "message" if self.kind.is_some() => {
                return Err(invalid("`expr` is only one of `script`, `lines` and `message`"));
            }
            "script" => self.kind = Some(Kind::Script),
            "lines" => self.kind = Some(Kind::Lines),
            "message" => self.kind = Some(Kind::Message),
            "advantage" => self.edits.insert(
                0,
                match string()?.as_str() {
                    "advantage" => Roll::advantage,
                    "disadvantage" => Roll::disadvantage,
                    _ => return Err(must_be(key, "advantage or disadvantage")),
                },
            ),
            "critical" if switch()? => self.edits.push(Roll::critical),
            "critical" => {}
            "tree" => self.detail.tree = switch()?,
            "audience" => self.audience = Some(string()?),
            "to" => self.to = Some(string()?),
            "times" => self.times = Some(typed(key, raw, "a whole number")?),
            "timeout_ms" => {
                self.timeout = Some(Duration::from_millis(typed(key, raw, "a whole number")?))
            }
            "markers" => self.markers = Some(switch()?),
            "sheet" => self.sheet = Some(string()?),
            "dialect" => {
                let names: Vec<_> = Dialect::ALL.iter().map(|dialect| dialect.name()).collect();
                let unknown = |_| must_be(key, &format!("one of {}", names.join(", ")));
                self.dialect = Some(string()?.parse().map_err(unknown)?);
            }
            "expr" => self.expr = string()?,
            "seed" => self.seed = Some(typed(key, raw, "a whole number from 0 to 2^64 - 1")?),
            "dice" => self.dice = Some(typed(key, raw, "a list of whole numbers")?),
            "vars" => self.vars = each(key, raw, |key, name, raw| Ok((name, setting(key, raw)?)))?,
            "comments" => self.comments = Some(switch()?),
            "lenient" => self.lenient = Some(switch()?),
            "max_length" => {
                self.detail.max_length = Some(typed(key, raw, "a whole number of characters")?)
            }
            "standalone" => self.standalone = switch()?,
            "epsilon" => {
                let chance = raw.parse().ok().filter(|&chance: &f64| chance > 0.0 && chance < 1.0);
                self.epsilon = Some(chance.ok_or_else(|| must_be(key, "above 0 and below 1"))?);
            }
            "trials" => {
                let trials: std::num::NonZeroU64 = typed(key, raw, "a whole number above 0")?;
                self.trials = Some(trials.get());
            }
            "sweep" => self.sweeps = each(key, raw, sweep)?,
            "versus" => self.rivals = typed(key, raw, "a list of rolls")?,
            "name" => self.name = Some(string()?),
            "game" => self.game = Some(string()?),
            _ => self.view = shown(std::mem::take(&mut self.view), key, raw)?,
        }
        Ok(())
    }

    /// Whose view of a message its `text` is.
    pub(super) fn audience(&self) -> Result<Audience> {
        Audience::named(self.audience.as_deref().unwrap_or("all"), self.to.as_deref()).map_err(
            |error| error.hint().into_iter().fold(invalid(error.message()), Error::with_hint),
        )
    }

    /// The operation, if the fields make sense together.
    pub(super) fn op(&self) -> Result<Op> {
        let op = self.op.ok_or_else(|| invalid(format!("`op` is missing: give {OPS}")))?;
        let solves = matches!(op, Op::Odds | Op::Sim);
        let fault = if self.has("game") && (op != Op::Load || self.has("expr")) {
            "`game` goes with `load`, in place of `expr`"
        } else if !self.has("game") && !self.has("expr") {
            "`expr` is missing"
        } else if self.has("dice") && (!matches!(op, Op::Roll | Op::Message) || self.has("seed")) {
            "`dice` goes with `roll` or `message`, in place of `seed`"
        } else if !solves && (self.has("sweep") || self.has("versus")) {
            "`sweep` and `versus` go with `odds` or `sim`"
        } else if self.has("times") && op != Op::Roll {
            "`times` goes with `roll`"
        } else if matches!(op, Op::Message | Op::Load)
            && (!self.edits.is_empty() || self.kind.is_some())
        {
            "`advantage`, `critical`, `script`, `lines` and `message` do not go with `message` or `load`"
        } else if (self.has("audience") || self.has("to")) && op != Op::Message {
            "`audience` and `to` go with `message`"
        } else if !solves && self.drawing.is_some() {
            "the formats csv and svg go with `odds` or `sim`"
        } else {
            return self.audience().map(|_| op);
        };
        Err(invalid(fault))
    }
}

/// The view with one more of the fields that say what to show of odds.
fn shown(view: View, key: &str, raw: &str) -> Result<View> {
    Ok(match key {
        "at_least" => view.with_at_least(number(key, raw)?),
        "at_most" => view.with_at_most(number(key, raw)?),
        "percentiles" => view.with_percentiles(typed::<Vec<f64>>(key, raw, "a list of numbers")?),
        "order" => view.with_order(typed::<Vec<String>>(key, raw, "a list of strings")?),
        "summary" => view.with_summary(typed(key, raw, "true or false")?),
        "chart" => view.with_chart(typed::<String>(key, raw, "a string")?.parse()?),
        "rows" => view.with_rows(typed(key, raw, "a whole number")?),
        _ => {
            let unknown = invalid(format!("`{}` is not a field of a request", fitted(key, 40)));
            return Err(unknown.with_hint(format!("the fields are {FIELDS}")));
        }
    })
}
