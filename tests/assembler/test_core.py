"""The shared passes, driven by hand with no machine's syntax."""

import re

import pytest

from stepdown.assembler.assembly import Assembly
from stepdown.assembler.expressions import Grammar, Known, Name, Sum
from stepdown.assembler.tokens import Cursor, scan
from stepdown.machines.mips.instructions import ARCHITECTURE
from stepdown.objects.model import ObjectFile, RelocationType, Section
from stepdown.source.diagnostics import Mistake, Report
from stepdown.source.text import Source, Span, encode_text

HERE = Span(Source("test", "x"), 0, 1)
WORD = RelocationType("word", 4, 32, "S + A", lambda s, a, p: s + a)


def atom(cursor):
    _, text, span = cursor.take()
    return Known(Sum(int(text)), span) if text.isdigit() else Name(text, span)


def parse(text):
    tokens = list(scan(re.compile(r"(?P<any>\w+|<<|\S)"), Source("test", text)))
    return Grammar({"<": 1, "+": 2, "-": 2, "*": 3, "/": 3, "%": 3, "<<": 3}, atom).parse(Cursor(tokens))


def start(address=None):
    return Assembly(
        ObjectFile("test", "mips", "big"), ARCHITECTURE, Section("code", "code", address), Report()
    )


def code_of(action, *arguments):
    with pytest.raises(Mistake) as failure:
        action(*arguments)
    return failure.value.diagnostic.code


@pytest.mark.parametrize(
    ("text", "number"),
    [("2 + 3 * 4", 14), ("9 - 3 - 2", 4), ("-(7) / 2", -3), ("-7 % 2", -1), ("~0", -1), ("1 < 2", -1)],
)
def test_arithmetic_is_cs(text, number):
    assert start().number(parse(text)) == number


@pytest.mark.parametrize(
    ("text", "code"),
    [("1 / 0", "bad-arithmetic"), ("1 << -1", "bad-arithmetic"), ("1 << 999999999999", "out-of-range")],
)
def test_arithmetic_with_no_value_is_a_mistake(text, code):
    assert code_of(start().number, parse(text)) == code


def test_addresses_cancel_within_a_section():
    assembly = start()
    assembly.label(Name("a", HERE))
    assembly.reserve(6, HERE)
    assembly.label(Name("b", HERE))
    assert assembly.number(parse("(b - a) * 2")) == 12
    assert assembly.value(parse("b + b - a")) == Sum(12, ((assembly.section, 1),))
    assert code_of(assembly.number, parse("b")) == "not-a-number"
    assert code_of(assembly.value, parse("b * 2")) == "address-arithmetic"


def test_labels_in_a_fixed_section_are_numbers_and_align_by_address():
    assembly = start(0x1002)
    assembly.align(8, HERE)
    assembly.label(Name("a", HERE))
    assert assembly.number(parse("a")) == 0x1008


def test_pass_2_fills_in_forward_references_and_leaves_external_ones_to_the_linker():
    assembly = start()
    assembly.declare(Name("outside", HERE))

    def external(site):
        site.relocate(WORD, assembly.value(parse("outside + 4")), HERE)
        return 0

    assembly.defer(2, HERE, "data", lambda site: assembly.number(parse("later")))
    assembly.defer(4, HERE, "data", external)
    assembly.emit(b"\xff", HERE)
    assembly.equate(Name("later", HERE), parse("0 - 2"))
    (section,) = assembly.finish().sections
    assert section.data.hex() == "fffe00000000ff"
    assert [(each.offset, each.target.name, each.addend) for each in section.relocations] == [
        (2, "outside", 4)
    ]


def test_a_cycle_of_equates_is_reported_once():
    assembly = start()
    for name, text in (("a", "b"), ("b", "c"), ("c", "a")):
        assembly.equate(Name(name, HERE), parse(text))
    assembly.finish()
    assert [each.code for each in assembly.report.diagnostics] == ["circular-symbol"]


def test_only_an_equate_can_be_defined_again():
    assembly = start()
    assembly.label(Name("a", HERE))
    assembly.equate(Name("n", HERE), parse("1"))
    assert assembly.number(parse("n")) == 1
    assembly.forget("a")
    assembly.forget("n")
    assembly.equate(Name("n", HERE), parse("2"))
    assert assembly.number(parse("n")) == 2
    assert code_of(assembly.label, Name("a", HERE)) == "duplicate-symbol"


def test_text_keeps_undecoded_bytes_and_survives_half_a_surrogate_pair():
    assert encode_text("é\udcff\ud83d") == b"\xc3\xa9\xff\xef\xbf\xbd"
