import pytest
from support.backend import assembly, needs_gcc, needs_qemu, run_assembly, under_qemu
from support.random_c import program
from support.running import output

from stepdown.compiler.backend.rules import Table
from stepdown.machines.mips.codegen import MipsTarget
from stepdown.machines.mips.codegen.frame import FLOATS, WORDS

LUXURIES = (
    "mul",
    "smul",
    "umul",
    "sdiv",
    "udiv",
    "srem",
    "urem",
    "xor",
    "shr",
    "sar",
    "ult",
    "ule",
    "select",
)


def small(seed):
    return program(seed, functions=2, statements=5)


@needs_gcc
@needs_qemu
@pytest.mark.parametrize("seed", range(4))
def test_mips_agrees_with_gcc(seed, tmp_path):
    text = small(seed)
    expected = under_qemu(tmp_path, text, "c")
    assert run_assembly(assembly(text, seed % 2).source.text) == expected
    assert (
        under_qemu(tmp_path, assembly(text, 2, MipsTarget(pic=seed > 1)).source.text, "assembler") == expected
    )


@pytest.mark.parametrize("seed", range(10, 13))
def test_a_mips_with_few_registers_and_instructions_agrees(seed, monkeypatch):
    text = small(seed)
    expected = run_assembly(assembly(text).source.text)
    for bank, scratch in (WORDS, 7), (FLOATS, 4):
        monkeypatch.setattr(bank, "scratch", bank.scratch[-scratch:])
        monkeypatch.setattr(bank, "preserved", bank.preserved[:1])
    target = MipsTarget()
    goals = {
        goal: [each for each in rules if not each[0].startswith(LUXURIES)]
        for goal, rules in target.table.goals.items()
    }
    target.table = Table(goals, target.table.kinds)
    assert run_assembly(assembly(text, 2, target).source.text) == expected


@pytest.mark.parametrize("seed", range(20, 22))
@pytest.mark.parametrize("machine", ["mips", "lc3", "sicxe"])
def test_the_levels_agree(machine, seed):
    plain, optimised = (
        output(small(seed), machine, name="test.c", optimise=level, engine="python") for level in (0, 2)
    )
    assert plain == optimised and plain.count("\n") == 2
