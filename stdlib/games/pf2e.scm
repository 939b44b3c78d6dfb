;; Pathfinder, second edition.

(define-library (lambdice games pf2e)
  (export pf2e basic-save)
  (import (scheme base) (lambdice dice))
  (begin
    (define-order degrees (critical-failure failure success critical-success))

    ;; A natural 20 or 1 moves the degree one step.
    (define-roll (pf2e bonus dc (d20 (roll 1 20)))
      "The degree of success, from critical-failure to critical-success. For fortune, give d20=2d20kh1."
      (let* ((natural (total d20))
             (sum (+ natural (total bonus)))
             (plain (cond ((>= sum (+ dc 10)) 3) ((>= sum dc) 2) ((> sum (- dc 10)) 1) (else 0)))
             (step (case natural ((20) 1) ((1) -1) (else 0)))
             (degree (max 0 (min 3 (+ plain step)))))
        (note sum " against DC " dc)
        (unless (= degree plain) (note "a natural " natural " moves the result one step"))
        (case degree ((3) (mark 'crit)) ((0) (mark 'fail)))
        (list-ref degrees degree)))

    (define-roll (basic-save bonus dc damage)
      "The damage after a basic saving throw: double, all, half or none."
      (let ((degree (pf2e bonus dc)) (full (total damage)))
        (note degree)
        (case degree
          ((critical-failure) (* 2 full))
          ((failure) full)
          ((success) (min full (max 1 (quotient full 2))))
          (else 0))))

    (define-command "pf{bonus}dc{dc}" (pf2e bonus dc))))
