;;; R7RS 4.2.5: delayed evaluation.

(define runs 0)
(define once (delay (begin (set! runs (+ runs 1)) 'done)))
runs ; => 0
(let* ((first (force once)) (second (force once))) (list first second runs)) ; => (done done 1)
(list (promise? once) (promise? 1) (force (make-promise 2))) ; => (#t #f 2)
(eq? once (make-promise once)) ; => #t
(promise? (force (delay (delay 1)))) ; => #t

(define (count-down n) (if (= n 0) (delay 'end) (delay-force (count-down (- n 1)))))
(force (count-down 1000)) ; => end

;; A promise that forces itself keeps the first value to arrive.
(define first? #t)
(define tangled (delay (if first? (begin (set! first? #f) (force tangled) 'outer) 'inner)))
(force tangled) ; => inner

(define shared (delay (begin (set! runs (+ runs 1)) runs)))
(let* ((a (force (delay-force shared))) (b (force shared))) (list a b)) ; => (2 2)
(force (delay-force 5)) ; error: promise
