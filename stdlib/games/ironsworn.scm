;; Ironsworn.

(define-library (lambdice games ironsworn)
  (export action-roll progress-roll)
  (import (scheme base) (lambdice dice))
  (begin
    (define-order results (miss weak-hit strong-hit))

    ;; The challenge dice win ties.
    (define-roll (progress-roll score)
      "The result against two challenge dice (miss, weak-hit or strong-hit), and whether they match."
      (let ((challenge (label "challenge" (roll 2 10))))
        (fields (result (list-ref results (count (below score) challenge)))
                (match (apply = (faces challenge))))))

    (define-roll (action-roll bonus)
      "The same for a score of a d6 plus the bonus, which is at most 10."
      (let ((score (min 10 (+ (total (label "action" (roll 1 6))) (total bonus)))))
        (note "action score " score)
        (progress-roll score)))

    (define-command "iron{bonus}" (action-roll bonus))
    (define-command "progress{score}" (progress-roll score))))
