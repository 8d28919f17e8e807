"""Remove the instructions on which no effect depends, and the definitions that nothing uses."""

from __future__ import annotations

from stepdown.compiler.ir import EFFECTS, Function, Global, Instruction, Module, Operand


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


def remove_unused_definitions(module: Module) -> None:
    """Drop the `static` functions and data that nothing exported leads to."""
    definitions: list[Function | Global] = [*module.functions, *module.globals]
    unused = {each.name: each for each in definitions}
    work = [each.name for each in definitions if each.is_exported]
    while work:
        if definition := unused.pop(work.pop(), None):
            work += definition.mentioned_names()
    module.functions = [each for each in module.functions if each.name not in unused]
    module.globals = [each for each in module.globals if each.name not in unused]
