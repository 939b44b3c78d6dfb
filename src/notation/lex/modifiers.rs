//! The token sets for what follows dice, one for each dialect.
//!
//! In `4d6kh3` the `kh` is a modifier, and in `2+kh3` it starts a name. So these
//! sets are tried only where a modifier could attach.

use logos::Logos;

use crate::notation::Dialect;
use crate::notation::ast::{Pick, Verb};

/// What may come between a modifier's word and its number, and whether the number must be there.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Number,
    MaybeNumber,
    Selector,
    MaybeSelector,
}

#[derive(Clone, Copy)]
struct Word(Verb, Pick, Takes);

use Pick::{Above, AtLeast, AtMost, Below, Equal, Highest, Lowest};

#[derive(Logos)]
enum D20 {
    #[regex("(?i-u)k", |_| Word(Verb::Keep, Equal, Takes::Selector))]
    #[regex("(?i-u)kh", |_| Word(Verb::Keep, Highest, Takes::MaybeNumber))]
    #[regex("(?i-u)kl", |_| Word(Verb::Keep, Lowest, Takes::MaybeNumber))]
    #[regex("(?i-u)p", |_| Word(Verb::Drop, Equal, Takes::Selector))]
    #[regex("(?i-u)ph", |_| Word(Verb::Drop, Highest, Takes::MaybeNumber))]
    #[regex("(?i-u)pl", |_| Word(Verb::Drop, Lowest, Takes::MaybeNumber))]
    #[regex("(?i-u)rr", |_| Word(Verb::Reroll, Equal, Takes::Selector))]
    #[regex("(?i-u)ro", |_| Word(Verb::RerollOnce, Equal, Takes::Selector))]
    #[regex("(?i-u)ra", |_| Word(Verb::ExplodeOnce, Equal, Takes::Selector))]
    #[regex("(?i-u)e", |_| Word(Verb::Explode, Equal, Takes::MaybeSelector))]
    #[regex("(?i-u)mi", |_| Word(Verb::Minimum, Equal, Takes::Number))]
    #[regex("(?i-u)ma", |_| Word(Verb::Maximum, Equal, Takes::Number))]
    Word(Word),
}

#[derive(Logos)]
enum D20Selector {
    #[regex("[hH]", |_| Highest)]
    #[regex("[lL]", |_| Lowest)]
    #[token(">", |_| Above)]
    #[token("<", |_| Below)]
    #[token(">=", |_| AtLeast)]
    #[token("<=", |_| AtMost)]
    Pick(Pick),
}

#[derive(Logos)]
enum Pcgen {
    #[token("/", |_| Word(Verb::Keep, Highest, Takes::Number))]
    #[token("\\", |_| Word(Verb::Keep, Lowest, Takes::Number))]
    #[token("|", |_| Word(Verb::KeepPlaces, Equal, Takes::Number))]
    #[token("m", |_| Word(Verb::Reroll, Below, Takes::Number))]
    #[token("M", |_| Word(Verb::Reroll, Above, Takes::Number))]
    Word(Word),
}

#[derive(Logos)]
enum Isometry {
    #[token(">", |_| Word(Verb::Keep, Highest, Takes::Number))]
    #[token("<", |_| Word(Verb::Keep, Lowest, Takes::Number))]
    Word(Word),
}

#[derive(Logos)]
enum Roll20 {
    #[token("!", |_| Word(Verb::Explode, Equal, Takes::MaybeSelector))]
    #[token("!!", |_| Word(Verb::Compound, Equal, Takes::MaybeSelector))]
    #[regex("![pP]", |_| Word(Verb::Penetrate, Equal, Takes::MaybeSelector))]
    #[regex("(?i-u)r", |_| Word(Verb::Reroll, Equal, Takes::MaybeSelector))]
    #[regex("(?i-u)ro", |_| Word(Verb::RerollOnce, Equal, Takes::MaybeSelector))]
    #[regex("(?i-u)k", |_| Word(Verb::Keep, Highest, Takes::Number))]
    #[regex("(?i-u)kh", |_| Word(Verb::Keep, Highest, Takes::MaybeNumber))]
    #[regex("(?i-u)kl", |_| Word(Verb::Keep, Lowest, Takes::MaybeNumber))]
    #[regex("(?i-u)d", |_| Word(Verb::Drop, Lowest, Takes::Number))]
    #[regex("(?i-u)dl", |_| Word(Verb::Drop, Lowest, Takes::MaybeNumber))]
    #[regex("(?i-u)dh", |_| Word(Verb::Drop, Highest, Takes::MaybeNumber))]
    #[regex(">=?", |_| Word(Verb::Success, AtLeast, Takes::Number))]
    #[regex("<=?", |_| Word(Verb::Success, AtMost, Takes::Number))]
    #[token("=", |_| Word(Verb::Success, Equal, Takes::Number))]
    #[regex("(?i-u)f", |_| Word(Verb::Failure, Equal, Takes::Selector))]
    #[regex("(?i-u)cs", |_| Word(Verb::Crit, Equal, Takes::Selector))]
    #[regex("(?i-u)cf", |_| Word(Verb::Fumble, Equal, Takes::Selector))]
    #[regex("(?i-u)sa?", |_| Word(Verb::SortUp, Equal, Takes::Nothing))]
    #[regex("(?i-u)sd", |_| Word(Verb::SortDown, Equal, Takes::Nothing))]
    Word(Word),
}

#[derive(Logos)]
enum ComparePoint {
    #[regex(">=?", |_| AtLeast)]
    #[regex("<=?", |_| AtMost)]
    #[token("=", |_| Equal)]
    Pick(Pick),
}

/// The token that `text` starts with, and its length.
pub(super) fn first<'a, T: Logos<'a, Source = str, Extras = ()>>(
    text: &'a str,
) -> Option<(T, usize)> {
    let mut lexer = T::lexer(text);
    Some((lexer.next()?.ok()?, lexer.span().end))
}

/// A modifier that has been read up to its number.
pub(super) struct Found {
    pub verb: Verb,
    pub pick: Pick,
    pub length: usize,
    pub has_number: bool,
    pub needs_number: bool,
}

/// The modifier that `text` starts with.
pub(super) fn read(dialect: Dialect, text: &str) -> Option<Found> {
    let (Word(verb, mut pick, takes), mut length) = match dialect {
        Dialect::Pcgen => first(text).map(|(Pcgen::Word(word), length)| (word, length)),
        Dialect::Isometry => first(text).map(|(Isometry::Word(word), length)| (word, length)),
        Dialect::Roll20 => first(text).map(|(Roll20::Word(word), length)| (word, length)),
        _ => first(text).map(|(D20::Word(word), length)| (word, length)),
    }?;
    let selector = match takes {
        Takes::Selector | Takes::MaybeSelector if dialect == Dialect::Roll20 => {
            first(&text[length..]).map(|(ComparePoint::Pick(pick), more)| (pick, more))
        }
        Takes::Selector | Takes::MaybeSelector => {
            first(&text[length..]).map(|(D20Selector::Pick(pick), more)| (pick, more))
        }
        _ => None,
    };
    if let Some((selected, more)) = selector {
        (pick, length) = (selected, length + more);
    }
    let needs_number = selector.is_some() || matches!(takes, Takes::Number | Takes::Selector);
    let rest = &text[length..];
    // A face can be negative. Where the number may be left out, a minus subtracts.
    let signed = needs_number
        && !matches!(pick, Highest | Lowest)
        && matches!(dialect, Dialect::D20 | Dialect::Roll20);
    let digits = rest.strip_prefix('-').filter(|_| signed).unwrap_or(rest);
    let computed = match dialect {
        Dialect::Roll20 => ["(", "[[", "@{", "?{"].iter().any(|open| rest.starts_with(open)),
        Dialect::Isometry => rest.starts_with('('),
        _ => false,
    };
    let has_number =
        takes != Takes::Nothing && (computed || digits.starts_with(|c: char| c.is_ascii_digit()));
    Some(Found { verb, pick, length, has_number, needs_number })
}

/// Whether the `word` bytes that `text` starts with are nothing but modifiers.
pub(super) fn fill(dialect: Dialect, text: &str, word: usize) -> bool {
    let mut at = 0;
    while at < word {
        if dialect == Dialect::Pcgen && bound(&text[at..]) {
            at += 1;
        } else {
            match read(dialect, &text[at..]) {
                Some(found) if found.has_number || !found.needs_number => at += found.length,
                _ => return false,
            }
        }
        at += text[at..].bytes().take_while(u8::is_ascii_digit).count();
    }
    true
}

/// Whether `text` starts with PCGen's `t10` or `T20`.
pub(super) fn bound(text: &str) -> bool {
    matches!(text.as_bytes(), [b't' | b'T', b'0'..=b'9', ..] | [b't' | b'T', b'-', b'0'..=b'9', ..])
}
