//! The definitions that standalone output can carry, and the R7RS libraries that it can count on.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::scheme::language::{LISTS, definitions};
use crate::scheme::reader::read_all;
use crate::scheme::standard::LIBRARIES;
use crate::scheme::syntax::Syntax;

/// In the order written out. Where a name is in two, the earlier is used.
const SOURCES: [&str; 5] = [
    include_str!("../../stdlib/portable/scheme.scm"),
    include_str!("../../stdlib/portable/random.scm"),
    include_str!("../../stdlib/portable/dice.scm"),
    crate::dice::STDLIB,
    LISTS,
];

struct Definition {
    name: &'static str,
    text: &'static str,
    mentions: BTreeSet<String>,
}

static DEFINITIONS: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    let define = |(name, text)| {
        let forms = read_all(text).unwrap_or_default();
        Definition {
            name,
            text,
            mentions: forms
                .iter()
                .flat_map(Syntax::walk)
                .filter_map(Syntax::name)
                .map(str::to_owned)
                .collect(),
        }
    };
    SOURCES
        .into_iter()
        .flat_map(definitions)
        .filter(|(name, _)| library_of(name).is_none())
        .map(define)
        .collect()
});

/// The R7RS library that has a name.
pub(super) fn library_of(name: &str) -> Option<&'static str> {
    LIBRARIES
        .iter()
        .find(|(library, names)| {
            library.starts_with("scheme") && names.split_whitespace().any(|own| own == name)
        })
        .map(|(library, _)| *library)
}

pub(super) fn defines(name: &str) -> bool {
    DEFINITIONS.iter().any(|definition| definition.name == name)
}

/// Adds to `names` every name that their definitions lead to, and gives those definitions.
pub(super) fn reach(names: &mut BTreeSet<String>) -> Vec<&'static str> {
    let mut pending: Vec<String> = names.iter().cloned().collect();
    let mut reached = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if let Some(index) = DEFINITIONS.iter().position(|definition| definition.name == name) {
            reached.insert(index);
            pending.extend(
                DEFINITIONS[index]
                    .mentions
                    .iter()
                    .filter(|&mention| names.insert(mention.clone()))
                    .cloned(),
            );
        }
    }
    reached.into_iter().map(|index| DEFINITIONS[index].text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_public_name_can_be_exported() {
        for name in crate::language::language().names().filter(|name| !name.starts_with('%')) {
            assert!(
                defines(name)
                    || library_of(name).is_some()
                    || matches!(name, "import" | "define-library"),
                "{name}"
            );
        }
    }
}
