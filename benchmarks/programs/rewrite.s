# Reads N, and changes every word of 32 MiB N times over: the worst case for checkpoints.
main:   li      $v0, 5
        syscall
        move    $s0, $v0
        li      $a0, 0x2000000
        li      $v0, 9
        syscall
        addu    $s1, $v0, $a0
pass:   move    $t0, $v0
word:   lw      $t1, ($t0)
        addu    $t1, $t1, $t0
        addu    $t1, $t1, $s0
        sw      $t1, ($t0)
        addiu   $t0, $t0, 4
        bne     $t0, $s1, word
        addiu   $s0, $s0, -1
        bgtz    $s0, pass
done:   li      $v0, 10
        syscall
