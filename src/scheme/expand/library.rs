//! `define-library`, `import` and `cond-expand`.
//!
//! A library's body is compiled into the program that defines or first imports
//! it, with variables of its own. The standard names need no import anywhere.

use std::sync::Arc;

use super::{Expander, malformed};
use crate::base::error::{Error, ErrorKind, Result, Span};
use crate::scheme::ir::Ir;
use crate::scheme::reader::read_all;
use crate::scheme::rules::Context;
use crate::scheme::scope::Binding;
use crate::scheme::standard::FEATURES;
use crate::scheme::syntax::{Ident, Syntax, Table};

type Imports = Vec<(Arc<str>, Binding)>;

/// A library's name without its parentheses.
fn library_name(form: &Syntax) -> Result<String> {
    match form.items() {
        Some(parts @ [_, ..])
            if parts.iter().all(|part| part.ident().is_some() || part.number().is_some()) =>
        {
            Ok(parts.iter().map(Syntax::to_string).collect::<Vec<_>>().join(" "))
        }
        _ => Err(malformed(form, "a library name, such as (scheme base)")),
    }
}

fn name_of(form: &Syntax) -> Result<&str> {
    form.name().ok_or_else(|| malformed(form, "a name"))
}

impl Expander<'_> {
    pub(super) fn import(&mut self, form: &Syntax, out: &mut Vec<Ir>) -> Result<()> {
        let Some([_, sets @ ..]) = form.items() else {
            return Err(malformed(form, "(import library ...)"));
        };
        for set in sets {
            for (name, binding) in self.import_set(set, out)? {
                if !matches!(binding, Binding::Builtin(builtin) if self.options.language.name(builtin) == &*name)
                {
                    let table = self.table_number();
                    self.scopes.to_mut().get_mut(table).bind(name, binding);
                }
            }
        }
        Ok(())
    }

    fn import_set(&mut self, set: &Syntax, out: &mut Vec<Ir>) -> Result<Imports> {
        let (verb, inner, operands) = match set.items() {
            Some([verb, inner, operands @ ..]) if inner.items().is_some() => {
                (name_of(verb)?, inner, operands)
            }
            _ => return self.exports(set, out),
        };
        let all = self.nested(set.span, |this| this.import_set(inner, out))?;
        self.spend(all.len() * (1 + operands.len()) / 8)?;
        let find = |form: &Syntax| {
            let name = name_of(form)?;
            let missing = || {
                Error::new(ErrorKind::Unbound, format!("this import has no `{name}`")).at(form.span)
            };
            all.iter().position(|(exported, _)| **exported == *name).ok_or_else(missing)
        };
        match (verb, operands) {
            ("only", _) => operands.iter().map(|name| Ok(all[find(name)?].clone())).collect(),
            ("except", _) => {
                let left_out = operands.iter().map(find).collect::<Result<Vec<_>>>()?;
                Ok(all
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| !left_out.contains(at))
                    .map(|(_, import)| import.clone())
                    .collect())
            }
            ("prefix", [prefix]) => {
                let prefix = name_of(prefix)?;
                self.spend(all.iter().map(|(name, _)| (prefix.len() + name.len()) / 16).sum())?;
                Ok(all
                    .into_iter()
                    .map(|(name, binding)| (format!("{prefix}{name}").into(), binding))
                    .collect())
            }
            ("rename", _) => {
                let mut renamed = all.clone();
                for pair in operands {
                    let Some([old, new]) = pair.items() else {
                        return Err(malformed(pair, "(old new)"));
                    };
                    renamed[find(old)?].0 = name_of(new)?.into();
                }
                Ok(renamed)
            }
            _ => Err(malformed(set, "a library name, or only, except, prefix or rename")),
        }
    }

    fn exports(&mut self, form: &Syntax, out: &mut Vec<Ir>) -> Result<Imports> {
        let (name, language) = (library_name(form)?, self.options.language);
        self.spend(self.scopes.count() / 8)?;
        if let Some(table) = self.scopes.find_library(&name) {
            if self.unfinished.contains(&table) {
                return Err(Error::syntax("a library cannot import itself", form.span));
            }
            self.spend(self.scopes.get(table).exports.len())?;
            return Ok(self.scopes.get(table).exports.clone());
        }
        if let Some(names) = language.exports(&name) {
            self.spend(names.len())?;
            return Ok(names
                .into_iter()
                .map(|name| (name.into(), Binding::Builtin(language.known(name))))
                .collect());
        }
        let Some(source) = (language.library.find_other)(&name) else {
            return Err(Error::new(ErrorKind::Unbound, format!("there is no library ({name})"))
                .at(form.span));
        };
        self.options.allowance += 16 * source.len();
        read_all(source)?
            .iter()
            .try_for_each(|definition| self.define_library(&definition.unplaced(), out))?;
        self.exports(form, out)
    }

    pub(super) fn define_library(&mut self, form: &Syntax, out: &mut Vec<Ir>) -> Result<()> {
        let Some([_, name, declarations @ ..]) = form.items() else {
            return Err(malformed(form, "(define-library (name ...) declaration ...)"));
        };
        self.spend(self.scopes.count() / 8)?;
        let table = self.scopes.to_mut().open_library(&library_name(name)?);
        let outer = std::mem::replace(&mut self.table, Table::Program(table));
        self.unfinished.push(table);
        out.extend(self.prelude()?);
        let mut exported = Vec::new();
        self.declarations(declarations, &mut exported, out)?;
        let mut exports = Vec::new();
        for (inner, outer, span) in exported {
            let name = inner.name();
            let binding = self.resolve(&inner);
            if matches!(binding, Binding::Global(_))
                && matches!(inner, Ident::Symbol(_))
                && !self.scopes.get(table).names.contains_key(name)
            {
                return Err(Error::unbound(name).at(span));
            }
            exports.push((outer, binding));
        }
        self.scopes.to_mut().get_mut(table).exports = exports;
        self.unfinished.pop();
        self.table = outer;
        Ok(())
    }

    fn declarations(
        &mut self,
        forms: &[Syntax],
        exported: &mut Vec<(Ident, Arc<str>, Span)>,
        out: &mut Vec<Ir>,
    ) -> Result<()> {
        for form in forms {
            let wrong = || malformed(form, "export, import, begin or cond-expand");
            let Some([verb, operands @ ..]) = form.items() else { return Err(wrong()) };
            self.spend(1 + operands.len())?;
            match name_of(verb)? {
                "export" => {
                    for spec in operands {
                        let (inner, outer) = match spec.items() {
                            Some([rename, inner, outer]) if rename.name() == Some("rename") => {
                                (inner, outer)
                            }
                            _ => (spec, spec),
                        };
                        exported.push((
                            super::names::identifier(inner)?.clone(),
                            name_of(outer)?.into(),
                            spec.span,
                        ));
                    }
                }
                "import" => self.import(form, out)?,
                "begin" => self.top_forms(operands, out)?,
                "cond-expand" => {
                    let chosen = self.cond_expand(operands)?;
                    self.nested(form.span, |this| this.declarations(chosen, exported, out))?;
                }
                _ => return Err(wrong()),
            }
        }
        Ok(())
    }

    /// The forms of the first clause whose requirement holds.
    pub(super) fn cond_expand<'f>(&mut self, clauses: &'f [Syntax]) -> Result<&'f [Syntax]> {
        for clause in clauses {
            let Some([requirement, forms @ ..]) = clause.items() else {
                return Err(malformed(clause, "(requirement form ...)"));
            };
            if requirement.name() == Some("else") || self.holds(requirement)? {
                return Ok(forms);
            }
        }
        Ok(&[])
    }

    fn holds(&mut self, requirement: &Syntax) -> Result<bool> {
        self.spend(1)?;
        let Some([verb, operands @ ..]) = requirement.items() else {
            return Ok(FEATURES.contains(&name_of(requirement)?));
        };
        let mut each = || {
            operands
                .iter()
                .map(|inner| self.nested(inner.span, |this| this.holds(inner)))
                .collect::<Result<Vec<_>>>()
        };
        match (name_of(verb)?, operands) {
            ("and", _) => Ok(!each()?.contains(&false)),
            ("or", _) => Ok(each()?.contains(&true)),
            ("not", [_]) => Ok(each()?.contains(&false)),
            ("library", [name]) => {
                let (name, language) = (library_name(name)?, self.options.language);
                Ok(self.scopes.find_library(&name).is_some()
                    || language.exports(&name).is_some()
                    || (language.library.find_other)(&name).is_some())
            }
            _ => Err(malformed(requirement, "a feature, or and, or, not or library")),
        }
    }
}
