"""The assemblers' limits that are cheap to reach, from both sides. The numbers are those of the manual."""

import pytest
from support.running import build, errors


def nested_sic_macros(depth):
    inner = "".join(f"M{level + 1} MACRO\n M{level}\n MEND\n" for level in range(1, depth))
    return f"M1 MACRO\n RSUB\n MEND\n{inner}P START 0\n M{depth}\n END"


LIMITS = {  # the machine, the largest size, a program of any size, and what the refusal says
    "conditions": ("mips", 200, lambda n: ".if 1\n" * n + "nop\n" + ".endif\n" * n, "200 deep"),
    "alignment": ("mips", 16, lambda n: f"nop\n.data\n.byte 1\n.align {n}\n.byte 1", "0 to 16"),
    "branch": ("mips", 32767, lambda n: f"beq $0, $0, far\n.space {4 * n}\nfar: nop", "reaches 32,767"),
    "macro calls": ("sicxe", 100, nested_sic_macros, "100 deep"),
    "sum": (
        "sicxe",
        16,
        lambda n: f"P START 0\n EXTREF E\n WORD {'+'.join('E' * n)}\nE CSECT\n RSUB",
        "16 times",
    ),
}


@pytest.mark.parametrize("name", LIMITS)
def test_the_largest_builds_and_one_more_is_refused(name):
    machine, largest, program, refusal = LIMITS[name]
    build(program(largest), machine)
    assert refusal in errors(program(largest + 1), machine)[0].message
