"""Find the part of a function that needs its frame, so that an early `return` can do without one."""

from __future__ import annotations

from stepdown.compiler import flow
from stepdown.compiler.ir import Address, Block, Function, Instruction, Op, Operand, Slot, Temp
from stepdown.compiler.optimiser.blocks import return_from, soon_returns

_NEED_FRAME = {Op.CALL, Op.VARARGS, Op.ALLOCATE, Op.SAVE_STACK, Op.RESTORE_STACK}


def framed_blocks(function: Function) -> list[Block]:
    """The first dominates the rest, and they lead only to one another.

    It starts by copying each value that comes from outside. The copy can then wait in a preserved
    register, while the original stays where it arrived.
    """
    graph = flow.Graph(function)
    needy = [block for block in graph.order if any(map(_needs_frame, block.instructions))]
    start = needy[0] if needy else function.blocks[0]
    while (
        start in graph.loop_of
        or graph.is_header(start)
        or not all(graph.dominates(start, each) for each in reversed(needy))
    ):
        start = graph.dominator[start]
    inside = dict.fromkeys([start, *(each for each in function.blocks if graph.dominates(start, each))])
    leaks = [
        (block, each) for block in inside for each in dict.fromkeys(block.successors) if each not in inside
    ]
    if start is function.blocks[0] or not all(soon_returns(ending) for _, ending in leaks):
        return function.blocks
    added: dict[Block, list[Block]] = {}
    for block, ending in leaks:
        added.setdefault(block, []).append(own := return_from(function, block, ending))
        flow.retarget(block.instructions[-1], ending, own)
        inside[own] = None
    function.blocks = [each for block in function.blocks for each in (block, *added.get(block, ()))]
    flow.prune(function)
    _copy_inputs(function, list(inside))
    return list(inside)


def _needs_frame(instruction: Instruction) -> bool:
    return instruction.op in _NEED_FRAME or any(
        isinstance(each, Address) and isinstance(each.base, Slot) for each in instruction.operands
    )


def _copy_inputs(function: Function, inside: list[Block]) -> None:
    start, count = inside[0], len(inside[0].phis)
    instructions = [each for block in inside for each in block.instructions][count:]
    defined = {each.result for each in instructions}
    inputs = dict.fromkeys(
        operand
        for each in instructions
        for operand in each.operands
        if isinstance(operand, Temp) and operand not in defined and each.op is not Op.PART
    )
    copies = {each: function.new_temp(each.type) for each in inputs}
    replacements: dict[Temp, Operand] = dict(copies)
    flow.substitute(instructions, replacements)
    start.instructions[count:count] = [Instruction(Op.COPY, new, [old], None) for old, new in copies.items()]
