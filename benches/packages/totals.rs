//! Prints, as JSON, the seconds that a loop in Rust takes to put a million totals of each roll in a vector.

use std::time::Instant;

use anyhow::{Context, Result};
use lambdice::Engine;

fn seconds(text: &str) -> Result<f64> {
    let mut engine = Engine::new();
    engine.set_var("dex", 3);
    let roll = engine.compile(&format!("{text}+dex"))?;
    let mut best = f64::INFINITY;
    for _ in 0..7 {
        let (began, mut totals) = (Instant::now(), Vec::with_capacity(1_000_000));
        for _ in 0..1_000_000 {
            totals.push(engine.total(&roll)?.as_i64().context("a total is no integer")?);
        }
        std::hint::black_box(totals);
        best = best.min(began.elapsed().as_secs_f64());
    }
    Ok(best)
}

fn main() -> Result<()> {
    let cases: Vec<serde_json::Value> = serde_json::from_str(include_str!("rolls.json"))?;
    let all =
        cases.iter().map(|case| seconds(case["ours"].as_str().context("a case has no roll")?));
    println!("{:?}", all.collect::<Result<Vec<_>>>()?);
    Ok(())
}
