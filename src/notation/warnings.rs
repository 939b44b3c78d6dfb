//! What is valid in a roll but may not be what its author meant: above all, text that would be lost in silence.

use foldhash::HashSet;

use super::ast::Ast;
use super::lex::words;
use super::marks::{self, dice_in};
use super::query::Query;
use super::splice::{Part, Role, Spliced};
use crate::base::error::{Error, ErrorKind, Remedy, Span};
use crate::base::sorting::Arrange;
use crate::base::text::excerpt;

/// The warnings that a roll and its text give by themselves.
pub(super) fn of(ast: &Ast, text: &str) -> Vec<Error> {
    let mut warnings = (ast.rules().surprises)(ast, text);
    if ast.comment.is_some() {
        warnings.extend(lost_in_comment(ast, &text[ast.comment_span.range()]));
    }
    warnings
}

fn lost_in_comment(ast: &Ast, comment: &str) -> Option<Error> {
    let start = ast.comment_span.start as usize;
    let warning = |message: &str, at: usize, length: usize| {
        let shown = excerpt(&comment[at..at + length]);
        Error::syntax(message.replace("{}", &shown), start + at..start + at + length)
    };
    if words::is_advantage(comment.trim_end()) {
        let hint = "roll two d20s and keep one, or ask for advantage or disadvantage as an option";
        return Some(
            warning("`{}` is only a comment", 0, comment.trim_end().len()).with_hint(hint),
        );
    }
    let unrolled = "the comment holds a roll, `{}`, which was not made";
    if let Some((at, length)) =
        comment.find("[[").and_then(|at| Some((at, comment[at..].find("]]")? + 2)))
    {
        return Some(
            warning(unrolled, at, length)
                .with_hint("rolls inside words are made in a message")
                .with_remedy(Remedy::Message),
        );
    }
    if let Some((at, length)) = dice_in(comment) {
        let hint = "everything after the roll is its comment; join terms with + and put words in [labels] or last";
        return Some(warning(unrolled, at, length).with_hint(hint));
    }
    let name = comment.strip_prefix('#').filter(|_| ast.rules().lexicon.macros)?;
    let ends_name = |&(at, c): &(usize, char)| match c {
        '-' => !name[at + 1..].starts_with(char::is_alphabetic),
        c => !c.is_alphanumeric() && c != '_',
    };
    let rest = &name[name.char_indices().find(ends_name).map_or(name.len(), |(at, _)| at)..];
    (rest.len() < name.len() && goes_on(rest)).then(|| {
        warning(
            "no macro is called `{}`, so it starts a comment and the arithmetic after it is lost",
            0,
            comment.len() - rest.len(),
        )
        .with_hint("a macro is a variable that holds its text")
    })
}

/// Whether a text starts with an operator and a term.
fn goes_on(text: &str) -> bool {
    let term = text.trim_start().trim_start_matches(['+', '-', '*', '/']);
    term.len() < text.trim_start().len()
        && term.trim_start().starts_with(|c: char| c.is_ascii_digit() || "(@?#{".contains(c))
}

pub(crate) fn has_arithmetic(comment: &str) -> bool {
    comment.match_indices(['+', '-', '*', '/']).any(|(at, _)| goes_on(&comment[at..]))
}

/// A warning if a comment that starts in a variable's text takes in the arithmetic after that variable.
pub(super) fn swallowed(spliced: &Spliced, comment: Span, text: &str) -> Option<Error> {
    let (mention, part) = spliced.mentions().find(|(own, _)| own.start == comment.start)?;
    let rest = mention.end as usize..comment.end as usize;
    text.get(rest.clone()).filter(|rest| has_arithmetic(rest))?;
    let message = format!("`{}` ends in a comment, so this is lost", excerpt(&part.name));
    Some(Error::syntax(message, rest).with_hint("put words in a [label]"))
}

/// A warning for each attribute that was taken as 0, and for an answer that could mean two choices.
pub(crate) fn assumed(spliced: &Spliced) -> impl Iterator<Item = Error> {
    let mut seen = HashSet::default();
    let forgiven =
        spliced.forgiven.iter().filter(move |(name, _)| seen.insert(name)).map(|(name, span)| {
            Error::new(
                ErrorKind::Unbound,
                format!("`{}` is not defined, so it counts as 0", excerpt(name)),
            )
            .at(*span)
        });
    forgiven.chain(spliced.doubts.iter().cloned())
}

/// A warning for each of the `unused` variables that was likely meant as an answer.
///
/// A host that sets a whole sheet leaves many unused, so among more than a few, only those named like a prompt are.
pub(crate) fn unused_answers(queries: &[Query], mut unused: Vec<&str>) -> Vec<Error> {
    const FEW: usize = 3;
    let letters = |name: &str| {
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect::<String>()
    };
    let prompts: Vec<_> =
        queries.iter().take(100).map(|query| (letters(query.prompt()), query.prompt())).collect();
    let are_few = unused.len() <= FEW;
    unused.arrange_by(Ord::cmp);
    let warning = |name: &str| {
        let own = letters(name);
        let like = prompts.iter().find(|(prompt, _)| *prompt == own);
        let (_, prompt) = like.or(prompts.first().filter(|_| are_few))?;
        let message =
            format!("no query is called `{}`, so that answer was not used", excerpt(name));
        Some(Error::new(ErrorKind::Unbound, message).with_hint(format!(
            "an answer has the exact name of its prompt, such as `{}`",
            excerpt(prompt)
        )))
    };
    unused.into_iter().filter_map(warning).take(FEW).collect()
}

/// Gives a better reason for a failure to parse, where a variable is missing or the text is a whole message.
pub(super) fn explain_failure(error: Error, text: &str, parts: &[(Span, &Part)]) -> Error {
    let Some(fault) = error.span().filter(|_| error.kind() == ErrorKind::Syntax) else {
        return error;
    };
    // In `1@{die}`, what the variable would hold decides how it reads.
    let is_spliced = |(span, part): &&(Span, &Part)| {
        matches!(part.role, Role::Missing | Role::Unanswered)
            && (span.end as usize == fault.start
                || (span.start as usize == fault.start && !text[..fault.start].ends_with(' ')))
    };
    if let Some((span, part)) = parts.iter().find(is_spliced) {
        return missing(part).at(*span);
    }
    let before = &text[..fault.start];
    let is_outside = before.matches("[[").count() <= before.matches("]]").count();
    if (is_outside || text.contains("&{template:")) && marks::is_more_than_a_roll(text) {
        error
            .with_hint("this looks like a whole message, and not one roll")
            .with_remedy(Remedy::Message)
    } else {
        error
    }
}

/// A fault of a roll that is in a message already, where it is no help to be told to make it one.
pub(crate) fn within_message(error: Error) -> Error {
    match error.remedies().contains(&Remedy::Message) {
        true => error
            .without_remedies()
            .with_hint("a line holds one roll command, or any number of [[…]] among words"),
        false => error,
    }
}

/// The error for a variable that has no value.
pub(crate) fn missing(part: &Part) -> Error {
    let error = match part.role {
        Role::Unanswered => Error::new(
            ErrorKind::Unbound,
            format!("the query `{}` has no answer", excerpt(&part.name)),
        ),
        _ => Error::unbound(&excerpt(&part.name)),
    };
    error.with_remedy(Remedy::Variable(part.name.to_string()))
}
