        early                           # error unknown-instruction: defined before it is used
.macro early
.end_macro
.macro show (%value)
        li      $a0, %valeu             # error syntax: no parameter `%valeu`
.end_macro
.macro bare (value)                     # error syntax: write `%value`
.end_macro
        show    (1)
        show    (1, 2)                  # error macro-arguments: takes 1 argument, not 2
.eqv    N 1
.eqv    N 2                             # error duplicate-symbol: already stands for
.eqv    LOOP LOOP
        li      $t0, LOOP               # error circular-symbol: in terms of itself
.end_macro                              # error syntax: no `.macro` before it
.macro open                             # error unclosed-block: has no `.end_macro`
