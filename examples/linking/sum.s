# $v0 = the sum of the $a1 words at $a0
        .text
        .globl  sum
sum:    li      $v0, 0
more:   lw      $t0, 0($a0)
        addu    $v0, $v0, $t0
        addiu   $a0, $a0, 4
        addiu   $a1, $a1, -1
        bgtz    $a1, more
        jr      $ra
