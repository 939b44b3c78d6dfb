;;; R7RS 6.6 and 6.7: characters and strings.

(list (char<? #\a #\b #\c) (char=? #\a #\A) (char-ci=? #\a #\A) (char>=? #\b #\b #\a)) ; => (#t #f #t #t)
(list (char-alphabetic? #\λ) (char-numeric? #\7) (char-whitespace? #\tab)) ; => (#t #t #t)
(list (char-upper-case? #\Λ) (char-lower-case? #\Λ) (char-numeric? #\½)) ; => (#t #f #f)
(list (char-upcase #\λ) (char-downcase #\A) (char-foldcase #\ς) (char-upcase #\ß)) ; => (#\Λ #\a #\σ #\ß)
(map digit-value '(#\0 #\9 #\x0664 #\a #\/ #\:)) ; => (0 9 4 #f #f #f)
(integer->char 955) ; => #\λ
(integer->char #xD800) ; error: Unicode scalar value

(list (string #\a #\b) (make-string 2 #\λ) (string-length "añ🎲") (string-ref "añ🎲" 2)) ; => ("ab" "λλ" 3 #\🎲)
(list (substring "dragon" 1 4) (string-copy "dragon" 4) (string-append "a" "" "bc")) ; => ("rag" "on" "abc")
(list (string->list "abc" 1) (list->string '(#\x #\y))) ; => ((#\b #\c) "xy")
(let ((text (make-string 4 #\-))) (string-set! text 0 #\λ) (string-fill! text #\* 2 3) text) ; => "λ-*-"
(let ((text (string-copy "abcde"))) (string-copy! text 1 text 0 3) text) ; => "aabce"
(list (string<? "ab" "abc" "b") (string=? "a" "a" "b") (string>? "b" "a") (string-ci<? "a" "B")) ; => (#t #f #t #t)
(list (string-upcase "Straße") (string-downcase "ΧΑΟΣ") (string-foldcase "Maß")) ; => ("STRASSE" "χαος" "mass")
(string-ci=? "Straße" "STRASSE") ; => #t

(string-ref "abc" 3) ; error: expected an index below 3, got 3
(substring "abc" 2 1) ; error: expected an index
(string-append "a" 'b) ; error: expected a string
(list->string '(1)) ; error: expected a character
(string-copy! (make-string 2) 1 "ab") ; error: cannot copy 2 items into room for 1
