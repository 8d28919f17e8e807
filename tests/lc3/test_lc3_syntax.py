import pytest
from support.lc3 import codes, program, words, words_of
from support.running import build, errors

import stepdown

# Worked by hand from the instruction formats and the ASCII table.
FORMS = [
    ("ADD R0, R0, #15", [0x102F]),
    ("add r1 r2 -1", [0x12BF]),
    ("ADD R1,R2,R3,", [0x1283]),
    ("ADD R1, R1, # 3", [0x1263]),
    ("ADD R1，R1，#–1 ；comment", [0x127F]),
    ("LDR R2, R6, #-32", [0x65A0]),
    ("AND R0, R0, xFFF0", [0x5030]),
    ("ADD R0, R0, '\\n'", [0x102A]),
    ("BRzn #-1 | BRpzn #0", [0x0DFF, 0x0E00]),
    (".FILL 'A' | .FILL ' ' | .FILL ',' | .FILL ';' | .FILL '\\''", [65, 32, 44, 59, 39]),
    (".FILL ‘A’ | .STRINGZ “hi”", [65, 104, 105, 0]),
    (".FILL -x10 | .FILL #x10 | .FILL 0b11 | .FILL +4", [0xFFF0, 16, 3, 4]),
    (".FILL#5 | N.FILL N", [5, 0x3001]),
    (".FILL 1, 2", [1, 2]),
    (".BLKW 2 #7 | .BLKW 0 | L .BLKW 1, L", [7, 7, 0x3002]),
    ("L .FILL L+1 | .FILL L-1 | .FILL M - L | M", [0x3001, 0x2FFF, 3]),
    ("L-1 .FILL L-1 | L .FILL 0", [0x3000, 0]),
    ("B1 .FILL B1 | .FILL B10", [0x3000, 2]),
    ("a.b: _c: BR a.b | BR _C", [0x0FFF, 0x0FFE]),
    ("PUTC RET | JSR PUTC | PUTC", [0xC1C0, 0x4FFE, 0xF021]),
    ('.STRINGZ "\\0\\q"', [0, 92, 113, 0]),
    ('.STRINGZ "\\\\" | .STRINGZ "\\";"', [92, 0, 34, 59, 0]),
    ('.STRINGZ "é"', [0xC3, 0xA9, 0]),
    ('.STRINGZ "a\nb" ; two lines', [97, 10, 98, 0]),
    ("HALT // done", [0xF025]),
]

MISTAKES = [
    ("ADD R0, R0, #16", "out-of-range", "#16", "-16 to 15"),
    ("ADD R0, R0, #65535", "out-of-range", "#65535", "-16 to 15"),
    ("LDR R0, R0, #32", "out-of-range", "#32", "-32 to 31"),
    ("TRAP x100", "out-of-range", "x100", "0 to 255"),
    ("N ADD R0, R0, N", "out-of-range", "N", "LD R2, N"),
    ("LD R0, x3100", "out-of-range", "x3100", "LDI"),
    ("BR L | .BLKW 256 | L HALT", "out-of-reach", "L", "JMP"),
    ("L JMP L", "wrong-operand", "L", "`BR`"),
    ("JSR R1", "wrong-operand", "R1", "JSRR"),
    ("LD R0, R1", "wrong-operand", "R1", "LDR"),
    ("ADD RO, R1, R1", "unknown-register", "RO", "R0 to R7"),
    ("ADD R0, R1, R8", "unknown-register", "R8", "R0 to R7"),
    ("OUT R0", "operand-count", "R0", "always use R0"),
    ("ADD R0, R1", "operand-count", "", "a register or a number"),
    ("OUT .FILL 1", "operand-count", ".FILL", "cannot be a label"),
    ("XA .FILL 1", "bad-label", "XA", "hexadecimal"),
    ("R1 .FILL 1", "bad-label", "R1", "register"),
    ("LOOP HLT", "unknown-instruction", "HLT", "`HALT`"),
    ("L JUMP L", "unknown-instruction", "JUMP", "`BR`"),
    ("MOV R0, R1", "unknown-instruction", "MOV", "ADD R0, R1, #0"),
    ("N FILL 3", "unknown-instruction", "FILL", "`.FILL`"),
    ('S .STRINGS "a"', "unknown-instruction", ".STRINGS", "`.STRINGZ`"),
    ("JMPT R7", "unknown-instruction", "JMPT", "pennsim"),
    ('.STRINGZ "a | .STRINGZ "b"', "syntax", '"', "closing quote"),
    (".FILL #1F", "bad-number", "#1F", "hexadecimal"),
    (".FILL 'é'", "bad-character", "'é'", "ASCII"),
    (".FILL " + "9" * 5000, "out-of-range", "9" * 5000, "too large"),
    (".BLKW xD001", "too-large", ".ORIG x3000", "xFFFF"),
    ("HALT | HALT | .END | .ORIG x3001 | HALT", "overlap", ".ORIG x3001", "x3001"),
]

# The dialects whose own tool reads each form, from runs of lc3as and lc3tools.
STRICT = [
    ("HALT | .END | .ORIG x4000 | HALT", "3"),
    ("ADD R0 R0 #1", "3"),
    ("A LD R0, A;comment", "3"),
    (".FILL b101", "3"),
    ("NOP", "3"),
    ("_a HALT", "3"),
    ("AND R0, R0, x1F", "2"),
    ('.STRINGZ "\\e"', "2"),
    (".BLKW 0", "2"),
    ("HALT | .END | words", "2"),
    (".FILL 'A'", ""),
    (".FILL 0x10", ""),
    ("BRzn #0", ""),
    ("L .FILL L+1", ""),
    (".BLKW 2, 7", ""),
    ("L: ADD R0, R0, #-1 ; fine | BRp L | .FILL x-1", "23"),
]


@pytest.mark.parametrize(("text", "expected"), FORMS)
def test_form(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(("text", "code", "place", "advice"), MISTAKES, ids=lambda value: value[:30])
def test_mistake_is_placed_and_explained(text, code, place, advice):
    (found,) = errors(program(text), "lc3")
    assert (found.code, found.span.text) == (code, place)
    assert advice in f"{found.message} {found.help}"


@pytest.mark.parametrize(("text", "readers"), STRICT)
@pytest.mark.parametrize("dialect", "23")
def test_strict_refuses_what_the_editions_tool_would(text, readers, dialect):
    build(program(text), "lc3", dialect=dialect)
    if dialect in readers:
        build(program(text), "lc3", dialect=dialect, strict=True)
    else:
        assert set(codes(errors(program(text), "lc3", dialect=dialect, strict=True))) == {"not-in-dialect"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (".ORIG x3000\nHALT", ["missing-end"]),
        (".ORIG 3000\nHALT\n.END", ["decimal-origin"]),
        (program("HALT") + "ADD R0, R0, R0", ["after-end"]),
        (program("AND R0, R0, x1F"), ["sign-extended"]),
        (program("HLT"), ["label-or-typo"]),
        (program("HLT | BR HLT"), []),
        (program("L LEA R0, L | ST R0, L | BRz L"), ["edition-dependent"]),
        (program("L LEA R0, L | BRnzp L"), []),
        (program("L GETC | BRp L"), ["edition-dependent"]),
        (program("OUT | RET"), ["edition-dependent"]),
        (program("ST R7, S | OUT | LD R7, S | RET | S .BLKW 1"), []),
    ],
)
def test_warnings(text, expected):
    assert codes(build(text, "lc3").diagnostics) == expected


def test_choosing_an_edition_ends_the_doubt():
    assert build(program("OUT | RET"), "lc3", dialect="3").diagnostics == []


def test_one_run_reports_every_error():
    found = errors(program("SUB R0, R0, R0 | LD R0, NOWHERE | ADD R0, R0, #99"), "lc3")
    assert [each.span.line for each in found] == [2, 3, 4]


def test_labels_on_the_edges_of_blocks():
    text = "A .ORIG x3000\n.FILL A\n.FILL Z\n.FILL C\nZ .END\nC\n.ORIG x3003\n.FILL 1\n.END"
    assert words_of(build(text, "lc3")) == [0x3000, 0x3003, 0x3003, 1]


@pytest.mark.parametrize("text", ["HALT\n.END", "; nothing", "HALT\n" + program("HALT")])
def test_code_needs_an_origin(text):
    assert codes(errors(text, "lc3")) == ["missing-orig"]


def test_relocatable_names_keep_their_case_and_may_be_any_word():
    text = ".SECTION text\nadd: JSR r1\nr1: .FILL x1\nx1: .FILL Add\nAdd: .FILL add\nf.fill: .FILL f.fill"
    assert words_of(build(text, "lc3")) == [0x4800, 0x3002, 0x3003, 0x3000, 0x3004]


def test_pennsim_instructions():
    text = "SUB R2, R0, R1 | MUL R3, R0, #4 | MUL R6, R6, R1 | JMPT R2 | RTT"
    assert words(text, options={"pennsim": True}) == [0x1411, 0xD624, 0xDD81, 0xC081, 0xC1C1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_files_as_people_save_them(encoding, tmp_path):
    path = tmp_path / "LAB.ASM"
    path.write_bytes(program("HALT ; 끝").replace("\n", "\r\n").encode(encoding))
    assert words_of(stepdown.build([path])) == [0xF025]


@pytest.mark.parametrize(
    ("load", "said"), [("LD R0, TEXT", ["value-for-address"]), ("LD R0, POINTER", []), ("LEA R0, TEXT", [])]
)
def test_puts_needs_an_address(load, said):
    text = f'.ORIG x3000\n{load}\nPUTS\nHALT\nPOINTER .FILL TEXT\nTEXT .STRINGZ "a"\n.END\n'
    assert [each.code for each in build(text, "lc3").diagnostics] == said
