//! `odds` and `sim` on many rolls at once: sweeps, summaries, line charts, lists and named results.

use crate::command::{Ran, assert_has, run};
use serde_json::json;

fn odds(expr: &str, flags: &str) -> Ran {
    run(&[&["odds", expr], &flags.split_whitespace().collect::<Vec<_>>()[..]].concat())
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

#[track_caller]
fn assert_row(table: &str, row: &str) {
    assert!(table.lines().any(|line| words(line) == words(row)), "no `{row}` in:\n{table}");
}

const ATTACK: &str =
    "(let ((n (+ bonus (roll \"1d20\")))) (cond ((> n 19) 'crit) ((> n 9) 'hit) (else 'miss)))";
const PAIR: &str = "(let ((pool (roll 2 3))) (list (total pool) (count 1 pool)))";

#[test]
fn a_sweep_gives_a_row_for_each_point_in_every_format() {
    let text = odds("(n)d4", "--sweep n=1..3 --at-least 4").ok();
    assert_row(&text, "n mean deviation least 25% median 75% most at least 4");
    assert_row(&text, "1 2.5 1.118 1 1 2 3 4 25.00%");
    assert_row(&text, "2 5 1.5811 2 4 5 6 8 81.25%");

    let csv = odds("(n)d4", "--sweep n=1,2 --at-most 2 --percentile 90 --format csv").ok();
    let rows: Vec<_> = csv.lines().collect();
    assert_eq!(
        rows[0],
        "roll,n,mean,deviation,least,q1,median,q3,most,p90,at_most_2,error,unresolved"
    );
    assert!(
        rows[2].starts_with("\"(n)d4\",2,5.0,") && rows[2].ends_with(",2,4,5,6,8,7,0.0625,0.0,0.0")
    );
    assert_eq!(odds("(n)d4", "--sweep n=1,2 --full --format csv").ok().lines().count(), 1 + 4 + 7);

    let objects = odds("1d4+n", "--sweep n=10..0:5 --var n=99 --format json").objects();
    let points: Vec<_> = objects.iter().map(|one| json!([one["vars"], one["mean"]])).collect();
    assert_eq!(json!(points), json!([[{"n": 10}, 12.5], [{"n": 5}, 7.5], [{"n": 0}, 2.5]]));
    assert_eq!(objects[2]["quartiles"], json!([1, 2, 3]));
}

#[test]
fn two_sweeps_give_a_grid() {
    let flags = "--sweep bonus=0,5 --sweep ac=11..13";
    let text = odds("1d20+bonus-ac", &format!("{flags} --at-least 0")).ok();
    assert_row(&text, "11 12 13");
    assert_row(&text, "5 75.00% 70.00% 65.00%");
    let objects = odds("1d20+bonus-ac", &format!("{flags} --format json")).objects();
    assert_eq!((objects.len(), &objects[4]["vars"]), (6, &json!({"bonus": 5, "ac": 12})));
}

#[test]
fn a_simulated_sweep_is_near_the_exact_one() {
    let args = ["sim", "(n)d6", "--sweep", "n=1..3", "--trials", "4000", "--seed", "1"];
    for (n, one) in (1..).zip(run(&[&args[..], &["--format", "json"]].concat()).objects()) {
        assert_eq!(one["vars"]["n"], n);
        assert!((one["mean"].as_f64().unwrap() - 3.5 * f64::from(n)).abs() < 0.2, "{one}");
    }
    assert_has(&run(&args).ok(), "Estimated from 4,000 trials each");
}

#[test]
fn a_rival_is_met_at_each_point() {
    let text = odds("1d4+n", "--sweep n=0,4 --vs 1d4 --format csv").ok();
    let cells: Vec<_> = text.lines().map(|line| line.split(',').nth(9).unwrap()).collect();
    assert_eq!(cells, ["\"beats 1d4\"", "0.375", "", "1.0", ""]);
}

#[test]
fn a_bad_sweep_says_why() {
    for sweep in ["n", "n=", "=1", "n=1..x", "n=1..5:0", "n=1,,2"] {
        assert_has(&odds("n", &format!("--sweep {sweep}")).fails(2), "is not a sweep");
    }
    assert_has(&odds("n", "--sweep n=0..9000000000000000000").fails(2), "10,000 points");
    assert_has(&odds("n+m", "--sweep n=1..200 --sweep m=1..200").fails(1), "10,000 points");
    assert_has(&odds("n", "--sweep n=1 --sweep n=2").fails(1), "swept twice");
    assert_has(&odds("(n)d6", "--sweep n=1,200000").fails(1), "at n=200000: ");
    assert_has(&odds("2d6", "--sweep level=1..3").err, "sweeping `level` changes nothing");
}

#[test]
fn at_most_and_percentiles_are_answered() {
    assert_eq!(odds("2d6", "--at-most 4").ok(), "2d6 is at most 4: 16.67% (1/6)\n");
    assert_has(
        &odds("2d6", "--percentile 0,50,97.5").ok(),
        "percentile 0: 2   percentile 50: 7   percentile 97.5: 12",
    );
    let object = odds("1d10", "--at-most 3 --percentile 30,30.1,100 --format json").object();
    assert_eq!(object["at_most"], json!({"p": 0.3, "fraction": "3/10", "value": 3}));
    let values: Vec<_> =
        object["percentiles"].as_array().unwrap().iter().map(|p| &p["value"]).collect();
    assert_eq!(values, [3, 4, 10]);
    assert_has(&odds("2d6", "--at-most 4 --format csv").ok(), "at_most,p,fraction,roll\n4,");
    odds("2d6", "--percentile 101").fails(2);
}

#[test]
fn named_results_take_an_order() {
    let flags = "-d scheme --var bonus=0 --order miss,hit,crit";
    assert_row(
        &odds(ATTACK, flags).ok().replace(|c: char| !c.is_ascii(), ""),
        "hit 50.00% 55.00% 95.00%",
    );
    let object = odds(ATTACK, &format!("{flags} --format json")).object();
    let names: Vec<_> =
        object["outcomes"].as_array().unwrap().iter().map(|one| &one["value"]).collect();
    assert_eq!(names, ["miss", "hit", "crit"]);
    let swept = odds(ATTACK, &format!("{flags} --sweep bonus=0,5")).ok();
    assert_row(&swept, "bonus miss hit crit");
    assert_row(&swept, "5 20.00% 50.00% 30.00%");
    assert_has(&odds(ATTACK, &format!("{flags},graze")).err, "no result is called `graze`");
}

#[test]
fn lists_have_places_and_pairs_a_grid() {
    let text = odds(PAIR, "-d scheme").ok();
    assert_has(&text, "place 1: mean 4\n");
    assert_has(&text, "place 2: mean 0.6667\n");
    assert_row(&text, "4 11.11% 22.22%");
    let places = odds(PAIR, "-d scheme --format json").object()["places"].clone();
    assert_eq!(places[1]["outcomes"][2], json!({"value": 2, "p": 1.0 / 9.0}));
    assert_has(&odds(PAIR, "-d scheme --summary --format csv").ok(), ",mean_1,mean_2,");
    assert_has(&odds(PAIR, "-d scheme --full --format csv").ok(), ",place 2,");
    assert_has(&odds(PAIR, "-d scheme --format svg").ok(), "place 2: mean 0.6667");
}

#[test]
fn twenty_lines_are_all_drawn_differently() {
    for chart in ["exactly", "at-least", "at-most"] {
        let svg = odds("(n)d6", &format!("--sweep n=1..20 --chart {chart}")).ok();
        let look = |line: &str| {
            let after = |name| line.split(name).nth(1)?.split('"').next().map(str::to_owned);
            after("<g stroke=\"").zip(after("dasharray=\""))
        };
        let looks: std::collections::HashSet<_> = svg.lines().filter_map(look).collect();
        assert_eq!(looks.len(), 20);
        assert!(svg.contains(">n=20</text>") && !svg.contains("NaN"), "{svg}");
    }
    let along = odds("1d20+n # <b>", "--sweep n=0..9 --at-least 15 --format svg").ok();
    assert!(along.contains(">chance: at least 15<") && !along.contains("<b>"), "{along}");
    assert_has(&odds("2d6", "--chart mean").fails(1), "along a sweep");
    for flat in ["7", "1/0", "pow(10,400)*1d2"] {
        assert!(!odds(flat, "--chart at-least").ok().contains("NaN\""));
    }
}

#[test]
fn a_file_given_as_a_roll_is_told_how_to_be_read() {
    assert_has(&odds("questions.scm", "").fails(1), "--script questions.scm");
    assert_has(&run(&["roll", "rolls.dice"]).fails(1), "--file rolls.dice");
}

fn script(command: &str, text: &str, flags: &str) -> Ran {
    crate::command::feed(&[&[command, "--script", "-"], &words(flags)[..]].concat(), text)
}

const PROGRAM: &str =
    "(define size (* 2 n)) (output \"one\" (roll 1 size)) (output \"two\" (roll 2 size))";

#[test]
fn each_output_of_a_script_is_a_result() {
    let text = script("odds", PROGRAM, "--var n=2").ok();
    assert_row(&text, "two 5 1.5811 2 4 5 6 8");
    assert_has(&text, "exactly");
    let objects = script("odds", PROGRAM, "--sweep n=1,3 --format json").objects();
    assert_eq!(
        json!([objects[3]["name"], objects[3]["mean"], objects[3]["expr"]]),
        json!(["two", 7.0, "(roll 2 size)"])
    );
    assert_eq!(
        script("sim", PROGRAM, "--var n=2 --trials 10 --format csv").ok().lines().count(),
        3
    );
    assert_eq!(script("roll", PROGRAM, "--var n=2 --dice 1,2,3 --format total").ok(), "1\n5\n");
    assert_eq!(
        crate::command::feed(&["run", "-", "--var", "n=2", "--dice", "1,2,3"], PROGRAM).ok(),
        "one: 1\ntwo: 5\n"
    );
}

#[test]
fn a_script_without_outputs_is_one_roll() {
    for comment in ["", "; no output here\n"] {
        let text = format!("{comment}(define x (roll \"1d4\")) (* x x)");
        let ran = script("odds", &text, "--format json");
        assert_eq!((&ran.object()["mean"], ran.err.as_str()), (&json!(7.5), ""));
        assert_eq!(script("roll", &text, "--dice 3 --format total").ok(), "9\n");
    }
    assert_has(&script("odds", "\n(nothing)", "").fails(1), "<stdin>:2:");
}

#[test]
fn dice_rolled_at_the_top_level_get_a_warning() {
    let ran = script("odds", "(define x (roll \"1d6\")) (output \"x\" x)", "--format json");
    assert_has(ran.object()["warnings"][0]["message"].as_str().unwrap(), "top level");
    assert_has(
        &odds("best_of(2d4)", "--load house.scm").err,
        "house.scm rolled dice at its top level",
    );
}

#[test]
fn lenient_odds_say_why_a_roll_is_always_0() {
    assert_has(&odds("1d20+dx", "--lenient").err, "`dx` is not defined");
    assert_eq!(odds("1d20*0", "--lenient").err, "");
}

#[test]
fn a_sweep_may_be_of_dice_text() {
    let objects = odds("weapon", "--sweep weapon=2d6,max(1d4,3) --format json").objects();
    assert_eq!(
        json!([objects[1]["vars"], objects[1]["mean"]]),
        json!([{"weapon": "max(1d4,3)"}, 3.25])
    );
    let objects = odds("1d@{size}", "-d roll20 --sweep size=4,8 --format json").objects();
    assert_eq!(objects[1]["mean"], 4.5);
}

#[test]
fn a_summary_of_many_names_has_the_likeliest() {
    let text = odds("(sets (roll n 10))", "-d scheme --sweep n=9..10").ok();
    assert_has(&text, "(2 2 2)");
    assert_has(&text, "These are the 24 likeliest of 42 results.");
    assert!(!text.contains("(10)"), "{text}");
}

#[test]
fn a_script_is_told_why_it_cannot_see_dice_text() {
    for (dialect, text) in [("scheme", "(roll \"X+3\")"), ("anydice", "output d6+X")] {
        let error = odds(text, &format!("-d {dialect} --var X=1d4")).fails(1);
        assert_has(&error, "`X` holds dice text");
    }
}

#[test]
fn a_condition_narrows_the_question() {
    let chance = |expr, flags| odds(expr, &format!("{flags} --format json")).object();
    let both = chance("2d6", "--given >=10 --given !=11 --at-least 12");
    assert_eq!(both["at_least"]["fraction"], "1/4");
    assert_eq!(both["given"], json!([">=10", "!=11"]));
    // With no 1, each die is a 2 or a 3.
    assert_eq!(chance(PAIR, "-d scheme --given 2=0")["places"][0]["mean"], 5.0);
    assert_eq!(chance("6/(1d3-1)", "--given >0")["errors"], json!([]));
    let sampled = run(&["sim", "1d6", "--given", ">4", "--seed", "1", "--format", "json"]).object();
    assert_eq!((&sampled["least"], &sampled["most"]), (&json!(5), &json!(6)));
    let hits = chance("sr3", "--load shadowrun --field hits --given >=2 --at-least 3");
    assert_eq!(hits["at_least"]["fraction"], "1/7");
    let pair = "(fields (a (total (roll 1 3))) (b (total (roll 1 3))))";
    for (test, fraction) in [("a>b", "2/3"), ("a=b", "1/3")] {
        let flags = format!("-d scheme --given {test} --field a --at-least 3 --format json");
        assert_eq!(odds(pair, &flags).object()["at_least"]["fraction"], fraction);
    }
}

#[test]
fn a_rare_condition_is_followed_as_far_as_it_needs() {
    for (least, more) in [(103, 109), (199, 205)] {
        let flags = format!("--given >={least} --at-least {more} --format json");
        let chance = odds("1d6e6", &flags).object()["at_least"]["p"].as_f64().unwrap();
        assert!((chance - 1.0 / 6.0).abs() < 1e-12, "{chance}");
    }
    let script = "(chance (at-least 150) (odds (explode 6 (roll 1 6))) (at-least 100))";
    assert_has(&run(&["roll", "-d", "scheme", script]).fails(1), "too rare");
}

#[test]
fn a_condition_that_cannot_be_met_says_why() {
    for (expr, flags, message) in [
        ("1d6", "--given >=3 --given <3", "no result of `1d6` passes `>=3 and <3`"),
        ("1d6e6", "--given <0", "no result likelier than"),
        ("2d6", "--given hits>1", "has no fields"),
        (PAIR, "-d scheme --given 3>1", "has 2 places"),
        ("CC<=60", "--load cthulhu --given !=fumbel", "`fumbel` is not a word"),
    ] {
        assert_has(&odds(expr, flags).fails(1), message);
    }
    let sampled = run(&["sim", "10d6", "--given", ">=60", "--trials", "99", "--seed", "1"]);
    assert_has(&sampled.fails(1), "none of 99 trials");
}

#[test]
fn the_parts_of_a_result_are_correlated() {
    // One d3 and whether it is a 1 have a covariance of -1/3, and variances of 2/3 and 2/9.
    let pair = &odds(PAIR, "-d scheme --format json").object()["correlations"][0];
    assert_eq!(pair["of"], json!(["1", "2"]));
    assert!((pair["r"].as_f64().unwrap() + 0.75_f64.sqrt()).abs() < 1e-12, "{pair}");
    assert_has(&odds(PAIR, "-d scheme").ok(), "correlation of places 1 and 2: -0.866");
}

#[test]
fn a_tail_that_was_cut_has_no_end() {
    for (expr, least, most) in [
        ("1d6e6", json!(1), json!(null)),
        ("0-1d6e6", json!(null), json!(-1)),
        ("30d6e6", json!(30), json!(null)),
        ("min(1d6e6, 9)", json!(1), json!(9)),
        ("30d6", json!(30), json!(180)),
    ] {
        let object = odds(expr, "--format json").object();
        assert_eq!((&object["least"], &object["most"]), (&least, &most), "{expr}");
    }
}

#[test]
fn a_chance_beyond_the_cut_is_not_called_impossible() {
    assert_has(&odds("1d6e6", "--at-least 900").ok(), "is at least 900: 0% to ");
}

#[test]
fn a_trial_that_asks_for_odds_does_not_pay_for_those_before_it() {
    let flags = "--threads 1 --max-memory 2000000 --trials 12000 --format json";
    assert_eq!(script("sim", "(mean (odds (roll 2 6)))", flags).object()["mean"], 7.0);
}
