//! The dice fields of an Isometry campaign, as the YAML and JSON readers hand them over.

use std::rc::Rc;

use lambdice::ErrorKind;
use lambdice::internal::fitted;

use crate::problem::Problem;

/// Each dice field, after the type of entity that has it. No other field is dice.
pub const DICE_FIELDS: [(&str, &str); 8] = [
    ("Measure", "expression"),
    ("Sound", "scale"),
    ("Timer", "total"),
    ("Timer", "interval"),
    ("Resource", "min"),
    ("Resource", "max"),
    ("Condition", "left"),
    ("Condition", "right"),
];

/// What a marker may name in any campaign.
pub const BUILT_IN_KEYS: [&str; 4] =
    ["has_target", "distance_to_target", "distance_to_destination", "flying"];

/// Whether only the later manual, with its markers, gives this type of entity dice fields.
pub fn needs_markers(entity: &str) -> bool {
    matches!(entity, "Resource" | "Condition")
}

/// The type of entity that a top-level key names, if it is one with dice fields.
pub fn entity(key: &str) -> Option<&'static str> {
    DICE_FIELDS.iter().map(|(entity, _)| *entity).find(|entity| *entity == key)
}

/// What a reader found in one file.
#[derive(Default)]
pub struct Campaign {
    pub fields: Vec<Field>,
    /// The type and the key of each entity.
    pub entities: Vec<(&'static str, String)>,
    /// Places that should hold entities or fields but hold something else: the type, and what they are called.
    pub misshapen: Vec<(usize, &'static str, String)>,
    /// Where and why reading stopped. The fields before it are still checked.
    pub fault: Option<(usize, Problem)>,
}

impl Campaign {
    /// What `$key` and `@key` may name.
    pub fn into_keys(self) -> impl Iterator<Item = String> {
        let named = self.entities.into_iter();
        named.filter(|(entity, _)| matches!(*entity, "Resource" | "Measure")).map(|(_, key)| key)
    }
}

pub struct Field {
    pub entity: &'static str,
    pub key: String,
    pub name: &'static str,
    /// Where the value starts in the file.
    pub offset: usize,
    /// `None` for a list or mapping. Aliases of one YAML scalar share its text.
    pub text: Option<Rc<str>>,
    pub quote: Option<char>,
    /// Whether it is written without quotes, so that digits are a number and not a string.
    pub is_bare: bool,
}

/// A key as messages show it.
pub fn key(text: &str) -> String {
    fitted(text, 200)
}

pub fn too_deep() -> Problem {
    Problem::new(ErrorKind::Limit, "over the nesting limit of 1,000 deep")
}

impl Field {
    /// Where byte `at` of the field's text is written in `file`, allowing for the quote and for escapes.
    ///
    /// Errors point at or before the first character that is not dice notation, so no folded line comes before `at`.
    pub fn locate(&self, file: &str, at: usize) -> usize {
        let mut rest =
            file.get(self.offset + self.quote.map_or(0, char::len_utf8)..).unwrap_or_default();
        let escapes = self.quote == Some('"');
        let chars = self.text.as_deref().unwrap_or_default().char_indices();
        for _ in chars.take_while(|(index, _)| *index < at) {
            let length = match rest.as_bytes() {
                [b'\\', b'x', ..] if escapes => 4,
                [b'\\', b'u', ..] if escapes => 6,
                [b'\\', b'U', ..] if escapes => 10,
                [b'\\', ..] if escapes => 2,
                _ => rest.chars().next().map_or(0, char::len_utf8),
            };
            rest = rest.get(length..).unwrap_or(rest);
            while let Some(next_line) = rest.strip_prefix("\\\n").filter(|_| escapes) {
                rest = next_line.trim_start_matches([' ', '\t']);
            }
        }
        file.len() - rest.len()
    }
}
