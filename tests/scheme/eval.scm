;;; R7RS 6.12 and 6.14: eval, features and time.

(eval '(* 6 7) (environment '(scheme base))) ; => 42
((eval '(lambda (x) (when x 'yes)) (interaction-environment)) 1) ; => yes
(define bonus 3)
(let ((bonus 100)) (eval 'bonus (interaction-environment))) ; => 3
(eval '(define made 5) (interaction-environment))
made ; => 5
(call/cc (lambda (k) ((eval '(lambda (leave) (leave 1) 2) (interaction-environment)) k))) ; => 1
(guard (e (#t 'refused)) (eval '(if) (interaction-environment))) ; => refused
(eval '(car 1) (interaction-environment)) ; error: expected a pair

(and (memq 'r7rs (features)) #t) ; => #t
(let* ((before (current-jiffy)) (after (current-jiffy))) (and (exact-integer? before) (<= before after))) ; => #t
(list (positive? (jiffies-per-second)) (> (current-second) 1e9)) ; => (#t #t)
