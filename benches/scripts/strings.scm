;; Prints numbers, joins and slices strings, and scans their characters.
(define (count-sevens text)
  (let ((end (string-length text)))
    (do ((i 0 (+ i 1))
         (found 0 (if (char=? (string-ref text i) #\7) (+ found 1) found)))
        ((= i end) found))))

(do ((i 1 (+ i 1))
     (sum 0 (let ((text (string-append "roll " (number->string i) "d" (number->string (* i 7)))))
              (+ sum (count-sevens (substring text 5 (string-length text)))))))
    ((> i 80000) sum))
