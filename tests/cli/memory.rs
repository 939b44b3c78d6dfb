//! Output is written as it is made, so the process stays near its memory limit however much it prints.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Child;

/// A figure of the kernel's about the child, in MiB.
fn mebibytes(child: &Child, field: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<u64>().unwrap() >> 10
}

fn bound(limit: u64) -> u64 {
    limit * 5 / 4 + 16
}

#[test]
fn long_json_needs_little_memory() {
    for (script, length) in [
        ("(define f (iota 100000)) (do ((i 0 (+ i 1))) ((= i 80) 1) (roll 1 f))", 40 << 20),
        ("(do ((i 0 (+ i 1))) ((= i 400000) 1) (roll 0 6))", 16 << 20),
        ("(roll 100000 6)", 7 << 20),
    ] {
        let mut child =
            crate::command::spawn(&["roll", "-d", "scheme", script, "--format", "json"]);
        // The child waits for the rest to be read, and so is still there to be measured.
        let mut out = child.stdout.take().unwrap();
        assert_eq!(
            std::io::copy(&mut (&mut out).take(length), &mut std::io::sink()).unwrap(),
            length
        );
        let peak = mebibytes(&child, "VmHWM");
        drop(out);
        assert!(child.wait().unwrap().success() && peak <= bound(64), "{script}: {peak} MiB");
    }
}

#[test]
fn a_server_stays_within_its_limit_and_gives_memory_back() {
    let mut child = crate::command::spawn(&["serve", "--max-memory", "64M"]);
    let (mut requests, mut replies) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let mut ask = |request: &str| {
        writeln!(requests, "{request}").unwrap();
        replies.skip_until(b'\n').unwrap()
    };
    ask(r#"{"op":"roll","expr":"1d6"}"#);
    let idle = mebibytes(&child, "VmRSS");
    assert!(ask(r#"{"op":"roll","expr":"100000d6","max_length":200}"#) > 8 << 20);
    assert!(ask(r#"{"op":"odds","expr":"2d100000","at_least":5}"#) > 8 << 20);
    ask(r#"{"op":"roll","expr":"4d6kh3"}"#);
    let (peak, after) = (mebibytes(&child, "VmHWM"), mebibytes(&child, "VmRSS"));
    drop(requests);
    assert!(child.wait().unwrap().success());
    assert!(peak <= bound(64) && after <= idle + 64, "{idle}, {peak}, then {after} MiB");
}

/// Asks a new server for odds under a limit of 64 MiB. It must answer or refuse for that limit, and stay near it.
fn is_answered(dialect: &str, text: &str) -> bool {
    let mut child = crate::command::spawn(&["serve", "--max-memory", "64M"]);
    let (mut requests, mut replies) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    writeln!(requests, r#"{{"op":"odds","dialect":"{dialect}","expr":"{text}"}}"#).unwrap();
    let mut reply = String::new();
    replies.read_line(&mut reply).unwrap();
    let answered = reply.contains(r#""outcomes""#);
    // AnyDice's sequences are made by the script, so it is the engine that refuses them.
    let refusal = if text.contains("{1..") { "memory limit of 64 MiB" } else { "64 MiB of memory" };
    assert!(answered || reply.contains(refusal), "{text}: {reply}");
    let peak = mebibytes(&child, "VmHWM");
    drop(requests);
    assert!(child.wait().unwrap().success() && peak <= bound(64), "{text}: {peak} MiB");
    answered
}

#[test]
fn pools_that_are_listed_in_full_count_toward_the_limit() {
    for (dice, sides, fits) in [(6, 11, true), (9, 10, false), (6, 16, false)] {
        let script = format!("(let ((h (roll {dice} {sides}))) (list (faces h) (total h)))");
        assert_eq!(is_answered("scheme", &script), fits, "{script}");
    }
}

#[test]
fn working_on_a_die_of_many_sides_counts_toward_the_limit() {
    for (dialect, text) in [
        ("d20", "1d690000"),
        ("d20", "1d690000mi5ma100"),
        ("d20", "1d690000rr1"),
        ("d20", "1d690000ro1ro2"),
        ("d20", "1d690000e1"),
        ("roll20", "1d90000!!"),
        ("roll20", "1d90000!p"),
        ("roll20", "{1d340000+1d6}kh1"),
        ("foundry", "1d450000even"),
        ("scheme", "(count odd? (roll 3 690000))"),
        ("scheme", "(let ((h (roll 1 90000))) (list (total h) (total h)))"),
        ("anydice", "output d1000000"),
        ("anydice", "output [sort {1..700000}]"),
        ("anydice", "output [reverse {1..900000}]"),
        ("anydice", "output [explode d260000]"),
    ] {
        assert!(!is_answered(dialect, text), "{text}");
    }
    assert!(is_answered("roll20", "3d690000>5f1") && is_answered("d20", "1d150000rr1ma100"));
}
