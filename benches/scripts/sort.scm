;; Builds lists of eight numbers and sorts them with the language's own sort.
(define (numbers round)
  (do ((i 1 (+ i 1))
       (items '() (cons (modulo (* (+ round i) i 7919) 101) items)))
      ((> i 8) items)))

(do ((round 1 (+ round 1))
     (sum 0 (+ sum (list-ref (sort (numbers round) <) 2))))
    ((> round 40000) sum))
