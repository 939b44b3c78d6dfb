;;; The seeded generator in portable R7RS. A program with a seed has its own `%state`.

;; The clock makes it differ from run to run. It is not fit for secrets.
(define %state
  (let ((now (+ (exact (floor (* 1000000 (current-second)))) (current-jiffy))))
    (+ 1 (* 2 (modulo (* now now now now now) #x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF)))))

(define %word #x10000000000000000)

;; R7RS has no bitwise operations.
(define (%xor a b)
  (if (= a b) 0 (+ (modulo (+ a b) 2) (* 2 (%xor (quotient a 2) (quotient b 2))))))

;; The next 64 bits of PCG64-MCG.
(define (%next-word)
  (set! %state (modulo (* %state #x2360ED051FC65DA44385DF649FCCF645) (square %word)))
  (do ((turns (quotient (* 64 %state) (square %word)) (- turns 1))
       (bits (%xor (quotient %state %word) (modulo %state %word))
             (quotient (+ bits (* (modulo bits 2) %word)) 2)))
      ((= turns 0) bits)))

;; A number from 0 to bound - 1, each as likely as the others.
(define (%random bound)
  (let ((product (* (%next-word) bound)))
    (if (< (modulo product %word) (modulo %word bound))
        (%random bound)
        (quotient product %word))))
