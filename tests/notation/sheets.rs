//! Variables that hold text, and changing a compiled roll.

use crate::common::run_emitted;
use lambdice::Dialect::{self, D20, Foundry, Isometry, Pcgen, Roll20, Scheme};
use lambdice::{Engine, ErrorKind, Export, NodeKind, OddsOptions, Remedy, Roll, Source};

fn engine(dialect: Dialect, texts: &[(&str, &str)]) -> Engine {
    let mut engine = Engine::new();
    engine.set_dialect(dialect);
    engine.set_markers(true);
    texts.iter().for_each(|(name, text)| engine.set_text(name, text));
    engine
}

#[track_caller]
fn shown(engine: &mut Engine, roll: &Roll, faces: &[i64]) -> String {
    engine.set_faces(faces.to_vec());
    let outcome = engine.roll(roll).unwrap();
    engine.check_faces_used().unwrap();
    engine.set_faces(faces.to_vec());
    assert_eq!(&engine.total(roll).unwrap(), outcome.total());
    outcome.to_string()
}

#[track_caller]
fn rolled(engine: &mut Engine, text: &str, faces: &[i64]) -> String {
    let roll = engine.compile(text).unwrap();
    shown(engine, &roll, faces)
}

fn odds(engine: &mut Engine, roll: &Roll) -> Vec<String> {
    let odds = engine.odds(roll, &OddsOptions::default()).unwrap();
    odds.outcomes().map(|(value, chance)| format!("{value}: {chance}")).collect()
}

#[test]
fn a_named_roll_is_in_parentheses_and_rolled_at_each_mention() {
    let mut engine =
        engine(D20, &[("weapon", "1d8 [cold] + stats.str"), ("stats.str", "2"), ("pool", "3d6")]);
    let roll = engine.compile("weapon * 2 + weapon").unwrap();
    assert_eq!(roll.variables(), ["stats.str"]);
    assert_eq!(
        shown(&mut engine, &roll, &[5, 1]),
        "weapon (1d8 (5) [cold] + stats.str (2)) * 2 + weapon (1d8 (1) [cold] + stats.str (2)) = 17"
    );
    engine.set_faces([5, 1]);
    let outcome = engine.roll(&roll).unwrap();
    assert_eq!(
        outcome.labels().map(|(label, sum)| format!("{label} {sum}")).collect::<Vec<_>>(),
        ["cold 11"]
    );
    assert_eq!(
        outcome.pools().map(|pool| pool.span().unwrap()).collect::<Vec<_>>(),
        [0..6, 13..19]
    );
    assert_eq!(rolled(&mut engine, "(pool)kh1", &[2, 6, 3]), "(pool (3d6 (~2~, 6, ~3~)))kh1 = 6");

    let written = engine.compile("(1d8+2)*2+1d8+2").unwrap();
    assert_eq!(odds(&mut engine, &roll), odds(&mut engine, &written));
    assert!(Export::new().roll(&roll).unwrap().contains("(roll 1 8)"));
}

#[test]
fn a_string_variable_is_not_dice_text() {
    let mut engine = Engine::new();
    engine.eval("(define (size text) (string-length text))").unwrap();
    engine.set_text("word", "2d6+1");
    engine.set_var("word", "1d6");
    assert_eq!(engine.total("size(word)").unwrap().as_i64(), Some(3));
}

#[test]
fn a_dotted_name_never_meets_a_variable_of_lowerings_own() {
    let mut engine = engine(D20, &[("so.far", "100")]);
    let roll = engine.compile("1d1*2//1*3//1*so.far").unwrap();
    assert_eq!(
        run_emitted(&mut engine, &Export::new().roll(&roll).unwrap()).unwrap().as_i64(),
        Some(600)
    );
}

#[test]
fn a_compiled_roll_follows_its_variables() {
    let mut engine = engine(D20, &[("weapon", "1d8")]);
    let roll = engine.compile("1d20 + weapon + bonus").unwrap().advantage().unwrap();
    engine.set_text("bonus", "1d4");
    assert_eq!(
        shown(&mut engine, &roll, &[3, 9, 5, 2]),
        "2d20kh1 (~3~, 9) + weapon (1d8 (5)) + bonus (1d4 (2)) = 16"
    );
    engine.set_var("weapon", 1);
    engine.set_var("bonus", 2);
    assert_eq!(
        shown(&mut engine, &roll, &[3, 9]),
        "2d20kh1 (~3~, 9) + weapon (1) + bonus (2) = 12"
    );
    engine.clear_vars();
    engine.on_text(|name| Some(format!("{}d1", name.len())));
    engine.set_seed(1);
    assert!(engine.total(&roll).unwrap().as_i64() > Some(11));

    let mut engine = self::engine(Roll20, &[]);
    let roll = engine.compile("?{D|1d4+1}*2").unwrap();
    assert_eq!(shown(&mut engine, &roll, &[3]), "1d4 (3) + 1 * 2 = 5");
    engine.set_var("D", 5);
    assert_eq!(shown(&mut engine, &roll, &[]), "D (5) * 2 = 10");
}

#[test]
fn an_answer_counts_in_scripts_and_exports() {
    let mut engine = engine(Roll20, &[]);
    let roll = engine.compile("?{D|1d1+1}*2").unwrap();
    let (lines, _) =
        Source::lines("file", "hit: ?{D|1d1+1}*2").export(&mut engine, &Export::new()).unwrap();
    let mut other = Engine::new();
    other.set_var("D", 5);
    other.eval(&other.export().standalone(true).roll(&roll).unwrap()).unwrap();
    assert_eq!(other.take_output(), "10\n");
    other.clear_vars();
    run_emitted(&mut other, &lines).unwrap();
    assert_eq!(other.total("hit(5)").unwrap().as_i64(), Some(10));
    engine.set_var("D", 5);
    assert_eq!(engine.eval("(roll \"?{D|1d1+1}*2\" 'roll20)").unwrap().as_i64(), Some(10));
}

#[test]
fn a_sheet_is_read_only_where_a_roll_reaches_it() {
    let mut engine = Engine::new();
    engine.load_sheet("ada", "\u{feff}# Ada\r\ndex: 3\r\n\r\nbroken: 1d6+\r\nuses: 2*broken\r\na: b+1\r\nb: 1d4*a\r\nzero: 1/0").unwrap();
    assert_eq!(engine.total("dex").unwrap().as_i64(), Some(3));
    for (text, message) in [
        ("1 + uses", "in `broken`, which is `1d6+`: a number or dice must follow `+`"),
        ("1 + a", "`a` refers to itself: a -> b -> a"),
        ("1 + zero", "in `zero`, which is `1/0`: division by zero"),
    ] {
        let error = engine.roll(text).unwrap_err();
        assert_eq!(
            (error.message(), error.text(), error.span()),
            (message, Some(text), Some(4..text.len()))
        );
    }
    for bad in ["x: 1\n1d6", "x: 1\nx: 2"] {
        assert_eq!(engine.load_sheet("bad", bad).unwrap_err().position(), Some((2, 1)));
    }
    assert!(engine.var("x").is_none());
}

#[test]
fn runaway_expansion_is_refused() {
    for (dialect, open, close) in
        [(D20, "", ""), (Roll20, "@{", "}"), (Foundry, "@", ""), (Isometry, "$", "")]
    {
        let (mut doubling, mut deep) = (engine(dialect, &[]), engine(dialect, &[]));
        for level in 0..200 {
            let next = format!("{open}v{}{close}", level + 1);
            doubling.set_text(
                &format!("v{level}"),
                &if level < 40 { format!("{next}+{next}") } else { "1d6".to_owned() },
            );
            deep.set_text(&format!("v{level}"), &next);
        }
        for engine in [&mut doubling, &mut deep] {
            let text = format!("{open}v0{close}");
            assert_eq!(engine.roll(&text).unwrap_err().kind(), ErrorKind::Limit, "{dialect}");
            assert_eq!(
                engine.message(&format!("[[{text}]]")).unwrap_err().kind(),
                ErrorKind::Limit,
                "{dialect}"
            );
        }
    }
    let mut empty = engine(Roll20, &[("v40", "")]);
    (0..40).for_each(|level| {
        empty.set_text(&format!("v{level}"), &format!("@{{v{}}}", level + 1).repeat(2))
    });
    assert_eq!(empty.message("@{v0}").unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn text_is_spliced_and_whole_numbers_stay_variables() {
    let texts = [
        ("die", "d8"),
        ("Sum", "1+@{N}"),
        ("n", "2"),
        ("plus", "+3"),
        ("minus", "-3"),
        ("adv", "2d20kh1"),
        ("C|hit", "1d4"),
    ];
    let mut engine = engine(Roll20, &texts);
    for (text, faces, line) in [
        ("1@{die}", &[5][..], "1d8 (5) = 5"),
        ("@{n}@{die}", &[5, 1], "(n (2))d8 (5, 1) = 6"),
        ("@{SUM}*2", &[], "1 + n (2) * 2 = 5"),
        ("@{n}@{n}", &[], "22 = 22"),
        ("1d6@{plus}@{minus}", &[1], "1d6 (1) + 3 - 3 = 1"),
        ("@{minus}**2+@{plus}", &[], "minus (-3) ** 2 + plus (3) = 12"),
        ("1d6[@{n} hands]", &[1], "1d6 (1) [2 hands] = 1"),
        ("1d#n+n#n", &[1], "1d2 (1) + n (2) = 3 # n"),
        ("1d6+#n #n", &[1], "1d6 (1) + 2 = 3 # n"),
        ("#adv + %{C|hit}", &[3, 9, 2], "2d20kh1 (~3~, 9) + 1d4 (2) = 11"),
    ] {
        assert_eq!(rolled(&mut engine, text, faces), line);
    }
    let error = engine.roll("1d20 + 2@{size}").unwrap_err();
    assert_eq!(
        (error.span(), error.remedies()),
        (Some(8..15), &[Remedy::Variable("size".into())][..])
    );
    engine.set_text("bad", "1d6 +* 2");
    let error = engine.roll("1 + @{bad}").unwrap_err();
    assert_eq!(error.span(), Some(4..10));
    assert!(error.message().starts_with("in `bad`, which is `1d6 +* 2`: "), "{error}");

    let mut engine =
        self::engine(Foundry, &[("scale.monk.die", "d8"), ("rage-damage", "2"), ("mod", "1")]);
    assert_eq!(
        rolled(&mut engine, "1@scale.monk.die + @rage-damage", &[5]),
        "1d8 (5) + rage-damage (2) = 7"
    );
    assert_eq!(rolled(&mut engine, "1d8x@mod=8", &[8, 8]), "1d8x(mod (1))=8 (8!, 8) = 16");
    assert!(engine.roll("@mod-1").unwrap_err().hint().unwrap().contains("hyphen"));
}

#[test]
fn markers_are_variables_only_when_switched_on() {
    let mut engine =
        engine(Isometry, &[("level", "3"), ("luck", "1d20"), ("@level", "1"), ("speed", "1.5")]);
    assert_eq!(
        rolled(&mut engine, "$level*5+@level+$luck", &[4]),
        "level (3) * 5 + @level (1) + luck (1d20 (4)) = 20"
    );
    assert_eq!(
        rolled(&mut engine, "($level)d6>@level", &[1, 5, 2]),
        "(level (3))d6>(@level (1)) (~1~, 5, ~2~) = 5"
    );
    assert_eq!(engine.total("$speed*3").unwrap().as_i64(), Some(5));
    engine.set_markers(false);
    assert_eq!(engine.roll("$level").unwrap_err().remedies().first(), Some(&Remedy::Markers));
}

#[test]
fn pcgen_variables_have_any_name() {
    let mut engine = engine(Pcgen, &[("STAT.3.BASE", "12"), ("COUNT[CLASSES]", "1d2")]);
    assert_eq!(
        rolled(&mut engine, "roll(\"3d6\")+var(\"STAT.3.BASE\")", &[1, 2, 3]),
        "roll(\"3d6 (1, 2, 3)\") + STAT.3.BASE (12) = 18"
    );
    assert!(rolled(&mut engine, "if(var('COUNT[CLASSES]')==2, 5, 1d4)", &[2]).ends_with(" = 5"));
}

/// Each row is a roll and what it becomes, which must also have the odds of that text.
#[track_caller]
fn changes(change: fn(&Roll) -> lambdice::Result<Roll>, rows: &[(Dialect, &str, &str)]) {
    for &(dialect, text, expected) in rows {
        let mut engine = engine(dialect, &[]);
        let roll = change(&engine.compile(text).unwrap()).unwrap();
        assert_eq!((&*roll.tree().unwrap().to_string(), roll.text()), (expected, text));
        assert!(roll.warnings().is_empty(), "{text}");
        let written = engine.compile(&expected.replace(' ', "")).unwrap();
        assert_eq!(odds(&mut engine, &roll), odds(&mut engine, &written), "{text}");
    }
}

#[test]
fn advantage_takes_the_first_single_d20() {
    changes(
        Roll::advantage,
        &[
            (D20, "1d4 + d20 [hit] + 1d20 # axe", "1d4 + 2d20kh1 [hit] + 1d20"),
            (
                D20,
                "2d20 + 1d20kh1 + (1d20)kl1 + 1d20ro1",
                "2d20 + 1d20kh1 + (1d20)kl1 + 2d20ro1kh1",
            ),
            (D20, "1d20ra20", "(1d20ra20, 1d20ra20)kh1"),
            (Roll20, "1d20cs>19>10", "{1d20cs>19>10, 1d20cs>19>10}kh1"),
            (Foundry, "1d20min10+2", "2d20min10kh1 + 2"),
            (Pcgen, "roll(1,20)+2", "2d20/1 + 2"),
            (Isometry, "1d20+2", "2d20>1 + 2"),
        ],
    );
    changes(Roll::disadvantage, &[(D20, "1d20+5", "2d20kl1 + 5"), (Pcgen, "d20", r"2d20\1")]);
}

#[test]
fn a_critical_hit_doubles_dice_and_their_keeps() {
    changes(
        Roll::critical,
        &[
            (D20, "d8 [cold] + 3d4kh2 + 2", "2d8 [cold] + 6d4kh4 + 2"),
            (D20, "(1d2)d(1d3) + 2d4pl", "(2 * (1d2))d(1d3) + 4d4pl2"),
            (D20, "(1d4, 1d6)kh1 + (2d4)kl1 + 2d4k>2", "(2d4, 2d6)kh1 + (4d4)kl2 + 4d4k>2"),
            (Roll20, "{1d4+1d6}k1 + (1.5)d4", "{2d4 + 2d6}k2 + (2 * round(1.5))d4"),
            (Foundry, "{2d4}kh + 2d4kh", "{4d4}kh + 4d4kh2"),
            (
                Pcgen,
                "roll(2,4,top(1)) + roll(2,3,[2]) + 2d3|1",
                "roll(4, 4, top(2)) + roll(4, 3, [3, 4]) + 4d3|1,2",
            ),
        ],
    );
}

#[test]
fn changes_reach_named_rolls_and_warn_if_there_is_nothing_to_change() {
    let mut engine = engine(D20, &[("check", "1d20 + 2")]);
    let roll = engine.compile("check + check # twice").unwrap();
    let line = "check (2d20kh1 (~3~, 20) + 2) + check (1d20 (4) + 2) = 28 (crit) # twice";
    assert_eq!(shown(&mut engine, &roll.advantage().unwrap(), &[3, 20, 4]), line);
    assert_eq!(
        Export::new().roll(&roll.critical().unwrap()).unwrap().matches("(roll 2 20)").count(),
        2
    );
    assert_eq!(engine.compile("2d6").unwrap().advantage().unwrap().warnings().len(), 1);
    assert_eq!(engine.compile("5").unwrap().critical().unwrap().warnings().len(), 1);
    engine.set_dialect(Scheme);
    assert_eq!(engine.compile("(roll 1 20)").unwrap().advantage().unwrap().warnings().len(), 1);
}

#[test]
fn any_term_can_be_rewritten() {
    let mut engine = engine(D20, &[("dex", "3")]);
    let roll = engine.compile("2 * 1d6 - dex").unwrap();
    let rewritten = roll.rewrite(|term| match term.kind() {
        NodeKind::Dice => Some("{} + {}e6".into()),
        NodeKind::Variable => Some("max({}, 4)".into()),
        _ => None,
    });
    assert_eq!(
        shown(&mut engine, &rewritten.unwrap(), &[1, 6, 2]),
        "2 * (1d6 (1) + 1d6e6 (6!, 2)) - max(dex (3), 4) = 14"
    );
    for bad in ["{} +", "1{}", "2rr1"] {
        let error =
            roll.rewrite(|term| (term.kind() == NodeKind::Dice).then(|| bad.into())).unwrap_err();
        assert_eq!((error.kind(), error.span()), (ErrorKind::Syntax, Some(4..7)), "{bad}");
    }
}

#[test]
fn a_variable_that_is_the_whole_roll_shows_its_own_value() {
    let mut engine = Engine::new();
    engine.set_text("a", "1.5");
    assert_eq!(engine.roll("a").unwrap().to_string(), "a (1.5) = 1");
}

#[test]
fn advantage_is_the_better_try_at_whatever_the_d20_is_tested_for() {
    for (dialect, text, with_advantage, with_disadvantage) in [
        (Roll20, "{1d20+2}<12", "3/4", "1/4"),
        (Roll20, "{1d20+2}>13", "3/4", "1/4"),
        (Roll20, "{22-1d20}>12", "3/4", "1/4"),
        (Roll20, "{1d20, 30}<10", "3/4", "1/4"),
        (Foundry, "{1d20+2}cs<=12", "3/4", "1/4"),
        (Foundry, "1d20cf<=10", "1/4", "3/4"),
        (Foundry, "{1d20+2}cf>12", "1/4", "3/4"),
        (D20, "1d20+2 <= 12", "3/4", "1/4"),
        (D20, "12 >= 1d20+2", "3/4", "1/4"),
        (D20, "1d20 % 2 == 0", "3/4", "1/4"),
        (D20, "(1d20 > 10) == 0", "3/4", "1/4"),
        (D20, "1d20 >= 11", "3/4", "1/4"),
    ] {
        let mut engine = engine(dialect, &[]);
        let roll = engine.compile(text).unwrap();
        let chances = [roll.advantage(), roll.disadvantage()].map(|roll| {
            let odds = engine.odds(&roll.unwrap(), &Default::default()).unwrap();
            odds.chance(|total| total.as_i64() == Some(1)).to_string()
        });
        assert_eq!(chances, [with_advantage, with_disadvantage], "{text}");
    }
}

#[test]
fn a_critical_hit_keeps_the_sign_of_a_count() {
    let mut engine = engine(Roll20, &[("n", "-1")]);
    let roll = engine.compile("10+@{n}d6+(@{n})d8").unwrap().critical().unwrap();
    engine.set_faces([2, 3]);
    assert_eq!(engine.total(&roll).unwrap().as_i64(), Some(5));
}
