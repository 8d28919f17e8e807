# Does not assemble, on purpose: a label is misspelt.
main:   li      $t0, 3
loop:   addi    $t0, $t0, -1
        bnez    $t0, lopo
        li      $v0, 10
        syscall
