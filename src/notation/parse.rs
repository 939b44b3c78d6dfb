//! One text to its tree, with no variable looked up.

use super::ast::Ast;
use super::dialect::ReadOptions;
use super::dialects::{FAMILIAR, rules};
use super::game_commands::matching::Claims;
use super::lex::{Atom, Lexer};
use super::lower::not_notation;
use super::names::{ROLL_ROOM, too_long};
use super::refusal::refusal;
use super::tree::Tree;
use crate::base::error::{Error, Result, Span};
use crate::base::limits::ROLL_BYTES;
use crate::base::pasted::Plain;

pub(super) fn check_size(text: &str) -> Result<()> {
    if text.len() > ROLL_BYTES {
        return Err(Error::limit("over the limit of 10,000 bytes for a dice expression"));
    }
    Ok(())
}

/// Each of the `atoms` that stands as a whole term becomes one number node.
pub(super) fn parse(
    text: &str,
    options: ReadOptions,
    atoms: &[Atom],
    claims: Option<Claims<'_>>,
) -> Result<Ast> {
    let ReadOptions { dialect, comments, markers, .. } = options;
    let rules = rules(dialect, markers).ok_or_else(|| not_notation(dialect.name()))?;
    if text.len() > ROLL_ROOM {
        return Err(too_long(ROLL_ROOM));
    }
    (rules.lexicon.check)(text)?;
    let plain = Plain::new(text);
    let mut lexer = Lexer::new(&plain, &rules.lexicon, &FAMILIAR, comments, atoms, claims);
    let mut tree = Tree {
        plain: &plain,
        keeps_case: rules.lexicon.keeps_case,
        commands: claims.map(|(commands, _)| commands),
        nodes: Vec::with_capacity(16),
        fault: None,
    };
    let root = (rules.grammar)(&mut tree, &mut lexer);
    if let Some(fault) = tree.fault {
        return Err(fault);
    }
    let root = root.map_err(|error| refusal(error, &lexer, &plain))?;
    let mut ast = Ast {
        dialect,
        markers,
        nodes: tree.nodes,
        root,
        comment: None,
        comment_span: Span::NONE,
        audience: lexer.audience,
        defended: Vec::new(),
        fixed: None,
    };
    if let Some((range, marked)) = lexer.comment {
        let comment = plain.verbatim(range.start + usize::from(marked)..range.end).trim();
        ast.comment = (!comment.is_empty()).then(|| comment.into());
        ast.comment_span = plain.span(range);
    }
    Ok(ast)
}
