//! Odds found the slow way, by giving a roll every run of faces. The fuzzer uses this too.

use std::collections::{BTreeMap, VecDeque};

use dashu_ratio::RBig;
use lambdice::{Engine, ErrorKind, Odds, OddsOptions, Result, Roll, Turn, Value, Wanted};

/// The chance of each result, and of each error by its message.
pub type Chances = BTreeMap<String, RBig>;

enum Run {
    Ended(Value),
    /// The faces ran out at a die with these.
    Short(Vec<i64>),
}

/// What may be given for a die. Each is as likely as the next, so the die must not be weighted.
fn answers(wanted: &Wanted) -> Vec<i64> {
    let integers = wanted.faces().and_then(|faces| faces.iter().map(Value::as_i64).collect());
    integers.unwrap_or_else(|| (1..=wanted.sides().min(1 << 16) as i64).collect())
}

/// The numbers that name each card by its place, if it is cards that are wanted. Only a deck takes those.
fn places(engine: &mut Engine, wanted: &Wanted) -> Option<Vec<i64>> {
    let cards: Vec<i64> = wanted.faces()?.iter().map(Value::as_i64).collect::<Option<_>>()?;
    let below = cards.iter().copied().fold(0, i64::min);
    let is_refused =
        engine.resume([below - 1]).is_err_and(|error| error.kind() == ErrorKind::Replay);
    (!is_refused).then(|| (1..=cards.len() as i64).map(|place| below - place).collect())
}

fn run(engine: &mut Engine, roll: &Roll, mut faces: &[i64]) -> Result<Run> {
    let mut turn = engine.start(roll)?;
    loop {
        let wanted = match turn {
            Turn::Done(outcome) => return Ok(Run::Ended(outcome.total().clone())),
            Turn::Wants(wanted) => wanted,
            _ => unreachable!("a roll is done or waiting"),
        };
        let Some((now, later)) = faces.split_at_checked(wanted.count()) else {
            return Ok(Run::Short(places(engine, &wanted).unwrap_or_else(|| answers(&wanted))));
        };
        (turn, faces) = (engine.resume(now.iter().copied())?, later);
    }
}

/// Tries ever longer runs of faces. Gives each ending's chance, and the chance of the runs that were not finished.
fn every_run(engine: &mut Engine, roll: &Roll, most: usize) -> (Chances, RBig) {
    let (mut endings, mut untried) = (Chances::new(), RBig::ONE);
    let mut pending = VecDeque::from([(Vec::new(), RBig::ONE)]);
    for _ in 0..most {
        let Some((faces, chance)) = pending.pop_front() else { break };
        let ending = match run(engine, roll, &faces) {
            Ok(Run::Short(next)) => {
                let each = chance / RBig::from(next.len());
                let longer = |&face| ([&faces[..], &[face]].concat(), each.clone());
                pending.extend(next.iter().map(longer).take(most.saturating_sub(pending.len())));
                continue;
            }
            Ok(Run::Ended(total)) => total.to_string(),
            Err(error) if error.kind() == ErrorKind::Limit => continue,
            Err(error) => format!("error: {}", error.message()),
        };
        untried -= &chance;
        *endings.entry(ending).or_default() += chance;
    }
    (endings, untried)
}

pub fn chances(odds: &Odds) -> Chances {
    let results = odds.outcomes().map(|(value, chance)| (value.to_string(), chance));
    let errors = odds.errors().map(|(message, chance)| (format!("error: {message}"), chance));
    let mut all = Chances::new();
    for (name, chance) in results.chain(errors) {
        *all.entry(name).or_default() += chance.to_string().parse::<RBig>().unwrap();
    }
    all
}

/// Whether the comparison was exact. If the runs have no end, it is as close as they were followed.
pub fn assert_odds_match(engine: &mut Engine, roll: &Roll, runs: usize) -> bool {
    let options = OddsOptions::default().with_epsilon(1e-4).with_steps(2_000_000);
    let text = roll.text();
    let odds = match engine.odds(roll, &options) {
        Ok(odds) => odds,
        Err(error) => {
            assert!(error.kind() != ErrorKind::Internal, "{text}: {error}");
            return false;
        }
    };
    let ((tried, untried), solved) = (every_run(engine, roll, runs), chances(&odds));
    assert!(odds.unresolved() < 1e-4, "{text}");
    if untried.is_zero() && odds.unresolved() == 0.0 {
        assert_eq!(solved, tried, "{text}");
    }
    for name in tried.keys().chain(solved.keys()) {
        let chance = |all: &Chances| all.get(name).map_or(0.0, |chance| chance.to_f64().value());
        let gap = chance(&solved) - chance(&tried);
        assert!(
            (-odds.unresolved() - 1e-12..=untried.to_f64().value() + 1e-12).contains(&gap),
            "{text}: {name} is off by {gap}"
        );
    }
    untried.is_zero()
}
