;; Chronicles of Darkness, second edition.

(define-library (lambdice games chronicles)
  (export chronicles)
  (import (scheme base) (lambdice dice))
  (begin
    (define-order results (dramatic-failure failure success exceptional-success))

    (define (verdict scored dramatic)
      (fields (successes scored)
              (result (cond ((>= scored 5) (mark 'crit) 'exceptional-success)
                            ((> scored 0) 'success)
                            (dramatic (mark 'fail) 'dramatic-failure)
                            (else 'failure)))))

    ;; A rote action rerolls each failed die of the first roll once, but not a chance die that shows 1.
    (define-roll (chronicles dice (again 10) (rote #f))
      "The successes and the result. A die of `again` or more adds a die; no dice is a chance die."
      (if (> dice 0)
          (let ((first (reroll-once (and (on? rote) (below 8)) (roll dice 10))))
            (verdict (count (at-least 8) (explode (at-least again) first)) #f))
          (let ((face (total (reroll-once (and (on? rote) (any-of 2 3 4 5 6 7 8 9)) (label "chance" (roll 1 10))))))
            (verdict (if (= face 10) 1 0) (= face 1)))))

    (define-command "{dice}cod" (chronicles dice))
    (define-command "{dice}cod{again}" (chronicles dice again))
    (define-command "{dice}codr" "A rote action." (chronicles dice 10 #t))
    (define-command "{dice}cod{again}r" (chronicles dice again #t))
    (define-command "CD{dice}" (chronicles dice))
    (define-command "CD{dice}@{again}" (chronicles dice again))))
