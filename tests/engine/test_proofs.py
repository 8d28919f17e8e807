"""Which access checks optimised code makes. Expected claims are worked out by hand."""

import pytest
from support.running import build

from stepdown.engine.memory import READ, WRITE
from stepdown.engine.native.claims import Claim
from stepdown.engine.native.table import FunctionTable
from stepdown.engine.tiering import POLICIES

A0, SP = 4, 29
PAGE = 4096


@pytest.mark.parametrize(
    ("first", "second", "both"),
    [
        (Claim(A0, READ, 0, 4, 4), Claim(A0, READ, 12, 16, 4), Claim(A0, READ, 0, 16, 4)),
        (Claim(A0, READ, 0, 4, 4), Claim(A0, WRITE, -3, -2, 1), Claim(A0, WRITE, -4, 4, 4)),
        (Claim(A0, READ, 0, 1, 1), Claim(A0, READ, 4, 8, 4), None),  # a byte says nothing of alignment
        (Claim(A0, READ, 0, 4, 4), Claim(A0, READ, 6, 10, 4), None),
        (Claim(A0, READ, 0, 4, 4), Claim(SP, READ, 0, 4, 4), None),
        (Claim(A0, READ, 0, 4, 4), Claim(A0, READ, PAGE - 4, PAGE, 4), Claim(A0, READ, 0, PAGE, 4)),
        (Claim(A0, READ, 0, 4, 4), Claim(A0, READ, PAGE, PAGE + 4, 4), None),  # it could span three pages
    ],
)
def test_joining_two_claims(first, second, both):
    assert first.joined(second, PAGE) == both


@pytest.fixture
def optimised(monkeypatch):
    """Runs a program, and gives it with the graphs that were optimised."""
    graphs, install = [], FunctionTable.add_optimised
    monkeypatch.setattr(
        FunctionTable, "add_optimised", lambda table, new: (graphs.extend(new), install(table, new))
    )

    def run(text):
        process = build(text, "mips").program.start(engine=POLICIES["native"])
        assert process.run(5_000_000).reason == "exited"
        return process, graphs

    return run


def checks(graph):
    return [claim for node in graph.nodes for claim, is_made in node.checks if is_made]


def test_a_store_shares_the_check_of_the_load_before_it_and_the_frame_is_checked_outside(optimised):
    _, graphs = optimised("""
        main:   lui   $a0, 0x1004
                li    $s0, 5000
        again:  lw    $t0, 0($a0)
                bne   $t0, $zero, skip
                sw    $s0, 4($a0)
                lw    $t1, -16($sp)
        skip:   addiu $a0, $a0, 8
                addiu $s0, $s0, -1
                bgtz  $s0, again""")
    assert checks(graphs[-1]) == [Claim(A0, WRITE, 0, 8, 4)]
    assert [head.assumed for head in graphs[-1].loop_heads] == [[Claim(SP, READ, -16, -12, 4)]]


def test_a_guess_that_keeps_failing_is_given_up(optimised):
    # The loop stores while `$a0` points at data. Later it points at the code, and only loads.
    process, graphs = optimised("""
        main:   lui   $a0, 0x1004
                li    $a1, 1
                jal   walk
                la    $a0, main
                li    $a1, 0
                jal   walk
                li    $v0, 10
                syscall
        walk:   li    $s0, 100000
        again:  lw    $t0, 0($a0)
                beq   $a1, $zero, skip
                sw    $s0, 0($a0)
        skip:   addiu $s0, $s0, -1
                bgtz  $s0, again
                jr    $ra""")
    assert process.steps == 9 + 2 * (2 + 1) + 100_000 * (5 + 4)
    assert any(head.assumed for head in graphs[0].loop_heads)
    assert not any(node.assumed for node in graphs[-1].nodes)


def test_a_load_that_keeps_missing_the_window_is_mended_where_it_was_inlined(optimised):
    process, graphs = optimised("""
                .kdata
        far:    .word 3
                .text
        main:   la    $s1, far
                li    $s0, 100000
        again:  jal   fetch
                addiu $s0, $s0, -1
                bgtz  $s0, again
                li    $v0, 10
                syscall
        fetch:  lw    $t0, 0($s1)
                addu  $s2, $s2, $t0
                jr    $ra""")
    again, fetch = (process.program.image.find(name).address for name in ("again", "fetch"))
    callers = [graph for graph in graphs if {again, fetch} <= graph.addresses]
    assert process.registers[18] == 300_000
    assert (callers[0].uses_window, callers[-1].uses_window) == (True, False)
    assert len(graphs) < 8
