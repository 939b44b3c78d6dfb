//! Dice text as the expander's syntax, for a roll by itself and for `(roll "…")` in a script.

use super::declarations::Declarations;
use super::tables::Tables;
use crate::base::error::{Error, Result};
use crate::base::text::excerpt;
use crate::notation::ast::{self, Ast, Id};
use crate::notation::game_commands::{GameCommands, Scripts};
use crate::notation::lower::{Direct, lower};
use crate::notation::{self, Dialect};
use crate::scheme::builtins::TextCall;
use crate::scheme::scope::{Binding, Scopes};
use crate::scheme::signature::{Callee, Signature};
use crate::scheme::syntax::{Kind, Syntax};

/// Dice text cannot spell a hyphen, so there an underscore stands for one.
pub(super) fn spellings(name: &str) -> [String; 2] {
    [name.replace('_', "-"), name.replace('-', "_")]
}

/// Whether what a name is bound to can be called or, if it is not `called`, is a variable.
fn suits(scopes: &Scopes, binding: Option<&Binding>, called: bool) -> bool {
    binding.is_some_and(|binding| called || scopes.signature(binding).is_none())
}

impl Scripts for Scopes {
    #[inline]
    fn commands(&self) -> Option<&GameCommands> {
        self.declared().and_then(Declarations::commands)
    }

    fn defines(&self, name: &str, called: bool) -> bool {
        suits(self, self.get(0).own(name, spellings), called)
    }

    fn has_tables(&self) -> bool {
        Tables::of(self).iter().next().is_some()
    }
}

impl Scripts for TextCall<'_> {
    fn commands(&self) -> Option<&GameCommands> {
        self.scopes.commands()
    }

    fn defines(&self, name: &str, called: bool) -> bool {
        suits(self.scopes, (self.binding)(name).as_ref(), called)
    }

    fn has_tables(&self) -> bool {
        self.scopes.has_tables()
    }
}

/// What dice text means by a name.
pub(crate) fn binding(scopes: &Scopes, name: &str) -> Option<Binding> {
    scopes.get(0).own(name, spellings).cloned()
}

/// An error for each call in a roll whose arguments do not fit its function, among `all` or else among those that have or may have options.
pub(crate) fn misfits<'a>(
    ast: &'a Ast,
    binding: impl Fn(&str) -> Option<Binding> + 'a,
    scopes: &'a Scopes,
    all: bool,
) -> impl Iterator<Item = Error> + 'a {
    let option = |&id: &Id| {
        if let ast::Kind::Option(name, _) = &ast[id].kind { Some(&**name) } else { None }
    };
    ast.nodes.iter().filter_map(move |node| {
        let ast::Kind::Call(name, arguments) = &node.kind else { return None };
        let named: Vec<&str> = arguments.iter().filter_map(option).collect();
        let binding = ast.rules().meaning.is_users(name).then(|| binding(name))??;
        let is_checked =
            |own: &&Signature| all || own.callee == Callee::ByName || !named.is_empty();
        let signature = scopes.signature(&binding).filter(is_checked)?;
        let misfit = signature.misfit(name, arguments.len() - named.len(), &named)?;
        Some(Error::value(misfit).at(node.span))
    })
}

/// Compiles a roll in place, where its text and its dialect are written out.
pub(super) fn literal_roll(call: &TextCall<'_>) -> Option<Result<Syntax>> {
    let [Syntax { kind: Kind::String(text), span, .. }, rest @ ..] = call.operands else {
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
    let lowered = dialect.parse().and_then(|dialect: Dialect| {
        let ast = notation::parse(text, dialect, Some(call))?;
        misfits(&ast, call.binding, call.scopes, false).next().map_or(Ok(()), Err)?;
        lower(&ast, &Direct { everywhere: Some(*span), ..Direct::default() }, false)
    });
    Some(lowered.map_err(|error| {
        let message = format!("in the roll \"{}\": {}", excerpt(text), error.message());
        error.with_message(message).moved(*span)
    }))
}
