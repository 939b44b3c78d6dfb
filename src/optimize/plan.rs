//! A plan: the quick way to roll a chain when only its number is wanted, and not its dice.
//!
//! It is a list of moves on a [`Hand`](crate::dice::hand::Hand) of bare values, made when the roll is compiled. So
//! `4d6kh3` has one, but `4d6kh(n)` has none, since what it keeps is not known until it is rolled. Nor has a chain whose
//! result depends on the order of its dice. A plan draws dice in the same rounds as `dice/apply.rs`, so a seed gives the
//! same number either way.

use std::num::NonZeroU32;

use crate::base::error::Result;
use crate::dice::change::{Change, Verb};
use crate::dice::dealer::DIE_BYTES;
use crate::dice::hand::{Between, End};
use crate::dice::selector::{Gist, Selector};
use crate::dice::shape::Shape;
use crate::dice::table::Table;
use crate::scheme::runtime::{Res, Runtime};
use crate::scheme::word::Word;

/// With no value beyond this, no hand that the limits allow has a total beyond 63 bits.
const LARGEST: u64 = 1 << 24;
/// A hand that has grown past this many values gives its room back.
const ROOM: usize = 1 << 12;

enum Move {
    KeepEnd(usize, End),
    DropEnd(usize, End),
    KeepPlaces(Box<Selector>),
    Take {
        range: Between,
        inside: bool,
    },
    Reroll {
        range: Between,
        once: bool,
    },
    Explode(Between),
    /// On one face, so that the dice of a round are all alike.
    Compound(i64),
    Clamp(i64, i64),
}

impl Move {
    /// The move for a change that has been [fitted to](Change::aimed) the kind of die.
    fn of(change: &Change, shape: &Shape) -> Option<Move> {
        let (verb, selector) = match *change {
            Change::Select(verb, ref selector) => (verb, selector),
            Change::Clamp(low, high) if low <= LARGEST as i64 && high >= -(LARGEST as i64) => {
                return Some(Move::Clamp(low, high));
            }
            _ => return None,
        };
        Some(match (verb, selector.gist()) {
            (Verb::Keep, Gist::Highest(count)) => Move::KeepEnd(count, End::Highest),
            (Verb::Keep, Gist::Lowest(count)) => Move::KeepEnd(count, End::Lowest),
            (Verb::Drop, Gist::Highest(count)) => Move::DropEnd(count, End::Highest),
            (Verb::Drop, Gist::Lowest(count)) => Move::DropEnd(count, End::Lowest),
            (Verb::Keep, _) if selector.places().is_some() => {
                Move::KeepPlaces(Box::new(selector.clone()))
            }
            (Verb::Keep | Verb::Drop, _) => {
                Move::Take { range: range(selector)?, inside: verb == Verb::Drop }
            }
            (Verb::RerollOnce, _) => Move::Reroll { range: range(selector)?, once: true },
            _ if Selector::cover(&[selector], shape) => return None,
            (Verb::Reroll, _) => Move::Reroll { range: range(selector)?, once: false },
            (Verb::Explode, _) => Move::Explode(range(selector)?),
            (Verb::Compound, Gist::Between(low, high)) if low == high => Move::Compound(low),
            _ => return None,
        })
    }
}

fn range(selector: &Selector) -> Option<Between> {
    let Gist::Between(low, high) = selector.gist() else { return None };
    Some(Between::new(low, high))
}

pub(super) struct Plan {
    /// [`Shape::Mixed`] for a group.
    shape: Shape,
    moves: Vec<Move>,
    /// The hits and the misses, unless it is the total that is wanted.
    score: Option<[Between; 2]>,
    /// The steps that eight dice take.
    cost: usize,
    /// The sides of dice that are only added up.
    plain_sides: Option<NonZeroU32>,
}

impl Plan {
    pub fn new<'a>(
        shape: &Shape,
        changes: impl Iterator<Item = Option<&'a Change>>,
        score: Option<(&Selector, &Selector)>,
    ) -> Option<Plan> {
        let is_small = match shape {
            Shape::Sides(sides) => sides.unsigned_abs() <= LARGEST,
            Shape::Faces(faces) => faces.iter().all(|face| face.unsigned_abs() <= LARGEST),
            Shape::Mixed => true,
            Shape::Special(_) => false,
        };
        if !is_small {
            return None;
        }
        let (mut moves, mut cost) = (Vec::new(), 2 + usize::from(score.is_some()));
        for change in changes {
            let change = change?.aimed(shape).ok()?;
            if !change.is_for_show() {
                let made = Move::of(&change, shape)?;
                let ranks =
                    matches!(made, Move::KeepEnd(..) | Move::DropEnd(..) | Move::KeepPlaces(_));
                cost += if ranks { 8 } else { 1 };
                moves.push(made);
            }
        }
        let aimed = |selector: &Selector| range(&*selector.aimed(shape).ok()?);
        let score = match score {
            Some((hit, miss)) => Some([aimed(hit)?, aimed(miss)?]),
            None => None,
        };
        let plain_sides = match *shape {
            Shape::Sides(sides) if moves.is_empty() && score.is_none() => {
                NonZeroU32::new(sides as u32)
            }
            _ => None,
        };
        Some(Plan { shape: shape.clone(), moves, score, cost, plain_sides })
    }

    #[inline(always)]
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    #[inline(always)]
    pub fn plain_sides(&self) -> Option<NonZeroU32> {
        self.plain_sides
    }

    /// The number that so many dice come to. They must be [free](crate::dice::dealer::Dealer::is_free).
    #[inline(always)]
    pub fn roll(&self, rt: &mut Runtime<Table>, count: u32) -> Res {
        match self.plain_sides {
            // These need not be held.
            Some(sides) => {
                rt.charge(count as usize / 4)?;
                Ok(Word::int(rt.host.dealer.sum(count as usize, sides.get().into())?))
            }
            None => self.roll_hand(rt, count),
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(never))]
    #[cfg_attr(target_family = "wasm", inline)]
    fn roll_hand(&self, rt: &mut Runtime<Table>, count: u32) -> Res {
        rt.host.hand.values.clear();
        self.draw(rt, count as usize)?;
        self.play(rt)
    }

    /// The number that a group comes to, if its members are small integers.
    pub fn of_members(&self, rt: &mut Runtime<Table>, members: &[Word]) -> Option<Res> {
        rt.host.hand.values.clear();
        for member in members {
            rt.host.hand.values.push(member.as_int().filter(|n| n.unsigned_abs() <= LARGEST)?);
        }
        Some(
            rt.charge(members.len() * self.cost / 8)
                .map_err(Into::into)
                .and_then(|()| self.play(rt)),
        )
    }

    #[inline(always)]
    fn draw(&self, rt: &mut Runtime<Table>, count: usize) -> Result<()> {
        rt.host.dealer.spend_dice(count)?;
        rt.charge(1 + count.saturating_mul(self.cost) / 8)?;
        let held = rt.host.hand.values.len() + count;
        if held > ROOM && held > rt.limits.memory_bytes() / DIE_BYTES {
            return Err(rt.limits.too_much_memory());
        }
        let Table { dealer, hand, .. } = &mut rt.host;
        match &self.shape {
            Shape::Sides(sides) => {
                dealer.supply.extend((count, *sides as u64), &mut hand.values, |face| face)
            }
            _ => self.draw_listed(&mut rt.host, count),
        }
    }

    #[inline(never)]
    fn draw_listed(&self, table: &mut Table, count: usize) -> Result<()> {
        let faces = self.shape.listed().unwrap_or_default();
        let face = |place| faces[place as usize - 1];
        table.dealer.supply.extend((count, faces.len() as u64), &mut table.hand.values, face)
    }

    /// Draws dice for a move, and gives the position of the first.
    #[cfg_attr(not(target_family = "wasm"), inline(never))]
    #[cfg_attr(target_family = "wasm", inline)]
    fn draw_more(&self, rt: &mut Runtime<Table>, count: usize) -> Result<usize> {
        let first = rt.host.hand.values.len();
        self.draw(rt, count).map(|()| first)
    }

    #[inline(always)]
    fn play(&self, rt: &mut Runtime<Table>) -> Res {
        for next in &self.moves {
            let hand = &mut rt.host.hand;
            match *next {
                Move::KeepPlaces(ref selector) => {
                    selector.check_places(hand.values.len())?;
                    hand.keep_places(selector.places().unwrap_or_default());
                }
                Move::KeepEnd(count, end) => hand.keep(count, end),
                Move::DropEnd(count, end) => {
                    hand.keep(hand.values.len().saturating_sub(count), end.other())
                }
                Move::Take { range, inside } => drop(hand.take(0, range, inside)),
                Move::Reroll { range, once } => {
                    let mut count = hand.take(0, range, true);
                    while count > 0 {
                        let first = self.draw_more(rt, count)?;
                        count = if once { 0 } else { rt.host.hand.take(first, range, true) };
                    }
                }
                Move::Explode(range) => {
                    let mut count = hand.count(0, range);
                    while count > 0 {
                        let first = self.draw_more(rt, count)?;
                        count = rt.host.hand.count(first, range);
                    }
                }
                Move::Compound(face) => {
                    let (range, mut so_far) = (Between::new(face, face), 0);
                    let mut count = hand.take(0, range, true);
                    while count > 0 {
                        let first = self.draw_more(rt, count)?;
                        (count, so_far) = (rt.host.hand.take(first, range, true), so_far + face);
                        rt.host.hand.values[first..].iter_mut().for_each(|value| *value += so_far);
                    }
                }
                Move::Clamp(low, high) => {
                    hand.values.iter_mut().for_each(|value| *value = (*value).max(low).min(high))
                }
            }
        }
        let hand = &mut rt.host.hand;
        let number = match self.score {
            Some([hit, miss]) => hand.count(0, hit) as i64 - hand.count(0, miss) as i64,
            None => hand.total(),
        };
        if hand.values.capacity() > ROOM {
            hand.values = Vec::new();
        }
        Ok(Word::int(number))
    }
}
