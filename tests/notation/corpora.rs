//! Other people's macros and formulas, which are not part of the project.
//!
//! `LAMBDICE_CORPORA=FOLDER cargo test --test notation corpora -- --ignored --nocapture` runs them, and lists what fails.

use lambdice::{Dialect, Engine, Export, Style};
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
