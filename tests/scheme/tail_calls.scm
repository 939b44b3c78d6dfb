;;; R7RS 3.5: each tail position runs in constant space.
;;;
;;; The runner gives this file too little memory to keep a frame for each turn.

(define turns 20000)
(define-syntax spin
  (syntax-rules ()
    ((_ again form)
     (letrec ((n turns)
              (again (lambda () (set! n (- n 1)) (if (= n 0) 'done (step))))
              (step (lambda () form)))
       (again)))))

(spin again (car (list (again)))) ; error: memory
(spin again (if #f 0 (again))) ; => done
(spin again (cond (#f 0) (#t (again)))) ; => done
(spin again (cond (1 => (lambda (x) (again))))) ; => done
(spin again (case 1 ((0) 0) ((1) (again)))) ; => done
(spin again (case again (else => (lambda (f) (f))))) ; => done
(spin again (and 1 (or #f (again)))) ; => done
(spin again (when 1 (unless #f (again)))) ; => done
(spin again (let ((a 1)) (let* ((b a)) (letrec ((c b)) (begin c (again)))))) ; => done
(spin again (let-values (((a b) (values 1 2))) (again))) ; => done
(spin again (let-syntax () (again))) ; => done
(spin again (do ((i 0 (+ i 1))) ((= i 1) (again)))) ; => done
(spin again ((case-lambda ((a) a) (() (again))))) ; => done
(spin again (apply again '())) ; => done
(spin again (call/cc (lambda (k) (again)))) ; => done
(spin again (call-with-current-continuation (lambda (k) (again)))) ; => done
(spin again (call-with-values values again)) ; => done
(spin again (guard (e (#t (again))) (raise 1))) ; => done

(define (by-eval n) (if (= n 0) 'done (eval (list 'by-eval (- n 1)) (interaction-environment))))
(by-eval turns) ; => done
(define (chain n) (if (= n 0) (delay 'done) (delay-force (chain (- n 1)))))
(force (chain turns)) ; => done
