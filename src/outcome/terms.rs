//! What a record says about each node of a roll: its value, whether it was dropped, and what counts its dice.

use crate::base::error::Span;
use crate::dice::record::{Record, Seen};
use crate::language::tag;
use crate::notation::ast::{Ast, Id, Kind, Verb};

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
    pub counter: Option<Counter>,
    /// What it came to, if it was watched and that was always the same.
    pub value: Option<&'a Seen>,
    varies: bool,
    /// The whole run of modifiers that it is the start of.
    run: Option<Id>,
    members: &'a [bool],
}

/// The modifiers that count some dice as successes or failures.
#[derive(Clone, Copy, Debug)]
pub(super) struct Counter {
    pub run: Id,
    /// The arithmetic that each die goes through before it is tested.
    pub through: Option<Id>,
}

pub(super) fn node_of(ast: &Ast, tagged: u16) -> Option<Id> {
    tagged.checked_sub(tag(0)).filter(|&node| usize::from(node) < ast.nodes.len())
}

pub(super) fn is_table(ast: &Ast, tagged: u16) -> bool {
    node_of(ast, tagged).is_some_and(|id| matches!(ast[id].kind, Kind::Table(..)))
}

/// Whether any set or group dropped a member.
pub(super) fn has_dropped_members(record: &Record) -> bool {
    record
        .observations
        .iter()
        .any(|observation| matches!(&observation.seen, Seen::Kept(kept) if kept.contains(&false)))
}

fn is_counting(verb: Verb) -> bool {
    matches!(
        verb,
        Verb::Success
            | Verb::Failure
            | Verb::CountFailures
            | Verb::SubtractFailures
            | Verb::ShowMatches
            | Verb::CountMatches
    )
}

/// The facts of each node, by its number.
pub(super) fn of<'a>(ast: &'a Ast, record: &'a Record) -> Vec<Term<'a>> {
    let blank = |span| Term {
        span,
        label: None,
        is_struck: false,
        counts: true,
        counter: None,
        value: None,
        varies: false,
        run: None,
        members: &[],
    };
    let mut all: Vec<_> = ast.nodes.iter().map(|node| blank(node.span)).collect();
    for observation in &record.observations {
        let Some(id) = node_of(ast, observation.tag) else { continue };
        let facts = &mut all[usize::from(id)];
        match &observation.seen {
            n @ (Seen::Number(_) | Seen::Fraction(..)) => {
                facts.varies |= facts.value.is_some_and(|old| old != n)
                    && !matches!(ast[id].kind, Kind::Variable(_) | Kind::Query(..));
                facts.value = (!facts.varies).then_some(n);
            }
            Seen::Kept(kept) => facts.members = kept,
            Seen::Other => {}
        }
    }
    for id in ast.ids().rev() {
        let (kind, own) = (&ast[id].kind, &mut all[usize::from(id)]);
        let has_members = matches!(kind, Kind::Set(_) | Kind::Group(_));
        // A lone number that modifiers acted on is its own only member.
        own.is_struck |= !has_members && own.members == [false];
        own.counts &= !own.is_struck;
        let (own, children) = (*own, kind.children());
        for (index, &child) in children.iter().enumerate() {
            let facts = &mut all[usize::from(child)];
            facts.label =
                if let Kind::Labelled(_, label) = kind { Some(label.trim()) } else { own.label };
            facts.is_struck = has_members && own.members.get(index) == Some(&false);
            facts.counts = own.counts;
            facts.counter = match kind {
                Kind::Modified(_, modifier) if index == 0 => {
                    let whole = own.run.unwrap_or(id);
                    (facts.span, facts.run) = (own.span, Some(whole));
                    let counter = is_counting(modifier.head.verb)
                        .then_some(Counter { run: whole, through: None });
                    counter.or(own.counter)
                }
                Kind::Round(_) | Kind::Labelled(..) | Kind::Named(..) => own.counter,
                Kind::Group(_) if children.len() == 1 && ast.rules().meaning.groups_reach_dice => {
                    let through = (!ast.view().is_pool(child)).then(|| ast.bare(child));
                    own.counter
                        .filter(|counter| counter.through.is_none())
                        .map(|counter| Counter { through, ..counter })
                }
                Kind::Binary(..) | Kind::Signed(..) | Kind::Call(..) => {
                    own.counter.filter(|counter| counter.through.is_some())
                }
                _ => None,
            };
        }
    }
    all
}

/// For each entry of the record, the dice or the call that rolled it.
pub(super) fn owners<'a>(
    ast: Option<&'a Ast>,
    record: &'a Record,
) -> impl Iterator<Item = Option<Id>> + 'a {
    let node = move |tagged| node_of(ast?, tagged);
    let is_call = move |id: Id| {
        ast.is_some_and(|ast| {
            matches!(ast[id].kind, Kind::Call(..)) && ast.view().is_users_call(id)
        })
    };
    let mut calls = record
        .observations
        .iter()
        .filter(move |observation| node(observation.tag).is_some_and(is_call))
        .peekable();
    record.entries.iter().enumerate().map(move |(index, entry)| {
        node(entry.tag).or_else(|| {
            while calls.next_if(|call| call.entries <= index).is_some() {}
            node(calls.peek()?.tag)
        })
    })
}
