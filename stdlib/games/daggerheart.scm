;; Daggerheart.

(define-library (lambdice games daggerheart)
  (export duality)
  (import (scheme base) (lambdice dice))
  (begin
    (define-order tones (fear hope))

    ;; Advantage adds a d6 and disadvantage takes one off, so that together they cancel.
    (define-roll (duality bonus (difficulty 12) (advantage #f) (disadvantage #f))
      "An action roll: the sum, whether it is a success, and whether it is with hope or fear."
      (let* ((hope (total (label "hope" (roll 1 12))))
             (fear (total (label "fear" (roll 1 12))))
             (edge (cond ((eq? (on? advantage) (on? disadvantage)) 0)
                         ((on? advantage) (total (label "advantage" (roll 1 6))))
                         (else (- (total (label "disadvantage" (roll 1 6)))))))
             (sum (+ hope fear edge (total bonus))))
        (when (= hope fear)
          (mark 'crit)
          (note "matching dice: clear a stress"))
        (fields (sum sum)
                (success (or (= hope fear) (>= sum difficulty)))
                (with (if (>= hope fear) 'hope 'fear)))))

    (define-command "dh{bonus}" (duality bonus))
    (define-command "dh{bonus}vs{difficulty}" (duality bonus difficulty))))
