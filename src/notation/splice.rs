//! Putting variables into a text before it is parsed, as Roll20 and Foundry do.
//!
//! Each byte remembers where it came from, so that an error can point into the
//! text as given, and a number that turns out to be a whole term can stay a variable.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::names::{Lookup, inside};
use super::query::{self, Query};
use crate::base::error::{Error, ErrorKind, Result, Span};
use crate::base::limits::deeper;
use crate::base::text::excerpt;

/// How a dialect writes its variables.
pub(crate) struct References {
    /// The characters that a reference or a query starts with.
    pub marks: &'static [u8],
    pub read: fn(&str) -> Option<Reference>,
    pub any_case: bool,
    /// Whether it has queries and templates, and variables in the words of a message.
    pub has_macros: bool,
}

impl References {
    pub fn count(&self, text: &str) -> usize {
        self.marks.iter().map(|&mark| text.bytes().filter(|&byte| byte == mark).count()).sum()
    }
}

pub(crate) struct Reference {
    pub name: Range<usize>,
    pub length: usize,
    /// Whether it is a fault, and not just text, if the host has no such variable.
    pub is_required: bool,
    /// Whether a number that it stands for can be a variable of the roll's.
    pub is_term: bool,
}

/// One use of a variable.
#[derive(Debug)]
pub(crate) struct Part {
    pub name: Arc<str>,
    pub text: Arc<str>,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Role {
    Text,
    Number,
    /// A query's default, or its answer if that is a number.
    Query {
        default: Option<Box<str>>,
    },
    /// A reference to no variable, left as it was written.
    Missing,
    /// A query with no answer and no default, left as it was written.
    Unanswered,
}

#[derive(Clone, Copy, Debug)]
struct Origin {
    given: Span,
    /// The innermost part that the byte is of.
    part: Option<u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Spliced {
    pub text: String,
    origins: Vec<Origin>,
    parts: Vec<Part>,
    given_length: usize,
    pub queries: Vec<Query>,
    /// The attributes that `&{noerror}` let be 0.
    pub forgiven: Vec<(Arc<str>, Span)>,
    /// The warnings for answers that could have meant another choice.
    pub doubts: Vec<Error>,
    /// The variables that held no text at all, which leave no byte to trace back.
    blanks: Vec<(Arc<str>, Span)>,
}

impl Spliced {
    /// Where a span of the spliced text is in the text as given.
    pub fn given(&self, span: Span) -> Span {
        let end = Span::new(self.given_length, self.given_length);
        let at = |offset: usize| self.origins.get(offset).map_or(end, |origin| origin.given);
        let Range { start, end } = span.range();
        if start >= end {
            Span { end: at(start).start, ..at(start) }
        } else {
            at(start).to(at(end - 1))
        }
    }

    /// Moves an error in the spliced text to the text as given, and says which variable it is in.
    pub fn locate(&self, error: Error) -> Error {
        let Some(span) = error.span() else { return error };
        let part = |offset: usize| self.origins.get(offset)?.part;
        let part =
            part(span.start).filter(|&first| part(span.end.max(span.start + 1) - 1) == Some(first));
        let given = self.given(span.into());
        let is_beside =
            |(_, own): &&(_, Span)| own.start <= given.end + 1 && given.start <= own.end + 1;
        let error = match self.blanks.iter().find(is_beside) {
            Some((name, _)) if error.kind() == ErrorKind::Syntax => {
                error.with_hint(format!("`{}` is empty", excerpt(name)))
            }
            _ => error,
        }
        .moved(given);
        match part.map(|part| &self.parts[part as usize]) {
            Some(part) if !matches!(part.role, Role::Missing | Role::Unanswered) => {
                inside(error, &part.name, &part.text)
            }
            _ => error,
        }
    }

    /// The parts that lie whole and unbroken within a range, with their places from its start.
    pub fn parts(&self, range: Range<usize>) -> impl Iterator<Item = (Span, &Part)> {
        let mut end = 0;
        self.origins[range].chunk_by(|a, b| a.part == b.part).filter_map(move |run| {
            end += run.len();
            let part = &self.parts[run[0].part? as usize];
            (run.len() == part.text.len()).then_some((Span::new(end - run.len(), end), part))
        })
    }

    /// The outermost uses of variables that hold text, with their places in the text as given.
    pub fn mentions(&self) -> impl Iterator<Item = (Span, &Part)> {
        self.origins.chunk_by(|a, b| a.given == b.given).filter_map(|run| {
            let part = &self.parts[run.iter().filter_map(|origin| origin.part).min()? as usize];
            (part.role == Role::Text).then_some((run[0].given, part))
        })
    }

    /// The names that it mentions as variables, and that hold no text.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let is_variable = |part: &&Part| matches!(part.role, Role::Number | Role::Missing);
        self.parts.iter().filter(is_variable).map(|part| &*part.name)
    }

    fn part(&mut self, name: &str, text: Arc<str>, role: Role) -> Option<u32> {
        self.parts.push(Part { name: name.into(), text, role });
        Some(self.parts.len() as u32 - 1)
    }
}

/// Where the bytes of a text that is being copied come from.
#[derive(Clone, Copy)]
enum Copied<'a> {
    Given,
    One(Origin),
    Each(&'a [Origin]),
}

impl Copied<'_> {
    fn at(self, offset: usize) -> Origin {
        match self {
            Copied::Given => Origin { given: Span::new(offset, offset + 1), part: None },
            Copied::One(origin) => origin,
            Copied::Each(origins) => origins[offset],
        }
    }

    fn span(self, range: &Range<usize>) -> Span {
        self.at(range.start).given.to(self.at(range.end - 1).given)
    }
}

struct Splicer<'a, 'b> {
    references: &'a References,
    lookup: &'a mut Lookup<'b>,
    /// Whether any value is put in, as a message needs, and not only numbers.
    any_value: bool,
    forgives: bool,
    /// The place of each prompt among the queries.
    asked: HashMap<Box<str>, usize>,
    out: Spliced,
}

/// Puts in the variables, and then the answers to the queries.
pub(crate) fn splice(
    text: &str,
    references: &References,
    lookup: &mut Lookup<'_>,
    any_value: bool,
) -> Result<Spliced> {
    let out = Spliced { given_length: text.len(), ..Spliced::default() };
    let mut splicer =
        Splicer { references, lookup, any_value, forgives: false, asked: HashMap::default(), out };
    let before = splicer.lookup.spent;
    splicer.variables(text, Copied::Given)?;
    if references.has_macros && splicer.out.text.contains("?{") {
        let (text, origins) =
            (std::mem::take(&mut splicer.out.text), std::mem::take(&mut splicer.out.origins));
        // The text is about to be paid for again, as it is copied.
        splicer.lookup.spent = before.max(splicer.lookup.spent - text.len());
        splicer.queries(&text, Copied::Each(&origins))?;
    }
    Ok(splicer.out)
}

impl Splicer<'_, '_> {
    fn copy(&mut self, text: &str, range: Range<usize>, from: Copied<'_>) -> Result<()> {
        if range.is_empty() {
            return Ok(());
        }
        self.lookup.spend(range.len()).map_err(|error| error.at(from.span(&range)))?;
        self.out.text.push_str(&text[range.clone()]);
        self.out.origins.extend(range.map(|offset| from.at(offset)));
        Ok(())
    }

    fn put(&mut self, name: &str, text: &str, role: Role, given: Span) -> Result<()> {
        let part = self.out.part(name, text.into(), role);
        self.copy(text, 0..text.len(), Copied::One(Origin { given, part }))
    }

    fn variables(&mut self, text: &str, from: Copied<'_>) -> Result<()> {
        self.forgives |= self.references.has_macros && text.contains("&{noerror}");
        let mut copied = 0;
        for (at, byte) in text.bytes().enumerate() {
            if at < copied || !self.references.marks.contains(&byte) || text[..at].ends_with('&') {
                continue;
            }
            let Some(reference) = (self.references.read)(&text[at..]) else { continue };
            let range = at..at + reference.length;
            self.copy(text, copied..at, from)?;
            let given = from.span(&range);
            let name = self.name(text[at..][reference.name.clone()].trim(), given)?;
            let name = &*name;
            let found = self.variable(name, &reference, given).map_err(|error| error.at(given))?;
            copied = if found { range.end } else { at };
            if !found && reference.is_required && !name.is_empty() {
                if self.forgives {
                    self.out.forgiven.push((name.into(), given));
                    self.put(name, "0", Role::Text, given)?;
                } else {
                    self.lookup.release(name);
                    self.put(name, &text[range.clone()], Role::Missing, given)?;
                }
                copied = range.end;
            }
        }
        self.copy(text, copied..text.len(), from)
    }

    /// A name with the variables inside it put in, as in `@{row_@{n}_name}`, or the first of those that is missing.
    fn name<'t>(&mut self, written: &'t str, given: Span) -> Result<Cow<'t, str>> {
        if !written.contains('{') {
            return Ok(written.into());
        }
        let (start, parts) = (self.out.text.len(), self.out.parts.len());
        deeper(|| self.variables(written, Copied::One(Origin { given, part: None })))?;
        self.out.origins.truncate(start);
        let name = self.out.text.split_off(start);
        let missing = self.out.parts[parts..].iter().find(|part| part.role == Role::Missing);
        Ok(missing.map_or(name, |part| part.name.to_string()).into())
    }

    /// Puts in one variable, and says whether there is one.
    fn variable(&mut self, name: &str, reference: &Reference, given: Span) -> Result<bool> {
        if let Some(text) = self.lookup.text(name) {
            self.lookup.enter(name)?;
            self.out.blanks.extend(text.trim().is_empty().then(|| (name.into(), given)));
            let part = self.out.part(name, text.clone(), Role::Text);
            deeper(|| self.variables(&text, Copied::One(Origin { given, part })))?;
            self.lookup.leave();
            return Ok(true);
        }
        match self.lookup.value(name) {
            // After a roll, a number has no way to go on with it, so there `#name` starts a comment.
            Some(value)
                if !reference.is_required && !self.any_value && self.cannot_join(&value.text) =>
            {
                return Ok(false);
            }
            Some(value) if value.is_number && reference.is_term => {
                self.put(name, &value.text, Role::Number, given)?
            }
            Some(value) if value.is_number || self.any_value => {
                self.put(name, &value.text, Role::Text, given)?
            }
            Some(_) => return Ok(false),
            None => {
                let other =
                    self.references.any_case.then(|| self.lookup.other_case(name)).flatten();
                return other.map_or(Ok(false), |other| self.variable(other, reference, given));
            }
        }
        self.lookup.spend(1).map(|()| true)
    }

    /// Whether a value would stand beside the last term, with nothing to join them.
    fn cannot_join(&self, value: &str) -> bool {
        let ends_term = |c: char| c.is_ascii_digit() || ")]}!".contains(c);
        let before = &self.out.text;
        let word =
            &before.trim_end()[before.trim_end().trim_end_matches(char::is_alphabetic).len()..];
        let is_command = before.trim().strip_prefix('/') == Some(word);
        let follows_word = !word.is_empty() && !word.eq_ignore_ascii_case("d") && !is_command;
        (follows_word || before.trim_end().ends_with(ends_term)) && !value.starts_with('+')
    }

    fn queries(&mut self, text: &str, from: Copied<'_>) -> Result<()> {
        // All are read first, since any mention of a prompt may be the one with its default.
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(start) = text[at..].find("?{").map(|start| at + start) {
            let (length, read) = query::end(&text[start..]);
            let wasted = read.saturating_sub(length.unwrap_or(read)) / 64;
            self.lookup.spend(wasted).map_err(|error| error.at(from.at(start).given))?;
            let Some(length) = length else { break };
            at = start + length;
            let query = query::read(&text[start + 2..at - 1]);
            if query.prompt.is_empty() {
                continue;
            }
            let index = *self.asked.entry(query.prompt.clone()).or_insert(self.out.queries.len());
            // Within its own default, a prompt has only the default that is written there.
            let index =
                if self.lookup.is_open(&query.prompt) { self.out.queries.len() } else { index };
            match self.out.queries.get_mut(index) {
                Some(first) if first.default.is_none() => {
                    *first = Query { is_answered: first.is_answered, ..query }
                }
                Some(_) => {}
                None => self.out.queries.push(query),
            }
            found.push((start..at, index));
        }
        let mut copied = 0;
        for (range, index) in found {
            self.copy(text, copied..range.start, from)?;
            let given = from.span(&range);
            self.answer(index, &text[range.clone()], given).map_err(|error| error.at(given))?;
            copied = range.end;
        }
        self.copy(text, copied..text.len(), from)
    }

    fn answer(&mut self, index: usize, written: &str, given: Span) -> Result<()> {
        let prompt = self.out.queries[index].prompt.clone();
        let answer = match self.lookup.text(&prompt) {
            Some(text) => Some((text.to_string(), false)),
            None => self
                .lookup
                .value(&prompt)
                .filter(|value| value.is_number || self.any_value)
                .map(|value| (value.text, value.is_number)),
        };
        self.out.queries[index].is_answered = answer.is_some();
        let query = &self.out.queries[index];
        self.lookup.spend(query.choices.len() / 8 + query.default().map_or(0, str::len) / 64)?;
        let doubt = answer.as_ref().and_then(|(answer, _)| query.doubt(answer));
        self.out
            .doubts
            .extend(doubt.filter(|_| self.out.doubts.is_empty()).map(|doubt| doubt.at(given)));
        // Where a label is a number, a number that is given later could choose by it.
        let by_number =
            |(label, value): (&str, &str)| label != value && label.parse::<f64>().is_ok();
        let as_term = if query.choices().any(by_number) {
            Role::Text
        } else {
            Role::Query { default: query.default.clone() }
        };
        let (text, role) = match (&answer, query.default()) {
            (Some((answer, true)), _) => (query.chosen(answer).unwrap_or(answer), as_term),
            (Some((answer, false)), _) => (query.value_of(answer)?, Role::Text),
            (None, Some(default)) => (default, as_term),
            (None, None) => {
                self.lookup.release(&prompt);
                return self.put(&prompt, written, Role::Unanswered, given);
            }
        };
        let text: Arc<str> = query::decode(text).into();
        if answer.is_some() { self.lookup.enter(&prompt) } else { self.lookup.descend(&prompt) }?;
        let part = self.out.part(&prompt, text.clone(), role);
        deeper(|| self.queries(&text, Copied::One(Origin { given, part })))?;
        self.lookup.leave();
        Ok(())
    }
}
