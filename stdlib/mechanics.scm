;;; Mechanics that look at each face, conditions, tables and odds as values.

;; Calls (combine face count ... so-far) for each face that some pool shows,
;; lowest first, with a count for each pool.
(define (fold-faces combine start . pools)
  (%fold-faces #t combine start pools))

;; The same, highest first.
(define (fold-faces-down combine start . pools)
  (%fold-faces #f combine start pools))

;; Exact odds take all the ways for the dice to fall in one pass, if they can.
;; Otherwise the pools come back.
(define (%fold-faces upward? combine start pools)
  (let ((solved (%unrolled-fold upward? combine start pools)))
    (if (vector? solved)
        (vector-ref solved 0)
        (let ((rows (%face-counts (map faces solved))))
          (fold (lambda (row so-far) (apply combine (append row (list so-far))))
                start
                (if upward? rows (reverse rows)))))))

;; The size of each group of two or more equal dice, largest first.
(define (sets pool)
  (define (insert size sizes)
    (if (or (null? sizes) (>= size (car sizes)))
        (cons size sizes)
        (cons (car sizes) (insert size (cdr sizes)))))
  (fold-faces (lambda (face count sizes) (if (> count 1) (insert count sizes) sizes))
              '()
              pool))

;; The length of the longest run of consecutive values.
(define (longest-straight pool)
  ;; So far is the next value of the run, its length, and the longest run.
  (caddr (fold-faces
          (lambda (face count so-far)
            (let ((run (if (eqv? face (car so-far)) (+ (cadr so-far) 1) 1)))
              (list (+ face 1) run (max run (caddr so-far)))))
          '(#f 0 0)
          pool)))

;; The pool, less one die for each equal die of `against`.
(define (cancel against pool)
  ;; So far is the place of the next die, and the places that are cancelled.
  (define (match face theirs ours so-far)
    (cons (+ (car so-far) ours)
          (append (iota (min theirs ours) (car so-far)) (cdr so-far))))
  (if (%unrolled? against pool)
      (%unrolled-cancel against pool)
      (%drop (%places (cdr (fold-faces match '(0) against pool))) pool)))

;; Pairs the dice from the highest down, and counts the pairs where (wins? x y).
(define (pair-off wins? a b)
  (define (play xs ys won)
    (if (or (null? xs) (null? ys))
        (list xs ys won)
        (play (cdr xs) (cdr ys) (if (wins? (car xs) (car ys)) (+ won 1) won))))
  (let ((verdicts (%verdicts wins? (%support a) (%support b))))
    (if verdicts
        (cdr (fold-faces-down (apply %pair-by-order verdicts) '(0 . 0) a b))
        ;; So far is the dice of each side that wait for a partner, and the wins.
        (caddr (fold-faces-down
                (lambda (face m n so-far)
                  (play (append (car so-far) (make-list m face))
                        (append (cadr so-far) (make-list n face))
                        (caddr so-far)))
                '(() () 0)
                a b)))))

;; When odds are being solved: what a higher, an equal and a lower die score, if
;; that is all that wins? looks at.
(define (%verdicts wins? xs ys)
  (define (verdict order?)
    (let ((all (delete-duplicates
                (append-map (lambda (x)
                              (filter-map (lambda (y) (and (order? x y) (if (wins? x y) 1 0)))
                                          ys))
                            xs))))
      (cond ((null? all) 0)
            ((null? (cdr all)) (car all))
            (else #f))))
  (define (verdicts) (list (verdict >) (verdict =) (verdict <)))
  (let ((found (and xs ys (%harmless verdicts))))
    (and found (not (memv #f (car found))) (car found))))

;; Then so far is only how many more dice the first side has shown, and the wins.
(define (%pair-by-order higher equal lower)
  (lambda (face m n so-far)
    (let* ((lead (car so-far))
           (ahead (min n (max lead 0)))
           (behind (min m (max (- lead) 0)))
           (ties (min (- m behind) (- n ahead))))
      (cons (+ lead (- m n))
            (+ (cdr so-far) (* ahead higher) (* behind lower) (* ties equal))))))

;; Whether a value passes a predicate, or is one that a selector picks. A pool is totalled for a selector.
(define (%passes? ok? value)
  (cond ((procedure? ok?) (ok? value))
        ((pool? value) (%passes? ok? (result value)))
        ((number? value) (> (count ok? (group value)) 0))
        ((symbol? ok?) (> (count ok? (list value)) 0))
        (else (or (equal? ok? value) (and (list? ok?) (member value ok?) #t)))))

;; Evaluates an expression until its value passes a test.
(define-syntax given
  (syntax-rules ()
    ((_ ok? expression) (%given ok? (lambda () expression)))))

;; The tries that fail are struck out of the breakdown.
(define (%given ok? thunk)
  (let again ()
    (let* ((checkpoint (%checkpoint))
           (value (thunk)))
      (cond ((if (procedure? ok?) (ok? value) (%passes? ok? value)) value)
            (else (%reject checkpoint) (again))))))

;; A table to roll on, from a list of entries such as (3 goblin): a weight and a face.
(define (weighted entries)
  (unless (every (lambda (entry) (and (list? entry) (= (length entry) 2))) entries)
    (error "expected a list of entries such as (3 goblin), got" entries))
  (%weighted (map cadr entries) (map car entries)))

;; The exact distribution of an expression. It draws no dice and leaves no effects.
(define-syntax odds
  (syntax-rules ()
    ((_ expression) (%solve (lambda () (result expression))))))

;; Dice from outside the expression are already on the table.
(define (%solve thunk)
  (let ((solved (%odds thunk)))
    (if (or (%unread? solved) (pool? solved))
        (begin (%rolled solved) (%solve thunk))
        solved)))

;; Each outcome of a distribution paired with its chance, ascending.
(define (outcomes distribution)
  (let ((all (%denominator distribution)))
    (map (lambda (entry) (cons (car entry) (/ (cdr entry) all)))
         (%weights distribution))))

;; The chance of an outcome that passes a test, or that a selector picks. With a second
;; test, it is the chance among the outcomes that pass that.
(define (chance ok? distribution . given)
  (define (passing ok? entries) (filter (lambda (entry) (%passes? ok? (car entry))) entries))
  (define (weight entries) (fold (lambda (entry sum) (+ sum (cdr entry))) 0 entries))
  (let ((entries (fold passing (%weights distribution) given)))
    (when (pair? given)
      (let ((cut (assq #f (%mishaps distribution))))
        (cond ((and cut (< (weight entries) (* 1000000 (cdr cut))))
               (error "the condition is too rare, beside the tail that was cut from these odds"))
              ((null? entries) (error "no outcome passes the condition")))))
    (/ (weight (passing ok? entries))
       (if (null? given) (%denominator distribution) (weight entries)))))

;; Pearson's correlation of two parts of the outcomes. Each is the name of a field, or a
;; procedure of an outcome. True counts as 1 and false as 0.
(define (correlation a b distribution)
  (define entries (%some-weights distribution))
  (define (column part)
    (map (lambda (entry)
           (let ((x (if (symbol? part) (field part (car entry)) (part (car entry)))))
             (case x ((#t) 1) ((#f) 0) (else x))))
         entries))
  (define (sum . columns) (apply + (apply map * (map cdr entries) columns)))
  (define (covariance xs ys) (- (* (sum xs ys) (sum)) (* (sum xs) (sum ys))))
  (let* ((xs (column a))
         (ys (column b))
         (both (covariance xs ys))
         (each (* (covariance xs xs) (covariance ys ys))))
    (when (zero? each)
      (error "a part that never varies has no correlation"))
    (* (if (negative? both) -1 1) (sqrt (/ (square both) each)))))

;; The outcomes and their weights, of which there must be some.
(define (%some-weights distribution)
  (let ((entries (%weights distribution)))
    (when (null? entries)
      (error "this distribution has no outcomes, only errors"))
    entries))

;; The mean of the outcomes.
(define (mean distribution)
  (let ((entries (%some-weights distribution)))
    (/ (fold (lambda (entry sum) (+ sum (* (car entry) (cdr entry)))) 0 entries)
       (fold + 0 (map cdr entries)))))

;; The least outcome that at least this share of the outcomes are no greater than.
(define (quantile share distribution)
  (unless (<= 0 share 1)
    (error "expected a share from 0 to 1, got" share))
  (let* ((entries (%some-weights distribution))
         (wanted (* (rationalize (exact share) (if (exact? share) 0 1/1000000000000000))
                    (fold + 0 (map cdr entries)))))
    (let next ((entries entries) (so-far (cdar entries)))
      (if (or (>= so-far wanted) (null? (cdr entries)))
          (caar entries)
          (next (cdr entries) (+ so-far (cdadr entries)))))))

;; Names a question of a script. The expression is evaluated later, on its own.
(define-syntax output
  (syntax-rules ()
    ((_ name expression) (%output name 'expression (lambda () expression)))))

;; Ends a script that could have named an output. If it has not, the rest of it is kept as its one roll.
(define (%rest-of-script thunk)
  (unless (%output thunk)
    (thunk)))
