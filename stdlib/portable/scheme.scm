;;; What the macros of syntax.scm expand to, in plain R7RS, for standalone output.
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

;; Calls the thunk with each (parameter . value) in force.
(define (%parameterize settings thunk)
  (if (null? settings)
      (thunk)
      (parameterize (((caar settings) (cdar settings)))
        (%parameterize (cdr settings) thunk))))

;; Runs the body of a guard. The clauses run outside it, and are given a thunk
;; that goes back in to raise the condition again.
(define (%guard body clauses)
  ((call/cc
    (lambda (leave)
      (define (handler condition)
        (call/cc
         (lambda (return)
           (leave (lambda () (clauses condition (lambda () (return #f)))))))
        (raise-continuable condition))
      (call-with-values (lambda () (with-exception-handler handler body))
        (lambda results (lambda () (apply values results))))))))

;; A promise of the value of the thunk.
(define (%delay thunk)
  (delay (thunk)))

;; A promise of the value of the promise that the thunk returns.
(define (%delay-force thunk)
  (delay-force (thunk)))

;; The procedure for a list of (formals . procedure).
(define (%case-lambda clauses)
  (define (accepts? formals arguments)
    (cond ((null? formals) (null? arguments))
          ((pair? formals)
           (and (pair? arguments) (accepts? (cdr formals) (cdr arguments))))
          (else #t)))
  (lambda arguments
    (let try ((clauses clauses))
      (cond ((null? clauses)
             (error "no clause of this case-lambda takes the arguments" arguments))
            ((accepts? (caar clauses) arguments) (apply (cdar clauses) arguments))
            (else (try (cdr clauses)))))))

;; There is no quicker way to sort integers here.
(define (%sorted-integers items) #f)
