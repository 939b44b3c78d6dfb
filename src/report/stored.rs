//! A report as text that can be kept, and shown again without the engine that made it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::chance::Chance;
use super::contest::Contest;
use super::distribution::{Basis, Distribution};
use super::page::Report;
use super::sweep::Sweep;
use crate::base::error::Result;
use crate::engine::{Engine, Failure, Output};
use crate::odds::{Estimate, Odds};
use crate::scheme::value::Value;
use crate::stored::{self, StoredError, StoredValue, natural};

const VERSION: u32 = 1;
const WHAT: &str = "a saved report";

/// A float as its bits, since JSON may round one.
type Bits = u64;
type StoredChance = (Bits, Option<String>, Option<(Bits, Bits)>);

#[derive(Serialize, Deserialize)]
struct StoredReport {
    version: u32,
    all: Vec<StoredDistribution>,
    sweeps: Vec<(String, Vec<StoredValue>)>,
    contests: Vec<(usize, usize, StoredChance, StoredChance, Bits)>,
    has_outputs: bool,
    warnings: Vec<StoredError>,
}

#[derive(Serialize, Deserialize)]
struct StoredDistribution {
    name: Option<String>,
    expr: String,
    subject: String,
    is_lenient: bool,
    warnings: Vec<StoredError>,
    vars: Vec<(String, StoredValue)>,
    slot: usize,
    is_rival: bool,
    basis: StoredBasis,
    field: Option<String>,
    conditions: Vec<String>,
    orders: Vec<Vec<String>>,
    failures: Vec<(StoredError, Option<Vec<i64>>)>,
    rows: Option<Vec<(Vec<StoredValue>, String)>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredBasis {
    /// With weights in hexadecimal.
    Exact {
        outcomes: Vec<(StoredValue, String)>,
        errors: BTreeMap<String, String>,
        total: String,
        is_rounded: bool,
    },
    Sampled {
        outcomes: Vec<(StoredValue, u64)>,
        errors: BTreeMap<String, u64>,
        shift: u32,
        moments: (Option<Bits>, Option<Bits>),
        interrupted: bool,
    },
}

fn store<'a, T: 'a, S: From<&'a T>>(all: impl IntoIterator<Item = &'a T>) -> Vec<S> {
    all.into_iter().map(S::from).collect()
}

fn values(all: &[StoredValue]) -> Result<Vec<Value>> {
    all.iter().map(StoredValue::value).collect()
}

fn store_chance(Chance { p, fraction, interval }: &Chance) -> StoredChance {
    (p.to_bits(), fraction.clone(), interval.map(|(low, high)| (low.to_bits(), high.to_bits())))
}

fn chance((p, fraction, interval): StoredChance) -> Chance {
    let interval = interval.map(|(low, high)| (f64::from_bits(low), f64::from_bits(high)));
    Chance { p: f64::from_bits(p), fraction, interval }
}

impl From<&Basis> for StoredBasis {
    fn from(basis: &Basis) -> StoredBasis {
        match basis {
            Basis::Exact(Odds { outcomes, errors, total, is_rounded, .. }) => StoredBasis::Exact {
                outcomes: outcomes.iter().map(|(own, n)| (own.into(), format!("{n:x}"))).collect(),
                errors: errors.iter().map(|(own, n)| (own.clone(), format!("{n:x}"))).collect(),
                total: format!("{total:x}"),
                is_rounded: *is_rounded,
            },
            Basis::Sampled { estimate, interrupted } => StoredBasis::Sampled {
                outcomes: estimate.outcomes.iter().map(|(own, n)| (own.into(), *n)).collect(),
                errors: estimate.errors.clone(),
                shift: estimate.shift,
                moments: (
                    estimate.moments.0.map(f64::to_bits),
                    estimate.moments.1.map(f64::to_bits),
                ),
                interrupted: *interrupted,
            },
        }
    }
}

impl StoredBasis {
    fn basis(self) -> Result<Basis> {
        Ok(match self {
            StoredBasis::Exact { outcomes, errors, total, is_rounded } => {
                let outcomes = outcomes.iter().map(|(own, n)| Ok((own.value()?, natural(n)?)));
                let errors = errors.into_iter().map(|(own, n)| Ok((own, natural(&n)?)));
                Basis::Exact(Odds {
                    outcomes: outcomes.collect::<Result<_>>()?,
                    errors: errors.collect::<Result<_>>()?,
                    raised: Vec::new(),
                    total: natural(&total)?,
                    is_rounded,
                    cost: (0, 0),
                })
            }
            StoredBasis::Sampled { outcomes, errors, shift, moments, interrupted } => {
                let outcomes = outcomes.iter().map(|(own, n)| Ok((own.value()?, *n)));
                let estimate = Estimate {
                    outcomes: outcomes.collect::<Result<_>>()?,
                    errors,
                    starts: Default::default(),
                    shift,
                    moments: (moments.0.map(f64::from_bits), moments.1.map(f64::from_bits)),
                };
                Basis::Sampled { estimate, interrupted }
            }
        })
    }
}

impl From<&Distribution> for StoredDistribution {
    fn from(one: &Distribution) -> StoredDistribution {
        let row = |(place, text): &(Vec<Value>, String)| (store(place), text.clone());
        StoredDistribution {
            name: one.named.name.clone(),
            expr: one.named.text.clone(),
            subject: one.subject.clone(),
            is_lenient: one.roll().is_lenient(),
            warnings: store(one.roll().warnings()),
            vars: one.vars.iter().map(|(name, value)| (name.clone(), value.into())).collect(),
            slot: one.slot,
            is_rival: one.is_rival,
            basis: (&one.basis).into(),
            field: one.field.clone(),
            conditions: one.conditions.clone(),
            orders: one.orders.iter().map(|words| words.iter().cloned().collect()).collect(),
            failures: one
                .failures
                .iter()
                .map(|own| ((&own.error).into(), own.draws.clone()))
                .collect(),
            rows: one.rows.as_ref().map(|rows| rows.iter().map(row).collect()),
        }
    }
}

impl StoredDistribution {
    /// Its roll is only a stand-in, which has the warnings of the real one.
    fn distribution(self, engine: &mut Engine) -> Result<Distribution> {
        engine.set_lenient(self.is_lenient);
        let warnings = self.warnings.iter().map(StoredError::error).collect();
        let roll = engine.compile("0")?.standing_in(warnings);
        let vars = self.vars.into_iter().map(|(name, value)| Ok((name, value.value()?)));
        let row = |(place, text): (Vec<StoredValue>, String)| Ok((values(&place)?, text));
        let failure = |(error, draws): (StoredError, _)| Failure { error: error.error(), draws };
        Ok(Distribution {
            named: Output { name: self.name, text: self.expr, roll },
            vars: vars.collect::<Result<_>>()?,
            slot: self.slot,
            is_rival: self.is_rival,
            basis: self.basis.basis()?,
            field: self.field,
            conditions: self.conditions,
            subject: self.subject,
            orders: self
                .orders
                .into_iter()
                .map(|own| Arc::new(own.into_iter().collect()))
                .collect(),
            failures: self.failures.into_iter().map(failure).collect(),
            rows: self
                .rows
                .map(|rows| rows.into_iter().map(row).collect::<Result<_>>())
                .transpose()?,
        })
    }
}

impl Report {
    pub(crate) fn save(&self) -> String {
        let contest = |Contest { first, second, wins, loses, ties }: &Contest| {
            (*first, *second, store_chance(wins), store_chance(loses), ties.to_bits())
        };
        stored::write(&StoredReport {
            version: VERSION,
            all: store(&self.all),
            sweeps: self.sweeps.iter().map(|own| (own.name.clone(), store(&own.values))).collect(),
            contests: self.contests.iter().map(contest).collect(),
            has_outputs: self.has_outputs,
            warnings: store(&self.warnings),
        })
    }

    /// Reads what [`save`](Report::save) wrote. Like any pickle, that must come from someone who is trusted.
    pub(crate) fn restore(text: &str) -> Result<Report> {
        let (own, mut engine) =
            (stored::parse::<StoredReport>(text, WHAT, VERSION)?, Engine::new());
        let sweep = |(name, all): (String, Vec<_>)| Ok(Sweep { name, values: values(&all)? });
        let contest = |(first, second, wins, loses, ties)| {
            let (wins, loses, ties) = (chance(wins), chance(loses), f64::from_bits(ties));
            Contest { first, second, wins, loses, ties }
        };
        Ok(Report {
            all: own
                .all
                .into_iter()
                .map(|one| one.distribution(&mut engine))
                .collect::<Result<_>>()?,
            contests: own.contests.into_iter().map(contest).collect(),
            has_outputs: own.has_outputs,
            warnings: own.warnings.iter().map(StoredError::error).collect(),
            ..Report::new(own.sweeps.into_iter().map(sweep).collect::<Result<_>>()?)
        })
    }
}
