//! The driver that turns plain text into tokens, choosing a token set by what came just before.

mod modifiers;
mod punctuation;
pub(super) mod words;

use std::ops::Range;

use logos::Logos;
use smallvec::SmallVec;

use self::modifiers::first;
use super::Dialect;
use super::ast::{Head, Op, Sides, Verb};
use super::pasted::Plain;
use super::token::{Bracket, Token};
use crate::error::{Error, Result};
use crate::text::excerpt;

/// The tokens that mean the same wherever they stand.
#[derive(Logos)]
enum Common {
    #[regex(r"[0-9]+(\.[0-9]*)?|\.[0-9]+", |_| Token::Number)]
    #[token("+", |_| Token::Operator(Op::Add))]
    #[token("-", |_| Token::Operator(Op::Subtract))]
    #[token("*", |_| Token::Operator(Op::Multiply))]
    #[token("/", |_| Token::Operator(Op::Divide))]
    #[token("//", |_| Token::Operator(Op::FloorDivide))]
    #[token("%", |_| Token::Operator(Op::Modulo))]
    #[token("==", |_| Token::Compare(Op::Equal))]
    #[token("!=", |_| Token::Compare(Op::NotEqual))]
    #[token("<", |_| Token::Compare(Op::Less))]
    #[token(">", |_| Token::Compare(Op::Greater))]
    #[token("<=", |_| Token::Compare(Op::AtMost))]
    #[token(">=", |_| Token::Compare(Op::AtLeast))]
    #[token(",", |_| Token::Comma)]
    #[token("(", |_| Token::Open(Bracket::Round))]
    #[token(")", |_| Token::Close(Bracket::Round))]
    Token(Token),
}

/// What the text up to here ends with, as far as it decides what may touch it.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Nothing,
    /// A number, which a `d` would make a count.
    Number,
    /// A closing bracket, which takes a `d` or a modifier.
    Bracket,
    /// A `d`.
    D,
    /// A modifier that wants its number.
    Modifier(Verb),
    /// Dice, with any modifiers so far.
    Dice,
    /// A number in a list of places.
    Place,
}

pub(super) struct Open {
    bracket: Bracket,
    pub range: Range<usize>,
    /// What the bracketed text will be once it is closed, and where that term starts.
    closes_as: After,
    term: usize,
    /// For a query: where its default ends, and where it does.
    query: Option<Range<usize>>,
}

pub(super) struct Lexer<'a> {
    plain: &'a Plain<'a>,
    text: &'a str,
    dialect: Dialect,
    comments: bool,
    at: usize,
    after: After,
    /// Whether the modifiers being read are on Fate dice.
    fate: bool,
    /// Where the term being read starts.
    term: usize,
    pub open: SmallVec<[Open; 2]>,
    /// The last two tokens, latest first.
    pub recent: [Option<(Token, Range<usize>)>; 2],
    pub comment: Option<Range<usize>>,
}

impl Iterator for Lexer<'_> {
    type Item = Result<(usize, Token, usize)>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.token().transpose()?.map(|(token, length)| {
            let range = self.at..self.at + length;
            self.at = range.end;
            match token {
                Token::Sides(sides) => self.fate = sides == Sides::Fate,
                Token::D | Token::CountedD | Token::Close(_) => self.fate = false,
                _ => {}
            }
            self.recent.swap(0, 1);
            self.recent[0] = Some((token, range.clone()));
            (range.start, token, range.end)
        }))
    }
}

impl<'a> Lexer<'a> {
    pub fn new(plain: &'a Plain<'a>, dialect: Dialect, comments: bool) -> Lexer<'a> {
        let text = &*plain.text;
        let command = |word: &str| {
            let rest = text.trim_start();
            let after =
                rest.get(word.len()..).filter(|_| rest[..word.len()].eq_ignore_ascii_case(word))?;
            (!after.starts_with(char::is_alphabetic)).then(|| text.len() - after.len())
        };
        let at = if dialect == Dialect::Roll20 {
            command("/roll").or_else(|| command("/r")).unwrap_or(0)
        } else {
            0
        };
        Lexer {
            plain,
            text,
            dialect,
            comments,
            at,
            after: After::Nothing,
            fate: false,
            term: 0,
            open: SmallVec::new(),
            recent: [None, None],
            comment: None,
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[cold]
    fn error(&self, length: usize, message: impl Into<String>) -> Error {
        Error::syntax(message, self.plain.span(self.at..self.at + length))
    }

    /// The next token and its length, with `at` moved to its start.
    fn token(&mut self) -> Result<Option<(Token, usize)>> {
        let after = std::mem::replace(&mut self.after, After::Nothing);
        if let Some(found) = self.touching(after)? {
            return Ok(Some(found));
        }
        let spaces = self.bytes().iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        self.at += spaces;
        if let Some(query) = self
            .open
            .last()
            .and_then(|open| open.query.clone())
            .filter(|query| self.at >= query.start)
        {
            if self.at > query.start {
                return Err(Error::syntax(
                    "the default of this query is not a roll",
                    self.plain.span(query.end - 1..query.end),
                ));
            }
            return Ok(Some((self.close(Bracket::Query), query.len())));
        }
        let rest = self.rest();
        let operand_ended = self.recent[0].as_ref().is_some_and(|(token, _)| token.ends_operand());
        let only_comment =
            self.recent[0].is_none() && self.dialect != Dialect::Roll20 && rest.starts_with('#');
        if rest.is_empty()
            || only_comment
            || (operand_ended
                && (spaces > 0 || rest.starts_with('#'))
                && self.open.is_empty()
                && self.takes_comment(spaces > 0))
        {
            return Ok(None);
        }
        if self.dialect == Dialect::Pcgen
            && matches!(after, After::Dice | After::Place)
            && rest.starts_with('/')
        {
            return Err(self.ambiguous_slash());
        }
        let attached = matches!(after, After::D | After::Modifier(_));
        if !attached {
            self.term = self.at;
        }
        let closes_as = match after {
            After::Modifier(Verb::KeepPlaces) => After::Place,
            _ if attached => After::Dice,
            _ => After::Bracket,
        };
        if !rest.starts_with(|c: char| c.is_ascii_digit() || c == '+')
            && let Some(found) = self.special(operand_ended, closes_as)?
        {
            return Ok(Some(found));
        }
        let negative = usize::from(attached && rest.starts_with('-'));
        let Some((Common::Token(token), length)) = first(&rest[negative..]) else {
            return self.word().map(Some);
        };
        match token {
            Token::Number => self.after = if attached { closes_as } else { After::Number },
            Token::Open(bracket) => self.begin(bracket, 1, closes_as),
            Token::Close(bracket) => drop(self.close(bracket)),
            _ => {}
        }
        Ok(Some((token, negative + length)))
    }

    /// A token that has its meaning only because it touches the one before.
    fn touching(&mut self, after: After) -> Result<Option<(Token, usize)>> {
        let counts =
            after == After::Number || (after == After::Bracket && words::starts_dice(self.rest()));
        Ok(Some(match (after, self.bytes()) {
            (After::D, [sides @ (b'%' | b'f' | b'F'), ..]) => {
                self.after = After::Dice;
                (Token::Sides(if *sides == b'%' { Sides::Percent } else { Sides::Fate }), 1)
            }
            (After::D, [b'0'..=b'9' | b'(' | b'[' | b'@' | b'?', ..])
            | (After::Nothing | After::Modifier(_), _) => return Ok(None),
            (After::D, _) => {
                self.at -= 1;
                return Err(self
                    .error(1, "`d` needs the number of sides right after it")
                    .with_hint("write dice like 2d6, or 2d(x) for a computed size"));
            }
            (_, [b'd' | b'D', ..]) if counts => {
                self.after = After::D;
                (Token::CountedD, 1)
            }
            (After::Place, [b',', b'0'..=b'9', ..]) => {
                self.after = After::Modifier(Verb::KeepPlaces);
                (Token::AndPlace, 1)
            }
            (After::Number, _) | (After::Bracket, [b'/', ..]) | (_, [] | [b' ' | b'+', ..]) => {
                return Ok(None);
            }
            _ => return self.modifier(),
        }))
    }

    #[inline(never)]
    fn modifier(&mut self) -> Result<Option<(Token, usize)>> {
        let rest = self.rest();
        let Some(found) = modifiers::read(self.dialect, rest) else { return Ok(None) };
        if rest.starts_with('/')
            && (!found.has_number
                || self.plain.verbatim(self.at..self.at + 1).starts_with('÷')
                || rest[1..]
                    .trim_start_matches(|c: char| c.is_ascii_digit())
                    .starts_with(['d', 'D', '.']))
        {
            return Err(self.ambiguous_slash());
        }
        if found.needs_number && !found.has_number {
            let word = &rest[..found.length];
            return Err(self
                .error(found.length, format!("`{word}` needs a number right after it"))
                .with_hint(format!("for example, {word}2")));
        }
        let on_faces = matches!(
            found.verb,
            Verb::Reroll | Verb::RerollOnce | Verb::Explode | Verb::Compound | Verb::Penetrate
        );
        if on_faces && !found.has_number && self.fate && words::is_minus_one(&rest[found.length..])
        {
            let (word, equal) =
                (&rest[..found.length], if self.dialect == Dialect::Roll20 { "=-1" } else { "<0" });
            return Err(self
                .error(found.length + 2, "this `-1` could be a face or a subtraction")
                .with_hint(format!(
                    "for the face, write {word}{equal}; to subtract, write {word} - 1"
                )));
        }
        let head = Head {
            verb: found.verb,
            pick: found.pick,
            span: self.plain.span(self.at..self.at + found.length),
        };
        self.after = if found.has_number { After::Modifier(found.verb) } else { After::Dice };
        Ok(Some((
            if found.has_number { Token::Modifier(head) } else { Token::BareModifier(head) },
            found.length,
        )))
    }

    #[cold]
    fn ambiguous_slash(&self) -> Error {
        let (dice, right) =
            (excerpt(self.text[self.term..self.at].trim_end()), self.rest()[1..].trim_start());
        let length = if right.starts_with('(') {
            right.find(')').map(|at| at + 1)
        } else {
            let signs = right.len() - right.trim_start_matches(['-', '+']).len();
            right[signs..]
                .find(|c: char| !c.is_alphanumeric() && !"._".contains(c))
                .map(|at| signs + at)
        };
        let right = excerpt(&right[..length.unwrap_or(right.len())]);
        let kept = if !right.is_empty() && right.bytes().all(|b| b.is_ascii_digit()) {
            &right
        } else {
            "N"
        };
        self.error(1, "this `/` could keep dice or divide").with_hint(format!(
            "to keep the highest, write {dice}/{kept}; to divide, write ({dice})/{right}"
        ))
    }

    /// Whether the rest of the text is a comment. If so, it is taken.
    #[inline(never)]
    fn takes_comment(&mut self, spaced: bool) -> bool {
        let rest = self.rest();
        let marked = rest.starts_with('#');
        let goes_on = || {
            let operator = first(rest).is_some_and(|(Common::Token(token), _)| {
                matches!(token, Token::Operator(_) | Token::Compare(_) | Token::Close(_))
            });
            let term = self.dialect == Dialect::Roll20
                && ["@{", "?{", "{"].iter().any(|open| rest.starts_with(open));
            // In `4d6kh 3` the number is the modifier's, and without it the roll is another.
            let amount = matches!(self.recent[0], Some((Token::BareModifier(_), _)))
                && words::is_amount(rest);
            (operator || term || amount || rest.starts_with(['[', '^']))
                && !words::is_emphasis(rest)
        };
        if marked
            || (self.comments && spaced && !goes_on() && !words::is_notation(self.dialect, rest))
        {
            self.comment = Some(self.at + usize::from(marked)..self.text.len());
            self.at = self.text.len();
        }
        self.comment.is_some()
    }

    fn begin(&mut self, bracket: Bracket, length: usize, closes_as: After) {
        // A call's bracket belongs to the term that its name starts.
        let term = match &self.recent[0] {
            Some((Token::Name, name)) => name.start,
            _ => self.term,
        };
        self.open.push(Open {
            bracket,
            range: self.at..self.at + length,
            closes_as,
            term,
            query: None,
        });
    }

    fn close(&mut self, bracket: Bracket) -> Token {
        if self.is_in(bracket)
            && let Some(open) = self.open.pop()
        {
            (self.after, self.term) = (open.closes_as, open.term);
        }
        Token::Close(bracket)
    }

    fn is_in(&self, bracket: Bracket) -> bool {
        self.open.last().is_some_and(|open| open.bracket == bracket)
    }

    #[inline(never)]
    fn word(&mut self) -> Result<(Token, usize)> {
        let rest = self.rest();
        if words::is_dice(self.dialect, rest)
            || (self.dialect == Dialect::Isometry && rest.starts_with(['d', 'D']))
        {
            self.after = After::D;
            return Ok((Token::D, 1));
        }
        match rest.chars().next() {
            Some(c) if !c.is_alphabetic() && c != '_' => Err(super::explain::stray(
                c,
                self.plain.span(self.at..self.at + c.len_utf8()),
                self.dialect,
            )),
            _ => Ok((Token::Name, words::length(rest))),
        }
    }
}
