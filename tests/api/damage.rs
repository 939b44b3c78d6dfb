//! Critical hits, damage by type, and results that draw no dice.

use lambdice::{CriticalRule, Defences, Dialect, Edit, Engine, ErrorKind, Fixed, Roll};

fn edited(engine: &mut Engine, text: &str, edits: &[Edit]) -> lambdice::Result<Roll> {
    edits.iter().try_fold(engine.compile(text)?, |roll, edit| roll.edited(edit))
}

/// The total with these faces, which the breakdown, the bare total and the exported Scheme must all give.
fn total(dialect: Dialect, text: &str, edits: &[Edit], faces: &[i64]) -> String {
    let mut engine = crate::common::engine(dialect, 1);
    engine.set_text("sword", "1d8 [slashing] + 3");
    let roll = edited(&mut engine, text, edits).unwrap();
    engine.set_faces(faces.repeat(3));
    let total = engine.roll(&roll).unwrap().total().clone();
    assert_eq!(engine.total(&roll).unwrap(), total, "{text}");
    if !matches!(edits, [.., Edit::Fixed(Fixed::Max | Fixed::Min)]) {
        let scheme = lambdice::Export::new().roll(&roll).unwrap();
        assert_eq!(crate::common::run_emitted(&mut engine, &scheme).unwrap(), total, "{scheme}");
        engine.check_faces_used().unwrap();
    }
    total.to_string()
}

fn against(resist: &str, immune: &str, vulnerable: &str) -> Edit {
    let list = |names: &str| names.split_terminator(',').map(String::from).collect();
    Edit::Against(Defences {
        resist: list(resist),
        immune: list(immune),
        vulnerable: list(vulnerable),
    })
}

#[test]
fn each_rule_of_a_critical_hit() {
    use CriticalRule::*;
    for (rule, text, faces, expected) in [
        (DoubleDice, "2d6+3", &[1, 2, 3, 4][..], "13"),
        (AddMax, "2d6+3", &[1, 2], "18"),
        (AddMax, "4d6kh3 - 1d4", &[1, 2, 3, 4, 2], "21"),
        (AddMax, "(1d4)d6", &[2, 1, 1], "26"),
        (AddMax, "1d6e6", &[6, 1], "13"),
        (AddMax, "sword", &[5], "16"),
        (DoubleRoll, "2d6+3", &[1, 2], "9"),
        (DoubleRoll, "(1d4)d6", &[2, 1, 3], "8"),
        (DoubleTotal, "2d6+3", &[1, 2], "12"),
    ] {
        assert_eq!(total(Dialect::D20, text, &[Edit::Critical(rule)], faces), expected, "{text}");
    }
    for dialect in [Dialect::Pcgen, Dialect::Isometry, Dialect::Roll20, Dialect::Foundry] {
        let totals = [AddMax, DoubleRoll, DoubleTotal]
            .map(|rule| total(dialect, "2d6+3", &[Edit::Critical(rule)], &[1, 2]));
        assert_eq!(totals, ["18", "9", "12"], "{dialect}");
    }
}

#[test]
fn a_defence_acts_once_on_the_whole_subtotal_of_a_label() {
    let fire = against("fire", "", "");
    for (text, edits, faces, expected) in [
        // Halving each term by itself would give 2.
        ("1d6 [fire] + 1d6 [Fire]", vec![fire.clone()], &[3, 3][..], "3"),
        ("1d6 [magical fire] + 1d8 [cold] + 1", vec![fire.clone()], &[5, 4], "7"),
        ("(1d6 [fire] + 1d8 [cold]) * 3", vec![fire.clone()], &[5, 4], "19"),
        ("1d6 [fire] + 1d8 [cold]", vec![against("", "fire", "cold")], &[5, 4], "8"),
        ("1d6 [fire]", vec![against("fire", "", "fire")], &[5], "4"),
        ("1d6 [non-magical fire]", vec![against("magical fire", "", "")], &[5], "5"),
        ("1d6 [firefly]", vec![fire.clone()], &[5], "5"),
        ("1d6 + 2 [fire]", vec![fire.clone()], &[5], "6"),
        ("1d6 + 2 [fire]", vec![Edit::SpreadLabels, fire.clone()], &[5], "3"),
        ("sword + 1d6 [fire]", vec![Edit::SpreadLabels, against("slashing", "", "")], &[4, 2], "5"),
    ] {
        assert_eq!(total(Dialect::D20, text, &edits, faces), expected, "{text}");
    }
    let mut engine = Engine::new();
    let roll =
        edited(&mut engine, "1d4 [fire] + 1d4 [Fire] + 1 [cold]", &[against("fire", "", "")])
            .unwrap();
    assert_eq!(engine.odds(&roll, &Default::default()).unwrap().mean(), Some(3.25));
    engine.set_faces([3, 4]);
    let outcome = engine.roll(&roll).unwrap();
    let labels: Vec<_> = outcome.labels().map(|(label, sum)| format!("{label} {sum}")).collect();
    assert_eq!(labels, ["fire 3", "cold 1"]);
    let mixed = edited(&mut engine, "max(1d6 [fire], 1d6 [cold])", &[fire]).unwrap_err();
    assert_eq!(mixed.kind(), ErrorKind::Unsupported);
}

#[test]
fn a_fixed_result_draws_no_dice() {
    for (dialect, text, expected) in [
        (Dialect::D20, "2d6+3", ["15", "5", "10"]),
        (Dialect::D20, "4d6kh3 - 1d4", ["14", "2", "9"]),
        (Dialect::D20, "1d6e6", ["6", "1", "4"]),
        (Dialect::D20, "1d3e3", ["3", "1", "3"]),
        (Dialect::D20, "2d6rr1", ["12", "2", "8"]),
        (Dialect::Roll20, "4dF", ["4", "-4", "0"]),
        (Dialect::Foundry, "3d10xcs>7", ["3", "0", "1"]),
    ] {
        let totals = [Fixed::Max, Fixed::Min, Fixed::Average]
            .map(|fixed| total(dialect, text, &[Edit::Fixed(fixed)], &[]));
        assert_eq!(totals, expected, "{text}");
    }
    let mut engine = Engine::new();
    let failing = edited(&mut engine, "6/(1d6-1)", &[Edit::Fixed(Fixed::Average)]).unwrap();
    assert!(engine.total(&failing).unwrap_err().message().contains("division by zero"));
    // The next roll draws as usual.
    let most = edited(&mut engine, "1d6", &[Edit::Fixed(Fixed::Max)]).unwrap();
    engine.set_faces([2]);
    assert_eq!(
        [&most as &dyn lambdice::Rollable, &"1d6".to_owned()]
            .map(|own| engine.total(own).unwrap().as_i64()),
        [Some(6), Some(2)]
    );
}

#[test]
fn a_rewritten_roll_never_has_the_dice_of_an_old_variable() {
    let mut engine = Engine::new();
    engine.set_text("weapon", "1d1");
    engine.set_var("bonus", 1);
    let doubled = |term: &lambdice::Node<'_>| (term.to_string() == "1d1").then(|| "{}*2".into());
    let roll = engine.compile("weapon + bonus").unwrap().rewrite(doubled).unwrap();
    engine.set_var("bonus", 5);
    assert_eq!(engine.total(&roll).unwrap().as_i64(), Some(7));
    engine.set_text("weapon", "3d1");
    assert!(engine.total(&roll).unwrap_err().message().contains("rewritten"));
}
