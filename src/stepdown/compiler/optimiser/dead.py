"""Remove the instructions on which no effect depends, and the definitions that nothing uses."""

from __future__ import annotations

from collections.abc import Iterator

from stepdown.compiler.ir import EFFECTS, Address, Function, Instruction, Module, Operand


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
    mentions = {each.name: list(mentioned_names(each)) for each in module.functions}
    for variable in module.globals:
        mentions[variable.name] = [
            str(each.base) for _, each in variable.contents if isinstance(each, Address)
        ]
    work = [each.name for each in module.functions if each.is_exported]
    work += [each.name for each in module.globals if each.is_exported]
    while work:
        work += mentions.pop(work.pop(), [])
    module.functions = [each for each in module.functions if each.name not in mentions]
    module.globals = [each for each in module.globals if each.name not in mentions]


def mentioned_names(function: Function) -> Iterator[str]:
    """Each use of a function's or a global's address."""
    for instruction in function.instructions():
        for operand in instruction.operands:
            if isinstance(operand, Address) and isinstance(operand.base, str):
                yield operand.base
