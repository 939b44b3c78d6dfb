//! Saying in dice words why a grammar refused a token.

use lalrpop_util::ParseError;

use super::lex::lexicon::Mark;
use super::lex::{Lexer, words};
use super::token::{Bracket, Token};
use crate::base::error::{Error, Remedy};
use crate::base::pasted::Plain;
use crate::base::text::excerpt;

pub(super) fn refusal(
    error: ParseError<usize, Token, Error>,
    lexer: &Lexer<'_>,
    plain: &Plain<'_>,
) -> Error {
    let (dialect, hints) = (lexer.lexicon.name, &lexer.lexicon.hints);
    let [last, before] = &lexer.recent;
    let shown = |range: &std::ops::Range<usize>| excerpt(&plain.text[range.clone()]).into_owned();
    let (token, range) = match (error, last) {
        (ParseError::User { error }, _) => return error,
        (_, None) => {
            return Error::syntax("there is nothing to roll", plain.span(0..0))
                .with_hint("try 1d20+5");
        }
        (ParseError::UnrecognizedEof { .. }, Some((token, range))) => {
            return match lexer.open.last() {
                Some(open) if token.ends_operand() || open.range == *range => Error::syntax(
                    format!("this `{}` is never closed", shown(&open.range)),
                    plain.span(open.range.clone()),
                ),
                _ => Error::syntax(
                    format!("a number or dice must follow `{}`", shown(range)),
                    plain.span(range.clone()),
                ),
            };
        }
        (_, Some(last)) => last,
    };
    let (text, rest) = (shown(range), &plain.text[range.start..]);
    let error = |message: String| Error::syntax(message, plain.span(range.clone()));
    let Some((previous, previous_range)) = before else {
        let error = error(format!("a roll cannot start with `{text}`"));
        return if *token == Token::Label {
            error.with_hint("a label goes after its term, as in 1d6 [fire]")
        } else {
            error
        };
    };
    let spaced = previous_range.end < range.start;
    // A number of its own, and not the sides of dice or a modifier's.
    let after_number = *previous == Token::Number
        && !plain.text[..previous_range.start]
            .ends_with(|c: char| c.is_alphabetic() || "<>=!|\\".contains(c));
    let missing = || error(format!("an operator is missing before `{text}`"));
    let is_notation = || words::is_notation(lexer.lexicon, lexer.others, rest);
    match token {
        _ if !previous.ends_operand() => {
            error(format!("a number or dice must follow `{}`, not `{text}`", shown(previous_range)))
        }
        Token::Close(_) => match lexer.open.last() {
            Some(open) => {
                error(format!("`{}` must be closed before this `{text}`", shown(&open.range)))
            }
            None => error(format!("this `{text}` closes nothing")),
        },
        _ if spaced && looks_like_scheme(&plain.text, range.start) => {
            missing().with_hint("this looks like Scheme").with_remedy(Remedy::Dialect("scheme"))
        }
        Token::Name
            if text.starts_with(['x', 'X']) && text[1..].bytes().all(|b| b.is_ascii_digit()) =>
        {
            error("`x` is not an operator".into()).with_hint("to multiply, write `*`")
        }
        Token::D | Token::Name if spaced && after_number && text.eq_ignore_ascii_case("d") => {
            error("a space comes between the count and its `d`".into())
                .with_hint("write dice like 2d6")
        }
        Token::Name if is_notation() && *previous == Token::Label => {
            error("a modifier cannot follow a label".into())
                .with_hint("put the label last, as in 2d6ro<3 [slashing]")
        }
        // Attached, the target number `t7` of some bots would be a bound of PCGen's.
        Token::Name if spaced && is_notation() && !text.starts_with(['t', 'T']) => {
            error(format!("`{text}` is set apart from its dice"))
                .with_hint("modifiers attach without a space")
        }
        Token::Number
            if spaced
                && matches!(previous, Token::BareModifier(_))
                && words::length(rest) == range.len() =>
        {
            let modifier = shown(previous_range);
            error(format!("`{text}` is set apart from `{modifier}`"))
                .with_hint(format!("write {modifier}{text}, without a space"))
        }
        // As a comment, these would be dropped from a roll that they were meant to change.
        Token::Name if spaced && words::is_advantage(&text) => error(format!(
            "`{text}` is no part of a roll in {dialect}"
        ))
        .with_hint("roll two d20s and keep one, or ask for advantage or disadvantage as an option"),
        Token::Name if spaced && is_letter_and_number(&text) => {
            error(format!("`{text}` is not a modifier that {dialect} takes"))
                .with_hint(hints.modifiers)
        }
        Token::Name if spaced && lexer.open.is_empty() => missing()
            .with_hint("put `#` before a comment, or switch comments on")
            .with_remedy(Remedy::Comments),
        Token::Name if !spaced && after_number => {
            let error = error(format!("`{text}` cannot follow a number"));
            // Other languages have another letter for a die: `3w20`, `3t6`, `3к6`.
            let sides = text.trim_start_matches(char::is_alphabetic);
            // Other Latin letters are kinds of roll in some bots, such as the `B` that counts each die.
            let is_dice = is_letter_and_number(&text)
                && (!text.is_ascii() || text.starts_with(['w', 'W', 't', 'T']));
            error.with_hint(if is_dice {
                format!("write {}d{sides}", shown(previous_range))
            } else {
                "write dice like 2d6, and join terms with +, -, * or /".to_owned()
            })
        }
        Token::Name | Token::D | Token::CountedD | Token::Modifier(_) | Token::BareModifier(_)
            if !spaced =>
        {
            let word = range.start..range.end.max(range.start + words::length(rest));
            let message = format!("`{}` is not a modifier that {dialect} takes here", shown(&word));
            Error::syntax(message, plain.span(word)).with_hint(hints.modifiers)
        }
        Token::Compare(_) if !hints.compares => {
            let error = error(format!("in {dialect}, `{text}` does not compare numbers"));
            hints.counting.into_iter().fold(error, Error::with_hint)
        }
        Token::Bound(_) => error(format!("`{text}` belongs at the very end of the roll")),
        Token::Operator(_) | Token::Compare(_)
            if *previous == Token::Number
                && ends_with_bound(
                    lexer,
                    &plain.text[..previous_range.start],
                    &plain.text[previous_range.start..],
                ) =>
        {
            error("nothing may follow `t` or `T`, which bound the whole total".into())
        }
        Token::Number if !spaced && *previous == Token::Number => {
            error("a number has one decimal point at most".into())
        }
        Token::Open(Bracket::Round) if matches!(previous, Token::BareModifier(_)) && !spaced => {
            error(format!("in {dialect}, `{}` takes a plain number", shown(previous_range)))
        }
        Token::Open(Bracket::Round) if !spaced => missing().with_hint("to multiply, write `*`"),
        Token::Number
        | Token::D
        | Token::Name
        | Token::Attribute(_)
        | Token::Query(_)
        | Token::Open(Bracket::Round | Bracket::Curly | Bracket::Inline) => {
            missing().with_hint("join terms with +, -, * or /")
        }
        Token::Comma
            if !plain.text[..range.start].contains(['(', '['])
                && (lexer.lexicon.modifier)("|").is_some()
                && plain.text[..range.start].contains('|') =>
        {
            error("a place must follow this `,` directly".into())
                .with_hint("write places like 4d6|1,2")
        }
        Token::Comma => error("`,` has no meaning here".into())
            .with_hint("write numbers like 1000 or 1.5, and add rolls with +"),
        _ => error(format!("`{text}` has no meaning here")),
    }
}

/// Whether a word is a letter or two and then digits, as a modifier is.
fn is_letter_and_number(word: &str) -> bool {
    let digits = word.trim_start_matches(char::is_alphabetic);
    let letters = word.chars().count() - digits.chars().count();
    (1..=2).contains(&letters)
        && !digits.is_empty()
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the number that `rest` starts with is that of a bound on the total.
fn ends_with_bound(lexer: &Lexer<'_>, before: &str, rest: &str) -> bool {
    let (Some(letter), Some(digits)) = (before.chars().next_back(), rest.get(..rest.len().min(2)))
    else {
        return false;
    };
    matches!((lexer.lexicon.punctuation)(&format!("{letter}{digits}"), true), Some(Mark::Bound(_)))
}

/// Whether the text is in parentheses that open with a word or a sign, as in `(roll 3 6)`, and fails soon after that.
fn looks_like_scheme(text: &str, fault: usize) -> bool {
    let mut words = text[..fault].split_whitespace();
    let head = words.next().and_then(|word| word.strip_prefix('(')).unwrap_or_default();
    let procedure = if head == "+" || head == "-" {
        words.count() == 1
    } else {
        head.len() > 1 && !head.contains(|c: char| c.is_ascii_digit()) && words.count() == 0
    };
    procedure && text.trim_end().ends_with(')')
}
