;; Savage Worlds. A trait is given by the sides of its die.
;;
;;   lambdice roll --load savage-worlds 'trait_test(8, 1, 4)'

(define-library (lambdice games savage-worlds)
  (export ace trait raises trait-test)
  (import (scheme base) (lambdice dice))
  (begin
    ;; A die that shows its top face is rolled again and added: ace(2d6).
    (define (ace dice)
      (explode (top-face) dice))

    ;; A Wild Card rolls the trait die and a wild d6, and takes the better.
    (define (trait sides)
      (let* ((trait-die (total (ace (roll 1 sides))))
             (wild-die (total (ace (roll 1 6)))))
        (max trait-die wild-die)))

    ;; One raise for each full 4 points over the target.
    (define (raises result target)
      (max 0 (quotient (- (total result) target) 4)))

    ;; critical-failure, failure, or success with its raises: (success 1).
    (define (trait-test sides modifier target)
      (let* ((natural (trait sides))
             (result (+ natural (total modifier))))
        ;; The better die is 1 only when both are, and no modifier saves that.
        (cond ((= natural 1) 'critical-failure)
              ((< result target) 'failure)
              (else (list 'success (raises result target))))))))
