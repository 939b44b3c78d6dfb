;; Shadowrun, fifth and sixth editions.

(define-library (lambdice games shadowrun)
  (export hits glitch? shadowrun)
  (import (scheme base) (lambdice dice))
  (begin
    (define (hits pool)
      "How many dice show 5 or more."
      (count (at-least 5) pool))

    (define (glitch? pool)
      "Whether over half of the dice show 1."
      (> (count 1 pool) (count (above 1) pool)))

    (define-roll (shadowrun dice (limit #f))
      "The hits, up to any limit, and whether there is a glitch. With no hits, a glitch is critical."
      (let* ((pool (roll dice 6))
             (scored (hits pool))
             (glitch (glitch? pool))
             (capped (and (on? limit) (> scored limit))))
        (when (and glitch (= scored 0)) (mark 'fail) (note "critical glitch"))
        (when capped (note scored " hits, over the limit of " limit))
        (fields (hits (if capped limit scored)) (glitch glitch))))

    (define-command "sr{dice}" (shadowrun dice))
    (define-command "sr{dice}@{limit}" (shadowrun dice limit))))
