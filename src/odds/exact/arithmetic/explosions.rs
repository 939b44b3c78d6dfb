//! The sum of dice that go on rolling, one sum after another, however many dice that takes.
//!
//! The chance of a sum follows from those of the sums just below it. Its exact fraction can have thousands of digits,
//! so the longest are rounded down, and the little that is lost is unresolved with the tail.

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::budget::{Budget, words};
use super::weights::Totals;
use crate::base::error::Result;

/// What a die adds where it stops, and where it goes on. Both have the die's total. Going on adds 0 or more.
pub(crate) type Scores = [Totals; 2];

/// The distribution of the sum of so many dice of each kind, and of the dice that are `added` while they go on.
pub(crate) fn sum_of_exploding(
    dice: &[(usize, Scores)],
    [stops, goes]: &Scores,
    tolerance: f64,
    budget: &mut Budget,
) -> Result<Totals> {
    // A die that goes on and adds nothing might as well not have been rolled.
    let divisor = &goes.total - goes.weight_of(|score| score == 0);
    let count: usize = dice.iter().map(|(count, _)| count).sum();
    let slack = (count as f64 / tolerance).log2().min(1e6) as usize + 1;
    // As far as it goes, a power of the divisor leaves nothing to round.
    let base = (&divisor).max(&UBig::from(2u8)).clone();
    let mut total = budget.power(&base, (slack + 64).div_ceil(base.bit_len() - 1))?;
    for (count, [first, _]) in dice {
        total *= budget.power(&first.total, *count)?;
    }
    // Each die stops once, so the sums are counted from the least that stopping adds.
    let least = dice.iter().map(|(_, [own, _])| own.least()).fold(stops.least(), i128::min);
    let from_least = |stops: &Totals| stops.relabelled(|score| score - least);
    let (none, lost) = (Totals { items: Vec::new(), total: UBig::ONE }, &total >> slack);
    let (stops, mut sums) = (from_least(stops), vec![total.clone()]);
    for (count, [first_stops, first_goes]) in dice {
        let (first, first_stops) = (&first_goes.total, from_least(first_stops));
        for _ in 0..*count {
            let stopped = after_a_die(&sums, [&first_stops, &none], first, None, budget)?;
            let going = after_a_die(&sums, [first_goes, &none], first, None, budget)?;
            sums = after_a_die(&going, [&stops, goes], &divisor, Some(&lost), budget)?;
            sums.resize(sums.len().max(stopped.len()), UBig::ZERO);
            sums.iter_mut().zip(stopped).for_each(|(sum, weight)| *sum += weight);
        }
    }
    Ok(Totals::of((least * count as i128..).zip(sums).collect(), total).reduced())
}

/// The weights of the sums after one more die, and after any that it adds. They end where no more than `lost` is left.
fn after_a_die(
    sums: &[UBig],
    scores: [&Totals; 2],
    divisor: &UBig,
    lost: Option<&UBig>,
    budget: &mut Budget,
) -> Result<Vec<UBig>> {
    // With running totals, a run of faces that are equally likely takes one product.
    let mut running = [vec![UBig::ZERO], vec![UBig::ZERO]];
    sums.iter().for_each(|weight| running[0].push(&running[0][running[0].len() - 1] + weight));
    let runs = scores.map(|own| own.items.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1));
    let runs = runs.map(Vec::from_iter);
    let (whole, mut next) = (running[0][sums.len()].clone(), Vec::new());
    let (size, products) = (words(&whole), 2 + runs[0].len() + runs[1].len());
    loop {
        let sum = next.len();
        let is_done = match lost {
            Some(lost) => &running[1][sum] + lost >= whole,
            None => sum as i128 >= sums.len() as i128 + scores[0].most(),
        };
        if is_done {
            return Ok(next);
        }
        budget.multiply(products, size, words(divisor))?;
        budget.fit(3 * sum, size)?;
        let mut weight = UBig::ZERO;
        for (runs, running) in runs.iter().zip(&running) {
            let up_to = |score: i128| {
                &running[(sum as i128 + 1 - score).clamp(0, running.len() as i128 - 1) as usize]
            };
            for run in runs {
                weight += (up_to(run[0].0) - up_to(run[0].0 + run.len() as i128)) * &run[0].1;
            }
        }
        weight /= divisor;
        running[1].push(&running[1][sum] + &weight);
        next.push(weight);
    }
}
