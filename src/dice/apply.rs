//! Making a change to a pool, and the order in which that draws dice.
//!
//! Dice are drawn in rounds, and within a round in pool order. Seeds and replayed faces
//! depend on that, so it never changes. New dice are drawn onto the end of the pool, and moved
//! from there if they replace others, so that a pool with room allocates nothing.

use super::change::{Change, Verb, endless};
use super::dealer::Dealer;
use super::pool::{Happened, Pool, Rerolls, overflow};
use super::selector::{Gist, Selector};
use super::shape::Shape;
use crate::base::error::Result;

impl Pool {
    #[inline(always)]
    pub fn apply(&mut self, change: &Change, dealer: &mut Dealer) -> Result<()> {
        let numbered = matches!(self.shape, Shape::Sides(_) | Shape::Faces(_));
        match change {
            // These need no aiming.
            Change::Select(verb @ (Verb::Keep | Verb::Drop), selector)
                if (selector.gist() != Gist::Other || selector.places().is_some())
                    && self.shape.palette().is_none() =>
            {
                dealer.work(selector.cost(self.dice.len()))?;
                self.select(selector, *verb == Verb::Keep)
            }
            Change::Select(verb, selector)
                if numbered && matches!(selector.gist(), Gist::Between(..)) =>
            {
                // Most rerolls and explosions find no die.
                let is_idle = change.draws()
                    && !self.dice.iter().fold(false, |any, die| any | selector.matches(die.value));
                match verb {
                    _ if is_idle => dealer.work(selector.cost(self.dice.len())),
                    Verb::CritOn | Verb::FailOn if !dealer.recording => Ok(()),
                    _ => self.apply_aimed(change, dealer),
                }
            }
            Change::Clamp(..) if numbered => self.apply_aimed(change, dealer),
            _ => self.aim_and_apply(change, dealer),
        }
    }

    #[inline(never)]
    fn aim_and_apply(&mut self, change: &Change, dealer: &mut Dealer) -> Result<()> {
        dealer.work(self.shape.palette().map_or(0, |palette| palette.size() / 16))?;
        self.apply_aimed(&*change.aimed(&self.shape)?, dealer)
    }

    #[inline(never)]
    fn apply_aimed(&mut self, change: &Change, dealer: &mut Dealer) -> Result<()> {
        let (verb, selector) = match change {
            _ if change.is_for_show() && !dealer.recording => return Ok(()),
            _ if dealer.fixed.is_some() && change.draws() => return Ok(()),
            Change::Select(verb, selector) => (*verb, selector),
            Change::WithRerolls(rerolls) => {
                self.reroll(&rerolls.always, Some(&rerolls.once), 0, dealer)?;
                self.extra().rerolls.clone_from(rerolls);
                return Ok(());
            }
            Change::Clamp(low, high) if !dealer.recording => {
                for die in &mut self.dice {
                    die.value = if die.kept { die.value.max(*low).min(*high) } else { die.value };
                }
                return dealer.work(self.dice.len() / 16);
            }
            Change::Clamp(low, high) => {
                for at in 0..self.dice.len() {
                    let (die, value) = (self.dice[at], self.dice[at].value.max(*low).min(*high));
                    if die.kept && value != die.value {
                        self.record(at, Happened::Clamped, value);
                    }
                }
                return dealer.work(self.dice.len() / 16);
            }
            Change::Sort { ascending } => {
                self.extra().ascending = Some(*ascending);
                return Ok(());
            }
            Change::Invalid(_) => return Ok(()),
        };
        dealer.work(selector.cost(self.dice.len()))?;
        match verb {
            Verb::Keep | Verb::Drop => return self.select(selector, verb == Verb::Keep),
            Verb::Reroll => return self.reroll(selector, None, 0, dealer),
            Verb::RerollOnce => return self.pick(selector).and_then(|()| self.redraw(0, dealer)),
            Verb::ExplodeOnce => return self.explode_once(selector, dealer),
            Verb::Explode if selector.by_rank() => return self.explode_by_rank(selector, dealer),
            Verb::Explode | Verb::Compound | Verb::Penetrate => {
                return self.explode(verb, selector, dealer);
            }
            Verb::CritOn | Verb::FailOn if self.shape.is_deck() => {}
            Verb::CritOn => self.extra().crit = Some(selector.clone()),
            Verb::FailOn => self.extra().fumble = Some(selector.clone()),
        }
        Ok(())
    }

    /// Rerolls the picked dice from position `first` on.
    #[inline(always)]
    fn redraw(&mut self, first: usize, dealer: &mut Dealer) -> Result<()> {
        let (end, count) =
            (self.dice.len(), self.dice[first..].iter().filter(|die| die.picked).count());
        if count == 0 {
            return Ok(());
        }
        dealer.draw(count, &self.shape, &mut self.dice).inspect_err(|_| self.dice.truncate(end))?;
        let mut next = end;
        for at in first..end {
            if std::mem::take(&mut self.dice[at].picked) {
                let (new, exploded) =
                    (self.dice[next], std::mem::take(&mut self.dice[at].exploded));
                if dealer.recording {
                    self.record(at, Happened::Rerolled { exploded }, new.value);
                }
                (self.dice[at].value, self.dice[at].place, next) = (new.value, new.place, next + 1);
            }
        }
        self.dice.truncate(end);
        Ok(())
    }

    /// Rerolls the dice from position `first` on until none is picked, but for each die's one reroll by `once`.
    fn reroll(
        &mut self,
        always: &Selector,
        once: Option<&Selector>,
        first: usize,
        dealer: &mut Dealer,
    ) -> Result<()> {
        if always.by_rank() && self.kept().next().is_some() {
            return Err(endless("reroll"));
        }
        for round in 0usize.. {
            let (dice, mut any) = (&mut self.dice[first..], false);
            dealer.work(always.cost(dice.len()) + once.map_or(0, |once| once.cost(dice.len())))?;
            for die in dice {
                die.picked = die.kept & always.matches(die.value);
                if let Some(once) = once.filter(|_| die.kept && !die.picked && !die.spent) {
                    die.picked = once.matches(die.value);
                    die.spent = die.picked;
                }
                any |= die.picked;
            }
            if !any {
                break;
            }
            if round == 0 && dealer.covers(&[always], &self.shape)? {
                return Err(endless("reroll"));
            }
            self.redraw(first, dealer)?;
        }
        if once.is_some() {
            self.dice[first..].iter_mut().for_each(|die| die.spent = false);
        }
        Ok(())
    }

    /// Adds dice to the end, and rerolls them if the pool has a rule for that.
    #[inline(always)]
    fn add(&mut self, count: usize, dealer: &mut Dealer) -> Result<()> {
        let first = self.dice.len();
        dealer.draw(count, &self.shape, &mut self.dice)?;
        let Some(extra) = self.extra.take() else { return Ok(()) };
        let Rerolls { always, once } = &extra.rerolls;
        let rerolled = self.reroll(always, Some(once), first, dealer);
        self.extra = Some(extra);
        rerolled
    }

    /// Fails if every die that an explosion adds would explode in its turn.
    #[inline(always)]
    fn must_stop(&self, selector: &Selector, dealer: &mut Dealer) -> Result<()> {
        let covered = match &self.extra {
            Some(extra) => dealer.covers(&[selector, &extra.rerolls.always], &self.shape),
            None => dealer.covers(&[selector], &self.shape),
        };
        if covered? { Err(endless("explosion")) } else { Ok(()) }
    }

    fn explode(&mut self, verb: Verb, selector: &Selector, dealer: &mut Dealer) -> Result<()> {
        let mut first = 0;
        loop {
            let (mut count, end) = (0, self.dice.len());
            for die in &mut self.dice[first..] {
                let picked = die.kept & selector.matches(die.value);
                (die.exploded, count) = (die.exploded | picked, count + usize::from(picked));
                die.picked = picked & (verb == Verb::Compound);
            }
            if verb == Verb::Penetrate && first > 0 {
                (first..end)
                    .for_each(|at| self.record(at, Happened::Lowered, self.dice[at].value - 1));
            }
            if count == 0 {
                return Ok(());
            }
            if first == 0 {
                self.must_stop(selector, dealer)?;
            }
            if verb == Verb::Compound {
                return self.compound(selector, dealer);
            }
            dealer.work(1 + selector.cost(count))?;
            self.add(count, dealer)?;
            first = end;
        }
    }

    /// Adds a new roll to each picked die, and again to those whose new roll is picked.
    fn compound(&mut self, selector: &Selector, dealer: &mut Dealer) -> Result<()> {
        let (end, mut round) = (self.dice.len(), smallvec::SmallVec::<[usize; 16]>::new());
        round.extend((0..end).filter(|&at| std::mem::take(&mut self.dice[at].picked)));
        while !round.is_empty() {
            dealer.work(1 + selector.cost(round.len()))?;
            let events = self.events.len();
            self.add(round.len(), dealer)?;
            for event in &mut self.events[events..] {
                event.die = round[event.die - end];
                (event.what, event.old) =
                    (Happened::Discarded(event.old), self.dice[event.die].value);
            }
            for (&at, new) in round.iter().zip(end..) {
                let face = self.dice[new].value;
                let sum = self.dice[at].value.checked_add(face).ok_or_else(overflow)?;
                self.record(at, Happened::Added(face), sum);
            }
            let mut added = self.dice.drain(end..);
            round.retain(|_| added.next().is_some_and(|die| selector.matches(die.value)));
        }
        Ok(())
    }

    /// Each round picks afresh among all the kept dice, and a die explodes at most once.
    fn explode_by_rank(&mut self, selector: &Selector, dealer: &mut Dealer) -> Result<()> {
        loop {
            dealer.work(selector.cost(self.dice.len()))?;
            self.pick(selector)?;
            let mut count = 0;
            for die in &mut self.dice {
                if std::mem::take(&mut die.picked) && !std::mem::replace(&mut die.spent, true) {
                    (die.exploded, count) = (true, count + 1);
                }
            }
            if count == 0 {
                self.dice.iter_mut().for_each(|die| die.spent = false);
                return Ok(());
            }
            self.must_stop(selector, dealer)?;
            self.add(count, dealer)?;
        }
    }

    /// The first clause that picks any die sets off the first die that it picks, or the first that has not exploded yet.
    fn explode_once(&mut self, selector: &Selector, dealer: &mut Dealer) -> Result<()> {
        use super::selector::Clause;
        for clause in selector.clauses() {
            self.pick(&Selector::from(match clause {
                Clause::Highest(1..) => Clause::Highest(1),
                Clause::Lowest(1..) => Clause::Lowest(1),
                other => other.clone(),
            }))?;
            let fresh = self.dice.iter().position(|die| die.picked && !die.exploded);
            if let Some(at) = fresh.or_else(|| self.dice.iter().position(|die| die.picked)) {
                self.dice.iter_mut().for_each(|die| die.picked = false);
                self.dice[at].exploded = true;
                return self.add(1, dealer);
            }
        }
        Ok(())
    }
}
