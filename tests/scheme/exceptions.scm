;;; R7RS 4.2.7 and 6.11: raising and handling.

(guard (e ((symbol? e) (list 'caught e))) (+ 1 (raise 'oops))) ; => (caught oops)
(guard (e ((assq 'a e) => cdr) ((assq 'b e))) (raise '((b . 2)))) ; => (b . 2)
(guard (e (#f 1) (else 2)) (define x 1) (raise x)) ; => 2
(guard (outer (#t (list 'outer outer))) (guard (inner ((string? inner) 'inner)) (raise 1))) ; => (outer 1)
(guard (outer (#t outer)) (guard (inner (#t (raise (+ inner 1)))) (raise 1))) ; => 2
(call-with-values (lambda () (guard (e (#t 0)) (values 1 2))) list) ; => (1 2)
(guard (e ((error-object? e) (cons (error-object-message e) (error-object-irritants e))))
  (error "too many dice:" 5 'd6)) ; => ("too many dice:" 5 d6)
(list (error-object? 1) (read-error? 1) (file-error? 1)) ; => (#f #f #f)

;; The machine's own errors can be caught too.
(map (lambda (thunk) (guard (e (#t (error-object? e))) (thunk)))
     (list (lambda () (car 1)) (lambda () (/ 1 0)) (lambda () (nowhere)) (lambda () ((lambda (x) x))) (lambda () (1))))
; => (#t #t #t #t #t)
(guard (e (#t (read-error? e))) (read (open-input-string "(1"))) ; => #t
(guard (e (#t (read-error? e))) (error "no")) ; => #f

(with-exception-handler (lambda (e) (* e 2)) (lambda () (+ (raise-continuable 1) (raise-continuable 10)))) ; => 22
(with-exception-handler (lambda (e) (list 'outer e))
  (lambda ()
    (with-exception-handler (lambda (e) (raise-continuable (list 'inner e)))
      (lambda () (raise-continuable 1))))) ; => (outer (inner 1))
(with-exception-handler (lambda (e) 5) (lambda () (guard (e (#f 0)) (+ 1 (raise-continuable 'x))))) ; => 6

;; A guard leaves the body to test its clauses, and goes back in if none fits.
(let ((trail '()))
  (define (note x) (set! trail (cons x trail)) #f)
  (guard (e (#t (reverse trail)))
    (guard (e ((note 'test) 0))
      (dynamic-wind (lambda () (note 'in)) (lambda () (raise 1)) (lambda () (note 'out))))))
; => (in out test in out)

(raise 'loose) ; error: uncaught raise of loose
(raise-continuable 3) ; error: uncaught raise of 3
(error "bad roll:" "2d" 7) ; error: bad roll: "2d" 7
(guard (e ((string? e) 1)) (car 0)) ; error: expected a pair, got 0
(with-exception-handler (lambda (e) 0) (lambda () (raise 'x))) ; error: a handler returned
(begin (guard (e (#t 0)) 1) (raise 'after)) ; error: uncaught raise of after
