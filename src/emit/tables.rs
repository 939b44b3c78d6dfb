//! The random tables that a standalone program must carry.
//!
//! It has no way to look up a name, so each name that its code has for a table is looked up now.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::unexpand::{form, list};
use crate::base::error::{NamedText, Result};
use crate::language::language;
use crate::language::tables::Tables;
use crate::scheme::builtins::Deferred;
use crate::scheme::ir::Ir;
use crate::scheme::syntax::{Kind, Syntax};

/// The variable in which the portable `%find-table` looks.
pub(super) const INDEX: &str = "%tables";

/// A table's name, the file that uses it, and whether it is surely meant as one.
type Mention = (Arc<str>, Arc<str>, bool);

fn text(ir: &Ir) -> Option<Arc<str>> {
    if let Ir::Const(Syntax { kind: Kind::String(text), .. }) = ir {
        Some(text.clone())
    } else {
        None
    }
}

fn uses_tables(code: &Ir) -> bool {
    let is_table = |builtin| language().name(builtin) == "table";
    code.walk().any(|ir| match *ir {
        Ir::CallBuiltin(builtin, ..) | Ir::Builtin(builtin) => is_table(builtin),
        _ => false,
    })
}

/// Whether a table's code hands anything to a script, which may use it as the name of a table.
fn uses_scripts(code: &Ir) -> bool {
    code.walk().any(|ir| matches!(ir, Ir::Global(..) | Ir::Variable(..) | Ir::Fallback { .. }))
}

/// The tables that a program names. If a name may be passed to `table` from elsewhere, any string may be one.
fn mentions(code: &Ir, in_any_string: bool) -> Vec<Mention> {
    let mut found = Vec::new();
    for ir in code.walk() {
        match ir {
            Ir::CallBuiltin(builtin, operands, _) => {
                let from = match language().name(*builtin) {
                    "table" => Some("".into()),
                    "%find-table" => operands.get(1).and_then(text),
                    _ => None,
                };
                found.extend(
                    operands
                        .first()
                        .and_then(text)
                        .zip(from)
                        .map(|(name, from)| (name, from, true)),
                );
            }
            Ir::Const(datum) if in_any_string => found.extend(datum.walk().filter_map(|part| {
                if let Kind::String(name) = &part.kind {
                    Some((name.clone(), "".into(), false))
                } else {
                    None
                }
            })),
            _ => {}
        }
    }
    found
}

/// Has `expand` take the definition of each table that some code can reach, and then that of the index.
/// It gives back what the definition came to.
pub(super) fn define(
    code: &[&Ir],
    all: &Tables,
    mut expand: impl FnMut(Syntax, Arc<NamedText>) -> Result<Ir>,
) -> Result<()> {
    if !code.iter().any(|code| uses_tables(code)) {
        return Ok(());
    }
    let mut pending: Vec<_> = code.iter().flat_map(|code| mentions(code, true)).collect();
    let (mut seen, mut defined, mut entries) = (HashSet::default(), HashMap::default(), Vec::new());
    pending.reverse();
    while let Some((name, from, is_sure)) = pending.pop() {
        if seen.contains(&(name.clone(), from.clone())) {
            continue;
        }
        let found = all.find(&name, &from).and_then(|table| Ok((table, table.code(true)?)));
        let (table, Deferred { form: code, source }) = match found {
            Err(error) if is_sure => return Err(error),
            Err(_) => continue,
            Ok(found) => found,
        };
        let count = defined.len();
        let variable = defined.entry(Arc::as_ptr(table)).or_insert_with(|| {
            // What follows the 0 keeps two names apart, and is not written.
            Syntax::symbol(&format!("table-{}\0{count}", table.title().to_lowercase()))
        });
        let key = Kind::Dotted([&name, &from].map(|own| Kind::String(own.clone()).into()).into());
        entries.push(list([
            Syntax::builtin("cons"),
            form("quote", [key.into()]),
            variable.clone(),
        ]));
        let definition = list([Syntax::builtin("define"), list([variable.clone()]), code]);
        if defined.len() > count {
            let code = expand(definition, source.unwrap_or_else(|| NamedText::new(None, "")))?;
            pending.extend(mentions(&code, uses_tables(&code) || uses_scripts(&code)));
        }
        seen.insert((name, from));
    }
    let entries = list([Syntax::builtin("list")].into_iter().chain(entries));
    expand(
        list([Syntax::builtin("define"), Syntax::symbol(INDEX), entries]),
        NamedText::new(None, ""),
    )
    .map(drop)
}
