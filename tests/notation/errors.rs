//! Bad input as people type it, and what they are told.
//!
//! Each row is the text with its faulty part between « and », the message, and the hint ("" for none).

use lambdice::Dialect::{self, D20, Isometry, Pcgen, Roll20, Scheme};
use lambdice::ErrorKind::{self, Syntax, Unbound, Value};
use lambdice::{Engine, Error};

const JOIN: &str = "join terms with +, -, * or /";
const SIDES: &str = "write dice like 2d6, or 2d(x) for a computed size";
const ATTACH: &str = "modifiers attach without a space";
const D20_TAKES: &str = "dice take kh3 (keep), pl1 (drop), rr1 or ro1 (reroll), e (explode) and mi2 or ma5 (clamp), without a space";
const PCGEN_TAKES: &str = r"dice take /3 or \3 (keep highest or lowest), |1,2 (keep places) and m2 or M5 (reroll), without a space";
const ROLL20_TAKES: &str = "dice take kh3 (keep), dl1 (drop), r1 or ro1 (reroll), !, !! or !p (explode) and >4 (count), without a space";

fn engine(dialect: Dialect, comments: bool) -> Engine {
    let mut engine = Engine::new();
    engine.set_dialect(dialect);
    engine.set_comments(comments);
    engine.set_seed(1);
    engine
}

fn marked(error: &Error) -> String {
    let (Some(text), Some(span)) = (error.text(), error.span()) else { return "(no place)".into() };
    format!("{}«{}»{}", &text[..span.start], &text[span.clone()], &text[span.end..])
}

/// Checks each row with and without a breakdown, since the two take different paths.
#[track_caller]
fn refuses(mut engine: Engine, kind: ErrorKind, rows: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for &(place, message, hint) in rows {
        let text = place.replace(['«', '»'], "");
        for error in [engine.roll(&text).err(), engine.total(&text).err()] {
            let found = error.as_ref().map(|error| {
                (error.kind(), marked(error), error.message(), error.hint().unwrap_or(""))
            });
            if found != Some((kind, place.to_owned(), message, hint)) {
                wrong.push(format!("{place}: {found:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn unfinished_rolls() {
    refuses(
        engine(D20, false),
        Syntax,
        &[
            ("«»", "there is nothing to roll", "try 1d20+5"),
            ("«»# attack", "there is nothing to roll", "try 1d20+5"),
            ("1«d»", "`d` needs the number of sides right after it", SIDES),
            ("2«d»+3", "`d` needs the number of sides right after it", SIDES),
            ("3«d»x", "`d` needs the number of sides right after it", SIDES),
            ("1d20«+»", "a number or dice must follow `+`", ""),
            ("1d20 +«*» 3", "a number or dice must follow `+`, not `*`", ""),
            ("«*»2", "a roll cannot start with `*`", ""),
            ("«(»1d6", "this `(` is never closed", ""),
            ("1d6«)»", "this `)` closes nothing", ""),
            ("1d6«[»fire", "this `[` is never closed", ""),
            (
                "4d6«k»",
                "`k` needs a number right after it; this roll works in foundry, where `k` keeps the highest",
                "for example, k2; or write 4d6kh1 for what foundry means",
            ),
            ("«min()»", "`min` takes at least one number", ""),
            ("«pow(2)»", "`pow` takes two numbers", ""),
        ],
    );
}

#[test]
fn misplaced_spaces_are_refused_with_comments_or_without() {
    for comments in [false, true] {
        refuses(
            engine(D20, comments),
            Syntax,
            &[
                ("2 «d»6", "a space comes between the count and its `d`", "write dice like 2d6"),
                ("2 «d» 6", "a space comes between the count and its `d`", "write dice like 2d6"),
                ("2«d» 6", "`d` needs the number of sides right after it", SIDES),
                ("4d6 «kh3»", "`kh3` is set apart from its dice", ATTACH),
                ("4d6 «dl1»", "`dl1` is set apart from its dice", ATTACH),
                ("4d6 «k» 3", "`k` is set apart from its dice", ATTACH),
                ("2d6 «ro» <3", "`ro` is set apart from its dice", ATTACH),
                ("1d6 «e»", "`e` is set apart from its dice", ATTACH),
                ("4d6kh «3»", "`3` is set apart from `kh`", "write kh3, without a space"),
                ("1d20 «1»d6", "an operator is missing before `1`", JOIN),
                ("1d20 «d»6", "an operator is missing before `d`", JOIN),
                (
                    "1d6[fire]«kh1»",
                    "a modifier cannot follow a label",
                    "put the label last, as in 2d6ro<3 [slashing]",
                ),
            ],
        );
        refuses(
            engine(Pcgen, comments),
            Syntax,
            &[
                ("4d6 «m» 2", "`m` is set apart from its dice", ATTACH),
                ("4d6 «|»1,2", "`|` has no meaning here", PCGEN_TAKES),
                (
                    "4d6|1«,» 2",
                    "a place must follow this `,` directly",
                    "write places like 4d6|1,2",
                ),
            ],
        );
        refuses(
            engine(Roll20, comments),
            Syntax,
            &[
                ("1d6! «5»", "`5` is set apart from `!`", "write !5, without a space"),
                ("1d20 «@{dex}»", "an operator is missing before `@{dex}`", JOIN),
                ("1d20 «{»1d6}", "an operator is missing before `{`", JOIN),
            ],
        );
    }
}

#[test]
fn habits_from_elsewhere() {
    refuses(
        engine(D20, false),
        Syntax,
        &[
            (
                "4d6«dl1»",
                "`dl1` is not a modifier that d20 takes here; this roll works in roll20 or foundry, where `dl1` drops the lowest",
                "in d20, write 4d6pl1",
            ),
            (
                "4d6«d1»",
                "`d1` is not a modifier that d20 takes here; this roll works in roll20 or foundry, where `d1` drops the lowest",
                "in d20, write 4d6pl1",
            ),
            (
                "4d6«!»",
                "`!` has no meaning here; this roll works in roll20, where `!` explodes dice that show their top face",
                "in d20, write 4d6e6",
            ),
            ("1d20«adv»", "`adv` is not a modifier that d20 takes here", D20_TAKES),
            (
                "4d6kh«(»2)",
                "in d20, `kh` takes a plain number; this roll works in roll20 or foundry, where `kh(2)` keeps the highest (2)",
                "in d20, write 4d6kh2",
            ),
            (
                "«/»r 1d20",
                "a roll cannot start with `/`; this roll works in roll20 or foundry, where it means \"Roll 1 twenty-sided die\"",
                "in d20, write 1d20",
            ),
            (
                "2«^»3",
                "`^` has no meaning here; this roll works in pcgen, where `^` raises to the power of 3",
                "for a power, write pow(2, 3)",
            ),
            ("1d20«=»>5", "`=` has no meaning here", "to compare, write ==, >= or <="),
            (
                "1d20+«@»dex",
                "`@` has no meaning here; this roll works in foundry, where it means \"Roll 1 twenty-sided die and add dex\"",
                "write a variable by its name alone, as in 1d20+dex",
            ),
            (
                "2d6«x2»",
                "`x` is not an operator; this roll works in foundry, where `x2` explodes dice that show 2",
                "to multiply, write `*`; or write 2d6e2 for what foundry means",
            ),
            ("2«(»1d6)", "an operator is missing before `(`", "to multiply, write `*`"),
            ("2«w6»", "`w6` cannot follow a number", "write 2d6"),
            (
                "1«,»000",
                "`,` has no meaning here",
                "write numbers like 1000 or 1.5, and add rolls with +",
            ),
            ("1.2«.3»", "a number has one decimal point at most", ""),
            (
                "«[fire]»1d6",
                "a roll cannot start with `[fire]`; this roll works in roll20, where it means \"Roll 1 six-sided die (fire)\"",
                "a label goes after its term, as in 1d6 [fire]",
            ),
            (
                "1d20 «stealth»",
                "an operator is missing before `stealth`",
                "put `#` before a comment, or switch comments on",
            ),
            ("(roll «3» 6)", "an operator is missing before `3`", "this looks like Scheme"),
        ],
    );
}

#[test]
fn places_are_in_the_text_as_pasted() {
    refuses(
        engine(D20, false),
        Syntax,
        &[
            ("１ｄ２０\u{a0}«−»", "a number or dice must follow `-`", ""),
            ("2 × \u{200b}1d6 «🎲»", "`🎲` has no meaning here", ""),
            ("1d6 [é] + «）»", "a number or dice must follow `+`, not `)`", ""),
        ],
    );
}

#[test]
fn rolls_that_cannot_be_made() {
    refuses(
        engine(D20, false),
        Value,
        &[
            ("2 + «1d0»", "a die needs at least one side", ""),
            ("«(-1)d6»", "cannot roll -1 dice", ""),
            ("«1.5d6»", "the number of dice must be a whole number, not 1.5", ""),
            ("«1d6.5»", "the number of sides must be a whole number, not 6.5", ""),
            ("«1/0»", "division by zero", ""),
            ("«1d6rr<7»", "this reroll can never end", ""),
            ("«1d1e»", "this explosion can never end", ""),
        ],
    );
    refuses(
        engine(D20, false),
        Unbound,
        &[
            ("1d20+«dex»", "`dex` is not defined", ""),
            ("1+«smite(2)»", "`smite` is not defined", ""),
        ],
    );
}

#[test]
fn pcgen() {
    refuses(
        engine(Pcgen, false),
        Syntax,
        &[
            (
                "4d6 «/» 3",
                "this `/` could keep dice or divide; this roll works in d20, roll20 or foundry, where `/` divides by 3",
                "to keep the highest, write 4d6/3; to divide, write (4d6)/3; or write floor((4d6) / 3) for what d20 means",
            ),
            (
                "2d6«/»x",
                "this `/` could keep dice or divide",
                "to keep the highest, write 2d6/N; to divide, write (2d6)/x",
            ),
            (
                "4d6«kh3»",
                "`kh3` is not a modifier that pcgen takes here; this roll works in d20, roll20 or foundry, where `kh3` keeps the highest 3",
                "in pcgen, write 4d6/3",
            ),
            (
                "4d6«m»",
                "`m` needs a number right after it; this roll works in roll20, where `m` marks equal dice",
                "for example, m2",
            ),
            ("1d6t2«+»1", "nothing may follow `t` or `T`, which bound the whole total", ""),
            ("(1d6«t»2)", "`t` belongs at the very end of the roll", ""),
            ("roll(«\"»1d6", "this `\"` is never closed", ""),
            ("roll(\"1d6«'»)", "this quote does not match the one that opens the string", ""),
        ],
    );
    refuses(
        engine(Pcgen, false),
        Value,
        &[
            (
                "1d6«/2»",
                "cannot keep 2 dice out of 1",
                "in pcgen, `/` after dice keeps the highest; to divide, write (1d6)/2",
            ),
            ("4d6|«5»", "cannot keep die number 5 out of 4", ""),
            ("4d6|«0»", "places count from 1, lowest die first", ""),
        ],
    );
}

#[test]
fn isometry() {
    refuses(
        engine(Isometry, false),
        Syntax,
        &[
            (
                "1d6« »+",
                "INVALID_DICE: invalid character ' ' at position 3",
                "spaces are not allowed",
            ),
            (
                "1«.»5.",
                "INVALID_DICE: invalid character '.' at position 1",
                "dice fields hold whole numbers; scale up, as in 50 for half pitch",
            ),
            (
                "«$»1d6",
                "INVALID_DICE: invalid character '$' at position 0",
                "only campaigns written to Isometry's later manual have markers in dice fields",
            ),
            ("1d6«+»", "a number or dice must follow `+`", ""),
            ("4d6«>»", "`>` needs a number right after it", "for example, >2"),
            (
                "5«>»3",
                "in isometry, `>` does not compare numbers; this roll works in d20 or pcgen, where `>` gives 1 if that is more than 3 (or else 0)",
                "",
            ),
            (
                "4d6>3«>»2",
                "`>` is not a modifier that isometry takes here; this roll works in d20 or pcgen, where `>` gives 1 if that is more than 2 (or else 0)",
                "dice take one of >3 (keep highest) and <3 (keep lowest)",
            ),
        ],
    );
}

#[test]
fn roll20() {
    refuses(
        engine(Roll20, false),
        Syntax,
        &[
            (
                "1d6«e»",
                "`e` is not a modifier that roll20 takes here; this roll works in d20, where `e` explodes dice that show their top face",
                "in roll20, write 1d6!",
            ),
            ("1d6!!«!»", "dice can explode in only one way", "choose one of !, !! and !p"),
            (
                "3d6«f1»",
                "failures are counted only along with successes",
                "put a target first, as in 3d6>5f1",
            ),
            (
                "1d20+5«>»10",
                "in roll20, `>` does not compare numbers; this roll works in d20 or pcgen, where `>` gives 1 if that is more than 10 (or else 0)",
                "to count successes, write 3d6>4 or {1d20+5}>10, without spaces; or write {1d20+5}>11 for what d20 or pcgen means",
            ),
            ("«[[»1d6", "this `[[` is never closed", ""),
            ("«@{»dex", "this `@{` is never closed", ""),
            ("«@{}»", "this variable has no name", ""),
            (
                "«&{»template:default}",
                "a template belongs in a message, and not in a roll",
                "this looks like a whole message, and not one roll",
            ),
        ],
    );
}

#[test]
fn roll20_macros_and_tables_need_their_variables() {
    let table =
        "load a file that has it, or give a variable its items, such as Sword|Shield|Gold,3";
    let rows = [
        (
            "«#attack»",
            "`#attack` is not defined",
            "macros and abilities are variables that hold their text",
        ),
        ("«1t[loot]»", "there is no table `loot`", table),
    ];
    refuses(engine(Roll20, false), Unbound, &rows);
}

#[test]
fn a_hint_says_how_each_other_dialect_would_read_the_roll() {
    let error = lambdice::roll("1d100cs<=25").unwrap_err();
    let readings = "in roll20, where `cs<=25` marks dice of 25 or less as crits, and in foundry, where `cs<=25` counts dice of 25 or less";
    assert!(error.message().ends_with(readings), "{error}");
    assert_eq!(error.hint(), Some("in d20, write 1d100<=25 for what foundry means"));
    assert_eq!(error.remedies(), ["roll20", "foundry"].map(lambdice::Remedy::Dialect));
}

#[test]
fn scheme() {
    refuses(
        engine(Scheme, false),
        Syntax,
        &[
            ("«(»roll 3", "this `(` is never closed", ""),
            ("(roll 3 6)«)»", "this `)` closes nothing", ""),
            ("«(if)»", "expected (if test then else)", ""),
            (
                "«(roll \"3d\")»",
                "in the roll \"3d\": `d` needs the number of sides right after it",
                SIDES,
            ),
        ],
    );
    refuses(
        engine(Scheme, false),
        Unbound,
        &[
            ("«(rol 3 6)»", "`rol` is not defined", "the nearest name that is defined is `roll`"),
            (
                "«4d6kh3»",
                "`4d6kh3` is not defined; this roll works in d20, roll20 or foundry, where `kh3` keeps the highest 3",
                "",
            ),
        ],
    );
}

#[test]
fn words_after_a_roll_are_kept_as_its_comment() {
    for (text, comment) in [
        ("2d20kh keep going", "keep going"),
        ("2d20kh 2nd attack", "2nd attack"),
        ("2d20kh [hit] death save", "death save"),
        ("2d20kh *sneaks away*", "*sneaks away*"),
        ("2d20kh (with help)", "(with help)"),
        ("2d20kh # kh3", "kh3"),
    ] {
        let mut engine = engine(D20, true);
        engine.set_faces([4, 11]);
        let outcome = engine.roll(text).unwrap();
        assert_eq!(
            (outcome.total().as_i64(), outcome.comment()),
            (Some(11), Some(comment)),
            "{text}"
        );
    }
}

#[test]
fn nothing_after_a_roll_is_ignored() {
    for (dialect, comments) in [D20, Pcgen, Isometry, Roll20]
        .into_iter()
        .flat_map(|dialect| [(dialect, false), (dialect, true)])
    {
        for (gap, c) in ["", " "].into_iter().flat_map(|gap| ('!'..='~').map(move |c| (gap, c))) {
            let text = format!("2d6{gap}{c}7");
            if let Ok(outcome) = engine(dialect, comments).roll(&text) {
                let line = outcome.to_string().to_lowercase();
                let expression = line.split(" = ").next().unwrap_or_default();
                let shown =
                    [expression, outcome.comment().unwrap_or_default()].concat().to_lowercase();
                assert!(
                    shown.contains('7')
                        && ("#\\".contains(c) || shown.contains(c.to_ascii_lowercase())),
                    "{dialect} {text}: {line}"
                );
            }
        }
    }
}

#[test]
fn an_error_displays_on_one_line_without_control_characters() {
    let error = lambdice::roll("[\x1b[2J\r]1d6e").unwrap_err();
    assert_eq!(
        error.to_string(),
        r"a roll cannot start with `[\u{1b}[2J\r]` (a label goes after its term, as in 1d6 [fire])"
    );
}

#[test]
fn what_could_be_read_in_two_ways_or_not_wholly_is_refused() {
    let sealed =
        "these dice are grouped or counted already, so the outer group cannot keep or drop them";
    let commas = "separate rolls with commas to choose among their totals";
    let minus = "this `-1` could be a face or a subtraction";
    let rows = [
        (
            "{«{2d6}»}k1",
            "these dice are grouped or counted already, so the outer group cannot keep or drop them; this roll works in foundry, where `k1` keeps the highest",
            "separate rolls with commas to choose among their totals; or write 2d6 for what foundry means",
        ),
        (
            "{«{4d6}k3»+1d8}k1",
            "these dice are grouped or counted already, so the outer group cannot keep or drop them; this roll works in foundry, where `k3` keeps the highest 3 and `k1` keeps the highest",
            "separate rolls with commas to choose among their totals; or write 4d6+1d8 for what foundry means",
        ),
        ("{«3d6>3»}d1", sealed, commas),
        ("4dF«r-1»", minus, "for the face, write r=-1; to subtract, write r - 1"),
        ("3d6 «!»k2", "`!` has no meaning here", ROLL20_TAKES),
    ];
    refuses(engine(Roll20, true), Syntax, &rows);
    let rows = [("4dF«e-1»", minus, "for the face, write e<0; to subtract, write e - 1")];
    refuses(engine(D20, false), Syntax, &rows);
    let slash = "this `/` could keep dice or divide; this roll works in d20, roll20 or foundry, where `/` divides";
    let rows = [
        (
            "4d6«÷»3",
            &*format!("{slash} by 3"),
            "to keep the highest, write 4d6/3; to divide, write (4d6)/3; or write floor((4d6)/3) for what d20 means",
        ),
        (
            "4d6«/»-2",
            &format!("{slash} by -2"),
            "to keep the highest, write 4d6/N; to divide, write (4d6)/-2; or write ceil((4d6)/-2) for what d20 means",
        ),
    ];
    refuses(engine(Pcgen, false), Syntax, &rows);
    let rows = [(
        "«2d[0.5,1]»",
        "cannot total faces that are not whole numbers, such as 0.5",
        "(faces pool) lists them, and (count 'symbol pool) counts one",
    )];
    refuses(engine(Pcgen, false), Value, &rows);
}

#[test]
fn a_misused_macro_shows_its_forms_and_blames_no_dialect() {
    let mut engine = engine(D20, false);
    engine.eval("(define-syntax best (syntax-rules () ((_ a b) (max a b))))").unwrap();
    let row = ("«best(1d6)»", "this does not match any form of `best`", "write (best a b)");
    refuses(engine, Syntax, &[row]);
}

#[test]
fn only_fate_dice_have_a_face_to_mistake_for_a_subtraction() {
    for text in ["?{Handful|1}d6!-1", "(1dF*0+1)d6!-1", "1d[[1dF*0+6]]!-1", "4dF+1d6!-1", "4dFr-10"]
    {
        assert!(engine(Roll20, false).roll(text).is_ok(), "{text}");
    }
}

#[test]
fn arithmetic_checks_its_operands_once_it_has_them_all() {
    for operator in ["+", "-", "*", "min", "max"] {
        let escapes = format!("(call/cc (lambda (k) ({operator} 'a 1 2 (k 5))))");
        assert_eq!(Engine::new().eval(&escapes).unwrap().as_i64(), Some(5), "{operator}");
        let error = Engine::new().eval(&format!("({operator} 1 'a 2 3)")).unwrap_err();
        assert_eq!(error.message(), "expected a number, got a");
    }
}

#[test]
fn no_hint_changes_what_a_roll_means() {
    for (text, unwanted) in [("5B6>=4", "5d6"), ("6d10 t7", "space;"), ("1d20+5 adv", "comment")] {
        let error = Engine::new().roll(text).unwrap_err();
        assert!(
            !error.hint().unwrap().contains(unwanted) && error.remedies().is_empty(),
            "{text}: {error:?}"
        );
    }
    assert_eq!(engine(D20, true).compile("1d20+5 adv").unwrap().warnings().len(), 1);
    let mut engine = Engine::new();
    engine.load_game("shadowrun").unwrap();
    assert_eq!(
        engine.roll("glitch(6d6)").unwrap_err().hint(),
        Some("dice text can use hits, shadowrun")
    );
}
