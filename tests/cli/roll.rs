//! `roll`, `compile` and `run` as a user meets them: arguments, formats, errors, files and exit codes.

use std::fs;

use crate::command::{assert_has, command, feed, finish, run};
use serde_json::json;

/// The total of `lambdice roll` with these arguments, which are split at spaces.
#[track_caller]
fn total(args: &str) -> String {
    let args: Vec<_> = ["roll", "--format", "total"].into_iter().chain(args.split(' ')).collect();
    run(&args).ok().trim_end().to_owned()
}

#[test]
fn words_are_joined_and_may_begin_with_a_minus() {
    assert_eq!(total("-1d6 --dice 4"), "-4");
    assert_eq!(total("--dice 4 -d6"), "-4");
    assert_eq!(total("-d20 --dice 17"), "-17");
    assert_eq!(total("1d20 - 2 --dice 9"), "7");
    assert_eq!(total("1d20 --dice 9 -2"), "7");
    assert_eq!(total("1d20 -dex --var dex=3 --dice 9"), "6");
    assert_eq!(total("--3"), "3");
    assert_eq!(total("--var h=2 -- -h"), "-2");
}

#[test]
fn the_dialect_flag_has_all_the_usual_spellings() {
    for flag in ["-d pcgen", "-dpcgen", "-d=pcgen", "--dialect pcgen", "--dialect=PCGen"] {
        assert_eq!(total(&format!("4d6/3 {flag} --dice 1,2,3,4")), "9", "{flag}");
    }
    assert_eq!(run(&["-d", "isometry", "roll", "10-2+3", "--format", "total"]).ok(), "5\n");
}

#[test]
fn bad_usage_exits_with_2() {
    for args in [
        "roll",
        "roll 1d6 --sead 1",
        "roll 1d6 --seed",
        "roll 1d6 --seed 1 --dice 1",
        "roll 1d6 --dice 1,,2",
        "roll 1d6 -d nope",
        "roll 1d6 --var dex",
        "roll 1d6 --var =3",
        "roll 1d6 --file rolls.dice",
        "roll 1d6 --max-memory 3X",
        "odds 1d6 --epsilon 0",
        "sim 1d6 --trials 0",
        "check",
    ] {
        assert_has(&run(&args.split(' ').collect::<Vec<_>>()).fails(2), "error");
    }
    assert_has(&run(&["1d20"]).fails(2), "lambdice roll '1d20'");
    assert_has(&run(&["help", "odds"]).ok(), "--vs");
    assert_has(&run(&["--version"]).ok(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn replayed_faces_must_fit_exactly() {
    assert_eq!(total("3dF --dice -1,0,-1"), "-2");
    assert_eq!(run(&["roll", "2+2", "--dice", "", "--format", "total"]).ok(), "4\n");
    assert_eq!(total("1d6 --times 3 --dice 3,5,1"), "3\n5\n1");
    for faces in ["1,2,3", "1", "1,7"] {
        assert_has(&run(&["roll", "1d6", "--times", "2", "--dice", faces]).fails(1), "error");
    }
    feed(&["run", "-", "--dice", "1,2"], "(roll 1 6)").fails(1);
}

#[test]
fn a_seed_gives_the_same_dice_in_every_format() {
    let totals = total("10d20e20 --seed 7 --times 5");
    let rolls =
        run(&["roll", "10d20e20", "--seed", "7", "--times", "5", "--format", "json"]).objects();
    assert_eq!(
        rolls.iter().map(|roll| roll["total"].to_string()).collect::<Vec<_>>().join("\n"),
        totals
    );
    assert_ne!(total("10d20e20 --seed 8 --times 5"), totals);
}

#[test]
fn variables_are_exact() {
    assert_eq!(total("x*100 --var x=0.57"), "57");
    assert_eq!(total("x*3 --var x=1/3"), "1");
    assert_eq!(total("x --var x=1 --var x=-2"), "-2");
}

#[test]
fn json_has_the_fields_of_the_contract() {
    let roll = run(&["roll", "2d20kh1 [hit] # go", "--dice", "20,3", "--format", "json"]).object();
    assert_eq!(
        (&roll["total"], &roll["crit"], &roll["comment"]),
        (&json!(20), &json!("crit"), &json!("go"))
    );
    assert_eq!(roll["labels"], json!({"hit": 20}));
    assert_has(roll["text"].as_str().unwrap(), "20");
    let pool = &roll["pools"][0];
    assert_eq!(
        (&pool["span"], &pool["sides"], &pool["label"]),
        (&json!([0, 7]), &json!(20), &json!("hit"))
    );
    let dropped = json!({"value": 3, "rolls": [3], "kept": false, "exploded": false, "rerolled": false, "clamped": false});
    assert_eq!(pool["dice"][1], dropped);
}

#[test]
fn json_values_are_numbers_booleans_or_strings() {
    let shown = |expr| run(&["roll", "-d", "scheme", expr, "--format", "json"]).ok();
    assert_has(&shown("(expt 10 30)"), &format!("\"total\":1{},", "0".repeat(30)));
    assert_has(&shown("#t"), "\"total\":true,");
    assert_has(&shown("1/2"), "\"total\":\"0.5\",");
    assert_has(&shown("'(3 glitch)"), "\"total\":\"(3 glitch)\",");
}

#[test]
fn json_errors_go_to_standard_output() {
    for command in ["roll", "compile", "odds", "sim"] {
        let ran = run(&[command, "1d6+$", "--format", "json"]);
        let error = &ran.object()["error"];
        assert_eq!(
            (ran.code, &error["kind"], &error["span"]),
            (Some(1), &json!("syntax"), &json!([4, 5]))
        );
    }
}

#[test]
fn an_error_is_underlined_and_hinted() {
    let drawn = run(&["roll", "-d", "pcgen", "1d6/2"]).fails(1);
    assert_has(&drawn, "error: cannot keep 2 dice out of 1\n");
    assert_has(&drawn, "1 | 1d6/2\n  |    ^^");
    assert_has(&drawn, "= help: ");
}

#[test]
fn a_long_line_is_windowed_around_the_fault() {
    let drawn = run(&["roll", &format!("{0}${0}1", "1+".repeat(2_000))]).fails(1);
    let lines: Vec<_> = drawn.lines().collect();
    let at = lines.iter().position(|line| line.starts_with("1 | …")).unwrap();
    assert!(lines[at].ends_with('…') && lines[at].chars().count() < 120, "{drawn}");
    assert_eq!(lines[at].chars().position(|c| c == '$'), lines[at + 1].find('^'));
}

#[test]
fn a_script_error_has_its_file_line_and_trace() {
    let script =
        "(define (inner x)\n  (+ 1 (car x)))\n(define (outer x) (* 2 (inner x)))\n(outer 5)\n";
    let drawn = feed(&["run", "-"], script).fails(1);
    for part in ["<stdin>:2:8", "(+ 1 (car x))", "^^^^^^^", "note: in inner", "note: in outer"] {
        assert_has(&drawn, part);
    }
}

#[test]
fn what_scripts_print_stays_out_of_results() {
    let ran = run(&["roll", "--load", "house.scm", "announce(4)", "--format", "json"]);
    assert_eq!((&ran.object()["total"], &ran.object()["output"]), (&json!(4), &json!("voilà 4\n")));
    let ran = run(&["roll", "--load", "house.scm", "announce(40)", "--format", "total"]);
    assert_has(&ran.err, "voilà 40\n");
    assert_eq!(ran.ok(), "40\n");
}

#[test]
fn control_characters_are_never_passed_on() {
    let script = r#"(display "a\x1b;[2J\tb\r\n") (string->symbol "\x9b;c")"#;
    assert_has(&feed(&["run", "-"], script).ok(), "a\\u{1b}[2J\tb\\r\n");
    for ran in [
        feed(&["run", "-"], script),
        feed(&["run", "-"], r#"(error "\x1b;[2J")"#),
        run(&["roll", "1d6 [\x1b[2J] # \u{9b}\u{202e}"]),
        run(&["roll", "1d6 [\u{9b}] # \u{202e}", "--format", "json"]),
        run(&["roll", "1d6 \x1b[2J"]),
        run(&["roll", "1d6", "--seed", "\u{9b}\x07"]),
        run(&["run", "\x1b[2J.scm"]),
        run(&["odds", "1d6 # \x1b[2J"]),
    ] {
        let all = format!("{}{}", ran.out, ran.err);
        assert!(
            !all.is_empty() && !all.contains(['\x1b', '\x07', '\r', '\u{9b}', '\u{202e}']),
            "{ran:#?}"
        );
    }
}

#[test]
fn colour_is_for_terminals_and_no_color_wins() {
    let coloured = |settings: &[&str], expr| {
        let mut command = command(&["roll", expr]);
        command.envs(settings.iter().map(|name| (name, "1")));
        let ran = finish(command, "");
        (ran.out + &ran.err).contains('\x1b')
    };
    for expr in ["4d6kh3", "4d"] {
        assert!(!coloured(&[], expr));
        assert!(coloured(&["CLICOLOR_FORCE"], expr));
        assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"], expr));
    }
}

#[test]
fn a_roll_file_rolls_each_line_or_reports_every_bad_one() {
    let args = ["roll", "--file", "rolls.dice", "--var", "str=3", "--dice", "10,1,2,6,5,4,3"];
    assert!(run(&args).ok().starts_with("attack: "));
    let rolls = run(&[&args[..], &["--format", "json"]].concat()).objects();
    let found: Vec<_> = rolls.iter().map(|roll| json!([roll["name"], roll["total"]])).collect();
    assert_eq!(found, [json!(["attack", 13]), json!(["damage", 6]), json!([null, 15])]);

    let drawn = feed(&["roll", "--file", "-"], "1d6\na: 1d\n1d8\nb: 2+$\n").fails(1);
    assert_has(&drawn, "<stdin>:2:");
    assert_has(&drawn, "<stdin>:4:6");
}

#[test]
fn lenient_mode_warns_and_gives_zero() {
    let ran = run(&["roll", "-d", "isometry", "--lenient", "1.5", "--format", "total"]);
    assert_has(&ran.err, "warning");
    assert_eq!(ran.ok(), "0\n");
}

#[test]
fn a_breakdown_can_be_capped() {
    let line = run(&["roll", "500d1", "--format", "markdown", "--max-length", "60"]).ok();
    assert!(line.trim_end().chars().count() <= 60 && line.ends_with("`500`\n"), "{line}");
}

#[test]
fn an_unknown_game_lists_the_known_ones() {
    assert_has(&run(&["roll", "1d6", "--load", "dnd5"]).fails(1), "dnd5e");
    assert_eq!(total("1d1 --load dnd5e"), "1");
}

#[test]
fn limits_are_settings_and_run_is_generous() {
    assert_eq!(total("5d1 --max-dice 5"), "5");
    assert_has(&run(&["roll", "6d1", "--max-dice", "5"]).fails(1), "5 dice");
    let count =
        "(let loop ((n 0)) (if (< n 20000000) (loop (+ n 1)) (+ n (total (roll 200000 1)))))";
    assert_has(&run(&["roll", "-d", "scheme", count]).fails(1), "steps");
    assert_eq!(feed(&["run", "-"], count).ok(), "20200000\n");
    for size in ["2097152", "2048K", "2M", "2MiB"] {
        assert_has(
            &feed(&["run", "-", "--max-memory", size], "(make-vector 1000000 0)").fails(1),
            "2 MiB",
        );
    }
}

#[test]
fn run_prints_the_last_value_unless_it_is_unspecified() {
    assert_eq!(feed(&["run", "-"], "(define x 1)").ok(), "");
    assert_eq!(feed(&["run", "-"], "(display \"a\") 5").ok(), "a\n5\n");
    assert_eq!(run(&["run", "house.scm", "--dice", "2,7,4"]).ok(), "voilà 7\n7\n");
}

#[test]
fn a_file_may_be_16_mib_and_no_more() {
    let script = format!("7;{}", "x".repeat((16 << 20) - 2));
    assert_eq!(feed(&["run", "-"], script.clone()).ok(), "7\n");
    assert_has(&feed(&["run", "-"], script + "x").fails(1), "16 MiB");
    #[cfg(unix)]
    assert_has(&run(&["run", "/dev/zero"]).fails(1), "16 MiB");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let forever = "(let loop () (display 1) (newline) (loop))";
    for (args, input) in [
        (&["roll", "1d6", "--times", "1e15"][..], ""),
        (&["run", "-"], forever),
        (&["repl"], forever),
    ] {
        let mut child = crate::command::spawn(args);
        std::io::Write::write_all(&mut child.stdin.take().unwrap(), input.as_bytes()).unwrap();
        assert!(crate::command::lines(&mut child).next().is_some());
        let ended = child.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), ended.stderr), (Some(0), Vec::new()), "{args:?}");
    }
}

#[test]
fn compiled_scheme_runs_to_the_total_of_the_roll() {
    assert_eq!(
        run(&["compile", "3d6", "--format", "json"]).object(),
        json!({"scheme": "(total (roll 3 6))"})
    );
    let rolled = total("-d pcgen 40d6/30+x --var x=2 --seed 5") + "\n";
    let scheme = run(&["compile", "-d", "pcgen", "40d6/30+x"]).ok();
    assert_eq!(feed(&["run", "-", "--seed", "5", "--var", "x=2"], scheme).ok(), rolled);
    let program = run(&[
        "compile",
        "-d",
        "pcgen",
        "40d6/30+x",
        "--var",
        "x=2",
        "--standalone",
        "--seed",
        "5",
    ])
    .ok();
    assert_eq!(feed(&["run", "-"], program).ok(), rolled);
    assert_has(&run(&["compile", "1d6+x", "--var", "x=2"]).err, "only with --standalone");
    assert_has(&run(&["compile", "--file", "rolls.dice"]).ok(), "(define (attack str)");
}

#[test]
fn a_failed_compile_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("stat.scm");
    let name = file.to_str().unwrap();
    assert_eq!(run(&["compile", "3d6", "-o", name]).ok(), "");
    let old = fs::read_to_string(&file).unwrap();
    assert_has(&old, "(total (roll 3 6))");
    run(&["compile", "3d", "-o", name]).fails(1);
    assert_eq!(fs::read_to_string(&file).unwrap(), old);
    assert_has(
        &run(&["compile", "3d6", "-o", &format!("{name}/no/such")]).fails(1),
        "cannot write",
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn writing_keeps_permissions_links_and_devices() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("real.scm"), folder.path().join("link.scm"));
    symlink("real.scm", &link).unwrap();
    run(&["compile", "1d4", "-o", link.to_str().unwrap()]).ok();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o750)).unwrap();
    run(&["compile", "1d8", "-o", link.to_str().unwrap()]).ok();
    assert!(link.is_symlink());
    assert_has(&fs::read_to_string(&file).unwrap(), "(roll 1 8)");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o750);

    assert_has(&run(&["compile", "1d6", "-o", "/dev/stdout"]).ok(), "(roll 1 6)");
    let appending = fs::OpenOptions::new().append(true).open(&file).unwrap();
    assert!(
        command(&["compile", "1d6", "-o", "/dev/stdout"])
            .stdout(appending)
            .status()
            .unwrap()
            .success()
    );
    let both = fs::read_to_string(&file).unwrap();
    assert!(both.contains("(roll 1 8)") && both.contains("(roll 1 6)"), "{both}");
}
