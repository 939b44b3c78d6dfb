//! Drawing dice of any shape from a supply, within the limits.

use std::sync::Arc;

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::hand::End;
use super::pool::{Die, Event};
use super::selector::Selector;
use super::shape::{Origin, Shape, Weighted};
use super::supply::Supply;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{Limits, SIDES};

/// Dice that the given faces ran out at.
#[derive(Clone, Debug)]
pub(crate) struct Shortage {
    pub shape: Shape,
    pub count: usize,
}

impl Shortage {
    pub fn error(&self) -> Error {
        Error::new(
            ErrorKind::Replay,
            format!("too few faces were given: a {} is still to be rolled", self.shape),
        )
    }
}

pub(crate) struct Dealer {
    pub supply: Supply,
    /// Whether a breakdown is wanted, and if so what to give as faces to draw the same again.
    pub recording: bool,
    pub draws: Vec<i64>,
    /// The face that every die shows, if none is drawn in this evaluation.
    pub fixed: Option<End>,
    /// The draws of cards whose values do not tell which of several was dealt, each with the number that does.
    pub(super) twin_cards: Vec<(usize, i64)>,
    pub(super) dice_left: u64,
    pub(super) limits: Limits,
    /// The steps that the running primitive may still take, and the dice that it has room for.
    pub(super) steps_left: usize,
    pub(super) room: usize,
    pub(super) shortage: Option<Shortage>,
}

/// Interrupts wait for an operation, so it is bounded even when steps are not.
pub(super) const MOST_STEPS: u64 = 1 << 28;
/// What a die may take while a pool grows: itself or an event, and its draw.
pub(crate) const DIE_BYTES: usize = size_of::<Event>() + 8;

#[cold]
fn cannot_show(shape: &Shape, face: i64) -> Error {
    let error = Error::new(ErrorKind::Replay, format!("a {shape} cannot show {face}"));
    match shape.palette() {
        Some(_) => error
            .with_hint("give a face that is not a whole number by its place in its list, from 1"),
        None => error,
    }
}

/// A number that no card is less than, and that is not positive.
fn below_cards(cards: &[i64]) -> i64 {
    cards.iter().copied().fold(0, i64::min)
}

/// The place, from 1, that a given face names among cards that are integers. A card's value
/// names the last such card, and a number that is so much [below them](below_cards) names that place.
pub(crate) fn card_place(cards: &[i64], face: i64) -> Option<i64> {
    let by_value = cards.iter().rposition(|&card| card == face).map(|index| index as i64 + 1);
    by_value.or(below_cards(cards)
        .checked_sub(face)
        .filter(|place| (1..=cards.len() as i64).contains(place)))
}

impl Dealer {
    pub fn new(supply: Supply) -> Dealer {
        let (draws, limits, shortage) = Default::default();
        Dealer {
            supply,
            recording: false,
            draws,
            fixed: None,
            twin_cards: Vec::new(),
            dice_left: 0,
            limits,
            steps_left: 0,
            room: 0,
            shortage,
        }
    }

    /// How many dice this evaluation has drawn.
    pub fn drawn(&self) -> u64 {
        self.limits.dice() - self.dice_left
    }

    #[inline(always)]
    pub fn work(&mut self, steps: usize) -> Result<()> {
        self.steps_left =
            self.steps_left.checked_sub(steps).ok_or_else(|| self.too_many_steps())?;
        Ok(())
    }

    #[cold]
    fn too_many_steps(&self) -> Error {
        self.limits.with_steps(self.limits.steps().min(MOST_STEPS)).too_many_steps()
    }

    /// Whether these selectors between them pick every face.
    #[inline]
    pub(super) fn covers(&mut self, selectors: &[&Selector], shape: &Shape) -> Result<bool> {
        if let Shape::Sides(sides) = *shape
            && [1, sides]
                .iter()
                .any(|&face| !selectors.iter().any(|selector| selector.matches(face)))
        {
            return Ok(false);
        }
        let clauses = || selectors.iter().map(|selector| selector.size() / 8).sum();
        let tried = shape.listed().map_or_else(clauses, <[i64]>::len);
        self.work(selectors.iter().map(|selector| selector.cost(tried) / 4).sum())?;
        Ok(Selector::cover(selectors, shape))
    }

    /// Counts dice against the limit before they are drawn.
    #[inline(always)]
    pub fn spend_dice(&mut self, count: usize) -> Result<()> {
        self.dice_left =
            self.dice_left.checked_sub(count as u64).ok_or_else(|| self.limits.too_many_dice())?;
        Ok(())
    }

    /// Pays for dice before they are drawn.
    #[inline(always)]
    fn allow(&mut self, count: usize) -> Result<()> {
        self.spend_dice(count)?;
        self.work(count / 4)
    }

    /// Whether so many dice can be had without a limit or the host having a say.
    #[inline(always)]
    pub fn is_free(&self, count: usize) -> bool {
        count as u64 <= self.dice_left && self.is_random()
    }

    #[inline(always)]
    fn is_random(&self) -> bool {
        !matches!(self.supply, Supply::Given(_)) & self.fixed.is_none()
    }

    /// The sum of numbered dice that are [free](Dealer::is_free), and that nothing else is wanted of. It must fit.
    #[inline(always)]
    pub fn sum(&mut self, count: usize, sides: i64) -> Result<i64> {
        self.dice_left -= count as u64;
        self.supply.fold((count, sides as u64), 0, |sum, face| sum + face)
    }

    /// As `sum`, with the dice put onto the end of `dice` and among the draws.
    #[inline(always)]
    pub fn record_sum(&mut self, count: usize, sides: i64, dice: &mut Vec<Die>) -> Result<i64> {
        self.dice_left -= count as u64;
        let mut sum = 0;
        self.draw_numbered((count, sides as u64), dice, |face| {
            sum += face;
            face
        })?;
        Ok(sum)
    }

    /// Draws dice onto the end of `dice`.
    #[inline(always)]
    pub fn draw(&mut self, count: usize, shape: &Shape, dice: &mut Vec<Die>) -> Result<()> {
        self.allow(count)?;
        self.room = self.room.checked_sub(count).ok_or_else(|| self.limits.too_much_memory())?;
        match (shape, self.is_random()) {
            (Shape::Special(_), _) | (_, false) => self.draw_slowly(count, shape, dice)?,
            (&Shape::Sides(sides), _) => {
                self.draw_numbered((count, sides as u64), dice, |face| face)?
            }
            _ => {
                let faces = shape.listed().unwrap_or_default();
                self.draw_numbered((count, faces.len() as u64), dice, |place| {
                    faces[place as usize - 1]
                })?
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn draw_numbered(
        &mut self,
        numbered: (usize, u64),
        dice: &mut Vec<Die>,
        mut value: impl FnMut(i64) -> i64,
    ) -> Result<()> {
        self.supply.extend(numbered, dice, |face| {
            let value = value(face);
            if self.recording {
                self.draws.push(value);
            }
            Die::showing(value)
        })
    }

    #[inline(never)]
    fn draw_slowly(&mut self, count: usize, shape: &Shape, dice: &mut Vec<Die>) -> Result<()> {
        for drawn in 0..count {
            let place = self.place(shape, count - drawn)?;
            let value = shape.listed().map_or(place, |faces| faces[place as usize - 1]);
            dice.push(self.drew(shape, place, value));
        }
        Ok(())
    }

    /// Records a draw, and gives its die.
    fn drew(&mut self, shape: &Shape, place: i64, value: i64) -> Die {
        let place = shape.palette().map(|_| place);
        let is_drawn = self.recording && self.fixed.is_none();
        self.draws.extend(is_drawn.then_some(place.unwrap_or(value)));
        Die { place: place.unwrap_or(0) as u32, ..Die::showing(value) }
    }

    /// Which of its faces the next die shows, from 1. It is the first of `wanted`.
    fn place(&mut self, shape: &Shape, wanted: usize) -> Result<i64> {
        if let Some(end) = self.fixed.filter(|_| !shape.is_called()) {
            return self.end_place(shape, end);
        }
        let Supply::Given(given) = &mut self.supply else {
            return match shape.origin() {
                Some(Origin::Weighted(die)) => self.weighted_place(die),
                _ => self.uniform(shape.sides()),
            };
        };
        let Some(&face) = given.faces.get(given.used) else {
            let shortage = Shortage { shape: shape.clone(), count: wanted };
            let error = shortage.error();
            if given.asks {
                // Only what was handed out counts as drawn.
                (self.shortage, self.dice_left) = (Some(shortage), self.dice_left + wanted as u64);
            }
            return Err(error);
        };
        given.used += 1;
        match shape.listed().filter(|_| shape.palette().is_none()) {
            Some(faces) => {
                self.work(faces.len() / 32)?;
                if shape.is_deck() {
                    card_place(faces, face)
                } else {
                    faces.iter().position(|&own| own == face).map(|index| index as i64 + 1)
                }
            }
            None if shape.is_called() => Some(face),
            None => (1..=shape.sides() as i64).contains(&face).then_some(face),
        }
        .ok_or_else(|| cannot_show(shape, face))
    }

    #[cold]
    fn end_place(&mut self, shape: &Shape, end: End) -> Result<i64> {
        let Some(faces) = shape.listed() else {
            return Ok(if end == End::Highest { shape.sides() as i64 } else { 1 });
        };
        self.work(faces.len() / 32)?;
        Ok((1..).zip(faces).max_by_key(|&(_, &face)| end.key(face)).map_or(1, |(place, _)| place))
    }

    fn uniform(&mut self, sides: u64) -> Result<i64> {
        self.supply.fold((1, sides), 0, |_, face| face)
    }

    /// A total beyond the largest die is drawn as digits in that base, highest first, and again if that comes to too much.
    fn weighted_place(&mut self, die: &Weighted) -> Result<i64> {
        let base = SIDES as u64;
        let (mut top, mut digits) = (die.total.clone(), 0);
        while top > UBig::from(base) {
            (top, digits) = ((top + (base - 1)) / base, digits + 1);
        }
        loop {
            self.work(4 + (digits + 1) * die.total.bit_len() / 256)?;
            let mut drawn =
                UBig::from(self.uniform(u64::try_from(&top).unwrap_or(base))? as u64 - 1);
            for _ in 0..digits {
                drawn = drawn * base + (self.uniform(base)? as u64 - 1);
            }
            if drawn < die.total {
                return Ok(die.running.partition_point(|sum| *sum <= drawn) as i64 + 1);
            }
        }
    }

    /// Deals cards from a deck, each as one draw over those that are left, and gives the shape that knows the rest.
    pub fn deal(&mut self, count: usize, deck: &Shape, dice: &mut Vec<Die>) -> Result<Shape> {
        let cards: Arc<[i64]> = deck.listed().unwrap_or_default().into();
        let of =
            |cards, left| Shape::special(deck.palette().cloned(), Origin::Deck { cards, left });
        let mut left = cards.to_vec();
        for _ in 0..count {
            self.work(left.len() / 16)?;
            self.allow(1)?;
            let place = self.place(&of(left[..].into(), None), 1)?;
            let value = left[place as usize - 1];
            let is_twin = self.recording
                && deck.palette().is_none()
                && left[place as usize..]
                    .iter()
                    .skip_while(|&&card| card == value)
                    .any(|&card| card == value);
            self.twin_cards.extend(is_twin.then(|| (self.draws.len(), below_cards(&left) - place)));
            left.remove(place as usize - 1);
            dice.push(self.drew(deck, place, value));
        }
        if matches!(self.supply, Supply::Given(_)) {
            self.tell_twin_cards();
        }
        Ok(of(cards, Some(left.into())))
    }

    /// Makes the draws say which of several equal cards was dealt. Only the order of the undealt ones depends on that.
    pub fn tell_twin_cards(&mut self) {
        for (at, place) in self.twin_cards.drain(..) {
            self.draws.get_mut(at).into_iter().for_each(|draw| *draw = place);
        }
    }
}
