//! Where values live: words for whatever holds other values, and blobs for the rest.
//!
//! Both are allocated by appending, and are moved by the collector.
//! A heap can be *frozen*: writes to what it held then are logged, so that
//! `rewind` brings that moment back. Running a program many times over rests on this.

use std::any::Any;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use foldhash::HashMap;

use super::word::{BLOB, CELL, Class, FLOAT, OBJECT, PAIR, Word};
use crate::number::Number;

/// A value of a type that the layers above define.
pub(crate) trait Foreign: Any + Send + Sync {
    fn describe(&self) -> &str;
    /// What to do about one of these where something else was expected.
    fn hint(&self) -> Option<&'static str> {
        None
    }
    /// Whether one is often meant as a number, so that comparing it with one is a mistake.
    fn stands_for_number(&self) -> bool {
        false
    }
    fn bytes(&self) -> usize;
    /// Whether no program could tell the two apart by their contents.
    fn same(&self, other: &dyn Foreign) -> bool;
    fn digest(&self, state: &mut dyn Hasher);
}

/// Makes a type [`Foreign`], if it can be compared and hashed and has a `size` of what it holds elsewhere.
macro_rules! foreign {
    ($type:ty, $description:literal, $hint:expr $(, stands_for_number: $stands:literal)?) => {
        impl $crate::scheme::heap::Foreign for $type {
            fn describe(&self) -> &str {
                $description
            }

            fn hint(&self) -> Option<&'static str> {
                $hint
            }

            $(fn stands_for_number(&self) -> bool {
                $stands
            })?

            fn bytes(&self) -> usize {
                32 + size_of::<Self>() + self.size()
            }

            fn same(&self, other: &dyn $crate::scheme::heap::Foreign) -> bool {
                std::ptr::addr_eq(self, other)
                    || (other as &dyn std::any::Any).downcast_ref() == Some(self)
            }

            fn digest(&self, mut state: &mut dyn std::hash::Hasher) {
                std::hash::Hash::hash(self, &mut state);
            }
        }
    };
}

pub(crate) use foreign;

impl PartialEq for dyn Foreign {
    fn eq(&self, other: &dyn Foreign) -> bool {
        self.same(other)
    }
}

impl Eq for dyn Foreign {}

impl Hash for dyn Foreign {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest(state);
    }
}

/// A string or bytevector port. Text is held as UTF-8.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Port {
    pub input: bool,
    pub textual: bool,
    pub open: bool,
    /// Whether `read` has passed `#!fold-case`.
    pub fold_case: bool,
    /// What an input port reads, and how far it has got.
    pub text: Arc<str>,
    pub at: usize,
    /// What a binary input port reads, or any output port has been given.
    pub bytes: Vec<u8>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Blob {
    Number(Number),
    Symbol(Arc<str>),
    String(Vec<char>),
    Bytes(Vec<u8>),
    Port(Box<Port>),
    Foreign(Arc<dyn Foreign>),
}

impl Blob {
    pub fn bytes(&self) -> usize {
        size_of::<Blob>()
            + match self {
                Blob::Number(n) => 48 + n.words() * 8,
                Blob::Symbol(name) => 48 + name.len(),
                Blob::String(chars) => chars.len() * 4,
                Blob::Bytes(bytes) => bytes.len(),
                Blob::Port(port) => size_of::<Port>() + port.text.len() + port.bytes.len(),
                Blob::Foreign(object) => object.bytes(),
            }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Heap {
    pub(super) words: Vec<Word>,
    pub(super) blobs: Vec<Blob>,
    pub(super) blob_bytes: usize,
    pub(super) symbols: HashMap<Arc<str>, Word>,
    pub(super) frozen: Frozen,
    /// The bytes copied or compared to log, undo and save changes, which whoever froze the heap pays for.
    pub traffic: usize,
    /// Whether it may have an unread value, so that instructions must look out for one.
    pub has_unread: bool,
}

/// The extent of the heap when it was frozen, and what has been overwritten since.
#[derive(Clone, Default)]
pub(super) struct Frozen {
    pub words: usize,
    pub blobs: usize,
    blob_bytes: usize,
    /// Whether any of it may be an unread value, as it may in a copy of a paused run.
    pub has_unread: bool,
    pub old_words: BTreeMap<usize, Word>,
    pub old_blobs: BTreeMap<usize, Blob>,
}

/// A fraction as a word, if it is small enough. Such a one is never in the heap, so that equal numbers are equal words.
pub(super) fn small_fraction(n: &Number) -> Option<Word> {
    let Number::Ratio(n) = n else { return None };
    Word::fraction(n.numerator().try_into().ok()?, n.denominator().try_into().ok()?)
}

impl Heap {
    #[inline]
    pub fn bytes(&self) -> usize {
        self.words.len() * 8 + self.blob_bytes
    }

    #[inline(always)]
    pub fn word(&self, object: Word, index: usize) -> Word {
        self.words[object.address() + index]
    }

    #[inline(always)]
    pub fn set_word(&mut self, object: Word, index: usize, value: Word) {
        self.store(object.address() + index, value);
    }

    #[inline(always)]
    pub(super) fn store(&mut self, address: usize, value: Word) {
        if address < self.frozen.words {
            self.log_word(address);
        }
        self.words[address] = value;
    }

    #[cold]
    fn log_word(&mut self, address: usize) {
        self.traffic += 256;
        self.frozen.old_words.entry(address).or_insert(self.words[address]);
    }

    #[inline(always)]
    pub fn cons(&mut self, car: Word, cdr: Word) -> Word {
        let pair = Word::pointer(PAIR, self.words.len());
        self.words.extend_from_slice(&[car, cdr]);
        pair
    }

    #[inline(always)]
    pub fn pair(&self, value: Word) -> Option<(Word, Word)> {
        value.is(PAIR).then(|| (self.word(value, 0), self.word(value, 1)))
    }

    pub fn list_onto(&mut self, items: &[Word], tail: Word) -> Word {
        items.iter().rev().fold(tail, |list, &item| self.cons(item, list))
    }

    pub fn list(&mut self, items: &[Word]) -> Word {
        self.list_onto(items, Word::NIL)
    }

    #[inline]
    pub fn cell(&mut self, value: Word) -> Word {
        self.words.push(value);
        Word::pointer(CELL, self.words.len() - 1)
    }

    /// An object or closure: its first word, then the rest.
    #[inline]
    pub fn allocate(&mut self, tag: u64, first: Word, rest: &[Word]) -> Word {
        let object = Word::pointer(tag, self.words.len());
        self.words.reserve(rest.len() + 1);
        self.words.push(first);
        self.words.extend(rest.iter().copied());
        object
    }

    #[inline]
    pub fn object(&mut self, class: Class, fields: &[Word]) -> Word {
        self.allocate(OBJECT, Word::header(class, fields.len()), fields)
    }

    pub fn filled_vector(&mut self, length: usize, fill: Word) -> Word {
        let vector = self.allocate(OBJECT, Word::header(Class::Vector, length), &[]);
        self.words.resize(self.words.len() + length, fill);
        vector
    }

    /// The number of fields, if the value is an object of that class.
    #[inline(always)]
    pub fn length(&self, value: Word, class: Class) -> Option<usize> {
        if value.is(OBJECT) { self.word(value, 0).fields_of(class) } else { None }
    }

    #[inline]
    pub fn fields(&self, value: Word, class: Class) -> Option<&[Word]> {
        self.length(value, class).map(|length| &self.words[value.address() + 1..][..length])
    }

    #[inline]
    pub fn float(&mut self, n: f64) -> Word {
        let bits = n.to_bits();
        let halves =
            self.cons(Word::int((bits >> 32) as i64), Word::int((bits & 0xffff_ffff) as i64));
        Word::pointer(FLOAT, halves.address())
    }

    #[inline]
    pub fn as_float(&self, value: Word) -> Option<f64> {
        value
            .is(FLOAT)
            .then(|| f64::from_bits(self.word(value, 0).0 << 31 | self.word(value, 1).0 >> 1))
    }

    #[inline]
    pub fn number(&mut self, n: Number) -> Word {
        match n {
            Number::Int(small) => {
                Word::try_int(small).unwrap_or_else(|| self.add(Blob::Number(Number::Int(small))))
            }
            Number::Float(n) => self.float(n),
            Number::Ratio(_) => small_fraction(&n).unwrap_or_else(|| self.add(Blob::Number(n))),
            _ => self.add(Blob::Number(n)),
        }
    }

    #[inline]
    pub fn as_number(&self, value: Word) -> Option<Number> {
        if let Some(n) = value.as_int() {
            return Some(Number::Int(n));
        }
        match self.blob(value) {
            Some(Blob::Number(n)) => Some(n.clone()),
            Some(_) => None,
            None => match value.as_fraction() {
                Some((top, bottom)) => Some(Number::fraction(top, bottom)),
                None => self.as_float(value).map(Number::Float),
            },
        }
    }

    #[inline(always)]
    pub fn is_number(&self, value: Word) -> bool {
        value.as_int().is_some() || (!value.is(PAIR) && self.is_other_number(value))
    }

    #[inline(never)]
    fn is_other_number(&self, value: Word) -> bool {
        value.is(FLOAT)
            || value.as_fraction().is_some()
            || matches!(self.blob(value), Some(Blob::Number(_)))
            || self.is_unread_number(value)
    }

    pub fn symbol(&mut self, name: &str) -> Word {
        self.symbols.get(name).copied().unwrap_or_else(|| {
            let name = Arc::<str>::from(name);
            let symbol = self.add(Blob::Symbol(name.clone()));
            self.symbols.insert(name, symbol);
            symbol
        })
    }

    pub fn as_symbol(&self, value: Word) -> Option<&Arc<str>> {
        if let Blob::Symbol(name) = self.blob(value)? { Some(name) } else { None }
    }

    pub fn string(&mut self, text: &str) -> Word {
        self.add(Blob::String(text.chars().collect()))
    }

    #[inline]
    pub fn as_chars(&self, value: Word) -> Option<&[char]> {
        if let Blob::String(chars) = self.blob(value)? { Some(chars) } else { None }
    }

    pub fn foreign(&mut self, object: Arc<dyn Foreign>) -> Word {
        self.add(Blob::Foreign(object))
    }

    pub fn as_foreign<T: Foreign>(&self, value: Word) -> Option<Arc<T>> {
        let Blob::Foreign(object) = self.blob(value)? else { return None };
        (object.clone() as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    /// As `as_foreign`, without a share in it.
    #[inline]
    pub fn peek<T: Foreign>(&self, value: Word) -> Option<&T> {
        let Blob::Foreign(object) = self.blob(value)? else { return None };
        (&**object as &dyn Any).downcast_ref()
    }

    /// Whether an object was there when the heap was frozen.
    pub fn is_frozen(&self, object: Word) -> bool {
        object.address() < if object.is(BLOB) { self.frozen.blobs } else { self.frozen.words }
    }

    /// A foreign object, or the one that says what a record of the extension's is.
    pub fn described(&self, value: Word) -> Option<&dyn Foreign> {
        let object = match self.fields(value, Class::Record) {
            Some(&[name, first, ..]) if self.as_symbol(name).is_some() => first,
            _ => value,
        };
        if let Blob::Foreign(object) = self.blob(object)? { Some(&**object) } else { None }
    }

    /// Whether anything that was frozen has been written to since.
    #[inline]
    pub fn is_disturbed(&self) -> bool {
        !(self.frozen.old_words.is_empty() && self.frozen.old_blobs.is_empty())
    }

    pub fn add(&mut self, blob: Blob) -> Word {
        self.blob_bytes += blob.bytes();
        self.blobs.push(blob);
        Word::pointer(BLOB, self.blobs.len() - 1)
    }

    #[inline]
    pub fn blob(&self, value: Word) -> Option<&Blob> {
        value.is(BLOB).then(|| &self.blobs[value.address()])
    }

    /// A blob to change in place. The caller reports any growth to `grew`.
    #[inline]
    pub fn blob_mut(&mut self, value: Word) -> Option<&mut Blob> {
        let index = value.is(BLOB).then(|| value.address())?;
        if index < self.frozen.blobs {
            self.frozen.old_blobs.entry(index).or_insert_with(|| {
                self.traffic += self.blobs[index].bytes();
                self.blobs[index].clone()
            });
        }
        Some(&mut self.blobs[index])
    }

    pub fn grew(&mut self, bytes: usize) {
        self.blob_bytes += bytes;
    }

    /// Makes the present the moment that `rewind` returns to.
    pub(super) fn freeze(&mut self) {
        self.frozen = Frozen {
            words: self.words.len(),
            blobs: self.blobs.len(),
            blob_bytes: self.blob_bytes,
            has_unread: self.frozen.has_unread,
            ..Frozen::default()
        };
    }

    /// The same, giving what to put back so that the earlier moment holds again.
    pub(super) fn freeze_for_a_while(&mut self) -> Frozen {
        let outer = std::mem::take(&mut self.frozen);
        self.frozen.has_unread = self.has_unread;
        self.freeze();
        outer
    }

    /// Undoes every write and allocation since `freeze`.
    #[inline]
    pub(super) fn rewind(&mut self) {
        if !self.frozen.old_words.is_empty() {
            for (address, old) in std::mem::take(&mut self.frozen.old_words) {
                self.words[address] = old;
            }
        }
        self.words.truncate(self.frozen.words);
        self.has_unread = self.frozen.has_unread;
        if self.blobs.len() > self.frozen.blobs || !self.frozen.old_blobs.is_empty() {
            while let Some((index, old)) = self.frozen.old_blobs.pop_last() {
                self.blobs[index] = old;
            }
            for blob in self.blobs.drain(self.frozen.blobs..) {
                if let Blob::Symbol(name) = blob {
                    self.symbols.remove(&name);
                }
            }
        }
        self.blob_bytes = self.frozen.blob_bytes;
    }
}
