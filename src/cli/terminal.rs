//! What the terminal can show, and what may be sent to it.
//!
//! Text from users and scripts is escaped whether or not it goes to a terminal, since a pipe often ends at one.

use std::borrow::Cow;
use std::env;
use std::io::{self, IsTerminal, Write};

use lambdice::{Style, printable};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Whether to colour what is written to `stream`. `NO_COLOR` wins over everything.
pub fn colours(stream: &impl IsTerminal) -> bool {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty());
    let forced = set("CLICOLOR_FORCE").is_some_and(|value| value != "0");
    set("NO_COLOR").is_none()
        && (forced || (stream.is_terminal() && set("TERM").is_none_or(|term| term != "dumb")))
}

/// How to render a roll's text on standard output.
pub fn style() -> Style {
    if colours(&io::stdout()) { Style::Ansi } else { Style::Plain }
}

/// Columns and lines of standard output: the terminal's, else `COLUMNS` and `LINES`, else 80 by 60.
pub fn size() -> (usize, usize) {
    if let Some((columns, lines)) = terminal_size::terminal_size_of(io::stdout()) {
        return (columns.0.into(), lines.0.into());
    }
    let setting = |name, default| {
        env::var(name).ok().and_then(|text| text.parse::<u16>().ok()).unwrap_or(default)
    };
    (setting("COLUMNS", 80).into(), setting("LINES", 60).into())
}

/// Escapes every control character but newline and tab.
pub fn passable(text: &str) -> Cow<'_, str> {
    if text.split(['\n', '\t']).all(|piece| matches!(printable(piece), Cow::Borrowed(_))) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for piece in text.split_inclusive(['\n', '\t']) {
        let body = piece.strip_suffix(['\n', '\t']).unwrap_or(piece);
        safe.push_str(&printable(body));
        safe.push_str(&piece[body.len()..]);
    }
    Cow::Owned(safe)
}

/// `text` made printable and cut to at most `columns`, with an ellipsis if some is lost.
pub fn fitted(text: &str, columns: usize) -> String {
    // Characters of no width must not make the result arbitrarily long.
    let head = text.char_indices().nth(4 * columns).map_or(text, |(end, _)| &text[..end]);
    let safe = printable(head);
    if head.len() == text.len() && safe.width() <= columns {
        return safe.into_owned();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < columns
    };
    safe.chars().take_while(fits).chain(['…']).collect()
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// A count with thousands separators.
pub fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// "1 file" or "3 files".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}
