# `square` should leave $s0 as it found it.
main:   li      $s0, 100
        li      $a0, 7
        jal     square
        add     $a0, $v0, $s0
        li      $v0, 1
        syscall
        li      $a0, '\n'
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall
square: move    $s0, $a0
        mul     $v0, $s0, $s0
        jr      $ra
