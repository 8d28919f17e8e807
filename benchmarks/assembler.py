"""Lines a second of each machine's assembler, source positions kept, and how its time grows.

    python benchmarks/assembler.py

Times are CPU seconds, the best of three, of the toolchain's first stage as any caller gets it.
"""

import gc
import time
import timeit
from typing import NamedTuple

import stepdown
from stepdown import machines
from stepdown.source.files import includer
from stepdown.toolchain.build import translate


class Shape(NamedTuple):
    """A file is `head`, then `block` over and over with {n} counting up, then `tail`."""

    machine: str
    name: str
    head: str
    block: str
    tail: str = ""
    lines: int = 50_000  # of the larger file, which must fit the machine's memory


MIPS_PROCEDURE = """\
f{n}:   addiu $sp, $sp, -8      # make a frame
        sw    $ra, 4($sp)
        la    $a0, d{n}
        lw    $t0, d{n}
        li    $t1, {n}
l{n}:   add   $t2, $t0, $t1
        addi  $t1, $t1, -1
        move  $a1, $t2
        blt   $t1, $t0, l{n}
        jal   f{n}
        lw    $ra, 4($sp)
        jr    $ra
        .data
d{n}:   .word 1, 2, {n}
        .asciiz "text\\n"
        .text
"""
MIPS_UNLIKE = "l{n}: ori $t0, $t1, {n}\nbne $t0, $t1, l{n}\nandi $t1, $t0, {n}\nlui $t2, {n}\n"
MIPS_GCC = "$L{n}:\n\tlui\t$2,%hi($L{n})\n\tlw\t$3,%lo($L{n})($2)\n\tbne\t$3,$0,$L{n}\n\taddu\t$4,$4,$3\n"
MIPS_DATA = "d{n}: .word {n}, d{n}, -1\n.byte 'a', 0\n.space 6\n"
LC3_LOOP = "L{n} LD R1, D{n} ; count\n ADD R1, R1, #-1\n BRp L{n}\n STR R1, R6, #2\nD{n} .FILL x1234\n"
SIC_LOOP = "L{n} LDA D{n} count\n STCH D{n},X\n TIX D{n}\n JLT L{n}\nD{n} WORD {n}\n"
XE_LOOP = "L{n} LDA #3 . count\n ADDR A,S\n +JSUB L{n}\n COMP D{n}\n JLT L{n}\nD{n} WORD {n}\n"

SHAPES = (
    Shape("mips", "procedures", "main:\n", MIPS_PROCEDURE),
    Shape("mips", "no line alike", "main:\n", MIPS_UNLIKE),
    Shape("mips", "gcc's style", ".section .text\n.set noreorder\n", MIPS_GCC),
    Shape("mips", "data", ".data\n", MIPS_DATA),
    Shape("lc3", "loops", ".ORIG x0200\n", LC3_LOOP, ".END\n"),
    Shape("sic", "loops", "P START 0\n", SIC_LOOP, " END P\n", lines=10_000),
    Shape("sicxe", "loops", "P START 0\n", XE_LOOP, " END P\n"),
)


def seconds(shape: Shape, lines: int) -> float:
    blocks = (shape.block.format(n=n) for n in range(lines // shape.block.count("\n")))
    source = stepdown.Source("large.asm", shape.head + "".join(blocks) + shape.tail)
    machine, settings = machines.get(shape.machine), stepdown.Settings(shape.machine)
    timer = timeit.Timer(
        lambda: translate([source], machine, settings, includer()), gc.enable, time.process_time
    )
    return min(timer.repeat(3, 1))


def main() -> None:
    print(f"{'machine':8}{'shape':16}{'lines a second':>16}{'time for 10 times the lines':>30}")
    for shape in SHAPES:
        small, large = seconds(shape, shape.lines // 10), seconds(shape, shape.lines)
        print(f"{shape.machine:8}{shape.name:16}{shape.lines / large:16,.0f}{large / small:29.1f}×")


if __name__ == "__main__":
    main()
