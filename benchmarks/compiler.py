"""Measure the compiler: the instructions that its MIPS code executes beside gcc's, and its own time.

    python benchmarks/compiler.py code     # needs mipsel-linux-gnu-gcc
    python benchmarks/compiler.py time     # seconds of CPU for 2,500 and 10,000 lines
    python benchmarks/compiler.py random 0 500 [-m MACHINE]    # those seeds must agree at each level

gcc's assembly and ours go through the same assembler, library and simulator. The counts include
delay slots and nops, and the one or two thousand instructions that printing the answer takes.
"""

import argparse
import gc
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean

import stepdown
from stepdown.compiler.driver import compile_source
from stepdown.compiler.frontend.translate import Preprocessing
from stepdown.machines.mips.codegen import MipsTarget
from stepdown.source.diagnostics import Report
from stepdown.toolchain.collector import ALLOCATIONS_PER_COLLECTION

HERE = Path(__file__).resolve().parent
GCC = ["mipsel-linux-gnu-gcc", "-w", "-S", "-o", "-", "-fno-pic", "-mno-abicalls", "-G0", "-fno-builtin"]
GCC += ["-D__NO_INLINE__"]  # or glibc's header turns getchar into getc(stdin)
ROUNDS = b"5\n"
SIZES = (2500, 10_000)

# One line of a single function, by its number.
SHAPES: dict[str, Callable[[int], str]] = {
    "straight": lambda n: f"a = a * {n % 7 + 2} + g[{n % 50}]; g[(b + {n}) & 31] = a ^ b;",
    "branches": lambda n: f"if (a > {n}) b += h(a); else a += b;",
    "loops": lambda n: f"for (int i = 0; i < b; i++) a += g[i] * {n};",
    "variables": lambda n: f"int v{n} = h(a); a += v{n // 2};",
    "nests": lambda n: f"l{n}: a += b; if (h(a)) goto l{max(n - 1, 0)};",
    "functions": lambda n: f"return a + b; }} int f{n}(int a, int b) {{ if (a > {n}) a -= 3;",
}


def execute(source: stepdown.Source, **settings: object) -> tuple[int, bytes]:
    built = stepdown.build([source], stepdown.Settings(**settings))
    result = stepdown.run(built, host=stepdown.Host(ROUNDS))
    return result.steps, result.stdout


def compile_text(source: stepdown.Source, level: int) -> str:
    return compile_source(source, MipsTarget(), level, Preprocessing(), Report()).source.text


def measure_code() -> None:
    ratios: dict[int, list[float]] = {0: [], 2: []}
    print(f"{'':12}" + "".join(f"{f'gcc -O{level}':>10}{'ours':>10}{'':6}" for level in ratios))
    for path in [*sorted(HERE.glob("workloads/c/*.c")), *sorted(HERE.glob("programs/*.c"))]:
        line = f"{path.stem:12}"
        for level, found in ratios.items():
            theirs = subprocess.run(
                [*GCC, f"-O{level}", path], capture_output=True, text=True, check=True
            ).stdout
            ours = compile_text(stepdown.Source(path.name, path.read_text()), level)
            (gcc_steps, expected), (steps, printed) = (
                execute(stepdown.Source("program.s", text), machine="mips", dialect="gnu")
                for text in (theirs, ours)
            )
            if printed != expected:
                sys.exit(f"{path.name} -O{level} printed {printed!r}, not {expected!r}")
            found.append(steps / gcc_steps)
            line += f"{gcc_steps:10}{steps:10}{found[-1]:6.2f}"
        print(line, flush=True)
    print(
        f"{'geometric mean':38}".rstrip()
        + "".join(f"  -O{k} {geometric_mean(v):.2f}" for k, v in ratios.items())
    )


def measure_time() -> None:
    for name, line in SHAPES.items():
        report = f"{name:10}"
        for level in 0, 2:
            seconds = []
            for size in SIZES:
                text = "\n".join(
                    ["int g[50], h(int); int f(int a, int b) {", *map(line, range(size)), "return a; }"]
                )
                start = time.process_time()
                compile_text(stepdown.Source("long.c", text), level)
                seconds.append(time.process_time() - start)
            report += f"   -O{level} {seconds[0]:5.1f} s {seconds[1]:5.1f} s ({seconds[1] / seconds[0]:.1f}x)"
        print(report, flush=True)


def compare_levels(seeds: range, machine: str) -> None:
    sys.path.append(str(HERE.parent / "tests"))
    from support.random_c import program

    for seed in seeds:
        source = stepdown.Source("random.c", program(seed, functions=3, statements=6))
        if len({execute(source, machine=machine, optimise=level)[1] for level in range(3)}) > 1:
            sys.exit(f"seed {seed} prints something different at some level")
    print(f"{len(seeds)} programs agree")


def main() -> None:
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)  # as the command does
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["code", "time", "random"])
    parser.add_argument("seeds", nargs="*", type=int, default=[100])
    parser.add_argument("-m", "--machine", default="mips")
    asked = parser.parse_args()
    if asked.what == "random":
        compare_levels(range(*asked.seeds), asked.machine)
    else:
        {"code": measure_code, "time": measure_time}[asked.what]()


if __name__ == "__main__":
    main()
