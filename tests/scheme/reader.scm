;;; R7RS 2 and 7.1: how text is read, and how `write` gives it back.

'(#t #true #f #false) ; => (#t #t #f #f)
'(a . (b . (c))) ; => (a b c)
'(a b . c) ; => (a b . c)
'(1 #| a #| nested |# comment |# 2) ; => (1 2)
'(1 #;(2 3) 4 #; #; 5 6 7) ; => (1 4 7)
'(a . #;b c) ; => (a . c)
(car ''a) ; => quote
(map car '(`a ,b ,@c)) ; => (quasiquote unquote unquote-splicing)
'(+ - ... ->x <=? a.b !$%&*/:<=>?^_~) ; => (+ - ... ->x <=? a.b !$%&*/:<=>?^_~)
(symbol->string '|two words|) ; => "two words"
(eq? '|d\x69;e| 'die) ; => #t
(eq? 'Die 'die) ; => #f
'(|| |1| |a b|) ; => (|| |1| |a b|)

'(#xff #b-101 #o17 #d10 #XFF) ; => (255 -5 15 10 255)
'(#e1.5 #i1/4 #e#x10 #x#i10) ; => (3/2 0.25 16 16.0)
'(1e3 .5 -2. +7 6/4) ; => (1000.0 0.5 -2.0 7 3/2)
'(+inf.0 -inf.0 +nan.0 -0.0) ; => (+inf.0 -inf.0 +nan.0 -0.0)
123456789012345678901234567890 ; => 123456789012345678901234567890

(map char->integer '(#\a #\space #\newline #\x41 #\x #\( #\λ)) ; => (97 32 10 65 120 40 955)
(map char->integer '(#\alarm #\backspace #\delete #\escape #\null #\return #\tab)) ; => (7 8 127 27 0 13 9)
(map char->integer (string->list "\a\b\t\n\r\"\\\x3bb;")) ; => (7 8 9 10 13 34 92 955)
"one \
   line" ; => "one line"
#(1 "a" #\b (c)) ; => #(1 "a" #\b (c))
#u8(0 255) ; => #u8(0 255)

(let ((x '(#0=(1) #0#))) (eq? (car x) (cadr x))) ; => #t
'#0=(a b . #0#) ; => #0=(a b . #0#)
'(#!fold-case Die #!no-fold-case Die) ; => (die Die)

(+ 1 2 ; error: never closed
"no end ; error: never closed
) ; error: `)`
'(1 . 2 3) ; error: dot
#u8(256) ; error: 255
'#1# ; error: label
#\nonesuch ; error: character
