//! Scheme with dice: the interpreter, the dice library and the notations, put together.

pub(crate) mod drive;
mod slips;

use std::sync::LazyLock;

use crate::base::error::{Error, Result, Span};
use crate::base::text::excerpt;
use crate::dice::table::Table;
use crate::dice::{self, natives};
use crate::notation::ast::Id;
use crate::notation::lower::{Forms, lower};
use crate::notation::{self, Dialect};
use crate::number::Number;
use crate::optimize::{self, Kernel};
use crate::scheme::builtins::{Language, Library};
use crate::scheme::extension::Extension;
use crate::scheme::ir::{Builtin, Ir, Program};
use crate::scheme::runtime::{Res, Runtime};
use crate::scheme::syntax::{Ident, Kind, Syntax};
use crate::scheme::word::Word;

macro_rules! games {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../stdlib/games/", $name, ".scm")))),*]
    };
}

/// Each game's name and source.
pub(crate) const GAMES: &[(&str, &str)] = games!(
    "blades" "cortex" "cthulhu" "dnd5e" "fate" "genesys" "ironsworn" "one-roll" "savage-worlds" "shadowrun"
    "vampire" "year-zero"
);

pub(crate) const ANYDICE_LIBRARY: &str = include_str!("../../stdlib/anydice.scm");

impl Extension for Table {
    type Kernel = Kernel;

    const LIBRARY: Library = Library {
        name: "lambdice dice",
        natives: natives::TABLES,
        sources: &dice::SOURCES,
        callers: "drop-if-enough fold-faces fold-faces-down keep-exactly together total-by",
        find_other: |name| {
            if name == "lambdice anydice" {
                return Some(ANYDICE_LIBRARY);
            }
            let game = name.strip_prefix("lambdice games ")?;
            GAMES.iter().find(|(own, _)| *own == game).map(|(_, source)| *source)
        },
    };

    /// Dice text cannot spell a hyphen, so there an underscore stands for one.
    fn spellings(name: &str) -> [String; 2] {
        [name.replace('_', "-"), name.replace('-', "_")]
    }

    fn expand(name: &str, operands: &[Syntax]) -> Option<Result<Syntax>> {
        literal_roll(name, operands)
    }

    fn vet(language: &Language, program: &mut Program) -> Vec<Error> {
        slips::guard(language, program)
    }

    fn optimize(language: &Language, program: &mut Program, may_pause: bool) {
        optimize::rewrite(language, program, may_pause);
    }

    #[inline(always)]
    fn run(kernel: &Kernel, rt: &mut Runtime<Table>, arguments: &[Word]) -> Res {
        kernel.run(rt, arguments)
    }

    fn fork(&self) -> Table {
        self.copy()
    }
}

pub(crate) fn language() -> &'static Language {
    static LANGUAGE: LazyLock<Language> = LazyLock::new(Table::language);
    &LANGUAGE
}

/// The standard names that lowering can write.
pub(crate) fn emitted_names() -> impl Iterator<Item = (&'static str, Builtin)> {
    notation::lower::NAMES.split_whitespace().map(|name| (name, language().known(name)))
}

/// Makes code give the total of a pool, and any other value as it is.
pub(crate) fn totalled(code: Ir) -> Ir {
    Ir::CallBuiltin(language().known("result"), vec![code], Span::NONE)
}

/// The script that loads a game.
pub(crate) fn import_game(name: &str) -> Result<String> {
    if GAMES.iter().any(|(game, _)| *game == name) {
        return Ok(format!("(import (lambdice games {name}))"));
    }
    let names: Vec<_> = GAMES.iter().map(|(game, _)| *game).collect();
    Err(Error::new(crate::ErrorKind::Unbound, format!("there is no game `{}`", excerpt(name)))
        .with_hint(format!("the games are {}", names.join(", "))))
}

/// Builds the expander's own syntax, which saves a roll the trip through `lexpr`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Direct {
    /// Tag the forms that a breakdown shows.
    pub recorded: bool,
    /// Leave out labels, for code that is never run with a record.
    pub unlabelled: bool,
    /// The span of every form, for a roll that is inside a script.
    pub everywhere: Option<Span>,
    /// Make variables plain names, for a roll that is the body of a procedure.
    pub in_procedure: bool,
}

impl Direct {
    fn form(&self, kind: Kind, span: Span) -> Syntax {
        Syntax::new(kind, self.everywhere.unwrap_or(span))
    }
}

/// The tag that a node's value is reported under.
pub(crate) fn tag(node: Id) -> u16 {
    node + 1
}

impl Forms for Direct {
    type Form = Syntax;

    fn number(&self, n: &Number) -> Syntax {
        Kind::Number(n.clone()).into()
    }

    fn no(&self) -> Syntax {
        Kind::Bool(false).into()
    }

    fn string(&self, text: &str) -> Syntax {
        Kind::String(text.into()).into()
    }

    fn builtin(&self, name: &'static str) -> Syntax {
        Syntax::builtin(name)
    }

    fn defined(&self, name: &str, span: Span) -> Syntax {
        self.form(Kind::Ident(Ident::Defined(name.into())), span)
    }

    fn variable(&self, name: &str, span: Span) -> Syntax {
        self.form(Kind::Ident(Ident::Variable(name.into())), span)
    }

    fn list(&self, items: impl IntoIterator<Item = Syntax>, span: Span) -> Syntax {
        self.form(Kind::List(items.into_iter().collect()), span)
    }

    fn watched(&self, form: Syntax, node: Id) -> Syntax {
        if self.recorded { Syntax { tag: tag(node), ..form } } else { form }
    }

    fn marks_dice(&self) -> bool {
        self.recorded
    }

    fn keeps_labels(&self) -> bool {
        !self.unlabelled
    }

    fn answers_queries(&self) -> bool {
        self.in_procedure
    }
}

fn lower_at(text: &str, dialect: &str, span: Span) -> Result<Syntax> {
    let lowered = dialect.parse().and_then(|dialect: Dialect| {
        let ast = notation::parse(text, dialect, false)?;
        lower(&ast, &Direct { everywhere: Some(span), ..Direct::default() }, false)
    });
    lowered.map_err(|error| {
        let message = format!("in the roll \"{}\": {}", excerpt(text), error.message());
        error.with_message(message).moved(span)
    })
}

/// The code for a roll whose text a running script has made.
pub(crate) fn lower_string(text: &str, dialect: &str) -> Result<Syntax> {
    lower_at(text, dialect, Span::NONE)
}

/// Compiles `(roll "…")` in place, where the text and the dialect are written out.
fn literal_roll(name: &str, operands: &[Syntax]) -> Option<Result<Syntax>> {
    let ("roll", [Syntax { kind: Kind::String(text), span, .. }, rest @ ..]) = (name, operands)
    else {
        return None;
    };
    let dialect = match rest {
        [] => "d20",
        [quoted] => match quoted.items()? {
            [quote, dialect] if quote.name() == Some("quote") => dialect.name()?,
            _ => return None,
        },
        _ => return None,
    };
    Some(lower_at(text, dialect, *span))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheme::builtins::Meaning;
    use crate::scheme::compile::stdlib_procedure;

    #[test]
    fn every_name_that_lowering_emits_is_public() {
        for name in crate::notation::lower::NAMES.split_whitespace() {
            assert!(language().find_public(name).is_some(), "{name}");
        }
    }

    #[test]
    fn the_stdlib_compiles_and_names_only_itself() {
        let mut seen = std::collections::HashSet::new();
        for name in language().names() {
            assert!(seen.insert(name), "{name} is defined twice");
            let builtin = language().known(name);
            if let Meaning::Procedure(..) = language().meaning(builtin) {
                let unit = stdlib_procedure(builtin, language())
                    .unwrap_or_else(|error| panic!("{name}: {error}"));
                assert!(
                    !unit
                        .links
                        .iter()
                        .any(|(_, link)| matches!(link, crate::scheme::code::Link::Cell(_))),
                    "{name}: {:?}",
                    unit.links
                );
            }
        }
    }
}
