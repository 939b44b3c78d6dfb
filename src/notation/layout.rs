//! Finding the lines, rolls and template fields of a message.

use std::ops::Range;

use super::audience::Audience;
use super::chat;
use super::lex::words;
use super::marks::dice_in;
use super::repeats::repeat;
use super::rules::{Chat, Rules};
use crate::base::error::{Error, Result};

/// The most rolls in one message.
const ROLLS: usize = 1_000;
/// The most `[[` that are left as text. The search for the end of each reads all the rest.
const UNCLOSED: usize = 20;

#[derive(Debug)]
pub(crate) enum Piece {
    Text(Range<usize>),
    /// A roll, by its number.
    Roll(usize),
    /// The label of the roll before it.
    Label(Range<usize>),
    /// `$[[n]]`
    Repeat(usize, Range<usize>),
}

#[derive(Debug, Default)]
pub(crate) struct Line {
    /// The word after a leading `/`.
    pub command: Option<Range<usize>>,
    pub audience: Audience,
    pub pieces: Vec<Piece>,
    /// What stands between the fields of its template, and is not shown.
    pub unshown: Vec<Piece>,
    pub template: Option<Range<usize>>,
    /// Each key and its value.
    pub fields: Vec<[Vec<Piece>; 2]>,
}

/// Where a roll is.
pub(crate) struct Slot {
    pub range: Range<usize>,
    pub is_inline: bool,
    /// The index of its line.
    pub line: usize,
    /// What is in the braces after it.
    pub label: Option<Range<usize>>,
}

pub(crate) struct Layout {
    pub lines: Vec<Line>,
    pub rolls: Vec<Slot>,
    pub warnings: Vec<Error>,
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// Where the next secret line starts, or else the end. Nothing that is open reaches past it.
    end: usize,
    rules: Option<&'static Rules>,
    has_macros: bool,
    chat: &'static Chat,
    /// Whether a word is the name of a variable, or else the text that starts with it is a game's command.
    is_known: &'a dyn Fn(&str, &str) -> bool,
    /// The audience that an earlier line has set for the rest.
    standing: Audience,
    lines: Vec<Line>,
    rolls: Vec<Slot>,
    warnings: Vec<Error>,
    unclosed: usize,
}

/// What a run of pieces is, which decides where it ends.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Line,
    /// A line that not everyone may see, which must not end in the middle of its words.
    Secret,
    /// A line with a template, outside the fields.
    Template,
    Key,
    Value,
}

const TEMPLATE: &str = "&{template:";

const PUBLIC: &[(&str, Audience)] = &[("r", Audience::All), ("roll", Audience::All)];

pub(crate) fn layout(
    text: &str,
    rules: Option<&'static Rules>,
    is_known: &dyn Fn(&str, &str) -> bool,
) -> Result<Layout> {
    let has_macros = rules.is_some_and(Rules::has_macros);
    let chat = rules.map_or(&Chat::PLAIN, |rules| &rules.chat);
    let (standing, lines, rolls, warnings) = Default::default();
    let mut scanner = Scanner {
        text,
        at: 0,
        end: 0,
        rules,
        has_macros,
        chat,
        is_known,
        standing,
        lines,
        rolls,
        warnings,
        unclosed: 0,
    };
    while scanner.at < text.len() {
        if scanner.at == scanner.end {
            scanner.end = scanner.next_secret();
        }
        let line = scanner.line()?;
        scanner.lines.push(line);
        scanner.eat("\r");
        scanner.eat("\n");
    }
    let Scanner { lines, rolls, warnings, .. } = scanner;
    Ok(Layout { lines, rolls, warnings })
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..self.end]
    }

    fn next_secret(&self) -> usize {
        let breaks = self.text[self.at..].match_indices(['\n', '\r']);
        let is_secret = |&start: &usize| {
            let line = self.text[start..].split(['\n', '\r']).next().unwrap_or_default();
            self.own_audience(line) != Audience::All
        };
        breaks.map(|(at, _)| self.at + at + 1).find(is_secret).unwrap_or(self.text.len())
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn roll(&mut self, range: Range<usize>, is_inline: bool) -> Result<Piece> {
        if self.rolls.len() == ROLLS {
            return Err(Error::limit("over the limit of 1,000 rolls in a message").at(range.into()));
        }
        let text = self.text[range.clone()].trim_start();
        let start = range.end - text.len();
        let (range, line) = (start..start + text.trim_end().len(), self.lines.len());
        let label = if is_inline && self.chat.has_enrichers { self.label() } else { None };
        self.rolls.push(Slot { range, is_inline, line, label });
        Ok(Piece::Roll(self.rolls.len() - 1))
    }

    /// Passes the `{label}` that starts here, if one does.
    fn label(&mut self) -> Option<Range<usize>> {
        let (inside, start) = (self.rest().strip_prefix('{')?, self.at + 1);
        let length = inside
            .find(['{', '}', '\n', '\r'])
            .filter(|&at| at > 0 && inside[at..].starts_with('}'))?;
        self.at = start + length + 1;
        Some(start..start + length)
    }

    fn commands(&self) -> &'static [(&'static str, Audience)] {
        self.rules.map_or(&[], |rules| rules.lexicon.commands)
    }

    fn options(&self) -> &'static [&'static str] {
        self.rules.map_or(&[], |rules| rules.lexicon.options)
    }

    /// The command of a line and what follows it. It may come after a `&{…}`.
    fn command<'b>(&self, mut line: &'b str) -> Option<(&'b str, &'b str)> {
        loop {
            line = line.trim_start_matches(chat::is_blank);
            match line.strip_prefix("&{").and_then(|tag| tag.split_once('}')) {
                Some((_, rest)) => line = rest,
                None => return chat::command(line),
            }
        }
    }

    /// Who may see a line, whatever came before it.
    fn own_audience(&self, line: &str) -> Audience {
        match self.command(line) {
            Some((command, rest)) => chat::audience(self.commands(), command, rest),
            None if self.has_macros && line.trim_start_matches(chat::is_blank).starts_with('!') => {
                Audience::Nobody
            }
            None => Audience::All,
        }
    }

    /// Who may see a line. Its command may decide that for the lines after it too.
    fn audience(&mut self, line: &str) -> Audience {
        let own = self.own_audience(line);
        if let Some((command, rest)) = self.command(line)
            && command.eq_ignore_ascii_case("/talktomyself")
        {
            let is_on = chat::talks_to_self(self.standing == Audience::Roller, rest);
            self.standing = if is_on { Audience::Roller } else { Audience::All };
        }
        if self.chat.whispers_go_on && own.to().is_some() {
            self.standing = own.clone();
        }
        if self.standing == Audience::Roller && Audience::Roller.may_see(&own) {
            Audience::Roller
        } else {
            own.or(&self.standing).clone()
        }
    }

    fn line(&mut self) -> Result<Line> {
        loop {
            self.at = self.end - self.rest().trim_start_matches(chat::is_blank).len();
            let Some(length) = words::option(self.options(), self.rest()) else { break };
            self.at += length;
        }
        let (first, start) = (self.rest().split(['\n', '\r']).next().unwrap_or_default(), self.at);
        let mut line = Line {
            command: chat::command(first).map(|(word, _)| start + 1..start + word.len()),
            audience: self.audience(first),
            ..Line::default()
        };
        let (own, is_public) = (self.commands(), words::command(PUBLIC, first).is_some());
        let has_template = self.has_macros && first.contains(TEMPLATE);
        let whole = first;
        let first = match has_template {
            true => {
                &first[..[TEMPLATE, "{{"]
                    .iter()
                    .filter_map(|mark| first.find(mark))
                    .min()
                    .unwrap_or(0)]
            }
            false => first,
        };
        // Without dice after it, `/r` before a template only says that it is public.
        let is_roll = (is_public || words::command(own, whole).is_some())
            && (!has_template || (dice_in(first).is_some() && !first.contains("[[")));
        if let Some(command) = line.command.clone().filter(|_| is_roll) {
            let (end, roll) =
                (self.at + first.len(), self.text[command.end..self.at + first.len()].trim_start());
            // A dialect without comments has no spaces in its rolls either.
            let is_one_word =
                self.rules.is_some_and(|rules| rules.lexicon.comment_marks.is_empty());
            let after = roll
                .find(char::is_whitespace)
                .filter(|_| is_one_word)
                .map_or(end, |length| end - roll.len() + length);
            line.pieces.extend((!is_public).then_some(Piece::Text(start..end - roll.len())));
            line.pieces.push(self.roll(command.end..after, false)?);
            line.pieces.push(Piece::Text(after..end));
            self.at = end;
            if !has_template {
                return Ok(line);
            }
        }
        let within = match line.audience {
            _ if has_template => Within::Template,
            Audience::All => Within::Line,
            _ => Within::Secret,
        };
        let (mark, shown) = (
            self.at + self.rest().find(TEMPLATE).filter(|_| has_template).unwrap_or(0),
            line.pieces.len(),
        );
        loop {
            let pieces = self.pieces(within, &mut line.template)?;
            if line.fields.is_empty() { &mut line.pieces } else { &mut line.unshown }
                .extend(pieces);
            // Fields are often set out one to a line.
            let next = self.rest().trim_start();
            if !(has_template && next.starts_with("{{")) {
                return Ok(line);
            }
            if line.fields.is_empty() {
                let ends_at_mark =
                    |piece: &Piece| matches!(piece, Piece::Text(text) if text.end == mark);
                let end = line.pieces[shown..].iter().position(ends_at_mark);
                line.unshown =
                    line.pieces.split_off(end.map_or(line.pieces.len(), |at| shown + at + 1));
            }
            self.at = self.end - next.len() + 2;
            let opening = self.at - 2..self.at;
            let key = self.pieces(Within::Key, &mut None)?;
            let value =
                if self.eat("=") { self.pieces(Within::Value, &mut None)? } else { Vec::new() };
            let is_closed = self.eat("}}");
            line.fields.push([key, value]);
            if !is_closed && self.end < self.text.len() {
                self.warnings.push(Error::syntax(
                    "this `{{` is not closed before the secret line after it",
                    opening,
                ));
            }
        }
    }

    fn pieces(
        &mut self,
        within: Within,
        template: &mut Option<Range<usize>>,
    ) -> Result<Vec<Piece>> {
        let (mut pieces, mut start, mut braces) = (Vec::new(), self.at, 0usize);
        while let Some(c) = self.rest().chars().next() {
            let (rest, here) = (self.rest(), self.at);
            let ends = match within {
                Within::Line => matches!(c, '\n' | '\r'),
                Within::Secret => matches!(c, '\n' | '\r') && !self.secret_goes_on(braces),
                Within::Template => matches!(c, '\n' | '\r') || rest.starts_with("{{"),
                Within::Key | Within::Value => {
                    (within == Within::Key && c == '=')
                        || (rest.starts_with("}}") && (braces == 0 || !rest.starts_with("}}}")))
                }
            };
            if ends {
                break;
            }
            let piece = if let Some((index, length)) = repeat(rest).filter(|_| self.has_macros) {
                self.at += length;
                Some(Piece::Repeat(index, here..self.at))
            } else if let Some(inside) = self.inline()? {
                self.at = inside.end + 2;
                if self.chat.has_enrichers && self.holds_no_roll(self.text[inside.clone()].trim()) {
                    let warning =
                        Error::syntax("this is no roll, so it stays as text", here..self.at);
                    self.warnings.extend((self.warnings.len() < ROLLS).then_some(warning));
                    continue;
                }
                Some(self.roll(inside, true)?)
            } else if let Some(length) = words::option(self.options(), rest) {
                self.at += length;
                None
            } else if self.has_macros && rest.starts_with(TEMPLATE) {
                let end = rest
                    .find('}')
                    .ok_or_else(|| Error::syntax("this `&{` is never closed", here..here + 2))?;
                template.get_or_insert(here + TEMPLATE.len()..here + end);
                self.at += end + 1;
                None
            } else {
                braces = (braces + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
                self.at += c.len_utf8();
                continue;
            };
            pieces.push(Piece::Text(start..here));
            let label = if let Some(Piece::Roll(roll)) = piece {
                self.rolls[roll].label.clone()
            } else {
                None
            };
            pieces.extend(piece.into_iter().chain(label.map(Piece::Label)));
            start = self.at;
        }
        pieces.push(Piece::Text(start..self.at));
        Ok(pieces)
    }

    /// Whether the words of a secret line go on past the line's end that is here, with so many braces open.
    fn secret_goes_on(&self, braces: usize) -> bool {
        let next = self.rest().trim_start();
        (self.has_macros && braces >= 2)
            || (self.standing.to().is_some() && !next.is_empty() && !next.starts_with('/'))
    }

    /// Whether what is in `[[…]]` is a game system's command or words, and no attempt at a roll.
    fn holds_no_roll(&self, inside: &str) -> bool {
        if inside.starts_with('/') {
            return words::command(self.commands(), inside).is_none();
        }
        let (word, rest) = inside.split_at(words::dotted_length(inside));
        let is_arithmetic =
            rest.trim_start().starts_with(['+', '-', '*', '/', '%']) && dice_in(rest).is_some();
        let is_dice = self.rules.is_some_and(|rules| words::is_dice(&rules.lexicon, inside));
        let is_term =
            is_dice || rest.starts_with('(') || is_arithmetic || (self.is_known)(word, inside);
        inside.is_empty() || (inside.starts_with(char::is_alphabetic) && !is_term)
    }

    /// What is inside the `[[…]]` that starts here, if one does.
    fn inline(&mut self) -> Result<Option<Range<usize>>> {
        let Some(rest) = self.rest().strip_prefix("[[") else { return Ok(None) };
        let mut depth = 0;
        let closes = |&(at, byte): &(usize, u8)| {
            depth += i32::from(byte == b'[') - i32::from(byte == b']');
            depth < 0 && rest.as_bytes()[at..].starts_with(b"]]")
        };
        let Some((end, _)) = rest.bytes().enumerate().find(closes) else {
            let error =
                Error::syntax("this `[[` is never closed, so it is no roll", self.at..self.at + 2);
            if self.unclosed == UNCLOSED {
                return Err(error);
            }
            self.unclosed += 1;
            self.warnings.push(error);
            return Ok(None);
        };
        // In `[[[1d6]]]` the outer brackets are text.
        let is_bracketed = rest[..end]
            .strip_prefix('[')
            .is_some_and(|inside| inside.find(['[', ']']) == inside.len().checked_sub(1));
        Ok((!is_bracketed).then_some(self.at + 2..self.at + 2 + end))
    }
}
