import pytest
from support import running
from support.lc3 import codes, program, registers, run

import stepdown
from stepdown.machines.lc3.instructions import ARCHITECTURE

ENGINES = pytest.mark.parametrize("engine", ["python", "native"])
SERVICES = (
    'GETC | OUT | IN | LEA R0, S | PUTS | LEA R0, P | PUTSP | HALT | S .STRINGZ "s" | P .FILL x7170, x72'
)
LOW_LOAD = "LDI R0, P | HALT | P .FILL x2000"


def vector(address, handler):
    return program(".FILL HANDLER", address) + program(f"HANDLER {handler}", "x1000")


def fault(result):
    assert result.stop.reason == "fault"
    return result.stop.diagnostic


@pytest.mark.parametrize(("dialect", "taken"), [(None, False), ("2", True), ("3", False)])
def test_lea_sets_the_codes_only_in_the_second_edition(dialect, taken):
    result = run("AND R1, R1, #0 | L LEA R0, L | BRp E | ADD R1, R1, #1 | E HALT", dialect=dialect)
    assert registers(result)[1] == (not taken)


@ENGINES
@pytest.mark.parametrize(("dialect", "r7", "r1"), [(None, 0, 0), ("3", 0, 0), ("2", 0x3001, 1)])
def test_what_a_trap_leaves(dialect, r7, r1, engine):
    text = "GETC | BRz K | ADD R1, R1, #1 | K ADD R2, R7, #0 | HALT"
    result = run(text, stdin="a", dialect=dialect, engine=engine)
    assert registers(result)[:3] == [97, r1, r7]


@pytest.mark.parametrize("boot", [False, True])
@pytest.mark.parametrize("dialect", [None, "2", "3"])
def test_built_in_and_booted_services_agree(dialect, boot):
    result = run(SERVICES, stdin="ab", dialect=dialect, boot=boot, device_delay=9)
    assert (result.stdout, result.status) == (b"a\nInput a character> b\nspqr", 0)
    assert registers(result)[1:6] == [0] * 5
    assert not result.process.host.warnings


def test_a_built_in_trap_is_one_instruction():
    assert run(SERVICES, stdin="ab").steps == 8


@ENGINES
def test_a_vector_replaced_in_a_hot_loop_takes_effect(engine):
    text = """LD R0, C | LD R1, N | L OUT | ADD R1, R1, #-1 | BRp L | ADD R2, R2, #0 | BRp E
        LEA R2, MINE | STI R2, V | LD R1, N | BR L | E HALT
        MINE ADD R3, R3, #1 | RET | C .FILL 'x' | N .FILL 500 | V .FILL x21"""
    result = run(text, engine=engine)
    assert (result.stdout, registers(result)[3]) == (b"x" * 500, 500)


def test_a_routine_that_is_rewritten_is_looked_at_again():
    text = "TRAP x30 | LD R0, NEW | STI R0, AT | AND R7, R7, #0 | TRAP x30 | HALT | NEW RTI | AT .FILL x1000"
    result = run(text, vector("x30", "RET"))
    assert (result.stop.reason, registers(result)[7]) == ("exited", 0)


@pytest.mark.parametrize(
    ("text", "code", "advice"),
    [
        ("RTI", "privilege-violation", "RET"),
        (".FILL xD008", "illegal-instruction", "data"),
        (".FILL x903E", "illegal-instruction", "data"),  # NOT with a clear bit
        (".FILL xC001", "illegal-instruction", "data"),
        ("TRAP x30", "unassigned-trap", "x0030"),
        ("TRAP 25", "unassigned-trap", "TRAP x25"),
        ("ADD R0, R0, #1", "no-code", "HALT"),
        ("RET", "no-code", "R7"),
        ("LD R0, X | ST R0, L | L NOP | X .FILL xD008", "illegal-instruction", "overwritten"),
    ],
)
def test_faults_are_located_and_explained(text, code, advice):
    found = fault(run(text))
    assert (found.code, found.span.source.name) == (code, "test.asm")
    assert advice in found.help


def test_endless_recursion_is_named():
    text = "LD R6, S | F ADD R6, R6, #-1 | STR R7, R6, #0 | JSR F | S .FILL x3400"
    assert "recursion" in run(text).stop.diagnostic.help


def test_zeros_between_blocks_are_run_through():
    assert run("ADD R0, R0, #1", program("HALT", "x3020")).steps == 0x21


@pytest.mark.parametrize(("dialect", "warnings"), [(None, ["edition-dependent"]), ("2", [])])
def test_user_access_to_system_space_warns_once_and_then_is_ordinary(dialect, warnings):
    result = run("STI R0, P | STI R0, P | LDI R0, Q | HALT | P .FILL x2000 | Q .FILL xFE04", dialect=dialect)
    assert codes(result.process.host.warnings) == warnings
    assert not result.process.memory.region_at(0x2000).is_device


@ENGINES
@pytest.mark.parametrize(
    "text", [LOW_LOAD, "STR R0, R0, #-1", "LD R0, #-2", "LD R0, P | JMP R0 | P .FILL x21"]
)
def test_third_edition_access_violations(text, engine):
    assert fault(run(text, dialect="3", engine=engine)).code == "access-violation"


@pytest.mark.parametrize(("text", "address"), [("RTI", "x100"), (".FILL xD000", "x101"), (LOW_LOAD, "x102")])
def test_a_handler_gets_the_faulting_address_and_the_psr(text, address):
    result = run(text, vector(address, "LDR R1, R6, #0 | LDR R2, R6, #1 | HALT"), dialect="3")
    assert registers(result)[1:3] == [0x3000, 0x8002]
    assert registers(result)[6] == 0x2FFE


@pytest.mark.parametrize(
    ("text", "said"), [("RTI", b"Privilege"), (LOW_LOAD, b"Access"), ("TRAP x77", b"Undefined trap")]
)
def test_the_operating_system_reports_and_fails(text, said):
    result = run(text, dialect="3", boot=True)
    assert (said in result.stdout, result.status) == (True, 1)


def test_booting_starts_in_source_that_can_be_read():
    process = running.build(program("HALT"), "lc3", boot=True).program.start()
    assert process.pc == 0x200
    assert process.images[-1].placement_at(0x200).span.text == "LD R6, OS_STACK"


def test_a_program_can_bring_its_own_operating_system():
    assert registers(run("HALT", program("ADD R5, R5, #7 | HALT", "x200"), boot=True))[5] == 7


def test_clearing_the_clock_halts_and_warns_of_a_stack_there():
    result = run("ADD R6, R6, #-2 | STR R0, R6, #0")
    assert result.stop.reason == "exited"
    assert "stack-on-device" in codes(result.process.host.warnings)


def test_exit_status():
    assert run("HALT | __exit_status .FILL 42").status == 42


def test_psr_as_tools_and_programs_see_it():
    result = run("ADD R0, R0, #-1 | LDI R1, P | HALT | P .FILL xFFFC", dialect="2")
    psr, cc = ARCHITECTURE.views
    assert registers(result)[1] == 0x8004
    psr.write(result.process.registers, 0x0401)
    assert (psr.read(result.process.registers), cc.read(result.process.registers)) == (0x0401, 1)


# Devices

ENABLE = "LD R0, E | STI R0, K | {} | E .FILL x4000 | K .FILL xFE00"
COUNT_KEYS = vector("x180", "LDI R2, D | ADD R3, R3, #1 | LDI R4, P | RTI | D .FILL xFE02 | P .FILL xFFFC")


@pytest.mark.parametrize(
    "text",
    [
        "GETC",
        "IN",
        "L LDI R0, K | BRzp L | K .FILL xFE00",
        ENABLE.format("L BR L"),
    ],
)
def test_waiting_for_input_that_has_ended_stops(text):
    assert run(text, COUNT_KEYS).stop.reason == "input-ended"


def test_a_glance_at_the_keyboard_does_not_stop():
    assert run("LDI R0, K | HALT | K .FILL xFE00").stop.reason == "exited"


def test_kbsr_consumes_nothing_and_shares_its_stream_with_getc():
    result = run(
        "LDI R1, K | LDI R1, K | LDI R2, D | GETC | HALT | K .FILL xFE00 | D .FILL xFE02", stdin="ab"
    )
    assert registers(result)[:3] == [98, 0x8000, 97]


@ENGINES
def test_each_key_interrupts_at_priority_four(engine):
    text = ENABLE.format("L ADD R5, R5, #1 | ADD R0, R3, #-3 | BRn L | HALT")
    result = run(text, COUNT_KEYS, stdin="abc", engine=engine, device_delay=300)
    assert registers(result)[2:5] == [99, 3, 0x0401]
    assert 295 <= registers(result)[5] <= 302  # three instructions a turn, for about 900


def test_a_key_that_the_handler_leaves_interrupts_only_once():
    result = run(ENABLE.format("NOP | NOP | HALT"), vector("x180", "ADD R3, R3, #1 | RTI"), stdin="ab")
    assert registers(result)[3] == 1


def test_a_high_priority_masks_the_keyboard():
    text = "LD R0, HIGH | STI R0, PSR | " + ENABLE.format("NOP | HALT | HIGH .FILL x8402 | PSR .FILL xFFFC")
    assert registers(run(text, COUNT_KEYS, stdin="a"))[3] == 0


@pytest.mark.parametrize(("delay", "shown", "warned"), [(0, b"xx", []), (5, b"x", ["device-busy"])])
def test_a_write_to_a_busy_display_is_lost(delay, shown, warned):
    text = "LD R0, C | STI R0, D | STI R0, D | HALT | C .FILL 'x' | D .FILL xFE06"
    result = run(text, device_delay=delay, dialect="2")
    assert (result.stdout, codes(result.process.host.warnings)) == (shown, warned)


def test_a_restored_snapshot_replays_interrupts():
    text = ENABLE.format("L ADD R5, R5, #1 | BR L")
    built = running.build([program(text), COUNT_KEYS], "lc3", device_delay=50)
    process = built.program.start(stepdown.Host(b"abcdef"))
    process.run(70)
    snapshot = process.snapshot()
    process.run(200)
    first = (process.pc, list(process.registers))
    process.restore(snapshot)
    process.run(200)
    assert (process.pc, process.registers) == first


def test_video():
    text = "LD R0, RED | STI R0, P | HALT | RED .FILL x7C00 | P .FILL xC081"
    process = run(text, options={"video": True}).process
    picture = process.system.screens(process)["video"]
    assert (picture.width, picture.height) == (128, 124)
    assert picture.pixels[3 * 128 : 3 * 130] == b"\0\0\0\xff\0\0"


def test_timer_ticks_on_a_virtual_clock():
    text = "LD R0, MS | STI R0, I | L LDI R0, T | BRzp L | HALT | MS .FILL 40 | I .FILL xFE0A | T .FILL xFE08"
    assert run(text, options={"timer": True}).process.host.now() == pytest.approx(0.04, abs=0.002)


def test_pennsim_protects_by_mask_and_multiplies():
    system = program(
        "LD R0, M | STI R0, R | LD R7, U | JMPT R7 | M .FILL 8 | R .FILL xFE12 | U .FILL x3000", "x200"
    )
    text = "ADD R1, R1, #7 | MUL R2, R1, #-3 | SUB R3, R1, R2 | LDI R0, P | P .FILL x4000"
    result = run(text, system, boot=True, options={"pennsim": True})
    assert (fault(result).code, registers(result)[2:4]) == ("access-violation", [0xFFEB, 28])
