//! Many totals of one roll, as an array.

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::text::{excerpt, grouped};
use crate::engine::Engine;
use crate::roll::Roll;
use crate::scheme::value::Value;

/// The totals of `totals`. True is 1 and false is 0.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Totals {
    /// None of them has a fraction.
    Whole(Vec<i64>),
    /// Each is the nearest float.
    Real(Vec<f64>),
}

impl Totals {
    #[inline]
    pub(super) fn roll(engine: &mut Engine, roll: &Roll, times: usize) -> Result<Totals> {
        let most = engine.limits().memory_bytes() / size_of::<i64>();
        if times > most {
            let most = grouped(most as u64);
            return Err(Error::limit(format!("the limit on memory has room for {most} totals"))
                .with_hint("ask for fewer at a time"));
        }
        let mut totals = Totals::Whole(Vec::with_capacity(times));
        engine.totals(roll, times, |total| match (&mut totals, total.as_i64()) {
            (Totals::Whole(all), Some(n)) => {
                all.push(n);
                Ok(())
            }
            _ => totals.add(&total),
        })?;
        Ok(totals)
    }

    fn add(&mut self, total: &Value) -> Result<()> {
        let fits = total.as_i64().is_some() || !total.is_integer();
        match (&mut *self, total.as_bool(), total.as_f64().filter(|_| fits)) {
            (Totals::Whole(all), Some(truth), _) => all.push(truth.into()),
            (Totals::Real(all), Some(truth), _) => all.push(truth.into()),
            (Totals::Real(all), _, Some(real)) => all.push(real),
            (Totals::Whole(all), _, Some(real)) => {
                *self = Totals::Real(all.iter().map(|&n| n as f64).chain([real]).collect());
            }
            _ => {
                let message = format!("an array of numbers cannot hold {}", excerpt(&total.text()));
                return Err(Error::value(message)
                    .with_hint("ask for one field, or for the rolls and not their totals"));
            }
        }
        Ok(())
    }
}
