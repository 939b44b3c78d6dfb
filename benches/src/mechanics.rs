//! Questions from real games, beside icepool.
//!
//! Every chance must equal icepool's: exactly, or to a millionth where the question has no end.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use dashu_ratio::RBig;
use lambdice::{Dialect, Engine, ErrorKind, Odds, OddsOptions};

use crate::measure::{python, race, timed};
use crate::report::{Summary, header, ratio, row, time};

type Chances = BTreeMap<String, RBig>;

fn solve(script: &str) -> lambdice::Result<Odds> {
    let mut engine = Engine::new();
    engine.set_dialect(Dialect::Scheme);
    engine.odds(script, &OddsOptions::default())
}

fn fraction(text: &str) -> Result<RBig> {
    text.parse().ok().context("expected a fraction")
}

fn icepool(program: &str) -> Result<(f64, Chances)> {
    let text = python(&["odds/mechanic.py", program])?;
    let (seconds, outcomes) = text.split_once('\n').context("expected a time and outcomes")?;
    let entry = |line: &str| {
        let (chance, outcome) = line.split_once(' ').context("expected two words")?;
        anyhow::Ok((outcome.to_owned(), fraction(chance)?))
    };
    Ok((seconds.parse()?, outcomes.lines().map(entry).collect::<Result<_>>()?))
}

/// The best time of a program that gives these chances, unless it is over the budget.
fn time_ours(script: &str, expected: &Chances) -> Result<Option<f64>> {
    let (odds, first) = match timed(|| solve(script)) {
        (Err(error), _) if error.kind() == ErrorKind::Limit => return Ok(None),
        (odds, seconds) => (odds?, seconds),
    };
    let entry = |(value, chance)| anyhow::Ok((format!("{value}"), fraction(&format!("{chance}"))?));
    let ours: Chances = odds.outcomes().map(entry).collect::<Result<_>>()?;
    let near = |outcome| {
        let chance = |all: &Chances| all.get(outcome).map_or(0.0, |chance| chance.to_f64().value());
        (chance(&ours) - chance(expected)).abs() < 1e-6
    };
    let is_near = odds.unresolved() > 0.0 && ours.keys().chain(expected.keys()).all(near);
    ensure!(is_near || ours == *expected, "icepool differs on {script}");
    let rounds = ((0.1 / first) as usize).min(20);
    Ok(Some(first.min(race(rounds, [Box::new(|| Ok(timed(|| solve(script)).1))])?[0])))
}

pub fn mechanics() -> Result<Vec<Summary>> {
    header("Mechanics", &["Question", "icepool", "As first written", "Restated"]);
    let (mut as_written, mut best, mut count) = (Vec::new(), Vec::new(), 0);
    for line in include_str!("../../tests/cases/mechanics.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line)?;
        let field = |name: &str| case[name].as_str().context("a field is missing");
        let (mut theirs, expected) = icepool(field("icepool")?)?;
        let written = time_ours(field("scheme")?, &expected)?;
        let restated = field("restated").map_or(Ok(None), |text| time_ours(text, &expected))?;
        for _ in 0..if theirs < 0.5 { 2 } else { 0 } {
            theirs = theirs.min(icepool(field("icepool")?)?.0);
        }
        let ours = restated.or(written).with_context(|| format!("{} is refused", case["name"]))?;
        count += 1;
        best.push(theirs / ours);
        as_written.extend(written.map(|written| theirs / written));
        let [written, restated] = [written, restated]
            .map(|own| own.map(|own| format!("{}, {}", time(own), ratio(theirs / own))));
        row([
            field("name")?,
            &time(theirs),
            written.as_deref().unwrap_or("refused"),
            &restated.unwrap_or_default(),
        ]);
    }
    let mut written =
        Summary::of_speedups("Odds of game mechanics, as first written", "icepool", &as_written);
    let slower = as_written.iter().filter(|&&speedup| speedup < 1.0).count();
    written.measured = format!(
        "{} of {count} refused; the rest {}, {slower} slower",
        count - as_written.len(),
        written.measured
    );
    Ok(vec![written, Summary::of_speedups("The same, restated where that helps", "icepool", &best)])
}
