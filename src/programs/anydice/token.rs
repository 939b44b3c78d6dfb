//! AnyDice's tokens. An operator's token holds the name of its procedure.

use logos::Logos;

use crate::base::error::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, Logos, PartialEq)]
#[logos(skip r"[\s\u{feff}\u{200b};]+")]
#[logos(skip(r"\\[^\\]*\\?", allow_greedy = true))]
pub(crate) enum Token<'a> {
    #[regex("[0-9]+")]
    Number(&'a str),
    #[regex("[A-Z_]+")]
    Variable(&'a str),
    #[regex("[a-z]+")]
    Word(&'a str),
    #[regex(r#""[^"]*""#, |lexer| lexer.slice().trim_matches('"'))]
    Text(&'a str),
    #[regex(r"[:,()\[\]{}?]|\.\.")]
    Mark(&'a str),
    #[token("!", |_| "negation")]
    #[token("#", |_| "size")]
    Prefix(&'a str),
    #[token("&", |_| "both")]
    #[token("|", |_| "either")]
    Logic(&'a str),
    #[token("=", |_| "equal")]
    #[token("!=", |_| "unequal")]
    #[token("<", |_| "less")]
    #[token(">", |_| "greater")]
    #[token("<=", |_| "no-greater")]
    #[token(">=", |_| "no-less")]
    Compare(&'a str),
    #[token("+", |_| "add")]
    #[token("-", |_| "subtract")]
    Add(&'a str),
    #[token("*", |_| "multiply")]
    #[token("/", |_| "divide")]
    Multiply(&'a str),
    #[token("^", |_| "power")]
    Power(&'a str),
    #[token("@", |_| "select")]
    At(&'a str),
    Dice(&'a str),
    /// A `+` before a term, which does nothing.
    Plus,
    Keyword(&'a str),
}

pub(super) type Placed<'a> = (usize, Token<'a>, usize);

const KEYWORDS: [&str; 10] =
    ["output", "named", "result", "set", "to", "loop", "over", "function", "if", "else"];

/// The tokens of a program, each read by what is around it: in a function's name any word is just a word.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Result<Placed<'_>>> {
    let (mut calls, mut in_signature, mut operand_ended) = (0usize, false, false);
    Token::lexer(text).spanned().map(move |(token, range)| {
        let token = match token.map_err(|()| stray(text, range.start))? {
            Token::Word(word) | Token::Mark(word @ "?") if in_signature => Token::Word(word),
            Token::Word("d") if operand_ended => Token::Dice("dice"),
            Token::Word("d") => Token::Prefix("die"),
            Token::Word("legacy") if text[range.end..].trim_start().starts_with('"') => {
                let error = Error::new(
                    ErrorKind::Unsupported,
                    "AnyDice's `legacy` notation is not supported",
                );
                return Err(error.at(range.into()).with_hint(
                    "write the roll with d, @ and functions such as [highest 3 of 4d6]",
                ));
            }
            Token::Word(word) if calls == 0 && KEYWORDS.contains(&word) => Token::Keyword(word),
            Token::Add("add") if !operand_ended => Token::Plus,
            Token::Add(_) if !operand_ended => Token::Prefix("negative"),
            token => token,
        };
        match token {
            Token::Mark("[") => calls += 1,
            Token::Mark("]") => calls = calls.saturating_sub(1),
            Token::Keyword("function") => in_signature = true,
            Token::Mark("{") => in_signature = false,
            _ => {}
        }
        operand_ended =
            matches!(token, Token::Number(_) | Token::Variable(_) | Token::Mark(")" | "]" | "}"));
        Ok((range.start, token, range.end))
    })
}

fn stray(text: &str, at: usize) -> Error {
    let c = text.get(at..).and_then(|rest| rest.chars().next()).unwrap_or_default();
    let error = |message: String| Error::syntax(message, at..at + c.len_utf8());
    match c {
        '"' => error("this `\"` is never closed".into()),
        '.' => {
            error("AnyDice has only whole numbers".into()).with_hint("write a range like {1..6}")
        }
        '%' => error("AnyDice has no `%`".into())
            .with_hint("write d100, or A - A / B * B for a remainder"),
        _ => error(format!("`{c}` has no meaning here")),
    }
}
