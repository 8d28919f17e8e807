"""A macro program must give the same bytes as the expansion written out by hand."""

import pytest
from support import running, sic

from stepdown import Source
from stepdown.machines.sic.syntax import listing

EXPANSIONS = [
    ("M: MACRO &A,&B=7 / WORD &A,&B / MEND / M 1 / M 2,3 / M B=4,A=5", "WORD 1,7,2,3,5,4"),
    ("M: MACRO &D / TD =X'&D' / MEND / M F1", "TD =X'F1'"),
    ("M: MACRO &I / LDA V&I->1 / MEND / M A / VA1: WORD 0", "LDA V / V: WORD 0"),
    ("M: MACRO / $L: J $L / BYTE C'$L' / MEND / M / M", "J * / BYTE C'$L' / J * / BYTE C'$L'"),
    ("M: MACRO / $L: RSUB / MEND / M / M / J $AAL / J $ABL", "A: RSUB / B: RSUB / J A / J B"),
    ("M: MACRO / $L: RSUB / MEND / TOP: M / J TOP", "T: RSUB / J T"),
    ("M: MACRO &A / IF (&A EQ '') / FIX / ELSE / FLOAT / ENDIF / MEND / M / M 1", "FIX / FLOAT"),
    ("M: MACRO &A / IF (&A GT 9) / IF (&A LT 11) / FIX / ENDIF / ENDIF / MEND / M 9 / M 10 / M 11", "FIX"),
    ("M: MACRO / WHILE (&I LT 3) / &I: SET &I+1 / BYTE &I*&I / ENDW / MEND / M / M", "BYTE 1,4,9,1,4,9"),
    ("M: MACRO &L / BYTE %NITEMS(&L),&L[2] / MEND / M (7,8,9)", "BYTE 3,8"),
    ("M: MACRO &N / IF (&N GT 0) / BYTE &N / M &N-1 / ENDIF / MEND / M 3", "BYTE 3,2,1"),
    ("OUT: MACRO &V / IN: MACRO &W / BYTE &V,&W / MEND / MEND / OUT 1 / IN 2 / OUT 3 / IN 4", "BYTE 1,2,3,4"),
    ("M: MACRO &OP,&T / &OP &T / MEND / M +LDA,#5 / M BYTE,C'A, B'", "+LDA #5 / BYTE C'A, B'"),
    ("M: MACRO / FIX / MEND / M IS FOLLOWED BY A COMMENT", "FIX"),
]


@pytest.mark.parametrize(("program", "by_hand"), EXPANSIONS)
def test_expansion(program, by_hand):
    assert sic.code(program) == sic.code(by_hand, dialect="book")


@pytest.mark.parametrize(("program", "by_hand"), EXPANSIONS)
def test_the_printed_expansion_assembles_alike(program, by_hand):
    printed = listing.expansion(sic.modules(program))
    assert sic.code(Source("expanded.asm", printed)) == sic.code(by_hand, dialect="book")


def test_unique_labels_outlast_the_alphabet():
    program = "M: MACRO / $L: FIX / MEND / N: MACRO / WHILE (&I LT 1500) / M / &I: SET &I+1 / ENDW / MEND / N"
    assert sic.code(program) == "C4" * 1500


@pytest.mark.parametrize(
    ("program", "code", "line"),
    [
        ("M: MACRO / FIX", "unclosed-macro", 1),
        ("FIX / MEND", "macro-syntax", 2),
        ("M: MACRO / IF (1 EQ 1) / MEND", "macro-syntax", 2),
        ("M: MACRO / WHILE (1 EQ 2) / ENDIF / MEND", "macro-syntax", 3),
        ("M: MACRO / IF 1 / ENDIF / MEND / M", "macro-syntax", 2),
        ("M: MACRO &A / MEND / M 1,2", "macro-arguments", 3),
        ("M: MACRO &A / MEND / M B=2", "macro-arguments", 3),
        ("M: MACRO / M / MEND / M", "too-deep", 2),
        ("M: MACRO / WHILE (A EQ A) / ENDW / MEND / M", "too-large", 2),
        ("M: MACRO &A / M &A&A&A&A / MEND / M X", "too-large", 2),
    ],
)
def test_mistake(program, code, line):
    first = running.errors(sic.text(program), "sicxe")[0]
    assert (first.code, first.span.line) == (code, line)


def test_expansion_has_a_limit(monkeypatch):
    monkeypatch.setattr("stepdown.machines.sic.syntax.macros.MAX_EXPANDED_LINES", 1000)
    program = "M: MACRO &N / IF (&N GT 0) / M &N-1 / M &N-1 / ENDIF / MEND / M 40"
    (only,) = running.errors(sic.text(program), "sicxe")
    assert only.code == "too-large"


def test_a_mistake_in_an_expansion_names_the_body_and_the_call():
    (only,) = running.errors(sic.text("M: MACRO &A / LDA &A / MEND / M 1 / M NONE"), "sicxe")
    assert (only.span.line, only.span.call.line) == (2, 5)


def test_an_endless_loop_is_found_before_its_calls_are_expanded():
    program = "I: MACRO / " + "FIX / " * 50 + "MEND / M: MACRO / WHILE (1 EQ 1) / I / ENDW / MEND / M"
    (only,) = running.errors(sic.text(program), "sicxe")
    assert "gone round" in only.message
