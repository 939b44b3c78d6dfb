;; Blades in the Dark.
;;
;;   lambdice odds --load blades 'blades(3)'

(define-library (lambdice games blades)
  (export blades)
  (import (scheme base) (lambdice dice))
  (begin
    ;; An action roll: bad, partial, full or critical. The best die decides.
    ;; With zero dice, roll two and take the worse, which is never a critical.
    (define (blades dice)
      (let* ((pool (if (= dice 0) (keep-bottom 1 (roll 2 6)) (roll dice 6)))
             (sixes (count 6 pool)))
        (cond ((> sixes 1) 'critical)
              ((= sixes 1) 'full)
              ((> (count (at-least 4) pool) 0) 'partial)
              (else 'bad))))))
