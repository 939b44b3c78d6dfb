//! What a dialect tells the lexer.

use std::ops::Range;

use logos::Logos;

use crate::base::error::{Error, ErrorKind, Result, Span};
use crate::notation::ast::{Op, Pick, Verb};
use crate::notation::audience::Audience;
use crate::notation::token::{Bracket, Token};

/// A dialect's words and punctuation.
pub(crate) struct Lexicon {
    pub name: &'static str,
    /// Refuses a text before any of it is read.
    pub check: fn(&str) -> Result<()>,
    /// The words that may follow a `/` before the roll, and who may then see it.
    pub commands: &'static [(&'static str, Audience)],
    /// The words that may stand in `&{…}` anywhere, and change nothing.
    pub options: &'static [&'static str],
    /// The modifier that a text starts with, and its length.
    pub modifier: fn(&str) -> Option<(Word, usize)>,
    /// What may come between a modifier and its number, and its length.
    pub selector: fn(&str) -> Option<(Pick, usize)>,
    /// Whether two modifiers can differ by their case alone.
    pub keeps_case: bool,
    /// Whether a modifier's number may have a minus.
    pub negative_faces: bool,
    /// How a modifier's number starts if it is computed.
    pub amount_openers: &'static [&'static str],
    /// How a term starts that could not be the start of a comment.
    pub term_openers: &'static [&'static str],
    /// The punctuation that a text starts with, given whether an operand has just ended.
    pub punctuation: fn(&str, bool) -> Option<Mark>,
    pub comment_marks: &'static [u8],
    /// Whether `#name` in the place of a term is a macro.
    pub macros: bool,
    /// Whether a word can be a variable or a function.
    pub names: bool,
    /// Whether a term can be a command that a script defines.
    pub game_commands: bool,
    /// Whether `dc` is a coin.
    pub coins: bool,
    /// Whether `1e3` is a number.
    pub exponents: bool,
    /// Whether a `/` after dice is a modifier.
    pub slash_keeps: bool,
    pub hints: Hints,
}

/// What errors advise.
pub(crate) struct Hints {
    /// A summary of the modifiers.
    pub modifiers: &'static str,
    /// Whether `>` compares two numbers, and if not what to write instead.
    pub compares: bool,
    pub counting: Option<&'static str>,
    /// The selector for the -1 of a Fate die.
    pub minus_one: &'static str,
    /// For characters that start no token.
    pub strays: &'static [(&'static str, &'static str)],
}

impl Hints {
    pub fn for_stray(&self, c: char) -> Option<&'static str> {
        let own = self.strays.iter().find(|(strays, _)| strays.contains(c));
        own.map(|&(_, hint)| hint).or("!|\\".contains(c).then_some(self.modifiers))
    }
}

/// What may come between a modifier's word and its number, and whether the number must be there.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Takes {
    Nothing,
    Number,
    MaybeNumber,
    Selector,
    MaybeSelector,
    /// As `MaybeSelector`, or two numbers with a selector between them.
    CapAndSelector,
}

#[derive(Clone, Copy)]
pub(crate) struct Word(pub Verb, pub Pick, pub Takes);

/// Punctuation that only some dialects have. Each number is a length.
pub(crate) enum Mark {
    Token(Token, usize),
    /// A term that holds a name, and where in it that is.
    Named(fn(Span) -> Token, Range<usize>, usize),
    Bound(Op),
    Open(Bracket, usize),
    Close(Bracket, usize),
    Quote,
    Refused(Error, usize),
}

impl Mark {
    pub fn refused(message: impl Into<String>, length: usize) -> Mark {
        Mark::Refused(Error::new(ErrorKind::Syntax, message), length)
    }

    /// The `[label]` that a text starts with.
    pub fn label(text: &str) -> Mark {
        match text.find([']', '\n']).filter(|&end| text[end..].starts_with(']')) {
            Some(end) => Mark::Token(Token::Label, end + 1),
            None => Mark::refused("this `[` is never closed", 1),
        }
    }
}

/// The token that `text` starts with, and its length.
pub(crate) fn first<'a, T: Logos<'a, Source = str, Extras = ()>>(
    text: &'a str,
) -> Option<(T, usize)> {
    let mut lexer = T::lexer(text);
    Some((lexer.next()?.ok()?, lexer.span().end))
}
