//! The pools and dice of an outcome.

use std::ops::Range;

use crate::dice::pool::{self, Event, Happened, Shape};
use crate::error::Span;

/// The dice of one roll within an [`Outcome`](crate::Outcome).
#[derive(Clone, Copy, Debug)]
pub struct Pool<'a> {
    pool: &'a pool::Pool,
    span: Span,
    label: Option<&'a str>,
}

/// One die, and what became of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Die {
    pub(super) now: pool::Die,
    rolls: Vec<i64>,
    pub(super) history: Vec<Event>,
}

/// The dice of a pool in pool order, each with its history.
pub(super) fn dice_of(pool: &pool::Pool) -> Vec<Die> {
    let mut dice: Vec<Die> =
        pool.dice.iter().map(|&now| Die { now, rolls: Vec::new(), history: Vec::new() }).collect();
    pool.events().iter().for_each(|event| dice[event.die].history.push(*event));
    for die in &mut dice {
        // What a die showed before an event is a roll if it was not changed since it was drawn.
        let mut fresh = true;
        for event in &die.history {
            die.rolls.extend(fresh.then_some(event.old));
            fresh = matches!(event.what, Happened::Rerolled { .. });
            if let Happened::Added(face) | Happened::Discarded(face) = event.what {
                die.rolls.push(face);
            }
        }
        die.rolls.extend(fresh.then_some(die.now.value));
    }
    dice
}

impl<'a> Pool<'a> {
    pub(super) fn new(pool: &'a pool::Pool, span: Span, label: Option<&'a str>) -> Pool<'a> {
        Pool { pool, span, label }
    }

    /// The bytes of the roll's text that made it, modifiers included. A roll in Scheme has none.
    pub fn span(&self) -> Option<Range<usize>> {
        (self.span != Span::NONE).then(|| self.span.range())
    }

    /// How many faces each die has.
    pub fn sides(&self) -> u64 {
        self.pool.shape.sides()
    }

    /// The faces, unless they are numbered from 1.
    pub fn faces(&self) -> Option<&'a [i64]> {
        if let Shape::Faces(faces) = &self.pool.shape { Some(faces) } else { None }
    }

    /// The nearest label around it.
    pub fn label(&self) -> Option<&'a str> {
        self.label
    }

    /// Its dice in the order drawn, dropped ones included.
    pub fn dice(&self) -> Vec<Die> {
        dice_of(self.pool)
    }
}

impl Die {
    /// What it counts for if it is kept.
    pub fn value(&self) -> i64 {
        self.now.value
    }

    /// Every face that was drawn for it, in order.
    pub fn rolls(&self) -> &[i64] {
        &self.rolls
    }

    /// Whether it counts.
    pub fn kept(&self) -> bool {
        self.now.kept
    }

    /// Whether it set off another roll.
    pub fn exploded(&self) -> bool {
        self.now.exploded
            || self.history.iter().any(|event| event.what == Happened::Rerolled { exploded: true })
    }

    /// Whether any face of it was thrown away and drawn again.
    pub fn rerolled(&self) -> bool {
        self.history
            .iter()
            .any(|event| matches!(event.what, Happened::Rerolled { .. } | Happened::Discarded(_)))
    }

    /// Whether it was raised or lowered to a bound.
    pub fn clamped(&self) -> bool {
        self.history.iter().any(|event| event.what == Happened::Clamped)
    }
}
