;;; The seeded generator in portable R7RS. `%state` is defined by whoever uses it.

;; R7RS has no bitwise operations.
(define (%xor a b)
  (let next ((a a) (b b) (bit 1) (sum 0))
    (if (= a b)
        sum
        (next (quotient a 2) (quotient b 2) (* bit 2)
              (if (even? (+ a b)) sum (+ sum bit))))))

;; The next 64 bits of PCG64-MCG.
(define (%next-word)
  (set! %state (modulo (* %state #x2360ED051FC65DA44385DF649FCCF645) (expt 2 128)))
  (let* ((word (expt 2 64))
         (mixed (%xor (quotient %state word) (modulo %state word)))
         (turn (expt 2 (quotient %state (expt 2 122)))))
    (+ (quotient mixed turn) (* (modulo mixed turn) (quotient word turn)))))

;; A number from 0 to bound - 1, each as likely as the others.
(define (%random bound)
  (let* ((word (expt 2 64))
         (product (* (%next-word) bound)))
    (if (< (modulo product word) (modulo word bound))
        (%random bound)
        (quotient product word))))

;; A state that differs from run to run. It is not fit for secrets.
(define (%state-from-clock)
  (let stir ((n (+ (* (exact (floor (* 1000000 (current-second)))) (expt 2 64))
                   (current-jiffy)))
             (rounds 8))
    (if (= rounds 0)
        (+ 1 (* 2 n))
        (stir (modulo (+ (* n n) 12345) (- (expt 2 127) 1)) (- rounds 1)))))
