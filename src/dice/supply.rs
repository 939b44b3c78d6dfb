//! Where faces come from. Every die of every roll is drawn here.
//!
//! The seeded stream is a promise. It is PCG64-MCG (XSL-RR 128/64), started
//! from two outputs of SplitMix64; a die takes one 64-bit output and Lemire's
//! multiply-and-reject. `stdlib/portable/random.scm` does the same in Scheme.

use rand::Rng;
use rand::rngs::StdRng;
use rand_pcg::Pcg64Mcg;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::platform;

pub(crate) enum Supply {
    Seeded(Pcg64Mcg),
    /// The operating system is asked for a seed only when a die is first needed.
    Unseeded,
    Secure(Box<StdRng>),
    Custom(Box<dyn Rng + Send>),
    Given(Given),
}

/// Faces that the host has given.
#[derive(Clone, Default)]
pub(crate) struct Given {
    pub faces: Vec<i64>,
    pub used: usize,
    /// Whether the host is asked for more when these run out.
    pub asks: bool,
}

/// The generator's state for one of the streams of a seed. Rolls use stream 0.
pub(crate) fn state(seed: u64, stream: u64) -> u128 {
    let output = |index: u64| {
        let z = seed.wrapping_add(index.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        u128::from(z ^ (z >> 31))
    };
    output(2 * stream + 1) << 64 | output(2 * stream + 2) | 1
}

/// The face from 1 to `sides` that an output of a generator stands for, unless it would favour one.
#[inline(always)]
fn face(output: u64, sides: u64) -> Option<i64> {
    let product = if cfg!(target_family = "wasm") && sides >> 32 == 0 {
        // WebAssembly has no instruction for a product of 128 bits.
        (u128::from((output >> 32) * sides) << 32) + u128::from((output & 0xffff_ffff) * sides)
    } else {
        u128::from(output) * u128::from(sides)
    };
    let is_refused = (product as u64) < sides && is_unfair(product as u64, sides);
    (!is_refused).then_some((product >> 64) as i64 + 1)
}

/// The seeded stream goes through every output, so it cannot be stuck.
#[inline(always)]
fn next_face(stream: &mut Pcg64Mcg, sides: u64) -> i64 {
    loop {
        if let Some(face) = face(stream.next_u64(), sides) {
            return face;
        }
    }
}

/// Folds in `count` faces from 1 to `sides`, each as likely as the others.
#[inline(always)]
fn generate<T>(
    mut next: impl FnMut() -> u64,
    (count, sides): (usize, u64),
    mut so_far: T,
    mut add: impl FnMut(T, i64) -> T,
) -> Option<T> {
    let (mut left, mut refused) = (count, 0);
    while left > 0 {
        match face(next(), sides) {
            Some(face) => (so_far, left) = (add(so_far, face), left - 1),
            // A fair generator is refused less than one time in sixteen, so only a stuck one runs out of tries.
            None if refused == 1000 + count => return None,
            None => refused += 1,
        }
    }
    Some(so_far)
}

#[cold]
#[inline(always)]
fn is_unfair(low: u64, sides: u64) -> bool {
    low < sides.wrapping_neg() % sides
}

#[cold]
fn stuck() -> Error {
    Error::new(ErrorKind::Replay, "the random generator keeps giving the same unusable output")
}

impl Supply {
    pub fn seeded(seed: u64, stream: u64) -> Supply {
        Supply::Seeded(Pcg64Mcg::new(state(seed, stream)))
    }

    /// How far a seeded stream has got.
    #[inline]
    pub fn stream(&self) -> Option<u128> {
        if let Supply::Seeded(stream) = self { Some(stream.state()) } else { None }
    }

    /// Folds in `count` random faces from 1 to `sides`. Given faces are not random, and are for the dealer to hand out.
    #[inline(always)]
    pub(super) fn fold<T>(
        &mut self,
        dice: (usize, u64),
        start: T,
        mut add: impl FnMut(T, i64) -> T,
    ) -> Result<T> {
        let Supply::Seeded(stream) = self else { return self.fold_unseeded(dice, start, add) };
        // A copy stays in registers.
        let mut own = stream.clone();
        let mut result = start;
        for _ in 0..dice.0 {
            result = add(result, next_face(&mut own, dice.1));
        }
        *stream = own;
        Ok(result)
    }

    /// As `fold`, onto the end of a vector.
    #[inline(always)]
    pub fn extend<T>(
        &mut self,
        dice: (usize, u64),
        all: &mut Vec<T>,
        mut make: impl FnMut(i64) -> T,
    ) -> Result<()> {
        let Supply::Seeded(stream) = self else {
            return self.fold_unseeded(dice, (), |(), face| all.push(make(face)));
        };
        let mut own = stream.clone();
        all.extend((0..dice.0).map(|_| make(next_face(&mut own, dice.1))));
        *stream = own;
        Ok(())
    }

    #[cfg_attr(not(target_family = "wasm"), inline(never))]
    fn fold_unseeded<T>(
        &mut self,
        dice: (usize, u64),
        start: T,
        add: impl FnMut(T, i64) -> T,
    ) -> Result<T> {
        if matches!(self, Supply::Unseeded) && dice.0 > 0 {
            *self = Supply::Secure(Box::new(platform::secure_generator()?));
        }
        match self {
            Supply::Secure(rng) => generate(|| rng.next_u64(), dice, start, add),
            Supply::Custom(rng) => generate(|| rng.next_u64(), dice, start, add),
            _ => (dice.0 == 0).then_some(start),
        }
        .ok_or_else(stuck)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfair_output_is_thrown_away() {
        // An output of 0 would favour the 1 of a d6.
        let mut outputs = [0, u64::MAX].into_iter();
        assert_eq!(generate(|| outputs.next().unwrap(), (1, 6), 0, |_, face| face), Some(6));
        assert_eq!(generate(|| 0, (1, 6), 0, |_, face| face), None);
    }
}
