"""What the debugger and grader stand on: snapshots, replay, shared translations, instrumentation."""

import gc
import random
import subprocess
import sys

import pytest
from support.random_code import BLOCKS, KINDS, OPTIMISED, RandomProgram
from support.running import build

import stepdown
from stepdown.engine import arena
from stepdown.engine.stops import Pause
from stepdown.isa.effects import STEP_NUMBER, Escape, Probe, register_value
from stepdown.isa.values import Register

# Reads, draws random numbers, asks the time, prints, and appends to a file, all in a loop.
WORLDLY = """
        .data
name:   .asciiz "log"
        .text
main:   la    $a0, name
        li    $a1, 9
        li    $v0, 13
        syscall
        move  $s0, $v0
        li    $s1, 20
again:  li    $v0, 5
        syscall
        addu  $s2, $s2, $v0
        li    $a0, 0
        li    $v0, 41
        syscall
        addu  $s2, $s2, $a0
        li    $v0, 30
        syscall
        addu  $a0, $a0, $s2
        addiu $sp, $sp, -4096
        sw    $a0, 0($sp)
        li    $v0, 1
        syscall
        move  $a0, $s0
        move  $a1, $sp
        li    $a2, 4
        li    $v0, 15
        syscall
        addiu $s1, $s1, -1
        bgtz  $s1, again
"""


def state(process):
    stack = process.memory.peek(0x7FFE_0000, 0x2_0000)
    return process.steps, process.pc, list(process.registers), stack, process.host.mark()


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_restored_run_replays_without_touching_the_world_again(engine):
    host = stepdown.Host(b"7\n" * 20, real_clock=True)
    process = build(WORLDLY, "mips").program.start(host, engine=engine)
    process.run(100)
    saved = process.snapshot()
    assert process.run().reason == "exited"
    first = state(process), bytes(host.stdout), bytes(host.files.contents["log"])
    process.restore(saved)
    assert process.steps == 100
    assert process.run().reason == "exited"
    assert (state(process), host.stdout, host.files.contents["log"]) == first
    assert len(host.files.contents["log"]) == 80


@pytest.mark.parametrize("kind", KINDS)
def test_snapshots_can_be_visited_in_any_order(kind):
    program, rng, visits = RandomProgram(kind, "snapshots"), random.Random(1), []
    process = program.start(OPTIMISED)
    for _ in range(25):
        process.exit = None
        process.go_to(rng.choice(program.starts))
        saved = process.snapshot()
        visits.append((saved, program.state(process, process.run(200))))
    for saved, expected in rng.sample(visits, len(visits)):
        process.restore(saved)
        found = program.state(process, process.run(200))
        assert {**found, "console": found["console"][0]} == {**expected, "console": expected["console"][0]}


PATCHED_BY_INPUT = """.ORIG x3000
        LD   R1, TURNS
AGAIN   ADD  R2, R2, #1
        ADD  R1, R1, #-1
        BRp  AGAIN
        GETC
        ADD  R0, R0, #-10
        BRz  DONE
        LD   R3, AGAIN
        ADD  R3, R3, R0
        ST   R3, AGAIN
        LD   R1, TURNS
        BR   AGAIN
DONE    HALT
TURNS   .FILL #1000
        .END"""


@pytest.mark.parametrize("engine", ["python", "native"])
def test_processes_share_translations_but_not_their_patches(engine):
    program = build(PATCHED_BY_INPUT, "lc3").program
    processes = [
        program.start(stepdown.Host(keys), engine=engine) for keys in (b"\n", b"\x0c\n", b"\x0e\n", b"\n")
    ]
    while any(process.run(700).reason == "budget" for process in processes):
        pass
    assert [process.registers[2] for process in processes] == [1000, 4000, 6000, 1000]
    assert processes[0].code is processes[3].code is program.code


def test_a_stop_between_a_branch_and_its_slot_keeps_the_target():
    process = build(
        "main: b over\n li $t0, 1\n li $t0, 2\nover: nop", "mips", delay_slots=True
    ).program.start()
    start = process.pc
    process.run(1)
    assert (process.pc, process.pending) == (start + 4, start + 12)
    process.run(1)
    assert (process.pc, process.pending, process.registers[8]) == (start + 12, None, 1)


@pytest.mark.parametrize("engine", ["python", BLOCKS, "native"])
def test_a_rewrite_can_count_watch_and_pause(engine):
    built = build("main: addiu $t0, $t0, 1\n sw $t0, 0($sp)\n j main", "mips")
    stores, seen = Register("stores", len(built.machine.architecture.registers), 32), []

    def pause(_):
        raise Pause

    def rewrite(decoded, effects):
        if not effects.store:
            return effects
        value = effects.store.value
        return effects._replace(
            checks=(Escape(value.eq(5000), pause, ()), *effects.checks),
            writes=((stores, register_value(stores) + 1),),
            probes=(Probe(value.remu(2000).eq(0), lambda _, step: seen.append(step), (STEP_NUMBER,)),),
        )

    process = built.program.instrumented(rewrite, (stores,)).start(engine=engine)
    assert process.run().reason == "paused"
    assert (process.steps, process[stores], seen) == (3 * 4999 + 1, 4999, [3 * 1999 + 1, 3 * 3999 + 1])


@pytest.mark.parametrize("kind", ["mips", "lc3", "sicxe"])
def test_sparse_pages_stand_in_when_address_space_cannot_be_reserved(kind, monkeypatch):
    def refuse(size):
        raise OSError

    program = RandomProgram(kind, "sparse")
    expected = program.history(BLOCKS, 3000)
    monkeypatch.setattr(arena, "_reserve", refuse)
    assert program.history(OPTIMISED, 3000) == expected


def test_a_finished_process_is_freed_without_the_cycle_collector():
    gc.disable()
    try:
        process = build("main: sw $t0, 0($sp)", "mips").program.start()
        process.run()
        memory = process.memory
        del process
        assert sys.getrefcount(memory) <= 2
    finally:
        gc.enable()


THOUSAND_PROGRAMS = """
import resource, stepdown
for n in range(1000):
    text = f"main: li $t0, {n + 900}\\nagain: sw $t0, 0($sp)\\n addiu $t0, $t0, -1\\n bgtz $t0, again\\n"
    engine = "auto" if n % 5 else "native"
    built = stepdown.build([stepdown.Source("n.s", text)])
    assert stepdown.run(built, engine=engine).steps == 1 + 3 * (n + 900)
    if n in (199, 999):
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="reads getrusage")
def test_memory_stays_flat_over_a_thousand_programs():
    early, late = map(int, subprocess.check_output([sys.executable, "-c", THOUSAND_PROGRAMS]).split())
    assert late < 1.08 * early
