//! The text of a message, in one style and for one audience.

use super::content::{Content, Piece};
use super::results::Shown;
use crate::notation::Audience;
use crate::outcome::{Outcome, Style};

/// What stands for a result that the reader may not see.
const HIDDEN: &str = "???";

/// Text that is written until it has no more room.
pub(super) struct Writer<'a> {
    rolls: &'a [Outcome],
    results: &'a [Shown],
    reader: &'a Audience,
    style: Style,
    /// The characters that are left, and the most that one roll may take.
    room: usize,
    each: usize,
    pub is_full: bool,
    is_at_start: bool,
    /// Where the last inline roll ends, and the Markdown that closes it.
    last_result: (usize, &'static str),
    pub out: String,
}

impl<'a> Writer<'a> {
    pub fn new(
        (rolls, results): (&'a [Outcome], &'a [Shown]),
        reader: &'a Audience,
        style: Style,
    ) -> Writer<'a> {
        let (room, each, last_result) = (usize::MAX, usize::MAX, (0, ""));
        Writer {
            rolls,
            results,
            reader,
            style,
            room,
            each,
            is_full: false,
            is_at_start: true,
            last_result,
            out: String::new(),
        }
    }

    pub fn within(self, room: usize, each: usize) -> Writer<'a> {
        Writer { room, each, ..self }
    }

    /// Writes all of a marked text, or none.
    fn put(&mut self, text: &str) {
        match self.room.checked_sub(text.chars().count()).filter(|_| !self.is_full) {
            Some(left) => {
                (self.room, self.is_at_start) = (left, self.is_at_start && text.is_empty());
                self.out.push_str(text);
            }
            None => self.is_full = true,
        }
    }

    fn next_line(&mut self) {
        self.put(if self.style == Style::Html { "<br>\n" } else { "\n" });
        self.is_at_start = true;
    }

    fn words(&mut self, text: &str) {
        for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
            if index > 0 {
                self.next_line();
            }
            let escaped =
                self.style.escape(if self.is_at_start { line.trim_start() } else { line });
            let escaped =
                if self.is_at_start { self.style.line(&escaped) } else { (*escaped).into() };
            let head = self.style.cut(&escaped, self.room);
            self.put(head);
            self.is_full |= head.len() < escaped.len();
        }
    }

    /// Writes an inline roll of a line that has this audience, before the `next` piece.
    fn result(&mut self, shown: &Shown, audience: &Audience, next: Option<&Piece>) {
        let own = self.rolls[shown.roll].audience();
        if !self.reader.may_see(own) {
            return self.put(HIDDEN);
        }
        let (before, after) = self.style.extreme(shown.crit);
        let total = self.style.total_within(&shown.text, self.each);
        if self.style != Style::Markdown {
            self.put(&[before, &total, after].concat());
        } else if !shown.text.is_empty() {
            let is_bold = !before.is_empty();
            // Emphasis can neither open nor close between a letter and a backtick.
            let pad = |beside: Option<char>| {
                if is_bold
                    && beside.is_some_and(|c| !c.is_whitespace() && !c.is_ascii_punctuation())
                {
                    "\u{200b}"
                } else {
                    ""
                }
            };
            let following =
                if let Some(Piece::Text(text)) = next { text.chars().next() } else { None };
            let marked =
                [before, pad(self.out.chars().next_back()), &total, pad(following), after].concat();
            let (opening, closing) = if is_bold { ("**`", "`**") } else { ("`", "`") };
            // The marks of two rolls side by side would run together, so the two share one pair.
            let rest = marked.strip_prefix(opening).filter(|rest| {
                self.last_result == (self.out.len(), closing) && rest.chars().count() <= self.room
            });
            if rest.is_some() {
                self.out.truncate(self.out.len() - closing.len());
            }
            self.put(rest.unwrap_or(&marked));
            self.last_result = (self.out.len(), closing);
        }
        if let Some(mark) = own.mark().filter(|_| own != audience) {
            self.words(&format!(" {mark}"));
        }
    }

    /// Writes pieces of a line that has this audience.
    pub fn pieces(&mut self, pieces: &[Piece], audience: &Audience) {
        for (at, piece) in pieces.iter().enumerate() {
            match *piece {
                _ if self.is_full => return,
                Piece::Text(ref text) => self.words(text),
                Piece::Breakdown(roll) => {
                    let outcome = &self.rolls[roll];
                    let breakdown = outcome.render_within(self.style, self.each);
                    // A breakdown in Markdown leaves its comment to the host, which here is the message.
                    match outcome.comment().filter(|_| self.style == Style::Markdown) {
                        Some(comment) => {
                            let (first, notes) =
                                breakdown.split_at(breakdown.find('\n').unwrap_or(breakdown.len()));
                            self.put(&[first, " "].concat());
                            self.words(comment);
                            self.put(notes);
                        }
                        None => self.put(&breakdown),
                    }
                }
                Piece::Result(index) => {
                    if let Some(shown) = self.results.get(index) {
                        self.result(shown, audience, pieces.get(at + 1));
                    }
                }
            }
        }
    }

    pub fn line(&mut self, content: &Content) {
        self.pieces(&content.pieces, &content.audience);
        for (index, [key, value]) in content.fields.iter().enumerate() {
            if index > 0 || !content.pieces.is_empty() {
                self.next_line();
            }
            self.pieces(key, &content.audience);
            self.put(if value.is_empty() || key.is_empty() { "" } else { ": " });
            self.pieces(value, &content.audience);
        }
    }

    /// Writes the lines that the reader may see, with a mark on each that not everyone may.
    pub fn lines(mut self, lines: &[Content]) -> Self {
        let reader = self.reader;
        for (index, content) in
            lines.iter().filter(|line| reader.may_see(&line.audience)).enumerate()
        {
            if index > 0 {
                self.next_line();
            }
            if let Some(mark) = content.audience.mark() {
                self.words(&format!("{mark} "));
            }
            self.line(content);
        }
        self
    }
}
