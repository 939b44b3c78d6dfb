//! Reads one line of the protocol into a request.
//!
//! The `id` is recovered from whatever part of the line can be read. A field that is misspelt, repeated or of the wrong
//! type is an error, since ignoring it would give a different roll than the client asked for.

use std::cell::RefCell;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::value::MapDeserializer;
use serde_json::value::RawValue;

use super::members::json_members;
use super::op::{Op, invalid};
use super::roll::Detail;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::nearest;
use crate::engine::{Given, Held, sheet_entries};
use crate::notation::edit::Switches;
use crate::notation::{Audience, CriticalRule, Defences, Dialect, Edit, Fixed, ReadOptions};
use crate::outcome::Style;
use crate::report::figures::fitted;
use crate::report::{Question, Sweep, View};
use crate::scheme::value::Value;
use crate::source::Source;

/// The size of any field but `expr` and `saved`.
const FIELD_BYTES: usize = 1 << 20;
/// How many requests a thread keeps parsed, and the size of the longest.
const KEPT: usize = 64;
const KEPT_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Format {
    #[default]
    Text,
    Markdown,
    Html,
    Csv,
    Svg,
    Charts,
    Drawing,
    Tables,
}

impl Format {
    fn is_of_odds(self) -> bool {
        !matches!(self, Format::Text | Format::Markdown | Format::Html)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = r#"expected true, false or a rule, such as "add-max""#)]
enum Critical {
    Switch(bool),
    Rule(String),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = r#"expected true, false, "advantage" or "disadvantage""#)]
enum Advantage {
    Switch(bool),
    Word(Side),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Side {
    Advantage,
    Disadvantage,
}

/// A value that is kept as it was written, since its numbers are read from their digits: 0.1 is exactly a tenth.
type Written = Option<Box<RawValue>>;

/// A request, with the fields of `docs/reference/protocol.md`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Request {
    id: Written,
    pub(super) op: Option<Op>,
    pub(super) engine: Option<String>,
    pub(super) expr: Option<String>,
    script: bool,
    lines: bool,
    message: bool,
    any: bool,
    pub(super) pick: Option<String>,
    dialect: Option<String>,
    pub(super) seed: Option<u64>,
    pub(super) dice: Option<Vec<i64>>,
    vars: Written,
    sheet: Option<String>,
    comments: Option<bool>,
    lenient: Option<bool>,
    markers: Option<bool>,
    advantage: Option<Advantage>,
    disadvantage: bool,
    critical: Option<Critical>,
    fixed: Option<Fixed>,
    spread_labels: bool,
    resist: Vec<String>,
    immune: Vec<String>,
    vulnerable: Vec<String>,
    rewrite: Written,
    edits: Vec<Edit>,
    pub(super) times: Option<usize>,
    timeout_ms: Option<u64>,
    pub(super) format: Format,
    max_length: Option<usize>,
    tree: bool,
    /// Whether each outcome is to be saved too.
    pub save: bool,
    pub(super) saved: Option<String>,
    pub(super) ticket: Option<u64>,
    audience: Option<String>,
    to: Option<String>,
    pub(super) standalone: bool,
    pub(super) program: bool,
    pub(super) epsilon: Option<f64>,
    pub(super) trials: Option<NonZeroU64>,
    sweep: Written,
    versus: Option<Vec<String>>,
    field: Option<String>,
    given: Vec<String>,
    nested: bool,
    at_least: Written,
    at_most: Written,
    percentiles: Vec<f64>,
    order: Vec<String>,
    summary: Option<bool>,
    chart: Option<String>,
    rows: Option<usize>,
    hidden: Vec<String>,
    pub(super) part: usize,
    pub(super) name: Option<String>,
    pub(super) game: Option<String>,
    pub(super) stream: Option<String>,
    pub(super) max_dice: Option<u64>,
    pub(super) max_steps: Option<u64>,
    pub(super) max_memory: Option<u64>,
    pub(super) unset: Vec<String>,
    #[serde(skip)]
    pub(super) meant: Meant,
}

/// What some fields come to, found once however often a request is run.
#[derive(Clone, Debug, Default)]
pub(super) struct Meant {
    dialect: Option<Dialect>,
    /// Its variables win over its sheet.
    pub given: Option<Arc<Given>>,
    /// The variables that are null.
    pub unbound: Vec<String>,
    pub edits: Vec<Edit>,
}

fn as_invalid(error: Error) -> Error {
    error.hint().into_iter().fold(invalid(error.message()), Error::with_hint)
}

fn must_be(key: &str, what: &str) -> Error {
    invalid(format!("`{}` must be {what}", fitted(key, 40)))
}

/// A JSON number, or a string that holds one.
fn number(key: &str, raw: &RawValue) -> Result<Value> {
    let quoted = String::deserialize(raw).ok();
    Value::number(quoted.as_deref().unwrap_or(raw.get()))
        .map_err(|_| must_be(key, r#"a number, such as 3, 0.5 or "1/3""#))
}

/// A total, a word of some order, or a truth.
fn target(key: &str, raw: &RawValue) -> Result<Value> {
    let word = String::deserialize(raw).ok().filter(|word| word.starts_with(char::is_alphabetic));
    let word = word.or_else(|| bool::deserialize(raw).ok().map(|truth| truth.to_string()));
    word.map_or_else(|| number(key, raw), |word| Ok(word.into()))
}

/// A variable's value: a number, or a string of any text.
fn setting(key: &str, raw: &RawValue) -> Result<Value> {
    let text = String::deserialize(raw).map(Value::from);
    text.or_else(|_| number(key, raw))
        .map_err(|_| must_be(key, "a number, or a string of dice text"))
}

/// What `read` makes of each member of an object.
fn each<T>(
    key: &str,
    object: &Written,
    read: impl Fn(&str, String, &RawValue) -> Result<T>,
) -> Result<Vec<T>> {
    let mut members = Vec::new();
    json_members(object.as_deref().map_or("{}", RawValue::get), |name, raw| {
        members.push((name, raw))
    })
    .map_err(|_| must_be(key, "an object"))?;
    members.into_iter().map(|(name, raw)| read(&format!("{key}.{name}"), name, raw)).collect()
}

fn sweep(key: &str, name: String, raw: &RawValue) -> Result<Sweep> {
    if let Ok(text) = String::deserialize(raw) {
        return Sweep::parse(&name, &text);
    }
    let values = Vec::<&RawValue>::deserialize(raw)
        .map_err(|_| must_be(key, r#"a list of values, or text such as "10..25""#))?;
    // As in the text of a sweep, "1/3" is a number.
    let point = |raw| number(key, raw).or_else(|_| setting(key, raw));
    Sweep::new(&name, values.into_iter().map(point).collect::<Result<Vec<_>>>()?)
}

impl Request {
    /// The bytes in the longest request: room for the largest script, with its quotes and newlines escaped.
    pub const LINE_BYTES: usize = 32 << 20;

    /// Reads a JSON object.
    pub fn parse(json: &str) -> Result<Request> {
        Request::read(json.as_bytes()).1
    }

    /// Reads the options of a package's call. The same few come again and again, so they are kept.
    pub fn options(json: &str) -> Result<Arc<Request>> {
        thread_local! {
            static PARSED: RefCell<foldhash::HashMap<Box<str>, Arc<Request>>> = RefCell::default();
        }
        if let Some(known) = PARSED.with_borrow(|parsed| parsed.get(json).cloned()) {
            return Ok(known);
        }
        let request = Arc::new(Request::parse(json)?);
        if request.id.is_some() || request.engine.is_some() || request.expr.is_some() {
            return Err(invalid("`id`, `engine` and `expr` are for a server, and are no options"));
        }
        if json.len() <= KEPT_BYTES && request.dice.is_none() && request.ticket.is_none() {
            PARSED.with_borrow_mut(|parsed| {
                if parsed.len() >= KEPT {
                    parsed.clear();
                }
                parsed.insert(json.into(), request.clone());
            });
        }
        Ok(request)
    }

    /// The line's `id`, if it has one that can be read, and its request.
    pub(super) fn read(line: &[u8]) -> (Written, Result<Request>) {
        let text = String::from_utf8_lossy(line);
        let (mut id, mut fields) = (None, Vec::new());
        let parsed = json_members(text.trim_start_matches('\u{feff}'), |key, raw| {
            if key == "id" && id.is_none() && raw.get().len() <= FIELD_BYTES {
                id = Some(raw.to_owned());
            }
            // Among more fields than a request has, one is sure to be refused.
            fields.extend((raw.get() != "null" && fields.len() < 100).then_some((key, raw)));
        });
        let too_long = (fields.iter())
            .find(|(key, raw)| raw.get().len() > FIELD_BYTES && key != "expr" && key != "saved");
        let request = if line.len() > Request::LINE_BYTES {
            Err(Error::limit("the request is over the limit of 32 MiB for a line"))
        } else if str::from_utf8(line).is_err() {
            Err(Error::new(ErrorKind::Syntax, "the request is not UTF-8"))
        } else if let Err(error) = parsed {
            let reason = fitted(&error.to_string(), 200);
            Err(Error::new(
                ErrorKind::Syntax,
                format!("the request is not a JSON object: {reason}"),
            )
            .with_hint(r#"send one line such as {"id": 1, "op": "roll", "expr": "1d20"}"#))
        } else if let Some((key, _)) = too_long {
            Err(Error::limit(format!(
                "`{}` is over the limit of 1 MiB for a field",
                fitted(key, 40)
            )))
        } else {
            Request::of_fields(&fields).and_then(|request| request.checked(&fields))
        };
        (id, request)
    }

    fn of_fields(fields: &[(String, &RawValue)]) -> Result<Request> {
        let mut last = "";
        let members = fields.iter().map(|(key, raw)| (&**key, *raw)).inspect(|(key, _)| last = key);
        let request = Request::deserialize(MapDeserializer::<_, serde_json::Error>::new(members));
        request.map_err(|error| {
            let reason = error.to_string();
            if let Some((_, known)) = reason
                .rsplit_once(", expected one of ")
                .filter(|_| reason.starts_with("unknown field"))
            {
                let known = known.split('`').skip(1).step_by(2).map(str::to_owned);
                let error = invalid(format!("`{}` is not a field of a request", fitted(last, 40)));
                return nearest(&fitted(last, 40), known).into_iter().fold(error, Error::with_hint);
            }
            let reason = reason.rsplit_once(" at line ").map_or(&*reason, |(reason, _)| reason);
            invalid(format!("in `{}`: {}", fitted(last, 40), fitted(reason, 600)))
        })
    }

    /// The request with its meaning found, if its fields make sense together.
    fn checked(mut self, fields: &[(String, &RawValue)]) -> Result<Request> {
        if let Some(op) = self.op {
            let is_set = |raw: &RawValue| !matches!(raw.get(), "false" | "[]");
            op.check(fields.iter().filter(|(_, raw)| is_set(raw)).map(|(key, _)| &**key))?;
            self.check_together(op)?;
        }
        let dialect = self.dialect.as_deref().map(str::parse).transpose().map_err(as_invalid)?;
        let (mut given, mut unbound) = (Given::default(), Vec::new());
        for (name, text) in sheet_entries("<sheet>", self.sheet.as_deref().unwrap_or_default())? {
            given.insert(name.into(), (Held::read(text), true));
        }
        let value = |key: &str, name, raw: &RawValue| {
            Ok((name, (raw.get() != "null").then(|| setting(key, raw)).transpose()?))
        };
        for (name, value) in each("vars", &self.vars, value)? {
            match value {
                Some(value) => drop(given.insert(name.into(), (Held::of(value), false))),
                None => unbound.push(name),
            }
        }
        let given = (!given.is_empty()).then(|| Arc::new(given));
        self.meant = Meant { dialect, given, unbound, edits: self.all_edits()? };
        Ok(self)
    }

    fn check_together(&self, op: Op) -> Result<()> {
        let fault = if self.game.is_some() && self.expr.is_some() {
            "`game` goes with `load`, in place of `expr`"
        } else if self.kinds() > 1 {
            "`expr` is only one of `script`, `lines`, `message` and `any`"
        } else if self.seed.is_some() && self.dice.is_some() {
            "`dice` goes in place of `seed`"
        } else if self.seed.is_some() && self.stream.is_some() {
            "`stream` goes in place of `seed`"
        } else if !op.solves() && self.format.is_of_odds() {
            "the formats csv, svg, charts, drawing and tables go with `odds` or `sim`"
        } else if self.epsilon.is_some_and(|chance| chance <= 0.0 || chance >= 1.0) {
            "`epsilon` must be above 0 and below 1"
        } else {
            return self.audience().and(self.view()).map(drop);
        };
        Err(invalid(fault))
    }

    fn all_edits(&self) -> Result<Vec<Edit>> {
        let text = |key: &str, name, raw: &RawValue| {
            Ok((name, String::deserialize(raw).map_err(|_| must_be(key, "a string"))?))
        };
        let pairs = each("rewrite", &self.rewrite, text)?;
        let switches = Switches {
            sides: self.sides(),
            critical: match &self.critical {
                Some(Critical::Rule(name)) => Some(name.parse().map_err(as_invalid)?),
                Some(Critical::Switch(true)) => Some(CriticalRule::default()),
                _ => None,
            },
            spread_labels: self.spread_labels,
            defences: Defences {
                resist: self.resist.clone(),
                immune: self.immune.clone(),
                vulnerable: self.vulnerable.clone(),
            },
            fixed: self.fixed,
        };
        let rewrite = (!pairs.is_empty()).then_some(Edit::Rewrite(pairs));
        Ok(self.edits.iter().cloned().chain(rewrite).chain(switches.edits()).collect())
    }

    /// How text is read, given how it would be otherwise.
    pub(super) fn reading(&self, usual: ReadOptions) -> ReadOptions {
        ReadOptions {
            dialect: self.meant.dialect.unwrap_or(usual.dialect),
            comments: self.comments.unwrap_or(usual.comments),
            lenient: self.lenient.unwrap_or(usual.lenient),
            markers: self.markers.unwrap_or(usual.markers),
        }
    }

    /// The time that it may take.
    pub fn timeout(&self) -> Option<Duration> {
        self.timeout_ms.map(Duration::from_millis)
    }

    /// How many of the fields that say what `expr` is are true.
    pub(super) fn kinds(&self) -> usize {
        [self.script, self.lines, self.message, self.any].into_iter().filter(|&is| is).count()
    }

    /// Whether it asks for advantage, and whether for disadvantage.
    fn sides(&self) -> (bool, bool) {
        use Advantage::{Switch, Word};
        (
            matches!(self.advantage, Some(Switch(true) | Word(Side::Advantage))),
            matches!(self.advantage, Some(Word(Side::Disadvantage))) || self.disadvantage,
        )
    }

    pub(super) fn source(&self, expr: &str, compiled: Option<&crate::roll::Roll>) -> Source {
        let name = |otherwise| self.name.as_deref().unwrap_or(otherwise);
        let source = match compiled {
            Some(roll) => roll.clone().into(),
            None if self.script => Source::program(name("<script>"), expr),
            None if self.lines => Source::lines(name("<lines>"), expr),
            None if self.message => Source::message(expr),
            None if self.any => Source::any(name(""), expr),
            None => Source::roll(expr),
        };
        let source = self.pick.as_deref().into_iter().fold(source, Source::pick);
        source.with_edits(self.meant.edits.iter().cloned())
    }

    pub(super) fn question(&self, source: Source) -> Result<Question> {
        let rivals = self.versus.iter().flatten().map(String::as_str);
        let question = rivals.fold(Question::new(source).nested(self.nested), Question::versus);
        let question = self.field.as_deref().into_iter().fold(question, Question::field);
        let given = |question: Question, text: &String| text.parse().map(|own| question.given(own));
        let question = self.given.iter().try_fold(question, given)?;
        Ok(each("sweep", &self.sweep, sweep)?.into_iter().fold(question, Question::sweep))
    }

    /// How to write rolls.
    pub fn detail(&self) -> Detail {
        let style = match self.format {
            Format::Markdown => Style::Markdown,
            Format::Html => Style::Html,
            _ => Style::Plain,
        };
        Detail { style, max_length: self.max_length, tree: self.tree }
    }

    /// What to show of odds.
    pub(super) fn view(&self) -> Result<View> {
        let total = |key, raw: &Written| raw.as_deref().map(|raw| target(key, raw)).transpose();
        let view = View::default()
            .with_percentiles(self.percentiles.clone())
            .with_order(self.order.clone())
            .with_hidden(self.hidden.clone());
        let view = total("at_least", &self.at_least)?.into_iter().fold(view, View::with_at_least);
        let view = total("at_most", &self.at_most)?.into_iter().fold(view, View::with_at_most);
        let view = self.summary.into_iter().fold(view, View::with_summary);
        let view = self.rows.into_iter().fold(view, View::with_rows);
        self.chart.iter().try_fold(view, |view, chart| Ok(view.with_chart(chart.parse()?)))
    }

    /// Whose view of a message its `text` is.
    pub(super) fn audience(&self) -> Result<Audience> {
        let to = self.to.as_deref().filter(|_| self.op != Some(Op::Convert));
        Audience::named(self.audience.as_deref().unwrap_or("all"), to).map_err(as_invalid)
    }

    /// The dialect to convert to.
    pub(super) fn target(&self) -> Result<Dialect> {
        let name = self
            .to
            .as_deref()
            .ok_or_else(|| invalid("`convert` needs `to`, the name of a dialect"))?;
        name.parse().map_err(as_invalid)
    }
}
