"""What instructions do. Expected values are worked by hand from the book's appendix A."""

import random
from fractions import Fraction

import pytest
from support import sic

from stepdown import machines
from stepdown.machines.sic import floats

ENGINES = ["python", "native"]

RESULTS = [
    ("LDA =X'123456' / LDCH #255", "A", 0x1234FF),
    ("LDA =8388607 / ADD #1", "A", 0x800000),
    ("LDA =-7 / DIV #2", "A", 0xFFFFFD),
    ("LDA =X'800000' / DIV =-1", "A", 0x800000),
    ("LDA =X'100001' / MUL #16", "A", 0x000010),
    ("LDA =X'800001' / SHIFTL A,1", "A", 0x000003),
    ("LDA =X'800000' / SHIFTR A,16", "A", 0xFFFF80),
    ("LDS #3 / LDT #10 / SUBR S,T", "T", 7),
    ("LDS #3 / LDT #10 / DIVR S,T", "T", 3),
    ("LDX =-3 / LDA 9,X / J *+6 / WORD 0", "A", 0x3F2003),  # a negative index reaches the J at 6
    ("LDB #1000 / LDA #(B)+24", "A", 1024),
    ("LDB #1000 / LDA #2000 / STA (B)+0 / STA 2000 / ADD @(B)+0", "A", 4000),
    ("RMO PC,A", "A", 2),
    ("LDA #1 / COMP #2 / RMO SW,A", "A", 0x810000),  # supervisor mode, `<`
    ("LDA #3 / COMP #2 / STSW 900 / LDA 900", "A", 0x820000),
    ("LDA =X'010000' / RMO A,SW / JLT *+5 / CLEAR A", "A", 0x010000),
    ("LDA #7 / RMO A,PC / CLEAR A", "A", 7),
    ("LDA =-5 / FLOAT / DIVF #2 / FIX", "A", 0xFFFFFE),
    ("LDA #3 / FLOAT / DIVF #2", "F", 0x401C00000000),
    ("LDF =X'403100000000' / NORM", "F", 0x400800000000),  # 1/16 * 2^3 is 1/2 * 2^0
    ("LDF #5 / SUBF #5", "F", 0),
]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("program", "name", "value"), RESULTS)
def test_result(program, name, value, engine):
    result = sic.run(f"{program} / RSUB", engine=engine)
    assert (result.stop.reason, sic.register(result, name)) == ("exited", value)


@pytest.mark.parametrize(
    ("program", "name", "value"),
    [
        ("LDA #3 / FLOAT / DIVF #2", "F", 0x3FF800000000),
        ("LDA #1 / COMP #2 / STSW 900 / LDA 900", "A", 0x40),
        ("LDA #3 / COMP #2 / STSW 900 / LDA 900", "A", 0x80),
        ("LDF #1 / DIVF #3 / MULF #3 / FIX", "A", 1),  # F is a whole double
        ("LDF #1 / DIVF #3 / STF 900 / LDF 900 / MULF #3 / FIX", "A", 0),  # until it is stored
    ],
)
def test_sictools_has_its_own_floats_and_status_word(program, name, value):
    assert sic.register(sic.run(f"{program} / RSUB", dialect="sictools"), name) == value


def test_book_floats_are_the_nearest_36_bit_fraction():
    chance = random.Random(1)
    for _ in range(300):
        number = chance.uniform(-1, 1) * 2.0 ** chance.randint(-900, 900)
        bits = floats.encode(number, book=True)
        fraction, exponent = bits & (1 << 36) - 1, bits >> 36 & 0x7FF
        last_place = Fraction(2) ** (exponent - 1024 - 36)
        value = (-1) ** (bits >> 47) * fraction * last_place
        assert fraction >> 35 == 1
        assert abs(value - Fraction(number)) <= last_place / 2
        assert floats.decode(bits, book=True) == value


def test_indexed_indirect_is_an_option():
    program = "LDX #3 / LDA @P,X / RSUB / P: WORD V / V: WORD 1,2"
    assert sic.register(sic.run(program, options={"indexed-indirect": True}), "A") == 2


def test_tools_see_and_set_the_status_word():
    process = sic.run("LDA #1 / COMP #2 / RSUB").process
    status, condition = process.architecture.views
    assert condition.names[condition.read(process.registers)] == "<"
    condition.write(process.registers, 2)
    assert status.read(process.registers) == 0x820000


@pytest.mark.parametrize(
    ("trait", "bits"), [("book-floats", 0x401C00000000), ("ieee-floats", 0x3FF800000000)]
)
def test_tools_see_and_set_floats(trait, bits):
    machine, traits = machines.get("sicxe"), frozenset([trait])
    assert (machine.float_bits(1.5, 48, traits), machine.float_value(bits, 48, traits)) == (bits, 1.5)


FAULTS = [
    ("LDA #1 / DIV #0", "division-by-zero", 2),
    ("CLEAR S / DIVR S,A", "division-by-zero", 2),
    ("LDF #1 / DIVF #0", "division-by-zero", 2),
    ("LDF =F'1e300' / MULF =F'1e300'", "float-overflow", 2),
    ("+LDX #1048575 / LDA 9,X", "bad-address", 2),
    ("CLEAR A / BYTE X'FF0000'", "illegal-instruction", 2),
    ("CLEAR A / BYTE X'036000'", "illegal-instruction", 2),  # b with p
    ("CLEAR A / BYTE X'018000'", "illegal-instruction", 2),  # x with #
    ("CLEAR A / SVC 3", "no-handler", 2),
    ("CLEAR A / RD #241", "device-file", 2),
    ("LDA #1 / ADD #1 / WORD 5", "ran-off-the-end", 2),
    ("LDA #1 / RESB 500000 / RSUB", "ran-off-the-end", 2),
    ("J 3000", "ran-off-the-end", 1),
]


@pytest.mark.parametrize(("program", "code", "line"), FAULTS)
def test_a_fault_names_its_line(program, code, line):
    diagnostic = sic.run(program).stop.diagnostic
    assert (diagnostic.code, diagnostic.span.line) == (code, line)


def test_plain_sic_has_neither_the_instructions_nor_the_memory_of_xe():
    assert sic.run("BYTE X'B400' / RSUB", "sic").stop.diagnostic.code == "illegal-instruction"
    assert sic.run("LDX =32767 / LDA 9,X", "sic").stop.diagnostic.code == "bad-address"


@pytest.mark.parametrize(
    ("program", "steps", "status"),
    [
        ("RSUB", 1, 0),
        ("H: J H", 1, 0),
        ("COMP #0 / H: JEQ H", 2, 0),
        ("STL R / J @R / R: RESW 1", 2, 0),
        ("LDA #42 / SVC 15", 2, 42),
    ],
)
def test_ways_to_end(program, steps, status):
    result = sic.run(program)
    assert (result.stop.reason, result.steps, result.status) == ("exited", steps, status)


def test_a_lost_return_address_is_explained():
    result = sic.run("JSUB S / RSUB / S: RSUB")
    assert [(each.code, each.span.line) for each in result.process.host.warnings] == [
        ("lost-return-address", 2)
    ]


def test_starting_in_reserved_space_is_a_warning():
    result = sic.run("RESW 5 / RSUB")
    assert (result.steps, [each.code for each in result.process.host.warnings]) == (6, ["running-into-data"])


def test_address_zero_can_be_loaded_from():
    assert sic.register(sic.run("V: WORD 7 / GO: LDA V / RSUB / END GO", "sic"), "A") == 7
