"""Lines a second of the MIPS assembler, with source positions kept, at two sizes.

    python benchmarks/mips_assembler.py

Times are CPU seconds, with the garbage collector set as the command line sets it.
"""

import gc
import time

import stepdown
from stepdown.cli.main import ALLOCATIONS_PER_COLLECTION
from stepdown.machines.mips.syntax.program import assemble
from stepdown.source.files import includer

SIZES = (10_000, 100_000)

# What comes first, and a block that is repeated with {n} counting up.
SHAPES = {
    "procedures": (
        "main:\n",
        """\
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
""",
    ),
    "no line alike": (
        "main:\n",
        "l{n}: ori $t0, $t1, {n}\nbne $t0, $t1, l{n}\nandi $t1, $t0, {n}\nlui $t2, {n}\n",
    ),
    "gcc's style": (
        ".section .text\n.set noreorder\n",
        "$L{n}:\n\tlui\t$2,%hi($L{n})\n\tlw\t$3,%lo($L{n})($2)\n\tbne\t$3,$0,$L{n}\n\taddu\t$4,$4,$3\n",
    ),
    "data": (".data\n", "d{n}: .word {n}, d{n}, -1\n.byte 'a', 0\n.space 6\n"),
}


def seconds(head: str, block: str, lines: int) -> float:
    blocks = (block.format(n=n) for n in range(lines // block.count("\n")))
    source = stepdown.Source("large.s", head + "".join(blocks))
    gc.collect()
    start = time.process_time()
    assemble([source], stepdown.Settings(), includer())
    return time.process_time() - start


def main() -> None:
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    print(f"{'shape':16}{'lines a second':>16}{'time for 10 times the lines':>30}")
    for name, (head, block) in SHAPES.items():
        small, large = (seconds(head, block, lines) for lines in SIZES)
        print(f"{name:16}{SIZES[1] / large:16,.0f}{large / small:29.1f}×")


if __name__ == "__main__":
    main()
