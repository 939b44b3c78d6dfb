//! What a record says about each node of a roll: its value, whether it was dropped, and what it was counted as.

use crate::base::error::Span;
use crate::dice::pool::Mark;
use crate::dice::record::{Record, Seen};
use crate::notation::ast::{Ast, Id, Kind, Node};
use crate::notation::lower::tag;

#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    /// With its modifiers.
    pub span: Span,
    /// The nearest label around it.
    pub label: Option<&'a str>,
    /// Whether a set or group dropped this very node.
    pub is_struck: bool,
    /// Whether it is not struck, nor inside anything that is.
    pub counts: bool,
    /// What a group counted it as.
    pub mark: Mark,
    /// What it came to, if it was watched and that was always the same.
    pub value: Option<&'a Seen>,
    varies: bool,
    /// If it is a group, what was seen of its members.
    members: &'a Seen,
    marks: &'a [Mark],
}

pub(super) fn node_of(ast: &Ast, tagged: u16) -> Option<Id> {
    tagged.checked_sub(tag(0)).filter(|&node| usize::from(node) < ast.nodes.len())
}

pub(super) fn is_table(ast: &Ast, tagged: u16) -> bool {
    node_of(ast, tagged).is_some_and(|id| matches!(ast[id].kind, Kind::Table(..)))
}

/// Whether any set or group dropped a member.
#[inline]
pub(super) fn has_dropped_members(record: &Record) -> bool {
    let is_group = |seen: &&Seen| matches!(seen, Seen::Kept(_) | Seen::Group(_));
    record
        .observations
        .iter()
        .map(|own| &own.seen)
        .filter(is_group)
        .any(|own| own.kept().contains(&false))
}

/// What the record says of each node, by its number.
#[inline]
pub(super) fn of<'a>(ast: &'a Ast, record: &'a Record) -> Vec<Term<'a>> {
    let blank = |span| Term {
        span,
        label: None,
        is_struck: false,
        counts: true,
        mark: Mark::default(),
        value: None,
        varies: false,
        members: &Seen::Other,
        marks: &[],
    };
    let mut all: Vec<_> = ast.nodes.iter().map(|node| blank(node.span)).collect();
    for observation in &record.observations {
        let Some(id) = node_of(ast, observation.tag) else { continue };
        let term = &mut all[usize::from(id)];
        match &observation.seen {
            n @ (Seen::Number(_) | Seen::Fraction(..)) => {
                term.varies |= term.value.is_some_and(|old| old != n)
                    && !matches!(ast[id].kind, Kind::Variable(_) | Kind::Query(..));
                term.value = (!term.varies).then_some(n);
            }
            group @ (Seen::Kept(_) | Seen::Group(_)) => term.members = group,
            Seen::Marks(marks) => term.marks = marks,
            Seen::Other => {}
        }
    }
    // Most rolls have no label and no group, and so hand down only the spans of their modifiers.
    let is_plain = |(term, node): (&Term<'_>, &Node)| {
        matches!(term.members, Seen::Other)
            && term.marks.is_empty()
            && !matches!(node.kind, Kind::Labelled(..))
    };
    let are_plain = all.iter().zip(&ast.nodes).all(is_plain);
    for id in ast.ids().rev().filter(|&id| !are_plain || matches!(ast[id].kind, Kind::Modified(..)))
    {
        let (kind, own) = (&ast[id].kind, &mut all[usize::from(id)]);
        let has_members = matches!(kind, Kind::Set(_) | Kind::Group(_));
        // A lone number that modifiers acted on is its own only member.
        let kept = own.members.kept();
        own.is_struck |= !has_members && kept[..] == [false];
        own.counts &= !own.is_struck;
        let (own, mut index) = (*own, 0);
        kind.each_child(|child| {
            let term = &mut all[usize::from(child)];
            term.label =
                if let Kind::Labelled(_, label) = kind { Some(label.trim()) } else { own.label };
            term.is_struck = has_members && kept.get(index) == Some(&false);
            term.mark = own.marks.get(index).copied().filter(|_| has_members).unwrap_or_default();
            term.counts = own.counts;
            if matches!(kind, Kind::Modified(..)) && index == 0 {
                term.span = own.span;
            }
            index += 1;
        });
    }
    all
}

/// The place among the observations of each call to a script that has ended, and its node.
pub(super) fn calls<'a>(
    ast: Option<&'a Ast>,
    record: &'a Record,
) -> impl Iterator<Item = (usize, Id)> + 'a {
    record.observations.iter().enumerate().filter_map(move |(at, own)| {
        let (ast, id) = ast.and_then(|ast| Some((ast, node_of(ast, own.tag)?)))?;
        (matches!(ast[id].kind, Kind::Call(..)) && ast.view().is_users_call(id)).then_some((at, id))
    })
}

/// For each entry of the record, the dice or the call that rolled it.
pub(super) fn owners<'a>(
    ast: Option<&'a Ast>,
    record: &'a Record,
) -> impl Iterator<Item = Option<Id>> + 'a {
    let mut calls = calls(ast, record).peekable();
    record.entries.iter().enumerate().map(move |(index, entry)| {
        node_of(ast?, entry.tag).or_else(|| {
            while calls.next_if(|&(at, _)| record.observations[at].entries <= index).is_some() {}
            Some(calls.peek()?.1)
        })
    })
}
