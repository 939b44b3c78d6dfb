//! Runs the scripts in `tests/scheme/`, which carry their expected results in comments.
//!
//! A form starts at the left margin. After it, `; => text` is what `write` must print for its
//! value, and `; error: text` is part of the message that it must fail with.

use std::fs;
use std::path::Path;

use lambdice::{Engine, ErrorKind, Limits};

/// Runs one file, and gives a line for each expectation that it missed.
fn misses(engine: &mut Engine, name: &str) -> Vec<String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/scheme/{name}.scm"));
    let (mut form, mut misses, mut checked) = (String::new(), Vec::new(), 0);
    for (index, line) in fs::read_to_string(path).unwrap().lines().enumerate() {
        if line.starts_with(|c| c != ' ' && c != ';') {
            engine.eval(&std::mem::take(&mut form)).unwrap();
        }
        let (got, wanted, held) = if let Some((code, wanted)) = line.split_once("; => ") {
            let result = engine.eval(&format!("(write {form}{code}\n)"));
            let got = result.map_or_else(
                |error| format!("error: {}", error.message()),
                |_| engine.take_output(),
            );
            (got.clone(), wanted, got == wanted)
        } else if let Some((code, wanted)) = line.split_once("; error: ") {
            match engine.eval(&format!("{form}{code}")) {
                Ok(value) => (format!("no error, but {value}"), wanted, false),
                Err(error) => {
                    (error.message().to_owned(), wanted, error.message().contains(wanted))
                }
            }
        } else {
            form = format!("{form}{line}\n");
            continue;
        };
        if !held {
            misses.push(format!("{name}.scm:{}: wanted {wanted}, got {got}", index + 1));
        }
        (form, checked) = (String::new(), checked + 1);
    }
    assert!(checked > 0 && form.trim().is_empty(), "{name}.scm must end with an expectation");
    misses
}

fn check(name: &str, limits: Limits) {
    for stress in [false, true] {
        let mut engine = Engine::new();
        engine.set_limits(limits);
        engine.set_gc_stress(stress);
        let misses = misses(&mut engine, name);
        assert!(misses.is_empty(), "with gc stress {stress}:\n{}", misses.join("\n"));
    }
}

/// A test for each file, under its limits.
macro_rules! files {
    ($($name:ident: $limits:expr,)*) => {
        const FILES: &[&str] = &[$(stringify!($name)),*];
        $(
            #[test]
            fn $name() {
                check(stringify!($name), $limits);
            }
        )*
    };
}

files! {
    control: Limits::default(),
    definitions: Limits::default(),
    equivalence: Limits::default(),
    eval: Limits::default(),
    exceptions: Limits::default(),
    expressions: Limits::default(),
    libraries: Limits::default(),
    lists: Limits::default(),
    macros: Limits::default(),
    numbers: Limits::default(),
    parameters: Limits::default(),
    ports: Limits::default(),
    promises: Limits::default(),
    reader: Limits::default(),
    records: Limits::default(),
    strings: Limits::default(),
    tail_calls: Limits::default().with_memory(96 << 10),
    vectors: Limits::default(),
}

#[test]
fn every_file_has_a_test() {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scheme")).unwrap() {
        let path = entry.unwrap().path();
        assert!(
            path.extension().is_some_and(|ending| ending == "rs")
                || FILES.iter().any(|name| path.ends_with(format!("{name}.scm"))),
            "nothing runs {}",
            path.display()
        );
    }
}

/// The names in the interpreter's own table of libraries.
#[allow(dead_code)]
#[path = "../../src/scheme/standard.rs"]
mod standard;

#[test]
fn every_name_of_every_library_is_bound() {
    for (library, names) in standard::LIBRARIES {
        let mut engine = Engine::new();
        engine.eval(&format!("(import (prefix ({library}) our:))")).unwrap();
        for name in
            names.split_whitespace().flat_map(|name| [name.to_owned(), format!("our:{name}")])
        {
            match engine.eval(&format!("(procedure? {name})")) {
                Ok(value) => assert_eq!(value.as_bool(), Some(true), "{name}"),
                Err(error) => {
                    assert!(error.message().ends_with("is syntax, not a value"), "{name}: {error}")
                }
            }
        }
    }
}

#[test]
fn long_forms_do_not_nest() {
    let clauses: String = (0..2000).map(|n| format!("(({n}) {})", 2 * n)).collect();
    assert_eq!(Engine::new().eval(&format!("(case 1999 {clauses})")).unwrap().as_i64(), Some(3998));
}

#[test]
fn a_runaway_script_meets_a_limit_that_it_cannot_catch() {
    let scripts = [
        "(let loop () (loop))",
        "(let deeper () (+ 1 (deeper)))",
        "(let ((k (call/cc values))) (k k))",
        "(let grow ((items '(1))) (grow (append items items)))",
        "(let grow ((text \"a\")) (grow (string-append text text)))",
        "(let grow ((n 3)) (grow (* n n)))",
        "(let grow ((n 2/3)) (grow (+ (* n n) 1/7)))",
        "(let ((port (open-output-string))) (do () (#f) (write-string \"dice\" port)))",
        "(let-syntax ((again (syntax-rules () ((_ m) (m m))))) (again again))",
        "(do ((tree '() (cons tree tree)) (n 0 (+ n 1))) ((= n 100) (write tree)))",
        "(for-each list '#0=(1 . #0#))",
        "(list-ref '#0=(1 . #0#) (expt 10 30))",
        "(expt 7 (expt 10 30))",
        "(expt 2/3 -10000000000)",
        "(make-vector (expt 2 61))",
        "(make-string (expt 10 30))",
        "(make-bytevector (expt 2 63))",
        "(make-list (expt 2 60))",
        "(iota (expt 10 12))",
    ];
    let mut engine = Engine::new();
    engine.set_limits(Limits::default().with_steps(200_000).with_memory(1 << 20));
    for script in scripts {
        let error = engine.eval(&format!("(guard (e (#t 'caught)) {script})")).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{script}: {error}");
        assert_eq!(engine.eval("(+ 1 2)").unwrap().as_i64(), Some(3), "after {script}");
    }
}
