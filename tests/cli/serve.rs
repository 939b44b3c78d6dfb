//! `lambdice serve`: one reply for each request, whatever the request is.

use std::io::Write;

use crate::command::{assert_has, feed, run};
use serde_json::{Value as Json, json};

#[track_caller]
fn replies<const N: usize>(args: &[&str], requests: [Json; N]) -> [Json; N] {
    let ran =
        feed(&[&["serve"], args].concat(), requests.map(|request| format!("{request}\n")).concat());
    assert_eq!((ran.code, ran.err.as_str()), (Some(0), ""));
    ran.objects().try_into().unwrap()
}

#[test]
fn each_reply_is_flushed_before_the_next_request() {
    let mut child = crate::command::spawn(&["serve"]);
    let mut replies = crate::command::lines(&mut child);
    let mut requests = child.stdin.take().unwrap();
    for id in 1..4 {
        writeln!(requests, r#"{{"id": {id}, "op": "roll", "expr": "{id}d1"}}"#).unwrap();
        assert!(replies.next().unwrap().starts_with(&format!(r#"{{"id":{id},"total":{id},"#)));
    }
    drop(requests);
    assert!(child.wait().unwrap().success());
}

#[test]
fn replies_are_those_of_the_subcommands() {
    let requests = ["roll", "compile", "odds"].map(
        |op| json!({"op": op, "expr": "4d6/3+x", "dialect": "pcgen", "seed": 7, "vars": {"x": 3}}),
    );
    for (op, mut reply) in ["roll", "compile", "odds"].into_iter().zip(replies(&[], requests)) {
        assert_eq!(reply.as_object_mut().unwrap().remove("id"), Some(Json::Null));
        assert_eq!(
            reply,
            run(&[op, "4d6/3+x", "-dpcgen", "--seed", "7", "--var", "x=3", "--format", "json"])
                .object()
        );
    }
}

#[test]
fn a_bad_line_gets_an_error_with_its_id_and_the_server_goes_on() {
    let deep = format!(r#"{{"id": 9, "vars": {}"#, "[".repeat(100_000));
    let long = format!(r#"{{"id": 10, "op": "load", "expr": "{}"}}"#, "x".repeat(33 << 20));
    let lines: [(&[u8], Json, &str); 13] = [
        (b"not json", Json::Null, "syntax"),
        (b"[1]", Json::Null, "syntax"),
        (br#"{"id": 1, "op": "roll", "expr": "1d6"#, json!(1), "syntax"),
        (b"{\"op\": \"roll\", \"expr\": \"\xff\", \"id\": 2}", json!(2), "syntax"),
        (br#"{"op": "shout", "id": "three"}"#, json!("three"), "request"),
        (br#"{"id": [4], "op": "roll"}"#, json!([4]), "request"),
        (br#"{"id": 5, "op": "roll", "expr": "1d6", "sead": 1}"#, json!(5), "request"),
        (br#"{"id": 6, "op": "roll", "expr": "x", "vars": {"x": [1]}}"#, json!(6), "request"),
        (br#"{"id": 7, "op": "roll", "expr": "1d6", "expr": "1d8"}"#, json!(7), "request"),
        (br#"{"id": 8, "op": "roll", "expr": "1d6", "dice": [1, 2]}"#, json!(8), "replay"),
        (deep.as_bytes(), json!(9), "syntax"),
        (long.as_bytes(), json!(10), "limit"),
        (br#"{"id": 11, "op": "load", "expr": "(let loop () (loop))"}"#, json!(11), "limit"),
    ];
    let mut input =
        b"\xef\xbb\xbf{\"op\": \"load\", \"expr\": \"(define (two) 2)\"}\r\n\n".to_vec();
    for (line, ..) in &lines {
        input.extend([*line, b"\n"].concat());
    }
    input.extend(br#"{"id": 123456789012345678901234567890, "op": "roll", "expr": "two()"}"#);

    let ran = feed(&["serve"], input);
    let replies = ran.objects();
    assert_eq!((replies.len(), &replies[0]), (15, &json!({"id": null, "ok": true})));
    for ((_, id, kind), reply) in lines.iter().zip(&replies[1..]) {
        assert_eq!((&reply["id"], &reply["error"]["kind"]), (id, &json!(kind)), "{reply}");
    }
    assert_has(&ran.out, r#"{"id":123456789012345678901234567890,"total":2,"#);
}

#[test]
fn only_loads_outlive_a_request() {
    let roll = |expr| json!({"op": "roll", "expr": expr});
    let [set, var, comment, _, dialect, _, first, _, second, _, defined, _, undone] = replies(
        &["--var", "y=1"],
        [
            json!({"op": "roll", "expr": "x*10+y+1d6 go", "vars": {"x": 0.1, "y": "4/2"}, "dice": [4], "comments": true}),
            roll("y+x"),
            roll("y go"),
            json!({"op": "roll", "expr": ".", "dialect": "isometry", "lenient": true}),
            roll("10-2+3+y"),
            json!({"op": "roll", "expr": "1", "seed": 1}),
            roll("1d1000000000000000"),
            json!({"op": "roll", "expr": "1", "seed": 1}),
            roll("1d1000000000000000"),
            json!({"op": "roll", "expr": "(define (f) 1) (f)", "dialect": "scheme"}),
            roll("f()"),
            json!({"op": "load", "expr": "(define (g) 1) (car 0)"}),
            roll("g()"),
        ],
    );
    assert_eq!(
        (&set["total"], &set["comment"], &dialect["total"]),
        (&json!(7), &json!("go"), &json!(12))
    );
    assert_eq!(comment["error"]["kind"], "syntax");
    for reply in [var, defined, undone] {
        assert_eq!(reply["error"]["kind"], "unbound", "{reply}");
    }
    assert_ne!(first["total"], second["total"]);
}

#[test]
fn a_seeded_server_repeats_its_conversation() {
    let talk = || {
        replies(&["--seed", "4"], [(); 2].map(|()| json!({"op": "roll", "expr": "1d1000000000"})))
    };
    let replies = talk();
    assert_eq!(replies, talk());
    assert_ne!(replies[0], replies[1]);
}

#[test]
fn what_a_script_prints_is_a_field_of_its_own_reply() {
    let [loaded, failed, quiet] = replies(
        &[],
        [
            json!({"op": "load", "expr": "(display \"one\ntwo\")"}),
            json!({"op": "roll", "dialect": "scheme", "expr": "(display 3) (car 0)"}),
            json!({"op": "roll", "expr": "1"}),
        ],
    );
    assert_eq!(
        (&loaded["output"], &failed["output"], quiet.get("output")),
        (&json!("one\ntwo"), &json!("3"), None)
    );
}

#[test]
fn markdown_can_be_capped_and_lenient_mode_warns() {
    let [capped, lenient] = replies(
        &[],
        [
            json!({"op": "roll", "expr": "900d1", "format": "markdown", "max_length": 80}),
            json!({"op": "roll", "expr": "0.5", "dialect": "isometry", "lenient": true}),
        ],
    );
    let text = capped["text"].as_str().unwrap();
    assert!(text.chars().count() <= 80 && text.ends_with("`900`"), "{text}");
    assert_eq!(
        json!([lenient["total"], lenient["warnings"][0]["span"], lenient["forgiven"]]),
        json!([0, [1, 2], true])
    );
}

#[test]
fn a_request_can_load_a_game_but_no_file() {
    let [game, file, named] = replies(
        &[],
        [
            json!({"op": "load", "game": "dnd5e"}),
            json!({"op": "load", "game": "house.scm"}),
            json!({"op": "load", "expr": "(include \"house.scm\")"}),
        ],
    );
    assert_eq!(game["ok"], true);
    assert!(file["error"].is_object() && named["error"].is_object(), "{file} {named}");
}

#[test]
fn standalone_output_includes_loads_up_to_a_bound() {
    let compile = json!({"op": "compile", "expr": "twice(1d1)", "standalone": true, "seed": 1});
    let padding = json!({"op": "load", "expr": format!(";{}", "x".repeat(9 << 20))});
    let [_, program, _, _, refused, rolled] = replies(
        &[],
        [
            json!({"op": "load", "expr": "(define (twice pool) (* 2 (total pool)))"}),
            compile.clone(),
            padding.clone(),
            padding,
            compile,
            json!({"op": "roll", "expr": "twice(1d1)"}),
        ],
    );
    assert_eq!(feed(&["run", "-"], program["scheme"].as_str().unwrap()).ok(), "2\n");
    assert_has(refused["error"]["message"].as_str().unwrap(), "16 MiB");
    assert_eq!(rolled["total"], 2);
}

#[test]
fn loading_a_script_again_frees_what_a_runaway_kept() {
    let load = |expr| json!({"op": "load", "expr": expr});
    let roll = |expr| json!({"op": "roll", "expr": expr});
    let script = "(define held '(1)) (define (grow) (set! held (cons 0 held)) (grow))";
    let [_, runaway, _, loaded, size] = replies(
        &["--max-memory", "4000000"],
        [
            load(script),
            roll("grow()"),
            load(script),
            load("(define (size) (length held))"),
            roll("size()"),
        ],
    );
    assert_eq!(runaway["error"]["kind"], "limit");
    assert_eq!((&loaded["ok"], &size["total"]), (&json!(true), &json!(1)));
}

/// If each `compile` copied every earlier script, this would run into the timeout.
#[test]
fn compile_is_not_slowed_by_earlier_loads() {
    let load = json!({"op": "load", "expr": "(define (hr p) (+ 1 (total p)))"});
    let pair = format!("{load}\n{}\n", json!({"op": "compile", "expr": "1d6"}));
    let replies = feed(&["serve"], pair.repeat(50_000)).ok();
    assert_eq!(replies.matches("(roll 1 6)").count(), 50_000);
}

#[test]
fn a_request_has_sheets_advantage_trees_and_repeats() {
    let [sheet, gone, replayed, repeated, html] = replies(
        &["--var", "dex=3"],
        [
            json!({"op": "roll", "expr": "hit + sword", "sheet": "hit: 1d20 + dex\nsword: 9", "vars": {"sword": "1d8ro1"},
                   "advantage": "advantage", "dice": [4, 17, 1, 6], "tree": true}),
            json!({"op": "roll", "expr": "hit"}),
            json!({"op": "odds", "expr": "sword", "vars": {"sword": "1d8+dex"}, "critical": true}),
            json!({"op": "roll", "expr": "1d6", "times": 3, "dice": [3, 1, 2]}),
            json!({"op": "roll", "expr": "1 [<b>]", "format": "html"}),
        ],
    );
    assert_eq!((&sheet["total"], &sheet["draws"]), (&json!(26), &json!([4, 17, 1, 6])));
    let sword = &sheet["tree"]["children"][1];
    assert_eq!(json!([sword["kind"], sword["span"], sword["value"]]), json!(["named", [6, 11], 6]));
    assert_eq!(gone["error"]["remedies"], json!([{"vars": {"hit": 3}}]));
    assert_eq!(replayed["mean"], 12.0);
    assert_eq!((&repeated["rolls"][2]["total"], &repeated["rolls"][3]), (&json!(2), &Json::Null));
    assert_has(html["text"].as_str().unwrap(), "&lt;b&gt;");
}

#[test]
fn assigning_to_a_requests_variable_lasts_for_that_request() {
    let script = "(define (spend n) (set! mana (- mana n)) mana) (define (peek) mana)";
    let with_mana = |op, expr, mana: i64| json!({"op": op, "expr": expr, "vars": {"mana": mana}});
    let [_, spent, own, _, after_load, gone] = replies(
        &[],
        [
            json!({"op": "load", "expr": script}),
            with_mana("message", "[[spend(2)]] [[spend(2)]]", 10),
            with_mana("roll", "peek()", 30),
            with_mana("load", "(set! mana 1) (output \"left\" mana)", 5),
            with_mana("odds", "peek()", 40),
            json!({"op": "roll", "expr": "mana"}),
        ],
    );
    assert_eq!(json!([spent["text"], own["total"], after_load["mean"]]), json!(["8 6", 30, 40.0]));
    assert_eq!(gone["error"]["kind"], "unbound");
}

#[test]
fn dice_text_sees_an_assignment_and_the_next_roll_does_not() {
    let script = "(define (spend) (set! luck (- luck 1)) luck) (define (burn) (set! luck 0) (roll \"1d1+luck\"))";
    let ask = |op, expr| json!({"op": op, "expr": expr, "vars": {"luck": 3}});
    let [_, rolled, solved, burnt, message, repeated] = replies(
        &[],
        [
            json!({"op": "load", "expr": script}),
            ask("roll", "luck*100 + spend()*10 + luck"),
            ask("odds", "luck*100 + spend()*10 + luck"),
            ask("roll", "burn()"),
            ask("message", "[[luck]] [[spend()]] [[luck]]"),
            json!({"op": "roll", "expr": "spend()", "vars": {"luck": 3}, "times": 2}),
        ],
    );
    assert_eq!(
        json!([rolled["total"], solved["mean"], burnt["total"], message["text"]]),
        json!([322, 322.0, 1, "3 2 2"])
    );
    assert_eq!(
        json!([repeated["rolls"][0]["total"], repeated["rolls"][1]["total"]]),
        json!([2, 2])
    );
}

#[test]
fn a_messages_text_is_for_the_audience_that_is_asked_for() {
    let ask = |audience: Json, to: Json| {
        let text = "Hm [[/br 1d1+6]]\n/w [Ann, Bob] [[2d1]]";
        json!({"op": "message", "dialect": "foundry", "expr": text, "audience": audience, "to": to})
    };
    let [public, gm, bob, no_name] = replies(
        &[],
        [
            ask(Json::Null, Json::Null),
            ask(json!("blind"), Json::Null),
            ask(json!("whisper"), json!("bob")),
            ask(json!("whisper"), Json::Null),
        ],
    );
    assert_eq!(json!([public["text"], gm["text"]]), json!(["Hm ???", "Hm 7 (secret: blind)"]));
    assert_eq!(bob["text"], "Hm ???\n(secret: whisper to Ann, Bob) /w [Ann, Bob] 2");
    let addressed = |roll: &Json| json!([roll["audience"], roll["to"], roll["line"]]);
    assert_eq!(addressed(&public["rolls"][0]), json!(["blind", null, 0]));
    assert_eq!(addressed(&public["rolls"][1]), json!(["whisper", "Ann, Bob", 1]));
    assert_eq!(no_name["error"]["kind"], "request");
}

#[test]
fn one_budget_covers_all_of_a_request() {
    let sweep = |points| json!({"op": "odds", "expr": "300d6+n", "sweep": {"n": points}});
    let long = json!({"op": "roll", "dialect": "scheme", "expr": "(make-string 100000 #\\a)", "times": 100});
    let [few, many, repeated] =
        replies(&["--max-memory", "8M"], [sweep("1..2"), sweep("1..100"), long]);
    assert_eq!(few["results"][1]["mean"], 1052.0);
    assert_has(many["error"]["message"].as_str().unwrap(), "8 MiB of memory");
    assert_has(repeated["error"]["message"].as_str().unwrap(), "memory limit of 8 MiB");
    let [solved_but_long] = replies(&["--max-memory", "8M"], [sweep("1..20")]);
    assert_has(solved_but_long["error"]["message"].as_str().unwrap(), "the reply is over");
    let [one, all] = replies(&["--max-steps", "200000"], [sweep("1..1"), sweep("1..100")]);
    assert_eq!(one["results"][0]["mean"], 1051.0);
    assert_has(all["error"]["message"].as_str().unwrap(), "200,000 steps");
    assert_has(all["error"]["hint"].as_str().unwrap(), "fewer rolls or values");
    let versus = |count| json!({"op": "odds", "expr": "1d100", "versus": vec!["1d100"; count]});
    let [few, many] = replies(&["--max-steps", "200000"], [versus(3), versus(100)]);
    assert_eq!(few["results"][2]["versus"][0]["wins"]["p"], 0.495);
    assert_has(many["error"]["message"].as_str().unwrap(), "comparing each");
}

#[test]
fn a_macro_is_rolled_inspected_solved_and_compiled() {
    let button =
        "/w gm &{template:t} {{hit=[[?{Die|Small,1d4|Big,1d12}+@{str}]]}} {{harm=[[2d1]]}}";
    let [rolled, inspected, solved, compiled, refused] = replies(
        &["-d", "roll20", "--var", "str=2"],
        ["message", "inspect", "odds", "compile", "roll"]
            .map(|op| json!({"op": op, "expr": button, "seed": 1})),
    );
    assert_eq!(rolled["template"]["fields"][1], json!({"key": "harm", "value": "2"}));
    assert_eq!(
        (&rolled["rolls"][1]["total"], &rolled["lines"][0]["command"]),
        (&json!(2), &json!("w"))
    );
    assert_eq!(inspected["queries"][0]["choices"][1], json!({"label": "Big", "value": "1d12"}));
    assert_eq!(
        json!([solved["results"][0]["mean"], solved["results"][1]["mean"]]),
        json!([4.5, 2.0])
    );
    assert_has(compiled["scheme"].as_str().unwrap(), "(roll 2 1)");
    assert_eq!(refused["error"]["remedies"], json!([{"op": "message"}]));
}

#[test]
fn a_timeout_ends_its_request_and_no_other() {
    let endless = "(let loop ((n 0)) (loop (+ n 1)))";
    let slow = |op| json!({"op": op, "expr": endless, "dialect": "scheme"});
    let [roll, odds, load, sim, after] = replies(
        &["--max-steps", "unlimited", "--timeout-ms", "50"],
        [
            slow("roll"),
            slow("odds"),
            slow("load"),
            json!({"op": "sim", "expr": "1d6", "trials": 1_000_000_000_000_u64, "timeout_ms": 20}),
            json!({"op": "sim", "expr": "1d6", "trials": 100, "timeout_ms": 60_000}),
        ],
    );
    for reply in [roll, odds, load, sim] {
        assert_eq!(reply["error"]["kind"], "interrupted", "{reply}");
    }
    assert_eq!(after["trials"], 100);
}

#[test]
fn a_script_is_asked_about_and_leaves_nothing() {
    let script = "(define (three) 3) (output \"a\" (+ (three) (roll \"1d1\")))";
    let [rolled, solved, gone] = replies(
        &[],
        [
            json!({"op": "roll", "expr": script, "script": true}),
            json!({"op": "odds", "expr": script, "script": true}),
            json!({"op": "roll", "expr": "three()"}),
        ],
    );
    assert_eq!(json!([rolled["rolls"][0]["name"], rolled["rolls"][0]["total"]]), json!(["a", 4]));
    assert_eq!(
        (&solved["results"][0]["mean"], &gone["error"]["kind"]),
        (&json!(4.0), &json!("unbound"))
    );
}

#[test]
fn advantage_and_disadvantage_cancel() {
    let roll = |advantage: Json, disadvantage: bool, dice: &[i64]| json!({"op": "roll", "expr": "1d20", "advantage": advantage, "disadvantage": disadvantage, "dice": dice});
    let requests = [
        roll(json!(true), false, &[3, 17]),
        roll(json!(false), true, &[3, 17]),
        roll(json!("disadvantage"), true, &[3, 17]),
        roll(json!(true), true, &[9]),
        roll(json!("advantage"), true, &[9]),
    ];
    assert_eq!(replies(&[], requests).map(|reply| reply["total"].clone()), [17, 3, 3, 9, 9]);
}

#[test]
fn a_misspelt_field_gets_the_nearest_one() {
    let [reply] = replies(&[], [json!({"op": "roll", "expr": "1d20", "advantge": true})]);
    assert_eq!(reply["error"]["message"], "`advantge` is not a field of a request");
    assert!(reply["error"]["hint"].as_str().unwrap().ends_with("`advantage`"), "{reply}");
}

#[test]
fn inspecting_any_text_says_what_it_is() {
    let texts = [
        ("d20", "hit: 1d20\nhurt: 2d6"),
        ("roll20", "I hit [[1d20+?{Bonus|2}]]"),
        ("roll20", "# ?{Unasked}\nhit: 1d20+?{Bonus|2}\nhurt: 1d6+?{Bonus|3}"),
        ("anydice", "output 2d6"),
    ];
    let requests = texts.map(
        |(dialect, expr)| json!({"op": "inspect", "any": true, "dialect": dialect, "expr": expr}),
    );
    let found = replies(&[], requests)
        .map(|reply| json!([reply["kind"], reply["queries"].as_array().unwrap().len()]));
    assert_eq!(json!(found), json!([["lines", 0], ["message", 1], ["lines", 1], ["script", 0]]));
}
