# Insertion sort. `swap` calls nothing, so it needs no frame; `sort` does call, so it has one.

        .data
values: .word   31, -4, 15, 9, 26, 5, -35, 8
count:  .word   8

        .text
        .globl  main
main:   la      $s0, values
        lw      $s1, count
        move    $a0, $s0
        move    $a1, $s1
        jal     sort

show:   lw      $a0, 0($s0)
        li      $v0, 1                  # print_int
        syscall
        li      $a0, '\n'
        li      $v0, 11                 # print_char
        syscall
        addiu   $s0, $s0, 4
        addiu   $s1, $s1, -1
        bgtz    $s1, show
        li      $v0, 10                 # exit
        syscall

# sort(array in $a0, length in $a1)
sort:   addiu   $sp, $sp, -24
        sw      $ra, 16($sp)
        sw      $s3, 12($sp)
        sw      $s2, 8($sp)
        sw      $s1, 4($sp)
        sw      $s0, 0($sp)
        move    $s0, $a0                # the array
        move    $s1, $a1                # its length
        li      $s2, 1                  # how many elements are in order

next:   bge     $s2, $s1, sorted
        addiu   $s3, $s2, -1            # k: the new element is at k + 1
sink:   bltz    $s3, placed
        sll     $t0, $s3, 2
        addu    $t0, $s0, $t0
        lw      $t1, 0($t0)
        lw      $t2, 4($t0)
        ble     $t1, $t2, placed
        move    $a0, $s0
        move    $a1, $s3
        jal     swap
        addiu   $s3, $s3, -1
        j       sink
placed: addiu   $s2, $s2, 1
        j       next

sorted: lw      $s0, 0($sp)
        lw      $s1, 4($sp)
        lw      $s2, 8($sp)
        lw      $s3, 12($sp)
        lw      $ra, 16($sp)
        addiu   $sp, $sp, 24
        jr      $ra

# swap(array in $a0, k in $a1) exchanges elements k and k + 1
swap:   sll     $t0, $a1, 2
        addu    $t0, $a0, $t0
        lw      $t1, 0($t0)
        lw      $t2, 4($t0)
        sw      $t2, 0($t0)
        sw      $t1, 4($t0)
        jr      $ra
