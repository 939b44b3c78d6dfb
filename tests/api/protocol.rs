//! The protocol as a library: a server object, and results that serialise.
#![cfg(feature = "serde")]

use lambdice::protocol::Server;
use lambdice::{Engine, SimOptions};
use serde_json::{Value as Json, json};

pub fn ask(server: &mut Server, request: Json) -> Json {
    let mut reply = Vec::new();
    server.answer(request.to_string().as_bytes(), &mut reply).unwrap();
    assert_eq!(reply.iter().filter(|&&byte| byte == b'\n').count(), 1);
    serde_json::from_slice(&reply).unwrap()
}

#[test]
fn a_panic_is_an_error_and_scripts_outlive_it() {
    let mut engine = Engine::new();
    engine.register_pure("broken", |n: i64| -> i64 { panic!("no {n}") });
    let mut server = Server::new(engine);
    ask(&mut server, json!({"op": "load", "expr": "(define (two) 2)"}));
    for op in ["roll", "odds", "sim", "load"] {
        let request =
            json!({"id": op, "op": op, "dialect": "scheme", "expr": "(define (two) 3) (broken 1)"});
        let reply = ask(&mut server, request);
        assert_eq!((&reply["id"], &reply["error"]["kind"]), (&json!(op), &json!("internal")));
        assert_eq!(ask(&mut server, json!({"op": "roll", "expr": "two()"}))["total"], 2);
    }
}

#[test]
fn results_serialise_as_the_protocol_has_them() {
    let (mut engine, mut server) = (Engine::new(), Server::new(Engine::new()));
    engine.set_seed(3);
    let options = SimOptions::default().with_trials(100).with_seed(3);
    let own = [
        ("roll", json!(engine.roll("4d6kh3").unwrap())),
        ("odds", json!(engine.odds("4d6kh3", &Default::default()).unwrap())),
        ("sim", json!(engine.simulate("4d6kh3", &options, |_| {}).unwrap())),
    ];
    for (op, object) in own {
        let reply = ask(&mut server, json!({"op": op, "expr": "4d6kh3", "seed": 3, "trials": 100}));
        assert!(object.as_object().unwrap().len() > 5);
        for (field, value) in object.as_object().unwrap() {
            assert_eq!(&reply[field], value, "{op}: {field}");
        }
    }
}

#[test]
fn a_sweep_has_a_list_of_results_and_may_be_drawn() {
    let request = json!({"op": "odds", "expr": "1d4+a*b", "sweep": {"a": "1..2", "b": [0, 0.5]}, "format": "csv"});
    let reply = ask(&mut Server::new(Engine::new()), request);
    assert_eq!(reply["results"][3]["vars"], json!({"a": 2, "b": "0.5"}));
    assert_eq!(reply["text"].as_str().unwrap().lines().count(), 5);
}

#[test]
fn an_id_comes_back_on_one_line() {
    let mut reply = Vec::new();
    let request = "{\"id\": [1,\r\t\"\u{2028}\u{7f}\", 0.10], \"op\": \"load\", \"expr\": \"\"}";
    Server::new(Engine::new()).answer(request.as_bytes(), &mut reply).unwrap();
    assert_eq!(reply, b"{\"id\":[1,\"\\u2028\\u007f\", 0.10],\"ok\":true}\n");
}

/// `arbitrary_precision` would break the first, and `preserve_order` would change the second.
#[test]
fn a_host_has_serde_json_as_it_comes() {
    #[derive(serde::Deserialize)]
    #[serde(tag = "type")]
    enum Event {
        Heal { share: f64 },
    }
    let Event::Heal { share } = serde_json::from_str(r#"{"type": "Heal", "share": 0.5}"#).unwrap();
    assert_eq!(share, 0.5);
    assert_eq!(json!({"b": 1, "a": 2}).to_string(), r#"{"a":2,"b":1}"#);
}

#[test]
fn inspect_lists_the_variables_that_a_text_cannot_be_read_without() {
    let request = json!({"op": "inspect", "dialect": "foundry", "expr": "1@die + @bonus"});
    let reply = ask(&mut Server::new(Engine::new()), request);
    assert_eq!(reply["variables"], json!(["die", "bonus"]));
}

#[test]
fn inspect_lists_the_variables_of_every_choice() {
    let expr = "1d20+?{Stat|Str,@{str}|Dex,@{dex}}";
    let request = json!({"op": "inspect", "dialect": "roll20", "expr": expr});
    let reply = ask(&mut Server::new(Engine::new()), request);
    assert_eq!(reply["variables"], json!(["Stat", "str", "dex"]));
}
