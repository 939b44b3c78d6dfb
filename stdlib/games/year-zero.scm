;; The Year Zero Engine, with pools of d6s.

(define-library (lambdice games year-zero)
  (export year-zero pushed push-when-failed d66)
  (import (scheme base) (lambdice dice))
  (begin
    ;; A push rerolls all but the sixes and the ones of base and gear dice, which are then banes.
    (define (attempt push? base skill gear)
      (let* ((base (label "base" (roll base 6)))
             (skill (label "skill" (roll skill 6)))
             (gear (label "gear" (roll gear 6)))
             (sixes (count 6 (join base skill gear))))
        (if (push? sixes)
            (let* ((base (reroll-once (any-of 2 3 4 5) base))
                   (skill (reroll-once (below 6) skill))
                   (gear (reroll-once (any-of 2 3 4 5) gear)))
              (fields (successes (count 6 (join base skill gear)))
                      (attribute-banes (count 1 base))
                      (gear-banes (count 1 gear))))
            (fields (successes sixes) (attribute-banes 0) (gear-banes 0)))))

    (define-roll (year-zero base (skill 0) (gear 0))
      "The successes of a roll that is not pushed."
      (field 'successes (attempt (lambda (sixes) #f) base skill gear)))

    (define-roll (pushed base (skill 0) (gear 0))
      "The successes, attribute-banes and gear-banes after a push."
      (attempt (lambda (sixes) #t) base skill gear))

    (define-roll (push-when-failed base (skill 0) (gear 0))
      "The same, pushing only if there is no success."
      (attempt zero? base skill gear))

    (define (d66)
      "Two d6s read as tens and units."
      (let ((tens (total (label "tens" (roll 1 6)))))
        (+ (* 10 tens) (total (label "units" (roll 1 6))))))

    (define-command "YZE{base}" (year-zero base))
    (define-command "YZE{base}+{skill}" (year-zero base skill))
    (define-command "YZE{base}+{skill}+{gear}" (year-zero base skill gear))))
