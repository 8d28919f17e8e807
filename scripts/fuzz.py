"""Feed damaged files to every reader, and random code to both tiers, and keep whatever goes wrong.

    python scripts/fuzz.py                    # every target, ten minutes of CPU time each
    python scripts/fuzz.py elf tiers --minutes 2

A finding is a traceback, a run of more than TIME_LIMIT seconds, running out of memory or stack, or
tiers that disagree. The first input of each kind is kept in the folder that is printed. POSIX only.
"""

import argparse
import gc
import itertools
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support import random_code  # noqa: E402
from support.running import cli  # noqa: E402

TIME_LIMIT = 20
ADDRESS_SPACE = 7 << 30  # a MIPS process reserves 4 GiB of it
RUN = "run {} --max-steps 3000 --max-output 1M --engine python"
NUMBERS = [b"0", b"-1", b"65535", b"65536", b"2147483648", b"4294967296", b"1e999", b"9" * 5000, b"0x", b"08"]
WORDS = [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\x80", b"\1\0\0\0", b"\0\0\1\0"]


class Target(NamedTuple):
    """`seeds` are patterns in a copy of the examples, after the `make` commands. `{}` is the damaged file."""

    seeds: str
    commands: tuple[str, ...]
    make: tuple[str, ...] = ()


def built(machine: str, *sources: str) -> tuple[str, ...]:
    """Commands that make an object, an archive and a linked program of each source."""
    forms = ("as {0} -m {2} -o made/{1}.o", "ar rcs made/{1}.a made/{1}.o", "ld made/{1}.o -o made/{1}.out")
    return tuple(form.format(source, n, machine) for n, source in enumerate(sources) for form in forms)


READ_OBJECT = (RUN, "dump {}", "ld {} -o out")
TARGETS = {
    "mips": Target(
        "**/*.s", (f"{RUN} -m mips", f"{RUN} -m mips --check", "as {} -m mips -o out --listing -")
    ),
    "lc3": Target(
        "**/lc3/**/*.asm", (f"{RUN} -m lc3", f"{RUN} -m lc3 --check", "as {} -m lc3 -o out --listing -")
    ),
    "sic": Target("**/sic*/**/*.asm", (RUN, f"{RUN} -m sicxe --check", "as {} -m sicxe -o out --listing -")),
    "c": Target(
        "**/*.c",
        ("cc {} -c -o out", "cc {} -c -O2 -o out", "cc {} -S -m lc3 -o out", "cc {} -S -O2 -m sicxe -o out"),
    ),
    "elf": Target(
        "made/*",
        READ_OBJECT,
        (
            *built("mips", "mips/hello.s", "cases/mips/run/gnu_style.s"),
            "cc linking/shapes.c -shared -o made/s.so",
            "cc linking/shapes.c -c -o made/c.o",
        ),
    ),
    "objects": Target(
        "made/*",
        READ_OBJECT,
        (
            *built("sicxe", "sic/copy_sections.asm", "cases/sicxe/run/float.asm"),
            *built("lc3", "lc3/hello.asm", "lc3/numbers.asm", "cases/lc3/run/segments.asm"),
        ),
    ),
    "specs": Target("grading/*/*.toml", ("grade {} {here}/submissions --jobs 1",)),
    "scripts": Target("**/*.gdb", ("debug mips/factorial.s --batch -x {}",)),
}


class Finding(Exception):
    pass


def mutate(data: bytes, others: list[bytes], rng: random.Random) -> bytes:
    is_text = b"\0" not in data
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        pieces = re.findall(rb"\w+|\s+|." if is_text else rb".{1,4}", data, re.DOTALL) or [b""]
        borrowed = re.findall(rb"\w+|\S|\n" if rng.random() < 0.7 else rb".*\n", rng.choice(others)) or [b""]
        at = rng.randrange(len(pieces))
        pieces[at] = rng.choice(
            [
                b"",
                rng.choice(pieces),
                rng.choice(NUMBERS if is_text else WORDS),
                rng.randbytes(len(pieces[at])),
                *([rng.choice(borrowed), pieces[at] + rng.choice(borrowed)] * 2 if is_text else WORDS[:2]),
                pieces[at] * rng.choice([2, 2, 3, 2000]),
            ]
        )
        data = b"".join(pieces[: rng.randrange(len(pieces))] if rng.random() < 0.03 else pieces)
    return data


def damaged_files(
    target: Target, work: Path, rng: random.Random
) -> Iterator[tuple[Callable[[], None], str, bytes]]:
    (work / "made").mkdir(exist_ok=True)
    for command in target.make:
        cli(*command.split(), cwd=work)
    seeds = {path: path.read_bytes() for path in sorted(work.glob(target.seeds))}
    contents = list(seeds.values())
    while True:
        path = rng.choice(list(seeds))
        data, used = (
            mutate(seeds[path], contents, rng),
            path.with_suffix("") if path.suffix == ".sd" else path,
        )
        command = rng.choice(target.commands).format(used, here=path.parent)

        def attempt(command: str = command) -> None:
            said = cli(*command.split(), cwd=work, stdin=b"5\n").err
            if "error[too-large]: this input" in said or "Traceback" in said:
                raise Finding(said[-200:])

        path.write_bytes(data)
        yield attempt, command, data
        path.write_bytes(seeds[path])


def random_programs(rng: random.Random) -> Iterator[tuple[Callable[[], None], str, bytes]]:
    policies = [random_code.OPTIMISED] * 3 + [random_code.QUICK, random_code.BLOCKS]
    for kind in itertools.cycle(random_code.KINDS):
        arguments = kind, rng.randrange(1 << 32), rng.choice(policies)

        def attempt(arguments: tuple[str, int, object] = arguments) -> None:
            if difference := random_code.first_difference(*arguments):
                raise Finding(f"{arguments[0]} differs in {list(difference[1])}")

        yield attempt, f"first_difference{arguments}", b""


def out_of_time(*_: object) -> None:
    raise Finding("no end")


def fuzz(name: str, minutes: float, seed: int, kept: Path) -> int:
    rng, kinds, tried = random.Random(f"{name}{seed}"), set(), 0
    with tempfile.TemporaryDirectory() as folder:
        work = Path(shutil.copytree(ROOT / "examples", Path(folder) / "work"))
        shutil.copytree(ROOT / "tests" / "cases", work / "cases")
        shutil.copytree(ROOT / "tests" / "c" / "programs", work / "programs")
        end = time.process_time() + 60 * minutes
        for attempt, command, data in (
            random_programs(rng) if name == "tiers" else damaged_files(TARGETS[name], work, rng)
        ):
            tried += 1
            signal.setitimer(signal.ITIMER_PROF, TIME_LIMIT)
            try:
                attempt()
            except Exception as problem:
                place = traceback.extract_tb(problem.__traceback__)[-1]
                kind = (
                    type(problem),
                    place.filename,
                    place.lineno,
                    isinstance(problem, Finding) and str(problem),
                )
                if kind not in kinds:
                    kinds.add(kind)
                    (kept / f"{name}-{tried}").write_bytes(data)
                    print(f"{name}-{tried}: {command}\n{traceback.format_exc(limit=-3)[-1500:]}", flush=True)
            signal.setitimer(signal.ITIMER_PROF, 0)
            gc.collect(1)
            if time.process_time() > end:
                break
    print(f"{name}: {tried} inputs in {minutes:g} minutes, {len(kinds)} kinds of finding", flush=True)
    return len(kinds)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join([*TARGETS, "tiers"]))
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    signal.signal(signal.SIGPROF, out_of_time)
    kept = Path(tempfile.mkdtemp(prefix="stepdown-findings-"))
    print(f"findings go in {kept}", flush=True)
    return int(
        sum(fuzz(name, asked.minutes, asked.seed, kept) for name in asked.targets or [*TARGETS, "tiers"]) > 0
    )


if __name__ == "__main__":
    sys.exit(main())
