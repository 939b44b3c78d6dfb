//! How each style marks dice, and how it keeps a stranger's text as text.

use super::Crit;
use crate::text::printable;

/// How a breakdown is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// `~1~` was dropped, `1r` rerolled, `6!` exploded and `1 -> 3` clamped.
    Plain,
    /// The same in colour, for a terminal.
    Ansi,
    /// As Avrae writes it, for chat.
    Markdown,
}

/// What goes before and after something.
pub(super) type Marks = (&'static str, &'static str);

pub(super) const UNMARKED: Marks = ("", "");

impl Style {
    pub(super) fn dropped(self) -> Marks {
        match self {
            Style::Plain => ("~", "~"),
            Style::Ansi => ("\x1b[2m~", "~\x1b[22m"),
            Style::Markdown => ("~~", "~~"),
        }
    }

    /// For a face that was thrown away, which may be within something that is `struck` out already.
    pub(super) fn rerolled(self, struck: bool) -> Marks {
        match (self, struck) {
            (Style::Ansi, false) => ("\x1b[2m", "r\x1b[22m"),
            (Style::Markdown, false) => ("~~", "~~"),
            (Style::Markdown, true) => UNMARKED,
            _ => ("", "r"),
        }
    }

    pub(super) fn extreme(self, crit: Crit) -> Marks {
        match (self, crit) {
            (Style::Plain, _) | (_, Crit::None) => UNMARKED,
            (Style::Markdown, _) => ("**", "**"),
            (Style::Ansi, Crit::Crit) => ("\x1b[32m", "\x1b[39m"),
            (Style::Ansi, Crit::Fail) => ("\x1b[31m", "\x1b[39m"),
        }
    }

    pub(super) fn total(self, total: &str) -> String {
        let total = &*printable(total);
        match self {
            Style::Plain => total.to_owned(),
            Style::Ansi => format!("\x1b[1m{total}\x1b[22m"),
            // Only a string or a symbol can hold these, and there Scheme's escapes say the same.
            Style::Markdown => format!("`{}`", total.replace('`', "\\x60;").replace('@', "\\x40;")),
        }
    }

    /// The start of a line, unable to be a heading, a quote or a list. A Roll20 prompt can be any text.
    pub(super) fn line(self, text: &str) -> String {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let (digits, mut line) = (text.len() - rest.len(), text.to_owned());
        let markers: &[&str] =
            if digits > 0 { &[". ", ") "] } else { &["#", ">", "- ", "-#", "+ "] };
        if self == Style::Markdown && markers.iter().any(|marker| rest.starts_with(marker)) {
            line.insert(digits, '\\');
        }
        line
    }

    /// A user's text, unable to add formatting, a link or a mention.
    pub(super) fn escape(self, text: &str) -> String {
        let text = printable(text);
        if self != Style::Markdown {
            return text.into_owned();
        }
        let mut safe = String::with_capacity(text.len());
        for (at, c) in text.char_indices() {
            if "\\*_~`|<[]".contains(c) || text[at..].starts_with(":/") {
                safe.push('\\');
            }
            safe.push(c);
            // A backslash does not stop a mention, but a space of no width does.
            safe.extend((c == '@').then_some('\u{200b}'));
        }
        safe
    }
}
