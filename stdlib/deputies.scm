;;; The standard procedures on lists that exact odds have not read yet.
;;;
;;; A procedure that meets such a list calls its deputy here, named %NAME/unread. So
;;; does one that meets a list which starts with several unread numbers. Each deputy
;;; gives what its procedure would have. (%plainly procedure argument ...) calls
;;; the procedure itself, which opens the list as far as it needs.
;;;
;;; A recursion that lets go of a choice before it goes on to the rest is solved
;;; once for each choice, where a loop would be solved for each way to get there.

(define (%length/unread items)
  (let next ((rest items) (n 0))
    (cond ((%choice? rest) (+ n (%length-onward rest)))
          ((%unread-list? rest)
           (let ((after (%after rest)))
             (if (and (not (%unread? after)) (null? after) (not (%unread? n)) (= n 0))
                 (%own-length rest)
                 (next after (+ n (%own-length rest))))))
          ((pair? rest) (next (cdr rest) (+ n 1)))
          (else (+ n (length rest))))))

(define (%length-onward items)
  (if (%own-pair? items) (+ 1 (%length-onward (cdr items))) (length items)))

(define (%list?/unread items)
  (or (%choice? items)
      (list? (if (%unread-list? items) (%after items) (cdr items)))))

(define (%reverse/unread items)
  (let next ((rest items) (reversed '()))
    (cond ((%choice? rest) (%list! rest) (next rest reversed))
          ((%unread-list? rest)
           (let ((order (case (%order rest) ((up) 'down) ((down) 'up) (else => values))))
             (next (%after rest) (%moved rest order reversed))))
          ((pair? rest) (next (cdr rest) (cons (car rest) reversed)))
          (else (append (reverse rest) reversed)))))

;; The dice of pools that come side by side are one pool, unless their order is needed.
(define (%append/unread . lists)
  (define guess (%guess 1))
  (define (joins? items) (and guess (%unread-list? items) (%unread-field items 0) (%plain? items)))
  (define (onto items end)
    (cond ((%unread-list? items)
           (let ((rest (onto (%after items) end)))
             (if (and (joins? items) (joins? rest))
                 (%unread (%view-of-both (%pool items) (%pool rest)) guess #f (%after rest) #f #f)
                 (%moved items (%order items) rest))))
          ((pair? items) (let ((item (car items))) (cons item (onto (cdr items) end))))
          (else (append items end))))
  (let next ((lists (reverse lists)))
    (if (null? (cdr lists))
        (car lists)
        (let* ((earlier (cddr lists))
               (joined (onto (cadr lists) (car lists))))
          (next (cons joined earlier))))))

(define (%filter/unread wanted? items)
  (let ((results (%results wanted? items)))
    (cond ((and results (%known items))
           (let ((kept (%picked results (%known items)))
                 (guess (%order items)))
             (%in-no-order guess kept (filter wanted? (%after items)))))
          (results
           (let* ((which (%selector results items))
                  (order (%order items))
                  (legend (%legend items))
                  (rest (%after items))
                  (pool (%keep which (%pool items))))
             (%items pool order legend (filter wanted? rest))))
          ((and (%rolls? items) (%guess 2))
           => (lambda (guess) (%counted guess (%count-wanted wanted? items))))
          (else (%plainly filter wanted? items)))))

(define (%partition/unread wanted? items)
  (if (and (%results wanted? items) (null? (%after items)))
      (let ((passed (filter wanted? items)))
        (values passed (remove wanted? items)))
      (%plainly partition wanted? items)))

(define (%count-wanted wanted? items)
  (define (one item) (if (wanted? item) 1 0))
  (define (onward items)
    (if (null? items) 0 (let ((rest (cdr items))) (+ (one (car items)) (onward rest)))))
  (let next ((items items) (n 0))
    (cond ((%choice? items) (+ n (onward items)))
          ((null? items) n)
          (else (next (cdr items) (+ n (one (car items))))))))

(define (%map/unread procedure items . others)
  (let* ((guess (%guess 3))
         (results (and (null? others) (%results procedure items))))
    (cond ((and results (%known items) (%atoms? results))
           (let ((guess (%order items)))
             (%in-no-order guess results (map procedure (%after items)))))
          ((and results (%atoms? results))
           (%items (%pool items)
                   (%order items)
                   (and (pair? results) (map cons (%possible-faces items) results))
                   (map procedure (%after items))))
          ((and guess (not results) (null? others) (%unread-list? items) (%rolling-faces procedure items))
           => (lambda (rolling)
                (%map-by-face guess procedure rolling (%possible-faces items) (%legend items)
                              (%pool items) (%after items))))
          ((and guess (> (length others) 1) (memq procedure (list + max min)))
           (%map-in-turn guess procedure (cons items others)))
          (else (apply %plainly map procedure items others)))))

;; Many lists are combined two at a time, so that states merge between them. The guess is that no error can show that.
(define (%map-in-turn guess combine lists)
  (define (whole items)
    (if (and (list? items) (every %small-integer? items)) items (%wrong-guess guess #f)))
  (let next ((so-far (whole (car lists))) (rest (cdr lists)))
    (if (null? rest)
        so-far
        (let ((items (car rest)) (rest (cdr rest)))
          (next (map combine so-far (whole items)) rest)))))

;; The faces for which a procedure does more than give a value, if they are few.
(define (%rolling-faces procedure items)
  (let ((legend (%legend items)))
    (let next ((faces (%possible-faces items)) (rolling '()))
      (cond ((> (length rolling) 2) #f)
            ((null? faces) (and (%unread-list? items) rolling))
            ((let ((item (%item (car faces) legend))) (%harmless (lambda () (procedure item))))
             (next (cdr faces) rolling))
            (else (next (cdr faces) (cons (car faces) rolling)))))))

;; The results for each of those are a pool of their own, as when ones are rolled again.
(define (%map-by-face guess procedure rolling faces legend pool rest)
  (define (result face) (procedure (%item face legend)))
  (define (entry face)
    (let ((item (result face)))
      (if (%atom? item) (cons face item) (%wrong-guess guess #f))))
  (define (rolled face others)
    (let ((n (%score (%among (list face)) #f pool)))
      (if (= n 0)
          others
          (cons (or (%unrolled-calls n (lambda () (%exact-face (result face)))) (%wrong-guess guess #f))
                others))))
  (let* ((steady (map entry (remove (lambda (face) (member face rolling)) faces)))
         (parts (fold rolled '() rolling))
         (others (%drop (%among rolling) pool)))
    (fold (lambda (part rest) (%items part guess #f rest))
          (%items others guess (and (pair? steady) steady) (map procedure rest))
          parts)))

;; A value that a die can show just as it is.
(define (%exact-face x)
  (if (or (symbol? x) (boolean? x) (%small-integer? x)) x (error "this is no face")))

;; The procedure is called in the same order either way.
(define (%filter-map/unread procedure items . others)
  (if (and (null? others) (%unread-list? items))
      (filter values (map procedure items))
      (apply %plainly filter-map procedure items others)))

;; A thunk for whether any item gives `decisive`, if a test is harmless for them and gives only #t and #f.
(define (%decider decisive test items others)
  (let ((results (and (null? others) (%results test items))))
    (and results
         (null? (filter (lambda (result) (not (boolean? result))) results))
         (let ((results (if decisive results (map not results))))
           (lambda () (%any-picked? results items))))))

(define (%any/unread test items . others)
  (let ((decided? (%decider #t test items others)))
    (if decided?
        (let ((rest (%after items))) (or (decided?) (any test rest)))
        (apply %plainly any test items others))))

(define (%every/unread test items . others)
  (let ((decided? (%decider #f test items others)))
    (if decided?
        (let ((rest (%after items))) (and (not (decided?)) (every test rest)))
        (apply %plainly every test items others))))

;; A search reads no more than it must. Mostly all that matters is whether it finds anything.
(define (%search same? key items)
  (define guess (%guess 4))
  (unless (list? items)
    (%list-all! items))
  (let next ((rest items) (whole (and (not (list? items)) items)))
    (let ((results (and guess (%results (lambda (item) (same? key item)) rest))))
      (cond (results
             (let ((after (%after rest)))
               (if (> (%count-picked results rest) 0)
                   (%unread #f guess #f '() #t #f)
                   (next after whole))))
            ((null? rest) #f)
            ((not (pair? rest)) (%expected "a list" (or whole rest)))
            ((same? key (car rest)) rest)
            (else (next (cdr rest) whole))))))

(define (%memq/unread key items) (%search eqv? key items))
(define (%memv/unread key items) (%search eqv? key items))
(define (%member/unread key items) (%search equal? key items))

(define (%delete-duplicates/unread items . same?)
  (cond ((not (and (null? same?) (%unread-list? items) (null? (%after items))))
         (apply %plainly delete-duplicates items same?))
        ((%known items) (%in-no-order (%order items) (delete-duplicates (%known items)) '()))
        ((%relabel! items) (delete-duplicates items))
        ((and (not (%legend items)) (%guess 0))
         => (lambda (guess)
              (%counted guess (fold-faces (lambda (face n kinds) (+ kinds 1)) 0 (%pool items)))))
        (else (%plainly delete-duplicates items))))

;; Whether a procedure gives the same for these items in any order and grouping.
(define (%in-any-order? procedure items)
  (define (exact-number? x) (or (%small-integer? x) (and (number? x) (exact? x))))
  (and (or (eq? procedure +) (eq? procedure max) (eq? procedure min) (eq? procedure *))
       (list? items)
       (let next ((rest items))
         (cond ((%choice? rest) (or (not (%unread-field rest 0)) (begin (%list! rest) (next rest))))
               ((%unread-list? rest)
                (and (or (%summary-by procedure rest)
                         (and (not (%known rest)) (%plain? rest))
                         (next (%possible-items rest)))
                     (next (%after rest))))
               ((pair? rest) (and (exact-number? (car rest)) (next (cdr rest))))
               (else #t)))))

;; What such a procedure gives for the items of a list that has no pool.
(define (%summary-by procedure items)
  (cond ((%has-pool? items) #f)
        ((and (%summary items) (eq? (car (%summary items)) procedure)) (cdr (%summary items)))
        (else (%wrong-guess (%order items) procedure))))

;; What such a procedure gives for some numbers and the items of a list.
(define (%combine combine numbers items)
  (cond ((%choice? items)
         (let ((part (%combine-onward combine items)))
           (%combine combine (if part (cons part numbers) numbers) '())))
        ((and (%unread-list? items) (%known items))
         (%combine combine (append (%known items) numbers) (%after items)))
        ((%unread-list? items)
         (let* ((rest (%after items))
                (part (or (%summary-by combine items)
                          (%combine-dice combine (%plain? items) (%legend items) (%pool items)))))
           (%combine combine (if part (cons part numbers) numbers) rest)))
        ((pair? items) (%combine combine (cons (car items) numbers) (cdr items)))
        (else (%plainly apply combine (reverse numbers)))))

;; The same for the items of a choice, or #f if there are none and that matters.
(define (%combine-onward combine items)
  (if (null? items)
      (and (eq? combine +) 0)
      (let* ((item (car items))
             (rest (%combine-onward combine (cdr items))))
        (if rest (combine item rest) item))))

;; And for the items of one pool.
(define (%combine-dice combine plain? legend pool)
  (cond ((and plain? (eq? combine +)) (total pool))
        ((and plain? (not (eq? combine *)) (> (or (%size pool) 0) 0))
         (total (if (eq? combine max) (keep-top 1 pool) (keep-bottom 1 pool))))
        (else
         (fold-faces (lambda (face n so-far)
                       (let ((part (apply combine (make-list n (%item face legend)))))
                         (if so-far (combine part so-far) part)))
                     (and (eq? combine +) 0)
                     pool))))

(define (%apply/unread procedure . arguments)
  (let* ((arguments (reverse arguments))
         (items (car arguments))
         (first (reverse (cdr arguments))))
    (cond ((and (%in-any-order? procedure first) (%in-any-order? procedure items))
           (%combine procedure first items))
          (else (%list-all! items) (%plainly apply procedure (append first items))))))

(define (%total/unread items)
  (if (%in-any-order? + items) (%combine + '() items) (total (%read items))))

(define (%fold/unread combine start items . others)
  (cond ((pair? others) (apply %plainly fold combine start items others))
        ((and (%in-any-order? combine (list start)) (%in-any-order? combine items))
         (%combine combine (list start) items))
        ((not (and (%unread-list? items) (%atoms? (%possible-items items)) (not (%choice? start))))
         (%plainly fold combine start items))
        ((not (%unread-list? start))
         (%fold-dice combine start (list (%pool items)) (%order items) (%legend items) (%after items)))
        ;; A start that is the faces of another roll is listed in the same pass, on a guess that nothing else needs it.
        ((and (symbol? (%order start)) (null? (%after start)) (%plain? start) (%plain? items) (%guess 5))
         => (lambda (guess)
              (let ((pools (list (%pool items) (%pool start)))
                    (lay-out (if (%up? (%order start)) values reverse)))
                (%become! start (%counted guess #f))
                (%fold-dice combine lay-out pools (%order items) #f (%after items)))))
        (else (%plainly fold combine start items))))

;; One pass over the faces, if the procedure only gives a value.
(define (%fold-dice combine start pools order legend rest)
  (define (step face result) (combine (%item face legend) result))
  (let ((solved (%unrolled-dice-fold (%up? order) step start pools)))
    (if (vector? solved)
        (fold combine (vector-ref solved 0) rest)
        (%plainly fold combine
                  (if (null? (cdr solved)) start (start (faces (cadr solved))))
                  (%items (car solved) order legend rest)))))

(define (%take/unread items n)
  (cond ((not (exact-integer? n)) (%plainly take items n))
        ((and (%unread-list? items) (<= 0 n (or (%size (%pool items)) -1)))
         (let* ((order (%order items))
                (legend (%legend items))
                (which (if (%up? order) (lowest n) (highest n))))
           (%items (%keep which (%pool items)) order legend '())))
        ((and (<= 0 n 64) (%guess 6)) => (lambda (guess) (%take-onward guess items n)))
        (else (%plainly take items n))))

;; The guess is that there are enough items, so that the whole list will not be needed for an error.
(define (%take-onward guess items n)
  (cond ((= n 0) '())
        ((pair? items) (let ((item (car items))) (cons item (%take-onward guess (cdr items) (- n 1)))))
        (else (%wrong-guess guess #f))))

(define (%list-ref/unread items n)
  (cond ((not (%unread-list? items)) (list-ref items n))
        ((and (%plain? items) (exact-integer? n) (< -1 n (or (%size (%pool items)) 0)))
         (let ((pool (%pool items)))
           (total (keep-indices (list (if (%up? (%order items)) n (- (%size pool) n 1))) pool))))
        (else (%list! items) (list-ref items n))))

;; The rest of some sorted faces is the faces that are left when the first are dropped.
;; It is #f if the list had to be opened.
(define (%unread-tail items n)
  (if (and (< 0 n (or (%size (%pool items)) 0)) (%guess -1))
      (let ((which (if (%up? (%order items)) (lowest n) (highest n))))
        (%items (%drop which (%pool items)) (%order items) (%legend items) (%after items)))
      (begin (%open! items) #f)))

(define (%list-tail/unread items n)
  (cond ((not (exact-integer? n)) (list-tail (%read items) n))
        ((and (%unread-list? items) (%unread-tail items n)))
        (else (list-tail items n))))

(define (%cdr/unread items)
  (or (%unread-tail items 1) (cdr items)))

;; What a deal has left is in no order, and neither is what a deal from that leaves.
(define (%deal/unread n cards)
  (if (and (%unread-list? cards) (eqv? (%order cards) -1) (%known cards) (null? (%after cards)))
      (deal n (%known cards))
      (deal n (%read cards))))

;; The vector has a list of its own, so no change to this one reaches it.
(define (%list->vector/unread items)
  (if (and (%unread-list? items) (symbol? (%order items)) (null? (%after items)))
      (%unread (%moved items (%order items) '()))
      (begin (%list-all! items) (list->vector items))))

(define (%vector-length/unread vector)
  (length (%unread-field vector 0)))

(define (%sort/unread items less?)
  (if (and (list? items) (memq less? (list < <= > >=)))
      (let ((pool (%as-pool items)))
        (cond ((not (pool? pool)) (sort pool less?))
              ((memq less? (list < <=)) (faces pool))
              (else (reverse (faces pool)))))
      (%plainly sort items less?)))
