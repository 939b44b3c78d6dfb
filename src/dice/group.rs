//! A group: numbers of any kind that can be kept, dropped and counted like dice.

use std::cmp::Ordering;

use super::change::{Change, Verb};
use super::pool::{Die, HINT, Mark, Pool, Shape};
use super::selector::Selector;
use crate::base::error::{Error, Result};
use crate::base::sorting::Arrange;
use crate::number::Number;
use crate::scheme::heap::foreign;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Group {
    /// Each member, and whether it is kept.
    pub members: Vec<(Number, bool)>,
}

foreign!(Group, "group", HINT, stands_for_number: true);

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

    /// The members as dice that show their ranks, and a selector for those.
    fn ranked(&self, selector: &Selector) -> Result<(Pool, Selector)> {
        let selector = selector.aimed(&Shape::Mixed)?;
        let mut sorted: Vec<&Number> = self.members.iter().map(|(member, _)| member).collect();
        sorted.arrange_by(|a, b| Group::order(a, b));
        let rank = |member: &Number| {
            sorted.partition_point(|other| Group::order(other, member).is_lt()) as i64
        };
        let mut picked: Vec<i64> =
            self.kept().filter(|member| selector.matches_number(member)).map(rank).collect();
        picked.sort_unstable();
        picked.dedup();
        let mut pool = Pool::empty(Shape::Mixed);
        pool.dice.extend(
            self.members
                .iter()
                .map(|(member, kept)| Die { kept: *kept, ..Die::showing(rank(member)) }),
        );
        Ok((pool, selector.coded(picked.into_iter())))
    }

    pub fn count(&self, selector: &Selector) -> Result<i64> {
        self.ranked(selector).and_then(|(pool, selector)| pool.count(&selector))
    }

    /// The mark of each member, when these selectors pick the hits and the misses.
    pub fn marks(&self, (hit, miss): (&Selector, &Selector)) -> Result<Vec<Mark>> {
        let ((mut pool, hit), (_, miss)) = (self.ranked(hit)?, self.ranked(miss)?);
        let mut marks = Vec::new();
        pool.mark((&hit, &miss), &mut marks).map(|_| marks)
    }

    pub fn changed(&self, change: &Change) -> Result<Group> {
        if let Change::Invalid(message) = change {
            return Err(Error::value(&**message));
        }
        let Change::Select(verb @ (Verb::Keep | Verb::Drop), selector) = change else {
            return Err(Error::value(
                "this needs dice; numbers can only be kept, dropped and counted",
            ));
        };
        let (mut pool, selector) = self.ranked(selector)?;
        pool.select(&selector, *verb == Verb::Keep)?;
        let members = self.members.iter().zip(&pool.dice);
        let members = members.map(|((member, _), die)| (member.clone(), die.kept));
        Ok(Group { members: members.collect() })
    }
}
