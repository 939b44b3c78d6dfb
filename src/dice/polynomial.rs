//! Powers of polynomials with whole coefficients, which are the weights of the sums of equal dice.
//!
//! Each function tells `busy` how many numbers of how many words it has just worked on, and stops if that fails.

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};

use crate::base::error::Result;

type Busy<'a> = &'a mut dyn FnMut(usize, usize) -> Result<()>;

/// The coefficients of a polynomial to the power `n`. Its terms are exponents and coefficients, ascending from exponent 0.
pub(crate) fn power(terms: &[(usize, &UBig)], n: usize, busy: Busy<'_>) -> Result<Vec<UBig>> {
    let degree = terms.last().map_or(0, |(exponent, _)| *exponent);
    match is_even(terms) {
        true => even_power(degree + 1, n, busy),
        false => uneven_power(terms, n, degree * n + 1, busy),
    }
}

/// How many products each coefficient of a power takes.
pub(crate) fn products(terms: &[(usize, &UBig)]) -> usize {
    if is_even(terms) { 2 } else { terms.len() + 1 }
}

fn is_even(terms: &[(usize, &UBig)]) -> bool {
    !terms.is_empty()
        && terms
            .iter()
            .enumerate()
            .all(|(at, (exponent, weight))| at == *exponent && weight.is_one())
}

/// The coefficients of (1 + x + … + x^(sides-1))^n.
///
/// That is ((1 - x^sides) / (1 - x))^n, whose derivative ties each coefficient to just three before it.
fn even_power(sides: usize, n: usize, busy: Busy<'_>) -> Result<Vec<UBig>> {
    let last = n * (sides - 1);
    let mut a = Vec::with_capacity(last + 1);
    a.push(UBig::ONE);
    for k in 0..last / 2 {
        let mut next = &a[k] * (k + n);
        if k >= sides {
            next += &a[k - sides] * (last + sides - k);
        }
        if k + 1 >= sides {
            next -= &a[k + 1 - sides] * (n * sides + sides - 1 - k);
        }
        busy(4, next.bit_len() / 64)?;
        a.push(next / (k + 1));
    }
    for k in a.len()..=last {
        a.push(a[last - k].clone());
    }
    Ok(a)
}

/// The first `length` coefficients of a polynomial to the power `n`, by J. C. P. Miller's recurrence.
fn uneven_power(
    terms: &[(usize, &UBig)],
    n: usize,
    length: usize,
    busy: Busy<'_>,
) -> Result<Vec<UBig>> {
    let Some(((_, constant), others)) = terms.split_first() else { return Ok(vec![UBig::ONE]) };
    let mut a = vec![constant.pow(n)];
    for k in 1..length {
        let term = |&(j, weight): &(usize, &UBig)| {
            &a[k - j] * (weight * IBig::from((j * (n + 1)) as i128 - k as i128))
        };
        let sum: IBig = others.iter().take_while(|(j, _)| *j <= k).map(term).sum();
        a.push(sum.unsigned_abs() / (*constant * k));
        busy(terms.len(), a[k].bit_len() / 64)?;
    }
    Ok(a)
}
