"""Time `stepdown ld` on many MIPS objects, and show that the time grows linearly.

Each module has 100 relocations. The target is 1,000 modules in under 3 seconds.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time

from stepdown import Settings, Source, machines
from stepdown.source.files import includer, write_file
from stepdown.toolchain.objects import object_files

ROUTINES = 5  # in a module; each has 20 relocations
TARGET_SECONDS = 3.0
MOST_GROWTH = 1.4  # of the time for one module, from the smallest link to the largest
COMMAND = [sys.executable, "-c", "import sys; from stepdown.cli.main import main; sys.exit(main())"]


def module_text(number: int) -> str:
    """It uses only modules before it, so that the first N of them make a program for any N."""
    chance = random.Random(number)
    lines = [f".data\n.globl d{number}\nd{number}: .word {number}\n.text"]
    for routine in range(ROUTINES):
        lines.append(f".globl f{number}_{routine}\nf{number}_{routine}:")
        lines += [f"jal f{chance.randint(0, number)}_{chance.randrange(ROUTINES)}" for _ in range(10)]
        lines += [f"la $t0, d{chance.randint(0, number)}" for _ in range(5)]
        lines.append("jr $ra")
    return "\n".join(lines)


def make_objects(folder: str, count: int) -> list[str]:
    machine, settings, names = machines.get("mips"), Settings(), []
    for number in range(count):
        modules = machine.assemble([Source(f"m{number}.s", module_text(number))], settings, includer())
        assert sum(len(section.relocations) for section in modules[0].sections) == 100
        names.append(f"m{number}.o")
        for path, data in object_files(machine, modules, os.path.join(folder, names[-1]), settings).items():
            write_file(path, data)
    return names


def seconds_to_link(folder: str, names: list[str], runs: int) -> float:
    """The best of some runs of the whole command."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run([*COMMAND, "ld", *names], cwd=folder, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="how often to time each size")
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        names = make_objects(folder, 2000)
        times = {count: seconds_to_link(folder, names[:count], runs) for count in (500, 1000, 2000)}
    print("modules  relocations  seconds")
    for count, seconds in times.items():
        print(f"{count:7,}  {100 * count:11,}  {seconds:7.2f}")
    is_linear = times[2000] / 2000 <= MOST_GROWTH * times[500] / 500
    return 0 if times[1000] < TARGET_SECONDS and is_linear else 1


if __name__ == "__main__":
    sys.exit(main())
