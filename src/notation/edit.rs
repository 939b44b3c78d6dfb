//! Changing a tree: the edits that a host can ask for, and what they are all made with.
//!
//! A new node has the span of the one that it stands for, so the text as given stays the roll's text.

use super::ast::{Ast, Fixed, Id, Kind};
use super::critical::CriticalRule;
use super::defences::Defences;
use super::dialect::ReadOptions;
use super::lex::Atom;
use super::lower;
use super::names::inside;
use super::parse::{check_size, parse};
use crate::base::error::{Error, ErrorKind, Result, Span};
use crate::number::Number;

/// A change to a roll that is already written. [`Roll::edited`](crate::Roll::edited) makes one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Edit {
    /// See [`Roll::advantage`](crate::Roll::advantage).
    Advantage,
    /// See [`Roll::disadvantage`](crate::Roll::disadvantage).
    Disadvantage,
    /// Makes it the damage of a critical hit.
    Critical(CriticalRule),
    /// Gives each term that has no label the first label of the sum that it is in, as Avrae does.
    SpreadLabels,
    /// Makes it the damage that a target with these defences takes.
    Against(Defences),
    /// Has it draw no dice.
    Fixed(Fixed),
    /// Replaces terms, as [`Roll::rewrite`](crate::Roll::rewrite) does. Each pair names terms and gives their notation.
    /// It names them by a [kind](crate::NodeKind::name), or one by its place in a [walk](crate::Node::walk) of the tree, from 0.
    Rewrite(Vec<(String, String)>),
}

/// The edits that a command or a request can switch on together.
#[derive(Default)]
pub struct Switches {
    /// Whether there is advantage, and whether there is disadvantage.
    pub sides: (bool, bool),
    /// The rule of a critical hit.
    pub critical: Option<CriticalRule>,
    /// Whether labels are spread.
    pub spread_labels: bool,
    /// Those of the target.
    pub defences: Defences,
    /// What takes the place of the dice.
    pub fixed: Option<Fixed>,
}

impl Switches {
    /// The edits, in the order that a game applies them.
    pub fn edits(self) -> impl Iterator<Item = Edit> {
        let edits = [
            self.spread_labels.then_some(Edit::SpreadLabels),
            Edit::of_sides(self.sides.0, self.sides.1),
            self.critical.map(Edit::Critical),
            (self.defences != Defences::default()).then_some(Edit::Against(self.defences)),
            self.fixed.map(Edit::Fixed),
        ];
        edits.into_iter().flatten()
    }
}

impl Edit {
    /// Advantage and disadvantage cancel.
    pub(crate) fn of_sides(advantage: bool, disadvantage: bool) -> Option<Edit> {
        (advantage != disadvantage).then_some(if advantage {
            Edit::Advantage
        } else {
            Edit::Disadvantage
        })
    }

    /// Changes a tree, and says whether it had anything to change. Only a result tree can say which terms a rewrite names.
    pub(crate) fn apply(&self, ast: &mut Ast) -> Result<bool> {
        let changed = match self {
            Edit::Advantage => ast.choose_of_two(true),
            Edit::Disadvantage => ast.choose_of_two(false),
            Edit::Critical(rule) => ast.make_critical(*rule),
            Edit::SpreadLabels => ast.spread_labels(),
            Edit::Against(defences) => Ok(ast.defend(defences)),
            Edit::Fixed(fixed) => Ok(ast.fixed.replace(*fixed) != Some(*fixed)),
            Edit::Rewrite(_) => Ok(false),
        }?;
        ast.finish().map(|()| changed)
    }

    /// The warning for a roll that had nothing to change, where that is a surprise.
    pub(crate) fn warning(&self) -> Option<Error> {
        let message = match self {
            Edit::Advantage => "there is no single d20 to roll with advantage",
            Edit::Disadvantage => "there is no single d20 to roll with disadvantage",
            Edit::Critical(_) => "there are no dice to double for a critical hit",
            _ => return None,
        };
        Some(Error::value(message).with_hint(
            "only dice that are written in the roll are changed, and not those inside a script",
        ))
    }
}

impl Ast {
    /// Puts a changed tree in order, and finds its faults.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.settle()?;
        self.part_types()?;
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
        self.label_term(self.root, label.into())?;
        self.finish()
    }

    pub(super) fn label_term(&mut self, id: Id, label: std::sync::Arc<str>) -> Result<()> {
        let term = self.as_term(id)?;
        self[id].kind = Kind::Labelled(term, label);
        Ok(())
    }

    /// A second node for this one, in any brackets that it needs to be one term.
    pub(super) fn as_term(&mut self, id: Id) -> Result<Id> {
        let old = self.copy(id)?;
        self.add(self.bracketed(old), self[id].span)
    }

    /// A node as it must be written to be one term.
    pub(super) fn bracketed(&self, id: Id) -> Kind {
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
}
