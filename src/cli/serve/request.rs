//! Reads one line of the protocol into a request.
//!
//! The `id` is recovered from whatever part of the line can be read. A field that is misspelt, repeated or of the wrong
//! type is an error, since ignoring it would give a different roll than the client asked for.

use lambdice::{Dialect, Value};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::input::{FILE_DEPTH, Line};
use crate::problem::Problem;
use crate::terminal::fitted;
use crate::{json, odds, options};

/// Room for the largest script, with its quotes and newlines escaped.
pub const LINE_BYTES: usize = 32 << 20;
/// The size of any field but `expr`.
const FIELD_BYTES: usize = 1 << 20;
const FIELDS: &str = "id, op, expr, dialect, seed, dice, vars, comments, lenient, format, max_length, standalone, \
                      epsilon, at_least, name and game";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Op {
    #[default]
    Roll,
    Compile,
    Odds,
    Load,
}

#[derive(Default)]
pub struct Request {
    pub op: Op,
    pub expr: String,
    pub dialect: Option<Dialect>,
    pub seed: Option<u64>,
    pub dice: Option<Vec<i64>>,
    pub vars: Vec<(String, Value)>,
    pub comments: Option<bool>,
    pub lenient: Option<bool>,
    pub markdown: bool,
    pub max_length: Option<usize>,
    pub standalone: bool,
    pub epsilon: Option<f64>,
    pub at_least: Option<Value>,
    pub name: Option<String>,
    pub game: Option<String>,
}

/// The line's `id`, which is null if it has none that can be read, and its request.
pub fn read(line: &Line) -> (Json, Result<Request, Problem>) {
    let text = String::from_utf8_lossy(&line.bytes);
    let text = text.trim_start_matches('\u{feff}');
    let (mut id, mut request, mut given, mut fault) =
        (Json::Null, Request::default(), Vec::new(), None);
    let parsed = json::members(text, |key, raw| {
        // After a fault only the id still matters.
        if raw == "null" || (fault.is_some() && key != "id") {
            return;
        }
        let taken = if given.contains(&key) {
            Err(invalid(format!("`{key}` is given twice")))
        } else if raw.len() > FIELD_BYTES && key != "expr" {
            Err(Problem::new(
                "limit",
                format!("`{}` is over the limit of 1 MiB for a field", fitted(&key, 40)),
            ))
        } else if key == "id" {
            typed(&key, raw, "nested less than 128 deep").map(|read| id = read)
        } else {
            request.set(&key, raw)
        };
        match taken {
            Ok(()) => given.push(key),
            Err(problem) => drop(fault.get_or_insert(problem)),
        }
    });

    let checked = if line.too_long {
        Err(Problem::new("limit", "the request is over the limit of 32 MiB for a line"))
    } else if str::from_utf8(&line.bytes).is_err() {
        Err(Problem::new("syntax", "the request is not UTF-8"))
    } else if json::too_deep(text, FILE_DEPTH).is_some() {
        Err(Problem::new("limit", "the request is over the nesting limit of 1,000 deep"))
    } else if let Err(error) = parsed {
        let message =
            format!("the request is not a JSON object: {}", fitted(&error.to_string(), 200));
        Err(Problem::new("syntax", message)
            .with_hint(r#"send one line such as {"id": 1, "op": "roll", "expr": "1d20"}"#))
    } else {
        fault.map_or_else(|| request.complete(&given), Err)
    };
    (id, checked)
}

fn invalid(message: impl Into<String>) -> Problem {
    Problem::new("request", message)
}

fn must_be(key: &str, what: &str) -> Problem {
    invalid(format!("`{}` must be {what}", fitted(key, 40)))
}

fn typed<T: DeserializeOwned>(key: &str, raw: &str, what: &str) -> Result<T, Problem> {
    serde_json::from_str(raw).map_err(|_| must_be(key, what))
}

/// A JSON number, or a string that holds one. Either is read from its digits, so 0.1 is exactly a tenth.
fn number(key: &str, raw: &str) -> Result<Value, Problem> {
    let quoted = serde_json::from_str::<String>(raw).ok();
    options::number(quoted.as_deref().unwrap_or(raw))
        .map_err(|_| must_be(key, r#"a number, such as 3, 0.5 or "1/3""#))
}

fn variables(raw: &str) -> Result<Vec<(String, Value)>, Problem> {
    let mut members = Vec::new();
    json::members(raw, |name, raw| members.push((name, raw)))
        .map_err(|_| must_be("vars", "an object"))?;
    members
        .into_iter()
        .map(|(name, raw)| number(&format!("vars.{name}"), raw).map(|value| (name, value)))
        .collect()
}

impl Request {
    fn set(&mut self, key: &str, raw: &str) -> Result<(), Problem> {
        let string = || typed::<String>(key, raw, "a string");
        let switch = || typed::<bool>(key, raw, "true or false");
        match key {
            "op" => {
                self.op = match string()?.as_str() {
                    "roll" => Op::Roll,
                    "compile" => Op::Compile,
                    "odds" => Op::Odds,
                    "load" => Op::Load,
                    _ => return Err(must_be(key, "roll, compile, odds or load")),
                }
            }
            "format" => {
                self.markdown = match string()?.as_str() {
                    "text" => false,
                    "markdown" => true,
                    _ => return Err(must_be(key, "text or markdown")),
                }
            }
            "dialect" => {
                let unknown = |_| must_be(key, &format!("one of {}", options::dialects()));
                self.dialect = Some(string()?.parse().map_err(unknown)?);
            }
            "expr" => self.expr = string()?,
            "seed" => self.seed = Some(typed(key, raw, "a whole number from 0 to 2^64 - 1")?),
            "dice" => self.dice = Some(typed(key, raw, "a list of whole numbers")?),
            "vars" => self.vars = variables(raw)?,
            "comments" => self.comments = Some(switch()?),
            "lenient" => self.lenient = Some(switch()?),
            "max_length" => {
                self.max_length = Some(typed(key, raw, "a whole number of characters")?)
            }
            "standalone" => self.standalone = switch()?,
            "epsilon" => {
                self.epsilon =
                    Some(odds::epsilon(raw).map_err(|_| must_be(key, "above 0 and below 1"))?)
            }
            "at_least" => self.at_least = Some(number(key, raw)?),
            "name" => self.name = Some(string()?),
            "game" => self.game = Some(string()?),
            _ => {
                let unknown = invalid(format!("`{}` is not a field of a request", fitted(key, 40)));
                return Err(unknown.with_hint(format!("the fields are {FIELDS}")));
            }
        }
        Ok(())
    }

    /// Checks that the fields that were `given` make sense together.
    fn complete(self, given: &[String]) -> Result<Request, Problem> {
        let has = |field: &str| given.iter().any(|key| key == field);
        let fault = if !has("op") {
            "`op` is missing: give roll, compile, odds or load"
        } else if has("game") && (self.op != Op::Load || has("expr")) {
            "`game` goes with `load`, in place of `expr`"
        } else if !has("game") && !has("expr") {
            "`expr` is missing"
        } else if has("dice") && (self.op != Op::Roll || has("seed")) {
            "`dice` goes with `roll`, in place of `seed`"
        } else {
            return Ok(self);
        };
        Err(invalid(fault))
    }
}
