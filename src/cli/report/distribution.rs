//! One view of exact odds and of a simulation's estimate, so that each format is written once.

use lambdice::{Estimate, Odds, Probability, Value};

use super::{decimal, precise_percent};
use crate::options::Named;
use crate::problem::Problem;
use crate::terminal::{counted, fitted, grouped};

/// The normal quantile for 95% confidence.
const Z: f64 = 1.959_963_984_540_054;

pub struct Distribution {
    pub name: Option<String>,
    pub expr: String,
    /// Ascending, numbers first.
    pub outcomes: Vec<(Value, f64)>,
    pub errors: Vec<(String, f64)>,
    pub basis: Basis,
}

pub enum Basis {
    Exact(Odds),
    Sampled { estimate: Estimate, interrupted: bool },
}

/// The chance of an event, with its fraction if it is exact or its 95% interval if it is sampled.
pub struct Chance {
    pub p: f64,
    pub fraction: Option<String>,
    pub interval: Option<(f64, f64)>,
}

impl Chance {
    /// A fraction would claim too much if some of the odds behind it are unresolved.
    fn solved(probability: Probability<'_>, unresolved: f64) -> Chance {
        let fraction = (unresolved == 0.0).then(|| probability.to_string());
        Chance { p: probability.to_f64(), fraction, interval: None }
    }

    pub fn describe(&self) -> String {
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
                format!(
                    "{percent} (95% interval {} to {})",
                    precise_percent(low),
                    precise_percent(high)
                )
            }
            _ => percent,
        }
    }
}

/// Wilson's 95% interval, which stays sound for chances near 0 and 1.
pub fn interval(p: f64, trials: u64) -> (f64, f64) {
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

pub fn is_number(value: &Value) -> bool {
    value.as_f64().is_some_and(|number| !number.is_nan())
}

impl Distribution {
    pub fn exact(named: &Named, odds: Odds) -> Distribution {
        let outcomes =
            odds.outcomes().map(|(value, chance)| (value.clone(), chance.to_f64())).collect();
        let errors =
            odds.errors().map(|(message, chance)| (message.to_owned(), chance.to_f64())).collect();
        let (name, expr) = (named.name.clone(), named.roll.text().to_owned());
        Distribution { name, expr, outcomes, errors, basis: Basis::Exact(odds) }
    }

    pub fn sampled(named: &Named, estimate: Estimate, interrupted: bool) -> Distribution {
        let share = |count: u64| count as f64 / estimate.trials() as f64;
        let outcomes =
            estimate.outcomes().map(|(value, count)| (value.clone(), share(count))).collect();
        let errors =
            estimate.errors().map(|(message, count)| (message.to_owned(), share(count))).collect();
        let (name, expr) = (named.name.clone(), named.roll.text().to_owned());
        Distribution {
            name,
            expr,
            outcomes,
            errors,
            basis: Basis::Sampled { estimate, interrupted },
        }
    }

    /// What a chart calls this roll. It is the user's text, unescaped.
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or(self.expr.trim())
    }

    pub fn is_numeric(&self) -> bool {
        self.outcomes.iter().all(|(value, _)| is_number(value))
    }

    pub fn mean(&self) -> Option<f64> {
        match &self.basis {
            Basis::Exact(odds) => odds.mean(),
            Basis::Sampled { estimate, .. } => estimate.mean(),
        }
    }

    pub fn deviation(&self) -> Option<f64> {
        match &self.basis {
            Basis::Exact(odds) => odds.deviation(),
            Basis::Sampled { estimate, .. } => estimate.deviation(),
        }
    }

    /// The least, median and most, if the outcomes are numbers.
    pub fn range(&self) -> Option<[&Value; 3]> {
        let median = match &self.basis {
            _ if !self.is_numeric() => return None,
            Basis::Exact(odds) => odds.median()?,
            Basis::Sampled { estimate, .. } => {
                let half = estimate.outcomes().map(|(_, count)| count).sum::<u64>().div_ceil(2);
                let mut seen = 0;
                let reaches_half = |(_, count): &(&Value, u64)| {
                    seen += count;
                    seen >= half
                };
                estimate.outcomes().find(reaches_half)?.0
            }
        };
        Some([&self.outcomes.first()?.0, median, &self.outcomes.last()?.0])
    }

    /// The chance of the results that are not numbers, if there are any.
    pub fn other_results(&self) -> Option<f64> {
        let others = self.outcomes.iter().filter(|(value, _)| !is_number(value));
        others.map(|(_, p)| *p).reduce(|sum, p| sum + p)
    }

    /// Fails if asking for a total or more makes no sense.
    pub(super) fn check_has_totals(&self) -> Result<(), Problem> {
        match self.outcomes.first() {
            Some((least, _)) if !is_number(least) => {
                let (title, example) = (fitted(self.title(), 60), fitted(&least.to_string(), 60));
                Err(Problem::new(
                    "value",
                    format!("`{title}` gives results such as {example}, not totals"),
                )
                .with_hint("leave out --at-least to see the chance of each"))
            }
            _ => Ok(()),
        }
    }

    pub fn at_least(&self, target: &Value) -> Chance {
        let reaches = |value: &Value| is_number(value) && value >= target;
        match &self.basis {
            Basis::Exact(odds) => Chance::solved(odds.chance(reaches), odds.unresolved()),
            Basis::Sampled { estimate, .. } => {
                let hits: u64 = estimate
                    .outcomes()
                    .filter(|(value, _)| reaches(value))
                    .map(|(_, count)| count)
                    .sum();
                let p = hits as f64 / estimate.trials().max(1) as f64;
                Chance { p, fraction: None, interval: Some(interval(p, estimate.trials())) }
            }
        }
    }

    /// "mean 10.5", "deviation 2.958" and so on, as far as they apply.
    pub fn figures(&self) -> Vec<String> {
        let mut figures = Vec::new();
        figures.extend(self.mean().map(|mean| format!("mean {}", decimal(mean))));
        figures
            .extend(self.deviation().map(|deviation| format!("deviation {}", decimal(deviation))));
        let range = ["least", "median", "most"].into_iter().zip(self.range().into_iter().flatten());
        figures.extend(
            range.map(|(name, value)| format!("{name} {}", fitted(&value.to_string(), 24))),
        );
        figures
    }

    /// What the outcomes leave out or blur: errors, the unresolved rest, and a simulation's bins.
    pub fn caveats(&self) -> Vec<String> {
        const SHOWN: usize = 5;
        let mut errors: Vec<_> = self.errors.iter().collect();
        errors.sort_by(|a, b| b.1.total_cmp(&a.1));
        let describe = |(message, p): &&(String, f64)| {
            format!("error {}: {}", precise_percent(*p), fitted(message, 200))
        };
        let mut caveats: Vec<_> = errors.iter().take(SHOWN).map(describe).collect();
        if let Some(rest) = errors.get(SHOWN..).filter(|rest| !rest.is_empty()) {
            let p = precise_percent(rest.iter().map(|(_, p)| p).sum());
            caveats.push(format!("error {p}: {}", counted(rest.len() as u64, "other message")));
        }
        match &self.basis {
            Basis::Exact(odds) if odds.unresolved() > 0.0 => {
                caveats.push(format!(
                    "unresolved {:.1e}: longer runs of dice were not followed",
                    odds.unresolved()
                ));
            }
            Basis::Sampled { estimate, .. } if estimate.bin_width() > 1 => caveats.push(format!(
                "totals were counted in bins of {}, each known by its low end",
                grouped(estimate.bin_width())
            )),
            _ => {}
        }
        caveats
    }

    /// How far a simulation can be trusted.
    pub fn confidence(&self) -> Option<String> {
        let Basis::Sampled { estimate, .. } = &self.basis else { return None };
        let (low, high) = interval(0.5, estimate.trials());
        let mean = estimate
            .mean_ci95()
            .map(|(low, high)| format!("mean {} to {}, ", decimal(low), decimal(high)));
        Some(format!(
            "{}; 95% intervals: {}chances within ±{}",
            counted(estimate.trials(), "trial"),
            mean.unwrap_or_default(),
            precise_percent((high - low) / 2.0)
        ))
    }

    fn beats(&self, other: &Distribution) -> Chance {
        if let (Basis::Exact(ours), Basis::Exact(theirs)) = (&self.basis, &other.basis) {
            return Chance::solved(ours.beats(theirs), ours.unresolved() + theirs.unresolved());
        }
        let mut theirs = other.outcomes.iter().peekable();
        let (mut below, mut p) = (0.0, 0.0);
        for (value, chance) in &self.outcomes {
            while let Some((_, lower)) = theirs.next_if(|(other, _)| other < value) {
                below += lower;
            }
            p += chance * below;
        }
        Chance { p, fraction: None, interval: None }
    }
}

/// How two rolls of a report fare against each other, rolled independently.
pub struct Contest {
    pub first: usize,
    pub second: usize,
    pub wins: Chance,
    pub loses: Chance,
    pub ties: f64,
}

impl Contest {
    /// There is no contest unless both rolls give numbers.
    pub fn between(all: &[Distribution], first: usize, second: usize) -> Option<Contest> {
        let (ours, theirs) = (&all[first], &all[second]);
        let both = |(value, p): &(Value, f64)| {
            let at = theirs.outcomes.binary_search_by(|(other, _)| other.cmp(value)).ok()?;
            Some(p * theirs.outcomes[at].1)
        };
        (ours.is_numeric() && theirs.is_numeric()).then(|| Contest {
            first,
            second,
            wins: ours.beats(theirs),
            loses: theirs.beats(ours),
            ties: ours.outcomes.iter().filter_map(both).fold(0.0, |sum, p| sum + p),
        })
    }

    /// The three ways it can go, with titles cut to `columns`.
    pub fn describe(&self, all: &[Distribution], columns: usize) -> [String; 3] {
        let [first, second] =
            [self.first, self.second].map(|index| fitted(all[index].title(), columns));
        [
            format!("{first} beats {second}: {}", self.wins.describe()),
            format!("{second} beats {first}: {}", self.loses.describe()),
            format!("they tie: {}", precise_percent(self.ties)),
        ]
    }
}
