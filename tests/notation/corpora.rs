//! Other people's macros and formulas, which are not part of the project.
//!
//! `LAMBDICE_CORPORA=FOLDER cargo test --test notation corpora -- --ignored --nocapture` runs them, and lists what fails.

use crate::convert::{are_same, chances};
use lambdice::{Dialect, Engine, Export, Source, Style};
use serde_json::Value as Json;

fn path(name: &str) -> String {
    format!(
        "{}/{name}",
        std::env::var("LAMBDICE_CORPORA").expect("LAMBDICE_CORPORA names the folder")
    )
}

fn read(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap()
}

fn engine(dialect: Dialect) -> Engine {
    let mut engine = Engine::new();
    engine.set_dialect(dialect);
    engine.set_seed(1);
    engine
}

#[test]
#[ignore = "needs the corpora"]
fn roll20_buttons_run() {
    let (mut all, mut ran, mut known, mut right) = (0, 0, 0, 0);
    for line in read("roll20-macros.jsonl").lines() {
        let (case, mut engine) =
            (serde_json::from_str::<Json>(line).unwrap(), engine(Dialect::Roll20));
        for (name, text) in case["vars"].as_object().unwrap() {
            engine.set_text(name, text.as_str().unwrap());
        }
        let result = engine.message(case["macro"].as_str().unwrap());
        match &result {
            Ok(message) => assert!(!message.render(Style::Html).contains("<script")),
            Err(error) => println!(
                "{}: {error}: {:?}",
                case["sheet"],
                error.span().zip(error.text()).map(|(span, text)| &text[span])
            ),
        }
        (all, ran) = (all + 1, ran + usize::from(result.is_ok()));
        let Some(first) = case.get("first") else { continue };
        known += 1;
        let Ok(message) = result else { continue };
        let total = message.rolls().first().map(|roll| roll.total().to_string());
        if total.as_deref() == Some(first.to_string().trim_matches('"'))
            && message.rolls().len() == case["rolls"].as_array().unwrap().len()
        {
            right += 1;
        } else {
            println!(
                "{}: {total:?} in {} rolls, not {first} in {}",
                case["sheet"],
                message.rolls().len(),
                case["rolls"]
            );
        }
    }
    println!("{ran} of {all} run, and {right} of {known} give the known total and number of rolls");
    assert!(100 * ran >= 94 * all && 100 * right >= 99 * known);
}

#[test]
#[ignore = "needs the corpora"]
fn foundry_formulas_roll_and_export() {
    for line in read("foundry-dnd5e.txt").lines() {
        let mut engine = engine(Dialect::Foundry);
        engine.on_var(|_| Some(3.into()));
        // A few lines are lists of strings, and no formulas.
        let result =
            engine.compile(line).and_then(|roll| engine.roll(&roll).and(Export::new().roll(&roll)));
        assert_eq!(result.is_ok(), !line.starts_with('"'), "{line}: {result:?}");
    }
}

/// How many of some rolls convert. Each that does must keep its odds, if those can be solved.
fn converted(rolls: &[(String, Engine)], from: Dialect, to: Dialect) -> usize {
    let (mut count, mut compared) = (0, 0);
    for (text, engine) in rolls {
        let mut engine = engine.fork();
        engine.set_dialect(from);
        let written = match Source::roll(text).convert(&mut engine, to) {
            Ok((written, _)) => written,
            Err(error) => {
                println!("{text:.100}: {:.150}", error.message());
                continue;
            }
        };
        count += 1;
        let Ok(expected) = chances(&mut engine, text) else { continue };
        engine.set_dialect(to);
        match chances(&mut engine, &written) {
            Ok(odds) => assert!(are_same(&expected, &odds), "{text} is not {written}"),
            Err(error) if error.kind() == lambdice::ErrorKind::Limit => continue,
            Err(error) => panic!("{text} as {written}: {error}"),
        }
        compared += 1;
    }
    println!(
        "{count} of {} convert from {from} to {to}, and the odds of {compared} were compared",
        rolls.len()
    );
    count
}

#[test]
#[ignore = "needs the corpora"]
fn roll20_rolls_convert_to_foundry() {
    let (mut put_in, mut whole) = (Vec::new(), 0);
    let cases: Vec<Json> = read("roll20-macros.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    for case in &cases {
        let mut engine = engine(Dialect::Roll20);
        engine.set_comments(true);
        put_in.extend(
            case["rolls"]
                .as_array()
                .unwrap()
                .iter()
                .map(|roll| (roll.as_str().unwrap().to_owned(), engine.fork())),
        );
        for (name, text) in case["vars"].as_object().unwrap() {
            engine.set_text(name, text.as_str().unwrap());
        }
        let text = case["macro"].as_str().unwrap();
        let Ok((written, _)) = Source::message(text).convert(&mut engine, Dialect::Foundry) else {
            continue;
        };
        let before = engine.compile_message(text).unwrap();
        let mut other = engine.fork();
        other.set_dialect(Dialect::Foundry);
        let after =
            other.compile_message(&written).unwrap_or_else(|error| panic!("{written}: {error}"));
        // The rolls that a template does not show are left out.
        if before.rolls().len() == after.rolls().len() {
            for (old, new) in before.rolls().iter().zip(after.rolls()) {
                let mean =
                    |engine: &mut Engine, roll| engine.odds(roll, &Default::default()).ok()?.mean();
                let means = mean(&mut engine, old).zip(mean(&mut other, new));
                assert!(
                    means.is_none_or(|(a, b)| (a - b).abs() < 1e-6),
                    "{} is not {}",
                    old.text(),
                    new.text()
                );
            }
        }
        whole += 1;
    }
    println!("{whole} of {} whole macros convert", cases.len());
    assert!(100 * converted(&put_in, Dialect::Roll20, Dialect::Foundry) >= 90 * put_in.len());
}

#[test]
#[ignore = "needs the corpora"]
fn foundry_formulas_convert_to_roll20() {
    let mut engine = engine(Dialect::Foundry);
    engine.on_var(|_| Some(3.into()));
    let rolls: Vec<_> =
        read("foundry-dnd5e.txt").lines().map(|line| (line.to_owned(), engine.fork())).collect();
    assert!(100 * converted(&rolls, Dialect::Foundry, Dialect::Roll20) >= 90 * rolls.len());
}
