//! What a text is found to be, and the rolls that it gives.

use lambdice::{Dialect, Engine, Error, ErrorKind, Limits, Result, Source, SourceKind};

const HELPERS: &str = "
    (define (show name thunk) (output name (thunk)))
    (define (both) (later) (show \"b\" (lambda () 2)))
    (define-syntax ask (syntax-rules () ((_ x) (output 'x x))))
    (define (answer name n) (output name n))
    (define (unrelated) 1)";

fn engine() -> Engine {
    let mut engine = Engine::new();
    engine.load("helpers.scm", HELPERS).unwrap();
    engine.load("more.scm", "(define (later) (show \"a\" (lambda () 1)))").unwrap();
    engine
}

/// What a source prints, and then the name and the total of each of its rolls.
fn rolled(engine: &mut Engine, source: &Source) -> Result<String> {
    source.open(engine, |engine, rolls| {
        let mut all = engine.take_output();
        for (name, roll) in rolls.iter() {
            let total = engine.total(roll)?;
            all += &format!("{}{}={total};", engine.take_output(), name.unwrap_or_default());
        }
        Ok(all)
    })
}

#[test]
fn a_script_that_names_no_output_is_one_roll_that_runs_once() {
    for start in [
        ";; damage output\n",
        "(define damage-output \"output\")",
        "(define (unused) (output \"x\" 1))",
        "(define (unused) (both))",
        "(define (output x) x) (output 1)",
        "(let ((output list)) (output 1))",
        "(define debugging #f) (when debugging (both))",
        "(unrelated)",
    ] {
        let mut engine = engine();
        let script = format!("{start} (display 'hi) (define d (roll 1 2)) (/ 6 (- (total d) 1))");
        engine.set_faces([2]);
        let source = Source::program("a.scm", &script);
        assert_eq!(rolled(&mut engine, &source).unwrap(), "hi=6;", "{start}");

        // No die is drawn to find the odds, so the division by zero cannot stop that.
        engine.set_faces([]);
        let odds = source.open(&mut engine, |engine, rolls| {
            engine.odds(rolls.iter().next().unwrap().1, &Default::default())
        });
        assert_eq!(odds.unwrap().errors().next().unwrap().1.to_string(), "1/2", "{start}");
    }
}

#[test]
fn outputs_are_found_however_they_are_reached() {
    for (script, expected) in [
        ("(both)", "a=1;b=2;"),
        ("(ask (+ 1 2))", "(+ 1 2)=3;"),
        ("(answer \"n\" 4)", "n=4;"),
        ("(for-each (lambda (f) (f)) (list later)) (display 'end)", "enda=1;"),
        ("(define go #f) (set! go later) (go)", "a=1;"),
        ("(define (f) (g)) (define (g) (later)) (define done (f))", "a=1;"),
        ("(let ((n 5)) (output \"n\" n) n)", "n=5;"),
    ] {
        assert_eq!(rolled(&mut engine(), &Source::program("a.scm", script)).unwrap(), expected);
    }
}

#[test]
fn a_script_that_leaves_out_its_outputs_says_so() {
    for script in ["(if #f (both) 1)", "(define d (roll 1 6)) (when #f (both)) d"] {
        let error = rolled(&mut engine(), &Source::program("a.scm", script)).unwrap_err();
        assert_eq!(error.message(), "a.scm could have named an output, but named none");
    }
}

#[test]
fn the_top_level_of_either_language_has_ten_times_the_steps() {
    let scheme = "(do ((n 0 (+ n 1))) ((= n TURNS))) (output \"n\" 1)";
    let anydice = "X: 0 loop N over {1..TURNS} { X: N } output 1";
    for (name, program, over_one) in [("a.scm", scheme, 30_000), ("a.anydice", anydice, 6_000)] {
        let mut engine = Engine::new();
        engine.set_limits(Limits::default().with_steps(10_000));
        let with = |turns: u32| program.replace("TURNS", &turns.to_string());
        assert!(rolled(&mut engine, &Source::program(name, &with(over_one))).is_ok(), "{name}");
        let error = rolled(&mut engine, &Source::program(name, &with(200_000))).unwrap_err();
        assert_eq!(error.message(), "over the limit of 100,000 steps in one evaluation");
    }
}

#[test]
fn any_text_is_found_to_be_what_it_is() {
    use SourceKind::{Lines, Message, Program};
    for (dialect, name, text, kind, expected) in [
        (Dialect::D20, "", "a: 1d1\n2d1", Lines, "a=1;=2;"),
        (Dialect::Roll20, "", "I hit [[1d1]] for [[2d1]]", Message, "=1;=2;"),
        (Dialect::D20, "", "Damage [[2d1]]", Message, "=2;"),
        (Dialect::Foundry, "", "[[2d1]] fire", Message, "=2;"),
        (Dialect::D20, "", "/r 3d1 to hit", Message, "=3;"),
        (Dialect::D20, "", "Hit!\n/r 1d1", Message, "=1;"),
        (Dialect::Roll20, "", "/em swings\n/r 2d1 to hit", Message, "=2;"),
        (Dialect::Roll20, "", "**Fireball** [[2d1]]", Message, "=2;"),
        (Dialect::D20, "", "A sword\nAttack [[1d1]] / [[2d1]]", Message, "=1;=2;"),
        (Dialect::Roll20, "", "[[2d1]] + [[$[[0]]+1]]", Message, "=2;=3;"),
        (
            Dialect::D20,
            "",
            "# Loot\n| d2 | Find |\n|-|-|\n| 1-2 | gold |",
            Program,
            "Loot=\"gold\";",
        ),
        (Dialect::D20, "", "d2\tSky\n1-2\tSun", Program, "table=\"Sun\";"),
        (Dialect::Roll20, "", "a: [[2d1]]d1", Lines, "a=2;"),
        (Dialect::D20, "a.ANYDICE", "output 3d1", Program, "output 1=3;"),
        (Dialect::AnyDice, "a.scm", "(roll 3 1)", Program, "=3;"),
        (Dialect::Scheme, "", "(output 'a 1)", Program, "a=1;"),
    ] {
        let (mut engine, source) = (Engine::new(), Source::any(name, text));
        engine.set_dialect(dialect);
        assert_eq!(source.inspect(&mut engine).unwrap().kind(), kind, "{text}");
        assert_eq!(rolled(&mut engine, &source).unwrap(), expected);
        engine.set_lenient(true);
        assert_eq!(source.kind(&mut engine), kind, "{text}");
    }
}

#[test]
fn a_roll_of_another_dialect_or_with_a_slip_is_not_taken_for_a_message() {
    for (dialect, text) in [
        (Dialect::D20, "[[1d4]]d6"),
        (Dialect::Roll20, "[[[[1d4]]d6"),
        (Dialect::Roll20, "[[1d4]]d6+"),
        (Dialect::D20, "1d20 + [[2]]"),
        (Dialect::Roll20, "a: [[1d20]]\nb: 1d6+"),
        (Dialect::Roll20, "[[$[[0]]+5]] more"),
    ] {
        let mut engine = Engine::new();
        engine.set_dialect(dialect);
        for source in [Source::any("", text), Source::roll(text)] {
            assert_eq!(
                source.inspect(&mut engine).unwrap_err().kind(),
                ErrorKind::Syntax,
                "{text}"
            );
        }
    }
}

#[test]
fn an_exported_query_is_not_answered_by_text_in_silence() {
    let mut engine = Engine::new();
    engine.set_dialect(Dialect::Roll20);
    let (scheme, _) =
        Source::roll("?{Cover|None,0|Half,2}+1").export(&mut engine, &Default::default()).unwrap();
    let source = Source::program("a.scm", &scheme);
    engine.set_text("Cover", "2");
    assert_eq!(rolled(&mut engine, &source).unwrap(), "=3;");
    for answer in ["Half", "1+4"] {
        engine.set_text("Cover", answer);
        let error = rolled(&mut engine, &source).unwrap_err();
        assert!(error.message().starts_with("`Cover` holds dice text"), "{error}");
    }
}

#[test]
fn an_error_in_a_script_that_is_one_roll_has_its_file() {
    let error: Error = rolled(&mut engine(), &Source::program("a.scm", "1\n(car 0)")).unwrap_err();
    assert_eq!((error.kind(), error.file()), (ErrorKind::Value, Some("a.scm")));
    assert_eq!(error.position(), Some((2, 1)));
}

#[test]
fn advantage_and_disadvantage_cancel() {
    for (advantage, disadvantage, total) in [(true, false, 17), (false, true, 4), (true, true, 4)] {
        let mut engine = Engine::new();
        engine.set_faces(if advantage == disadvantage { vec![4] } else { vec![4, 17] });
        let source = Source::roll("1d20").with_advantage(advantage, disadvantage);
        assert_eq!(rolled(&mut engine, &source).unwrap(), format!("={total};"));
    }
}
