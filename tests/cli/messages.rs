//! Sheets, advantage, messages and warnings, from the command line.

use crate::command::{assert_has, feed, run};
use serde_json::json;

#[test]
fn a_sheet_gives_variables_and_var_wins() {
    let sheet = "str: 3\nsword: 1d8 + str\n";
    let total = |flags: &[&str]| {
        feed(&[&["roll", "sword", "--sheet", "-", "--format", "total"], flags].concat(), sheet).ok()
    };
    assert_eq!(total(&["--dice", "5"]), "8\n");
    assert_eq!(total(&["--var", "str=1d4", "--dice", "5,2"]), "7\n");
    assert_eq!(total(&["--critical", "--dice", "5,2"]), "10\n");
    let program =
        feed(&["compile", "sword", "--sheet", "-", "--standalone", "--seed", "4"], sheet).ok();
    assert_eq!(feed(&["run", "-"], program).ok(), total(&["--seed", "4"]));
}

#[test]
fn an_equals_sign_may_be_in_a_prompt_or_in_dice_text() {
    let total =
        |text, var| run(&["roll", "-d", "roll20", text, "--var", var, "--format", "total"]).ok();
    assert_eq!(total("?{Cover (1=half)|0}", "Cover (1=half)=1"), "1\n");
    assert_eq!(total("@{hits}", "hits=3d1=1"), "3\n");
    assert_eq!(run(&["roll", "hit", "--var", "hit=7>=5", "--format", "total"]).ok(), "1\n");
}

#[test]
fn advantage_is_rolled_solved_and_compiled() {
    assert_has(&run(&["roll", "1d20+1", "--advantage", "--dice", "3,17"]).ok(), "= 18");
    assert_has(&run(&["odds", "1d20", "--disadvantage", "--at-least", "20"]).ok(), "(1/400)");
    assert_has(&run(&["compile", "1d20", "--advantage"]).ok(), "(roll 2 20)");
    assert_has(&run(&["roll", "1d6", "--advantage"]).err, "warning");
    let both = run(&["roll", "1d20", "--advantage", "--disadvantage", "--dice", "7"]);
    assert_eq!(both.ok(), "1d20 (7) = 7\n");
}

#[test]
fn a_message_is_rolled_in_every_format() {
    let said = |format| {
        run(&[
            "message",
            "<I> hit [[1d20+5]]",
            "for [[2d6]]!",
            "--dice",
            "12,3,4",
            "--format",
            format,
        ])
    };
    assert_eq!(said("text").ok(), "<I> hit 17 for 7!\n");
    assert_eq!(said("total").ok(), "17\n7\n");
    assert_has(&said("html").ok(), "&lt;I&gt;");
    assert_eq!(said("json").object()["rolls"][1]["draws"], json!([3, 4]));
    assert_eq!(
        feed(&["message", "--file", "-"], "a [[1]]\r\n/r 2d1\r\n \r\n").ok(),
        "a 1\n2d1 (1, 1) = 2\n"
    );
    assert_has(
        &run(&["roll", "-d", "roll20", "&{template:x} {{a=[[1d6]]}}"]).fails(1),
        "lambdice message",
    );
}

#[test]
fn the_prompt_offers_a_dropdown() {
    let ran = feed(
        &["-d", "roll20"],
        "&{template:x} {{a=[[?{Size|Small,1|Big,2d1}]]}}\nbig\nmessage [[3]]!\n",
    );
    assert_eq!(
        (ran.err.as_str(), ran.out.as_str()),
        ("Size (Small, Big) [Small]:\n", "a: 2\n3!\n")
    );
}

#[test]
fn lost_text_gets_a_warning_in_every_command_and_format() {
    let formats: [(&str, &[&str]); 4] = [
        ("roll", &["text", "markdown", "html", "total", "json"]),
        ("compile", &["text", "json"]),
        ("odds", &["text", "csv", "svg", "json"]),
        ("sim", &["text", "json"]),
    ];
    for text in [
        &["--comments", "1d6 fire + 2d6 cold"][..],
        &["6#4d6kh3"],
        &["-d", "roll20", "1d20 #adv + 5"],
        &["-d", "roll20", "--comments", "--var", "name=3", "@{name} attacks for [[1d20+5]]"],
        &["-d", "roll20", "1d20+?{Bonus?|0}", "--var", "Bonus=5"],
    ] {
        for (command, format) in
            formats.iter().flat_map(|(command, all)| all.iter().map(move |one| (*command, *one)))
        {
            let trials: &[&str] = if command == "sim" { &["--trials", "10"] } else { &[] };
            let ran = run(&[&[command, "--format", format], trials, text].concat());
            assert!(
                ran.code == Some(0) && ran.err.starts_with("warning"),
                "{command} {text:?}: {ran:#?}"
            );
            assert!(format != "json" || ran.object()["warnings"][0].is_object(), "{ran:#?}");
        }
    }
    assert_has(&feed(&[], "6#4d6kh3\n").err, "warning");
    assert_has(&feed(&["check", "-"], "6#4d6kh3\n").out, "warning[IGNORED_TEXT]");
}

#[test]
fn the_prompt_goes_by_a_label_that_is_also_a_value() {
    let ran = feed(&["-d", "roll20"], "message [[?{Slot|1,3|2,4|3,5}]]!\n3\n");
    assert!(ran.out.ends_with("5!\n"), "{}", ran.out);
}

#[test]
fn a_roll_command_with_words_after_it_is_solved() {
    let ran = run(&["odds", "-d", "roll20", "/r 1d20 to hit", "--at-least", "11"]);
    assert_has(&ran.ok(), "50.00% (1/2)");
}

#[test]
fn text_shows_and_marks_secrets_and_other_formats_leave_them_out() {
    let message =
        |more: &[&str]| run(&[&["message", "-d", "roll20", "hi\n/gr 1d1"], more].concat());
    assert_eq!(message(&[]).ok(), "hi\n(secret: gm) /gr 1d1 (1) = 1\n");
    assert_eq!(message(&["--audience", "all"]).ok(), "hi\n");
    let markdown = message(&["--format", "markdown"]);
    assert_eq!(markdown.out, "hi\n");
    assert_has(&markdown.err, "--audience");
    assert_eq!(run(&["roll", "-d", "foundry", "/br 1d1"]).ok(), "(secret: blind) 1d1 (1) = 1\n");
}
