"""Turn a function's last call to itself into a jump to its start.

`return n * f(n - 1)` counts too: the products gather in an accumulator, which every other
`return` then multiplies in. Sums work in the same way.
"""

from __future__ import annotations

from stepdown.compiler import flow
from stepdown.compiler.ir import Address, Block, Function, Instruction, Op, Operand, Temp, Type, integer
from stepdown.compiler.optimiser.blocks import split_returns
from stepdown.tuples import NamedTuple

_IDENTITIES = {Op.ADD: 0, Op.MUL: 1}


class _Tail(NamedTuple):
    """`return call`, or `return call op other`."""

    call: Instruction
    op: Op | None = None
    other: Operand | None = None


def remove_tail_recursion(function: Function) -> bool:
    if not any(_calls_itself(each, function) for each in function.instructions()):
        return False
    # The callee may be given pointers into this frame, so it cannot share it.
    parameters = [each for each in function.parameters if isinstance(each, Temp)]
    has_frame = any(each.op in (Op.ALLOCATE, Op.VARARGS) for each in function.instructions())
    if has_frame or function.used_slots() or len(parameters) < len(function.parameters):
        return False
    split_returns(function)
    tails = {block: tail for block in function.blocks if (tail := _tail(block, function))}
    op = next((tail.op for tail in tails.values() if tail.op), None)
    tails = {block: tail for block, tail in tails.items() if tail.op in (None, op)}
    if tails:
        _make_loop(function, parameters, tails, op)
    return bool(tails)


def _calls_itself(call: Instruction, function: Function) -> bool:
    callee = call.operands[0] if call.op is Op.CALL else None
    return isinstance(callee, Address) and callee.base == function.name and call.detail == function.signature


def _tail(block: Block, function: Function) -> _Tail | None:
    *before, last = block.instructions[-3:]
    if last.op is not Op.RETURN or not before or last.operands not in ([], [before[-1].result]):
        return None
    if _calls_itself(before[-1], function):
        return _Tail(before[-1])
    call, combination = before[0], before[-1]
    others = [each for each in combination.operands if each is not call.result]
    if _calls_itself(call, function) and combination.op in _IDENTITIES and len(others) == 1:
        return _Tail(call, combination.op, others[0])
    return None


def _make_loop(function: Function, parameters: list[Temp], tails: dict[Block, _Tail], op: Op | None) -> None:
    """The old parameters become phis, and the accumulator, if there is one, is the last of them."""
    entry, start = Block("entry"), function.blocks[0]
    arrivals = [function.new_temp(each.type) for each in parameters]
    firsts: dict[Temp, Operand] = dict(zip(parameters, arrivals, strict=True))
    total: list[Operand] = []
    if op and isinstance(type := function.signature.result, Type):
        total = [accumulator := function.new_temp(type)]
        firsts[accumulator] = integer(_IDENTITIES[op], type)
    phis = [Instruction(Op.PHI, each, [first], function.span, [entry]) for each, first in firsts.items()]

    def accumulate(block: Block, value: Operand) -> list[Operand]:
        assert op
        result, span = function.new_temp(value.type), block.instructions[-1].span
        block.instructions.insert(-1, Instruction(op, result, [*total, value], span))
        return [result]

    for block in function.blocks:
        last = block.instructions[-1]
        if tail := tails.get(block):
            block.instructions[block.instructions.index(tail.call) :] = [flow.jump(start, last)]
            values = tail.call.operands[1:] + (accumulate(block, tail.other) if tail.other else total)
            for phi, value in zip(phis, values, strict=True):
                phi.operands.append(value)
                phi.targets.append(block)
        elif op and last.op is Op.RETURN and last.operands:
            last.operands = accumulate(block, last.operands[0])
    start.hint, start.instructions[:0] = "again", phis
    entry.instructions.append(Instruction(Op.JUMP, None, [], function.span, [start]))
    function.blocks.insert(0, entry)
    function.parameters = list(arrivals)
