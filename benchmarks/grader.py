"""Time `stepdown grade` on a class of MIPS programs, beside shell loops over SPIM and MARS.

Submissions differ in their registers and addresses. Each has about 150 lines and meets 20 tests;
one in ten is wrong. The peers are timed on a sample and scaled up.
MARS is found as `mars` on the path, or by `--mars`.
"""

import argparse
import csv
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

STUDENTS, TESTS = 500, 20
TARGET_SECONDS, TARGET_LOOP_SECONDS = 15, 0.5
TARGET_RATIOS = {"spim": 2, "mars": 100}
SAMPLES = {"spim": 400, "mars": 10}  # runs
MOST_GROWTH = 1.25  # of memory, for a class ten times the size
COMMAND = [sys.executable, "-m", "stepdown", "grade"]

# It reads some numbers, and prints them sorted and then some sums. The capitals are registers.
PROGRAM = """
        .data
list:   .space 400
        .text
main:   {padding}li $v0, 5; syscall; move $s0, $v0; la $s1, list; li A, 0
read:   beq A, $s0, sorted; li $v0, 5; syscall; sll B, A, 2; addu B, B, $s1; sw $v0, 0(B)
        addiu A, A, 1; j read
sorted: move $a0, $s1; move $a1, $s0; jal sort; li $s2, 0
show:   beq $s2, $s0, sums; sll A, $s2, 2; addu A, A, $s1; lw $a0, 0(A); jal print; addiu $s2, $s2, 1; j show
sums:   {calls}; li $v0, 10; syscall
print:  li $v0, 1; syscall; li $a0, 10; li $v0, 11; syscall; jr $ra
sort:   li A, 1
outer:  bge A, $a1, done; sll B, A, 2; addu B, B, $a0; lw C, 0(B)
inner:  beq B, $a0, place; lw D, -4(B); {compare} D, C, place; sw D, 0(B); addiu B, B, -4; j inner
place:  sw C, 0(B); addiu A, A, 1; j outer
done:   jr $ra
"""
CALL = "move $a0, $s1; move $a1, $s0; jal sum{n}; move $a0, $v0; jal print"
SUM = """
sum{n}: li $v0, 0; move A, $a0; sll B, $a1, 2; addu B, B, $a0
add{n}: beq A, B, end{n}; lw C, 0(A); li D, {n}; mul C, C, D; addu $v0, $v0, C; addiu A, A, 4; j add{n}
end{n}: jr $ra
"""
FACTORS = range(1, 7)

LOOPS = {
    "jump": "main: j main",
    "count": "main: addiu $t0, $t0, 1; sw $t0, 0($sp); lw $t1, 0($sp); j main",
    "recursion": "main: addiu $sp, $sp, -8; sw $ra, 0($sp); jal main",
    "print": '.data; text: .asciiz "again"; .text; main: la $a0, text; li $v0, 4; syscall; j main',
    "read": "main: li $v0, 5; syscall; j main",
    "sleep": "main: li $a0, 100; li $v0, 32; syscall; j main",
}


def program(number: int) -> str:
    calls = "; ".join(CALL.format(n=n) for n in FACTORS)
    text = PROGRAM.format(
        padding="nop; " * (number % 13), calls=calls, compare="bge" if number % 10 == 5 else "ble"
    )
    text += "".join(SUM.format(n=n) for n in FACTORS)
    for letter, register in zip("ABCD", random.Random(number).sample(range(10), 4), strict=True):
        text = text.replace(letter, f"$t{register}")
    return f"# student {number}" + text.replace("; ", "\n        ")


def cases() -> list[tuple[str, str]]:
    made = []
    for seed in range(TESTS):
        numbers = random.Random(seed).sample(range(-99, 999), 3 + seed % 8)
        printed = [*sorted(numbers), *(n * sum(numbers) for n in FACTORS)]
        made.append(tuple("".join(f"{n}\n" for n in lines) for lines in ([len(numbers), *numbers], printed)))
    return made


class Timed(NamedTuple):
    """`megabytes` is for the largest of the processes."""

    seconds: float
    processor_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:,.1f} s ({self.processor_seconds:,.1f} s of processor time)"


def timed(command: list[str], root: Path, scale: float = 1) -> Timed:
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    megabytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    return Timed(scale * (time.perf_counter() - start), scale * (usage.ru_utime + usage.ru_stime), megabytes)


def grade(root: Path, name: str, programs: list[str], workers: int = 2) -> tuple[Timed, str]:
    """How long this class takes, and its gradebook."""
    for number, text in enumerate(programs):
        (root / name / f"student{number:04}").mkdir(parents=True)
        (root / name / f"student{number:04}" / "sort.s").write_text(text)
    taken = timed([*COMMAND, "spec.toml", name, "--csv=grades.csv", f"--jobs={workers}"], root)
    return taken, (root / "grades.csv").read_text()


def shell_loop(command: str, root: Path, runs: int) -> Timed:
    """For the whole class, from a sample. It does not even compare the output."""
    pairs = [divmod(run, TESTS) for run in range(runs)]
    script = "\n".join(f"{command} class/student{s:04}/sort.s < {t}.in > {t}.out" for s, t in pairs)
    taken = timed(["sh", "-ec", script], root, STUDENTS * TESTS / runs)
    assert cases()[0][1] in (root / "0.out").read_text()
    return taken


def measure(root: Path, mars: str | None, *, quick: bool) -> Iterator[tuple[str, bool]]:
    """Each finding, and whether it meets its target."""
    tests = [f'[[test]]\nstdin = """{given}"""\nstdout = """{printed}"""' for given, printed in cases()]
    (root / "spec.toml").write_text("\n".join(['version = 1\nmachine = "mips"', *tests]))
    for number, (given, _) in enumerate(cases()):
        (root / f"{number}.in").write_text(given)
    programs = [*map(program, range(STUDENTS))]
    ours, book = grade(root, "class", programs)
    assert sum(row["score"] == str(TESTS) for row in csv.DictReader(book.splitlines())) == STUDENTS * 9 // 10
    size = f"{STUDENTS} submissions of {len(programs[0].splitlines())} lines, {TESTS} tests"
    yield f"{size}: {ours}, {ours.megabytes:.0f} MiB", ours.seconds < TARGET_SECONDS
    peers = {"spim": shutil.which("spim") and "spim -file", "mars": mars and f"{shlex.quote(mars)} nc"}
    for peer, command in peers.items():
        if command:
            theirs = shell_loop(command, root, SAMPLES[peer])
            ratio = theirs.seconds / ours.seconds
            yield (
                f"a shell loop over {peer}: {theirs}, {ratio:.1f} times as long",
                ratio >= TARGET_RATIOS[peer],
            )
    for kind, text in LOOPS.items():
        each = grade(root, kind, [text.replace("; ", "\n")])[0].seconds / TESTS
        yield f"an endless loop ({kind}): {each:.2f} s a test", each < TARGET_LOOP_SECONDS
    if not quick:
        alone, same_book = grade(root, "alone", programs, workers=1)
        yield f"one worker, for the same gradebook: {alone}", same_book == book
        large = grade(root, "large", [*map(program, range(10 * STUDENTS))])[0]
        is_flat = large.megabytes <= MOST_GROWTH * ours.megabytes
        yield f"{10 * STUDENTS:,} submissions: {large}, {large.megabytes:.0f} MiB", is_flat


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mars", default=shutil.which("mars"), help="a command that starts MARS")
    parser.add_argument(
        "--quick", action="store_true", help="leave out the large class and the single worker"
    )
    asked, misses = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as folder:
        for finding, is_met in measure(Path(folder), asked.mars, quick=asked.quick):
            print(finding + "  MISSED" * (not is_met), flush=True)
            misses += not is_met
    return min(misses, 1)


if __name__ == "__main__":
    sys.exit(main())
