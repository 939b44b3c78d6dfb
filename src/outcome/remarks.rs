//! The notes and marks of a roll's scripts, as far as they count.

use super::crit::Crit;
use super::terms;
use crate::dice::record::{Record, Said};
use crate::notation::ast::{Ast, Id};

/// What was said and the call that said it, but not in a dropped member of a set or group.
fn counted<'a>(
    ast: Option<&'a Ast>,
    record: &'a Record,
) -> impl Iterator<Item = (Option<Id>, &'a Said)> {
    let has_dropped = !record.remarks.is_empty() && terms::has_dropped_members(record);
    let terms = ast.filter(|_| has_dropped).map(|ast| terms::of(ast, record));
    let mut calls = terms::calls(ast, record).peekable();
    record.remarks.iter().filter_map(move |remark| {
        while calls.next_if(|&(at, _)| at < remark.observations).is_some() {}
        let call = calls.peek().map(|&(_, call)| call);
        let counts =
            terms.as_ref().zip(call).is_none_or(|(terms, call)| terms[usize::from(call)].counts);
        counts.then_some((call, &remark.said))
    })
}

pub(super) fn notes<'a>(ast: Option<&'a Ast>, record: &'a Record) -> impl Iterator<Item = &'a str> {
    counted(ast, record)
        .filter_map(|(_, said)| if let Said::Note(note) = said { Some(&**note) } else { None })
}

/// Each mark in order, with the call that made it.
pub(super) fn marks<'a>(
    ast: Option<&'a Ast>,
    record: &'a Record,
) -> impl Iterator<Item = (Option<Id>, Crit)> {
    counted(ast, record).filter_map(|(call, said)| match said {
        Said::Crit(Some(true)) => Some((call, Crit::Crit)),
        Said::Crit(Some(false)) => Some((call, Crit::Fail)),
        Said::Crit(None) => Some((call, Crit::None)),
        Said::Note(_) | Said::Lost => None,
    })
}
