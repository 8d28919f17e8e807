"""Which definition a name gets, which library members are taken, and what a failed link says."""

import pytest
from support.running import ROOT, build, errors, output

from stepdown import Source

PRINT = "li $v0, 1\nsyscall\nli $v0, 10\nsyscall\n"
PRINT_X = f".text\nmain: lw $a0, x\n{PRINT}"


def data(binding, value):
    return f".data\n.{binding} x\nx: .word {value}\n"


@pytest.mark.parametrize(
    ("others", "printed"),
    [
        ([data("globl", 1)], "1"),
        ([data("weak", 1), data("globl", 2)], "2"),
        ([data("weak", 1), data("weak", 2)], "1"),
        ([".comm x, 4", data("globl", 2)], "2"),
        ([data("weak", 1), ".comm x, 4"], "0"),
        ([".data\nx: .word 1", data("globl", 2)], "2"),
    ],
)
def test_global_beats_common_beats_weak(others, printed):
    assert output([PRINT_X, *others], "mips") == printed


def test_a_local_hides_another_files_global():
    assert output([PRINT_X + ".data\nx: .word 5", data("globl", 2)], "mips") == "5"


def test_a_missing_weak_symbol_is_zero():
    assert output(f".weak x\nmain: la $a0, x+4\n{PRINT}", "mips") == "4"


def test_common_blocks_merge_into_the_largest():
    image = build([PRINT_X, ".comm x, 12\n.comm y, 12", ".comm x, 400, 64"], "mips").image
    x, y = image.find("x"), image.find("y")
    assert (x.symbol.size, x.address % 64) == (400, 0)
    assert y.address >= x.address + 400 or y.address + 12 <= x.address


def test_an_undefined_symbol_is_one_error_that_names_every_use():
    (problem,) = errors(["main: la $t0, gone\njal gone", "other: j gone"], "mips")
    places = [(label.span.source.name, label.span.line) for label in problem.labels]
    assert (problem.code, places) == ("undefined-symbol", [("test.s", 1), ("test.s", 2), ("1test.s", 1)])


@pytest.mark.parametrize(
    ("machine", "sources", "advice"),
    [
        ("mips", ["main: jal f", "f: jr $ra"], ".globl f"),
        ("sicxe", ["A START 0\n EXTREF F\n +JSUB F\n END", "B START 0\nF RSUB\n END"], "EXTDEF F"),
    ],
)
def test_a_name_that_is_not_exported_says_how_to_export_it(machine, sources, advice):
    (problem,) = errors(sources, machine)
    assert advice in problem.help
    assert problem.labels[-1].span.source.name.startswith("1")


def test_a_misspelt_name_gets_a_suggestion():
    (problem,) = errors(["main: jal comptue", ".globl compute\ncompute: jr $ra"], "mips")
    assert "`compute`" in problem.help


def test_names_keep_their_case():
    (problem,) = errors(["main: jal go", ".globl GO\nGO: jr $ra"], "mips")
    assert problem.code == "undefined-symbol"


def test_a_duplicate_names_every_definition_even_if_unused():
    (problem,) = errors(["main: nop", *[data("globl", 1)] * 3], "mips")
    assert (problem.code, len(problem.labels)) == ("duplicate-symbol", 3)


def test_on_the_lc3_a_clash_matters_only_if_imported():
    blocks = [f".ORIG x{origin}\nX .FILL 1\n.END" for origin in (4000, 5000)]
    assert build([".ORIG x3000\nHALT\n.END", *blocks], "lc3").image.entry == 0x3000
    (problem,) = errors([".ORIG x3000\n.EXTERNAL X\n.FILL X\n.END", *blocks], "lc3")
    assert (problem.code, len(problem.labels)) == ("duplicate-symbol", 3)


@pytest.mark.parametrize(
    ("machine", "sources"),
    [
        ("mips", ["main: beq $0, $0, far", ".text 0x00500000\n.globl far\nfar: nop"]),
        ("mips", ["main: j far", ".ktext\n.globl far\nfar: nop"]),
        ("lc3", [".ORIG x3000\n.EXTERNAL FAR\nBR FAR\n.END", ".ORIG x3101\nFAR HALT\n.END"]),
    ],
)
def test_a_field_that_is_too_narrow_shows_both_ends(machine, sources):
    (problem,) = errors(sources, machine)
    assert (problem.code, len(problem.labels)) == ("out-of-reach", 2)


def test_overlapping_sections_are_refused():
    (problem,) = errors([".ORIG x3000\n.BLKW 5\n.END", ".ORIG x3004\nHALT\n.END"], "lc3")
    assert (problem.code, "x3004" in problem.message) == ("overlap", True)


def test_byte_orders_cannot_be_mixed(shop):
    shop.do("as sum.s --set byte-order=big -o sum.o")
    assert "sum.s is big-endian" in shop.refusal("run total.s sum.o")


def test_a_forgotten_label_is_not_taken_from_the_c_library():
    assert [each.code for each in errors("main: j exit", "mips")] == ["undefined-symbol"]


def test_only_the_members_that_are_wanted_are_taken_whatever_the_order(shop):
    shop.write(
        main_s=f"main: jal a\nmove $a0, $v0\n{PRINT}",
        a_s=".globl a, c\na: j b\nc: li $v0, 9\njr $ra",
        b_s=".globl b\nb: j d",
        d_s=".globl d\nd: j c",
    )
    shop.do(*(f"as -m mips {name}.s -o {name}.o" for name in ("a", "b", "d", "sum")))
    shop.do("ar rcs libone.a d.o sum.o a.o", "ar rcs libtwo.a b.o")
    assert shop.do("run -ltwo -lone main.s") == "9"
    taken = shop.do("ld libtwo.a libone.a main.s --map -").split("\n\n")[0].splitlines()[2:]
    assert [row.split()[0] for row in taken] == ["libone.a(a.o)", "libtwo.a(b.o)", "libone.a(d.o)"]


def test_a_members_unused_sections_are_dropped_with_what_they_want(shop):
    shop.write(
        main_s=".globl main\n.type main, @function\nmain: j used",
        lib_s='.section .text.used,"ax"\n.globl used\nused: li $v0, 3\njr $ra\n'
        '.section .text.unused,"ax"\n.globl unused\nunused: j nowhere',
    )
    shop.do("as lib.s -o lib.o", "ar r lib.a lib.o")
    assert "lib.a(lib.o)  .text.unused" in shop.do("ld main.s lib.a -o prog --map -")
    assert shop.attempt("run prog").status == 3
    assert "unused" not in shop.do("dump -t prog")
    assert "`nowhere` is not defined" in shop.refusal("ld main.s lib.o")


def test_the_programs_own_definition_beats_a_members(shop):
    shop.write(main_s=f".globl sum\nmain: jal f\nlw $a0, sum\n{PRINT}.data\nsum: .word 8")
    shop.write(lib_s=".globl f, sum\nf: jr $ra\n.data\nsum: .word 1")
    shop.do("as lib.s -o lib.o", "ar r lib.a lib.o")
    assert shop.do("run main.s lib.a") == "8"


def test_a_missing_library_says_where_it_looked(shop):
    assert "looked for libnone.so and libnone.a in lib, ." in shop.refusal("run total.s -L lib -lnone")


def test_the_load_map_is_the_books(shop):
    sources = " ".join(str(ROOT / "examples" / "sic" / f"prog{each}.asm") for each in "abc")
    table = shop.do(f"ld {sources} --load-address 0x4000 --map -").split("\n\n")[0].splitlines()[2:]
    assert [" ".join(row.split()[:3]) for row in table] == [
        *("PROGA 004000 000063", "LISTA 004040", "ENDA 004054"),
        *("PROGB 004063 00007F", "LISTB 0040C3", "ENDB 0040D3"),
        *("PROGC 0040E2 000051", "LISTC 004112", "ENDC 004124"),
    ]
    assert shop.do("run a.obj").split() == ["004126"] * 3


def test_errors_about_compiled_names_show_the_c():
    one = Source("one.c", "static int f(void) { return 1; }\nint g(void) {\n return f(); }\n")
    other = Source("other.c", "int f(void);\nint g(void) { return 2; }\nint main(void) { return f(); }\n")
    twice, missing = sorted(errors([one, other], "mips"), key=lambda each: each.code)
    assert {label.span.source.name for each in (twice, missing) for label in each.labels} == {
        "one.c",
        "other.c",
    }
    assert (twice.code, missing.help) == ("duplicate-symbol", "take `static` off its definition")


def test_an_address_is_named_by_a_label_in_its_own_section():
    program = "A START 0\n EXTDEF AEND\n RSUB\nAEND EQU *\nB CSECT\n RSUB\n END\n"
    assert build(program, "sicxe").image.label_before(3).symbol.name == "B"


def test_an_exported_alias_of_a_weak_label_names_that_files_own():
    alias = ".data\n.word 0\n.weak w\nw: .word 7\n.globl x\nx = w\n"
    assert output([PRINT_X, alias, ".data\n.globl w\nw: .word 8"], "mips", dialect="gnu") == "7"


@pytest.mark.parametrize("value", ["other + 4", "here + here"])
def test_an_equate_that_no_symbol_table_can_hold_is_not_exported(value):
    alias = f".data\nhere: .word 0\n.globl x, other\nx = {value}\n"
    (refusal,) = errors([PRINT_X, alias], "mips", dialect="gnu")
    assert (refusal.code, refusal.span.text) == ("address-arithmetic", value)


def test_a_file_that_is_given_with_its_own_object_is_named(shop):
    shop.do("as sum.s -o sum.o")
    assert "sum.s is in the program twice" in shop.refusal("run total.s sum.s sum.o")


def test_an_error_shows_twenty_uses_and_counts_the_rest():
    for uses, notes in ((20, ()), (23, ("also used: 3 more places",))):
        (refusal,) = errors(".globl f\nmain:\n" + "jal f\n" * uses, "mips")
        assert (len(refusal.labels), refusal.notes) == (20, notes)


def test_an_address_is_not_named_by_a_compilers_own_label():
    image = build("main: nop\n.Ltest3: nop\nnop\n", "mips", dialect="mars").image
    assert image.label_before(0x00400008).symbol.name == "main"
