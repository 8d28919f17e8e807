"""Where the arms of an `if` are tiny, do both and select the result, which spares the branch."""

from __future__ import annotations

from stepdown.compiler import flow
from stepdown.compiler.builder import Builder
from stepdown.compiler.ir import (
    INTEGER_COMPARISONS,
    OPPOSITE,
    Block,
    Function,
    Op,
    Operand,
    Temp,
    opposite_order,
    zero,
)
from stepdown.compiler.model import DataModel

MAX_SPECULATED = 4  # operations in place of one branch; a select counts as two
_CHEAP = INTEGER_COMPARISONS | {Op.ADD, Op.SUB, Op.NEG, Op.AND, Op.OR, Op.XOR, Op.NOT, Op.SHL, Op.SHR, Op.SAR}


def convert_branches(function: Function, model: DataModel) -> bool:
    code, sources = Builder(function, model), flow.predecessors(function.blocks)
    code.definitions = flow.definitions(function)
    is_changed = False
    for block in reversed(function.blocks):
        if block.instructions[-1].op is not Op.BRANCH:
            continue
        # An `if` without an `else` has the block itself for one arm.
        arms = [
            each if len(sources[each]) == len(each.successors) == 1 else block for each in block.successors
        ]
        first, second = (each.successors[0] if each in arms else each for each in block.successors)
        if first is second and arms[0] is not arms[1] and _is_worthwhile(block, arms, first):
            _convert(code, block, arms, first)
            is_changed = True
    flow.prune(function)
    return is_changed


def _is_worthwhile(block: Block, arms: list[Block], join: Block) -> bool:
    ops = [each.op for arm in arms if arm is not block for each in arm.instructions[:-1]]
    choices = [{flow.arriving(phi, arm) for arm in arms} for phi in join.phis]
    types = [values.pop().type for values in choices if len(values) > 1]
    is_small = len(ops) + 2 * len(types) <= MAX_SPECULATED + (block not in arms)  # two arms need a jump too
    return is_small and _CHEAP.issuperset(ops) and not any(each.is_float for each in types)


def _convert(code: Builder, block: Block, arms: list[Block], join: Block) -> None:
    branch = block.instructions.pop()
    work = [each for arm in arms if arm is not block for each in arm.instructions[:-1]]
    code.instructions, code.span = block.instructions, branch.span
    code.instructions += work
    computed = {each.result for each in work}

    def is_old(value: Operand) -> bool:
        return isinstance(value, Temp) and value not in computed

    for phi in join.phis:
        arrivals = dict(zip(phi.targets, phi.operands, strict=True))
        [condition], (value, otherwise) = branch.operands, (arrivals.pop(arm) for arm in arms)
        if is_old(value) and not is_old(otherwise):  # a select overwrites its last operand
            condition, value, otherwise = _opposite(code, condition), otherwise, value
        if value != otherwise:
            value = code.create(Op.SELECT, value.type, [condition, value, otherwise])
        phi.targets, phi.operands = [*arrivals, block], [*arrivals.values(), value]
    code.append(flow.jump(join, branch))


def _opposite(code: Builder, condition: Operand) -> Operand:
    """Machines have "less than" but seldom "at most", so the first is better tested for zero."""
    test = code.definitions.get(condition)
    if test and test.op in (Op.EQ, Op.NE, Op.SLE, Op.ULE):
        return code.create(OPPOSITE[test.op], condition.type, opposite_order(test.op, test.operands))
    return code.create(Op.EQ, condition.type, [condition, zero(condition.type)])
