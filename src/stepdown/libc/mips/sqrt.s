# double __square_root(double x), for an x that is not negative.
        .text
        .set    noreorder
        .globl  __square_root
        .type   __square_root, @function
__square_root:
        jr      $ra
        sqrt.d  $f0, $f12
