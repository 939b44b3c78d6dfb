//! Dice text to a tree, and the tree to S-expressions. Nothing here knows the VM.
//!
//! `read` splices in variables, and `parse` runs the shared lexer and a dialect's grammar.
//! `lowering` then makes Scheme, from which `sense` gets back to notation or to words. Only `dialects` knows one dialect from another.

mod advantage;
pub(crate) mod ast;
mod audience;
mod chat;
pub(crate) mod convert;
mod critical;
mod defences;
mod dialect;
mod dialects;
pub(crate) mod edit;
pub(crate) mod game_commands;
pub(crate) mod layout;
mod lex;
pub(crate) mod lower;
mod lowering;
pub(crate) mod marks;
pub(crate) mod names;
mod parse;
mod query;
pub(crate) mod read;
mod refusal;
pub(crate) mod repeats;
mod rules;
pub(crate) mod sense;
pub(crate) mod splice;
mod suggest;
mod token;
mod tree;
pub(crate) mod warnings;

use self::ast::Ast;
pub use self::ast::Fixed;
pub use self::audience::Audience;
pub use self::critical::CriticalRule;
pub use self::defences::Defences;
pub use self::dialect::Dialect;
pub(crate) use self::dialect::ReadOptions;
pub(crate) use self::dialects::rules;
pub use self::edit::Edit;
use self::game_commands::Scripts;
use self::names::{Lookup, Nobody, ROLL_ROOM};
pub use self::query::Query;
use self::read::Reader;
pub(crate) use self::suggest::suggest_dialect;
use crate::base::error::Result;

/// Reads a roll inside a script, where no variable holds text.
pub(crate) fn parse(text: &str, dialect: Dialect, scripts: Option<&dyn Scripts>) -> Result<Ast> {
    let options = ReadOptions { dialect, ..ReadOptions::default() };
    let mut reader = Reader::new(options, Lookup::new(&Nobody, ROLL_ROOM), scripts);
    if let Some(ast) = reader.quickly(text) {
        return Ok(ast);
    }
    reader.whole_defaults = true;
    Ok(reader.read(text)?.ast)
}

/// Whether a dialect reads the commands of games.
pub(crate) fn has_game_commands(dialect: Dialect) -> bool {
    dialects::rules(dialect, false).is_some_and(|rules| rules.lexicon.game_commands)
}
