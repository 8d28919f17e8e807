"""Expected values are worked by hand from C's rules and the programs below."""

import pytest
from support.debugging import debug

from stepdown.debugger import Refusal

C = r"""
enum colour { RED, GREEN = 5 };
struct point { short x; unsigned wide : 5; int narrow : 3; union { int i; float f; }; };
struct point points[2] = {{-3, 17, -2, {7}}, {4, 1, 1, {0}}};
enum colour tint = GREEN;
char name[8] = "a\tb\033";
const char *word = "héllo";
unsigned char high = 200;
long long big = -5000000000;
float third = 1.0f / 3;
double half = 0.5;
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, many[1000], shadowed = 1;
int other(void) { static int count = 1; return count; }
int main(void) {
    static int count = 2;
    struct point *p = &points[1], *none = 0;
    int (*call)(void) = other;
    int shadowed = 2;
    { int shadowed = 3;
      return shadowed + count + p->x + call() + !none; }
}
"""
MIPS = """
        .data
count:  .word 5
list:   .word 10, 20, -30
flag:   .byte 1
text:   .asciiz "hi"
        .align 3
real:   .double 2.5
        .text
main:   li $t0, -1
        la $t1, list
        l.d $f2, real
        li $t2, 0x3fc00000
        mtc1 $t2, $f4
stop:   jr $ra
"""


@pytest.fixture(scope="module")
def c():
    session = debug(C, name="test.c")
    session.advance("20")
    return session


@pytest.fixture(scope="module")
def mips():
    session = debug(MIPS)
    session.advance("stop")
    return session


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("1 + 2 * 3 - -4", "11"),
        ("-7 / 2", "-3"),
        ("-7 % 2", "-1"),
        ("-8 >> 1", "-4"),
        ("0xffffffff >> 28", "15"),
        ("1 < 2 == 1 ? 'a' : 0", "97 'a'"),
        ("~0 & 0b101 | 8", "13"),
        ("-1 < 0x80000000", "0"),  # unsigned, as in C
        ("points[0].x", "-3"),
        ("points[0].wide + points[0].narrow", "15"),
        ("points[0].i", "7"),
        ("*p", "{x = 4, wide = 1, narrow = 1, {i = 0, f = 0.0}}"),
        ("p - points", "1"),
        ("(p - 1)->x", "-3"),
        ("none && none->x", "0"),
        ("tint", "GREEN"),
        ("tint == GREEN", "1"),
        ("name", r'"a\tb\033"'),
        ("high", "200"),
        ("(char)high", r"-56 '\310'"),
        ("big / 2", "-2500000000"),
        ("third", "0.33333334"),
        ("half * 3", "1.5"),
        ("(int)(half + 2)", "2"),
        ("grid", "{{1, 2, 3}, {4, 5, 6}}"),
        ("grid[1][2]", "6"),
        ("grid[0][1]@3", "{2, 3, 4}"),
        ("*(int *)((char *)grid + 4)", "2"),
        ("sizeof grid + sizeof(long long)", "32"),
        ("shadowed", "3"),
        ("count", "2"),
        ("call == other", "1"),
        ("‘a’ + 0", "97"),
    ],
)
def test_c(c, expression, text):
    assert c.evaluate(expression).text == text


def test_strings_are_decoded_and_long_arrays_cut(c):
    assert c.evaluate("word").text.endswith(' "héllo"')
    assert c.evaluate("many").text == "{" + "0, " * 200 + "...}"


@pytest.mark.parametrize(
    ("expression", "format", "text"),
    [
        ("$t0", "", "-1 (0xffffffff)"),
        ("$8", "u", "4294967295"),
        ("t0 == 0xffffffff && $t0 < 0", "", "1"),
        ("$t1", "", "268500996 (0x10010004 <list>)"),
        ("$t1 == list", "", "1"),
        ("*($t1 + 8)", "d", "-30"),
        ("*(list + 4)", "x", "0x00000014"),
        ("list[1]", "t", "00000000000000000000000000010100"),
        ("list", "", "0x10010004 <list>: {10, 20, -30}"),
        ("*flag", "x", "0x01"),
        ("text", "", '0x10010011 <text>: "hi"'),
        ("$f2.d", "", "2.5"),
        ("$f4", "", "1.5"),
        ("$t2", "f", "1.5"),
        ("*(double *)real", "", "2.5"),
    ],
)
def test_assembly(mips, expression, format, text):
    assert mips.evaluate(expression, format=format).text == text


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("", "expected a value"),
        ("1 2", "expected an operator"),
        ("(1", r"expected `\)`"),
        ("1 ` 2", "no meaning"),
        ("0xZ", "not a number"),
        ("9" * 5000, "does not fit"),
        ("(" * 500 + "1" + ")" * 500, "at most 200"),
        ("shadowd", "nothing here is called"),
        ("1 / 0", "division by zero"),
        ("none->x", "no memory at 0x00000000"),
        ("p->y", "no member"),
        ("*p + 1", "not a number"),
        ("half % 2", "whole numbers"),
        ("&5", "no address"),
        ("(struct nothing *)0", "no type"),
        ("count = 1", "cannot be used here"),
        ("1 + other()", "cannot be part"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_refused_in_words(c, expression, message):
    with pytest.raises(Refusal, match=message):
        c.evaluate(expression)


def test_comparing_a_label_with_a_number_is_taken_for_a_slip(mips):
    with pytest.raises(Refusal, match="is a label"):
        mips.breakpoints.add("stop", "count == 5")


def test_each_machine_reads_numbers_as_it_writes_them():
    lc3 = debug(".ORIG x3000\nLD R0, N\nHALT\nN .FILL #-2\n.END", "lc3")
    lc3.step()
    assert [lc3.evaluate(each).number for each in ("r0 == xFFFE", "R0 + #-3", "*x3002", "*n")] == [
        1,
        -5,
        -2,
        -2,
    ]
    sic = debug("P START 1000\nA LDA N\n RSUB\nN WORD 7\n END A", "sic")
    sic.step()
    assert [sic.evaluate(each).number for each in ("*001006", "*X'1006'", "$A", "A + 0")] == [7, 7, 7, 0x1000]


def test_setting_converts_to_the_type_and_leaves_neighbours_alone():
    session = debug(C, name="test.c")
    session.advance("20")
    for place, value in {"points[0].wide": "33", "p->x": "-half * 4", "third": "2", "name": '"xy"'}.items():
        session.set(place, value)
    found = [
        session.evaluate(each).text
        for each in ("points[0].wide", "points[0].narrow", "p->x", "third", "name")
    ]
    assert found == ["1", "-2", "-2", "2.0", '"xy"']
    assert session.proceed().status == 3 + 2 - 2 + 1 + 1


def test_status_registers_and_the_wide_float_can_be_set():
    session = debug("P START 0\n +LDB #0\n J *\n END P", "sicxe", options={"floats": "book"})
    session.set("F", "1.5")
    session.set("CC", "<")
    assert (session.evaluate("F", format="x").text, session.evaluate("CC").text) == ("0x401C00000000", "<")


@pytest.mark.parametrize(
    ("directive", "shown"),
    [
        (".byte 1, 2", "{1, 2}"),
        (".byte 1, 2, 3, 4", "{1, 2, 3, 4}"),
        (".byte ',', 'b', 0, 1", "{44, 98, 0, 1}"),
        (".byte 7:4", "{7, 7, 7, 7}"),
        (".half 1, 2, 3, 4  # a, b", "{1, 2, 3, 4}"),
        (".word 1, 2", "{1, 2}"),
        (".word 5:2", "{5, 5}"),
    ],
)
def test_a_list_of_data_is_shown_item_by_item(directive, shown):
    session = debug(f".data\nitems: {directive}\n.text\nmain: jr $ra\n")
    assert session.evaluate("items").text.endswith(f": {shown}")
