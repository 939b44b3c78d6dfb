//! An engine's variables that hold text: named rolls, attributes, macros and answers.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::{HashMap, HashSet};

use crate::base::error::{Error, NamedText, Result};
use crate::base::limits::check_file_size;
use crate::base::text::{excerpt, filled_lines};
use crate::scheme::syntax::Syntax;
use crate::scheme::value::Value;

type Resolver = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

/// The stamp during a loan, which no roll has.
const LENT: u64 = u64::MAX - 1;

/// What a variable holds.
#[derive(Clone, Debug)]
pub(crate) enum Held {
    /// With how it was written, where splicing it plainly would lose something, as with `+3`.
    Value(Value, Option<Box<str>>),
    Text(Arc<str>),
}

impl Held {
    /// A string is dice text.
    #[inline]
    pub fn of(value: Value) -> Held {
        value.as_str().map(Held::read).unwrap_or(Held::Value(value, None))
    }

    /// Text that is a number, `true` or `false` is that value.
    pub fn read(text: &str) -> Held {
        match Value::number(text).ok().or_else(|| text.parse::<bool>().ok().map(Value::from)) {
            Some(value) if value.to_string() == text => Held::Value(value, None),
            Some(value) => Held::Value(value, Some(text.trim().into())),
            None => Held::Text(text.into()),
        }
    }

    pub fn value(&self) -> Option<&Value> {
        if let Held::Value(value, _) = self { Some(value) } else { None }
    }

    /// The text from which it can be [read](Held::read) again.
    pub fn written(&self) -> String {
        match self {
            Held::Value(_, Some(spelling)) => spelling.to_string(),
            Held::Value(value, None) => {
                value.as_str().map_or_else(|| value.to_string(), str::to_owned)
            }
            Held::Text(text) => text.to_string(),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Sheet {
    entries: Arc<Entries>,
    resolver: Option<Resolver>,
    /// Two sheets with one stamp hold the same texts. An empty one has 0.
    pub stamp: u64,
    /// During a loan, the stamp that it has without that.
    lent: Option<u64>,
    /// The stamp while there are no texts. It changes when a script is replaced.
    edition: u64,
}

#[derive(Clone, Default)]
struct Entries {
    texts: HashMap<Box<str>, Arc<str>>,
    spellings: HashMap<Box<str>, Box<str>>,
    /// The names that came from a sheet file.
    loaded: HashSet<Box<str>>,
}

/// A number that is not 0, and has not been given before.
pub(super) fn new_stamp() -> u64 {
    static STAMPS: AtomicU64 = AtomicU64::new(1);
    STAMPS.fetch_add(1, Ordering::Relaxed)
}

/// The name and the text of each line of a sheet. The texts are not read until a roll uses them.
pub(crate) fn entries<'a>(name: &str, text: &'a str) -> Result<Vec<(&'a str, &'a str)>> {
    check_file_size(text)?;
    let mut names = HashSet::default();
    let entry = |line: Range<usize>| {
        let parts = text[line.clone()].split_once(':');
        let message = match parts.map(|(name, text)| (name.trim_end(), text.trim_start())) {
            None | Some(("", _)) => "a line of a sheet needs a name and a colon".to_owned(),
            Some((name, _)) if !names.insert(name) => {
                format!("an earlier line is called `{}` too", excerpt(name))
            }
            Some(entry) => return Ok(entry),
        };
        Err(Error::syntax(message, line)
            .with_hint("write lines like `weapon: 1d8+2`")
            .within(&NamedText::new(Some(name), text)))
    };
    filled_lines(text).map(entry).collect()
}

impl Sheet {
    pub fn edition(&self) -> u64 {
        self.edition
    }

    pub fn set_edition(&mut self, edition: u64) {
        if std::mem::replace(&mut self.edition, edition) != edition {
            self.restamp();
        }
    }

    fn restamp(&mut self) {
        let stamp = if self.has_own_texts() { new_stamp() } else { self.edition };
        *self.lent.as_mut().unwrap_or(&mut self.stamp) = stamp;
    }

    pub fn set_lent(&mut self, is_lent: bool) {
        let own = self.lent.unwrap_or(self.stamp);
        (self.stamp, self.lent) = if is_lent { (LENT, Some(own)) } else { (own, None) };
    }

    /// What a name holds, given the value that it is bound to.
    pub fn held(&self, name: &str, bound: Option<&Syntax>) -> Option<Held> {
        let value = |bound: &Syntax| {
            Held::Value(Value::of(bound.clone()), self.entries.spellings.get(name).cloned())
        };
        bound.map(value).or_else(|| self.entries.texts.get(name).cloned().map(Held::Text))
    }

    #[inline]
    pub fn has_texts(&self) -> bool {
        self.lent.is_some() || self.has_own_texts()
    }

    fn has_own_texts(&self) -> bool {
        !self.entries.texts.is_empty() || self.resolver.is_some()
    }

    /// Whether a callback may give any text at any time.
    pub fn is_open(&self) -> bool {
        self.resolver.is_some()
    }

    pub fn ask(&self, name: &str) -> Option<Arc<str>> {
        self.resolver.as_ref()?(name).map(Arc::from)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.texts.keys().map(|name| &**name)
    }

    pub fn is_loaded(&self, name: &str) -> bool {
        self.entries.loaded.contains(name)
    }

    pub fn set(&mut self, name: &str, text: Arc<str>) {
        self.forget(name);
        Arc::make_mut(&mut self.entries).texts.insert(name.into(), text);
        self.restamp();
    }

    pub fn set_spelling(&mut self, name: &str, text: Box<str>) {
        Arc::make_mut(&mut self.entries).spellings.insert(name.into(), text);
    }

    pub fn set_loaded(&mut self, name: &str) {
        Arc::make_mut(&mut self.entries).loaded.insert(name.into());
    }

    pub fn set_resolver(&mut self, resolver: Resolver) {
        self.resolver = Some(resolver);
        self.restamp();
    }

    #[inline]
    pub fn forget(&mut self, name: &str) {
        let Entries { texts, spellings, loaded } = &*self.entries;
        if texts.contains_key(name) || spellings.contains_key(name) || loaded.contains(name) {
            let entries = Arc::make_mut(&mut self.entries);
            entries.spellings.remove(name);
            entries.loaded.remove(name);
            if entries.texts.remove(name).is_some() {
                self.restamp();
            }
        }
    }

    pub fn clear(&mut self) {
        self.entries = Arc::default();
        self.restamp();
    }
}
