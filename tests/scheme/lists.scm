;;; R7RS 6.4: pairs and lists; and filter, fold, iota and sort.

(let ((pair (cons 1 2))) (set-car! pair 3) (set-cdr! pair '(4)) pair) ; => (3 4)
(list (cadr '(1 2)) (cdar '((1 . 2))) (caddr '(1 2 3)) (cadadr '(1 (2 3))) (cddddr '(1 2 3 4 5))) ; => (2 2 3 3 (5))
(map list? '(() (1) (1 . 2) 3 #0=(1 . #0#))) ; => (#t #t #f #f #f)
(list (make-list 2 'x) (length '(1 2 3)) (reverse '(1 (2 3) 4))) ; => ((x x) 3 (4 (2 3) 1))
(list (append) (append '(1) '() '(2 3) 4) (append '() 'a)) ; => (() (1 2 3 . 4) a)
(let ((end (list 2))) (eq? end (cdr (append '(1) end)))) ; => #t
(list (list-tail '(1 2) 2) (list-ref '(a b c) 1) (list-ref '#0=(a b . #0#) 5)) ; => (() b b)
(let* ((old (list 1 2)) (new (list-copy old))) (list-set! new 1 'x) (list old new)) ; => ((1 2) (1 x))
(list (list-copy '(1 . 2)) (list-copy 3)) ; => ((1 . 2) 3)
(list (memq 'b '(a b c)) (memv 1.5 '(1 1.5)) (member "b" '("a" "b")) (memq 'z '(a))) ; => ((b c) (1.5) ("b") #f)
(list (assq 'b '((a 1) (b 2))) (assv 3 '((1 . 2))) (assoc '(a) '(((a) . 1)))) ; => ((b 2) #f ((a) . 1))
(list (member 2 '(1 2 3) <) (assoc 2.0 '((1 a) (2 b)) =)) ; => ((3) (2 b))

(car '()) ; error: expected a pair, got ()
(length '(1 . 2)) ; error: expected a list
(list-ref '(a) 1) ; error: 1 is past the end of (a)
(assq 'a '(1)) ; error: expected a pair
(make-list -1) ; error: not negative
(length '#0=(1 . #0#)) ; error: circular
(append '#0=(1 . #0#) '()) ; error: circular
(memq 'z '(a . #0=(b c . #0#))) ; error: circular
(list-copy '#0=(1 . #0#)) ; error: circular

(filter odd? '(1 2 3 4 5)) ; => (1 3 5)
(fold cons '() '(1 2 3)) ; => (3 2 1)
(fold (lambda (a b sum) (+ sum (* a b))) 0 '(1 2 3) '(4 5)) ; => 14
(list (iota 0) (iota 3) (iota 3 1) (iota 3 0 1/2)) ; => (() (0 1 2) (1 2 3) (0 1/2 1))
(iota -1) ; error: not negative
(list (sort '() <) (sort '(1) <) (sort '(5 3 6 1 4 2 3) <)) ; => (() (1) (1 2 3 3 4 5 6))
(sort '#(1 3 2) >) ; => #(3 2 1)
(sort > '(1 3 2)) ; => (3 2 1)
(sort '((1 a) (0 b) (1 c) (0 d) (1 e)) (lambda (x y) (< (car x) (car y)))) ; => ((0 b) (0 d) (1 a) (1 c) (1 e))
(let ((items (list 2 1))) (sort items <) items) ; => (2 1)
(sort 5 <) ; error: list or vector

(find even? '(1 2 4)) ; => 2
(find even? '(1 3)) ; => #f
(remove even? '(1 2 3)) ; => (1 3)
(last '(1 2 3)) ; => 3
(list-index even? '(1 3 4)) ; => 2
(list-index < '(3 1) '(2 1)) ; => #f
(call-with-values (lambda () (partition even? '(1 2 3))) list) ; => ((2) (1 3))
(string-join '("a" "b")) ; => "a b"
(string-join '("a" "b") ", ") ; => "a, b"
(string-join '() ", ") ; => ""
