        .data
count   .word   3                       # error missing-colon: write `count:`
name:   asciiz  "x"                     # error unknown-instruction: write `.asciiz`
        .asciiz "open                   # error unclosed: no closing quote
        .asciiz "say "hi""              # error syntax: written `\"`
        .word   1.5                     # error bad-number: `.float`
        .byte   300                     # warning truncated: only 44 is kept
        .byte   count                   # error not-a-number: `.word`
        .float  1e60                    # error out-of-range: too large for a float
        .wrod   1                       # warning unknown-directive: did you mean `.word`
        .space  SIZE                    # error undefined-symbol: defined before this line
        .space  -4                      # error out-of-range: negative
        .align  32                      # error out-of-range: 2 to the power n
count:  .word   4                       # error duplicate-symbol: defined twice
main:   li      $t0, 1                  # error code-in-data: put `.text` before it
        mov     $t0, $t1                # error unknown-instruction: did you mean `move`
        sycall                          # error unknown-instruction: did you mean `syscall`
        ret                             # error unknown-instruction: `jr $ra`
        li$t0, 1                        # error unknown-instruction: put a space after `li`
        nop     ; do nothing            # error syntax: a comment begins with `#`
finish                                  # error missing-colon: write `finish:`
end loop: nop                           # error syntax: found `:`
my-label: nop                           # error bad-label: one word
2nd:    nop                             # error bad-label: does not begin with a digit
$t0:    nop                             # error bad-label: a register's name
        nop ¶                           # error syntax: U+00B6
        .asciiz "here"                  # warning data-in-text: put `.data` before it
        .include "absent.s"             # error include-missing: cannot find
