;; Shadowrun, fifth and sixth editions.
;;
;;   lambdice roll --load shadowrun 'shadowrun(12)'

(define-library (lambdice games shadowrun)
  (export hits glitch? shadowrun)
  (import (scheme base) (lambdice dice))
  (begin
    ;; Each 5 or 6 is a hit: hits(12d6).
    (define (hits pool)
      (count (at-least 5) pool))

    ;; More than half of the dice show 1: the 1s outnumber the rest.
    (define (glitch? pool)
      (> (count 1 pool) (count (above 1) pool)))

    ;; A test, as its hits and clean, glitch or critical-glitch: (3 glitch).
    (define (shadowrun dice)
      (let* ((pool (roll dice 6))
             (scored (hits pool)))
        (list scored
              (cond ((not (glitch? pool)) 'clean)
                    ((= scored 0) 'critical-glitch)
                    (else 'glitch)))))))
