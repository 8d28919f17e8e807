# A shared library by hand. It holds no addresses, so it works wherever it is loaded.
        .abicalls
        .data
        .globl  count
count:  .word   0

        .text
        .globl  click
        .set    noreorder
click:  .cpload $t9                     # $gp, from this routine's own address
        .set    reorder
        lw      $t0, %got(count)($gp)   # the address of count, from the GOT
        lw      $v0, 0($t0)
        addiu   $v0, $v0, 1
        sw      $v0, 0($t0)
        jr      $ra
