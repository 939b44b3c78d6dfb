;; Risk with the dice rolled in `battle` itself, so that no round is a call to reuse.

(define (wins a d)
  (if (or (null? a) (null? d))
      0
      (+ (if (> (car a) (car d)) 1 0) (wins (cdr a) (cdr d)))))

(define (battle a d)
  (if (or (= a 0) (= d 0))
      a
      (let ((won (wins (reverse (faces (roll (min a 3) 6)))
                       (reverse (faces (roll (min d 2) 6))))))
        (battle (- a (- (min a d 2) won)) (- d won)))))
