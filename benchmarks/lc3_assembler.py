"""Lines a second of the LC-3 assembler, with source positions kept, up to a file that nearly fills memory.

    python benchmarks/lc3_assembler.py

Times are the best of three in CPU seconds, with the garbage collector set as the command line sets it.
"""

import gc
import time
import timeit

import stepdown
from stepdown import machines
from stepdown.cli.main import ALLOCATIONS_PER_COLLECTION
from stepdown.source.files import includer

LOOP = "L{n} LD R1, D{n} ; count down\n ADD R1, R1, #-1\n BRp L{n}\n STR R1, R6, #2\nD{n} .FILL x1234\n"


def seconds(lines: int) -> float:
    body = "".join(LOOP.format(n=n) for n in range(lines // LOOP.count("\n")))
    sources, lc3 = [stepdown.Source("large.asm", f".ORIG x0200\n{body}.END\n")], machines.get("lc3")
    timer = timeit.Timer(
        lambda: lc3.assemble(sources, stepdown.Settings(), includer()), gc.enable, time.process_time
    )
    return min(timer.repeat(3, 1))


if __name__ == "__main__":
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    small, large = seconds(6_000), seconds(60_000)
    print(f"{60_000 / large:,.0f} lines a second; ten times the lines take {large / small:.1f} times as long")
