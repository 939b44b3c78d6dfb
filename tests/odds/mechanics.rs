//! Questions from real games are solved within the default budget. The chances are icepool 2.1.3's.

use lambdice::{Dialect, Engine, OddsOptions};

#[test]
fn every_mechanic_has_its_likeliest_outcomes() {
    for line in include_str!("../cases/mechanics.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let script = case.get("restated").unwrap_or(&case["scheme"]).as_str().unwrap();
        let mut engine = Engine::new();
        engine.set_dialect(Dialect::Scheme);
        let odds = engine.odds(script, &OddsOptions::default());
        let odds = odds.unwrap_or_else(|error| panic!("{}: {error}", case["name"]));
        for pair in case["likeliest"].as_array().unwrap() {
            let chance = odds.chance(|value| pair[0] == value.to_string().as_str()).to_f64();
            let gap = chance - pair[1].as_f64().unwrap();
            assert!(gap.abs() < 1e-6, "{}: {pair} has a chance of {chance}", case["name"]);
        }
    }
}
