//! What a standalone file opens with: its rolls, how to use it, and its imports.

use foldhash::HashSet;

use super::Item;
use super::pretty::pretty;
use super::unexpand::{form, list};
use crate::base::text::printable;
use crate::scheme::standard::LIBRARIES;
use crate::scheme::syntax::Syntax;

/// The most lines of rolls that are quoted.
const LINES: usize = 20;

/// The names of R7RS that Guile has other meanings for. It warns of each that a program uses.
const GUILES_OWN: &str = "assoc delay error expt finite? for-each force list-copy log make-promise map member nan? \
    promise? raise string-downcase string-map string-upcase vector->list";
const TELL_GUILE: &str = "
;; Guile would warn of each name that R7RS has in place of one of its own.
(%only-in (guile (eval-when (expand load eval)
  (set-module-duplicates-handlers! (current-module) (lookup-duplicates-handlers 'last))))
  (else))
";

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

fn library(name: &str) -> Syntax {
    list(name.split(' ').map(Syntax::symbol))
}

/// The import for a program that has these names, and what keeps Guile quiet if it `may_warn`.
fn imports(used: &HashSet<&str>, may_warn: bool) -> String {
    let is_needed = |(own, names): &&(&str, &str)| {
        own.starts_with("scheme")
            && *own != "scheme base"
            && names.split_whitespace().any(|name| used.contains(name))
    };
    let others = LIBRARIES.iter().filter(is_needed).map(|(own, _)| library(own));
    // `cond-expand` is one of the names that it warns of.
    let base = if may_warn {
        form("rename", [library("scheme base"), library("cond-expand %only-in")])
    } else {
        library("scheme base")
    };
    format!(
        "{}\n{}",
        pretty(&form("import", [base].into_iter().chain(others)), 0),
        if may_warn { TELL_GUILE } else { "" }
    )
}

fn origin(items: &[Item<'_>]) -> String {
    let dialect = items.first().map_or("", |item| item.roll.dialect().name());
    format!(
        "{};;;\n;;; Portable R7RS, written by lambdice from the {dialect} above.",
        quoted(items)
    )
}

pub(super) fn of_program(items: &[Item<'_>], used: &HashSet<&str>) -> String {
    let imports = imports(used, GUILES_OWN.split_whitespace().any(|name| used.contains(name)));
    let how = "`guile --r7rs FILE` or `mit-scheme --quiet --load FILE --eval '(exit)'`";
    format!("{} Run it with\n;;; {how}.\n\n{imports}", origin(items))
}

/// Guile warns of `include` too, so the program that includes these always has that to see to.
pub(super) fn of_procedures(items: &[Item<'_>], used: &HashSet<&str>) -> String {
    let opening: String = imports(used, true)
        .lines()
        .map(|line| format!(";;;   {line}").trim_end().to_owned() + "\n")
        .collect();
    format!(
        "{} It defines a\n;;; procedure for each name, and prints nothing. Include it in a program that opens with\n;;;\n{opening};;;\n\
         ;;; For a program that prints each roll, compile them with `--standalone --program`.\n",
        origin(items)
    )
}
