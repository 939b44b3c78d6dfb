;;; What standalone output needs of the interpreter, in plain R7RS: mapping in order, and
;;; the record types that cannot be written as the script wrote them.
;;;
;;; Nothing here depends on the order in which arguments are evaluated.

;; Like map, always from left to right.
(define (%map procedure . lists)
  (let loop ((lists lists) (results '()))
    (if (memq '() lists)
        (reverse results)
        (let ((result (apply procedure (map car lists))))
          (loop (map cdr lists) (cons result results))))))

;; Like vector-map, always from left to right.
(define (%vector-map procedure . vectors)
  (list->vector (apply %map procedure (map vector->list vectors))))

;; Like string-map, always from left to right.
(define (%string-map procedure . strings)
  (list->string (apply %map procedure (map string->list strings))))

;; One real record type stands for all those of the program. These are its
;; constructor, its predicate and its two accessors.
(define %instance
  (let ()
    (define-record-type instance
      (make-instance type fields)
      instance?
      (type instance-type)
      (fields instance-fields))
    (vector make-instance instance? instance-type instance-fields)))

;; A new record type: a fresh list of its name and its fields.
(define (%record-type name fields constructor-fields)
  (cons name fields))

;; A record of a type.
(define (%record type . fields)
  ((vector-ref %instance 0) type (list->vector fields)))

;; The procedure that recognises records of a type.
(define (%record-predicate type)
  (lambda (object)
    (and ((vector-ref %instance 1) object)
         (eq? ((vector-ref %instance 2) object) type))))

;; The vector of the fields of a record, which must be of this type.
(define (%record-fields type record)
  (if ((%record-predicate type) record)
      ((vector-ref %instance 3) record)
      (error "expected a record of type" (car type) record)))

;; Where a field is in that vector.
(define (%record-index type name)
  (- (length (cdr type)) (length (memq name (cdr type)))))

;; The procedure that reads a field.
(define (%record-accessor type name)
  (let ((index (%record-index type name)))
    (lambda (record) (vector-ref (%record-fields type record) index))))

;; The procedure that changes a field.
(define (%record-modifier type name)
  (let ((index (%record-index type name)))
    (lambda (record value) (vector-set! (%record-fields type record) index value))))

;; There is no quicker way to sort integers here.
(define (%sorted-integers items) #f)
