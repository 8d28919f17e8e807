# Read a count and that many numbers, and print their sum.
        .data
list:   .space  400

        .text
main:   li      $v0, 5
        syscall
        move    $a1, $v0
        la      $a0, list
        sll     $t1, $a1, 2
        addu    $t1, $t1, $a0
        move    $t0, $a0
read:   beq     $t0, $t1, print
        li      $v0, 5
        syscall
        sw      $v0, 0($t0)
        addiu   $t0, $t0, 4
        j       read
print:  jal     sum
        move    $a0, $v0
        li      $v0, 1
        syscall
        li      $a0, '\n'
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall

# $v0 = the sum of the $a1 words at $a0.
sum:    li      $v0, 0
next:   beqz    $a1, done
        lw      $t0, 0($a0)
        addu    $v0, $v0, $t0
        addiu   $a0, $a0, 4
        addiu   $a1, $a1, -1
        j       next
done:   jr      $ra
