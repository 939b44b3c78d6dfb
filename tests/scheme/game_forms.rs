//! What a game is written with: named dice, notes, marks, fields, options, commands and ordered words.

use lambdice::{Crit, Dialect, Engine, ErrorKind, Limits, OddsOptions, Outcome, Style};

const GAME: &str = r#"
    (define-roll (duality bonus (difficulty 12))
      "An action roll."
      (let* ((hope (total (label "hope" (roll 1 12))))
             (fear (total (label "fear" (roll 1 12))))
             (sum (+ hope fear bonus)))
        (when (= hope fear) (mark 'crit) (note "both show " hope))
        (fields (sum sum) (success (>= sum difficulty)) (with (if (>= hope fear) 'hope 'fear)))))
    (define-command "dh{bonus}" (duality bonus))
    (define-command "{a}w{b}" (+ (* 100 a) b))
    (define-command "T{a}+{b}" (+ (* 100 a) b))
    (define-command "T{a}" a)
    (define-roll (span (low 1) (high-end (+ low 1))) (list low high-end))
    (define (echo x) x)
    (define (under skill) (if (<= (total (roll 1 20)) skill) 'success 'failure))
    (define (say text) (note text) (label text (roll 1 6)))"#;

fn engine() -> Engine {
    let mut engine = Engine::new();
    engine.load("game.scm", GAME).unwrap();
    engine
}

#[track_caller]
fn rolled(engine: &mut Engine, text: &str, faces: &[i64]) -> Outcome {
    engine.set_faces(faces.to_vec());
    let outcome = engine.roll(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    engine.check_faces_used().unwrap();
    engine.set_faces(faces.to_vec());
    assert_eq!(&engine.total(text).unwrap(), outcome.total(), "{text}");
    outcome
}

#[track_caller]
fn refusal(text: &str) -> String {
    engine().roll(text).unwrap_err().message().to_owned()
}

#[test]
fn a_breakdown_has_names_notes_and_marks() {
    let outcome = rolled(&mut engine(), "dh2", &[4, 4]);
    assert_eq!(
        outcome.to_string(),
        "dh2 {hope d12 (4), fear d12 (4)} = sum 10, no success, with hope (crit)\n  both show 4"
    );
    assert_eq!(Vec::from_iter(outcome.notes()), ["both show 4"]);
    assert_eq!(Vec::from_iter(outcome.pools().filter_map(|pool| pool.label())), ["hope", "fear"]);
    assert_eq!(outcome.total().field("sum").unwrap().as_i64(), Some(10));
    assert_eq!(outcome.tree().kind().name(), "command");
}

#[test]
fn a_word_is_marked_only_by_its_script() {
    for face in [1, 20] {
        let mut engine = engine();
        engine.eval("(define (margin) (fields (by (- 12 (total (roll 1 20))))))").unwrap();
        assert_eq!(rolled(&mut engine, "under(10)", &[face]).crit(), Crit::None);
        assert_eq!(rolled(&mut engine, "margin().by", &[face]).crit(), Crit::None);
        assert_eq!(rolled(&mut engine, "margin().by + 1d20", &[face, 20]).crit(), Crit::Crit);
    }
}

#[test]
fn notes_and_labels_stay_text_in_every_style() {
    let outcome = rolled(&mut engine(), r#"say("<b>*x*</b> @everyone")"#, &[3]);
    assert!(!outcome.render(Style::Html).contains("<b>"));
    let markdown = outcome.render(Style::Markdown);
    assert!(!markdown.contains("*x*") && !markdown.contains("@everyone"), "{markdown}");
    let mut engine = engine();
    engine.eval(r#"(define (sly) (say "a\n# b\x1b;[2J"))"#).unwrap();
    for style in [Style::Plain, Style::Markdown, Style::Html] {
        let text = rolled(&mut engine, "sly()", &[3]).render(style);
        assert!(!text.contains('\x1b') && !text.contains("\n#"), "{text}");
    }
}

#[test]
fn notes_and_labels_count_toward_the_limits() {
    let mut engine = engine();
    engine.set_limits(Limits::default().with_memory(1 << 20));
    engine.eval("(define long (make-string 10000 #\\x))").unwrap();
    for remark in ["(note long)", "(label (string-append long (number->string n)) (roll 1 6))"] {
        engine
            .eval(&format!("(define (chatty) (do ((n 0 (+ n 1))) ((= n 1000) 0) {remark}))"))
            .unwrap();
        assert_eq!(engine.roll("chatty()").unwrap_err().kind(), ErrorKind::Limit, "{remark}");
    }
}

#[test]
fn dice_in_a_note_are_drawn_however_the_roll_is_made() {
    let mut engine = engine();
    engine.eval("(define (aside) (note (total (roll 1 4))) (total (roll 1 6)))").unwrap();
    assert_eq!(
        rolled(&mut engine, "aside()", &[2, 5]).to_string(),
        "aside() {d4 (2), d6 (5)} = 5\n  2"
    );
}

#[test]
fn fields_are_read_by_name_and_never_summed() {
    let mut engine = engine();
    for (text, total) in
        [("dh2.sum + 1", "16"), ("duality(2).with", "hope"), ("dh2.success + 1", "2")]
    {
        assert_eq!(rolled(&mut engine, text, &[9, 4]).total().to_string(), total);
    }
    for text in ["dh2 + 1", "dh2 >= 1", "-dh2", "max(dh2, 1)", "dh2.luck"] {
        assert!(refusal(text).contains("the fields sum, success and with"), "{text}");
    }
    let same = engine.eval("(equal? (fields (a 1) (b 'x)) (fields (a (- 2 1)) (b 'x)))").unwrap();
    assert_eq!(same.as_bool(), Some(true));
    let odds = engine.odds("dh2", &OddsOptions::default()).unwrap();
    assert_eq!(odds.field("sum").mean(), Some(15.0));
    assert_eq!(odds.field("luck").errors().count(), 1);
}

#[test]
fn arguments_come_by_place_or_by_name() {
    for (text, total) in [
        ("span()", "(1 2)"),
        ("span(5)", "(5 6)"),
        ("span(high_end=9)", "(1 9)"),
        ("span(high_end=9, low=3)", "(3 9)"),
        ("echo(true)", "#t"),
        ("echo(false)", "#f"),
        ("echo(\"a, b)\")", "\"a, b)\""),
    ] {
        assert_eq!(rolled(&mut engine(), text, &[]).total().to_string(), total);
    }
    for (text, part) in [
        (
            "duality()",
            "takes 1 to 2 arguments, and got 0; its parameters are (bonus (difficulty 12))",
        ),
        ("duality(1, dc=3)", "has no parameter `dc`"),
        ("duality(1, bonus=3)", "got `bonus` twice"),
        ("duality(difficulty=3)", "needs `bonus`"),
        ("echo(x=3)", "takes no argument by name"),
        ("echo(1, 2)", "its parameters are (x)"),
    ] {
        assert!(refusal(text).contains(part), "{text}: {}", refusal(text));
    }
}

#[test]
fn a_command_is_a_term_in_three_dialects() {
    for dialect in [Dialect::D20, Dialect::Roll20, Dialect::Foundry] {
        let mut engine = engine();
        engine.set_dialect(dialect);
        for (text, faces, total) in [
            ("2w3", &[][..], 203),
            ("2W-3 + 1", &[], 198),
            ("(1d6)w(1d4+1)", &[5, 2], 503),
            ("1d6 + t4+5", &[2], 407),
            ("t4 + 5", &[], 9),
            ("DH+2.sum", &[9, 4], 15),
        ] {
            assert_eq!(
                rolled(&mut engine, text, faces).total().as_i64(),
                Some(total),
                "{dialect}: {text}"
            );
        }
    }
}

#[test]
fn dice_and_bound_variables_win_over_a_command() {
    let mut engine = engine();
    engine.eval(r#"(define-command "{a}d{b}" 0) (define-command "{a}k{b}" 0)"#).unwrap();
    assert_eq!(rolled(&mut engine, "2d6k3", &[3, 4]).total().as_i64(), Some(3));
    assert_eq!(rolled(&mut engine, "t4", &[]).total().as_i64(), Some(4));
    engine.set_var("t4", 77);
    assert_eq!(rolled(&mut engine, "t4", &[]).total().as_i64(), Some(77));
}

#[test]
fn a_bad_or_ambiguous_template_fails_to_load() {
    for template in
        ["", "{a}", "x{a", "x{}", "x{a}{b}", "x{a}y{a}", "x{a}1", "+x", "x[{a}]", "DH{n}", "dh2"]
    {
        let mut engine = engine();
        let error =
            engine.load("other.scm", &format!("(define-command \"{template}\" 1)")).unwrap_err();
        assert_eq!(
            (error.kind(), error.file()),
            (ErrorKind::Syntax, Some("other.scm")),
            "{template}"
        );
        assert_eq!(rolled(&mut engine, "dh2.sum", &[9, 4]).total().as_i64(), Some(15));
    }
    engine().load("game.scm", GAME).expect("a script replaces its own commands");
}

#[test]
fn thousands_of_commands_each_match_their_own_text() {
    let word = |n: u32| {
        format!("{n:04}").chars().map(|c| (c as u8 - b'0' + b'p') as char).collect::<String>()
    };
    let script: String =
        (0..2000).map(|n| format!("(define-command \"{}{{a}}\" (+ a {n}))", word(n))).collect();
    let mut engine = Engine::new();
    engine.load("many.scm", &script).unwrap();
    for n in [0, 7, 1999] {
        assert_eq!(
            engine.total(&format!("{}5", word(n))).unwrap().as_i64(),
            Some(i64::from(n) + 5)
        );
    }
}

#[test]
fn an_unknown_name_says_where_to_look() {
    for (dialect, text, part) in [
        (Dialect::D20, "skill_check(60)", "the game cthulhu"),
        (Dialect::D20, "1 + sr6", "the game shadowrun"),
        (Dialect::D20, "5k3", "the game l5r"),
        (Dialect::D20, "keep_highest(3, 4d6)", "4d6kh3"),
        (Dialect::Scheme, "(+ 1 (fate 2))", "the game fate"),
        (Dialect::Scheme, "(keep-highest 3 (roll 4 6))", "keep-top"),
        (Dialect::Scheme, "(sum '(1 2))", "total"),
        (Dialect::Scheme, "(random 6)", "(roll 1 6)"),
    ] {
        let mut engine = Engine::new();
        engine.set_dialect(dialect);
        let error = engine.roll(text).unwrap_err();
        assert!(error.hint().is_some_and(|hint| hint.contains(part)), "{text}: {error}");
    }
    assert_eq!(Engine::new().roll("1d20 + advantage").unwrap_err().hint(), None);
}

#[test]
fn a_switch_can_come_from_a_variable() {
    let mut engine = Engine::new();
    engine.load_game("daggerheart").unwrap();
    for (text, faces) in
        [("true", &[1, 2, 3][..]), ("1", &[1, 2, 3]), ("false", &[1, 2]), ("0", &[1, 2])]
    {
        engine.set_text("edge", text);
        let sum = rolled(&mut engine, "duality(0, advantage=edge).sum", faces).total().as_i64();
        assert_eq!(sum, Some(faces.iter().sum()), "{text}");
    }
}

#[test]
fn a_near_miss_of_a_command_shows_its_template() {
    for text in ["dh", "dh 2", "dh2 vs 15", "dh2+1", "dhd8", "1 + DH"] {
        let error = engine().roll(text).unwrap_err();
        assert!(error.hint().is_some_and(|hint| hint.contains("dh{bonus}")), "{text}: {error}");
    }
    for text in ["dharma", "1 + dh2", "1d20 +"] {
        assert!(!engine().roll(text).unwrap_err().to_string().contains("dh{bonus}"), "{text}");
    }
}
