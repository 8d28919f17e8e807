"""Time the debugger on runs of about a billion instructions.

    python benchmarks/debugger.py [PART OF A NAME...]

`continue` is shown as a fraction of a plain run's speed, with a trap in the hottest code whose
condition never holds. Then, from the end of the run: one step back, one line back, the worst of ten
jumps to any step, and the process's peak memory. Times are CPU time and include compilation.
"""

import gc
import random
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import stepdown
from stepdown.debugger import Session

WORKLOADS = Path(__file__).resolve().parent / "workloads"

# Workload, input, and what to stop at: a cold breakpoint, a hot one, a register and memory.
JOBS = [
    ("mips/fib.s", 38, "9", "fib if $a0 == 99", "$s1 if $s1 == -1", "*0x10010000"),
    ("mips/sieve.s", 44_000_000, "done", "mark if $t2 == 1", "$t2 if $t2 == 1", "*0x10010000"),
    ("mips/sort.s", 14_000, "done", "swap if $a1 == -1", "$t0 if $t0 == 0x12345678", "*0x10010000"),
    ("lc3/fib.asm", 36, "PRHEX", "FIB if R6 == 1", "R5 if R5 == 1", "*x8000"),
    ("lc3/sort.asm", 32767, "FINISH", "INNER if *SUM == 1 && R5 == 1", "R5 if R5 == 1", "*x8000"),
    ("sicxe/fib.asm", 35, "PUTNUM", "FIB if A == 99", "T if T == -1", "TOP if *TOP == 1"),
    ("sicxe/sort.asm", 15500, "DONE", "INNER if X == 99999", "X if X == 99999", "IOTMP if *IOTMP == 99"),
    ("../programs/rewrite.s", 150, "done", "word if $t0 == 1", "$t0 if $t0 == 1", "*0x10010000"),
]


def timed(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def continued(built: stepdown.Build, given: bytes, trap: str, *, is_watch: bool) -> tuple[Session, float]:
    session = Session(built, stdin=given, checked_steps=0)
    place, _, condition = trap.partition(" if ")
    (session.breakpoints.watch if is_watch else session.breakpoints.add)(place, condition)
    return session, timed(session.proceed)


def main() -> None:
    stepdown.run(WORKLOADS / "mips/fib.s", stdin="26\n")  # so that no row pays for importing LLVM
    print(f"{'':22}{'steps':>14}  break  hot-if  register  memory   back ms  line ms  jump ms  peak MB")
    for name, number, *traps in JOBS:
        if sys.argv[1:] and not any(each in name for each in sys.argv[1:]):
            continue
        built, given = stepdown.build([WORKLOADS / name]), b"%d\n" % number
        process = built.program.start(stepdown.Host(given))
        plain, fractions = timed(process.run), []
        for index, trap in enumerate(traps):
            session = None
            gc.collect()  # so that the peak is one session's
            session, seconds = continued(built, given, trap, is_watch=index >= 2)
            assert session.steps > 0.99 * process.steps, f"`{trap}` stopped at step {session.steps:,}"
            fractions.append(plain / seconds)
        back = timed(partial(session.step_instruction, reverse=True))
        line = timed(partial(session.step, reverse=True))
        steps = random.Random(name).choices(range(session.steps), k=10)
        jump = max(timed(partial(session.go_to, step)) for step in steps)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        row = "".join(f"{each:8.2f}" for each in fractions)
        row += "".join(f"{1000 * each:9.0f}" for each in (back, line, jump))
        print(f"{name:22}{process.steps:14,}{row}{peak:9}", flush=True)


if __name__ == "__main__":
    main()
