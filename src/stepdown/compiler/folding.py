"""Algebraic identities, as a table of pattern, replacement and, for some, a condition.

In a pattern `x` and `y` match anything, and `c` and `d` constants. A constant operand of a
commutative operation is always the second. Each replacement is simpler than its pattern, so
folding ends.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from stepdown.compiler.ir import COMPARISONS, OPPOSITE, Constant, Instruction, Op, Operand, Type
from stepdown.compiler.patterns import Pattern, parse
from stepdown.tuples import NamedTuple

Definitions = Mapping[Operand, Instruction]


class Match(NamedTuple):
    """What a pattern's letters stood for."""

    values: dict[str, Operand]
    type: Type
    definitions: Definitions

    def ones(self, name: str) -> int:
        return possible_ones(self.values[name], self.definitions)

    def keeps_type(self) -> bool:
        return self.values["x"].type == self.type

    def is_natural(self) -> bool:
        return not (self.ones("x") | self.ones("c")) >> (self.type.bits - 1)

    def is_short_shift(self) -> bool:
        return self.ones("c") + self.ones("d") < self.type.bits


Condition = Callable[[Match], bool]

_RULES: list[tuple[str, str] | tuple[str, str, Condition]] = [
    ("copy(x)", "x"),
    ("add(x, 0)", "x"),
    ("add(x, neg(y))", "sub(x, y)"),
    ("add(neg(x), y)", "sub(y, x)"),
    ("add(sub(x, y), y)", "x"),
    ("add(y, sub(x, y))", "x"),
    ("add(sub(c, x), d)", "sub(add(c, d), x)"),
    ("sub(x, c)", "add(x, neg(c))"),
    ("sub(x, x)", "0"),
    ("sub(0, x)", "neg(x)"),
    ("sub(x, neg(y))", "add(x, y)"),
    ("sub(add(x, y), x)", "y"),
    ("sub(add(x, y), y)", "x"),
    ("sub(c, add(x, d))", "sub(sub(c, d), x)"),
    ("neg(neg(x))", "x"),
    ("neg(sub(x, y))", "sub(y, x)"),
    ("mul(x, 0)", "0"),
    ("mul(x, 1)", "x"),
    ("mul(x, -1)", "neg(x)"),
    ("sdiv(x, 1)", "x"),
    ("sdiv(x, -1)", "neg(x)"),
    ("sdiv(x, c)", "udiv(x, c)", Match.is_natural),
    ("udiv(x, 1)", "x"),
    ("srem(x, 1)", "0"),
    ("srem(x, -1)", "0"),
    ("srem(x, c)", "urem(x, c)", Match.is_natural),
    ("urem(x, 1)", "0"),
    ("and(x, x)", "x"),
    ("and(x, c)", "0", lambda m: not m.ones("x") & m.ones("c")),
    ("and(x, c)", "x", lambda m: not m.ones("x") & ~m.ones("c")),
    ("and(sext(x), c)", "zext(x)", lambda m: m.ones("c") == (1 << m.values["x"].type.bits) - 1),
    ("or(x, x)", "x"),
    ("or(x, 0)", "x"),
    ("or(x, -1)", "-1"),
    ("xor(x, x)", "0"),
    ("xor(x, 0)", "x"),
    ("xor(x, -1)", "not(x)"),
    ("not(not(x))", "x"),
    *((f"{op}({op}(x, c), d)", f"{op}(x, {op}(c, d))") for op in ("add", "mul", "and", "or", "xor")),
    *((f"{op}(x, 0)", "x") for op in ("shl", "shr", "sar")),
    *((f"{op}(0, x)", "0") for op in ("shl", "shr", "sar")),
    *((f"{op}({op}(x, c), d)", f"{op}(x, add(c, d))", Match.is_short_shift) for op in ("shl", "shr", "sar")),
    ("sar(x, y)", "shr(x, y)", lambda m: not m.ones("x") >> (m.type.bits - 1)),
    # Conversions
    ("trunc(sext(x))", "x", Match.keeps_type),
    ("trunc(zext(x))", "x", Match.keeps_type),
    ("trunc(trunc(x))", "trunc(x)"),
    ("sext(sext(x))", "sext(x)"),
    ("sext(zext(x))", "zext(x)"),
    ("zext(zext(x))", "zext(x)"),
    # Comparisons
    *((f"{op}(x, x)", "1") for op in ("eq", "sle", "ule")),
    *((f"{op}(x, x)", "0") for op in ("ne", "slt", "ult")),
    ("ult(x, 0)", "0"),
    ("ule(0, x)", "1"),
    ("ult(0, x)", "ne(x, 0)"),
    ("ule(x, 0)", "eq(x, 0)"),
    ("ult(x, 1)", "eq(x, 0)"),
    ("slt(x, 1)", "sle(x, 0)"),
    ("sle(1, x)", "slt(0, x)"),
    ("slt(-1, x)", "sle(0, x)"),
    ("sle(x, -1)", "slt(x, 0)"),
    ("ne(x, 0)", "x", lambda m: m.keeps_type() and m.ones("x") == 1),
    ("eq(x, 1)", "ne(x, 0)", lambda m: m.ones("x") == 1),
    ("ne(x, 1)", "eq(x, 0)", lambda m: m.ones("x") == 1),
    *((f"eq({op}(x, y), 0)", f"{opposite}(y, x)") for op, opposite in OPPOSITE.items()),
    *((f"{op}({inner}(x, y), 0)", f"{op}(x, y)") for op in ("eq", "ne") for inner in ("sub", "xor")),
]


class _Rule(NamedTuple):
    operands: list[Pattern]
    replacement: Pattern
    condition: Condition | None


@cache
def _rules_for(op: Op) -> list[_Rule]:
    return [
        _Rule(parse(row[0]).children, parse(row[1]), row[2] if len(row) == 3 else None)
        for row in _RULES
        if row[0].startswith(f"{op}(")
    ]


def find_identity(
    op: Op, type: Type, operands: Sequence[Operand], definitions: Definitions
) -> tuple[Pattern, dict[str, Operand]] | None:
    """The replacement from the first rule that fits, and the meaning of its letters."""
    for rule in _rules_for(op):
        values: dict[str, Operand] = {}
        if _match(rule.operands, operands, values, definitions) and (
            rule.condition is None or rule.condition(Match(values, type, definitions))
        ):
            return rule.replacement, values
    return None


def _match(
    patterns: list[Pattern], operands: Sequence[Operand], values: dict[str, Operand], definitions: Definitions
) -> bool:
    for (name, op, _, children), operand in zip(patterns, operands, strict=True):
        if op:
            inner = definitions.get(operand)
            if not inner or inner.op is not op or not _match(children, inner.operands, values, definitions):
                return False
        elif name in "xy":
            if values.setdefault(name, operand) != operand:
                return False
        elif not isinstance(operand, Constant):
            return False
        elif name in "cd":
            values[name] = operand
        elif operand.signed != int(name):
            return False
    return True


def possible_ones(operand: Operand, definitions: Definitions, depth: int = 3) -> int:
    """A mask of the bits of an integer that are not known to be zero."""
    if isinstance(operand, Constant):
        return operand.unsigned
    everything = (1 << operand.type.bits) - 1
    instruction = definitions.get(operand)
    if instruction is None or depth == 0:
        return everything
    if instruction.op in COMPARISONS:
        return 1
    if instruction.op not in _ONES or (
        instruction.op in (Op.SHL, Op.SHR) and not isinstance(instruction.operands[1], Constant)
    ):
        return everything
    masks = (possible_ones(each, definitions, depth - 1) for each in instruction.operands)
    return _ONES[instruction.op](*masks) & everything


def _up_to(limit: int) -> int:
    return (1 << limit.bit_length()) - 1


_ONES: dict[Op, Callable[..., int]] = {
    Op.AND: lambda a, b: a & b,
    Op.OR: lambda a, b: a | b,
    Op.XOR: lambda a, b: a | b,
    Op.ADD: lambda a, b: _up_to(a + b),
    Op.SHL: lambda a, count: a << min(count, 128),
    Op.SHR: lambda a, count: a >> count,
    Op.UDIV: lambda a, _: _up_to(a),
    Op.UREM: lambda _, b: _up_to(b),
    Op.ZEXT: lambda a: a,
    Op.TRUNC: lambda a: a,
}
