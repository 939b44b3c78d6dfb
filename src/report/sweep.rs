//! A variable, and the values that it takes in turn.

use std::str::FromStr;

use crate::base::error::{Error, Result};
use crate::base::text::{excerpt, grouped};
use crate::scheme::value::Value;

/// The most points in one sweep, or in the grid of several.
const POINTS: usize = 10_000;

/// A variable, and the values that it takes in turn.
///
/// As text it is `ac=10..25`, `ac=10..30:5` with a step, or a list of those and of single values: `n=1,2,4`.
/// Between two whole numbers, a dash or `to` is as good as the dots.
#[derive(Clone, Debug)]
pub struct Sweep {
    pub(super) name: String,
    pub(super) values: Vec<Value>,
}

fn too_many() -> Error {
    Error::limit(format!("over the limit of {} points in a sweep", grouped(POINTS as u64)))
}

impl Sweep {
    /// A sweep over these values, of which there must be from 1 to 10,000. A string is dice text.
    pub fn new(name: &str, values: impl IntoIterator<Item = impl Into<Value>>) -> Result<Sweep> {
        let values: Vec<Value> = values.into_iter().take(POINTS + 1).map(Into::into).collect();
        match values.len() {
            0 => Err(Error::value(format!("the sweep of `{}` has no values", excerpt(name)))),
            1..=POINTS => Ok(Sweep { name: name.to_owned(), values }),
            _ => Err(too_many()),
        }
    }

    /// Every combination of values, with the last sweep changing fastest.
    pub(super) fn points(sweeps: &[Sweep]) -> Result<Vec<Vec<(String, Value)>>> {
        let mut points = vec![Vec::new()];
        for (at, Sweep { name, values }) in sweeps.iter().enumerate() {
            if sweeps[..at].iter().any(|earlier| earlier.name == *name) {
                return Err(Error::value(format!("`{}` is swept twice", excerpt(name))));
            }
            if points.len() * values.len() > POINTS {
                return Err(too_many());
            }
            let extended = |point: Vec<(String, Value)>| {
                values
                    .iter()
                    .map(move |value| [&point[..], &[(name.clone(), value.clone())]].concat())
            };
            points = points.into_iter().flat_map(extended).collect();
        }
        Ok(points)
    }
}

/// The whole numbers of `10..25` or `30..10:5`, both ends included, and one too many at most.
fn range(text: &str) -> Option<Vec<Value>> {
    let split = |mark: &str| {
        let at = text.match_indices(mark).find(|(at, _)| *at > 0)?.0;
        Some((&text[..at], &text[at + mark.len()..]))
    };
    let (first, rest) = ["...", "..", "…", "to", "–", "—", "-"].into_iter().find_map(split)?;
    let (last, step) = rest.split_once(':').unwrap_or((rest, "1"));
    let [first, last] = [first, last.trim_start_matches('=')].map(|end| end.trim().parse::<i64>());
    let (first, last) = (first.ok()?, last.ok()?);
    let step = step.trim().parse::<usize>().ok().filter(|&step| step > 0)?;
    let values: Box<dyn Iterator<Item = i64>> = match first <= last {
        true => Box::new((first..=last).step_by(step)),
        false => Box::new((last..=first).rev().step_by(step)),
    };
    Some(values.take(POINTS + 1).map(Value::from).collect())
}

fn malformed(text: &str) -> Error {
    Error::value(format!("`{}` is not a sweep", excerpt(text)))
        .with_hint("give a name and its values, such as ac=10..25, ac=10..30:5 or n=1,2,4")
}

impl FromStr for Sweep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Sweep> {
        let named = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
        named.ok_or_else(|| malformed(text)).and_then(|(name, list)| Sweep::parse(name, list))
    }
}

impl Sweep {
    pub(crate) fn parse(name: &str, list: &str) -> Result<Sweep> {
        let malformed = || malformed(&format!("{name}={list}"));
        let (mut values, mut depth) = (Vec::new(), 0);
        // Dice text has commas of its own, inside brackets.
        let parts = list.split(|c| {
            depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
            c == ',' && depth == 0
        });
        for part in parts.map(str::trim) {
            match range(part) {
                _ if values.len() > POINTS => break,
                Some(range) => values.extend(range),
                None if part.is_empty() || part.contains("..") => return Err(malformed()),
                None => values.push(Value::number(part).unwrap_or_else(|_| part.into())),
            }
        }
        Sweep::new(name.trim(), values)
    }
}
