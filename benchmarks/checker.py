"""How fast the workloads run under `--check`, start-up included. None may get a report.

    python benchmarks/checker.py [SIZE]     # medium (about ten million instructions) or large

The target is SPIM's unchecked speed, 3 million instructions a second.
"""

import subprocess
import sys
import time

from speed import jobs

SUITES = ("mips", "lc3", "sicxe", "c")
TARGET = 3e6


def main(size: str = "medium") -> int:
    failures = 0
    for job in (job for suite in SUITES for job in jobs(suite) if job.size == size):
        machine = "mips" if job.suite == "c" else job.suite
        command = [
            sys.executable,
            "-m",
            "stepdown",
            "run",
            str(job.source),
            "-m",
            machine,
            "--check",
            "--stats",
        ]
        started = time.perf_counter()
        done = subprocess.run(command, input=f"{job.number}\n".encode(), capture_output=True, check=False)
        seconds = time.perf_counter() - started
        steps = int(done.stderr.rpartition(b"instructions: ")[2].split()[0])
        verdict = "REPORTED" if done.returncode else "slow" if steps / seconds < TARGET else ""
        failures += bool(verdict)
        print(
            f"{job.suite:6} {job.name:10} {steps:>13,} {seconds:6.2f} s {steps / seconds / 1e6:7.1f} M/s {verdict}"
        )
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
