//! The chance of an event, solved or sampled.

use super::figures::precise_percent;
use crate::odds::Probability;

/// The normal quantile for 95% confidence.
const Z: f64 = 1.959_963_984_540_054;

/// The chance of an event, with its fraction if it is exact or its 95% interval if it is sampled.
#[derive(Clone, Debug)]
pub struct Chance {
    pub(super) p: f64,
    pub(super) fraction: Option<String>,
    pub(super) interval: Option<(f64, f64)>,
}

impl Chance {
    /// A fraction would claim too much if some of the odds behind it are unresolved or rounded.
    pub(super) fn solved(probability: Probability<'_>, unresolved: f64) -> Chance {
        let fraction =
            (unresolved == 0.0 && !probability.is_rounded).then(|| probability.to_string());
        Chance { p: probability.to_f64(), fraction, interval: None }
    }

    pub(super) fn sampled(hits: u64, trials: u64) -> Chance {
        let p = hits as f64 / trials.max(1) as f64;
        Chance { p, fraction: None, interval: Some(interval(p, trials)) }
    }

    pub(super) fn roughly(p: f64) -> Chance {
        Chance { p, fraction: None, interval: None }
    }

    /// The chance as a float.
    pub fn to_f64(&self) -> f64 {
        self.p
    }

    /// The chance in lowest terms, such as `1/6`, unless it is estimated or rounded, or some odds are unresolved.
    pub fn fraction(&self) -> Option<&str> {
        self.fraction.as_deref()
    }

    /// The 95% interval of an estimate.
    pub fn ci95(&self) -> Option<(f64, f64)> {
        self.interval
    }

    pub(super) fn describe(&self) -> String {
        // A fraction shows that the event is neither certain nor impossible, where a float cannot.
        let open = self.fraction.as_ref().is_some_and(|fraction| fraction.contains('/'));
        let percent = match self.p {
            0.0 if open => "<1e-300%".to_owned(),
            0.999_95.. if open => ">99.99%".to_owned(),
            p => precise_percent(p),
        };
        match (&self.fraction, self.interval) {
            (Some(fraction), _) if open && fraction.len() <= 32 => {
                format!("{percent} ({fraction})")
            }
            (_, Some((low, high))) => {
                let [low, high] = [low, high].map(precise_percent);
                format!("{percent} (95% interval {low} to {high})")
            }
            _ => percent,
        }
    }
}

/// Wilson's 95% interval, which stays sound for chances near 0 and 1.
pub(crate) fn interval(p: f64, trials: u64) -> (f64, f64) {
    if trials == 0 {
        return (0.0, 1.0);
    }
    let n = trials as f64;
    let centre = p + Z * Z / (2.0 * n);
    let reach = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt();
    let bound = |end: f64| (end / (1.0 + Z * Z / n)).clamp(0.0, 1.0);
    (
        if p == 0.0 { 0.0 } else { bound(centre - reach) },
        if p == 1.0 { 1.0 } else { bound(centre + reach) },
    )
}
