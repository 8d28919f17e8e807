"""From source lines to bytes. Encodings are worked by hand from the instruction formats."""

import pytest
from support import running, sic

import stepdown
from stepdown import Source

ENCODINGS = [
    ("LDA #3", "010003"),
    ("LDA 100,X", "038064"),
    ("LDA @100", "020064"),
    ("+LDA #1048575", "011FFFFF"),
    ("J *", "3F2FFD"),
    ("J *+3", "3F2000"),
    ("STA (B)+6,X", "0FC006"),
    ("LDA #C'A'", "010041"),
    ("LDA #X'FF'", "0100FF"),
    ("LDA #0FFH", "0100FF"),
    ("LDA # 2 * (3 + 4)", "01000E"),
    ("LDA #[7 % 4] IN BRACKETS", "010003"),
    ("compr a , s", "A004"),
    ("SHIFTL T,N / N: EQU 16", "A45F"),
    ("RMO PC,SW", "AC89"),
    ("+RSUB", "4F100000"),
    ("FIX A COMMENT NEEDS NO DOT", "C4"),
    ("BYTE C'A.B' . NOT THE FIRST DOT", "412E42"),
    ("BYTE C'IT''S'", "49542753"),
    ("BYTE -1,255,x'0a'", "FFFF0A"),
    ("WORD X'05'", "000005"),
    ("WORD -8388608", "800000"),
    ("FLOT -1.5", "C01C00000000"),
    ("A: WORD B-A / B: EQU *", "000003"),
    ("RESB N / WORD 1 / N: EQU M*2 / M: EQU 1", "0000000001"),
    ("LDB =* / LDA =5 / LDX =X'000005'", "6B2006032006072003000000000005"),
    ("Loop: J LOOP", "3F2FFD"),
    ("WORD 1 / T: RESB 2 / ORG T+1 / BYTE 7 / ORG T+2 / BYTE 8 / ORG 9 / ORG / BYTE 9", "00000100070809"),
    ("J A / USE D / A: WORD 1 / USE / J A", "3F20033F2000000001"),
]


@pytest.mark.parametrize(("program", "code"), ENCODINGS)
def test_book_encoding(program, code):
    assert sic.code(program, dialect="book") == code


# Recorded from SicTools 2.0.1, but for the last three, where it drops the tail.
SICTOOLS = [
    ("LDA =C'A'", "032000410000", []),
    ("LDCH =B7", "53200007", []),
    ("FLOT 1.5", "3FF800000000", []),
    ("WORD X'05'", "050000", ["padded-constant"]),
    ("LDA #-1", "010FFF", ["negative-immediate"]),
    ("LDA far / RESB 3000 / far: EQU *", "030BBB", ["out-of-reach"]),
    ("LDA far,X / RESB 5000 / far: RESB 1", "00938B", ["out-of-reach"]),
    ("a: WORD 0 / b: EQU a*2+1 / LDA #b", "000000010001", ["address-arithmetic"]),
    ("t: LDA t+3", "032000", ["dialect-difference"]),
    ("LDA #w - 1 / w: EQU 9", "010008", ["dialect-difference"]),
    ("WORD 1,2", "000001000002", ["dialect-difference"]),
]


@pytest.mark.parametrize(("program", "code", "warnings"), SICTOOLS)
def test_sictools_encoding(program, code, warnings):
    assert sic.code(program, dialect="sictools") == code
    assert sic.warnings(program, dialect="sictools") == warnings


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("J END\nEND RSUB\n", "3F20004F0000"),
        ("ADD ADD ADD\n", "1B2FFD"),
        ("J WORD 1\n LDA J\n", "000001032FFA"),
        ("START J START\n END START\n", "3F2FFD"),
        (" J end\nend\n RSUB\n", "3F20004F0000"),
        ("LDA #1\nRSUB\nEND\n", "0100014F0000"),
        ("   L  J  L\n", "3F2FFD"),
        ("L: J L ; comment\n", "3F2FFD"),
        ("N\n EQU 4\n LDA #N\n", "010004"),
        ("10 L J L COMMENT\n15 .\n20 J END\n25 END RSUB\n", "3F2FFD3F20004F0000"),
        (" LDA =C'A'\n LTORG\n* =C'A'\n", "03200041"),
        ("\u00a0LDA\u00a0#1\n\x1a", "010001"),
        (" BYTE C’A’,X‘42’ IT'S\n", "4142"),
        (" BYTE C\udc92A\udc92 \udcb0\udca1\n", "41"),
        (" BYTE C\udca1\udcaeA\udca1\udcaf\n", "41"),
        (" BYTE C'’'\n", "E28099"),
    ],
)
def test_fields_as_people_type_them(text, code):
    assert sic.code(Source("test.asm", text), dialect="book") == code


MISTAKES = [
    ("LDAA V", "unknown-mnemonic", 1, "`LDA`"),
    ("RSUB / JNE END", "unknown-mnemonic", 2, "only JEQ"),
    ("+CLEAR A", "unknown-mnemonic", 1, "format 4"),
    ("LDA", "missing-operand", 1, ""),
    ("ADD S", "undefined-symbol", 1, "ADDR"),
    ("COMPR A,#3", "syntax", 1, "COMP takes"),
    ("RMO A X", "syntax", 1, "RMO r1,r2"),
    ("LDA 5,S", "syntax", 1, "only X"),
    ("BYTE C'ABC", "syntax", 1, ""),
    ("BYTE X'0G'", "bad-constant", 1, ""),
    ("LDA 10F0", "bad-number", 1, "X'10F0'"),
    ("SHIFTL A,17", "out-of-range", 1, ""),
    ("WORD 16777216", "out-of-range", 1, ""),
    ("LDT #4096", "out-of-range", 1, "+LDT #4096"),
    ("+LDA #1048576", "out-of-range", 1, "=1048576"),
    ("J F / RESB 2048 / F: RSUB", "out-of-reach", 1, "+J F"),
    ("BASE F / LDA G / RESB 3000 / F: RESB 4096 / G: RSUB", "out-of-reach", 2, "BASE"),
    ("BASE NONE / RSUB", "undefined-symbol", 1, ""),
    ("RESB B-A / A: RSUB / B: RSUB", "forward-reference", 1, "before"),
    ("A: EQU B / B: EQU A", "circular-symbol", 2, ""),
    ("A: WORD A*2", "address-arithmetic", 1, ""),
    ("A: WORD 5-A", "address-arithmetic", 1, "pair off"),
    ("EXTREF E / A: EQU E+E+E+E+E / WORD A+A+A+A", "out-of-range", 3, ""),
    ("EQU 5", "missing-label", 1, ""),
    ("EXTDEF FOO / RSUB", "undefined-symbol", 1, "EXTREF"),
    ("EXTREF A / A: RSUB", "duplicate-symbol", 1, ""),
    ("RSUB / START 0", "misplaced-start", 2, "CSECT"),
    ("RSUB / RESW 400000", "too-large", 2, ""),
    ("EXTREF F / RSUB / END F", "bad-entry", 3, ""),
    (f"WORD {'(' * 500}1{')' * 500}", "too-deep", 1, ""),
    (f"WORD {'9' * 5000}", "out-of-range", 1, ""),
]


@pytest.mark.parametrize(("program", "code", "line", "help"), MISTAKES, ids=lambda each: str(each)[:30])
def test_mistake(program, code, line, help):
    first = running.errors(sic.text(program), "sicxe", dialect="book")[0]
    assert (first.code, first.span.line) == (code, line)
    assert help in first.help


def test_all_mistakes_are_reported_in_one_go():
    found = running.errors(sic.text("LDA X1 / FOO / CLEAR Q / BYTE X'1' / J X2"), "sicxe")
    assert [each.span.line for each in found] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("program", "code"),
    [
        ("V: LDA V X", "cut-operand"),
        ("A: RSUB / N: EQU * - A THE LENGTH", "cut-operand"),
        ("STA #5", "bad-mode"),
        ("RSUB / END 500", "bad-entry"),
        ("RSUB / END / WORD 1", "after-end"),
        ("P: START 1000 / RSUB / ORG 2000 / WORD 1", "org-before-start"),
        ("LDA =5 / RESB 4096", "out-of-reach"),
    ],
)
def test_warning(program, code):
    assert sic.warnings(program, dialect="book") == [code]


def test_plain_sic_refuses_what_only_xe_has():
    found = running.errors(sic.text("LDA #1 / +J 0 / CLEAR A / BASE 0 / LDA 40000"), "sic")
    assert [each.code for each in found] == ["needs-sicxe"] * 4 + ["out-of-range"]


@pytest.mark.parametrize(
    ("program", "machine", "dialect", "start"),
    [
        ("P: START 1000 / RSUB", "sic", "book", 0x1000),
        ("P: START 1000 / LDA #1 / RSUB", "sicxe", "book", 0x1000),
        ("P: START 1000 / CLEAR A / RSUB", "sicxe", "book", 0x1000),
        ("P: START 9000 / RSUB", "sicxe", "book", 0x9000),
        ("P: START 1000 / go: RSUB", "sicxe", "sictools", 1000),
        ("P: START 0x1000 / RSUB", "sicxe", "sictools", 0x1000),
        ("P: START 1000 / go: rsub", "sic", "book", 0x1000),
        ("P: START 1000 / go: RSUB / WORD go", "sic", "book", 0x1000),
        ("P: START 1000 / H: J H / BYTE C'0x1'", "sic", "book", 0x1000),
        ("P: START 0 / H: J H", "sicxe", "sictools", 0),
        ("P: START 10 / JSUB S / END P / S: RSUB", "sicxe", "sictools", 10),
        ("N: EQU 8 / p: START N+0x10 / RSUB", "sicxe", "sictools", 24),
    ],
)
def test_machine_and_dialect_are_inferred(program, machine, dialect, start):
    built = running.build(sic.text(program), name="test.asm")
    assert (built.machine.name, built.image.dialect, built.image.entry) == (machine, dialect, start)


def test_a_label_spelt_like_an_xe_mnemonic_does_not_change_the_encoding():
    built = running.build(sic.text("P: START 0 / STS: LDA STS"), name="test.asm")
    assert built.image.sections[0].data == bytes(3)


def test_a_guess_that_changes_bytes_is_noted():
    (note,) = running.build(sic.text("P: START 1000 / go: LDA #1"), name="test.asm").diagnostics
    assert all(part in note.message for part in ("sictools", "line 2", "lower case", "1000 is decimal"))
    assert not running.build(sic.text("P: START 0 / go: LDA #1"), name="test.asm").diagnostics
    assert not running.build(". dialect: book\nP START 1000\n RSUB\n", name="test.asm").diagnostics


@pytest.mark.parametrize(
    ("dialect", "program", "code"), [("book", "go: J go", "3C0000"), ("sictools", "RSUB", "4F0000")]
)
def test_the_dialect_option_decides_the_encoding_too(dialect, program, code):
    built = running.build(sic.text(f"P: START 0 / {program}"), name="test.asm", dialect=dialect)
    assert built.image.sections[0].data.hex().upper() == code


@pytest.mark.parametrize(
    ("dialect", "program"),
    [
        ("book", "LDA #0x10"),
        ("book", "RESF 1"),
        ("book", "Loop: J LOOP"),
        ("sictools", "rsub"),
        ("sictools", "J *"),
        ("sictools", "t: LDA t+3"),
    ],
)
def test_strict_holds_a_file_to_its_dialect(dialect, program):
    sic.modules(program, dialect=dialect)
    with pytest.raises(stepdown.BuildError):
        sic.modules(program, dialect=dialect, strict=True)


@pytest.mark.parametrize(
    ("first", "codes"),
    [("FIX", ["base-not-loaded"]), ("+LDB #FAR", []), ("RMO A,B", []), ("EXTDEF FAR", [])],
)
def test_base_needs_something_to_load_b(first, codes):
    assert sic.warnings(f"{first} / BASE FAR / LDA FAR / RESB 5000 / FAR: WORD 1", dialect="book") == codes
