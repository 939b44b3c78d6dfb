;; The One Roll Engine.

(define-library (lambdice games one-roll)
  (export matches widest-set highest-set one-roll)
  (import (scheme base) (lambdice dice))
  (begin
    (define (matches pool)
      "Every set of equal dice, highest first, each as a list of its width and its height."
      (fold-faces (lambda (height width sets) (if (> width 1) (cons (list width height) sets) sets))
                  '()
                  pool))

    (define (best-set better? pool)
      (fold-faces (lambda (height width best)
                    (if (and (> width 1) (better? width (field 'width best)))
                        (fields (width width) (height height))
                        best))
                  (fields (width 0) (height 0))
                  pool))

    (define (widest-set pool)
      "The width and height of the widest set, and of those the highest. Both are 0 without a set."
      (best-set >= pool))

    (define (highest-set pool)
      "The same for the highest set."
      (best-set (lambda (width widest) #t) pool))

    (define-roll (one-roll dice)
      "The widest set of so many d10s, of which at most ten are rolled."
      (widest-set (sort-down (roll (min dice 10) 10))))

    (define-command "{dice}ore" (one-roll dice))))
