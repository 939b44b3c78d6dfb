;; A wargame's attack sequence: to hit, to wound, to save, and damage.

(define-library (lambdice games wargame)
  (export shoot)
  (import (scheme base) (lambdice dice))
  (begin
    (define (wounds-on strength toughness)
      (cond ((>= strength (* 2 toughness)) 2)
            ((> strength toughness) 3)
            ((= strength toughness) 4)
            ((> (* 2 strength) toughness) 5)
            (else 6)))

    ;; How many of some d6s reach a number. A 1 never does.
    (define (passes name dice needed reroll-ones)
      (let ((pool (reroll-once (and (on? reroll-ones) 1) (label name (roll dice 6)))))
        (count (at-least (max 2 needed)) pool)))

    ;; A 6 always hits. Penetration worsens the save, whichever sign it is written with.
    (define-roll (shoot attacks skill strength toughness (save 7) (ap 0) (damage 1)
                        (damage-die #f) (invulnerable 7) (reroll-ones #f))
      "The hits, the wounds, and the damage that gets past the save. For d3 damage, give damage_die=3."
      (let* ((to-wound (wounds-on strength toughness))
             (to-save (min invulnerable (+ save (abs ap))))
             (hits (passes "hit" (total attacks) (min 6 skill) reroll-ones))
             (wounds (passes "wound" hits to-wound #f))
             (unsaved (if (> to-save 6) wounds (- wounds (passes "save" wounds to-save #f)))))
        (note "hit on " skill "+, wound on " to-wound "+")
        (if (> to-save 6) (note "no save") (note "save on " (max 2 to-save) "+"))
        (fields (hits hits)
                (wounds wounds)
                (damage (if (on? damage-die)
                            (label "damage" (roll (* unsaved damage) damage-die))
                            (* unsaved (total damage)))))))

    (define-command "{attacks}a{skill}s{strength}t{toughness}sv{save}"
      (shoot attacks skill strength toughness save))))
