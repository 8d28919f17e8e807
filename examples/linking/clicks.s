# Calls a routine of the library made from counter.s, twice.
        .text
        .globl  main
main:   jal     click
        jal     click
        move    $a0, $v0
        li      $v0, 1
        syscall
        li      $a0, '\n'
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall
