//! How two rolls fare against each other, rolled independently.

use super::chance::Chance;
use super::distribution::{Basis, Distribution};
use super::figures::{fitted, precise_percent};
use crate::base::error::Result;
use crate::odds::{Budget, Odds};

/// `first` and `second` are places in the report.
#[derive(Clone, Debug)]
pub(crate) struct Contest {
    pub first: usize,
    pub second: usize,
    pub wins: Chance,
    pub loses: Chance,
    pub ties: f64,
}

/// The chances that `ours` is the greater, and that the two are equal.
fn above_and_level(ours: &Distribution, theirs: &Distribution) -> (f64, f64) {
    let mut theirs = theirs.chances().peekable();
    let (mut below, mut above, mut level) = (0.0, 0.0, 0.0);
    for (value, p) in ours.chances() {
        while let Some((_, lower)) = theirs.next_if(|(other, _)| *other < value) {
            below += lower;
        }
        above += p * below;
        level += theirs.peek().filter(|(other, _)| *other == value).map_or(0.0, |(_, q)| p * q);
    }
    (above, level)
}

fn beats(ours: &Distribution, theirs: &Distribution) -> Chance {
    match (&ours.basis, &theirs.basis) {
        (Basis::Exact(ours), Basis::Exact(theirs)) => {
            Chance::solved(ours.beats(theirs), ours.unresolved() + theirs.unresolved())
        }
        _ => Chance::roughly(above_and_level(ours, theirs).0),
    }
}

impl Contest {
    /// Each rival against every roll before it at the same point of a sweep, where both give numbers.
    pub(super) fn among(all: &[Distribution], budget: &mut Budget) -> Result<Vec<Contest>> {
        let is_numeric: Vec<bool> = all.iter().map(Distribution::is_numeric).collect();
        let counts: Vec<usize> = all.iter().map(|one| one.outcomes().count()).collect();
        let rivals = all.iter().enumerate().filter(|&(at, one)| one.is_rival && is_numeric[at]);
        let pairs = rivals.flat_map(|(second, rival)| {
            (second - rival.slot..second).map(move |first| (first, second))
        });
        let contest = |(first, second): (usize, usize)| {
            let (ours, theirs) = (&all[first], &all[second]);
            let [a, b] = [ours, theirs].map(|one| one.odds().map_or(1, Odds::words));
            // Each outcome is gone over several times, and then there are two fractions to reduce and to write.
            budget.multiply(2 * (counts[first] + counts[second]) + 200, a, b)?;
            budget.hold(1024 + 160 * (a + b))?;
            let (wins, loses) = (beats(ours, theirs), beats(theirs, ours));
            Ok(Contest { first, second, wins, loses, ties: above_and_level(ours, theirs).1 })
        };
        pairs.filter(|&(first, _)| is_numeric[first]).map(contest).collect()
    }

    /// The three ways it can go, with titles cut to `columns`.
    pub(super) fn describe(&self, all: &[Distribution], columns: usize) -> [String; 3] {
        let [first, second] =
            [self.first, self.second].map(|index| fitted(&all[index].title(), columns));
        [
            format!("{first} beats {second}: {}", self.wins.describe()),
            format!("{second} beats {first}: {}", self.loses.describe()),
            format!("they tie: {}", precise_percent(self.ties)),
        ]
    }
}
