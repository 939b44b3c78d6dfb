//! What users stored with each release still opens, and gives what it gave.
//!
//! Everything in `fixtures/release1` and `fixtures/release2` was written or answered by that release, so none of it is
//! ever regenerated.

use serde_json::Value as Json;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

/// Whether `now` has all that `then` had. Fields may be added, and a message or hint may be reworded.
fn keeps(then: &Json, now: &Json) -> bool {
    match (then, now) {
        (Json::Object(then), Json::Object(now)) => then.iter().all(|(field, old)| {
            // The changelog's upgrade step for `warning`.
            let moved = now.get("warnings").filter(|_| field == "warning").map(|all| &all[0]);
            moved.or(now.get(field)).is_some_and(|new| match field.as_str() {
                "message" => new.is_string(),
                "hint" => new.is_string() || old.is_null(),
                _ => keeps(old, new),
            })
        }),
        (Json::Array(then), Json::Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(old, new)| keeps(old, new))
        }
        (Json::Number(old), Json::Number(new)) if old.is_f64() && new.is_f64() => {
            let [old, new] = [old, new].map(|float| float.as_f64().unwrap());
            (old - new).abs() <= old.abs() * 1e-14
        }
        _ => then == now,
    }
}

fn assert_commands_give_what_they_gave(release: &str, count: usize) {
    let folder = format!("{FIXTURES}/{release}");
    let recorded = std::fs::read_to_string(format!("{folder}/commands.jsonl")).unwrap();
    assert_eq!(recorded.lines().count(), count);
    for line in recorded.lines() {
        let case: Json = serde_json::from_str(line).unwrap();
        let args: Vec<&str> =
            case["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
        let mut command = crate::command::command(&args);
        command.current_dir(&folder);
        let ran = crate::command::finish(command, case["stdin"].as_str().unwrap_or_default());
        assert_eq!(Json::from(ran.code), case["code"], "{args:?}: {ran:#?}");
        if let Some(text) = case["text"].as_str() {
            assert_eq!(ran.out, text, "{args:?}");
            continue;
        }
        // `check` may have more to say about the same file.
        let mut now = ran.objects().into_iter();
        for then in case["objects"].as_array().unwrap() {
            let kept = match args[0] {
                "check" => now.any(|object| keeps(then, &object)),
                _ => now.next().is_some_and(|object| keeps(then, &object)),
            };
            assert!(kept, "{args:?} no longer gives {then}:\n{}", ran.out);
        }
        assert_eq!(now.next(), None, "{args:?}");
    }
}

#[test]
fn the_scripts_roll_files_and_emitted_files_of_release_1_still_open() {
    assert_commands_give_what_they_gave("release1", 60);
}

#[test]
fn the_emitted_files_sheets_and_draws_of_release_2_still_open() {
    assert_commands_give_what_they_gave("release2", 34);
}

#[test]
fn a_stream_that_release_2_saved_goes_on_with_the_same_dice() {
    const AFTER_4D6_OF_SEED_7: u128 = 118_407_766_177_550_414_895_382_658_940_120_657_357;
    let mut engine = lambdice::Engine::new();
    engine.set_stream(AFTER_4D6_OF_SEED_7);
    assert_eq!(engine.roll("8d20").unwrap().draws(), [13, 8, 5, 17, 19, 20, 1, 17]);
    engine.set_seed(7);
    engine.roll("4d6").unwrap();
    assert_eq!(engine.save_stream(), Some(AFTER_4D6_OF_SEED_7));
}

/// The upgrade step in the changelog, which converts such a file once.
#[test]
#[cfg(target_os = "linux")]
fn a_file_in_another_encoding_opens_whole_once_it_is_converted() {
    let utf16: Vec<u8> = "épée: 1d1 – 3".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (encoding, saved) in
        [("WINDOWS-1252", &b"\xe9p\xe9e: 1d1 \x96 3"[..]), ("UTF-16LE", &utf16)]
    {
        let roll = |bytes: &[u8]| crate::command::feed(&["roll", "--file", "-"], bytes);
        crate::command::assert_has(&roll(saved).fails(1), "save it as UTF-8");
        let mut iconv = std::process::Command::new("iconv");
        iconv.args(["-f", encoding, "-t", "UTF-8"]);
        let converted = crate::command::finish(iconv, saved).ok();
        assert_eq!(roll(converted.as_bytes()).ok(), "épée: 1d1 (1) - 3 = -2\n");
    }
}

#[test]
fn a_compiled_roll_file_still_defines_its_procedures() {
    let call = ["roll", "--load", "release1/party.scm", "--seed", "7", "--format", "total"];
    let total = |text| crate::command::run(&[&call[..], &[text]].concat()).ok();
    assert_eq!([total("attack(3)"), total("great_sword(3)")], ["16\n", "10\n"]);
}

/// The upgrade step in the changelog. Release 2 drew each output's total, and not its dice.
#[test]
fn the_draws_and_seeds_of_an_anydice_output_replay_through_a_function() {
    for (output, drawn) in [("3d6", "11"), ("1d6 + 2", "6")] {
        let program = format!("function: drawn X:d {{ result: X }} output [drawn {output}]");
        for dice in [["--dice", drawn], ["--seed", "3"]] {
            let args = [&["roll", "-d", "anydice", &program, "--format", "total"], &dice[..]];
            assert_eq!(crate::command::run(&args.concat()).ok().trim_end(), drawn);
        }
    }
}
