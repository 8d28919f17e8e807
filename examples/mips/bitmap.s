# Draw a sun on a sky that fades, on the bitmap display: one word, 0x00RRGGBB, to a pixel.
#   stepdown run bitmap.s --screen sun.png

        .eqv    WIDTH  512
        .eqv    HEIGHT 256
        .eqv    YELLOW 0x00FFD040

        .data
screen: .space  0x80000                 # the display starts where .data does
done:   .asciiz "drawn\n"

        .text
        .globl  main
main:   la      $s0, screen
        li      $s2, 0                  # y
row:    li      $s1, 0                  # x
        sll     $s3, $s2, 8             # this row's sky: more green further down
        ori     $s3, $s3, 0xFF

pixel:  addiu   $t0, $s1, -384
        mul     $t0, $t0, $t0
        addiu   $t1, $s2, -80
        mul     $t1, $t1, $t1
        addu    $t0, $t0, $t1           # the square of the distance from the sun's centre
        move    $t2, $s3
        bgt     $t0, 2500, plot
        li      $t2, YELLOW
plot:   sw      $t2, 0($s0)
        addiu   $s0, $s0, 4
        addiu   $s1, $s1, 1
        blt     $s1, WIDTH, pixel
        addiu   $s2, $s2, 1
        blt     $s2, HEIGHT, row

        la      $a0, done
        li      $v0, 4                  # print_string
        syscall
        li      $v0, 10                 # exit
        syscall
