//! Standalone output under Guile and MIT Scheme, which evaluate arguments in opposite orders.
//!
//! Most of these need `guile` and `mit-scheme`: `cargo test --test scheme standalone -- --ignored`.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::common::{Generator, NOTATIONS, engine};
use lambdice::{Dialect, Engine, Export, Source};

/// What a file prints under each Scheme, with any warnings.
fn printed(file: &Path) -> [String; 2] {
    let start = |command: &mut Command| {
        let command = command.current_dir(file.parent().unwrap()).env("LC_ALL", "C.UTF-8");
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("the Scheme is installed")
    };
    let guile = start(Command::new("guile").args(["--r7rs", "--no-auto-compile"]).arg(file));
    let mit = start(
        Command::new("mit-scheme").args(["--quiet", "--load"]).arg(file).args(["--eval", "(exit)"]),
    );
    [guile, mit].map(|child| {
        let output = child.wait_with_output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
    })
}

fn run(program: &str) -> [String; 2] {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("roll.scm"), program).unwrap();
    printed(&folder.path().join("roll.scm"))
}

/// Whether there was a total to compare.
fn assert_same_total(engine: &mut Engine, export: &Export, text: &str, seed: u64) -> bool {
    engine.set_seed(seed);
    let Ok((total, roll)) = engine.compile(text).and_then(|roll| Ok((engine.total(&roll)?, roll)))
    else {
        return false;
    };
    let Ok(program) = export.clone().standalone(true).seed(seed).roll(&roll) else { return false };
    assert_eq!(
        run(&program),
        [format!("{total}\n"), format!("{total}\n")],
        "{text} with seed {seed}"
    );
    true
}

#[test]
#[ignore = "needs guile and mit-scheme"]
fn generated_rolls_give_the_same_total() {
    let export = engine(Dialect::D20, 0).export();
    for dialect in NOTATIONS.into_iter().chain([Dialect::Scheme]) {
        let (mut generator, mut engine) = (Generator::new(5, (6, 10)), engine(dialect, 0));
        let wanted = if dialect == Dialect::Scheme { 20 } else { 50 };
        assert_eq!(
            (0..200)
                .filter(|&seed| assert_same_total(
                    &mut engine,
                    &export,
                    &generator.roll(dialect, 3),
                    seed
                ))
                .take(wanted)
                .count(),
            wanted
        );
    }
}

const HOUSE: &str = r#"
    (define (total x) 'mine)
    (define (list . items) items)
    (define-record-type hit (make-hit a b) hit? (a hit-a set-hit-a!) (b hit-b))
    (define-syntax twice (syntax-rules () ((_ e) (let ((t 1)) (cons e (cons e t))))))
    (define depth (make-parameter 1 (lambda (n) (* n 2))))
    (define calls 0)
    (define (d n) (set! calls (+ calls 1)) (roll "1d100"))
    (define-values (Low low) (values (d 1) (d 2)))
    (define pick (case-lambda ((a) a) ((a b . more) (- a b))))
    (define (everything pool)
      (let ((t (d 1)) (h (make-hit (d 1) (d 2))) (later (delay (d 3))))
        (define (even? n) (if (= n 0) calls (odd? (- n 1))))
        (define (odd? n) (if (= n 0) (d 4) (even? (- n 1))))
        (set-hit-a! h (- (d 1) (d 2)))
        (list (total pool) (faces pool) (twice (+ t (d 1))) (hit-a h) (hit-b h) calls (d 5) calls (- Low low)
              (map d '(1 2 3)) (vector-map d #(1 2)) (force later) (even? 3) (pick (d 1) (d 2))
              (parameterize ((depth (d 1))) (depth)) `(,(d 1) ,@(list (d 2)) . ,(d 3))
              (guard (e ((number? e) (+ e (d 1)))) (raise (d 2)))
              (let-values (((a b) (values (d 1) (d 2))) ((c) (d 3))) (list a b c))
              (do ((i 0 (+ i 1)) (a (d 1) (d 2)) (b (d 1) (d 2))) ((= i 2) (- a b)))
              (sort (map d '(1 2 3)) >) (case (modulo (d 1) 2) ((0) 'even) (else => -)) (roll "4d6/3" 'pcgen))))"#;

#[test]
#[ignore = "needs guile and mit-scheme"]
fn scripts_and_games_are_compiled_in() {
    for seed in 0..3 {
        let mut engine = engine(Dialect::D20, seed);
        engine.load("house.scm", HOUSE).unwrap();
        let roll = engine.compile("everything(3d6)").unwrap();
        let total = format!("{}\n", engine.total(&roll).unwrap());
        assert_eq!(
            run(&engine.export().standalone(true).seed(seed).roll(&roll).unwrap()),
            [total.clone(), total]
        );
    }
    let mut engine = Engine::new();
    engine.load_game("dnd5e").unwrap();
    let export = engine.export();
    assert!(assert_same_total(&mut engine, &export, "great_weapon(8d6)+4", 1));
}

#[test]
#[ignore = "needs guile and mit-scheme"]
fn every_games_commands_and_options_are_compiled_in() {
    let rolls = [
        "fitd3",
        "6codr",
        "cortex(6, 8, 8, 10)",
        "CC(-1)<=60",
        "duality(2, advantage=true)",
        "AT5>=15A",
        "fate2vs1",
        "genesys(2g, 1y, 2p).successes + 1",
        "gurps12",
        "iron2",
        "13k9e",
        "8ore",
        "basic_save(7, 18, 6d6)",
        "sw8+1vs4",
        "sr(1d6+4)",
        "3VMI6H2",
        "shoot(10, 3, 4, 4, ap=1, save=3)",
        "pushed(3, 2, 1)",
    ];
    assert_eq!(rolls.len(), Engine::games().count());
    for (game, text) in Engine::games().zip(rolls) {
        let mut engine = Engine::new();
        engine.load_game(game).unwrap();
        let export = engine.export();
        assert!(assert_same_total(&mut engine, &export, text, 3), "{text}");
    }
}

#[test]
#[ignore = "needs guile and mit-scheme"]
fn a_users_text_stays_text() {
    let text = "1d6[\") (display 1) \\ |é\u{1b}] + @{a b)|;} # end\n(display 2)\r#|";
    let mut engine = engine(Dialect::Roll20, 0);
    engine.set_var("a b)|;", 100);
    let export = engine.export();
    assert!(assert_same_total(&mut engine, &export, text, 1));
}

#[test]
#[ignore = "needs guile and mit-scheme"]
fn without_a_seed_each_run_rolls_afresh() {
    let program = Export::new()
        .standalone(true)
        .roll(&Engine::new().compile("1d1000000000000").unwrap())
        .unwrap();
    let totals: std::collections::HashSet<u64> = [run(&program), run(&program)]
        .concat()
        .iter()
        .map(|total| total.trim().parse().unwrap())
        .collect();
    assert_eq!(totals.len(), 4);
}

#[test]
#[ignore = "needs guile and mit-scheme"]
fn a_roll_file_can_be_included() {
    let lines =
        Source::lines("rolls.dice", "attack: 2d1 + dex * list\nfire bolt: (level)d1 # hot\n");
    let folder = tempfile::tempdir().unwrap();
    let main = "(include \"rolls.scm\") (define (total x) 0) (write-string (number->string (+ (* 10 (attack 3 4)) (fire-bolt 5))))";
    for export in [Export::new().seed(1), Export::new()] {
        let (file, _) = lines.export(&mut Engine::new(), &export.standalone(true)).unwrap();
        let opening: Vec<_> = file.lines().filter_map(|line| line.strip_prefix(";;;   ")).collect();
        std::fs::write(folder.path().join("main.scm"), opening.join("\n") + main).unwrap();
        std::fs::write(folder.path().join("rolls.scm"), &file).unwrap();
        assert_eq!(printed(&folder.path().join("main.scm")), ["145", "145"]);
    }
}

#[test]
#[ignore = "needs guile and mit-scheme"]
fn numbers_are_compared_and_printed_as_here() {
    let floats =
        ["3.0", "-0.5", "(sqrt 0.5)", "2e21", "1e20", "1.5e-7", "0.0001", "0.0", "(/ 1.0 0.0)"];
    let same = ["(if (assq (/ 1 4) '((1/4 . 1))) 1 0)", "(if (eq? (expt 9 40) (expt 9 40)) 1 0)"];
    for text in floats.iter().chain(&same).chain(&["-7/8", "1/3"]) {
        assert!(
            assert_same_total(&mut engine(Dialect::Scheme, 0), &Export::new(), text, 0),
            "{text}"
        );
    }
}

#[test]
#[ignore = "needs guile and mit-scheme"]
fn faces_are_copies_and_a_program_may_end_with_a_definition() {
    let mut engine = engine(Dialect::Scheme, 1);
    for text in [
        "(let* ((c (list 'a)) (p (roll 1 (list c c)))) (set-car! c 'z) (faces p))",
        "(let ((p (deal 1 '((a) (a))))) (set-car! (car (faces p)) 'z) (set-car! (undealt p) 'z) (list (faces p) (undealt p)))",
        "(define (f) 1)",
        "(when (> 1 2) (output \"never\" 1)) (roll 1 4)",
    ] {
        assert!(assert_same_total(&mut engine, &Export::new(), text, 1));
    }
}

#[test]
#[ignore = "needs guile and mit-scheme"]
fn random_tables_give_the_same_rows() {
    let tables = "# Wood\n|d6|x|\n|-|-|\n|1-2|2d4 \"wolves\" and [[1d4]] bats|\n|3-6|[[2t[Loot]]] \\\\ é|\n\n\
                  # Loot\n|2d6|x|\n|-|-|\n|2-7|d6 x 10 gp|\n|8-11|1,500 gp|\n|12+|[[1t[Loot]]]|\n\n\
                  # Folk\n| | | |\n|-|-|-|\n|1|Ann|1d4|\n|2|Bo|7|\n";
    let mut engine = Engine::new();
    engine.load("wild.md", tables).unwrap();
    let script = r#"(define (on name) (table name)) (define-table "Own" (items (on "folk") 3))"#;
    engine.load("own.scm", script).unwrap();
    let texts = [
        r#"table("Wood")"#,
        r#"table("Folk", times=2, repeats=false)"#,
        r#"table("Loot", 1d20 - 3)"#,
        r#"amount_of(table("Wood"), "gp")"#,
        r#"table("Own", times=4)"#,
    ];
    for (text, seed) in texts.iter().cycle().zip(0..10) {
        engine.set_seed(seed);
        let (total, roll) = (engine.total(*text).unwrap(), engine.compile(text).unwrap());
        let program = engine.export().standalone(true).seed(seed).roll(&roll).unwrap();
        let expected = format!("{}\n", total.text());
        assert_eq!(run(&program), [expected.clone(), expected], "{text}");
    }
    let (source, export) =
        (Source::program("wild.md", tables), Export::new().standalone(true).seed(4));
    let (program, _) = source.export(&mut Engine::new(), &export).unwrap();
    engine.set_seed(4);
    let line =
        |name| format!("{name}: {}\n", engine.total(&format!("table(\"{name}\")")).unwrap().text());
    let expected = ["Wood", "Loot", "Folk"].map(line).concat();
    assert_eq!(run(&program), [expected.clone(), expected]);
}

fn program(engine: &mut Engine, text: &str) -> String {
    let export = engine.export().standalone(true);
    Source::roll(text).export(engine, &export).unwrap().0
}

#[test]
fn everyday_rolls_are_short() {
    let lines = |(dialect, text)| {
        let mut engine = engine(dialect, 0);
        program(&mut engine, text).lines().count()
    };
    assert!(lines((Dialect::D20, "1d20+5")) < 50);
    let d20 = [
        "2d6+3",
        "1d8+dex",
        "4d6kh3",
        "2d20kl1+5",
        "3d6e6",
        "2d6ro<3+4",
        "4dF",
        "8d6//2",
        "1d20+5>=15",
        "1d20mi10",
        "4d6rr1kh3",
    ];
    let roll20 = ["10d10>8f1", "5d10!>9", "{1d8!!,1d6!!}k1", "1d20cs>19+3", "1d100/10"];
    let mut all: Vec<_> = d20
        .map(|text| (Dialect::D20, text))
        .into_iter()
        .chain(roll20.map(|text| (Dialect::Roll20, text)))
        .map(lines)
        .collect();
    all.sort_unstable();
    assert!(all[all.len() / 2] < 90 && all[all.len() - 1] < 160, "{all:?}");
}

const OWN_FORMS: &str = "
    (define-record-type blow (make-blow size) blow? (size blow-size set-blow-size!))
    (define unrelated (map square (iota 9)))
    (define (also-unrelated) (deal 1 unrelated))
    (define (strike n)
      (define own (make-blow 0))
      (do ((left n (- left 1))) ((= left 0))
        (case (total (roll 1 6))
          ((5 6) (set-blow-size! own (+ (blow-size own) 2)))
          (else (unless (= left 1) (set-blow-size! own 1)))))
      (let-values (((half odd) (floor/ (blow-size own) 2)))
        (guard (problem (#t 0)) (+ half odd))))";

#[test]
fn a_program_opens_with_its_roll_and_keeps_a_scripts_own_forms() {
    let mut engine = Engine::new();
    engine.load("own.scm", OWN_FORMS).unwrap();
    engine.set_var("hidden", 7);
    let written = program(&mut engine, "strike(3) # coding: none");
    assert!(
        written.starts_with(";;; strike(3) # coding : none\n") && written.contains("guile --r7rs"),
        "{written}"
    );
    let kept = [
        "(define-record-type blow",
        "(define own (make-blow 0))",
        "(do ((left n",
        "(case (total",
        "(unless (=",
        "(let-values (((half odd)",
        "(guard (problem",
    ];
    assert!(kept.iter().all(|form| written.contains(form)), "{written}");
    assert!(
        ["unrelated", "deal", "hidden", "(eqv? value", "(when #f"]
            .iter()
            .all(|word| !written.contains(word)),
        "{written}"
    );
}

#[test]
#[ignore = "needs guile and mit-scheme"]
fn a_scripts_own_forms_and_names_mean_the_same() {
    let mut engine = Engine::new();
    engine.load("own.scm", OWN_FORMS).unwrap();
    let names = "(define-syntax plus-t (syntax-rules () ((_ e) (let ((t 100)) (+ t e)))))
        (define (names list t a) (let ((t (plus-t t)) (u t) (if (total (roll 1 9))) (count (total (roll 1 9))))
          (when (> t 0) (- (+ list t u a if) count (total (roll 1 99)) (total (roll 1 999))))))";
    engine.load("names.scm", names).unwrap();
    let export = engine.export();
    assert!((0..3).all(|seed| assert_same_total(
        &mut engine,
        &export,
        "strike(9)*1000+names(1, 2, 3)",
        seed
    )));
}

#[test]
#[ignore = "needs guile and mit-scheme"]
fn named_rolls_can_be_a_program() {
    let (mut engine, lines) =
        (Engine::new(), Source::lines("rolls.dice", "attack: 2d1 + dex\n1d1\nfire bolt: 4d1kh3"));
    engine.set_var("dex", 3);
    let (program, _) =
        lines.export(&mut engine.fork(), &engine.export().standalone(true).program(true)).unwrap();
    assert_eq!(run(&program), ["attack: 5\n1\nfire bolt: 3\n"; 2]);
}
