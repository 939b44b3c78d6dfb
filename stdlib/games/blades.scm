;; Blades in the Dark, and other Forged in the Dark games.

(define-library (lambdice games blades)
  (export blades)
  (import (scheme base) (lambdice dice))
  (begin
    (define-order results (bad partial full critical))

    (define-roll (blades dice)
      "An action roll: bad, partial, full or critical. No dice takes the worse of two."
      (let* ((pool (if (= dice 0) (keep-bottom 1 (roll 2 6)) (roll dice 6)))
             (sixes (count 6 pool)))
        (cond ((> sixes 1) (mark 'crit) 'critical)
              ((= sixes 1) 'full)
              ((> (count (at-least 4) pool) 0) 'partial)
              (else 'bad))))

    (define-command "fitd{dice}" (blades dice))))
