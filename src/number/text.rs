//! Numbers to and from text.

use std::fmt;

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::Number::{self, Big, Float, Int, Ratio};
use crate::base::error::{Error, Result};

/// Converting digits takes more than linear time, so one literal has a limit of its own.
const DIGITS: usize = 100_000;
/// An exponent makes digits out of almost no text, so its limit is tighter.
const EXPONENT: u64 = 1_000;

impl Number {
    /// Reads a number in Scheme's syntax, or gives `None` if the text is not one.
    pub fn parse(text: &str, mut radix: u32) -> Result<Option<Number>> {
        if radix == 10
            && let Ok(n) = text.parse()
        {
            return Ok(Some(Int(n)));
        }
        let (mut rest, mut exact, mut based) = (text, None, false);
        while let [b'#', letter, ..] = rest.as_bytes() {
            match letter.to_ascii_lowercase() {
                b'e' if exact.is_none() => exact = Some(true),
                b'i' if exact.is_none() => exact = Some(false),
                b'x' if !based => (radix, based) = (16, true),
                b'd' if !based => (radix, based) = (10, true),
                b'o' if !based => (radix, based) = (8, true),
                b'b' if !based => (radix, based) = (2, true),
                _ => return Ok(None),
            }
            rest = &rest[2..];
        }
        let body = rest.strip_prefix(['+', '-']).unwrap_or(rest);
        let signed = body.len() < rest.len() && exact != Some(true);
        let magnitude = if signed && body.eq_ignore_ascii_case("inf.0") {
            Some(Float(f64::INFINITY))
        } else if signed && body.eq_ignore_ascii_case("nan.0") {
            Some(Float(f64::NAN))
        } else if let Some((top, bottom)) = body.split_once('/') {
            let parts = digits(top, radix)?
                .zip(digits(bottom, radix)?)
                .filter(|(_, bottom)| !bottom.is_zero());
            parts.map(|(top, bottom)| RBig::from_parts(top.into(), bottom).into())
        } else if let Some(whole) = digits(body, radix)? {
            Some(IBig::from(whole).into())
        } else if radix == 10 {
            decimal(body, exact == Some(true))?
        } else {
            None
        };
        Ok(magnitude.map(|n| {
            let n = if exact == Some(false) { Float(n.to_f64()) } else { n };
            if rest.starts_with('-') { n.negate() } else { n }
        }))
    }

    /// Reads digits with an optional point as an exact number.
    pub fn parse_decimal(text: &str) -> Result<Option<Number>> {
        text.parse().map_or_else(|_| decimal(text, true), |n| Ok(Some(Int(n))))
    }

    pub fn in_radix(&self, radix: u8) -> String {
        match self {
            Int(n) if radix != 10 => IBig::from(*n).in_radix(radix).to_string(),
            Big(n) => n.in_radix(radix).to_string(),
            Ratio(n) => {
                format!("{}/{}", n.numerator().in_radix(radix), n.denominator().in_radix(radix))
            }
            _ => self.to_string(),
        }
    }

    /// As a total is printed: a fraction becomes a decimal where that is exact.
    pub fn to_decimal(&self) -> String {
        let Ratio(n) = self else { return self.to_string() };
        let twos = n.denominator().trailing_zeros().unwrap_or(0);
        let mut rest = n.denominator() >> twos;
        let fives = rest.remove(&5u8.into()).unwrap_or(0);
        if !rest.is_one() {
            return self.to_string();
        }
        let places = twos.max(fives);
        let scaled = (n.numerator().unsigned_abs() * UBig::from(10u8).pow(places)
            / n.denominator())
        .to_string();
        let padded = "0".repeat((places + 1).saturating_sub(scaled.len())) + &scaled;
        let (whole, fraction) = padded.split_at(padded.len() - places);
        format!("{}{whole}.{fraction}", if *n.numerator() < IBig::ZERO { "-" } else { "" })
    }
}

fn digits(text: &str, radix: u32) -> Result<Option<UBig>> {
    if text.is_empty() || !text.chars().all(|c| c.is_digit(radix)) {
        return Ok(None);
    }
    if text.len() > DIGITS {
        return Err(Error::limit("over the limit of 100,000 digits in a written number"));
    }
    Ok(UBig::from_str_radix(text, radix).ok())
}

fn decimal(text: &str, exact: bool) -> Result<Option<Number>> {
    let Some(float) =
        text.parse().ok().filter(|_| text.starts_with(|c: char| c == '.' || c.is_ascii_digit()))
    else {
        return Ok(None);
    };
    if !exact {
        return Ok(Some(Float(float)));
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let Some(exponent) = exponent.parse::<i64>().ok().filter(|e| e.unsigned_abs() <= EXPONENT)
    else {
        return Err(Error::limit("over the limit of 1,000 for the exponent of an exact number"));
    };
    let shift = exponent - fraction.len() as i64;
    Ok(digits(&format!("{whole}{fraction}"), 10)?.map(|n| {
        let scale = UBig::from(10u8).pow(shift.unsigned_abs() as usize);
        if shift < 0 {
            RBig::from_parts(n.into(), scale).into()
        } else {
            IBig::from(n * scale).into()
        }
    }))
}

/// As Scheme writes it.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Int(n) => write!(f, "{n}"),
            Big(n) => write!(f, "{n}"),
            Ratio(n) => write!(f, "{}/{}", n.numerator(), n.denominator()),
            Float(n) if n.is_nan() => f.write_str("+nan.0"),
            Float(n) if n.is_infinite() => f.write_str(if *n > 0.0 { "+inf.0" } else { "-inf.0" }),
            Float(n) if n.fract() == 0.0 && n.abs() < 1e21 => write!(f, "{n}.0"),
            Float(n) => write!(f, "{n:?}"),
        }
    }
}
