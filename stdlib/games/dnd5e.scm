;; Dungeons & Dragons, fifth edition.
;;
;;   lambdice roll --load dnd5e 'attack(5, 15, great_weapon(2d6), 3)'

(define-library (lambdice games dnd5e)
  (export advantage disadvantage great-weapon attack attack-with
          ability-score ability-scores)
  (import (scheme base) (lambdice dice))
  (begin
    ;; The better, or the worse, of two d20s.
    (define (advantage) (keep-top 1 (roll 2 20)))
    (define (disadvantage) (keep-bottom 1 (roll 2 20)))

    ;; Great Weapon Fighting: 1s and 2s are rerolled, and the new face stands.
    (define (great-weapon damage)
      (reroll-once (at-most 2) damage))

    ;; The damage of one attack against an armour class, 0 on a miss. A natural
    ;; 20 always hits and rolls the dice twice; a natural 1 always misses.
    ;;
    ;; This is a macro because a procedure would get its dice already rolled:
    ;; here they are rolled once, twice or not at all.
    (define-syntax attack-with
      (syntax-rules ()
        ((_ d20 bonus armour-class dice modifier)
         (let ((natural (total d20)))
           (cond ((= natural 20)
                  (max 0 (+ (total dice) (total dice) (total modifier))))
                 ((and (> natural 1) (>= (+ natural (total bonus)) armour-class))
                  (max 0 (+ (total dice) (total modifier))))
                 (else 0))))))

    ;; The same with one plain d20.
    (define-syntax attack
      (syntax-rules ()
        ((_ bonus armour-class dice modifier)
         (attack-with (roll 1 20) bonus armour-class dice modifier))))

    ;; The best three of four dice.
    (define (ability-score)
      (total (keep-top 3 (roll 4 6))))

    ;; Six scores, best first. Sorting as we go lets exact odds treat every
    ;; order of the same scores as one case.
    (define (ability-scores)
      (do ((left 6 (- left 1))
           (scores '() (insert (ability-score) scores)))
          ((= left 0) scores)))

    (define (insert score scores)
      (if (or (null? scores) (>= score (car scores)))
          (cons score scores)
          (cons (car scores) (insert score (cdr scores)))))))
