;;; Selectors, and keeping and counting by them, in portable R7RS.
;;;
;;; The dice that a selector picks are given as marks: a 1 or a 0 for each die.

;; (test face x) is for a face of x, or for one symbol of a face if x is #f.
;; A ranker gives marks by rank, or is #f. Bounds are the numbers that are tested.
(define-record-type %selector-type (%selector test ranker bounds) %selector?
  (test %test) (ranker %ranker) (bounds %bounds))

(define (%comparison holds? bound)
  (unless (number? bound)
    (error "expected a number, got" bound))
  (%selector (lambda (face x) (and (number? face) (holds? face bound)))
             #f
             (if (rational? bound) (list bound) '())))

(define (above bound) (%comparison > bound))

(define (below bound) (%comparison < bound))

(define (at-least bound) (%comparison >= bound))

(define (at-most bound) (%comparison <= bound))

(define (%by-rank ranker) (%selector (lambda (face x) #f) ranker '()))

(define (%among faces)
  (%selector (lambda (face x) (and x (member face faces))) #f (filter rational? faces)))

(define (%either a b)
  (%selector (lambda (face x) (or ((%test a) face x) ((%test b) face x)))
             (if (and (%ranker a) (%ranker b))
                 (lambda (x) (map max ((%ranker a) x) ((%ranker b) x)))
                 (or (%ranker a) (%ranker b)))
             (append (%bounds a) (%bounds b))))

(define (%naming own)
  (let ((itself (%selector (lambda (face x) (equal? face own)) #f '())))
    (if (list? own) (%either itself (%among own)) itself)))

(define (%a-selector which)
  (cond ((%selector? which) which)
        ((number? which) (%comparison = which))
        ((not which) (%by-rank #f))
        ((or (symbol? which) (string? which) (pair? which) (null? which)) (%naming (%face which)))
        (else (error "expected a number or a selector such as (highest 1), got" which))))

(define (any-of . choices)
  (if (null? choices)
      (%by-rank #f)
      (%either (%a-selector (car choices)) (apply any-of (cdr choices)))))

(define (%highest faces)
  (reduce (lambda (face best) (if (%face<? best face) face best)) 0 faces))

(define (%top x)
  (let ((die (and (pool? x) (%die x))))
    (cond ((number? die) die)
          ((eq? die 'deck) (%highest (%extra 'deck x)))
          ((or (list? die) (distribution? die)) (%highest (%faces-of die)))
          (else (error "only dice of one kind have a top face")))))

(define (top-face)
  (%selector (lambda (face x) (and x (equal? face (%top x)))) #f '()))

(define (%natural k)
  (if (and (exact-integer? k) (>= k 0))
      k
      (error "expected a whole number that is not negative, got" k)))

;; Marks the first k dice in an order. Among equal dice the earlier go first.
(define (%first k before? x)
  (define (ahead face)
    (apply + (map (lambda (other) (if (before? other face) 1 0)) (%dice x))))
  (let next ((dice (%dice x)) (ranks '()))
    (if (null? dice)
        '()
        (let* ((same (assoc (car dice) ranks (if (%symbolic? x) equal? =)))
               (rank (if same (+ (cdr same) 1) (ahead (car dice)))))
          (cons (if (< rank k) 1 0) (next (cdr dice) (cons (cons (car dice) rank) ranks)))))))

(define (highest k)
  (%by-rank (and (> (%natural k) 0) (lambda (x) (%first k %face>? x)))))

(define (lowest k)
  (%by-rank (and (> (%natural k) 0) (lambda (x) (%first k %face<? x)))))

;; Marks a die for each place, counted from 0, lowest first.
(define (%at-places places x)
  (define sorted (list->vector (sort (%dice x) %face<?)))
  (define (shows? face place)
    (not (or (%face<? face (vector-ref sorted place)) (%face>? face (vector-ref sorted place)))))
  (unless (< (apply max places) (vector-length sorted))
    (error "there are too few dice for these places:" places))
  (let next ((dice (%dice x)) (left places))
    (if (null? dice)
        '()
        (let ((found (find (lambda (place) (shows? (car dice) place)) left)))
          (cons (if found 1 0)
                (next (cdr dice) (remove (lambda (place) (eqv? place found)) left)))))))

(define (%places places)
  (let ((places (map %natural places)))
    (%by-rank (and (pair? places) (lambda (x) (%at-places places x))))))

;; How many times a selector counts a face of x for its value alone.
(define (%times which face x)
  (let* ((test (%test (%a-selector which)))
         (whole (if (test face x) 1 0)))
    (if (and (%symbolic? x) (list? face))
        (max whole (length (filter (lambda (symbol) (test symbol #f)) face)))
        whole)))

(define (%picked which x)
  (let* ((times (map (lambda (face) (%times which face x)) (%dice x)))
         (marks (if (%symbolic? x) (map (lambda (n) (min n 1)) times) times))
         (ranker (%ranker (%a-selector which))))
    (if ranker (map max marks (ranker x)) marks)))

(define (%others marks) (map (lambda (mark) (- 1 mark)) marks))

(define (%retain marks x)
  (let ((owners (and (pool? x) (%extra 'owners x))))
    (cond ((not (pool? x)) (%group (%where marks (%dice x))))
          (owners (%with-extra 'owners (%where marks owners) (%with-dice x (%where marks (%kept x)))))
          (else (%with-dice x (%where marks (%kept x)))))))

(define (%keep which x) (%retain (%picked which x) x))

(define (%drop which x) (%retain (%others (%picked which x)) x))

(define (keep-top k x) (%retain (%first (%natural k) %face>? x) x))

(define (keep-bottom k x) (%retain (%first (%natural k) %face<? x) x))

(define (drop-top k x) (%retain (%others (%first (%natural k) %face>? x)) x))

(define (drop-bottom k x) (%retain (%others (%first (%natural k) %face<? x)) x))

;; A face counts once for each of its symbols that is picked.
(define (%hits which x)
  (apply + (if (%symbolic? x)
               (map (lambda (face) (max 1 (%times which face x))) (%where (%picked which x) (%kept x)))
               (%picked which x))))

(define (%score hit miss x)
  (if miss (- (%hits hit x) (%hits miss x)) (%hits hit x)))
