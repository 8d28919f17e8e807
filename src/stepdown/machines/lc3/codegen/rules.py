"""Which LC-3 instructions stand for which trees. `compiler/backend/rules.py` explains the notation.

The rules write for a roomier machine, which `repairs.py` and `reach.py` then make real: an offset
or immediate may be any size, and `=x` is a word that holds x. R3 is never allocated. It is the
spare register of the rules and of those repairs, so no rule holds it across a large number.
"""

from __future__ import annotations

from functools import partial

from stepdown.compiler.backend.code import Node
from stepdown.compiler.backend.rules import Kind, Rule, Table, immediate
from stepdown.compiler.ir import Constant, Op
from stepdown.compiler.model import wrap

MAX_DOUBLINGS = 5  # a loop takes as many words


def as_word(number: int) -> int:
    return wrap(number, 16, True)


KINDS: dict[str, Kind] = {
    "int": lambda constant: constant.signed,
    "imm5": immediate(-16, 15),
    "inverse": lambda constant: ~constant.signed,
    "successor": lambda constant: as_word(constant.signed + 1),
}

# Comparisons

# The signs of `a - b`, were it never to overflow, for which each comparison holds.
SIGNS = {Op.EQ: "z", Op.NE: "np", Op.SLT: "n", Op.ULT: "n", Op.SLE: "nz", Op.ULE: "nz"}
COMPARED = [f"{op}({operands})" for op in SIGNS for operands in ("reg, int", "int, reg", "reg, reg")]


def other_signs(signs: str) -> str:
    return "".join(each for each in "nzp" if each not in signs)


def _jump_if(comparison: Node, outcome: bool, label: str) -> str:
    assert comparison.op
    signs = SIGNS[comparison.op] if outcome else other_signs(SIGNS[comparison.op])
    is_signed = comparison.op in (Op.SLT, Op.SLE)
    left, right = comparison.children
    if isinstance(right.leaf, Constant):
        template = _against_constant("{0}", right.number, signs, is_signed, label)
    elif isinstance(left.leaf, Constant):
        mirrored = "n" * ("p" in signs) + "z" * ("z" in signs) + "p" * ("n" in signs)
        template = _against_constant("{1}", left.number, mirrored, is_signed, label)
    else:
        template = _against_register(signs, is_signed, label)
    return template + "; {.skip}:" * ("{.skip}" in template)


def _against_constant(x: str, number: int, signs: str, is_signed: bool, label: str) -> str:
    """Subtracting can overflow only if the top bits differ, and then they give the answer."""
    test = f"ADD {x}, {x}, #0"
    difference = f"ADD R3, {x}, #{as_word(-number)}" if number else test
    if signs in ("z", "np") or (is_signed and number == 0):
        return f"{difference}; BR{signs} {label}"
    sign = "n" if (number >= 0) == is_signed else "p"
    decided = f"BR{'n' if number >= 0 else 'zp'} {label if sign in signs else '{.skip}'}"
    return f"{test}; {decided}; {difference}; BR{signs} {label}"


def _against_register(signs: str, is_signed: bool, label: str) -> str:
    """The same, once the question is put as `x < y`. `y + NOT x` is then at least zero."""
    if signs in ("z", "np"):
        return f"NOT R3, {{1}}; ADD R3, R3, #1; ADD R3, {{0}}, R3; BR{signs} {label}"
    x, y = ("{0}", "{1}") if signs in ("n", "zp") else ("{1}", "{0}")
    jumps_if_less = "z" not in signs
    only_x, only_y = (label, "{.skip}") if jumps_if_less == is_signed else ("{.skip}", label)
    return (
        f"NOT R3, {y}; AND R3, R3, {x}; BRn {only_x}; NOT R3, {x}; AND {{t}}, R3, {y}; BRn {only_y}; "
        f"ADD R3, R3, {y}; BR{'zp' if jumps_if_less else 'n'} {label}"
    )


def _truth(comparison: Node, step: int = 1) -> str:
    jump = _jump_if(comparison, False, "{.false}")
    return f"AND {{r}}, {{r}}, #0; {jump}; ADD {{r}}, {{r}}, #{step}; {{.false}}:"


# The table


def _shift_left(node: Node) -> str:
    count = node.children[1].number % 16
    if count > MAX_DOUBLINGS:
        return f"ADD {{r}}, {{0}}, {{0}}; LD R3, =#{count - 1}; {SHIFT_LOOP}"
    return "ADD {r}, {0}, {0}" + "; ADD {r}, {r}, {r}" * (count - 1) if count else "=> {0}"


SHIFT_LOOP = "{.shift}:; ADD {r}, {r}, {r}; ADD R3, R3, #-1; BRp {.shift}"

# R3 is R6 less the stack's limit. The trap decides whether the stack is really full.
# Its number is not written xF4, which a C program may use as a name.
CHECK_STACK = "LDI R3, =__stack_limit; ADD R3, R3, R6; BRzp {.roomy}; TRAP 0xF4; {.roomy}:"

# From 8192 words up, R6 could wrap round and pass that check. So another trap sees the size first.
CHECK_ARRAY = "AND R3, {0}, #-8192; BRz {.small}; ADD R3, {0}, #0; TRAP 0xF6; {.small}:"

REGISTER: list[Rule] = [
    ("0", "AND {r}, {r}, #0"),
    ("int", "LD {r}, =#{0}"),
    ("symbol", "LD {r}, ={0}"),
    ("slot", "ADD {r}, R5, #{0}"),
    ("copy(reg)", "ADD {r}, {0}, #0"),
    ("load(symbol)", "LDI {r}, ={0}"),
    ("load(address)", "LDR {r}, {0}"),
    ("add(reg, int)", "ADD {r}, {0}, #{1}"),
    ("add(reg, symbol)", "LD R3, ={1}; ADD {r}, {0}, R3"),
    ("add(reg, reg)", "ADD {r}, {0}, {1}"),
    ("sub(successor, reg)", "NOT {r}, {1}; ADD {r}, {r}, #{0}"),
    ("sub(reg, reg)", "NOT R3, {1}; ADD R3, R3, #1; ADD {r}, {0}, R3"),
    ("neg(slt(reg, int))", lambda node: _truth(node.children[0], -1)),
    ("neg(reg)", "NOT {r}, {0}; ADD {r}, {r}, #1"),
    ("not(reg)", "NOT {r}, {0}"),
    ("and(reg, int)", "AND {r}, {0}, #{1}"),
    ("and(reg, reg)", "AND {r}, {0}, {1}"),
    ("or(reg, inverse)", "NOT {r}, {0}; AND {r}, {r}, #{1}; NOT {r}, {r}"),
    ("or(reg, reg)", "NOT R3, {0}; NOT {r}, {1}; AND {r}, {r}, R3; NOT {r}, {r}"),
    ("xor(reg, -32768)", "ADD {r}, {0}, #-32768"),
    # The bits that only one has, and those that only the other has.
    ("xor(reg, reg)", "AND R3, {0}, {1}; NOT R3, R3; AND {t}, {0}, R3; AND R3, {1}, R3; ADD {r}, {t}, R3"),
    ("shl(reg, int)", _shift_left),
    ("shl(reg, reg)", f"{{r}} = {{0}}; ADD R3, {{1}}, #0; BRnz {{.shifted}}; {SHIFT_LOOP}; {{.shifted}}:"),
    *((pattern, _truth) for pattern in COMPARED),
    ("varargs()", "ADD {r}, R5, #{varargs}"),
    ("save_stack()", "ADD {r}, R6, #0"),
]

ADDRESS: list[Rule] = [
    ("slot", "=> R5, #{0}"),
    ("add(reg, slot)", "ADD {r}, R5, {0} => {r}, #{1}"),
    ("add(reg, int)", "=> {0}, #{1}"),
    ("reg", "=> {0}, #0"),
]

EFFECT: list[Rule] = [
    ("store(symbol, reg)", "STI {1}, ={0}"),
    ("store(address, reg)", "STR {1}, {0}"),
    ("restore_stack(reg)", "ADD R6, {0}, #0"),
    ("jump()", "BR {target}"),
    ("jump_table(reg)", "LD R3, ={target}; ADD R3, R3, {0}; LDR R3, R3, #0; JMP R3"),
    *((f"branch({each})", lambda node: _jump_if(node.children[0], True, "{target}")) for each in COMPARED),
]


def _allocate(checks_stack: bool, node: Node) -> str:
    """The area for outgoing arguments stays at the bottom of the stack, so the new space lies above it."""
    move = "NOT R3, {0}; ADD R3, R3, #1; ADD R6, R6, R3; "
    return (
        f"{CHECK_ARRAY}; " * checks_stack
        + move
        + f"{CHECK_STACK}; " * checks_stack
        + "ADD {r}, R6, #{outgoing}"
    )


def make_table(level: int, checks_stack: bool) -> Table:
    """The textbook makes a small number by adding it to zero. A literal is shorter, if it is used twice."""
    small: list[Rule] = [] if level else [("imm5", "AND {r}, {r}, #0; ADD {r}, {r}, #{0}")]
    allocate: Rule = ("allocate(reg)", partial(_allocate, checks_stack))
    registers = [REGISTER[0], *small, *REGISTER[1:], allocate]
    return Table({"reg": registers, "address": ADDRESS, "effect": EFFECT}, KINDS)
