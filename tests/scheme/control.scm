;;; R7RS 6.10: procedures, mapping, multiple values, continuations and dynamic-wind.

(map procedure? (list car map (lambda () 1) 'car (call/cc values))) ; => (#t #t #t #f #t)
(list (apply + 1 2 '(3 4)) (apply list '()) (apply apply (list - '(5)))) ; => (10 () -5)
(apply + 1) ; error: expected a list
(map + '(1 2 3) '(10 20)) ; => (11 22)
(map cons '(1 2 3) '#0=(a b . #0#)) ; => ((1 . a) (2 . b) (3 . a))
(list (vector-map * '#(1 2) '#(3 4 5)) (string-map char-upcase "abc")) ; => (#(3 8) "ABC")
(map car 5) ; error: expected a pair

(define trail '())
(define (note . items) (set! trail (append trail items)))
(define (take-trail) (let ((all trail)) (set! trail '()) all))
(begin (map note '(1 2)) (for-each note '(3 5) '(4 6)) (vector-map note '#(7 8)) (take-trail)) ; => (1 2 3 4 5 6 7 8)
(begin (vector-for-each note '#(1 2)) (string-for-each note "ac" "bde") (take-trail)) ; => (1 2 #\a #\b #\c #\d)

(call-with-values (lambda () (values 1 2)) cons) ; => (1 . 2)
(call-with-values values list) ; => ()
(call-with-values (lambda () (call/cc (lambda (k) (k 1 2)))) list) ; => (1 2)
(call-with-values (lambda () (dynamic-wind list (lambda () (values 1 2)) list)) list) ; => (1 2)

(+ 1 (call/cc (lambda (k) (* 10 (k 2))))) ; => 3
(call-with-current-continuation (lambda (k) (for-each (lambda (n) (if (> n 1) (k n))) '(1 2 3)))) ; => 2
(let ((again #f) (turns 0))
  (note (+ 100 (call/cc (lambda (k) (set! again k) 0))))
  (set! turns (+ turns 1))
  (if (< turns 3) (again turns) (take-trail))) ; => (100 101 102)

;; Coming back into map leaves its earlier result alone.
(let ((again #f))
  (note (map (lambda (n) (call/cc (lambda (k) (if (= n 2) (set! again k)) n))) '(1 2 3)))
  (if (null? (cdr trail)) (again 'x) (take-trail))) ; => ((1 2 3) (1 x 3))

(define (walker tree)
  (define return #f)
  (define (resume ignored)
    (let walk ((tree tree))
      (if (list? tree)
          (for-each walk tree)
          (call/cc (lambda (k) (set! resume k) (return tree)))))
    (return 'end))
  (lambda () (call/cc (lambda (k) (set! return k) (resume #f)))))
(let ((next (walker '((a b) ((c)) d)))) (map (lambda (n) (next)) '(1 2 3 4 5))) ; => (a b c d end)

(define (wind name thunk)
  (dynamic-wind (lambda () (note '+ name)) thunk (lambda () (note '- name))))
(begin (wind 'a (lambda () (note 'body))) (take-trail)) ; => (+ a body - a)
(begin (call/cc (lambda (k) (wind 'a (lambda () (wind 'b (lambda () (k 0))))))) (take-trail)) ; => (+ a + b - b - a)

;; A jump crosses only the winds that its two ends do not share.
(let ((inside #f))
  (wind 'both
        (lambda ()
          (wind 'a (lambda () (wind 'b (lambda () (call/cc (lambda (k) (set! inside k)))))))
          (when inside
            (wind 'c (lambda () (let ((k inside)) (set! inside #f) (k 0)))))))
  (take-trail)) ; => (+ both + a + b - b - a + c - c + a + b - b - a - both)
