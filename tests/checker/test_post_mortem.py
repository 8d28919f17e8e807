"""A failed run is replayed to find its cause, and nothing outside can tell."""

import pytest
from support import running

import stepdown
from stepdown.checker import checkpoints, postmortem
from stepdown.toolchain.running import conclude

LOST = """main: li $a0, 7
li $v0, 1
syscall
jal outer
li $v0, 10
syscall
outer: jal inner
jr $ra
inner: jr $ra
"""

LATE = """main: li $t0, 90000
more: addi $t0, $t0, -1
li $v0, 30
syscall
srl $t0, $t0, 1
li $t1, 400
wait: addi $t1, $t1, -1
bnez $t1, wait
bnez $t0, more
jal crash
crash: li $t2, 8
lw $t3, ($t2)
"""

WRITES_THEN_FAULTS = """#include <stdio.h>
#include <string.h>
char *volatile nothing;
int main(void) {
    FILE *log = fopen("log.txt", "a");
    fputs("once", log);
    fclose(log);
    return strlen(nothing);
}
"""


def test_a_step_limit_gains_its_cause_and_prints_nothing_twice(tmp_path):
    (tmp_path / "lost.s").write_text(LOST)
    finished = running.cli("run", "lost.s", "--max-steps", 1000, "--stats", cwd=tmp_path)
    assert (finished.status, finished.out) == (stepdown.Status.STEP_LIMIT, "7")
    assert "the likely cause, at lost.s:7:8: `outer` has lost its return address" in finished.err
    assert "instructions: 1000" in finished.err
    assert (
        "cause" not in running.cli("run", "lost.s", "--max-steps", 1000, "--no-post-mortem", cwd=tmp_path).err
    )


@pytest.mark.parametrize("options", [[], ["--check"]])
def test_a_fault_in_the_library_is_shown_at_the_users_line(tmp_path, options):
    (tmp_path / "a.c").write_text(WRITES_THEN_FAULTS)
    finished = running.cli("run", "a.c", *options, cwd=tmp_path)
    assert finished.status == stepdown.Status.FAULT
    assert "--> a.c:8:" in finished.err
    assert "inside `strlen`" in finished.err
    assert (tmp_path / "log.txt").read_text() == "once"


def test_an_unrelated_mistake_is_not_called_the_cause(tmp_path):
    (tmp_path / "a.s").write_text("main: jal f\nli $t0, 4\nlw $t0, ($t0)\nf: li $s0, 1\njr $ra\n")
    finished = running.cli("run", "a.s", cwd=tmp_path)
    assert "likely cause" not in finished.err
    assert "$t0 was last set here" in finished.err
    assert "`--check` reports 1 mistake" in finished.err


def test_a_long_run_is_replayed_from_a_checkpoint(monkeypatch):
    monkeypatch.setattr(checkpoints, "INTERVAL", 1e-9)
    monkeypatch.setattr(checkpoints, "THRIFT", 0)
    monkeypatch.setattr(postmortem, "CHECKED_STEPS", 100)
    built = running.build(LATE, dialect="mars")
    past = checkpoints.Checkpoints(process := built.program.start())
    past.run(5000)
    monkeypatch.setattr(checkpoints, "INTERVAL", 1000)
    result = conclude(process, past.run())
    assert past.snapshots[0].steps > 0
    before = process.snapshot()
    explained = postmortem.post_mortem(built, result, past.snapshots, seconds=60)
    assert explained.stop.diagnostic.notes[-1].startswith("in crash at test.s:12")
    assert process.snapshot()[:6] == before[:6]


def test_without_time_the_error_stands_as_it_was():
    built = running.build(LATE, dialect="mars")
    past = checkpoints.Checkpoints(process := built.program.start())
    result = conclude(process, past.run())
    assert postmortem.post_mortem(built, result, past.snapshots, seconds=0).stop == result.stop
