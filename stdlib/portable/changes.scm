;;; The changes that are made to dice, in portable R7RS.

(define (%needs-dice x)
  (if (pool? x) x (error "this needs dice; numbers can only be kept, dropped and counted")))

(define (%die-value n)
  (if (and (exact-integer? n) (<= -9223372036854775808 n 9223372036854775807))
      n
      (error "expected a whole number of at most 64 bits, got" n)))

(define (clamp low high pool)
  (when low (%die-value low))
  (when high (%die-value high))
  (%need-integers "clamp" (%needs-dice pool))
  (when (and low high (> low high))
    (error "no value lies between these bounds:" low high))
  (%with-dice pool (map (lambda (n) (let ((n (if low (max n low) n))) (if high (min n high) n)))
                        (%kept pool))))

(define (%by-value which pool)
  (when (%ranker (%a-selector which))
    (error "this picks dice by their value, and not by their rank"))
  (%needs-dice pool))

;; These four change only the breakdown.
(define (sort-up pool) (%needs-dice pool))

(define (sort-down pool) (%needs-dice pool))

(define (%crit-on which pool) (%by-value which pool))

(define (%fail-on which pool) (%by-value which pool))

;; Calls (change draw), where (draw n) gives n new faces for the pool. If they
;; come from a procedure that has not given enough, the result is how many more.
(define (%with-draws pool change)
  (case (%die (%needs-dice pool))
    ((joined) (error "joined pools cannot be rerolled or exploded"))
    ((deck) (error "cards cannot be rerolled or exploded")))
  (if (%caller pool)
      (call/cc
       (lambda (short)
         (let ((supply (%extra 'supply pool)))
           (change (lambda (n)
                     (when (> n (length supply))
                       (short (- n (length supply))))
                     (let ((drawn (take supply n)))
                       (set! supply (list-tail supply n))
                       drawn))))))
      (change (lambda (n) (%draws n (%die pool))))))

;; If a selector misses any face of a die, it misses one of these.
(define (%telling-faces bounds die)
  (if (number? die)
      (map (lambda (n) (max 1 (min die (exact (floor n)))))
           (append '(1) bounds (map (lambda (n) (+ n 1)) bounds)))
      (%faces-of die)))

(define (%must-end message which pool)
  (unless (or (%caller pool)
              (memv 0 (map (lambda (face) (%times which face pool))
                           (%telling-faces (%bounds (%a-selector which)) (%die pool)))))
    (error message)))

;; The pool with new faces for the dice that are marked.
(define (%redraw marks pool draw)
  (define (merged marks dice new)
    (cond ((null? dice) '())
          ((= (car marks) 0) (cons (car dice) (merged (cdr marks) (cdr dice) new)))
          (else (cons (car new) (merged (cdr marks) (cdr dice) (cdr new))))))
  (%with-dice pool (merged marks (%kept pool) (draw (apply + marks)))))

(define (%reroll-once which pool)
  (%with-draws pool (lambda (draw) (%redraw (%picked which pool) pool draw))))

(define (%reroll which pool)
  (define (again latest draw)
    (let ((marks (%picked which latest)))
      (cond ((not (memv 1 marks)) latest)
            ((%ranker (%a-selector which)) (error "this reroll can never end"))
            (else (%must-end "this reroll can never end" which pool)
                  (again (%redraw marks latest draw) draw)))))
  (%with-draws pool (lambda (draw) (again pool draw))))

;; Rerolls in rounds. `spare` marks the dice that have not had their one reroll.
(define (%rerolled always once pool draw)
  (let next ((pool pool) (spare (map (lambda (face) 1) (%kept pool))))
    (let* ((must (%picked always pool))
           (may (map * spare (%picked once pool) (%others must)))
           (marks (map + must may)))
      (cond ((not (memv 1 marks)) pool)
            (else (%must-end "this reroll can never end" always pool)
                  (next (%redraw marks pool draw) (map - spare may)))))))

(define (%with-rerolls always once pool)
  (%with-draws (%by-value always (%by-value once pool))
               (lambda (draw)
                 (%with-extra 'rerolls (cons always once) (%rerolled always once pool draw)))))

;; The dice that an explosion adds.
(define (%more count pool draw)
  (let ((rerolls (%extra 'rerolls pool)))
    (if rerolls
        (%kept (%rerolled (car rerolls) (cdr rerolls) (%with-dice pool (draw count)) draw))
        (draw count))))

(define (%explosion-must-end which pool)
  (let ((rerolls (%extra 'rerolls pool)))
    (when (memv 1 (%picked which pool))
      (%must-end "this explosion can never end"
                 (if rerolls (any-of which (car rerolls)) which)
                 pool))))

;; `spent` marks the dice that have exploded.
(define (%explode which pool)
  (define (again grown spent draw)
    (let* ((marks (map max (append spent (make-list (- (length (%kept grown)) (length spent)) 0))
                       (%picked which grown)))
           (added (%more (- (apply + marks) (apply + spent)) pool draw)))
      (if (null? added)
          grown
          (again (%with-dice pool (append (%kept grown) added)) marks draw))))
  (%explosion-must-end which (%needs-dice pool))
  (%with-draws pool (lambda (draw) (again pool '() draw))))

(define (%explode-once which pool)
  (%with-draws pool
               (lambda (draw)
                 (let ((added (%more (apply max 0 (%picked which pool)) pool draw)))
                   (%with-dice pool (append (%kept pool) added))))))

(define (%penetrate which pool)
  (define (again dice latest draw)
    (let ((added (%more (apply + (%picked which latest)) pool draw)))
      (if (null? added)
          (%with-dice pool dice)
          (again (append dice (map (lambda (n) (- n 1)) added)) (%with-dice pool added) draw))))
  (%need-integers "add to" pool)
  (%explosion-must-end which (%by-value which pool))
  (%with-draws pool (lambda (draw) (again (%kept pool) pool draw))))

(define (%compound which pool)
  ;; Each die with all that it sets off.
  (define (sums latest draw)
    (let* ((marks (%picked which latest))
           (added (%more (apply + marks) pool draw)))
      (if (null? added)
          (%kept latest)
          (let ((later (sums (%with-dice pool added) draw)))
            (map (lambda (mark face more) (%die-value (+ face (* mark more))))
                 marks
                 (%kept latest)
                 (%kept (%redraw marks latest (lambda (n) later))))))))
  (%need-integers "add to" pool)
  (%explosion-must-end which (%by-value which pool))
  (%with-draws pool (lambda (draw) (%with-dice pool (sums pool draw)))))
