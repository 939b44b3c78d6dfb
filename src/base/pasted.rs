//! Text as people paste it, made plain, with a way back to the text as given.

use std::borrow::Cow;
use std::ops::Range;

use crate::base::error::Span;

pub(crate) struct Plain<'a> {
    pub given: &'a str,
    pub text: Cow<'a, str>,
    /// For each byte of `text` and its end, the offset in `given`. Empty if the two are the same.
    offsets: Vec<usize>,
}

pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// What a character stands for; an invisible one stands for nothing.
fn plain(c: char) -> Option<char> {
    match c {
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0),
        '−' | '\u{2010}'..='\u{2014}' => Some('-'),
        '×' => Some('*'),
        '÷' => Some('/'),
        '“' | '”' | '„' => Some('"'),
        '‘' | '’' => Some('\''),
        c if is_invisible(c) => None,
        c if c.is_whitespace() && !c.is_ascii() => Some(' '),
        c => Some(c),
    }
}

impl<'a> Plain<'a> {
    pub fn new(given: &'a str) -> Plain<'a> {
        if given.is_ascii() {
            return Plain { given, text: Cow::Borrowed(given), offsets: Vec::new() };
        }
        let (mut text, mut offsets) = (String::new(), Vec::new());
        for (at, c) in given.char_indices() {
            text.extend(plain(c));
            offsets.resize(text.len(), at);
        }
        offsets.push(given.len());
        Plain { given, text: Cow::Owned(text), offsets }
    }

    /// Where a range of the plain text is in the text as given.
    #[inline]
    pub fn span(&self, range: Range<usize>) -> Span {
        if self.offsets.is_empty() {
            range.into()
        } else {
            Span::new(self.offsets[range.start], self.offsets[range.end])
        }
    }

    /// Where an offset of the text as given is in the plain text.
    pub fn offset(&self, given: usize) -> usize {
        if self.offsets.is_empty() { given } else { self.offsets.partition_point(|&at| at < given) }
    }

    /// A range of the plain text as it was given, for what is kept as text.
    pub fn verbatim(&self, range: Range<usize>) -> &'a str {
        &self.given[self.span(range).range()]
    }
}
