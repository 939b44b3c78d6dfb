;; Fate Core.

(define-library (lambdice games fate)
  (export fate ladder fate-action)
  (import (scheme base) (lambdice dice))
  (begin
    (define-order rungs
      (terrible poor mediocre average fair good great superb fantastic epic legendary))
    (define-order results (fail tie success success-with-style))

    (define (fate skill)
      "Four Fate dice plus the skill."
      (+ (total (roll 4 '(-1 0 1))) skill))

    (define (ladder result)
      "The word for a result, from terrible (-2 or less) to legendary (8 or more)."
      (list-ref rungs (+ 2 (max -2 (min 8 (total result))))))

    (define-roll (fate-action skill opposition)
      "fail, tie, success or success-with-style, against a difficulty or another roll."
      (let* ((effort (fate skill))
             (shifts (- effort (total opposition))))
        (note (ladder effort) " (" effort ") against " (total opposition))
        (cond ((< shifts 0) 'fail)
              ((= shifts 0) 'tie)
              ((< shifts 3) 'success)
              (else 'success-with-style))))

    (define-command "fate{skill}"
      "The number, with its word on the ladder."
      (let ((effort (fate skill)))
        (note effort " is " (ladder effort))
        effort))
    (define-command "fate{skill}vs{opposition}" (fate-action skill opposition))))
