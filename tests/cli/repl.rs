//! The prompt, driven through a pipe.

use crate::command::{assert_has, feed};

/// The last word of each line of output, which is a roll's total or a Scheme value.
#[track_caller]
fn results(args: &[&str], input: &str) -> Vec<String> {
    let ran = feed(args, input);
    assert_eq!(ran.err, "");
    ran.ok().lines().map(|line| line.rsplit(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn a_line_is_dice_or_scheme_by_the_stated_rule() {
    let input = "(1d8+2)*2\n(+ 1 2)\n(- 5 -2)\n(define (high-roll) 9)\n(high-roll)\nhigh_roll()+1\n\
                 set level=2\n(level)d6\n(d4)\n(define my-list 8)\nmy-list\n'sym\n((lambda (x) x) 6)\n(max(1,2)+3)\n";
    assert_eq!(
        results(&["--dice", "5,3,4,1"], input),
        ["14", "3", "7", "9", "10", "7", "1", "8", "sym", "6", "5"]
    );
}

#[test]
fn scheme_runs_over_lines_and_dice_do_not() {
    let input = "(define (f x) ; (\n\n  (string-length \")\n\"))\n(f 1)\n(list #\\( #| ( |#\n)\n";
    assert_eq!(results(&["repl"], input), ["2", "(#\\()"]);
    let ran = feed(&[], "(1d8+2\n2*2\n(car\n");
    assert_eq!(ran.err.matches("error").count(), 2, "{ran:#?}");
    assert!(ran.ok().ends_with("4\n"));
}

#[test]
fn errors_end_only_their_entry_and_quit_ends_all() {
    let ran = feed(&[], "(define x 4)\n(car x)\n1d\ndialect klingon\n(* x x)\nquit\n99\n");
    assert_eq!(ran.err.matches("error: ").count(), 3, "{ran:#?}");
    assert_eq!(ran.ok(), "16\n");
}

#[test]
fn the_dialect_can_be_switched() {
    assert_eq!(results(&[], "2-3\ndialect isometry\n2-3\n(+ 1 1)\n"), ["-1", "0", "2"]);
    assert_eq!(results(&["-d", "scheme"], "(define d6 4)\nd6\n"), ["4"]);
}

#[test]
fn commands_show_scheme_and_odds_and_load_and_seed() {
    assert_has(&feed(&[], "scheme 4d6kh3+2\n").ok(), "(+ (total (keep-top 3 (roll 4 6))) 2)");
    assert_has(&feed(&[], "odds 2d6\n").ok(), "16.67%");
    assert_eq!(results(&["--dice", "1,2,3,8,2"], "load house.scm\nbest_of(2d8)\n"), ["3", "8"]);
    let twice = results(&[], "seed 3\n1d1000000\nseed 3\n1d1000000\n");
    assert_eq!(twice[0], twice[1]);
}

#[test]
fn help_states_the_rule_and_every_example_in_a_guide_rolls() {
    assert_has(&feed(&[], "help\n").ok(), "Dice or Scheme?");
    for dialect in ["d20", "pcgen", "isometry", "roll20"] {
        let guide = feed(&[], format!("help {dialect}\n")).ok();
        assert_has(&guide, &format!("The {dialect} dialect"));
        // Examples are indented, and stand in the first 24 columns.
        let examples = guide.lines().filter(|line| line.starts_with("  ")).flat_map(|line| {
            let mut column = 0;
            line.split("  ").filter(move |piece| {
                let start = column;
                column += piece.len() + 2;
                start < 24 && piece.contains(|c: char| c.is_ascii_digit())
            })
        });
        let file = examples.collect::<Vec<_>>().join("\n");
        let rolled = feed(
            &["roll", "-d", dialect, "--file", "-", "--var", "dex=1", "--var", "level=1"],
            file,
        )
        .ok();
        assert!(rolled.lines().count() >= 7, "{rolled}");
    }
}

#[test]
fn a_query_is_asked_for_each_roll_unless_it_is_set() {
    let ran = feed(
        &["-d", "roll20"],
        "?{Bonus|2}+?{Bonus|2}\n5\n?{Bonus|2}\n\nset Bonus=7\n?{Bonus|2}\n",
    );
    assert_eq!(ran.err, "Bonus [2]:\nBonus [2]:\n");
    assert_eq!(
        ran.ok().lines().map(|line| line.rsplit(' ').next().unwrap()).collect::<Vec<_>>(),
        ["10", "2", "7"]
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_an_evaluation_and_keeps_definitions() {
    use std::io::Write;

    let mut child = crate::command::spawn(&["repl"]);
    let input =
        "(define x 41)\n(begin (display 'looping) (newline) (let loop () (loop)))\n(+ x 1)\n";
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let mut lines = crate::command::lines(&mut child);
    assert_eq!(lines.next().unwrap(), "looping");
    crate::command::interrupt(&child);
    assert_eq!(lines.collect::<Vec<_>>(), ["42"]);
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success());
    assert_has(&String::from_utf8(ended.stderr).unwrap(), "interrupted");
}

#[test]
fn odds_takes_scheme_too() {
    let ran = feed(&[], "odds (total (roll 2 4))\n2d1\n");
    assert_has(&ran.out, "mean 5");
    assert_has(&ran.out, "2d1 (1, 1) = 2");
}

#[test]
fn an_anydice_program_grows_entry_by_entry() {
    let input = "X: 2d1\nfunction: twice N:n {\n result: 2 * N\n}\nset \"explode depth\" to 1\n\
                 output [twice X]\n[explode X] + 1\n#(3d6)\n";
    assert_eq!(results(&["repl", "-d", "anydice"], input), ["4", "5", "3"]);
}

#[test]
fn a_function_may_be_named_like_dice() {
    assert_eq!(results(&["--load", "year-zero", "--dice", "3,5"], "d66()\n"), ["35"]);
}
