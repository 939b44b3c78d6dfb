//! The errors of `stdlib/games.scm`, worded as they are when `check` finds them.

use crate::base::error::Error;
use crate::base::text::{excerpt, nearest};
use crate::scheme::fields::described;
use crate::scheme::runtime::{Native, Res, Runtime, native};
use crate::scheme::signature::{Callee, Signature};
use crate::scheme::syntax::Syntax;
use crate::scheme::word::Word;

pub(super) const TABLE: &[Native] =
    &[native("%no-field", 2, 2, no_field), native("%misfit", 4, 4, misfit)];

fn no_field(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let name = rt.heap.as_symbol(arguments[0]).cloned();
    let name =
        name.ok_or_else(|| rt.expected("the name of a field, such as 'sum", arguments[0]))?;
    let Some(names) = rt.heap.field_names(arguments[1]) else {
        let wanted = format!("a result with the field {}", excerpt(&name));
        return Err(rt.expected(&wanted, arguments[1]));
    };
    let names: Vec<_> = names.take(100).collect();
    let all = described(names.iter().copied());
    let error =
        Error::value(format!("there is no field `{}`; this result has {all}", excerpt(&name)));
    let hint = nearest(&name, names.into_iter().map(str::to_owned));
    Err(hint.into_iter().fold(error, Error::with_hint).into())
}

/// Takes the name of a roll, its parameters, how many arguments had no name, and the names of the others.
fn misfit(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let [name, formals, named] = [0, 1, 3].map(|at| rt.export(arguments[at]));
    let (name, named) = (name?.to_string(), named?);
    let named: Vec<_> = named.children().iter().filter_map(Syntax::name).collect();
    let signature = Signature::new(Callee::ByName, &formals?, None);
    let message = signature.misfit(&name, rt.natural(arguments[2])?, &named);
    let unordered = || format!("`{name}` got its arguments out of order");
    Err(Error::value(message.unwrap_or_else(unordered)).into())
}
