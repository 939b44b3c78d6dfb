//! What `odds` and `sim` show: charts, single answers, comparisons, CSV, JSON and SVG.

use crate::command::{assert_has, command, finish, run};
use serde_json::json;

/// The label and the cells of each row of a chart.
fn rows(chart: &str) -> Vec<Vec<&str>> {
    let body = chart
        .lines()
        .skip_while(|line| !line.contains("exactly"))
        .skip(1)
        .take_while(|line| line.contains('%'));
    body.map(|line| line.split_whitespace().collect()).collect()
}

#[test]
fn the_chart_has_a_summary_and_three_chances_for_each_total() {
    let chart = run(&["odds", "2d6"]).ok();
    assert_has(&chart, "mean 7   deviation 2.4152   least 2   median 7   most 12");
    let rows = rows(&chart);
    assert_eq!(rows.len(), 11);
    assert_eq!(rows[2][..4], ["4", "8.33%", "91.67%", "16.67%"]);
    assert_eq!(rows[10][..4], ["12", "2.78%", "2.78%", "100%"]);
    assert!(rows[5][4].len() > rows[4][4].len() && !chart.contains("Binned"), "{chart}");
}

#[test]
fn a_wide_range_is_binned_says_so_and_loses_nothing() {
    for args in [
        &["1d100"][..],
        &["100d6"],
        &["1d1000-500"],
        &["1d6e6"],
        &["1d100*1d100"],
        &["1d100+pow(10,30)"],
        &["pow(10,1d400)"],
        &["-d", "roll20", "1d100/7"],
        &["-d", "scheme", "(list (total (roll 1 100)))"],
    ] {
        for room in [5, 12, 25] {
            let chart = run(&[&["odds", "--rows", &room.to_string()], args].concat()).ok();
            assert_has(&chart, "Binned: ");
            let rows = rows(&chart);
            let sum: f64 = rows
                .iter()
                .map(|row| row[1].trim_matches(['<', '>', '%']).parse::<f64>().unwrap())
                .sum();
            assert!(rows.len() <= room && (sum - 100.0).abs() < 0.15, "{chart}");
        }
    }
    assert_eq!(rows(&run(&["odds", "1d100", "--rows", "20"]).ok())[1][..2], ["6..10", "5.00%"]);
}

#[test]
fn the_chart_fits_the_width() {
    for columns in [30, 47, 80, 200] {
        let mut command = command(&[
            "odds",
            "100d6",
            "--vs",
            "6/(1d6-1)",
            "--vs",
            "pow(10,1d30)",
            "--vs",
            "1d6e6",
        ]);
        command.env("COLUMNS", columns.to_string());
        let chart = finish(command, "").ok();
        assert!(
            chart.contains('█') && chart.lines().all(|line| line.chars().count() <= columns),
            "{chart}"
        );
    }
}

#[test]
fn errors_and_the_unresolved_rest_are_shown() {
    assert_has(&run(&["odds", "6/(1d6-1)"]).ok(), "error 16.67%: division by zero");
    assert_has(&run(&["odds", "1d6e6"]).ok(), "unresolved ");
    let unresolved = |epsilon| {
        run(&["odds", "1d6e6", "--epsilon", epsilon, "--format", "json"]).object()["unresolved"]
            .as_f64()
            .unwrap()
    };
    assert!(
        unresolved("1e-12") < 1e-12
            && unresolved("1e-12") < unresolved("0.001")
            && unresolved("0.001") < 0.001
    );
}

#[test]
fn a_missing_variable_is_an_error_and_not_an_outcome() {
    for command in ["roll", "odds", "sim"] {
        assert_has(&run(&[command, "1d20+dex"]).fails(1), "--var dex=");
    }
}

#[test]
fn at_least_answers_in_one_line() {
    for (least, answer) in
        [("500", ": 100%"), ("501", ": >99.99%"), ("3000", ": <1e-300%"), ("3001", ": 0%")]
    {
        assert_has(&run(&["odds", "500d6", "--at-least", least]).ok(), answer);
    }
    assert_eq!(
        run(&["odds", "4d6kh3", "--at-least", "15"]).ok(),
        "4d6kh3 is at least 15: 23.15% (25/108)\n"
    );
    let odds = run(&["odds", "-1d4", "--at-least", "-1", "--format", "json"]).object();
    assert_eq!(odds["at_least"], json!({"p": 0.25, "fraction": "1/4", "value": -1}));
}

#[test]
fn rolls_are_compared_side_by_side() {
    let chart = run(&["odds", "1d6", "--vs", "1d4"]).ok();
    for part in ["1d6 beats 1d4: 58.33% (7/12)", "1d4 beats 1d6: 25.00% (1/4)", "they tie: 16.67%"]
    {
        assert_has(&chart, part);
    }
    assert_eq!(
        chart.lines().find(|line| line.contains("exactly")).unwrap().matches("exactly").count(),
        2
    );
    let both = run(&["odds", "1d6", "--vs", "-1d4", "--format", "json"]).objects();
    assert_eq!(
        (&both[0]["versus"][0]["wins"]["fraction"], &both[1]["mean"]),
        (&json!("1"), &json!(-2.5))
    );
}

#[test]
fn json_has_the_fields_of_the_contract() {
    let odds = run(&["odds", "2/(1d2-1)", "--format", "json"]).object();
    assert_eq!((&odds["denominator"], &odds["unresolved"]), (&json!("2"), &json!(0.0)));
    assert_eq!(odds["outcomes"], json!([{"value": 2, "weight": "1", "p": 0.5}]));
    let error = json!({
        "message": "division by zero", "weight": "1", "p": 0.5, "span": [0, 9], "line": 1, "column": 1, "draws": [1]
    });
    assert_eq!(odds["errors"], json!([error]));
}

#[test]
fn csv_accounts_for_everything_and_holds_no_formula() {
    assert_eq!(
        run(&["odds", "-2/(1d2-1) [a,\"b\"]", "--format", "csv"]).ok(),
        "value,p,at_least,at_most,weight,denominator,kind,roll\n\
         -2,0.5,0.5,0.5,1,2,outcome,\"'-2/(1d2-1) [a,\"\"b\"\"]\"\n\
         \"division by zero\",0.5,,,1,2,error,\"'-2/(1d2-1) [a,\"\"b\"\"]\"\n"
    );
    assert_has(
        &run(&["odds", "-d", "scheme", "'=cmd", "--format", "csv"]).ok(),
        "\n\"'=cmd\",1.0,",
    );
    assert_has(&run(&["odds", "1d6e6", "--format", "csv"]).ok(), ",unresolved,");
}

#[test]
fn svg_has_a_bar_for_each_total_and_keeps_text_as_text() {
    let svg = run(&["odds", "1d6 # </text><b>&", "--vs", "1d4", "--format", "svg"]).ok();
    assert!(svg.starts_with("<svg ") && svg.ends_with("</svg>\n") && !svg.contains("<b>"), "{svg}");
    assert_has(&svg, "&lt;/text&gt;&lt;b&gt;&amp;");
    assert_eq!(svg.matches("</title></rect>").count(), 10);
    for part in [">chance<", ">total<", ">25%<", "1d4: mean 2.5"] {
        assert_has(&svg, part);
    }
}

#[test]
fn the_charts_in_the_docs_are_current() {
    assert_eq!(
        run(&["odds", "4d6kh3", "--vs", "3d6", "--format", "svg"]).ok(),
        include_str!("../../docs/guides/odds.svg")
    );
    assert_eq!(
        run(&["odds", "(n)d6kh3", "--sweep", "n=3..8", "--chart", "at-least"]).ok(),
        include_str!("../../docs/guides/sweep.svg")
    );
}

#[test]
fn a_chart_that_the_format_cannot_show_gets_a_warning() {
    let ran = run(&["odds", "2d6", "--chart", "at-least", "--format", "csv"]);
    assert_has(&ran.err, "warning: --chart is not used");
    assert_eq!(ran.out, run(&["odds", "2d6", "--format", "csv"]).ok());
}

#[test]
fn the_limit_flags_set_the_budget_of_odds() {
    assert_has(&run(&["odds", "100d100kh10", "--max-steps", "1000"]).fails(1), "sim");
}

#[test]
fn a_seeded_simulation_is_the_same_on_any_threads_and_has_intervals() {
    let sim = |threads| {
        run(&[
            "sim",
            "2d6",
            "--trials",
            "40000",
            "--seed",
            "1",
            "--threads",
            threads,
            "--format",
            "json",
        ])
    };
    let estimate = sim("1").object();
    assert_eq!(estimate, sim("3").object());
    let outcomes = estimate["outcomes"].as_array().unwrap();
    assert_eq!(
        outcomes.iter().map(|outcome| outcome["count"].as_u64().unwrap()).sum::<u64>(),
        40_000
    );
    let width = |interval: &serde_json::Value| {
        interval[1].as_f64().unwrap() - interval[0].as_f64().unwrap()
    };
    // 2 × 1.96 × deviation / √40000, for the total and for whether it is 7.
    assert!((width(&estimate["mean_ci95"]) - 0.0473).abs() < 0.001, "{estimate}");
    assert!((width(&outcomes[5]["ci95"]) - 0.0073).abs() < 0.0002, "{estimate}");
    assert_eq!((&estimate["trials"], &estimate["median"]), (&json!(40_000), &json!(7)));

    assert_has(
        &run(&["sim", "2d6", "--trials", "1000"]).ok(),
        "1,000 trials; 95% intervals: mean ",
    );
    assert_has(
        &run(&["sim", "1d1", "--trials", "10", "--format", "csv"]).ok(),
        "\n1,1.0,1.0,1.0,10,10,0.722",
    );
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_prints_what_a_simulation_has() {
    let child = crate::command::spawn(&[
        "sim",
        "2d6",
        "--trials",
        "1e15",
        "--threads",
        "2",
        "--format",
        "json",
    ]);
    // A third thread means that the signal handler is in place and the workers have begun.
    while std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count() < 3 {
        std::thread::yield_now();
    }
    crate::command::interrupt(&child);
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success(), "{ended:?}");
    let estimate: serde_json::Value = serde_json::from_slice(&ended.stdout).unwrap();
    let counted: u64 = estimate["outcomes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| each["count"].as_u64().unwrap())
        .sum();
    assert_eq!((&estimate["interrupted"], &estimate["trials"]), (&json!(true), &json!(counted)));
}

#[test]
fn at_least_claims_no_more_than_it_knows() {
    let at_least = |args: &[&str]| run(&[&["odds", "--at-least", "7"], args].concat());
    assert_has(&at_least(&["--load", "blades", "blades(3)"]).fails(1), "not totals");
    let mixed = at_least(&["-d", "scheme", "(if (= 1 (roll \"1d4\")) 'miss 7)"]).ok();
    assert_has(&mixed, "(3/4)\n  25.00% of results are not numbers");
    assert_has(&at_least(&["1d6e6"]).ok(), "at least 7: 16.67%\n");
}

#[test]
fn a_script_that_always_fails_is_shown_where() {
    for command in ["odds", "sim"] {
        assert_has(&run(&[command, "-d", "scheme", "(+ 1 (roll 2 6))"]).err, "^^^^^^^^^^^^^^^^");
    }
}

#[test]
fn showing_where_a_script_fails_changes_no_odds_and_ends() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rules.scm");
    let script = "(define n 0) (define (bad) (set! n 100) (car 0)) (define (good) n)
                  (define (spin) (total (roll 1 2)) (spin))";
    std::fs::write(&path, script).unwrap();
    let odds = |args: &[&str]| run(&[&["odds", "--load", path.to_str().unwrap()], args].concat());
    assert_has(
        &odds(&["bad()", "--vs", "good()", "--at-least", "1"]).ok(),
        "good() is at least 1: 0%",
    );
    let endless = odds(&["spin()", "--max-dice", "unlimited", "--max-steps", "unlimited"]);
    assert_eq!(endless.err, "");
    assert_has(&endless.out, "the roll never ends");
}

#[test]
fn csv_has_nothing_that_a_spreadsheet_takes_for_a_date() {
    let values = run(&["odds", "-d", "roll20", "--format", "csv", "(1d3-2)/3"]).ok();
    assert_has(&values, "\n-0.3333333333333333,");
    let chance = run(&["odds", "--format", "csv", "--at-least", "6", "1d6"]).ok();
    assert_has(&chance, ",\"'1/6\",");
}
