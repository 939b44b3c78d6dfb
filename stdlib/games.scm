;;; What a game is written with: results with fields, rolls with options, commands and ordered words.

;; A result with named parts. It is plain data, and a pool in it is totalled.
(define-syntax fields
  (syntax-rules ()
    ((_ (name value) (other-name other-value) ...)
     (let ((name (result value)) (other-name (result other-value)) ...)
       (vector 'fields '(name other-name ...) name other-name ...)))))

(define (fields? x)
  (and (vector? x)
       (> (vector-length x) 2)
       (eq? (vector-ref x 0) 'fields)
       (list? (vector-ref x 1))
       (= (vector-length x) (+ 2 (length (vector-ref x 1))))))

;; The part of a result that has this name.
(define (field name x)
  (let* ((names (if (and (symbol? name) (fields? x)) (vector-ref x 1) '()))
         (found (or (memq name names) (member name names %same-name?))))
    (if found
        (vector-ref x (- (vector-length x) (length found)))
        (%no-field name x))))

;; Dice text cannot spell a hyphen, so there an underscore stands for one.
(define (%same-name? a b)
  (define (spelt name)
    (map (lambda (c) (if (char=? c #\_) #\- c)) (string->list (symbol->string name))))
  (or (eq? a b) (equal? (spelt a) (spelt b))))

;; A total, with true as 1 and false as 0.
(define (as-number x)
  (if (boolean? x) (if x 1 0) (total x)))

;; Whether an option is switched on. Dice text gives 0 where a comparison is false, and Scheme would take that for true.
(define (on? option)
  (not (or (not option) (eqv? option 0))))

;; An argument that is given by name.
(define (by-name name value)
  (vector 'by-name name value))

(define (%by-name? x)
  (and (vector? x) (= (vector-length x) 3) (eq? (vector-ref x 0) 'by-name)))

;; Defines a procedure whose parameters may have defaults, and whose arguments may be given by name.
(define-syntax define-roll
  (syntax-rules ()
    ((_ (name . formals) first body ...)
     (define (name . given)
       (%signature formals first)
       (let ((arranged (if (%in-order? 'formals given) given (%arranged 'formals given))))
         (if arranged
             (%with-arguments formals arranged (let () first body ...))
             (%refuse-arguments 'name 'formals given)))))))

;; The expander reads this at the start of a procedure, for its help and to check its calls.
(define-syntax %signature
  (syntax-rules ()
    ((_ formals first) #f)))

(define-syntax %with-arguments
  (syntax-rules ()
    ((_ () arguments body) body)
    ((_ ((name default) . formals) arguments body)
     (let ((name (if (or (null? arguments) (%by-name? (car arguments))) default (car arguments)))
           (rest (if (null? arguments) arguments (cdr arguments))))
       (%with-arguments formals rest body)))
    ((_ ((part ...) . formals) arguments body)
     (syntax-error "a parameter is a name, or a name and its default, and not" (part ...)))
    ((_ (name . formals) arguments body)
     (let ((name (car arguments)) (rest (cdr arguments)))
       (%with-arguments formals rest body)))
    ((_ name arguments body)
     (let ((name arguments)) body))))

;; Whether the arguments surely fit as they are, with any that are left out at the end.
(define (%in-order? formals given)
  (cond ((not (pair? formals)) (null? given))
        ((null? given) (and (pair? (car formals)) (%in-order? (cdr formals) given)))
        (else (and (not (vector? (car given))) (%in-order? (cdr formals) (cdr given))))))

;; The arguments in the order of the parameters, or #f if they do not fit. One that is left out has no name.
(define (%arranged formals given)
  (define (then argument given)
    (let ((rest (%arranged (cdr formals) given)))
      (and rest (cons argument rest))))
  (cond ((null? formals) (and (null? given) '()))
        ((symbol? formals) (and (not (find %by-name? given)) given))
        ((and (pair? given) (not (%by-name? (car given)))) (then (car given) (cdr given)))
        ((%option (if (pair? (car formals)) (caar formals) (car formals)) given)
         => (lambda (option)
              (then (vector-ref option 2) (remove (lambda (own) (eq? own option)) given))))
        (else (and (pair? (car formals)) (then '#(by-name #f #f) given)))))

(define (%option name given)
  (and (pair? given)
       (let ((names (map (lambda (own) (and (%by-name? own) (vector-ref own 1))) given)))
         (cond ((or (memq name names)
                    (member name names (lambda (a b) (and (symbol? b) (%same-name? a b)))))
                => (lambda (rest) (list-ref given (- (length given) (length rest)))))
               (else #f)))))

(define (%refuse-arguments name formals given)
  (let ((named (map (lambda (option) (vector-ref option 1)) (filter %by-name? given))))
    (%misfit name formals (- (length given) (length named)) named)))

;; Gives a game a short form for dice text, such as "dh{bonus}". Each hole is a variable of the body.
(define-syntax define-command
  (syntax-rules ()
    ((_ template first body ...) (%declare "command" template first body ...))))

;; Runs the command that has this template, with a number for each hole.
(define-syntax run-command
  (syntax-rules ()
    ((_ template number ...) (%run-command template number ...))))

;; The expander puts the command's own procedure in the place of this one.
(define (%run-command template . numbers)
  (error "`run-command` needs its template written out as a string"))

;; Defines a list of words, worst first, and has charts and questions put them in that order.
(define-syntax define-order
  (syntax-rules ()
    ((_ name (word ...))
     (begin
       (%declare "order" word ...)
       (define name '(word ...))))))
