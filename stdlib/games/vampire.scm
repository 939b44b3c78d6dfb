;; Vampire: The Masquerade, fifth edition.

(define-library (lambdice games vampire)
  (export vampire-successes vampire)
  (import (scheme base) (lambdice dice))
  (begin
    (define-order results (bestial-failure total-failure failure win messy-critical critical))

    (define (score passes tens)
      (+ passes (* 2 (quotient tens 2))))

    (define (vampire-successes pool)
      "One for each 6 or more, and two more for each pair of 10s."
      (score (count (at-least 6) pool) (count 10 pool)))

    (define-roll (vampire dice (hunger 0) (difficulty 1))
      "The successes and the result, from bestial-failure to critical. Hunger dice replace ordinary ones."
      (let* ((ordinary (roll (max 0 (- dice hunger)) 10))
             (hungry (label "hunger" (roll (min dice hunger) 10)))
             (hungry-tens (count 10 hungry))
             (tens (+ (count 10 ordinary) hungry-tens))
             (scored (score (+ (count (at-least 6) ordinary) (count (at-least 6) hungry)) tens)))
        (fields (successes scored)
                (result (if (>= scored difficulty)
                            (cond ((< tens 2) 'win)
                                  (else (mark 'crit) (if (> hungry-tens 0) 'messy-critical 'critical)))
                            (cond ((> (count 1 hungry) 0) (mark 'fail) 'bestial-failure)
                                  ((= scored 0) (mark 'fail) 'total-failure)
                                  (else 'failure)))))))

    (define-command "VMI{dice}H{hunger}" (vampire dice hunger))
    (define-command "{difficulty}VMI{dice}H{hunger}" (vampire dice hunger difficulty))
    (define-command "{difficulty}VMF{dice}" (vampire dice 0 difficulty))
    (define-command "{difficulty}VMF{ordinary}+{hunger}"
      "The same, with the two kinds of dice counted apart."
      (vampire (+ ordinary hunger) hunger difficulty))))
