"""The operations that meanings are made of, each with its Python and its LLVM form side by side.

Every value is an unsigned integer of a stated width; a float is its bit pattern. Every operation
is total, so that no guest can make the host trap. In the templates `a`, `b` and `c` are operands,
`r` is the result, `t` the result's type and `s` the first operand's; `f` and `g` are the float
types of the same widths as `t` and `s`. `mask` belongs to the result and `sign` to the first operand.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from functools import cache


class Operation:
    __slots__ = ("llvm", "name", "python")

    def __init__(self, name: str, python: str = "", llvm: str = "") -> None:
        self.name = name
        self.python = python
        self.llvm = llvm


# Leaves, which each tier reads in its own way.
CONSTANT = Operation("constant")
REGISTER = Operation("register")
LOADED = Operation("loaded")
NEXT_INPUT = Operation("next input")
STEP_NUMBER = Operation("step number")
SIDE_WORD = Operation("side word", "p.memory.arena.side[{a}]")  # its operand is the index


def _plain(name: str, python: str) -> Operation:
    return Operation(name, python, f"{{r}} = {name} {{s}} {{a}}, {{b}}")


def _division(name: str, python: str) -> Operation:
    """Dividing by zero, or the most negative number by -1, divides by one instead."""
    overflow = """
        {r}.min = icmp eq {s} {a}, {sign}
        {r}.neg = icmp eq {s} {b}, -1
        {r}.over = and i1 {r}.min, {r}.neg
        {r}.bad = or i1 {r}.zero, {r}.over"""
    signed = name.startswith("s")
    llvm = f"""{{r}}.zero = icmp eq {{s}} {{b}}, 0{overflow if signed else ""}
        {{r}}.by = select i1 {{r}}.{"bad" if signed else "zero"}, {{s}} 1, {{s}} {{b}}
        {{r}} = {name} {{s}} {{a}}, {{r}}.by"""
    return Operation(name, python, llvm)


_SIGNED_A, _SIGNED_B = "(({a} ^ {sign}) - {sign})", "(({b} ^ {sign}) - {sign})"

ADD = _plain("add", "({a} + {b}) & {mask}")
SUB = _plain("sub", "({a} - {b}) & {mask}")
MUL = _plain("mul", "({a} * {b}) & {mask}")
AND = _plain("and", "{a} & {b}")
OR = _plain("or", "{a} | {b}")
XOR = _plain("xor", "{a} ^ {b}")
SHL = _plain("shl", "({a} << {b}) & {mask}")
SHR = _plain("lshr", "{a} >> {b}")
SAR = _plain("ashr", f"({_SIGNED_A} >> {{b}}) & {{mask}}")
UDIV = _division("udiv", "{a} // ({b} or 1)")
UREM = _division("urem", "{a} % ({b} or 1)")
SDIV = _division("sdiv", f"quotient({_SIGNED_A}, {_SIGNED_B} or 1) & {{mask}}")
SREM = _division("srem", f"remainder({_SIGNED_A}, {_SIGNED_B} or 1) & {{mask}}")
CLZ = Operation("clz", "{bits} - ({a}).bit_length()", "{r} = call {t} @llvm.ctlz.{t}({t} {a}, i1 false)")

EQ = _plain("icmp eq", "{a} == {b}")
NE = _plain("icmp ne", "{a} != {b}")
ULT = _plain("icmp ult", "{a} < {b}")
ULE = _plain("icmp ule", "{a} <= {b}")
SLT = _plain("icmp slt", "{a} ^ {sign} < {b} ^ {sign}")
SLE = _plain("icmp sle", "{a} ^ {sign} <= {b} ^ {sign}")

SELECT = Operation("select", "{b} if {a} else {c}", "{r} = select i1 {a}, {t} {b}, {t} {c}")
ZEXT = Operation("zext", "+{a}", "{r} = zext {s} {a} to {t}")  # the plus turns a bool into an int
SEXT = Operation("sext", f"{_SIGNED_A} & {{mask}}", "{r} = sext {s} {a} to {t}")
TRUNC = Operation("trunc", "{a} & {mask}", "{r} = trunc {s} {a} to {t}")

_FLOAT_A, _FLOAT_B = "{r}.a = bitcast {s} {a} to {g}\n", "{r}.b = bitcast {s} {b} to {g}\n"
_PYTHON_A, _PYTHON_B = "as_float({a}, {operand_bits})", "as_float({b}, {operand_bits})"


def _float(name: str, python: str, llvm: str, nan: str) -> Operation:
    """Hosts differ in which NaN they make, so the last operand says which the guest wants.

    Choosing between floats is the faster way, but after a square root LLVM takes one NaN for another.
    """
    choice = f"""{{r}}.usual = bitcast {{t}} {{{nan}}} to {{f}}
        {{r}}.g = select i1 {{r}}.nan, {{f}} {{r}}.usual, {{f}} {{r}}.f
        {{r}} = bitcast {{f}} {{r}}.g to {{t}}"""
    if name == "fsqrt":
        choice = "{r}.g = bitcast {f} {r}.f to {t}\n{r} = select i1 {r}.nan, {t} {b}, {t} {r}.g"
    return Operation(
        name,
        f"float_bits({python}, {{bits}}, {{{nan}}})",
        f"""{_FLOAT_A}{_FLOAT_B if nan == "c" else ""}{{r}}.f = {llvm}
        {{r}}.nan = fcmp uno {{f}} {{r}}.f, 0.0
        {choice}""",
    )


def _float_test(predicate: str, python: str) -> Operation:
    return Operation(
        predicate, python, f"{_FLOAT_A}{_FLOAT_B}{{r}} = fcmp {predicate} {{g}} {{r}}.a, {{r}}.b"
    )


def _float_to_integer(python: str, intrinsic: str) -> Operation:
    """Out of range gives the nearest integer there is, and NaN gives zero."""
    return Operation(
        intrinsic,
        f"saturated({_PYTHON_A}, {python}, {{bits}})",
        f"""{_FLOAT_A}{{r}}.whole = call {{g}} @llvm.{intrinsic}({{g}} {{r}}.a)
        {{r}} = call {{t}} @llvm.fptosi.sat({{g}} {{r}}.whole)""",
    )


FADD = _float("fadd", f"{_PYTHON_A} + {_PYTHON_B}", "fadd {f} {r}.a, {r}.b", "c")
FSUB = _float("fsub", f"{_PYTHON_A} - {_PYTHON_B}", "fsub {f} {r}.a, {r}.b", "c")
FMUL = _float("fmul", f"{_PYTHON_A} * {_PYTHON_B}", "fmul {f} {r}.a, {r}.b", "c")
FDIV = _float("fdiv", f"divide({_PYTHON_A}, {_PYTHON_B})", "fdiv {f} {r}.a, {r}.b", "c")
FSQRT = _float("fsqrt", f"square_root({_PYTHON_A})", "call {f} @llvm.sqrt({f} {r}.a)", "b")
FWIDEN = _float("fwiden", _PYTHON_A, "fpext {g} {r}.a to {f}", "b")
FNARROW = _float("fnarrow", _PYTHON_A, "fptrunc {g} {r}.a to {f}", "b")
FEQ = _float_test("oeq", f"{_PYTHON_A} == {_PYTHON_B}")
FLT = _float_test("olt", f"{_PYTHON_A} < {_PYTHON_B}")
FUNORDERED = _float_test("uno", f"isnan({_PYTHON_A}) or isnan({_PYTHON_B})")
FROM_INTEGER = Operation(
    "sitofp",
    f"float_bits({_SIGNED_A}, {{bits}}, 0)",
    "{r}.f = sitofp {s} {a} to {f}\n{r} = bitcast {f} {r}.f to {t}",
)
TO_INTEGER = {
    "nearest": _float_to_integer("round", "roundeven"),
    "zero": _float_to_integer("int", "trunc"),
    "up": _float_to_integer("ceil", "ceil"),
    "down": _float_to_integer("floor", "floor"),
}

_FORMATS = {32: (struct.Struct("f"), struct.Struct("I")), 64: (struct.Struct("d"), struct.Struct("Q"))}


def as_float(bits: int, width: int) -> float:
    """The IEEE 754 single or double with this bit pattern."""
    real, whole = _FORMATS[width]
    number: float = real.unpack(whole.pack(bits))[0]
    return number


def float_bits(number: float, width: int, nan: int | None = None) -> int:
    """The bit pattern of the nearest IEEE 754 single or double."""
    if nan is not None and number != number:
        return nan
    real, whole = _FORMATS[width]
    try:
        packed = real.pack(number)
    except OverflowError:
        packed = real.pack(math.copysign(math.inf, number))
    bits: int = whole.unpack(packed)[0]
    return bits


def _quotient(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _saturated(number: float, rounding: Callable[[float], int], width: int) -> int:
    limit = 1 << (width - 1)
    whole = 0 if number != number else max(-limit, min(limit - 1, rounding(max(-1e30, min(1e30, number)))))
    return whole & (2 * limit - 1)


PYTHON_HELPERS: dict[str, object] = {
    "as_float": as_float,
    "float_bits": float_bits,
    "quotient": _quotient,
    "remainder": lambda a, b: a - b * _quotient(a, b),
    "divide": lambda a, b: a / b if b else a * math.copysign(math.inf, b),
    "square_root": lambda a: math.sqrt(a) if a >= 0 else math.nan,
    "saturated": _saturated,
    "isnan": math.isnan,
    "ceil": math.ceil,
    "floor": math.floor,
}


@cache
def python_form(operation: Operation, width: int, operand_width: int) -> str:
    """The Python template at these widths, with `{0}`, `{1}` and `{2}` left for the operands."""
    return operation.python.format(
        a="{0}",
        b="{1}",
        c="{2}",
        bits=width,
        operand_bits=operand_width,
        mask=(1 << width) - 1,
        sign=1 << (operand_width - 1),
    )


@cache
def llvm_form(operation: Operation, width: int, operand_width: int) -> str:
    """The LLVM template at these widths, with `{0}` left for the result and the rest for the operands."""
    floats = {32: "float", 64: "double"}
    return operation.llvm.format(
        r="{0}",
        a="{1}",
        b="{2}",
        c="{3}",
        t=f"i{width}",
        s=f"i{operand_width}",
        f=floats.get(width),
        g=floats.get(operand_width),
        sign=1 << (operand_width - 1),
    )


@cache
def evaluator(operation: Operation, width: int, operand_width: int) -> Callable[..., int]:
    body = python_form(operation, width, operand_width).format("a", "b", "c")
    function: Callable[..., int] = eval(f"lambda a, b=0, c=0: {body}", PYTHON_HELPERS)
    return function
