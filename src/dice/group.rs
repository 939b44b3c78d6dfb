//! A group: numbers of any kind that can be kept, dropped and counted like dice.

use std::cmp::Ordering;

use super::change::{Change, Verb};
use super::pool::Shape;
use super::selector::Selector;
use crate::error::{Error, Result};
use crate::number::Number;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Group {
    /// Each member, and whether it is kept.
    pub members: Vec<(Number, bool)>,
}

super::foreign!(Group, "group");

impl Group {
    pub fn new(members: Vec<Number>) -> Result<Group> {
        if members.iter().any(|member| member.sign().is_none()) {
            return Err(Error::value("+nan.0 has no rank in a group"));
        }
        Ok(Group { members: members.into_iter().map(|member| (member, true)).collect() })
    }

    pub fn size(&self) -> usize {
        self.members.iter().map(|(member, _)| 24 + 8 * member.words()).sum()
    }

    pub fn kept(&self) -> impl Iterator<Item = &Number> {
        self.members.iter().filter(|(_, kept)| *kept).map(|(member, _)| member)
    }

    pub fn order(a: &Number, b: &Number) -> Ordering {
        a.compare(b).unwrap_or(Ordering::Equal)
    }

    pub fn choose(&self, selector: &Selector, each: impl FnMut(usize, bool)) -> Result<()> {
        let mut kept: Vec<_> = self
            .members
            .iter()
            .enumerate()
            .filter(|(_, (_, kept))| *kept)
            .map(|(at, (member, _))| (member.clone(), at))
            .collect();
        selector.choose(&mut kept, Group::order, each)
    }

    pub fn changed(&self, change: Change) -> Result<Group> {
        let Change::Select(verb @ (Verb::Keep | Verb::Drop), mut selector) = change else {
            return Err(Error::value(
                "this needs dice; numbers can only be kept, dropped and counted",
            ));
        };
        selector.aim(&Shape::Mixed)?;
        let mut changed = self.clone();
        self.choose(&selector, |at, picked| {
            changed.members[at].1 = picked == (verb == Verb::Keep)
        })?;
        Ok(changed)
    }
}
