//! Questions from real games are solved within the budget. The chances are icepool 2.1.3's.

use lambdice::{Dialect, Engine, ErrorKind, OddsOptions, Source};
use serde_json::Value;

/// Whether a script is solved in so many steps. If it is, it must have the likeliest outcomes of its case.
fn is_solved(case: &Value, script: &Value, steps: u64) -> bool {
    let mut engine = Engine::new();
    engine.set_dialect(Dialect::Scheme);
    let source = Source::program("question.scm", script.as_str().unwrap());
    let odds = source.open(&mut engine, |engine, rolls| {
        engine.odds(rolls.iter().next().unwrap().1, &OddsOptions::default().with_steps(steps))
    });
    let odds = match odds {
        Err(error) if error.kind() == ErrorKind::Limit => return false,
        odds => odds.unwrap_or_else(|error| panic!("{}: {error}", case["name"])),
    };
    for pair in case["likeliest"].as_array().unwrap() {
        let chance = odds.chance(|value| pair[0] == value.to_string().as_str()).to_f64();
        let gap = chance - pair[1].as_f64().unwrap();
        assert!(gap.abs() < 1e-6, "{}: {pair} has a chance of {chance}", case["name"]);
    }
    true
}

fn cases(lines: &str) -> impl Iterator<Item = Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap())
}

#[test]
fn every_mechanic_has_its_likeliest_outcomes() {
    for case in cases(include_str!("../cases/mechanics.jsonl")) {
        let script = case.get("restated").unwrap_or(&case["scheme"]);
        assert!(is_solved(&case, script, 100_000_000), "{}", case["name"]);
    }
}

/// The rest take too long for a test, and `benches/run` checks those.
#[test]
fn most_wordings_are_solved_in_a_twentieth_of_the_budget() {
    let lines = [
        include_str!("../cases/wordings.jsonl"),
        include_str!("../cases/questions.jsonl"),
        include_str!("../cases/first-try.jsonl"),
    ];
    let solved = |case: Value| {
        let wordings = case["wordings"].as_array().unwrap().iter();
        wordings.filter(|wording| is_solved(&case, wording, 5_000_000)).count()
    };
    let solved: usize = lines.into_iter().flat_map(cases).map(solved).sum();
    assert!(solved >= 430, "only {solved} were solved");
}
