;; Call of Cthulhu, seventh edition.

(define-library (lambdice games cthulhu)
  (export percentile bonus-dice penalty-dice skill-check)
  (import (scheme base) (lambdice dice))
  (begin
    (define-order levels (fumble failure regular hard extreme critical))

    ;; Every reading of some tens dice with one units die; 00 and 0 read 100. The choice is
    ;; among readings and not among tens dice: with a units die of 0, 30 is better than 00.
    (define (readings tens-dice)
      (let* ((tens (label "tens" (roll tens-dice '(0 10 20 30 40 50 60 70 80 90))))
             (units (total (label "units" (roll 1 '(0 1 2 3 4 5 6 7 8 9))))))
        (map (lambda (ten) (if (= ten units 0) 100 (+ ten units))) (faces tens))))

    (define (percentile) "From 1 to 100." (car (readings 1)))
    (define (bonus-dice n) "The lowest reading with n more tens dice." (apply min (readings (+ n 1))))
    (define (penalty-dice n) "The highest reading with n more tens dice." (apply max (readings (+ n 1))))

    (define (with-bonus n)
      (when (> (abs n) 9) (error "too many bonus or penalty dice; for a skill, write CC<=60"))
      (if (< n 0) (penalty-dice (- n)) (bonus-dice n)))

    (define-roll (skill-check skill (rolled (percentile)))
      "The level of success: fumble, failure, regular, hard, extreme or critical."
      (let ((number (total rolled)))
        (note "rolled " number " against " skill)
        (cond ((= number 1) (mark 'crit) 'critical)
              ((>= number (if (< skill 50) 96 100)) (mark 'fail) 'fumble)
              ((<= number (quotient skill 5)) 'extreme)
              ((<= number (quotient skill 2)) 'hard)
              ((<= number skill) 'regular)
              (else 'failure))))

    (define-command "CC<={skill}" (skill-check skill))
    (define-command "CC{bonus}<={skill}"
      "A check with bonus dice, as in CC(1)<=60, or penalty dice, as in CC(-2)<=60."
      (skill-check skill (with-bonus bonus)))
    (define-command "CC" (percentile))
    (define-command "CC{bonus}" "The number alone, with bonus or penalty dice." (with-bonus bonus))))
