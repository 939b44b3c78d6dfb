;;; R7RS 6.13: input and output.

(define (printed print value)
  (let ((port (open-output-string)))
    (print value port)
    (get-output-string port)))
(define (all-from next port)
  (let ((item (next port)))
    (if (eof-object? item) '() (cons item (all-from next port)))))

(printed display '("a" #\b (1.5 c))) ; => "(a b (1.5 c))"
(printed write '("a" #\b)) ; => "(\"a\" #\\b)"
(define shared (let ((x (list 1))) (list x x)))
(list (printed write shared) (printed write-simple shared)) ; => ("((1) (1))" "((1) (1))")
(printed write-shared shared) ; => "(#0=(1) #0#)"
(printed display '#0=(1 . #0#)) ; => "#0=(1 . #0#)"
(printed (lambda (text port) (write-string text port 1 3) (write-char #\λ port) (newline port)) "abcd") ; => "bcλ\n"

(all-from read (open-input-string "1 (a . b) \"s\" #;skipped x")) ; => (1 (a . b) "s" x)
(all-from read (open-input-string "#!fold-case A B")) ; => (a b)
(all-from read-char (open-input-string "aλ")) ; => (#\a #\λ)
(all-from read-line (open-input-string "a\n\nb\r\nc")) ; => ("a" "" "b" "c")
(all-from (lambda (port) (read-string 2 port)) (open-input-string "aλcde")) ; => ("aλ" "cd" "e")
(let* ((port (open-input-string "x y")) (a (peek-char port)) (b (read port)) (c (read-char port)))
  (list a b c (char-ready? port))) ; => (#\x x #\space #t)
(list (eof-object? (read-char)) (eof-object? (read)) (eof-object? (eof-object))) ; => (#t #t #t)

(all-from read-u8 (open-input-bytevector #u8(1 2))) ; => (1 2)
(all-from (lambda (port) (read-bytevector 2 port)) (open-input-bytevector #u8(1 2 3))) ; => (#u8(1 2) #u8(3))
(let* ((port (open-input-bytevector #u8(7 8))) (b (make-bytevector 4 0)) (next (peek-u8 port)) (n (read-bytevector! b port 1)))
  (list next n b)) ; => (7 2 #u8(0 7 8 0))
(let ((port (open-output-bytevector)))
  (write-u8 1 port)
  (write-bytevector #u8(2 3 4) port 1)
  (flush-output-port port)
  (get-output-bytevector port)) ; => #u8(1 3 4)

(define (kinds port)
  (map (lambda (is?) (is? port)) (list port? input-port? output-port? textual-port? binary-port?)))
(kinds (open-input-string "")) ; => (#t #t #f #t #f)
(kinds (open-output-bytevector)) ; => (#t #f #t #f #t)
(kinds (current-error-port)) ; => (#t #f #t #t #f)
(kinds 1) ; => (#f #f #f #f #f)
(define used (open-input-string "a b"))
(let* ((before (input-port-open? used)) (item (call-with-port used read)))
  (list before item (input-port-open? used))) ; => (#t a #f)
(read-char used) ; error: this port is closed
(write 1 (open-input-string "")) ; error: expected a textual output port
(read-u8 (open-input-string "")) ; error: expected a binary input port
(close-input-port (open-output-string)) ; error: expected an input port
(read (open-input-string ")")) ; error: `)`
