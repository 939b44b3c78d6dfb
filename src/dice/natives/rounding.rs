//! Keeping the weights of distributions small, where loops can double their size with each turn.
//!
//! Weights are exact until their total passes [`EXACT_BITS`]. They are then rounded, as far as leaves the least of them its
//! precision, since a later condition may keep that one alone. Chances too thin even for that are raised to a floor, far
//! below the least float. A condition that would bring those into sight is an error.

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use foldhash::HashMap;

use crate::base::error::{Error, Result};
use crate::base::sorting::Arrange;
use crate::dice::distribution::merge_sorted;
use crate::dice::pool::overflow;
use crate::dice::table::AtTable;
use crate::scheme::runtime::{Res, Runtime};

/// Each outcome with its weight, ascending.
pub(super) type Weights = Vec<(i64, UBig)>;
pub(super) type Operation = fn(i64, i64) -> Option<i64>;

pub(super) const EXACT_BITS: usize = 1024;
/// The bits that rounding leaves of the least weight above the floor.
const KEPT_BITS: usize = 96;
/// A chance of 2 to the minus this is 0 as a float, even if many are added up.
const UNSEEN_BITS: usize = 1100;
/// The floor is 2 to the minus this: the first for a die with many faces, and the second for one with few.
const FLOOR_BITS: (usize, usize) = (1400, 8192);
/// The bits for all the weights of one die, which decide between those.
const DIE_BITS: usize = 1 << 26;

pub(super) fn total(weights: &Weights) -> UBig {
    weights.iter().map(|(_, weight)| weight).sum()
}

/// Whether new weights with this total may come from rounded ones. A script can take those apart
/// and put them together again, so all that is known is that it has met some, and that they are large.
pub(super) fn may_be_rounded(rt: &mut Runtime, total: &UBig) -> bool {
    total.bit_len() >= KEPT_BITS && rt.table().has_met_rounding()
}

fn note_floor(rt: &mut Runtime, floor: usize) {
    let table = rt.table();
    table.meet_weights(true);
    table.headroom = table.headroom.min((floor - UNSEEN_BITS) as f64);
}

/// Weights in order, one for each outcome, and rounded if they have grown too large.
pub(super) fn settled(rt: &mut Runtime, sums: impl IntoIterator<Item = (i64, UBig)>) -> Weights {
    let mut weights = Vec::from_iter(sums);
    weights.arrange_by_key(|&(value, _)| value);
    merge_sorted(&mut weights);
    let bits = total(&weights).bit_len();
    if bits <= EXACT_BITS {
        return weights;
    }
    let least = weights.iter().map(|(_, weight)| weight.bit_len()).min().unwrap_or(0);
    let floor = (DIE_BITS / weights.len()).clamp(FLOOR_BITS.0, FLOOR_BITS.1);
    let shift = least.max(bits.saturating_sub(floor)).saturating_sub(KEPT_BITS);
    if shift > 0 {
        if least < shift + KEPT_BITS {
            note_floor(rt, floor);
        }
        let is_cut = weights.iter().any(|(_, weight)| weight.trailing_zeros() < Some(shift));
        rt.table().meet_weights(is_cut);
        weights.iter_mut().for_each(|(_, weight)| *weight = (&*weight >> shift).max(UBig::ONE));
    }
    weights
}

/// The leading bits of a weight, as a float from a half to 1.
fn leading(weight: &UBig) -> f64 {
    let top = (weight << 64) >> weight.bit_len();
    top.to_f64().value() / (u64::MAX as f64)
}

/// Fails if a condition, which keeps so much of all the weight, leaves too little of what lies above the floor.
pub(super) fn check_condition(rt: &mut Runtime, kept: &UBig, all: &UBig) -> Result<()> {
    // Smaller weights have no chance as thin as any floor.
    if all.bit_len() > EXACT_BITS {
        let bits = (all.bit_len() - kept.bit_len()) as f64 + (leading(all) / leading(kept)).log2();
        rt.table().headroom -= bits;
    }
    if rt.table().headroom < 0.0 {
        return Err(Error::limit(
            "this keeps only chances that are too thin to have been followed",
        )
        .with_hint("use fewer dice, or keep more of their outcomes"));
    }
    Ok(())
}

/// The result of an operation on two dice, worked out in floats.
pub(super) fn combined_in_floats(
    rt: &mut Runtime,
    operation: Operation,
    [a, b]: [&Weights; 2],
    check_room: impl Fn(&mut Runtime, usize, usize) -> Res<()>,
) -> Res<Weights> {
    /// Each die's total is near 2 to this power, so that the range of floats reaches below the floor.
    const SCALE: usize = 500;
    let scaled = |weights: &Weights| -> Vec<(i64, f64)> {
        let bits = total(weights).bit_len();
        let float = |weight: &UBig| {
            let exponent = (1023 + SCALE + weight.bit_len()).saturating_sub(bits).max(2);
            leading(weight) * f64::from_bits((exponent as u64) << 52)
        };
        weights.iter().map(|(value, weight)| (*value, float(weight))).collect()
    };
    let (a, b, mut sums) = (scaled(a), scaled(b), HashMap::<i64, f64>::default());
    let bits = FLOOR_BITS.0 + KEPT_BITS;
    for (x, p) in a {
        rt.charge(1 + b.len() / 2)?;
        check_room(rt, sums.len(), bits / 64)?;
        for &(y, q) in &b {
            *sums.entry(operation(x, y).ok_or_else(overflow)?).or_default() += p * q;
        }
    }
    let whole = |(value, sum): (i64, f64)| {
        let (exponent, fraction) = (sum.to_bits() >> 52, sum.to_bits() & ((1 << 52) - 1));
        let weight = UBig::from(fraction | 1 << 52) << (exponent as usize + bits - 2 * SCALE);
        (value, (weight >> (1023 + 52)).max(UBig::ONE))
    };
    let weights: Weights = sums.into_iter().map(whole).collect();
    rt.table().meet_weights(true);
    if weights.iter().any(|(_, weight)| weight.bit_len() < KEPT_BITS) {
        note_floor(rt, FLOOR_BITS.0);
    }
    Ok(settled(rt, weights))
}
