//! What must hold for any roll: one meaning, whichever way it is run.

use crate::common::{Generator, NOTATIONS, engine, errors_in, run_emitted};
use lambdice::{Dialect, Engine, Export, Limits, Style, Value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// A total and then a die that shows how far the stream has got, or the message of an error.
fn ending(engine: &mut Engine, result: lambdice::Result<Value>) -> Result<(Value, Value), String> {
    let total = result.map_err(|error| error.message().to_owned())?;
    Ok((total, engine.eval("(roll 1 1000000)").unwrap()))
}

/// The emitted file, the trace and the bare total agree, on the total and on the dice used.
fn assert_one_meaning(text: &str, dialect: Dialect, seed: u64) -> bool {
    let [mut plain, mut traced, mut emitted] = [(); 3].map(|()| engine(dialect, seed));
    let Ok(roll) = plain.compile(text) else { return false };
    let total = plain.total(&roll);
    let expected = ending(&mut plain, total);
    let total = traced.roll(&roll).map(|outcome| outcome.total().clone());
    assert_eq!(ending(&mut traced, total), expected, "{text}");
    let scheme = Export::new().roll(&roll).unwrap();
    let total = run_emitted(&mut emitted, &scheme);
    assert_eq!(ending(&mut emitted, total), expected, "{text}\n{scheme}");
    expected.is_ok()
}

#[test]
fn printed_scheme_reads_back_to_the_same_total() {
    for dialect in NOTATIONS {
        let mut generator = Generator::new(1, (6, 10));
        let rolled = (0..1500)
            .filter(|&seed| assert_one_meaning(&generator.roll(dialect, 3), dialect, seed))
            .count();
        assert!(rolled > 1000, "only {rolled} {dialect} rolls were valid");
    }
}

#[test]
fn draws_make_the_same_outcome_again() {
    for dialect in NOTATIONS.into_iter().chain([Dialect::Scheme]) {
        let mut generator = Generator::new(5, (4, 6));
        let replayed = (0..600).filter(|&seed| {
            let (text, mut engine) = (generator.roll(dialect, 2), engine(dialect, seed));
            let Ok(first) = engine.roll(&text) else { return false };
            engine.set_faces(first.draws().to_vec());
            let again = engine.roll(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
            assert_eq!(again.to_string(), first.to_string(), "{text} with seed {seed}");
            engine.check_faces_used().is_ok()
        });
        assert!(replayed.count() > 300, "too few {dialect} rolls were valid");
    }
}

#[test]
fn a_count_that_is_put_in_means_what_its_text_would() {
    let shapes = [
        "1d20+#d6k1",
        "1d20-#d6",
        "2*#d4/2",
        "#d6>4",
        "#d6**2",
        "#d6!kl1[bane]+1",
        "floor(#d6/4)",
        "{1d6, #d6}kl1",
        "{#d6+1d8}k2",
        "{#d6}k1",
        "{#d6+8}>5",
        "{1d4+#d6*#d4}d1",
        "#t[loot]",
    ];
    for (seed, shape) in (0..).zip(shapes.iter().cycle().take(10 * shapes.len())) {
        let count = [-2, 3, -1, 0, -3][seed as usize % 5];
        let total = |text: &str| {
            let mut engine = engine(Dialect::Roll20, seed);
            engine.set_var("n", count);
            let total = engine.total(text);
            ending(&mut engine, total).ok()
        };
        let expected = total(&shape.replace('#', &count.to_string()));
        for written in ["@{n}", "?{n|1}", "[[@{n}*1]]", &format!("[[0+{count}]]")] {
            assert_eq!(
                total(&shape.replace('#', written)),
                expected,
                "{shape} with {written} as {count}"
            );
        }
    }
}

#[test]
fn so_do_very_long_expressions() {
    let long = |first: &str, links: &[&str]| {
        links
            .iter()
            .cycle()
            .scan(first.to_owned(), |text, link| {
                text.push_str(link);
                Some(text.clone())
            })
            .take_while(|text| text.len() <= 10_000)
            .last()
            .unwrap()
    };
    for dialect in NOTATIONS {
        assert!(assert_one_meaning(&long("1", &["+1d6", "-2", "+3"]), dialect, 1));
        assert!(assert_one_meaning(&long("9", &["*(1d3)", "%7", "*5", "/1"]), dialect, 2));
    }
    assert!(assert_one_meaning(&long("1d6", &[" < 3", " != 1d2", " >= 1"]), Dialect::D20, 3));
    assert!(assert_one_meaning(&long("9d6", &["ro1", "mi2", "kh9"]), Dialect::D20, 4));
    assert!(assert_one_meaning(&long("9d6", &["k9", "sa"]), Dialect::Roll20, 5));
}

/// Rolls through the portable definitions, by running standalone output here.
/// These take no fast path, so this tests each of those against the plain one too.
fn assert_portable_agrees(text: &str, dialect: Dialect, seed: u64) -> Option<String> {
    let mut native = engine(dialect, seed);
    let roll = native.compile(text).ok()?;
    let program = match native.export().standalone(true).seed(seed).roll(&roll) {
        Ok(program) => program,
        Err(error) => {
            let is_dynamic = text.contains("(odds ") || text.contains("(roll (string-append");
            assert!(is_dynamic || native.total(&roll).is_err(), "{text}: {error}");
            return None;
        }
    };
    let mut portable = Engine::new();
    let printed = portable.eval(&program).map(|_| portable.take_output());
    assert_eq!(
        printed.ok(),
        native.total(&roll).ok().map(|total| format!("{total}\n")),
        "{text} with seed {seed}"
    );
    Some(program)
}

#[test]
fn each_native_primitive_agrees_with_its_portable_definition() {
    let mut programs = String::new();
    for dialect in NOTATIONS.into_iter().chain([Dialect::Scheme]) {
        let mut generator = Generator::new(2, (5, 6));
        (0..if dialect == Dialect::Scheme { 250 } else { 120 }).for_each(|seed| {
            programs.extend(assert_portable_agrees(&generator.roll(dialect, 2), dialect, seed))
        });
    }
    for (seed, text) in (0..).zip(
        ["(1d3)d(1+1d4)!sdcf2", "1d6r<6", "1d1!", "1d1000000000000000000", "2d6kl1>[[1d3]]f1"]
            .repeat(4),
    ) {
        programs.extend(assert_portable_agrees(text, Dialect::Roll20, seed));
    }
    for text in [
        "(lenient (lambda () (list (pool? (roll 1 2)) (faces (group 3 1/2)))))",
        "(let ((hand (deal 3 '(a b b 4 (c d))))) (list (faces hand) (undealt hand)))",
        "(map answer '(\"dex\" \"other\"))",
        "(list (faces (roll 3 (weighted '((3 imp) (1/2 orc))))) (distribution? 1))",
    ] {
        (0..5)
            .for_each(|seed| programs.extend(assert_portable_agrees(text, Dialect::Scheme, seed)));
    }
    // Every one that users can call has been used.
    let natives = concat!(
        include_str!("../../src/dice/natives/pools.rs"),
        include_str!("../../src/dice/natives/chances.rs")
    )
    .split("native(\"")
    .skip(1)
    .filter_map(|rest| rest.split('"').next());
    for name in natives.filter(|name| !name.starts_with('%')) {
        assert!(
            [" ", ")"].iter().any(|end| programs.contains(&format!("({name}{end}"))),
            "{name} was never reached"
        );
    }
}

#[test]
fn fused_calls_agree_with_separate_ones() {
    let operations = [
        "keep-top 1",
        "keep-top 3",
        "keep-bottom 1",
        "keep-bottom 4",
        "drop-top 1",
        "drop-top 2",
        "drop-bottom 1",
        "drop-bottom 9",
        "keep-top 0",
        "explode 6",
        "explode 1",
        "clamp 3 #f",
        "clamp 9 #f",
        "clamp #f 2",
        "reroll (below 3)",
        "compound 6",
    ];
    for (seed, (operation, count)) in (0..).zip(
        operations.iter().flat_map(|operation| [0, 1, 2, 4, 5, 40].map(|count| (operation, count))),
    ) {
        let [mut fused, mut separate] = [(); 2].map(|()| engine(Dialect::Scheme, seed));
        let (a, b) = (
            fused.total(&format!("(total ({operation} (roll {count} 6)))")),
            separate.total(&format!("(let ((p ({operation} (roll {count} 6)))) (total p))")),
        );
        assert!(a.is_ok());
        assert_eq!(ending(&mut fused, a), ending(&mut separate, b), "{operation} of {count}");
    }
}

#[test]
fn a_programs_opening_agrees_with_the_main_loop() {
    let [d6, d8] = ["(total (roll 3 6))", "(total (keep-top 1 (roll 2 8)))"];
    let sums = [
        format!("(+ {d6} {d8} 7 {d6} -2)"),
        format!("(+ {d6} 4611686018427387900)"),
        format!("(- (+ {d6} (+ {d8} 1)) {d6})"),
        format!("(let* ((a {d6}) (b {d8})) (list (+ a b) b a))"),
    ];
    for (seed, sum) in (0..20).zip(sums.iter().cycle()) {
        let [opening, later] = [sum.clone(), format!("(begin (list) {sum})")].map(|text| {
            let mut engine = engine(Dialect::Scheme, seed);
            let total = engine.total(&text);
            ending(&mut engine, total).unwrap()
        });
        assert_eq!(opening, later, "{sum}");
    }
}

#[test]
fn running_results_agree_with_whole_collections() {
    let die = "(total (roll 1 3))";
    let members = [
        format!("{die} {die} {die} {die}"),
        format!("(/ {die} 3) (* 1.0 {die}) {die} 0.1 (* 0.7 {die}) {die}"),
    ];
    let readings =
        ["total", "count 2", "count (at-least 2)", "count odd?", "successes (above 2) 1"];
    let changes = [
        "keep-top 1",
        "keep-top 3",
        "keep-bottom 2",
        "keep-bottom 9",
        "drop-top 1",
        "drop-bottom 2",
    ];
    let mut cases = Vec::new();
    for (reading, members) in
        readings.iter().flat_map(|reading| members.each_ref().map(|all| (reading, all)))
    {
        let whole = format!("(group {members})");
        cases.push((format!("({reading} @)"), whole.clone()));
        cases.extend(changes.map(|change| (format!("({reading} ({change} @))"), whole.clone())));
    }
    for (combine, items) in ["+", "*", "min", "max"]
        .iter()
        .flat_map(|combine| ["()", "(1)", "(1 0.1 1/3 2)", "(1 a)"].map(|items| (combine, items)))
    {
        cases.push((
            format!("(apply {combine} @)"),
            format!("(map (lambda (n) (* n {die})) '{items})"),
        ));
    }
    for (seed, (outer, inner)) in (0..).zip(cases.iter().cycle().take(5 * cases.len())) {
        let [running, whole] = [
            outer.replace('@', inner),
            format!("(let ((all {inner})) {})", outer.replace('@', "all")),
        ]
        .map(|text| {
            let mut engine = engine(Dialect::Scheme, seed);
            let total = engine.total(&text);
            ending(&mut engine, total)
        });
        assert_eq!(running, whole, "{outer} of {inner}");
    }
}

#[test]
fn a_running_sum_calls_its_procedure_as_map_does() {
    let script = "(let ((items (list 1 2 3)) (calls 0))
        (list (apply + (map (lambda (n) (set-cdr! items '()) n) items))
              (guard (e (#t calls)) (apply + (map (lambda (n) (set! calls (+ calls 1)) n) '(a 1 2))))))";
    assert_eq!(Engine::new().eval(script).unwrap().to_string(), "(6 3)");
}

#[test]
fn a_reused_trace_shows_nothing_of_earlier_rolls() {
    let texts = ["4d6kh3+2d8[a]", "1d20", "2dF", "3d6ro1+1d4", "(1d4,1d6)kh1", "9d2e2", "3"];
    let mut kept = Vec::new();
    for (seed, text) in (0..50).zip(texts.iter().cycle()) {
        let reused = format!("{:?}", engine(Dialect::D20, seed).roll(*text).unwrap());
        kept.push((seed, *text, reused));
    }
    for (seed, text, reused) in kept {
        let fresh = move || format!("{:?}", engine(Dialect::D20, seed).roll(text).unwrap());
        assert_eq!(reused, std::thread::spawn(fresh).join().unwrap());
    }
}

#[test]
fn the_quick_trace_agrees_with_the_general_one() {
    // Replayed faces never take a quick path.
    for (seed, text) in (0..).zip(
        ["8d6", "40d6", "4d6kh3", "9d3kl4", "12d2ph5", "5d4pl9", "13d3kh2", "10d2e2", "3d6e9"]
            .repeat(20),
    ) {
        let quick = engine(Dialect::D20, seed).roll(text).unwrap();
        let mut general = Engine::new();
        general.set_faces(quick.pools().flat_map(|pool| pool.dice()).map(|die| die.value()));
        assert_eq!(general.roll(text).unwrap().to_string(), quick.to_string());
    }
}

#[test]
fn a_variable_means_the_same_in_dice_text_and_in_an_emitted_file() {
    let mut engine = engine(Dialect::D20, 0);
    engine.load("own.scm", "(define (total x) 99) (define dex 50)").unwrap();
    let roll = engine.compile("1d1 + total + dex").unwrap();
    assert_eq!(engine.total(&roll).unwrap().as_i64(), Some(6));
    assert_eq!(
        run_emitted(&mut engine, &Export::new().roll(&roll).unwrap()).unwrap().as_i64(),
        Some(6)
    );
}

#[test]
fn a_written_out_roll_sees_local_variables() {
    let script = "(define (hit dex to-hit) (roll \"1d1 + dex + to_hit\")) (hit 10 100)";
    assert_eq!(engine(Dialect::Scheme, 0).total(script).unwrap().as_i64(), Some(111));
}

#[test]
fn sorting_integers_agrees_with_the_general_sort() {
    let script = "(let ((items (map (lambda (n) (- (roll \"1d20\") 10)) (iota (roll \"1d30\")))))
                    (equal? (sort items <) (sort items (lambda (a b) (< a b)))))";
    assert!(
        (0..50).all(
            |seed| engine(Dialect::Scheme, seed).total(script).unwrap().as_bool() == Some(true)
        )
    );
}

#[test]
fn dice_are_fair() {
    // The last leaves enough of 2^64 over that a plain remainder would favour its low faces by 5%.
    for (sides, bins) in
        [(2u64, 2), (3, 3), (6, 6), (7, 7), (20, 20), (100, 100), (999_999_999_999_999_990, 30)]
    {
        let mut engine = engine(Dialect::D20, sides);
        let (roll, mut counts, trials) =
            (engine.compile(&format!("1d{sides}")).unwrap(), vec![0.0; bins], 120_000);
        (0..trials).for_each(|_| {
            counts[((engine.total(&roll).unwrap().as_i64().unwrap() as u64 - 1)
                / (sides / bins as u64)) as usize] += 1.0
        });
        let (expected, freedom) = (f64::from(trials) / bins as f64, bins as f64 - 1.0);
        let statistic: f64 = counts.iter().map(|count| (count - expected).powi(2) / expected).sum();
        // Wilson and Hilferty's approximation of the 99.9th percentile of chi-squared.
        let critical =
            freedom * (1.0 - 2.0 / (9.0 * freedom) + 3.09 * (2.0 / (9.0 * freedom)).sqrt()).powi(3);
        assert!(statistic < critical, "d{sides}: {statistic} is not under {critical}");
    }
}

/// These are a promise: the same seed gives the same dice in every release.
#[test]
fn the_seeded_stream_is_pinned() {
    let rolls = |seed, text: &str| -> Vec<i64> {
        let outcome = engine(Dialect::D20, seed).roll(text).unwrap();
        outcome.pools().flat_map(|pool| pool.dice()).flat_map(|die| die.rolls().to_vec()).collect()
    };
    assert_eq!(rolls(0, "10d6"), [4, 3, 5, 3, 1, 1, 2, 1, 6, 3]);
    assert_eq!(rolls(5, "8d20"), [12, 17, 10, 6, 11, 17, 6, 12]);
    assert_eq!(
        rolls(u64::MAX, "3d1000000000000000000"),
        [95731202397985669, 300603924195636733, 619560007134433372]
    );
    assert_eq!(rolls(7, "4dF + 2d%"), [-1, 0, 0, 1, 60, 30]);
}

fn survives(text: &str) {
    for &dialect in Dialect::ALL {
        let mut engine = engine(dialect, 0);
        engine.set_limits(Limits::default().with_steps(50_000).with_dice(500));
        engine.set_comments(text.len().is_multiple_of(2));
        match engine.roll(text) {
            Ok(outcome) => assert!(!outcome.render(Style::Plain).contains(char::is_control)),
            Err(error) => assert!(
                error
                    .span()
                    .is_none_or(|span| error.text().is_some_and(|text| text.get(span).is_some())),
                "{error:?}"
            ),
        }
        engine.set_dialect(Dialect::D20);
        assert_eq!(engine.total("2d1").unwrap().as_i64(), Some(2));
        let is_placed = |error: &lambdice::Error| error.file() == Some("rolls");
        assert!(errors_in(&mut engine, "rolls", text).iter().all(is_placed), "{text}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn arbitrary_text_is_rolled_or_refused(text in "\\PC{0,12}|[ -~]{0,24}|[0-9dDkhlprtF%()\\[\\]{}<>=!/\\\\|,.*+#@?\"' −（-]{0,16}") {
        survives(&text);
    }

    #[test]
    fn nearly_valid_text_is_rolled_or_refused(seed: u64, dialect in 0..Dialect::ALL.len(), at: prop::sample::Index, cut in 0..3usize, added in "[ -~×６\u{200b}]{0,2}") {
        let mut chars: Vec<char> = Generator::new(seed, (4, 8)).roll(Dialect::ALL[dialect], 2).chars().collect();
        let start = at.index(chars.len());
        chars.splice(start..chars.len().min(start + cut), added.chars());
        survives(&chars.into_iter().collect::<String>());
    }
}

#[test]
fn a_caught_error_leaves_the_stream_where_unfused_calls_would() {
    for change in ["keep-top -1", "clamp 1.5 #f", "reroll (at-least 'a)", "explode (above 0)"] {
        let [fused, separate] = [
            format!("(total ({change} (roll 4 6)))"),
            format!("(total ({change} (car (list (roll 4 6)))))"),
        ]
        .map(|text| {
            let mut engine = engine(Dialect::Scheme, 1);
            let total = engine.total(&format!("(guard (e (#t 0)) {text})"));
            ending(&mut engine, total)
        });
        assert_eq!(fused, separate, "{change}");
    }
}

#[test]
fn portable_definitions_refuse_what_native_ones_do() {
    assert!(assert_portable_agrees("1d6mi1.5", Dialect::D20, 3).is_some());
    let joined = "(explode 7 (join (roll 1 6) (roll 1 6)))";
    assert!(assert_portable_agrees(joined, Dialect::Scheme, 3).is_some());
}

#[test]
fn a_total_alone_agrees_with_a_breakdown_on_pools_of_any_size() {
    let changes = [
        "keep-top 3",
        "keep-bottom 7",
        "drop-top 1",
        "drop-bottom 9",
        "keep (above 0)",
        "drop 1",
        "reroll (below 1)",
        "reroll-once 1",
        "explode (top-face)",
        "compound 1",
        "clamp 0 3",
    ];
    let mut seed = 0;
    for (first, second) in changes.iter().flat_map(|first| changes.map(|second| (first, second))) {
        for dice in ["0 6", "2 6", "5 '(-1 0 1)", "12 4", "40 10"] {
            for reading in ["total", "successes (at-least 2) 1"] {
                let text = format!("({reading} ({second} ({first} (roll {dice}))))");
                seed += 1;
                let (mut plain, mut traced) =
                    (engine(Dialect::Scheme, seed), engine(Dialect::Scheme, seed));
                let total = traced.roll(&text).unwrap().total().clone();
                assert_eq!(plain.total(&text).unwrap(), total, "{text}");
                assert_eq!(plain.save_stream(), traced.save_stream(), "{text}");
            }
        }
    }
}
