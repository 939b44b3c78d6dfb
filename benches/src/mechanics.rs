//! Questions from real games, beside icepool.
//!
//! Every chance must equal icepool's: exactly, or to a millionth where the question has no end.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use dashu_ratio::RBig;
use lambdice::{Dialect, Engine, ErrorKind, Odds, OddsOptions, Source};

use crate::measure::{python, race, timed};
use crate::report::{Summary, header, ratio, row, time};

type Chances = BTreeMap<String, RBig>;

fn solve(script: &str) -> lambdice::Result<Odds> {
    let mut engine = Engine::new();
    engine.set_dialect(Dialect::Scheme);
    Source::program("question.scm", script).open(&mut engine, |engine, rolls| {
        let first = rolls.iter().next().expect("a source has a roll").1;
        engine.odds(first, &OddsOptions::default())
    })
}

fn fraction(text: &str) -> Result<RBig> {
    text.parse().ok().context("expected a fraction")
}

/// Its best time, and its chances.
fn icepool(program: &str) -> Result<(f64, Chances)> {
    let program = format!("import icepool\nfrom icepool import *\n{program}");
    let run = || {
        let text = python(&["odds/mechanic.py", &program])?;
        let (seconds, outcomes) = text.split_once('\n').context("expected a time and outcomes")?;
        anyhow::Ok((seconds.parse::<f64>()?, outcomes.to_owned()))
    };
    let (mut seconds, outcomes) = run()?;
    for _ in 0..if seconds < 0.5 { 2 } else { 0 } {
        seconds = seconds.min(run()?.0);
    }
    let entry = |line: &str| {
        let (chance, outcome) = line.split_once(' ').context("expected two words")?;
        anyhow::Ok((outcome.to_owned(), fraction(chance)?))
    };
    Ok((seconds, outcomes.lines().map(entry).collect::<Result<_>>()?))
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
        let (theirs, expected) = icepool(field("icepool")?)?;
        let written = time_ours(field("scheme")?, &expected)?;
        let restated = field("restated").map_or(Ok(None), |text| time_ours(text, &expected))?;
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
    let written = of_attempts("Odds of game mechanics, as first written", &as_written, count);
    Ok(vec![written, Summary::of_speedups("The same, restated where that helps", "icepool", &best)])
}

/// The speed-ups of those that were solved, out of so many programs.
fn of_attempts(work: &'static str, speedups: &[f64], count: usize) -> Summary {
    let summary = Summary::of_speedups(work, "icepool", speedups);
    let below = |bound: f64| speedups.iter().filter(|&&speedup| speedup < bound).count();
    let measured = format!(
        "{} of {count} refused; the rest {}, {} slower, {} of them over 10 times",
        count - speedups.len(),
        summary.measured,
        below(1.0),
        below(0.1)
    );
    Summary { measured, ..summary }
}

/// Each question in every wording that it has. None was reworded for the solver.
pub fn wordings() -> Result<Vec<Summary>> {
    let sets = [
        ("Odds of questions in several wordings", include_str!("../../tests/cases/wordings.jsonl")),
        ("Odds of a newcomer's questions", include_str!("../../tests/cases/questions.jsonl")),
        ("Odds at the first try", include_str!("../../tests/cases/first-try.jsonl")),
    ];
    let measure = |(work, cases): (&'static str, &str)| {
        header(work, &["Question", "icepool", "Each wording"]);
        let (mut speedups, mut count) = (Vec::new(), 0);
        for line in cases.lines() {
            let case: serde_json::Value = serde_json::from_str(line)?;
            let text = |value| serde_json::Value::as_str(value).context("a field is missing");
            let ((theirs, expected), mut cells) = (icepool(text(&case["icepool"])?)?, Vec::new());
            for wording in case["wordings"].as_array().context("expected wordings")? {
                let ours = time_ours(text(wording)?, &expected)?;
                speedups.extend(ours.map(|ours| theirs / ours));
                cells.push(ours.map_or("refused".into(), |ours| ratio(theirs / ours)));
            }
            count += cells.len();
            row([text(&case["name"])?, &time(theirs), &cells.join(", ")]);
        }
        Ok(of_attempts(work, &speedups, count))
    };
    sets.into_iter().map(measure).collect()
}
