//! The tokens by which dice text uses a script: a game's commands, and options and texts as arguments.

use super::{After, Lexer, words};
use crate::base::error::Result;
use crate::notation::game_commands::matching::{Match, Matcher};
use crate::notation::token::{Bracket, Token};

pub(super) struct Commands<'a> {
    pub matcher: Matcher<'a>,
    /// Those whose holes are being read, innermost last, each with the length of the text around it.
    pub open: Vec<(Match, usize)>,
}

impl Lexer<'_> {
    /// The start of a command, of one of its holes, or its end. While a hole is read, the text ends where that does.
    #[inline(never)]
    pub(super) fn command(&mut self, after: After) -> Option<(Token, usize)> {
        let (whole, commands) = (&*self.plain.text, self.commands.as_mut()?);
        if self.at == self.text.len() {
            let (found, around) = commands.open.last_mut()?;
            if let Some(hole) = found.holes.pop() {
                (self.at, self.text) = (hole.start, &whole[..hole.end]);
                return Some((Token::Hole, 0));
            }
            let length = found.end - self.at;
            (self.text, self.after) = (&whole[..*around], After::Bracket);
            commands.open.pop();
            return Some((Token::CommandEnd, length));
        }
        if after != After::Nothing
            || self.recent[0].as_ref().is_some_and(|(token, _)| token.ends_operand())
        {
            return None;
        }
        self.skip_blanks();
        let (term, is_option) = (self.at..self.text.len(), self.option().is_some());
        let commands = self.commands.as_mut().filter(|_| !is_option)?;
        let found = commands.matcher.find(term.clone())?;
        let token = Token::Command(found.command);
        commands.open.push((found, term.end));
        (self.text, self.term) = (&whole[..term.start], term.start);
        Some((token, 0))
    }

    fn is_at_argument(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_call)
            && matches!(
                self.recent[0],
                Some((Token::Comma | Token::Open(Bracket::Round) | Token::Option, _))
            )
    }

    /// The length of the `name=` that an argument starts with.
    fn option(&self) -> Option<usize> {
        let rest = Some(self.rest()).filter(|_| self.is_at_argument())?;
        let value = rest[words::length(rest)..].trim_ascii_start().strip_prefix('=')?;
        // In some dialects `d6=3` counts dice.
        let counts =
            || words::is_dice(self.lexicon, rest) && words::is_modifiers(self.lexicon, "=1");
        let is_name = rest.starts_with(|c: char| c.is_alphabetic() || c == '_');
        (is_name && !value.starts_with('=') && !counts()).then(|| rest.len() - value.len())
    }

    /// The `name=` or the `"text"` that an argument starts with.
    pub(super) fn argument(&self) -> Result<Option<(Token, usize)>> {
        let Some(inside) = self.rest().strip_prefix('"').filter(|_| self.is_at_argument()) else {
            return Ok(self.option().map(|length| (Token::Option, length)));
        };
        let length = inside.find('"').ok_or_else(|| self.error(1, "this `\"` is never closed"))?;
        Ok(Some((Token::Text, length + 2)))
    }
}
