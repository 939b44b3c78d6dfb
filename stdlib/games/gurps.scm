;; GURPS, fourth edition.

(define-library (lambdice games gurps)
  (export gurps quick-contest)
  (import (scheme base) (lambdice dice))
  (begin
    (define-order results (critical-failure failure success critical-success))
    (define-order contests (loss tie win))

    (define-roll (gurps skill (modifier 0))
      "A success roll on 3d6: the result, from critical-failure to critical-success, and the margin."
      (let* ((target (+ skill (total modifier)))
             (sum (total (roll 3 6)))
             (margin (- target sum)))
        (fields (result (cond ((or (<= sum 4) (and (<= sum 6) (>= margin 10)))
                               (mark 'crit)
                               'critical-success)
                              ((or (= sum 18) (and (= sum 17) (< target 16)) (<= margin -10))
                               (mark 'fail)
                               'critical-failure)
                              ((or (= sum 17) (< margin 0)) 'failure)
                              (else 'success)))
                (margin margin))))

    (define-roll (quick-contest skill opposing)
      "The first side's result (loss, tie or win), and its margin over the other."
      (let* ((first (- skill (total (label "first" (roll 3 6)))))
             (margin (- first (- opposing (total (label "second" (roll 3 6)))))))
        (fields (result (cond ((< margin 0) 'loss) ((= margin 0) 'tie) (else 'win)))
                (margin margin))))

    (define-command "gurps{skill}" (gurps skill))
    (define-command "gurps{skill}vs{opposing}" (quick-contest skill opposing))))
