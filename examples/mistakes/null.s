# Faults, on purpose: it loads the pointer's value where it meant its address.
        .data
count:  .word   0
        .text
main:   lw      $t0, count
        lw      $t1, ($t0)
        li      $v0, 10
        syscall
