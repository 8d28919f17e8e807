"""Constants and layouts follow the target, not the host. The values are worked by hand from C99."""

import pytest
from support.c import MIPS, WORDS_16, WORDS_24, diagnostics, module_of

PRELUDE = """#include <float.h>
#include <limits.h>
#include <stddef.h>
#define IS(expression, type) _Generic(expression, type: 1, default: 0)
struct mixed { char c; long l; short s; };
struct bits { char c; int a : 3, b : 14; int : 0; unsigned z : 2; };
extern long table[9];
enum sign { MINUS = -1 }; enum plain { ONE = 1 };
"""

FACTS = {
    MIPS: [
        "sizeof(struct mixed) == 12 && offsetof(struct mixed, s) == 8 && sizeof(struct bits) == 8",
        "sizeof(struct { char c; double d; }) == 16 && sizeof(union { char c[5]; int i; }) == 8",
        "sizeof(struct __attribute__((packed)) { char c; int i; }) == 5",
        "offsetof(struct { char c; _Alignas(16) char d; }, d) == 16",
        "(size_t)&((struct { int a, b[4]; } *)0)->b[2] == 12",
        "IS(2147483648, long long) && IS(0x80000000, unsigned) && IS(1L + 1U, unsigned long)",
        "IS((unsigned short)1 + 1, int) && IS(1 ? 'a' : 1.f, float) && IS(1LL << 1U, long long)",
        "IS(1 ? (const int *)0 : (void *)1, const void *) && IS(1 ? (int *)0 : NULL, int *)",
        "&table[2] - (table + 7) == -5 && (_Bool)table",
        "(enum sign)-1 < 0 && (enum plain)-1 > 0",
        "-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && -1 > 0U && '\\xff' == -1",
        "0.1f != 0.1 && (float)0.1 == 0.1f && 16777217 == 16777216.f && 0x1.8p1 == 3",
        "1.00000005960464477539062501f > 1 && 1.000000059604644775390625f == 1",  # rounded once, to even
        "0x1p-149f > 0 && 0x1p-150f == 0 && 1e999 > DBL_MAX && (_Bool)0.5 == 1 && (int)-2.9 == -2",
        "DBL_DIG == 15 && FLT_MIN_10_EXP == -37 && DBL_MAX_10_EXP == 308 && 1 + DBL_EPSILON / 2 == 1",
        'sizeof "é" "\\1" "23" == 6 && sizeof L"é" == 8 && \'ab\' == 0x6162',
        "sizeof((int[]){1, [7] = 2, 3}) == 36 && sizeof((int[][2]){1, 2, 3}) == 16",
    ],
    WORDS_16: [
        "CHAR_BIT == 16 && sizeof(long) == 2 && sizeof(struct mixed) == 4 && sizeof(struct bits) == 4",
        "IS(32768, long) && IS(0x8000, unsigned) && IS((unsigned char)1 + 1, unsigned) && IS(1L + 1U, long)",
        "65535U + 1 == 0 && (char)200 == 200 && UCHAR_MAX == 65535 && 0.1 == 0.1f",
    ],
    WORDS_24: [
        "INT_MAX == 8388607 && UINT_MAX == 0xFFFFFF && LONG_MAX == 0x7FFFFFFFFFFF",
        "sizeof(struct mixed) == 10 && offsetof(struct mixed, l) == 1",
        "IS(8388608, long) && 0xFFFFFF + 1 == 0 && '\\xff' == 255 && CHAR_MIN == 0",
        "1 + 0x1p-35 > 1 && 1 + 0x1p-36 == 1 && DBL_MANT_DIG == 36",
    ],
}


@pytest.mark.parametrize(
    ("model", "fact"),
    [pytest.param(model, fact, id=f"{model.name} {fact}") for model in FACTS for fact in FACTS[model]],
)
def test_fact(model, fact):
    assert diagnostics(f'{PRELUDE}_Static_assert({fact}, "");', model) == []


@pytest.mark.parametrize(
    ("model", "units"), [(MIPS, {0: 0x8D, 1: 0x07}), (WORDS_16, {0: 0x078D}), (WORDS_24, {0: 0xBE, 1: 0x20})]
)
def test_bit_fields_fill_from_the_end_that_the_byte_order_starts_at(model, units):
    (data,) = module_of("struct { unsigned a : 3, b : 8; } s = {5, 0xF1};", model).globals
    assert {offset: value.value for offset, value in data.contents} == units


def test_debug_types_describe_a_structure_that_points_at_itself():
    module = module_of("struct node { unsigned char mark : 3; struct node *next; } list[2];")
    array = module.debug_types[module.globals[0].debug_type]
    mark, link = module.debug_types[array.target].members
    assert (array.name, array.size, mark.bit_width, link.offset) == ("struct node[2]", 16, 3, 4)
    assert module.debug_types[link.type][:4] == ("pointer", "struct node *", 4, array.target)


def test_a_slot_knows_the_lines_of_its_scope():
    text = "void f(int n)\n{\n for (int i = 0; i < n; i++) {\n  int j = i;\n }\n}"
    scopes = {slot.name: slot.scope for slot in module_of(text).functions[0].slots}
    assert scopes == {"n": (1, 6), "i": (3, 5), "j": (4, 5)}
