//! What is known of a value before a program runs: the types that it can have.

use crate::number::Number;
use crate::scheme::syntax::{Kind, Syntax};

pub(super) const FALSE: u32 = 1;
pub(super) const TRUE: u32 = 1 << 1;
pub(super) const NULL: u32 = 1 << 2;
/// A proper list that is not empty, and never changes.
pub(super) const LIST: u32 = 1 << 3;
/// A pair of which nothing more is known.
pub(super) const PAIR: u32 = 1 << 4;
pub(super) const INTEGER: u32 = 1 << 5;
const RATIO: u32 = 1 << 6;
const FLOAT: u32 = 1 << 7;
const SYMBOL: u32 = 1 << 8;
const STRING: u32 = 1 << 9;
const VECTOR: u32 = 1 << 10;
pub(super) const OTHER: u32 = 1 << 11;
/// One of [`Types::procedures`].
pub(super) const KNOWN: u32 = 1 << 12;
/// Any procedure that has escaped.
pub(super) const UNKNOWN: u32 = 1 << 13;
/// The first record type of the portable library. The others follow it.
pub(super) const RECORD: u32 = 1 << 14;
/// All but the record types.
pub(super) const ANY: u32 = (RECORD - 1) & !KNOWN;
pub(super) const TEXT: u32 = SYMBOL | STRING;
const NUMBER: u32 = INTEGER | RATIO | FLOAT;

/// The types of a value. With none, there is no value: its code fails or never runs.
#[derive(Clone, PartialEq)]
pub(super) struct Types {
    pub own: u32,
    /// The types of its items, if it is a [`LIST`].
    pub items: u32,
    /// The least and the greatest integer that it or an item can be. The ends of `i64` stand for no bound.
    range: (i64, i64),
    /// The numbers of the procedures that it can be.
    pub procedures: Vec<usize>,
}

impl Default for Types {
    fn default() -> Types {
        Types { own: 0, items: 0, range: (i64::MAX, i64::MIN), procedures: Vec::new() }
    }
}

impl Types {
    /// Any value of these types. A list among them is counted as a pair.
    pub fn of(own: u32) -> Types {
        let own = if own & LIST == 0 { own } else { own & !LIST | PAIR };
        let range = if own & INTEGER == 0 { Types::default().range } else { (i64::MIN, i64::MAX) };
        Types { own, range, ..Types::default() }
    }

    pub fn of_constant(datum: &Syntax) -> Types {
        Types::of(match &datum.kind {
            Kind::Number(Number::Int(n)) if n.unsigned_abs() < i64::MAX as u64 => {
                return Types { range: (*n, *n), ..Types::of(INTEGER) };
            }
            Kind::Number(n) if !n.is_exact() => FLOAT,
            Kind::Number(n) if n.is_integer() => INTEGER,
            Kind::Number(_) => RATIO,
            Kind::Bool(true) => TRUE,
            Kind::Bool(false) => FALSE,
            Kind::Ident(_) => SYMBOL,
            Kind::String(_) => STRING,
            Kind::List(items) if items.is_empty() => NULL,
            Kind::List(items) if datum.depth == 1 => {
                return Types::join(items.iter().map(Types::of_constant)).listed();
            }
            Kind::List(_) | Kind::Dotted(_) => PAIR,
            Kind::Vector(_) => VECTOR,
            Kind::Label(..) | Kind::Reference(_) => ANY,
            _ => OTHER,
        })
    }

    pub fn with(mut self, other: &Types) -> Types {
        self.own |= other.own;
        self.items |= other.items;
        self.range = (self.range.0.min(other.range.0), self.range.1.max(other.range.1));
        for procedure in &other.procedures {
            if !self.procedures.contains(procedure) {
                self.procedures.push(*procedure);
            }
        }
        self
    }

    pub fn join(all: impl IntoIterator<Item = Types>) -> Types {
        all.into_iter().fold(Types::default(), |so_far, own| so_far.with(&own))
    }

    /// A list of one or more of these. Any procedure among them must have escaped.
    pub fn listed(&self) -> Types {
        let items = if self.own & KNOWN == 0 { self.own } else { self.own & !KNOWN | UNKNOWN };
        Types {
            own: if items == 0 { 0 } else { LIST },
            items,
            range: self.range,
            procedures: Vec::new(),
        }
    }

    /// An item of it, if it is a [`LIST`].
    pub fn item(&self) -> Types {
        Types { range: self.range, ..Types::of(self.items) }
    }

    /// The same, with only some of its types.
    pub fn only(&self, mask: u32) -> Types {
        let procedures = if mask & KNOWN == 0 { Vec::new() } else { self.procedures.clone() };
        Types { own: self.own & mask, procedures, ..*self }
    }

    pub fn may_be(&self, mask: u32) -> bool {
        self.own & mask != 0
    }

    /// Whether it has a value, and no type but these.
    pub fn is(&self, mask: u32) -> bool {
        self.own != 0 && !self.may_be(!mask)
    }

    /// The answer to a test that the `sure` types pass, and that the `maybe` ones can pass.
    pub fn tested(&self, sure: u32, maybe: u32) -> Types {
        answer(self.may_be(sure | maybe), self.may_be(!sure))
    }
}

fn answer(may_pass: bool, may_fail: bool) -> Types {
    Types::of(u32::from(may_pass) * TRUE + u32::from(may_fail) * FALSE)
}

/// A comparison of integers, by their ranges.
fn compared(name: &str, operands: &[Types]) -> Types {
    let pair = |pair: &[Types]| {
        let (a, b) = (pair[0].range, pair[1].range);
        let ((a_low, a_high), (b_low, b_high)) =
            if name.starts_with('>') { (b, a) } else { (a, b) };
        match name {
            "=" => (a_low <= b_high && b_low <= a_high, a_low != a_high || a != b),
            "<" | ">" => (a_low < b_high, a_high >= b_low),
            _ => (a_low <= b_high, a_high > b_low),
        }
    };
    let pairs = || operands.windows(2).map(pair);
    answer(pairs().all(|(may_pass, _)| may_pass), pairs().any(|(_, may_fail)| may_fail))
}

/// For a test of a value's type, the types that are sure to pass it and those that may.
pub(super) fn passing(name: &str) -> Option<(u32, u32)> {
    Some(match name {
        "not" => (FALSE, 0),
        "boolean?" => (FALSE | TRUE, 0),
        "null?" => (NULL, 0),
        "pair?" => (LIST | PAIR, 0),
        "list?" => (NULL | LIST, PAIR),
        "number?" => (NUMBER, 0),
        "rational?" => (INTEGER | RATIO, FLOAT),
        "integer?" => (INTEGER, FLOAT),
        "exact-integer?" => (INTEGER, 0),
        "exact?" => (INTEGER | RATIO, 0),
        "inexact?" => (FLOAT, 0),
        "symbol?" => (SYMBOL, 0),
        "string?" => (STRING, 0),
        "vector?" => (VECTOR, 0),
        "bytevector?" => (0, OTHER),
        "procedure?" => (KNOWN | UNKNOWN, 0),
        _ => return None,
    })
}

/// What an R7RS procedure gives, if it is one that neither keeps nor calls its operands, and that is known here.
pub(super) fn result_of(name: &str, operands: &[Types]) -> Option<Types> {
    let all = operands.iter().fold(0, |all, own| all | own.own);
    let (float, integers) = (all & FLOAT, all == INTEGER);
    if let Some((sure, maybe)) = passing(name) {
        return Some(operands.first()?.tested(sure, maybe));
    }
    let like = |own: u32| own | if own & (LIST | PAIR) == 0 { 0 } else { LIST | PAIR };
    Some(Types::of(match (name, operands) {
        ("eq?" | "eqv?" | "equal?", [a, b]) => {
            return Some(answer(like(a.own) & b.own != 0 || all & (KNOWN | UNKNOWN) != 0, true));
        }
        ("=" | "<" | ">" | "<=" | ">=", _) if integers => return Some(compared(name, operands)),
        ("exact" | "floor" | "ceiling" | "round" | "truncate", [only]) if integers => {
            return Some(only.clone());
        }
        ("=" | "<" | ">" | "<=" | ">=", _) => FALSE | TRUE,
        ("exact", _) => INTEGER | RATIO,
        ("floor" | "ceiling" | "round" | "truncate" | "quotient" | "modulo" | "remainder", _) => {
            INTEGER | float
        }
        ("+" | "-" | "*" | "abs" | "min" | "max" | "square", _) => INTEGER | all & NUMBER,
        ("/", _) => INTEGER | RATIO | float,
        ("expt", [_, power]) if power.is(INTEGER) => INTEGER | RATIO | float,
        ("expt" | "inexact" | "sqrt" | "exp" | "log" | "current-second", _) => NUMBER,
        ("length" | "vector-length" | "string-length" | "current-jiffy", _) => INTEGER,
        ("string" | "substring" | "string-append" | "string-copy", _) => STRING,
        _ if name.ends_with("->string") => STRING,
        ("string->symbol", _) => SYMBOL,
        _ if name.ends_with('?') => FALSE | TRUE,
        _ => return None,
    }))
}
