//! What a host lays out for itself: inputs, help, verdicts, charts and tables.
#![cfg(feature = "serde")]

use lambdice::Engine;
use lambdice::protocol::Server;
use rand::{RngExt, SeedableRng};
use serde_json::{Value as Json, json};

use crate::protocol::ask;

/// The reply to a request about a text of any kind, after these other requests.
fn reply(before: &[Json], op: &str, expr: &str, mut fields: Json) -> Json {
    let mut server = Server::new(Engine::new());
    before.iter().for_each(|request| assert_eq!(ask(&mut server, request.clone())["ok"], true));
    (fields["op"], fields["expr"], fields["any"]) = (op.into(), expr.into(), true.into());
    ask(&mut server, fields)
}

fn odds(expr: &str, fields: Json) -> Json {
    reply(&[], "odds", expr, fields)
}

fn list(json: &Json) -> &[Json] {
    json.as_array().unwrap_or_else(|| panic!("no list: {json}"))
}

fn each<'a>(json: &'a Json, key: &str) -> Vec<&'a Json> {
    list(json).iter().map(|own| &own[key]).collect()
}

fn number(json: &Json) -> f64 {
    json.as_f64().unwrap()
}

#[test]
fn a_line_has_the_true_chance_over_every_whole_number() {
    let mut dice = rand_pcg::Pcg64Mcg::seed_from_u64(26);
    for _ in 0..40 {
        let mut roll = || {
            let [count, sides, factor, shift] =
                [3, 8, 4, 20].map(|most| dice.random_range(1..=most));
            let explosion =
                if dice.random_bool(0.3) { format!("e{}", sides + 2) } else { "".into() };
            format!("{count}d{}{explosion} * {factor} - {shift}", sides + 2)
        };
        let expr = [roll(), roll(), roll()].join("\n");
        let solved = odds(&expr, json!({}));
        for chart in ["exactly", "at-least", "at-most"] {
            let drawn = odds(&expr, json!({"format": "drawing", "chart": chart}));
            let plot = &drawn["drawing"]["plots"][0];
            for (line, solved) in list(&plot["lines"]).iter().zip(list(&solved["results"])) {
                let wanted = |x: f64| -> f64 {
                    let counts = |own: &&Json| match (chart, number(&own["value"])) {
                        ("exactly", total) => total == x,
                        ("at-least", total) => total >= x,
                        (_, total) => total <= x,
                    };
                    list(&solved["outcomes"])
                        .iter()
                        .filter(counts)
                        .map(|own| number(&own["p"]))
                        .sum()
                };
                for (point, cell) in list(&plot["points"]).iter().zip(list(&line["cells"])) {
                    assert!((number(&cell[0]) - wanted(number(&point[0]))).abs() < 1e-12, "{expr}");
                }
                for pair in list(&line["path"]).windows(2) {
                    let [[left, from], [right, to]] =
                        [0, 1].map(|at| [0, 1].map(|own| number(&pair[at][own])));
                    for x in (left as i32..=right as i32).map(f64::from) {
                        let height = from + (to - from) * (x - left) / (right - left);
                        assert!((height - wanted(x)).abs() < 1e-12, "{chart} {x} of {expr}");
                    }
                }
            }
        }
    }
}

#[test]
fn a_line_of_many_totals_keeps_its_spikes_and_its_gaps() {
    let expr = "max(1d20000, 7000) * 2";
    let drawn = odds(expr, json!({"format": "drawing", "chart": "exactly"}));
    let path = list(&drawn["drawing"]["plots"][0]["lines"][0]["path"]);
    assert!(path.len() <= 4_004 && path.contains(&json!([14000.0, 0.35])), "{}", path.len());
    assert!(path.iter().filter(|corner| corner[1] == 0.0).count() > 900);
}

#[test]
fn a_table_has_every_total_in_parts() {
    let table = |part| {
        let fields = json!({"format": "tables", "chart": "at-least", "part": part});
        odds("1d2500\n1d1000", fields)["tables"][0].take()
    };
    let (first, last) = (table(0), table(9));
    assert_eq!((&first["count"], &first["columns"]), (&json!(2500), &json!(["1d2500", "1d1000"])));
    assert_eq!([&first["cells"][0][0][1], &first["cells"][1][0][1]], ["100%", "99.96%"]);
    assert_eq!((&last["from"], &last["rows"][499]), (&json!(2000), &json!("2500")));
    assert_eq!(last["cells"][499], json!([[0.0004, "0.04%"], [0.0, "0%"]]));
}

#[test]
fn the_charts_on_offer_suit_the_question() {
    let sweep = |values: &str| json!({"sweep": {"n": values}});
    for (expr, mut fields, wanted) in [
        ("2d6", json!({}), "bars at-least at-most summary"),
        ("1d1000", json!({}), "exactly at-least at-most summary"),
        ("(n)d6", sweep("1-4"), "mean median deviation exactly at-least at-most summary"),
        ("(n)d6", sweep("1 to 60"), "mean median deviation summary"),
        (
            "(if (> (roll \"1d6\") n) 'a 'b)",
            json!({"sweep": {"n": "1–2"}, "dialect": "scheme"}),
            "chance bars",
        ),
    ] {
        fields["format"] = "charts".into();
        let charts = odds(expr, fields.clone())["charts"].take();
        assert_eq!(charts, json!(wanted.split(' ').collect::<Vec<_>>()), "{expr}");
        for chart in list(&charts) {
            (fields["format"], fields["chart"]) = ("svg".into(), chart.clone());
            let svg = odds(expr, fields.clone())["text"].take();
            assert!(svg.as_str().is_some_and(|svg| !svg.contains("NaN")), "{chart} of {expr}");
        }
    }
}

#[test]
fn each_kind_of_result_has_a_plot_of_its_own_in_its_own_order() {
    let before = [
        json!({"op": "load", "game": "cthulhu"}),
        json!({"op": "load", "game": "shadowrun"}),
        json!({"op": "load", "name": "sky.csv", "expr": "d2,Sky\n1,Rain\n2,Clear"}),
    ];
    let expr = "table(\"sky\")\n1d2\nCC<=50\nsr2";
    let drawn = reply(&before, "odds", expr, json!({"format": "drawing"}));
    let first: Vec<_> =
        each(&drawn["drawing"]["plots"], "points").iter().map(|own| &own[0][1]).collect();
    assert_eq!(first, ["Rain", "1", "fumble", "0", "false"]);
}

#[test]
fn names_keep_what_tells_them_apart() {
    let long = "1d6 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0";
    let lines = ["111", "222", "222"].map(|own| format!("{long} + {own} + {long}"));
    let drawn = odds(&lines.join("\n"), json!({"format": "drawing"}));
    let labels = each(&drawn["drawing"]["plots"][0]["lines"], "label");
    for (label, part) in labels.iter().filter_map(|own| own.as_str()).zip(["111", "222", "(2)"]) {
        assert!(label.contains(part) && label.chars().count() <= 64, "{label}");
    }
    let swept = json!({"format": "drawing", "dialect": "roll20", "sweep": {"str": "1..3"}});
    let drawn = odds("Hits for [[1d6+@{str}]]", swept);
    assert_eq!(each(&drawn["drawing"]["plots"][0]["lines"], "label"), ["1d6+@{str}"]);
}

#[test]
fn inputs_are_the_same_with_and_without_values() {
    let rules = [json!({"op": "load", "expr": "(define prof 3)"})];
    for (dialect, expr) in [("d20", "weapon + prof"), ("roll20", "@{weapon} + @{prof}")] {
        for vars in [json!({}), json!({"weapon": 2}), json!({"weapon": "1d8", "unused": 1})] {
            let read = reply(&rules, "inspect", expr, json!({"dialect": dialect, "vars": vars}));
            let mut found: Vec<_> = list(&read["inputs"])
                .iter()
                .map(|own| format!("{} {}", own["name"], own["kind"]))
                .collect();
            found.sort();
            assert_eq!(found, [r#""prof" "defined""#, r#""weapon" "variable""#], "{expr}");
        }
    }
}

#[test]
fn each_choice_has_an_answer_that_takes_it() {
    let expr = "10?{Pick|Yes,+1|No,|+1,+2|No,+3|4,+4}";
    let read = reply(&[], "inspect", expr, json!({"dialect": "roll20"}));
    let total = |choice: &Json| {
        reply(&[], "total", expr, json!({"dialect": "roll20", "vars": {"Pick": choice[1]}}))["total"].take()
    };
    let totals: Vec<_> = list(&read["inputs"][0]["choices"]).iter().map(total).collect();
    assert_eq!(totals, [11, 10, 12, 13, 14]);
}

#[test]
fn a_pasted_program_or_a_free_name_comes_with_its_remedy() {
    for (dialect, expr, remedy) in [
        ("d20", "X: 3\noutput Xd6", json!({"dialect": "anydice"})),
        ("roll20", "\\ best \\\nloop N over {1..3} { output Nd6 }", json!({"dialect": "anydice"})),
        ("anydice", ";; A d6.\n(define x 1)\n(roll x 6)", json!({"dialect": "scheme"})),
        ("roll20", "/r 1d20+%{bonus}", json!({"vars": {"bonus": 3}})),
        ("scheme", "(+ level 1)", json!({"vars": {"level": 3}})),
    ] {
        let failed = odds(expr, json!({"dialect": dialect}));
        assert_eq!(failed["error"]["remedies"], json!([remedy]), "{expr}");
    }
    assert!(odds("output: 1d6+", json!({}))["error"]["remedies"].is_null());
}

#[test]
fn a_script_with_tests_loads_and_has_help_and_verdicts() {
    let script = "(define (f n) \"Adds a d6.\" (+ n (total (roll 1 6))))\n; dice: 4\n(f 1) ; => 5\n\
                  (f 'x) ; => error: number\n(+ 1 1) ; => 3";
    let mut server = Server::new(Engine::new());
    let tested = ask(&mut server, json!({"op": "test", "expr": script}));
    assert_eq!(
        (&tested["passed"], each(&tested["failures"], "line")),
        (&json!(2), vec![&json!(5)])
    );
    assert_eq!(ask(&mut server, json!({"op": "help"}))["help"], json!([]));
    ask(&mut server, json!({"op": "load", "expr": script}));
    let help = json!([{"name": "f", "usage": "f(n)", "text": "Adds a d6."}]);
    assert_eq!(ask(&mut server, json!({"op": "help"}))["help"], help);
}

#[test]
fn what_a_top_level_prints_is_kept() {
    let expr = "(display \"top\") (output \"a\" 1)";
    for op in ["roll", "odds"] {
        assert_eq!(reply(&[], op, expr, json!({"dialect": "scheme"}))["output"], "top");
    }
}

#[test]
fn a_chart_calls_a_macro_s_rolls_by_their_fields_and_says_which_have_advantage() {
    let expr = "&{template:x} {{attack=[[1d20+5]]}} {{note=**Damage:** [[2d6]] or Fire: [[1d4]]}}";
    let fields = json!({"dialect": "roll20", "advantage": true, "format": "drawing"});
    let drawn = odds(expr, fields)["drawing"].take();
    assert_eq!(each(&drawn["plots"][0]["lines"], "label"), ["attack", "Damage", "or Fire"]);
    assert_eq!(drawn["notes"], json!(["With advantage: attack."]));
    let warnings = |expr| odds(expr, json!({"advantage": true}))["results"][1]["warnings"].take();
    assert!(warnings("1d20\n2d6").is_null() && !warnings("1d8\n2d6").is_null());
}

#[test]
fn a_variable_with_the_name_of_another_line_is_offered_its_roll() {
    let read = reply(&[], "inspect", "hit: 1d6\ndex: 1d20 + dex\nall: hit + dex", json!({}));
    assert_eq!(each(&read["inputs"], "default"), [&Json::Null, &json!("1d6")]);
}
