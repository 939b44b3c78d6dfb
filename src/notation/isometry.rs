//! Isometry's own checks: its character set, and where its precedence may surprise.

use super::ast::{Ast, Kind, Op};
use crate::error::{Error, Result};

const ALLOWED: &str = "0123456789()*%/+-dD<>";

pub(super) fn check_characters(text: &str) -> Result<()> {
    let Some((position, (at, c))) =
        text.char_indices().enumerate().find(|(_, (_, c))| !ALLOWED.contains(*c))
    else {
        return Ok(());
    };
    let hint = match c {
        '.' => "dice fields hold whole numbers; scale up, as in 50 for half pitch".to_owned(),
        '$' | '@' => "markers belong in conditions and dialogs, not in dice fields".to_owned(),
        _ if c.is_whitespace() => "spaces are not allowed".to_owned(),
        _ => format!("the characters allowed are {ALLOWED}"),
    };
    let place = at..at + c.len_utf8();
    let shown = crate::text::printable(&text[place.clone()]);
    Err(Error::syntax(
        format!("INVALID_DICE: invalid character '{shown}' at position {position}"),
        place,
    )
    .with_hint(hint))
}

/// A warning for each place where reading from left to right would give another answer.
pub(super) fn surprises(ast: &Ast, text: &str) -> Vec<Error> {
    let surprise = |node: &super::ast::Node| {
        let Kind::Binary(outer, _, right) = node.kind else { return None };
        let Kind::Binary(inner, ..) = ast[right].kind else { return None };
        matches!(
            (outer, inner),
            (Op::Subtract, Op::Add)
                | (Op::Divide, Op::Multiply)
                | (Op::Modulo, Op::Multiply | Op::Divide)
        )
        .then(|| {
            let excerpt = |range| crate::text::excerpt(&text[range]);
            let (head, tail) = (
                excerpt(node.span.start as usize..ast[right].span.start as usize),
                excerpt(ast[right].span.range()),
            );
            Error::syntax(
                format!("Isometry's precedence reads `{head}{tail}` as `{head}({tail})`"),
                node.span,
            )
            .with_hint("add parentheses to say which is meant")
        })
    };
    ast.nodes.iter().filter_map(surprise).collect()
}
