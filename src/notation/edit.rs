//! Changing a tree: replacing any term, and on the same footing advantage and critical hits.
//!
//! A new node has the span of the one that it stands for, so the text as given stays the roll's text.

use super::ast::{Ast, Id, Kind, Op, Pick, Verb};
use super::dialect::ReadOptions;
use super::lex::Atom;
use super::lower;
use super::lowering::meaning::Quantities;
use super::names::inside;
use super::parse::{check_size, parse};
use crate::base::error::{Error, ErrorKind, Result, Span};
use crate::number::Number;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Edit {
    Advantage,
    Disadvantage,
    Critical,
}

impl Edit {
    /// Changes a tree, and says whether it had anything to change.
    pub fn apply(self, ast: &mut Ast) -> Result<bool> {
        let changed = match self {
            Edit::Advantage => ast.choose_of_two(true),
            Edit::Disadvantage => ast.choose_of_two(false),
            Edit::Critical => ast.double_dice(),
        }?;
        ast.finish().map(|()| changed)
    }

    /// The warning for a roll that had nothing to change.
    pub fn warning(self) -> Error {
        Error::value(match self {
            Edit::Advantage => "there is no single d20 to roll with advantage",
            Edit::Disadvantage => "there is no single d20 to roll with disadvantage",
            Edit::Critical => "there are no dice to double for a critical hit",
        })
        .with_hint(
            "only dice that are written in the roll are changed, and not those inside a script",
        )
    }
}

impl Ast {
    /// Puts a changed tree in order, and finds its faults.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.settle()?;
        lower::check(self)
    }

    /// Replaces a node by a roll in the tree's dialect, in which `{}` is the node itself.
    pub(crate) fn replace(&mut self, id: Id, text: &str) -> Result<()> {
        let (span, is_dice) = (self[id].span, self.view().is_pool(id));
        let holes: Vec<_> = text
            .match_indices("{}")
            .map(|(at, _)| Atom { span: Span::new(at, at + 2), is_dice })
            .collect();
        let options =
            ReadOptions { dialect: self.dialect, markers: self.markers, ..ReadOptions::default() };
        let parsed = check_size(text)
            .and_then(|()| parse(&text.replace("{}", "00"), options, &holes, None))
            .and_then(|new| {
                let is_hole = |&id: &Id| {
                    matches!(new[id].kind, Kind::Number(_))
                        && holes.iter().any(|hole| hole.span == new[id].span)
                };
                let found: Vec<Id> = new.ids().filter(is_hole).collect();
                if found.len() < holes.len() {
                    return Err(Error::new(
                        ErrorKind::Syntax,
                        "`{}` must stand where a number could",
                    ));
                }
                Ok((new, found))
            });
        let (new, found) =
            parsed.map_err(|error| inside(error, "the replacement", text).moved(span))?;
        let (old, start) = (self.copy(id)?, self.nodes.len() as Id);
        let root = self.graft(new, span)?;
        for hole in found {
            self[start + hole].kind = self.bracketed(old);
        }
        self[id].kind =
            if id == self.root { self[root].kind.clone() } else { self.bracketed(root) };
        Ok(())
    }

    /// Puts a label on the whole roll.
    pub(crate) fn label(&mut self, label: &str) -> Result<()> {
        let span = self[self.root].span;
        let term = self.add(self.bracketed(self.root), span)?;
        self.root = self.add(Kind::Labelled(term, label.into()), span)?;
        self.finish()
    }

    /// A node as it must be written to be one term.
    fn bracketed(&self, id: Id) -> Kind {
        match &self[id].kind {
            Kind::Binary(..) | Kind::Signed(..) => Kind::Round(id),
            kind => kind.clone(),
        }
    }

    /// A second node like this one, so that a new one can take its place.
    pub(super) fn copy(&mut self, id: Id) -> Result<Id> {
        self.add(self[id].kind.clone(), self[id].span)
    }

    pub(super) fn int(&mut self, n: i64, like: Id) -> Result<Id> {
        self.add(Kind::Number(Number::Int(n)), self[like].span)
    }

    fn double_dice(&mut self) -> Result<bool> {
        let (mut pending, mut doubled) = (vec![self.root], false);
        while let Some(id) = pending.pop() {
            if let Some(call) = self.view().dice_call(id) {
                self.double(call.count)?;
                match call.keep {
                    Some(list) if matches!(self[list].kind, Kind::List(_)) => {
                        self[list].kind = Kind::List(self.double_places(list)?)
                    }
                    Some(keep) => self.double(keep)?,
                    None => {}
                }
                doubled = true;
                continue;
            }
            match self[id].kind {
                Kind::Dice(count, sides) => {
                    self[id].kind = Kind::Dice(Some(self.twice(count, id)?), sides);
                    doubled = true;
                }
                Kind::Modified(..) => {
                    let base = self.modifiers(id).0;
                    pending.push(base);
                    if self.keeps_dice(base) {
                        self.double_keeps(id)?;
                    }
                }
                Kind::Table(..) => {}
                ref kind => pending.extend(kind.children()),
            }
        }
        Ok(doubled)
    }

    /// Whether keeps on this node choose among dice, and not among totals.
    fn keeps_dice(&self, base: Id) -> bool {
        let view = self.view();
        let has_dice = |roll: Id| self.walk(roll).any(|id| matches!(self[id].kind, Kind::Dice(..)));
        view.is_pool(base)
            || matches!(&self[base].kind, Kind::Group(items) if view.meaning.groups_reach_dice && items.len() == 1 && has_dice(items[0]))
    }

    fn double_keeps(&mut self, mut id: Id) -> Result<()> {
        while let Kind::Modified(inner, mut modifier) = self[id].kind {
            match (modifier.head.verb, modifier.head.pick, modifier.amount) {
                (Verb::Keep | Verb::Drop, Pick::Highest | Pick::Lowest, amount) => {
                    modifier.amount = Some(self.twice(amount, id)?)
                }
                (Verb::KeepPlaces, _, Some(places)) => {
                    self[places].kind = Kind::Places(self.double_places(places)?)
                }
                _ => {}
            }
            (self[id].kind, id) = (Kind::Modified(inner, modifier), inner);
        }
        Ok(())
    }

    /// Twice a count, which is 1 if it is left out.
    fn twice(&mut self, count: Option<Id>, of: Id) -> Result<Id> {
        let Some(count) = count else { return self.int(2, of) };
        self.double(count).map(|()| count)
    }

    fn double(&mut self, id: Id) -> Result<()> {
        if let Some(n) = self.literal(id).and_then(|n| n.checked_mul(2)) {
            self[id].kind = Kind::Number(Number::Int(n));
            return Ok(());
        }
        let (span, two, old) = (self[id].span, self.int(2, id)?, self.copy(id)?);
        let is_forgiving = self.rules().meaning.quantities == Quantities::Forgiving;
        let is_signed = is_forgiving && !matches!(self[old].kind, Kind::Round(_) | Kind::Call(..));
        let count = match (&self.rules().meaning.quantities, &self[old].kind) {
            (Quantities::Strict, _) => self.bracketed(old),
            (_, &Kind::Round(inner)) => Kind::Call("round".into(), vec![inner]),
            _ => Kind::Call("round".into(), vec![old]),
        };
        let count = self.add(count, span)?;
        // Parentheses would take away the sign that a count gives its term.
        let twice = Kind::Binary(Op::Multiply, two, count);
        self[id].kind = if is_signed { twice } else { Kind::Round(self.add(twice, span)?) };
        Ok(())
    }

    /// The two places that each place becomes among twice the dice.
    fn double_places(&mut self, list: Id) -> Result<Vec<Id>> {
        let is_list = matches!(self[list].kind, Kind::List(_) | Kind::Places(_));
        let mut places = Vec::new();
        for place in if is_list { self[list].kind.children().to_vec() } else { vec![list] } {
            let Some(n) = self.literal(place).and_then(|n| n.checked_mul(2)) else {
                return Err(Error::new(
                    ErrorKind::Unsupported,
                    "a critical hit cannot double a computed place",
                )
                .at(self[place].span));
            };
            places.extend([self.int(n - 1, place)?, self.int(n, place)?]);
        }
        Ok(places)
    }
}
