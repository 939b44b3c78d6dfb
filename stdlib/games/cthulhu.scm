;; Call of Cthulhu, seventh edition. Low is good.
;;
;;   lambdice roll --load cthulhu 'skill_check(60, bonus_dice(1))'

(define-library (lambdice games cthulhu)
  (export percentile bonus-dice penalty-dice skill-check)
  (import (scheme base) (lambdice dice))
  (begin
    ;; Every reading of some tens dice with one units die; 00 and 0 read 100.
    ;; We choose among readings, not among tens dice: with a units die of 0,
    ;; 30 is better than 00.
    (define (readings tens-dice)
      (let* ((tens (roll tens-dice '(0 10 20 30 40 50 60 70 80 90)))
             (units (total (roll 1 '(0 1 2 3 4 5 6 7 8 9)))))
        (map (lambda (ten) (if (= ten units 0) 100 (+ ten units)))
             (faces tens))))

    ;; From 1 to 100: plain, or the best or worst with n more tens dice.
    (define (percentile) (car (readings 1)))
    (define (bonus-dice n) (apply min (readings (+ n 1))))
    (define (penalty-dice n) (apply max (readings (+ n 1))))

    ;; The level of success that one of those rolls has against a skill.
    (define (skill-check skill rolled)
      (let ((result (total rolled)))
        (cond ((= result 1) 'critical)
              ((>= result (if (< skill 50) 96 100)) 'fumble)
              ((<= result (quotient skill 5)) 'extreme)
              ((<= result (quotient skill 2)) 'hard)
              ((<= result skill) 'regular)
              (else 'failure))))))
