;;; R7RS 6.1, 6.3 and 6.5: equivalence, booleans and symbols.

(list (eq? 'a 'a) (eq? '() '()) (eq? car car) (eq? (list 1) (list 1))) ; => (#t #t #t #f)
(list (eqv? 2 2.0) (eqv? 0.0 -0.0) (eqv? 1.5 (/ 3.0 2)) (eqv? 1/2 (/ 2 4))) ; => (#f #f #t #t)
(eqv? (expt 2 100) (expt 4 50)) ; => #t
(eqv? (expt 2 62) (* 2 (expt 2 61))) ; => #t
(eqv? (string #\a) (string #\a)) ; => #f
(equal? (list 1 (vector "a" (bytevector 2)) 2.5) '(1 #("a" #u8(2)) 2.5)) ; => #t
(list (equal? '#(1 2) '#(1 2 3)) (equal? "a" 'a) (equal? '(1 . 2) '(1 2)) (equal? 1 1.0)) ; => (#f #f #f #f)
(equal? (iota 3000) (iota 3000)) ; => #t
(equal? (iota 3000) (append (iota 2999) '(x))) ; => #f
(equal? '#0=(a b . #0#) '#1=(a b a b . #1#)) ; => #t
(equal? '#0=(a b . #0#) '#1=(a b a . #1#)) ; => #f
(equal? '#0=#(1 #0#) '#1=#(1 #(1 #1#))) ; => #t

(map not '(#f #t 0 ())) ; => (#t #f #f #f)
(map boolean? '(#f #t 0 ())) ; => (#t #t #f #f)
(list (boolean=? #t #t #t) (boolean=? #f #f #t)) ; => (#t #f)
(boolean=? 1 1) ; error: expected a boolean

(map symbol? '(a "a" ())) ; => (#t #f #f)
(list (symbol=? 'a 'a 'a) (symbol=? 'a 'a 'b)) ; => (#t #f)
(eq? (string->symbol "d20") 'd20) ; => #t
(symbol->string 'Fire) ; => "Fire"
(symbol->string "fire") ; error: expected a symbol
