//! Hints for a name that is not defined.

use super::Engine;
use super::sheet::Held;
use crate::base::error::{Error, ErrorKind, Remedy};
use crate::base::sorting::Arrange;
use crate::base::text::{listed, nearest};
use crate::language::declarations::Declarations;
use crate::language::games;
use crate::notation::has_game_commands;
use crate::notation::names::Names;
use crate::scheme::builtins::Meaning;
use crate::scheme::variables::Need;

/// Names that people try, and what to write in their place in Scheme and in dice text.
const ELSEWHERE: [(&str, &str, &str); 7] = [
    (
        "keep-highest keep-high best",
        "write (keep-top 3 pool)",
        "write kh after the dice, as in 4d6kh3",
    ),
    (
        "keep-lowest keep-low worst",
        "write (keep-bottom 1 pool)",
        "write kl after the dice, as in 2d20kl1",
    ),
    ("drop-highest drop-high", "write (drop-top 1 pool)", "keep the others, as in 4d6kl3"),
    ("drop-lowest drop-low", "write (drop-bottom 1 pool)", "keep the others, as in 4d6kh3"),
    (
        "sum",
        "(total x) adds up a pool or a list",
        "dice are added up as they are, so write 3d6 or 1d6 + 1d8",
    ),
    (
        "random rand random-integer randint",
        "roll a die, so that its odds can be solved: (total (roll 1 6)) gives 1 to 6",
        "roll a die: 1d6 gives 1 to 6",
    ),
    (
        "d die dice",
        "write (roll 3 6) for 3d6, and (total (roll 3 6)) for its sum",
        "write 3d6, or (n)d6 with a variable",
    ),
];

/// The letters that a text opens with, after any digits, in lower case.
fn letters(text: &str) -> String {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit()).chars();
    rest.take_while(|c| c.is_alphabetic() || *c == '_').flat_map(char::to_lowercase).collect()
}

/// Whether an error is in Scheme and not in dice text.
fn is_in_scheme(error: &Error) -> bool {
    error.span().zip(error.text()).is_none_or(|(span, text)| {
        text.trim_start().starts_with(['(', ';'])
            || text.get(span).is_some_and(|own| own.starts_with('('))
    })
}

fn is_called(error: &Error) -> bool {
    error.span().zip(error.text()).is_some_and(|(span, text)| {
        text.get(..span.start).is_some_and(|before| before.ends_with('(') && is_in_scheme(error))
            || text.get(span).is_some_and(|own| own.contains('('))
    })
}

impl Engine {
    /// Says why a script cannot see a variable, if that holds dice text.
    fn explain_text(&self, error: Error) -> Error {
        let is_text = |name: &&str| matches!(self.held(name, Need::Any), Some(Held::Text(_)));
        let Some(name) = error.unbound_name().filter(is_text) else {
            return error;
        };
        let message = format!("`{name}` holds dice text, which a script or program cannot use");
        let hint = "give it a number and build the dice from that, or define them in the script";
        error.with_message(message).without_remedies().with_hint(hint)
    }

    /// Says what is wrong, if a script has used a standard name as a variable that the host has not given.
    pub(super) fn explain_standard_name(&self, error: Error) -> Error {
        let language = self.vm.language;
        let name = error.unbound_name().filter(|_| error.text().is_some());
        let Some(builtin) = name.and_then(|name| language.find_public(name)) else { return error };
        let name = language.name(builtin);
        let message = match language.meaning(builtin) {
            Meaning::Macro(..) => format!("`{name}` is syntax, not a value"),
            _ => format!("`{name}` is a standard procedure, not a variable"),
        };
        let hint = format!("for a variable of that name, write (define {name} …) first");
        error.with_message(message).with_hint(hint)
    }

    /// Shows how a loaded command is written, if dice text goes wrong in or just after a word that is like it.
    pub(super) fn suggest_command(&self, error: Error) -> Error {
        let is_relevant = has_game_commands(self.dialect())
            && error.kind().is_catchable()
            && error.file().is_none()
            && !is_in_scheme(&error);
        let (Some(span), Some(text), true) = (error.span(), error.text(), is_relevant) else {
            return error;
        };
        let (before, after) = text.split_at_checked(span.start).unwrap_or_default();
        // A result that is no number has gone wrong as a command only if something is added to it.
        let goes_on = text
            .get(span.end..)
            .is_some_and(|rest| rest.trim_start().starts_with(['+', '-', '*', '/']));
        let before = match error.kind() {
            ErrorKind::Value if !goes_on => return error,
            ErrorKind::Syntax => before.trim_end(),
            _ => before,
        };
        let start = before.trim_end_matches(char::is_alphanumeric).len();
        let word = letters(&[&before[start..], &text[before.len()..span.start], after].concat());
        let all = self.vm.scopes.declared().into_iter().flat_map(Declarations::all_commands);
        let is_like = |template: &&str| {
            let own = letters(&template.split(['{', '}']).step_by(2).collect::<Vec<_>>().join("0"));
            word == own || word.strip_suffix('d') == Some(&own)
        };
        let alike: Vec<_> = all.map(|(template, _)| template).filter(is_like).take(5).collect();
        if alike.is_empty() {
            return error;
        }
        let advice = format!(
            "write {} with no spaces, and in each hole a number or brackets, as in (6+2)",
            listed(&alike, "or")
        );
        let hint = error
            .hint()
            .filter(|_| error.kind() == ErrorKind::Value)
            .map(|hint| format!("{hint}; or "));
        // The word may well be a variable that has no value yet.
        error.with_hint(hint.unwrap_or_default() + &advice)
    }

    /// Says what to use for a function that other tools have, or which game defines it.
    fn suggest_function(&self, error: Error) -> Error {
        if let Some(name @ ("true" | "false")) =
            error.unbound_name().filter(|_| is_in_scheme(&error))
        {
            let hint = format!("Scheme writes that as #{}", &name[..1]);
            return error.with_hint(hint);
        }
        let Some(name) =
            error.unbound_name().filter(|_| is_called(&error) && error.hint().is_none())
        else {
            return error;
        };
        let name = name.replace('_', "-");
        match ELSEWHERE.iter().find(|(names, ..)| names.split(' ').any(|own| own == name)) {
            Some((_, scheme, _)) if is_in_scheme(&error) => error.with_hint(*scheme),
            Some((.., dice)) => error.with_hint(*dice),
            None => games::suggest_for_function(error, self.vm.language),
        }
    }

    /// As [`suggest_name`](Engine::suggest_name), for a roll or a program, to which the host could give a variable.
    pub(super) fn suggest_name_or_value(&self, error: Error) -> Error {
        let is_free = |name: &&str| {
            error.hint().is_none()
                && error.remedies().is_empty()
                && error.text().is_some()
                && is_in_scheme(&error)
                && !is_called(&error)
                && !matches!(*name, "true" | "false")
                && !name.starts_with(|c: char| c.is_ascii_digit())
                && self.held(name, Need::Any).is_none()
        };
        let remedy = error.unbound_name().filter(is_free).map(|own| Remedy::Variable(own.into()));
        remedy.into_iter().fold(self.suggest_name(error), Error::with_remedy)
    }

    /// Gives the error for an undefined name the nearest defined one as a hint.
    pub(super) fn suggest_name(&self, error: Error) -> Error {
        let error = self.suggest_function(self.explain_text(error));
        let Some(name) = error
            .unbound_name()
            .filter(|name| error.hint().is_none() && (3..64).contains(&name.len()))
        else {
            return error;
        };
        // In dice text a name has no hyphen in it, and the standard ones are out of reach.
        let in_scheme = is_in_scheme(&error);
        let is_plain = |own: &&str| own.len() < 80 && !own.contains(['\0', '%']);
        let own = || self.vm.scopes.get(0).names.keys().map(|name| &**name);
        let given = self.all().into_iter().map(|(name, _)| name);
        let standard = self.vm.language.names().filter(|_| in_scheme).map(|name| name as &str);
        let spelt = |name: &str| if in_scheme { name.to_owned() } else { name.replace('-', "_") };
        let known = own().chain(given).take(10_000).chain(standard).filter(is_plain);
        let known: Vec<String> = known.map(spelt).collect();
        let is_writable = |own: &String| {
            in_scheme || own.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
        };
        // A name such as `glitch?` cannot be written in dice text, so the hint then lists those that can.
        let usable = || {
            let usable = own().filter(is_plain).map(spelt).filter(is_writable);
            let mut usable: Vec<_> = usable.take(13).collect();
            usable.arrange_by(Ord::cmp);
            nearest(&spelt(name), known.iter().cloned())?;
            (1..13)
                .contains(&usable.len())
                .then(|| format!("dice text can use {}", usable.join(", ")))
        };
        let hint = nearest(&spelt(name), known.iter().filter(|own| is_writable(own)).cloned());
        hint.or_else(usable).into_iter().fold(error, Error::with_hint)
    }
}
