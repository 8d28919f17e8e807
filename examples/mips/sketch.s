# A pen that never stops. Steer it with w, a, s and d; q ends.
#   stepdown run sketch.s --set bitmap-unit-width=8 --set bitmap-unit-height=8

        .eqv    KEYBOARD 0xffff0000     # +0 ready, +4 key
        .eqv    SCREEN  0x10010000      # 64 by 32 words

        .text
main:   li      $s0, 1040               # the pen's cell
        li      $s1, 1                  # how far it moves in a frame
        li      $s2, 0x40c0ff           # its colour

frame:  add     $s0, $s0, $s1
        andi    $s0, $s0, 2047
        sll     $t0, $s0, 2
        sw      $s2, SCREEN($t0)
        addi    $s2, $s2, 0x030000
        li      $a0, 33                 # sleep for a thirtieth of a second
        li      $v0, 32
        syscall

        li      $t0, KEYBOARD
        lw      $t1, 0($t0)
        andi    $t1, $t1, 1
        beqz    $t1, frame
        lw      $t1, 4($t0)
        beq     $t1, 'w', up
        beq     $t1, 's', down
        beq     $t1, 'a', left
        beq     $t1, 'd', right
        bne     $t1, 'q', frame
        li      $v0, 10
        syscall

up:     li      $s1, -64
        j       frame
down:   li      $s1, 64
        j       frame
left:   li      $s1, -1
        j       frame
right:  li      $s1, 1
        j       frame
