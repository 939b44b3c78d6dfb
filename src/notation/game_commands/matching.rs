//! Finding the command that a term starts with.

use std::cell::OnceCell;
use std::ops::Range;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::groups::{Group, groups};
use super::template::{Slot, Symbol, Takes};
use super::{CommandId, GameCommands};
use crate::notation::lex::lexicon::{Lexicon, Mark};
use crate::notation::lex::words;
use crate::notation::token::Bracket;

/// The commands, and what tells whether a name means something else, given whether it is called.
pub(crate) type Claims<'a> = (&'a GameCommands, &'a dyn Fn(&str, bool) -> bool);

pub(crate) struct Match {
    pub command: CommandId,
    /// Where the number or the roll of each hole is, last first.
    pub holes: SmallVec<[Range<usize>; 4]>,
    pub end: usize,
}

/// A slot of the text.
struct Filled {
    sign: Option<u8>,
    /// Without the sign.
    range: Range<usize>,
}

pub(crate) struct Matcher<'a> {
    claims: Claims<'a>,
    lexicon: &'static Lexicon,
    text: &'a str,
    groups: OnceCell<HashMap<usize, Group>>,
}

impl<'a> Matcher<'a> {
    pub fn new(claims: Claims<'a>, lexicon: &'static Lexicon, text: &'a str) -> Matcher<'a> {
        Matcher { claims, lexicon, text, groups: OnceCell::new() }
    }

    fn group(&self, at: usize) -> Option<&Group> {
        let has_inline_rolls = || self.opens_inline_roll("[[");
        self.groups.get_or_init(|| groups(self.text, has_inline_rolls())).get(&at)
    }

    fn opens_inline_roll(&self, text: &str) -> bool {
        matches!((self.lexicon.punctuation)(text, false), Some(Mark::Open(Bracket::Inline, _)))
    }

    /// The end of the whole number, bracketed roll or marked variable that starts here.
    fn slot_end(&self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        match rest.as_bytes() {
            [b'0'..=b'9', ..] => Some(at + rest.bytes().take_while(u8::is_ascii_digit).count()),
            [b'(', ..] => self.group(at).filter(|group| !group.has_comma).map(|group| group.end),
            [b'[', b'[', ..] if self.opens_inline_roll(rest) => Some(self.group(at)?.end),
            [b'@' | b'?' | b'$', next, ..] if !next.is_ascii_digit() => {
                match (self.lexicon.punctuation)(rest, false)? {
                    Mark::Named(_, _, length) => Some(at + length),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The next symbol and its end. A slot is added to those that have been filled.
    fn symbol(
        &self,
        mut at: usize,
        last: Option<Symbol>,
        filled: &mut SmallVec<[Filled; 4]>,
    ) -> Option<(Symbol, usize)> {
        let rest = self.text[at..].trim_ascii_start();
        let (next, start) = (rest.chars().next()?, self.text.len() - rest.len());
        if std::mem::replace(&mut at, start) < start && !last?.absorbs_spaces(next) {
            return Some((Symbol::Char(' '), at));
        }
        let sign = (matches!(next, '+' | '-') && Symbol::allows_sign(last)).then_some(next as u8);
        let start = at + usize::from(sign.is_some());
        let Some(end) = self.slot_end(start) else {
            return Some((Symbol::of(next), at + next.len_utf8()));
        };
        filled.push(Filled { sign, range: start..end });
        Some((Symbol::Slot, end))
    }

    fn fits(&self, slot: &Slot, Filled { sign, range }: &Filled) -> bool {
        slot.takes_sign(*sign)
            && match &slot.takes {
                Takes::Any => true,
                Takes::Parentheses => self.text[range.clone()].starts_with('('),
                Takes::Digits(digits) => self.text[range.clone()] == **digits,
            }
    }

    /// Whether a command can end here, and leave no part of a word, a number or a call.
    fn is_boundary(&self, end: usize) -> bool {
        let rest = &self.text[end..];
        !rest.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '('))
            && !matches!(rest.as_bytes(), [b'.', b'0'..=b'9', ..])
    }

    /// The longest command that lies at the start of a range, unless the dialect or a name has a claim to that.
    pub fn find(&self, within: Range<usize>) -> Option<Match> {
        let (commands, mut filled, mut longest) = (self.claims.0, SmallVec::new(), None);
        let (mut node, mut at, mut last) = (0, within.start, None);
        while let Some((symbol, end)) = self.symbol(at, last, &mut filled)
            && end <= within.end
            && let Some(&next) = commands.edges.get(&(node, symbol))
        {
            (node, at, last) = (next, end, Some(symbol));
            let fits = |slots: &[Slot]| slots.iter().zip(&filled).all(|(a, b)| self.fits(a, b));
            if self.is_boundary(end)
                && let Some(place) = commands.endings(node).iter().position(|own| fits(&own.slots))
            {
                longest = Some((node, place, end));
            }
        }
        let (node, place, end) = longest.filter(|_| !self.is_claimed(within.start))?;
        let hole = |(slot, Filled { sign, range }): (&Slot, &Filled)| {
            let start = range.start - usize::from(sign.is_some() && slot.sign.is_none());
            (!matches!(slot.takes, Takes::Digits(_))).then_some(start..range.end)
        };
        let holes = commands.endings(node)[place].slots.iter().zip(&filled).rev().filter_map(hole);
        Some(Match { command: (node, place as u32), holes: holes.collect(), end })
    }

    /// Whether the term that starts here is the dialect's own dice, a variable or a call.
    fn is_claimed(&self, start: usize) -> bool {
        let (lexicon, is_taken, term) = (self.lexicon, self.claims.1, &self.text[start..]);
        let Some(count_end) = self.slot_end(start) else {
            let (word, name) = (&term[..words::length(term)], &term[..words::dotted_length(term)]);
            return words::is_dice(lexicon, term)
                || is_taken(name, term[name.len()..].starts_with('('))
                || (word != name && is_taken(word, false));
        };
        let rest = &self.text[count_end..];
        let is_own_term = match self.text.as_bytes()[start] {
            b'(' => {
                self.group(start).is_some_and(|group| group.has_dice)
                    && words::is_modifiers(lexicon, rest)
            }
            _ => lexicon.exponents && words::exponent(rest) > 0,
        };
        is_own_term
            || words::is_dice(lexicon, rest)
            || matches!(rest.as_bytes(), [_, b'[', ..] if (lexicon.punctuation)(rest, true).is_some())
    }
}
