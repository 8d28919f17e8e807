"""Exceptions, interrupts, the memory-mapped devices, and what a fault says about its cause."""

import pytest
from support.running import build, cli, output, run

from stepdown.engine.system import System
from stepdown.machines.mips.registers import BAD_ADDRESS, CAUSE, EPC, S0, S1

DATA = '.data\nname: .asciiz "ab"\nodd: .space 8\nnumber: .word 72\n.text\nmain:\n'
EXIT = "li $v0, 10\nsyscall\n"
PRINT = "li $v0, 1\nsyscall\n"
CONSOLE = "lui $s7, 0xffff\n"

FAULTS = [  # the program, the error's code, and part of what it says
    ("lw $t0, 0($t1)", "bad-address", "$t1 is 0, a null pointer"),
    ("li $t1, 8\nsw $t0, 0($t1)", "bad-address", "too small for an address"),
    ("lw $t1, number\nlw $t0, 0($t1)", "bad-address", "`lw` on line 7"),
    ("lw $a0, number\nli $v0, 4\nsyscall", "bad-address", "use `la`"),
    ("li $a0, 65\nli $v0, 4\nsyscall", "bad-address", "print_char 11"),
    ("sw $t0, odd", "unaligned", "`.align 2`"),
    ("la $t1, number\nlw $t0, 1($t1)", "unaligned", "multiply an index by 4"),
    ("addiu $sp, $sp, 0x2000\nlw $t0, 0($sp)", "bad-address", "popped"),
    (".section .rodata\nfixed: .word 1\n.text\nsw $t0, fixed", "protected", "cannot be changed"),
    ("sw $t0, main", "protected", "self-modifying"),
    (
        "nop\ndown: addiu $sp, $sp, -4096\nsw $ra, 0($sp)\njal down",
        "stack-overflow",
        "`down` keeps being called",
    ),
    ("li $ra, 12\njr $ra", "bad-address", "no return address"),
    ("la $t0, number\njr $t0", "protected", "address of an instruction"),
    ("li $v0, 99\nsyscall", "unknown-syscall", "no system call 99"),
    ("li $t0, 0x7fffffff\naddi $t0, $t0, 1", "overflow", "2147483647 + 1 = 2147483648"),
    ("li $t0, 0x80000000\nadd $t0, $t0, $t0", "overflow", "addu"),
    ("li $t0, 0x80000000\nsub $t0, $zero, $t0", "overflow", "0 - -2147483648"),
    ("div $t0, $t0, $t1", "break", "division by zero"),
    ("li $t0, 0x10000\nmulo $t0, $t0, $t0", "break", "overflow"),
    ("teq $t0, $zero, 7", "trap", "division by zero"),
    (".word 0xffffffff", "illegal-instruction", "not an instruction"),
]


@pytest.mark.parametrize(("program", "code", "advice"), FAULTS)
def test_a_fault_names_its_likely_cause(program, code, advice):
    result = run(f"{DATA}{program}\n", "mips", options={"stack-size": 1 << 16})
    error = result.stop.diagnostic
    assert (error.code, result.status) == (code, 70)
    assert advice in f"{error.message} {error.help}"
    assert any(label.span.line > DATA.count("\n") for label in error.labels)


TRAPS = {"tge": False, "tgeu": True, "tlt": True, "tltu": False, "teq": False, "tne": True}  # of -1 and 1


@pytest.mark.parametrize(("name", "traps"), TRAPS.items())
def test_traps_compare_as_their_names_say(name, traps):
    for instruction in (f"{name} $t0, $t1", f"{name[:3]}i{name[3:]} $t0, 1"):
        result = run(f"main: li $t0, -1\nli $t1, 1\n{instruction}\n", "mips")
        assert result.stop.reason == ("fault" if traps else "exited")


PEER_BEHAVIOUR = [
    ("li $t0, 7\nmtlo $t0\ndiv $t0, $zero\nmflo $a0", "7"),
    ("li $t0, 0x10000\nmul $t1, $t0, $t0\nmfhi $a0", "1"),
    ("li.s $f0, 2.7\ncvt.w.s $f0, $f0\nmfc1 $a0, $f0", "2"),
    ("li $a0, 1\nbnel $zero, $zero, main\nli $a0, 5", "1"),
]


@pytest.mark.parametrize(("program", "printed"), PEER_BEHAVIOUR)
def test_classroom_code_gets_what_the_simulators_do(program, printed):
    assert output(f"main: {program}\n{PRINT}", "mips") == printed


@pytest.mark.parametrize(
    ("dialect", "instruction", "code", "address"),
    [
        ("mars", "lw $t0, 8($zero)", 4, 8),
        ("mars", "sw $t0, 8($zero)", 5, 8),
        ("spim", "sw $t0, 8($zero)", 7, 8),
        ("spim", "sh $t0, 1($gp)", 5, 0x10008001),
        ("mars", "syscall", 8, 0),
        ("mars", "break", 9, 0),
        ("mars", "tlbp", 10, 0),
        ("mars", "teq $t0, $t0", 13, 0),
    ],
)
def test_a_handler_is_told_what_went_wrong_and_where(dialect, instruction, code, address):
    process = run(f"main: {instruction}\n.ktext 0x80000180\n{EXIT}", "mips", dialect=dialect).process
    main = process.images[0].find("main").address
    assert (process[CAUSE], process[EPC], process[BAD_ADDRESS]) == (code << 2, main, address)


def test_an_exception_in_a_delay_slot_points_at_the_branch():
    process = run(f"main: b main\nbreak\n.ktext 0x80000180\n{EXIT}", "mips", delay_slots=True).process
    assert (process[CAUSE], process[EPC]) == (1 << 31 | 9 << 2, 0x400000)


def test_a_mips_1_handler_is_found_at_the_old_vector():
    handler = ".ktext 0x80000080\nmfc0 $k0, $14\naddiu $a0, $a0, 1\naddiu $k0, $k0, 4\nrfe\njr $k0\n"
    assert output(f"main: break\nbreak\n{PRINT}{handler}", "mips") == "2"


def test_a_fault_in_the_handler_stops_the_program():
    result = run("main: break\n.ktext 0x80000180\nlw $k0, 0($zero)\n", "mips")
    assert result.stop.diagnostic.span.line == 3


def test_naming_spim_asks_for_exceptions_to_be_ignored():
    printed = output(f"main: li $a0, 5\nbreak 0\n{PRINT}", "mips", dialect="spim")
    assert printed == "  Exception 9  [Breakpoint]  occurred and ignored\n5"


@pytest.mark.parametrize("program", ["li $v0, 4\nli $a0, 0\nsyscall", "jr $zero"])
def test_some_faults_cannot_be_ignored(program):
    result = run(f"main: {program}\n", "mips", dialect="spim")
    assert (result.stop.reason, result.stdout) == ("fault", b"")


def test_sc_fails_after_a_handler_has_run():
    handler = ".ktext 0x80000180\nmfc0 $k0, $14\naddiu $k0, $k0, 4\nmtc0 $k0, $14\neret\n"
    update = "ll $a0, 0($gp)\n{}\nsc $a0, 0($gp)\n" + PRINT
    assert output(f"main: {update.format('break')}{update.format('nop')}{handler}", "mips") == "01"


@pytest.mark.parametrize("engine", ["python", "native"])
def test_the_timer_interrupts_on_the_exact_instruction(engine):
    program = "main: li $t0, 1001\nmtc0 $t0, $11\nloop: addiu $s0, $s0, 1\nj loop\n"
    process = run(f"{program}.ktext 0x80000180\nmfc0 $s1, $9\n{EXIT}", "mips", engine=engine).process
    assert (process[S0], process[S1], process[CAUSE]) == (500, 1001, 0x8000)


def test_an_interrupt_waits_while_interrupts_are_disabled():
    program = "main: di\nli $t0, 4\nmtc0 $t0, $11\n" + 5 * "addiu $s0, $s0, 1\n" + "ei\naddiu $s0, $s0, 1\n"
    assert run(f"{program}.ktext 0x80000180\n{EXIT}", "mips").process[S0] == 5


@pytest.mark.parametrize(("dialect", "cause"), [("mars", 0x100), ("spim", 0x800)])
def test_a_key_interrupts_with_the_dialects_bit(dialect, cause):
    program = f"main: {CONSOLE}ei\nli $t0, 2\nsw $t0, 0($s7)\nidle: j idle\n"
    handler = f".ktext 0x80000180\nmfc0 $s0, $13\nlw $s1, 4($s7)\n{EXIT}"
    process = run(program + handler, "mips", stdin="k", dialect=dialect).process
    assert (process[S0], process[S1]) == (cause, ord("k"))


def test_the_display_interrupts_when_it_is_free_again():
    program = f"main: {CONSOLE}li $t0, 2\nsw $t0, 8($s7)\nli $t0, 'x'\nsw $t0, 12($s7)\nidle: j idle\n"
    result = run(f"{program}.ktext 0x80000180\n{EXIT}", "mips", device_delay=100)
    assert (result.stdout, result.process[CAUSE], result.steps) == (b"x", 0x200, 5 + 100 + 2)


@pytest.mark.parametrize(("delay", "printed", "reported"), [(0, b"xx", []), (50, b"x", ["device-busy"])])
def test_a_write_to_a_busy_display_is_lost_and_reported(delay, printed, reported):
    result = run(
        f"main: {CONSOLE}li $t0, 'x'\nsw $t0, 12($s7)\nsb $t0, 12($s7)\n", "mips", device_delay=delay
    )
    assert (result.stdout, [each.code for each in result.diagnostics]) == (printed, reported)


def test_waiting_for_a_key_that_cannot_come_stops_but_a_game_goes_on():
    poll = f"main: {CONSOLE}loop: lw $t0, 0($s7)\n"
    assert run(f"{poll}beqz $t0, loop\n", "mips").stop.reason == "input-ended"
    assert run(f"{poll}addiu $s0, $s0, 1\nblt $s0, 500, loop\n", "mips").stop.reason == "exited"


def screens(program, **settings):
    process = run(program, "mips", **settings).process
    return process.system.screens(process)


@pytest.mark.parametrize("order", ["little", "big"])
def test_the_bitmap_shows_one_word_to_a_unit(order):
    options = {"bitmap-width": 8, "bitmap-height": 2, "bitmap-unit-width": 4, "bitmap-unit-height": 2}
    picture = screens(
        ".data\n.word 0x010203, 0x040506\n.text\nnop\n", options={**options, "byte-order": order}
    )
    assert picture["bitmap"] == (4, 1, bytes([1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6]), 2)


def test_the_display_has_a_cursor_and_the_lab_has_digits():
    sends = "".join(
        f"li $t0, {word}\nsw $t0, 12($s7)\n" for word in (2 << 20 | 1 << 8 | 7, ord("h"), ord("i"))
    )
    shown = screens(f"main: {CONSOLE}{sends}li $t0, 0x66db\nsh $t0, 16($s7)\n")
    assert shown["display"] == "\n  hi\n"
    assert shown["digits"] == "     _  \n|_|  _| \n  | |_ .\n"


def test_the_keypad_answers_only_in_its_keys_row():
    scan = "li $t0, {}\nsb $t0, 18($s7)\nlbu $a0, 20($s7)\nli $v0, 34\nsyscall\n"
    printed = output(f"main: {CONSOLE}{scan.format(1)}{scan.format(2)}", "mips", stdin="6")
    assert printed == "0x000000000x00000042"


@pytest.mark.parametrize(
    ("procedure", "codes"),
    [
        ("f: li $v0, 1", ["missing-return"]),
        ("f: jr $ra\ndone: nop", []),  # it came back, and the program ends as MARS's do
        ("f: j done\ndone: nop", []),
    ],
)
def test_a_procedure_that_runs_off_the_end_is_pointed_out(procedure, codes):
    last = "done" if "done" in procedure else "main"
    result = run(f"main: jal f\nj {last}\n{procedure}\n")
    assert (result.status, [each.code for each in result.diagnostics]) == (0, codes)


PATCHER = "main: lw $t0, new\nsw $t0, old\nold: li $a0, 1\n" + PRINT + EXIT + "new: li $a0, 2\n"


@pytest.mark.parametrize("asked_of", ["as", "ld"])
def test_a_program_remembers_that_it_changes_its_code(tmp_path, asked_of):
    (tmp_path / "a.s").write_text(PATCHER)
    for command, *files in (("as", "a.s", "-o", "a.o"), ("ld", "a.o", "-o", "a")):
        option = ["--set", "self-modifying=true"] * (command == asked_of)
        assert cli(command, *files, *option, cwd=tmp_path).status == 0
    assert cli("run", "a", cwd=tmp_path).out == "2"


@pytest.mark.parametrize(("label", "service", "codes"), [("name", 4, 1), ("name", 11, 0), ("number", 4, 0)])
def test_printing_from_the_text_of_a_string_is_doubted(label, service, codes):
    built = build(f"{DATA}li $v0, {service}\nlw $a0, {label}\nsyscall", "mips")
    assert [each.code for each in built.diagnostics] == ["value-for-address"] * codes


def test_memory_is_unclaimed_until_it_is_asked_for():
    built = build(f"{DATA}li $a0, 8\nli $v0, 9\nsyscall", "mips")
    process = built.program.start()
    process.run()
    claimed = [0x1001_0000, 0x1004_0004, 0x7FFF_E000]
    assert not any(built.machine.is_unclaimed(process, each) for each in claimed)
    assert all(built.machine.is_unclaimed(process, each) for each in (0x1004_0008, 0x6C6C_6568))


def test_a_snapshot_holds_the_state_of_a_plug_ins_device():
    process = build(DATA + EXIT, "mips").program.start()
    process.system.attached = {"counter": System()}
    process.system.attached["counter"].count = 1
    snapshot = process.snapshot()
    process.system.attached["counter"].count = 2
    process.restore(snapshot)
    assert process.system.attached["counter"].count == 1
