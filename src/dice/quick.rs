//! Totals of numbered dice after at most one operation, straight from the generator.
//!
//! Without a trace these keep no pool at all. Whatever is unusual, a limit
//! included, is left untouched for the general path to deal with.

use rand::Rng;

use super::plan::{
    DROP_BOTTOM, DROP_TOP, EXPLODE_ON, KEEP_BOTTOM, KEEP_TOP, LOWER_TO, RAISE_TO, Simple,
};
use super::pool::Die;
use super::source::{Work, face};
use super::table::{Mode, Table};
use super::trace::Entry;
use crate::scheme::value::Value;

/// Marking by rank compares every pair of dice, which is quickest only for a few.
const FEW: usize = 12;
/// A trace larger than this is left to the general path, which checks it against the memory limit.
const TRACE_BYTES: usize = 1 << 16;

struct Roll {
    operation: u8,
    operand: i64,
    count: usize,
    sides: u64,
    dice_left: u64,
}

/// The total and the number of dice drawn, or `None` if the dice ran out.
type Rolled = Option<(i64, usize)>;

/// As `Iterator::fold`, but sure to be inlined, so that the generator stays in registers.
#[inline(always)]
fn fold<T>(
    rng: &mut impl Rng,
    count: usize,
    sides: u64,
    mut so_far: T,
    mut add: impl FnMut(T, i64) -> T,
) -> T {
    for _ in 0..count {
        so_far = add(so_far, face(rng, sides));
    }
    so_far
}

/// For the total alone, with room to select in.
impl Work<Rolled> for (Roll, &mut Vec<i64>) {
    #[inline(always)]
    fn run(self, rng: &mut impl Rng) -> Rolled {
        let (Roll { operation, operand, count, sides, dice_left }, scratch) = self;
        let total = match operation {
            0 => fold(rng, count, sides, 0, |sum, face| sum + face),
            RAISE_TO => fold(rng, count, sides, 0, |sum, face| sum + face.max(operand)),
            LOWER_TO => fold(rng, count, sides, 0, |sum, face| sum + face.min(operand)),
            EXPLODE_ON => {
                let (mut sum, mut drawn, mut due) = (0, 0, count);
                while drawn < due {
                    let face = face(rng, sides);
                    (sum, drawn, due) = (sum + face, drawn + 1, due + usize::from(face == operand));
                    if due as u64 > dice_left {
                        return None;
                    }
                }
                return Some((sum, drawn));
            }
            _ => {
                let picked = (operand as usize).min(count);
                let (kept, high) = (
                    if operation < DROP_TOP { picked } else { count - picked },
                    matches!(operation, KEEP_TOP | DROP_BOTTOM),
                );
                if kept == 1 || kept + 1 == count {
                    let (sum, least, most) =
                        fold(rng, count, sides, (0, i64::MAX, 0), |(sum, least, most), face| {
                            (sum + face, least.min(face), most.max(face))
                        });
                    let (best, worst) = if high { (most, least) } else { (least, most) };
                    if kept == 1 { best } else { sum - worst }
                } else {
                    scratch.clear();
                    fold(rng, count, sides, (), |(), face| {
                        scratch.push(if high { -face } else { face })
                    });
                    if kept < count {
                        scratch.select_nth_unstable(kept);
                    }
                    scratch[..kept].iter().sum::<i64>().abs()
                }
            }
        };
        Some((total, count))
    }
}

/// Into the pool of a trace.
impl Work<Rolled> for (Roll, &mut Vec<Die>) {
    #[inline(always)]
    fn run(self, rng: &mut impl Rng) -> Rolled {
        let (Roll { operation, operand, count, sides, dice_left }, dice) = self;
        dice.resize(count, Die::showing(0));
        for die in dice.iter_mut() {
            die.value = face(rng, sides);
        }
        if operation == EXPLODE_ON {
            let mut at = 0;
            while let Some(die) = dice.get_mut(at) {
                if die.value == operand {
                    die.exploded = true;
                    dice.push(Die::showing(face(rng, sides)));
                }
                at += 1;
                if dice.len() as u64 > dice_left {
                    return None;
                }
            }
        } else if operation != 0 {
            // Ties go to the earlier die, so its position is the low bits of its key.
            let (sign, dice) =
                (if matches!(operation, KEEP_TOP | DROP_TOP) { -1 } else { 1 }, &mut dice[..]);
            let mut keys = [0; FEW];
            (0..)
                .zip(&*dice)
                .zip(&mut keys)
                .for_each(|((at, die), key)| *key = sign * die.value * 32 + at);
            for (die, key) in dice.iter_mut().zip(&keys) {
                let ahead: i64 = keys[..count].iter().map(|other| i64::from(other < key)).sum();
                die.kept = (ahead < operand) == (operation < DROP_TOP);
            }
        }
        Some((dice.iter().map(|die| die.value * i64::from(die.kept)).sum(), dice.len()))
    }
}

/// The result of a fused call and the steps that it took, if it is one of these.
#[inline(always)]
pub(super) fn total(table: &mut Table, arguments: &[Value]) -> Option<(Value, u32)> {
    let simple =
        if let [packed] = arguments { Simple::unpack(*packed) } else { Simple::of(arguments)? };
    let Simple {
        operand: operand @ 0..=0xffff_ffff,
        count: count @ 1..=0xf_ffff,
        sides: sides @ 2..=0xffff_ffff,
        ..
    } = simple
    else {
        return None;
    };
    let roll = Roll {
        operation: simple.operation(),
        operand,
        count: count as usize,
        sides: sides as u64,
        dice_left: table.dice_left,
    };
    let by_rank = matches!(roll.operation, KEEP_TOP | KEEP_BOTTOM | DROP_TOP | DROP_BOTTOM);
    let rolled = match (table.mode, roll.operation) {
        _ if count as u64 > table.dice_left => return None,
        (Mode::Plain, operation)
            if by_rank || matches!(operation, 0 | EXPLODE_ON | RAISE_TO | LOWER_TO) =>
        {
            table.source.with_generator((roll, &mut table.scratch))?
        }
        (Mode::Traced, operation)
            if (by_rank && roll.count <= FEW) || matches!(operation, 0 | EXPLODE_ON) =>
        {
            traced(table, roll, simple.plan as u16)?
        }
        _ => return None,
    };
    // If the dice ran out part way, the general path must find none left.
    table.dice_left = rolled.map_or(0, |(_, drawn)| table.dice_left - drawn as u64);
    rolled.map(|(total, drawn)| (Value::int(total), (drawn / 4) as u32))
}

#[inline(never)]
fn traced(table: &mut Table, roll: Roll, tag: u16) -> Option<Rolled> {
    let trace = &mut table.trace;
    if trace.bytes + roll.count * size_of::<Die>() > TRACE_BYTES {
        return None;
    }
    let dice = trace.open_empty(roll.sides as i64, tag)?;
    let rolled = table.source.with_generator((roll, dice));
    match rolled {
        Some(Some((_, drawn))) => trace.bytes += size_of::<Entry>() + drawn * size_of::<Die>(),
        _ => drop(trace.entries.pop()),
    }
    rolled
}
