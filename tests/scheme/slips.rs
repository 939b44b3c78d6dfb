//! Beginners' slips that are valid Scheme are errors, and sound programs that look like them are not.

use crate::common::errors_in;
use lambdice::Engine;

#[test]
fn a_pool_compared_with_a_number_is_an_error() {
    for script in [
        "(case (roll 1 6) ((1 2 3) 'low) (else 'high))",
        "(let ((six 6)) (eq? six (roll 1 6)))",
        "(equal? (list (roll 1 6)) '(1))",
        "(member (roll 1 6) (list 'a 1.5))",
        "(assoc (group 1 2) '((3 . a)))",
        "(apply eqv? (list (roll 1 (lambda () 1)) 1))",
    ] {
        let error = Engine::new().eval(script).unwrap_err();
        assert!(error.hint().is_some_and(|hint| hint.contains("(total x)")), "{script}: {error}");
    }
}

#[test]
fn a_pool_compared_with_a_face_or_another_pool_is_an_error() {
    for script in [
        "(equal? (roll 1 6) (roll 1 6))",
        "(define (die) (roll 1 6)) (equal? (die) (die))",
        "(let ((a (roll 1 6)) (b (roll 1 6))) (eqv? a b))",
        "(case (roll 1 '(hit miss)) ((hit) 1) (else 0))",
        "(define (coin) (roll 1 '(\"heads\" \"tails\"))) (equal? \"heads\" (coin))",
        "(assq (deal 1 '(a b)) '((a . 1) (b . 2)))",
    ] {
        let error = Engine::new().eval(script).unwrap_err();
        assert!(error.message().contains("(faces x)"), "{script}: {error}");
    }
    for script in [
        "(define (none? x) (eq? x 'none)) (none? (roll 1 6))",
        "(let ((p (if (= 1 1) (roll 1 6) 'none))) (eq? p 'none))",
        "(let* ((a (roll 1 1)) (b (roll 2 1)) (best (if (> (total a) (total b)) a b))) (eq? best a))",
        "(eq? (roll 1 6) #f)",
    ] {
        assert_eq!(Engine::new().eval(script).unwrap().as_bool(), Some(false), "{script}");
    }
}

#[test]
fn a_roll_as_a_test_is_an_error() {
    for script in [
        "(if (roll \"1d20>=11\") 'hit 'miss)",
        "(let ((hit (roll \"1d20+5>=11\"))) (unless hit 'miss))",
        "(define (attack) (when (hits?) 1)) (define (hits?) (roll \"1d20>=11\")) (attack)",
        "(cond ((and #t (count 6 (roll 3 6))) 1) (else 0))",
        "(or (- (total (roll 1 2)) 1) 5)",
        "(filter (lambda (target) (roll \"1d6>=4\")) '(a b))",
        "(not (roll 1 2))",
    ] {
        let error = Engine::new().eval(script).unwrap_err();
        assert!(error.message().contains("compare its total"), "{script}: {error}");
        assert_eq!(errors_in(&mut Engine::new(), "a.scm", script).len(), 1, "{script}");
    }
    for script in [
        "(if 0 1 2)",
        "(or (and #t (roll \"1d1\")) 0)",
        "(let ((hit (and #t (roll \"1d1\")))) (if hit hit 0))",
        "(define (yes) #t) (if (roll \"yes()\") 1 0)",
        "(if #t 1 (if (roll \"1d2\") 1 0))",
    ] {
        assert_eq!(Engine::new().eval(script).unwrap().as_i64(), Some(1), "{script}");
    }
}
