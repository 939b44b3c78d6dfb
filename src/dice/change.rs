//! What can be done to a pool, and the order in which that draws dice.
//!
//! Dice are drawn in rounds, and within a round in pool order. Seeds and
//! replayed faces depend on that, so it never changes.

use smallvec::SmallVec;

use super::pool::{Die, Event, Happened, Pool, Rerolls, Shape, overflow};
use super::selector::{Clause, Selector};
use super::table::Table;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Verb {
    Keep,
    Drop,
    Reroll,
    RerollOnce,
    Explode,
    ExplodeOnce,
    Compound,
    Penetrate,
    CritOn,
    FailOn,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Change {
    Select(Verb, Selector),
    WithRerolls(Box<Rerolls>),
    Clamp(i64, i64),
    Sort { ascending: bool },
}

/// What a program can learn from a pool.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reading {
    Total,
    Faces,
    /// How many dice the first picks, less how many the second does.
    Score(Selector, Selector),
}

impl Reading {
    pub fn aim(&mut self, shape: &Shape) -> Result<()> {
        if let Reading::Score(hit, miss) = self {
            hit.aim(shape).and(miss.aim(shape))
        } else {
            Ok(())
        }
    }
}

pub(crate) fn endless(what: &str) -> Error {
    Error::value(format!("this {what} can never end"))
}

impl Change {
    pub fn draws(&self) -> bool {
        !matches!(
            self,
            Change::Select(Verb::Keep | Verb::Drop | Verb::CritOn | Verb::FailOn, _)
                | Change::Clamp(..)
                | Change::Sort { .. }
        )
    }

    /// Fits this to a kind of die, or says why it cannot be done to one.
    #[inline]
    pub fn aim(&mut self, shape: &Shape) -> Result<()> {
        if *shape == Shape::Mixed && self.draws() {
            return Err(Error::value("joined pools cannot be rerolled or exploded"));
        }
        let by_value = |selector: &mut Selector| match selector.by_rank() {
            true => Err(Error::value("this picks dice by their value, and not by their rank")),
            false => selector.aim(shape),
        };
        match self {
            Change::Select(
                Verb::Compound | Verb::Penetrate | Verb::CritOn | Verb::FailOn,
                selector,
            ) => by_value(selector),
            Change::Select(_, selector) => selector.aim(shape),
            Change::WithRerolls(rerolls) => {
                by_value(&mut rerolls.always).and(by_value(&mut rerolls.once))
            }
            Change::Clamp(low, high) if *low > *high => {
                Err(Error::value(format!("no value is both at least {low} and at most {high}")))
            }
            Change::Clamp(..) | Change::Sort { .. } => Ok(()),
        }
    }
}

type Positions = SmallVec<[usize; 8]>;

impl Pool {
    pub fn score(&self, hit: &Selector, miss: &Selector) -> Result<i64> {
        Ok(self.picked(hit)?.len() as i64 - self.picked(miss)?.len() as i64)
    }

    /// Makes a change that draws no dice.
    #[inline]
    pub fn arrange(&mut self, change: Change) -> Result<()> {
        match change {
            Change::Select(Verb::CritOn, selector) => self.extra().crit = Some(selector),
            Change::Select(Verb::FailOn, selector) => self.extra().fumble = Some(selector),
            Change::Select(verb, selector) => {
                let mut dropped = Positions::new();
                self.choose(&selector, |at, picked| {
                    if picked != (verb == Verb::Keep) {
                        dropped.push(at);
                    }
                })?;
                dropped.into_iter().for_each(|at| self.dice[at].kept = false);
            }
            Change::Clamp(low, high) => {
                for at in 0..self.dice.len() {
                    let Die { value, kept, .. } = self.dice[at];
                    if kept && !(low..=high).contains(&value) {
                        self.record(at, Happened::Clamped, value.max(low).min(high));
                    }
                }
            }
            Change::Sort { ascending } => self.extra().ascending = Some(ascending),
            Change::WithRerolls(_) => {}
        }
        Ok(())
    }

    #[inline]
    pub fn apply(&mut self, mut change: Change, table: &mut Table) -> Result<()> {
        change.aim(&self.shape)?;
        if let Change::Select(_, selector) = &change {
            table.work(selector.cost(self.dice.len()))?;
        }
        match change {
            Change::Select(Verb::Reroll, selector) => {
                self.reroll(&Rerolls { always: selector, once: Selector::default() }, 0, table)
            }
            Change::Select(Verb::RerollOnce, selector) => {
                self.redraw(&self.picked(&selector)?, table)
            }
            Change::Select(Verb::ExplodeOnce, selector) => self.explode_once(&selector, table),
            Change::Select(Verb::Explode, selector) if selector.by_rank() => {
                self.explode_by_rank(&selector, table)
            }
            Change::Select(verb @ (Verb::Explode | Verb::Compound | Verb::Penetrate), selector) => {
                self.explode(verb, &selector, table)
            }
            Change::WithRerolls(rerolls) => {
                self.reroll(&rerolls, 0, table)?;
                self.extra().rerolls = *rerolls;
                Ok(())
            }
            _ => self.arrange(change),
        }
    }

    fn record(&mut self, die: usize, what: Happened, value: i64) {
        let old = std::mem::replace(&mut self.dice[die].value, value);
        self.extra().events.push(Event { die, old, what });
    }

    fn redraw(&mut self, positions: &[usize], table: &mut Table) -> Result<()> {
        let (shape, mut positions) = (self.shape.clone(), positions.iter());
        table.draw(positions.len(), &shape, |face| {
            if let Some(&at) = positions.next() {
                let exploded = std::mem::take(&mut self.dice[at].exploded);
                self.record(at, Happened::Rerolled { exploded }, face);
            }
        })
    }

    /// Rerolls the dice from position `first` on, until none is picked.
    fn reroll(
        &mut self,
        Rerolls { always, once }: &Rerolls,
        first: usize,
        table: &mut Table,
    ) -> Result<()> {
        // Each die still in doubt, and whether it has had its one reroll.
        let mut open: Vec<(usize, bool)> = (first..self.dice.len())
            .filter(|&at| self.dice[at].kept)
            .map(|at| (at, false))
            .collect();
        if always.by_rank() && !open.is_empty() {
            return Err(endless("reroll"));
        }
        let mut known_to_end = false;
        while !open.is_empty() {
            table.work(always.cost(open.len()) + once.cost(open.len()))?;
            open.retain_mut(|(at, spent)| {
                let value = self.dice[*at].value;
                always.matches(value) || (once.matches(value) && !std::mem::replace(spent, true))
            });
            if !open.is_empty()
                && !std::mem::replace(&mut known_to_end, true)
                && table.covers(&[always], &self.shape)?
            {
                return Err(endless("reroll"));
            }
            self.redraw(&open.iter().map(|&(at, _)| at).collect::<Positions>(), table)?;
        }
        Ok(())
    }

    /// Adds dice to the end, and rerolls them if the pool has a rule for that.
    #[inline]
    fn add(&mut self, count: usize, table: &mut Table) -> Result<()> {
        let (first, dice) = (self.dice.len(), &mut self.dice);
        table.draw(count, &self.shape, |face| dice.push(Die::showing(face)))?;
        match &self.extra {
            Some(extra) if extra.rerolls != Rerolls::default() => {
                self.reroll(&self.rerolls(), first, table)
            }
            _ => Ok(()),
        }
    }

    /// Whether every die that an explosion adds would explode in its turn.
    fn never_stops(&self, selector: &Selector, table: &mut Table) -> Result<bool> {
        match &self.extra {
            Some(extra) => table.covers(&[selector, &extra.rerolls.always], &self.shape),
            None => table.covers(&[selector], &self.shape),
        }
    }

    fn explode(&mut self, verb: Verb, selector: &Selector, table: &mut Table) -> Result<()> {
        let mut round = self.picked(selector)?;
        if !round.is_empty() && self.never_stops(selector, table)? {
            return Err(endless("explosion"));
        }
        while !round.is_empty() {
            table.work(selector.cost(round.len()))?;
            round.iter().for_each(|&at| self.dice[at].exploded = true);
            if verb == Verb::Compound {
                round = self.compound(&round, selector, table)?;
                continue;
            }
            let first = self.dice.len();
            self.add(round.len(), table)?;
            round.clear();
            round.extend(
                (first..self.dice.len()).filter(|&at| selector.matches(self.dice[at].value)),
            );
            if verb == Verb::Penetrate {
                (first..self.dice.len())
                    .for_each(|at| self.record(at, Happened::Lowered, self.dice[at].value - 1));
            }
        }
        Ok(())
    }

    /// Adds a new roll to each die of the round, and gives those that go on.
    fn compound(
        &mut self,
        round: &[usize],
        selector: &Selector,
        table: &mut Table,
    ) -> Result<Positions> {
        let mut added = Pool::showing(self.shape.clone(), [], self.rerolls());
        added.add(round.len(), table)?;
        for event in added.events() {
            self.record(
                round[event.die],
                Happened::Discarded(event.old),
                self.dice[round[event.die]].value,
            );
        }
        for (&at, face) in round.iter().zip(added.kept()) {
            self.record(
                at,
                Happened::Added(face),
                self.dice[at].value.checked_add(face).ok_or_else(overflow)?,
            );
        }
        Ok(round
            .iter()
            .zip(added.kept())
            .filter(|&(_, face)| selector.matches(face))
            .map(|(&at, _)| at)
            .collect())
    }

    /// Each round picks afresh among all the kept dice, and a die explodes at most once.
    fn explode_by_rank(&mut self, selector: &Selector, table: &mut Table) -> Result<()> {
        let mut done = Vec::new();
        loop {
            table.work(selector.cost(self.dice.len()))?;
            done.resize(self.dice.len(), false);
            let mut round = self.picked(selector)?;
            round.retain(|at| !std::mem::replace(&mut done[*at], true));
            if round.is_empty() {
                return Ok(());
            }
            if self.never_stops(selector, table)? {
                return Err(endless("explosion"));
            }
            round.iter().for_each(|&at| self.dice[at].exploded = true);
            self.add(round.len(), table)?;
        }
    }

    /// The first clause that picks any die sets off the first die that it picks.
    fn explode_once(&mut self, selector: &Selector, table: &mut Table) -> Result<()> {
        for clause in &selector.0 {
            let narrowed = match clause {
                Clause::Highest(1..) => Clause::Highest(1),
                Clause::Lowest(1..) => Clause::Lowest(1),
                other => other.clone(),
            };
            if let Some(&at) = self.picked(&narrowed.into())?.first() {
                self.dice[at].exploded = true;
                return self.add(1, table);
            }
        }
        Ok(())
    }
}
