//! AnyDice programs, compiled to ordinary dice Scheme where they can be, and otherwise to Scheme over the `(lambdice anydice)` library.

mod lower;
mod ordinary;
mod outputs;
mod token;

use std::sync::{Arc, LazyLock};

use lalrpop_util::ParseError;

use self::lower::Lowering;
use self::token::{Token, tokens};
use super::{FrontEnd, Program};
use crate::base::error::{Error, Remedy, Result};
use crate::base::limits::{ROLL_BYTES, check_file_size};
use crate::base::text::excerpt;
use crate::language::{ANYDICE_LIBRARY, language};
use crate::notation::Dialect;
use crate::scheme::code::Unit;
use crate::scheme::compile;
use crate::scheme::expand::{self, Expansion, Options};
use crate::scheme::reader::read_all;
use crate::scheme::scope::{PRIVATE, Scopes};
use crate::scheme::syntax::Syntax;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused, missing_docs)]
    grammar,
    "/anydice.rs"
);

/// The library takes longer to compile than most programs take to run, so that is done once.
static LIBRARY: LazyLock<Result<(Scopes, Arc<Unit>)>> = LazyLock::new(|| {
    let mut scopes = Scopes::default();
    scopes.get_mut(0).suffix = PRIVATE.into();
    let forms = read_all(ANYDICE_LIBRARY)?.iter().map(Syntax::unplaced).collect::<Vec<_>>();
    let options = Options::new(language()).for_text(ANYDICE_LIBRARY.len());
    let Expansion { program, scopes, .. } = expand::program(&forms, &scopes, options)?;
    Ok((scopes, Arc::new(compile::program(&program, language(), None)?)))
});

pub(super) struct AnyDice;

impl FrontEnd for AnyDice {
    fn dialect(&self) -> Dialect {
        Dialect::AnyDice
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["anydice"]
    }

    fn read(&self, _: &str, text: &str) -> Result<Program> {
        read(text)
    }

    fn is_self_contained(&self) -> bool {
        true
    }

    fn library(&self) -> Result<Option<&'static (Scopes, Arc<Unit>)>> {
        LIBRARY.as_ref().map(Some).map_err(Error::clone)
    }
}

/// Reads a program. A bare expression is one output.
fn read(text: &str) -> Result<Program> {
    check_file_size(text)?;
    let start: Vec<Token<'_>> = tokens(text).take(2).flatten().map(|(_, token, _)| token).collect();
    let mut lowering = Lowering::default();
    let statements = match start[..] {
        [] | [Token::Keyword(_) | Token::Word(_), ..] | [_, Token::Mark(":")] => {
            grammar::ProgramParser::new().parse(&mut lowering, tokens(text))
        }
        _ => {
            grammar::BareParser::new().parse(&mut lowering, tokens(text)).map(|output| vec![output])
        }
    };
    let statements = statements.map_err(|error| {
        lowering.fault.take().unwrap_or_else(|| {
            let error = explain(error, text);
            let hint = error
                .span()
                .filter(|_| error.hint().is_none())
                .and_then(|span| slip(&text[..span.end]));
            hint.into_iter().fold(error, Error::with_hint)
        })
    })?;
    let (missing, unset) = (lowering.missing(), lowering.unset());
    let (forms, as_roll) = lowering.program(statements)?;
    let warnings = open_comment(text).into_iter().collect();
    Ok(Program { forms, as_roll: Some(as_roll), missing, unset, warnings })
}

/// A warning for a comment that is never closed, and so takes in the lines after it.
fn open_comment(text: &str) -> Option<Error> {
    let end = tokens(text).flatten().last().map_or(0, |(_, _, end)| end);
    let (rest, at) = (&text[end..], end + text[end..].rfind('\\')?);
    let is_open = rest.matches('\\').count() % 2 == 1 && text[at..].trim_end().contains('\n');
    is_open.then(|| {
        Error::syntax(
            "this comment is never closed, so the rest of the program is lost",
            at..at + 1,
        )
        .with_hint("a comment ends with another `\\`")
    })
}

/// Points to this dialect, if text that another refused is a program of it.
pub(crate) fn suggest(error: Error, text: &str) -> Error {
    let is_typical =
        text.len() <= ROLL_BYTES && ["[", "output ", "d{"].iter().any(|own| text.contains(own));
    let works = |program: Program| program.missing.is_empty() && program.unset.is_empty();
    if !(is_typical && error.remedies().is_empty() && read(text).is_ok_and(works)) {
        return error;
    }
    let message = format!("{}; this works as a program in anydice", error.message());
    error.with_message(message).with_remedy(Remedy::Dialect("anydice"))
}

/// The hint for a slip that is common among those who come from other notations, in the text before a fault.
fn slip(before: &str) -> Option<&'static str> {
    let recent: Vec<_> = tokens(before).flatten().collect();
    let starts_line =
        |at: usize| before[..at].trim_end_matches([' ', '\t']).ends_with(['\n', '{']) || at == 0;
    recent.windows(2).rev().take(6).find_map(|pair| match *pair {
        [(_, Token::Variable("D"), end), (start, Token::Number(_), _)] if end == start => {
            Some("the `d` of dice is in lower case")
        }
        [(at, Token::Variable(_), _), (_, Token::Compare("equal"), _)] if starts_line(at) => {
            Some("a variable is set with a colon, as in X: 3")
        }
        _ => None,
    })
}

fn explain(error: ParseError<usize, Token<'_>, Error>, text: &str) -> Error {
    let ((start, token, end), expected) = match error {
        ParseError::User { error } => return error,
        ParseError::UnrecognizedToken { token, expected } => (token, expected),
        ParseError::ExtraToken { token } => (token, Vec::new()),
        ParseError::UnrecognizedEof { .. } | ParseError::InvalidToken { .. } => {
            return unfinished(text);
        }
    };
    let (shown, expects) = (excerpt(&text[start..end]), |name: &str| {
        expected.iter().any(|own| own.trim_matches('"') == name)
    });
    let error = |message: String| Error::syntax(message, start..end);
    match (token, &expected[..]) {
        (_, [only]) if only.starts_with('"') => {
            error(format!("expected `{}`, not `{shown}`", only.trim_matches('"')))
        }
        (Token::Word(_), _) if expects("number") || expects("output") => {
            error(format!("`{shown}` has no meaning here")).with_hint(
                "variables are in capitals, and a call is in brackets, as in [highest 3 of 4d6]",
            )
        }
        _ if expects("number") => {
            error(format!("expected a number, a sequence or dice, not `{shown}`"))
        }
        (Token::Mark(")" | "]" | "}"), _) => {
            error(format!("this `{shown}` closes nothing that is open"))
        }
        _ => error(format!("`{shown}` has no meaning here")),
    }
}

/// The error for a program that stops too soon.
fn unfinished(text: &str) -> Error {
    let (mut open, mut last) = (Vec::new(), 0..0);
    for (start, token, end) in tokens(text).flatten() {
        match token {
            Token::Mark("(" | "[" | "{") => open.push(start..end),
            Token::Mark(")" | "]" | "}") => drop(open.pop()),
            _ => {}
        }
        last = start..end;
    }
    match open.pop() {
        Some(bracket) => {
            Error::syntax(format!("this `{}` is never closed", &text[bracket.clone()]), bracket)
        }
        None => {
            Error::syntax(format!("something must follow `{}`", excerpt(&text[last.clone()])), last)
        }
    }
}
