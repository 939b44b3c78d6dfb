//! A roll's Scheme, as it is printed or handed to a host.

use super::{Body, Roll};
use crate::base::error::{Result, Span};
use crate::base::limits::deeper;
use crate::language::language;
use crate::notation::ast::Ast;
use crate::notation::lower::{Direct, LOCALS, lower};
use crate::number::Number;
use crate::scheme::scope::USER_PREFIX;
use crate::scheme::sexp;
use crate::scheme::syntax::{Ident, Kind, Syntax};

/// The symbol for a name of the user's in emitted Scheme, where it must not hide a standard one.
pub(crate) fn scheme_name(name: &str) -> String {
    if language().find_public(name).is_some()
        || name.starts_with(USER_PREFIX)
        || LOCALS.contains(&name)
    {
        format!("{USER_PREFIX}{name}")
    } else {
        name.to_owned()
    }
}

/// A lowered form with something else for each name and constant.
fn with_atoms(form: &Syntax, change: &dyn Fn(&Syntax) -> Syntax) -> Syntax {
    let Some(items) = form.items() else { return change(form) };
    Syntax::list(items.iter().map(|item| deeper(|| with_atoms(item, change))), Span::NONE)
}

/// lexpr has no fractions and no big integers, so those are computed.
fn for_lexpr(atom: &Syntax) -> Syntax {
    let call = |name, operands: &[Syntax]| {
        Syntax::list([&[Syntax::symbol(name)], operands].concat(), Span::NONE)
    };
    match atom.number() {
        None | Some(Number::Int(_)) => atom.clone(),
        Some(Number::Ratio(n)) => {
            let parts = [n.numerator().clone(), n.denominator().clone().into()];
            call("/", &parts.map(|part| for_lexpr(&Kind::Number(part.into()).into())))
        }
        Some(n) => call("string->number", &[Syntax::string(&n.to_string())]),
    }
}

impl Roll {
    /// The Scheme that it lowers to.
    pub fn to_lexpr(&self) -> Result<lexpr::Value> {
        sexp::to_lexpr(&match self.body() {
            Body::Dice(ast) => with_atoms(&self.lowered(ast, false)?, &for_lexpr),
            Body::Program(program) if program.forms.len() == 1 => program.forms[0].clone(),
            Body::Program(program) => {
                Syntax::list([&[Syntax::builtin("begin")], &program.forms[..]].concat(), Span::NONE)
            }
        })
    }

    /// Its Scheme, with each name spelt so that it means the same when it is read again.
    pub(crate) fn lowered(&self, ast: &Ast, in_procedure: bool) -> Result<Syntax> {
        self.check_exportable()?;
        let form = lower(ast, &Direct { in_procedure, ..Direct::default() }, self.is_lenient())?;
        Ok(with_atoms(&form, &|atom| match atom.ident() {
            Some(Ident::Defined(name)) if language().find_lent(name).is_some() => {
                Syntax::symbol(name)
            }
            Some(Ident::Defined(name) | Ident::Variable(name)) => {
                Syntax::symbol(&scheme_name(name))
            }
            _ => atom.clone(),
        }))
    }
}
