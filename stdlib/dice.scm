;;; The dice library, as far as it is written in Scheme.
;;;
;;; `which` is a number, a selector such as (highest 3), or a predicate.
;;; The pool comes last, and is never changed: each procedure makes a new one.

;; A pool of dice with so many sides, or with the faces of a list, a
;; distribution or a procedure. Given dice text, the total of that.
(define (roll what . options)
  (let ((die (if (pair? options) (car options) 'd20)))
    (cond ((and (pair? options) (pair? (cdr options)))
           (error "`roll` takes 1 to 2 arguments, and got" (+ (length options) 1)))
          ((or (number? die) (pair? die)) (%roll what die))
          ((or (string? what) (null? options)) (%roll-text what die))
          ((procedure? die) (%roll-calls (%count what) die))
          ((and (distribution? die) (pair? (%mishaps die)))
           (%roll-calls (%count what) (%risking die)))
          (else (%roll what die)))))

;; A pool of n results of a procedure.
(define (%roll-calls n procedure)
  (or (%unrolled-calls n procedure)
      (%called procedure (%calls n procedure))))

;; The result of one call, with a pool totalled.
(define (%one-result procedure)
  (result (procedure)))

;; The result of one call as a member of a group, or #f if it cannot be one.
(define (%one-member procedure)
  (let ((member (procedure)))
    (and (number? member) member)))

;; The results of n calls.
(define (%calls n procedure)
  (do ((left n (- left 1))
       (results '() (let* ((checkpoint (%checkpoint))
                           (result (%one-result procedure)))
                      (%end-call checkpoint)
                      (cons result results))))
      ((= left 0) (reverse results))))

;; A procedure that draws from a distribution, and fails as often as that does.
(define (%risking distribution)
  (let* ((mishaps (%mishaps distribution))
         (fine (fold (lambda (mishap rest) (- rest (cdr mishap)))
                     (%denominator distribution)
                     mishaps))
         (luck (%weighted (iota (+ (length mishaps) 1)) (cons fine (map cdr mishaps)))))
    (lambda ()
      (let ((place (total (%roll 1 luck))))
        (if (= place 0)
            (car (faces (%roll 1 distribution)))
            (error (or (car (list-ref mishaps (- place 1)))
                       "the draw fell in the part of a distribution that was not solved")))))))

;; When odds are being solved, a predicate that only answers can be asked once
;; about each face. This is a selector for those that it picks, or else #f.
(define (%tabulate which possible)
  (let ((picked (and possible (%harmless (lambda () (filter which possible))))))
    (and picked (%among (car picked)))))

;; The distinct faces of two lists, ascending.
(define (%union a b)
  (map car (%face-counts (list a b))))

;; A predicate that picks among dice is asked about each, lowest first.
(define (%each-die which pool)
  (cond ((not (procedure? which)) which)
        ((%tabulate which (%support pool)))
        (else
         (let next ((rest (faces pool)) (place 0) (picked '()))
           (cond ((null? rest) (%places picked))
                 ((which (car rest)) (next (cdr rest) (+ place 1) (cons place picked)))
                 (else (next (cdr rest) (+ place 1) picked)))))))

;; A predicate that decides about dice yet to be rolled is asked about each
;; face that a die shows or a new one could.
(define (%each-face which pool)
  (if (procedure? which)
      (let* ((new (%new-faces pool))
             (support (%support pool))
             (possible (and support (%union new support))))
        (cond ((equal? possible new) (%among (filter which new)))
              ((%tabulate which possible))
              (else (%among (filter which (%union new (faces pool)))))))
      which))

;; Makes a change that draws dice, where `ask` is %each-die or %each-face. Exact odds may know
;; a procedure as a die, but that holds only while what the procedure reads stays the same.
(define (%drawing change ask which pool)
  (let* ((called? (%caller pool))
         (new (if called? (%new-faces pool) '())))
    (cond ((not called?) (change (ask which pool) pool))
          ((and (procedure? which) (eq? ask %each-face))
           (let ((selector (and (pair? new)
                                (%same-die? pool)
                                (%tabulate which (%union new (or (%support pool) (faces pool)))))))
             (if selector
                 (change selector pool)
                 (%calling change #f which (%rolled pool)))))
          (else
           (let ((selector (ask which (if (pair? new) pool (%rolled pool)))))
             (if (and (pair? new) (%same-die? pool))
                 (change selector pool)
                 (%calling change selector #f (%rolled pool))))))))

;; Makes a change to a procedure's pool. The change says how many more results
;; it needs, until it has enough. A predicate is asked about each as it comes.
(define (%calling change selector predicate pool)
  (let more ((drawn '())
             (picked (and predicate (filter predicate (faces pool)))))
    (let ((changed (change (if predicate (%among picked) selector) (%supply drawn pool))))
      (if (pool? changed)
          changed
          (let ((new (%calls changed (%caller pool))))
            (more (append drawn new)
                  (and predicate (append (filter predicate new) picked))))))))

;; Keeps the dice that are picked, and drops the rest.
(define (keep which pool)
  (%keep (%each-die which pool) pool))

;; Drops the dice that are picked.
(define (drop which pool)
  (when (and (list? which) (number? pool))
    (error "`drop` is for dice; (list-tail items k) is a list without its first k"))
  (%drop (%each-die which pool) pool))

;; Keeps the dice at these places, counted from 0, lowest first.
(define (keep-indices indices pool)
  (%keep (%places indices) pool))

;; Keeps the `highest` or `lowest` k dice, and insists that there are so many.
(define (keep-exactly end k pool)
  (let ((size (count (lambda (face) #t) (if (list? pool) (apply group pool) pool))))
    (when (> k size)
      (error (string-append "cannot keep " (number->string k)
                            " dice out of " (number->string size))))
    (keep (end k) pool)))

;; How many dice of a pool, or items of a list, are picked.
(define (count which pool)
  (cond ((and (procedure? which) (list? pool)) (length (filter which pool)))
        ((and (symbol? which) (list? pool))
         (fold (lambda (face sum)
                 (+ sum (length (filter (lambda (symbol) (eq? symbol which))
                                        (if (list? face) face (list face))))))
               0
               pool))
        (else (%score (%each-die which pool) #f pool))))

;; How many dice are hits, less how many are misses.
(define (successes hit miss pool)
  (let* ((hit (%each-die hit pool))
         (miss (%each-die miss pool)))
    (%score hit miss pool)))

;; Rerolls dice until none is picked.
(define (reroll which pool)
  (%drawing %reroll %each-face which pool))

;; Rerolls the dice that are picked, whatever they show then.
(define (reroll-once which pool)
  (%drawing %reroll-once %each-die which pool))

;; Rerolls both ways at once, and does the same to each die that an explosion
;; adds later. Either selector may be #f.
(define (with-rerolls always once pool)
  (cond ((not (%caller pool))
         (let* ((always (%each-face always pool))
                (once (%each-face once pool)))
           (%with-rerolls always once pool)))
        ((or (procedure? always) (procedure? once))
         (error "with a procedure as the die, `with-rerolls` takes selectors only"))
        (else
         (%drawing (lambda (always pool) (%with-rerolls always once pool))
                   %each-face always pool))))

;; Adds a die for each one that is picked, the added ones included.
(define (explode which pool)
  (%drawing %explode %each-face which pool))

;; Adds one die if any is picked.
(define (explode-once which pool)
  (%drawing %explode-once %each-die which pool))

;; Explodes, adding each new roll to the die that set it off.
(define (compound which pool)
  (%drawing %compound %each-face which pool))

;; Explodes, with each added die counting one less than it shows.
(define (penetrate which pool)
  (%drawing %penetrate %each-face which pool))

;; Says which faces the breakdown shows as a crit.
(define (crit-on which pool)
  (%crit-on (%each-face which pool) pool))

;; Says which faces the breakdown shows as a fail.
(define (fail-on which pool)
  (%fail-on (%each-face which pool) pool))

;; One pool of all the dice, to keep, drop or count across them.
(define (join first . others)
  (if (null? others) first (%join (cons first others))))

;; Keeps or drops across several rolls, and gives back a list of their pools.
(define (together change first . others)
  (let* ((pools (map %rolled (cons first others)))
         (parts (%split (%rolled (change (if (null? others) (car pools) (%together pools)))))))
    (if (= (length parts) (length pools))
        (map %like pools parts)
        parts)))

;; For exact odds: the results of these thunks as the dice of one pool, or as a
;; group if one result affects another.
(define (%members . thunks)
  (let next ((rest thunks) (pools '()))
    (cond ((null? rest) (if (null? pools) (group) (%join (reverse pools))))
          ((%unrolled-member (car rest))
           => (lambda (pool) (next (cdr rest) (cons pool pools))))
          (else
           (let ((earlier (map (lambda (pool) (car (faces pool))) (reverse pools))))
             (append earlier (map (lambda (thunk) (thunk)) rest)))))))

;; The same for the results of a procedure on each item.
(define (%mapped-members procedure items)
  (apply %members (map (lambda (item) (lambda () (procedure item))) items)))

;; The total of those, which may be fractions.
(define (%total-members members)
  (total (result members)))

;; What a test becomes where it is a roll, which would be true whatever it came to.
(define (%roll-as-test value)
  (if (or (number? value) (pool? value))
      (error "a roll is true as a test, even when it is 0; compare its total, as in (>= (roll \"1d20\") 11)")
      value))

;; What a pool becomes where it is compared with something that it cannot be.
(define (%pool-compared value)
  (if (pool? value)
      (error "a pool is equal only to itself; compare its (total x), or one of its (faces x)")
      value))

;; The guard on a test, for a predicate that answers with a roll.
(define (%roll-as-predicate predicate)
  (lambda items (%roll-as-test (apply predicate items))))
