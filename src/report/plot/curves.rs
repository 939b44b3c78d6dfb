//! Lines over totals. Wherever a line passes over a whole number, its height is the true chance there.

use super::{Line, Plot};
use crate::report::cell::Cell;
use crate::report::figures::label;
use crate::report::totals::{Reach, Totals, merged};
use crate::scheme::value::Value;

/// The most points that figures are given at, which is about one for each pixel.
const POINTS: usize = 500;
/// Chances at the ends of a line that are too small to see.
const TAIL: f64 = 0.000_05;

/// None if a total is too large to have a place.
pub(super) fn plot(all: &[Totals<'_>], reach: Reach) -> Option<Plot> {
    let place = |total: &Value| total.as_f64().filter(|at| at.abs() < 1e300);
    let mut seen = Vec::new();
    for Totals { all, sums } in all {
        let is_seen = |at: &usize| all.len() <= 40 || sums[*at][1].min(sums[*at][2]) >= TAIL;
        seen.extend((0..all.len()).filter(is_seen).map(|at| all[at]));
    }
    let is_cut = seen.len() < all.iter().map(|own| own.all.len()).sum();
    let mut totals = merged(seen, |_| POINTS);
    if totals.len() > POINTS {
        let at = |point: usize| {
            (point as u64 * (totals.len() as u64 - 1) / (POINTS as u64 - 1)) as usize
        };
        totals = (0..POINTS).map(|point| totals[at(point)].clone()).collect();
    }
    let point = |total| Some((place(total)?, label(total)));
    let points: Vec<_> = totals.iter().map(point).collect::<Option<_>>()?;
    let ends = (points.first()?.0, points.last()?.0);
    let are_whole = all.iter().flat_map(|own| &own.all).all(|total| total.is_integer());
    let line = |own: &Totals<'_>| {
        let places: Vec<f64> = own.all.iter().map(|total| place(total)).collect::<Option<_>>()?;
        let cells: Vec<_> = totals.iter().map(|at| Cell::Chance(own.chance(at, reach))).collect();
        let mut path = corners(&places, own, reach, if are_whole { 1.0 } else { 0.0 });
        path.retain(|(at, _)| (ends.0..=ends.1).contains(at));
        if path.first().is_none_or(|first| first.0 > ends.0) {
            path.insert(0, (ends.0, cells.first()?.number()?));
        }
        if path.last().is_none_or(|last| last.0 < ends.1) {
            path.push((ends.1, cells.last()?.number()?));
        }
        Some(Line { cells, path: thinned(path, ends), ..Line::default() })
    };
    let note = "Tails that hold less than 0.005% are not drawn.";
    Some(Plot {
        lines: all.iter().map(line).collect::<Option<_>>()?,
        points,
        numeric: true,
        notes: is_cut.then(|| note.to_owned()).into_iter().collect(),
        ..Plot::default()
    })
}

/// A corner at each total, and one a `step` to either side where the next total is further off than that.
fn corners(places: &[f64], totals: &Totals<'_>, reach: Reach, step: f64) -> Vec<(f64, f64)> {
    let mut path = Vec::new();
    for (index, &at) in places.iter().enumerate() {
        if index == 0 || places[index - 1] < at - step {
            path.push((at - step, totals.between(index, reach)));
        }
        path.push((at, totals.sums[index][reach as usize]));
        if places.get(index + 1).is_none_or(|&next| next > at + step) {
            path.push((at + step, totals.between(index + 1, reach)));
        }
    }
    path.dedup();
    path
}

/// Of the corners that share a pixel, only the first, the last, the lowest and the highest can be seen.
fn thinned(path: Vec<(f64, f64)>, (first, last): (f64, f64)) -> Vec<(f64, f64)> {
    let pixel = |at: f64| ((at - first) / (last - first) * 2.0 * POINTS as f64) as usize;
    let mut kept = Vec::new();
    for some in path.chunk_by(|a, b| pixel(a.0) == pixel(b.0)) {
        let (mut low, mut high) = (0, 0);
        for (at, &(_, height)) in some.iter().enumerate() {
            low = if height < some[low].1 { at } else { low };
            high = if height > some[high].1 { at } else { high };
        }
        kept.extend([0, low.min(high), low.max(high), some.len() - 1].map(|at| some[at]));
    }
    kept.dedup();
    kept
}
