//! The worked cases in `tests/cases/`, each with its dice replayed.

use lambdice::{Engine, OddsOptions, Outcome, Style};
use serde_json::Value as Json;

fn cases(file: &str) -> Vec<Json> {
    let text =
        std::fs::read_to_string(format!("{}/tests/cases/{file}.jsonl", env!("CARGO_MANIFEST_DIR")))
            .unwrap();
    let cases: Vec<Json> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(cases.len() >= 100, "{file} is nearly empty");
    cases
}

fn engine_for(case: &Json, dialect: &str) -> Engine {
    let mut engine = Engine::new();
    engine.set_dialect(case["dialect"].as_str().unwrap_or(dialect).parse().unwrap());
    engine.set_comments(case["comments"] == true);
    engine.set_lenient(case["lenient"] == true);
    for (name, value) in case["vars"].as_object().into_iter().flatten() {
        engine.set_var(name, value.as_i64().unwrap());
    }
    engine.set_seed(1);
    if let Some(dice) = case["dice"].as_array() {
        engine.set_faces(dice.iter().map(|face| face.as_i64().unwrap()));
    }
    engine
}

/// Rolls a case with a trace and without, which must agree.
fn roll(case: &Json, dialect: &str) -> lambdice::Result<Outcome> {
    let expr = case["expr"].as_str().unwrap();
    let (mut traced, mut plain) = (engine_for(case, dialect), engine_for(case, dialect));
    let outcome = traced.roll(expr).and_then(|outcome| traced.check_faces_used().map(|()| outcome));
    let total = plain.total(expr).and_then(|total| plain.check_faces_used().map(|()| total));
    assert_eq!(
        outcome.as_ref().map(Outcome::total).map_err(|error| error.kind()),
        total.as_ref().map_err(|error| error.kind()),
        "{case}"
    );
    outcome
}

fn check_rolls(file: &str) {
    let wrong = |case: &Json| match (roll(case, file), case["error"].as_str()) {
        (Err(error), Some(part)) if error.to_string().contains(part) => None,
        (Ok(outcome), None)
            if outcome.total().to_string() == case["total"].to_string().trim_matches('"')
                && case["markdown"]
                    .as_str()
                    .is_none_or(|markdown| outcome.render(Style::Markdown) == markdown)
                && case["crit"].as_str().is_none_or(|crit| outcome.crit().name() == crit) =>
        {
            None
        }
        (got, _) => Some(format!(
            "{case}\n  got {}",
            got.map_or_else(|error| error.to_string(), |outcome| outcome.render(Style::Markdown))
        )),
    };
    let failures: Vec<String> = cases(file).iter().filter_map(wrong).collect();
    assert!(
        failures.is_empty(),
        "{} wrong:\n{}",
        failures.len(),
        failures[..failures.len().min(12)].join("\n")
    );
}

#[test]
fn d20() {
    check_rolls("d20");
}

#[test]
fn pcgen() {
    check_rolls("pcgen");
}

#[test]
fn isometry() {
    check_rolls("isometry");
}

#[test]
fn examples() {
    check_rolls("examples");
}

#[test]
fn odds() {
    for case in cases("odds") {
        let expr = case["expr"].as_str().unwrap();
        let odds = engine_for(&case, "d20")
            .odds(expr, &OddsOptions::default())
            .unwrap_or_else(|error| panic!("{expr}: {error}"));
        let got: serde_json::Map<String, Json> = odds
            .outcomes()
            .map(|(value, chance)| (value.to_string(), chance.to_string().into()))
            .collect();
        assert_eq!(Json::Object(got), case["odds"], "{expr}");
        assert_eq!(odds.unresolved(), 0.0, "{expr}");
    }
}
