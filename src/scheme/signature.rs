//! What a definition says of how to call it: its parameters, and its help.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::syntax::{Kind, Syntax};
use crate::base::text::excerpt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Callee {
    Procedure,
    /// A procedure whose arguments may be given by name, and whose parameters may have defaults.
    ByName,
    Macro,
}

#[derive(Debug)]
pub(crate) struct Signature {
    pub callee: Callee,
    /// As written: each is a name, or a list of a name and its default.
    pub formals: Syntax,
    /// The string that its body opens with.
    pub help: Option<Arc<str>>,
    /// Greater for one that was defined later.
    pub number: u64,
}

/// Dice text writes `_` for `-`.
fn are_alike(a: &str, b: &str) -> bool {
    a.replace('_', "-") == b.replace('_', "-")
}

/// The message for a call with the wrong number of arguments.
pub(crate) fn wrong_count(
    name: Option<&str>,
    (least, most): (usize, usize),
    given: usize,
    parameters: &str,
) -> String {
    let wanted = match most {
        usize::MAX => format!("at least {least}"),
        _ if most == least => least.to_string(),
        _ => format!("{least} to {most}"),
    };
    let plural = if wanted.split(' ').next_back() == Some("1") { "" } else { "s" };
    let callee = name.map_or("this procedure".to_owned(), |name| format!("`{}`", excerpt(name)));
    let message = format!("{callee} takes {wanted} argument{plural}, and got {given}");
    if parameters.is_empty() { message } else { with_parameters(message, parameters) }
}

fn with_parameters(message: String, parameters: &str) -> String {
    format!("{message}; its parameters are {}", parameters.chars().take(200).collect::<String>())
}

impl Signature {
    /// `first` is the form that may be its help.
    pub fn new(callee: Callee, formals: &Syntax, first: Option<&Syntax>) -> Signature {
        let help = match first.map(|form| &form.kind) {
            Some(Kind::String(help)) => Some(help.clone()),
            _ => None,
        };
        static MADE: AtomicU64 = AtomicU64::new(0);
        Signature {
            callee,
            formals: formals.clone(),
            help,
            number: MADE.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// The name of each parameter but any that takes the rest, and its default if it has one.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, Option<&Syntax>)> {
        self.formals.items_and_tail().0.iter().filter_map(|formal| match formal.items() {
            Some([name, default]) => Some((name.name()?, Some(default))),
            _ => Some((formal.name()?, None)),
        })
    }

    /// The parameter that takes the remaining arguments.
    pub fn rest(&self) -> Option<&str> {
        self.formals.items_and_tail().1?.name()
    }

    pub fn bytes(&self) -> usize {
        let help = self.help.as_ref().map_or(0, |help| help.len());
        size_of::<Signature>() + help + size_of_val(self.formals.children())
    }

    /// What is wrong with a call that has so many plain arguments, and then arguments with these names.
    pub fn misfit(&self, name: &str, plain: usize, named: &[&str]) -> Option<String> {
        let all: Vec<_> = self.parameters().collect();
        let written = || match self.formals.name() {
            Some(rest) => format!("({rest} ...)"),
            None => self.formals.to_string(),
        };
        let fault = |what: String| Some(with_parameters(format!("`{name}` {what}"), &written()));
        if self.callee != Callee::ByName && !named.is_empty() {
            return fault("takes no argument by name, since it is no `define-roll`".to_owned());
        }
        let least = all.iter().filter(|(_, default)| default.is_none()).count();
        let most = if self.rest().is_some() { usize::MAX } else { all.len() };
        if self.callee == Callee::Macro {
            return None;
        } else if plain > most || (named.is_empty() && plain < least) {
            let written = if most == 0 { String::new() } else { written() };
            return Some(wrong_count(Some(name), (least, most), plain + named.len(), &written));
        }
        let mut is_given: Vec<bool> = (0..all.len()).map(|place| place < plain).collect();
        for option in named {
            match all.iter().position(|(own, _)| are_alike(own, option)) {
                None => return fault(format!("has no parameter `{}`", excerpt(option))),
                Some(place) if is_given[place] => {
                    return fault(format!("got `{}` twice", excerpt(option)));
                }
                Some(place) => is_given[place] = true,
            }
        }
        let mut missing = all.iter().zip(is_given).filter(|(own, given)| own.1.is_none() && !given);
        missing.next().and_then(|((own, _), _)| fault(format!("needs `{}`", excerpt(own))))
    }
}
