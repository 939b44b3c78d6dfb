//! Rolls that are left unread: in variables, in lists and through calls.

use lambdice::{Dialect, Error, ErrorKind, Odds, OddsOptions};

use crate::common::{Generator, engine};
use crate::replay::{assert_odds_match, chances};

#[test]
fn odds_equal_trying_every_run_of_scripts_with_lists() {
    let (mut generator, mut exact) = (Generator::new(5, (3, 3)), 0);
    for round in 0..300 {
        let text = generator.script_with_lists(2 + round % 3);
        // Under stress, even these small pools and lists are left unread and summarised.
        for is_stressed in [false, true] {
            let mut engine = engine(Dialect::Scheme, 0);
            let Ok(roll) = engine.compile(&text) else { continue };
            engine.set_gc_stress(is_stressed);
            exact += usize::from(assert_odds_match(&mut engine, &roll, 1000));
        }
    }
    assert!(exact > 400, "only {exact} scripts were compared exactly");
}

/// Within a twentieth of the default budget.
fn attempt(dialect: Dialect, text: &str) -> Result<Odds, Error> {
    engine(dialect, 0).odds(text, &OddsOptions::default().with_steps(5_000_000))
}

pub fn solve(dialect: Dialect, text: &str) -> Odds {
    attempt(dialect, text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

pub const HELPERS: &str = "
    (define (d sides) (total (roll 1 sides)))
    (define (times n thunk) (map (lambda (i) (thunk)) (iota n)))
    (define (sum items) (if (null? items) 0 (+ (car items) (sum (cdr items)))))";

#[test]
fn a_wording_has_the_odds_of_the_dice_text_that_it_means() {
    for (text, wordings) in [
        (
            "12d20",
            &[
                "(fold + 0 (times 12 (lambda () (d 20))))",
                "(let ((all (map d (make-list 12 20)))) (total all))",
                "(sum (times 12 (lambda () (d 20))))",
                "(apply + (faces (roll 12 20)))",
                "(let ((v (make-vector 12))) (do ((i 0 (+ i 1))) ((= i 12)) (vector-set! v i (d 20))) (sum (vector->list v)))",
            ][..],
        ),
        (
            "15d12kh4",
            &[
                "(apply + (take (sort (faces (roll 15 12)) >) 4))",
                "(apply + (take (reverse (faces (roll 15 12))) 4))",
                "(apply + (take (sort (times 15 (lambda () (d 12))) >) 4))",
                "(total (keep-top 4 (append (faces (roll 7 12)) (faces (roll 8 12)))))",
                "(apply + (list-tail (faces (roll 15 12)) 11))",
                "(sum (cdr (list-tail (faces (roll 15 12)) 10)))",
            ],
        ),
        (
            "14d2-14",
            &[
                "(length (filter even? (faces (roll 14 10))))",
                "(count (lambda (n) (> n 10)) (times 14 (lambda () (d 20))))",
                "(sum (map (lambda (n) (if (> n 3) 1 0)) (faces (roll 14 6))))",
            ],
        ),
        ("60d20", &["(let ((a (total (roll 30 20))) (b (total (roll 30 20)))) (+ a b))"]),
        (
            "20d2-20",
            &[
                "(length (filter (lambda (side) (eq? side 'heads))
                                 (times 20 (lambda () (list-ref '(heads tails) (- (d 2) 1))))))",
                "(length (let flip ((n 20)) (cond ((= n 0) '()) ((= (d 2) 1) (cons n (flip (- n 1)))) (else (flip (- n 1))))))",
            ],
        ),
        (
            "12d12kh2",
            &[
                "(let ((v (sort (list->vector (times 12 (lambda () (d 12)))) >))) (+ (vector-ref v 0) (vector-ref v 1)))",
            ],
        ),
        (
            "30d100kh1",
            &["(apply max (faces (roll 30 100)))", "(reduce max 0 (map d (make-list 30 100)))"],
        ),
        (
            "6d2-6",
            &["(let ((a (d 20)) (b (d 20)) (c (d 20)) (e (d 20)) (f (d 20)) (g (d 20)))
                 (define (passes n) (if (> n 10) 1 0))
                 (+ (passes a) (passes b) (passes c) (passes e) (passes f) (passes g)))"],
        ),
    ] {
        let wanted = chances(&solve(Dialect::D20, text));
        for wording in wordings {
            let odds = solve(Dialect::Scheme, &format!("{HELPERS} {wording}"));
            assert_eq!(chances(&odds), wanted, "{wording}");
        }
    }
}

#[test]
fn two_wordings_of_one_question_agree() {
    for (natural, restated) in [
        (
            "(let ((dice (times 12 (lambda () (d 10))))) (- (count (at-least 7) dice) (count 1 dice)))",
            "(successes (at-least 7) 1 (roll 12 10))",
        ),
        (
            "(length (filter (lambda (n) (> n 2)) (map (lambda (n) (if (= n 1) (d 6) n)) (faces (roll 20 6)))))",
            "(count (above 2) (reroll-once 1 (roll 20 6)))",
        ),
        (
            "(let ((pool (roll 12 10))) (apply max (map (lambda (face) (count face pool)) (iota 10 1))))",
            "(fold-faces (lambda (face n most) (max n most)) 0 (roll 12 10))",
        ),
        (
            "(apply max (fold (lambda (n runs) (cons (if (> n 2) (+ (car runs) 1) 0) runs)) '(0) (times 24 (lambda () (d 6)))))",
            "(let next ((n 24) (run 0) (most 0))
               (if (= n 0) most (let ((run (if (> (d 6) 2) (+ run 1) 0))) (next (- n 1) run (max run most)))))",
        ),
        (
            "(define (path square) (let ((next (+ square (d 6)))) (if (> next 40) '() (cons next (path next)))))
             (sum (map (lambda (square) (if (odd? square) 1 0)) (path 0)))",
            "(let walk ((square 0) (odd 0))
               (let ((next (+ square (d 6)))) (if (> next 40) odd (walk next (if (odd? next) (+ odd 1) odd)))))",
        ),
        (
            "(define (hits dice) (count (lambda (n) (> n 6)) dice))
             (let ((all (times 8 (lambda () (faces (roll 6 10))))))
               (if (any (lambda (dice) (= (hits dice) 0)) all) 0 (apply + (map hits all))))",
            "(let next ((n 8) (sum 0))
               (if (= n 0) sum (let ((hits (count (above 6) (roll 6 10)))) (if (= hits 0) 0 (next (- n 1) (+ sum hits))))))",
        ),
        (
            "(let ((a (d 20)) (b (+ (d 20) 3)) (c (d 12)) (x (d 20)) (y (+ (d 20) 1)) (z (d 20)) (w (d 8)))
               (define (first? own) (if (or (< own x) (< own y) (< own z) (< own w)) 0 1))
               (+ (first? a) (first? b) (first? c)))",
            "(let ((most (max (d 20) (+ (d 20) 1) (d 20) (d 8))))
               (count (at-least most) (list (d 20) (+ (d 20) 3) (d 12))))",
        ),
        (
            "(let ((foes (times 6 (lambda () (d 20)))))
               (count (lambda (own) (every (lambda (foe) (> own foe)) foes)) (map d '(20 20 12 30))))",
            "(let ((most (total (keep-top 1 (roll 6 20))))) (count (above most) (map d '(20 20 12 30))))",
        ),
        (
            "(define (tally ok? dice)
               (cond ((null? dice) 0) ((ok? (car dice)) (+ 1 (tally ok? (cdr dice)))) (else (tally ok? (cdr dice)))))
             (let ((dice (times 24 (lambda () (d 6)))))
               (list (tally (lambda (n) (> n 4)) dice) (tally (lambda (n) (= n 1)) dice)))",
            "(let ((pool (roll 24 6))) (list (count (above 4) pool) (count 1 pool)))",
        ),
        (
            "(let ((damage (make-vector 13 0)))
               (do ((i 0 (+ i 1))) ((= i 14) (+ (vector-ref damage 2) (vector-ref damage 7)))
                 (let ((at (total (roll 2 6)))) (vector-set! damage at (+ 5 (vector-ref damage at))))))",
            "(* 5 (count (at-most 7) (roll 14 36)))",
        ),
        (
            "(let ((damage (map (lambda (at) (cons at 0)) (iota 11 2))))
               (do ((i 0 (+ i 1))) ((= i 14) (cdr (assv 7 damage)))
                 (let ((box (assv (total (roll 2 6)) damage))) (set-cdr! box (+ 5 (cdr box))))))",
            "(* 5 (count 1 (roll 14 6)))",
        ),
        (
            "(apply map + (times 16 (lambda () (list-ref '((1 0) (0 1) (0 0)) (- (d 3) 1)))))",
            "(let ((pool (roll 16 3))) (list (count 1 pool) (count 2 pool)))",
        ),
        (
            "(let ((dice (faces (roll 7 10))))
               (apply max (map (lambda (face) (apply + (filter (lambda (n) (= n face)) dice))) (delete-duplicates dice))))",
            "(fold-faces (lambda (face n most) (max (* face n) most)) 0 (roll 7 10))",
        ),
        (
            "(define (without x xs) (cond ((null? xs) '()) ((= x (car xs)) (cdr xs)) (else (cons (car xs) (without x (cdr xs))))))
             (sum (fold without (faces (roll 7 6)) (faces (roll 7 6))))",
            "(total (cancel (roll 7 6) (roll 7 6)))",
        ),
    ] {
        let [natural, restated] =
            [natural, restated].map(|own| solve(Dialect::Scheme, &format!("{HELPERS} {own}")));
        assert_eq!(chances(&natural), chances(&restated));
    }
}

pub fn assert_equals_every_run(dialect: Dialect, text: &str) {
    for is_stressed in [false, true] {
        let mut engine = engine(dialect, 0);
        let roll = engine.compile(text).unwrap();
        engine.set_gc_stress(is_stressed);
        assert!(assert_odds_match(&mut engine, &roll, 5000), "{text}");
    }
}

#[test]
fn a_test_may_read_the_pool_of_the_list_that_it_filters() {
    let script = "(let* ((all (faces (roll 4 4))) (low (take all 3)))
                    (filter (lambda (n) (> (length (memv n all)) 2)) low))";
    assert_equals_every_run(Dialect::Scheme, script);
}

#[test]
fn the_dice_at_one_end_explode_as_they_do_when_rolled() {
    for text in ["3d3eh1", "3d3el2", "1d3eh2", "3d4ro1eh1"] {
        assert_equals_every_run(Dialect::D20, text);
    }
}

#[test]
fn explosions_on_most_faces_are_summed_however_long() {
    for text in ["2d3!>2", "2d3!!>2", "2d4!p>2", "2d4!<3>3", "2d4r1!>3", "2d4!>2>4f1"] {
        let mut engine = engine(Dialect::Roll20, 0);
        let roll = engine.compile(text).unwrap();
        assert_odds_match(&mut engine, &roll, 5000);
    }
    // Each die comes to as many rolls as one in so many stops it, and each of those has the die's mean.
    for (text, mean) in [
        ("20d20!>5", 20.0 * 5.0 * 10.5),
        ("20d20!!>2", 20.0 * 20.0 * 10.5),
        ("20d10!p>2", 20.0 * (10.0 * 5.5 - 9.0)),
        ("20d20!>2>15f1", 20.0 * 20.0 * 0.25),
    ] {
        let odds = engine(Dialect::Roll20, 0).odds(text, &OddsOptions::default()).unwrap();
        assert!((odds.mean().unwrap() - mean).abs() < 1e-6, "{text}");
        assert!(odds.unresolved() < 1e-12, "{text}");
    }
    let short = chances(&solve(Dialect::Roll20, "1d4!>3"));
    assert_eq!([&short["2"], &short["5"]].map(ToString::to_string), ["1/4", "1/8"]);
}

#[test]
fn a_test_is_not_merged_if_one_way_does_more_than_give_a_number() {
    for way in ["(begin (set! seen (+ seen 1)) 1)", "(quotient 1 (- x 2))", "(d 2)", "0.5", "'high"]
    {
        let script = format!(
            "{HELPERS} (let ((a (d 3)) (b (d 3)) (c (d 2)) (seen 0))
               (define (judge x) (if (and (>= x a) (> x c)) {way} 0))
               (let* ((first (judge b)) (second (judge 3))) (list first second seen a)))"
        );
        assert_equals_every_run(Dialect::Scheme, &script);
    }
}

#[test]
fn the_rest_of_a_list_is_always_the_same_pairs() {
    let script = "(let ((all (faces (roll 9 8)))) (eq? (cdr all) (list-tail all 1)))";
    let is_true = |own: &lambdice::Value| own.as_bool() == Some(true);
    assert_eq!(solve(Dialect::Scheme, script).chance(is_true).to_f64(), 1.0);
}

#[test]
fn recursion_that_only_adds_is_solved_like_its_loop() {
    let hit = "(if (> (d 20) 12) (- hp (d 3)) hp)";
    let mean =
        |script: String| solve(Dialect::Scheme, &format!("{HELPERS} {script}")).mean().unwrap();
    let looped = mean(format!("(let turn ((hp 20) (n 0)) (if (<= hp 0) n (turn {hit} (+ n 1))))"));
    for sum in ["(+ 1 (turns #))", "(+ (turns #) 1)"] {
        let script =
            format!("(define (turns hp) (if (<= hp 0) 0 {})) (turns 20)", sum.replace('#', hit));
        assert!((mean(script) - looped).abs() < 1e-9, "{sum}");
    }
    let rare = "(define (tries) (if (= (d 40) 1) 1 (+ 1 (tries)))) (tries)";
    assert!((mean(rare.into()) - 40.0).abs() < 1e-6);
    let race =
        "(define (turns left) (if (<= left 0) 0 (+ 1 (turns (- left (d 6) (d 6)))))) (turns 40)";
    assert_eq!(solve(Dialect::Scheme, &format!("{HELPERS} {race}")).unresolved(), 0.0);
    // Floats are added in the order written.
    let floats = "(define (f) (if (= (d 2) 1) 0.1 (+ 1 (f)))) (f)";
    let odds = solve(Dialect::Scheme, &format!("{HELPERS} {floats}"));
    let written = (0..30).scan(0.1, |sum, _| Some(std::mem::replace(sum, 1.0 + *sum)));
    assert!(written.eq(odds.outcomes().take(30).map(|(value, _)| value.as_f64().unwrap())));
}

#[test]
fn an_error_is_raised_even_if_its_value_is_never_used() {
    let odds = solve(Dialect::Scheme, "(let ((unused (quotient 6 (- (total (roll 1 6)) 1)))) 0)");
    assert_eq!(odds.errors().map(|(_, chance)| chance.to_string()).collect::<Vec<_>>(), ["1/6"]);
}

#[test]
fn lists_that_share_their_pairs_still_do() {
    let script = "(let* ((own (faces (roll 8 6))) (both (append (faces (roll 8 6)) own)))
                    (set-car! own 100)
                    (> (apply max both) 6))";
    assert_eq!(
        solve(Dialect::Scheme, script).chance(|own| own.as_bool() == Some(true)).to_f64(),
        1.0
    );
}

#[test]
fn each_modifier_is_solved_on_twenty_dice() {
    for (dialect, modifiers) in [
        (Dialect::D20, "kh5 pl3 k>3 rr1 ro<3 rol3 ra6 rah1 e6 e>2 eh1 el2 mi2 ma5"),
        (Dialect::Roll20, "! !! !!>5 !p !p>5 r<2 ro k5 dh3 >5 >5f1 cs>5 sd m mt mt3>4"),
        (
            Dialect::Foundry,
            "r1 rr<3 x xo x2>=5 r3<4 r2=1 r3>4 rr3<3 k5 dh3 min2 cs>4 cf even df<=2 cs>3df sf<3 ms10",
        ),
        (Dialect::Pcgen, r"/3 \3 |3,9,15 |3,3,15 m2 M5 t50 T90"),
    ] {
        for text in modifiers.split(' ').map(|modifier| format!("20d10{modifier}")) {
            let odds = engine(dialect, 0).odds(&text, &OddsOptions::default());
            assert!(odds.is_ok_and(|odds| odds.mean().is_some()), "{text}");
        }
    }
    // Each die is a success with chance 2/5, and each of up to three others then has that chance again.
    let misses = |n: i32| 0.6_f64.powi(n) * 0.4_f64.powi(12 - n);
    let rerolled = 3.0 - 3.0 * misses(0) - 2.0 * 12.0 * misses(1) - 66.0 * misses(2);
    let mean = solve(Dialect::Foundry, "12d10r3<7cs>=7").mean().unwrap();
    assert!((mean - 0.4 * (12.0 + rerolled)).abs() < 1e-12, "{mean}");
}

#[test]
fn a_predicate_that_keeps_count_is_asked_about_each_die_to_reroll() {
    let script = "(define asked 0)
                  (reroll-each 9 (lambda (face) (set! asked (+ asked 1)) #f) (roll 4 2))
                  asked";
    assert_eq!(solve(Dialect::Scheme, script).mean(), Some(4.0));
}

#[test]
fn a_refusal_says_what_the_program_does() {
    let hint = |script: &str| {
        let error = attempt(Dialect::Scheme, &format!("{HELPERS} {script}")).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
        error.hint().unwrap_or_default().to_owned()
    };
    assert!(hint("(faces (roll 30 100))").contains("has to be listed"));
    assert!(hint("(length (undealt (deal 13 (iota 52))))").contains("`undealt`"));
    let in_order =
        hint("(fold (lambda (n code) (+ (* 20 code) n)) 0 (times 8 (lambda () (d 20))))");
    assert!(!in_order.contains("pool"), "{in_order}");
    let one_by_one = hint(
        "(let next ((deck (iota 12)) (code 0))
           (if (null? deck) code
               (let* ((hand (deal 1 deck)) (card (car (faces hand))))
                 (next (undealt hand) (+ (* 12 code) card)))))",
    );
    assert!(one_by_one.contains("different states"), "{one_by_one}");
    let by_hand = hint(
        "(let next ((deck (iota 12)) (code 0))
           (if (null? deck) code
               (let* ((i (- (d (length deck)) 1)) (card (list-ref deck i)))
                 (next (append (take deck i) (list-tail deck (+ i 1))) (+ (* 12 code) card)))))",
    );
    assert!(by_hand.contains("kinds of card") && !by_hand.contains("running"), "{by_hand}");
}

#[test]
fn chances_can_be_conditioned_and_correlated() {
    let both = "(define both (odds (let ((a (roll \"1d6\"))) (fields (a a) (sum (+ a (roll \"1d6\"))) (low (< a 4))))))";
    let value = |text: &str| engine(Dialect::Scheme, 0).total(&format!("{both} {text}"));
    let number = |text: &str| value(text).unwrap().as_f64().unwrap();
    assert!((number("(correlation 'a 'sum both)") - 0.5_f64.sqrt()).abs() < 1e-12);
    assert_eq!(number("(correlation 'a (lambda (x) (- (field 'a x))) both)"), -1.0);
    assert_eq!(
        number("(chance (lambda (x) (> (field 'sum x) 8)) both (lambda (x) (field 'low x)))"),
        1.0 / 18.0
    );
    assert_eq!(number("(chance 12 (odds (roll 2 6)) (at-least 10))"), 1.0 / 6.0);
    assert!(value("(chance 12 (odds (roll 2 6)) 13)").unwrap_err().message().contains("condition"));
    assert!(
        value("(correlation 'a (lambda (x) 1) both)").unwrap_err().message().contains("varies")
    );
}
