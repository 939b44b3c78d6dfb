//! The rolls of a message as each stands alone, with the rolls that it repeats.

use super::content::Placed;
use crate::notation::ast::{Ast, Kind};
use crate::notation::repeats::Earlier;
use crate::roll::Roll;

/// The most terms that joining copies for one message. Past it, `$[[n]]` stays a variable with no value.
const TERMS: usize = 200_000;

pub(super) fn joined(placed: &[Placed]) -> Vec<Roll> {
    let (mut earlier, mut room) = (Vec::<Earlier<'_>>::new(), TERMS);
    let mut rolls = Vec::new();
    for Placed { roll, is_inline, line_start, results } in placed {
        let first = results.start - line_start;
        earlier.truncate(first);
        let repeats = |ast: &Ast| ast.ids().any(|id| ast.repeated(id).is_some());
        let join = |ast: &mut Ast| ast.join_repeats(&earlier, &mut room).map(|()| true);
        let whole = roll.ast().is_some_and(repeats).then(|| roll.changed(None, join).ok());
        rolls.push(whole.flatten().unwrap_or_else(|| roll.clone()));
        if let Some(ast) = roll.ast() {
            let inside = |id| if let Kind::Inline(inside) = ast[id].kind { inside } else { id };
            let own = ast.inline_rolls().map(inside).chain(is_inline.then_some(ast.root));
            earlier.extend(own.map(|id| (ast, id, first)));
        }
    }
    rolls
}
