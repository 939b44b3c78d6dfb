//! The members of a JSON object as slices of its text, even if that breaks off halfway.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Hands each member of the JSON object in `text` to `each`, in order, with its value still a slice of `text`.
/// No tree is built, and members before a syntax error are handed over too.
pub fn json_members<'a>(
    text: &'a str,
    each: impl FnMut(String, &'a RawValue),
) -> serde_json::Result<()> {
    struct Members<F>(F);

    impl<'a, F: FnMut(String, &'a RawValue)> Visitor<'a> for Members<F> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a JSON object")
        }

        fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<(), A::Error> {
            while let Some((key, value)) = map.next_entry::<String, &RawValue>()? {
                (self.0)(key, value);
            }
            Ok(())
        }
    }

    let mut reader = serde_json::Deserializer::from_str(text);
    reader.deserialize_map(Members(each))?;
    reader.end()
}
