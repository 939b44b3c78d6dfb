//! Where faces come from. Every die of every roll is drawn here.
//!
//! The seeded stream is a promise. It is PCG64-MCG (XSL-RR 128/64), started
//! from two outputs of SplitMix64; a die takes one 64-bit output and Lemire's
//! multiply-and-reject. `stdlib/portable/random.scm` does the same in Scheme.

use std::collections::VecDeque;

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::pool::Shape;
use crate::error::{Error, ErrorKind, Result};

pub(crate) enum Source {
    Seeded(Pcg64Mcg),
    /// The operating system is asked for a seed only when a die is first needed.
    Unseeded,
    Secure(Box<StdRng>),
    Custom(Box<dyn Rng + Send>),
    Replay(VecDeque<i64>),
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

/// Gives faces from 1 to a number of sides, and cannot fail.
pub(crate) trait Faces {
    fn face(&mut self, sides: u64) -> i64;
}

/// Something that needs many dice from whichever generator there is.
pub(crate) trait Work<T> {
    fn run(self, faces: &mut impl Faces) -> T;
}

/// A face from 1 to `sides`, each as likely as the others, unless this output must be thrown away.
#[inline(always)]
fn try_face(rng: &mut (impl Rng + ?Sized), sides: u64) -> Option<i64> {
    let product = u128::from(rng.next_u64()) * u128::from(sides);
    let low = product as u64;
    (low >= sides || low >= sides.wrapping_neg() % sides).then_some((product >> 64) as i64 + 1)
}

impl Faces for StdRng {
    #[inline(always)]
    fn face(&mut self, sides: u64) -> i64 {
        loop {
            if let Some(face) = try_face(self, sides) {
                return face;
            }
        }
    }
}

/// A copy of the seeded generator that throws no output away, and so needs no branch.
struct Hasty {
    rng: Pcg64Mcg,
    /// The least low half of any product. Only one below the number of sides can have been unfair.
    least: u64,
}

impl Faces for Hasty {
    #[inline(always)]
    fn face(&mut self, sides: u64) -> i64 {
        let product = u128::from(self.rng.next_u64()) * u128::from(sides);
        self.least = self.least.min(product as u64);
        (product >> 64) as i64 + 1
    }
}

fn generate(
    rng: &mut (impl Rng + ?Sized),
    count: usize,
    sides: u64,
    mut each: impl FnMut(i64),
) -> Result<()> {
    // A fair generator is refused less than one time in sixteen, so only a stuck one runs out of tries.
    let stuck = || {
        Error::new(ErrorKind::Replay, "the random generator keeps giving the same unusable output")
    };
    (0..count).try_for_each(|_| {
        (0..1000).find_map(|_| try_face(rng, sides)).map(&mut each).ok_or_else(stuck)
    })
}

impl Source {
    pub fn seeded(seed: u64, stream: u64) -> Source {
        Source::Seeded(Pcg64Mcg::new(state(seed, stream)))
    }

    pub fn secure() -> Result<StdRng> {
        StdRng::try_from_rng(&mut rand::rngs::SysRng).map_err(|error| {
            Error::new(
                ErrorKind::Unsupported,
                format!("the system has no randomness to give: {error}"),
            )
        })
    }

    /// Does work on dice with fewer than 2³² sides, if they come straight from a generator of our
    /// own. Otherwise, and about once in 2³² dice, it draws nothing and leaves them to `draw`.
    #[inline(always)]
    pub fn with_generator<T>(&mut self, work: impl Work<T>) -> Option<T> {
        match self {
            Source::Seeded(rng) => {
                let mut hasty = Hasty { rng: rng.clone(), least: u64::MAX };
                let result = work.run(&mut hasty);
                (hasty.least >> 32 != 0).then(|| {
                    *rng = hasty.rng;
                    result
                })
            }
            Source::Secure(rng) => Some(securely(work, rng)),
            _ => None,
        }
    }

    pub fn draw(&mut self, count: usize, shape: &Shape, each: &mut impl FnMut(i64)) -> Result<()> {
        let face = |number: i64| {
            each(if let Shape::Faces(faces) = shape { faces[number as usize - 1] } else { number })
        };
        match self {
            _ if count == 0 => Ok(()),
            Source::Seeded(rng) => generate(rng, count, shape.sides(), face),
            Source::Secure(rng) => generate(rng, count, shape.sides(), face),
            Source::Custom(rng) => generate(rng, count, shape.sides(), face),
            Source::Unseeded => {
                *self = Source::Secure(Box::new(Source::secure()?));
                self.draw(count, shape, each)
            }
            Source::Replay(faces) => {
                (0..count).try_for_each(|_| replay(faces.pop_front(), shape).map(&mut *each))
            }
        }
    }
}

/// Out of line, since refilling this generator is a call that would spill the other's registers too.
#[inline(never)]
fn securely<T>(work: impl Work<T>, rng: &mut StdRng) -> T {
    work.run(rng)
}

fn replay(face: Option<i64>, shape: &Shape) -> Result<i64> {
    match face {
        Some(face) if shape.has(face) => Ok(face),
        Some(face) => Err(Error::new(ErrorKind::Replay, format!("a {shape} cannot show {face}"))),
        None => Err(Error::new(
            ErrorKind::Replay,
            format!("too few faces were given: a {shape} is still to be rolled"),
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct OneDie;

    impl Work<i64> for OneDie {
        fn run(self, faces: &mut impl Faces) -> i64 {
            faces.face(6)
        }
    }

    #[test]
    fn an_unfair_output_is_left_for_the_careful_draw_to_throw_away() {
        // Equal halves give an output of 0, which would favour the 1 of a d6.
        let after = Pcg64Mcg::new(1 << 64 | 1);
        let mut before = after.clone();
        before.advance(u128::MAX);
        let mut source = Source::Seeded(before);
        assert_eq!(source.with_generator(OneDie), None);

        let (mut drawn, mut skipped) = (Vec::new(), Source::Seeded(after));
        source.draw(20, &Shape::Sides(6), &mut |face| drawn.push(Some(face))).unwrap();
        assert_eq!(drawn, [(); 20].map(|()| skipped.with_generator(OneDie)));
    }
}
