//! Saying in dice words why a grammar refused a token.

use lalrpop_util::ParseError;

use super::Dialect;
use super::lex::{Lexer, words};
use super::pasted::Plain;
use super::token::{Bracket, Token};
use crate::error::Error;
use crate::text::excerpt;

pub(super) fn explain(error: ParseError<usize, Token, Error>, lexer: &Lexer<'_>, plain: &Plain<'_>, dialect: Dialect) -> Error {
    let [last, before] = &lexer.recent;
    let shown = |range: &std::ops::Range<usize>| excerpt(&plain.text[range.clone()]).into_owned();
    let (token, range) = match (error, last) {
        (ParseError::User { error }, _) => return error,
        (_, None) => return Error::syntax("there is nothing to roll", plain.span(0..0)).with_hint("try 1d20+5"),
        (ParseError::UnrecognizedEof { .. }, Some((token, range))) => {
            return match lexer.open.last() {
                Some(open) if token.ends_operand() || open.range == *range => {
                    Error::syntax(format!("this `{}` is never closed", shown(&open.range)), plain.span(open.range.clone()))
                }
                _ => Error::syntax(format!("a number or dice must follow `{}`", shown(range)), plain.span(range.clone())),
            };
        }
        (_, Some(last)) => last,
    };
    let (text, rest) = (shown(range), &plain.text[range.start..]);
    let error = |message: String| Error::syntax(message, plain.span(range.clone()));
    let Some((previous, previous_range)) = before else { return error(format!("a roll cannot start with `{text}`")) };
    let spaced = previous_range.end < range.start;
    match token {
        _ if !previous.ends_operand() => error(format!("a number or dice must follow `{}`, not `{text}`", shown(previous_range))),
        Token::Close(_) => match lexer.open.last() {
            Some(open) => error(format!("`{}` must be closed before this `{text}`", shown(&open.range))),
            None => error(format!("this `{text}` closes nothing")),
        },
        Token::Name if text.starts_with(['x', 'X']) && text[1..].bytes().all(|b| b.is_ascii_digit()) => {
            error("`x` is not an operator".into()).with_hint("to multiply, write `*`")
        }
        Token::Name if words::is_notation(dialect, rest) && *previous == Token::Label => {
            error("a modifier cannot follow a label".into()).with_hint("put the label last, as in 2d6ro<3 [slashing]")
        }
        Token::Name if words::is_notation(dialect, rest) && spaced => {
            error(format!("`{text}` is set apart from its dice")).with_hint("modifiers attach without a space")
        }
        Token::Name if spaced && lexer.open.is_empty() => error(format!("an operator is missing before `{text}`"))
            .with_hint("put `#` before a comment, or switch comments on with --comments"),
        Token::Name | Token::Modifier(_) | Token::BareModifier(_) if !spaced => error(format!("`{text}` is not a modifier that {dialect} takes here")),
        Token::D if spaced && *previous == Token::Number => error("a space comes between the count and its `d`".into()).with_hint("write dice like 2d6"),
        Token::Compare(_) if dialect != Dialect::D20 => error(format!("in {dialect}, `{text}` does not compare numbers")),
        Token::Bound(_) => error(format!("`{text}` belongs at the very end of the roll")),
        Token::Operator(_) if matches!(lexer.recent[1], Some((Token::Number, _))) && dialect == Dialect::Pcgen && text != "//" => {
            error("nothing may follow `t` or `T`, which bound the whole total".into())
        }
        Token::Number | Token::D | Token::Name | Token::Open(Bracket::Round) => {
            error(format!("an operator is missing before `{text}`")).with_hint("join terms with +, -, * or /")
        }
        _ => error(format!("`{text}` has no meaning here")),
    }
}
