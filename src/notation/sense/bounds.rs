//! The least and the greatest that a value can be, and whether it is whole. Two notations often agree only within such bounds.

use super::is_comparison;
use crate::number::{Number, Rounding};

/// What is taken to be known of variables.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// They can hold any number.
    Sure,
    /// They hold what they were given, or else a usual number. This tells whether a count or a size makes sense.
    Usual,
}

const MOST: Number = Number::Float(f64::INFINITY);
const LEAST: Number = Number::Float(f64::NEG_INFINITY);

/// Each end is exact, or is infinite.
#[derive(Clone)]
pub(crate) struct Bounds {
    pub low: Number,
    pub high: Number,
    pub is_whole: bool,
}

fn is_less(a: &Number, b: &Number) -> bool {
    a.compare(b).is_some_and(|order| order.is_lt())
}

fn sum(a: &Number, b: &Number) -> Number {
    [a, b].into_iter().find(|own| !own.is_exact()).cloned().unwrap_or_else(|| a.add(b))
}

fn product(a: &Number, b: &Number) -> Number {
    match (
        a.sign().map_or(0, |own| own as i8) * b.sign().map_or(0, |own| own as i8),
        a.is_exact() && b.is_exact(),
    ) {
        (0, _) => Number::Int(0),
        (_, true) => a.mul(b),
        (sign, _) => {
            if sign > 0 {
                MOST
            } else {
                LEAST
            }
        }
    }
}

impl Bounds {
    pub const ANY: Bounds = Bounds { low: LEAST, high: MOST, is_whole: true };
    pub const NATURAL: Bounds = Bounds { low: Number::Int(0), high: MOST, is_whole: true };

    pub fn between(low: i64, high: i64) -> Bounds {
        Bounds { low: Number::Int(low), high: Number::Int(high), is_whole: true }
    }

    pub fn at(n: &Number) -> Bounds {
        match n.is_exact() {
            true => Bounds { low: n.clone(), high: n.clone(), is_whole: n.is_integer() },
            false => Bounds::ANY.whole_if(false),
        }
    }

    pub fn whole_if(self, is_whole: bool) -> Bounds {
        let is_whole = is_whole || self.only().is_some_and(Number::is_integer);
        Bounds { is_whole, ..self }
    }

    pub fn only(&self) -> Option<&Number> {
        (!is_less(&self.low, &self.high) && self.low.is_exact()).then_some(&self.low)
    }

    pub fn is_at_least(&self, n: i64) -> bool {
        !is_less(&self.low, &Number::Int(n))
    }

    pub fn is_at_most(&self, n: i64) -> bool {
        !is_less(&Number::Int(n), &self.high)
    }

    pub fn is_natural(&self) -> bool {
        self.is_at_least(0)
    }

    pub fn is_never_zero(&self) -> bool {
        is_less(&Number::Int(0), &self.low) || is_less(&self.high, &Number::Int(0))
    }

    /// Whether none of its values is above any of the other's.
    pub fn is_up_to(&self, other: &Bounds) -> bool {
        !is_less(&other.low, &self.high)
    }

    /// The lesser or the greater of each end of two.
    fn ends(&self, other: &Bounds, takes_greater: [bool; 2]) -> Bounds {
        let pick = |a: &Number, b: &Number, greater| {
            if is_less(a, b) == greater { b.clone() } else { a.clone() }
        };
        Bounds {
            low: pick(&self.low, &other.low, takes_greater[0]),
            high: pick(&self.high, &other.high, takes_greater[1]),
            is_whole: self.is_whole && other.is_whole,
        }
    }

    pub fn or(&self, other: &Bounds) -> Bounds {
        self.ends(other, [false, true])
    }

    pub fn min(&self, other: &Bounds) -> Bounds {
        self.ends(other, [false, false])
    }

    pub fn max(&self, other: &Bounds) -> Bounds {
        self.ends(other, [true, true])
    }

    pub fn negated(&self) -> Bounds {
        Bounds { low: self.high.negate(), high: self.low.negate(), is_whole: self.is_whole }
    }

    pub fn plus(&self, other: &Bounds) -> Bounds {
        let (low, high) = (sum(&self.low, &other.low), sum(&self.high, &other.high));
        Bounds { low, high, ..Bounds::ANY }.whole_if(self.is_whole && other.is_whole)
    }

    pub fn times(&self, other: &Bounds) -> Bounds {
        let corner = |a, b| {
            let n = product(a, b);
            Bounds { low: n.clone(), high: n, is_whole: true }
        };
        let side = |a| corner(a, &other.low).or(&corner(a, &other.high));
        side(&self.low).or(&side(&self.high)).whole_if(self.is_whole && other.is_whole)
    }

    /// One over it. A value of 0 is an error, and so has no part in this.
    fn inverse(&self) -> Bounds {
        let over = |n: &Number| {
            Number::Int(1).div(n).ok().filter(|_| n.is_exact()).unwrap_or(Number::Int(0))
        };
        match self.is_never_zero() {
            true => Bounds { low: over(&self.high), high: over(&self.low), is_whole: false },
            false if self.is_natural() => Bounds::NATURAL.whole_if(false),
            false => Bounds::ANY.whole_if(false),
        }
    }

    fn rounded(&self, how: Rounding) -> Bounds {
        Bounds { low: self.low.round(how), high: self.high.round(how), is_whole: true }
    }

    fn magnitude(&self) -> Bounds {
        self.max(&self.negated()).max(&Bounds::between(0, 0))
    }
}

/// The bounds of a standard procedure's result, from those of its operands.
pub(super) fn applied(name: &str, all: &[&Bounds]) -> Bounds {
    let (zero, one) = (Bounds::between(0, 0), Bounds::between(1, 1));
    let fold = |each: fn(&Bounds, &Bounds) -> Bounds| {
        all[1..].iter().fold(all[0].clone(), |a, b| each(&a, b))
    };
    match (name, all) {
        ("+", [_, ..]) => fold(Bounds::plus),
        ("*", [_, ..]) => fold(Bounds::times),
        ("min", [_, ..]) => fold(Bounds::min),
        ("max", [_, ..]) => fold(Bounds::max),
        ("-", [x]) => x.negated(),
        ("/", [a, b]) => a.times(&b.inverse()),
        ("abs", [x]) => x.magnitude(),
        ("floor", [x]) => x.rounded(Rounding::Floor),
        ("ceiling", [x]) => x.rounded(Rounding::Ceiling),
        ("math-trunc", [x]) => x.rounded(Rounding::Truncate),
        ("round-half-up", [x]) => {
            x.plus(&Bounds::at(&Number::fraction(1, 2))).rounded(Rounding::Floor)
        }
        ("quotient-or-zero", [a, b]) => a.times(&b.inverse()).rounded(Rounding::Truncate).or(&zero),
        ("math-sign", [x]) if x.is_whole => x.min(&one).max(&one.negated()),
        ("math-sign", _) => Bounds::between(-1, 1),
        ("math-clamp", [x, low, high]) => x.max(low).min(high),
        ("if", [_, a, b]) => a.or(b),
        ("floor-mod" | "truncate-mod" | "remainder-or-zero", [a, b]) => {
            let (size, signed) = (b.magnitude(), if name == "floor-mod" { b } else { a });
            let below = if signed.is_natural() { &zero } else { &size.negated() };
            let remainder = a
                .only()
                .zip(b.only())
                .and_then(|(a, b)| Some(a.sub(&b.mul(&a.div(b).ok()?.round(Rounding::Floor)))));
            let exact =
                remainder.filter(|_| a.is_natural() && b.is_natural()).map(|n| Bounds::at(&n));
            exact.unwrap_or_else(|| zero.or(below).or(&size).whole_if(a.is_whole && b.is_whole))
        }
        ("pow", [base, power]) => {
            let all = if base.is_natural() { Bounds::NATURAL } else { Bounds::ANY };
            all.whole_if(base.is_whole && power.is_whole && power.is_natural())
        }
        ("math-sqrt", _) => Bounds::NATURAL.whole_if(false),
        ("both-nonzero" | "either-nonzero", _) => Bounds::between(0, 1),
        _ if is_comparison(name) => Bounds::between(0, 1),
        _ => Bounds::ANY.whole_if(false),
    }
}
