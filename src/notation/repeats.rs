//! Roll20's `$[[n]]`, which is the result of an earlier inline roll of the same line.

use std::sync::Arc;

use super::ast::{Ast, Id, Kind};
use crate::base::error::{Error, Result};

/// The number in the `$[[n]]` that a text starts with, and the length of that.
pub(crate) fn repeat(text: &str) -> Option<(usize, usize)> {
    let inside = text.strip_prefix("$[[")?;
    let digits = inside.bytes().take_while(u8::is_ascii_digit).count();
    let rest = inside[digits..]
        .strip_prefix(".computed")
        .unwrap_or(&inside[digits..])
        .strip_prefix("]]")?;
    Some((inside[..digits].parse().ok()?, text.len() - rest.len()))
}

/// An inline roll: the tree that it is in, its node there, and the number of the first inline roll of that tree.
pub(crate) type Earlier<'a> = (&'a Ast, Id, usize);

impl Ast {
    /// The nodes of the inline rolls inside it, in the order that they are numbered.
    pub(crate) fn inline_rolls(&self) -> impl Iterator<Item = Id> {
        self.ids().filter(|&id| matches!(self[id].kind, Kind::Inline(_)))
    }

    /// The number of the inline roll that a node repeats.
    pub(crate) fn repeated(&self, id: Id) -> Option<usize> {
        let (Kind::Variable(name) | Kind::Named(name, _)) = &self[id].kind else { return None };
        repeat(name).map(|(number, _)| number)
    }

    /// Puts each roll that it repeats in the place of the first mention, so that the tree stands alone.
    /// Lowering makes such a roll once, for all of its mentions. `room` is how many more terms may be copied.
    pub(crate) fn join_repeats(&mut self, earlier: &[Earlier<'_>], room: &mut usize) -> Result<()> {
        let (mut pending, mut joined) = (vec![self.root], vec![false; earlier.len()]);
        while let Some(id) = pending.pop() {
            if let Some(number) = self.repeated(id)
                && !std::mem::replace(&mut joined[number], true)
            {
                let (span, left) = (self[id].span, room.checked_sub(earlier[number].0.nodes.len()));
                *room = left.ok_or_else(|| Error::limit("too many rolls are repeated"))?;
                let inner = self.graft(alone(earlier[number])?, span)?;
                self[id].kind = Kind::Named(name(number), self.add(Kind::Inline(inner), span)?);
            }
            pending.extend(self[id].kind.children().into_iter().rev());
        }
        self.finish()
    }
}

fn name(number: usize) -> Arc<str> {
    format!("$[[{number}]]").into()
}

/// What is in an inline roll, with the inline rolls inside that as mentions of them.
fn alone((ast, inside, first): Earlier<'_>) -> Result<Ast> {
    let mut alone = Ast { root: inside, ..ast.clone() };
    for (id, number) in ast.inline_rolls().zip(first..) {
        alone[id].kind = Kind::Variable(name(number));
    }
    alone.settle().map(|()| alone)
}
