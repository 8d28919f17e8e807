"""Folding and lowering must not change a value. Small words let the tests try most of them."""

import itertools
import random

import pytest

from stepdown.compiler import folding
from stepdown.compiler.backend.lower import Lowering
from stepdown.compiler.builder import Builder
from stepdown.compiler.ir import COMPARISONS, SHIFTS, Constant, Function, Op, Signature, Type, integer
from stepdown.compiler.model import Scalar
from stepdown.compiler.patterns import parse
from stepdown.machines.mips.codegen import MipsTarget

BYTE = Type(8)
TINY = MipsTarget.model._replace(word_bits=8, int=Scalar(8, 1), pointer=Scalar(8, 1), float=None, double=None)
EDGES = [0, 1, 2, 3, 7, 127, 128, 129, 254, 255]

# C's meanings, on unsigned (a, b) and signed (s, t) operands.
MEANINGS = {
    "add": "a + b", "sub": "a - b", "mul": "a * b", "neg": "-a", "not": "~a", "copy": "a",
    "and": "a & b", "or": "a | b", "xor": "a ^ b", "shl": "a << b", "shr": "a >> b", "sar": "s >> b",
    "udiv": "a // b", "urem": "a % b", "sdiv": "int(s / t)", "srem": "s - int(s / t) * t",
    "eq": "a == b", "ne": "a != b", "ult": "a < b", "ule": "a <= b", "slt": "s < t", "sle": "s <= t",
    "umul_high": "a * b >> 8", "smul_high": "s * t >> 8",
}  # fmt: skip
FUNCTIONS = {Op(name): eval(f"lambda a, s, b=0, t=0: {text}") for name, text in MEANINGS.items()}


def apply(op, type, operands):
    if op is Op.JOIN:
        return Constant(sum(each.value << 8 * index for index, each in enumerate(operands)), type)
    return integer(FUNCTIONS[op](*(view for each in operands for view in (each.unsigned, each.signed))), type)


def execute(builder, result, inputs):
    values = dict(inputs)
    for each in builder.instructions:
        values[each.result] = apply(
            each.op, each.result.type, [values.get(old, old) for old in each.operands]
        )
    return values.get(result, result)


def new_function():
    return Function("f", Signature(None, ()), True, None)


class TinyTarget(MipsTarget):
    model = TINY

    def __init__(self, lacking=()):
        self.lacking = lacking

    def has(self, op, type, *operands):
        return op not in self.lacking


SAME_WIDTH = [row[0] for row in folding._RULES if not any(name in row[0] for name in ("ext(", "trunc("))]


@pytest.mark.parametrize("text", dict.fromkeys(SAME_WIDTH))
def test_an_identity_holds(text):
    def write(pattern, names, make):
        if pattern.op is None:
            return names.get(pattern.name) or integer(int(pattern.name), BYTE)
        return make(pattern.op, BYTE, [write(each, names, make) for each in pattern.children])

    generator = random.Random(text)
    constants = range(1, 8) if any(op in text for op in SHIFTS) else EDGES[1:]
    for mask in [255, 127, 15, 1] * 4:
        builder = Builder(new_function(), TINY)
        x, y = (builder.function.new_temp(BYTE) for _ in range(2))
        fixed = {name: Constant(generator.choice(constants), BYTE) for name in "cd"}
        names = {"x": builder.compute(Op.AND, x, mask), "y": y, **fixed}
        result = write(
            parse(text), names, lambda op, type, operands, code=builder: code.emit(op, type, *operands)
        )
        for a, b in zip(EDGES, generator.sample(EDGES, len(EDGES)), strict=True):
            given = {"x": Constant(a & mask, BYTE), "y": Constant(b, BYTE), **fixed}
            assert execute(builder, result, {x: Constant(a, BYTE), y: given["y"]}) == write(
                parse(text), given, apply
            )


@pytest.mark.parametrize(
    ("op", "lacking"),
    [(Op.SDIV, ()), (Op.UDIV, ()), (Op.SREM, ()), (Op.UREM, ()), (Op.MUL, (Op.MUL,))],
)
def test_every_constant_multiplier_and_divisor(op, lacking):
    for number in range(1, 256):
        code = Lowering(new_function(), TinyTarget(lacking), is_optimising=True)
        x, constant = code.function.new_temp(BYTE), Constant(number, BYTE)
        result = code.compute(op, x, constant)
        assert all(each.op is not op for each in code.instructions)
        near_multiples = [k * number + off for k in (1, 127 // number, 255 // number, -1) for off in (-1, 0)]
        for value in [] if code.helpers else [integer(each, BYTE) for each in EDGES + near_multiples]:
            assert execute(code, result, {x: value}) == apply(op, BYTE, [value, constant]), (number, value)


@pytest.mark.parametrize(
    "op",
    [
        *map(
            Op,
            [
                "add",
                "sub",
                "mul",
                "neg",
                "not",
                "and",
                "or",
                "xor",
                "eq",
                "ne",
                "slt",
                "sle",
                "ult",
                "ule",
                "shl",
                "shr",
                "sar",
            ],
        )
    ],
)
def test_two_words_without_xor_or_unsigned_comparisons(op):
    pair, generator = Type(16), random.Random(op)
    for count in range(16) if op in SHIFTS else [None]:
        code = Lowering(new_function(), TinyTarget([Op.XOR, Op.ULT, Op.ULE]), is_optimising=False)
        words = [code.function.new_temp(BYTE) for _ in range(4)]
        second = code.join(pair, words[2:]) if count is None else Constant(count, BYTE)
        operands = [code.join(pair, words[:2]), second][: 1 if op in (Op.NEG, Op.NOT) else 2]
        result = code.compute(op, *operands)
        for values in generator.sample(
            list(itertools.product([0, 1, 127, 128, 255], repeat=4)), 40 if count else 200
        ):
            inputs = {word: Constant(value, BYTE) for word, value in zip(words, values, strict=True)}
            expected = apply(
                op, BYTE if op in COMPARISONS else pair, [execute(code, each, inputs) for each in operands]
            )
            assert execute(code, result, inputs) == expected, values
