# Two files, linked: stepdown run total.s sum.s
        .data
numbers: .word  3, 14, 25

        .text
        .globl  main
main:   la      $a0, numbers
        li      $a1, 3
        jal     sum                     # in sum.s
        move    $a0, $v0
        li      $v0, 1
        syscall
        li      $a0, '\n'
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall
