"""Which SIC/XE instructions stand for which trees. `compiler/backend/rules.py` explains the notation.

This is an accumulator machine, so what the notation calls a register is a cell in the frame.

    a, f      the value is in A, or in F
    near      an operand that needs no code and leaves X alone
    word      any operand for an instruction on A; `real` is the same for F
    spot      a place in memory that needs no code; `place` is any, and `source` may use A to find it

The rules write for a roomier machine, which `repairs.py` makes real: a distance may be any size,
and `TABLE,X=(B)+3` is indexed by a word that is loaded into X just before. S is a spare register.
"""

from __future__ import annotations

from collections.abc import Callable

from stepdown.compiler.backend.code import Node
from stepdown.compiler.backend.rules import Kind, Rule, Table, immediate
from stepdown.compiler.ir import Address, Constant

FORMAT_4_LIMIT = 1 << 20
MAX_SHIFT = 16

# With these offsets a symbol's address is still in memory, and so fits in format 4.
ORDINARY_OFFSETS = range(-256, 1 << 16)


def number_operand(number: int) -> str:
    """An immediate has no sign."""
    return f"#{number}" if 0 <= number < FORMAT_4_LIMIT else f"={number}"


def _integer(constant: Constant) -> str | None:
    if constant.type.is_float:
        return None
    return number_operand(constant.signed if constant.type.bits == 24 else constant.unsigned)


def _float(constant: Constant) -> str | None:
    if not constant.type.is_float:
        return None
    is_whole = 0 <= constant.value < FORMAT_4_LIMIT and constant.value % 1 == 0
    return f"#{int(constant.value)}" if is_whole else f"=F'{constant.value!r}'"


KINDS: dict[str, Kind] = {
    "int": _integer,
    "float": _float,
    "offset": immediate(0, FORMAT_4_LIMIT - 1),
    "minus": immediate(-FORMAT_4_LIMIT + 1, -1, lambda number: -number),
    "power": lambda count: number_operand(1 << count.unsigned % 24),
}


def _by_offset(ordinary: str, otherwise: str) -> Callable[[Node], str]:
    """For a tree whose last leaf is a symbol. The optimiser can make any offset, as for `a[i - 9999]`."""

    def choose(node: Node) -> str:
        while node.children:
            node = node.children[-1]
        assert isinstance(node.leaf, Address)
        return ordinary if node.leaf.offset in ORDINARY_OFFSETS else otherwise

    return choose


def _shift_right(node: Node) -> str:
    whole, rest = divmod(node.children[1].number % 24, MAX_SHIFT)
    return "; ".join(f"SHIFTR A,{count}" for count in (whole * MAX_SHIFT, rest) if count)


def _shift_in_zeros(node: Node) -> str:
    count = node.children[1].number % 24
    return f"{_shift_right(node)}; AND {number_operand(0xFFFFFF >> count)}" if count else ""


def _indexed(index: str) -> list[Rule]:
    far = "LDA ={1}; ADD {0}; STA {r} => @{r}"
    return [
        (f"add({index}, offset)", "=> {1},X={0}"),
        (f"add({index}, slot)", "=> (B)+{1},X={0}"),
        (f"add({index}, symbol)", _by_offset("=> {1},X={0}", far)),
    ]


NEAR: list[Rule] = [
    ("held", "=> {0}"),
    ("int", "=> {0}"),
    ("symbol", _by_offset("=> #{0}", "=> ={0}")),
    ("load.i24(slot)", "=> (B)+{0}"),
    ("load.i24(symbol)", "=> {0}"),
    ("load.i24(held)", "=> @{0}"),
    ("load.i24(load(slot))", "=> @(B)+{0}"),
]

SPOT: list[Rule] = [
    ("slot", "=> (B)+{0}"),
    ("symbol", "=> {0}"),
    ("held", "=> @{0}"),
    ("load(slot)", "=> @(B)+{0}"),
    ("load(symbol)", "=> @{0}"),
    *_indexed("near"),
]

SOURCE: list[Rule] = [
    ("spot", "=> {0}"),
    ("add(a, offset)", "RMO A,X => {1},X"),
    ("add(a, slot)", "RMO A,X => (B)+{1},X"),
    ("add(a, symbol)", _by_offset("RMO A,X => {1},X", "ADD ={1}; RMO A,X => 0,X")),
    ("a", "RMO A,X => 0,X"),
]

# The jumps that are taken if each comparison holds.
JUMPS = {"eq": "JEQ", "ne": "JLT JGT", "lt": "JLT", "le": "JLT JEQ"}
MIRRORED = {"eq": "JEQ", "ne": "JLT JGT", "lt": "JGT", "le": "JGT JEQ"}
COMPARISONS = [
    *(
        row
        for op, test in (("eq", "eq"), ("ne", "ne"), ("slt", "lt"), ("sle", "le"))
        for row in (
            (f"{op}(int, a)", "COMP {0}", MIRRORED[test].split()),
            (f"{op}(a, near)", "COMP {1}", JUMPS[test].split()),
            (f"{op}(near, a)", "COMP {0}", MIRRORED[test].split()),
            (f"{op}(a, word)", "COMP {1}", JUMPS[test].split()),
        )
    ),
    *((f"f{test}(f, real)", "COMPF {1}", jumps.split()) for test, jumps in JUMPS.items()),
]


def _jumps(jumps: list[str], label: str) -> str:
    return "; ".join(f"{each} {label}" for each in jumps)


def _other_jumps(jumps: list[str]) -> list[str]:
    return [each for each in ("JLT", "JEQ", "JGT") if each not in jumps]


def _truth(compare: str, jumps: list[str]) -> str:
    if len(jumps) == 1:
        return f"{compare}; LDA #1; {jumps[0]} {{.known}}; CLEAR A; {{.known}}:"
    return f"{compare}; CLEAR A; {_other_jumps(jumps)[0]} {{.known}}; LDA #1; {{.known}}:"


ACCUMULATOR: list[Rule] = [
    ("0", "CLEAR A"),
    ("near", "LDA {0}"),
    ("slot", "LDA #(B)+{0}"),
    ("load.i24(source)", "LDA {0}"),
    ("load.i16(a)", "RMO A,X; CLEAR A; LDCH 0,X; SHIFTL A,8; LDCH 1,X"),
    ("load.i8(source)", "CLEAR A; LDCH {0}"),
    ("zext(load.i8(source))", "CLEAR A; LDCH {0}"),
    ("zext(a.i8)", "AND #255"),
    ("zext(a.i16)", "AND #65535"),
    ("sext(a.i8)", "SHIFTL A,16; SHIFTR A,16"),
    ("sext(a.i16)", "SHIFTL A,8; SHIFTR A,8"),
    ("trunc(a)", ""),
    ("add(a, minus)", "SUB #{1}"),
    ("add(a, slot)", "ADD #(B)+{1}"),
    *(
        rule
        for op in ("add", "mul", "and", "or")
        for rule in (
            (f"{op}(a, near)", f"{op.upper()} {{1}}"),
            (f"{op}(near, a)", f"{op.upper()} {{0}}"),
            (f"{op}(a, word)", f"{op.upper()} {{1}}"),
        )
    ),
    ("sub(a, word)", "SUB {1}"),
    ("sdiv(a, word)", "DIV {1}"),
    ("neg(a)", "MUL =-1"),
    ("not(a)", "MUL =-1; SUB #1"),
    ("shl(a, power)", "MUL {1}"),  # SHIFTL would bring the top bits round to the bottom
    ("sar(a, int)", _shift_right),
    ("shr(a, int)", _shift_in_zeros),
    *((pattern, _truth(compare, jumps)) for pattern, compare, jumps in COMPARISONS),
    ("float_to_sint(f)", "FIX"),
    ("varargs()", "LDA #(B)+{varargs}"),
    # B must stay where the frame is, so variable-length arrays are stacked on the heap.
    ("allocate(a)", "STA (B)+0; JSUB __push_array"),
    ("save_stack()", "LDA __top_array"),
]

FLOAT_ACCUMULATOR: list[Rule] = [
    ("held.f48", "LDF {0}"),
    ("float", "LDF {0}"),
    ("load.f48(source)", "LDF {0}"),
    *((f"f{op}(f, real)", f"{op.upper()}F {{1}}") for op in ("add", "sub", "mul", "div")),
    ("fneg(f)", "MULF =F'-1'"),
    ("sint_to_float(a)", "FLOAT"),
]

CELL: list[Rule] = [
    ("copy.f48(reg)", "LDF {0}; STF {r}"),
    ("copy(reg)", "LDA {0}; STA {r}"),
    ("f", "STF {r}"),
    ("a", "STA {r}"),
]

EFFECT: list[Rule] = [
    ("store(place, f.f48)", "STF {0}"),
    ("store(place, a.i24)", "STA {0}"),
    ("store(word, a.i16)", "LDX {0}; STCH 1,X; SHIFTR A,8; STCH 0,X"),
    ("store(place, a.i8)", "STCH {0}"),
    ("restore_stack(a)", "STA (B)+0; JSUB __pop_arrays"),
    ("jump()", "J {target}"),
    ("jump_table(a)", "MUL #3; RMO A,X; LDX {target},X; J 0,X"),
    *(
        (f"branch(eq({pattern}, 0))", f"{compare}; {_jumps(_other_jumps(jumps), '{target}')}")
        for pattern, compare, jumps in COMPARISONS
        if pattern.startswith("f")
    ),
    *((f"branch({each})", f"{compare}; {_jumps(jumps, '{target}')}") for each, compare, jumps in COMPARISONS),
]

GOALS: dict[str, list[Rule]] = {
    "reg": CELL,
    "a": ACCUMULATOR,
    "f": FLOAT_ACCUMULATOR,
    "near": NEAR,
    "word": [("near", "=> {0}"), ("load.i24(place)", "=> {0}"), ("reg", "=> {0}")],
    "real": [("float", "=> {0}"), ("load(place)", "=> {0}"), ("reg", "=> {0}")],
    "spot": SPOT,
    "place": [("spot", "=> {0}"), *_indexed("reg"), ("reg", "=> @{0}")],
    "source": SOURCE,
    "effect": EFFECT,
}
TABLE = Table(GOALS, KINDS, last=("a", "f"))
