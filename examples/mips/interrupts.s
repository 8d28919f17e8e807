# Echo a line in capitals. The keyboard interrupts with each key; the display is polled.

        .eqv    CONSOLE 0xffff0000      # +0 keyboard control, +4 key, +8 display control, +12 character

        .data
key:    .word   0                       # from the handler to `main`; 0 when there is none

        .text
        .globl  main
main:   li      $s0, CONSOLE
        li      $t0, 2                  # interrupt when a key comes
        sw      $t0, 0($s0)

idle:   lw      $t0, key                # a real program would do its work here
        beqz    $t0, idle
        sw      $zero, key
        blt     $t0, 'a', busy
        bgt     $t0, 'z', busy
        addiu   $t0, $t0, -32

busy:   lw      $t1, 8($s0)
        andi    $t1, $t1, 1
        beqz    $t1, busy
        sw      $t0, 12($s0)
        bne     $t0, '\n', idle
        li      $v0, 10                 # exit
        syscall

# The handler can come between any two instructions, so it changes only $k0 and $k1.
# That rules out pseudo-instructions that use $at.
        .ktext  0x80000180
        lui     $k0, 0xffff
        lw      $k1, 4($k0)             # take the key
        lui     $k0, 0x1001             # `key` is the first word of .data
        sw      $k1, 0($k0)
        eret
