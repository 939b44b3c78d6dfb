;; Risk, as in peer.py: one round is a function of the dice counts.

(define (pairs-won a d)
  (if (or (null? a) (null? d))
      0
      (+ (if (> (car a) (car d)) 1 0) (pairs-won (cdr a) (cdr d)))))

(define (wins attackers defenders)
  (pairs-won (reverse (faces (roll attackers 6)))
             (reverse (faces (roll defenders 6)))))

(define (battle a d)
  (if (or (= a 0) (= d 0))
      a
      (let ((won (wins (min a 3) (min d 2))))
        (battle (- a (- (min a d 2) won)) (- d won)))))
