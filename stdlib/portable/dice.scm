;;; The native dice primitives in portable R7RS, for standalone programs.
;;;
;;; These keep no breakdown, so a pool here holds only its kept dice.
;;; Nothing depends on the order in which arguments are evaluated.

;; A pool has a die (a size, a list of faces, or #f for none), its values in
;; the order rolled, the rerolls for dice that are added, and for joined pools
;; which of them each value came from.
(define (%pool die dice rerolls owners)
  (vector 'pool die dice rerolls owners))

(define (%die pool) (vector-ref pool 1))

(define (%rerolls pool) (vector-ref pool 3))

(define (%owners pool) (vector-ref pool 4))

(define (%with-dice pool dice)
  (%pool (%die pool) dice (%rerolls pool) (%owners pool)))

(define (%tagged? tag x)
  (and (vector? x) (= (vector-length x) 5) (eq? (vector-ref x 0) tag)))

(define (pool? x) (%tagged? 'pool x))

(define (group . members)
  (vector 'group #f members #f #f))

;; The values of a pool, a group, a list or a number.
(define (%dice x)
  (cond ((vector? x) (vector-ref x 2))
        ((number? x) (list x))
        (else x)))

(define (%draw die)
  (if (list? die)
      (list-ref die (%random (length die)))
      (+ 1 (%random die))))

(define (%draws count die)
  (do ((left count (- left 1))
       (dice '() (cons (%draw die) dice)))
      ((= left 0) (reverse dice))))

(define (roll count die)
  (unless (and (integer? count) (>= count 0))
    (error "cannot roll this many dice:" count))
  (unless (or (zero? count) (pair? die) (and (integer? die) (> die 0)))
    (error "a die needs a whole number of sides, and at least one:" die))
  (let ((die (if (list? die) (map exact die) (max 0 (exact die)))))
    (%pool die (%draws count die) #f #f)))

(define (total x)
  (fold + 0 (%dice x)))

(define (faces x)
  (sort (%dice x) <))

;; A pool or group as its total, and anything else as itself.
(define (result x)
  (if (or (pool? x) (%tagged? 'group x)) (total x) x))

(define (whole x)
  (let ((value (result x)))
    (if (number? value) (truncate (exact value)) value)))

(define (label text x) x)

(define (answer prompt)
  (cond ((assoc prompt %answers) => cdr)
        (else #f)))

(define (%warn message)
  (write-string (string-append "warning: " message "\n") (current-error-port)))

;; A selector is a list of clauses, each a kind and a datum.
(define (%clause kind datum)
  (list (cons kind datum)))

(define (%clauses which)
  (cond ((number? which) (%clause 'value (lambda (n) (= n which))))
        (which which)
        (else '())))

(define (%rank kind k)
  (unless (and (exact-integer? k) (>= k 0))
    (error "expected a whole number that is not negative:" k))
  (%clause kind k))

(define (highest k) (%rank 'highest k))

(define (lowest k) (%rank 'lowest k))

(define (above bound) (%clause 'value (lambda (n) (> n bound))))

(define (below bound) (%clause 'value (lambda (n) (< n bound))))

(define (at-least bound) (%clause 'value (lambda (n) (>= n bound))))

(define (at-most bound) (%clause 'value (lambda (n) (<= n bound))))

(define (top-face) (%clause 'top #f))

(define (any-of . selectors) (apply append (map %clauses selectors)))

(define (%places places) (%clause 'places places))

(define (%among numbers) (%clause 'value (lambda (n) (memv n numbers))))

;; Odds are not solved here, so predicates are always asked die by die.
(define (%support pool) #f)

(define (%tabulate predicate numbers) #f)

(define (%settled pool) pool)

(define (%faces-of die)
  (if (list? die) die (iota (or die 0) 1)))

(define (%possible pool)
  (fold (lambda (n seen) (if (and (pair? seen) (= n (car seen))) seen (cons n seen)))
        '()
        (sort (append (%faces-of (%die pool)) (%dice pool)) >)))

;; Whether a selector picks a die for its value alone.
(define (%matches? which die n)
  (fold (lambda (clause found)
          (or found
              (case (car clause)
                ((value) ((cdr clause) n))
                ((top) (= n (if (list? die) (apply max die) die)))
                (else #f))))
        #f
        (%clauses which)))

(define (%by-rank? which)
  (pair? (filter (lambda (clause)
                   (case (car clause)
                     ((highest lowest) (> (cdr clause) 0))
                     ((places) (pair? (cdr clause)))
                     (else #f)))
                 (%clauses which))))

;; How many of `size` equal dice a clause picks, with `under` and `over` dice on either side.
(define (%rank-picks clause under size over)
  (case (car clause)
    ((highest) (- (cdr clause) over))
    ((lowest) (- (cdr clause) under))
    ((places)
     (unless (< (fold max -1 (cdr clause)) (+ under size over))
       (error "there are too few dice for these places:" (cdr clause)))
     (length (filter (lambda (place) (memv place (cdr clause))) (iota size under))))
    (else 0)))

;; For each die, whether it is picked. Among equal dice the earlier go first.
(define (%picked which x)
  (let* ((dice (%dice x))
         (die (and (pool? x) (%die x)))
         (marks (list->vector (map (lambda (n) (%matches? which die n)) dice)))
         (all (length dice)))
    (when (%by-rank? which)
      (for-each (lambda (clause) (%rank-picks clause 0 all 0)) (%clauses which))
      (let run ((rest (sort (map cons dice (iota all)) (lambda (a b) (< (car a) (car b)))))
                (under 0))
        (unless (null? rest)
          (let* ((size (do ((tail rest (cdr tail)) (n 0 (+ n 1)))
                           ((or (null? tail) (> (caar tail) (caar rest))) n)))
                 (picks (map (lambda (clause) (%rank-picks clause under size (- all under size)))
                             (%clauses which))))
            (do ((tail rest (cdr tail)) (n (min size (fold max 0 picks)) (- n 1)))
                ((= n 0))
              (vector-set! marks (cdar tail) #t))
            (run (list-tail rest size) (+ under size))))))
    (vector->list marks)))

(define (%where marks items)
  (map cdr (filter car (map cons marks items))))

(define (%retain marks x)
  (let ((dice (%where marks (%dice x))))
    (cond ((not (pool? x)) (apply group dice))
          ((%owners x)
           (%pool #f dice #f (cons (car (%owners x)) (%where marks (cdr (%owners x))))))
          (else (%with-dice x dice)))))

(define (%keep which x) (%retain (%picked which x) x))

(define (%drop which x) (%retain (map not (%picked which x)) x))

(define (keep-top k x) (%keep (highest k) x))

(define (keep-bottom k x) (%keep (lowest k) x))

(define (drop-top k x) (%drop (highest k) x))

(define (drop-bottom k x) (%drop (lowest k) x))

(define (%score hit miss x)
  (- (length (%dice (%keep hit x))) (length (%dice (%keep miss x)))))

(define (clamp low high pool)
  (when (and low high (> low high))
    (error "no value lies between these bounds:" low high))
  (%with-dice pool (map (lambda (n) (let ((n (if low (max n low) n))) (if high (min n high) n)))
                        (%dice pool))))

;; These four change only the breakdown.
(define (sort-up pool) pool)

(define (sort-down pool) pool)

(define (%crit-on which pool) pool)

(define (%fail-on which pool) pool)

;; Fails if a selector picks every face. A huge die is sampled at both ends.
(define (%must-end what which die)
  (unless die (error "this needs dice of one kind"))
  (when (null? (filter (lambda (n) (not (%matches? which die n)))
                       (if (or (list? die) (< die 2000))
                           (%faces-of die)
                           (append (iota 1000 1) (iota 1000 (- die 999))))))
    (error (string-append "this " what " can never end"))))

(define (%redraw marks dice die)
  (%map (lambda (mark n) (if mark (%draw die) n)) marks dice))

(define (%reroll-once which pool)
  (%with-dice pool (%redraw (%picked which pool) (%dice pool) (%die pool))))

;; Rerolls in rounds. `spare` says which dice have not had their one reroll.
(define (%rerolled always once dice die)
  (let next ((dice dice) (spare (map (lambda (n) #t) dice)) (first? #t))
    (let* ((must (map (lambda (n) (%matches? always die n)) dice))
           (may (map (lambda (n must spare) (and spare (not must) (%matches? once die n)))
                     dice must spare))
           (marks (map (lambda (must may) (or must may)) must may)))
      (cond ((null? (filter values marks)) dice)
            (else
             (when first? (%must-end "reroll" always die))
             (next (%redraw marks dice die)
                   (map (lambda (spare may) (and spare (not may))) spare may)
                   #f))))))

(define (%reroll which pool)
  (when (and (%by-rank? which) (pair? (%dice pool)))
    (error "this reroll can never end"))
  (%with-dice pool (%rerolled which #f (%dice pool) (%die pool))))

(define (%with-rerolls always once pool)
  (%pool (%die pool) (%rerolled always once (%dice pool) (%die pool)) (cons always once) #f))

;; The dice that an explosion adds.
(define (%more count pool)
  (let ((dice (%draws count (%die pool)))
        (rerolls (%rerolls pool)))
    (if rerolls (%rerolled (car rerolls) (cdr rerolls) dice (%die pool)) dice)))

(define (%explosion-must-end which pool)
  (when (> (%score which #f pool) 0)
    (%must-end "explosion" (any-of which (and (%rerolls pool) (car (%rerolls pool)))) (%die pool))))

(define (%explode which pool)
  (%explosion-must-end which pool)
  (let next ((pool pool) (done (map (lambda (n) #f) (%dice pool))))
    (let* ((marks (map (lambda (picked done) (and picked (not done))) (%picked which pool) done))
           (added (%more (length (filter values marks)) pool)))
      (if (null? added)
          pool
          (next (%with-dice pool (append (%dice pool) added))
                (append (map (lambda (mark done) (or mark done)) marks done)
                        (map (lambda (n) #f) added)))))))

(define (%explode-once which pool)
  (%with-dice pool (append (%dice pool) (%more (min 1 (%score which #f pool)) pool))))

(define (%penetrate which pool)
  (%explosion-must-end which pool)
  (let next ((dice (%dice pool)) (latest pool))
    (let ((added (%more (%score which #f latest) pool)))
      (if (null? added)
          (%with-dice pool dice)
          (next (append dice (map (lambda (n) (- n 1)) added)) (%with-dice pool added))))))

(define (%compound which pool)
  (%explosion-must-end which pool)
  (let ((sums (list->vector (%dice pool))))
    (let next ((going (%where (%picked which pool) (iota (vector-length sums)))))
      (let ((added (%more (length going) pool)))
        (for-each (lambda (at n) (vector-set! sums at (+ (vector-ref sums at) n))) going added)
        (if (null? going)
            (%with-dice pool (vector->list sums))
            (next (%where (%picked which (%with-dice pool added)) going)))))))

;; A joined pool's owners are the pools it was made of, and then an index among those for each die.
(define (%owners-of pool)
  (or (%owners pool) (cons (list pool) (map (lambda (n) 0) (%dice pool)))))

(define (%join first second)
  (let ((a (%owners-of first))
        (b (%owners-of second)))
    (%pool #f
           (append (%dice first) (%dice second))
           #f
           (cons (append (car a) (car b))
                 (append (cdr a) (map (lambda (n) (+ n (length (car a)))) (cdr b)))))))

(define (%split pool)
  (let ((owners (%owners-of pool)))
    (map (lambda (part index)
           (%with-dice part (%where (map (lambda (n) (= n index)) (cdr owners)) (%dice pool))))
         (car owners)
         (iota (length (car owners))))))

;; Prints a result as `lambdice roll --format total` does.
(define (%show value)
  (define (places n)
    (let strip ((d (denominator n)) (count 0))
      (cond ((= d 1) count)
            ((= (gcd d 10) 1) #f)
            (else (strip (/ d (gcd d 10)) (+ count 1))))))
  (define (decimal n)
    (let* ((scale (expt 10 (places n)))
           (digits (* (abs n) scale))
           (fraction (number->string (+ scale (modulo digits scale)))))
      (string-append (if (< n 0) "-" "")
                     (number->string (quotient digits scale))
                     (if (= scale 1) "" ".")
                     (string-copy fraction 1))))
  (define (scientific n power)
    (cond ((>= (abs n) 10) (scientific (/ n 10) (+ power 1)))
          ((< (abs n) 1) (scientific (* n 10) (- power 1)))
          (else (string-append (decimal n) "e" (number->string power)))))
  (define (float n)
    (cond ((and (integer? n) (< (abs n) (expt 10 21))) (string-append (decimal n) ".0"))
          ((and (<= 1/10000 (abs n)) (< (abs n) (expt 10 16))) (decimal n))
          (else (scientific n 0))))
  (cond ((not (rational? value)) (write value))
        ((eqv? value -0.0) (write-string "-0.0"))
        ((inexact? value)
         (write-string (float (string->number (string-append "#e" (number->string value))))))
        ((places value) (write-string (decimal value)))
        (else (write value)))
  (newline))
