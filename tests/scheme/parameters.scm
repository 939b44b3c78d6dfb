;;; R7RS 4.2.6: dynamic bindings.

(define sides (make-parameter 6))
(define doubled (make-parameter 1 (lambda (n) (* n 2))))
(define (both) (list (sides) (doubled)))

(both) ; => (6 2)
(parameterize ((sides 20) (doubled (sides))) (both)) ; => (20 12)
(parameterize ((sides 8)) (cons (parameterize ((sides 4)) (sides)) (both))) ; => (4 8 2)
(parameterize () 1) ; => 1
(begin (call/cc (lambda (leave) (parameterize ((sides 4)) (leave 0)))) (sides)) ; => 6
(guard (e (#t (sides))) (parameterize ((sides 4)) (raise 'out))) ; => 6
(with-exception-handler (lambda (e) (sides))
  (lambda () (parameterize ((sides 4)) (raise-continuable 'out)))) ; => 4

(let ((again #f) (seen '()))
  (parameterize ((sides 12))
    (call/cc (lambda (k) (set! again k)))
    (set! seen (cons (sides) seen)))
  (if (null? (cdr seen)) (again #f) seen)) ; => (12 12)

(let ((port (open-output-string)))
  (parameterize ((current-output-port port)) (display "in") (newline))
  (get-output-string port)) ; => "in\n"
(parameterize ((current-input-port (open-input-string "(a)"))) (read)) ; => (a)

(parameterize ((car 1)) 2) ; error: expected a parameter
(parameterize ((current-output-port 1)) 2) ; error: expected an output port
(parameterize ((sides 4)) (car '())) ; error: expected a pair
(sides) ; => 6
