;;; Pools and distributions in portable R7RS, for standalone programs.
;;;
;;; These keep no breakdown, so a pool here holds only its kept dice. Each
;;; refuses what its native twin refuses. Nothing depends on the order in
;;; which arguments are evaluated.
;;;
;;; A program gets only the branches that its values can take. So what few
;;; rolls need stands behind a test of a type, such as `procedure?` or `%symbolic?`.

;;; A pool's die is a size, a list of faces, a distribution, a procedure, 'deck or 'joined.

(define-record-type %pool-type (%pool die kept symbols? extras) pool?
  (die %die) (kept %kept) (symbols? %has-symbols?) (extras %extras))

(define-record-type %group-type (%group numbers) %group? (numbers %group-numbers))

;; Its entries are pairs of an outcome and a whole weight, ascending.
(define-record-type %distribution-type (%distribution entries) distribution?
  (entries %entries-of))

;; Whether it is a pool whose die has faces that are not integers.
(define (%symbolic? x) (and (pool? x) (%has-symbols? x)))

;; What most pools do without is in an association list.
(define (%extra key pool)
  (cond ((assq key (%extras pool)) => cdr)
        (else #f)))

(define (%with-dice pool dice)
  (%pool (%die pool) dice (%has-symbols? pool) (%extras pool)))

(define (%with-extra key value pool)
  (%pool (%die pool) (%kept pool) (%has-symbols? pool)
         (cons (cons key value) (%extras pool))))

(define (%a-pool x)
  (if (pool? x) x (error "expected a pool, got" x)))

(define (%nan? x)
  (and (number? x) (inexact? x) (not (= x x))))

(define (%numbers? items)
  (or (null? items)
      (and (pair? items) (number? (car items)) (not (%nan? (car items))) (%numbers? (cdr items)))))

(define (%numbers members)
  (if (%numbers? members) members (error "expected dice or numbers, got" members)))

(define (group . members) (%group (%numbers members)))

;; The faces of a pool, or the numbers of a group, a list or a number.
(define (%dice x)
  (cond ((pool? x) (%kept x))
        ((%group? x) (%group-numbers x))
        ((number? x) (%numbers (list x)))
        (else (%numbers x))))

(define (%written x)
  (let ((port (open-output-string)))
    (write x port)
    (get-output-string port)))

;; Numbers come first, by size, and then the rest by how they are written.
(define (%face<? a b)
  (cond ((and (number? a) (number? b)) (< a b))
        ((or (number? a) (number? b)) (number? a))
        (else (string<? (%written a) (%written b)))))

(define (%face>? a b) (%face<? b a))

;; A face shares nothing with the program, which could otherwise change a die that has been rolled.
(define (%copy x)
  (cond ((pair? x) (cons (%copy (car x)) (%copy (cdr x))))
        ((string? x) (string-copy x))
        ((vector? x) (vector-map %copy x))
        ((bytevector? x) (bytevector-copy x))
        (else x)))

(define (%data? x)
  (cond ((pair? x) (and (%data? (car x)) (%data? (cdr x))))
        ((vector? x) (%data? (vector->list x)))
        (else (not (or (procedure? x) (pool? x))))))

(define (%face x)
  (cond ((or (not (%data? x)) (%nan? x))
         (error "a face must be a number, a symbol or other plain data"))
        ((not (integer? x)) (%copy x))
        ((<= -1000000000000000000 x 1000000000000000000) (exact x))
        (else (error "over the limit of 10^18 for the sides or faces of a die"))))

(define (%any-symbolic? faces)
  (and (pair? faces)
       (or (not (exact-integer? (car faces))) (%any-symbolic? (cdr faces)))))

(define (%count n)
  (if (and (integer? n) (>= n 0)) (exact n) (error "cannot roll this many dice:" n)))

(define (%weights distribution)
  (if (distribution? distribution)
      (%entries-of distribution)
      (error "expected a distribution, got" distribution)))

(define (%denominator distribution)
  (fold + 0 (map cdr (%weights distribution))))

(define (%mishaps distribution) '())

(define (%weighted faces weights)
  (unless (and (every (lambda (n) (and (number? n) (exact? n) (>= n 0))) weights)
               (any positive? weights))
    (error "expected exact weights that are not negative, and not all 0:" weights))
  (let ((scale (apply lcm (map denominator weights))))
    (define (add entry merged)
      (if (and (pair? merged) (equal? (car entry) (caar merged)))
          (cons (cons (car entry) (+ (cdr entry) (cdar merged))) (cdr merged))
          (cons entry merged)))
    (define entries
      (filter (lambda (entry) (> (cdr entry) 0))
              (map (lambda (face weight) (cons (%face face) (* weight scale))) faces weights)))
    (%distribution
     (reverse (fold add '() (sort entries (lambda (a b) (%face<? (car a) (car b)))))))))

;; A number below a bound of any size: digits in base 10^18, and again if they come to too much.
(define (%large-random bound)
  (let ((base (expt 10 18)))
    (define (digits bound)
      (if (<= bound base)
          (%random bound)
          (let ((high (digits (quotient (+ bound base -1) base))))
            (+ (* high base) (%random base)))))
    (let ((drawn (digits bound)))
      (if (< drawn bound) drawn (%large-random bound)))))

(define (%draw die)
  (cond ((list? die) (list-ref die (%random (length die))))
        ((distribution? die)
         (let next ((entries (%weights die)) (drawn (%large-random (%denominator die))))
           (if (< drawn (cdar entries))
               (caar entries)
               (next (cdr entries) (- drawn (cdar entries))))))
        (else (+ 1 (%random die)))))

(define (%draws count die)
  (do ((left count (- left 1))
       (dice '() (cons (%draw die) dice)))
      ((= left 0) (reverse dice))))

(define (%faces-of die)
  (cond ((list? die) die)
        ((distribution? die) (map car (%weights die)))
        ((number? die) (iota die 1))
        (else '())))

(define (%a-die sides)
  (cond ((list? sides) (map %face sides))
        ((distribution? sides) sides)
        ((not (integer? sides)) (error "a die needs a whole number of sides, not" sides))
        ((< sides 0) 0)
        (else (%face sides))))

(define (%roll n sides)
  (let* ((count (%count n))
         (die (%a-die sides)))
    (when (and (> count 0) (if (number? die) (= die 0) (null? die)))
      (error "a die needs at least one side"))
    (%pool die (%draws count die) (and (not (number? die)) (%any-symbolic? (%faces-of die))) '())))

(define (%roll-text text dialect)
  (error "standalone output can only roll notation that is written out as a string:" text))

;; No text is read here, and no distribution can fail.
(define (roll n sides)
  (cond ((string? n) (%roll-text n sides))
        ((procedure? sides) (%roll-calls (%count n) sides))
        (else (%roll n sides))))

(define (%called procedure results)
  (let ((dice (map %face results)))
    (%pool procedure dice (%any-symbolic? dice) '())))

(define (%caller x)
  (and (pool? x) (procedure? (%die x)) (%die x)))

(define (%supply results pool)
  (let* ((dice (map %face results))
         (symbolic? (or (%symbolic? pool) (%any-symbolic? dice))))
    (when (and symbolic? (%extra 'rerolls pool))
      (error "`with-rerolls` needs a procedure that gives whole numbers"))
    (%with-extra 'supply dice (%pool (%die pool) (%kept pool) symbolic? (%extras pool)))))

(define (%like old new) new)

(define (deal n cards)
  (let ((count (%count n))
        (deck (map %face cards)))
    (when (> count (length deck))
      (error "cannot deal so many cards from this deck:" n))
    (let next ((left deck) (hand '()) (count count))
      (if (= count 0)
          (%pool 'deck (reverse hand) (%any-symbolic? deck) (list (cons 'left left) (cons 'deck deck)))
          (let ((place (%random (length left))))
            (next (append (take left place) (list-tail left (+ place 1)))
                  (cons (list-ref left place) hand)
                  (- count 1)))))))

(define (undealt pool)
  (or (%copy (%extra 'left (%a-pool pool)))
      (error "only a pool that was dealt has undealt cards")))

(define (%need-integers what x)
  (when (%symbolic? x)
    (error (string-append "cannot " what " faces that are not whole numbers"))))

(define (total x)
  (%need-integers "total" x)
  (if (number? x) x (apply + (%dice x))))

(define (faces x)
  (map %copy (sort (%dice x) %face<?)))

;; A pool or group as its total, a pool of other faces as their list, and anything else as itself.
(define (result x)
  (cond ((%symbolic? x) (faces x))
        ((or (pool? x) (%group? x)) (total x))
        (else x)))

(define (whole x)
  (let ((value (result x)))
    (if (number? value) (truncate (exact value)) value)))

(define (label text x)
  (if (or (string? text) (symbol? text)) x (error "expected a string, got" text)))

(define (note item . items)
  (if #f #f))

(define (mark kind)
  (unless (memq kind '(crit fail none))
    (error "expected 'crit, 'fail or 'none, got" kind)))

(define (%no-field name x)
  (error "this result has no such field:" name x))

(define (%misfit name formals plain named)
  (error "these are not the arguments that this roll takes:" (cons name formals)))

(define (answer prompt)
  (cond ((not (string? prompt)) (error "expected a string, got" prompt))
        ((assoc prompt %answers) => cdr)
        (else #f)))

(define (%face-counts lists)
  (define (add entry rows)
    (let ((rows (if (and (pair? rows) (equal? (caar rows) (car entry)))
                    rows
                    (cons (cons (car entry) (make-list (length lists) 0)) rows))))
      (list-set! (car rows) (cdr entry) (+ 1 (list-ref (car rows) (cdr entry))))
      rows))
  (define entries
    (append-map (lambda (faces place) (map (lambda (face) (cons face place)) faces))
                lists
                (iota (length lists) 1)))
  (reverse (fold add '() (sort entries (lambda (a b) (%face<? (car a) (car b)))))))

(define (%new-faces pool)
  (map car (%face-counts (list (%faces-of (%die (%a-pool pool)))))))

(define (%join pools)
  (%pool 'joined (append-map %dice (map %a-pool pools)) (any %symbolic? pools) '()))

;; These also know the pools that they were made of, and for each die a place among those.
(define (%together pools)
  (let ((joined (%join pools)))
    (%with-extra 'parts pools
                 (%with-extra 'owners
                              (append-map (lambda (pool place) (map (lambda (face) place) (%dice pool)))
                                          pools
                                          (iota (length pools)))
                              joined))))

;; The items that are marked with 1, and not with 0.
(define (%where marks items)
  (cond ((null? marks) '())
        ((= (car marks) 0) (%where (cdr marks) (cdr items)))
        (else (cons (car items) (%where (cdr marks) (cdr items))))))

(define (%split pool)
  (let ((parts (%extra 'parts (%a-pool pool))))
    (define (part old place)
      (%with-dice old (%where (map (lambda (owner) (if (= owner place) 1 0)) (%extra 'owners pool))
                              (%dice pool))))
    (if parts (map part parts (iota (length parts))) (list pool))))

;; There is no breakdown here to strike tries out of.
(define (%checkpoint) #f)

(define (%recording?) #f)

(define (%pools-so-far) 0)

(define (%table-dice first name) #f)

(define (%over-limit message)
  (error message))

;; The dice of an exported table are part of its code.
(define (%roll-in-table text)
  (error "this program has no code for these dice:" text))

;; The file supplies %tables, which has the code of each table under each name that the program has for it.
(define (%find-table name file)
  (cond ((assoc (cons name file) %tables) => (lambda (entry) ((cdr entry))))
        (else (error "this program has no table of that name:" name))))

(define (%reject checkpoint) #f)

(define (%end-call checkpoint) #f)

;; Odds are not solved here, so every pool is rolled, and every shortcut declines.
(define (%rolled pool) pool)

(define (%support pool) #f)

(define (%harmless thunk) #f)
(define (%same-die? pool) #f)

(define (%unrolled-calls n procedure) #f)

(define (%unrolled-fold upward? combine start pools) pools)

(define (%unrolled? against pool) #f)

(define (%unrolled-cancel against pool) #f)
