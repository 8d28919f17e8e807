# $v0 = the largest of the $a1 words at $a0
        .text
        .globl  largest
largest: lw     $v0, 0($a0)
more:   lw      $t0, 0($a0)
        ble     $t0, $v0, next
        move    $v0, $t0
next:   addiu   $a0, $a0, 4
        addiu   $a1, $a1, -1
        bgtz    $a1, more
        jr      $ra
