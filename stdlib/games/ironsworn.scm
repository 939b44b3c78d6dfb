;; Ironsworn.
;;
;;   lambdice roll --load ironsworn 'action_roll(2)'

(define-library (lambdice games ironsworn)
  (export action-roll progress-roll)
  (import (scheme base) (lambdice dice))
  (begin
    ;; A score against two challenge dice, which win ties: miss, weak-hit or
    ;; strong-hit. Equal challenge dice are a twist: (miss match).
    (define (progress-roll score)
      (let* ((challenge (roll 2 10))
             (outcome (list-ref '(miss weak-hit strong-hit)
                                (count (below score) challenge))))
        (if (apply = (faces challenge))
            (list outcome 'match)
            outcome)))

    ;; The score is a d6 plus the stat and any adds, and is at most 10.
    (define (action-roll bonus)
      (progress-roll (min 10 (+ (total (roll 1 6)) (total bonus)))))))
