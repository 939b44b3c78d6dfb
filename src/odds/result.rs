//! Exact odds as the host sees them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::budget::Budget;
use super::graph::End;
use super::weights::{Weights, ratio};
use crate::error::{Error, Result};
use crate::limits::Interrupt;
use crate::value::Value;

/// How far [`Engine::odds`](crate::Engine::odds) may go. This budget is apart from the engine's limits, which still hold for each branch.
#[derive(Clone, Copy, Debug)]
pub struct OddsOptions {
    epsilon: f64,
    steps: u64,
    memory: u64,
}

impl Default for OddsOptions {
    fn default() -> OddsOptions {
        OddsOptions { epsilon: 1e-12, steps: 100_000_000, memory: 512 << 20 }
    }
}

impl OddsOptions {
    /// Follows what has no end until less than this chance is left: 1e-12 by default.
    #[must_use]
    pub fn with_epsilon(self, epsilon: f64) -> OddsOptions {
        OddsOptions { epsilon, ..self }
    }

    /// The steps that solving may take: 100 million by default.
    #[must_use]
    pub fn with_steps(self, steps: u64) -> OddsOptions {
        OddsOptions { steps, ..self }
    }

    /// The bytes that solving may hold: 512 MiB by default.
    #[must_use]
    pub fn with_memory(self, bytes: u64) -> OddsOptions {
        OddsOptions { memory: bytes, ..self }
    }

    pub(super) fn epsilon(&self) -> Result<f64> {
        if (1e-250..1.0).contains(&self.epsilon) {
            Ok(self.epsilon)
        } else {
            Err(Error::value("epsilon must be at least 1e-250, and less than 1"))
        }
    }

    pub(super) fn budget(&self, interrupt: Interrupt) -> Budget {
        Budget {
            steps: self.steps.min(1 << 60),
            memory: self.memory.min(1 << 40),
            spent: 0,
            held: 0,
            interrupt,
        }
    }
}

/// An exact chance. `Display` gives it as a fraction in lowest terms.
#[derive(Clone, Debug)]
pub struct Probability<'a> {
    weight: Cow<'a, UBig>,
    total: Cow<'a, UBig>,
}

impl Probability<'_> {
    /// The chance as a float.
    pub fn to_f64(&self) -> f64 {
        ratio(&self.weight, &self.total)
    }

    /// The numerator over [`Odds::denominator`] in decimal; from [`Odds::beats`], over the product of both.
    pub fn weight(&self) -> String {
        self.weight.to_string()
    }
}

impl fmt::Display for Probability<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(
            &RBig::from_parts(UBig::clone(&self.weight).into(), UBig::clone(&self.total))
                .to_string(),
        )
    }
}

/// The exact distribution of a roll. Its outcomes, its errors and what is unresolved add up to 1.
#[derive(Clone, Debug)]
pub struct Odds {
    outcomes: Vec<(Value, UBig)>,
    errors: BTreeMap<String, UBig>,
    total: UBig,
}

impl Odds {
    pub(super) fn new(ends: Weights<End>) -> Odds {
        let (mut outcomes, mut errors) =
            (Vec::with_capacity(ends.items.len()), BTreeMap::<String, UBig>::new());
        for (end, weight) in ends.items {
            match end {
                End::Value(value) => outcomes.push((value, weight)),
                End::Failure(message) => *errors.entry(message.to_string()).or_default() += weight,
                End::Return(_) => {}
            }
        }
        outcomes.sort_by(|a, b| a.0.cmp(&b.0));
        Odds { outcomes, errors, total: ends.total }
    }

    fn share<'a>(&'a self, weight: Cow<'a, UBig>) -> Probability<'a> {
        Probability { weight, total: Cow::Borrowed(&self.total) }
    }

    /// Each possible result and its chance, ascending.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Value, Probability<'_>)> {
        self.outcomes.iter().map(|(value, weight)| (value, self.share(Cow::Borrowed(weight))))
    }

    /// The message of each error that the roll can raise, and its chance.
    pub fn errors(&self) -> impl Iterator<Item = (&str, Probability<'_>)> {
        self.errors.iter().map(|(message, weight)| (&**message, self.share(Cow::Borrowed(weight))))
    }

    /// What all the weights are over, in decimal.
    pub fn denominator(&self) -> String {
        self.total.to_string()
    }

    fn resolved(&self) -> UBig {
        self.outcomes.iter().map(|(_, weight)| weight).sum()
    }

    /// The chance that was left unfollowed, because the roll can go on for ever.
    pub fn unresolved(&self) -> f64 {
        ratio(&(&self.total - self.resolved() - self.errors.values().sum::<UBig>()), &self.total)
    }

    /// The mean of the results, if there are any and all are numbers. If some
    /// chance is unresolved it is rounded to 10 digits, since no more are known.
    pub fn mean(&self) -> Option<f64> {
        let resolved = Some(self.resolved()).filter(|sum| !sum.is_zero())?;
        let whole = self
            .outcomes
            .iter()
            .map(|(value, weight)| Some(value.as_number()?.to_integer()? * weight))
            .sum::<Option<dashu_int::IBig>>();
        let mean = match whole {
            Some(sum) => RBig::from_parts(sum, resolved).to_f64().value(),
            None => self.expect(|n| n)?,
        };
        Some(if self.unresolved() > 0.0 {
            format!("{mean:.9e}").parse().unwrap_or(mean)
        } else {
            mean
        })
    }

    fn expect(&self, of: impl Fn(f64) -> f64) -> Option<f64> {
        let resolved = self.resolved();
        self.outcomes
            .iter()
            .map(|(value, weight)| Some(of(value.as_f64()?) * ratio(weight, &resolved)))
            .sum()
    }

    /// The standard deviation of the results, if they have a mean.
    pub fn deviation(&self) -> Option<f64> {
        let mean = self.mean()?;
        self.expect(|n| (n - mean).powi(2)).map(f64::sqrt)
    }

    /// The least result that at least half of the results are no greater than.
    pub fn median(&self) -> Option<&Value> {
        let (resolved, mut so_far) = (self.resolved(), UBig::ZERO);
        let reached = |(_, weight): &&(Value, UBig)| {
            so_far += weight * 2u8;
            so_far >= resolved
        };
        self.outcomes.iter().find(reached).map(|(value, _)| value)
    }

    /// The chance of a result that passes a test.
    pub fn chance(&self, test: impl Fn(&Value) -> bool) -> Probability<'_> {
        self.share(Cow::Owned(
            self.outcomes.iter().filter(|(value, _)| test(value)).map(|(_, weight)| weight).sum(),
        ))
    }

    /// The chance that this roll gives a greater number than another, rolled apart from it.
    pub fn beats(&self, other: &Odds) -> Probability<'_> {
        let (mut theirs, mut lower, mut wins) =
            (other.outcomes.iter().peekable(), UBig::ZERO, UBig::ZERO);
        for (ours, weight) in
            self.outcomes.iter().filter_map(|(value, weight)| Some((value.as_number()?, weight)))
        {
            while let Some((_, weight)) = theirs.next_if(|(value, _)| {
                value.as_number().and_then(|n| n.compare(&ours)).is_some_and(|order| order.is_lt())
            }) {
                lower += weight;
            }
            if ours.sign().is_some() {
                wins += weight * &lower;
            }
        }
        Probability { weight: Cow::Owned(wins), total: Cow::Owned(&self.total * &other.total) }
    }
}
