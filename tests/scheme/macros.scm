;;; R7RS 4.3: syntax-rules, and hygiene.

(define-syntax swap!
  (syntax-rules () ((_ a b) (let ((old a)) (set! a b) (set! b old)))))
(let ((old 1) (new 2)) (swap! old new) (list old new)) ; => (2 1)
(let ((let 1) (set! 2)) (swap! let set!) (list let set!)) ; => (2 1)
(let ((if list)) (when #t (if 1 2))) ; => (1 2)
(let ((value 1) (loop 2) (eqv? 3)) (do () (#t (case 5 ((5) (list value loop eqv?)))))) ; => (1 2 3)
(let ((=> #f)) (cond (#t => 'plain))) ; => plain
(let ((else #f)) (cond (else 1) (#t 2))) ; => 2
(let ((x 'outer))
  (let-syntax ((get (syntax-rules () ((_) x))))
    (let ((x 'inner)) (get)))) ; => outer
(letrec-syntax ((any (syntax-rules () ((_) #f) ((_ a b ...) (let ((t a)) (if t t (any b ...)))))))
  (let ((t 5)) (any #f t))) ; => 5

(define-syntax shapes
  (syntax-rules (to)
    ((_ a to b) 'range)
    ((_ #(a ...)) '(vector a ...))
    ((_ 1 "s") 'data)
    ((_ (a b ...) ...) '((a ...) (b ... ...)))
    ((_ _ middle ... last . tail) '((middle ...) last tail))))
(shapes 1 to 2) ; => range
(shapes #(1 2)) ; => (vector 1 2)
(shapes 1 "s") ; => data
(shapes (1 2 3) (4) (5 6)) ; => ((1 4 5) (2 3 6))
(shapes 1 2 3 4 . 5) ; => ((2 3) 4 5)
(let ((to 0)) (shapes 1 to 2)) ; => ((to) 2 ())

(define-syntax pair-with
  (syntax-rules () ((_ a b ...) '((a b) ...))))
(pair-with x 1 2) ; => ((x 1) (x 2))

(define-syntax own-ellipsis
  (syntax-rules ::: () ((_ a :::) '(a ::: ...))))
(own-ellipsis 1 2) ; => (1 2 ...)

(define-syntax define-lister
  (syntax-rules ()
    ((_ name first) (define-syntax name (syntax-rules () ((_ a (... ...)) (list first a (... ...))))))))
(define-lister from-zero 0)
(from-zero 1 2) ; => (0 1 2)

;; What a macro defines for itself is hidden, and is separate for each use.
(define-syntax define-counter
  (syntax-rules () ((_ name start) (begin (define n start) (define (name) (set! n (+ n 1)) n)))))
(define n 'mine)
(define-counter ones 0)
(define-counter tens 10)
(list (ones) (tens) (ones) n) ; => (1 11 2 mine)
(let () (define-counter a 0) (define-counter b 0) (a) (list (a) (b))) ; => (2 1)

(define-syntax strict
  (syntax-rules () ((_ (a . b)) (syntax-error "wants a name" (a . b))) ((_ a) 'a)))
(strict x) ; => x
(strict (x)) ; error: wants a name
(swap! n) ; error: swap!
swap! ; error: syntax, not a value
