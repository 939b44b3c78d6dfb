//! Hints for a name that is not defined.

use super::Engine;
use crate::base::error::Error;
use crate::base::text::nearest;
use crate::scheme::builtins::Meaning;

impl Engine {
    /// Says why a script cannot see a variable, if that holds dice text.
    fn explain_text(&self, error: Error) -> Error {
        let Some(name) = error.unbound_name().filter(|name| self.sheet.stored(name).is_some())
        else {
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

    /// Gives the error for an undefined name the nearest defined one as a hint.
    pub(super) fn suggest_name(&self, error: Error) -> Error {
        let error = self.explain_text(error);
        let Some(name) = error
            .unbound_name()
            .filter(|name| error.hint().is_none() && (3..64).contains(&name.len()))
        else {
            return error;
        };
        // In dice text a name has no parenthesis before it and no hyphen in it, and the standard ones are out of reach.
        let in_scheme = error.span().zip(error.text()).is_none_or(|(span, text)| {
            text.trim_start().starts_with(['(', ';'])
                || text.get(span).is_some_and(|own| own.starts_with('('))
        });

        let is_plain = |own: &&str| own.len() < 80 && !own.contains(['\0', '%']);
        let own = || self.vm.scopes.get(0).names.keys().map(|name| &**name);
        let given = self.vm.rt.variables.iter().map(|(name, _)| name).chain(self.sheet.names());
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
            usable.sort();
            nearest(&spelt(name), known.iter().cloned())?;
            (1..13)
                .contains(&usable.len())
                .then(|| format!("dice text can use {}", usable.join(", ")))
        };
        let hint = nearest(&spelt(name), known.iter().filter(|own| is_writable(own)).cloned());
        hint.or_else(usable).into_iter().fold(error, Error::with_hint)
    }
}
