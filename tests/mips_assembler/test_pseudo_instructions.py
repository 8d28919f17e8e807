"""Each pseudo-instruction computes what its name says, in every dialect and at the ends of the range."""

import operator
from itertools import product

import pytest
from support.mips_assembly import codes_of, listing_of
from support.running import output, run

from stepdown.machines.mips.syntax.expansion import HOLES, pseudo_form, steps
from stepdown.machines.mips.syntax.instructions import is_mnemonic
from stepdown.machines.mips.syntax.pseudo import PSEUDOS

DIALECTS = [None, "mars", "spim", "gnu"]
EDGES = [0, -1, 7, 32768, -32768, 65536, 2**31 - 1, -(2**31)]
RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
END = "\nli $v0, 10\nsyscall\n"


def unsigned(number):
    return number % 2**32


def signed(number):
    return (number + 2**31) % 2**32 - 2**31


def results(snippets, **settings):
    """What each snippet leaves in $a0."""
    body = "".join(f"{snippet}\njal show\n" for snippet in snippets)
    show = "show: li $v0, 1\nsyscall\nli $a0, 32\nli $v0, 11\nsyscall\njr $ra\n"
    data = ".data\nbytes: .byte 1, 2, 3, 4, 0x85, 0x86, 7, 8\nroom: .space 16\n.text\n"
    return [int(each) for each in output(f"{data}main:\n{body}{END}{show}", "mips", **settings).split()]


def test_the_table_is_well_formed():
    for row in (row for rows in PSEUDOS.values() for row in rows):
        assert row.summary.endswith(".") and "\n" not in row.summary
        assert all(name in HOLES for name, _ in pseudo_form(row).holes)
        assert all(is_mnemonic(mnemonic) for mnemonic, _ in steps(row.expansion))


def test_readers_see_one_form_for_all_sizes_of_number():
    assert {row.shown for row in PSEUDOS["li"]} == {"li rd, imm", "li rd, label"}


@pytest.mark.parametrize("dialect", [None, "gnu"])
@pytest.mark.parametrize("name", [*RELATIONS, "ltu", "leu", "gtu", "geu"])
def test_comparisons_with_numbers(name, dialect):
    seen = unsigned if name.endswith("u") else signed
    pairs = list(product([0, -1, 2**31 - 1, -(2**31)], EDGES))
    sets = [f"li $t0, {a}\ns{name} $a0, $t0, {b}" for a, b in pairs]
    branches = [
        f"li $t0, {a}\nli $a0, 1\nb{name} $t0, {b}, L{i}\nli $a0, 0\nL{i}:" for i, (a, b) in enumerate(pairs)
    ]
    expected = [int(RELATIONS[name[:2]](seen(a), seen(b))) for a, b in pairs]
    assert results(sets + branches, dialect=dialect) == expected * 2


ARITHMETIC = {
    "addu": operator.add,
    "subu": operator.sub,
    "subiu": operator.sub,
    "and": operator.and_,
    "ori": operator.or_,
    "xor": operator.xor,
    "nor": lambda a, b: ~(a | b),
    "mul": operator.mul,
    "mulu": operator.mul,
    "divu": lambda a, b: unsigned(a) // unsigned(b),
    "remu": lambda a, b: unsigned(a) % unsigned(b),
    "div": lambda a, b: int(a / b),
    "rem": lambda a, b: a - b * int(a / b),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_arithmetic_with_numbers(dialect):
    cases = list(product(ARITHMETIC, [-100_001], EDGES[1:]))
    snippets = [f"li $t0, {a}\n{name} $a0, $t0, {b}" for name, a, b in cases]
    assert results(snippets, dialect=dialect) == [signed(ARITHMETIC[name](a, b)) for name, a, b in cases]


# Worked by hand. `bytes` holds 01 02 03 04 85 86 07 08.
FACTS = {
    "li $t0, -9\nabs $a0, $t0": 9,
    "li $t0, 0x80000001\nrol $a0, $t0, 1": 3,
    "li $t0, 6\nror $a0, $t0, 0": 6,
    "li $t0, 6\nli $t1, 1\nror $a0, $t0, $t1": 3,
    "li $t0, -7\nli $t1, 2\ndiv $a0, $t0, $t1": -3,
    "li $t0, 3\nsub $a0, 10, $t0": 7,
    "li $t0, 300\nmulo $a0, $t0, -300": -90_000,
    "ulw $a0, bytes+1": signed(0x85040302),
    "la $a0, bytes\nulw $a0, 1($a0)": signed(0x85040302),
    "la $a0, bytes\nulh $a0, 3($a0)": signed(0xFFFF8504),
    "ulhu $a0, bytes+3": 0x8504,
    "la $a0, bytes\nld $a0, ($a0)\nmove $a0, $a1": 0x08078685,
    "li $t0, 0x11223344\nusw $t0, room+1\nush $t0, room+3\nlw $a0, room+4\naddu $a0, $a0, $t0": 0x11223377,
    "li $ra, 6\nsd $ra, room\nld $a0, room": 6,
    "li $t0, 5\npush $t0\nbegin\npush $zero\nend\npop $a0": 5,
    "li.s $f1, -2\nmfc1 $a0, $f1": signed(0xC0000000),
    "li.d $f2, 0.1\nmfc1.d $a0, $f2": signed(0x9999999A),
    "li $t0, LATE\naddi $a0, $t0, LATE\n.equ LATE, 21": 42,
    "li $t0, 4\nla $a0, bytes($t0)\nlbu $a0, ($a0)": 0x85,
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_facts_worked_by_hand(dialect):
    assert dict(zip(FACTS, results(FACTS, dialect=dialect), strict=True)) == FACTS


def test_unaligned_access_follows_the_byte_order():
    snippets = ["ulw $a0, bytes+1", "ulhu $a0, bytes+3", "li $t0, 0x1122\nush $t0, room+1\nlw $a0, room"]
    assert results(snippets, options={"byte-order": "big"}) == [0x02030485, 0x0485, 0x00112200]


@pytest.mark.parametrize("settings", [{}, {"delay_slots": True}, {"dialect": "gnu"}])
@pytest.mark.parametrize("line", ["div $t0, $t1, $zero", "mulo $t0, $t1, $t1", "mulou $t0, $t1, $t1"])
def test_checked_arithmetic_breaks(line, settings):
    result = run(f"main: li $t1, 0x10000\n{line}{END}", "mips", **settings)
    assert [each.span.line for each in result.diagnostics if each.severity == "error"] == [2]


def test_reorder_mode_fills_delay_slots_and_noreorder_does_not():
    text = "main: jr $ra\n.set noreorder\njr $ra\nsyscall"
    assert listing_of(text) == ["jr $ra", "nop", "jr $ra", "syscall"]
    assert listing_of(text, dialect="mars") == ["jr $ra", "jr $ra", "syscall"]


def test_position_independent_calls_go_through_t9_and_restore_gp():
    text = """
        .abicalls
        .globl __start, twice
__start:
        .set noreorder
        bal 1f
        nop
1:      .cpload $ra
        .set reorder
        subu $sp, 32
        .cprestore 16
        lw $a0, six
        jal twice
        lw $t0, six
        addu $a0, $v0, $t0
        li $v0, 4001
        syscall
twice:  addu $v0, $a0, $a0
        move $gp, $zero
        jr $ra
        .data
six:    .word 6
    """
    assert run(text, "mips").status == 18


def test_pseudo_instructions_can_be_switched_off():
    off = {"options": {"pseudo-instructions": False}}
    assert (
        codes_of("main: addi $t0, $t0, 1\nmtc1 $9, $0\nli $t0, 1\nlw $t0, main", **off)
        == ["pseudo-instruction"] * 2
    )
