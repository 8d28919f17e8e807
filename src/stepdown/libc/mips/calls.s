# The instructions that C cannot write.
        .text
        .set    noreorder

# long __linux(a, b, c, number): a Linux o32 system call. A failure is the negative of its errno value.
        .globl  __linux
        .type   __linux, @function
__linux:
        move    $v0, $a3
        move    $a3, $zero
        syscall
        beqz    $a3, 1f
        nop
        negu    $v0, $v0
1:      jr      $ra
        nop

# void __print_char(int c): the classroom simulators' print_char service.
        .globl  __print_char
        .type   __print_char, @function
__print_char:
        li      $v0, 11
        syscall
        jr      $ra
        nop
