//! Dice text to a tree, and the tree to S-expressions. Nothing here knows the VM.

pub(crate) mod ast;
mod dialect;
mod explain;
mod isometry;
mod lex;
pub(crate) mod lower;
pub(crate) mod pasted;
mod token;

pub use self::dialect::Dialect;

use self::ast::{Ast, Tree};
use self::pasted::Plain;
use crate::error::{Error, Result};
use crate::limits::ROLL_BYTES;

mod grammar {
    macro_rules! generated {
        ($($name:ident $file:literal)*) => {
            $(lalrpop_util::lalrpop_mod!(#[allow(clippy::all, unused, missing_docs)] pub(crate) $name, $file);)*
        };
    }
    generated!(d20 "/d20.rs" pcgen "/pcgen.rs" isometry "/isometry.rs" roll20 "/roll20.rs");
}

/// Parses a roll. With `comments`, words after it are its comment.
pub(crate) fn parse(text: &str, dialect: Dialect, comments: bool) -> Result<Ast> {
    if text.len() > ROLL_BYTES {
        return Err(Error::limit("over the limit of 10,000 bytes for a dice expression"));
    }
    if dialect == Dialect::Isometry {
        isometry::check_characters(text)?;
    }
    let plain = Plain::new(text);
    let mut lexer = lex::Lexer::new(&plain, dialect, comments);
    let mut tree = Tree { plain: &plain, nodes: Vec::with_capacity(16), fault: None };
    let root = match dialect {
        Dialect::D20 => grammar::d20::RollParser::new().parse(&mut tree, &mut lexer),
        Dialect::Pcgen => grammar::pcgen::RollParser::new().parse(&mut tree, &mut lexer),
        Dialect::Isometry => grammar::isometry::RollParser::new().parse(&mut tree, &mut lexer),
        Dialect::Roll20 => grammar::roll20::RollParser::new().parse(&mut tree, &mut lexer),
        Dialect::Scheme => {
            return Err(Error::value("expected a dialect of dice notation, got scheme"));
        }
    };
    if let Some(fault) = tree.fault {
        return Err(fault);
    }
    let root = root.map_err(|error| explain::explain(error, &lexer, &plain, dialect))?;
    let comment = lexer
        .comment
        .map(|range| plain.verbatim(range).trim())
        .filter(|comment| !comment.is_empty());
    Ok(Ast { dialect, nodes: tree.nodes, root, comment: comment.map(Box::from) })
}

/// What is valid in a roll, but may not be what its author meant.
pub(crate) fn warnings(ast: &Ast, text: &str) -> Vec<Error> {
    if ast.dialect == Dialect::Isometry { isometry::surprises(ast, text) } else { Vec::new() }
}

/// Adds to an error the dialects in which the text would work, given which names have a meaning.
pub(crate) fn suggest_dialect(
    error: Error,
    text: &str,
    dialect: Dialect,
    comments: bool,
    is_known: &dyn Fn(&str) -> bool,
) -> Error {
    let fault = error.span().map_or(0, |span| span.start);
    // Another dialect that takes the faulty part for a comment has not understood it.
    let reads_fault = |ast: &Ast| {
        ast.comment.as_ref().is_none_or(|comment| fault + comment.len() < text.trim_end().len())
    };
    let works = |other: &Dialect| {
        let names_known = |ast: &Ast| {
            lower::user_names(ast).all(|(name, node)| {
                is_known(name) || text[node.span.range()].starts_with(['@', '?'])
            })
        };
        !text.is_empty()
            && parse(text, *other, comments).is_ok_and(|ast| {
                reads_fault(&ast) && names_known(&ast) && lower::check(&ast).is_ok()
            })
    };
    let others: Vec<_> = Dialect::ALL.iter().copied().filter(works).map(Dialect::name).collect();
    // If its own dialect reads it too, the fault is in a script or a name.
    if others.is_empty() || others.contains(&dialect.name()) {
        return error;
    }
    let message =
        format!("{}; this roll works with -d {}", error.message(), others.join(" or -d "));
    error.with_message(message)
}
