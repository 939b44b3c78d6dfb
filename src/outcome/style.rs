//! How each style marks dice, and how it keeps a stranger's text as text.

use std::borrow::Cow;

use super::crit::Crit;
use crate::base::text::{grouped, printable};
use crate::dice::pool::Mark;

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
    /// `<span>` and `<del>` elements with classes, and all text escaped.
    Html,
}

/// What goes before and after something.
pub(crate) type Marks = (&'static str, &'static str);

pub(super) const UNMARKED: Marks = ("", "");

/// A total no longer than this is never cut.
const SHORT_TOTAL: usize = 20;

macro_rules! class {
    ($class:literal) => {
        (concat!("<span class=\"", $class, "\">"), "</span>")
    };
}

/// Whether Markdown might decode what follows an `&`.
fn starts_entity(text: &str) -> bool {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'#';
    text.bytes().take(40).find(|byte| !is_name(byte)) == Some(b';')
}

/// The parts of a breakdown that only HTML marks.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Roll,
    Pool,
    Die,
    Name,
    Label,
    Comment,
}

impl Style {
    pub(super) fn part(self, part: Part) -> Marks {
        match part {
            _ if self != Style::Html => UNMARKED,
            Part::Roll => class!("roll"),
            Part::Pool => class!("pool"),
            Part::Die => class!("die"),
            Part::Name => class!("name"),
            Part::Label => class!("label"),
            Part::Comment => class!("comment"),
        }
    }

    pub(super) fn counted(self, mark: Mark) -> Marks {
        match (self, mark.success, mark.failure) {
            (Style::Html, true, true) => class!("success failure"),
            (Style::Html, true, _) => class!("success"),
            (Style::Html, _, true) => class!("failure"),
            _ => UNMARKED,
        }
    }

    pub(super) fn dropped(self) -> Marks {
        match self {
            Style::Plain => ("~", "~"),
            Style::Ansi => ("\x1b[2m~", "~\x1b[22m"),
            Style::Markdown => ("~~", "~~"),
            Style::Html => ("<del class=\"dropped\">", "</del>"),
        }
    }

    /// For a face that was thrown away, which may be within something that is `struck` out already.
    pub(super) fn rerolled(self, struck: bool) -> Marks {
        match (self, struck) {
            (Style::Ansi, false) => ("\x1b[2m", "r\x1b[22m"),
            (Style::Markdown, false) => ("~~", "~~"),
            (Style::Markdown, true) => UNMARKED,
            (Style::Html, _) => ("<del class=\"rerolled\">", "</del>"),
            _ => ("", "r"),
        }
    }

    pub(crate) fn extreme(self, crit: Crit) -> Marks {
        match (self, crit) {
            (Style::Plain, _) | (_, Crit::None) => UNMARKED,
            (Style::Markdown, _) => ("**", "**"),
            (Style::Ansi, Crit::Crit) => ("\x1b[32m", "\x1b[39m"),
            (Style::Ansi, Crit::Fail) => ("\x1b[31m", "\x1b[39m"),
            (Style::Html, Crit::Crit) => class!("crit"),
            (Style::Html, Crit::Fail) => class!("fail"),
        }
    }

    fn total_marks(self) -> Marks {
        match self {
            Style::Plain => UNMARKED,
            Style::Ansi => ("\x1b[1m", "\x1b[22m"),
            Style::Markdown => ("`", "`"),
            Style::Html => class!("total"),
        }
    }

    fn note_marks(self) -> Marks {
        if self == Style::Html { ("<br><span class=\"note\">", "</span>") } else { ("\n  ", "") }
    }

    /// A script's note, as a line of its own after the one so far.
    pub(crate) fn note(self, note: &str) -> String {
        let (before, after) = self.note_marks();
        [before, &self.line(&self.escape(note.trim_start())), after].concat()
    }

    /// The start of that, in at most `room` characters.
    pub(super) fn note_within(self, note: &str, room: usize) -> String {
        let ((before, after), whole) = (self.note_marks(), self.note(note));
        let inside = &whole[before.len()..whole.len() - after.len()];
        let room = room.checked_sub(before.len() + after.len() + 1);
        room.map(|room| [before, self.cut(inside, room), "…", after].concat()).unwrap_or_default()
    }

    pub(crate) fn total(self, total: &str) -> String {
        if self == Style::Plain {
            return printable(total).into_owned();
        }
        let (before, after) = self.total_marks();
        let total = match self {
            // Nothing can be escaped inside a code span, so a backtick becomes the letter that looks like it.
            Style::Markdown => {
                printable(total).replace('`', "\u{2cb}").replace('@', "@\u{200b}").into()
            }
            _ => self.escape(total),
        };
        [before, &total, after].concat()
    }

    /// A total in at most `room` characters, unless it is short anyway. A long one is cut, and says how long it was.
    pub(crate) fn total_within(self, total: &str, room: usize) -> String {
        let whole = self.total(total);
        if whole.chars().count() <= room || total.chars().count() <= SHORT_TOTAL {
            return whole;
        }
        let (before, after) = self.total_marks();
        let digits = total.trim_start_matches('-');
        let is_integer = digits.bytes().all(|byte| byte.is_ascii_digit());
        let size = if is_integer {
            format!("… ({} digits)", grouped(digits.len() as u64))
        } else {
            "…".to_owned()
        };
        let inside = &whole[before.len()..whole.len() - after.len()];
        let fitted = [&*size, "…"].into_iter().find_map(|end| {
            let left = room.checked_sub(before.len() + after.len() + end.chars().count() + 1)? + 1;
            Some([before, self.cut(inside, left), end, after].concat())
        });
        fitted.unwrap_or_else(|| "…".chars().take(room).collect())
    }

    /// Escaped text, with an ellipsis for what does not fit.
    pub(crate) fn within(self, escaped: String, room: usize) -> String {
        match room.checked_sub(1) {
            _ if escaped.chars().count() <= room => escaped,
            Some(room) => [self.cut(&escaped, room), "…"].concat(),
            None => String::new(),
        }
    }

    /// At most `room` characters of escaped text, with no escape cut in two.
    pub(crate) fn cut(self, escaped: &str, room: usize) -> &str {
        let head = &escaped[..escaped.char_indices().nth(room).map_or(escaped.len(), |(at, _)| at)];
        match (self, head.rfind('&')) {
            _ if head.len() == escaped.len() => head,
            (Style::Html, Some(at)) if !head[at..].contains(';') => &head[..at],
            _ => head.trim_end_matches('\\'),
        }
    }

    /// The start of a line, unable to be a heading, a quote or a list. A Roll20 prompt can be any text.
    pub(crate) fn line(self, text: &str) -> Cow<'_, str> {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &text[..text.len() - rest.len()];
        let markers: &[&str] = if digits.is_empty() {
            &["#", ">", "- ", "-#", "+ ", "--", "="]
        } else {
            &[". ", ") "]
        };
        let is_marker = |marker: &&str| rest.starts_with(marker) || rest == marker.trim_end();
        if self == Style::Markdown && markers.iter().any(is_marker) {
            return format!("{digits}\\{rest}").into();
        }
        text.into()
    }

    /// A user's text, unable to add formatting, a link or a mention.
    #[inline]
    pub(crate) fn escape(self, text: &str) -> Cow<'_, str> {
        if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            text.into()
        } else {
            self.escape_marks(text)
        }
    }

    fn escape_marks(self, text: &str) -> Cow<'_, str> {
        let text = printable(text);
        let special = match self {
            Style::Plain | Style::Ansi => return text,
            Style::Markdown => "\\*_~`|<[]:@&",
            Style::Html => "&<>\"'",
        };
        if !text.contains(|c| special.contains(c)) {
            return text;
        }
        let mut safe = String::with_capacity(text.len() + 8);
        for (at, c) in text.char_indices() {
            match (self, c) {
                _ if !special.contains(c) => safe.push(c),
                (Style::Html, '&') => safe.push_str("&amp;"),
                (Style::Html, '<') => safe.push_str("&lt;"),
                (Style::Html, '>') => safe.push_str("&gt;"),
                (Style::Html, '"') => safe.push_str("&quot;"),
                (Style::Html, _) => safe.push_str("&#39;"),
                // A backslash does not stop a mention, but a space of no width does.
                (_, '@') => safe.push_str("@\u{200b}"),
                (_, ':') if !text[at..].starts_with(":/") => safe.push(c),
                (_, '&') if !starts_entity(&text[at + 1..]) => safe.push(c),
                _ => safe.extend(['\\', c]),
            }
        }
        safe.into()
    }

    /// An operator or a modifier's word.
    #[inline]
    pub(super) fn symbol(self, symbol: &str) -> Cow<'_, str> {
        match (self, symbol) {
            (Style::Html, _) | (Style::Markdown, "**" | "||") => self.escape(symbol),
            _ => symbol.into(),
        }
    }
}
