# A Linux program, which qemu-mipsel runs too: stepdown run echo.s -- hello
# It prints its first argument, and ends with exit status 2: what `main` returns.
        .section .rodata
newline: .ascii "\n"

        .text
        .globl  main
        .type   main, @function
main:   sw      $a0, 0($sp)             # argc
        lw      $a1, 4($a1)             # argv[1]
        move    $a2, $zero
1:      addu    $t1, $a1, $a2
        lbu     $t1, 0($t1)
        beqz    $t1, 2f
        addiu   $a2, $a2, 1
        b       1b
2:      li      $a0, 1
        li      $v0, 4004               # write
        syscall
        li      $a0, 1
        la      $a1, newline
        li      $a2, 1
        li      $v0, 4004
        syscall
        lw      $v0, 0($sp)
        jr      $ra
