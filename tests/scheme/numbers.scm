;;; R7RS 6.2: numbers.

(list (+) (*) (+ 1 2 3) (- 5) (- 10 1 2) (/ 4) (/ 12 2 3)) ; => (0 1 6 -5 7 1/4 2)
(list (+ 1/2 1/3) (* 2/3 3/2) (+ 1/2 0.25) (- 0.0) (/ 1 4.0) (/ 1.0 0.0)) ; => (5/6 1 0.75 -0.0 0.25 +inf.0)
(/ 1 0) ; error: division by zero
(/ 1.5 0) ; error: division by zero
(modulo 1 0) ; error: division by zero
(+ 1 "2") ; error: expected a number
(< 2 1 'a) ; error: expected a number

;; Across the sizes at which the representation changes.
(+ 4611686018427387903 1) ; => 4611686018427387904
(- -4611686018427387904 1) ; => -4611686018427387905
(list (- -4611686018427387904) (quotient -4611686018427387904 -1)) ; => (4611686018427387904 4611686018427387904)
(list (abs -9223372036854775808) (/ -9223372036854775808 -1)) ; => (9223372036854775808 9223372036854775808)
(* 4294967296 4294967296) ; => 18446744073709551616
(vector-ref '#(a b) (- (expt 2 70) (- (expt 2 70) 1))) ; => b

(list (= 1 1.0 1) (< 1 3/2 2.0) (< 1 1) (>= 2 2 1) (> 3 2 2)) ; => (#t #t #f #t #f)
(list (= 9007199254740993 9007199254740992.0) (< 9007199254740992.0 9007199254740993)) ; => (#f #t)
(list (= +nan.0 +nan.0) (< +nan.0 1) (>= +nan.0 1) (< (expt 10 400) +inf.0)) ; => (#f #f #f #t)
(list (max 1 3 2) (min 1 2.0) (max 1/2 1/3) (max 1 +nan.0)) ; => (3 1.0 1/2 +nan.0)
(list (zero? 0.0) (positive? 1/2) (negative? -0.0) (odd? -3) (even? 4.0) (odd? (- 1 (expt 2 80)))) ; => (#t #t #f #t #t #t)
(odd? 1/2) ; error: expected an integer

(map integer? '(1 1.0 1/2 1.5 +inf.0 a)) ; => (#t #t #f #f #f #f)
(map rational? '(1/2 1.5 +inf.0 +nan.0)) ; => (#t #t #f #f)
(map exact-integer? '(1 1.0 1/2)) ; => (#t #f #f)
(list (number? 1) (real? 1.5) (complex? 1) (exact? 1/2) (inexact? 1)) ; => (#t #t #t #t #f)
(list (finite? 1) (infinite? -inf.0) (nan? +nan.0) (nan? 1)) ; => (#t #t #t #f)

(define (each-sign divide)
  (map (lambda (n d) (call-with-values (lambda () (divide n d)) list)) '(7 -7 7 -7) '(2 2 -2 -2)))
(each-sign floor/) ; => ((3 1) (-4 1) (-4 -1) (3 -1))
(each-sign truncate/) ; => ((3 1) (-3 -1) (-3 1) (3 -1))
(each-sign (lambda (n d) (values (quotient n d) (remainder n d) (modulo n d)))) ; => ((3 1 1) (-3 -1 1) (-3 1 -1) (3 -1 -1))
(list (floor-quotient -7 2) (floor-remainder -7 2) (truncate-quotient -7 2) (truncate-remainder -7 2)) ; => (-4 1 -3 -1)
(list (modulo -7.0 2) (modulo (- (expt 10 30)) 7) (quotient (expt 10 30) (expt 10 28))) ; => (1.0 6 100)
(list (gcd) (gcd 12 -18) (gcd 0 0) (gcd 0 5) (lcm) (lcm 4 -6) (lcm 0 3) (lcm 4.0 6)) ; => (0 6 0 5 1 12 0 12.0)
(list (numerator 6/4) (denominator 6/4) (denominator 5) (denominator 0.5)) ; => (3 2 1 2.0)

(map (lambda (f) (f -7/2)) (list floor ceiling truncate round)) ; => (-4 -3 -3 -4)
(map round '(1/2 3/2 5/2 -5/2 2.5 3.5 7/3)) ; => (0 2 2 -2 2.0 4.0 2)
(list (rationalize 3/10 1/10) (rationalize -0.26 1/50) (rationalize 1/3 1)) ; => (1/3 -0.25 0)
(list (exact 0.25) (exact 1e20) (inexact 1/8) (exact -3.0)) ; => (1/4 100000000000000000000 0.125 -3)
(exact +inf.0) ; error: no exact value

(list (expt 2 10) (expt 2 -2) (expt -2/3 3) (expt 0 0) (expt 2.0 3) (expt -2.0 3) (expt 4 0.5)) ; => (1024 1/4 -8/27 1 8.0 -8.0 2.0)
(list (expt -1 (expt 10 30)) (expt -1 -3) (expt 1 (expt 10 30)) (expt 0 5)) ; => (1 -1 1 0)
(expt 8/27 2/3) ; => 4/9
(expt 0 -1) ; error: division by zero
(expt -8 1/3) ; error: complex
(list (square 5) (sqrt 16) (sqrt 1/4) (sqrt 2.25) (sqrt 2)) ; => (25 4 1/2 1.5 1.4142135623730951)
(= (sqrt (expt 10 400)) (expt 10 200)) ; => #t
(< 3.16e200 (sqrt (expt 10 401)) 3.17e200) ; => #t
(sqrt -4) ; error: complex
(call-with-values (lambda () (exact-integer-sqrt 17)) list) ; => (4 1)
(map (lambda (x) (round (* 1000 x))) (list (exp 1) (log 8 2) (sin 1) (cos 1) (tan 1))) ; => (2718.0 3000.0 841.0 540.0 1557.0)
(map (lambda (x) (round (* 1000 x))) (list (asin 1) (acos -1) (atan 1) (atan -1 -1))) ; => (1571.0 3142.0 785.0 -2356.0)
(round (log (expt 10 1000) 10)) ; => 1000.0
(log -1) ; error: complex

(list (number->string 255 16) (number->string -5/3 2) (number->string 0.1)) ; => ("ff" "-101/11" "0.1")
(map string->number '("12" "1e2" "#xff" "1/3" "" "-" "1/0" "1 " "d6")) ; => (12 100.0 255 1/3 #f #f #f #f #f)
(string->number "ff" 16) ; => 255
(number->string 1 1) ; error: expected a radix
