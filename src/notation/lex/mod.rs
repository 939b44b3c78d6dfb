//! The driver that turns plain text into tokens, choosing a token set by what came just before.

mod calls;
pub(super) mod lexicon;
mod modifiers;
pub(super) mod words;

use std::ops::Range;

use logos::Logos;
use smallvec::SmallVec;

use self::calls::Commands;
use self::lexicon::{Lexicon, Mark, Takes, first};
use super::ast::{Op, Sides, Verb};
use super::audience::Audience;
use super::game_commands::matching::{Claims, Matcher};
use super::token::{Bracket, Token};
use crate::base::error::{Error, Result, Span};
use crate::base::pasted::Plain;
use crate::base::text::excerpt;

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
    /// A modifier that wants its number, and what that number may lead to.
    Modifier(Then),
    /// A modifier's number, which a comparison would make its cap.
    Cap,
    /// Dice, with any modifiers so far.
    Dice,
    /// A number in a list of places.
    Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Then {
    Nothing,
    Place,
    Test,
}

/// A stretch of the text as given that is read as one number, if it stands as a whole term.
#[derive(Clone, Copy)]
pub(super) struct Atom {
    pub span: Span,
    /// Whether it stands for dice, so that what touches it is a modifier.
    pub is_dice: bool,
}

pub(super) struct Open {
    bracket: Bracket,
    pub range: Range<usize>,
    /// What the bracketed text will be once it is closed, and where that term starts.
    closes_as: After,
    term: usize,
    is_call: bool,
}

pub(super) struct Lexer<'a> {
    plain: &'a Plain<'a>,
    text: &'a str,
    pub lexicon: &'static Lexicon,
    /// The lexicons whose modifiers are a mistake, and no comment, after a roll.
    pub others: &'static [&'static Lexicon],
    comments: bool,
    /// Those not yet passed, in order.
    atoms: &'a [Atom],
    commands: Option<Commands<'a>>,
    at: usize,
    /// That of the command before the roll.
    pub audience: &'static Audience,
    after: After,
    /// Whether the modifiers being read are on Fate dice.
    fate: bool,
    /// Where the term being read starts.
    term: usize,
    pub open: SmallVec<[Open; 2]>,
    /// The last two tokens, latest first.
    pub recent: [Option<(Token, Range<usize>)>; 2],
    /// The comment, and whether it starts with a mark.
    pub comment: Option<(Range<usize>, bool)>,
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
    pub fn new(
        plain: &'a Plain<'a>,
        lexicon: &'static Lexicon,
        others: &'static [&'static Lexicon],
        comments: bool,
        atoms: &'a [Atom],
        claims: Option<Claims<'a>>,
    ) -> Lexer<'a> {
        let text = &*plain.text;
        let matcher =
            |claims| Commands { matcher: Matcher::new(claims, lexicon, text), open: Vec::new() };
        let command =
            if lexicon.commands.is_empty() { None } else { words::command(lexicon.commands, text) };
        let (at, audience) =
            command.map_or((0, &Audience::All), |(place, audience)| (place.end, audience));
        Lexer {
            plain,
            text,
            lexicon,
            others,
            comments,
            atoms,
            commands: claims.filter(|_| lexicon.game_commands).map(matcher),
            at,
            audience,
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
        if self.commands.is_some()
            && let Some(found) = self.command(after)
        {
            return Ok(Some(found));
        }
        if let Some(found) = self.common(after) {
            return Ok(Some(found));
        }
        if let Some(found) = self.touching(after)? {
            return Ok(Some(found));
        }
        let spaces = self.skip_blanks();
        let rest = self.rest();
        let Some(&next) = rest.as_bytes().first() else { return Ok(None) };
        let operand_ended = self.recent[0].as_ref().is_some_and(|(token, _)| token.ends_operand());
        let marked = !next.is_ascii_alphanumeric() && self.lexicon.comment_marks.contains(&next);
        if (marked && self.recent[0].is_none() && !self.lexicon.macros)
            || (operand_ended
                && (spaces > 0 || marked)
                && self.open.is_empty()
                && self.takes_comment(marked))
        {
            return Ok(None);
        }
        if next == b'/' && self.lexicon.slash_keeps && matches!(after, After::Dice | After::Place) {
            return Err(self.ambiguous_slash());
        }
        let attached = matches!(after, After::D | After::Modifier(_));
        if !attached {
            self.term = self.at;
        }
        let closes_as = match after {
            After::Modifier(Then::Place) => After::Place,
            After::Modifier(Then::Test) => After::Cap,
            _ if attached => After::Dice,
            _ => After::Bracket,
        };
        if !self.atoms.is_empty()
            && !operand_ended
            && let Some(length) = self.atom(closes_as)
        {
            return Ok(Some((Token::Number, length)));
        }
        if !(next.is_ascii_digit() || next == b'+')
            && let Some(mark) = (self.lexicon.punctuation)(rest, operand_ended)
        {
            return self.marked(mark, operand_ended, closes_as).map(Some);
        }
        let negative = usize::from(attached && rest.starts_with('-'));
        let Some((Common::Token(token), mut length)) = first(&rest[negative..]) else {
            return self.word().map(Some);
        };
        match token {
            Token::Number if attached => self.after = closes_as,
            Token::Number => {
                self.after = After::Number;
                length += if self.lexicon.exponents { words::exponent(&rest[length..]) } else { 0 };
            }
            Token::Open(bracket) => self.begin(bracket, 1, closes_as),
            Token::Close(bracket) => drop(self.close(bracket)),
            _ => {}
        }
        Ok(Some((token, negative + length)))
    }

    /// The tokens that most of any roll is made of, where they can mean only one thing: `+`, and digits where a number is due.
    #[inline(always)]
    fn common(&mut self, after: After) -> Option<(Token, usize)> {
        let bytes = self.bytes();
        let then = match (after, bytes.first()?) {
            (After::Dice | After::Number | After::Bracket, b'+') => {
                return Some((Token::Operator(Op::Add), 1));
            }
            (After::D | After::Modifier(Then::Nothing), b'0'..=b'9') => After::Dice,
            (After::Nothing, b'0'..=b'9') => After::Number,
            _ => return None,
        };
        let length = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        if !self.atoms.is_empty() || matches!(bytes.get(length), Some(b'.' | b'e' | b'E')) {
            return None;
        }
        if then == After::Number {
            self.term = self.at;
        }
        self.after = then;
        Some((Token::Number, length))
    }

    /// Passes spaces and options, and gives their length.
    #[inline]
    fn skip_blanks(&mut self) -> usize {
        let start = self.at;
        while let Some(&byte) = self.text.as_bytes().get(self.at) {
            self.at += match byte {
                _ if byte.is_ascii_whitespace() => 1,
                b'&' => match words::option(self.lexicon.options, self.rest()) {
                    Some(length) => length,
                    None => break,
                },
                _ => break,
            };
        }
        self.at - start
    }

    /// The length of the atom that starts here, unless more digits run into it.
    #[inline(never)]
    fn atom(&mut self, closes_as: After) -> Option<usize> {
        let offset = |given: u32| self.plain.offset(given as usize);
        self.atoms =
            &self.atoms[self.atoms.partition_point(|atom| offset(atom.span.start) < self.at)..];
        let atom = self.atoms.first().filter(|atom| offset(atom.span.start) == self.at)?;
        let end = offset(atom.span.end);
        if end == self.at || self.text[end..].starts_with(|c: char| c.is_ascii_digit() || c == '.')
        {
            return None;
        }
        self.after =
            if atom.is_dice && closes_as == After::Bracket { After::Dice } else { closes_as };
        Some(end - self.at)
    }

    /// The token for punctuation of the dialect's own.
    #[inline(never)]
    fn marked(
        &mut self,
        mark: Mark,
        operand_ended: bool,
        closes_as: After,
    ) -> Result<(Token, usize)> {
        let (bracket, length, closes_as) = match mark {
            Mark::Token(token, length) => return Ok((token, length)),
            Mark::Named(token, name, length) => {
                self.after = closes_as;
                let name = self.plain.span(self.at + name.start..self.at + name.end);
                return Ok((token(name), length));
            }
            Mark::Bound(op) => {
                self.after = After::Modifier(Then::Nothing);
                return Ok((Token::Bound(op), 1));
            }
            Mark::Refused(error, length) => {
                return Err(error.at(self.plain.span(self.at..self.at + length)));
            }
            Mark::Close(bracket, length) => return Ok((self.close(bracket), length)),
            Mark::Quote if operand_ended => {
                let differs =
                    |open: &Open| !self.rest().starts_with(&self.text[open.range.clone()]);
                if self.is_in(Bracket::Quote) && self.open.last().is_some_and(differs) {
                    return Err(
                        self.error(1, "this quote does not match the one that opens the string")
                    );
                }
                return Ok((self.close(Bracket::Quote), 1));
            }
            Mark::Quote => (Bracket::Quote, 1, After::Nothing),
            Mark::Open(Bracket::Curly, length) => (Bracket::Curly, length, After::Dice),
            Mark::Open(bracket, length) => (bracket, length, closes_as),
        };
        self.begin(bracket, length, closes_as);
        Ok((Token::Open(bracket), length))
    }

    /// A token that has its meaning only because it touches the one before.
    fn touching(&mut self, after: After) -> Result<Option<(Token, usize)>> {
        let counts = after == After::Number
            || (after == After::Bracket && words::starts_dice(self.lexicon, self.rest()));
        Ok(Some(match (after, self.bytes()) {
            (After::D, [sides @ (b'%' | b'f' | b'F'), ..]) => {
                self.after = After::Dice;
                (Token::Sides(if *sides == b'%' { Sides::Percent } else { Sides::Fate }), 1)
            }
            (After::D, [b'c' | b'C', ..]) if self.lexicon.coins => {
                self.after = After::Dice;
                (Token::Sides(Sides::Coin), 1)
            }
            (After::D, [b'0'..=b'9' | b'(' | b'[' | b'@' | b'?' | b'$', ..])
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
                self.after = After::Modifier(Then::Place);
                (Token::AndPlace, 1)
            }
            (After::Cap, [b'<' | b'>' | b'=', ..]) => {
                let Some((pick, length)) = (self.lexicon.selector)(self.rest()) else {
                    return Ok(None);
                };
                self.after = After::Modifier(Then::Nothing);
                (Token::Then(pick), length)
            }
            (After::Bracket, [b'.', ..]) if self.lexicon.names && words::is_field(self.rest()) => {
                self.after = After::Bracket;
                (Token::Field, 1 + words::length(&self.rest()[1..]))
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
        let Some(found) = modifiers::read(self.lexicon, rest) else { return Ok(None) };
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
            Verb::Reroll
                | Verb::RerollOnce
                | Verb::Explode
                | Verb::ExplodeEach
                | Verb::Compound
                | Verb::Penetrate
                | Verb::Success
                | Verb::CountFailures
                | Verb::Failure
                | Verb::SubtractFailures
        );
        if on_faces
            && found.takes != Takes::Nothing
            && !found.has_number
            && self.fate
            && words::is_minus_one(self.lexicon, &rest[found.length..])
        {
            let (word, equal) = (&rest[..found.length], self.lexicon.hints.minus_one);
            return Err(self
                .error(found.length + 2, "this `-1` could be a face or a subtraction")
                .with_hint(format!(
                    "for the face, write {word}{equal}; to subtract, write {word} - 1"
                )));
        }
        let head = (found.verb, found.pick);
        self.after = match (found.has_number, found.verb, found.takes) {
            (false, ..) => After::Dice,
            (_, Verb::KeepPlaces, _) => After::Modifier(Then::Place),
            (.., Takes::CapAndSelector) => After::Modifier(Then::Test),
            _ => After::Modifier(Then::Nothing),
        };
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
    fn takes_comment(&mut self, marked: bool) -> bool {
        let rest = self.rest();
        let goes_on = || {
            let operator = first(rest).is_some_and(|(Common::Token(token), _)| {
                matches!(token, Token::Operator(_) | Token::Compare(_) | Token::Close(_))
            });
            let term = self.lexicon.term_openers.iter().any(|open| rest.starts_with(open));
            // In `4d6kh 3` the number is the modifier's, and without it the roll is another.
            let amount = matches!(self.recent[0], Some((Token::BareModifier(_), _)))
                && words::is_amount(rest);
            (operator || term || amount || rest.starts_with(['[', '^']))
                && !words::is_emphasis(rest)
        };
        if marked
            || (self.comments && !goes_on() && !words::is_notation(self.lexicon, self.others, rest))
        {
            self.comment = Some((self.at..self.text.len(), marked));
            self.at = self.text.len();
        }
        self.comment.is_some()
    }

    fn begin(&mut self, bracket: Bracket, length: usize, closes_as: After) {
        // A call's bracket belongs to the term that its name starts.
        let (term, is_call) = match &self.recent[0] {
            Some((Token::Name, name)) => (name.start, true),
            _ => (self.term, false),
        };
        let range = self.at..self.at + length;
        self.open.push(Open { bracket, range, closes_as, term, is_call });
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
        if let Some(found) = self.argument()? {
            return Ok(found);
        }
        let rest = self.rest();
        // A script may call a function `d66`.
        let is_call = || self.lexicon.names && rest[words::length(rest)..].starts_with("()");
        if (words::is_dice(self.lexicon, rest) && !is_call())
            || (!self.lexicon.names && rest.starts_with(['d', 'D']))
        {
            self.after = After::D;
            return Ok((Token::D, 1));
        }
        match rest.chars().next() {
            Some(c) if !c.is_alphabetic() && c != '_' => {
                let error = self.error(c.len_utf8(), format!("`{c}` has no meaning here"));
                Err(match self.lexicon.hints.for_stray(c) {
                    Some(hint) => error.with_hint(hint),
                    None => error,
                })
            }
            _ => Ok((Token::Name, words::dotted_length(rest))),
        }
    }
}
