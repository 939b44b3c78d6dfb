//! `convert`, `explain` and programs of named rolls: from the command, the prompt and the server.

use crate::command::{assert_has, feed, run};
use serde_json::json;

#[test]
fn a_loss_is_a_warning_and_a_change_of_odds_is_an_error() {
    let lossy = run(&["convert", "-d", "roll20", "1d20cs>19+5", "--to", "foundry"]);
    assert_has(&lossy.err, "warning: foundry has no way to mark dice of 19 or more as crits");
    assert_eq!(lossy.ok(), "1d20+5\n");
    let refused = run(&["convert", "3d6e6+1", "--to", "isometry"]).fails(1);
    assert_has(&refused, "1 | 3d6e6+1\n  |    ^^\n");
    run(&["convert", "3d6"]).fails(2);
    assert_has(&run(&["convert", "3d6", "--to", "anydice"]).fails(1), "anydice");
}

#[test]
fn a_roll_is_changed_before_it_is_converted_or_explained() {
    assert_eq!(run(&["convert", "1d20+5", "--advantage", "--to", "pcgen"]).ok(), "2d20/1+5\n");
    assert_eq!(run(&["explain", "1d8", "--critical"]).ok(), "Roll 2 eight-sided dice.\n");
}

#[test]
fn a_sheet_is_converted_whole_or_not_at_all() {
    let convert = |to, sheet: &str| feed(&["convert", "--sheet", "-", "--to", to], sheet);
    let sheet = "# A fighter\nstr: 3\n\nattack: 1d20 + str\n";
    assert_eq!(convert("roll20", sheet).ok(), "# A fighter\nstr: 3\n\nattack: 1d20 + @{str}\n");
    assert_has(&convert("isometry", "a: 1d6e6\nb: 1d6\nc: 1d8e8\n").fails(1), "line 3");
}

#[test]
fn named_rolls_are_procedures_unless_a_program_is_asked_for() {
    let printed = |flags: &[&str]| {
        let args = [&["compile", "--file", "-", "--standalone", "--var", "str=3"], flags].concat();
        feed(&["run", "-"], feed(&args, "attack: 1d1 + str\ndamage: 2d1\n").ok()).ok()
    };
    assert_eq!(printed(&[]), "");
    assert_eq!(printed(&["--program"]), "attack: 4\ndamage: 2\n");
}

#[test]
fn the_prompt_converts_and_explains() {
    let said = feed(&[], "convert roll20 2d6ro<3\nconvert 2d6e6 to foundry\nexplain 1d6+2\n").ok();
    assert_eq!(said, "2d6ro<2\n2d6x\nRoll 1 six-sided die and add 2.\n");
}

#[test]
fn the_server_replies_as_the_command_does() {
    let requests = [
        json!({"op": "convert", "expr": "1d20cs>19", "dialect": "roll20", "to": "d20"}),
        json!({"op": "convert", "expr": "a: 2d6e6", "lines": true, "to": "roll20"}),
        json!({"op": "explain", "expr": "1d6+2"}),
        json!({"op": "convert", "expr": "1d6e6", "to": "isometry"}),
        json!({"op": "convert", "expr": "1d6"}),
    ];
    let replies = feed(&["serve"], requests.map(|own| format!("{own}\n")).concat()).objects();
    let lossy = run(&["convert", "1d20cs>19", "-d", "roll20", "--to", "d20", "--format", "json"]);
    assert_eq!(replies[0]["warnings"], lossy.object()["warnings"]);
    assert_eq!(replies[0]["warnings"][0]["span"], json!([4, 9]));
    let texts: Vec<_> = replies[..3].iter().map(|reply| &reply["text"]).collect();
    assert_eq!(texts, ["1d20", "a: 2d6!", "Roll 1 six-sided die and add 2."]);
    assert_eq!(replies[3]["error"]["kind"], "unsupported");
    assert_has(replies[4]["error"]["message"].as_str().unwrap(), "`to`");
}
