//! The objects of a roll and of a message.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::json::{List, Members, parts, span};
use crate::base::error::Error;
use crate::dice::pool::Mark;
use crate::engine::Found;
use crate::message::{Line, MessageOutcome};
use crate::notation::Audience;
use crate::outcome::{Die, Node, Outcome, Pool, Style};
use crate::scheme::value::Value;

/// An outcome, with what else it takes to save it.
#[derive(Clone, Debug)]
pub struct Rolled {
    /// The outcome.
    pub outcome: Outcome,
    /// That of its line or output.
    pub name: Option<String>,
    /// The variables that its call read.
    pub(super) found: Option<Arc<Found>>,
    /// Its place among the rolls of its message or program.
    pub(super) place: usize,
    pub(super) program: Option<Arc<Program>>,
}

/// The fields of a request for the rolls of a program.
#[derive(Clone, Debug, Serialize, serde::Deserialize)]
pub(super) struct Program {
    pub expr: String,
    pub dialect: String,
    pub name: Option<String>,
    pub pick: Option<String>,
}

impl Rolled {
    #[inline]
    pub(super) fn new(outcome: Outcome, found: Option<Arc<Found>>) -> Rolled {
        Rolled { outcome, name: None, found, place: 0, program: None }
    }

    /// Whether it is so small that writing it takes no time to speak of.
    pub fn is_slight(&self) -> bool {
        let Rolled { outcome, .. } = self;
        outcome.bytes() + outcome.total().size() + 64 * outcome.roll().text().len() < 32 << 10
    }

    /// One member of its object as JSON, with none of the others made.
    pub fn member(&self, name: &str) -> Option<String> {
        use crate::stored::write;
        let outcome = &self.outcome;
        Some(match name {
            "fields" => write(&parts(outcome.total())),
            "warnings" => write(&List(|| outcome.warnings())),
            "crit" => write(&outcome.crit().name()),
            "notes" => write(&List(|| outcome.notes())),
            "comment" => write(&outcome.comment()),
            "labels" => write(&Members(|| outcome.labels())),
            "pools" => write(&List(|| outcome.pools())),
            "draws" => write(&outcome.draws()),
            "audience" => write(&outcome.audience().name()),
            "to" => write(&outcome.audience().to()),
            "line" => write(&outcome.roll().line()),
            "tree" => write(&outcome.tree()),
            "forgiven" => write(&outcome.is_forgiven()),
            "name" => write(&self.name),
            _ => return None,
        })
    }
}

/// How rolls are written.
#[derive(Clone, Copy, Debug)]
pub struct Detail {
    /// The style of their text.
    pub style: Style,
    /// The most characters in their text.
    pub max_length: Option<usize>,
    /// Whether JSON has their result trees.
    pub tree: bool,
}

impl Detail {
    /// Plain text of any length, and no tree.
    pub const PLAIN: Detail = Detail { style: Style::Plain, max_length: None, tree: false };

    /// A roll's object, with its name if it has one, and what scripts printed unless that is nothing.
    pub fn roll<'a>(
        self,
        outcome: &'a Outcome,
        name: Option<&'a str>,
        output: &'a str,
    ) -> impl Serialize {
        self.saved_roll(outcome, name, output, None)
    }

    pub(super) fn saved_roll<'a>(
        self,
        outcome: &'a Outcome,
        name: Option<&'a str>,
        output: &'a str,
        saved: Option<&'a String>,
    ) -> impl Serialize {
        RollObject {
            total: outcome.total(),
            fields: parts(outcome.total()),
            crit: outcome.crit().name(),
            notes: outcome.notes().collect(),
            comment: outcome.comment(),
            text: self.text_of_roll(outcome),
            labels: Members(|| outcome.labels()),
            pools: List(|| outcome.pools()),
            draws: outcome.draws(),
            audience: Addressed::to(outcome.audience()),
            line: outcome.roll().line(),
            tree: self.tree.then(|| outcome.tree()),
            warnings: outcome.warnings().collect(),
            forgiven: outcome.is_forgiven(),
            name,
            saved,
            output,
        }
    }

    /// A message's object, whose `text` is for this audience, with what scripts printed unless that is nothing.
    pub fn message<'a>(
        self,
        message: &'a MessageOutcome,
        audience: &Audience,
        output: &'a str,
    ) -> impl Serialize + use<'a> {
        self.saved_message(message, audience, output, &[])
    }

    pub(super) fn saved_message<'a>(
        self,
        message: &'a MessageOutcome,
        audience: &Audience,
        output: &'a str,
        saved: &'a [String],
    ) -> impl Serialize + use<'a> {
        let roll = move |(at, roll)| self.saved_roll(roll, None, "", saved.get(at));
        let line = move |line: Line<'a>| LineObject {
            command: line.command(),
            audience: Addressed::to(line.audience()),
            text: line.render(self.style),
            template: self.template(line),
        };
        MessageObject {
            text: self.text_of_message(message, audience),
            rolls: List(move || message.rolls().iter().enumerate().map(roll)),
            draws: message.draws(),
            template: message.lines().find_map(|line| self.template(line)),
            lines: List(move || message.lines().map(line)),
            warnings: message.warnings(),
            output,
        }
    }

    fn template(self, line: Line<'_>) -> Option<Template<'_>> {
        let fields = line.fields(self.style).map(|(key, value)| Field { key, value });
        Some(Template {
            name: line.template()?,
            audience: Addressed::to(line.audience()),
            fields: fields.collect(),
        })
    }

    /// A roll's breakdown, after any mark of a secret and any name. Neither can add markup or a mention.
    pub fn line(self, outcome: &Outcome, name: Option<&str>) -> String {
        let mark = outcome.audience().mark().map(|mark| mark + " ");
        let heading: String =
            mark.into_iter().chain(name.map(|name| format!("{name}: "))).collect();
        let heading = self.style.line(&self.style.escape(&heading)).into_owned();
        let max_length =
            self.max_length.map(|length| length.saturating_sub(heading.chars().count()));
        heading + &Detail { max_length, ..self }.text_of_roll(outcome)
    }

    /// A roll's breakdown.
    #[inline]
    pub fn text_of_roll(self, outcome: &Outcome) -> String {
        match self.max_length {
            Some(length) => outcome.render_within(self.style, length),
            None => outcome.render(self.style),
        }
    }

    /// An error for chat.
    pub fn text_of_error(self, error: &Error) -> String {
        error.render_within(self.style, self.max_length.unwrap_or(usize::MAX))
    }

    pub(super) fn text_of_message(self, message: &MessageOutcome, audience: &Audience) -> String {
        message.render_for(audience, self.style, self.max_length)
    }
}

#[derive(Serialize)]
struct MessageObject<'a, Rolls, Lines> {
    text: String,
    rolls: Rolls,
    draws: Vec<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    template: Option<Template<'a>>,
    lines: Lines,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [Error],
    #[serde(skip_serializing_if = "str::is_empty")]
    output: &'a str,
}

#[derive(Serialize)]
struct Addressed<'a> {
    audience: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<&'a str>,
}

impl Addressed<'_> {
    fn to(audience: &Audience) -> Addressed<'_> {
        Addressed { audience: audience.name(), to: audience.to() }
    }
}

#[derive(Serialize)]
struct LineObject<'a> {
    command: Option<&'a str>,
    #[serde(flatten)]
    audience: Addressed<'a>,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    template: Option<Template<'a>>,
}

#[derive(Serialize)]
struct Template<'a> {
    name: &'a str,
    #[serde(flatten)]
    audience: Addressed<'a>,
    fields: Vec<Field>,
}

#[derive(Serialize)]
struct Field {
    key: String,
    value: String,
}

impl Serialize for MessageOutcome {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Detail::PLAIN.message(self, &Audience::All, "").serialize(out)
    }
}

#[derive(Serialize)]
struct RollObject<'a, Fields, Labels, Pools> {
    total: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Fields>,
    crit: &'a str,
    notes: Vec<&'a str>,
    comment: Option<&'a str>,
    text: String,
    labels: Labels,
    pools: Pools,
    draws: &'a [i64],
    #[serde(flatten)]
    audience: Addressed<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tree: Option<Node<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<&'a Error>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    forgiven: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    saved: Option<&'a String>,
    #[serde(skip_serializing_if = "str::is_empty")]
    output: &'a str,
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Detail::PLAIN.roll(self, None, "").serialize(out)
    }
}

impl Serialize for Pool<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Object<'a> {
            span: Option<[usize; 2]>,
            sides: u64,
            label: Option<&'a str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            faces: Option<&'a [i64]>,
            dice: Vec<Die>,
            #[serde(skip_serializing_if = "Option::is_none")]
            sorted: Option<Vec<usize>>,
        }

        Object {
            span: span(self.span()),
            sides: self.sides(),
            label: self.label(),
            faces: self.faces(),
            dice: self.dice(),
            sorted: self.sorted(),
        }
        .serialize(out)
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Object<'a, 'b> {
            kind: &'a str,
            span: Option<[usize; 2]>,
            value: Option<&'a Value>,
            kept: bool,
            #[serde(skip_serializing_if = "Option::is_none")]
            name: Option<&'a str>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            operators: &'a [&'a str],
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            pools: &'a [Pool<'b>],
            #[serde(flatten)]
            mark: Mark,
            children: &'a [Node<'b>],
        }

        Object {
            kind: self.kind().name(),
            span: span(self.span()),
            value: self.value(),
            kept: self.kept(),
            name: self.name(),
            operators: self.operators(),
            pools: self.pools(),
            mark: Mark { success: self.success(), failure: self.failure() },
            children: self.children(),
        }
        .serialize(out)
    }
}

/// A node of a roll that has not been made, with the place that the next one has in a walk of the tree.
pub(super) struct Unrolled<'a, 'b>(pub &'a Node<'b>, pub &'a std::cell::Cell<usize>);

impl Serialize for Unrolled<'_, '_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Object<'a, Children> {
            kind: &'a str,
            span: Option<[usize; 2]>,
            value: Option<&'a Value>,
            notation: String,
            #[serde(skip_serializing_if = "Option::is_none")]
            place: Option<usize>,
            #[serde(skip_serializing_if = "Option::is_none")]
            name: Option<&'a str>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            operators: &'a [&'a str],
            children: Children,
        }

        let Unrolled(node, next) = *self;
        let place = next.replace(next.get() + 1);
        Object {
            kind: node.kind().name(),
            span: span(node.span()),
            value: node.value(),
            notation: node.to_string(),
            place: node.kind().is_term().then_some(place),
            name: node.name(),
            operators: node.operators(),
            children: List(|| node.children().iter().map(|child| Unrolled(child, next))),
        }
        .serialize(out)
    }
}
