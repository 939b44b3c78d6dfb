//! What a host does through the protocol: tenants, settings, physical dice and saved outcomes.
#![cfg(feature = "serde")]

use lambdice::protocol::Server;
use lambdice::{Dialect, Engine};
use serde_json::{Value as Json, json};

use crate::common::Generator;
use crate::protocol::ask;

fn server() -> Server {
    Server::new(Engine::new())
}

fn total(server: &mut Server, mut request: Json) -> Json {
    request["op"] = "total".into();
    let mut reply = ask(server, request);
    if reply["error"].is_null() { reply["total"].take() } else { reply["error"]["kind"].take() }
}

#[test]
fn tenants_share_nothing_and_are_limited_in_number() {
    let mut engine = Engine::new();
    engine.load("all.scm", "(define (base) 1)").unwrap();
    let mut server = Server::new(engine);
    server.set_max_engines(2);
    ask(&mut server, json!({"op": "load", "expr": "(define (own) 5)"}));
    ask(&mut server, json!({"op": "load", "engine": "a", "expr": "(define (own) 10)"}));
    ask(&mut server, json!({"op": "configure", "engine": "a", "max_dice": 2}));
    for (engine, expr, expected) in [
        (json!("a"), "base() + own()", json!(11)),
        (json!("a"), "3d1", json!("limit")),
        (json!("b"), "own()", json!("unbound")),
        (json!("b"), "3d1", json!(3)),
        (json!("c"), "1", json!("limit")),
        (json!(null), "own()", json!(5)),
    ] {
        assert_eq!(total(&mut server, json!({"engine": engine, "expr": expr})), expected, "{expr}");
    }
    assert_eq!(ask(&mut server, json!({"op": "drop", "engine": "a"}))["ok"], true);
    assert_eq!(total(&mut server, json!({"engine": "a", "expr": "own()"})), "unbound");
    for raised in [json!({"max_dice": 100_001}), json!({"unset": ["max_steps"]})] {
        let mut request = raised;
        request["op"] = "configure".into();
        assert_eq!(ask(&mut server, request)["error"]["kind"], "request");
    }
    assert_eq!(ask(&mut server, json!({"op": "version"}))["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn settings_last_until_they_are_unset() {
    let mut server = server();
    let configure = |server: &mut Server, mut request: Json| {
        request["op"] = "configure".into();
        ask(server, request)["error"]["kind"].take()
    };
    configure(
        &mut server,
        json!({"vars": {"a": 1, "s.x": 2, "s.y": "2d1"}, "sheet": "w: a + s.y"}),
    );
    assert_eq!(total(&mut server, json!({"expr": "w + s.x"})), 5);
    assert_eq!(total(&mut server, json!({"expr": "w", "vars": {"a": "3d1"}})), 5);
    assert_eq!(total(&mut server, json!({"expr": "w", "sheet": "s.y: 7"})), 8);
    assert_eq!(configure(&mut server, json!({"vars": {"a": 9}, "advantage": true})), "request");
    configure(&mut server, json!({"vars": {"s": null}, "unset": ["sheet"]}));
    let totals = ["a", "s.x", "s.y", "w"].map(|expr| total(&mut server, json!({"expr": expr})));
    assert_eq!(json!(totals), json!([1, "unbound", "unbound", "unbound"]));

    configure(&mut server, json!({"seed": 7}));
    let roll = json!({"op": "totals", "expr": "1d1000", "times": 3});
    ask(&mut server, roll.clone());
    let stream = ask(&mut server, json!({"op": "stream"}))["stream"].take();
    configure(&mut server, json!({"engine": "later", "stream": stream}));
    let later =
        ask(&mut server, json!({"op": "totals", "expr": "1d1000", "times": 3, "engine": "later"}));
    assert_eq!(later["totals"].as_array().unwrap().len(), 3);
    assert_eq!(ask(&mut server, roll), later);
}

/// A request's variables are lent, and an engine's are bound. That must make no difference.
#[test]
fn the_variables_of_a_request_act_as_if_they_were_bound() {
    let values = [json!(3), json!("+2"), json!("1d4"), json!("1/2"), json!("y+1"), json!(null)];
    let texts = [
        ("d20", "x*2 + (y)d6 + twice()"),
        ("roll20", "1d20+@{X}*2+?{y|4}"),
        ("roll20", "@{y}d6@{x}"),
        ("foundry", "(@y)d4 + @x"),
        ("scheme", "(begin (set! y (+ y 1)) (+ x y))"),
    ];
    let script = "(define (twice) (* 2 y))";
    let mut lending = server();
    ask(&mut lending, json!({"op": "load", "expr": script}));
    ask(&mut lending, json!({"op": "configure", "vars": {"y": 5}}));
    for turn in 0..600 {
        let (dialect, expr) = texts[turn % texts.len()];
        let y = [json!(2), json!(null), json!(1)][turn / 90 % 3].clone();
        let vars = json!({"x": values[turn / 15 % values.len()], "y": y, format!("z{turn}"): 1});
        let op = ["roll", "odds", "total"][turn / 5 % 3];
        let mut request = json!({"op": op, "dialect": dialect, "expr": expr, "seed": turn});
        let mut bound = Engine::new();
        bound.load("<load>", script).unwrap();
        bound.set_var("y", 5);
        for (name, value) in vars.as_object().unwrap().iter().filter(|(_, own)| !own.is_null()) {
            bound.set_text(name, &value.as_str().map_or_else(|| value.to_string(), String::from));
        }
        let expected = ask(&mut Server::new(bound), request.clone());
        request["vars"] = vars;
        assert_eq!(ask(&mut lending, request.clone()), expected, "{request}");
        // So many names that their slots are given up on the way.
        let fresh = json!({"expr": format!("n{turn} + twice()"), "vars": {format!("n{turn}"): 1}});
        assert_eq!(total(&mut lending, fresh), 11);
    }
}

#[test]
fn several_rolls_wait_for_their_dice() {
    let mut server = server();
    let script = "(define n 0) (define (count x) (set! n (+ n 1)) (+ n bonus (total x)))";
    ask(&mut server, json!({"op": "load", "expr": script}));
    let start = |server: &mut Server, bonus: i64| {
        let request = json!({"op": "start", "expr": "count(2d6e6)", "vars": {"bonus": bonus}});
        ask(server, request)["wants"].take()
    };
    let resume = |server: &mut Server, wants: &Json, dice: &[i64]| {
        ask(server, json!({"op": "resume", "ticket": wants["ticket"], "dice": dice}))
    };
    let (first, second) = (start(&mut server, 100), start(&mut server, 200));
    assert_eq!((&first["count"], &first["sides"]), (&json!(2), &json!(6)));
    assert_eq!(resume(&mut server, &first, &[1, 7])["error"]["kind"], "replay");
    let more = resume(&mut server, &first, &[1, 6])["wants"].take();
    assert_eq!(resume(&mut server, &first, &[1])["error"]["kind"], "replay");
    assert_eq!(resume(&mut server, &second, &[2, 2])["total"], 205);
    assert_eq!(resume(&mut server, &more, &[3])["total"], 111);
    // The newest waited in the engine itself, so its count was kept.
    assert_eq!(total(&mut server, json!({"expr": "n"})), 1);
    let oldest = start(&mut server, 0);
    (0..1001).for_each(|_| drop(start(&mut server, 0)));
    assert_eq!(resume(&mut server, &oldest, &[1, 1])["error"]["kind"], "replay");
}

#[test]
fn any_outcome_is_restored_in_each_style_and_passes_its_audit() {
    let (mut server, mut saved_any) = (server(), 0);
    let mut generator = Generator::new(24, (4, 8));
    for turn in 0..300 {
        let dialect = [Dialect::D20, Dialect::Roll20, Dialect::Foundry, Dialect::Scheme][turn % 4];
        let (format, length) = (["text", "markdown", "html"][turn % 3], [json!(null), json!(40)]);
        let shown =
            json!({"format": format, "max_length": length[turn / 4 % 2], "tree": turn % 5 == 0});
        let with = |mut request: Json| {
            request.as_object_mut().unwrap().extend(shown.as_object().unwrap().clone());
            request
        };
        let expr = generator.roll(dialect, 2);
        let roll = json!({"op": "roll", "expr": expr, "dialect": dialect.name(), "seed": turn, "save": true, "critical": turn % 7 == 0});
        let mut reply = ask(&mut server, with(roll));
        let Some(saved) = reply.as_object_mut().unwrap().remove("saved") else { continue };
        saved_any += 1;
        for op in ["restore", "audit"] {
            assert_eq!(
                ask(&mut server, with(json!({"op": op, "saved": saved}))),
                reply,
                "{op} {expr}"
            );
        }
    }
    assert!(saved_any > 150, "{saved_any}");
}

#[test]
fn an_audit_has_the_variables_of_then_and_finds_any_change() {
    let mut server = server();
    ask(&mut server, json!({"op": "load", "expr": "(define (aid) bless)"}));
    ask(&mut server, json!({"op": "configure", "vars": {"bless": 2}, "sheet": "hit: 1d20 + dex"}));
    let roll = json!({"op": "roll", "expr": "hit + aid()", "vars": {"dex": 3, "secret": 99}, "dice": [11], "save": true});
    let saved = ask(&mut server, roll)["saved"].as_str().unwrap().to_owned();
    assert!(!saved.contains("secret"));
    ask(&mut server, json!({"op": "configure", "vars": {"bless": 5, "hit": 0}}));
    let mut kind = |op: &str, saved: &str| {
        let mut reply = ask(&mut server, json!({"op": op, "saved": saved}));
        if reply["error"].is_null() { reply["total"].take() } else { reply["error"]["kind"].take() }
    };
    assert_eq!(kind("audit", &saved), 16);
    for (old, new) in [
        ("\"total\":16", "\"total\":17"),
        ("[11]", "[12]"),
        ("`16`", "`26`"),
        ("\"dex\":\"3", "\"dex\":\"4"),
    ] {
        assert_eq!(kind("audit", &saved.replace(old, new)), "replay", "{new}");
    }
    for (old, new) in [("<span", "<img onerror=x"), ("`16`", "@everyone"), ("}", "")] {
        assert_eq!(kind("restore", &saved.replace(old, new)), "syntax", "{new}");
    }
    assert_eq!(kind("restore", &saved.replace("\"version\":1", "\"version\":2")), "unsupported");

    let text = "[[1d20+@{dex}]] and [[$[[0]]+?{more|1d4}]]\n/gr 2d6 for [[1d4]]";
    let message = json!({"op": "message", "dialect": "roll20", "expr": text, "vars": {"dex": "1+1"}, "save": true});
    let reply = ask(&mut server, message);
    assert!(reply["rolls"].as_array().unwrap().len() >= 3, "{reply}");
    for roll in reply["rolls"].as_array().unwrap() {
        let audited = ask(&mut server, json!({"op": "audit", "saved": roll["saved"]}));
        assert_eq!(audited["text"], roll["text"], "{audited}");
    }
}

#[test]
fn a_tree_names_the_terms_that_a_rewrite_replaces() {
    let mut server = server();
    let mut tree =
        ask(&mut server, json!({"op": "inspect", "expr": "2d6 [fire]+1d8", "tree": true}));
    let d8 = tree["tree"]["children"][1].take();
    assert_eq!(d8["notation"], "1d8");
    let rewrite = json!({d8["place"].to_string(): "{}*10"});
    assert_eq!(
        total(
            &mut server,
            json!({"expr": "2d6 [fire]+1d8", "rewrite": rewrite, "dice": [1, 2, 3]})
        ),
        33
    );
    assert_eq!(
        total(&mut server, json!({"expr": "2d6+1", "rewrite": {"dice": "{}mi3"}, "dice": [1, 5]})),
        9
    );
}

#[test]
fn an_error_is_safe_in_the_format_that_was_asked_for() {
    let request = |format: &str| json!({"op": "roll", "dialect": "roll20", "expr": "@{<b>*@everyone*}", "format": format, "max_length": 60});
    let [markdown, html] = ["markdown", "html"].map(|format| ask(&mut server(), request(format)));
    let [markdown, html] = [&markdown, &html].map(|reply| reply["error"]["text"].as_str().unwrap());
    assert!(
        markdown.contains("\\*@\u{200b}everyone") && html.contains("&lt;b&gt;"),
        "{markdown} {html}"
    );
    assert!(markdown.chars().count() <= 60);
}

/// These were saved by the first release that could, and are never made again.
#[test]
fn the_first_saved_outcomes_still_open() {
    let mut server = server();
    ask(&mut server, json!({"op": "load", "game": "daggerheart"}));
    let totals = include_str!("../fixtures/saved/outcomes.jsonl").lines().map(|saved| {
        let [restored, audited] =
            ["restore", "audit"].map(|op| ask(&mut server, json!({"op": op, "saved": saved})));
        assert_eq!(restored["text"], audited["text"], "{audited}");
        restored["total"].clone()
    });
    assert_eq!(json!(totals.collect::<Vec<_>>()), json!([19, "sum 15, success, with hope", 18]));
}

#[test]
fn a_saved_roll_of_a_message_keeps_its_audience_and_no_secret_of_another() {
    let mut server = server();
    ask(&mut server, json!({"op": "load", "expr": "(define (aid) bless) (define (hard) trap)"}));
    for (dialect, text) in [
        ("d20", "[[sword + aid()]]\n/w gm [[dc + hard()]]"),
        ("roll20", "#attack"),
        ("scheme", "[[(aid)]]\n/w gm [[(+ dc (hard))]]"),
    ] {
        let attack = "[[@{sword}+@{BLESS}]]\n/w gm [[@{dc}]] @{trap}";
        let vars = json!({"sword": "1d8", "bless": 2, "dc": 7171, "trap": 8181, "attack": attack});
        let request =
            json!({"op": "message", "dialect": dialect, "expr": text, "vars": vars, "save": true});
        let reply = ask(&mut server, request);
        let public = reply["rolls"][0]["saved"].as_str().unwrap_or_else(|| panic!("{reply}"));
        assert!(!public.contains("7171") && !public.contains("8181"), "{public}");
        for (roll, audience) in reply["rolls"].as_array().unwrap().iter().zip(["all", "whisper"]) {
            let audited = ask(&mut server, json!({"op": "audit", "saved": roll["saved"]}));
            assert_eq!(
                (&audited["audience"], &audited["to"]),
                (&json!(audience), &roll["to"]),
                "{audited}"
            );
        }
    }
}

#[test]
fn each_roll_of_a_program_or_a_file_passes_its_audit() {
    let mut server = server();
    for mut request in [
        json!({"script": true, "expr": "(define n 2) (output \"a\" (roll n 6)) (output \"b\" (roll x 8))"}),
        json!({"dialect": "anydice", "expr": "output 2d6 output [highest 1 of 2d8] named \"b\""}),
        json!({"script": true, "name": "a.anydice", "expr": "output 2d6 output d8", "times": 2}),
        json!({"script": true, "name": "sky.csv", "expr": "d6,Sky\n1-4,Clear\n5-6,[[1d4]] clouds", "times": 6}),
        json!({"lines": true, "expr": "a: 1d20 + x\nb: 2d6", "critical": true}),
    ] {
        let more = json!({"op": "roll", "save": true, "vars": {"x": 3}});
        request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let reply = ask(&mut server, request);
        for roll in reply["rolls"].as_array().unwrap_or_else(|| panic!("{reply}")) {
            let audited = ask(&mut server, json!({"op": "audit", "saved": roll["saved"]}));
            assert_eq!(
                (&audited["text"], &audited["name"]),
                (&roll["text"], &roll["name"]),
                "{audited}"
            );
        }
    }
}
