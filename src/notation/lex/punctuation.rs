//! Quotes, brackets, labels and variables, which each dialect has its own of.

use smallvec::SmallVec;

use super::{After, Lexer, modifiers};
use crate::error::Result;
use crate::notation::Dialect;
use crate::notation::ast::{Op, Verb};
use crate::notation::token::{Bracket, Token};

impl Lexer<'_> {
    /// The punctuation that only some dialects have.
    #[inline(never)]
    pub(super) fn special(
        &mut self,
        operand_ended: bool,
        closes_as: After,
    ) -> Result<Option<(Token, usize)>> {
        use Dialect::{D20, Pcgen, Roll20};
        let rest = self.rest();
        let refused = |what: &str, length| {
            Err(self.error(length, format!("Roll20's {what} are not supported")))
        };
        let (bracket, length, closes_as) = match (self.dialect, rest.as_bytes()) {
            (Pcgen, [b'^', ..]) => return Ok(Some((Token::Operator(Op::Power), 1))),
            (Roll20, [b'*', b'*', ..]) => return Ok(Some((Token::Operator(Op::Power), 2))),
            (Pcgen, [letter @ (b't' | b'T'), ..]) if operand_ended && modifiers::bound(rest) => {
                self.after = After::Modifier(Verb::Minimum);
                return Ok(Some((
                    Token::Bound(if *letter == b't' { Op::Floor } else { Op::Ceiling }),
                    1,
                )));
            }
            (Pcgen, [b'"' | b'\'', ..])
                if operand_ended
                    && self.is_in(Bracket::Quote)
                    && !self
                        .open
                        .last()
                        .is_some_and(|open| rest.starts_with(&self.text[open.range.clone()])) =>
            {
                return Err(
                    self.error(1, "this quote does not match the one that opens the string")
                );
            }
            (Pcgen, [b'"' | b'\'', ..]) if operand_ended => {
                return Ok(Some((self.close(Bracket::Quote), 1)));
            }
            (Pcgen, [b']', ..]) => return Ok(Some((self.close(Bracket::Square), 1))),
            (Roll20, [b']', b']', ..]) => return Ok(Some((self.close(Bracket::Inline), 2))),
            (Roll20, [b'}', ..]) => return Ok(Some((self.close(Bracket::Curly), 1))),
            (Pcgen, [b'"' | b'\'', ..]) => (Bracket::Quote, 1, After::Nothing),
            (Pcgen, [b'[', ..]) => (Bracket::Square, 1, closes_as),
            (Roll20, [b'[', b'[', ..]) => (Bracket::Inline, 2, closes_as),
            (Roll20, [b'{', ..]) => (Bracket::Curly, 1, After::Dice),
            (Roll20, [b'@' | b'?', b'{', ..]) => return self.variable(closes_as).map(Some),
            (Roll20, [b'&', b'{', ..]) => return refused("roll templates", 2),
            (Roll20, [b'#', ..] | [b'%', b'{', ..]) if !operand_ended => {
                return refused("macros and abilities", 1);
            }
            (Roll20, [b't' | b'T', b'[', ..]) if operand_ended => {
                return refused("rollable tables", 2);
            }
            (D20 | Roll20, [b'[', ..]) => {
                match rest.find([']', '\n']).filter(|&end| rest[end..].starts_with(']')) {
                    Some(end) => return Ok(Some((Token::Label, end + 1))),
                    None => return Err(self.error(1, "this `[` is never closed")),
                }
            }
            _ => return Ok(None),
        };
        self.begin(bracket, length, closes_as);
        Ok(Some((Token::Open(bracket), length)))
    }

    /// `@{name}`, `?{prompt}`, or the start of `?{prompt|default}` or `?{prompt|choice,value|…}`.
    fn variable(&mut self, closes_as: After) -> Result<(Token, usize)> {
        let (rest, mut depth) = (self.rest(), 0);
        // The bars and the end of this one, leaving out those of any inside it.
        let mut marks = rest.bytes().enumerate().filter(|&(_, byte)| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            (byte == b'|' && depth == 1) || (byte == b'}' && depth == 0)
        });
        let mut bars: SmallVec<[usize; 2]> = SmallVec::new();
        let end = marks.find_map(|(at, byte)| {
            if byte == b'}' {
                Some(at)
            } else {
                bars.push(at);
                None
            }
        });
        let end =
            end.ok_or_else(|| self.error(2, format!("this `{}` is never closed", &rest[..2])))?;
        if rest[2..bars.first().copied().unwrap_or(end)].trim().is_empty() {
            return Err(self.error(end + 1, "this variable has no name"));
        }
        let default = bars.first().map(|&bar| bar + 1..bars.get(1).copied().unwrap_or(end));
        let Some(mut default) = default
            .filter(|default| rest.starts_with('?') && !rest[default.clone()].trim().is_empty())
        else {
            self.after = closes_as;
            return Ok((
                if rest.starts_with('?') { Token::Query } else { Token::Attribute },
                end + 1,
            ));
        };
        if bars.len() > 1 {
            default.start += rest[default.clone()].find(',').map_or(0, |comma| comma + 1);
        }
        self.begin(Bracket::Query, 2, closes_as);
        self.open
            .iter_mut()
            .rev()
            .take(1)
            .for_each(|open| open.query = Some(self.at + default.end..self.at + end + 1));
        Ok((Token::Open(Bracket::Query), default.start))
    }
}
