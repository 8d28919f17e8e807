"""Which MIPS instructions stand for which trees. `compiler/backend/rules.py` explains the notation."""

from __future__ import annotations

from collections.abc import Callable, Container

from stepdown.compiler.backend.code import Node
from stepdown.compiler.backend.rules import Kind, Rule, Table, immediate
from stepdown.compiler.ir import Address, Constant

KINDS: dict[str, Kind] = {
    "s16": immediate(-0x8000, 0x7FFF),
    "u16": immediate(0, 0xFFFF, lambda number: f"{number:#x}" if number > 0x7F else number),
    "below16": immediate(0, 0x7FFE, lambda number: number + 1),  # x <= 9 is x < 10
    "minus16": immediate(-0x7FFF, -1, lambda number: -number),
    "count": lambda constant: constant.unsigned % 32,
    "low_bits": lambda each: each.unsigned.bit_count() if (each.unsigned + 1).bit_count() == 1 else None,
    "nonzero": lambda constant: constant.signed or None,
    "int": lambda constant: None if constant.type.is_float else "",
    "float": lambda constant: "" if constant.type.is_float else None,
}
FLOATS = (("f32", "s"), ("f64", "d"))
FLOAT_TESTS = (
    ("feq", "eq", "t", "f"),
    ("fne", "eq", "f", "t"),
    ("flt", "lt", "t", "f"),
    ("fle", "le", "t", "f"),
)

# 2**52 + x has x as its low word, whatever x's top bit is.
UNSIGNED_TO_DOUBLE = (
    "lui {t}, 0x4330; mtc1 {0}, {r}; mthc1 {t}, {r}; mtc1 $zero, {f}; mthc1 {t}, {f}; sub.d {r}, {r}, {f}"
)

REGISTER: list[Rule] = [
    ("0", "=> $zero"),
    ("s16", "li {r}, {0}"),
    ("u16", "li {r}, {0}"),
    ("int", lambda node: load_word("{r}", node.number)),
    ("slot", "addiu {r}, {base}, {0}"),
    ("copy.f32(reg)", "mov.s {r}, {0}"),
    ("copy.f64(reg)", "mov.d {r}, {0}"),
    ("copy(reg)", "move {r}, {0}"),
    ("load.i8(address)", "lbu {r}, {0}"),
    ("load.i16(address)", "lhu {r}, {0}"),
    ("load.i32(address)", "lw {r}, {0}"),
    ("load.f32(address)", "lwc1 {r}, {0}"),
    ("load.f64(address)", "ldc1 {r}, {0}"),
    ("sext(load.i8(address))", "lb {r}, {0}"),
    ("sext(load.i16(address))", "lh {r}, {0}"),
    ("sext(reg.i8)", "seb {r}, {0}"),
    ("sext(reg.i16)", "seh {r}, {0}"),
    ("zext(load.i8(address))", "lbu {r}, {0}"),
    ("zext(load.i16(address))", "lhu {r}, {0}"),
    ("zext(reg.i8)", "andi {r}, {0}, 0xff"),
    ("zext(reg.i16)", "andi {r}, {0}, 0xffff"),
    ("trunc(reg)", "=> {0}"),
    ("add(reg, s16)", "addiu {r}, {0}, {1}"),
    ("add(reg, reg)", "addu {r}, {0}, {1}"),
    ("sub(reg, reg)", "subu {r}, {0}, {1}"),
    ("neg(reg)", "subu {r}, $zero, {0}"),
    ("mul(reg, reg)", "mul {r}, {0}, {1}"),
    ("smul_high(reg, reg)", "mult {0}, {1}; mfhi {r}"),
    ("umul_high(reg, reg)", "multu {0}, {1}; mfhi {r}"),
    ("sdiv(reg, divisor)", "div $zero, {0}, {1}; mflo {r}"),
    ("udiv(reg, divisor)", "divu $zero, {0}, {1}; mflo {r}"),
    ("srem(reg, divisor)", "div $zero, {0}, {1}; mfhi {r}"),
    ("urem(reg, divisor)", "divu $zero, {0}, {1}; mfhi {r}"),
    ("and(reg, u16)", "andi {r}, {0}, {1}"),
    ("and(reg, low_bits)", "ext {r}, {0}, 0, {1}"),
    ("and(reg, reg)", "and {r}, {0}, {1}"),
    ("or(reg, u16)", "ori {r}, {0}, {1}"),
    ("or(reg, reg)", "or {r}, {0}, {1}"),
    ("xor(reg, u16)", "xori {r}, {0}, {1}"),
    ("xor(reg, reg)", "xor {r}, {0}, {1}"),
    ("not(or(reg, reg))", "nor {r}, {0}, {1}"),
    ("not(reg)", "nor {r}, {0}, $zero"),
    ("shl(reg, count)", "sll {r}, {0}, {1}"),
    ("shl(reg, reg)", "sllv {r}, {0}, {1}"),
    ("shr(reg, count)", "srl {r}, {0}, {1}"),
    ("shr(reg, reg)", "srlv {r}, {0}, {1}"),
    ("sar(reg, count)", "sra {r}, {0}, {1}"),
    ("sar(reg, reg)", "srav {r}, {0}, {1}"),
    ("eq(reg, 0)", "sltiu {r}, {0}, 1"),
    ("eq(reg, u16)", "xori {r}, {0}, {1}; sltiu {r}, {r}, 1"),
    ("eq(reg, minus16)", "addiu {r}, {0}, {1}; sltiu {r}, {r}, 1"),
    ("eq(reg, reg)", "xor {r}, {0}, {1}; sltiu {r}, {r}, 1"),
    ("ne(reg, 0)", "sltu {r}, $zero, {0}"),
    ("ne(reg, u16)", "xori {r}, {0}, {1}; sltu {r}, $zero, {r}"),
    ("ne(reg, reg)", "xor {r}, {0}, {1}; sltu {r}, $zero, {r}"),
    ("slt(reg, s16)", "slti {r}, {0}, {1}"),
    ("slt(reg, reg)", "slt {r}, {0}, {1}"),
    ("ult(reg, s16)", "sltiu {r}, {0}, {1}"),
    ("ult(reg, reg)", "sltu {r}, {0}, {1}"),
    ("sle(reg, below16)", "slti {r}, {0}, {1}"),
    ("sle(s16, reg)", "slti {r}, {1}, {0}; xori {r}, {r}, 1"),
    ("sle(reg, reg)", "slt {r}, {1}, {0}; xori {r}, {r}, 1"),
    ("ule(reg, below16)", "sltiu {r}, {0}, {1}"),
    ("ule(reg, reg)", "sltu {r}, {1}, {0}; xori {r}, {r}, 1"),
    ("select(eq(reg, 0), reg, reg)", "{r} = {2}; movz {r}, {1}, {0}"),
    ("select(ne(reg, 0), reg, reg)", "{r} = {2}; movn {r}, {1}, {0}"),
    ("select(eq(reg, reg), reg, reg)", "{r} = {3}; xor {t}, {0}, {1}; movz {r}, {2}, {t}"),
    ("select(ne(reg, reg), reg, reg)", "{r} = {3}; xor {t}, {0}, {1}; movn {r}, {2}, {t}"),
    ("select(sle(reg, reg), reg, reg)", "{r} = {3}; slt {t}, {1}, {0}; movz {r}, {2}, {t}"),
    ("select(ule(reg, reg), reg, reg)", "{r} = {3}; sltu {t}, {1}, {0}; movz {r}, {2}, {t}"),
    ("select(reg, reg, reg)", "{r} = {2}; movn {r}, {1}, {0}"),
    *(
        (f"f{name}.{type}(reg, reg)", f"{name}.{size} {{r}}, {{0}}, {{1}}")
        for name in ("add", "sub", "mul", "div")
        for type, size in FLOATS
    ),
    *((f"fneg.{type}(reg)", f"neg.{size} {{r}}, {{0}}") for type, size in FLOATS),
    *(
        (f"{op}(reg.{type}, reg)", f"c.{test}.{size} {{0}}, {{1}}; li {{r}}, 1; mov{no} {{r}}, $zero, $fcc0")
        for op, test, _, no in FLOAT_TESTS
        for type, size in FLOATS
    ),
    ("sint_to_float.f32(reg)", "mtc1 {0}, {r}; cvt.s.w {r}, {r}"),
    ("sint_to_float.f64(reg)", "mtc1 {0}, {r}; cvt.d.w {r}, {r}"),
    ("uint_to_float.f32(reg)", UNSIGNED_TO_DOUBLE + "; cvt.s.d {r}, {r}"),
    ("uint_to_float.f64(reg)", UNSIGNED_TO_DOUBLE),
    ("float_to_sint(reg.f32)", "trunc.w.s {f}, {0}; mfc1 {r}, {f}"),
    ("float_to_sint(reg.f64)", "trunc.w.d {f}, {0}; mfc1 {r}, {f}"),
    ("float_resize.f32(reg)", "cvt.s.d {r}, {0}"),
    ("float_resize.f64(reg)", "cvt.d.s {r}, {0}"),
    ("varargs()", "addiu {r}, {base}, {varargs}"),
    # The area for outgoing arguments stays at the bottom of the stack, so the new space lies above it.
    ("allocate(reg)", "subu {t}, $sp, {0}; li {u}, -8; and $sp, {t}, {u}; addiu {r}, $sp, {outgoing}"),
    ("save_stack()", "move {r}, $sp"),
]

ADDRESS: list[Rule] = [
    ("slot", "=> {0}({base})"),
    ("add(reg, slot)", "addu {r}, {base}, {0} => {1}({r})"),
    ("add(reg, s16)", "=> {1}({0})"),
    ("reg", "=> 0({0})"),
]

# The hardware lets a division by zero pass, so anything but a constant is tested first, as gcc does.
DIVISOR: list[Rule] = [
    ("nonzero", lambda node: load_word("{r}", node.number)),
    ("reg", "teq {0}, $zero, 7 => {0}"),
]

EFFECT: list[Rule] = [
    ("store(address, reg.i8)", "sb {1}, {0}"),
    ("store(address, reg.i16)", "sh {1}, {0}"),
    ("store(address, reg.i32)", "sw {1}, {0}"),
    ("store(address, reg.f32)", "swc1 {1}, {0}"),
    ("store(address, reg.f64)", "sdc1 {1}, {0}"),
    ("restore_stack(reg)", "move $sp, {0}"),
    *(
        rule
        for op, test, yes, no in FLOAT_TESTS
        for type, size in FLOATS
        for rule in (
            (f"branch({op}(reg.{type}, reg))", f"c.{test}.{size} {{0}}, {{1}}; bc1{yes} {{target}}"),
            (f"branch(eq({op}(reg.{type}, reg), 0))", f"c.{test}.{size} {{0}}, {{1}}; bc1{no} {{target}}"),
        )
    ),
    ("branch(eq(reg, reg))", "beq {0}, {1}, {target}"),
    ("branch(ne(reg, reg))", "bne {0}, {1}, {target}"),
    ("branch(slt(reg, 0))", "bltz {0}, {target}"),
    ("branch(slt(0, reg))", "bgtz {0}, {target}"),
    ("branch(sle(reg, 0))", "blez {0}, {target}"),
    ("branch(sle(0, reg))", "bgez {0}, {target}"),
    *(
        rule
        for kind, u in (("s", ""), ("u", "u"))
        for rule in (
            (f"branch({kind}lt(reg, s16))", f"slti{u} {{t}}, {{0}}, {{1}}; bne {{t}}, $zero, {{target}}"),
            (f"branch({kind}lt(below16, reg))", f"slti{u} {{t}}, {{1}}, {{0}}; beq {{t}}, $zero, {{target}}"),
            (f"branch({kind}lt(reg, reg))", f"slt{u} {{t}}, {{0}}, {{1}}; bne {{t}}, $zero, {{target}}"),
            (f"branch({kind}le(reg, below16))", f"slti{u} {{t}}, {{0}}, {{1}}; bne {{t}}, $zero, {{target}}"),
            (f"branch({kind}le(s16, reg))", f"slti{u} {{t}}, {{1}}, {{0}}; beq {{t}}, $zero, {{target}}"),
            (f"branch({kind}le(reg, reg))", f"slt{u} {{t}}, {{1}}, {{0}}; beq {{t}}, $zero, {{target}}"),
        )
    ),
]

ABSOLUTE: dict[str, list[Rule]] = {
    "reg": [("symbol", "lui {r}, %hi({0}); addiu {r}, {r}, %lo({0})")],
    "address": [("symbol", "lui {r}, %hi({0}) => %lo({0})({r})")],
    "effect": [
        ("jump()", "j {target}"),
        (
            "jump_table(reg)",
            "sll {t}, {0}, 2; lui {u}, %hi({target}); addu {t}, {t}, {u}; lw {t}, %lo({target})({t}); jr {t}",
        ),
    ],
}


def position_independent(private: Container[str]) -> dict[str, list[Rule]]:
    """The global offset table holds the address of each exported name, but only the page of a private one."""

    def address(node: Node) -> str:
        assert isinstance(node.leaf, Address) and isinstance(node.leaf.base, str)
        name, offset = node.leaf.base, node.leaf.offset
        if name in private:
            return "lw {r}, %got({0})($gp); addiu {r}, {r}, %lo({0})"
        return f"lw {{r}}, %got({name})($gp)" + (f"; addiu {{r}}, {{r}}, {offset}" if offset else "")

    table = "lw {u}, %got({target})($gp); addu {t}, {t}, {u}; lw {t}, %lo({target})({t})"
    return {
        "reg": [("symbol", address)],
        "address": [],
        "effect": [
            ("jump()", "b {target}"),
            ("jump_table(reg)", f"sll {{t}}, {{0}}, 2; {table}; addu {{t}}, {{t}}, $gp; jr {{t}}"),
        ],
    }


def load_word(register: str, number: int) -> str:
    high, low = divmod(number % 2**32, 2**16)
    if not high:
        return f"li {register}, {low}"
    return f"lui {register}, {high:#x}" + (f"; ori {register}, {register}, {low:#x}" if low else "")


def make_table(addressing: dict[str, list[Rule]], split: Callable[[Constant], list[Constant]]) -> Table:
    def load_float(node: Node) -> str:
        assert isinstance(node.leaf, Constant)
        return "; ".join(
            f"{load_word('{t}', word.unsigned)}; {move} {{t}}, {{r}}"
            if word.value
            else f"{move} $zero, {{r}}"
            for move, word in zip(("mtc1", "mthc1"), split(node.leaf), strict=False)
        )

    goals: dict[str, list[Rule]] = {
        "reg": [*addressing["reg"], *REGISTER, ("float", load_float)],
        "address": addressing["address"] + ADDRESS,
        "divisor": DIVISOR,
        "effect": addressing["effect"] + EFFECT,
    }
    return Table(goals, KINDS)
