;; What AnyDice programs are compiled over.
;;
;; A value is a number, a sequence (a list of numbers), or dice: so many of one
;; distribution. A variable that has no value yet holds #f.

(define-library (lambdice anydice)
  (export start-program configure ask declare-outputs draw-outputs text known holds? loop search function built-in
          sequence from-to repeated die dice size select negative negation add subtract multiply divide power
          equal unequal less greater no-greater no-less both either)
  (import (scheme base) (lambdice dice))
  (begin
    (define lowest-first? #f)
    (define most-depth 10)
    (define explode-depth 2)
    (define depth 0)
    (define asked '())
    (define asked-count 0)

    (define (start-program)
      (set! lowest-first? #f)
      (set! most-depth 10)
      (set! explode-depth 2)
      (set! depth 0)
      (set! asked '())
      (set! asked-count 0))

    (define (configure name value)
      (cond ((equal? name "position order")
             (unless (member value '("highest first" "lowest first"))
               (error "the position order is \"highest first\" or \"lowest first\""))
             (set! lowest-first? (equal? value "lowest first")))
            ((not (and (number? value) (>= value 0))) (error "a depth is a number that is not negative"))
            ((equal? name "explode depth") (set! explode-depth value))
            (else (set! most-depth value))))

    ;; The sum of the dice is worked out when it is first needed.
    (define-record-type collection
      (make-dice count odds sum)
      dice?
      (count dice-count)
      (odds dice-odds)
      (sum dice-sum set-dice-sum!))

    (define empty-die (make-dice 0 #f #f))

    (define-syntax empty?
      (syntax-rules () ((_ x) (eq? x empty-die))))

    ;; Numbers and sequences are far more common than dice, and quicker to tell.
    (define-syntax plain?
      (syntax-rules () ((_ x) (or (number? x) (pair? x)))))

    (define (one-die odds) (make-dice 1 odds odds))

    (define (known x)
      (or x (error "this variable has no value yet")))

    (define (summed x)
      (cond ((dice-sum x))
            (else (set-dice-sum! x (summed-odds (dice-count x) (dice-odds x)))
                  (dice-sum x))))

    (define (sum-of items)
      (let next ((items items) (sum 0))
        (if (null? items) sum (next (cdr items) (+ sum (car items))))))

    ;; A number, the sum of a sequence, or the distribution of the sum of some dice.
    (define (amount x)
      (cond ((number? x) x)
            ((pair? x) (sum-of x))
            ((dice? x) (summed x))
            (else (sum-of (known x)))))

    (define (as-number what x)
      (cond ((number? x) x)
            ((dice? x)
             (error (string-append what " must be a number, and not dice; a function with a parameter N:n gets each number")))
            (else (amount x))))

    (define (as-dice x)
      (if (dice? x) x (one-die (mixed-odds (list (cons 1 (amount x)))))))

    (define (holds? test)
      (cond ((number? test) (not (eq? test 0)))
            ((list? test) (error "a condition must be a number, and not a sequence"))
            (else (as-number "a condition" test))))

    ;;; Sequences

    (define (items-of x)
      (cond ((pair? x) x)
            ((number? x) (list x))
            ((empty? x) '())
            ((dice? x) (map car (outcome-weights (summed x))))
            (else (known x))))

    (define (sequence . parts)
      (let join ((parts parts))
        (cond ((null? parts) '())
              ((number? (car parts)) (cons (car parts) (join (cdr parts))))
              ((null? (cdr parts)) (items-of (car parts)))
              (else (append (items-of (car parts)) (join (cdr parts)))))))

    (define (from-to first last)
      (let ((first (as-number "the start of a range" first)))
        (do ((n (as-number "the end of a range" last) (- n 1))
             (items '() (cons n items)))
            ((< n first) items))))

    (define (repeated x times)
      (let ((items (items-of x)))
        (do ((left (if (null? items) 0 (as-number "a number of repeats" times)) (- left 1))
             (all '() (append items all)))
            ((<= left 0) all))))

    (define (looped items)
      (if (or (pair? items) (null? items))
          items
          (error "a loop goes over a sequence, such as {1..6}")))

    (define-syntax loop
      (syntax-rules ()
        ((_ variable items body)
         (do ((rest (looped items) (cdr rest)))
             ((null? rest))
           (set! variable (car rest))
           body))))

    ;; A loop that stops at the first result that its body gives.
    (define-syntax search
      (syntax-rules ()
        ((_ variable items body)
         (let next ((rest (looped items)))
           (and (pair? rest)
                (begin (set! variable (car rest))
                       (or body (next (cdr rest)))))))))

    ;;; Dice

    (define (equally faces)
      (one-die (mixed-odds (map (lambda (face) (cons 1 face)) faces))))

    (define small-dice (make-vector 101 #f))

    (define (die faces)
      (cond ((dice? faces) faces)
            ((null? faces) empty-die)
            ((not (number? faces)) (equally (known faces)))
            ((<= 1 faces 100)
             (unless (vector-ref small-dice faces)
               (vector-set! small-dice faces (equally (from-to 1 faces))))
             (vector-ref small-dice faces))
            ((positive? faces) (equally (from-to 1 faces)))
            (else (equally (from-to faces (max faces -1))))))

    (define (dice count faces)
      (let ((one (die faces)))
        (cond ((empty? one) one)
              ((dice? count) (over-numbers (lambda (n) (dice n one)) count))
              (else
               (let ((count (amount count)))
                 (cond ((= count 1) one)
                       ((zero? count) (as-dice 0))
                       ((negative? count) (dice (- count) (negative one)))
                       (else (make-dice count (summed one) #f))))))))

    ;; A die on which each face of one of these dice is replaced by what a procedure gives for it.
    (define (relabelled change odds)
      (mixed-odds (map (lambda (entry) (cons (cdr entry) (change (car entry)))) (outcome-weights odds))))

    (define (digits n)
      (do ((rest (quotient n 10) (quotient rest 10))
           (all (list (remainder n 10)) (cons (remainder rest 10) all)))
          ((zero? rest) all)))

    (define (size x)
      (cond ((pair? x) (length x))
            ((number? x) (length (digits x)))
            ((dice? x) (dice-count x))
            (else (length (known x)))))

    (define (item-at position items)
      (let next ((position position) (items items))
        (cond ((null? items) 0)
              ((> position 1) (next (- position 1) (cdr items)))
              ((= position 1) (car items))
              (else 0))))

    ;; The sum of the dice at these positions, from 1.
    (define (ranked positions from-lowest? pool)
      (if (empty? pool)
          pool
          (let* ((count (dice-count pool))
                 (factors (make-vector count 0)))
            (for-each (lambda (position)
                        (when (<= 1 position count)
                          (let ((at (if from-lowest? (- position 1) (- count position))))
                            (vector-set! factors at (+ 1 (vector-ref factors at))))))
                      positions)
            (if (equal? factors (make-vector count 1))
                (one-die (summed pool))
                (one-die (ranked-odds (vector->list factors) (dice-odds pool)))))))

    (define (select positions x)
      (cond ((and (pair? x) (number? positions)) (item-at positions x))
            ((dice? positions) (as-number "a position" positions))
            ((number? x) (select positions (if lowest-first? (reverse (digits x)) (digits x))))
            ((dice? x) (ranked (items-of positions) lowest-first? x))
            (else
             (do ((rest (items-of positions) (cdr rest))
                  (sum 0 (+ sum (item-at (car rest) (known x)))))
                 ((null? rest) sum)))))

    ;;; Operators

    ;; The empty die is 0 to +, - and |, unless both sides are empty. Any other operator makes it empty.
    (define (operate operator on-numbers a b)
      (cond ((or (and (plain? a) (plain? b)) (not (or (dice? a) (dice? b))))
             (on-numbers (amount a) (amount b)))
            ((not (or (empty? a) (empty? b))) (one-die (combined-odds operator (amount a) (amount b))))
            ((or (eq? a b) (not (memq operator '(+ - or)))) empty-die)
            (else (one-die (combined-odds operator (if (empty? a) 0 (amount a)) (if (empty? b) 0 (amount b)))))))

    (define-syntax define-operator
      (syntax-rules ()
        ((_ (name a b) operator result)
         (define (name a b)
           (if (and (number? a) (number? b)) result (operate 'operator name a b))))))

    (define-operator (add a b) + (+ a b))
    (define-operator (subtract a b) - (- a b))
    (define-operator (multiply a b) * (* a b))
    (define-operator (divide a b) / (if (zero? b) 0 (quotient a b)))
    (define-operator (power a b) ^ (if (and (negative? b) (not (= 1 (abs a)))) 0 (expt a b)))
    (define-operator (both a b) and (if (or (zero? a) (zero? b)) 0 1))
    (define-operator (either a b) or (if (and (zero? a) (zero? b)) 0 1))
    (define-operator (higher a b) max (max a b))
    (define-operator (lower a b) min (min a b))

    (define (negative x)
      (cond ((number? x) (- 0 x))
            ((empty? x) x)
            ((dice? x) (make-dice (dice-count x) (combined-odds '- 0 (dice-odds x)) #f))
            (else (- (amount x)))))

    (define (negation x)
      (equal (if (dice? x) x (amount x)) 0))

    ;; A sequence against a sequence goes by the first difference.
    (define (compare operator on-numbers a b)
      (cond ((and (pair? a) (pair? b))
             (if (= (car a) (car b))
                 (compare operator on-numbers (cdr a) (cdr b))
                 (on-numbers (car a) (car b))))
            ((or (dice? a) (dice? b)) (operate operator on-numbers a b))
            ((memq #t (list (number? (known a)) (number? (known b)))) 0)
            (else (on-numbers (length a) (length b)))))

    ;; A sequence against a number counts its items.
    (define-syntax define-comparison
      (syntax-rules ()
        ((_ (name a b) operator test)
         (define (name a b)
           (cond ((and (number? a) (number? b)) (if test 1 0))
                 ((and (pair? a) (number? b))
                  (do ((rest a (cdr rest)) (n 0 (let ((a (car rest))) (if test (+ n 1) n)))) ((null? rest) n)))
                 ((and (number? a) (pair? b))
                  (do ((rest b (cdr rest)) (n 0 (let ((b (car rest))) (if test (+ n 1) n)))) ((null? rest) n)))
                 (else (compare 'operator name a b)))))))

    (define-comparison (equal a b) = (= a b))
    (define-comparison (unequal a b) != (not (= a b)))
    (define-comparison (less a b) < (< a b))
    (define-comparison (greater a b) > (> a b))
    (define-comparison (no-greater a b) <= (<= a b))
    (define-comparison (no-less a b) >= (>= a b))

    ;;; Functions

    ;; One die of what `call` gives each time that `produce` hands over a choice with its weight. Empty dice are left out.
    (define (gather produce call)
      ;; A result that is the same as the last adds to its weight.
      (let ((entries (list (cons 0 #f))) (held 0) (left-out 0))
        (define (weighed) (filter cdr entries))
        (produce (lambda (choice weight)
                   (let ((result (call choice)) (last (car entries)))
                     (cond ((or (not result) (empty? result)) (set! left-out (+ left-out weight)))
                           ((eq? result (cdr last)) (set-car! last (+ (car last) weight)))
                           (else
                            (set! entries (cons (cons weight (if (number? result) result (amount result))) entries))
                            (set! held (+ held (if (plain? result) 1 16)))
                            (when (> held 4096)
                              (set! entries (list (cons (sum-of (map car entries)) (mixed-odds (weighed)))))
                              (set! held 0)))))))
        (cond ((not (cdar entries)) empty-die)
              ((zero? left-out) (one-die (mixed-odds (weighed))))
              (else (one-die (mixed-odds (cons (cons left-out #f) (weighed))))))))

    ;; Visits each number that dice can show, put before `chosen`, with the ways that they can show it.
    (define (each-number visit x chosen ways)
      (unless (empty? x)
        (do ((rest (outcome-weights (summed x)) (cdr rest)))
            ((null? rest))
          (visit (cons (caar rest) chosen) (* ways (cdar rest))))))

    (define (over-numbers procedure x)
      (gather (lambda (take) (each-number take x '() 1))
              (lambda (chosen) (procedure (car chosen)))))

    ;; The same for each sorted sequence.
    (define (each-sequence visit x chosen ways)
      (unless (empty? x)
        (let ((count (dice-count x))
              (faces (outcome-weights (dice-odds x))))
          (let place ((faces (if lowest-first? faces (reverse faces))) (placed 0) (run 0) (shown '()) (ways ways))
            ;; `run` is how many dice so far show the first of `faces`.
            (let next ((faces faces) (run run))
              (when (pair? faces)
                (let ((shown (cons (caar faces) shown))
                      (ways (quotient (* ways (cdar faces) (+ placed 1)) (+ run 1))))
                  (if (= (+ placed 1) count)
                      (do ((rest shown (cdr rest)) (sorted '() (cons (car rest) sorted)))
                          ((null? rest) (visit (cons sorted chosen) ways)))
                      (place faces (+ placed 1) (+ run 1) shown ways)))
                (next (cdr faces) 0)))))))

    ;; An argument as a type, unless it is dice.
    (define (converted type x)
      (cond ((dice? x) x)
            ((eq? type 'number) (amount x))
            ((eq? type 'sequence) (items-of x))
            ((eq? type 'dice) (as-dice x))
            (else (known x))))

    ;; Calls a body with a list of arguments of these types. Where dice stand for a number
    ;; or a sequence, it is called for all that they can show, the first changing fastest.
    (define (invoke types body arguments)
      (let check ((wanted types) (rest arguments))
        (cond ((null? rest) (or (body arguments) empty-die))
              ((let ((type (car wanted)) (x (car rest)))
                 (cond ((number? x) (or (eq? type 'number) (eq? type 'anything)))
                       ((pair? x) (or (eq? type 'sequence) (eq? type 'anything)))
                       (else (and (not (eq? type 'number)) (not (eq? type 'sequence)) (dice? x)))))
               (check (cdr wanted) (cdr rest)))
              (else (convert-and-invoke types body arguments)))))

    (define (convert-and-invoke types body arguments)
      ;; Each layer makes the choices for one argument, and hands them to the layer for the one before it.
      (let layer ((types types) (rest arguments) (given '()) (wrap #f))
        (if (null? rest)
            (if wrap
                (gather (lambda (take) ((wrap take) '() 1)) body)
                (or (body (reverse given)) empty-die))
            (let* ((x (converted (car types) (car rest)))
                   (each (and (dice? x)
                              (cond ((eq? (car types) 'number) each-number)
                                    ((eq? (car types) 'sequence) each-sequence)
                                    (else #f)))))
              (layer (cdr types) (cdr rest) (cons x given)
                     (cond (each
                            (lambda (take)
                              (let ((visit (if wrap (wrap take) (with-fixed given take))))
                                (lambda (chosen ways) (each visit x chosen ways)))))
                           (wrap (lambda (take) (with-fixed (list x) (wrap take))))
                           (else #f)))))))

    ;; A visitor that puts these arguments, the last first, before those chosen.
    (define (with-fixed arguments visit)
      (if (null? arguments)
          visit
          (lambda (chosen ways)
            (do ((rest arguments (cdr rest)) (chosen chosen (cons (car rest) chosen)))
                ((null? rest) (visit chosen ways))))))

    ;; Of two parameters with one name, the first wins.
    (define-syntax assign!
      (syntax-rules ()
        ((_ items) #f)
        ((_ items variable more ...)
         (let ((rest items))
           (assign! (cdr rest) more ...)
           (set! variable (car rest))))))

    (define-syntax listing
      (syntax-rules ()
        ((_) '())
        ((_ first more ...) (cons first (listing more ...)))))

    ;; A function sees its caller's variables, and what it sets lasts until it returns.
    (define-syntax function
      (syntax-rules ()
        ((_ ((parameter type) ...) (local ...) body)
         (let ((run (lambda (arguments) (assign! arguments parameter ...) body)))
           (with-arguments (type ...) () arguments
             (if (>= depth most-depth)
                 empty-die
                 (let ((saved (listing parameter ... local ...)))
                   (set! depth (+ depth 1))
                   (let ((result (invoke '(type ...) run arguments)))
                     (set! depth (- depth 1))
                     (assign! saved parameter ... local ...)
                     result))))))))

    ;; A procedure with an argument for each type, whose body has them as a list.
    (define-syntax with-arguments
      (syntax-rules ()
        ((_ () (x ...) arguments body) (lambda (x ...) (let ((arguments (listing x ...))) body)))
        ((_ (type more ...) (x ...) arguments body) (with-arguments (more ...) (x ... another) arguments body))))

    (define-syntax typed
      (syntax-rules ()
        ((_ ((parameter type) ...) body)
         (let ((run (lambda (arguments) (taking arguments (parameter ...) body))))
           (lambda (parameter ...) (invoke '(type ...) run (listing parameter ...)))))))

    (define-syntax taking
      (syntax-rules ()
        ((_ items () body) body)
        ((_ items (variable more ...) body)
         (let ((variable (car items)) (rest (cdr items))) (taking rest (more ...) body)))))

    (define (occurrences wanted items)
      (do ((rest wanted (cdr rest)) (n 0 (+ n (equal (car rest) items)))) ((null? rest) n)))

    (define count-each (typed ((wanted sequence) (items sequence)) (occurrences wanted items)))

    ;; Each die counts by itself, so the ways that they can fall need not be gone through.
    (define (count-in wanted x)
      (cond ((and (pair? x) (number? wanted)) (equal wanted x))
            ((or (plain? x) (dice? wanted) (empty? x) (not (dice? x))) (count-each wanted x))
            (else
             (let* ((wanted (items-of wanted))
                    (counts (relabelled (lambda (face) (equal face wanted)) (dice-odds x))))
               (one-die (summed-odds (dice-count x) counts))))))

    (define (exploded x)
      (if (empty? x)
          x
          (let* ((odds (summed x))
                 (top (maximum-of x)))
            (do ((left explode-depth (- left 1))
                 (rest odds (relabelled (lambda (face) (if (= face top) (combined-odds '+ face rest) face)) odds)))
                ((zero? left) (one-die rest))))))

    (define (maximum-of x)
      (if (empty? x) 0 (car (reverse (items-of x)))))

    (define (at-end from-lowest?)
      (typed ((n number) (pool dice))
             (ranked (from-to 1 (min n (dice-count pool))) from-lowest? pool)))

    (define (first-of n before? items)
      (select (from-to 1 (min n (length items))) (sort items before?)))

    (define (at-end-of-two before?)
      (typed ((n number) (a sequence) (b sequence)) (first-of n before? (append a b))))

    (define (at-end-of-three before?)
      (typed ((n number) (a sequence) (b sequence) (c sequence)) (first-of n before? (append a b c))))

    (define (middle n pool)
      (let* ((n (min n (dice-count pool)))
             (first (+ 1 (quotient (- (dice-count pool) n) 2))))
        (ranked (from-to first (+ first n -1)) lowest-first? pool)))

    (define built-ins
      `(("[absolute ?]" . ,(typed ((n number)) (abs n)))
        ("[? contains ?]" . ,(typed ((x anything) (n number)) (greater (count-in n x) 0)))
        ("[count ? in ?]" . ,count-in)
        ("[explode ?]" . ,(typed ((x dice)) (exploded x)))
        ("[highest ? of ?]" . ,(at-end #f))
        ("[lowest ? of ?]" . ,(at-end #t))
        ("[middle ? of ?]" . ,(typed ((n number) (pool dice)) (middle n pool)))
        ("[highest of ? and ?]" . ,higher)
        ("[lowest of ? and ?]" . ,lower)
        ("[highest ? of ? and ?]" . ,(at-end-of-two >))
        ("[highest ? of ? and ? and ?]" . ,(at-end-of-three >))
        ("[lowest ? of ? and ?]" . ,(at-end-of-two <))
        ("[lowest ? of ? and ? and ?]" . ,(at-end-of-three <))
        ("[maximum of ?]" . ,(typed ((x dice)) (maximum-of x)))
        ("[reverse ?]" . ,(typed ((items sequence)) (reverse items)))
        ("[sort ?]" . ,(typed ((items sequence)) (sort items (if lowest-first? < >))))))

    ;; What a name means until the program defines it.
    (define (built-in name)
      (cond ((assoc name built-ins) => cdr)
            (else (lambda arguments (error (string-append "there is no function " name))))))

    ;;; Outputs

    (define (described x)
      (cond ((string? x) x)
            ((number? x) (number->string x))
            ((empty? x) "d{}")
            ((dice? x)
             (let* ((faces (outcome-weights (dice-odds x)))
                    (sides (length faces)))
               (string-append (if (= 1 (dice-count x)) "" (number->string (dice-count x)))
                              (if (equal? faces (map (lambda (n) (cons n (cdar faces))) (from-to 1 sides)))
                                  (string-append "d" (number->string sides))
                                  "d{?}"))))
            (else (if (null? (known x)) "{}" "{?}"))))

    (define (text . pieces)
      (apply string-append (map described pieces)))

    ;; A sequence is shown as the die that has its items as faces. A procedure rolls ordinary dice.
    (define (ask name x)
      (let* ((x (if (or (number? x) (procedure? x)) x (die x)))
             (odds (if (procedure? x) x (and (not (empty? x)) (amount x)))))
        (set! asked-count (+ asked-count 1))
        (set! asked (cons (cons (or name (text "output " asked-count)) odds) asked))))

    (define (draw odds)
      (cond ((not odds) (error "the empty die has no faces"))
            ((number? odds) odds)
            ((procedure? odds) (odds))
            (else (total (roll 1 odds)))))

    (define (declare-outputs)
      (let ((all (reverse asked)))
        (set! asked '())
        (for-each (lambda (entry) (output (car entry) (draw (cdr entry)))) all)))

    (define (draw-outputs)
      (let ((drawn (reverse (fold (lambda (entry all) (cons (draw (cdr entry)) all)) '() (reverse asked)))))
        (cond ((null? drawn) (error "this program has no output"))
              ((null? (cdr drawn)) (car drawn))
              (else drawn))))))
