;;; Lists that exact odds have not read yet.
;;;
;;; While odds are being found, (faces pool) gives an unread list in the place of
;;; every way for the dice to fall. Its fields are:
;;;   0  the pool
;;;   1  its order: 'up, 'down, or a guess that the order will not be needed
;;;   2  its legend: #f, or a list that pairs each face with the item that stands for it
;;;   3  the list that follows those items
;;;   4  whether it is known to have an item
;;;   5  #f, or a summary: +, min or max paired with what that gives for its items,
;;;      or #t paired with its items in no order
;;;
;;; A guess is a number that stands for a place in the program. If what it left out
;;; turns out to be needed, solving starts again, and that place keeps more. A list
;;; with no pool is a guess that no more than its summary will be needed. Its field
;;; 2 is then its length, or #f if that is left out too. The guess -1 is for the whole
;;; question: that nothing will tell a list from a stand-in, which has other pairs or,
;;; for what a deal has left, another order.
;;;
;;; A choice is one of the lists that a call could give, whose rest may be another
;;; choice. Its field 0 is #f if all their items are whole numbers, and its field 1
;;; says which lists they are. `%unread-list?` and `%own-pair?` make the choice first.
;;;
;;; A card of a deck is a choice too, which is not known to be a list.
;;;
;;; An unread vector has one field, which is a list of its items.
;;;
;;; `stdlib/deputies.scm` has the standard procedures for these lists.

(define (%order items) (%unread-field items 1))
(define (%legend items) (and (%unread-field items 0) (%unread-field items 2)))
(define (%after items) (%unread-field items 3))

(define (%summary items) (%unread-field items 5))

(define (%pool items)
  (cond ((%unread-field items 0))
        ((%known items) => (lambda (known) (%called #f known)))
        (else (%wrong-guess (%order items) #t))))

;; The same items in another order, before another list.
(define (%moved items order rest)
  (%unread (%unread-field items 0) order (%unread-field items 2) rest
           (%unread-field items 4) (%summary items)))

;; The items of a list that has left out only their order, or #f.
(define (%known items)
  (let ((summary (%summary items)))
    (and summary (eq? (car summary) #t) (cdr summary))))

;; Whether its items are known, or the pool that they come from.
(define (%has-pool? items)
  (or (%unread-field items 0) (%known items)))

;; A list of some items in an order that a guess has left out, before another list.
(define (%in-no-order guess known rest)
  (if (let same? ((rest known))
        (or (null? rest) (and (eqv? (car rest) (car known)) (same? (cdr rest)))))
      (append known rest)
      (%unread #f guess (length known) rest #t (cons #t known))))

;; Whether it runs from the lowest face up.
(define (%up? order)
  (if (number? order) (%wrong-guess order #f) (eq? order 'up)))

;; A face that the legend lacks is one that cannot come up.
(define (%item face legend)
  (if legend (cdr (or (assoc face legend) (car legend))) face))

;; The items for some faces, which are ascending, before the rest of a list.
(define (%laid-out faces order legend rest)
  (let ((items (if legend (map (lambda (face) (%item face legend)) faces) faces)))
    (append (if (%up? order) items (reverse items)) rest)))

;; A list with those fields, which is unread unless all of it is known.
(define (%items pool order legend rest)
  (cond ((and (number? order) (%one-face? pool)) (%items pool 'up legend rest))
        ((or (number? order) (%unrolled? pool pool)) (%unread pool order legend rest #f #f))
        (else (%laid-out (%listed pool) order legend rest))))

;; Whether its dice all show the same, and so have only one order.
(define (%one-face? pool)
  (let ((faces (%support pool)))
    (and faces (or (null? faces) (null? (cdr faces))))))

;; A list of which only the length is known.
(define (%counted guess length)
  (%unread #f guess length '() #f #f))

;; Reads all the items of an unread list, and puts them wherever it is held. The
;; list lets go of its pool first, so that nothing need be remembered of that.
(define (%list! items)
  (if (%choice? items)
      (%unfold! items)
      (let* ((up? (%up? (%order items)))
             (legend (%legend items))
             (faces (%listed (%swap-unread-field! items 0 #f))))
        (%become! items (%laid-out faces (%order items) legend (%after items))))))

;; Makes each choice of a list in turn. The items gather in a variable, where they can be summarised.
(define (%unfold! items)
  (let next ((rest (%unread (%unread-field items 0) (%swap-unread-field! items 1 #f)))
             (reversed '()))
    (if (%own-pair? rest)
        (next (cdr rest) (cons (car rest) reversed))
        (%become! items (append (reverse reversed) rest)))))

;; Reads the items of a list whose order has been left out.
(define (%tell! items)
  (let* ((legend (%legend items))
         (faces (%listed (%swap-unread-field! items 0 #f))))
    (%become! items (%in-no-order (%order items) (%laid-out faces 'up legend '()) (%after items)))))

;; The same as `%list!`, for only the dice that show the first face that any could.
(define (%open! items)
  (let* ((order (%order items))
         (up? (%up? order))
         (legend (%legend items))
         (peeled (%peel (%swap-unread-field! items 0 #f) up?))
         (rest (%after items)))
    (%become! items
              (if (vector? peeled)
                  (%laid-out (vector-ref peeled 0) order legend
                             (%items (vector-ref peeled 1) order legend rest))
                  (%laid-out peeled order legend rest)))))

;; Reads whether it has an item.
(define (%feel! items)
  (cond ((symbol? (%order items)) (%open! items))
        ((> (%own-length items) 0) (%swap-unread-field! items 4 #t))
        (else (%become! items (%after items)))))

;; Reads all the items of an unread vector.
(define (%fill! vector)
  (let ((items (%swap-unread-field! vector 0 #f)))
    (%list-all! items)
    (%become! vector (list->vector items))))

;; Reads a list with one of those, and then makes the call that needed it.
(define (%read-then read! items procedure . arguments)
  (read! items)
  (apply procedure arguments))

;; Reads every part of a list but its numbers. It gives nothing, since a list that a call gives may become a choice.
(define (%list-all! items)
  (cond ((or (%choice? items) (%unread-list? items)) (%list! items) (%list-all! items))
        ((pair? items) (%list-all! (cdr items)))))

;; How many items an unread list has before what follows it.
(define (%own-length items)
  (or (and (not (%unread-field items 0)) (%unread-field items 2))
      (let ((pool (%pool items)))
        (or (%size pool) (%score (%among (%support pool)) #f pool)))))

;; The faces that its pool might show.
(define (%possible-faces items)
  (let ((pool (%pool items)))
    (or (%support pool) (%union (%listed pool) '()))))

(define (%possible-items items)
  (cond ((%known items))
        ((%legend items)
         => (lambda (legend) (map (lambda (face) (%item face legend)) (%possible-faces items))))
        (else (%possible-faces items))))

;; Whether its items are its faces themselves, and whole numbers.
(define (%plain? items)
  (and (%whole-faces? (%pool items)) (not (%legend items))))

;; Whether a copy of a value is the value itself.
(define (%atom? x)
  (or (number? x) (symbol? x) (boolean? x)))

(define (%atoms? items)
  (or (null? items) (and (%atom? (car items)) (%atoms? (cdr items)))))

;; A list of what a thunk gives, or #f if it does more than give a value. What it needs is read.
(define (%harmless thunk)
  (let ((result (%try thunk)))
    (if (%unread? result)
        (begin (%rolled result) (%harmless thunk))
        result)))

;; What a procedure gives for each possible item, or #f if it does more than give a value.
;; Finding that out can read the list or its pool, if the procedure uses them too.
(define (%results procedure items)
  (and (%unread-list? items)
       (let* ((possible (begin (%unite! items) (%possible-items items)))
              (results (%try (lambda () (map procedure possible)))))
         (if (%unread? results)
             (begin (%rolled results) (%results procedure items))
             (and results (car results))))))

;; Makes one pool of the parts of a list's pool, if nothing else holds them any more.
(define (%unite! items)
  (when (%joined? (%unread-field items 0))
    (%swap-unread-field! items 0 (%settled (%swap-unread-field! items 0 #f)))))

;; Those of some values whose results are true.
(define (%picked results all)
  (cond ((null? all) '())
        ((car results) (cons (car all) (%picked (cdr results) (cdr all))))
        (else (%picked (cdr results) (cdr all)))))

;; A selector for the faces whose results are true.
(define (%selector results items)
  (%among (%picked results (%possible-faces items))))

;; How many items have a true result.
(define (%count-picked results items)
  (if (%known items)
      (length (%picked results results))
      (%score (%selector results items) #f (%pool items))))

;; Whether any item has a true result. If those are the faces beyond some point, that is up to the
;; highest or the lowest die, which settles it for every other point too.
(define (%any-picked? results items)
  (define (beyond? results) (and (not (car results)) (not (memq #f (or (memq #t results) '(#f))))))
  (let* ((size (and (not (%known items)) (%whole-faces? (%pool items)) (%size (%pool items))))
         (picked (and size (< 1 size (/ (length results) 2)) (%picked results (%possible-faces items)))))
    (cond ((and picked (beyond? results)) (>= (total (keep-top 1 (%pool items))) (car picked)))
          ((and picked (beyond? (reverse results)))
           (<= (total (keep-bottom 1 (%pool items))) (last picked)))
          (else (> (%count-picked results items) 0)))))

;; Makes the items of a list the faces of its pool, if they are whole numbers, on a guess that
;; their order will not be needed. It is true if it has.
(define (%relabel! items)
  (let* ((numbers (and (%legend items) (%support (%pool items)) (%possible-items items)))
         (guess (and numbers (every %small-integer? numbers) (%guess 7)))
         (pool (and guess (%relabelled (%swap-unread-field! items 0 #f) numbers))))
    (cond ((vector? pool) (%become! items (%items (vector-ref pool 1) guess #f (%after items))) #t)
          (else (when pool (%swap-unread-field! items 0 pool)) #f))))

;; The items as the dice of one pool, if they are whole numbers; or else as they were, with nothing unread.
(define (%as-pool items)
  (define (whole? rest)
    (cond ((%choice? rest) (%list! rest) (whole? rest))
          ((%unread-list? rest)
           (if (%relabel! rest) (whole? rest) (and (%plain? rest) (whole? (%after rest)))))
          ((pair? rest) (and (%small-integer? (car rest)) (whole? (cdr rest))))
          (else (null? rest))))
  (if (and (list? items) (whole? items))
      (let next ((rest items) (numbers '()) (pools '()))
        (cond ((%unread-list? rest) (next (%after rest) numbers (cons (%pool rest) pools)))
              ((pair? rest) (next (cdr rest) (cons (car rest) numbers) pools))
              ((null? numbers) (apply join pools))
              (else (apply join (%pooled numbers) pools))))
      (%read items)))

;; The frame that stands for all those of a recursion which only adds to its own result.
;; Floats would give another sum in that order.
(define (%adding sum guess thunk)
  (let ((result (thunk)))
    (if (%small-integer? result) (+ sum result) (%wrong-guess guess #f))))
