//! Everything that a dialect must state. No rule has a default, so a dialect that leaves one out does not compile.

use lalrpop_util::ParseError;

use super::ast::{Ast, Id};
use super::lex::Lexer;
use super::lex::lexicon::Lexicon;
use super::lowering::meaning::Meaning;
use super::splice::References;
use super::token::Token;
use super::tree::Tree;
use crate::base::error::Error;

pub(super) type Parsed = Result<Id, ParseError<usize, Token, Error>>;

pub(crate) struct Rules {
    pub lexicon: Lexicon,
    pub(super) grammar: fn(&mut Tree<'_>, &mut Lexer<'_>) -> Parsed,
    pub meaning: Meaning,
    /// How variables are written, if they are spliced in as text before parsing.
    pub references: Option<References>,
    /// The marks that are part of a variable's name, unless only the bare name has a value.
    pub name_marks: &'static [char],
    /// A warning for each place in a roll and its text that may not mean what its author thinks.
    pub surprises: fn(&Ast, &str) -> Vec<Error>,
    /// How it writes a power.
    pub power: &'static str,
    /// Its modifiers that keep the highest dice and the lowest.
    pub keeps: [&'static str; 2],
    pub chat: Chat,
}

impl Rules {
    /// Whether it has queries, templates and variables in words.
    pub fn has_macros(&self) -> bool {
        self.references.as_ref().is_some_and(|own| own.has_macros)
    }
}

/// What a dialect's own chat has beyond `/r`, `/w` and `[[…]]`.
pub(crate) struct Chat {
    /// Whether a whisper goes on to the end of its message.
    pub whispers_go_on: bool,
    /// Whether a whisper is to a list of names in brackets, or else to one name in quotes.
    pub lists_names: bool,
    /// Whether `[[…]]` may have a `{label}` after it, and may hold a game system's words and no roll.
    pub has_enrichers: bool,
}

impl Chat {
    pub const PLAIN: Chat =
        Chat { whispers_go_on: false, lists_names: false, has_enrichers: false };
}
