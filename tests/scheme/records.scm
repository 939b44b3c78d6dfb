;;; R7RS 5.5: record types.

(define-record-type <weapon>
  (make-weapon sides name)
  weapon?
  (name weapon-name)
  (sides weapon-sides set-weapon-sides!)
  (owner weapon-owner set-weapon-owner!))
(define axe (make-weapon 8 "axe"))

(list (weapon-name axe) (weapon-sides axe)) ; => ("axe" 8)
(begin (set-weapon-sides! axe 12) (set-weapon-owner! axe 'bo) (list (weapon-sides axe) (weapon-owner axe))) ; => (12 bo)
(map weapon? (list axe 1 (vector 1 2 3) '(a) (delay 1))) ; => (#t #f #f #f #f)
(list (vector? axe) (pair? axe) (procedure? axe)) ; => (#f #f #f)
(eqv? (make-weapon 1 'a) (make-weapon 1 'a)) ; => #f
(weapon-name 5) ; error: expected a record of type weapon, got 5
(make-weapon 1) ; error: `make-weapon` takes 2 arguments

;; Each evaluation makes a new type.
(define (new-type)
  (define-record-type token (make-token) token?)
  (cons (make-token) token?))
(let ((a (new-type)) (b (new-type))) (list ((cdr a) (car a)) ((cdr a) (car b)))) ; => (#t #f)

(define-record-type box (box kind) box? (kind unbox))
(unbox (box 3)) ; => 3
(unbox axe) ; error: expected a record of type box, got #<weapon>
(define-record-type t (make-t a) t? (b t-b)) ; error: no field named a
(define-record-type t (make-t) t? (b t-b) (b t-c)) ; error: `b` is bound twice
