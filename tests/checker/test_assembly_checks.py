"""Each mistake in assembly language gets one report, and the idioms that look like it get none."""

import re

import pytest
from support import running
from support.checking import assert_no_report, assert_one_report, check

import stepdown
from stepdown.checker.checker import Checker

EXIT = "li $v0, 10\nsyscall\n"
PRINT = "li $v0, 1\nsyscall"


def mips(text):
    return text.replace("EXIT", EXIT).replace("PRINT", PRINT).replace("; ", "\n")


MISTAKES = {
    "saved register, on one path only": (
        "saved-register",
        """main: li $s1, 4; li $a0, 0; jal f; li $a0, 1; jal f; EXIT
        f: addi $sp, $sp, -4; sw $s1, 0($sp)
        li $s1, 9 # GUILTY
        bnez $a0, out; lw $s1, 0($sp); out: addi $sp, $sp, 4
        jr $ra # HURT""",
    ),
    "popped too much": (
        "stack-pointer",
        """main: jal f; EXIT
        f: addi $sp, $sp, -4 # GUILTY
        addi $sp, $sp, 8
        jr $ra # HURT""",
    ),
    "return address from the wrong slot": (
        "return-address",
        """main: li $a0, 8; jal f; EXIT
        f: addi $sp, $sp, -8; sw $ra, 4($sp); sw $a0, 0($sp)
        lw $ra, 0($sp) # GUILTY
        addi $sp, $sp, 8
        jr $ra # HURT""",
    ),
    "main's own return address": (
        "return-address",
        """main: jal f # GUILTY
        jr $ra # HURT
        f: jr $ra""",
    ),
    "no exit before a procedure": (
        "return-address",
        "main: jal f\nli $a0, 1 # GUILTY\nf: li $v0, 2\njr $ra # HURT",
    ),
    "temporary across a call": (
        "clobbered-register",
        """main: li $t0, 0
        more: jal f
        addi $t0, $t0, 1 # HURT
        blt $t0, 3, more; EXIT
        f: li $t0, 5 # GUILTY
        addi $t0, $t0, 1; jr $ra""",
    ),
    "argument across a recursive call": (
        "clobbered-register",
        """main: li $a0, 3; jal f; EXIT
        f: li $v0, 1; beqz $a0, out; addi $sp, $sp, -4; sw $ra, 0($sp); addi $a0, $a0, -1; jal f
        mul $v0, $v0, $a0 # HURT
        lw $ra, 0($sp); addi $sp, $sp, 4; out: jr $ra""",
    ),
    "argument passed again": (
        "clobbered-register",
        """main: li $a0, 3; jal f; jal g; EXIT
        f: li $a0, 10 # GUILTY
        jr $ra
        g: add $v0, $a0, $a0 # HURT
        jr $ra""",
    ),
    "unset register, by way of memory": (
        "uninitialised",
        """.data; x: .word 0; .text
        main: add $t1, $t5, 1 # GUILTY
        sw $t1, x; lw $t2, x
        beqz $t2, out # HURT
        out: EXIT""",
    ),
    "unset argument of a service": (
        "uninitialised",
        """main: move $a0, $t3 # GUILTY
        li $v0, 9
        syscall # HURT
        EXIT""",
    ),
    "unset address, which faults": ("uninitialised", "main: lw $t0, 0($t1) # HURT\nEXIT"),
    "load after the pop": (
        "below-stack",
        """main: addi $sp, $sp, -4; sw $zero, 0($sp)
        addi $sp, $sp, 4 # GUILTY
        lw $a0, -4($sp) # HURT
        PRINT; EXIT""",
    ),
    "one past the array": (
        "overrun",
        """.data; a: .space 8; n: .word 2; .text
        main: la $t0, a; li $t1, 3
        more: sw $t1, 0($t0) # HURT
        addi $t0, $t0, 4; addi $t1, $t1, -1; bnez $t1, more; EXIT""",
    ),
    "input longer than its buffer": (
        "overrun",
        """.data; a: .space 8; n: .word 2; .text
        main: la $a0, a; li $a1, 40; li $v0, 8
        syscall # HURT
        EXIT""",
    ),
    "past the frame": (
        "overrun",
        """main: jal f; EXIT
        f: addi $sp, $sp, -4; sw $ra, 0($sp); jal g; lw $ra, 0($sp); addi $sp, $sp, 4; jr $ra
        g: addi $sp, $sp, -4
        sw $zero, 4($sp) # HURT
        addi $sp, $sp, 4; jr $ra""",
    ),
    "a string's contents for its address": (
        "bad-pointer",
        """.data; s: .asciiz "hello"; .text
        main: la $t0, s
        lw $t0, 0($t0) # GUILTY
        lb $a0, 0($t0) # HURT
        EXIT""",
    ),
    "a total that was never cleared": (
        "uninitialised",
        """.data; total: .word 0; .text
        main: addiu $t0, $t0, 3 # GUILTY
        sw $t0, total # HURT
        EXIT""",
    ),
    "counter never stepped": (
        "endless-loop",
        """main: li $t0, 0; li $t1, 0
        more: beq $t0, 5, out # GUILTY
        addu $t1, $t1, 3
        j more # HURT
        out: EXIT""",
    ),
}

IDIOMS = {
    "a frame dropped by a pseudo-instruction": "main: jal f; EXIT\nf: begin; push $ra; pop $ra; end; jr $ra",
    "a large block from sbrk": """main: li $a0, 0x2000000; li $v0, 9; syscall
        addu $v0, $v0, $a0; sw $a0, -4($v0); EXIT""",
    "an unset copy saved in memory": ".data; save: .word 0; .text; main: move $t1, $t0; sw $t1, save; EXIT",
    "callee keeps a temporary": """main: li $t0, 1; jal f; move $a0, $t0; PRINT; EXIT
        f: addi $sp, $sp, -4; sw $t0, 0($sp); li $t0, 2; lw $t0, 0($sp); addi $sp, $sp, 4; jr $ra""",
    "result in a temporary": "main: jal f; move $a0, $t4; PRINT; EXIT f: li $t4, 2; jr $ra",
    "cursor handed back": "main: li $a0, 1; jal f; PRINT; EXIT f: addi $a0, $a0, 1; jr $ra",
    "store before the push": """main: jal f; EXIT
        f: sw $ra, -4($sp); addi $sp, $sp, -4; lw $ra, 0($sp); addi $sp, $sp, 4; jr $ra""",
    "call used as a jump": """main: jal f; jal f; EXIT
        f: addi $sp, $sp, -4; sw $ra, 0($sp); jal on; on: lw $ra, 0($sp); addi $sp, $sp, 4; jr $ra""",
    "call made by hand": "main: la $ra, back; j f; back: EXIT f: jr $ra",
    "cleared by itself": "main: xor $a0, $t0, $t0; sub $a1, $t1, $t1; add $a0, $a0, $a1; PRINT; EXIT",
    "unset bits masked off": "main: sll $t0, $t0, 8; ori $t0, $t0, 7; andi $a0, $t0, 255; PRINT; EXIT",
    "one byte of a word": "main: addi $sp, $sp, -4; sb $zero, 1($sp); lb $a0, 1($sp); PRINT; EXIT",
    "zero read by a service": "main: li $v0, 6; syscall; mov.s $f12, $f0; li $v0, 2; syscall; EXIT",
    "fields after a label": ".data; x: .word 0; y: .word 0; .text; main: la $t0, x; sw $zero, 4($t0); EXIT",
    "long loop that ends": "main: li $t0, 30000; more: addi $t0, $t0, -1; bnez $t0, more; EXIT",
    "loop that ends by way of memory": """.data; n: .word 0; .text
        main: lw $t0, n; addi $t0, $t0, 1; sw $t0, n; slti $t0, $t0, 9000; bnez $t0, main; EXIT""",
    "loop that ends by way of a chain of copies": """main: li $t0, 0; li $t1, 0; li $t2, 0
        more: move $t2, $t1; srl $t1, $t0, 13; addiu $t0, $t0, 1; beqz $t2, more; EXIT""",
}

SLOTS = """main: li $s0, 1; jal f; li $s0, 2; move $a0, $s0; PRINT; EXIT
    f: addi $sp, $sp, -4; sw $s0, 0($sp); li $s0, 3; lw $s0, 0($sp)
    jr $ra # HURT
    addi $sp, $sp, {}"""

LC3_CALL = """.ORIG x3000
    LD R6, STACK
    AND R1, R1, #0
    JSR F
    HALT
F   ADD R1, R1, #1 ; GUILTY
    RET ; HURT
STACK .FILL xF000
    .END"""

CASES = sorted(running.CASES.glob("*/check/*"))
WORKLOADS = sorted(
    each for each in running.ROOT.glob("benchmarks/workloads/*/*") if each.suffix in (".s", ".asm")
)


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_reported_once_at_both_places(name):
    code, text = MISTAKES[name]
    assert_one_report(code, mips(text), stdin=b"a long line\n")


@pytest.mark.parametrize(
    "name", ["temporary across a call", "unset register, by way of memory", "one past the array"]
)
def test_native_code_makes_the_same_report(name):
    code, text = MISTAKES[name]
    assert_one_report(code, mips(text), engine="native")


@pytest.mark.parametrize("name", IDIOMS)
def test_an_idiom_gets_no_report(name):
    assert_no_report(mips(IDIOMS[name]), stdin=b"0\n")


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_delay_slot_belongs_to_the_code_before_the_jump(engine):
    assert_no_report(mips(SLOTS.format(4)), delay_slots=True, engine=engine)
    assert_one_report("stack-pointer", mips(SLOTS.format(8)), delay_slots=True, engine=engine)


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parts[-3]}/{path.stem}")
def test_a_case_names_its_line(path):
    finished = running.cli("run", path, "-m", path.parts[-3], "--check", "--max-steps", 100_000)
    line = re.search(r"expect: line (\d+)", path.read_text())[1]
    assert finished.status in (stepdown.Status.CHECK_FAILED, stepdown.Status.FAULT)
    assert f"{path.name}:{line}:" in finished.err.partition("\n\n")[0]


def test_on_the_lc3_only_a_declared_convention_binds():
    assert_no_report(LC3_CALL, "lc3")
    assert_one_report("saved-register", LC3_CALL, "lc3", convention={"callee_saved": ("R1",)})


def test_an_lc3_routine_may_return_past_its_arguments():
    text = ".ORIG x3000\nJSR F\n.FILL #7\nHALT\nF LDR R0, R7, #0\nADD R7, R7, #1\nRET\n.END"
    assert_no_report(text, "lc3")


def test_a_check_can_be_switched_off_or_on():
    assert_no_report(mips(MISTAKES["popped too much"][1]), checks={"stack-pointer": False})
    text = mips("main: li $t0, 1; jal f\nmove $a0, $t0 # HURT\nEXIT f: jr $ra")
    assert_no_report(text)
    assert_one_report("fragile-register", text, checks={"fragile-register": True})


def test_a_loop_that_waits_for_an_interrupt_is_not_endless():
    example = running.ROOT / "examples" / "lc3" / "interrupts.asm"
    assert_no_report(example, stdin=b"ab.", dialect="3", device_delay=3000)


def test_deep_recursion_is_no_mistake():
    text = """main: li $a0, 9000; jal f; EXIT
        f: beqz $a0, out; addi $sp, $sp, -8; sw $ra, 0($sp); sw $s0, 4($sp); move $s0, $a0
        addi $a0, $a0, -1; jal f; lw $s0, 4($sp); lw $ra, 0($sp); addi $sp, $sp, 8; out: jr $ra"""
    assert_no_report(mips(text))


def test_an_endless_loop_shows_what_set_the_condition_codes():
    text = ".ORIG x3000\nLD R1, N\nL ADD R1, R1, #-1\nLD R3, N ; GUILTY\nBRp L ; HURT\nHALT\nN .FILL 4\n.END"
    assert_one_report("endless-loop", text, "lc3")


def test_reserved_space_is_named():
    [report] = check("P START 0\n LDA SUM\n WD #1\nH J H\nSUM RESW 1\n END P\n", "sicxe")
    assert report.message == "`SUM` is used before anything has set it"


@pytest.mark.parametrize(("mistakes", "reports"), [(20, 20), (21, 20)])
def test_reports_are_limited(mistakes, reports):
    assert len(check("main: nop\n" + "lw $t0, -4($sp)\n" * mistakes + EXIT)) == reports


@pytest.mark.parametrize(("depth", "reports"), [(6999, 1), (7001, 0)])
def test_calls_are_judged_to_a_depth(depth, reports):
    text = f"""main: li $a0, {depth - 1}; jal f; EXIT
    f: addi $sp, $sp, -4; sw $ra, 0($sp); addi $a0, $a0, -1; beqz $a0, last; jal f
    last: jal g; EXIT
    g: li $s0, 1; jr $ra"""
    assert len(check(mips(text))) == reports


def test_the_report_has_the_call_stack():
    (report,) = check(mips(MISTAKES["past the frame"][1]))
    assert re.findall(r"(\w+) at test.s", report.notes[-1]) == ["g", "f", "main"]


def test_checking_goes_on_after_a_trip_into_the_past():
    built = running.build(mips(MISTAKES["unset register, by way of memory"][1]))
    checker = Checker(built)
    checked = checker.instrument(built.program)
    process = checked.start()
    checker.attach(process)
    start = process.snapshot()
    process.run(3)
    present = process.snapshot()
    process.switch_to(built.program)
    process.restore(start)
    process.run(2)
    process.switch_to(checked)
    process.restore(present)
    checker.run(process)
    assert [each.code for each in checker.reports] == ["uninitialised"]
    process.restore(present)
    checker.attach(process)  # now all that came before counts as set
    checker.run(process)
    assert checker.reports == []


@pytest.mark.parametrize("path", WORKLOADS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_workload_gets_no_report(path):
    assert_no_report(path, path.parent.name, stdin=b"5\n", max_steps=10_000)
