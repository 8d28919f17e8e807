"""Remove the instructions on which no effect depends."""

from __future__ import annotations

from stepdown.compiler.ir import EFFECTS, Function, Instruction, Operand


def remove_dead_code(function: Function) -> None:
    """Marks what is needed rather than what is unused, so that a cycle of idle phis goes too."""
    unneeded: dict[Operand | None, Instruction] = {}
    work = []
    for instruction in function.instructions():
        if instruction.op in EFFECTS or instruction.is_volatile:
            work.append(instruction)
        else:
            unneeded[instruction.result] = instruction
    while work:
        for operand in work.pop().operands:
            if operand in unneeded:
                work.append(unneeded.pop(operand))
    if unneeded:
        for block in function.blocks:
            block.instructions = [each for each in block.instructions if each.result not in unneeded]
