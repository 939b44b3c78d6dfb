//! Distributions as CSV: a row for each outcome, error and unresolved rest of each roll.
//!
//! A user's text stays text: it is quoted, and gets an apostrophe where a spreadsheet would read a formula.

use lambdice::{Value, printable};

use super::distribution::{Basis, interval};
use super::{Distribution, Report, cumulative};

pub fn render(report: &Report<'_>) -> String {
    let exact = report.all.iter().all(|distribution| matches!(distribution.basis, Basis::Exact(_)));
    let mut rows = Vec::new();
    if let Some(target) = report.at_least {
        rows.push(format!("at_least,p,{},roll", if exact { "fraction" } else { "p_low,p_high" }));
        for distribution in report.all {
            let chance = distribution.at_least(target);
            let interval =
                chance.interval.map(|(low, high)| format!("{},{}", float(low), float(high)));
            let support = chance.fraction.or(interval).unwrap_or_default();
            rows.push(format!(
                "{},{},{support},{}",
                value(target),
                float(chance.p),
                text(distribution.title())
            ));
        }
    } else {
        let support = if exact { "weight,denominator" } else { "count,trials,p_low,p_high" };
        rows.push(format!("value,p,at_least,at_most,{support},kind,roll"));
        rows.extend(report.all.iter().flat_map(distribution_rows));
    }
    rows.join("\n") + "\n"
}

fn distribution_rows(distribution: &Distribution) -> Vec<String> {
    // What each chance rests on: the outcomes', then the errors'.
    let support: Vec<String> = match &distribution.basis {
        Basis::Exact(odds) => {
            let denominator = odds.denominator();
            let chances = odds
                .outcomes()
                .map(|(_, chance)| chance)
                .chain(odds.errors().map(|(_, chance)| chance));
            chances.map(|chance| format!("{},{denominator}", chance.weight())).collect()
        }
        Basis::Sampled { estimate, .. } => {
            let trials = estimate.trials();
            let counts = estimate
                .outcomes()
                .map(|(_, count)| count)
                .chain(estimate.errors().map(|(_, count)| count));
            let cells = |count: u64| {
                let (low, high) = interval(count as f64 / trials as f64, trials);
                format!("{count},{trials},{},{}", float(low), float(high))
            };
            counts.map(cells).collect()
        }
    };
    let (of_outcomes, of_errors) = support.split_at(distribution.outcomes.len());
    let (roll, ordered) = (text(distribution.title()), distribution.is_numeric());
    let chances: Vec<f64> = distribution.outcomes.iter().map(|(_, p)| *p).collect();

    let mut rows = Vec::new();
    let outcomes = distribution.outcomes.iter().zip(cumulative(&chances)).zip(of_outcomes);
    for (((total, _), [p, at_least, at_most]), support) in outcomes {
        let sums = if ordered {
            format!("{},{}", float(at_least), float(at_most))
        } else {
            ",".to_owned()
        };
        rows.push(format!("{},{},{sums},{support},outcome,{roll}", value(total), float(p)));
    }
    for ((message, p), support) in distribution.errors.iter().zip(of_errors) {
        rows.push(format!("{},{},,,{support},error,{roll}", text(message), float(*p)));
    }
    if let Basis::Exact(odds) = &distribution.basis
        && odds.unresolved() > 0.0
    {
        rows.push(format!(",{},,,,,unresolved,{roll}", float(odds.unresolved())));
    }
    rows
}

/// The shortest text that reads back the same, with an exponent where that is shorter.
fn float(number: f64) -> String {
    format!("{number:?}")
}

fn value(value: &Value) -> String {
    let shown = value.to_string();
    if value.is_integer() || value.as_f64().is_some_and(f64::is_finite) {
        shown
    } else {
        text(&shown)
    }
}

fn text(text: &str) -> String {
    let text = printable(text);
    let formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    format!("\"{}{}\"", if formula { "'" } else { "" }, text.replace('"', "\"\""))
}
