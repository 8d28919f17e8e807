"""The assemblers' limits in docs/limits.md, from both sides."""

import pytest
from support.running import build, errors

MACHINES = {"mips": "main: .data\n.word {}\n", "lc3": ".ORIG x3000\n.FILL {}\n.END\n", "sicxe": " WORD {}\n"}


def expression(machine, write):
    return lambda size: MACHINES[machine].format(write(size))


def nested_mips_macros(depth):
    macros = "".join(f".macro m{n}\nm{n - 1}\n.end_macro\n" for n in range(2, depth + 1))
    return f".macro m1\nnop\n.end_macro\n{macros}m{depth}\n"


def nested_sic_macros(depth):
    return f"M MACRO &N\n IF (&N GT 1)\n&L SET &N-1\n M &L\n ENDIF\n MEND\n M {depth}\n FIX\n"


def sic_loop(rounds):
    return f"M MACRO\n WHILE (&I LT {rounds})\n&I SET &I+1\n ENDW\n MEND\n M\n FIX\n"


def mips_branch(distance):
    return f"main: beq $0, $0, far\n.space {4 * distance}\nfar: nop\n"


# The machine, the limit, and a program of a given size.
LIMITS = {
    **{f"{m} operators": (m, 100, expression(m, lambda n: "1" + "+1" * n)) for m in MACHINES},
    **{f"{m} brackets": (m, 100, expression(m, lambda n: "(" * n + "1" + ")" * n)) for m in MACHINES},
    **{f"{m} digits": (m, 70, expression(m, lambda n: "0" * n)) for m in MACHINES},
    "bits": ("mips", 256, expression("mips", lambda n: f"(1 << {n - 1}) >> 255")),
    "alignment": ("mips", 16, lambda n: f".data\n.align {n}\n.word 1\n"),
    "branch": ("mips", 32_767, mips_branch),
    "mips macros": ("mips", 200, nested_mips_macros),
    "reserved": ("mips", 256 << 20, lambda n: f".data\n.space {n}\n"),
    "sic macros": ("sicxe", 100, nested_sic_macros),
    "sic loop": ("sicxe", 10_000, sic_loop),
    "sic memory": ("sic", 32 << 10, lambda n: f" RESB {n}\n"),
    "sicxe memory": ("sicxe", 1 << 20, lambda n: f" RESB {n}\n"),
    "lc3 memory": ("lc3", 0xD000, lambda n: f".ORIG x3000\n.BLKW {n}\n.END\n"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_the_limit_is_allowed_and_one_more_is_refused_at_its_place(name):
    machine, limit, program = LIMITS[name]
    build(program(limit), machine)
    refusal = errors(program(limit + 1), machine)[0]
    assert refusal.code in ("too-large", "too-deep", "out-of-range", "out-of-reach")
    assert refusal.span is not None


def test_an_lc3_file_far_longer_than_memory_is_not_read_to_its_end(monkeypatch):
    monkeypatch.setattr("stepdown.machines.lc3.syntax.lexer.MAX_LINES", 10)
    build(".ORIG x3000\n" + "HALT ; stop\n\n" * 8 + ".END\n", "lc3")
    (refusal,) = errors(".ORIG x3000\n" + "HALT\n" * 99 + ".END\n", "lc3")
    assert (refusal.code, refusal.span.line) == ("too-large", 11)
