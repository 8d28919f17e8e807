"""What is hard for native code to get exactly right. Expected counts are worked out by hand."""

import signal
import subprocess
import sys
import threading

import pytest
from support.running import build, run

import stepdown

ENGINES = ["python", "native", "auto"]
every_engine = pytest.mark.parametrize("engine", ENGINES)

SUM_BY_RECURSION = """
main:   li    $a0, {depth}
        jal   sum
        move  $a0, $v0
        li    $v0, 36
        syscall
        li    $v0, 10
        syscall
sum:    move  $v0, $a0
        beq   $a0, $zero, back
        addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        sw    $a0, 0($sp)
        addiu $a0, $a0, -1
        jal   sum
        lw    $t0, 0($sp)
        lw    $ra, 4($sp)
        addiu $sp, $sp, 8
        addu  $v0, $v0, $t0
back:   jr    $ra
"""
SPIN = "main: addiu $t0, $t0, 1\n j main\n"


@pytest.mark.parametrize("engine", ["native", "auto"])
def test_recursion_a_million_calls_deep_fits_a_small_host_stack(engine):
    results = []
    work = threading.Thread(
        target=lambda: results.append(
            run(SUM_BY_RECURSION.format(depth=10**6), engine=engine, max_steps=None)
        )
    )
    usual = threading.stack_size(512 << 10)
    work.start()
    threading.stack_size(usual)
    work.join()
    assert int(results[0].stdout) == 10**6 * (10**6 + 1) // 2 % 2**32
    assert results[0].steps == 8 + 12 * 10**6 + 3


@every_engine
@pytest.mark.parametrize("budget", [0, 1, 1001, 400_000, 1_234_567])
def test_a_budget_stops_on_the_exact_instruction(engine, budget):
    process = build(SPIN, "mips").program.start(engine=engine)
    assert process.run(budget).reason == "budget"
    assert (process.steps, process.registers[8]) == (budget, (budget + 1) // 2)
    assert process.pc == process.program.space.entry + 4 * (budget % 2)


@every_engine
def test_a_fault_in_a_hot_loop_names_its_instruction(engine):
    text = """main: lui $t0, 0x7fff
        again:  addiu $t1, $t1, 1
                addi  $t0, $t0, 1
                j     again"""
    result = run(text, "mips", engine=engine)
    assert (result.stop.reason, result.stop.diagnostic.span.line) == ("fault", 3)
    assert result.steps == 1 + 3 * 0xFFFF + 1
    assert result.process.registers[8:10] == [0x7FFFFFFF, 0x10000]


@every_engine
def test_a_jump_table_that_gains_a_case_late(engine):
    text = """.data
        table:  .word one, ten, hundred
                .text
        main:   li    $s0, 60000
        again:  slti  $t0, $s0, 100     # the third case is first used 59,901 turns in
                andi  $t1, $s0, 1
                addu  $t0, $t0, $t1
                sll   $t0, $t0, 2
                lw    $t0, table($t0)
                jr    $t0
        hundred: addiu $a0, $a0, 90
        ten:    addiu $a0, $a0, 9
        one:    addiu $a0, $a0, 1
                addiu $s0, $s0, -1
                bgtz  $s0, again
                li    $v0, 1
                syscall"""
    expected = sum(10 ** ((n < 100) + n % 2) for n in range(1, 60001))
    assert int(run(text, "mips", engine=engine).stdout) == expected


@every_engine
def test_a_return_to_somewhere_else(engine):
    text = """main: li $s0, 50000
        again:  jal   skip
                addiu $a0, $a0, 1
                addiu $s0, $s0, -1
                bgtz  $s0, again
                li    $v0, 1
                syscall
                li    $v0, 10
                syscall
        skip:   andi  $t0, $s0, 4       # half the time, return past the next instruction
                addu  $ra, $ra, $t0
                jr    $ra"""
    assert run(text, "mips", engine=engine).stdout == b"25000"


@every_engine
def test_a_jump_to_nowhere_says_where_it_came_from(engine):
    text = """main: li $s0, 50000
        again:  jal   leaf
                addiu $s0, $s0, -1
                j     again
        leaf:   movz  $ra, $zero, $s0
                jr    $ra"""
    result = run(text, "mips", engine=engine)
    assert (result.stop.reason, result.process.pc) == ("fault", 0)
    assert 6 in [label.span.line for label in result.stop.diagnostic.labels]


@every_engine
def test_a_hot_loop_that_patches_its_own_address_field(engine):
    text = """P START 0
OUTER   LDA   FIRST
        STA   GET
        LDX   ZERO
INNER   LDA   SUM
GET     ADD   TABLE
        STA   SUM
        LDA   GET
        ADD   THREE
        STA   GET
        TIX   THREE
        JLT   INNER
        LDA   LEFT
        SUB   TABLE
        STA   LEFT
        COMP  ZERO
        JGT   OUTER
        LDA   SUM
        RSUB
FIRST   ADD   TABLE
TABLE   WORD  1
        WORD  20
        WORD  300
ZERO    WORD  0
THREE   WORD  3
LEFT    WORD  10000
SUM     WORD  0
        END   OUTER"""
    result = run(text, "sic", engine=engine)
    assert result.process.registers[0] == 321 * 10000
    assert result.steps == 10000 * (3 + 3 * 8 + 5) + 2


@every_engine
def test_loads_from_outside_the_window(engine):
    text = """.kdata
        far:    .word 3
                .text
        main:   la    $s1, far
                li    $s0, 300000
        again:  lw    $t0, 0($s1)
                addu  $a0, $a0, $t0
                addiu $s0, $s0, -1
                bgtz  $s0, again
                li    $v0, 1
                syscall"""
    assert run(text, "mips", engine=engine).stdout == b"900000"


@every_engine
def test_output_stops_at_its_limit_on_the_same_step(engine):
    built = build("main: li $v0, 1\n li $a0, -123\n again: syscall\n j again", "mips")
    process = built.program.start(stepdown.Host(output_limit=300_002), engine=engine)
    assert process.run().reason == "limit"
    assert process.host.stdout == b"-123" * 75_000 + b"-1"
    assert process.steps == 2 + 2 * 75_000


@every_engine
def test_memory_stops_at_its_limit(engine):
    text = "main: lui $t0, 0x2000\n again: sw $t0, 0($t0)\n addiu $t0, $t0, 4096\n j again"
    process = build(text, "mips").program.start(engine=engine, memory_limit=8 << 20)
    stop = process.run()
    assert (stop.reason, stop.diagnostic.code) == ("limit", "memory-limit")
    assert 7 << 20 < process.registers[8] - 0x2000_0000 <= 8 << 20


def test_another_thread_can_interrupt_native_code():
    process = build(SPIN, "mips").program.start(engine="native")
    process.run(100_000)
    threading.Timer(0.05, process.interrupt).start()
    assert process.run().reason == "interrupted"
    assert process.registers[8] == (process.steps + 1) // 2 % 2**32


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_says_where_the_program_was(tmp_path):
    (tmp_path / "spin.s").write_text("main: li $v0, 11\n li $a0, 10\n syscall\nspin: j spin\n")
    command = [
        sys.executable,
        "-c",
        "from stepdown.cli.main import main; main()",
        "run",
        "spin.s",
        "--engine",
        "native",
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert b"spin.s:4:" in child.communicate(timeout=30)[1]
    assert child.returncode == 130


@every_engine
def test_a_likely_branch_that_is_not_taken_skips_its_slot_in_fast_code(engine):
    text = """main: li    $s0, 60000
        again:  andi  $t0, $s0, 3
                bnel  $t0, $zero, odd
                addiu $s1, $s1, 1
        odd:    beql  $s0, $zero, out
                lw    $t0, 0($zero)
                bltzl $s0, out
                break
                addiu $s0, $s0, -1
                bnez  $s0, again
                nop
        out:    move  $a0, $s1
                li    $v0, 1
                syscall
                li    $v0, 10
                syscall"""
    result = run(text, "mips", engine=engine, dialect="mars", delay_slots=True)
    assert (int(result.stdout), result.process.steps) == (45_000, 1 + 60_000 * 7 + 45_000 + 5)
    assert engine == "python" or sum(result.process.code.trips.values()) < 30_000


def test_without_llvmlite_it_runs_in_python_and_says_so_once(monkeypatch):
    monkeypatch.setitem(sys.modules, "stepdown.engine.native.tier", None)
    result = run(SUM_BY_RECURSION.format(depth=30_000), "mips")
    assert int(result.stdout) == 30_000 * 30_001 // 2
    assert [each.code for each in result.process.host.warnings] == ["no-native-tier"]


@every_engine
def test_the_same_instruction_twice_computes_two_addresses(engine):
    text = """.data
        table:  .word 1, 20
                .text
        main:   la    $s1, table
                li    $s0, 50000
        again:  slt   $t0, $s0, $zero
                addu  $t0, $s1, $t0
                lw    $t1, 0($t0)
                slt   $t0, $zero, $s0
                sll   $t0, $t0, 2
                addu  $t0, $s1, $t0
                lw    $t2, 0($t0)
                addu  $a0, $a0, $t1
                addu  $a0, $a0, $t2
                addiu $s0, $s0, -1
                bgtz  $s0, again
                li    $v0, 1
                syscall"""
    assert int(run(text, "mips", engine=engine).stdout) == 21 * 50000
