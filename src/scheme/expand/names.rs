//! What a name means at a point in the program.
//!
//! A standard name means the program's own definition, if it or an earlier script has one. Otherwise it has its
//! standard meaning where it is called, and elsewhere a variable of the host's hides it.
//!
//! Expansion is depth first, so the scopes open where a local macro was defined
//! are always the outermost of those open where it is used. A depth is
//! therefore all that an alias needs to find its way back.

use std::sync::Arc;

use super::Expander;
use crate::base::error::{Error, Result};
use crate::scheme::ir::{Key, Var, VarInfo};
use crate::scheme::scope::{Binding, PRIVATE, USER_PREFIX};
use crate::scheme::syntax::{Ident, Place, Syntax, Table};

impl Expander<'_> {
    pub(super) fn place(&self) -> Place {
        Place { table: self.table, depth: self.depth }
    }

    pub(super) fn resolve(&self, ident: &Ident) -> Binding {
        self.resolve_at(ident, self.place())
    }

    pub(super) fn resolve_at(&self, ident: &Ident, place: Place) -> Binding {
        self.search(ident, place).unwrap_or_else(|(ident, table)| self.resolve_top(ident, table))
    }

    /// Resolves a name that the program uses, and remembers that it did.
    pub(super) fn mention(&mut self, ident: &Ident) -> Binding {
        self.search(ident, self.place()).unwrap_or_else(|(ident, table)| {
            if let (
                Some(used),
                Table::Program(table),
                Ident::Symbol(name) | Ident::Defined(name) | Ident::Variable(name),
            ) = (&mut self.used, table, ident)
            {
                used.insert((table, name.clone()));
            }
            self.resolve_top(ident, table)
        })
    }

    /// The binding that a local scope or a macro's output gave, or else the written name and where to look for it.
    fn search<'i>(
        &self,
        mut ident: &'i Ident,
        mut place: Place,
    ) -> Result<Binding, (&'i Ident, Table)> {
        loop {
            let visible = self
                .locals
                .get(ident)
                .and_then(|all| all.iter().rev().find(|(depth, _)| *depth <= place.depth));
            if let Some((_, binding)) = visible {
                return Ok(binding.clone());
            }
            // A borrowed name sees the local variables around it.
            if let Ident::Variable(name) | Ident::Defined(name) = ident
                && !self.locals.is_empty()
            {
                let [first, second] = (self.options.language.hooks.spellings)(name);
                let spellings = [name.clone(), first.into(), second.into()].map(Ident::Symbol);
                if let Some(binding) =
                    spellings.iter().find_map(|written| self.search(written, place).ok())
                {
                    return Ok(binding);
                }
            }
            let Ident::Alias(alias) = ident else { return Err((ident, place.table)) };
            if let Some((Table::Program(table), name)) = alias.defined.get()
                && (*table as usize) < self.scopes.count()
                && let Some(binding) = self.scopes.get(*table).names.get(name)
            {
                return Ok(binding.clone());
            }
            (ident, place) = (&alias.original, alias.place);
        }
    }

    fn resolve_top(&self, ident: &Ident, table: Table) -> Binding {
        let language = self.options.language;
        match (ident, table) {
            (Ident::Symbol(name), Table::Program(table)) => {
                let own = self.scopes.get(table).names.get(name).cloned();
                own.or_else(|| language.find_public(name).map(Binding::Builtin)).unwrap_or_else(
                    || match name.strip_prefix(USER_PREFIX) {
                        Some(name) => self.defined(&name.into(), table),
                        None => self.defined(name, table),
                    },
                )
            }
            (Ident::Defined(name), Table::Program(table)) => match language.find_lent(name) {
                Some(lent)
                    if self.scopes.get(table).own(name, language.hooks.spellings).is_none() =>
                {
                    Binding::Builtin(lent)
                }
                _ => self.defined(name, table),
            },
            (Ident::Variable(name), Table::Program(table)) => self.defined(name, table),
            _ => language
                .find(ident.name())
                .map_or_else(|| Binding::Global(ident.name().into()), Binding::Builtin),
        }
    }

    /// The key of the host's variable that would hide a standard name where that is not called.
    /// Only a plain word can be hidden, and not one that the program has imported.
    pub(super) fn hiding_variable(&self, ident: &Ident) -> Option<Key> {
        let Err((Ident::Symbol(name), Table::Program(table))) = self.search(ident, self.place())
        else {
            return None;
        };
        let is_open = name.chars().all(char::is_alphanumeric)
            && !self.scopes.get(table).names.contains_key(name);
        match is_open.then(|| self.defined(name, table))? {
            Binding::Global(key) => Some(key),
            _ => None,
        }
    }

    /// What the program has made a borrowed name mean by now, if anything.
    pub(super) fn own_binding(&self, name: &str) -> Option<Binding> {
        let scope = self.scopes.get(self.table_number());
        let local = self.search(&Ident::Defined(name.into()), self.place()).ok();
        local.or_else(|| scope.own(name, self.options.language.hooks.spellings).cloned())
    }

    /// The program's own meaning for a name, which may be yet to come.
    fn defined(&self, name: &Arc<str>, table: u32) -> Binding {
        let scope = self.scopes.get(table);
        scope.own(name, self.options.language.hooks.spellings).cloned().unwrap_or_else(|| {
            Binding::Global(if &*scope.suffix == PRIVATE { name.clone() } else { scope.key(name) })
        })
    }

    /// Whether a form is this standard word, and not a variable of the same name.
    pub(super) fn is_word(&self, form: &Syntax, word: &str) -> bool {
        form.ident().is_some_and(|ident| {
            ident.name() == word && matches!(self.resolve(ident), Binding::Builtin(_))
        })
    }

    /// Expands something within a new local scope.
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (depth, bound) = (self.depth, self.bound.len());
        self.depth += 1;
        let result = work(self);
        for ident in self.bound.drain(bound..) {
            if self.locals.get_mut(&ident).is_some_and(|all| all.pop().is_some() && all.is_empty())
            {
                self.locals.remove(&ident);
            }
        }
        self.depth = depth;
        result
    }

    /// Binds a name in the innermost scope.
    pub(super) fn bind(&mut self, name: &Syntax, binding: Binding) -> Result<()> {
        let ident = identifier(name)?;
        let all = self.locals.entry(ident.clone()).or_default();
        if all.last().is_some_and(|(depth, _)| *depth == self.depth) {
            return Err(Error::syntax(format!("`{name}` is bound twice here"), name.span));
        }
        all.push((self.depth, binding));
        self.bound.push(ident.clone());
        Ok(())
    }

    /// A variable that no name refers to yet.
    pub(super) fn fresh(&mut self, ident: Ident, ready: bool) -> Var {
        self.vars.push(VarInfo {
            ident,
            assigned: false,
            early: false,
            uses: 0,
            is_defined: false,
        });
        self.ready.push(ready);
        self.vars.len() - 1
    }

    pub(super) fn variable(&mut self, name: &Syntax, ready: bool) -> Result<Var> {
        let var = self.fresh(identifier(name)?.clone(), ready);
        self.bind(name, Binding::Local(var))?;
        Ok(var)
    }
}

pub(super) fn identifier(form: &Syntax) -> Result<&Ident> {
    form.ident().ok_or_else(|| Error::syntax("expected a name", form.span))
}
