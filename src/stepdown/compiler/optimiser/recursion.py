"""Turn a function's last call to itself into a jump to its start.

`return n * f(n - 1)` counts too: the products gather in an accumulator, which every other
`return` then multiplies in. Sums work in the same way.
"""

from __future__ import annotations

from stepdown.compiler import flow
from stepdown.compiler.ir import Address, Block, Function, Instruction, Op, Operand, Temp, Type, integer
from stepdown.compiler.memory import used_slots
from stepdown.compiler.optimiser.blocks import split_returns

_IDENTITIES = {Op.ADD: 0, Op.MUL: 1}


def remove_tail_recursion(function: Function) -> bool:
    parameters = [each for each in function.parameters if isinstance(each, Temp)]
    if not any(_calls_itself(each, function) for each in function.instructions()):
        return False
    # The callee may be given pointers into this frame, so it cannot share it.
    is_frameless = not used_slots(function) and all(
        each.op not in (Op.ALLOCATE, Op.VARARGS) for each in function.instructions()
    )
    if not is_frameless or len(parameters) < len(function.parameters):
        return False
    split_returns(function)
    tails = {block: tail for block in function.blocks if (tail := _tail(block, function))}
    op = next((tail[1].op for tail in tails.values() if len(tail) > 1), None)
    tails = {block: tail for block, tail in tails.items() if len(tail) == 1 or tail[1].op is op}
    if tails:
        _make_loop(function, parameters, tails, op)
    return bool(tails)


def _calls_itself(call: Instruction, function: Function) -> bool:
    callee = call.operands[0] if call.op is Op.CALL else None
    return isinstance(callee, Address) and callee.base == function.name and call.detail == function.signature


def _tail(block: Block, function: Function) -> list[Instruction]:
    """The call, and the operation on its result if there is one."""
    *before, last = block.instructions[-3:]
    if last.op is not Op.RETURN or not before:
        return []
    if _calls_itself(before[-1], function) and last.operands in ([], [before[-1].result]):
        return before[-1:]
    call, combination = before[0], before[-1]
    is_combined = (
        combination.op in _IDENTITIES and combination.operands.count(call.result) == 1
        if call.result
        else False
    )
    return (
        before
        if _calls_itself(call, function) and is_combined and last.operands == [combination.result]
        else []
    )


def _make_loop(
    function: Function, parameters: list[Temp], tails: dict[Block, list[Instruction]], op: Op | None
) -> None:
    entry, start, span = Block("entry"), function.blocks[0], function.span
    start.hint = "again"
    arrivals = [function.new_temp(each.type) for each in parameters]
    phis = [
        Instruction(Op.PHI, old, [new], span, [entry]) for old, new in zip(parameters, arrivals, strict=True)
    ]
    total, result = None, function.signature.result
    if op and isinstance(result, Type):
        total = function.new_temp(result)
        phis.append(Instruction(Op.PHI, total, [integer(_IDENTITIES[op], result)], span, [entry]))

    def accumulate(block: Block, values: list[Operand]) -> list[Operand]:
        if not (op and total and values):
            return values
        combined = function.new_temp(total.type)
        block.instructions.insert(
            -1, Instruction(op, combined, [total, *values], block.instructions[-1].span)
        )
        return [combined]

    for block in function.blocks:
        last = block.instructions[-1]
        if block in tails:
            call, *combination = tails[block]
            block.instructions[-len(tails[block]) - 1 :] = [flow.jump(start, last)]
            others = [value for each in combination for value in each.operands if value is not call.result]
            values = call.operands[1:] + (accumulate(block, others) or ([total] if total else []))
            for phi, value in zip(phis, values, strict=True):
                phi.operands.append(value)
                phi.targets.append(block)
        elif last.op is Op.RETURN:
            last.operands = accumulate(block, last.operands)
    start.instructions[:0] = phis
    entry.instructions.append(Instruction(Op.JUMP, None, [], span, [start]))
    function.blocks.insert(0, entry)
    function.parameters = list(arrivals)
