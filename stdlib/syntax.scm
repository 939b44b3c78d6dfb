;;; The derived forms of R7RS.
;;;
;;; Standalone output knows what these expand to (src/emit/derived.rs), and
;;; writes them as they were.

;; Runs the body if the test is true.
(define-syntax when
  (syntax-rules ()
    ((_ test first rest ...)
     (if test (begin first rest ...)))))

;; Runs the body if the test is false.
(define-syntax unless
  (syntax-rules ()
    ((_ test first rest ...)
     (if (not test) (begin first rest ...)))))

;; Chooses the first clause that lists the key.
(define-syntax case
  (syntax-rules (else)
    ((_ key ((datum ...) . body) ... (else . otherwise))
     (let ((value key))
       (cond ((or (eqv? value 'datum) ...) (%case-body value . body))
             ...
             (else (%case-body value . otherwise)))))
    ((_ key ((datum ...) . body) ...)
     (let ((value key))
       (cond ((or (eqv? value 'datum) ...) (%case-body value . body))
             ...)))))

;; The body of one clause of a case.
(define-syntax %case-body
  (syntax-rules (=>)
    ((_ value => receiver) (receiver value))
    ((_ value first rest ...) (begin first rest ...))))

;; Repeats the commands, stepping each variable, until the test is true.
(define-syntax do
  (syntax-rules ()
    ((_ ((name start step ...) ...) (test) command ...)
     (do ((name start step ...) ...) (test (if #f #f)) command ...))
    ((_ ((name start step ...) ...) (test result ...) command ...)
     (let loop ((name start) ...)
       (if test
           (begin result ...)
           (begin command ... (loop (%do-step name step ...) ...)))))))

;; The next value of a variable of do.
(define-syntax %do-step
  (syntax-rules ()
    ((_ name) name)
    ((_ name step) step)))

;; Binds the values of each expression. No expression sees another's names.
(define-syntax let-values
  (syntax-rules ()
    ((_ () body ...)
     (let () body ...))
    ((_ ((formals expression)) body ...)
     (call-with-values (lambda () expression) (lambda formals body ...)))
    ((_ (earlier ... (formals expression)) body ...)
     (let ((producer (lambda () expression)))
       (let-values (earlier ...)
         (call-with-values producer (lambda formals body ...)))))))

;; Binds the values of each expression in turn.
(define-syntax let*-values
  (syntax-rules ()
    ((_ () body ...)
     (let () body ...))
    ((_ (first rest ...) body ...)
     (let-values (first) (let*-values (rest ...) body ...)))))

;; Defines a name for each value of the expression.
(define-syntax define-values
  (syntax-rules ()
    ((_ (name ...) expression)
     (begin
       (define results
         (call-with-values (lambda () expression)
           (lambda (name ...) (list name ...))))
       (define name
         (let ((value (car results)))
           (set! results (cdr results))
           value))
       ...))
    ((_ (first name ... . rest) expression)
     (define-values (first name ... rest)
       (call-with-values (lambda () expression)
         (lambda (first name ... . rest) (values first name ... rest)))))
    ((_ all expression)
     (define all (call-with-values (lambda () expression) list)))))

;; Defines a new type, with its constructor, predicate, accessors and modifiers.
;; The constructor comes last, so that it may have the name of the type.
(define-syntax define-record-type
  (syntax-rules ()
    ((_ type (constructor argument ...) predicate (field procedure ...) ...)
     (begin
       (define type (%record-type 'type '(field ...) '(argument ...)))
       (define predicate (%record-predicate type))
       (%define-field type field procedure ...)
       ...
       (define constructor
         (let ((kind type) (field #f) ...)
           (define (constructor argument ...) (%record kind field ...))
           constructor))))))

;; Defines the accessor of one field, and its modifier if it has one.
(define-syntax %define-field
  (syntax-rules ()
    ((_ type field accessor)
     (define accessor (%record-accessor type 'field)))
    ((_ type field accessor modifier)
     (begin
       (define accessor (%record-accessor type 'field))
       (define modifier (%record-modifier type 'field))))))

;; Gives parameters other values while the body runs.
(define-syntax parameterize
  (syntax-rules ()
    ((_ ((parameter value) ...) body ...)
     (%parameterize (list (cons parameter value) ...) (lambda () body ...)))))

;; Runs the body. If it raises something, the clauses choose as in cond;
;; what none of them takes is raised again.
(define-syntax guard
  (syntax-rules (else)
    ((_ (condition clause ... (else result ...)) body ...)
     (%guard (lambda () body ...)
             (lambda (condition decline) (cond clause ... (else result ...)))))
    ((_ (condition clause ...) body ...)
     (%guard (lambda () body ...)
             (lambda (condition decline) (cond clause ... (else (decline))))))))

;; A promise of the value of the expression.
(define-syntax delay
  (syntax-rules ()
    ((_ expression) (%delay (lambda () expression)))))

;; A promise of the value of another promise. A chain of these is forced in
;; constant space.
(define-syntax delay-force
  (syntax-rules ()
    ((_ expression) (%delay-force (lambda () expression)))))

;; A procedure that runs the first clause to accept its arguments.
(define-syntax case-lambda
  (syntax-rules ()
    ((_ (formals body ...) ...)
     (%case-lambda (list (cons 'formals (lambda formals body ...)) ...)))))
