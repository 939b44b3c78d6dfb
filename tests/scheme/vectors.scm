;;; R7RS 6.8 and 6.9: vectors and bytevectors.

(list (vector) (make-vector 2 'a) (vector-length '#(1 2 3)) (vector-ref '#(a b) 1)) ; => (#() #(a a) 3 b)
(let ((v (make-vector 4 0))) (vector-set! v 0 'x) (vector-fill! v 7 2) v) ; => #(x 0 7 7)
(list (vector->list '#(1 2 3) 1 2) (list->vector '(1 2))) ; => ((2) #(1 2))
(list (vector-copy '#(1 2 3) 1) (vector-append '#(1) '#() '#(2))) ; => (#(2 3) #(1 2))
(let ((v (vector 1 2 3 4))) (vector-copy! v 1 v 0 3) v) ; => #(1 1 2 3)
(let ((v (vector 1 2 3 4))) (vector-copy! v 0 v 1) v) ; => #(2 3 4 4)
(list (string->vector "abc" 1) (vector->string '#(1 #\a #\b) 1)) ; => (#(#\b #\c) "ab")
(vector-ref '#(1) 1) ; error: expected an index below 1, got 1
(vector-ref '#(1) -1) ; error: expected an index
(vector-set! (vector 1) 0.0 1) ; error: expected an index
(vector-ref '(1) 0) ; error: expected a vector

(list (bytevector 1 2) (make-bytevector 2 7) (bytevector-length #u8(1)) (bytevector? '#(1))) ; => (#u8(1 2) #u8(7 7) 1 #f)
(let ((b (bytevector 1 2 3))) (bytevector-u8-set! b 0 255) (bytevector-copy! b 1 #u8(9)) b) ; => #u8(255 9 3)
(list (bytevector-u8-ref #u8(5 6) 1) (bytevector-copy #u8(1 2 3) 1 2) (bytevector-append #u8(1) #u8(2))) ; => (6 #u8(2) #u8(1 2))
(list (string->utf8 "aλ" 1) (utf8->string #u8(97 206 187))) ; => (#u8(206 187) "aλ")
(bytevector 256) ; error: expected a byte
(utf8->string #u8(206)) ; error: expected UTF-8
