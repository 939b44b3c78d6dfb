;; Savage Worlds.

(define-library (lambdice games savage-worlds)
  (export ace trait raises trait-test)
  (import (scheme base) (lambdice dice))
  (begin
    (define-order results (critical-failure failure success))

    (define (ace dice)
      "The dice, with each top face rolled again and added."
      (explode (top-face) dice))

    (define (trait sides)
      "The better of an acing trait die with these sides and an acing wild d6."
      (let* ((trait-die (total (label "trait" (ace (roll 1 sides)))))
             (wild-die (total (label "wild" (ace (roll 1 6))))))
        (when (= trait-die wild-die 1) (mark 'fail) (note "both dice show 1"))
        (max trait-die wild-die)))

    (define (raises result target)
      "One for each full 4 over the target."
      (max 0 (quotient (- (total result) target) 4)))

    ;; The better die is 1 only when both are, and no modifier saves that.
    (define-roll (trait-test sides (modifier 0) (target 4))
      "The result (critical-failure, failure or success) and the raises."
      (let* ((natural (trait sides))
             (sum (+ natural (total modifier))))
        (note sum " against " target)
        (fields (result (cond ((= natural 1) 'critical-failure) ((< sum target) 'failure) (else 'success)))
                (raises (if (= natural 1) 0 (raises sum target))))))

    (define-command "sw{sides}" (trait sides))
    (define-command "sw{sides}vs{target}" (trait-test sides 0 target))
    (define-command "sw{sides}+{bonus}vs{target}" (trait-test sides bonus target))
    (define-command "sw{sides}-{penalty}vs{target}" (trait-test sides (- penalty) target))))
