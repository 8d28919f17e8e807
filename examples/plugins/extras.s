# Uses a plug-in's instruction, system call and device.
main:   li      $t0, 12
        li      $t1, 10
        nand    $a0, $t0, $t1           # ~(1100 & 1010) = -9
        jal     show

        li      $a0, 84
        li      $a1, 36
        li      $v0, 100                # greatest common divisor
        syscall
        move    $a0, $v0
        jal     show

        li      $t2, 0xffff0100         # the adder
        sw      $t0, ($t2)
        sw      $t1, ($t2)
        lw      $a0, ($t2)
        jal     show

        li      $v0, 10
        syscall

show:   li      $v0, 1
        syscall
        li      $a0, '\n'
        li      $v0, 11
        syscall
        jr      $ra
