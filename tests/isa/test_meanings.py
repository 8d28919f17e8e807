"""Python that looks right in a meaning either is right, or is an error that says what to write."""

import threading

import pytest

from stepdown.isa.cpu import Cpu
from stepdown.isa.operands import Bank, Immediate
from stepdown.isa.table import Decoded, Instruction
from stepdown.isa.values import Register, constant, select

X, Y = Register("x", 0, 16), Register("y", 1, 16)
OPERANDS = {"rd": Bank([X, Y]), "rs": Bank([X, Y]), "three": Immediate(16)}


def trace(meaning):
    row = Instruction("try", "rd:1 rs:1 three:6", meaning, "test", OPERANDS)
    cpu = Cpu(0, 1, 16, "big", frozenset())
    Decoded(row, row.encode(rd=0, rs=1, three=3), 0, 1).perform(cpu)
    return cpu.effects()


def effects_of(code):
    return trace(
        lambda cpu, **fields: exec(code, {"cpu": cpu, "a": cpu[X], "b": cpu[Y], "select": select, **fields})
    )


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("if a == b: pass", r"a\.eq\(b\)"),
        ("if a == a: pass", r"a\.eq\(b\)"),
        ("if 0 != a: pass", r"a\.ne\(b\)"),
        ("if three == 3: pass", r"a\.eq\(b\)"),
        ("cpu[rd] = int(a == b)", r"a\.eq\(b\)"),
        ("cpu.escape(print, a == b)", r"a\.eq\(b\)"),
        ("if a in (0, 1): pass", r"a\.eq\(b\)"),
        ("match a:\n case 0: pass", r"a\.eq\(b\)"),
        ("if a: pass", r"select\(\) or when="),
        ("a.eq(0) or b.eq(0)", r"&, \| and ~"),
        ("not a", r"&, \| and ~"),
        ("a < b", r"a\.lt\(b\)"),
        ("0 <= a", r"a\.lt\(b\)"),
        ("max(a, b)", r"choose with select\(\)"),
        ("a // 2", r"a\.div\(b\)"),
        ("7 % a", r"\.rem"),
        ("if rs == 0: pass", r"cpu\[register\]\.eq"),
        ("if rs != 0: pass", r"cpu\[register\]\.eq"),
        ("if rs < rd: pass", r"cpu\[register\]\.lt"),
        ("cpu[rd] = rs", r"write cpu\[register\]"),
        ("cpu[rd] = a + rs", r"write cpu\[register\]"),
        ("cpu[rd] = rs + rd", r"write cpu\[register\]"),
        ("cpu[rd] = 1.5", "not a value or an integer"),
        ("cpu[rd] = a.lt(b)", r"use \.zext\(16\)"),
        ("cpu.jump(0, when=a)", r"\.ne\(0\)"),
        ("cpu.print('byte', a, when=b)", r"\.ne\(0\)"),
        ("cpu[rd] = select(a.eq(b), 1, 0).zext(16)", "width=32"),
        ("a.bits(0, 7)", "high position first"),
        ("cpu.load(a, 2).zext(16)", "in bits"),
        ("cpu.store(a, 0)", r"constant\(number, bits\)"),
        ("cpu.store(a, rs)", r"cpu\[register\]"),
        ("cpu.store(a, a.eq(b))", "whole bytes"),
        ("cpu.jump(0, when=a.eq(b)); cpu.jump(4)", "jumps once"),
        ("cpu.print('hex', a)", "byte, decimal, string"),
        ("cpu.print('byte', 10)", r"constant\(number, bits\)"),
        ("cpu.print('decimal', a); cpu.print('byte', b)", "prints once"),
        ("cpu.print('decimal', a); cpu.store(a, b)", "prints once"),
        ("cpu.store(a, b); cpu.print('decimal', a)", "prints once"),
    ],
)
def test_a_slip_names_what_to_write(code, advice):
    with pytest.raises((TypeError, AssertionError), match=advice):
        effects_of(code)


@pytest.mark.parametrize(
    ("formula", "number"),
    [
        ("4 + three", 7),
        ("1 - three", 0xFFFE),
        ("5 * three", 15),
        ("6 & three", 2),
        ("6 | three", 7),
        ("6 ^ three", 5),
        ("1 << three", 8),
        ("40 >> three", 5),
        ("sum([three, three])", 6),
        ("1 if rd == rs else 2", 2),
        ("1 if rd != rs else 2", 1),
    ],
)
def test_a_plain_number_may_come_first_and_registers_may_be_told_apart(formula, number):
    ((_, value),) = effects_of(f"cpu[rd] = {formula}").writes
    assert value.known == number


def test_outside_a_meaning_equality_is_identity():
    one, two, seen = constant(1, 8), constant(2, 8), []

    def compare():
        seen.append((two in (one, two), one == two, one != two, X in (0, Y)))

    def meaning(cpu, **fields):
        elsewhere = threading.Thread(target=compare)
        elsewhere.start()
        elsewhere.join()
        compare()

    with pytest.raises(TypeError):
        trace(meaning)
    compare()
    assert seen == [(True, False, True, False)] * 2
