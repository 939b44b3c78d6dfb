//! Finding dice that make a roll fail in a given way.
//!
//! Exact odds know an error's chance but not its dice, so those are looked for by rolling. Half of the trials have
//! fair dice. The rest lean toward a few faces, since a rare branch is most often one where the dice are extreme or equal.

use std::convert::Infallible;

use foldhash::HashSet;
use rand::{Rng, RngExt, TryRng};
use rand_pcg::Pcg64Mcg;

use super::sim::trial;
use crate::base::error::{ErrorKind, Result};
use crate::dice::supply::{Supply, state};
use crate::language::drive::Machine;

/// What a trial costs beside its steps and its dice.
const TRIAL_STEPS: u64 = 20;
/// The outputs that stand for the lowest and the highest face of any die.
const ENDS: [u64; 2] = [1 << 20, u64::MAX];

/// A generator that gives the same few outputs for a while.
struct Leaning {
    fair: Pcg64Mcg,
    favourites: [u64; 2],
    /// How many of sixteen outputs are the first favourite, and how many are either.
    shares: [u64; 2],
    /// How many more outputs there are before it takes new favourites.
    left: u32,
}

impl TryRng for Leaning {
    type Error = Infallible;

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        let fair = &mut self.fair;
        if self.left == 0 {
            let mut favourite = || *ENDS.get(fair.random_range(0..3)).unwrap_or(&fair.next_u64());
            self.favourites = [favourite(), favourite()];
            self.shares = [[16, 16], [14, 14], [8, 16], [8, 8]][fair.random_range(0..4)];
            let longest = 2 << fair.random_range(0..10);
            self.left = fair.random_range(1..=longest);
        }
        self.left -= 1;
        let pick = fair.random_range(0..16);
        let favourite = self.shares.iter().position(|&share| pick < share);
        Ok(favourite.map_or_else(|| fair.next_u64(), |at| self.favourites[at]))
    }

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.try_next_u64()? >> 32) as u32)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.fair.try_fill_bytes(bytes)
    }
}

fn supply(trial: u64) -> Supply {
    let fair = Pcg64Mcg::new(state(0, trial));
    match trial % 2 {
        0 => Supply::Seeded(fair),
        _ => Supply::Custom(Box::new(Leaning { fair, favourites: ENDS, shares: [0; 2], left: 0 })),
    }
}

/// A supply of dice for each of these messages, as far as the steps that are left reach.
pub(crate) fn search(
    mut vm: Machine,
    entry: usize,
    mut wanted: HashSet<&str>,
    steps: &mut u64,
) -> Result<Vec<Supply>> {
    let mut found = Vec::new();
    vm.freeze(false);
    for number in 0.. {
        if wanted.is_empty() || *steps == 0 {
            break;
        }
        vm.rt.interrupt.check()?;
        vm.rt.host.dealer.supply = supply(number);
        if let Err(error) = trial(&mut vm, entry)
            && error.kind() == ErrorKind::Value
            && wanted.remove(error.message())
        {
            found.push(supply(number));
        }
        let taken = vm.rt.limits.steps().saturating_sub(vm.rt.steps_left());
        *steps = steps.saturating_sub(TRIAL_STEPS + taken + vm.rt.host.dealer.drawn());
    }
    Ok(found)
}
