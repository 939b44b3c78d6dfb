//! Where chance leaves a tangled cycle, found without a fraction until the end. This is Dixon's p-adic lifting.
//!
//! The cycle's equations are factored once modulo a prime, in machine words. Each pass through the factors then gives
//! one more digit of the answer in that base, and enough digits leave only one fraction that it can be.

use dashu_int::ops::{BitTest, DivRem, RemEuclid};
use dashu_int::{IBig, UBig};

use crate::base::error::Result;
use crate::odds::exact::arithmetic::budget::{Budget, words};
use crate::odds::exact::arithmetic::weights::Weights;

const PRIME_BITS: usize = 61;
const PRIME: u64 = (1 << PRIME_BITS) - 1;
/// Products modulo the prime that take as long as one step.
const PRODUCTS_PER_STEP: usize = 12;

/// `sum + a * b`, modulo the prime.
#[inline]
fn plus_product(sum: u64, a: u64, b: u64) -> u64 {
    let all = u128::from(a) * u128::from(b) + u128::from(sum);
    let folded = (all as u64 & PRIME) + (all >> PRIME_BITS) as u64;
    if folded >= PRIME { folded - PRIME } else { folded }
}

fn inverse(n: u64) -> u64 {
    (0..PRIME_BITS).rev().fold(1, |power, bit| {
        let square = plus_product(0, power, power);
        if (PRIME - 2) >> bit & 1 == 1 { plus_product(0, square, n) } else { square }
    })
}

/// Places and the values there.
type Sparse = Vec<(usize, u64)>;

/// One row of the two triangular factors, with the signs that let both be added.
struct Factored {
    lower: Sparse,
    inverse_pivot: u64,
    upper: Sparse,
}

fn add_multiple(to: &mut [u64], times: u64, row: &Sparse) {
    row.iter().for_each(|&(at, value)| to[at] = plus_product(to[at], times, value));
}

/// A cycle in which row `n` says where member `n` leads. Numbers past the members are the ways out.
pub(crate) struct Cycle {
    rows: Vec<Weights<usize>>,
    exits: usize,
    factors: Vec<Factored>,
    /// No numerator or denominator of an answer has more bits, since the determinant is at most the product of the totals.
    bits: usize,
    /// The products that factoring took, which elimination would have to do in fractions.
    products: usize,
}

impl Cycle {
    /// It is `None` if a pivot is zero modulo the prime, as one is when there is no way out.
    pub fn new(
        rows: Vec<Weights<usize>>,
        exits: usize,
        budget: &mut Budget,
    ) -> Result<Option<Cycle>> {
        let (mut factors, mut products) = (Vec::<Factored>::with_capacity(rows.len()), 0);
        let mut work = vec![0; rows.len()];
        for (member, row) in rows.iter().enumerate() {
            let (mut first, mut last, before) = (member, member, products);
            for (to, weight) in row.items.iter().filter(|(to, _)| *to < rows.len()) {
                (work[*to], first, last) = (weight % PRIME, first.min(*to), last.max(*to));
            }
            let mut lower = Sparse::new();
            for (earlier, factor) in factors.iter().enumerate().skip(first) {
                let value = std::mem::take(&mut work[earlier]);
                if value != 0 {
                    let times = plus_product(0, value, factor.inverse_pivot);
                    add_multiple(&mut work, times, &factor.upper);
                    lower.push((earlier, times));
                    last = factor.upper.last().map_or(last, |&(at, _)| last.max(at));
                    products += factor.upper.len();
                }
            }
            let pivot = (&row.total % PRIME + PRIME - std::mem::take(&mut work[member])) % PRIME;
            if pivot == 0 {
                return Ok(None);
            }
            let later = (member + 1..=last).map(|at| (at, std::mem::take(&mut work[at])));
            let upper: Sparse = later.filter(|&(_, value)| value != 0).collect();
            budget.spend(16 + (products - before + last - first) / PRODUCTS_PER_STEP)?;
            budget.hold(row.bytes() + 16 * (lower.capacity() + upper.capacity()))?;
            factors.push(Factored { lower, inverse_pivot: inverse(pivot), upper });
        }
        let bits = rows.iter().map(|row| row.total.bit_len()).sum();
        Ok(Some(Cycle { rows, exits, factors, bits, products }))
    }

    fn digits(&self) -> usize {
        2 * self.bits / (PRIME_BITS - 1) + 1
    }

    /// The steps that `leaving` takes.
    fn cost(&self) -> usize {
        let size = self.bits / 32 + 1;
        let factors: usize = self.factors.iter().map(|row| row.lower.len() + row.upper.len()).sum();
        let edges: usize =
            self.rows.iter().map(|row| (2 + row.items.len()) * words(&row.total)).sum();
        let pass = factors / PRODUCTS_PER_STEP + edges + self.exits * (4 + size / 16);
        self.digits().saturating_mul(pass).saturating_add(self.bits * (4 + size / 8))
    }

    /// Whether this is quicker than elimination, for so many members at which chance comes in.
    pub fn is_quicker(&self, entries: usize) -> bool {
        self.cost().saturating_mul(entries) < self.products.saturating_mul(48)
    }

    /// Makes what flows into each member the flow that each unit of its weights then carries, modulo the prime.
    fn solve(&self, flows: &mut [u64]) {
        for (member, row) in self.factors.iter().enumerate() {
            flows[member] = plus_product(0, flows[member], row.inverse_pivot);
            add_multiple(flows, flows[member], &row.upper);
        }
        for (member, row) in self.factors.iter().enumerate().rev() {
            add_multiple(flows, flows[member], &row.lower);
        }
    }

    /// The chance of each way out, by its number from 0, for a run that comes in at this member.
    pub fn leaving(&self, entry: usize, budget: &mut Budget) -> Result<Weights<usize>> {
        let (members, size) = (self.rows.len(), self.bits / 32 + 1);
        budget.foresee(self.cost() as u64)?;
        budget.fit(2 * self.exits, size)?;
        // For a member, the flow into it that is still to be explained. For a way out, this digit's flow.
        let mut rest = vec![IBig::ZERO; members + self.exits];
        rest[entry] = IBig::ONE;
        let (mut sums, mut unit, prime) =
            (vec![IBig::ZERO; self.exits], IBig::ONE, IBig::from(PRIME));
        for _ in 0..self.digits() {
            budget.spend(self.cost() / self.digits())?;
            let mut digits: Vec<u64> =
                rest[..members].iter().map(|n| &n.rem_euclid(&prime) % PRIME).collect();
            self.solve(&mut digits);
            for (member, (row, &digit)) in self.rows.iter().zip(&digits).enumerate() {
                rest[member] -= &row.total * digit;
                row.items.iter().for_each(|(to, weight)| rest[*to] += weight * digit);
            }
            rest[..members].iter_mut().for_each(|n| *n /= &prime);
            for (sum, flow) in sums.iter_mut().zip(&mut rest[members..]) {
                *sum += std::mem::take(flow) * &unit;
            }
            unit *= &prime;
        }
        let mut chances = Weights { items: Vec::new(), total: UBig::ONE };
        for (exit, sum) in sums.into_iter().enumerate() {
            budget.multiply(4, size, size)?;
            let scaled = (sum * &chances.total).rem_euclid(&unit);
            let (top, bottom) = fraction(scaled, &unit, self.bits);
            if !bottom.is_one() {
                budget.multiply(exit + 1, size, words(&bottom))?;
                chances.items.iter_mut().for_each(|(_, weight)| *weight *= &bottom);
                chances.total *= bottom;
            }
            chances.items.push((exit, top));
        }
        Ok(chances)
    }
}

/// The fraction with at most so many bits above and below that is `n` modulo `modulus`, by Euclid's algorithm.
fn fraction(n: UBig, modulus: &IBig, bits: usize) -> (UBig, UBig) {
    let (mut before, mut now) = ((modulus.clone().into_parts().1, UBig::ZERO), (n, UBig::ONE));
    while now.0.bit_len() > bits {
        let (quotient, remainder) = (&before.0).div_rem(&now.0);
        let next = (remainder, before.1 + quotient * &now.1);
        (before, now) = (now, next);
    }
    now
}
