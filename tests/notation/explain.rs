//! Rolls in English.

use crate::common::{Generator, NOTATIONS, engine};
use lambdice::Dialect::{AnyDice, D20, Foundry, Isometry, Pcgen, Roll20};
use lambdice::{Engine, ErrorKind, Source};

#[test]
fn a_roll_is_a_sentence_or_some_steps() {
    let mut wrong = Vec::new();
    for (dialect, text, expected) in [
        (D20, "4d6kh3+2", "Roll 4 six-sided dice, keep the highest 3, and add 2."),
        (Pcgen, "4d6/3+2", "Roll 4 six-sided dice, keep the highest 3, and add 2."),
        (AnyDice, "[highest 3 of 4d6]+2", "Roll 4 six-sided dice, keep the highest 3, and add 2."),
        (D20, "d20", "Roll 1 twenty-sided die."),
        (
            D20,
            "1d8 [fire] + 1d6 - x",
            "Roll 1 eight-sided die (fire), add 1 six-sided die, and subtract x.",
        ),
        (D20, "4d6>3", "Roll 4 six-sided dice and give 1 if that is more than 3 (or else 0)."),
        (Isometry, "4d6>3", "Roll 4 six-sided dice and keep the highest 3."),
        (Roll20, "4d6>3", "Roll 4 six-sided dice and count dice of 3 or more."),
        (Foundry, "4d6cs>3", "Roll 4 six-sided dice and count dice above 3."),
        (
            Roll20,
            "4d6k3r1",
            "Roll 4 six-sided dice, reroll dice that show 1 as often as needed, and keep the highest 3.",
        ),
        (D20, "3d6/2", "Roll 3 six-sided dice, divide by 2, and round down."),
        (
            Roll20,
            "/gr 1d4 # luck",
            "Roll 1 four-sided die.\nIts comment is \"luck\".\nOnly the roller and the GM see it.",
        ),
        (
            D20,
            "1d20+2d4kh1",
            "1. Roll 1 twenty-sided die.\n2. Roll 2 four-sided dice and keep the highest.\n3. Take the result of step 1 and add the result of step 2.",
        ),
    ] {
        let (written, _) = Source::roll(text).explain(&mut engine(dialect, 0)).unwrap();
        wrong.extend((written != expected).then(|| format!("{text}: {written}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_roll_has_words() {
    for dialect in NOTATIONS {
        let (mut generator, mut engine) = (Generator::new(26, (4, 6)), engine(dialect, 0));
        for _ in 0..300 {
            let text = generator.roll(dialect, 3);
            if engine.compile(&text).is_ok() {
                let (words, _) = Source::roll(&text)
                    .explain(&mut engine)
                    .unwrap_or_else(|error| panic!("{text}: {error}"));
                assert!(
                    words.ends_with('.') && !words.contains("  ") && !words.contains(" ."),
                    "{text}: {words}"
                );
            }
        }
    }
}

#[test]
fn lines_have_their_names_and_a_script_its_help() {
    let mut engine = Engine::new();
    engine
        .load("luck.scm", "(define (lucky pool) \"Rerolls ones.\" (reroll-once 1 pool))")
        .unwrap();
    let (text, _) = Source::lines("a.dice", "hit: lucky(1d20)\n1d4").explain(&mut engine).unwrap();
    assert_eq!(
        text,
        "hit: Call lucky with 1 twenty-sided die (Rerolls ones).\n1d4: Roll 1 four-sided die."
    );
    let error =
        Source::program("a.scm", "(length (sets (roll 5 6)))").explain(&mut engine).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
}

#[test]
fn a_choice_does_not_read_as_a_sum() {
    let (text, _) = Source::roll("(1d20, 10)kh1").explain(&mut lambdice::Engine::new()).unwrap();
    let expected =
        "Take the total of 1 twenty-sided die and 10 as separate numbers, and keep the highest.";
    assert_eq!(text, expected);
}
