;;; Derived procedures on vectors, strings, numbers and records.

;; Like map, over vectors.
(define (vector-map procedure first . others)
  (list->vector
   (apply map procedure (vector->list first) (map vector->list others))))

;; Like for-each, over vectors.
(define (vector-for-each procedure first . others)
  (if (null? others)
      (let ((end (vector-length first)))
        (do ((index 0 (+ index 1)))
            ((= index end))
          (procedure (vector-ref first index))))
      (%for-each-across procedure (cons first others) vector-length vector-ref)))

;; Like map, over strings. The procedure returns characters.
(define (string-map procedure first . others)
  (list->string
   (apply map procedure (string->list first) (map string->list others))))

;; Like for-each, over strings.
(define (string-for-each procedure first . others)
  (if (null? others)
      (let ((end (string-length first)))
        (do ((index 0 (+ index 1)))
            ((= index end))
          (procedure (string-ref first index))))
      (%for-each-across procedure (cons first others) string-length string-ref)))

;; Calls the procedure on the items of several sequences side by side.
(define (%for-each-across procedure sequences size item)
  (let ((end (apply min (map size sequences))))
    (do ((index 0 (+ index 1)))
        ((= index end))
      (apply procedure (map (lambda (sequence) (item sequence index)) sequences)))))

;; The simplest rational number that is within the tolerance of x.
(define (rationalize x tolerance)
  (define (simplest low high)
    (let ((whole (floor low)))
      (cond ((= whole low) whole)
            ((< whole (floor high)) (+ whole 1))
            (else (+ whole (/ (simplest (/ (- high whole)) (/ (- low whole)))))))))
  (cond ((or (nan? x) (nan? tolerance)) +nan.0)
        ((infinite? tolerance) (if (infinite? x) +nan.0 0.0))
        ((infinite? x) x)
        ((or (inexact? x) (inexact? tolerance))
         (inexact (rationalize (exact x) (exact tolerance))))
        (else
         (let ((low (- x (abs tolerance))) (high (+ x (abs tolerance))))
           (cond ((positive? low) (simplest low high))
                 ((negative? high) (- (simplest (- high) (- low))))
                 (else 0))))))

;; A new record type: a fresh list of its name and its fields.
(define (%record-type name fields constructor-fields)
  (do ((rest fields (cdr rest)))
      ((null? rest))
    (when (memq (car rest) (cdr rest))
      (error "this record type has two fields named" (car rest))))
  (do ((rest constructor-fields (cdr rest)))
      ((null? rest) (cons name fields))
    (unless (memq (car rest) fields)
      (error "this record type has no field named" (car rest)))))

;; What %field needs to find a field: the type, and a word of the record.
;; The first two words are its header and its type.
(define (%record-field type name)
  (cons type (+ 2 (- (length (cdr type)) (length (memq name (cdr type)))))))

;; The procedure that recognises records of a type.
(define (%record-predicate type)
  (lambda (object) (%record? object type)))

;; The procedure that reads a field.
(define (%record-accessor type name)
  (let ((field (%record-field type name)))
    (lambda (record) (%field record field))))

;; The procedure that changes a field.
(define (%record-modifier type name)
  (let ((field (%record-field type name)))
    (lambda (record value) (%set-field! record field value))))
