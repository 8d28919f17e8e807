# Read n and print n!, by a procedure that calls itself.

        .data
prompt: .asciiz "n? "
equals: .asciiz "! = "

        .text
        .globl  main
main:   la      $a0, prompt
        li      $v0, 4                  # print_string
        syscall
        li      $v0, 5                  # read_int
        syscall
        move    $s0, $v0                # $s registers survive a call

        move    $a0, $s0
        jal     factorial
        move    $s1, $v0

        move    $a0, $s0
        li      $v0, 1                  # print_int
        syscall
        la      $a0, equals
        li      $v0, 4
        syscall
        move    $a0, $s1
        li      $v0, 1
        syscall
        li      $a0, '\n'
        li      $v0, 11                 # print_char
        syscall
        li      $v0, 10                 # exit
        syscall

# factorial(n in $a0), with the result in $v0
factorial:
        bgt     $a0, 1, recurse
        li      $v0, 1
        jr      $ra

recurse:
        addiu   $sp, $sp, -8            # the inner call will overwrite $ra and $a0
        sw      $ra, 4($sp)
        sw      $a0, 0($sp)
        addiu   $a0, $a0, -1
        jal     factorial
        lw      $a0, 0($sp)
        lw      $ra, 4($sp)
        addiu   $sp, $sp, 8
        mul     $v0, $v0, $a0
        jr      $ra
