;; Legend of the Five Rings, fourth edition.

(define-library (lambdice games l5r)
  (export roll-and-keep)
  (import (scheme base) (lambdice dice))
  (begin
    ;; No more than ten dice are rolled or kept. Each two rolled dice past ten become a kept die,
    ;; and once ten are kept, each die of either kind that is left over adds 2.
    (define-roll (roll-and-keep rolled kept (emphasis #f) (unskilled #f))
      "The best of some d10s, where a 10 explodes unless the roll is unskilled. Emphasis rerolls 1s once."
      (let* ((spare (max 0 (- rolled 10)))
             (traded (max 0 (min (quotient spare 2) (- 10 kept))))
             (keeping (+ kept traded))
             (bonus (if (< keeping 10) 0 (* 2 (+ (- spare (* 2 traded)) (- keeping 10)))))
             (pool (reroll-once (and (on? emphasis) 1) (roll (min rolled 10) 10))))
        (when (> (max rolled kept) 10)
          (note "rolled as " (min rolled 10) "k" (min keeping 10) " + " bonus))
        (+ bonus (total (keep-top (min keeping 10) (if (on? unskilled) pool (compound 10 pool)))))))

    (define-command "{rolled}k{kept}" (roll-and-keep rolled kept))
    (define-command "{rolled}k{kept}e" "With an emphasis." (roll-and-keep rolled kept #t))
    (define-command "{rolled}k{kept}u" "Unskilled." (roll-and-keep rolled kept #f #t))))
