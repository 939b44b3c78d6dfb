//! A pool: the dice of one roll, and which of them still count.
//!
//! Dropped dice stay in place, and what happened to each die is logged, so that
//! the breakdown can show it. None of that changes what a program can see.

use super::palette::Palette;
use super::selector::{Gist, Selector};
use super::shape::Origin;
pub(crate) use super::shape::Shape;
use crate::base::error::{Error, Result};
use crate::scheme::heap::foreign;
use crate::scheme::value::Value;

/// What to do about a pool or a group where something else was expected.
pub(super) const HINT: Option<&str> =
    Some("(total x) gives its sum, and (faces x) a list of its values");

/// Up to so many dice are quicker to find one by one than by sorting.
const FEW: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Die {
    /// Its face, or if its shape has a palette the code of that.
    pub value: i64,
    /// With a palette: where its face is in the list that it was drawn from, counting from 1.
    pub place: u32,
    pub kept: bool,
    pub exploded: bool,
    /// Set and cleared within one operation.
    pub(super) picked: bool,
    /// Within one operation: it has had its one reroll, or its one explosion.
    pub(super) spent: bool,
}

impl Die {
    #[inline(always)]
    pub fn showing(value: i64) -> Die {
        Die { value, place: 0, kept: true, exploded: false, picked: false, spent: false }
    }
}

/// What a die, or a member of a group, was counted as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub(crate) struct Mark {
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "std::ops::Not::not"))]
    pub success: bool,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "std::ops::Not::not"))]
    pub failure: bool,
}

/// Something that happened to a die, which showed `old` just before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Event {
    pub die: usize,
    pub old: i64,
    /// The [place](Die::place) of that.
    pub place: u32,
    pub what: Happened,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Happened {
    Rerolled {
        exploded: bool,
    },
    Clamped,
    /// It came from a penetrating explosion, and lost 1.
    Lowered,
    /// A compounding explosion added this face to it.
    Added(i64),
    /// This face was to be added, but was rerolled.
    Discarded(i64),
}

/// What is done to every die that an explosion adds, before anything else.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Rerolls {
    pub always: Selector,
    pub once: Selector,
}

/// What one call of a procedure that is a die added to the record.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    /// The die that its result is part of, unless that was rerolled.
    pub die: Option<usize>,
    pub entries: std::ops::Range<usize>,
    pub remarks: std::ops::Range<usize>,
    pub labels: Vec<(std::sync::Arc<str>, Value)>,
}

/// What most pools do without.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Extra {
    pub rerolls: Rerolls,
    pub crit: Option<Selector>,
    pub fumble: Option<Selector>,
    /// Whether the breakdown sorts the dice, and if so whether upward.
    pub ascending: Option<bool>,
    /// The pools that were joined to make this one, as they were then.
    pub parts: Vec<Pool>,
    /// Whether `together` joined them, and so will take them apart again.
    pub together: bool,
    /// What a procedure has given for the dice that the next change will draw.
    pub supplied: Option<Vec<i64>>,
    /// The calls of that procedure, if there is a record.
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pool {
    pub shape: Shape,
    pub dice: Vec<Die>,
    pub(super) events: Vec<Event>,
    pub extra: Option<Box<Extra>>,
    /// Its entry in the record, and which version of that entry it is. Both are 0 if there is no record.
    pub entry: usize,
    pub version: u64,
}

foreign!(Pool, "pool", HINT, stands_for_number: true);

impl Pool {
    #[inline]
    pub fn empty(shape: Shape) -> Pool {
        Pool { shape, dice: Vec::new(), events: Vec::new(), extra: None, entry: 0, version: 0 }
    }

    /// Empties it for another roll, keeping its room.
    #[inline(always)]
    pub fn reuse(&mut self, shape: &Shape) {
        match (&mut self.shape, shape) {
            (Shape::Sides(own), Shape::Sides(sides)) => *own = *sides,
            (Shape::Faces(own), Shape::Faces(faces)) if std::sync::Arc::ptr_eq(own, faces) => {}
            (own, _) => own.clone_from(shape),
        }
        self.dice.clear();
        self.events.clear();
        if self.extra.is_some() {
            self.forget_extra();
        }
    }

    #[inline(never)]
    fn forget_extra(&mut self) {
        self.extra = None;
    }

    /// The bytes that it holds elsewhere.
    #[inline(always)]
    pub fn size(&self) -> usize {
        let extra = self.extra.as_deref().map_or(0, Extra::size);
        self.dice.len() * size_of::<Die>()
            + self.events.len() * size_of::<Event>()
            + self.shape.size()
            + extra
    }

    pub fn extra(&mut self) -> &mut Extra {
        self.extra.get_or_insert_default()
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn parts(&self) -> &[Pool] {
        self.extra.as_ref().map_or(&[], |extra| &extra.parts)
    }

    pub fn rerolls(&self) -> Rerolls {
        self.extra.as_ref().map(|extra| extra.rerolls.clone()).unwrap_or_default()
    }

    #[inline]
    pub fn kept(&self) -> impl Iterator<Item = i64> + '_ {
        self.dice.iter().filter(|die| die.kept).map(|die| die.value)
    }

    #[inline(always)]
    pub fn total(&self) -> i128 {
        self.dice.iter().map(|die| i128::from(die.value * i64::from(die.kept))).sum()
    }

    /// The kept values, ascending.
    pub fn faces(&self) -> Vec<i64> {
        let mut faces: Vec<i64> = self.kept().collect();
        faces.sort_unstable();
        faces
    }

    /// Sets `picked` on the kept dice that an aimed selector picks. Among equal dice, the earlier go first.
    #[inline(always)]
    pub(super) fn pick(&mut self, selector: &Selector) -> Result<()> {
        match selector.gist() {
            Gist::Between(low, high) => {
                for die in &mut self.dice {
                    die.picked = die.kept & (low <= die.value) & (die.value <= high);
                }
            }
            Gist::Highest(count) if self.pick_end(count, 0) => {}
            Gist::Lowest(count) if self.pick_end(count, -1) => {}
            _ => self.pick_any(selector)?,
        }
        Ok(())
    }

    /// The place of the highest die that is `eligible`, after each value has been XORed with `flip`.
    #[inline(always)]
    fn best(&self, flip: i64, latest: bool, eligible: impl Fn(&Die) -> bool) -> usize {
        let better = |so_far: (i64, usize), (at, die): (usize, &Die)| {
            let key = die.value ^ flip;
            std::hint::select_unpredictable(eligible(die) & (key >= so_far.0), (key, at), so_far)
        };
        let dice = self.dice.iter().enumerate();
        if latest {
            dice.fold((i64::MIN, 0), better).1
        } else {
            dice.rfold((i64::MIN, 0), better).1
        }
    }

    /// Picks the highest dice one at a time, or leaves out the others if those are fewer. It declines if both are many.
    fn pick_end(&mut self, count: usize, flip: i64) -> bool {
        let others = self.kept().count().saturating_sub(count);
        let leaving = others < count;
        if others.min(count) > FEW {
            return false;
        }
        self.dice.iter_mut().for_each(|die| die.picked = die.kept & leaving);
        for _ in 0..others.min(count) {
            // The die that is left out is the last of the lowest.
            let flip = if leaving { !flip } else { flip };
            let chosen = self.best(flip, leaving, |die| die.kept & (die.picked == leaving));
            self.dice[chosen].picked = !leaving;
        }
        true
    }

    fn pick_any(&mut self, selector: &Selector) -> Result<()> {
        if !selector.by_rank() {
            self.dice
                .iter_mut()
                .for_each(|die| die.picked = die.kept && selector.matches(die.value));
            return Ok(());
        }
        let kept = self.dice.iter().enumerate().filter(|(_, die)| die.kept);
        let mut ranked: smallvec::SmallVec<[(i64, usize); 32]> =
            kept.map(|(at, die)| (die.value, at)).collect();
        selector.check_places(ranked.len())?;
        ranked.sort_unstable();
        let mut below = 0;
        for run in ranked.chunk_by(|a, b| a.0 == b.0) {
            let picked =
                selector.picks(run[0].0, below, run.len(), ranked.len() - below - run.len());
            run.iter()
                .enumerate()
                .for_each(|(index, &(_, at))| self.dice[at].picked = index < picked);
            below += run.len();
        }
        Ok(())
    }

    /// Keeps only the dice that an aimed selector picks, or drops those.
    #[inline(always)]
    pub fn select(&mut self, selector: &Selector, keeps: bool) -> Result<()> {
        if let Gist::Highest(count) | Gist::Lowest(count) = selector.gist() {
            let (kept, flip) =
                (self.kept().count(), -i64::from(matches!(selector.gist(), Gist::Lowest(_))));
            // To keep the earliest of the highest is to drop the latest of the lowest.
            let (dropped, flip) =
                if keeps { (kept.saturating_sub(count), !flip) } else { (count.min(kept), flip) };
            if dropped <= 2 {
                self.drop_best(dropped, flip, keeps);
                return Ok(());
            }
        }
        self.select_picked(selector, keeps)
    }

    /// Drops so many of the [best](Pool::best) dice, one at a time.
    #[inline(always)]
    fn drop_best(&mut self, count: usize, flip: i64, latest: bool) {
        for _ in 0..count {
            let chosen = self.best(flip, latest, |die| die.kept);
            self.dice[chosen].kept = false;
        }
    }

    #[inline(never)]
    fn select_picked(&mut self, selector: &Selector, keeps: bool) -> Result<()> {
        // To keep places that have no gap between them is to drop dice at each end.
        if let Some(places @ &[first, .., last] | places @ &[first @ last]) =
            selector.places().filter(|_| keeps)
            && let Some(above) = self.kept().count().checked_sub(last.saturating_add(1))
            && last - first + 1 == places.len()
            && first + above <= FEW
        {
            self.drop_best(first, -1, true);
            self.drop_best(above, 0, true);
            return Ok(());
        }
        self.pick(selector)?;
        self.dice.iter_mut().for_each(|die| die.kept &= std::mem::take(&mut die.picked) == keeps);
        Ok(())
    }

    /// How many dice an aimed selector picks, with each symbol on a face counted.
    #[inline(always)]
    pub fn count(&self, selector: &Selector) -> Result<i64> {
        if let Gist::Between(low, high) = selector.gist() {
            let counts = |die: &Die| i64::from(die.kept & (low <= die.value) & (die.value <= high));
            return Ok(self.dice.iter().map(counts).sum());
        }
        self.count_any(selector)
    }

    fn count_any(&self, selector: &Selector) -> Result<i64> {
        if !selector.by_rank() {
            return Ok(self.kept().map(|value| selector.times(value) as i64).sum());
        }
        let mut picked = Pool { dice: self.dice.clone(), ..Pool::empty(Shape::Mixed) };
        picked.select(selector, true)?;
        Ok(picked.kept().map(|value| selector.times(value).max(1) as i64).sum())
    }

    /// Adds the mark of each die to `marks`, when these selectors pick the hits and the misses.
    /// If each picks a plain range of values, it also gives the hits less the misses.
    #[inline(always)]
    pub fn mark(
        &mut self,
        (hit, miss): (&Selector, &Selector),
        marks: &mut Vec<Mark>,
    ) -> Result<Option<i64>> {
        let (hit, miss) = (hit.aimed(&self.shape)?, miss.aimed(&self.shape)?);
        if let (Gist::Between(a, b), Gist::Between(c, d)) = (hit.gist(), miss.gist()) {
            let is = |die: &Die, low, high| die.kept & (low <= die.value) & (die.value <= high);
            let mut score = 0;
            marks.extend(self.dice.iter().map(|die| {
                let (success, failure) = (is(die, a, b), is(die, c, d));
                score += i64::from(success) - i64::from(failure);
                Mark { success, failure }
            }));
            return Ok(Some(score));
        }
        self.pick(&hit)?;
        marks.extend(self.dice.iter().map(|die| Mark { success: die.picked, failure: false }));
        self.pick(&miss)?;
        for (mark, die) in marks.iter_mut().zip(&mut self.dice) {
            mark.failure = std::mem::take(&mut die.picked);
        }
        Ok(None)
    }

    /// Every face that its dice have or had.
    pub fn known_faces(&self) -> Vec<Value> {
        let values =
            self.dice.iter().map(|die| die.value).chain(self.events.iter().map(|event| event.old));
        self.shape
            .palette()
            .map_or_else(|| values.map(Value::from).collect(), |palette| palette.faces().to_vec())
    }

    /// Gives it a shape whose palette has all of its [faces](Pool::known_faces), or that has none if it had none.
    pub fn reshape(&mut self, shape: Shape) {
        if let Some(palette) = shape.palette() {
            let old = &self.shape;
            let values = self.dice.iter_mut().map(|die| (&mut die.value, &mut die.place));
            for (value, place) in
                values.chain(self.events.iter_mut().map(|event| (&mut event.old, &mut event.place)))
            {
                *value = palette.code(&old.face(*value));
                *place = *value as u32;
            }
        }
        self.shape = shape;
    }

    pub fn join(parts: Vec<Pool>, together: bool) -> Pool {
        let has_palette = parts.iter().any(|part| part.shape.palette().is_some());
        let palette = has_palette.then(|| Palette::new(parts.iter().flat_map(Pool::known_faces)));
        let mut joined = Pool::empty(Shape::special(palette, Origin::Joined));
        for part in &parts {
            let code = |value| {
                joined.shape.palette().map_or(value, |all| all.code(&part.shape.face(value)))
            };
            joined.dice.extend(part.dice.iter().map(|die| Die { value: code(die.value), ..*die }));
        }
        joined.extra = Some(Box::new(Extra { parts, together, ..Extra::default() }));
        joined
    }

    /// The pools that were joined, each with what has been done to its dice since.
    pub fn split(&self) -> Vec<Pool> {
        let mut dice = self.dice.iter();
        let update = |part: &Pool| {
            let mut part = part.clone();
            for (at, die) in (0..part.dice.len()).zip(&mut dice) {
                part.dice[at].kept = die.kept;
                if self.shape.palette().is_none() && part.dice[at].value != die.value {
                    part.record(at, Happened::Clamped, die.value);
                }
            }
            part
        };
        self.parts().iter().map(update).collect()
    }

    /// As `split`, with parts that are joins split in their turn.
    pub fn leaves(&self) -> Vec<Pool> {
        self.split()
            .into_iter()
            .flat_map(|part| if part.parts().is_empty() { vec![part] } else { part.leaves() })
            .collect()
    }

    /// Gives a die a new value.
    #[inline(always)]
    pub(super) fn record(&mut self, at: usize, what: Happened, value: i64) {
        let die = &mut self.dice[at];
        self.events.push(Event { die: at, old: die.value, place: die.place, what });
        die.value = value;
    }

    /// A pool that shows these values and has no history.
    pub fn showing(shape: Shape, values: impl IntoIterator<Item = i64>, rerolls: Rerolls) -> Pool {
        let extra = (rerolls != Rerolls::default())
            .then(|| Box::new(Extra { rerolls, ..Extra::default() }));
        Pool { dice: values.into_iter().map(Die::showing).collect(), extra, ..Pool::empty(shape) }
    }

    pub fn is_together(&self) -> bool {
        self.extra.as_ref().is_some_and(|extra| extra.together)
    }

    /// The same pool with all that a program cannot see taken out, so that equal pools compare equal.
    pub fn canonical(&self) -> Pool {
        if self.is_together() {
            return Pool::join(self.split().iter().map(Pool::canonical).collect(), true);
        }
        Pool::showing(self.shape.clone(), self.faces(), self.rerolls())
    }
}

impl Extra {
    #[inline(never)]
    fn size(&self) -> usize {
        size_of::<Extra>()
            + size_of_val(&self.calls[..])
            + self.parts.iter().map(|part| size_of::<Pool>() + part.size()).sum::<usize>()
    }
}

pub(crate) fn overflow() -> Error {
    Error::limit("over the limit of 64 bits for the value of one die")
}
