//! How a roll stands in the message that it is part of.

use super::{Origin, Roll};
use crate::base::error::Span;

/// The most bytes in a caption.
const CAPTION: usize = 40;

impl Roll {
    /// Its text as its message has it, before any variables and answers were put in.
    pub(crate) fn text_as_given(&self) -> Option<&str> {
        let Origin { source, start, spliced } = self.0.origin.as_ref()?;
        source
            .text
            .get(spliced.as_ref()?.given(Span::new(*start, start + self.text().len())).range())
    }

    /// What its message calls it: the key of `{{attack=[[…]]}}`, or the words of `Damage: [[…]]`.
    pub(crate) fn caption(&self) -> Option<&str> {
        let Origin { source, start, spliced } = self.0.origin.as_ref()?;
        let text = spliced.as_ref().map_or(&*source.text, |own| &own.text);
        let before =
            text.get(..*start)?.trim_end().strip_suffix("[[")?.trim_end_matches([' ', '*']);
        let words =
            before.strip_suffix(['=', ':'])?.rsplit(['{', '}', ']', '\n', '|', '=']).next()?;
        let words = words.trim_matches(|c: char| !c.is_alphanumeric());
        Some(words).filter(|own| (1..=CAPTION).contains(&own.len()))
    }
}
