//! A distribution as one JSON object. Weights are strings, since they outgrow any client's numbers.

use lambdice::{Estimate, Odds};
use serde_json::{Value as Json, json};

use super::Report;
use super::distribution::{Basis, Chance, Contest, interval};
use crate::json::value;

pub fn object(report: &Report<'_>, index: usize) -> Json {
    let distribution = &report.all[index];
    let mut object = match &distribution.basis {
        Basis::Exact(odds) => exact(odds),
        Basis::Sampled { estimate, interrupted } => sampled(estimate, *interrupted),
    };
    object["deviation"] = distribution.deviation().into();
    let range = distribution.range();
    for (at, field) in ["least", "median", "most"].into_iter().enumerate() {
        object[field] = range.map(|range| value(range[at])).into();
    }
    object["expr"] = distribution.expr.as_str().into();
    if let Some(name) = &distribution.name {
        object["name"] = name.as_str().into();
    }
    if let Some(target) = report.at_least {
        object["at_least"] = chance(&distribution.at_least(target));
        object["at_least"]["value"] = value(target);
    }
    let versus = |contest: &Contest| {
        json!({
            "expr": report.all[contest.second].expr,
            "wins": chance(&contest.wins),
            "loses": chance(&contest.loses),
            "ties": { "p": contest.ties },
        })
    };
    let contests: Vec<_> =
        report.contests.iter().filter(|contest| contest.first == index).map(versus).collect();
    if !contests.is_empty() {
        object["versus"] = contests.into();
    }
    object
}

fn exact(odds: &Odds) -> Json {
    let mut object = json!({ "denominator": odds.denominator() });
    object["outcomes"] = odds
        .outcomes()
        .map(|(total, p)| json!({ "value": value(total), "weight": p.weight(), "p": p.to_f64() }))
        .collect();
    object["mean"] = odds.mean().into();
    object["unresolved"] = odds.unresolved().into();
    object["errors"] = odds
        .errors()
        .map(|(message, p)| json!({ "message": message, "weight": p.weight(), "p": p.to_f64() }))
        .collect();
    object
}

fn sampled(estimate: &Estimate, interrupted: bool) -> Json {
    let trials = estimate.trials();
    let entry = |field: &str, what: Json, count: u64| {
        let p = count as f64 / trials as f64;
        json!({ field: what, "count": count, "p": p, "ci95": interval(p, trials) })
    };
    let mut object = json!({ "trials": trials });
    object["outcomes"] =
        estimate.outcomes().map(|(total, count)| entry("value", value(total), count)).collect();
    object["mean"] = estimate.mean().into();
    object["mean_ci95"] = json!(estimate.mean_ci95());
    object["errors"] =
        estimate.errors().map(|(message, count)| entry("message", message.into(), count)).collect();
    object["bin_width"] = estimate.bin_width().into();
    object["interrupted"] = interrupted.into();
    object
}

fn chance(chance: &Chance) -> Json {
    let mut object = json!({ "p": chance.p });
    if let Some(fraction) = &chance.fraction {
        object["fraction"] = fraction.as_str().into();
    }
    if let Some(interval) = chance.interval {
        object["ci95"] = json!(interval);
    }
    object
}
