"""Put the bodies of small functions in place of calls to them. Callees are optimised first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from copy import copy
from math import inf

from stepdown.compiler import flow
from stepdown.compiler.ir import (
    COMPARISONS,
    DIVISIONS,
    SHIFTS,
    Address,
    Aggregate,
    Block,
    Function,
    Instruction,
    Module,
    Op,
    Operand,
    Slot,
    Temp,
    Type,
    zero,
)
from stepdown.compiler.model import DataModel
from stepdown.tuples import NamedTuple


class Limits(NamedTuple):
    """The largest callee that is inlined."""

    anywhere: int
    hot: int  # where a loop repeats the call, or the function is marked `inline`
    only_call: int = 250


ROOMY, CRAMPED = Limits(12, 60), Limits(5, 24)
CRAMPED_POINTER_BITS = 24
MAX_CALLER = 3000
MAX_FRAME = 256  # so that inlining adds little to the stack of a recursive caller

# On a small machine each of these takes several instructions.
_LONG = COMPARISONS | SHIFTS | DIVISIONS | {Op.MUL, Op.CALL}
LONG_SIZE = 3


class Inliner:
    def __init__(self, module: Module, model: DataModel) -> None:
        self.functions = {each.name: each for each in module.functions}
        self.pointer = Type(model.pointer.bits)
        self.word_bits = model.word_bits
        self.limits = ROOMY if model.pointer.bits > CRAMPED_POINTER_BITS else CRAMPED
        self.mentions = {each.name: each.mentioned_names() for each in module.functions}
        self.counts = Counter(name for names in self.mentions.values() for name in names)
        self.counts.update(name for each in module.globals for name in each.mentioned_names())
        self.sizes: dict[Slot | str, int] = {}  # of the functions that can be inlined

    def callees_first(self) -> list[Function]:
        order, seen = [], set()
        stack = [("", iter(self.functions))]
        while stack:
            name = next((each for each in stack[-1][1] if each in self.functions and each not in seen), None)
            if name:
                seen.add(name)
                stack.append((name, iter(self.mentions[name])))
            else:
                order.append(stack.pop()[0])
        return [self.functions[name] for name in order[:-1]]

    def offer(self, function: Function) -> None:
        work = [each for each in function.instructions() if each.op not in (Op.PHI, Op.JUMP)]
        is_self_contained = function.signature.named is None and all(
            each.op is not Op.ALLOCATE for each in work
        )
        if is_self_contained and sum(each.size for each in function.used_slots()) <= MAX_FRAME:
            self.sizes[function.name] = len(work) if self.limits is ROOMY else sum(map(self._size, work))

    def _size(self, instruction: Instruction) -> int:
        values = [*instruction.operands, *filter(None, [instruction.result])]
        words = max([1, *(each.type.bits // self.word_bits for each in values)])
        return words**2 * (LONG_SIZE if instruction.op in _LONG else 1)  # carries cost more than the words do

    def unroll_recursion(self, function: Function) -> bool:
        """Inline a small function in itself, once. That spares the calls that would return at once."""
        is_small = self.sizes.get(function.name, inf) <= self.limits.hot // 2
        if not is_small or function.name not in function.mentioned_names():
            return False
        self.functions[function.name] = snapshot = copy(function)
        snapshot.blocks, snapshot.is_inline = _copy_blocks(function.blocks, lambda each: each), True
        is_changed = self.inline_calls(function)
        self.functions[function.name] = function
        del self.sizes[function.name]
        return is_changed

    def inline_calls(self, function: Function) -> bool:
        graph, blocks = flow.Graph(function), []
        room = MAX_CALLER - sum(len(block.instructions) for block in function.blocks) // 2
        for original in function.blocks:
            blocks.append(block := original)
            instructions, block.instructions = block.instructions, []
            for each in instructions:
                if each.op is Op.CALL and (callee := self._worthwhile(each, original in graph.loop_of, room)):
                    room -= self.sizes[callee.name]
                    blocks += self._expand(function, block, each, callee)
                    block = blocks[-1]
                else:
                    block.instructions.append(each)
            if block is not original:
                flow.hand_over(original, block)
        is_changed, function.blocks = len(blocks) > len(function.blocks), blocks
        flow.prune(function)
        return is_changed

    def _worthwhile(self, call: Instruction, is_in_loop: bool, room: int) -> Function | None:
        address = call.operands[0]
        if not isinstance(address, Address) or address.base not in self.sizes:
            return None
        callee = self.functions[str(address.base)]
        limit = self.limits.hot if is_in_loop or callee.is_inline else 0
        if not callee.is_exported and self.counts[callee.name] == 1:
            limit = self.limits.only_call
        fits = self.sizes[callee.name] <= max(self.limits.anywhere, min(limit, room))
        return callee if fits and call.detail == callee.signature else None

    def _expand(self, function: Function, block: Block, call: Instruction, callee: Function) -> list[Block]:
        """Ends `block` with a jump to a copy of `callee`, which returns to the last block given."""
        slots = {each: function.new_slot(each.size, each.align) for each in callee.used_slots()}
        for old, new in slots.items():
            new.is_volatile = old.is_volatile
        results = [each.result for each in callee.instructions() if each.result]
        values: dict[Temp, Operand] = {each: function.new_temp(each.type) for each in results}
        for parameter, argument in zip(callee.parameters, call.operands[1:], strict=True):
            if isinstance(parameter, Temp):
                values[parameter] = argument
            elif parameter in slots:
                operands = [Address(slots[parameter], 0, self.pointer), argument]
                shape = Aggregate(parameter.size, parameter.align)
                move = Instruction(Op.COPY_MEMORY, None, operands, call.span, detail=shape)
                block.instructions.append(move)

        def renamed(operand: Operand) -> Operand:
            if isinstance(operand, Address) and isinstance(operand.base, Slot):
                return operand._replace(base=slots[operand.base])
            return values[operand] if isinstance(operand, Temp) else operand

        copies, after = _copy_blocks(callee.blocks, renamed), Block("after")
        outcome = Instruction(Op.PHI, call.result, [], call.span)
        for each in copies:
            if (last := each.instructions[-1]).op is Op.RETURN:
                each.instructions[-1] = flow.jump(after, last)
                outcome.operands += last.operands or ([zero(call.result.type)] if call.result else [])
                outcome.targets.append(each)
        block.instructions.append(flow.jump(copies[0], call))
        after.instructions = [outcome] if call.result else []
        return [*copies, after]


def _copy_blocks(blocks: list[Block], renamed: Callable[[Operand], Operand]) -> list[Block]:
    copies = {each: Block(each.hint) for each in blocks}
    for block, twin in copies.items():
        for each in block.instructions:
            result = each.result and renamed(each.result)
            assert result is None or isinstance(result, Temp)
            twin.instructions.append(each.copy(result, [renamed(operand) for operand in each.operands]))
            twin.instructions[-1].targets = [copies[target] for target in each.targets]
    return list(copies.values())
