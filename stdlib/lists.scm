;;; Procedures that take a procedure over a list. Each goes from left to right.
;;;
;;; Standalone output copies those that R7RS lacks from here, so they and their
;;; helpers use only R7RS, and work in any order of evaluation.
;;;
;;; Some build their list by recursion, which exact odds solve once for each rest of
;;; the list. A loop is solved once for each way to get there.

;; The results of the procedure on each item, or on the items of several lists
;; side by side until the shortest ends.
(define (map procedure items . others)
  (cond ((pair? others)
         (let loop ((lists (cons items others)) (results '()))
           (if (memq '() lists)
               (reverse results)
               (loop (map cdr lists)
                     (cons (apply procedure (map car lists)) results)))))
        ((%short? items)
         (let next ((items items))
           (if (null? items)
               '()
               (let* ((rest (cdr items))
                      (result (procedure (car items))))
                 (cons result (next rest))))))
        (else
         (let loop ((items items) (results '()))
           (if (null? items)
               (reverse results)
               (loop (cdr items) (cons (procedure (car items)) results)))))))

;; Like map, for the effects alone.
(define (for-each procedure items . others)
  (if (null? others)
      (do ((items items (cdr items)))
          ((null? items))
        (procedure (car items)))
      (do ((lists (cons items others) (map cdr lists)))
          ((memq '() lists))
        (apply procedure (map car lists)))))

;; The rest of the list from the first item equal to the key, or #f.
(define (member key items . same?)
  (if (null? same?)
      (%member key items)
      (let loop ((items items))
        (cond ((null? items) #f)
              (((car same?) key (car items)) items)
              (else (loop (cdr items)))))))

;; The first entry whose car is equal to the key, or #f.
(define (assoc key entries . same?)
  (if (null? same?)
      (%assoc key entries)
      (let loop ((entries entries))
        (cond ((null? entries) #f)
              (((car same?) key (caar entries)) (car entries))
              (else (loop (cdr entries)))))))

;; The items that pass the test, in order.
(define (filter wanted? items)
  (let next ((items items))
    (cond ((null? items) '())
          ((wanted? (car items)) (cons (car items) (next (cdr items))))
          (else (next (cdr items))))))

;; The items that fail the test, in order.
(define (remove unwanted? items)
  (filter (lambda (item) (not (unwanted? item))) items))

;; Two values: the items that pass the test, and those that fail it.
(define (partition wanted? items)
  (let loop ((items items) (passed '()) (failed '()))
    (cond ((null? items) (values (reverse passed) (reverse failed)))
          ((wanted? (car items)) (loop (cdr items) (cons (car items) passed) failed))
          (else (loop (cdr items) passed (cons (car items) failed))))))

;; The first item that passes the test, or #f.
(define (find wanted? items)
  (cond ((null? items) #f)
        ((wanted? (car items)) (car items))
        (else (find wanted? (cdr items)))))

;; The place of the first item that passes the test, counted from 0, or #f.
(define (list-index wanted? items . others)
  (let loop ((lists (cons items others)) (place 0))
    (cond ((memq '() lists) #f)
          ((apply wanted? (map car lists)) place)
          (else (loop (map cdr lists) (+ place 1))))))

;; The last item of a list, which must have one.
(define (last items)
  (cond ((not (pair? items)) (error "expected a list that is not empty, got" items))
        ((pair? (cdr items)) (last (cdr items)))
        (else (car items))))

;; The strings as one, with a space between them or with the delimiter that is given.
;; After that may come 'prefix or 'suffix, to have it before or after each string.
(define (string-join strings . options)
  (let* ((delimiter (if (pair? options) (car options) " "))
         (grammar (if (and (pair? options) (pair? (cdr options))) (cadr options) 'infix))
         (parts (append-map (lambda (string) (list delimiter string)) strings)))
    (cond ((not (memq grammar '(infix strict-infix prefix suffix)))
           (error "expected 'infix, 'strict-infix, 'prefix or 'suffix, got" grammar))
          ((and (null? parts) (eq? grammar 'strict-infix)) (error "there are no strings to join"))
          ((or (null? parts) (eq? grammar 'prefix)) (apply string-append parts))
          ((eq? grammar 'suffix) (apply string-append (append (cdr parts) (list delimiter))))
          (else (apply string-append (cdr parts))))))

;; Combines each item with the result so far: (combine item result).
(define (fold combine result items . others)
  (if (null? others)
      (let loop ((items items) (result result))
        (if (null? items)
            result
            (loop (cdr items) (combine (car items) result))))
      (let loop ((lists (cons items others)) (result result))
        (if (memq '() lists)
            result
            (loop (map cdr lists)
                  (apply combine (append (map car lists) (list result))))))))

;; Like fold, starting from the first item. The default is for an empty list.
(define (reduce combine default items)
  (if (null? items) default (fold combine (car items) (cdr items))))

;; The first true result of the test, or #f.
(define (any test items . others)
  (let loop ((lists (cons items others)))
    (and (not (memq '() lists))
         (let ((rests (map cdr lists)))
           (or (apply test (map car lists))
               (loop rests))))))

;; #f as soon as the test fails, or else its last result.
(define (every test items . others)
  (let loop ((lists (cons items others)) (last #t))
    (if (and last (not (memq '() lists)))
        (let* ((rests (map cdr lists))
               (result (apply test (map car lists))))
          (loop rests result))
        last)))

;; The first n items. The two arguments may come either way round.
(define (take items n)
  (if (and (number? items) (not (number? n)))
      (take n items)
      (let loop ((rest items) (left n) (taken '()))
        (cond ((eqv? left 0) (reverse taken))
              ((and (pair? rest) (exact-integer? left) (> left 0))
               (loop (cdr rest) (- left 1) (cons (car rest) taken)))
              (else (error "cannot take this many items of the list:" n items))))))

;; The results of the procedure that are not #f.
(define (filter-map procedure items . others)
  (let loop ((lists (cons items others)) (results '()))
    (if (memq '() lists)
        (reverse results)
        (let* ((rests (map cdr lists))
               (result (apply procedure (map car lists))))
          (loop rests (if result (cons result results) results))))))

;; The lists that the procedure gives, joined.
(define (append-map procedure items . others)
  (let next ((lists (cons items others)))
    (if (memq '() lists)
        '()
        (let* ((rests (map cdr lists))
               (result (apply procedure (map car lists))))
          (append result (next rests))))))

;; The items without those that are equal to an earlier one.
(define (delete-duplicates items . same?)
  (define (seen? item kept)
    (if (null? same?)
        (member item kept)
        (any (lambda (earlier) ((car same?) earlier item)) kept)))
  (reverse (fold (lambda (item kept) (if (seen? item kept) kept (cons item kept)))
                 '()
                 items)))

;; A list of n numbers: (iota n), (iota n start) or (iota n start step).
(define (iota n . options)
  (if (not (and (exact-integer? n) (>= n 0)))
      (error "expected a whole number that is not negative, got" n))
  (let* ((start (if (pair? options) (car options) 0))
         (rest (if (pair? options) (cdr options) '()))
         (step (if (pair? rest) (car rest) 1)))
    (let loop ((index (- n 1)) (numbers '()))
      (if (< index 0)
          numbers
          (loop (- index 1) (cons (+ start (* index step)) numbers))))))

;; A sorted copy of a list or vector. Ties keep their order. The two arguments
;; may come either way round.
(define (sort items less?)
  (cond ((null? items) '())
        ((pair? items)
         (or (and (eq? less? <) (%sorted-integers items))
             (and (eq? less? >) (cond ((%sorted-integers items) => reverse) (else #f)))
             (%sort-first (length items) items less?)))
        ((vector? items) (list->vector (sort (vector->list items) less?)))
        ((and (procedure? items) (not (procedure? less?))) (sort less? items))
        (else (error "expected a list or vector to sort, got" items))))

;; The first n items, sorted. There is at least one.
(define (%sort-first n items less?)
  (cond ((= n 1) (cons (car items) '()))
        ((= n 2)
         (let ((a (car items)) (b (cadr items)))
           (if (less? b a) (list b a) (list a b))))
        (else
         (let* ((half (quotient n 2))
                (left (%sort-first half items less?))
                (right (%sort-first (- n half) (list-tail items half) less?)))
           (%merge-sorted left right less?)))))

;; Merges two sorted lists, neither of them empty. Ties go to the left.
(define (%merge-sorted left right less?)
  (if (less? (car right) (car left))
      (let ((rest (cdr right)))
        (cons (car right) (if (null? rest) left (%merge-sorted left rest less?))))
      (let ((rest (cdr left)))
        (cons (car left) (if (null? rest) right (%merge-sorted rest right less?))))))
