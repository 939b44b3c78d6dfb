//! The names in a standalone program. Each variable keeps its own, unless that would hide something.

use foldhash::{HashMap, HashSet};

use super::portable;
use crate::language::language;
use crate::scheme::builtins::Meaning;
use crate::scheme::ir::{Ir, Key, Var, VarInfo, key_name};
use crate::scheme::syntax::Syntax;

/// A name in letters that need no bars.
fn plain(wanted: &str) -> String {
    let is_initial = |c: char| c.is_ascii_alphabetic() || "!$&*/:<=>?^_~".contains(c);
    let fits = |c: char| is_initial(c) || c.is_ascii_digit() || "+-.".contains(c);
    let stem: String = wanted.chars().map(|c| if fits(c) { c } else { '-' }).collect();
    if stem.starts_with(is_initial) { stem } else { format!("x{stem}") }
}

/// Hands out `stem`, `stem.2` and so on. Names are compared in lower case, since some Schemes fold it.
#[derive(Default)]
struct Spellings(HashMap<String, usize>);

impl Spellings {
    fn first(&mut self, wanted: &str, mut is_free: impl FnMut(&str) -> bool) -> String {
        let mut name = plain(wanted);
        let (stem, last) = (name.clone(), self.0.entry(name.clone()).or_insert(1));
        while !is_free(&name.to_lowercase()) {
            *last += 1;
            name = format!("{stem}.{last}");
        }
        name
    }
}

/// The names at the top level of one file.
#[derive(Default)]
pub(super) struct Names {
    /// The globals of the portable library that have been written.
    pub portable: HashSet<Key>,
    globals: HashMap<Key, Syntax>,
    spellings: Spellings,
    taken: HashSet<String>,
    /// The globals that are assigned, or defined more than once.
    pub changing: HashSet<Key>,
}

impl Names {
    /// A name like `wanted` that nothing else has.
    pub fn fresh(&mut self, wanted: &str) -> Syntax {
        Syntax::symbol(&self.spellings.first(wanted, |name| {
            language().find(name).is_none()
                && portable::entry(name).is_none()
                && self.taken.insert(name.to_owned())
        }))
    }

    /// Has a variable keep its name, by which the portable definitions know it.
    pub fn keep(&mut self, name: &str) {
        self.globals.insert(name.into(), Syntax::symbol(name));
    }

    /// The name of a global, which is not yet taken to be written.
    fn spelt(&mut self, key: &Key) -> Syntax {
        if let Some(name) = portable::name_of(key) {
            return Syntax::symbol(name);
        }
        if !self.globals.contains_key(key) {
            let name = self.fresh(key_name(key));
            self.globals.insert(key.clone(), name);
        }
        self.globals[key].clone()
    }

    pub fn global(&mut self, key: &Key) -> Syntax {
        self.portable.extend(portable::name_of(key).map(|_| key.clone()));
        self.spelt(key)
    }
}

/// The names of the local variables of one top-level form. Each is bound before any of its scope is written.
#[derive(Default)]
pub(super) struct Locals {
    names: HashMap<Var, String>,
    /// How many uses are yet to be written: of each variable, and of all the variables that have each name.
    uses: HashMap<Var, usize>,
    live: HashMap<String, usize>,
    /// The names of the globals and the standard procedures in the form, and of its temporaries.
    reserved: HashSet<String>,
    /// The names that its variables would like.
    wanted: HashSet<String>,
    spellings: Spellings,
}

impl Locals {
    pub fn new(form: &Ir, vars: &[VarInfo], names: &mut Names) -> Locals {
        let mut locals = Locals::default();
        for ir in form.walk() {
            let name = match ir {
                Ir::Local(var, _) | Ir::SetLocal(var, _) => {
                    *locals.uses.entry(*var).or_default() += 1;
                    locals.wanted.insert(vars[*var].ident.name().to_lowercase());
                    continue;
                }
                Ir::Builtin(builtin) | Ir::CallBuiltin(builtin, ..) => {
                    language().name(*builtin).to_owned()
                }
                Ir::Global(key, _)
                | Ir::Variable(key, _)
                | Ir::SetGlobal(key, ..)
                | Ir::Define(key, _) => names.spelt(key).to_string(),
                _ => continue,
            };
            // `%map` may be written as `map`.
            let name = name.strip_prefix('%').filter(|own| own.ends_with("map")).unwrap_or(&name);
            locals.reserved.insert(name.to_lowercase());
        }
        locals
    }

    /// Names some variables that come into scope together.
    pub fn bind(&mut self, group: &[Var], vars: &[VarInfo]) -> Vec<Syntax> {
        let mut taken = HashSet::default();
        let name_one = |&var: &Var| {
            let name = self.spellings.first(vars[var].ident.name(), |name| {
                let meaning = language().find(name).map(|builtin| language().meaning(builtin));
                let is_syntax = matches!(meaning, Some(Meaning::Form(_) | Meaning::Macro(..)));
                let is_unusable =
                    is_syntax && portable::library_of(name).is_some() || name == "string";
                !is_unusable
                    && !self.reserved.contains(name)
                    && self.live.get(name).is_none_or(|&uses| uses == 0)
                    && taken.insert(name.to_owned())
            });
            *self.live.entry(name.to_lowercase()).or_default() += self.uses.get(&var).unwrap_or(&0);
            self.names.insert(var, name.clone());
            Syntax::symbol(&name)
        };
        group.iter().map(name_one).collect()
    }

    /// The name for one use of a variable.
    pub fn mention(&mut self, var: Var) -> Syntax {
        let name = self.names.get(&var).map_or("", String::as_str);
        self.live.entry(name.to_lowercase()).and_modify(|uses| *uses = uses.saturating_sub(1));
        Syntax::symbol(name)
    }

    pub fn uses(&self, var: Var) -> usize {
        self.uses.get(&var).copied().unwrap_or(0)
    }

    /// A name that nothing else in the form has.
    pub fn temporary(&mut self) -> Syntax {
        let mut is_free = |name: &str| {
            !self.wanted.contains(name)
                && !self.live.contains_key(name)
                && self.reserved.insert(name.to_owned())
        };
        let letter = ["a", "b", "c", "d", "e", "f"].into_iter().find(|name| is_free(name));
        Syntax::symbol(&letter.map_or_else(|| self.spellings.first("t", is_free), str::to_owned))
    }
}
