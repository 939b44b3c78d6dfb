//! The embedding API, as a bot or a game would use it.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::sync::{Arc, Mutex};

use crate::common::{errors_in, run_emitted};
use lambdice::lexpr::{self, sexp};
use lambdice::rand::SeedableRng;
use lambdice::rand::rngs::Xoshiro256PlusPlus;
use lambdice::{
    Dialect, Engine, Error, ErrorKind, Export, Limits, OddsOptions, Result, Roll, SimOptions,
    Source, Value,
};

#[track_caller]
fn int(result: Result<Value>) -> i64 {
    result.unwrap().as_i64().unwrap()
}

#[track_caller]
fn kind<T>(result: Result<T>) -> ErrorKind {
    result.err().expect("an error").kind()
}

fn loaded(script: &str) -> Engine {
    let mut engine = Engine::new();
    engine.load("house.scm", script).unwrap();
    engine
}

#[test]
fn a_compiled_roll_is_rolled_by_other_engines_on_other_threads() {
    fn shared<T: Clone + Send + Sync + 'static>() {}
    shared::<(Roll, Value, Error, lambdice::Outcome, lambdice::Interrupt, Source)>();

    let roll = Engine::new().compile("2d1 + bonus(dex)").unwrap();
    std::thread::scope(|scope| {
        for n in 1..=4 {
            let (mut engine, roll) = (loaded(&format!("(define (bonus x) (* x {n}))")), &roll);
            scope.spawn(move || {
                engine.set_dialect(Dialect::Isometry);
                engine.set_var("dex", 10);
                assert_eq!(int(engine.total(roll)), 2 + 10 * n);
                assert_eq!(engine.roll(roll).unwrap().total().as_i64(), Some(2 + 10 * n));
            });
        }
    });
    assert_eq!(
        (roll.text(), roll.dialect(), roll.variables()),
        ("2d1 + bonus(dex)", Dialect::D20, vec!["dex"])
    );
    assert_eq!(lambdice::roll("3d1+1").unwrap().total().as_i64(), Some(4));
}

#[test]
fn variables_are_bound_directly_or_through_a_callback() {
    let mut engine = Engine::new();
    let roll = engine.compile("(level)d1 + list * 2").unwrap();
    assert_eq!(kind(engine.total(&roll)), ErrorKind::Unbound);

    let level = Arc::new(AtomicI64::new(3));
    let sheet = level.clone();
    engine.on_var(move |name| (name == "level").then(|| sheet.load(Ordering::Relaxed).into()));
    engine.set_var("list", Value::number("1/2").unwrap());
    assert_eq!(int(engine.total(&roll)), 4);
    level.store(5, Ordering::Relaxed);
    assert_eq!((int(engine.total(&roll)), int(engine.eval("(* level 2)"))), (6, 10));
    engine.set_var("level", 7);
    assert_eq!((int(engine.total(&roll)), engine.var("level")), (8, Some(7.into())));

    engine.clear_vars();
    assert_eq!(engine.total(&roll).unwrap_err().message(), "`list` is not defined");
    engine.set_var("list", "long");
    assert_eq!(kind(engine.total(&roll)), ErrorKind::Value);
}

#[test]
fn a_query_takes_its_default_until_it_is_answered() {
    let mut engine = Engine::new();
    engine.set_dialect(Dialect::Roll20);
    let roll = engine.compile("?{How many?|2}d1 + ?{Bonus}").unwrap();
    let queries = engine.queries(roll.text()).unwrap();
    let asked: Vec<_> = queries.iter().map(|query| (query.prompt(), query.default())).collect();
    assert_eq!(asked, [("How many?", Some("2")), ("Bonus", None)]);
    engine.set_var("Bonus", 10);
    assert_eq!(int(engine.total(&roll)), 12);
    engine.set_var("How many?", 5);
    assert_eq!(int(engine.total(&roll)), 15);
}

#[test]
fn host_functions_take_typed_arguments() {
    let mut engine = Engine::new();
    engine.register("seven", || 7);
    engine.register("half-of", |n: f64| n / 2.0);
    engine.register("sum", |rows: Vec<Vec<i64>>| rows.concat().iter().sum::<i64>());
    engine.register("echo", |form: lexpr::Value| form);
    engine.register("describe", |a: i64, b: f64, c: bool, d: String, e: Value, f: Vec<String>| {
        format!("{a} {b} {c} {d} {e} {f:?}")
    });
    assert_eq!(int(engine.total("seven() + half_of(4d1)")), 9);
    assert_eq!(int(engine.eval("(apply + (map sum '(((1 2) (3)) ())))")), 6);
    assert_eq!(engine.eval("(echo '(a #(1) . \"b\"))").unwrap().to_string(), "(a #(1) . \"b\")");
    assert_eq!(
        engine.eval("(describe (roll 2 1) 1/2 #t \"é\" 'x '(\"y\"))").unwrap().as_str(),
        Some("2 0.5 true é x [\"y\"]")
    );

    for (call, message) in [
        ("(half-of \"2\")", "expected a number, got \"2\""),
        ("(sum '((1.5)))", "expected a whole number of at most 64 bits, got 1.5"),
        ("(sum 1)", "expected a list, got 1"),
        ("(seven 1)", "`seven` takes 0 arguments, and got 1"),
    ] {
        let error = engine.eval(call).unwrap_err();
        assert!(error.message().contains(message), "{error}");
        assert_eq!(error.span(), Some(0..call.len()), "{call}");
    }
    engine.register("seven", |n: i64| n * 7);
    assert_eq!(int(engine.total("seven(2)")), 14);
}

#[test]
fn a_host_functions_error_is_placed_and_can_be_caught() {
    let mut engine = Engine::new();
    engine.register("armour", |id: i64| {
        if id == 1 { Ok(15) } else { Err(Error::new(ErrorKind::Value, "no such monster")) }
    });
    engine.register("quota", || -> Result<()> {
        Err(Error::new(ErrorKind::Limit, "over the quota"))
    });
    let error = engine.roll("armour(1) + armour(2)").unwrap_err();
    assert!(error.message().contains("no such monster"));
    assert_eq!(error.span(), Some(12..21));
    assert_eq!(int(engine.eval("(guard (e ((error-object? e) 10)) (armour 2))")), 10);
    assert_eq!(kind(engine.eval("(guard (e (#t 10)) (quota))")), ErrorKind::Limit);
}

#[test]
fn odds_take_only_pure_host_functions() {
    let mut engine = Engine::new();
    engine.register_pure("parity", |n: i64| n % 2);
    engine.register("clock", |n: i64| n);
    let odds = engine.odds("parity(1d3)", &OddsOptions::default()).unwrap();
    assert_eq!(odds.chance(|total| total.as_i64() == Some(1)).to_string(), "2/3");
    assert_eq!(kind(engine.odds("clock(1d3)", &OddsOptions::default())), ErrorKind::Unsupported);
}

#[test]
fn procedures_are_called_by_name() {
    let mut engine = loaded(
        "(define (damage dice . bonuses) (join (roll dice 1) (roll (apply + bonuses) 1))) (define hp 3) (define (swap pair) (reverse pair))",
    );
    assert_eq!(int(engine.call("damage", &[2.into(), 3.into(), 4.into()])), 9);
    assert_eq!(int(engine.call("max", &[2.into(), 3.into()])), 3);
    assert_eq!(
        engine.call("swap", &[vec!["a".into(), true.into()].into()]).unwrap().as_list(),
        Some(vec![true.into(), "a".into()])
    );
    assert_eq!(
        ["damage", "hp", "heal"].map(|name| kind(engine.call(name, &[]))),
        [ErrorKind::Value, ErrorKind::Value, ErrorKind::Unbound]
    );
}

#[test]
fn lexpr_values_go_in_and_come_out() {
    let mut engine = Engine::new();
    let form = engine.compile("4d1kh3+2").unwrap().to_lexpr().unwrap();
    assert_eq!(form.to_string(), "(+ (total (keep-top 3 (roll 4 1))) 2)");
    assert_eq!(int(engine.eval_sexp(&form)), 5);

    let data = sexp!((orc "Grukk" 15 #t (1.5 . 2)));
    engine.set_var("monster", Value::try_from(&data).unwrap());
    assert_eq!(engine.eval("monster").unwrap().to_lexpr().unwrap(), data);
    for inexpressible in ["1/3", "(expt 2 64)", "car", "'#0=(1 . #0#)"] {
        assert_eq!(
            kind(engine.eval(inexpressible).unwrap().to_lexpr()),
            ErrorKind::Value,
            "{inexpressible}"
        );
    }
}

#[test]
fn values_are_exact_and_ordered() {
    let number = |text| Value::number(text).unwrap();
    let mut values = [
        "b".into(),
        number("100000000000000000000"),
        number("1/3"),
        true.into(),
        number("−2"),
        number("0.50"),
    ];
    values.sort();
    assert_eq!(
        values.each_ref().map(Value::to_string),
        ["-2", "1/3", "0.5", "100000000000000000000", "\"b\"", "#t"]
    );
    assert_eq!(values.each_ref().map(Value::is_integer), [true, false, false, true, false, false]);
    assert_eq!((number("4/2"), values[3].as_i64()), (2.into(), None));
    assert!(["", "two", "1/0", "1 2"].iter().all(|text| Value::number(text).is_err()));
}

#[test]
fn output_belongs_to_the_last_evaluation() {
    let mut engine = loaded("(define (shout n) (display \"hit \") (write n) n)");
    engine.roll("shout(1)").unwrap();
    engine.roll("shout(2)").unwrap();
    assert_eq!([engine.take_output(), engine.take_output()], ["hit 2", ""]);
    engine.roll("shout(3)/0").unwrap_err();
    assert_eq!(engine.take_output(), "hit 3");

    // One user's output must not be left for the next, whose text fails before it runs.
    engine.roll("shout(4)").unwrap();
    engine.roll("1d").unwrap_err();
    assert_eq!(engine.take_output(), "");
    engine.eval("(shout 5)").unwrap();
    engine.eval("(").unwrap_err();
    assert_eq!(engine.take_output(), "");
}

#[test]
fn an_output_callback_can_stop_a_script() {
    let (mut engine, log) = (Engine::new(), Arc::new(Mutex::new(String::new())));
    let sink = log.clone();
    engine.on_output(move |text| {
        let mut log = sink.lock().unwrap();
        log.push_str(text);
        if log.len() < 3 { Ok(()) } else { Err(std::io::ErrorKind::BrokenPipe.into()) }
    });
    assert_eq!(
        kind(engine.eval("(do ((n 0 (+ n 1))) (#f) (guard (e (#t 0)) (display n)))")),
        ErrorKind::Interrupted
    );
    assert_eq!((&**log.lock().unwrap(), &*engine.take_output()), ("012", ""));
}

#[test]
fn dice_come_from_a_seed_or_any_generator() {
    let draws = |prepare: &dyn Fn(&mut Engine)| {
        let mut engine = Engine::new();
        engine.set_seed(0);
        prepare(&mut engine);
        [
            int(engine.total("1d1000000000")),
            engine.roll("1d1000000000").unwrap().total().as_i64().unwrap(),
        ]
    };
    let seeded = |seed| draws(&|engine| engine.set_seed(seed));
    let generated = |seed| draws(&|engine| engine.set_rng(Xoshiro256PlusPlus::seed_from_u64(seed)));
    assert_eq!((seeded(1), generated(1)), (seeded(1), generated(1)));
    assert!(seeded(1) != seeded(2) && generated(1) != generated(2) && seeded(1)[0] != seeded(1)[1]);
    assert_ne!(draws(&Engine::set_random), draws(&Engine::set_random));
}

#[test]
fn replayed_faces_last_across_rolls_and_must_fit() {
    let mut engine = Engine::new();
    engine.set_lenient(true);
    engine.set_faces([3, 5, 20]);
    assert_eq!(int(engine.total("2d6")), 8);
    assert_eq!(kind(engine.check_faces_used()), ErrorKind::Replay);
    assert_eq!(int(engine.total("1d20")), 20);
    engine.check_faces_used().unwrap();
    assert_eq!(kind(engine.total("1d20")), ErrorKind::Replay);
    engine.set_faces([7]);
    assert_eq!(kind(engine.eval("(guard (e (#t 0)) (roll 1 6))")), ErrorKind::Replay);
}

#[test]
fn lenient_mode_gives_a_warning_and_0() {
    let mut engine = Engine::new();
    engine.set_lenient(true);
    for (text, warning) in [
        ("1d6+", Some("a number or dice must follow `+`")),
        ("5+1/0", Some("division by zero")),
        ("0", None),
    ] {
        let outcome = engine.roll(text).unwrap();
        assert_eq!(
            (
                outcome.total().as_i64(),
                outcome.warnings().next().map(Error::message),
                outcome.is_forgiven()
            ),
            (Some(0), warning, warning.is_some())
        );
    }
}

/// Does some endless work, while another thread interrupts it as soon as it has called `started`.
fn interrupted<T>(work: impl FnOnce(&mut Engine) -> T) -> T {
    let mut engine =
        loaded("(define (forever) (started) (let loop () (guard (e (#t 0)) (raise 1)) (loop)))");
    engine.set_limits(Limits::default().with_steps(u64::MAX));
    let (interrupt, started) = (engine.interrupt(), Arc::new(AtomicBool::new(false)));
    let flag = started.clone();
    engine.register_pure("started", move || {
        flag.store(true, Ordering::SeqCst);
        0
    });
    let watcher = std::thread::spawn(move || {
        while !started.load(Ordering::SeqCst) {
            std::thread::yield_now();
        }
        interrupt.interrupt();
    });
    let result = work(&mut engine);
    watcher.join().unwrap();
    assert_eq!(int(engine.eval("(do ((n 0 (+ n 1))) ((= n 100000) n))")), 100_000);
    result
}

#[test]
fn another_thread_interrupts_rolls_scripts_odds_and_simulations() {
    assert_eq!(kind(interrupted(|engine| engine.roll("forever()"))), ErrorKind::Interrupted);
    assert_eq!(kind(interrupted(|engine| engine.call("forever", &[]))), ErrorKind::Interrupted);
    assert_eq!(kind(interrupted(|engine| engine.eval("(forever)"))), ErrorKind::Interrupted);
    let unbounded = OddsOptions::default().with_steps(u64::MAX);
    assert_eq!(
        kind(interrupted(|engine| engine.odds("1d6+forever()", &unbounded))),
        ErrorKind::Interrupted
    );

    let endless = SimOptions::default().with_trials(1 << 50).with_threads(2);
    let estimate =
        interrupted(|engine| engine.simulate("1d6+started()", &endless, |_| {})).unwrap();
    assert!((1..1 << 50).contains(&estimate.trials()));
    assert_eq!(estimate.outcomes().map(|(_, count)| count).sum::<u64>(), estimate.trials());
}

#[test]
fn interrupting_an_idle_engine_does_nothing() {
    let mut engine = loaded("(define (spin) (do ((n 0 (+ n 1))) ((= n 100000) 1)))");
    let roll = engine.compile("spin()").unwrap();
    let calls: [&dyn Fn(&mut Engine) -> bool; 9] = [
        &|engine| engine.roll(&roll).is_ok(),
        &|engine| engine.total(&roll).is_ok(),
        &|engine| engine.total("spin()").is_ok(),
        &|engine| engine.odds(&roll, &OddsOptions::default()).is_ok(),
        &|engine| engine.eval("(spin)").is_ok(),
        &|engine| engine.eval_sexp(&sexp!((spin))).is_ok(),
        &|engine| engine.call("spin", &[]).is_ok(),
        &|engine| Source::lines("a.dice", "spin()").inspect(engine).is_ok(),
        &|engine| {
            engine.register("one", || 1);
            engine.total("one()").is_ok()
        },
    ];
    for (index, call) in calls.iter().enumerate() {
        engine.interrupt().interrupt();
        assert!(call(&mut engine), "call {index}");
    }
}

#[test]
fn a_failed_load_is_undone() {
    let mut engine = loaded("(define (bonus) 1)");
    let changes = "(define (bonus) 2) (define (extra) 3) (define-syntax twice (syntax-rules () ((_ x) (+ x x)))) (define-library (own) (export))";
    for fault in ["(car 0)", "(if)", "(", "(let loop () (loop))"] {
        engine.load("bad.scm", &format!("{changes} {fault}")).unwrap_err();
        assert_eq!(int(engine.total("bonus()")), 1, "{fault}");
        assert_eq!(
            ["(extra)", "(twice 1)", "(import (own))"].map(|script| kind(engine.eval(script))),
            [ErrorKind::Unbound; 3],
            "{fault}"
        );
    }
    let roll = engine.compile("bonus()").unwrap();
    engine.load("good.scm", changes).unwrap();
    assert_eq!(int(engine.total(&roll)), 2);
}

#[test]
fn a_scripts_own_names_change_neither_dice_text_nor_an_emitted_file() {
    let mut engine = loaded(
        "(define (total x) 100) (define (max . all) 200) (define (+ . all) 300) (define (own) (total 0))",
    );
    let roll = engine.compile("max(2d1, 1) + own()").unwrap();
    assert_eq!(int(engine.total(&roll)), 102);
    assert_eq!(int(engine.eval("(total (roll 2 1))")), 100);
    assert_eq!(int(run_emitted(&mut engine, &Export::new().roll(&roll).unwrap())), 102);
    assert_eq!(int(engine.total("total(2d1)")), 100);
}

#[test]
fn dice_text_calls_macros_and_games() {
    let mut engine = loaded(
        "(define-syntax best-of-two (syntax-rules () ((_ dice) (max (total dice) (total dice)))))",
    );
    let roll = engine.compile("best_of_two(2d6) + 1").unwrap();
    for mut engine in [engine, Engine::new()] {
        engine.set_faces([1, 2, 5, 6]);
        assert_eq!(engine.roll(&roll).unwrap().total().as_i64(), Some(12));
    }
    assert!(
        Engine::games().count() > 0
            && Engine::games().all(|game| Engine::new().load_game(game).is_ok())
    );
    assert_eq!(kind(Engine::new().load_game("calvinball")), ErrorKind::Unbound);
}

#[test]
fn what_a_scheme_roll_defines_is_its_own() {
    let mut engine = loaded("(define (bonus) 1) (define (attack) (bonus))");
    engine.set_dialect(Dialect::Scheme);
    assert_eq!(
        int(engine.total("(define (bonus) 20) (define secret 300) (+ (attack) (bonus) secret)")),
        321
    );
    assert_eq!(int(engine.total("(eval '(define (bonus) 5) (interaction-environment)) 0")), 0);
    engine.total("(set! car cdr)").unwrap();
    assert_eq!((int(engine.total("(car '(1 2))")), int(engine.eval("(car '(1 2))"))), (1, 1));
    assert_eq!((int(engine.total("(bonus)")), int(engine.eval("(bonus)"))), (1, 1));
    assert_eq!(
        (kind(engine.total("secret")), kind(engine.eval("secret"))),
        (ErrorKind::Unbound, ErrorKind::Unbound)
    );
}

#[test]
fn a_roll_file_reports_each_line_in_place() {
    let mut engine = Engine::new();
    let text = "\u{feff}# rolls\r\nhit: 1d1+dex  \r\n\r\n2d1 [type: fire]\r\nbad: 1d6+\r\nhit: 1\r\nodd: 1+smite(2)";
    let problems: Vec<_> =
        errors_in(&mut engine, "party.dice", text).iter().map(Error::to_string).collect();
    assert_eq!(
        problems,
        [
            "party.dice:5:9: a number or dice must follow `+`",
            "party.dice:6:1: an earlier line is called `hit` too",
            "party.dice:7:8: `smite` is not defined"
        ]
    );
    let good = &text[..text.find("bad").unwrap()];
    let rolls = Source::lines("party.dice", good).inspect(&mut engine).unwrap();
    let lines: Vec<_> = rolls.iter().collect();
    let heads: Vec<_> = lines.iter().map(|(name, roll)| (*name, roll.text())).collect();
    assert_eq!(heads, [(Some("hit"), "1d1+dex"), (None, "2d1 [type: fire]")]);
    assert_eq!(
        engine.roll(lines[0].1).unwrap_err().to_string(),
        "party.dice:2:10: `dex` is not defined"
    );
}

#[test]
fn a_script_is_checked_without_being_run() {
    let mut engine = loaded("(define (known) 1)");
    engine.set_var("dex", 3);
    let problems = errors_in(
        &mut engine,
        "a.scm",
        "(define (f) (+ (known) (later) dex))\n(display typo)\n(if)\n(define (later)\n  (set! lost 1))",
    );
    let found: Vec<_> =
        problems.iter().map(|problem| (problem.kind(), problem.position().unwrap().0)).collect();
    assert_eq!(found, [(ErrorKind::Unbound, 2), (ErrorKind::Syntax, 3), (ErrorKind::Unbound, 5)]);
    assert_eq!((engine.take_output(), kind(engine.eval("f"))), (String::new(), ErrorKind::Unbound));
}

#[test]
fn a_check_that_gives_up_says_so() {
    let problems = errors_in(&mut Engine::new(), "a.scm", &"(if)\n".repeat(200));
    assert_eq!(problems.len(), 102);
    assert_eq!(
        problems[101].to_string(),
        "a.scm:101:1: there are too many faults to check the rest of this script"
    );
}

#[test]
fn each_missing_function_of_a_line_is_placed() {
    let errors = errors_in(&mut Engine::new(), "a.dice", "1\nstat: roll(4, 6) + roll(1, 4)");
    let problems: Vec<_> = errors.iter().map(Error::to_string).collect();
    assert_eq!(
        problems,
        [
            "a.dice:2:7: `roll` is not defined; this roll works in pcgen, where it means \"Roll 4 six-sided dice and add 1 four-sided die\" (in d20, write 4d6 + 1d4)",
            "a.dice:2:20: `roll` is not defined"
        ]
    );
}

#[test]
fn a_scripts_error_has_its_file_line_and_trace() {
    let mut engine =
        loaded("(define (inner x)\n  (+ 1 (car x)))\n(define (outer x)\n  (* 2 (inner x)))");
    let error = engine.roll("1d6 + outer(5)").unwrap_err();
    assert_eq!(
        (error.kind(), error.file(), error.position()),
        (ErrorKind::Value, Some("house.scm"), Some((2, 8)))
    );
    assert_eq!(&error.text().unwrap()[error.span().unwrap()], "(car x)");
    assert_eq!(error.trace(), ["in inner at house.scm:2", "in outer at house.scm:4"]);
    assert_eq!(
        engine.load("b.scm", "\n(error \"no arrows:\" 0)").unwrap_err().to_string(),
        "b.scm:2:1: no arrows: 0"
    );
}

#[test]
fn keeping_by_place_keeps_those_places_and_the_earliest_of_equal_dice() {
    let mut engine = Engine::new();
    engine.set_dialect(Dialect::Scheme);
    for (mask, seed) in (1..128).flat_map(|mask| (0..8).map(move |seed| (mask, seed))) {
        let places: Vec<usize> = (0..7).filter(|place| mask >> place & 1 == 1).collect();
        let listed: Vec<_> = places.iter().map(usize::to_string).collect();
        let roll = format!("(total (keep-indices '({}) (roll 7 4)))", listed.join(" "));
        engine.set_seed(seed);
        let outcome = engine.roll(&roll).unwrap();
        let mut sorted = outcome.draws().to_vec();
        sorted.sort_unstable();
        let mut wanted: Vec<i64> = places.iter().map(|&place| sorted[place]).collect();
        engine.set_seed(seed);
        assert_eq!(int(engine.total(&roll)), wanted.iter().sum::<i64>(), "{roll}");
        for die in outcome.pools().flat_map(|pool| pool.dice()) {
            let found = wanted.iter().position(|&face| face == die.value());
            assert_eq!(
                die.kept(),
                found.map(|at| wanted.remove(at)).is_some(),
                "{roll}: {outcome}"
            );
        }
    }
    let error = engine.total("(total (keep-indices '(1 2) (roll 2 6)))").unwrap_err();
    assert_eq!(error.message(), "cannot keep die number 3 (index 2) out of 2");
}
