;; Makes closures, calls them, and changes a captured variable.
(define (counter count)
  (lambda (step)
    (set! count (+ count step))
    count))

(define (compose f g)
  (lambda (x) (f (g x))))

(do ((i 1 (+ i 1))
     (sum 0 (let ((both (compose (counter i) (counter 1))))
              (both 1)
              (both 2)
              (+ sum (both 3)))))
    ((> i 150000) sum))
