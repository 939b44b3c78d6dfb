//! A program written against release 1, which uses every public item that it had.
//!
//! The types are spelt out, so that a changed signature fails to compile. Add nothing here, and take nothing away.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use lambdice::rand::SeedableRng;
use lambdice::{
    Argument, Crit, Dialect, Die, Engine, Error, ErrorKind, Estimate, Export, Function, Interrupt,
    Limits, Odds, OddsOptions, Outcome, Pool, Probability, Result, Returned, Roll, RollLine,
    Rollable, SimOptions, Style, Value, lexpr, printable,
};

#[test]
fn types_keep_their_traits() {
    fn shared<T: Clone + Debug + Send + Sync + Unpin>() {}
    fn key<T: Copy + Debug + Eq + Hash + Send + Sync>() {}
    fn setting<T: Copy + Debug + Default + Send + Sync>() {}
    fn shown<T: Display>() {}
    fn engine<T: Default + Debug + Send>() {}
    fn error<T: std::error::Error + 'static>() {}
    fn ordered<T: Ord + Hash>() {}
    fn rollable<T: Rollable + ?Sized>() {}
    fn passed<T: Argument + Returned>() {}
    fn argument<T: Argument>() {}

    shared::<(Roll, RollLine, Outcome, Die, Value, Error, Export, Interrupt, Odds, Estimate)>();
    shared::<(Pool<'_>, Probability<'_>)>();
    key::<(Crit, Dialect, ErrorKind, Style)>();
    setting::<(Limits, OddsOptions, SimOptions, Dialect)>();
    shown::<Outcome>();
    shown::<Dialect>();
    shown::<Probability<'_>>();
    engine::<Engine>();
    engine::<(Export, Interrupt)>();
    error::<Error>();
    ordered::<Value>();
    rollable::<str>();
    rollable::<String>();
    rollable::<Roll>();
    passed::<i64>();
    passed::<f64>();
    passed::<bool>();
    passed::<String>();
    passed::<Value>();
    passed::<lexpr::Value>();
    argument::<Vec<Vec<i64>>>();
    assert_eq!(Dialect::default(), Dialect::D20);
}

#[test]
fn names_are_the_same() {
    use ErrorKind::{Interrupted, Limit, Replay, Syntax, Unbound, Unsupported};
    let kinds = [Syntax, Unbound, ErrorKind::Value, Limit, Replay, Interrupted, Unsupported];
    let names = ["syntax", "unbound", "value", "limit", "replay", "interrupted", "unsupported"];
    assert_eq!(kinds.map(ErrorKind::name), names);
    assert_eq!([Crit::None, Crit::Crit, Crit::Fail].map(Crit::name), ["none", "crit", "fail"]);

    let all: &[Dialect] = Dialect::ALL;
    let dialects =
        [Dialect::D20, Dialect::Pcgen, Dialect::Isometry, Dialect::Roll20, Dialect::Scheme];
    for (dialect, name) in
        dialects.into_iter().zip(["d20", "pcgen", "isometry", "roll20", "scheme"])
    {
        let parsed: Result<Dialect> = name.parse();
        assert_eq!((parsed.unwrap(), dialect.name()), (dialect, name));
        assert!(all.contains(&dialect));
    }
    let games: HashSet<&'static str> = Engine::games().collect();
    for game in "blades cthulhu dnd5e fate ironsworn savage-worlds shadowrun vampire".split(' ') {
        assert!(games.contains(game), "{game}");
        Engine::new().load_game(game).unwrap();
    }
    let safe: Cow<'_, str> = printable("a\n");
    assert_eq!(safe, "a\\n");
}

#[test]
fn an_outcome_has_its_dice() -> Result<()> {
    assert_eq!(lambdice::roll("3d1")?.to_string(), "3d1 (1, 1, 1) = 3");
    let mut engine = Engine::new();
    engine.set_comments(true);
    engine.set_faces([20, 1, 6, 2, 1, -1]);
    let outcome: Outcome = engine.roll("1d20 + 2d6ro1mi3 [fire] + 2dFkh1 to hit")?;
    let () = engine.check_faces_used()?;
    assert_eq!((outcome.total(), outcome.crit()), (&Value::from(30), Crit::Crit));
    assert_eq!((outcome.comment(), outcome.warning().map(Error::kind)), (Some("to hit"), None));
    assert_eq!(outcome.labels().collect::<Vec<(&str, &Value)>>(), [("fire", &9.into())]);

    let pools: Vec<Pool<'_>> = outcome.pools().collect();
    let fire: (Option<Range<usize>>, u64, Option<&str>) =
        (pools[1].span(), pools[1].sides(), pools[1].label());
    assert_eq!(fire, (Some(7..16), 6, Some("fire")));
    assert_eq!(pools[2].faces(), Some(&[-1_i64, 0, 1][..]));
    let dice: Vec<Die> = pools[1].dice();
    let die = &dice[0];
    assert_eq!((die.value(), die.rolls()), (3_i64, &[1_i64, 2][..]));
    assert_eq!(
        [die.kept(), die.exploded(), die.rerolled(), die.clamped()],
        [true, false, true, true]
    );
    assert_ne!(dice[0], dice[1]);

    assert!(outcome.render(Style::Ansi).contains('\x1b'));
    assert!(outcome.render(Style::Markdown).contains("`30`"));
    assert!(outcome.render_within(Style::Plain, 30_usize).chars().count() <= 30);
    Ok(())
}

#[test]
fn a_seed_gives_the_same_dice() -> Result<()> {
    let mut engine = Engine::default();
    engine.set_seed(7_u64);
    assert_eq!(
        engine.roll("4d6kh3 + 2 [str]")?.to_string(),
        "4d6kh3 (~2~, 4, 3, 5) + 2 [str] = 14"
    );

    let mut with_rng = || {
        engine.set_rng(lambdice::rand::rngs::StdRng::seed_from_u64(1));
        engine.total(&String::from("1d1000000000"))
    };
    assert_eq!(with_rng()?, with_rng()?);
    engine.set_random();
    assert_ne!(engine.total("1d1000000000000000")?, engine.total("1d1000000000000000")?);
    Ok(())
}

#[test]
fn rolls_have_variables_queries_and_warnings() -> Result<()> {
    let mut engine = Engine::new();
    engine.set_dialect(Dialect::Roll20);
    let roll: Roll = engine.compile("@{dex} + ?{Bonus|2}")?;
    assert_eq!((roll.text(), roll.dialect()), ("@{dex} + ?{Bonus|2}", engine.dialect()));
    let asked: (Vec<&str>, Vec<(&str, Option<&str>)>) = (roll.variables(), roll.queries());
    assert_eq!(asked, (vec!["dex", "Bonus"], vec![("Bonus", Some("2"))]));
    engine.set_var("dex", 3);
    assert_eq!((engine.var("dex"), engine.total(&roll)?), (Some(3.into()), 5.into()));
    engine.clear_vars();
    engine.on_var(|name: &str| (name == "dex").then(|| Value::from(10)));
    assert_eq!((engine.var("dex"), engine.total(&roll)?), (None, 12.into()));

    engine.set_dialect(Dialect::Isometry);
    engine.set_lenient(true);
    let forgiven = engine.compile("0.5")?;
    let warnings: &[Error] = forgiven.warnings();
    assert_eq!(warnings[0].span(), Some(1..2));
    assert!(engine.roll("0.5")?.warning().is_some());
    Ok(())
}

#[test]
fn roll_files_compile_and_export() -> Result<()> {
    let mut engine = Engine::new();
    let lines: Vec<RollLine> = engine.compile_file("a.dice", "# two\nhit: 1d20 + str\n2d6 +\n")?;
    assert_eq!((lines[0].name(), lines[0].line()), (Some("hit"), 2_usize));
    let bad: Result<&Roll, &Error> = lines[1].roll();
    assert_eq!(bad.unwrap_err().file(), Some("a.dice"));
    assert_eq!((lines[1].problems().len(), lines[0].warnings().len()), (1, 0));
    assert!(Export::new().rolls(&lines[..1])?.starts_with("(define (hit str)"));

    let roll = engine.compile("3d6")?;
    let lowered: lexpr::Value = roll.to_lexpr()?;
    assert_eq!(lowered.to_string() + "\n", Export::default().roll(&roll)?);
    let export = Export::new().standalone(true).seed(7).var("x", 2).load_game("fate");
    let program: String =
        export.load("f.scm", "(define (f) 10)").roll(&engine.compile("4d6kh3 + x + f()")?)?;
    engine.run("program.scm", &program)?;
    assert_eq!(engine.take_output(), "24\n");
    Ok(())
}

#[test]
fn scripts_and_host_functions_run() -> Result<()> {
    fn add<A>(engine: &mut Engine, name: &str, function: impl Function<A>) {
        engine.register_pure(name, function);
    }
    let mut engine = Engine::new();
    engine.set_gc_stress(false);
    add(&mut engine, "half", |n: i64| n / 2);
    engine.register("six", |a: i64, b: f64, c: bool, d: String, e: Value, f: Vec<i64>| {
        format!("{a} {b} {c} {d} {e} {f:?}")
    });
    engine.register("fail", || -> Result<i64> { Err(Error::new(ErrorKind::Value, "no")) });
    let loaded: Value =
        engine.load("a.scm", "(define (twice n) (* 2 n))\n(define (bad) (+ 1 (fail)))")?;
    assert!(loaded.is_unspecified());
    assert_eq!(engine.call("twice", &[Value::from(4)])?, engine.total("half(16)")?);
    assert_eq!(engine.eval("(six 1 .5 #t \"d\" 'e '(2))")?.as_str(), Some("1 0.5 true d e [2]"));
    assert_eq!(engine.eval_sexp(&lexpr::from_str("(twice 2)").unwrap())?.as_i64(), Some(4));
    assert!(Engine::is_unfinished("(twice"));
    let faults: Vec<Error> = engine.check_script("b.scm", "\n (thrice 1)");
    assert_eq!((faults[0].kind(), faults[0].position()), (ErrorKind::Unbound, Some((2, 3))));

    let error = engine.total("bad()").unwrap_err();
    assert_eq!((error.message(), error.hint()), ("no", None));
    let (text, trace): (Option<&str>, &[String]) = (error.text(), error.trace());
    assert!(text.is_some() && !trace.is_empty());

    let printed = Arc::new(Mutex::new(String::new()));
    let shared = printed.clone();
    engine.on_output(move |text: &str| -> std::io::Result<()> {
        shared.lock().unwrap().push_str(text);
        Ok(())
    });
    engine.eval("(display 7)")?;
    assert_eq!(*printed.lock().unwrap(), "7");
    assert!(engine.memory_used() < 1_usize << 20);
    Ok(())
}

#[test]
fn values_convert() -> Result<()> {
    let list = Value::from(vec![1_i32.into(), 2_i64.into(), "a".into(), String::from("b").into()]);
    assert_eq!(list.as_list().map(|items: Vec<Value>| items.len()), Some(4));
    assert_eq!(Value::try_from(&list.to_lexpr()?)?, list);
    assert_eq!((Value::from(true).as_bool(), Value::from(0.5).as_f64()), (Some(true), Some(0.5)));
    assert!(Value::from(()).is_unspecified() && Value::number("4/2")?.is_integer());
    assert!(Value::number("1/3")? < Value::from(1) && Value::from(1) < list);
    Ok(())
}

#[test]
fn limits_and_interrupts_stop_work() {
    let limits = Limits::default().with_dice(3).with_steps(u64::MAX).with_memory(1 << 24);
    assert_eq!([limits.dice(), limits.steps(), limits.memory()], [3, u64::MAX, 1 << 24]);
    let mut engine = Engine::new();
    engine.set_limits(limits);
    assert_eq!(engine.limits(), limits);
    assert_eq!(engine.total("4d6").unwrap_err().kind(), ErrorKind::Limit);

    let interrupt: Interrupt = engine.interrupt();
    interrupt.interrupt();
    assert!(engine.total("1d6").is_ok(), "an idle engine is not affected");
    engine.register("stop", move || interrupt.interrupt());
    let error = engine.eval("(stop) (let loop () (loop))").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
}

#[test]
fn odds_are_solved_and_estimated() -> Result<()> {
    let mut engine = Engine::new();
    let options =
        OddsOptions::default().with_epsilon(1e-9).with_steps(1 << 20).with_memory(1 << 24);
    let odds: Odds = engine.odds("2/(1d3-1)", &options)?;
    let outcomes: Vec<(&Value, Probability<'_>)> = odds.outcomes().collect();
    assert_eq!((outcomes[0].1.weight(), odds.denominator()), ("1".to_owned(), "3".to_owned()));
    let errors: Vec<(&str, Probability<'_>)> = odds.errors().collect();
    assert_eq!((errors[0].0, errors[0].1.to_f64()), ("division by zero", 1.0 / 3.0));
    assert_eq!((odds.mean(), odds.deviation(), odds.unresolved()), (Some(1.5), Some(0.5), 0.0));
    assert_eq!(odds.median(), Some(&Value::from(1)));
    assert_eq!(odds.chance(|total: &Value| total.as_i64() == Some(2)).to_string(), "1/3");
    assert_eq!(odds.beats(&engine.odds("1", &Default::default())?).to_string(), "1/3");

    let options = SimOptions::default().with_trials(3000).with_threads(2).with_seed(7);
    let estimate: Estimate = engine.simulate("1d4", &options, |_done: u64| {})?;
    let counts: Vec<u64> = estimate.outcomes().map(|(_, count): (&Value, u64)| count).collect();
    assert_eq!(counts, [733, 778, 758, 731]);
    assert_eq!((estimate.trials(), estimate.bin_width()), (3000, 1));
    assert_eq!(estimate.errors().collect::<Vec<(&str, u64)>>(), []);
    let (low, high) = estimate.mean_ci95().unwrap();
    assert!((low..high).contains(&estimate.mean().unwrap()) && estimate.deviation() > Some(1.0));
    Ok(())
}
