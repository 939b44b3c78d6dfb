;;; The dice library, as far as it is written in Scheme.
;;;
;;; `which` is a number, a selector such as (highest 3), or a predicate.
;;; The pool comes last, and is never changed: each procedure makes a new one.

;; A predicate that picks among dice is asked about each, lowest first.
;; When odds are being solved, asking once about each value may do instead.
(define (%each-die which pool)
  (cond ((not (procedure? which)) which)
        ((%tabulate which (%support pool)))
        (else
         (let next ((rest (faces pool)) (place 0) (picked '()))
           (cond ((null? rest) (%places picked))
                 ((which (car rest)) (next (cdr rest) (+ place 1) (cons place picked)))
                 (else (next (cdr rest) (+ place 1) picked)))))))

;; A predicate that decides about dice yet to be rolled is asked about each face.
(define (%each-face which pool)
  (if (procedure? which)
      (%among (filter which (%possible pool)))
      which))

;; Keeps the dice that are picked, and drops the rest.
(define (keep which pool)
  (%keep (%each-die which pool) pool))

;; Drops the dice that are picked.
(define (drop which pool)
  (%drop (%each-die which pool) pool))

;; Keeps the dice at these places, counted from 0, lowest first.
(define (keep-indices indices pool)
  (%keep (%places indices) pool))

;; Keeps the `highest` or `lowest` k dice, and insists that there are so many.
(define (keep-exactly end k pool)
  (let ((size (count (any-of (below 0) (at-least 0)) pool)))
    (when (> k size)
      (error (string-append "cannot keep " (number->string k)
                            " dice out of " (number->string size))))
    (keep (end k) pool)))

;; How many dice of a pool, or items of a list, are picked.
(define (count which pool)
  (if (and (procedure? which) (list? pool))
      (length (filter which pool))
      (%score (%each-die which pool) #f pool)))

;; How many dice are hits, less how many are misses.
(define (successes hit miss pool)
  (let* ((hit (%each-die hit pool))
         (miss (%each-die miss pool)))
    (%score hit miss pool)))

;; Rerolls dice until none is picked.
(define (reroll which pool)
  (%reroll (%each-face which pool) pool))

;; Rerolls the dice that are picked, whatever they show then.
(define (reroll-once which pool)
  (%reroll-once (%each-die which pool) pool))

;; Rerolls both ways at once, and does the same to each die that an explosion
;; adds later. Either selector may be #f.
(define (with-rerolls always once pool)
  (let* ((always (%each-face always pool))
         (once (%each-face once pool)))
    (%with-rerolls always once pool)))

;; Adds a die for each one that is picked, the added ones included.
(define (explode which pool)
  (%explode (%each-face which pool) pool))

;; Adds one die if any is picked.
(define (explode-once which pool)
  (%explode-once (%each-die which pool) pool))

;; Explodes, adding each new roll to the die that set it off.
(define (compound which pool)
  (%compound (%each-face which pool) pool))

;; Explodes, with each added die counting one less than it shows.
(define (penetrate which pool)
  (%penetrate (%each-face which pool) pool))

;; Says which faces the breakdown shows as a crit.
(define (crit-on which pool)
  (%crit-on (%each-face which pool) pool))

;; Says which faces the breakdown shows as a fail.
(define (fail-on which pool)
  (%fail-on (%each-face which pool) pool))

;; One pool of all the dice, to keep, drop or count across them.
(define (join first . others)
  (fold (lambda (next joined)
          (let* ((joined (%settled joined))
                 (next (%settled next)))
            (%join joined next)))
        first
        others))

;; Keeps or drops across several rolls, and gives back a list of their pools.
(define (together change . pools)
  (for-each faces pools)
  (%split (change (apply join pools))))

;; Division that rounds down.
(define (floor-divide a b)
  (floor (/ a b)))

;; A remainder with the sign of the divisor. Fractions are welcome.
(define (floor-mod a b)
  (- a (* b (floor (/ a b)))))

;; A remainder with the sign of the dividend.
(define (truncate-mod a b)
  (- a (* b (truncate (/ a b)))))

;; Rounds to the nearest whole number. Halves go up.
(define (round-half-up x)
  (exact (floor (+ x 1/2))))

;; The whole number whose kth power is n, or #f.
(define (%root n k)
  (let ((root (exact (round (expt (inexact n) (inexact (/ 1 k)))))))
    (and (= (expt root k) n) root)))

;; A power, which is exact wherever it can be.
(define (pow base power)
  (cond ((and (zero? base) (negative? power)) (/ 1 (exact base)))
        ((integer? power) (expt base power))
        ((negative? base) (error "a negative number has no fractional power"))
        (else
         (let* ((exact-both? (and (exact? base) (exact? power)))
                (top (and exact-both? (%root (numerator base) (denominator power))))
                (bottom (and top (%root (denominator base) (denominator power)))))
           (if bottom
               (expt (/ top bottom) (numerator power))
               (expt (inexact base) (inexact power)))))))

;; Isometry's subtraction, which stops at 0.
(define (subtract-to-zero a b)
  (if (< a b) 0 (- a b)))

;; Isometry's division.
(define (quotient-or-zero a b)
  (if (zero? b) 0 (quotient a b)))

;; Isometry's remainder.
(define (remainder-or-zero a b)
  (if (zero? b) 0 (remainder a b)))

;; Calls a thunk. If it fails, that is a warning and the result is 0.
(define (lenient thunk)
  (guard (problem ((error-object? problem)
                   (%warn (error-object-message problem))
                   0))
    (thunk)))
