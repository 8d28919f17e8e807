"""`stepdown diff`. The files that it judges are written by hand, each with one known mistake or none."""

import random
import struct

import pytest
from support.running import ROOT, cli

from stepdown import Settings, Source
from stepdown.explain.diff import KINDS, compare

SIC = """\
SUM     START   0
FIRST   LDX     #0
        LDA     #10
        +LDB    #TABLE
        BASE    TABLE
LOOP    ADD     TABLE,X
        TIX     COUNT
        JLT     LOOP
        STA     TOTAL
        RSUB
COUNT   WORD    1
TOTAL   RESW    1
TABLE   WORD    7
        END     FIRST
"""
RECORDS = """\
HSUM   000000000022
T0000001C05000001000A6910001F1BA0122F20093B2FF70F20064F0000000001
T00001F03000007
M00000705
E000000
"""
LISTING = """\
 5  0000  SUM    START  0
10  0000  FIRST  LDX    #0       050000
15  0003         LDA    #10      01000A
20  0006        +LDB    #TABLE   6910001F
25               BASE   TABLE
30  000A  LOOP   ADD    TABLE,X  1BA012
35  000D         TIX    COUNT    2F2009
40  0010         JLT    LOOP     3B2FF7
45  0013         STA    TOTAL    0F2006
50  0016         RSUB            4F0000
55  0019  COUNT  WORD   1        000001
60  001C  TOTAL  RESW   1
65  001F  TABLE  WORD   7        000007
70               END    FIRST
"""
SYMBOLS = "Name\tValue\nFIRST\t0\nLOOP\tA\nCOUNT\t19\nTOTAL\t1C\nTABLE\t1F\n"
DUMP = """\
04000 05 00 00 01 00 0A 69 10 40 1F 1B A0 12 2F 20 09 ; ......i.@..../ .
04010 3B 2F F7 0F 20 06 4F 00 00 00 00 01 xx xx xx 00 ; ;/.. .O.........
04020 00 07
"""
SIC_TRACE = """\
PC    A       X
0000  000000  000000
0003  00000A  000000
0006  00000A  000000
000A  000011  000000
000D  000011  000001
0010  000011  000001
0013  000011  000001
0016  000011  000001
"""

LC3 = """\
        .ORIG x3000
        LD R1, COUNT
LOOP    ADD R1, R1, #-1
        BRp LOOP
        HALT
COUNT   .FILL 2
TEXT    .STRINGZ "a\\n"
        .END
"""
WORDS = "3000 2203 127F 03FE F025 0002 0061 000A 0000"
LC3_TRACE = """\
PC=x3000 R0=x0000 R1=x0000
PC=x3001 R0=x0000 R1=x0002
PC=x3002 R0=x0000 R1=x0001
PC=x3001 R0=x0000 R1=x0001
PC=x3002 R0=x0000 R1=x0000
PC=x3003 R0=x0000 R1=x0000
"""

MIPS = """\
        .data
n:      .word 5
        .text
main:   addi $t0, $zero, -2
loop:   addi $t0, $t0, 1
        bne $t0, $zero, loop
        move $t1, $t0
        sub $t2, $t0, $t1
        lui $s0, 0x1001
        sw $s0, 0($s0)
        j end
end:    li $v0, 10
        syscall
"""
HEX = "2008fffe 21080001 1500fffe 00084821 01095022 3c101001 ae100000 08100008 2402000a 0000000c"
WRITES = """\
@00400000: $ 8 <= fffffffe
@00400004: $ 8 <= ffffffff
@00400004: $ 8 <= 00000000
@0040000c: $ 9 <= 00000000
@00400014: $16 <= 10010000
@00400018: *10010000 <= 10010000
@00400020: $ 2 <= 0000000a
"""


def lines(words, form="{}"):
    return "".join(f"{form.format(int(each, 16)) if form != '{}' else each}\n" for each in words.split())


def judge(source, yours, name="yours.txt", kind=None, partial=False, **settings):
    data = yours.encode() if isinstance(yours, str) else yours
    settings = Settings(dialect="mars" if source is MIPS else None, **settings)
    return compare([Source("a.asm", source)], settings, name, data, kind, partial=partial)


def edited(text, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return text


def code_first(listing):
    rows = [(row[4:8], row[33:], row[10:33]) for row in listing.splitlines()]
    return "".join(f"| {address} | {code.lower():8} | {text} |\n" for address, code, text in rows)


RIGHT = [
    (SIC, RECORDS, "object"),
    (SIC, edited(RECORDS, "T0000001C050000", "T^000000^03^050000\nT^000003^19^"), "object"),
    (SIC, edited(RECORDS, "M00000705", "M|000007|05|+SUM"), "object"),
    (SIC, edited(RECORDS, "T00001F03", "T00001C06000000"), "object"),
    (SIC, edited(RECORDS, "1BA012", "1BC000"), "object"),  # from BASE rather than PC
    (SIC, RECORDS.replace("\n", "\r\n").encode("utf-16"), "object"),
    (SIC, LISTING, "listing"),
    (SIC, code_first(LISTING), "listing"),
    (SIC, "\n".join(row[:33] for row in LISTING.splitlines()), "intermediate"),
    (SIC, SYMBOLS, "symbols"),
    (SIC, "{'FIRST': 0, 'LOOP': 10, 'COUNT': 25, 'TOTAL': 28, 'TABLE': 31}", "symbols"),
    (SIC, "0000 R FIRST\n000A R LOOP\n0019 R COUNT\n001C R TOTAL\n001F R TABLE\n", "symbols"),
    (SIC, SIC_TRACE, "trace"),
    (LC3, lines(WORDS), "memory"),
    (LC3, lines(WORDS, "{:016b}"), "memory"),
    (LC3, lines(WORDS[5:], "x{:04X}"), "memory"),
    (LC3, "".join(f"x{0x3000 + at:X}: x{each}\n" for at, each in enumerate(WORDS.split()[1:])), "memory"),
    (LC3, "// Symbol table\n//\tLOOP  3001\n//\tCOUNT  3004\n//\tTEXT  3005\n", "symbols"),
    (LC3, LC3_TRACE, "trace"),
    (LC3, LC3_TRACE.replace(" ", "\n"), "trace"),
    (LC3, lines("3000 3001 3002 3001 3002 3003"), "trace"),
    (MIPS, lines(HEX), "memory"),
    (MIPS, lines(HEX, "{:032b}"), "memory"),
    (MIPS, lines(edited(HEX, "00084821", "01004825")), "memory"),  # `or` for `move`
    (MIPS, f"v2.0 raw\n{HEX.replace('0000000c', 'c')} 20*0\n", "memory"),
    (MIPS, struct.pack("<10I", *(int(each, 16) for each in HEX.split())), "memory"),
    (MIPS, "Mem[0x10010000]\t0x00000005\t0x00000000\n", "memory"),
    (MIPS, WRITES, "trace"),
    (MIPS, "".join(row.partition(": ")[2] + "\n" for row in WRITES.splitlines()), "trace"),
    (MIPS, "".join(f"{10 * at + 5}{row}\n" for at, row in enumerate(WRITES.splitlines())), "trace"),
    (MIPS, "".join(f"{4 * at:08x}: {each}\n" for at, each in enumerate(HEX.split())), "memory"),
    (
        MIPS,
        "DEPTH=16;\n" + "".join(f" {at:02x} : {each};\n" for at, each in enumerate(HEX.split())),
        "memory",
    ),
    (MIPS, lines(HEX, "{:d}"), "memory"),
    (MIPS, lines(f"{HEX} 00000005"), "memory"),  # the data follows the code
    (MIPS, "10010000 00000005 00000000\n10010010 00000000 00000001 00000000\n10010020 00000000\n", "memory"),
    (LC3, LC3_TRACE.replace("R1=x0002", "R1=0000000000000010"), "trace"),
]


@pytest.mark.parametrize(("source", "yours", "kind"), RIGHT, ids=range(len(RIGHT)))
def test_right_in_any_layout(source, yours, kind):
    result = judge(source, yours)
    assert (result.kind, result.mistake and result.mistake.message) == (kind, None)


WRONG = [
    (
        SIC,
        edited(RECORDS, "2F2009", "2F200C"),
        "line 7: displacement 009 expected, 00C found; PC-relative counts",
    ),
    (
        SIC,
        edited(RECORDS, "3B2FF7", "3B2009"),
        "line 8: displacement FF7 expected, 009 found; the distance is",
    ),
    (SIC, edited(RECORDS, "01000A", "03000A"), "line 3: n 0 expected, 1 found; `#` is immediate"),
    (SIC, edited(RECORDS, "01000A", "010010"), "10 is decimal, but it was read as hexadecimal"),
    (SIC, edited(RECORDS, "1BA012", "1B2012"), "line 6: x 1 expected, 0 found"),
    (SIC, edited(RECORDS, "3B2FF7", "372FF7"), "that makes it `JGT`, not `JLT`"),
    (SIC, edited(RECORDS, "M00000705\n", ""), "line 4: record M00000705 expected, none found"),
    (SIC, edited(RECORDS, "M00000705", "M00000605"), "the byte where the address field starts"),
    (SIC, edited(RECORDS, "M00000705", "M00000705\nM00000B03"), "M00000B03 would spoil"),
    (SIC, edited(RECORDS, "000022", "000021"), "length 000022 expected, 000021 found"),
    (SIC, edited(RECORDS, "E000000", "E000003"), "entry point 000000 expected, 000003 found"),
    (SIC, edited(RECORDS, "T00001F03000007\n", ""), "has nothing at 00001F"),
    (SIC, edited(RECORDS, "T00001F03", "T00001C06FFFFFF"), "where the program has no code or data"),
    (SIC, edited(RECORDS, "T0000001C", "T0000001D"), "but 28 follow"),
    (
        SIC,
        edited(RECORDS, "1C050000", "1B050000", "6910001F", "69101E"),
        "line 4 was given 1 byte too little",
    ),
    (SIC, edited(LISTING, "001F  TABLE", "001D  TABLE"), "line 12 was given 2 bytes too little room"),
    (SIC, edited(LISTING, "0F2006", "0F2009"), "line 9: displacement 006 expected, 009 found"),
    (SIC, edited(LISTING, "000007", "000008"), "line 13: at 00001F, 000007 expected, 000008 found"),
    (SIC, edited(LISTING, "6910001F", "69101F"), "code 6910001F expected, 69101F found"),
    (SIC, edited(LISTING, "40  0010         JLT    LOOP     3B2FF7\n", ""), "line 8: yours.txt has no row"),
    (SIC, edited(SYMBOLS, "1F", "1D"), "TABLE = 00001F expected, 00001D found; line 12 was given"),
    (SIC, edited(SYMBOLS, "LOOP\tA\n", ""), "`LOOP` is not in yours.txt"),
    (SIC, edited(SIC_TRACE, "000A  000011", "000A  00000A"), "step 4, line 6: A = 000011 expected"),
    (LC3, lines(edited(WORDS, "03FE", "03FF")), "PCoffset9 1FE expected, 1FF found; PC-relative counts"),
    (LC3, lines(edited(WORDS, "127F", "125F")), "bit 5 is 1 when the last operand is a number"),
    (LC3, lines(edited(WORDS, "03FE", "09FE")), "the order n, z, p"),
    (LC3, lines(edited(WORDS, "000A", "005C")), "an escape such as"),
    (LC3, lines(edited(WORDS, "3000", "0BB8")), "origin x3000 expected, x0BB8 found"),
    (LC3, lines(WORDS[:-5]), "has nothing at x3007"),
    (
        LC3,
        edited(LC3_TRACE, "R1=x0001", "R1=x0021"),
        "step 2, line 3: R1 = x0001 expected, x0021 found; the 5-bit",
    ),
    (LC3, edited(LC3_TRACE, "R1=x0002", "R1=x3004"), "that is the operand's address"),
    (LC3, lines("3000 3001 3002 3003"), "PC = x3001 expected, x3003 found; the jump should be taken"),
    (LC3, "".join(LC3_TRACE.splitlines(keepends=True)[:3]), "but the program goes on"),
    (MIPS, lines(edited(HEX, "1500fffe", "1500fff8")), "counts instructions, not bytes"),
    (MIPS, lines(edited(HEX, "01095022", "01484822")), "the registers are in the wrong fields"),
    (MIPS, lines(edited(HEX, "08100008", "08400020")), "divide the address by 4"),
    (MIPS, lines(edited(HEX, "2008fffe", "20088002")), "not sign and size"),
    (MIPS, struct.pack(">10I", *(int(each, 16) for each in HEX.split())), "the bytes are in reverse order"),
    (MIPS, lines(HEX + " 12345678"), "no code or data"),
    (
        MIPS,
        edited(WRITES, "fffffffe", "0000fffe"),
        "line 4: $t0 = 0xfffffffe expected, 0x0000fffe found; the 16",
    ),
    (MIPS, edited(WRITES, "@00400014: $16 <= 10010000\n", ""), "$s0 = 0x10010000 expected, no such write"),
    (MIPS, edited(WRITES, "*10010000 <= 10010000", "*10010000 <= 00000000"), "M[0x10010000] = 0x10010000"),
    (MIPS, "", "cannot find"),
    (MIPS, lines(f"{HEX} 00000006"), "no code or data"),
]


@pytest.mark.parametrize(("source", "yours", "expected"), WRONG, ids=range(len(WRONG)))
def test_the_mistake_is_named(source, yours, expected):
    assert expected in judge(source, yours).mistake.message


SHIFTS = "main: addi $t0, $zero, -4\nsra $t1, $t0, 1\nslt $t2, $t0, $zero\nli $v0, 10\nsyscall\n"
NAMES = {8: "t0", 9: "t1", 10: "t2", 2: "v0"}
STUDENTS_FORMS = [
    "pc=0x{pc:x} R[{number}] = 0x{value:x}",
    "PC: {pc}, reg[{number}] <- {signed}",
    "PC = {pc:x}\nR{number} [{name}] = {value:x}",
    "PC = {pc:08x}\nR{number} ({name}) = {value:032b}",
    "{pc:#010x}: ${name} -> {value:#x}",
    "PC={pc:08x} Register {number}: 0 -> {signed}",
    '{{"pc": "{pc:#x}", "{name}": "{value:#x}"}}',
    "${name} is modified to {value:#x}\npc is modified to {following:#x}",
    "# PC={pc:08x} RegWrite=1 WriteReg={number:2} WriteData={value:08x}",
    "PC={pc:08x} ${name}=#{signed}",
]


@pytest.mark.parametrize("form", STUDENTS_FORMS)
@pytest.mark.parametrize(
    ("shifted", "is_less", "cause"),
    [(-2, 1, None), (0x7FFFFFFE, 1, "copies of the sign"), (-2, 0, "this comparison is signed")],
)
def test_a_trace_in_a_students_own_words(form, shifted, is_less, cause):
    rows = [
        form.format(
            pc=pc, following=pc + 4, number=number, name=NAMES[number], signed=value, value=value % 2**32
        )
        for pc, number, value in zip(
            range(0x400000, 0x400010, 4), NAMES, (-4, shifted, is_less, 10), strict=True
        )
    ]
    result = compare([Source("a.s", SHIFTS)], Settings(dialect="mars"), "t", "\n".join(rows).encode())
    assert cause in result.mistake.message if cause else result.checked == "4 rows, with 4 values"


def test_a_grid_of_registers_and_a_count_of_steps():
    states = ["-4 0 0 0", "-4 -2 0 0", "-4 -2 1 0", "-4 -2 1 0"]
    grid = "".join(f"Cycle:{n + 1} {0x400000 + 4 * n:08x}\nR08: {each}\n" for n, each in enumerate(states))
    counted = "".join(f"{n + 1} {0x400000 + 4 * n:08x}\n" for n in range(5))
    said = [
        compare([Source("a.s", SHIFTS)], Settings(dialect="mars"), "t", each.encode()).checked
        for each in (grid, counted)
    ]
    assert said == ["4 rows, with 16 values", "5 rows, but only their PCs were read"]


def test_a_listing_may_have_the_code_alone():
    code = [each.split(":")[-1] for each in MIPS.split(".text")[1].strip().splitlines()]
    listing = "".join(f"{line:30} 0x{word}\n" for line, word in zip(code, HEX.split(), strict=True))
    assert judge(MIPS, listing).checked == "the code of 10 lines"
    assert "counts instructions" in judge(MIPS, edited(listing, "1500fffe", "1500fff8")).mistake.message


@pytest.mark.parametrize("yours", ["\n" * 500_000 + "0", "0" * 10_001], ids=["lines", "width"])
def test_a_file_past_the_limit_is_refused(yours):
    assert judge(MIPS, yours).mistake.code == "too-large"


def test_the_wrong_digits_are_marked_in_both_files():
    source, yours = (label.span.text for label in judge(SIC, WRONG[0][1]).mistake.labels)
    assert (source.split(), yours) == (["TIX", "COUNT"], "2F200C")


def test_a_loader_is_judged_at_its_load_address():
    assert judge(SIC, DUMP, load_address=0x4000).mistake is None
    unmoved = judge(SIC, edited(DUMP, "40 1F", "00 1F"), load_address=0x4000).mistake
    assert "address 0401F expected, 0001F found; it was not relocated" in unmoved.message
    assert "--load-address" in judge(SIC, DUMP).mistake.help


def test_a_classic_lc3_object_file():
    words = [int(each, 16) for each in WORDS.split()]
    assert judge(LC3, struct.pack(">9H", *words), "a.obj")[:2] == ("object", None)
    assert "reverse order" in judge(LC3, struct.pack("<9H", *words), "a.obj").mistake.message


def test_registers_may_start_with_any_value():
    rows = SIC_TRACE.splitlines()
    assert judge(SIC, "".join([f"{rows[0]} L\n", *(f"{row} 000000\n" for row in rows[1:])])).mistake is None


@pytest.mark.parametrize(
    "example", ["mips/interrupts.s", "lc3/interrupts.asm", "sic/interrupts.asm", "c/hello.c"]
)
@pytest.mark.parametrize("topics", ["steps", "writes", "steps,writes"])
def test_our_own_traces_pass(example, topics, tmp_path):
    source, trace = ROOT / "examples" / example, tmp_path / "trace"
    (tmp_path / "keys").write_text("ab")
    cli("run", source, "--trace", topics, "--trace-file", trace, "--max-steps", 300, stdin="ab")
    result = cli("diff", source, trace, "--input", tmp_path / "keys", "--partial")
    assert "this trace is right" in result.out, result.err


def test_data_alone_is_no_object_program():
    assert judge(MIPS, "00000005\n", kind="memory").mistake is None
    assert judge(MIPS, "00000005\n", kind="object").mistake


LINKED = "P START 0\n EXTDEF N\n EXTREF F\n +JSUB F\nN WORD F-N\n END P\n"
LINKED_RECORDS = """\
HP     000000000007
DN     000004
RF
T000000074B100000FFFFFC
M00000406-P
M00000406+F
M00000105+F
E000000
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "", None),
        ("N     000004", "N     000003", "N 000004 expected, 000003 found"),
        ("DN     000004\n", "", "`N` is exported"),
        ("RF\n", "", "`F` is imported"),
        ("06-P", "06+P", "record M00000406-P expected"),
        ("05+F", "05", "record M00000105+F expected, M00000105 found"),
    ],
)
def test_the_records_for_linking(old, new, expected):
    mistake = judge(LINKED, edited(LINKED_RECORDS, old, new)).mistake
    assert mistake is None if expected is None else expected in mistake.message


def test_the_final_state():
    assert judge(SIC, "A=000011 X=000001\n001C: 00 00 11\n", kind="final").mistake is None
    assert "000011 expected, 000012" in judge(SIC, "001C: 00 00 12\n", kind="final").mistake.message
    assert "A = 000011 expected" in judge(SIC, "A = 000012\n", kind="final").mistake.message


def test_a_part_passes_only_when_asked():
    part = "".join(LISTING.splitlines(keepends=True)[:9])
    assert judge(SIC, part).mistake and judge(SIC, part, partial=True).mistake is None


@pytest.mark.parametrize(("yours", "kind"), [(SYMBOLS, "object"), (RIGHT[8][1], "listing"), (SIC, "listing")])
def test_another_kind_of_file_does_not_pass(yours, kind):
    assert judge(SIC, yours, kind=kind).mistake


@pytest.mark.parametrize(("source", "text"), [(SIC, RECORDS), (LC3, lines(WORDS)), (MIPS, lines(HEX))])
def test_no_changed_digit_goes_unnoticed(source, text):
    generator = random.Random(6)
    digits = [at for at, each in enumerate(text) if each.isdigit() and text[at - 7 : at] != "000000\n"]
    for at in generator.sample(digits, 25):
        result = judge(source, f"{text[:at]}{(int(text[at]) + 1) % 10}{text[at + 1 :]}")
        assert result.mistake or result.notes, at


def test_damaged_files_get_a_message():
    generator = random.Random(6)
    for source, yours, _ in RIGHT:
        data = bytearray(yours.encode() if isinstance(yours, str) else yours)
        for _ in range(4):
            at = generator.randrange(len(data))
            data[at : at + generator.randrange(4)] = generator.choice(
                [b"", b"\n", b"-", b"@", b"*", b"F" * 9]
            )
            result = judge(source, bytes(data), kind=generator.choice([None, *KINDS]))
            assert result.mistake or result.checked


@pytest.mark.parametrize(
    "example",
    ["sic/copy_blocks.asm", "sic/copy_sections.asm", "sic/macros.asm", "lc3/hello.asm", "mips/sort.s"],
)
@pytest.mark.parametrize("option", ["-o", "--listing", "--symbols"])
def test_our_own_output_passes(example, option, tmp_path):
    source, made = ROOT / "examples" / example, tmp_path / "made.obj"
    cli("as", source, option, made)
    assert cli("diff", source, made).status == 0


def test_the_command_reads_a_pipe_and_fails_on_a_mistake(tmp_path):
    (tmp_path / "a.asm").write_text(SIC)
    result = cli("diff", "a.asm", "-", stdin=WRONG[0][1], cwd=tmp_path)
    assert result.status == 1 and "<stdin>:2:" in result.err


def test_a_decimal_word_must_fit():
    source = ".ORIG x3000\nADD R0, R0, #5\nHALT\n.END\n"  # x1025, xF025
    assert judge(source, "12288\n4133\n-4059\n").mistake is None
    assert judge(source, f"12288\n{4133 + 65536}\n-4059\n").mistake.code == "out-of-range"


WRITES = "main: addiu $10, $0, 1\naddiu $16, $0, 2\naddiu $11, $0, 3\naddiu $12, $0, 4\n"


@pytest.mark.parametrize("form", ["d", "02x", "#x", "05b"])
@pytest.mark.parametrize("value", ["00000003", "00000004", "xxxxxxxx", "0000zzzz"])
def test_a_write_port_in_any_radix_and_with_unknown_bits(form, value):
    writes = enumerate([(10, "00000001"), (16, "00000002"), (11, value), (12, "00000004")])
    trace = "".join(f"PC={0x400000 + 4 * n:08x} WriteReg={r:{form}} WriteData={v}\n" for n, (r, v) in writes)
    found = compare([Source("a.s", WRITES)], Settings(dialect="mars"), "t", trace.encode(), partial=True)
    assert (found.mistake is None) == (value == "00000003")
