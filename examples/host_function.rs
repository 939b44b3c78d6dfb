//! Host functions: Rust closures that scripts and dice text call, and a script that Rust calls.
//!
//! Run it with `cargo run --example host_function`.

use std::collections::HashMap;

use lambdice::{Engine, Error, ErrorKind, OddsOptions, Value};

const RULES: &str = r#"
;; Whether a d20 and an ability's modifier reach a difficulty.
(define (saving-throw ability difficulty)
  (>= (+ (roll "1d20") (modifier (score ability))) difficulty))
"#;

fn main() -> Result<(), Error> {
    let mut engine = Engine::new();
    engine.set_seed(7);

    // Arguments are converted and checked. A pure function always gives the same
    // answer and changes nothing, so exact odds may call it.
    engine.register_pure("modifier", |score: i64| score.div_euclid(2) - 5);
    println!("{}", engine.roll("1d20 + modifier(16)")?);
    let odds = engine.odds("1d20 + modifier(3d6)", &OddsOptions::default())?;
    println!("15 or more: {}", odds.chance(|total| total.as_i64() >= Some(15)));

    // Any other function may read the host's state, and may fail.
    let sheet = HashMap::from([("strength", 16_i64), ("wisdom", 9)]);
    engine.register("score", move |ability: String| {
        let unknown = || Error::new(ErrorKind::Value, format!("the sheet has no {ability}"));
        sheet.get(ability.as_str()).copied().ok_or_else(unknown)
    });

    engine.load("rules.scm", RULES)?;
    for ability in ["strength", "wisdom", "luck"] {
        match engine.call("saving-throw", &[Value::from(ability), Value::from(12)]) {
            Ok(saved) if saved.as_bool() == Some(true) => println!("{ability}: saved"),
            Ok(_) => println!("{ability}: failed"),
            Err(error) => println!("{ability}: {error}"),
        }
    }
    Ok(())
}
