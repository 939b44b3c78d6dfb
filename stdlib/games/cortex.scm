;; Cortex Prime.

(define-library (lambdice games cortex)
  (export cortex-pool cortex-total hitches botch? cortex)
  (import (scheme base) (lambdice dice) (lambdice lists))
  (begin
    (define (cortex-pool . sizes)
      "One die of each of these sizes."
      (apply join (map (lambda (size) (roll 1 size)) sizes)))

    (define (cortex-total pool)
      "The best two dice, leaving out ones."
      (total (keep-top 2 (drop 1 pool))))

    (define (hitches pool)
      "How many dice show 1."
      (count 1 pool))

    (define (botch? pool)
      "Whether every die shows 1."
      (zero? (count (above 1) pool)))

    ;; A die is a pair of its face and its size. Of equal faces, the smaller die goes into the total.
    (define (better? a b)
      (or (> (car a) (car b)) (and (= (car a) (car b)) (< (cdr a) (cdr b)))))

    (define (cortex . sizes)
      "The best total, the size of the largest die left for the effect (4 if none is), and the hitches."
      (let next ((sizes sizes) (best '()) (effect 4) (ones 0))
        (if (null? sizes)
            (begin
              (when (and (null? best) (> ones 0)) (mark 'fail) (note "botch: every die shows 1"))
              (fields (total (apply + (map car best))) (effect effect) (hitches ones)))
            (let* ((die (cons (total (roll 1 (car sizes))) (car sizes)))
                   (all (sort (cons die best) better?)))
              (cond ((= (car die) 1) (next (cdr sizes) best effect (+ ones 1)))
                    ((< (length all) 3) (next (cdr sizes) all effect ones))
                    (else (next (cdr sizes) (take all 2) (max effect (cdr (last all))) ones)))))))))
