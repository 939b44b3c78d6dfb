;;; R7RS 5.3 and 5.4: definitions, at the top and in bodies.

(define (later-plus n) (+ (later) n))
(define (later) 1)
(later-plus 1) ; => 2
(define (later) 10)
(later-plus 1) ; => 11
(begin (define a 1) (define b (+ a 1)))
b ; => 2

(let ((x 5))
  (define (first) (second))
  (define (second) x)
  (begin (define y (first)))
  (* y 2)) ; => 10
(let () (define-syntax one (syntax-rules () ((_) 1))) (define x (one)) x) ; => 1
(let () (define x 1)) ; error: must end with an expression

(define-values (q r) (floor/ 17 5))
(define-values (head . tail) (values 1 2 3))
(define-values all (values 4 5))
(define-values () (values))
(list q r head tail all) ; => (3 2 1 (2 3) (4 5))
(let () (define-values (x y) (values 1 2)) (define-values (z . more) (values x y)) (list z more)) ; => (1 (2))
(define-values (only) (values 1 2)) ; error: takes 1 argument, and got 2

;; A script may take a standard name for itself. The standard library does not notice.
(define (reverse items) 'mine)
(reverse '(1 2)) ; => mine
(map - '(1 2)) ; => (-1 -2)
(begin
  (define (uses-max) (max 1 2))
  (define (max . numbers) 'my-max))
(uses-max) ; => my-max
;; Each form here is loaded by itself, and what was loaded earlier keeps the standard meaning.
(define (uses-min) (min 1 2))
(define (min . numbers) 'my-min)
(uses-min) ; => 1
(define old-abs abs)
(define (abs n) (list (old-abs n)))
(abs -3) ; => (3)
(define (eqv? a b) #f)
(case 1 ((1) 'found) (else 'lost)) ; => found
(define (unless x) (- x))
(unless 1) ; => -1
(let ((+ *) (car cdr)) (cons (+ 3 4) (car '(1 2)))) ; => (12 2)
(%register 0) ; error: %register
