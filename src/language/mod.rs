//! Scheme with dice: the interpreter, the dice library and the notations, put together.

pub(crate) mod declarations;
pub(crate) mod dice_text;
pub(crate) mod drive;
pub(crate) mod games;
pub(crate) mod help;
mod slips;
pub(crate) mod tables;

use std::sync::LazyLock;

use crate::base::error::{Error, Result, Span};
use crate::dice::table::Table;
use crate::dice::{self, natives};
use crate::notation;
use crate::optimize::{self, Kernel};
use crate::scheme::builtins::{Code, Declaration, Deferred, Language, Library, TextCall};
use crate::scheme::extension::Extension;
use crate::scheme::ir::{Builtin, Ir, Program};
use crate::scheme::runtime::{Res, Runtime};
use crate::scheme::scope::Scopes;
use crate::scheme::syntax::Syntax;
use crate::scheme::word::Word;

pub(crate) const ANYDICE_LIBRARY: &str = include_str!("../../stdlib/anydice.scm");

impl Extension for Table {
    type Kernel = Kernel;

    const LIBRARY: Library = Library {
        name: "lambdice dice",
        natives: natives::TABLES,
        sources: &dice::SOURCES,
        callers: "drop-if-enough fold-faces fold-faces-down keep-exactly together total-by",
        lent: &["table", "amount-of"],
        find_other: |name| {
            if name == "lambdice anydice" {
                return Some(ANYDICE_LIBRARY);
            }
            let game = name.strip_prefix("lambdice games ")?;
            games::GAMES.iter().find(|(own, _)| *own == game).map(|(_, source)| *source)
        },
    };

    fn spellings(name: &str) -> [String; 2] {
        dice_text::spellings(name)
    }

    fn expand(call: &TextCall<'_>) -> Option<Result<Syntax>> {
        match call.name {
            "roll" | "%roll-text" => dice_text::literal_roll(call),
            "%run-command" => Some(declarations::command_call(call)),
            _ => None,
        }
    }

    fn declare(declaration: &Declaration<'_>, scopes: &mut Scopes) -> Result<Syntax> {
        declarations::declare(declaration, scopes)
    }

    fn deferred(key: &str, scopes: &Scopes) -> Result<Deferred> {
        tables::deferred(key, scopes)
    }

    fn vet(language: &Language, program: &mut Program) -> Vec<Error> {
        slips::guard(language, program)
    }

    fn optimize(language: &Language, program: &mut Program, code: Code) {
        optimize::rewrite(language, program, code);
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
