main:
        addi    %sp, $sp, -8            # error bad-register: write `$sp`
        add     $t0, $t0, t1            # error bad-register: write `$t1`
        add     $t0, $t0, $t10          # error bad-register: there are $t0 to $t9
        li      $vo, 1                  # error bad-register: did you mean `$v0`
        move    $t0, $lo                # error bad-register: `mflo`
        move    $r1, $t0                # error bad-register: write `$1`
        move    $t0, $zreo              # error bad-register: did you mean `$zero`
        lw      $t0, 4(sp)              # error bad-register: write `$sp`
        lw      $t0, $t1                # error bad-operand: write `($t1)`
        lw      $t0, $t1($t2)           # error bad-operand: add the two registers first
        lw      $t0, ($sp + 4)          # error syntax: an offset goes before the bracket
        lw      $t0, [$sp]              # error syntax: no square brackets
        lw      $f0, 4($sp)             # error bad-operand: use `l.s`
        lwc1    $t0, 4($sp)             # error bad-operand: `mtc1`
        addi    $t0, $t0, $t1           # error bad-operand: use `add`
        add     $f0, $f2, $f4           # error bad-operand: use `add.s`
        add     $t0, $t0, 4($sp)        # error bad-operand: with `lw`
        add.s   $f0, $f2, $t0           # error bad-operand: `mtc1`
        li      $t0, $t1                # error bad-operand: use `move`
        move    $t0, 5                  # error bad-operand: use `li`
        mult    $t0, 5                  # error bad-operand: with `li`
        li      $t0, 1.5                # error bad-operand: `.float`
        li      $t0, "a"                # error syntax: single quotes
        li      $t0, 'ab'               # error syntax: one character
        li      $t0, 0FFh               # error bad-number: `0x0FF`
        li      $t0, 0x100000000        # error out-of-range: does not fit in 32 bits
        li      $t0, 1 / 0              # error bad-arithmetic: by 0
        la      $t0, main * 2           # error address-arithmetic: cannot be used on an address
        li      $t0, #5                 # error operand-count: `#` begins a comment
        sll     $t0, $t0, 32            # error out-of-range: from 0 to 31
        sll     $t0, $t0, LATE          # error out-of-range: but this is 40
        lui     $t0, 0x10000            # error out-of-range: from 0 to 65535
        ext     $t0, $t0, 30, 4         # error out-of-range: past bit 31
        beq     $t0, main               # error operand-count: a register, a register and a label
        beq     $t0, $t1, 8             # error bad-operand: takes a label
        b       main+2                  # error misaligned-target: multiple of 4
        add     $t0, $t1                # nothing: GNU's short form
        beqz    $t0, $t1, main          # error operand-count: to compare two values, use `beq`
        syscall now                     # error operand-count: a comment begins with `#`
        j       Main                    # error undefined-symbol: did you mean `main`
        l.d     $f1, ($sp)              # warning odd-double: should be even
        beq     $at, 5, main            # warning at-in-use: needs $at
LATE = 40
