//! The built-in games, and the hint that one of them has what a text lacks.

use std::sync::OnceLock;

use super::declarations::Declarations;
use crate::base::error::{Error, ErrorKind, Remedy, Result};
use crate::base::text::excerpt;
use crate::notation::ast::{Kind, Node};
use crate::notation::{self, Dialect};
use crate::scheme::builtins::Language;
use crate::scheme::expand::{self, Options};
use crate::scheme::reader::read_all;
use crate::scheme::scope::Scopes;

/// The longest roll that is read again to look for a game's command.
const TEXT_BYTES: usize = 200;

macro_rules! games {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../stdlib/games/", $name, ".scm")))),*]
    };
}

/// Each game's name and source.
pub(crate) const GAMES: &[(&str, &str)] = games!(
    "blades" "chronicles" "cortex" "cthulhu" "daggerheart" "dnd5e" "fate" "genesys" "gurps" "ironsworn" "l5r"
    "one-roll" "pf2e" "savage-worlds" "shadowrun" "vampire" "wargame" "year-zero"
);

/// The script that loads a game.
pub(crate) fn import_game(name: &str) -> Result<String> {
    if GAMES.iter().any(|(game, _)| *game == name) {
        return Ok(format!("(import (lambdice games {name}))"));
    }
    let names: Vec<_> = GAMES.iter().map(|(game, _)| *game).collect();
    Err(Error::new(ErrorKind::Unbound, format!("there is no game `{}`", excerpt(name)))
        .with_hint(format!("the games are {}", names.join(", "))))
}

/// What names would mean with every game loaded.
fn with_all(language: &'static Language) -> &'static Scopes {
    static ALL: OnceLock<Scopes> = OnceLock::new();
    ALL.get_or_init(|| {
        let imports: String = GAMES.iter().filter_map(|(name, _)| import_game(name).ok()).collect();
        let options = Options { optimize: false, ..Options::new(language) };
        let expansion = read_all(&imports)
            .and_then(|forms| expand::program(&forms, &Scopes::default(), options));
        expansion.map(|expansion| expansion.scopes).unwrap_or_default()
    })
}

fn pointing_to(game: &'static str, what: &str, error: Error) -> Error {
    error
        .without_remedies()
        .with_hint(format!("the game {game} has {what}"))
        .with_remedy(Remedy::Game(game))
}

/// Names the game that defines a function which is not defined.
pub(crate) fn suggest_for_function(error: Error, language: &'static Language) -> Error {
    let Some(name) = error.unbound_name().map(|name| name.replace('_', "-")) else { return error };
    let exports = |&&(game, source): &&(&str, &str)| {
        let library = || {
            let all = with_all(language);
            all.find_library(&format!("lambdice games {game}")).map(|table| all.get(table))
        };
        source.contains(&name)
            && library().is_some_and(|own| own.exports.iter().any(|(own, _)| **own == *name))
    };
    match GAMES.iter().find(exports) {
        Some((game, _)) => pointing_to(game, "a function of that name", error),
        None => error,
    }
}

/// Names the game that has a command which the faulty part of a roll would be.
pub(crate) fn suggest_for_command(
    error: Error,
    text: &str,
    dialect: Dialect,
    language: &'static Language,
) -> Error {
    let found = || {
        let fault = error
            .span()
            .filter(|_| text.len() <= TEXT_BYTES && notation::has_game_commands(dialect))?
            .start;
        let all = with_all(language);
        let (ast, declared) =
            (notation::parse(text, dialect, Some(all)).ok()?, all.declared::<Declarations>()?);
        let is_at_fault = |node: &&Node| match error.kind() {
            ErrorKind::Unbound => node.span.range().start == fault,
            _ => node.span.range().contains(&fault),
        };
        ast.nodes.iter().filter(is_at_fault).find_map(|node| {
            let Kind::Call(name, _) = &node.kind else { return None };
            let template = notation::game_commands::template_of(name)?;
            let (_, command) = declared.all_commands().find(|(own, _)| *own == template)?;
            let owns =
                |game: &str| command.owner.as_deref() == Some(&format!("(lambdice games {game})"));
            Some((GAMES.iter().find(|(game, _)| owns(game))?.0, template.to_owned()))
        })
    };
    match found() {
        Some((game, template)) => pointing_to(game, &format!("the command {template}"), error),
        None => error,
    }
}
