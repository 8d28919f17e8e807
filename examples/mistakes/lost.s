# `twice` makes a call without saving its own return address.
main:   li      $a0, 3
        jal     twice
        li      $v0, 10
        syscall
twice:  jal     same
        sll     $v0, $v0, 1
        jr      $ra
same:   move    $v0, $a0
        jr      $ra
