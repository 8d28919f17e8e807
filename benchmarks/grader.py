"""Time `stepdown grade` on a class of MIPS programs, beside shell loops over SPIM and MARS.

Every submission is different, has about 150 lines and meets 20 tests; one in ten is wrong. The
peers are timed on a sample and scaled up. MARS is found as `mars` on the path, or by `--mars`.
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
from pathlib import Path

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
main:   li $v0, 5; syscall; move $s0, $v0; la $s1, list; li A, 0
read:   beq A, $s0, sorted; li $v0, 5; syscall; sll B, A, 2; addu B, B, $s1; sw $v0, 0(B); addiu A, A, 1; j read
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
    text = PROGRAM.format(calls=calls, compare="bge" if number % 10 == 9 else "ble")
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


def make_class(folder: Path, programs: list[str]) -> Path:
    for number, text in enumerate(programs):
        (folder / f"student{number:04}").mkdir(parents=True)
        (folder / f"student{number:04}" / "sort.s").write_text(text)
    return folder


def grade(spec: Path, folder: Path, *options: str) -> tuple[float, float, str]:
    """Seconds, the MiB of the largest process, and the gradebook."""
    book, start = spec.with_name("grades.csv"), time.perf_counter()
    child = subprocess.Popen([*COMMAND, spec, folder, "--csv", book, *options], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    megabytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    print(f"  ({usage.ru_utime + usage.ru_stime:.1f} s of processor time)", file=sys.stderr)
    return time.perf_counter() - start, megabytes, book.read_text()


def shell_loop(command: str, root: Path, runs: int) -> float:
    """Seconds for the whole class, from a sample. It does not even compare the output."""
    pairs = [(run // TESTS, run % TESTS) for run in range(runs)]
    script = "\n".join(f"{command} class/student{s:04}/sort.s < {t}.in > {t}.out" for s, t in pairs)
    start = time.perf_counter()
    subprocess.run(["sh", "-ec", script], cwd=root, check=True)
    seconds = time.perf_counter() - start
    assert cases()[0][1] in (root / "0.out").read_text()
    return seconds * STUDENTS * TESTS / runs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mars", default=shutil.which("mars"), help="a command that starts MARS")
    parser.add_argument(
        "--quick", action="store_true", help="leave out the large class and the single worker"
    )
    asked, met = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        spec, tests = (
            root / "spec.toml",
            [f'[[test]]\nstdin = """{i}"""\nstdout = """{o}"""' for i, o in cases()],
        )
        spec.write_text("\n".join(['version = 1\nmachine = "mips"', *tests]))
        for number, (given, _) in enumerate(cases()):
            (root / f"{number}.in").write_text(given)
        folder = make_class(root / "class", [*map(program, range(STUDENTS))])

        seconds, megabytes, book = grade(spec, folder, "-j2")
        assert (
            sum(row["score"] == str(TESTS) for row in csv.DictReader(book.splitlines())) == STUDENTS * 9 // 10
        )
        lines = program(0).count("\n")
        print(f"{STUDENTS} submissions of {lines} lines, {TESTS} tests: {seconds:.1f} s, {megabytes:.0f} MiB")
        met.append(seconds < TARGET_SECONDS)
        peers = {
            "spim": shutil.which("spim") and "spim -file",
            "mars": asked.mars and f"{shlex.quote(asked.mars)} nc",
        }
        for peer, command in peers.items():
            if command:
                theirs = shell_loop(command, root, SAMPLES[peer])
                print(f"a shell loop over {peer}: {theirs:,.0f} s, {theirs / seconds:.1f} times as long")
                met.append(theirs / seconds >= TARGET_RATIOS[peer])
        for kind, text in LOOPS.items():
            each = (
                grade(spec, make_class(root / kind, [text.replace("; ", "\n")]), "--student=student0000")[0]
                / TESTS
            )
            print(f"an endless loop ({kind}): {each:.2f} s a test")
            met.append(each < TARGET_LOOP_SECONDS)
        if not asked.quick:
            met.append(grade(spec, folder, "-j1")[2] == book)
            print(f"one worker gives {'the same' if met[-1] else 'ANOTHER'} gradebook")
            seconds, most, _ = grade(
                spec, make_class(root / "large", [*map(program, range(10 * STUDENTS))]), "-j2"
            )
            print(f"{10 * STUDENTS:,} submissions: {seconds:.1f} s, {most:.0f} MiB")
            met.append(most <= MOST_GROWTH * megabytes)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
