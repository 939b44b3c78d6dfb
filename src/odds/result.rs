//! Exact odds as the host sees them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::exact::{Budget, EPSILON, ratio};
use super::moments::moments;
use crate::base::error::{Error, Result};
use crate::base::limits::Interrupt;
use crate::base::text::excerpt;
use crate::dice::distribution::Distribution;
use crate::scheme::value::Value;

/// How far [`Engine::odds`](crate::Engine::odds) may go.
/// The engine's own limits still hold too, for each way that the dice can fall.
#[derive(Clone, Copy, Debug)]
pub struct OddsOptions {
    epsilon: f64,
    steps: u64,
    memory: u64,
    /// The steps and the bytes that the earlier rolls of one question have taken.
    used: (u64, usize),
}

impl Default for OddsOptions {
    fn default() -> OddsOptions {
        OddsOptions { epsilon: EPSILON, steps: 100_000_000, memory: 512 << 20, used: (0, 0) }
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

    pub(crate) fn epsilon(&self) -> Result<f64> {
        if (1e-250..1.0).contains(&self.epsilon) {
            Ok(self.epsilon)
        } else {
            Err(Error::value("epsilon must be at least 1e-250, and less than 1"))
        }
    }

    /// These options for a roll that shares its budget with work that has taken so many more steps and bytes.
    #[cfg(feature = "report")]
    pub(crate) fn after(self, steps: u64, bytes: usize) -> OddsOptions {
        OddsOptions {
            used: (self.used.0.saturating_add(steps), self.used.1.saturating_add(bytes)),
            ..self
        }
    }

    /// Whether the work that it shares its budget with has taken most of that.
    #[cfg(feature = "report")]
    pub(crate) fn is_mostly_used(&self) -> bool {
        self.used.0 > self.steps / 2 || self.used.1 as u64 > self.memory / 2
    }

    #[cfg(feature = "serde")]
    pub(crate) fn steps(&self) -> u64 {
        self.steps
    }

    #[cfg(feature = "serde")]
    pub(crate) fn memory(&self) -> u64 {
        self.memory
    }

    pub(crate) fn budget(&self, interrupt: Interrupt) -> Result<Budget> {
        let mut budget = Budget::new(self.steps, self.memory, interrupt);
        budget.spend(usize::try_from(self.used.0).unwrap_or(usize::MAX))?;
        budget.hold_to_the_end(self.used.1).map(|()| budget)
    }
}

/// A chance. `Display` gives it as a fraction in lowest terms, or as a float if its odds [are rounded](Odds::is_rounded).
#[derive(Clone, Debug)]
pub struct Probability<'a> {
    weight: Cow<'a, UBig>,
    total: Cow<'a, UBig>,
    pub(crate) is_rounded: bool,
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
        if self.is_rounded {
            return f.pad(&format!("{:?}", self.to_f64()));
        }
        let fraction = RBig::from_parts(UBig::clone(&self.weight).into(), UBig::clone(&self.total));
        f.pad(&fraction.to_string())
    }
}

pub(super) fn lacks_field(name: &str) -> String {
    format!("the result has no field `{}`", excerpt(name))
}

/// The exact distribution of a roll. Its outcomes, its errors and what is unresolved add up to 1.
#[derive(Clone, Debug)]
pub struct Odds {
    pub(crate) outcomes: Vec<(Value, UBig)>,
    pub(crate) errors: BTreeMap<String, UBig>,
    /// Errors as the solver met them, each with its place.
    pub(crate) raised: Vec<Error>,
    pub(crate) total: UBig,
    pub(crate) is_rounded: bool,
    /// The steps that solving it took, and the bytes that it holds.
    pub(crate) cost: (u64, usize),
}

impl Odds {
    pub(crate) fn new(odds: Distribution, raised: Vec<Error>, steps: u64) -> Odds {
        let cost = (steps, odds.size() + 512 * raised.len());
        let Distribution { mut outcomes, errors, total, is_rounded } = odds;
        outcomes.shrink_to_fit();
        Odds { outcomes, errors, raised, total, is_rounded, cost }
    }

    /// The odds of one [field](Value::field) of its results. A result that lacks the field counts as an error.
    pub fn field(&self, name: &str) -> Odds {
        let (mut parts, mut errors) = (Vec::new(), self.errors.clone());
        for (result, weight) in &self.outcomes {
            match result.field(name) {
                Some(part) => parts.push((part, weight.clone())),
                None => *errors.entry(lacks_field(name)).or_default() += weight,
            }
        }
        let odds = Distribution::new(parts, errors, self.total.clone());
        Odds::new(Distribution { is_rounded: self.is_rounded, ..odds }, Vec::new(), self.cost.0)
    }

    /// The odds among the results that pass a test, unless none does. All that is unresolved might pass it too, and stays so.
    pub fn given(&self, test: impl Fn(&Value) -> bool) -> Option<Odds> {
        let (passed, failed): (Vec<_>, Vec<_>) =
            self.outcomes.iter().partition(|(result, _)| test(result));
        let ruled_out: UBig =
            failed.iter().map(|(_, weight)| weight).chain(self.errors.values()).sum();
        if passed.is_empty() {
            return None;
        }
        let passed = passed.into_iter().cloned().collect();
        let odds = Distribution::new(passed, BTreeMap::new(), &self.total - ruled_out);
        Some(Odds::new(
            Distribution { is_rounded: self.is_rounded, ..odds },
            Vec::new(),
            self.cost.0,
        ))
    }

    #[cfg_attr(not(feature = "report"), expect(dead_code))]
    pub(crate) fn raised(&self) -> &[Error] {
        &self.raised
    }

    #[cfg_attr(not(feature = "report"), expect(dead_code))]
    pub(crate) fn cost(&self) -> (u64, usize) {
        self.cost
    }

    /// The size in words of its largest weights.
    #[cfg(feature = "report")]
    pub(crate) fn words(&self) -> usize {
        super::exact::words(&self.total)
    }

    /// Whether its weights are not exact. The arithmetic of AnyDice programs rounds very large
    /// ones, each time by less than a part in 10¹² of any chance that a float can hold.
    pub fn is_rounded(&self) -> bool {
        self.is_rounded
    }

    fn share<'a>(&'a self, weight: Cow<'a, UBig>) -> Probability<'a> {
        Probability { weight, total: Cow::Borrowed(&self.total), is_rounded: self.is_rounded }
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

    /// The mean of the results, if there are any, all are numbers and a float can hold it. If some
    /// chance is unresolved it is rounded to 10 digits, since no more are known.
    pub fn mean(&self) -> Option<f64> {
        let resolved = Some(self.resolved()).filter(|sum| !sum.is_zero())?;
        let weighted =
            |(value, weight): &(Value, UBig)| Some(value.as_number()?.to_integer()? * weight);
        let mean = match self.outcomes.iter().map(weighted).sum::<Option<dashu_int::IBig>>() {
            Some(sum) => Some(RBig::from_parts(sum, resolved).to_f64().value())
                .filter(|mean| mean.is_finite())?,
            None => self.moments().0?,
        };
        let rounded = (self.unresolved() > 0.0).then(|| format!("{mean:.9e}").parse().ok());
        rounded.flatten().or(Some(mean))
    }

    fn moments(&self) -> (Option<f64>, Option<f64>) {
        let resolved = self.resolved();
        let share =
            |(value, weight): &(Value, UBig)| Some((value.as_number()?, ratio(weight, &resolved)));
        moments(&self.outcomes.iter().map(share).collect::<Option<Vec<_>>>().unwrap_or_default())
    }

    /// The standard deviation of the results, on the same terms as their mean.
    pub fn deviation(&self) -> Option<f64> {
        let resolved = self.resolved();
        let about = |mean: f64| {
            let square = |(value, weight): &(Value, UBig)| {
                Some((value.as_f64()? - mean).powi(2) * ratio(weight, &resolved))
            };
            self.outcomes.iter().map(square).sum::<Option<f64>>().map(f64::sqrt)
        };
        // Floats hold the differences from a modest mean well enough.
        let plain = self.mean().filter(|mean| mean.abs() < 1e9).and_then(about);
        plain.filter(|plain| plain.is_finite()).or_else(|| self.moments().1)
    }

    /// The least result that at least half of the results are no greater than.
    pub fn median(&self) -> Option<&Value> {
        self.quantile(0.5)
    }

    /// The least result that at least this share of the results are no greater than. The share, from 0 to 1, is taken to 15 decimals.
    pub fn quantile(&self, share: f64) -> Option<&Value> {
        const UNIT: u64 = 1_000_000_000_000_000;
        let share = (0.0..=1.0).contains(&share).then(|| (share * UNIT as f64).round() as u64)?;
        let (wanted, mut so_far) = (self.resolved() * share, UBig::ZERO);
        let reached = |(_, weight): &&(Value, UBig)| {
            so_far += weight * UNIT;
            so_far >= wanted
        };
        self.outcomes.iter().find(reached).map(|(value, _)| value)
    }

    /// The chance of a result that passes a test.
    pub fn chance(&self, test: impl Fn(&Value) -> bool) -> Probability<'_> {
        self.share(Cow::Owned(
            self.outcomes.iter().filter(|(value, _)| test(value)).map(|(_, weight)| weight).sum(),
        ))
    }

    /// The chance that this roll gives a greater number than another, which is rolled independently.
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
        Probability {
            weight: Cow::Owned(wins),
            total: Cow::Owned(&self.total * &other.total),
            is_rounded: self.is_rounded || other.is_rounded,
        }
    }
}
