;;; Continuations, exceptions, parameters and promises.
;;;
;;; The machine keeps the dynamic state in four registers:
;;;   0  the exception handlers, innermost first
;;;   1  the procedure that passes an error to them
;;;   2  the winds: the calls of dynamic-wind under way, innermost first
;;;   3  what parameterize has bound, as an association list

;; Calls the consumer with the values of the producer.
(define (call-with-values producer consumer)
  (apply consumer (%values->list (producer))))

;; Calls the receiver with a procedure that returns from this call.
(define (call-with-current-continuation receiver)
  (call/cc receiver))

;; The short name of call-with-current-continuation.
(define (call/cc receiver)
  (let ((handlers (%register 0))
        (winds (%register 2))
        (bindings (%register 3)))
    (%capture
     (lambda (frames)
       (receiver
        (lambda results
          (unless (eq? winds (%register 2))
            (%wind-to winds))
          (%restore! handlers bindings)
          (%resume frames
                   (if (and (pair? results) (null? (cdr results)))
                       (car results)
                       (apply values results)))))))))

;; Puts these handlers and parameter bindings in force.
(define (%restore! handlers bindings)
  (%set-register! 0 handlers)
  (%set-register! 1 %raise)
  (%set-register! 3 bindings))

;; Calls before whenever control enters the thunk, and after whenever it leaves.
(define (dynamic-wind before thunk after)
  (before)
  (let* ((outer (%register 2))
         (wind (vector (+ (%wind-depth outer) 1)
                       before after (%register 0) (%register 3))))
    (%set-register! 2 (cons wind outer))
    (let ((result (thunk)))
      (%set-register! 2 outer)
      (after)
      result)))

;; The length of a list of winds, which each wind records.
(define (%wind-depth winds)
  (if (null? winds) 0 (vector-ref (car winds) 0)))

;; Leaves and enters winds until those in force are the target.
(define (%wind-to target)
  (define (cross winds thunk-index)
    (let ((wind (car winds)))
      (%set-register! 2 (cdr winds))
      (%restore! (vector-ref wind 3) (vector-ref wind 4))
      ((vector-ref wind thunk-index))))
  (let ((here (%register 2)))
    (cond ((eq? here target))
          ((< (%wind-depth here) (%wind-depth target))
           (%wind-to (cdr target))
           (cross target 1)
           (%set-register! 2 target))
          (else
           (cross here 2)
           (%wind-to target)))))

;; Calls the thunk, and the handler with anything that the thunk raises.
(define (with-exception-handler handler thunk)
  (unless (procedure? handler)
    (%expected "a procedure" handler))
  (let ((outer (%register 0)))
    (%set-register! 0 (cons handler outer))
    (%set-register! 1 %raise)
    (let ((result (thunk)))
      (%set-register! 0 outer)
      result)))

;; Passes a condition to the innermost handler, which must not return.
(define (%raise condition)
  (let ((handlers (%register 0)))
    (%set-register! 0 (cdr handlers))
    ((car handlers) condition)
    (if (error-object? condition)
        (apply error "a handler returned from the error"
               (error-object-message condition)
               (error-object-irritants condition))
        (error "a handler returned from the raise of" condition))))

;; Passes a condition to the innermost handler, and returns what that returns.
(define (raise-continuable condition)
  (let ((handlers (%register 0)))
    (when (null? handlers)
      (raise condition))
    (%set-register! 0 (cdr handlers))
    (let ((result ((car handlers) condition)))
      (%set-register! 0 handlers)
      result)))

;; Runs the body of a guard. The clauses run outside it, and are given a thunk
;; that goes back in to raise the condition again.
(define (%guard body clauses)
  ((call/cc
    (lambda (leave)
      (define (handler condition)
        (call/cc
         (lambda (decline)
           (leave (lambda () (clauses condition decline)))))
        (raise-continuable condition))
      (let ((result (with-exception-handler handler body)))
        (lambda () result))))))

;; Scripts cannot open files, so nothing is a file error.
(define (file-error? object)
  #f)

;; A procedure that returns the value, or what parameterize has put in its
;; place. The converter, if given, is applied to each.
(define (make-parameter value . converter)
  (let ((convert (if (null? converter) values (car converter))))
    (%parameter (cons (convert value) convert))))

;; A parameter is known by its key: a pair of its first value and its converter.
;; Only %binding can ask for the key.
(define (%parameter key)
  (lambda request
    (cond ((null? request)
           (let ((binding (assq key (%register 3))))
             (if binding (cdr binding) (car key))))
          ((eq? (car request) %binding) key)
          (else (error "a parameter takes no arguments")))))

;; The entry in register 3 that gives a parameter a value. The primitives
;; look for the current ports under 0, 1 and 2.
(define (%binding parameter value)
  (define (port key fits? description)
    (if (fits? value) (cons key value) (%expected description value)))
  (cond ((%same-lambda? parameter (%parameter #f))
         (let ((key (parameter %binding)))
           (cons key ((cdr key) value))))
        ((eq? parameter current-input-port) (port 0 input-port? "an input port"))
        ((eq? parameter current-output-port) (port 1 output-port? "an output port"))
        ((eq? parameter current-error-port) (port 2 output-port? "an output port"))
        (else (%expected "a parameter" parameter))))

;; Calls the thunk with each (parameter . value) in force. Hidden bindings are
;; left out, so that looking one up is no slower deep in a recursion.
(define (%parameterize settings thunk)
  (let* ((outer (%register 3))
         (new (map (lambda (setting) (%binding (car setting) (cdr setting)))
                   settings))
         (visible (filter (lambda (old) (not (assq (car old) new))) outer)))
    (%set-register! 3 (append new visible))
    (let ((result (thunk)))
      (%set-register! 3 outer)
      result)))

;; A promise holds a pair: (#t . value) once it is forced, and until then
;; (#f . thunk), where the thunk returns another promise.
(define (%delay-force thunk)
  (%record 'promise (cons #f thunk)))

;; A promise of the value of the thunk.
(define (%delay thunk)
  (%delay-force (lambda () (%record 'promise (cons #t (thunk))))))

;; A promise that is already forced. A promise is returned as it is.
(define (make-promise value)
  (if (promise? value) value (%record 'promise (cons #t value))))

;; Whether the object is a promise.
(define (promise? object)
  (%record? object 'promise))

;; The value of a promise, computed the first time it is asked for.
(define (force promise)
  (if (promise? promise)
      (let ((state (%field promise '(promise . 2))))
        (if (car state)
            (cdr state)
            (let* ((next ((cdr state)))
                   (next-state (%field next '(promise . 2)))
                   (state (%field promise '(promise . 2))))
              ;; The thunk may have forced this very promise.
              (unless (car state)
                (set-car! state (car next-state))
                (set-cdr! state (cdr next-state))
                (%set-field! next '(promise . 2) state))
              (force promise))))
      promise))

;; The procedure for a list of (formals . procedure).
(define (%case-lambda clauses)
  (lambda arguments
    (let try ((clauses clauses))
      (when (null? clauses)
        (error "no clause of this case-lambda takes the arguments" arguments))
      (let match ((formals (caar clauses)) (rest arguments))
        (cond ((and (pair? formals) (pair? rest))
               (match (cdr formals) (cdr rest)))
              ((if (null? formals) (null? rest) (not (pair? formals)))
               (apply (cdar clauses) arguments))
              (else (try (cdr clauses))))))))

;; Calls the procedure with the port, and closes the port if it returns.
(define (call-with-port port procedure)
  (let ((result (procedure port)))
    (close-port port)
    result))

;; There is one environment for eval: the top level of the script.
(define (interaction-environment)
  (%record 'environment))

;; The same environment, whatever libraries are named.
(define (environment . import-sets)
  (interaction-environment))
