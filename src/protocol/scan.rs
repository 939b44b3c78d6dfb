//! Reads JSON without building a tree. The command's `check` shares this; it is no part of the API.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::base::limits::FILE_DEPTH;

/// Hands each member of the JSON object in `text` to `each`, in order, with its value still a slice of `text`.
/// No tree is built, and members before a syntax error are handed over too.
pub fn members<'a>(text: &'a str, each: impl FnMut(String, &'a str)) -> serde_json::Result<()> {
    struct Members<F>(F);

    impl<'a, F: FnMut(String, &'a str)> Visitor<'a> for Members<F> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a JSON object")
        }

        fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<(), A::Error> {
            while let Some((key, value)) = map.next_entry::<String, &RawValue>()? {
                (self.0)(key, value.get());
            }
            Ok(())
        }
    }

    let mut reader = serde_json::Deserializer::from_str(text);
    reader.deserialize_map(Members(each))?;
    reader.end()
}

/// The line and column at which `text` nests past the limit for files, if it is JSON that far.
pub fn too_deep(text: &str) -> Option<(usize, usize)> {
    let passed = Cell::new(false);
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    let error = Depth { room: FILE_DEPTH, passed: &passed }.deserialize(&mut reader).err()?;
    passed.get().then(|| (error.line(), error.column()))
}

#[derive(Clone, Copy)]
struct Depth<'a> {
    room: usize,
    passed: &'a Cell<bool>,
}

impl Depth<'_> {
    fn inner<E: de::Error>(self) -> Result<Self, E> {
        self.passed.set(self.room == 0);
        Ok(Depth { room: self.room.checked_sub(1).ok_or_else(|| E::custom("too deep"))?, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Depth<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($visit:ident($($type:ty)?))*) => {$(
        fn $visit<E>(self $(, _: $type)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Depth<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    accept!(visit_unit() visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let inner = self.inner()?;
        while items.next_element_seed(inner)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let inner = self.inner()?;
        while members.next_key::<IgnoredAny>()?.is_some() {
            members.next_value_seed(inner)?;
        }
        Ok(())
    }
}
