;;; R7RS 4.1 and 4.2: the primitive and derived expressions.

((lambda all all) 1 2) ; => (1 2)
((lambda (a . rest) (list a rest)) 1) ; => (1 ())
((if #f + *) 3 4) ; => 12
(if '() 'yes 'no) ; => yes
(let ((x 1)) (set! x (+ x 1)) x) ; => 2
((lambda (x) x)) ; error: takes 1 argument, and got 0
(5 6) ; error: expected a procedure
nowhere ; error: nowhere
(set! nowhere 1) ; error: nowhere
(lambda (x x) x) ; error: x
(if) ; error: expected

;; Arguments go from left to right, and each keeps the value that it had then.
(let ((x 1)) (list x (begin (set! x 2) x) x)) ; => (1 2 2)
(let ((x 1)) (+ x (begin (set! x 10) x))) ; => 11

(cond (#f 1) ((assv 2 '((2 . b))) => cdr) (else 3)) ; => b
(cond (#f 1) (7)) ; => 7
(case (* 4 5) ((1) 'fumble) ((19 20) 'crit) (else 'hit)) ; => crit
(case 'x ((a) 1) (else => list)) ; => (x)
(case 2 (() 0) ((2) => -)) ; => -2
(case (expt 10 20) ((100000000000000000000) 'big) (else 'other)) ; => big
(case 2.0 ((2) 'exact) ((2.0) 'inexact)) ; => inexact
(list (and) (and 1 2) (and 1 #f 2) (or) (or #f 2 (car '()))) ; => (#t 2 #f #f 2)
(list (when 1 2 3) (unless #f 4 5)) ; => (3 5)
(cond-expand ((and r7rs (not nonesuch) (library (scheme base))) 'yes) (else 'no)) ; => yes

(let ((x 1)) (let ((x 2) (y x)) (list x y))) ; => (2 1)
(let ((x 1)) (let* ((x 2) (y x)) (list x y))) ; => (2 2)
(letrec ((even (lambda (n) (or (= n 0) (odd (- n 1)))))
         (odd (lambda (n) (and (> n 0) (even (- n 1))))))
  (even 10)) ; => #t
(letrec* ((a 1) (b (+ a 1))) b) ; => 2
(letrec ((a b) (b 1)) a) ; error: before its definition
(let ((a 1) (b 2))
  (let-values (((a b) (values b a)) ((c . d) (values a b)) (e (values)))
    (list a b c d e))) ; => (2 1 1 (2) ())
(let*-values (((a b) (values 1 2)) ((c) (+ a b))) c) ; => 3

(do ((i 0 (+ i 1)) (seen '() (cons i seen)) (fixed 9)) ((= i 3) (cons fixed seen))) ; => (9 2 1 0)
(let loop ((a 1) (b 2) (n 3)) (if (= n 0) (list a b) (loop b a (- n 1)))) ; => (2 1)
;; Each turn of a loop has its own variables.
(do ((i 0 (+ i 1)) (thunks '() (cons (lambda () i) thunks)))
    ((= i 3) (map (lambda (thunk) (thunk)) thunks))) ; => (2 1 0)
(let loop ((i 0) (thunks '()))
  (if (< i 2)
      (loop (+ i 1) (cons (lambda () (set! i (+ i 10)) i) thunks))
      (map (lambda (thunk) (thunk) (thunk)) thunks))) ; => (21 20)

`(1 ,(+ 1 1) ,@(list 3 4) . ,(+ 2 3)) ; => (1 2 3 4 . 5)
`#(a ,@'(b c) ,'d) ; => #(a b c d)
(equal? `(a `(b ,(c ,(+ 1 2)))) '(a `(b ,(c 3)))) ; => #t

(define describe
  (case-lambda (() 'none) ((a) 'one) ((a b . rest) (cons 'many rest))))
(list (describe) (describe 1) (describe 1 2 3)) ; => (none one (many 3))
((case-lambda (all all)) 1 2) ; => (1 2)
((case-lambda ((a) a)) 1 2) ; error: no clause
