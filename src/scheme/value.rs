//! A Scheme value as the host sees it.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use crate::base::error::{Error, Result, Span};
use crate::base::text::excerpt;
use crate::number::Number;
use crate::scheme::fields::Fields;
use crate::scheme::runtime::Runtime;
use crate::scheme::sexp;
use crate::scheme::syntax::{Kind, Syntax};

/// The total of a roll or the result of a script: usually an integer, but it may be any Scheme value.
///
/// It is a copy that belongs to no engine. Numbers sort by size, before
/// everything else, which sorts by its text. `Display` gives an integer, a
/// decimal where that is exact, fields as in `hits 3, no glitch`, and otherwise what Scheme's `write` gives.
#[derive(Clone)]
pub struct Value(Repr);

#[derive(Clone)]
enum Repr {
    Int(i64),
    Other(Arc<(Syntax, OnceLock<String>)>),
}

impl Value {
    /// Reads an exact number of any size, such as `3`, `-0.5` or `1/3`.
    pub fn number(text: &str) -> Result<Value> {
        let plain = crate::base::pasted::Plain::new(text);
        let number = Number::parse(&format!("#e{}", plain.text.trim()), 10)?;
        number
            .map(Value::of_number)
            .ok_or_else(|| Error::value(format!("`{}` is not a number", excerpt(text))))
    }

    /// The value, if it is an exact integer that fits.
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        if let Repr::Int(n) = self.0 { Some(n) } else { None }
    }

    /// The nearest float, if it is a number.
    pub fn as_f64(&self) -> Option<f64> {
        self.as_number().map(|n| n.to_f64())
    }

    /// The value, if it is `#t` or `#f`.
    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(b) = self.kind()? { Some(*b) } else { None }
    }

    /// The text, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Kind::String(text) = self.kind()? { Some(text) } else { None }
    }

    /// As a player reads it. That is what `Display` gives, but a string has no quotes, and a list
    /// that holds strings or fields has its items between semicolons.
    pub fn text(&self) -> Cow<'_, str> {
        let is_words =
            |item: &Syntax| matches!(item.kind, Kind::String(_)) || Fields::of(item).is_some();
        let shown = |item: &Syntax| match &item.kind {
            Kind::String(text) => text.to_string(),
            _ => Value::of(item.clone()).to_string(),
        };
        if let Some(n) = self.as_i64() {
            return itoa::Buffer::new().format(n).to_owned().into();
        }
        match self.kind() {
            Some(Kind::String(text)) => Cow::Borrowed(text),
            Some(Kind::List(items)) if items.iter().any(is_words) => {
                items.iter().map(shown).collect::<Vec<_>>().join("; ").into()
            }
            _ => self.to_string().into(),
        }
    }

    /// The items, if it is a proper list.
    pub fn as_list(&self) -> Option<Vec<Value>> {
        if let Kind::List(items) = self.kind()? {
            Some(items.iter().cloned().map(Value::of).collect())
        } else {
            None
        }
    }

    /// The name and the value of each of its fields, in order. Only a result that a script made with `fields` has any.
    pub fn fields(&self) -> impl Iterator<Item = (&str, Value)> {
        let all = self.as_fields().into_iter().flat_map(Fields::iter);
        all.map(|(name, part)| (name, Value::of(part.clone())))
    }

    /// The value of one of its [fields](Value::fields). As in dice text, `_` may stand for `-`.
    pub fn field(&self, name: &str) -> Option<Value> {
        let find = |name: &str| self.as_fields()?.iter().find(|(own, _)| *own == name);
        let (_, part) = find(name).or_else(|| find(&name.replace('_', "-")))?;
        Some(Value::of(part.clone()))
    }

    pub(crate) fn as_fields(&self) -> Option<Fields<'_>> {
        if let Repr::Other(other) = &self.0 { Fields::of(&other.0) } else { None }
    }

    /// The text of a symbol or a string.
    pub(crate) fn as_word(&self) -> Option<&str> {
        if let Kind::Ident(ident) = self.kind()? { Some(ident.name()) } else { self.as_str() }
    }

    /// Whether it is an exact integer, of any size.
    pub fn is_integer(&self) -> bool {
        matches!(self.as_number(), Some(Number::Int(_) | Number::Big(_)))
    }

    /// Whether it is what `define`, `set!` and `display` give.
    pub fn is_unspecified(&self) -> bool {
        matches!(self.kind(), Some(Kind::Unspecified))
    }

    /// The value as a `lexpr` one. That fails for what lexpr cannot hold
    /// exactly: fractions, integers beyond 64 bits, cycles, procedures, and
    /// lists of over 10,000 items.
    pub fn to_lexpr(&self) -> Result<lexpr::Value> {
        sexp::to_lexpr(&self.datum())
    }

    fn kind(&self) -> Option<&Kind> {
        if let Repr::Other(other) = &self.0 { Some(&other.0.kind) } else { None }
    }

    /// A fraction or a big integer, which needs no text to be told apart.
    fn exact(&self) -> Option<&Number> {
        if let Kind::Number(n) = self.kind()? { n.is_exact().then_some(n) } else { None }
    }

    pub(crate) fn as_number(&self) -> Option<Number> {
        match &self.0 {
            Repr::Int(n) => Some(Number::Int(*n)),
            Repr::Other(other) => other.0.number().cloned(),
        }
    }

    /// A symbol.
    #[cfg(feature = "serde")]
    pub(crate) fn word(name: &str) -> Value {
        Value::of(Syntax::symbol(name))
    }

    pub(crate) fn of(datum: Syntax) -> Value {
        Value(if let Some(&Number::Int(n)) = datum.number() {
            Repr::Int(n)
        } else {
            Repr::Other(Arc::new((datum, OnceLock::new())))
        })
    }

    #[inline]
    pub(crate) fn of_number(n: Number) -> Value {
        if let Number::Int(n) = n { Value(Repr::Int(n)) } else { Value::of(Kind::Number(n).into()) }
    }

    /// Copies a value out of a heap.
    #[inline(always)]
    pub(crate) fn export(rt: &mut Runtime, value: crate::scheme::word::Word) -> Result<Value> {
        match value.as_int() {
            Some(n) => Ok(Value(Repr::Int(n))),
            None => rt.export(value).map(Value::of),
        }
    }

    /// Copies a value into a heap.
    #[inline]
    pub(crate) fn import(
        &self,
        heap: &mut crate::scheme::heap::Heap,
    ) -> Result<crate::scheme::word::Word> {
        match &self.0 {
            Repr::Int(n) => Ok(heap.number(Number::Int(*n))),
            Repr::Other(other) => heap.import(&other.0),
        }
    }

    /// About how many bytes it takes, with its text.
    pub(crate) fn size(&self) -> usize {
        let Repr::Other(other) = &self.0 else { return size_of::<Value>() };
        let own = |part: &Syntax| match &part.kind {
            Kind::String(text) => 3 * text.len(),
            Kind::Bytes(bytes) => 5 * bytes.len(),
            Kind::Number(n) => 32 * n.words(),
            _ => 2 * part.name().map_or(8, str::len),
        };
        128 + other.0.walk().map(|part| size_of::<Syntax>() + own(part)).sum::<usize>()
    }

    /// The value, unless it has parts that print alike however they differ, so that counting it would merge results.
    pub(crate) fn comparable(self) -> Result<Value> {
        let Repr::Other(other) = &self.0 else { return Ok(self) };
        let Some(part) = other.0.walk().find(|part| matches!(part.kind, Kind::Opaque(_))) else {
            return Ok(self);
        };
        let message = format!("results that hold a {part} cannot be told apart");
        Err(Error::new(crate::ErrorKind::Unsupported, message)
            .with_hint("answer with numbers, symbols or lists; (total pool) gives a pool's sum"))
    }

    pub(crate) fn datum(&self) -> Syntax {
        match &self.0 {
            Repr::Int(n) => Syntax::int(*n),
            Repr::Other(other) => other.0.clone(),
        }
    }

    /// As Scheme writes it. An integer that fits a word needs no text to be told apart.
    pub(crate) fn written(&self) -> &str {
        if let Repr::Other(other) = &self.0 {
            other.1.get_or_init(|| other.0.to_string())
        } else {
            ""
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.as_i64(), self.as_number(), self.as_fields()) {
            (Some(n), ..) => n.fmt(f),
            (_, Some(n), _) => f.pad(&n.to_decimal()),
            (.., Some(fields)) => f.pad(&fields.to_string()),
            _ => f.pad(self.written()),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({self})")
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Value) -> Ordering {
        if let (Repr::Int(a), Repr::Int(b)) = (&self.0, &other.0) {
            return a.cmp(b);
        }
        let sized = |value: &Value| value.as_number().filter(|n| n.sign().is_some());
        let by_size = match (sized(self), sized(other)) {
            (Some(a), Some(b)) => a.compare(&b).unwrap_or(Ordering::Equal),
            (a, b) => a.is_none().cmp(&b.is_none()),
        };
        let by_parts = || match (self.as_fields(), other.as_fields()) {
            (Some(a), Some(b)) => {
                a.order(b, |a, b| Value::of(a.clone()).cmp(&Value::of(b.clone())))
            }
            (a, b) => a.is_some().cmp(&b.is_some()),
        };
        by_size.then_with(by_parts).then_with(|| self.written().cmp(other.written()))
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        match (&self.0, &other.0) {
            (Repr::Int(a), Repr::Int(b)) => a == b,
            _ => match (self.exact(), other.exact()) {
                (None, None) => self.written() == other.written(),
                (a, b) => a == b,
            },
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match (self.as_i64(), self.exact()) {
            (Some(n), _) => n.hash(state),
            (_, Some(n)) => n.hash(state),
            _ => self.written().hash(state),
        }
    }
}

macro_rules! conversions {
    ($($type:ty => |$value:pat_param| $kind:expr;)*) => {$(
        impl From<$type> for Value {
            fn from($value: $type) -> Value {
                Value::of(Syntax::new($kind, Span::NONE))
            }
        }
    )*};
}

impl From<i64> for Value {
    #[inline]
    fn from(n: i64) -> Value {
        Value(Repr::Int(n))
    }
}

conversions! {
    i32 => |n| Kind::Number(Number::Int(n.into()));
    f64 => |n| Kind::Number(Number::Float(n));
    bool => |b| Kind::Bool(b);
    &str => |text| Kind::String(text.into());
    String => |text| Kind::String(text.into());
    Vec<Value> => |items| Kind::List(items.iter().map(Value::datum).collect());
    () => |()| Kind::Unspecified;
}

impl TryFrom<&lexpr::Value> for Value {
    type Error = Error;

    fn try_from(value: &lexpr::Value) -> Result<Value> {
        sexp::from_lexpr(value).map(Value::of)
    }
}
