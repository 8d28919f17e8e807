"""How fast the large workloads run under `--check`, start-up included. None may get a report.

    python benchmarks/checker.py [SUITE...]

The target is SPIM's unchecked speed, 3 million instructions a second.
"""

import json
import subprocess
import sys
import time

from speed import jobs

SUITES = ("mips", "lc3", "sicxe", "c", "more-c")
TARGET = 3e6
OPTIONS = ("--check", "--stats", "--diagnostics=json", "--max-steps=100000000")


def main(*suites: str) -> int:
    failures = 0
    for job in (job for suite in suites or SUITES for job in jobs(suite) if job.size == "large"):
        machine = "mips" if job.source.suffix == ".c" else job.suite
        command = [sys.executable, "-m", "stepdown", "run", str(job.source), "-m", machine, *OPTIONS]
        started = time.perf_counter()
        done = subprocess.run(command, input=f"{job.number}\n".encode(), capture_output=True, check=False)
        seconds = time.perf_counter() - started
        *remarks, statistics = map(json.loads, done.stderr.splitlines())
        speed = statistics["instructions"] / seconds
        verdicts = [each["code"] for each in remarks if each.get("code", "step-limit") != "step-limit"]
        verdicts += ["too slow"] * (speed < TARGET)
        failures += len(verdicts)
        print(f"{job.suite:6} {job.name:10} {seconds:6.2f} s {speed / 1e6:7.1f} M/s", *verdicts, flush=True)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
