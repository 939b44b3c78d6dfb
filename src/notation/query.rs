//! Roll20's queries: `?{Prompt}`, `?{Prompt|default}` and `?{Prompt|label,value|…}`.

use std::borrow::Cow;
use std::ops::Range;

use crate::base::error::{Error, Result};
use crate::base::text::excerpt;

/// A question that a Roll20 roll or macro asks. Its answer is the variable that is named by its prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Query {
    pub(super) prompt: Box<str>,
    pub(super) default: Option<Box<str>>,
    pub(super) choices: Vec<Choice>,
    #[cfg_attr(feature = "serde", serde(rename = "answered"))]
    pub(super) is_answered: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub(super) struct Choice {
    label: Box<str>,
    value: Box<str>,
}

impl Query {
    /// What it asks.
    pub fn prompt(&self) -> &str {
        &self.prompt
    }

    /// What it stands for without an answer. A dropdown's is the value of its first choice.
    pub fn default(&self) -> Option<&str> {
        self.default.as_deref()
    }

    /// The label and the value of each choice of a dropdown. Either one is an answer.
    pub fn choices(&self) -> impl Iterator<Item = (&str, &str)> {
        self.choices.iter().map(|choice| (&*choice.label, &*choice.value))
    }

    /// The answer that takes each choice. That is its label, unless the label would take another.
    pub fn answers(&self) -> impl Iterator<Item = &str> {
        let mut taken: foldhash::HashSet<_> = self.choices().map(|(_, value)| value).collect();
        self.choices().map(move |(label, value)| if taken.insert(label) { label } else { value })
    }

    /// Whether it had an answer when the text was read.
    pub fn is_answered(&self) -> bool {
        self.is_answered
    }

    /// What an answer stands for. Mere words that are no choice of a dropdown are a slip, and not a value of the user's own.
    pub(super) fn value_of<'a>(&'a self, answer: &'a str) -> Result<&'a str> {
        let is_words = answer.contains(char::is_alphabetic)
            && answer.chars().all(|c| c.is_alphabetic() || c == ' ');
        let is_value = || self.choices().any(|(_, value)| value == answer.trim());
        match self.chosen(answer) {
            None if is_words && !self.choices.is_empty() && !is_value() => {
                let labels: Vec<_> =
                    self.choices().take(20).map(|(label, _)| excerpt(label)).collect();
                let (answer, prompt) = (excerpt(answer), excerpt(&self.prompt));
                Err(Error::value(format!("`{answer}` is no choice of the query `{prompt}`"))
                    .with_hint(format!("the choices are {}", labels.join(", "))))
            }
            chosen => Ok(chosen.unwrap_or(answer)),
        }
    }

    /// A warning if an answer is the value of one choice and the label of another.
    pub(super) fn doubt(&self, answer: &str) -> Option<Error> {
        let answer = answer.trim();
        let (label, _) = self.choices().find(|(_, value)| *value == answer)?;
        let (_, other) = self.choices().find(|(own, value)| *own == answer && *value != answer)?;
        let [answer, label, other] = [answer, label, other].map(excerpt);
        let message = format!("`{answer}` is taken as the value of the choice `{label}`");
        let hint = format!("for the choice labelled `{answer}`, answer `{other}`");
        Some(Error::value(message).with_hint(hint))
    }

    /// The value that an answer chooses by its label, unless it is a value itself.
    pub(super) fn chosen(&self, answer: &str) -> Option<&str> {
        let answer = answer.trim();
        let exact = self.choices().find(|(label, _)| *label == answer);
        let near =
            || self.choices().find(|(label, _)| label.to_lowercase() == answer.to_lowercase());
        let (_, chosen) = exact.or_else(near)?;
        self.choices().all(|(_, value)| value != answer).then_some(chosen)
    }
}

/// Where the query that `text` starts with ends, and how many bytes were read to find that.
///
/// That is its first `}` that does not close a variable. But a default with balanced braces is whole, unless entities close its braces.
pub(super) fn end(text: &str) -> (Option<usize>, usize) {
    let mut in_variable = false;
    let closes = |pair: &[u8]| {
        in_variable |= matches!(pair, b"@{" | b"%{");
        pair[1] == b'}' && !std::mem::take(&mut in_variable)
    };
    let Some(first) = text.as_bytes().windows(2).position(closes).map(|at| at + 1) else {
        return (None, text.len());
    };
    if ["#125;", "rbrace;", "rcub;"].iter().any(|entity| text[..first].contains(entity)) {
        return (Some(first + 1), first);
    }
    let mut depth = 0;
    let balanced = text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        byte == b'}' && depth == 0
    });
    (Some(balanced.unwrap_or(first) + 1), balanced.unwrap_or(text.len()))
}

/// The parts of `text` between the separators that are outside any balanced braces.
fn split(text: &str, separator: u8) -> Vec<Range<usize>> {
    let nests = text.matches('{').count() == text.matches('}').count();
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, byte) in text.bytes().enumerate() {
        depth += i32::from(nests) * (i32::from(byte == b'{') - i32::from(byte == b'}'));
        if byte == separator && depth == 0 {
            parts.push(start..at);
            start = at + 1;
        }
    }
    parts.push(start..text.len());
    parts
}

/// The query whose text between `?{` and `}` is this.
pub(super) fn read(inside: &str) -> Query {
    let mut parts = split(inside, b'|').into_iter().map(|range| inside[range].trim());
    let (prompt, options) = (parts.next().unwrap_or_default().into(), parts.collect::<Vec<_>>());
    let choice = |option: &str| {
        let label = split(option, b',').swap_remove(0);
        let value = option.get(label.end + 1..).unwrap_or(option).trim();
        Choice { label: decode(option[label].trim()).into(), value: value.into() }
    };
    let (default, choices) = match options[..] {
        [] | [""] => (None, Vec::new()),
        [only] => (Some(only.into()), Vec::new()),
        _ => {
            let choices: Vec<Choice> = options.into_iter().map(choice).collect();
            (Some(choices[0].value.clone()), choices)
        }
    };
    Query { prompt, default, choices, is_answered: false }
}

/// The entities for the characters that mean something in a macro.
const ENTITIES: [(&str, char); 22] = [
    ("amp", '&'),
    ("lt", '<'),
    ("gt", '>'),
    ("quot", '"'),
    ("comma", ','),
    ("vert", '|'),
    ("verbar", '|'),
    ("VerticalLine", '|'),
    ("lbrace", '{'),
    ("lcub", '{'),
    ("rbrace", '}'),
    ("rcub", '}'),
    ("lbrack", '['),
    ("lsqb", '['),
    ("rbrack", ']'),
    ("rsqb", ']'),
    ("lpar", '('),
    ("rpar", ')'),
    ("commat", '@'),
    ("quest", '?'),
    ("num", '#'),
    ("percnt", '%'),
];

/// Decodes one layer of HTML entities.
pub(super) fn decode(text: &str) -> Cow<'_, str> {
    let Some((head, rest)) = text.split_once('&') else { return Cow::Borrowed(text) };
    let entity = |name: &str| match name.strip_prefix('#') {
        Some(code) => {
            let code = code
                .strip_prefix(['x', 'X'])
                .map_or(code.parse(), |hex| u32::from_str_radix(hex, 16));
            char::from_u32(code.ok()?)
        }
        None => ENTITIES.iter().find(|(own, _)| *own == name).map(|&(_, c)| c),
    };
    let mut decoded = head.to_owned();
    for part in rest.split('&') {
        let (c, rest) = part
            .split_once(';')
            .and_then(|(name, rest)| Some((entity(name)?, rest)))
            .unwrap_or(('&', part));
        decoded.push(c);
        decoded.push_str(rest);
    }
    Cow::Owned(decoded)
}
