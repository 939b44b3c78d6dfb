;; Vampire: The Masquerade, fifth edition.
;;
;;   lambdice roll --load vampire 'vampire(6, 2, 3)'

(define-library (lambdice games vampire)
  (export vampire-successes vampire)
  (import (scheme base) (lambdice dice))
  (begin
    ;; A 6 or more is a success, and each pair of tens is worth two more:
    ;; three tens are five successes.
    (define (score passes tens)
      (+ passes (* 2 (quotient tens 2))))

    ;; The successes in a pool of d10s: vampire_successes(5d10).
    (define (vampire-successes pool)
      (score (count (at-least 6) pool) (count 10 pool)))

    ;; A test, as its successes and its outcome: (4 messy-critical). Hunger dice
    ;; replace ordinary ones, and are rolled after them.
    (define (vampire dice hunger difficulty)
      (let* ((ordinary (roll (max 0 (- dice hunger)) 10))
             (hungry (roll (min dice hunger) 10))
             (hungry-tens (count 10 hungry))
             (tens (+ (count 10 ordinary) hungry-tens))
             (passes (+ (count (at-least 6) ordinary) (count (at-least 6) hungry)))
             (result (score passes tens)))
        (list result
              (if (>= result difficulty)
                  (cond ((< tens 2) 'win)
                        ((> hungry-tens 0) 'messy-critical)
                        (else 'critical))
                  (cond ((> (count 1 hungry) 0) 'bestial-failure)
                        ((= result 0) 'total-failure)
                        (else 'failure))))))))
