;;; R7RS 5.2 and 5.6: libraries and imports.

(define-library (house tally)
  (export bump! (rename current tally) twice)
  (import (scheme base))
  (begin
    (define hidden 0)
    (define (bump!) (set! hidden (+ hidden 1)) hidden)
    (define (current) hidden)
    (define-syntax twice
      (syntax-rules () ((_ form) (begin form form (current)))))))

(define-library (house extra)
  (export bump-again! kind)
  (import (scheme base) (only (house tally) bump!))
  (cond-expand (r7rs (begin (define kind 'r7rs))) (else (begin (define kind 'other))))
  (begin (define (bump-again!) (bump!))))

(import (scheme base) (scheme write) (house tally) (prefix (house extra) extra:))
(bump!) ; => 1
(extra:bump-again!) ; => 2
(tally) ; => 2
extra:kind ; => r7rs
hidden ; error: hidden
(define (current) 'mine)
(twice (bump!)) ; => 4

(import (rename (only (scheme base) car) (car first)) (except (scheme char) char-upcase))
(first '(1 2)) ; => 1
(cond-expand ((library (house tally)) 'have) (else 'lack)) ; => have
(cond-expand ((library (house nothing)) 'have) (else 'lack)) ; => lack

(import (house nothing)) ; error: house nothing
(import (scheme file)) ; error: scheme file
(import (only (scheme base) nonesuch)) ; error: nonesuch
(define-library (house broken) (export absent) (import (scheme base))) ; error: absent
