//! The definitions that standalone output can carry, and the R7RS libraries that it can count on.
//!
//! Code is *linked* before it is looked at: each standard name that R7RS lacks becomes a global of the portable library.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::base::error::{Result, Span};
use crate::base::limits::deeper;
use crate::language::language;
use crate::scheme::builtins::LISTS;
use crate::scheme::definitions::definitions;
use crate::scheme::expand;
use crate::scheme::ir::{Ir, Key, Program, key_name};
use crate::scheme::reader::read_all;
use crate::scheme::standard::LIBRARIES;
use crate::scheme::syntax::Syntax;

/// The twins of what is native, or is written for this interpreter alone.
const TWINS: [&str; 7] = [
    include_str!("../../stdlib/portable/scheme.scm"),
    include_str!("../../stdlib/portable/random.scm"),
    include_str!("../../stdlib/portable/pools.scm"),
    include_str!("../../stdlib/portable/selectors.scm"),
    include_str!("../../stdlib/portable/changes.scm"),
    include_str!("../../stdlib/portable/algebra.scm"),
    include_str!("../../stdlib/portable/show.scm"),
];

/// What ends the key of each of its globals.
const HOME: &str = "\0portable";

/// The values of some of its globals.
pub(super) type Library = HashMap<Key, Program>;

/// What one of the procedures of a record type does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Make,
    Test,
    Read(usize),
}

/// A definition of the library.
pub(super) struct Entry {
    /// Where it is written out, among the others.
    pub place: usize,
    pub text: &'static str,
    /// If a record type defines it, the number of that type.
    pub record: Option<(usize, Role)>,
}

/// Where a name is defined twice, the earlier is used.
static ENTRIES: LazyLock<HashMap<String, Entry>> = LazyLock::new(|| {
    let sources = TWINS.into_iter().chain(crate::dice::SOURCES).chain([LISTS]);
    let (mut all, mut types) = (HashMap::default(), 0..);
    for (place, own) in sources.flat_map(definitions).enumerate() {
        let mut add = |name: &str, record| {
            all.entry(name.to_owned()).or_insert(Entry { place, text: own.text, record });
        };
        let is_record = own.text.lines().any(|line| line.starts_with("(define-record-type"));
        let forms = if is_record { read_all(own.text).unwrap_or_default() } else { Vec::new() };
        if let Some([_, _, make, test, fields @ ..]) = forms.first().map(Syntax::children) {
            let read =
                |(at, field): (usize, &Syntax)| (field.children()[1].clone(), Role::Read(at));
            let own = [(make.children()[0].clone(), Role::Make), (test.clone(), Role::Test)];
            let number = types.next().unwrap_or_default();
            for (name, role) in own.into_iter().chain(fields.iter().enumerate().map(read)) {
                add(&name.to_string(), Some((number, role)));
            }
        } else if !own.is_macro && library_of(own.name).is_none() {
            add(own.name, None);
        }
    }
    all
});

pub(super) fn entry(name: &str) -> Option<&'static Entry> {
    ENTRIES.get(name)
}

fn key_of(name: &str) -> Key {
    format!("{name}{HOME}").into()
}

/// The name of a global, if that is one of the library's.
pub(super) fn name_of(key: &str) -> Option<&str> {
    key.strip_suffix(HOME)
}

pub(super) fn call(name: &str, operands: Vec<Ir>, span: Span) -> Ir {
    let operator = Ir::Global(key_of(name), span);
    Ir::Call([operator].into_iter().chain(operands).collect(), span)
}

/// The name and the operands of a call to the library.
pub(super) fn called(ir: &Ir) -> Option<(&str, &[Ir])> {
    let Ir::Call(items, _) = ir else { return None };
    let [Ir::Global(key, _), operands @ ..] = &items[..] else { return None };
    Some((name_of(key)?, operands))
}

/// Links code, in which `rename` may put another standard name in the place of one.
pub(super) fn link(ir: &mut Ir, rename: &impl Fn(&'static str) -> &'static str) {
    ir.each_child(|child| deeper(|| link(child, rename)));
    let (Ir::Builtin(builtin) | Ir::CallBuiltin(builtin, ..)) = ir else { return };
    let name = rename(language().name(*builtin));
    match (entry(name), language().find(name)) {
        (None, standard) => *builtin = standard.unwrap_or(*builtin),
        _ => {
            *ir = match ir.take() {
                Ir::CallBuiltin(_, operands, span) => call(name, operands, span),
                _ => Ir::Global(key_of(name), Span::NONE),
            }
        }
    }
}

/// Links the names in a definition that only the portable library has.
fn link_own(ir: &mut Ir) {
    match ir {
        Ir::Fallback { builtin, .. } => *ir = Ir::Builtin(*builtin),
        Ir::Global(key, _) | Ir::SetGlobal(key, ..) => {
            let name = key_name(key);
            *key = if entry(name).is_some() { key_of(name) } else { name.into() }
        }
        _ => {}
    }
    ir.each_child(link_own);
}

/// The library's globals that some code mentions.
pub(super) fn mentions(ir: &Ir) -> impl Iterator<Item = &Key> {
    ir.walk().filter_map(|ir| match ir {
        Ir::Global(key, _) | Ir::SetGlobal(key, ..) => Some(key).filter(|key| key.ends_with(HOME)),
        _ => None,
    })
}

/// The value of each definition that some programs might lead to, but for record types.
pub(super) fn load<'a>(code: impl Iterator<Item = &'a Ir>) -> Result<Library> {
    let (mut pending, mut loaded) =
        (code.flat_map(mentions).cloned().collect::<Vec<_>>(), Library::default());
    while let Some(key) = pending.pop() {
        let Some(own) = entry(key_name(&key)) else { continue };
        if own.record.is_none() && !loaded.contains_key(&key) {
            let mut program = expand::stdlib_value(own.text, language())?;
            link_own(&mut program.body);
            link(&mut program.body, &|name| name);
            pending.extend(mentions(&program.body).cloned());
            loaded.insert(key, program);
        }
    }
    Ok(loaded)
}

/// The R7RS library that has a name.
pub(super) fn library_of(name: &str) -> Option<&'static str> {
    LIBRARIES
        .iter()
        .find(|(library, names)| {
            library.starts_with("scheme") && names.split_whitespace().any(|own| own == name)
        })
        .map(|(library, _)| *library)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheme::builtins::Meaning;

    #[test]
    fn every_public_procedure_can_be_exported() {
        for name in language().names().filter(|name| !name.starts_with('%')) {
            let meaning = language().meaning(language().known(name));
            let is_syntax = matches!(meaning, Meaning::Form(_) | Meaning::Macro(..));
            assert!(is_syntax || entry(name).is_some() || library_of(name).is_some(), "{name}");
        }
    }

    #[test]
    fn no_twin_hides_a_helper_of_another_file() {
        let twins: Vec<_> = TWINS.into_iter().flat_map(definitions).map(|own| own.name).collect();
        for own in definitions(include_str!("../../stdlib/tables.scm")) {
            assert!(!twins.contains(&own.name), "{}", own.name);
        }
    }
}
