"""Recognise a loop's counter, and the value on which the test at the bottom of the loop stops it."""

from __future__ import annotations

from collections.abc import Container

from stepdown.compiler import flow
from stepdown.compiler.builder import Builder
from stepdown.compiler.folding import Definitions
from stepdown.compiler.ir import OPPOSITE, Block, Constant, Instruction, Op, Operand, Temp, opposite_order
from stepdown.tuples import NamedTuple

MAX_GUARD_DISTANCE = 6

Comparison = tuple[Op, Operand, Operand]


class Counter(NamedTuple):
    """`value` is `start` the first time round, and then `following`, which is `value + step`."""

    value: Temp
    start: Operand
    step: Operand
    following: Operand


class Ending(NamedTuple):
    """The loop goes round again until the counter's next value is `final`."""

    test: Instruction
    final: Operand
    step: int


def counter_of(
    phi: Instruction, loop: flow.Loop, definitions: Definitions, varying: Container[Operand | None]
) -> Counter | None:
    """The loop has one way in and one latch."""
    back = phi.targets.index(loop.latches[0])
    following, start = phi.operands[back], phi.operands[1 - back]
    increment = definitions.get(following)
    if not phi.result or not increment or increment.op is not Op.ADD or phi.result not in increment.operands:
        return None
    step = increment.operands[1 - increment.operands.index(phi.result)]
    return None if step in varying else Counter(phi.result, start, step, following)


def ending_of(
    counter: Counter, loop: flow.Loop, graph: flow.Graph, code: Builder, varying: Container[Operand | None]
) -> Ending | None:
    """Only if the counter is sure to land on its limit, rather than start beyond it or step over it."""
    [latch] = loop.latches
    comparison = _holding(latch, loop.header, code.definitions)
    if not comparison or counter.following not in comparison or not isinstance(counter.step, Constant):
        return None
    (op, left, right), step = comparison, counter.step.signed
    test = code.definitions[latch.instructions[-1].operands[0]]
    is_rising = left is counter.following
    bound = right if is_rising else left
    if bound in varying or op in (Op.EQ, Op.ULE) or not step:
        return None
    if op is Op.NE:
        return Ending(test, bound, step)
    first = (op, counter.start, bound) if is_rising else (op, bound, counter.start)
    if is_rising != (step > 0) or not _holds_before(first, graph.preheader(loop), graph, code):
        return None
    final = code.compute(Op.ADD, bound, 1 if is_rising else -1) if op is Op.SLE else bound
    distance = code.compute(Op.SUB, final, counter.start)
    is_multiple = (
        isinstance(distance, Constant) and distance.signed * step > 0 and distance.signed % step == 0
    )
    return Ending(test, final, step) if abs(step) == 1 or is_multiple else None


def _holding(source: Block, target: Block, definitions: Definitions) -> Comparison | None:
    """What must be true for control to go from `source` to `target`."""
    branch = source.instructions[-1]
    test = definitions.get(branch.operands[0]) if branch.op is Op.BRANCH else None
    if test is None or test.op not in OPPOSITE:
        return None
    if branch.targets[0] is target:
        return test.op, test.operands[0], test.operands[1]
    left, right = opposite_order(test.op, test.operands)
    return OPPOSITE[test.op], left, right


def _holds_before(comparison: Comparison, block: Block, graph: flow.Graph, code: Builder) -> bool:
    """Rotation leaves such a guard in front of a `for` loop. It was folded, so this must be too."""
    value = code.compute(*comparison)
    if isinstance(value, Constant):
        return bool(value.value)
    test = code.definitions[value]
    for _ in range(MAX_GUARD_DISTANCE):
        sources = graph.predecessors[block]
        if len(sources) == 1 and _holding(sources[0], block, code.definitions) == (test.op, *test.operands):
            return True
        block = graph.dominator[block]
    return False
