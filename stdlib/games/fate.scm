;; Fate Core.
;;
;;   lambdice roll --load fate 'ladder(fate(2))'

(define-library (lambdice games fate)
  (export fate ladder fate-action)
  (import (scheme base) (lambdice dice))
  (begin
    ;; Four Fate dice and a skill.
    (define (fate skill)
      (+ (total (roll 4 '(-1 0 1))) skill))

    ;; The word for a result. The ladder runs from -2 to 8, and a result past
    ;; either end takes that end's word.
    (define (ladder result)
      (list-ref '(terrible poor mediocre average fair good
                  great superb fantastic epic legendary)
                (+ 2 (max -2 (min 8 (total result))))))

    ;; An action against a difficulty, or against another roll:
    ;; fate_action(2, fate(1)).
    (define (fate-action skill opposition)
      (let ((shifts (- (fate skill) (total opposition))))
        (cond ((< shifts 0) 'fail)
              ((= shifts 0) 'tie)
              ((< shifts 3) 'success)
              (else 'success-with-style))))))
