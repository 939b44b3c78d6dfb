//! What a standalone file opens with: its rolls, how to use it, and its imports.

use std::collections::BTreeSet;

use super::pretty::pretty;
use super::unexpand::{form, list};
use super::{Item, portable};
use crate::base::text::printable;
use crate::scheme::syntax::Syntax;

/// The most lines of rolls that are quoted.
const LINES: usize = 20;

/// The names of R7RS that Guile has other meanings for. It warns of each that a program uses.
const GUILES_OWN: &str = "assoc delay error expt finite? for-each force list-copy log make-promise map member nan? \
    promise? raise string-downcase string-map string-upcase vector->list";
const WHY_GUILE: &str =
    ";; Guile would warn of each name that R7RS has in place of one of its own.";
const TELL_GUILE: &str =
    "(set-module-duplicates-handlers! (current-module) (lookup-duplicates-handlers 'last))";

fn would_warn(used: &BTreeSet<&str>) -> bool {
    GUILES_OWN.split_whitespace().any(|name| used.contains(name))
}

/// The text of each roll, as a comment.
fn quoted(items: &[Item<'_>]) -> String {
    let mut lines = Vec::new();
    for item in items {
        let name = item.title.as_ref().or(item.name.as_ref()).map(|name| format!("{name}: "));
        let text = name.unwrap_or_default() + item.roll.text().trim();
        lines.extend(text.lines().take(LINES + 1).map(str::to_owned));
    }
    if lines.len() > LINES {
        lines.splice(LINES.., ["...".to_owned()]);
    }
    let comment = |line: &String| format!(";;; {}", printable(line)).trim_end().to_owned() + "\n";
    // Guile would take these words in a comment for the name of the file's encoding.
    lines
        .iter()
        .map(comment)
        .collect::<String>()
        .replace("coding:", "coding :")
        .replace("coding=", "coding =")
}

/// The import of the libraries that have these names, with `base` for the one that every program needs.
fn import(base: Syntax, used: &BTreeSet<&str>) -> String {
    let libraries: BTreeSet<_> =
        used.iter().filter_map(|name| portable::library_of(name)).collect();
    let others = libraries.into_iter().filter(|own| *own != "scheme base").map(library);
    pretty(&form("import", [base].into_iter().chain(others)), 0)
}

fn library(name: &str) -> Syntax {
    list(name.split(' ').map(Syntax::symbol))
}

fn origin(items: &[Item<'_>]) -> String {
    let dialect = items.first().map_or("", |item| item.roll.dialect().name());
    format!(
        "{};;;\n;;; Portable R7RS, written by lambdice from the {dialect} above.",
        quoted(items)
    )
}

pub(super) fn of_program(items: &[Item<'_>], used: &BTreeSet<&str>) -> String {
    let (mut base, mut for_guile) = (library("scheme base"), String::new());
    if would_warn(used) {
        // `cond-expand` is one of those names.
        base = form("rename", [base, library("cond-expand %only-in")]);
        for_guile = format!(
            "\n{WHY_GUILE}\n(%only-in (guile (eval-when (expand load eval)\n  {TELL_GUILE}))\n  (else))\n"
        );
    }
    format!(
        "{} Run it with\n;;; `guile --r7rs FILE` or `mit-scheme --quiet --load FILE --eval '(exit)'`.\n\n{}\n{for_guile}",
        origin(items),
        import(base, used)
    )
}

pub(super) fn of_procedures(items: &[Item<'_>], used: &BTreeSet<&str>) -> String {
    let import = import(library("scheme base"), used).replace('\n', "\n;;;   ");
    let for_guile = format!("\n{WHY_GUILE}\n(when (memq 'guile (features))\n  {TELL_GUILE})\n");
    format!(
        "{} It defines a\n;;; procedure for each name, and prints nothing. Include it in a program that has\n;;;   {import}\n\
         ;;; For a program that prints each roll, compile them with `--standalone --program`.\n{}",
        origin(items),
        if would_warn(used) { &for_guile } else { "" }
    )
}
