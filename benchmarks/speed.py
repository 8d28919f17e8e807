"""Time the whole `stepdown run` process on the workloads, beside each peer found on PATH.

    python benchmarks/speed.py                      # everything: a quarter of an hour, with all peers
    python benchmarks/speed.py lc3 c --size large   # some suites, one size

Peers are commands named `mars` and `spim` (given a source file), `lc3-vm` (an object file),
`sictools` (a source file) and `qemu-mipsel`. The C workloads are built by `mipsel-linux-gnu-gcc
-O2 -static`. Times are wall-clock seconds, the best of several runs; every output is checked.
"""

import argparse
import csv
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples"
GCC = "mipsel-linux-gnu-gcc"
SIZES = ("hello", "small", "medium", "large", "5x-large")
SUITES = ("mips", "lc3", "sicxe", "c", "more-c", "fresh-c")
CHARTED = (("c", "5x-large"), ("more-c", "large"), ("fresh-c", "large"))
LONG_ENOUGH = 4.0  # seconds of runs after which a time is not repeated
BARE_PYTHON = [sys.executable, "-I", "-S", "-c", "pass"]


class Job(NamedTuple):
    suite: str
    name: str
    size: str
    source: Path
    number: str
    expected: str | None  # the output, or its hash; None to take qemu's word for it


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: Path


def jobs(suite: str) -> Iterator[Job]:
    folder = HERE / "workloads" / suite
    for hello in (EXAMPLES / suite.removesuffix("xe")).glob("hello.[sa]*"):
        yield Job(suite, "hello", "hello", hello, "", "Hello, world!")
    lines = [line for line in (folder / "sizes.tsv").read_text().splitlines() if not line.startswith("#")]
    for index, row in enumerate(csv.DictReader(lines, delimiter="\t")):
        size = row.get("size") or SIZES[1 + index % 3]
        job = Job(suite, row["name"], size, next(folder.glob(f"{row['name']}.*")), row["N"], row["expected"])
        yield job
        if suite == "c" and size == "large":
            yield job._replace(size="5x-large", number=str(5 * int(job.number)), expected=None)


def commands(job: Job, scratch: Path) -> dict[str, list[str]]:
    program = str(job.source)
    peers = {}
    if job.source.suffix == ".c":
        program = str(scratch / job.name)
        subprocess.run([GCC, "-O2", "-static", job.source, "-o", program, "-lm"], check=True)
        peers["qemu-mipsel"] = [program]
    elif job.suite == "mips":
        peers["mars"] = ["nc", "me", "sm", program]
        if job.size != "large":  # slower than MARS, and takes minutes
            peers["spim"] = ["-file", program]
    elif job.suite == "lc3":
        peers["lc3-vm"] = [str(scratch / "program.obj")]
        subprocess.run(["stepdown", "as", program, "-o", *peers["lc3-vm"]], check=True)
    else:
        peers["sictools"] = [program]
    found = {name: [name, *arguments] for name, arguments in peers.items() if shutil.which(name)}
    return {"stepdown": ["stepdown", "run", program], **found}


def measure(command: list[str], given: str, output: Path, repeats: int) -> Timing:
    times, peak = [], 0
    while len(times) < repeats and sum(times) < LONG_ENOUGH:
        with output.open("wb") as sink:
            start = time.perf_counter()
            child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sink, stderr=subprocess.DEVNULL)
            assert child.stdin
            with child.stdin as pipe:
                pipe.write(given.encode() if command is not BARE_PYTHON else b"")
            peak = os.wait4(child.pid, 0)[2].ru_maxrss
            times.append(time.perf_counter() - start)
    return Timing(min(times), peak / (1 << (20 if sys.platform == "darwin" else 10)), output)


def check(job: Job, timings: dict[str, Timing]) -> None:
    # Read in pieces: a child's peak memory would include whatever this process had grown to.
    with timings["stepdown"].output.open("rb") as output:
        start = output.read(200).decode(errors="replace").strip()
        output.seek(0)
        found = (f"sha256:{hashlib.file_digest(output, 'sha256').hexdigest()}", start)
    reference = timings.get("qemu-mipsel")
    expected = job.expected or (reference and reference.output.read_text().strip())
    if expected and expected not in found:
        sys.exit(f"{job.suite}/{job.name}: expected {expected!r}, but stepdown printed {found[1]!r}")


def chart(bars: dict[str, float]) -> str:
    left, unit, row = 90, 400 / max(bars.values()), 24
    height = row * (len(bars) + 2)
    parts = [
        f'<rect width="560" height="{height}" fill="white"/>',
        '<text x="8" y="17">Times as fast as qemu-mipsel, whole process</text>',
    ]
    for index, (name, ratio) in enumerate(bars.items(), 1):
        y = row * index + 4
        parts.append(f'<text x="{left - 8}" y="{y + 13}" text-anchor="end">{name}</text>')
        parts.append(f'<rect x="{left}" y="{y}" width="{ratio * unit:.0f}" height="17" fill="#3b6fb6"/>')
        parts.append(f'<text x="{left + ratio * unit + 6:.0f}" y="{y + 13}">{ratio:.1f}</text>')
    x = round(left + unit)
    parts.append(f'<path d="M{x} {row}V{height - row + 4}" stroke="#222" stroke-dasharray="3"/>')
    parts.append(f'<text x="{x}" y="{height - 5}" text-anchor="middle">QEMU</text>')
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 560 {height}" width="560"'
    opening += ' font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--size", action="append", choices=SIZES)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the comparisons with QEMU, as SVG")
    asked = parser.parse_args()
    bars: dict[str, float] = {}
    ratios: dict[tuple[str, str, str], list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for job in (job for suite in asked.suites or SUITES for job in jobs(suite)):
            if job.size not in (asked.size or SIZES) or (job.source.suffix == ".c" and not shutil.which(GCC)):
                continue
            bare = measure(BARE_PYTHON, "", scratch / "bare.out", 9).seconds
            timings = {
                name: measure(
                    command, f"{job.number}\n" * bool(job.number), scratch / f"{name}.out", asked.repeats
                )
                for name, command in commands(job, scratch).items()
                if name == "stepdown" or not asked.no_peers
            }
            check(job, timings)
            own = timings.pop("stepdown")
            line = f"{job.suite:8}{job.name:11}{job.size:9}{own.seconds:7.3f} s {own.megabytes:4.0f} MB"
            line += f" {own.seconds / bare:6.1f}x bare Python"
            ratios[job.suite, job.size, "times bare Python's time"].append(own.seconds / bare)
            for name, peer in timings.items():
                line += f" | {name} {peer.seconds:.3f} s, {peer.seconds / own.seconds:.2f}x"
                ratios[job.suite, job.size, f"times as fast as {name}"].append(peer.seconds / own.seconds)
                if name == "qemu-mipsel" and (job.suite, job.size) in CHARTED:
                    bars[job.name] = peer.seconds / own.seconds
            print(line, flush=True)
    if asked.chart:
        asked.chart.write_text(chart(bars))
    print("\ngeometric means")
    for (suite, size, what), values in ratios.items():
        print(f"{suite:8}{size:9}{geometric_mean(values):9.2f} {what}")


if __name__ == "__main__":
    main()
