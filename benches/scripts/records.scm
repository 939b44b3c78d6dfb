;; Makes records, and reads and writes their fields.
(define-record-type fighter
  (make-fighter health armour strength)
  fighter?
  (health health set-health!)
  (armour armour)
  (strength strength))

(define (strike! attacker defender)
  (set-health! defender (- (health defender) (- (strength attacker) (armour defender)))))

(define (duel a b)
  (strike! a b)
  (if (> (health b) 0) (duel b a) (health a)))

(do ((i 1 (+ i 1))
     (sum 0 (+ sum (duel (make-fighter (+ 20 (modulo i 17)) 2 9) (make-fighter 30 3 8)))))
    ((> i 80000) sum))
