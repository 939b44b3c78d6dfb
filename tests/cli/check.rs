//! `lambdice check` on campaigns, roll files, scripts and folders, however they were saved.

use std::fs;

use crate::command::{Ran, assert_has, run};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

/// Checks a file with this name and content, in JSON.
fn check(name: &str, content: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), content).unwrap();
    let mut command =
        crate::command::command(&[&["check", name, "--format", "json"], flags].concat());
    command.current_dir(&folder);
    crate::command::finish(command, "")
}

/// "LINE:COLUMN CODE" for each finding.
fn places(ran: &Ran) -> Vec<String> {
    let place = |found: &serde_json::Value| {
        format!("{}:{} {}", found["line"], found["column"], found["code"].as_str().unwrap())
    };
    ran.objects().iter().map(place).collect()
}

fn invalid(places: &[&str]) -> Vec<String> {
    places.iter().map(|place| format!("{place} INVALID_DICE")).collect()
}

#[test]
fn every_problem_of_a_yaml_campaign_is_placed() {
    let ran = run(&["check", "campaign.yaml", "--format", "json"]);
    let mut expected = invalid(&["14:22", "15:38", "22:13", "28:16", "29:18"]);
    expected.insert(2, "17:17 PRECEDENCE".into());
    expected.insert(0, "10:17 BARE_NUMBER".into());
    assert_eq!((places(&ran), ran.code), (expected, Some(1)));
    let found = &ran.objects()[2];
    assert_eq!(found["message"], "Measure.café.expression: invalid character '$' at position 4");
    let fields = ["file", "severity", "entity", "key", "field", "character", "position"]
        .map(|field| &found[field]);
    assert_eq!(
        json!(fields),
        json!(["campaign.yaml", "error", "Measure", "café", "expression", "$", 4])
    );
}

#[test]
fn json_gives_the_same_findings_at_its_own_places() {
    let [yaml, json] =
        ["campaign.yaml", "campaign.json"].map(|file| run(&["check", file, "--format", "json"]));
    let mut expected = invalid(&["7:37", "8:47", "13:24", "17:29", "17:52"]);
    expected.insert(2, "9:29 PRECEDENCE".into());
    expected.insert(0, "5:28 BARE_NUMBER".into());
    assert_eq!(places(&json), expected);
    let messages =
        |ran: &Ran| ran.objects().iter().map(|found| found["message"].clone()).collect::<Vec<_>>();
    assert_eq!(messages(&yaml), messages(&json));
}

#[test]
fn text_draws_each_finding_and_sums_up() {
    let ran = run(&["check", "campaign.yaml"]);
    for part in [
        "error[INVALID_DICE]: Measure.quarter.expression: ",
        "campaign.yaml:14:22",
        "warning[PRECEDENCE]",
    ] {
        assert_has(&ran.out, part);
    }
    assert_eq!(ran.err, "checked 1 file: 5 errors, 2 warnings\n");
}

#[test]
fn a_warning_fails_only_a_strict_check() {
    let campaign = "Measure: {a: {expression: 8/2*2}}";
    assert_eq!(
        [&[][..], &["--strict"]].map(|flags| check("a.yml", campaign, flags).code),
        [Some(0), Some(1)]
    );
}

#[test]
fn ranges_are_totals_pitches_and_seconds() {
    let listed = run(&["check", "campaign.yaml", "--ranges"]).out;
    for line in [
        "campaign.yaml:8:17: Measure.luck.expression: 1d20 is 1 to 20\n",
        "Sound.attack.scale: 50+(1d100) is 0.51 to 1.50 times normal pitch\n",
        "Timer.regen.total: empty is 0 seconds\n",
        "Timer.regen.interval: 1d12 is 1 to 12 seconds\n",
    ] {
        assert_has(&listed, line);
    }
    let found = check("a.yaml", "Timer: {t: {total: 1d(1d2-1)}}", &["--ranges"]).objects();
    assert_eq!(
        json!([found[0]["code"], found[1]["least"], found[1]["most"]]),
        json!(["CAN_FAIL", 1, 1])
    );
}

#[test]
fn a_scalar_is_judged_as_written_in_every_style() {
    let place =
        |value: &str| places(&check("a.yaml", format!("Sound:\n  s:\n    scale: {value}\n"), &[]));
    for fine in [
        "'010'",
        "''",
        "",
        "~",
        "null",
        "\"1d\\x36\"",
        "|-\n      1d6",
        "!!str 5",
        "1d6 # a.b",
        "'-5'",
    ] {
        assert_eq!(place(fine), invalid(&[]), "{fine}");
    }
    for (bad, at) in [
        ("1e3", "3:13"),
        ("1.0", "3:13"),
        ("0x10", "3:13"),
        ("1_000", "3:13"),
        ("true", "3:12"),
        ("'null'", "3:13"),
        ("[1d6]", "3:12"),
        ("&a !!str 1.5", "3:22"),
        ("&a # b\n      '1.5'", "4:9"),
        ("&a |-\n      1.5", "4:8"),
        ("\"\\x31\\u0064\\\n      6.\"", "4:8"),
        (">-\n\n      1.5", "4:1"),
        ("|-\n      1.5", "4:8"),
        ("1d6\n      +1", "3:15"),
    ] {
        assert_eq!(place(bad), invalid(&[at]), "{bad}");
    }
}

#[test]
fn aliases_and_merges_are_followed() {
    let campaign = "base: &base {total: 1.5, interval: &bad 2.5}\nshared: &shared {c: *base, a: *base}\n\
                    Timer:\n  a: {<<: [*base], total: '1'}\n  <<: *shared\n---\nSound: {b: {scale: '@x'}}\n";
    let found = check("a.yaml", campaign, &[]).objects();
    let names: Vec<_> = found.iter().map(|found| json!([found["key"], found["field"]])).collect();
    assert_eq!(
        json!(names),
        json!([["c", "total"], ["a", "interval"], ["c", "interval"], ["b", "scale"]])
    );
}

#[test]
fn aliases_are_not_expanded() {
    let mut campaign = "a0: &a0 {expression: 1.5}\n".to_owned();
    for level in 1..500 {
        campaign += &format!("a{level}: &a{level} {{<<: [*a{0}, *a{0}, *a{0}]}}\n", level - 1);
    }
    campaign += "<<: *a499\nMeasure: {m: *a499}\n";
    assert_eq!(places(&check("a.yaml", campaign, &[])), invalid(&["1:23"]));
    assert_eq!(places(&check("a.yaml", "Measure: &m {a: *m}", &[])), ["1:17 SYNTAX"]);
}

#[test]
fn yaml_nests_a_thousand_deep_and_json_to_any_depth() {
    let json = |depth: usize| check("a.json", "[".repeat(depth) + &"]".repeat(depth), &[]);
    let yaml = |depth: usize| check("a.yaml", "- ".repeat(depth) + "x", &[]);
    assert_eq!((json(1_000_000).ok(), yaml(1_000).ok()), (String::new(), String::new()));
    assert_eq!(places(&yaml(1_001)), ["1:2001 LIMIT"]);
    assert_eq!(check("a.yaml", "[".repeat(100_000), &[]).object()["code"], "LIMIT");
}

#[test]
fn a_broken_file_is_reported_with_what_came_before() {
    assert_has(&check("a.yaml", "Sound:\u{a0}\n  a: 1\n", &[]).out, "non-breaking space");
    let yaml = "Sound:\n  a:\n    scale: 1.5\n  b:\n    scale: @pitch\n";
    assert_eq!(places(&check("a.yaml", yaml, &[])), ["3:13 INVALID_DICE", "5:12 SYNTAX"]);
    assert_eq!(
        places(&check("a.json", "{\"Sound\": {\"a\": {\"scale\": 1.5}},\n \"é\": }", &[])),
        ["1:28 INVALID_DICE", "2:7 SYNTAX"]
    );
    assert_eq!(places(&check("a.yaml", "Sound:\n  - scale: 1.5\n", &[])), ["2:3 NOT_A_MAPPING"]);
}

#[test]
fn roll_files_and_scripts_are_checked_without_running() {
    let rolls = "# fine\nhit: 1d20+dex\nbad: 2+$\nnope(1d6)\n1/0\n1d4+wis\n";
    assert_eq!(
        places(&check("rolls.txt", rolls, &[])),
        ["3:8 SYNTAX", "4:1 UNBOUND", "6:5 UNBOUND"]
    );
    assert_eq!(check("a.dice", "4d6\\3+wis", &["-d", "pcgen", "--var", "wis=1"]).ok(), "");
    let script = "(display 1)\n(define (f) (g (h)))\n(let loop () (loop))\n";
    assert_eq!(places(&check("a.scm", script, &[])), ["2:14 UNBOUND", "2:17 UNBOUND"]);
    assert_eq!(
        crate::command::feed(&["check", "-", "--load", "house.scm"], "best_of(2d6)").ok(),
        ""
    );
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    for (name, clean) in [
        ("a.yaml", include_str!("../fixtures/campaign.yaml")),
        ("a.json", include_str!("../fixtures/campaign.json")),
        ("a.dice", "# café\na: 1d6 [épée] + $\n\nb: 2 × nope(1)\n"),
        ("a.scm", "; café\n(list \"é\"\n  missing)\n"),
    ] {
        let expected = check(name, clean, &[]).out;
        assert_has(&expected, "error");
        let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        for saved in [
            marked.clone().into_bytes(),
            clean.replace('\n', "\r").into_bytes(),
            clean.replace('\n', "  \n").into_bytes(),
            format!("{clean}\n\n").into_bytes(),
            clean.trim_end().into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
        ] {
            assert_eq!(check(name, &saved, &[]).out, expected, "{}", saved.escape_ascii());
        }
    }
    // Windows-1252, Windows-1251, Shift JIS, UTF-16 without its mark, and UTF-32.
    for (saved, cause) in [
        (&b"1d6\n1d6 \x96 1 [\x93x\x94]"[..], "line 2 is not UTF-8"),
        (b"1d6 [\xee\xe3\xee\xed\xfc]", "line 1 is not UTF-8"),
        (b"1d6 [\x89\x8a]", "line 1 is not UTF-8"),
        (&utf16("1d6", u16::to_be_bytes), "UTF-16 without a byte order mark"),
        (b"\xff\xfe\0\0d\0\0\x006\0\0\0", "UTF-32"),
    ] {
        let found = check("a.dice", saved, &[]).out;
        assert_has(&found, cause);
        assert_has(&found, "save it as UTF-8");
    }
    assert_eq!(places(&check("a.dice", b"\xff\xfe1\0d", &[])), ["1:1 UNREADABLE"]);
}

#[test]
fn folders_are_searched_once_and_a_missing_file_hides_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["b/c.YML", "a.dice", "notes.txt", ".git/x.dice"] {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "Sound: {s: {scale: 1.5}}").unwrap();
    }
    #[cfg(unix)]
    for (link, target) in [("b/up", ".."), ("z", "b"), ("self", "self")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let root = folder.path().to_str().unwrap();
    let found = run(&["check", "missing.yaml", root, "--format", "json"]).objects();
    let file = |found: &serde_json::Value| {
        found["file"].as_str().unwrap().replace(root, "").replace('\\', "/")
    };
    assert_eq!(found.iter().map(file).collect::<Vec<_>>(), ["missing.yaml", "/a.dice", "/b/c.YML"]);
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_campaign_gets_findings_and_never_a_panic(
        is_yaml: bool,
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4_usize, r#"[-:&*!|>'"\\{}\[\],#<ué \n\t\x00]{0,3}"#), 1..6),
    ) {
        let (name, clean) = match is_yaml {
            true => ("a.yaml", include_str!("../fixtures/campaign.yaml")),
            false => ("a.json", include_str!("../fixtures/campaign.json")),
        };
        let mut text: Vec<char> = clean.chars().collect();
        for (at, removed, added) in edits {
            let at = at.index(text.len() - removed);
            text.splice(at..at + removed, added.chars());
        }
        let text: String = text.into_iter().collect();
        let ran = check(name, &text, &[]);
        let found = ran.objects();
        prop_assert_eq!(ran.code, Some(found.iter().any(|found| found["severity"] == "error").into()), "{}", ran.err);
        // An INVALID_DICE finding points at the character it names, unless that is escaped or folded.
        for found in found.iter().filter(|found| found["character"] == "." || found["character"] == "$") {
            let [line, column] = ["line", "column"].map(|field| found[field].as_u64().unwrap() as usize - 1);
            let written = text.lines().nth(line).and_then(|line| line.chars().nth(column));
            prop_assert_eq!(json!(written), found["character"].clone());
        }
    }
}

fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn an_archive_is_checked_like_a_folder() {
    let campaign = include_bytes!("../fixtures/campaign.yaml");
    let zip = archive(&[
        ("game/sun.png", b"\x89PNG\0\0\0\0"),
        ("game/rules.yaml", campaign),
        ("__MACOSX/game/._rules.yaml", b"\0\x05\x16\x07\0\0"),
    ]);
    let ran = check("a.ZIP", &zip, &[]);
    assert_eq!(places(&ran), places(&check("a.yaml", campaign, &[])));
    assert!(ran.objects()[0]["file"].as_str().unwrap().ends_with("a.ZIP/game/rules.yaml"));

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("clean.zip"), archive(&[("a.json", b"{}")])).unwrap();
    assert_has(&run(&["check", folder.path().to_str().unwrap()]).err, "checked 1 file: 0 errors");
    assert_eq!(places(&check("cut.zip", &zip[..zip.len() / 2], &[])), ["1:1 UNREADABLE"]);
    assert_eq!(places(&check("b.zip", archive(&[("a.zip", &zip)]), &[])), ["1:1 UNREADABLE"]);
}

#[test]
fn an_archive_is_unpacked_only_so_far() {
    let spaces = vec![b' '; (16 << 20) + 1];
    let names: Vec<_> = (0..9).map(|n| format!("{n}.json")).collect();
    let members: Vec<_> = names.iter().map(|name| (name.as_str(), &spaces[..])).collect();
    let found = check("big.zip", archive(&members), &[]).objects();
    assert_has(found[0]["message"].as_str().unwrap(), "16 MiB");
    assert_has(found.last().unwrap()["message"].as_str().unwrap(), "128 MiB");
    assert_eq!(found.len(), 8);
}

#[test]
fn finding_nothing_to_check_is_a_failure() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("notes.txt"), "1d6").unwrap();
    let ran = run(&["check", folder.path().to_str().unwrap(), "house.scm", "--format", "json"]);
    assert_eq!((ran.code, places(&ran)), (Some(1), vec!["1:1 NOTHING_TO_CHECK".to_owned()]));
    assert_eq!(places(&check("a.zip", archive(&[("a.png", b"")]), &[])), ["1:1 NOTHING_TO_CHECK"]);

    fs::write(folder.path().join("a.dice"), "1d6").unwrap();
    let name = folder.path().to_str().unwrap();
    run(&["check", name, name]).ok();
}

#[test]
fn a_binary_file_gets_one_message() {
    let noise: Vec<u8> =
        (0..50_000_u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    for name in ["a.png", "a.dice", "a.yaml", "a.json", "a.scm"] {
        let found = check(name, &noise, &[]).object();
        assert_has(found["message"].as_str().unwrap(), "binary");
    }
}

#[test]
fn a_bare_number_in_a_dice_field_gets_a_warning() {
    let yaml = "Timer:\n  a: {total: 3, interval: '3'}\n  b: {total: 1d3, interval: 1+2}\n";
    assert_eq!(places(&check("a.yaml", yaml, &[])), ["2:14 BARE_NUMBER"]);
    let json = r#"{"Timer": {"a": {"total": 3, "interval": "3"}}}"#;
    assert_eq!(places(&check("a.json", json, &[])), ["1:27 BARE_NUMBER"]);
}

#[test]
fn markers_are_resolved_against_the_whole_campaign() {
    let rules = b"Measure: {hit: {expression: 1d20+$luck+@lucky}}\nCondition: {c: {left: '1.5', right: $hit}}";
    let zip =
        archive(&[("a.yaml", rules), ("b.json", br#"{"Resource": {"luck": {"max": "2d6"}}}"#)]);
    assert_eq!(
        places(&check("a.zip", &zip, &["--markers"])),
        ["1:40 UNBOUND", "2:25 INVALID_DICE"]
    );
    let refused = check("a.zip", &zip, &[]).object();
    assert_has(refused["hint"].as_str().unwrap(), "--markers");

    let timer = check("a.yaml", "Timer: {t: {total: 1d3}}", &["--markers", "--ranges"]).object();
    assert_has(timer["message"].as_str().unwrap(), "1 to 3 runs");
}

#[test]
fn markers_may_name_the_engines_own_values() {
    let rules = "Measure: {near: {expression: $distance_to_target+@has_target}}";
    assert_eq!(check("a.yaml", rules, &["--markers"]).ok(), "");
}
