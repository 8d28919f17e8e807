"""Decide which instructions are selected together, as one tree.

An instruction joins the tree of its only user when nothing between them could change its value.
A constant offset joins the tree of every load and store that uses it, since most machines add
one for nothing.
"""

from __future__ import annotations

from collections.abc import Container

from stepdown.compiler import flow
from stepdown.compiler.ir import EFFECTS, PURE, Address, Constant, Function, Instruction, Op, Operand, Slot

MAX_REACH = 40  # instructions, which bounds both a tree's depth and how long its operands wait


def inner_nodes(function: Function, private: Container[Slot | str]) -> dict[Operand, Instruction]:
    """The temps that need no register, with their definitions. No call can change a `private` slot."""
    inner = _offsets(function)
    uses = flow.use_counts(function)
    for block in function.blocks:
        waiting: dict[Operand, tuple[Instruction, int, bool]] = {}  # its tree's start, and whether that loads
        last_store = last_call = -1
        for index, instruction in enumerate(block.instructions):
            op, result = instruction.op, instruction.result
            if result in inner:
                continue
            start, loads = index, op is Op.LOAD
            for operand in instruction.operands:
                if operand not in waiting:
                    continue
                child, child_start, child_loads = waiting[operand]
                match child.op, child.operands:
                    case Op.LOAD, [Address(base)] if base in private and child_start > last_store:
                        inner[operand], loads = child, True
                    case _ if child_start > max(
                        last_store if child_loads else -1, last_call, index - MAX_REACH
                    ):
                        inner[operand] = child
                        start, loads = min(start, child_start), loads or child_loads
            if op is Op.CALL:
                last_call = index
            elif op in EFFECTS or instruction.is_volatile:
                last_store = index
            elif result and uses[result] == 1 and (op in PURE or op is Op.LOAD) and op is not Op.COPY:
                waiting[result] = instruction, start, loads
    return inner


def _offsets(function: Function) -> dict[Operand, Instruction]:
    """Sums with a constant that serve only as addresses, and more than once or far away."""
    sums: dict[Operand, Instruction] = {
        each.result: each
        for each in function.instructions()
        if each.op is Op.ADD and each.result and isinstance(each.operands[1], Constant)
    }
    shared = set()
    for block in function.blocks:
        recent: set[Operand | None] = set()
        for instruction in block.instructions:
            for index, operand in enumerate(instruction.operands):
                if index or instruction.op not in (Op.LOAD, Op.STORE):
                    sums.pop(operand, None)
                elif operand in recent:
                    recent.remove(operand)
                else:
                    shared.add(operand)
            recent.add(instruction.result)
    return {temp: each for temp, each in sums.items() if temp in shared}
