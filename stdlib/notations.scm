;;; What the notations of Roll20, Foundry, PCGen and AnyDice need beyond the dice library.

;; Rolls dice that may have no sides, and then there are none.
(define (roll-or-none n sides)
  (roll (if (zero? sides) 0 n) sides))

;; AnyDice's dice. A negative count negates each die, and a count of 0 is one die that shows 0.
;; A size below 1 has the faces from there up to -1, or just 0.
(define (roll-signed n sides)
  (let ((die (if (and (number? sides) (< sides 1)) (iota (max 1 (- sides)) sides) sides)))
    (cond ((> n 0) (roll n die))
          ((= n 0) (roll 1 '(0)))
          ((procedure? die) (roll (- n) (lambda () (- (die)))))
          (else (roll (- n) (map - (if (number? die) (iota die 1) die)))))))

;; The sum of what each die is worth.
(define (total-by worth pool)
  (fold (lambda (face sum) (+ sum (worth face))) 0 (faces pool)))

;; Drops the `highest` or `lowest` k dice, or none if there are not so many.
(define (drop-if-enough end k pool)
  (if (> k (count (any-of (below 0) (at-least 0)) pool))
      pool
      (drop (end k) pool)))

;; A selector for the first n dice that are picked, lowest first, and how many those are.
;; It counts each run of faces that are picked, or that are not, so no die need be known.
;; A predicate may roll or keep count, so it is asked about each die.
(define (%first-picked n which pool)
  (define (picked? face) (positive? (count which face)))
  (define by-die? (procedure? which))
  (let next ((rest (cond ((<= n 0) '())
                         (by-die? (faces pool))
                         (else (or (%support pool) (%union (faces pool) '())))))
             (place 0)
             (places '()))
    (if (or (null? rest) (>= (length places) n))
        (cons (%places places) (length places))
        (let run ((is (picked? (car rest))) (same (list (car rest))) (rest (cdr rest)))
          (if (and (not by-die?) (pair? rest) (eq? (picked? (car rest)) is))
              (run is (cons (car rest) same) (cdr rest))
              (let* ((size (if by-die? 1 (%score (%among same) #f pool)))
                     (taken (if is (min size (exact (ceiling (- n (length places))))) 0)))
                (next rest (+ place size) (append (iota taken place) places))))))))

;; Rerolls at most n of the dice that are picked, the lowest first, once each.
(define (reroll-each n which pool)
  (reroll-once (car (%first-picked n which pool)) pool))

;; Rerolls dice until none is picked, or n have been rerolled.
(define (reroll-up-to n which pool)
  (let ((picked (%first-picked n which pool)))
    (if (= (cdr picked) 0)
        pool
        (reroll-up-to (- n (cdr picked)) which (reroll-once (car picked) pool)))))

;; Adds a die for each one that is picked, or at most n. Added dice add no more.
(define (explode-each n which pool)
  (let ((picked (count which pool)))
    (do ((left (if n (min n picked) picked) (- left 1))
         (pool pool (explode-once which pool)))
        ((<= left 0) pool))))

;; Explodes, and stops when n dice have been added.
(define (explode-up-to n which pool)
  (do ((added 0 (+ added 1))
       (pool pool (explode-once which pool)))
      ((>= added (min n (count which pool))) pool)))

;; Whether so many dice of a face are a match. With a selector, it must be one that is picked.
(define (%match? size which face n)
  (and (>= n size) (or (not which) (positive? (count which face)))))

;; How many values at least `size` dice show.
(define (count-matches size which pool)
  (fold-faces (lambda (face n found) (if (%match? size which face n) (+ found 1) found)) 0 pool))

;; The sum of the rows that dice pick from a table, where a row takes as many faces as it weighs.
(define (table-total weights amounts pool)
  (define (row face weights amounts)
    (if (<= face (car weights))
        (car amounts)
        (row (- face (car weights)) (cdr weights) (cdr amounts))))
  (total-by (lambda (face) (row face weights amounts)) pool))

;; The sum of the dice at these places, counted from 0, lowest first. A place may count twice.
(define (total-at-indices indices pool)
  (let ((sorted (faces pool)))
    (keep-indices indices pool)
    (fold (lambda (index sum) (+ sum (list-ref sorted index))) 0 indices)))

;; The sum of some amounts of damage, each of which has a type or #f. A defence is a type
;; and some of `resist`, `immune` and `vulnerable`, and acts once on that type's subtotal.
(define (typed-damage defences types . amounts)
  (define (subtotal type)
    (fold (lambda (own amount sum) (if (equal? own type) (+ sum amount) sum)) 0 types amounts))
  (define (taken type ways)
    (let* ((dealt (subtotal type))
           (left (cond ((memq 'immune ways) 0)
                       ((memq 'resist ways) (floor-divide dealt 2))
                       (else (floor dealt))))
           (final (if (memq 'vulnerable ways) (* 2 left) left)))
      (when (%recording?)
        (label type (- final dealt))
        (note type " " dealt " becomes " final " " ways))
      final))
  (fold (lambda (defence sum) (+ sum (taken (car defence) (cdr defence))))
        (subtotal #f)
        defences))

;; The mean of what a thunk rolls, rounded down. A tail that was cut leaves the mean
;; a little short, so one that is within a millionth of a whole number is that number.
(define (whole-mean thunk)
  (let* ((distribution (%solve (lambda () (result (thunk)))))
         (mishaps (%mishaps distribution))
         (failure (find car mishaps)))
    (when failure
      (error (string-append "this roll has no average, since it can fail: " (car failure))))
    (unless (every number? (map car (outcome-weights distribution)))
      (error "this roll has no average, since its results are not all numbers"))
    (exact (floor (+ (mean distribution) (if (null? mishaps) 0 1/1000000))))))

;; PCGen's `&&`.
(define (both-nonzero a b)
  (if (or (zero? a) (zero? b)) 0 1))

;; PCGen's `||`.
(define (either-nonzero a b)
  (if (and (zero? a) (zero? b)) 0 1))

;; Where JavaScript's Math gives NaN or an infinity, these give an error.
(define (%within name ok? x)
  (if ok? x (error (string-append name " has no value at") x)))

(define (math-sqrt x)
  (pow (%within "sqrt" (>= x 0) x) 1/2))

(define (math-cbrt x)
  (* (math-sign x) (pow (abs x) 1/3)))

(define (math-hypot . sides)
  (math-sqrt (fold (lambda (side sum) (+ sum (* side side))) 0 sides)))

(define (math-trunc x)
  (exact (truncate x)))

(define (math-sign x)
  (cond ((positive? x) 1) ((negative? x) -1) (else 0)))

(define (math-clamp x low high)
  (min high (max x low)))

(define (math-log x)
  (log (%within "log" (> x 0) x)))

;; A logarithm that is exact for a whole power of its base.
(define (%logarithm x base)
  (let* ((power (/ (math-log x) (log base)))
         (nearest (exact (round power))))
    (if (= (expt base nearest) x) nearest power)))

(define (math-log2 x) (%logarithm x 2))

(define (math-log10 x) (%logarithm x 10))

(define (math-log1p x) (math-log (+ x 1)))

(define (math-expm1 x) (- (exp x) 1))

(define (math-asin x) (asin (%within "asin" (<= -1 x 1) x)))

(define (math-acos x) (acos (%within "acos" (<= -1 x 1) x)))

(define (math-atan2 y x)
  (if (and (zero? y) (>= x 0)) 0 (atan y x)))

(define (math-sinh x) (/ (- (exp x) (exp (- x))) 2))

(define (math-cosh x) (/ (+ (exp x) (exp (- x))) 2))

(define (math-tanh x)
  (* (math-sign x) (- (/ 2 (+ 1 (exp (* -2 (abs x))))) 1)))

(define (math-asinh x)
  (* (math-sign x) (math-log (+ (abs x) (math-hypot x 1)))))

(define (math-acosh x)
  (math-log (+ (%within "acosh" (>= x 1) x) (math-sqrt (- (* x x) 1)))))

(define (math-atanh x)
  (/ (math-log (/ (+ 1 (%within "atanh" (< -1 x 1) x)) (- 1 x))) 2))

;; The nearest number with the 24 significant bits of a single float.
(define (math-fround x)
  (if (zero? x)
      0
      (let ((unit (expt 2 (- (exact (floor (math-log2 (abs x)))) 23))))
        (* unit (round (/ (exact x) unit))))))

(define (%low-bits x)
  (modulo (exact (truncate x)) 4294967296))

(define (math-clz32 x)
  (do ((n (%low-bits x) (quotient n 2))
       (zeros 32 (- zeros 1)))
      ((zero? n) zeros)))

(define (math-imul a b)
  (- (%low-bits (+ (* (%low-bits a) (%low-bits b)) 2147483648)) 2147483648))

;; A fraction from 0 up to 1, in millionths.
(define (math-random)
  (/ (- (total (roll 1 1000000)) 1) 1000000))

;; Each outcome of a distribution paired with its weight, a whole number, ascending.
(define (outcome-weights distribution)
  (%weights distribution))

;;; When a breakdown is wanted, dice text counts its dice with the procedures
;;; below. Each gives the same number as its plain form, and marks the dice
;;; that it counted.

;; As `successes`.
(define (%marked-successes hit miss pool)
  (let* ((hit (%each-die hit pool))
         (miss (%each-die miss pool)))
    (%score hit miss (%mark-dice hit miss pool))))

;; As `total-by`, where `judge` pairs a verdict with what a face is worth.
;; The verdict is 1 for a success, -1 for a failure and 0 for neither.
(define (%marked-total-by judge pool)
  (let ((judged (map judge (faces pool))))
    (define (dice-with verdict)
      (%places (filter-map (lambda (die place) (and (= (car die) verdict) place))
                           judged
                           (iota (length judged)))))
    (%mark-dice (dice-with 1) (dice-with -1) pool)
    (fold + 0 (map cdr judged))))

;; As `count-matches`.
(define (%marked-count-matches size which pool)
  (let ((matched (fold-faces (lambda (face n found)
                               (if (%match? size which face n) (cons face found) found))
                             '()
                             pool)))
    (%mark-dice (%among matched) #f pool)
    (length matched)))

;; Marks the same dice, and gives back the pool.
(define (%mark-matches size which pool)
  (%marked-count-matches size which pool)
  pool)
