//! Powers, roots, logarithms and trigonometry.
//!
//! A power or root is exact where its arguments and its true value are. One that would be complex is an error.

use std::cmp::Ordering;
use std::f64::consts::LN_2;

use dashu_int::ops::{BitTest, UnsignedAbs};

use super::integers::is_odd;
use super::numbers::{float, gcd_cost, paid, ratio};
use crate::base::error::{Error, Result};
use crate::number::Number::{self, Big, Float, Int, Ratio};
use crate::number::{division_by_zero, product_cost};
use crate::scheme::runtime::{Native, Res, Runtime, Signal, native};
use crate::scheme::word::Word;

pub(super) const TABLE: &[Native] = &[
    native("expt", 2, 2, expt),
    native("sqrt", 1, 1, sqrt),
    native("log", 1, 2, log),
    native("exp", 1, 1, |rt, a| real(rt, a[0], f64::exp)),
    native("sin", 1, 1, |rt, a| real(rt, a[0], f64::sin)),
    native("cos", 1, 1, |rt, a| real(rt, a[0], f64::cos)),
    native("tan", 1, 1, |rt, a| real(rt, a[0], f64::tan)),
    native("asin", 1, 1, |rt, a| inverse(rt, a[0], f64::asin)),
    native("acos", 1, 1, |rt, a| inverse(rt, a[0], f64::acos)),
    native("atan", 1, 2, |rt, a| match *a {
        [y, x] => float(rt, x).and_then(|x| real(rt, y, |y| y.atan2(x))),
        _ => real(rt, a[0], f64::atan),
    }),
];

/// Newton's method takes longer with the square of the degree, so higher roots are left to floats.
const HIGHEST_EXACT_ROOT: usize = 64;

fn complex() -> Box<Signal> {
    Error::value("the result would be a complex number, and those are not supported").into()
}

fn is_negative(n: &Number) -> bool {
    n.sign() == Some(Ordering::Less)
}

fn real(rt: &mut Runtime, value: Word, function: impl Fn(f64) -> f64) -> Res {
    rt.charge(1)?;
    float(rt, value).map(|n| rt.heap.float(function(n)))
}

fn inverse(rt: &mut Runtime, value: Word, function: fn(f64) -> f64) -> Res {
    if float(rt, value)?.abs() > 1.0 { Err(complex()) } else { real(rt, value, function) }
}

/// A number that is not negative as `m * 4^e`, so that one beyond a float's range keeps its size.
fn scaled(n: &Number) -> (f64, f64) {
    let near = n.to_f64();
    let Some(exact) =
        matches!(n, Big(_) | Ratio(_) if !near.is_normal()).then(|| n.to_ratio()).flatten()
    else {
        return (near, 0.0);
    };
    let (top, bottom) = exact.into_parts();
    let [(top, up), (bottom, down)] = [top.unsigned_abs(), bottom].map(|part| {
        let shift = part.bit_len().saturating_sub(128) / 2;
        ((part >> (2 * shift)).to_f64().value(), shift as f64)
    });
    (top / bottom, up - down)
}

fn logarithm(rt: &mut Runtime, value: Word) -> Res<f64> {
    let n = paid(rt, value)?;
    if is_negative(&n) {
        return Err(complex());
    }
    let (mantissa, exponent) = scaled(&n);
    Ok(mantissa.ln() + 2.0 * exponent * LN_2)
}

fn log(rt: &mut Runtime, args: &[Word]) -> Res {
    let natural = logarithm(rt, args[0])?;
    let base = args.get(1).map_or(Ok(1.0), |&base| logarithm(rt, base))?;
    Ok(rt.heap.float(natural / base))
}

fn exact_root(rt: &mut Runtime, n: &Number, degree: usize) -> Result<Option<Number>> {
    if !n.is_exact() || degree > HIGHEST_EXACT_ROOT {
        return Ok(None);
    }
    let (words, rounds) = (n.words(), if degree == 2 { 1 } else { 24 + degree * degree });
    rt.charge(
        rounds * (4 + words + 3 * product_cost(words, words))
            + if n.is_integer() { 0 } else { gcd_cost(words, words) },
    )?;
    Ok(n.exact_root(degree))
}

fn sqrt(rt: &mut Runtime, args: &[Word]) -> Res {
    let root = match paid(rt, args[0])? {
        Float(n) if n >= 0.0 => Float(n.sqrt()),
        n if is_negative(&n) => return Err(complex()),
        Int(n) if n.isqrt().pow(2) == n => Int(n.isqrt()),
        Int(n) => Float((n as f64).sqrt()),
        n => exact_root(rt, &n, 2)?.unwrap_or_else(|| {
            let (mantissa, exponent) = scaled(&n);
            Float(mantissa.sqrt() * exponent.exp2())
        }),
    };
    Ok(rt.heap.number(root))
}

/// An exact base to the power of an exact integer.
fn whole_power(rt: &mut Runtime, base: &Number, exponent: &Number) -> Result<Number> {
    let times = match (base, exponent) {
        (Int(0), _) if is_negative(exponent) => return Err(division_by_zero()),
        (Int(0 | 1), _) => return Ok(base.clone()),
        (Int(-1), Int(n)) => (n & 1) as usize,
        (Int(-1), Big(n)) => n.bit(0).into(),
        (_, Int(n)) => usize::try_from(n.unsigned_abs()).unwrap_or(usize::MAX),
        _ => usize::MAX,
    };
    let small = if let Int(n) = base {
        u32::try_from(times).ok().and_then(|times| n.checked_pow(times))
    } else {
        None
    };
    let power = match small {
        Some(power) => Int(power),
        None => {
            let bits = if let Int(n) = base {
                (n.unsigned_abs() as f64).log2()
            } else {
                base.bits() as f64
            };
            let words = (bits * times as f64 / 64.0) as usize;
            rt.afford(words.saturating_mul(8))?;
            rt.charge(
                16 + words
                    + if base.is_integer() {
                        product_cost(words, words)
                    } else {
                        gcd_cost(words, words)
                    },
            )?;
            base.power(times)
        }
    };
    if is_negative(exponent) { ratio(rt, &Int(1), &power) } else { Ok(power) }
}

/// `base` to the power `exponent` as an exact number, if it is one.
fn exact_power(rt: &mut Runtime, base: &Number, exponent: &Number) -> Result<Option<Number>> {
    match exponent {
        Int(0) => Ok(Some(Int(1))),
        Int(_) | Big(_) if base.is_exact() => whole_power(rt, base, exponent).map(Some),
        Ratio(fraction) => {
            let root = exact_root(
                rt,
                base,
                usize::try_from(fraction.denominator()).unwrap_or(usize::MAX),
            )?;
            root.map(|root| whole_power(rt, &root, &fraction.numerator().clone().into()))
                .transpose()
        }
        _ => Ok(None),
    }
}

pub(crate) fn expt(rt: &mut Runtime, args: &[Word]) -> Res {
    let (base, exponent) = (paid(rt, args[0])?, paid(rt, args[1])?);
    rt.charge(2)?;
    if let Some(power) = exact_power(rt, &base, &exponent)? {
        return Ok(rt.heap.number(power));
    }
    let (negative, y) = (is_negative(&base) || base == Float(-0.0), exponent.to_f64());
    if is_negative(&base) && !exponent.is_integer() && y.is_finite() {
        return Err(complex());
    }
    let (mantissa, scale) = scaled(&if negative { base.negate() } else { base });
    let size =
        if scale == 0.0 { mantissa.powf(y) } else { ((mantissa.log2() + 2.0 * scale) * y).exp2() };
    let odd = negative && exponent.is_integer() && is_odd(rt, args[1])?;
    Ok(rt.heap.float(if odd { -size } else { size }))
}
