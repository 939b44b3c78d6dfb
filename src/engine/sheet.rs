//! An engine's variables that hold text: named rolls, attributes, macros and answers.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::{HashMap, HashSet};

use crate::base::error::{Error, NamedText, Result};
use crate::base::limits::check_file_size;
use crate::base::text::{excerpt, filled_lines};

type Resolver = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

#[derive(Clone, Default)]
pub(super) struct Sheet {
    entries: Arc<Entries>,
    resolver: Option<Resolver>,
    /// Two sheets with one stamp hold the same texts. An empty one has 0.
    pub stamp: u64,
    /// The stamp while there are no texts. It changes when a script is replaced.
    edition: u64,
}

#[derive(Clone, Default)]
struct Entries {
    texts: HashMap<Box<str>, Arc<str>>,
    /// How a number was written, where splicing it plainly would lose something, as with `+3`.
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
pub(super) fn entries<'a>(name: &str, text: &'a str) -> Result<Vec<(&'a str, &'a str)>> {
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
        self.stamp = if self.has_texts() { new_stamp() } else { self.edition };
    }

    #[inline]
    pub fn has_texts(&self) -> bool {
        !self.entries.texts.is_empty() || self.resolver.is_some()
    }

    /// Whether a callback may give any text at any time.
    pub fn is_open(&self) -> bool {
        self.resolver.is_some()
    }

    pub fn stored(&self, name: &str) -> Option<&Arc<str>> {
        self.entries.texts.get(name)
    }

    pub fn ask(&self, name: &str) -> Option<Arc<str>> {
        self.resolver.as_ref()?(name).map(Arc::from)
    }

    pub fn spelling(&self, name: &str) -> Option<&str> {
        self.entries.spellings.get(name).map(|spelling| &**spelling)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.texts.keys().map(|name| &**name)
    }

    pub fn is_loaded(&self, name: &str) -> bool {
        self.entries.loaded.contains(name)
    }

    pub fn set(&mut self, name: &str, text: &str) {
        self.forget(name);
        Arc::make_mut(&mut self.entries).texts.insert(name.into(), text.into());
        self.restamp();
    }

    pub fn set_spelling(&mut self, name: &str, text: &str) {
        Arc::make_mut(&mut self.entries).spellings.insert(name.into(), text.into());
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
