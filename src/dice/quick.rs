//! Totals of numbered dice after at most one operation, straight from the generator.
//!
//! Without a trace these keep no pool at all. Whatever is unusual, a limit
//! included, is left untouched for the general path to deal with.

use std::num::NonZeroU32;

use super::plan::{
    DROP_BOTTOM, DROP_TOP, EXPLODE_ON, KEEP_BOTTOM, KEEP_TOP, LOWER_TO, RAISE_TO, Simple,
};
use super::pool::Die;
use super::source::{Faces, Work};
use super::table::{Mode, Table};
use super::trace::Entry;
use crate::scheme::runtime::Shortcut;
use crate::scheme::value::Value;

/// Marking by rank compares every pair of dice, which is quickest only for a few.
const FEW: usize = 12;
/// A trace larger than this is left to the general path, which checks it against the memory limit.
const TRACE_BYTES: usize = 1 << 16;

#[derive(Clone, Copy)]
struct Dice {
    count: usize,
    sides: u64,
}

/// Adds each face to a value. Unlike `Iterator::fold` it is sure to be inlined, so the generator stays in registers.
struct Fold<T, F>(Dice, T, F);

impl<T, F: FnMut(T, i64) -> T> Work<T> for Fold<T, F> {
    #[inline(always)]
    fn run(self, faces: &mut impl Faces) -> T {
        let Fold(Dice { count, sides }, mut so_far, mut add) = self;
        for _ in 0..count {
            so_far = add(so_far, faces.face(sides));
        }
        so_far
    }
}

/// Dice that explode on a face, each of which is shown to `each` with whether it did.
struct Exploding<F> {
    dice: Dice,
    on: i64,
    dice_left: u64,
    each: F,
}

/// The total and the number of dice drawn, or `None` if the dice ran out.
impl<F: FnMut(i64, bool)> Work<Option<(i64, usize)>> for Exploding<F> {
    #[inline(always)]
    fn run(mut self, faces: &mut impl Faces) -> Option<(i64, usize)> {
        let (mut sum, mut drawn, mut due) = (0, 0, self.dice.count);
        while drawn < due {
            let face = faces.face(self.dice.sides);
            (self.each)(face, face == self.on);
            (sum, drawn, due) = (sum + face, drawn + 1, due + usize::from(face == self.on));
            if due as u64 > self.dice_left {
                return None;
            }
        }
        Some((sum, drawn))
    }
}

/// Pays for the dice that were drawn, and gives their total and the steps taken.
#[inline(always)]
fn paid(table: &mut Table, total: i64, drawn: usize) -> Shortcut {
    table.dice_left -= drawn as u64;
    Some((Value::int(total), NonZeroU32::MIN.saturating_add((drawn / 4) as u32)))
}

/// The result of a fused call and the steps that it took, if it is one of these.
#[inline(always)]
pub(super) fn total(table: &mut Table, simple: Simple) -> Shortcut {
    let (dice, operand) =
        (Dice { count: simple.count as usize, sides: simple.sides as u64 }, simple.operand);
    match (table.mode, simple.operation()) {
        _ if dice.count as u64 > table.dice_left => None,
        (Mode::Plain, 0) => sum(table, dice),
        (Mode::Plain, operation @ (KEEP_TOP | KEEP_BOTTOM | DROP_TOP | DROP_BOTTOM)) => {
            let picked = (operand as usize).min(dice.count);
            let kept = if operation < DROP_TOP { picked } else { dice.count - picked };
            let high = matches!(operation, KEEP_TOP | DROP_BOTTOM);
            if kept == 1 || kept + 1 == dice.count {
                extreme(table, dice, kept, high)
            } else {
                selected(table, dice, kept, high)
            }
        }
        (Mode::Plain, EXPLODE_ON) => exploded(table, dice, operand),
        (Mode::Plain, RAISE_TO) => clamped(table, dice, operand, i64::MAX),
        (Mode::Plain, LOWER_TO) => clamped(table, dice, i64::MIN, operand),
        (Mode::Traced, operation) => traced(table, dice, operation, operand, simple.plan as u16),
        _ => None,
    }
}

// Each loop has a function of its own, so that it has the registers to itself.

#[inline(never)]
fn sum(table: &mut Table, dice: Dice) -> Shortcut {
    let total = table.source.with_generator(Fold(dice, 0, |sum, face| sum + face))?;
    paid(table, total, dice.count)
}

#[inline(never)]
fn clamped(table: &mut Table, dice: Dice, low: i64, high: i64) -> Shortcut {
    let add = |sum, face: i64| sum + face.max(low).min(high);
    let total = table.source.with_generator(Fold(dice, 0, add))?;
    paid(table, total, dice.count)
}

/// Keeps one die, or all but one.
#[inline(never)]
fn extreme(table: &mut Table, dice: Dice, kept: usize, high: bool) -> Shortcut {
    let sign = if high == (kept == 1) { 1 } else { -1 };
    let add = |(sum, most): (i64, i64), face: i64| (sum + face, most.max(face * sign));
    let (sum, most) = table.source.with_generator(Fold(dice, (0, i64::MIN), add))?;
    paid(table, if kept == 1 { most * sign } else { sum - most * sign }, dice.count)
}

#[inline(never)]
fn selected(table: &mut Table, dice: Dice, kept: usize, high: bool) -> Shortcut {
    let scratch = &mut table.scratch;
    scratch.clear();
    let add = |(), face: i64| scratch.push(if high { -face } else { face });
    table.source.with_generator(Fold(dice, (), add))?;
    if kept < dice.count {
        scratch.select_nth_unstable(kept);
    }
    let total = scratch[..kept].iter().sum::<i64>().abs();
    paid(table, total, dice.count)
}

#[inline(never)]
fn exploded(table: &mut Table, dice: Dice, on: i64) -> Shortcut {
    let work = Exploding { dice, on, dice_left: table.dice_left, each: |_, _| () };
    let Some((total, drawn)) = table.source.with_generator(work)? else { return ran_out(table) };
    paid(table, total, drawn)
}

/// The dice ran out part way, so the general path must find none left.
fn ran_out(table: &mut Table) -> Shortcut {
    table.dice_left = 0;
    None
}

#[inline(never)]
fn traced(table: &mut Table, dice: Dice, operation: u8, operand: i64, tag: u16) -> Shortcut {
    let Table { trace, source, dice_left, .. } = table;
    let by_rank = matches!(operation, KEEP_TOP | KEEP_BOTTOM | DROP_TOP | DROP_BOTTOM);
    if !(matches!(operation, 0 | EXPLODE_ON) || (by_rank && dice.count <= FEW))
        || trace.bytes + dice.count * size_of::<Die>() > TRACE_BYTES
    {
        return None;
    }
    let pool = trace.entries.blank(dice.sides as i64, tag);
    let total = if operation == EXPLODE_ON {
        pool.clear();
        let each = |value, exploded| pool.push(Die { exploded, ..Die::showing(value) });
        let work = Exploding { dice, on: operand, dice_left: *dice_left, each };
        let Some((total, _)) = source.with_generator(work)? else { return ran_out(table) };
        total
    } else {
        pool.resize(dice.count, Die::showing(0));
        let sum = source.with_generator((&mut pool[..], dice.sides))?;
        if by_rank { mark(pool, operation, operand) } else { sum }
    };
    let drawn = pool.len();
    trace.entries.keep_blank();
    trace.bytes += size_of::<Entry>() + drawn * size_of::<Die>();
    paid(table, total, drawn)
}

/// Rolls these dice, with so many sides, and gives their sum.
impl Work<i64> for (&mut [Die], u64) {
    #[inline(always)]
    fn run(self, faces: &mut impl Faces) -> i64 {
        let mut sum = 0;
        for die in self.0 {
            *die = Die::showing(faces.face(self.1));
            sum += die.value;
        }
        sum
    }
}

/// Keeps or drops a few dice by rank, and gives the sum of those kept.
#[inline(always)]
fn mark(dice: &mut [Die], operation: u8, picked: i64) -> i64 {
    let sign = if matches!(operation, KEEP_TOP | DROP_TOP) { -1 } else { 1 };
    let mut sum = 0;
    for at in 0..dice.len() {
        // Ties go to the earlier die.
        let (value, mut ahead) = (dice[at].value, 0);
        for (other, die) in dice.iter().enumerate() {
            ahead += i64::from(sign * (die.value - value) < i64::from(other < at));
        }
        dice[at].kept = (ahead < picked) == (operation < DROP_TOP);
        sum += value * i64::from(dice[at].kept);
    }
    sum
}
