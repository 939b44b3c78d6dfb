//! Exact integers and rationals of any size, and floats.
//!
//! An exact number always has its narrowest form: `Big` never fits an `i64`,
//! and `Ratio` is never whole. Nothing here counts cost; callers charge first.

mod text;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashu_int::IBig;
use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_ratio::RBig;

use crate::base::error::{Error, Result};

#[derive(Clone, Debug)]
pub(crate) enum Number {
    Int(i64),
    Big(Arc<IBig>),
    Ratio(Arc<RBig>),
    Float(f64),
}

use Number::{Big, Float, Int, Ratio};

impl From<IBig> for Number {
    fn from(n: IBig) -> Number {
        i64::try_from(&n).map_or_else(|_| Big(Arc::new(n)), Int)
    }
}

impl From<i64> for Number {
    #[inline]
    fn from(n: i64) -> Number {
        Number::Int(n)
    }
}

impl From<i128> for Number {
    #[inline]
    fn from(n: i128) -> Number {
        i64::try_from(n).map_or_else(|_| Big(Arc::new(n.into())), Int)
    }
}

impl From<RBig> for Number {
    fn from(n: RBig) -> Number {
        if n.denominator().is_one() { n.into_parts().0.into() } else { Ratio(Arc::new(n)) }
    }
}

/// Scheme's `eqv?`: the same exactness and the same value.
impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        match (self, other) {
            (Int(a), Int(b)) => a == b,
            (Big(a), Big(b)) => a == b,
            (Ratio(a), Ratio(b)) => a == b,
            (Float(a), Float(b)) => a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()),
            _ => false,
        }
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Int(n) => n.hash(state),
            Big(n) => n.hash(state),
            Ratio(n) => (n.numerator(), n.denominator()).hash(state),
            Float(n) => (if n.is_nan() { 0 } else { n.to_bits() }).hash(state),
        }
    }
}

pub(crate) fn division_by_zero() -> Error {
    Error::value("division by zero")
}

/// About how many steps it takes to multiply numbers of these sizes in words.
pub(crate) fn product_cost(a: usize, b: usize) -> usize {
    a.max(b).saturating_mul(a.min(b).min(8 * a.min(b).isqrt())) / 16
}

#[derive(Clone, Copy)]
pub(crate) enum Rounding {
    Floor,
    Ceiling,
    Truncate,
    HalfEven,
}

impl Number {
    /// `top / bottom`, where `bottom` is above 0.
    #[cold]
    pub fn fraction(top: i64, bottom: i64) -> Number {
        RBig::from_parts(top.into(), bottom.unsigned_abs().into()).into()
    }

    pub fn is_exact(&self) -> bool {
        !matches!(self, Float(_))
    }

    pub fn is_integer(&self) -> bool {
        match self {
            Int(_) | Big(_) => true,
            Ratio(_) => false,
            Float(n) => n.fract() == 0.0,
        }
    }

    pub fn bits(&self) -> usize {
        match self {
            Int(n) => 64 - n.unsigned_abs().leading_zeros() as usize,
            Big(n) => n.bit_len(),
            Ratio(n) => n.numerator().bit_len() + n.denominator().bit_len(),
            Float(_) => 64,
        }
    }

    /// The size in machine words, by which work is charged.
    pub fn words(&self) -> usize {
        self.bits() / 64 + 1
    }

    pub fn to_f64(&self) -> f64 {
        match self {
            Int(n) => *n as f64,
            Big(n) => n.to_f64().value(),
            Ratio(n) => n.to_f64().value(),
            Float(n) => *n,
        }
    }

    /// The exact value; an infinity or NaN has none.
    pub fn to_ratio(&self) -> Option<RBig> {
        match self {
            Int(n) => Some((*n).into()),
            Big(n) => Some(IBig::clone(n).into()),
            Ratio(n) => Some(RBig::clone(n)),
            Float(n) => RBig::try_from(*n).ok(),
        }
    }

    /// The value of an exact integer.
    pub fn to_integer(&self) -> Option<IBig> {
        match self {
            Int(n) => Some((*n).into()),
            Big(n) => Some(IBig::clone(n)),
            _ => None,
        }
    }

    pub fn exact(&self) -> Result<Number> {
        match self {
            Float(_) => self
                .to_ratio()
                .map(Number::from)
                .ok_or_else(|| Error::value(format!("{self} has no exact value"))),
            _ => Ok(self.clone()),
        }
    }

    #[inline]
    pub fn compare(&self, other: &Number) -> Option<Ordering> {
        match (self, other) {
            (Int(a), Int(b)) => Some(a.cmp(b)),
            _ => self.compare_mixed(other),
        }
    }

    fn compare_mixed(&self, other: &Number) -> Option<Ordering> {
        match (self, other) {
            (Float(a), Float(b)) => a.partial_cmp(b),
            (Big(a), Big(b)) => Some(a.cmp(b)),
            (Float(a), _) if !a.is_finite() => a.partial_cmp(&0.0),
            (_, Float(b)) if !b.is_finite() => 0.0.partial_cmp(b),
            (Float(a), Int(b)) if b.unsigned_abs() < 1 << 53 => a.partial_cmp(&(*b as f64)),
            _ => Some(self.to_ratio()?.cmp(&other.to_ratio()?)),
        }
    }

    pub fn sign(&self) -> Option<Ordering> {
        self.compare(&Int(0))
    }

    fn combine(
        &self,
        other: &Number,
        small: fn(i128, i128) -> i128,
        big: fn(IBig, IBig) -> IBig,
        ratio: fn(RBig, RBig) -> RBig,
        float: fn(f64, f64) -> f64,
    ) -> Number {
        if let (Int(a), Int(b)) = (self, other) {
            return small((*a).into(), (*b).into()).into();
        }
        if self.is_exact() && other.is_exact() {
            if let (Some(a), Some(b)) = (self.to_integer(), other.to_integer()) {
                return big(a, b).into();
            }
            if let (Some(a), Some(b)) = (self.to_ratio(), other.to_ratio()) {
                return ratio(a, b).into();
            }
        }
        Float(float(self.to_f64(), other.to_f64()))
    }

    pub fn add(&self, other: &Number) -> Number {
        self.combine(other, |a, b| a + b, |a, b| a + b, |a, b| a + b, |a, b| a + b)
    }

    pub fn sub(&self, other: &Number) -> Number {
        self.combine(other, |a, b| a - b, |a, b| a - b, |a, b| a - b, |a, b| a - b)
    }

    pub fn mul(&self, other: &Number) -> Number {
        self.combine(other, |a, b| a * b, |a, b| a * b, |a, b| a * b, |a, b| a * b)
    }

    pub fn negate(&self) -> Number {
        self.mul(&Int(-1))
    }

    pub fn div(&self, other: &Number) -> Result<Number> {
        match (self, other) {
            (_, Int(0)) => Err(division_by_zero()),
            (Int(a), Int(b)) if a.checked_rem(*b) == Some(0) => Ok(Int(a / b)),
            (Float(_), _) | (_, Float(_)) => Ok(Float(self.to_f64() / other.to_f64())),
            _ => Ok((self.to_ratio().unwrap_or_default() / other.to_ratio().unwrap_or(RBig::ONE))
                .into()),
        }
    }

    /// The truncated quotient and the remainder of two integers.
    pub fn div_rem(&self, other: &Number) -> Result<(Number, Number)> {
        if other.sign() == Some(Ordering::Equal) {
            return Err(division_by_zero());
        }
        let quotient = self.combine(
            other,
            |a, b| a / b,
            |a, b| a / b,
            |a, b| (a / b).trunc().into(),
            |a, b| ((a - a % b) / b).round(),
        );
        let remainder = match quotient {
            Float(_) => Float(self.to_f64() % other.to_f64()),
            _ => self.sub(&quotient.mul(other)),
        };
        Ok((quotient, remainder))
    }

    pub fn round(&self, how: Rounding) -> Number {
        match (self, how) {
            (Int(_) | Big(_), _) => self.clone(),
            (Float(n), Rounding::Floor) => Float(n.floor()),
            (Float(n), Rounding::Ceiling) => Float(n.ceil()),
            (Float(n), Rounding::Truncate) => Float(n.trunc()),
            (Float(n), Rounding::HalfEven) => Float(n.round_ties_even()),
            (Ratio(n), Rounding::Floor) => n.floor().into(),
            (Ratio(n), Rounding::Ceiling) => n.ceil().into(),
            (Ratio(n), Rounding::Truncate) => n.trunc().into(),
            (Ratio(n), Rounding::HalfEven) if *n.denominator() == 2u8.into() => {
                let floor = n.floor();
                (&floor + u8::from(floor.bit(0))).into()
            }
            (Ratio(n), Rounding::HalfEven) => n.round().into(),
        }
    }

    /// An exact base to a whole power.
    pub fn power(&self, exponent: usize) -> Number {
        let (numerator, denominator) = self.to_ratio().unwrap_or_default().into_parts();
        if denominator.is_one() {
            return numerator.pow(exponent).into();
        }
        RBig::from_parts(numerator.pow(exponent), denominator.pow(exponent)).into()
    }

    /// The `degree`th root of an exact number that is not negative, where that root is exact.
    pub fn exact_root(&self, degree: usize) -> Option<Number> {
        if !self.is_exact() || self.sign() == Some(Ordering::Less) || degree > self.bits().max(2) {
            return None;
        }
        let (numerator, denominator) = self.to_ratio()?.into_parts();
        let numerator = numerator.unsigned_abs();
        let (top, bottom) = (numerator.nth_root(degree), denominator.nth_root(degree));
        (top.pow(degree) == numerator && bottom.pow(degree) == denominator)
            .then(|| RBig::from_parts(top.into(), bottom).into())
    }
}
