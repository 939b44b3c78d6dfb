//! Decks that a script draws from or shuffles by itself, and what a deal leaves.

use lambdice::Dialect;

use crate::replay::chances;
use crate::unread::{HELPERS, assert_equals_every_run, solve};

const DECKS: &str = "
    (define (remove-at i items) (if (= i 0) (cdr items) (cons (car items) (remove-at (- i 1) (cdr items)))))
    (define (draw n deck)
      (if (= n 0) '()
          (let ((i (- (d (length deck)) 1))) (cons (list-ref deck i) (draw (- n 1) (remove-at i deck))))))
    (define (shuffled items)
      (let ((v (list->vector items)))
        (do ((i (- (vector-length v) 1) (- i 1))) ((= i 0) v)
          (let* ((j (- (d (+ i 1)) 1)) (last (vector-ref v i)))
            (vector-set! v i (vector-ref v j))
            (vector-set! v j last)))))
    (define ranks (append-map (lambda (suit) (iota 13 2)) '(c d h s)))";

fn script(text: &str) -> String {
    format!("{HELPERS} {DECKS} {text}")
}

#[test]
fn a_deck_by_hand_has_the_odds_of_a_deal() {
    let until_an_ace = "(let next ((n 0)) (if (or (= n 9) (<= (d (- 52 n)) 4)) n (next (+ n 1))))";
    for (dealt, wordings) in [
        (
            "(total (deal 7 ranks))",
            &[
                "(apply + (draw 7 ranks))",
                "(apply + (take (draw 52 ranks) 7))",
                "(let next ((deck ranks) (hand '()))
                   (if (= (length hand) 7) (apply + hand)
                       (let ((i (- (d (length deck)) 1))) (next (remove-at i deck) (cons (list-ref deck i) hand)))))",
                "(apply + (vector->list (shuffled ranks) 0 7))",
                "(apply + (map (lambda (card) (+ 2 (modulo card 13))) (vector->list (shuffled (iota 52)) 45)))",
                "(define cards (append-map (lambda (suit) (map (lambda (rank) (cons rank suit)) (iota 13 2))) '(c d h s)))
                 (apply + (map car (draw 7 cards)))",
                "(define left ranks)
                 (define (draw!)
                   (let* ((i (- (d (length left)) 1)) (card (list-ref left i))) (set! left (remove-at i left)) card))
                 (apply + (times 7 draw!))",
            ][..],
        ),
        (
            "(apply max 1 (sets (deal 5 ranks)))",
            &["(let ((hand (draw 5 ranks))) (apply max (map (lambda (rank) (count rank hand)) (iota 13 2))))"],
        ),
        (
            "(let ((hand (deal 5 ranks))) (- (total (keep-top 1 hand)) (total (keep-bottom 1 hand))))",
            &[
                "(let ((hand (sort (map (lambda (card) (modulo card 13)) (faces (deal 5 (iota 52)))) <)))
                   (- (last hand) (car hand)))",
            ],
        ),
        (
            "(let next ((bag '(1 1 1 1 1 1 1 1 1 2 2 2 2 2 2 2 2 3 3 3)) (threes 0) (sum 0))
               (if (or (= threes 2) (> sum 18)) sum
                   (let* ((hand (deal 1 bag)) (chip (total hand)))
                     (next (undealt hand) (+ threes (count 3 hand)) (+ sum chip)))))",
            &["(let next ((bag '(1 1 1 1 1 1 1 1 1 2 2 2 2 2 2 2 2 3 3 3)) (pot '()))
                 (if (or (= (length (filter (lambda (chip) (= chip 3)) pot)) 2) (> (apply + pot) 18)) (apply + pot)
                     (let ((i (- (d (length bag)) 1))) (next (remove-at i bag) (cons (list-ref bag i) pot)))))"],
        ),
        (
            "(let ((n (count 1 (deal 4 (append (make-list 8 1) (make-list 12 0))))))
               (if (< n 2) (count 1 (deal 3 (append (make-list 8 1) (make-list 12 0)))) n))",
            &["(let* ((deck (vector->list (shuffled (append (make-list 8 1) (make-list 12 0))))) (n (count 1 (take deck 4))))
                 (if (< n 2) (count 1 (vector->list (shuffled deck) 0 3)) n))"],
        ),
        (
            "(= (d 10) 1)",
            &["(let* ((deck (vector->list (shuffled (iota 10)))) (card (list-ref deck (- (d 10) 1)))) (= card (car deck)))"],
        ),
        (
            "(- (d 8) (d 8))",
            &[
                "(let ((a (shuffled (iota 8))) (b (shuffled (iota 8)))) (- (vector-ref a 0) (vector-ref b 0)))",
                "(let* ((a (shuffled (iota 8))) (b (shuffled (vector->list a)))) (- (vector-ref a 0) (vector-ref b 0)))",
            ],
        ),
        (
            until_an_ace,
            &[
                "(define (ace? card) (< card 4))
                 (let next ((n 0) (deck (vector->list (shuffled (iota 52)))))
                   (if (or (= n 9) (ace? (car deck))) n (next (+ n 1) (cdr deck))))",
                "(let ((deck (shuffled (map (lambda (rank) (if (= rank 14) 'ace (modulo rank 3))) ranks))))
                   (let next ((n 0)) (if (or (= n 9) (eq? (vector-ref deck n) 'ace)) n (next (+ n 1)))))",
                "(let next ((n 0) (deck (map (lambda (rank) (if (= rank 14) 3 (modulo rank 3))) ranks)))
                   (let ((hand (deal 1 deck)))
                     (if (or (= n 9) (= (total hand) 3)) n (next (+ n 1) (undealt hand)))))",
            ],
        ),
    ] {
        let wanted = chances(&solve(Dialect::Scheme, &script(dealt)));
        for wording in wordings {
            assert_eq!(chances(&solve(Dialect::Scheme, &script(wording))), wanted, "{wording}");
        }
    }
}

#[test]
fn a_deck_keeps_its_order_where_that_shows() {
    for rest in ["(car left)", "(list-ref left (- (d 2) 1))", "(eq? (cddr left) (cdddr deck))", "i"]
    {
        let text = format!(
            "(define deck '(3 1 2 3 1 2 3 1 2 3 1 2))
             (let* ((i (- (d 12) 1)) (card (list-ref deck i)) (left (remove-at i deck))) (list card {rest}))"
        );
        assert_equals_every_run(Dialect::Scheme, &script(&text));
    }
    for text in [
        "(define deck '(3 1 2 3 1 2 3 1 2 3 1 2))
         (let ((own deck)) (let ((card (list-ref own (- (d 12) 1)))) (if (eq? own deck) card 0)))",
        "(let two ((deck (iota 9)) (n 2))
           (if (= n 0) (car deck)
               (let* ((i (- (d (length deck)) 1)) (card (list-ref deck i))) (two (remove-at i deck) (- n 1)))))",
        "(undealt (deal 1 (undealt (deal 1 '(3 1 2 3 1)))))",
        "(let ((hand (deal 2 '(3 1 2 3 1)))) (mean (odds (+ (d 2) (car (undealt hand))))))",
    ] {
        assert_equals_every_run(Dialect::Scheme, &script(text));
    }
}

#[test]
fn a_shuffle_that_is_not_fair_is_not_taken_for_one() {
    for (last, index) in
        [(2, "(- (d 3) 1)"), (3, "(- (d i) 1)"), (3, "(- (max (d (+ i 1)) (d 2)) 1)")]
    {
        let text = format!(
            "(let ((v (vector 1 2 3 4)))
               (do ((i {last} (- i 1))) ((= i 0) (vector->list v))
                 (let* ((j {index}) (own (vector-ref v i)))
                   (vector-set! v i (vector-ref v j))
                   (vector-set! v j own))))"
        );
        assert_equals_every_run(Dialect::Scheme, &script(&text));
    }
}

#[test]
fn a_card_may_be_any_kind_of_value_and_be_read_twice() {
    for text in [
        "(define-record-type chip (make-chip worth) chip? (worth worth))
         (map (lambda (card) (cond ((number? card) card) ((string? card) 2) ((chip? card) (worth card)) ((pair? card) 4) (else 5)))
              (draw 2 (list 1 \"two\" (make-chip 3) '(4) 'five 6 7 8)))",
        "(let* ((v (shuffled '(1 2 2 3 4))) (sum (apply + (vector->list v 0 3)))) (list sum (vector-ref v 4)))",
        "(let ((v (shuffled '(1 2 2 3)))) (if (= (vector-ref v 1) 2) (vector->list v) (vector-ref v 1)))",
    ] {
        assert_equals_every_run(Dialect::Scheme, &script(text));
    }
}

#[test]
fn cards_that_seemed_alike_are_told_apart_later() {
    for last in ["(car deck)", "(if (< (car deck) 2) 1 0)", "(apply + (take deck 3))"] {
        let text = format!(
            "(let* ((deck (draw 4 (iota 8))) (n (if (odd? (car deck)) 10 0)) (deck (cdr deck))) (+ n {last}))"
        );
        assert_equals_every_run(Dialect::Scheme, &script(&text));
    }
}
