//! Looking up the host's variables while a roll is read, within a budget, and remembering what was found.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::ast::{Ast, Kind};
use crate::base::error::{Error, Result};
use crate::base::limits::{ROLL_DEPTH, too_deep};
use crate::base::sorting::Arrange;
use crate::base::text::{excerpt, grouped};

/// The bytes of a roll with its variables put in. Each variable counts for one more.
pub(crate) const ROLL_ROOM: usize = 32_000;
/// The same for a whole message.
pub(crate) const MESSAGE_ROOM: usize = 256_000;

/// A variable's value as text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Written {
    pub text: String,
    pub is_number: bool,
}

/// The host's variables.
pub(crate) trait Names {
    /// Whether any variable might hold text.
    fn has_texts(&self) -> bool;
    /// A number that is the same only while the texts are. It is `None` if they may change unseen.
    fn stamp(&self) -> Option<u64>;
    fn text(&self, name: &str) -> Option<Arc<str>>;
    fn value(&self, name: &str) -> Option<Written>;
    /// Whether a name has a meaning, without asking the host.
    fn knows(&self, name: &str) -> bool;
    /// The variables that have been set, each with whether it came from a sheet.
    fn all(&self) -> Vec<(&str, bool)>;
}

/// A host that has no variables.
pub(crate) struct Nobody;

impl Names for Nobody {
    fn has_texts(&self) -> bool {
        false
    }

    fn stamp(&self) -> Option<u64> {
        Some(0)
    }

    fn text(&self, _: &str) -> Option<Arc<str>> {
        None
    }

    fn value(&self, _: &str) -> Option<Written> {
        None
    }

    fn knows(&self, _: &str) -> bool {
        false
    }

    fn all(&self) -> Vec<(&str, bool)> {
        Vec::new()
    }
}

/// What a tree was built on. If any of it changes, the text must be read again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assumed {
    texts: Vec<(Arc<str>, Option<Arc<str>>)>,
    values: Vec<(Arc<str>, Option<Written>)>,
}

impl Assumed {
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.values.is_empty()
    }

    /// The variables that held text.
    pub fn with_text(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().filter(|(_, text)| text.is_some()).map(|(name, _)| &**name)
    }

    pub fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    #[inline]
    pub fn holds(&self, ast: &Ast, names: &dyn Names) -> bool {
        let has_text =
            |kind: &Kind| matches!(kind, Kind::Variable(name) if names.text(name).is_some());
        self.texts.iter().all(|(name, text)| names.text(name) == *text)
            && self.values.iter().all(|(name, value)| names.value(name) == *value)
            && !(names.has_texts() && ast.nodes.iter().any(|node| has_text(&node.kind)))
    }
}

/// The variables as a tree found them, but for some answers.
pub(crate) struct Answering<'a> {
    pub assumed: &'a Assumed,
    pub answer: &'a dyn Fn(&str) -> Option<Written>,
}

impl Names for Answering<'_> {
    fn has_texts(&self) -> bool {
        true
    }

    fn stamp(&self) -> Option<u64> {
        None
    }

    fn text(&self, name: &str) -> Option<Arc<str>> {
        self.assumed.texts.iter().find(|(own, _)| **own == *name)?.1.clone()
    }

    fn value(&self, name: &str) -> Option<Written> {
        (self.answer)(name)
            .or_else(|| self.assumed.values.iter().find(|(own, _)| **own == *name)?.1.clone())
    }

    fn knows(&self, _: &str) -> bool {
        true
    }

    fn all(&self) -> Vec<(&str, bool)> {
        let found = self.assumed.texts.iter().filter(|(_, text)| text.is_some());
        found.map(|(name, _)| (&**name, true)).collect()
    }
}

pub(crate) struct Lookup<'a> {
    pub names: &'a dyn Names,
    pub assumed: Assumed,
    room: usize,
    pub spent: usize,
    /// The variables being expanded, outermost first.
    open: Vec<Arc<str>>,
    /// Each variable's name by its lower case, made when first needed.
    folded: Option<HashMap<String, &'a str>>,
}

impl<'a> Lookup<'a> {
    pub fn new(names: &'a dyn Names, room: usize) -> Lookup<'a> {
        Lookup {
            names,
            assumed: Assumed::default(),
            room,
            spent: 0,
            open: Vec::new(),
            folded: None,
        }
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > self.room {
            return Err(too_long(self.room));
        }
        Ok(())
    }

    pub fn text(&mut self, name: &str) -> Option<Arc<str>> {
        let text = self.names.text(name);
        self.assumed.texts.push((name.into(), text.clone()));
        text
    }

    pub fn value(&mut self, name: &str) -> Option<Written> {
        let value = self.names.value(name);
        self.assumed.values.push((name.into(), value.clone()));
        value
    }

    /// Whether a name has a text or a value.
    pub fn is_bound(&mut self, name: &str) -> bool {
        self.text(name).is_some() || self.value(name).is_some()
    }

    /// Takes back one look at a value, which the roll will read for itself.
    pub fn release(&mut self, name: &str) {
        if let Some(at) = self.assumed.values.iter().rposition(|(own, _)| **own == *name) {
            self.assumed.values.swap_remove(at);
        }
    }

    /// The name of the variable that differs from `name` only in case, the first in order if several do.
    pub fn other_case(&mut self, name: &str) -> Option<&'a str> {
        let names = self.names;
        let folded = self.folded.get_or_insert_with(|| {
            let mut all = names.all();
            all.arrange_by(Ord::cmp);
            all.into_iter().rev().map(|(name, _)| (name.to_lowercase(), name)).collect()
        });
        folded.get(&name.to_lowercase()).copied().filter(|own| *own != name)
    }

    /// Whether any name was looked for in another case.
    pub fn has_tried_cases(&self) -> bool {
        self.folded.is_some()
    }

    /// Starts on a variable's text, unless that is under way already.
    pub fn enter(&mut self, name: &str) -> Result<()> {
        if let Some(start) = self.open.iter().position(|own| **own == *name) {
            let cycle: Vec<_> =
                self.open[start..].iter().map(|own| &**own).chain([name]).map(excerpt).collect();
            return Err(Error::value(format!(
                "`{}` refers to itself: {}",
                excerpt(name),
                cycle.join(" -> ")
            )));
        }
        self.descend(name)
    }

    pub fn is_open(&self, name: &str) -> bool {
        self.open.iter().any(|own| **own == *name)
    }

    /// Starts on a text that cannot lead back to itself.
    pub fn descend(&mut self, name: &str) -> Result<()> {
        if self.open.len() >= ROLL_DEPTH {
            return Err(too_deep(ROLL_DEPTH));
        }
        self.open.push(name.into());
        self.spend(1)
    }

    pub fn leave(&mut self) {
        self.open.pop();
    }

    /// Every name that was looked up.
    pub fn seen(&self) -> HashSet<&str> {
        let texts = self.assumed.texts.iter().map(|(name, _)| &**name);
        texts.chain(self.assumed.values.iter().map(|(name, _)| &**name)).collect()
    }
}

pub(super) fn too_long(room: usize) -> Error {
    let room = grouped(room as u64);
    Error::limit(format!("over the limit of {room} bytes for text with its variables put in"))
}

/// Says of an error which variable's text it is in.
pub(crate) fn inside(error: Error, name: &str, text: &str) -> Error {
    let message =
        format!("in `{}`, which is `{}`: {}", excerpt(name), excerpt(text), error.message());
    error.with_message(message)
}
