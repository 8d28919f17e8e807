"""FCSR's rounding mode. `test_against_gnu_and_qemu` tries every instruction in every mode."""

import random

import pytest
from support.running import build

from stepdown.isa.values import Floats, constant
from stepdown.machines.mips.instructions.residuals import Corrected
from stepdown.machines.mips.instructions.rounding import Directed
from stepdown.machines.mips.registers import FLOATS

ZERO, UP, DOWN = 1, 2, 3
ONE, THREE, LARGEST, SMALLEST, HALF, MINUS = 0x3F80_0000, 0x4040_0000, 0x7F7F_FFFF, 1, 0x3F00_0000, 1 << 31

# Worked by hand. A third is 0x3EAAAAAA and two thirds of a last place.
RESULTS = [
    ("div", ONE, THREE, ZERO, 0x3EAA_AAAA),
    ("div", ONE, THREE, UP, 0x3EAA_AAAB),
    ("div", ONE | MINUS, THREE, UP, 0xBEAA_AAAA),
    ("div", ONE | MINUS, THREE, DOWN, 0xBEAA_AAAB),
    ("div", ONE, 0, DOWN, 0x7F80_0000),  # exactly infinite
    ("add", LARGEST, LARGEST, ZERO, LARGEST),
    ("add", LARGEST, SMALLEST, UP, 0x7F80_0000),
    ("sub", ONE, ONE, DOWN, MINUS),
    ("sub", ONE, ONE, UP, 0),
    ("add", 0, 0, DOWN, 0),
    ("mul", SMALLEST, HALF, UP, SMALLEST),
    ("mul", SMALLEST | MINUS, HALF, UP, MINUS),
]


def started(name, a, b, mode, dialect="gnu", engine="auto"):
    """The operation is hot before the mode changes."""
    text = f"""
    main: li $8, {a}
        mtc1 $8, $f2
        li $8, {b}
        mtc1 $8, $f4
        li $9, 20
    again: {name}.s $f0, $f2, $f4
        addiu $9, $9, -1
        bgtz $9, again
        li $8, {mode}
        ctc1 $8, $31
        beqz $9, again
        li $v0, 10
        syscall"""
    return build(text, "mips", dialect=dialect).program.start(engine=engine)


def result(process):
    assert process.run(1000).reason == "exited"
    return process[FLOATS[0]]


@pytest.mark.parametrize(("name", "a", "b", "mode", "expected"), RESULTS)
def test_hardware_rounds_as_it_is_told(name, a, b, mode, expected):
    assert result(started(name, a, b, mode)) == expected


def test_mars_rounds_to_nearest():
    assert result(started("div", ONE, THREE, ZERO, "mars")) == 0x3EAA_AAAB


def test_native_code_and_snapshots_follow_the_mode():
    process = started("div", ONE, THREE, ZERO, engine="native")
    first = process.snapshot()
    assert result(process) == 0x3EAA_AAAA
    process.restore(first)
    process.run(30)
    assert process[FLOATS[0]] == 0x3EAA_AAAB
    assert result(process) == 0x3EAA_AAAA


TRIALS = 400


def _awkward(chance, width):
    """Few bits or many, near one another, and at the ends of the range."""
    fraction_bits = 23 if width == 32 else 52
    top = (1 << width - 1 - fraction_bits) - 1
    near_one = top // 2 + chance.randrange(-3, 4)
    exponent = chance.choice([near_one] * 4 + [0, 1, top - 1, top, chance.randrange(top)])
    full = (1 << fraction_bits) - 1
    fraction = chance.choice([0, 1, full, chance.getrandbits(4) << fraction_bits - 4, chance.randrange(full)])
    return constant(chance.getrandbits(1) << width - 1 | exponent << fraction_bits | fraction, width)


@pytest.mark.parametrize("width", [32, 64])
@pytest.mark.parametrize("name", ["add", "sub", "mul", "div", "sqrt", "convert", "from_integer"])
def test_the_fast_way_agrees_with_exact_fractions_wherever_it_claims_to(name, width):
    chance, nearest, claimed = random.Random(f"{name}{width}"), Floats(width, (1 << width - 1) - 1), 0
    for _ in range(TRIALS):
        operands = [_awkward(chance, 96 - width if name == "convert" else width) for _ in range(2)]
        if name == "from_integer":
            operands[0] = constant(chance.getrandbits(32), 32)
        operands, mode = operands[: 1 + (name in ("add", "sub", "mul", "div"))], chance.randrange(1, 4)
        fast = Corrected(nearest, constant(mode, 32))
        found = getattr(fast, name)(*operands)
        if fast.is_usual.number:
            assert found.number == getattr(Directed(nearest, mode), name)(*operands).number, (operands, mode)
            claimed += 1
    assert claimed > TRIALS // 8
