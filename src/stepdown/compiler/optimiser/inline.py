"""Put the bodies of small functions in place of calls to them. Callees are optimised first."""

from __future__ import annotations

from collections import Counter

from stepdown.compiler import flow
from stepdown.compiler.ir import (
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
from stepdown.compiler.memory import used_slots
from stepdown.compiler.model import DataModel
from stepdown.compiler.optimiser.dead import mentioned_names

# The most instructions that a callee may have: anywhere, where speed was asked for or a loop repeats
# the call, and where this is the only call.
SMALL, HOT, ONLY_CALL = 12, 60, 400
MAX_CALLER = 3000
MAX_FRAME = 256  # so that inlining adds little to the stack of a recursive caller
SMALL_MEMORY_BITS = 24


class Inliner:
    def __init__(self, module: Module, model: DataModel) -> None:
        self.functions = {each.name: each for each in module.functions}
        self.pointer = Type(model.pointer.bits)
        self.hot_limit = HOT if model.pointer.bits > SMALL_MEMORY_BITS else 2 * SMALL
        self.mentions = {name: list(mentioned_names(each)) for name, each in self.functions.items()}
        self.counts = Counter(name for names in self.mentions.values() for name in names)
        self.counts.update(
            str(value.base)
            for each in module.globals
            for _, value in each.contents
            if isinstance(value, Address)
        )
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
        ops = [each.op for each in function.instructions() if each.op not in (Op.PHI, Op.JUMP)]
        is_self_contained = function.signature.named is None and Op.ALLOCATE not in ops
        if is_self_contained and sum(each.size for each in used_slots(function)) <= MAX_FRAME:
            self.sizes[function.name] = len(ops)

    def inline_calls(self, function: Function) -> bool:
        graph, blocks = flow.Graph(function), []
        room = MAX_CALLER - sum(len(block.instructions) for block in function.blocks) // 2
        for original in function.blocks:
            blocks.append(block := original)
            instructions, block.instructions = block.instructions, []
            for each in instructions:
                callee = (
                    self._worthwhile(each, original in graph.loop_of, room) if each.op is Op.CALL else None
                )
                if callee:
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
        limit = self.hot_limit if is_in_loop or callee.is_inline else SMALL
        if not callee.is_exported and self.counts[callee.name] == 1:
            limit = ONLY_CALL
        fits = self.sizes[callee.name] <= max(SMALL, min(limit, room))
        return callee if fits and call.detail == callee.signature else None

    def _expand(self, function: Function, block: Block, call: Instruction, callee: Function) -> list[Block]:
        """Ends `block` with a jump to a copy of `callee`, which returns to the last block given."""
        slots = {each: function.new_slot(each.size, each.align) for each in used_slots(callee)}
        for old, new in slots.items():
            new.is_volatile = old.is_volatile
        temps = {
            each.result: function.new_temp(each.result.type) for each in callee.instructions() if each.result
        }
        values: dict[Temp, Operand] = dict(temps)
        for parameter, argument in zip(callee.parameters, call.operands[1:], strict=True):
            if isinstance(parameter, Temp):
                values[parameter] = argument
            elif parameter in slots:
                operands = [Address(slots[parameter], 0, self.pointer), argument]
                shape = Aggregate(parameter.size, parameter.align)
                block.instructions.append(
                    Instruction(Op.COPY_MEMORY, None, operands, call.span, detail=shape)
                )

        def renamed(operand: Operand) -> Operand:
            if isinstance(operand, Address) and isinstance(operand.base, Slot):
                return operand._replace(base=slots[operand.base])
            return values[operand] if isinstance(operand, Temp) else operand

        copies, after = {each: Block(each.hint) for each in callee.blocks}, Block("after")
        outcome = Instruction(Op.PHI, call.result, [], call.span)
        for old_block, copy in copies.items():
            for each in old_block.instructions:
                twin = each.copy(
                    temps[each.result] if each.result else None, list(map(renamed, each.operands))
                )
                twin.targets = [copies[target] for target in each.targets]
                if each.op is Op.RETURN and call.result:
                    outcome.operands += twin.operands or [zero(call.result.type)]
                    outcome.targets.append(copy)
                copy.instructions.append(flow.jump(after, each) if each.op is Op.RETURN else twin)
        block.instructions.append(flow.jump(copies[callee.blocks[0]], call))
        after.instructions = [outcome] if call.result else []
        return [*copies.values(), after]
