"""The assemblers' limits in docs/limits.md, from both sides."""

import pytest
from support.running import build, cli, errors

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
    "sic arguments": ("sicxe", 4096, lambda n: f"M MACRO &A\n FIX\n MEND\n M {'A' * n}\n"),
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


# The machine, a limit that is slow to reach, a lower value for it, and the most that then builds.
SCALED = {
    "repeats": (  # `nop`, its line's end and the `.endr`'s; 20 for the repeat
        *("mips", "machines.mips.syntax.macros.MAX_EXPANDED_TOKENS", 320, 100),
        lambda n: f".rept {n}\nnop\n.endr\n",
    ),
    "calls": (
        *("mips", "machines.mips.syntax.macros.MAX_EXPANDED_TOKENS", 2300, 100),
        lambda n: ".macro m\nnop\n.end_macro\n" + "m\n" * n,
    ),
    "addresses": (
        *("mips", "machines.mips.syntax.data.MAX_RELOCATIONS", 100, 100),
        lambda n: f"nop\n.data\nx: .word x:{n}\n",
    ),
    "items": ("sicxe", "assembler.assembly.MAX_PLACEMENTS", 100, 100, lambda n: " FIX\n" * n),
    "sic lines": (
        *("sicxe", "machines.sic.syntax.macros.MAX_EXPANDED_LINES", 100, 100),
        lambda n: "M MACRO\n FIX\n MEND\n" + " M\n" * n,
    ),
}


@pytest.mark.parametrize("name", SCALED)
def test_a_costly_limit_scaled_down(name, monkeypatch):
    machine, constant, value, most, program = SCALED[name]
    monkeypatch.setattr(f"stepdown.{constant}", value)
    build(program(most), machine)
    assert f"{value:,}" in errors(program(most + 1), machine)[0].message


@pytest.mark.parametrize(("megabytes", "status"), [(16, 0), (17, 65)])
def test_all_the_sections_of_a_sic_file(megabytes, status, tmp_path):
    (tmp_path / "p.asm").write_text("".join(f"S{n} CSECT\n RESB 1048576\n" for n in range(megabytes)))
    assert cli("as", "-m", "sicxe", "p.asm", cwd=tmp_path).status == status


@pytest.mark.parametrize("count", [99, 100, 101])
def test_errors_reported(count):
    assert len(errors("main:\n" + "nosuch $t0\n" * count, "mips")) == min(count, 100)


@pytest.mark.parametrize("count", [20, 21])
def test_uses_shown(count):
    (missing,) = errors(".extern f\nmain:\n" + "jal f\n" * count, "mips", dialect="gnu")
    assert len(missing.labels) == 20


def test_an_lc3_file_far_longer_than_memory_is_not_read_to_its_end(monkeypatch):
    monkeypatch.setattr("stepdown.machines.lc3.syntax.lexer.MAX_LINES", 10)
    build(".ORIG x3000\n" + "HALT ; stop\n\n" * 8 + ".END\n", "lc3")
    (refusal,) = errors(".ORIG x3000\n" + "HALT\n" * 99 + ".END\n", "lc3")
    assert (refusal.code, refusal.span.line) == ("too-large", 11)
