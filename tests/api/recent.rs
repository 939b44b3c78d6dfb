//! An engine remembers recent texts, and nothing but its speed shows that.

use lambdice::{Dialect, Engine, Limits};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const TEXTS: &[&str] = &[
    "4d6>3",
    "1d6 + dex",
    "1d6 to hit",
    "twice(1d6)",
    "1d6+@{Dex}",
    "1d6+@dex",
    "@{dex}d6",
    "1d6 #Bonus",
    "1d6+?{dex|2}",
    "1t[Dex]",
    "$dex+1",
    "(twice dex)",
];

const CHANGES: &[fn(&mut Engine)] = &[
    |engine| engine.set_var("dex", 3),
    |engine| engine.set_var("dex", -2),
    |engine| engine.set_var("DEX", 7),
    |engine| engine.set_var("Dex", 9),
    |engine| engine.set_var("$dex", 11),
    |engine| engine.set_var("bonus", 5),
    |engine| engine.set_text("dex", "1d4"),
    |engine| engine.set_text("bonus", "+1d8"),
    |engine| engine.clear_vars(),
    |engine| engine.set_dialect(Dialect::D20),
    |engine| engine.set_dialect(Dialect::Roll20),
    |engine| engine.set_dialect(Dialect::Roll20),
    |engine| engine.set_dialect(Dialect::Foundry),
    |engine| engine.set_dialect(Dialect::Isometry),
    |engine| engine.set_dialect(Dialect::Scheme),
    |engine| engine.set_comments(true),
    |engine| engine.set_comments(false),
    |engine| engine.set_lenient(true),
    |engine| engine.set_lenient(false),
    |engine| engine.set_markers(true),
    |engine| engine.set_limits(Limits::default()),
    |engine| drop(engine.eval("(define (twice x) (* 2 (total x)))")),
    |engine| {
        drop(engine.replace("m", "(define-syntax twice (syntax-rules () ((_ x) (+ 1 (total x)))))"))
    },
];

#[test]
fn a_text_that_comes_again_is_rolled_as_a_new_engine_would_roll_it() {
    let (mut random, mut engine) = (Xoshiro256PlusPlus::seed_from_u64(1), Engine::new());
    for _ in 0..2000 {
        CHANGES.choose(&mut random).unwrap()(&mut engine);
        for text in TEXTS {
            let seed = random.random();
            // A fork remembers no text.
            let [expected, found] = [&mut engine.fork(), &mut engine].map(|engine| {
                engine.set_seed(seed);
                let outcome = engine.roll(*text).map_err(|error| error.message().to_owned())?;
                Ok::<_, String>((outcome.to_string(), outcome.warnings().count()))
            });
            assert_eq!(found, expected, "{text} in {}", engine.dialect());
        }
    }
}

#[test]
fn many_texts_leave_little_behind() {
    let mut engine = Engine::new();
    for n in 0..30_000 {
        assert_eq!(engine.total(&format!("1d1+{}", n / 3)).unwrap().as_i64(), Some(1 + n / 3));
    }
    assert!(engine.memory_used() < 1 << 20, "{}", engine.memory_used());
}
