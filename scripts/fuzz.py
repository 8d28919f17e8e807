"""Feed damaged files to every reader, and random code to both tiers, and keep whatever goes wrong.

    python scripts/fuzz.py                    # every target, ten minutes of CPU time each
    python scripts/fuzz.py elf tiers --minutes 2

A finding is a traceback, a run that is too long or that waits for ever, running out of memory or stack,
or tiers that disagree. The first input of each kind is kept in the folder that is printed. Each target's
last line counts how its inputs were taken, which shows whether they got far. POSIX only.
"""

import argparse
import contextlib
import gc
import os
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from random import Random
from types import FrameType

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from fuzzing.attempts import Attempt, damaged_files, random_programs
from fuzzing.findings import Finding
from fuzzing.targets import TARGETS

import stepdown
from stepdown.source.files import is_inside

CPU_SECONDS = 20
WAITING_SECONDS = 60
ADDRESS_SPACE = 7 << 30  # a MIPS process reserves 4 GiB of it
OUTCOMES_SHOWN = 8
AS_LONG_AS_ASKED = {"Process.run", "memory_text"}  # a guest, and the range of memory that `mars` prints


class AskedForTooMuch(BaseException):
    pass


def cpu_time() -> float:
    """Of this process and its children."""
    return sum(os.times()[:4])


def watched(attempt: Attempt) -> str:
    start = last = time.process_time()

    def on_cpu_second(_: int, frame: FrameType | None) -> None:
        stack = {each.f_code.co_qualname for each, _ in traceback.walk_stack(frame)}
        if attempt.may_loop and stack & AS_LONG_AS_ASKED:
            raise AskedForTooMuch
        if time.process_time() - start > CPU_SECONDS:
            raise Finding("it does not end")

    def on_clock(*_: object) -> None:
        nonlocal last
        if time.process_time() - last < 0.01:
            raise Finding("it waits")
        last = time.process_time()

    signal.signal(signal.SIGPROF, on_cpu_second)
    signal.signal(signal.SIGALRM, on_clock)
    signal.setitimer(signal.ITIMER_PROF, 1, 1)
    signal.setitimer(signal.ITIMER_REAL, WAITING_SECONDS, WAITING_SECONDS)
    try:
        return attempt.run()
    except AskedForTooMuch:
        return "cut short"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)


def kind_of(problem: BaseException) -> object:
    """Where it was raised; or, as a timer strikes anywhere, what it says and how the command began."""
    places = [(each.filename, each.lineno) for each in traceback.extract_tb(problem.__traceback__)]
    own = [each for each in places if each[0].startswith(stepdown.__path__[0])]
    return (str(problem), *own[:4]) if isinstance(problem, Finding) else places[-1]


def confine_writes(folder: str) -> None:
    """A damaged command line may name any file as its output."""

    def check(event: str, details: tuple[object, ...]) -> None:
        match event, details:
            case "open", (str(path), _, int(flags)) if flags & (os.O_WRONLY | os.O_RDWR):
                if "\0" not in path and not is_inside(path, folder):
                    raise PermissionError(f"{path} is outside the fuzzer's folder")

    sys.addaudithook(check)


def fuzz(name: str, minutes: float, seed: int, kept: Path) -> int:
    rng, kinds, outcomes = Random(f"{name}{seed}"), set(), Counter[str]()
    attempts = random_programs(rng) if name == "tiers" else damaged_files(TARGETS[name], rng)
    end = cpu_time() + 60 * minutes
    with tempfile.TemporaryDirectory(dir=kept) as work, contextlib.chdir(work), contextlib.closing(attempts):
        for number, attempt in enumerate(attempts, 1):
            try:
                outcomes[watched(attempt)] += 1
            except (Exception, Finding) as problem:
                outcomes["finding"] += 1
                if (kind := kind_of(problem)) not in kinds:
                    kinds.add(kind)
                    (kept / f"{name}-{number}").write_bytes(attempt.data)
                    where = traceback.format_exc(limit=-5).encode(errors="replace").decode()
                    print(f"{name}-{number}: {attempt.description}\n{where[:2500]}", flush=True)
            gc.collect(1)
            if cpu_time() > end:
                break
    taken = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common(OUTCOMES_SHOWN))
    print(f"{name}: {outcomes.total()} inputs in {minutes:g} minutes, {len(kinds)} kinds of finding")
    print(f"  {len(outcomes)} outcomes: {taken}", flush=True)
    return len(kinds)


def main() -> int:
    names = [*TARGETS, "tiers"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(names))
    parser.add_argument("--minutes", type=float, default=10, help="of CPU time, for each target")
    parser.add_argument("--seed", type=int, default=0, help="another gives other inputs")
    asked = parser.parse_args()
    if unknown := [each for each in asked.targets if each not in names]:
        parser.error(f"there is no target `{unknown[0]}`")
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    kept = tempfile.mkdtemp(prefix="stepdown-findings-")
    os.environ["STEPDOWN_CACHE"] = os.path.join(kept, "cache")
    confine_writes(kept)
    print(f"findings go in {kept}", flush=True)
    return int(sum(fuzz(name, asked.minutes, asked.seed, Path(kept)) for name in asked.targets or names) > 0)


if __name__ == "__main__":
    sys.exit(main())
