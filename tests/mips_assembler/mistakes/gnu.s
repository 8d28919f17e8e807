        .section .text
        .set    noreorder
start:  b       1b                      # error undefined-symbol: no `1:` in that direction
        la      $4, start               # warning split-delay-slot: only the first
        div     $8, $9                  # note div-macro: also puts the quotient in $8
        .set    noat
        sw      $4, start               # warning at-in-use: `.set noat`
        lui     $4, %high(start)        # error syntax: the operators are %hi
        b       far                     # error out-of-reach: around a `j`
        .space  0x20000
far:    .bogus                          # error unknown-directive: no directive `.bogus`
        .set    mips16                  # error unsupported: mips16
        .if     1
        .error  "on purpose"            # error requested: on purpose
        .endif
        .endif                          # error syntax: no `.if` before it
a = b
b = a                                   # error circular-symbol: in terms of itself
