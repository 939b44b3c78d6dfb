//! Each rule of AnyDice, and every way to run a program.

use crate::common::{Generator, errors_in};
use lambdice::{Dialect, Engine, ErrorKind, Export, Limits, OddsOptions, Output, SimOptions};

fn engine() -> Engine {
    let mut engine = Engine::new();
    engine.set_dialect(Dialect::AnyDice);
    engine.set_seed(1);
    engine
}

/// Each output's outcomes: a sure one alone, and any other with its chance.
fn solved(engine: &mut Engine, outputs: &[Output]) -> String {
    let solve = |output: &Output| {
        let odds = engine.odds(output.roll(), &Default::default()).unwrap();
        let outcomes = odds.outcomes().map(|(value, chance)| format!("{value}:{chance}"));
        outcomes.collect::<Vec<_>>().join(" ").trim_end_matches(":1").to_owned()
    };
    outputs.iter().map(solve).collect::<Vec<_>>().join("; ")
}

/// Checks each program, and the Scheme that it compiles to.
#[track_caller]
fn gives(rows: &[(&str, &str)]) {
    for &(program, expected) in rows {
        let (mut engine, mut plain) = (engine(), Engine::new());
        let outputs =
            engine.outputs("program", program).unwrap_or_else(|error| panic!("{program}: {error}"));
        assert_eq!(solved(&mut engine, &outputs), expected, "{program}");
        let scheme = Export::new().roll(&engine.compile(program).unwrap()).unwrap();
        let outputs = plain.outputs("program.scm", &scheme).unwrap();
        assert_eq!(solved(&mut plain, &outputs), expected, "{scheme}");
    }
}

#[test]
fn a_thin_tail_keeps_its_precision() {
    let tail = "function: keep N:n { if N >= 2398 { result: N } } output [keep 400d6]";
    gives(&[(tail, "2398:200/201 2399:400/80601 2400:1/80601")]);
}

#[test]
fn a_tail_may_be_squared_without_end() {
    let program = "function: N:n or AGAIN:d { if N = 1 { result: AGAIN } result: N }
                   X: d3 loop I over {1..60} { X: [X or X] }";
    let mut engine = engine();
    let odds = engine.odds(&*format!("{program} output X"), &Default::default()).unwrap();
    let chances: Vec<f64> = odds.outcomes().map(|(_, chance)| chance.to_f64()).collect();
    assert_eq!(chances, [0.0, 0.5, 0.5]);

    let thin =
        format!("{program} function: only N:n {{ if N = 1 {{ result: N }} }} output [only X]");
    assert_eq!(engine.outputs("program", &thin).unwrap_err().kind(), ErrorKind::Limit);
    let portable = Export::new().standalone(true).roll(&engine.compile(&thin).unwrap()).unwrap();
    assert!(Engine::new().eval(&portable).unwrap_err().message().contains("too thin"));
}

#[test]
fn two_very_large_dice_keep_their_tails() {
    let mut engine = engine();
    let mut solve = |program| {
        let outputs = engine.outputs("program", program).unwrap();
        engine.odds(outputs[0].roll(), &Default::default()).unwrap()
    };
    let (rough, exact) = (
        solve("function: twice X:d { result: X + X } output [twice 600d4]"),
        solve("output 1200d4"),
    );
    assert!(rough.is_rounded() && !exact.is_rounded());
    assert_eq!(rough.outcomes().count(), exact.outcomes().count());
    for ((value, ours), (_, theirs)) in rough.outcomes().zip(exact.outcomes()) {
        let (ours, theirs) = (ours.to_f64(), theirs.to_f64());
        assert!((ours - theirs).abs() <= 1e-12 * theirs + 1e-320, "{value}: {ours} and {theirs}");
    }
}

#[test]
fn rounded_weights_are_never_shown_as_exact() {
    // Each turn doubles the size of the weights.
    let program = "X: d3 > 1 loop I over {1..14} { X: (X & X) = (d3 > 2) } output X output d6";
    let mut engine = engine();
    let outputs = engine.outputs("program", program).unwrap();
    let [rounded, exact] =
        [0, 1].map(|at| engine.odds(outputs[at].roll(), &Default::default()).unwrap());
    assert!(rounded.is_rounded() && !exact.is_rounded());
    let expected = (0..14).fold(2.0 / 3.0, |p: f64, _| (2.0 - p * p) / 3.0);
    let chance = rounded.chance(|value| value.as_i64() == Some(1));
    assert!((chance.to_f64() - expected).abs() < 1e-12 && !chance.to_string().contains('/'));
}

#[test]
fn numbers_and_operators() {
    gives(&[
        ("1 + 2 * 3 ^ 2 \\ a comment \\", "19"),
        ("output -7/2 output 1/0 output 2^3^2 output -2^2 output 2^-1", "-3; 0; 64; 4; 0"),
        ("output 1 | 0 & 0 output !3 output 2 != 1 + 1", "0; 0; 0"),
        ("output #246 output {1,3}@246 output 4@246", "3; 8; 0"),
    ]);
}

#[test]
fn sequences() {
    gives(&[
        ("{1:2, {2..3}:0, d2 + 3}", "1:1/2 4:1/4 5:1/4"),
        ("output {1..3} + 0 output -{1,2} output #{3..1} output {1,2,2}@{2,4,6}", "6; -3; 0; 10"),
        (
            "output {1,5,6} >= 5 output {1,2} < {1,3} output {1,2} = {1} output {1,1} = d2",
            "2; 1; 0; 0:1/2 1:1/2",
        ),
    ]);
}

#[test]
fn dice() {
    gives(&[
        ("2d{0,1,1}", "0:1/9 1:4/9 2:4/9"),
        ("output d0 output 0d6 output d-2 output -1d2", "0; 0; -2:1/2 -1:1/2; -2:1/2 -1:1/2"),
        ("d2d2", "1:1/4 2:3/8 3:1/4 4:1/8"),
        ("X: d2 output X - X", "-1:1/4 0:1/2 1:1/4"),
        ("output #(3d6) output #(3d6 + 0) output 2@3d2", "3; 1; 1:1/2 2:1/2"),
        ("set \"position order\" to \"lowest first\" output 1@2d2 output 1@12", "1:3/4 2:1/4; 2"),
        ("output d{} output d{} + 1 output d{} * 2 output #d{}", "; 1; ; 0"),
    ]);
}

#[test]
fn built_in_functions() {
    gives(&[
        (
            "output [highest 1 of 2d2] output [lowest 1 of 2d2] output [middle 1 of 3d2]",
            "1:1/4 2:3/4; 1:3/4 2:1/4; 1:1/2 2:1/2",
        ),
        (
            "output [highest d2 of 2d1] output [highest of d3 and 2] output [lowest of 1 and 2]",
            "1:1/2 2:1/2; 2:2/3 3:1/3; 1",
        ),
        ("output [highest 2 of {1,5} and {3}] output [lowest 2 of {1,5} and {3}]", "8; 4"),
        (
            "output [count {2,2} in 2d2] output [2d2 contains 1] output [{1,2} contains d3]",
            "0:1/4 2:1/2 4:1/4; 0:1/4 1:3/4; 0:1/3 1:2/3",
        ),
        (
            "output [explode d2] set \"explode depth\" to 1 output [explode d2]",
            "1:1/2 3:1/4 5:1/8 6:1/8; 1:1/2 3:1/4 4:1/4",
        ),
        (
            "output [absolute d{-1,1}] output [maximum of 2d6] output 1@[sort {1,3,2}] output 1@[reverse {1,3,2}]",
            "1; 12; 3; 2",
        ),
        ("output [absolute -1] function: absolute N { result: 7 } output [absolute -1]", "1; 7"),
    ]);
}

#[test]
fn functions_expand_dice_and_have_dynamic_scope() {
    gives(&[
        (
            "function: twice N:n { result: N + N } output [twice d2] output [twice {1,2}]",
            "2:1/2 4:1/2; 6",
        ),
        ("function: gap S:s { result: 1@S - 2@S } output [gap 2d3]", "0:1/3 1:4/9 2:2/9"),
        (
            "function: how many D:d { result: #D } output [how many 3d6] output [how many {1,2}]",
            "3; 1",
        ),
        ("function: N:n if odd { if N != 2 { result: N } } output [d3 if odd]", "1:1/2 3:1/2"),
        (
            "function: deep { result: 1 + [deep] } output [deep] set \"maximum function depth\" to 3 output [deep]",
            "10; 3",
        ),
        (
            "function: in { result: X } function: out { X: 2 result: [in] } X: 1 output [out] output X",
            "2; 1",
        ),
        ("I: 0 function: N:n { I: I + 10 result: I + N } output [d2] output I", "11:1/2 22:1/2; 0"),
        (
            "function: first S:s { loop N over S { if N > 1 { result: N } } result: 0 } output [first {1,3,2}] output [first 1]",
            "3; 0",
        ),
        (
            "loop N over {1..3} { if N = 1 { output 7 } else if N = 2 { output 8 } else { output N } }",
            "7; 8; 3",
        ),
    ]);
}

#[test]
fn an_expansion_goes_in_the_sites_order() {
    gives(&[
        ("I: 0 function: S:s { I: I + 1 if I = 2 { result: 10 * 1@S + 2@S } } output [2d3]", "32"),
        (
            "function: A:n and A:n { result: A } output [1 and 2] output [highest 2 of 1 and 2 and 3]",
            "1; 5",
        ),
    ]);
}

#[test]
fn outputs_are_named_and_programs_leave_nothing_behind() {
    let mut engine = engine();
    engine.set_var("BONUS", 2);
    let program =
        "D: 2d4 S: {1} loop N over {5} { output N + BONUS named \"[N] [D] [S] [x]\" } output 1";
    let outputs = engine.outputs("program", program).unwrap();
    assert_eq!(outputs.iter().map(Output::name).collect::<Vec<_>>(), ["5 2d4 {?} [x]", "output 2"]);
    assert_eq!(solved(&mut engine, &outputs), "7; 1");
    assert_eq!(engine.outputs("next", "D").unwrap_err().kind(), ErrorKind::Unbound);
}

#[test]
fn a_program_is_a_roll_and_exports_with_the_same_dice() {
    let mut engine = engine();
    let odds = engine.odds("[highest 3 of 4d6]", &Default::default()).unwrap();
    assert_eq!(odds.chance(|total| total.as_i64() == Some(18)).to_string(), "7/432");
    assert_eq!(engine.total("output 1 output 2d1").unwrap().to_string(), "(1 2)");

    let program = "function: f N:n { result: Nd3 } output [f d4] * 2 - d6 output {1,3}@4d[explode d4] output [count 1 in 9d3] output [highest 3 of 8d20]";
    for seed in 0..5 {
        engine.set_seed(seed);
        let outputs = engine.outputs("program", program).unwrap();
        let rolled: String = outputs
            .iter()
            .map(|output| format!("{}: {}\n", output.name(), engine.total(output.roll()).unwrap()))
            .collect();
        let portable = Export::new()
            .standalone(true)
            .seed(seed)
            .roll(&engine.compile(program).unwrap())
            .unwrap();
        let mut other = Engine::new();
        other.eval(&portable).unwrap();
        assert_eq!(other.take_output(), rolled);
    }
}

#[test]
fn errors_are_placed() {
    for (place, message) in [
        ("output «(»1 + 2", "this `(` is never closed"),
        ("output 1 «+»", "something must follow `+`"),
        ("output 4d6«kh»3", "`kh` has no meaning here"),
        ("output 1«.»5", "AnyDice has only whole numbers"),
        ("loop N «{»1} {}", "expected `over`, not `{`"),
        ("function: f { «output» 1 }", "`output` cannot be inside a function"),
        ("output «legacy» \"4d6h3\"", "AnyDice's `legacy` notation is not supported"),
        ("output «[best d6]»", "there is no function [best ?]"),
        (
            "«if d2» { output 1 }",
            "a condition must be a number, and not dice; a function with a parameter N:n gets each number",
        ),
        ("«loop N over 3» { output N }", "a loop goes over a sequence, such as {1..6}"),
        ("output «X + 1» X: 1", "this variable has no value yet"),
    ] {
        let error = engine().outputs("program", &place.replace(['«', '»'], "")).unwrap_err();
        let (text, span) = (error.text().unwrap(), error.span().unwrap());
        let marked =
            format!("{}«{}»{}", &text[..span.start], &text[span.clone()], &text[span.end..]);
        assert_eq!((&*marked, error.message()), (place, message));
    }
    let problems = errors_in(&mut engine(), "program", "if 0 { output [best d6] + Y }");
    assert_eq!(
        problems.iter().map(|problem| problem.message()).collect::<Vec<_>>(),
        ["there is no function [best ?]", "`Y` is not defined"]
    );
}

#[test]
fn limits_hold() {
    let (deep, long) = (
        format!("{}1{}", "{".repeat(50_000), "}".repeat(50_000)),
        format!("1{}", "+1".repeat(50_000)),
    );
    for program in [
        "1000000d1000",
        "d1000000000000",
        "{1:1000000000000}",
        "1@1000000000000d2",
        "500@1000d1000",
        "d100000 * d100000",
        "9^9^9^9^9^9^9^9^9^9^9^9",
        "d9^{99, d1}",
        "function: f S:s { result: 1 } output [f 100d100]",
        "set \"maximum function depth\" to 999999999 function: f { result: [f] } output [f]",
        &deep,
        &long,
    ] {
        let mut engine = engine();
        engine.set_limits(Limits::default().with_steps(100_000));
        let budget = OddsOptions::default().with_steps(100_000);
        let solved =
            engine.outputs("program", program).and_then(|all| engine.odds(all[0].roll(), &budget));
        assert_eq!(solved.err().map(|error| error.kind()), Some(ErrorKind::Limit), "{program:.60}");
    }
}

#[test]
fn slips_get_hints() {
    for (program, hint) in [
        ("ATK: 3 output ATTK", "`ATK`"),
        ("[hihgest 3 of 4d6]", "`[highest ? of ?]`"),
        ("output 3D6", "lower case"),
        ("X = 3 output X", "colon"),
    ] {
        let errors = [engine().outputs("program", program).err(), engine().total(program).err()];
        for error in errors.map(Option::unwrap) {
            assert!(error.hint().is_some_and(|own| own.contains(hint)), "{program}: {error:?}");
        }
    }
    let error = Engine::new().total("[highest 3 of 4d6]").unwrap_err();
    assert_eq!(error.remedies(), [lambdice::Remedy::Dialect("anydice")]);
}

#[test]
fn a_program_tells_its_unset_variables_and_its_open_comment() {
    assert_eq!(engine().compile("X: 1 output d6 + K + X").unwrap().variables(), ["K"]);
    let warnings = |text| engine().outputs("program", text).unwrap()[0].roll().warnings().len();
    let programs = ["output d6 \\ first\noutput d8", "output d6 \\ last\n", "output d6 \\ a\nb \\"];
    assert_eq!(programs.map(warnings), [1, 0, 0]);
}

#[test]
fn large_sums_are_within_the_limits() {
    let mut engine = engine();
    let outputs = engine.outputs("program", "output 200d100 output 300d{0, 1, 1, 3}").unwrap();
    let mut mean = |at: usize| engine.odds(outputs[at].roll(), &Default::default()).unwrap().mean();
    assert_eq!([mean(0), mean(1)], [Some(10_100.0), Some(375.0)]);
}

#[test]
fn an_output_of_dice_and_built_in_functions_is_ordinary_scheme() {
    let scheme = |program| Export::new().roll(&engine().compile(program).unwrap()).unwrap();
    assert_eq!(
        scheme("output [highest 3 of 4d6] + 2"),
        "(output \"output 1\" (+ (total (keep-top 3 (roll 4 6))) 2))\n"
    );
    assert_eq!(
        scheme("AC: 15 HIT: d20 + 5 output HIT >= AC named \"hit\""),
        "(define AC 15)\n(output \"hit\" (if (>= (+ (total (roll 1 20)) 5) AC) 1 0))\n"
    );
    assert!(scheme("loop N over {1..3} { output Nd6 }").contains("(total (roll N 6))"));

    let mut engine = engine();
    engine.set_faces([6, 1, 4, 3]);
    assert!(
        engine
            .roll("[highest 3 of 4d6] + 2")
            .unwrap()
            .to_string()
            .ends_with("{d6 (6, ~1~, 4, 3)} = 15")
    );
    engine.set_seed(1);
    for program in
        ["output 3000d1000 * 3000d1000 > 0", "X: 3000d1000 + 1 loop N over {1} { output X > N }"]
    {
        let outputs = engine.outputs("program", program).unwrap();
        let estimate = engine
            .simulate(outputs[0].roll(), &SimOptions::default().with_trials(20), |_| {})
            .unwrap();
        assert_eq!(estimate.mean(), Some(1.0));
    }
}

#[test]
fn ordinary_dice_have_the_odds_that_the_library_gives() {
    let (mut generator, mut ordinary) = (Generator::new(27, (3, 4)), 0);
    for turn in 0..600 {
        let text = generator.roll(Dialect::AnyDice, turn % 4);
        let setting =
            ["", "set \"position order\" to \"lowest first\"", "set \"explode depth\" to 1"]
                [turn % 3];
        let [own, library] =
            [format!("output {text}"), format!("function: it {{ result: {text} }} output [it]")]
                .map(|output| {
                    let (mut engine, program) = (
                        engine(),
                        format!("{setting} K: 2 D: 2d3 loop N over {{-1, 0, 2}} {{ {output} }}"),
                    );
                    engine.set_var("H", -2);
                    engine
                        .outputs("program", &program)
                        .map(|outputs| solved(&mut engine, &outputs))
                        .ok()
                });
        assert!(library.is_none() || own == library, "{setting} {text}: {own:?} and {library:?}");
        let program = engine().compile(&format!("K: 2 N: 1 D: 2d3 output {text}")).unwrap();
        ordinary += usize::from(!Export::new().roll(&program).unwrap().contains("import"));
    }
    assert!(ordinary > 400, "{ordinary}");
}
