//! What is particular to each dialect. This is the one place that tells them apart.
//!
//! A dialect of dice notation is a module with its [`Rules`], its parts of lowering and of writing, and a grammar.

mod d20;
mod foundry;
mod isometry;
mod pcgen;
mod roll20;

use super::ast::Ast;
use super::dialect::Dialect;
use super::lex::lexicon::Lexicon;
use super::lowering::meaning::View;
use super::lowering::{Forms, Lower};
use super::rules::Rules;
use super::sense::writer::Writing;

/// After a roll in any dialect, the modifiers of these are a mistake and no comment.
pub(super) static FAMILIAR: [&Lexicon; 3] =
    [&d20::RULES.lexicon, &pcgen::RULES.lexicon, &roll20::RULES.lexicon];

/// The rules of a dialect of dice notation. A language of programs has none.
#[inline]
pub(crate) fn rules(dialect: Dialect, markers: bool) -> Option<&'static Rules> {
    match dialect {
        Dialect::D20 => Some(&d20::RULES),
        Dialect::Pcgen => Some(&pcgen::RULES),
        Dialect::Isometry => Some(if markers { &isometry::WITH_MARKERS } else { &isometry::RULES }),
        Dialect::Roll20 => Some(&roll20::RULES),
        Dialect::Foundry => Some(&foundry::RULES),
        Dialect::Scheme | Dialect::AnyDice => None,
    }
}

pub(super) fn lowering<'a, F: Forms + 'a>(dialect: Dialect) -> Option<&'a dyn Lower<F>> {
    match dialect {
        Dialect::D20 | Dialect::Isometry => Some(&d20::InOrder),
        Dialect::Pcgen => Some(&pcgen::Pcgen),
        Dialect::Roll20 => Some(&roll20::Roll20),
        Dialect::Foundry => Some(&foundry::Foundry),
        Dialect::Scheme | Dialect::AnyDice => None,
    }
}

pub(super) fn writing(dialect: Dialect) -> Option<&'static Writing> {
    match dialect {
        Dialect::D20 => Some(&d20::writing::WRITING),
        Dialect::Pcgen => Some(&pcgen::writing::WRITING),
        Dialect::Isometry => Some(&isometry::writing::WRITING),
        Dialect::Roll20 => Some(&roll20::writing::WRITING),
        Dialect::Foundry => Some(&foundry::writing::WRITING),
        Dialect::Scheme | Dialect::AnyDice => None,
    }
}

impl Ast {
    /// The rules that it was read by. Only a dialect that has rules makes a tree.
    #[inline]
    pub(crate) fn rules(&self) -> &'static Rules {
        rules(self.dialect, self.markers).unwrap_or(&d20::RULES)
    }

    #[inline]
    pub(crate) fn view(&self) -> View<'_> {
        View { ast: self, meaning: &self.rules().meaning }
    }
}
