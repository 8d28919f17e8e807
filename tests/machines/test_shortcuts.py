"""Hot devices, traps and services leave the state that the stepper does, and seldom need Python."""

import pytest
from support.lc3 import program
from support.random_code import BLOCKS, OPTIMISED, QUICK, STEPPER
from support.running import build

import stepdown
from stepdown.engine import native
from stepdown.engine.native import open_tier
from stepdown.engine.tiering import NEVER

TURNS = 400
KEYS = bytes(97 + n % 26 for n in range(TURNS))
PORTS = "KBSR .FILL xFE00|KBDR .FILL xFE02|DSR .FILL xFE04|DDR .FILL xFE06"


def lc3(body, data="", *more, **settings):
    loop = f"LD R5, COUNT|LD R4, KBSR|TURN {body}|ADD R5, R5, #-1|BRp TURN|HALT|COUNT .FILL {TURNS}"
    return [program(f"{loop}|{PORTS}|{data}"), *more], "lc3", settings


def mips(body, first="", **settings):
    loop = f"main: li $s0, {TURNS}|lui $s1, 0xffff|{first}|turn: {body}|addiu $s0, $s0, -1|bnez $s0, turn|nop"
    return f"{loop}|li $v0, 10|syscall".replace("|", "\n"), "mips", settings


def own_trap(routine, **settings):
    return lc3("TRAP x26", "", program(".FILL x1000", "x0026"), program(routine, "x1000"), **settings)


def draw(service, bound=0):
    body = f"li $a0, 0|li $a1, {bound}|li $v0, {service}|syscall|addu $s2, $s2, $a0|add.d $f2, $f2, $f0"
    return mips(body, "li $a1, 7|li $a0, 0|li $v0, 40|syscall")


def write(descriptor, size=3, service=4004):
    return f"li $a0, {descriptor}|la $a1, text|sb $s0, ($a1)|li $a2, {size}|li $v0, {service}|syscall|"


TEXT = '.data|text: .ascii "a\\0c"|.text'
BRK = "li $v0, 4045|syscall|"
HEAP = f"li $a0, 0|{BRK}addiu $s3, $v0, 4000|move $a0, $s3|{BRK}"
LC3_ECHO = "LDI R1, KBSR|BRzp TURN|LDI R0, KBDR|WAIT LDI R1, DSR|BRzp WAIT|STI R0, DDR"
MIPS_ECHO = (
    "lw $t0, 0($s1)|beqz $t0, turn|lbu $t1, 4($s1)|wait: lw $t0, 8($s1)|beqz $t0, wait|sw $t1, 12($s1)"
)

FAST = {
    "lc3 polling": lc3(LC3_ECHO),
    "lc3 polling through a base": lc3("LDR R1, R4, #0|LDR R0, R4, #2|STR R0, R4, #6", dialect="2"),
    "lc3 booted": lc3("GETC|OUT", boot=True),
    "lc3 booted second edition": lc3("GETC|OUT", boot=True, dialect="2"),
    "lc3 booted third edition": lc3("ADD R0, R5, #-9|OUT", boot=True, dialect="3"),
    "lc3 routine with RET": own_trap("ADD R0, R0, #3|RET"),
    "lc3 routine with RTI": own_trap("LDR R1, R6, #1|ADD R0, R0, R1|RTI"),
    "pennsim routine": own_trap("ADD R0, R0, #3|RTT", options={"pennsim": True}),
    "mips polling": mips(MIPS_ECHO),
    "mips polling, big-endian": mips(MIPS_ECHO, options={"byte-order": "big"}),
    "mips store in a delay slot": mips("b next|sb $s1, 12($s1)|next:", delay_slots=True),
    "sbrk": mips("move $a0, $s0|li $v0, 9|syscall|sw $s0, ($v0)"),
    "write": mips(write(1), TEXT),
    "write as MARS does": mips(write(1, service=15), TEXT),
    "print unsigned": mips("negu $a0, $s0|li $v0, 36|syscall"),
    "write nothing": mips(write(1, 0), TEXT),
    "write to standard error": mips(write(2), TEXT),
    "the heap shrinks": mips(f"sw $s0, -4($s3)|addiu $s3, $s3, -8|move $a0, $s3|{BRK}", HEAP),
    "a call that only succeeds": mips("li $v0, 4195|syscall"),
    "random int": draw(41),
    "random below": draw(42, 100),
    "random below a power of two": draw(42, 64),
    "random float": draw(43),
    "random double": draw(44),
}
CHANGING = {
    "lc3 slow devices": lc3(LC3_ECHO, device_delay=3),
    "lc3 input ends": lc3(f"{LC3_ECHO}|GETC"),
    "lc3 pointer moves": lc3("STR R5, R4, #6|ADD R1, R5, #-15|BRp ON|LEA R4, ROOM|ON", "ROOM .BLKW 8"),
    "lc3 interrupts come on": lc3(
        "LDI R1, KBSR|ADD R2, R2, R1|ADD R1, R5, #-15|BRp ON|LD R1, IE|STI R1, KBSR|ON", "IE .FILL x4000"
    ),
    "lc3 routine changes its kind": lc3(
        "TRAP x26|ADD R1, R5, #-15|BRp ON|LD R1, NEW|ST R1, OWN|ON",
        "NEW RTI|OWN RET",
        program(".FILL x3010", "x0026"),
    ),
    "mips slow devices": mips(MIPS_ECHO, device_delay=3),
    "mips display commands": mips("andi $t0, $s0, 63|sw $t0, 12($s1)|lw $t1, 12($s1)"),
    "mips input ends": mips("lw $t1, 4($s1)|lw $t1, 4($s1)|addu $s2, $s2, $t1"),
    "both streams": mips(write(2) + write(1) + write(2, 2), TEXT),
    "a write fails": mips("andi $a0, $s0, 7|la $a1, text|li $a2, 3|li $v0, 4004|syscall", TEXT),
    "the heap regrows": mips(
        f"andi $t0, $s0, 28|addu $a0, $s3, $t0|{BRK}lw $t1, -4($v0)|addu $s2, $s2, $t1|sw $s0, -4($v0)", HEAP
    ),
    "the heap fills": mips("li $a0, 0x400000|li $v0, 9|syscall"),
    "one syscall, two services": mips("li $a0, 65|andi $v0, $s0, 2|addiu $v0, $v0, 9|syscall"),
    "draws are refused": draw(42, 0x6000_0000),
    "two streams": mips("andi $a0, $s0, 16|li $v0, 41|syscall|addu $s2, $s2, $a0"),
}


def history(case, policy, typed=KEYS):
    """The state after each of a series of budgets, and how often Python was called on."""
    text, machine, settings = case
    printed = bytearray()
    host = stepdown.Host(typed, printed.extend, lambda data: printed.extend(data.upper()), seed=1)
    process, states = build(text, machine, **settings).program.start(host, engine=policy), []
    while not states or states[-1][0] == "budget":
        stop = process.run(997)
        stack = process.memory.peek(0x2FF0, 16)
        states.append((stop.reason, process.steps, process.pc, list(process.registers), stack, host.mark()))
    warnings = [each.code for each in host.warnings]
    return (states, printed, warnings), NEVER - process.system_entries_left


@pytest.mark.parametrize("name", FAST | CHANGING)
def test_a_shortcut_changes_only_the_speed(name):
    case = (FAST | CHANGING)[name]
    expected, slow_calls = history(case, STEPPER)
    assert slow_calls > TURNS // 3
    for policy in (BLOCKS, OPTIMISED):
        found, calls = history(case, policy._replace(shortcut_trips=4))
        assert found == expected
        is_native_only = name.startswith("write") and policy is BLOCKS
        assert name in CHANGING or is_native_only or calls < slow_calls // 3


@pytest.mark.parametrize("name", ["write", "sbrk", "mips polling", "lc3 routine with RTI"])
@pytest.mark.parametrize("policy", [QUICK._replace(shortcut_trips=8), OPTIMISED._replace(shortcut_trips=64)])
def test_a_late_shortcut_reaches_native_code_and_leaves_the_rest_of_it(name, policy, monkeypatch):
    case, opened = (FAST | CHANGING)[name], []
    monkeypatch.setattr(
        native, "open_tier", lambda process: opened.append(process.steps) or open_tier(process)
    )
    (expected, slow_calls), (found, calls) = history(case, STEPPER), history(case, policy)
    assert (found, len(opened)) == (expected, 1)
    assert calls < slow_calls // 2


PLAIN_LINES = ["0", "7\r", "-0", "-45", "007", "2147483647\r", "-2147483648", "-2147483648\r"]
ODD_LINES = [
    "",
    "-",
    "--1",
    "1-2",
    "+3",
    " 4",
    "5 ",
    "6\r7",
    "x",
    "2147483648",
    "-2147483649",
    "1" * 12,
    "0" * 30,
]


@pytest.mark.parametrize("lines", [PLAIN_LINES, PLAIN_LINES + ODD_LINES])
def test_numbers_are_read_alike_by_the_shortcut(lines):
    case = mips("li $v0, 5|syscall|move $a0, $v0|li $v0, 1|syscall|li $a0, 32|li $v0, 11|syscall")
    typed = "\n".join((lines * TURNS)[:TURNS]).encode()
    expected, slow_calls = history(case, STEPPER, typed)
    assert expected[1].startswith(b"0 7 0 -45 7 2147483647 -2147483648 -2147483648 ")
    for policy in (BLOCKS, OPTIMISED):
        found, calls = history(case, policy._replace(shortcut_trips=4), typed)
        assert found == expected
        assert lines != PLAIN_LINES or calls < slow_calls // 5


def test_a_booted_program_echoes_its_input():
    (_, printed, _), _ = history(FAST["lc3 booted"], BLOCKS._replace(shortcut_trips=4))
    assert printed == KEYS
