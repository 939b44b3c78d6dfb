;; Genesys, and the narrative dice of the Star Wars games.

(define-library (lambdice games genesys)
  (export boost setback ability difficulty proficiency challenge genesys)
  (import (scheme base) (lambdice dice))
  (begin
    (define-syntax define-die
      (syntax-rules ()
        ((_ name title template help face ...)
         (begin (define (name n) help (label title (roll n '(face ...))))
                (define-command template (name n))))))

    (define-die boost "boost" "{n}b" "Blue dice."
      () () (success) (success advantage) (advantage advantage) (advantage))
    (define-die setback "setback" "{n}k" "Black dice." () () (failure) (failure) (threat) (threat))
    (define-die ability "ability" "{n}g" "Green dice."
      () (success) (success) (success success) (advantage) (advantage)
      (success advantage) (advantage advantage))
    (define-die difficulty "difficulty" "{n}p" "Purple dice."
      () (failure) (failure failure) (threat) (threat) (threat) (threat threat) (failure threat))
    (define-die proficiency "proficiency" "{n}y" "Yellow dice."
      () (success) (success) (success success) (success success) (advantage) (success advantage)
      (success advantage) (success advantage) (advantage advantage) (advantage advantage) (triumph))
    (define-die challenge "challenge" "{n}r" "Red dice."
      () (failure) (failure) (failure failure) (failure failure) (threat) (threat)
      (failure threat) (failure threat) (threat threat) (threat threat) (despair))

    ;; A triumph is a success too, and a despair a failure.
    (define (genesys . pools)
      "The net successes, net advantages, triumphs and despairs, as in genesys(2g, 1y, 2p)."
      (let ((pool (apply join pools)))
        (fields (successes (successes (any-of 'success 'triumph) (any-of 'failure 'despair) pool))
                (advantages (successes 'advantage 'threat pool))
                (triumphs (count 'triumph pool))
                (despairs (count 'despair pool)))))

    (define-command "{g}g{p}p" "A check with green and purple dice." (genesys (ability g) (difficulty p)))
    (define-command "{g}g{y}y{p}p"
      "A check with green, yellow and purple dice."
      (let* ((g (ability g)) (y (proficiency y))) (genesys g y (difficulty p))))))
