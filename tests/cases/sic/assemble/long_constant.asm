. records derived from docs/sic.md (no peer reads this form)
long     start   100
first    lda     text
         rsub
text     byte    C'The quick brown fox jumps over the lazy dog'
         word    1
         resb    2
         word    text
         end
