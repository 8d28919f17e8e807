"""Append instructions to a function, and tidy its blocks at the end."""

from __future__ import annotations

from stepdown.compiler import ir
from stepdown.compiler.frontend.types import CType, Float, Integer, Pointer, Types
from stepdown.compiler.ir import Op
from stepdown.source.text import Span


def ir_type(type: CType) -> ir.Type:
    assert isinstance(type, Integer | Float | Pointer)
    return ir.Type(type.bits, isinstance(type, Float))


def constant(value: float, type: ir.Type) -> ir.Constant:
    return ir.Constant(float(value), type) if type.is_float else ir.integer(int(value), type)


def is_signed(type: CType) -> bool:
    return isinstance(type, Integer) and type.is_signed


class Builder:
    def __init__(self, function: ir.Function, types: Types) -> None:
        self.function = function
        self.int = ir_type(types.int)
        self.pointer = ir.Type(types.model.pointer.bits)
        self.span: Span = function.span
        self._block: ir.Block | None = None
        self._implied: set[ir.Instruction] = set()
        self.start(ir.Block("entry"))

    def start(self, block: ir.Block) -> None:
        """Continue in `block`, falling into it from the one before."""
        if self._block:
            self.jump(block)
        self._block = block
        self.function.blocks.append(block)

    def emit(
        self,
        op: Op,
        *operands: ir.Operand,
        result: ir.Temp | None = None,
        targets: list[ir.Block] | None = None,
        detail: ir.Signature | ir.Aggregate | None = None,
    ) -> ir.Instruction:
        if self._block is None:
            self.start(ir.Block("dead"))
        assert self._block
        instruction = ir.Instruction(op, result, list(operands), self.span, targets, detail)
        self._block.instructions.append(instruction)
        if op in ir.TERMINATORS:
            self._block = None
        return instruction

    def compute(self, op: Op, type: ir.Type, *operands: ir.Operand) -> ir.Temp:
        result = self.function.new_temp(type)
        self.emit(op, *operands, result=result)
        return result

    def jump(self, target: ir.Block, *, is_written: bool = False) -> None:
        """A jump that the user did not write has the line of what it follows, and may be skipped over."""
        if self._block is None:
            return
        before = self._block.instructions[-1:]
        instruction = self.emit(Op.JUMP, targets=[target])
        if not is_written:
            self._implied.add(instruction)
            instruction.span = before[0].span if before else self.span

    def new_slot(self, type: CType, name: str = "") -> ir.Slot:
        slot = ir.Slot(name, max(type.size, 1), type.align)
        self.function.slots.append(slot)
        return slot

    def temporary(self, type: CType) -> ir.Address:
        return ir.Address(self.new_slot(type), 0, self.pointer)

    def offset(self, address: ir.Operand, distance: int) -> ir.Operand:
        if isinstance(address, ir.Address):
            return address._replace(offset=address.offset + distance)
        if isinstance(address, ir.Constant):
            return constant(address.value + distance, address.type)
        return (
            self.compute(Op.ADD, address.type, address, constant(distance, address.type))
            if distance
            else address
        )

    def resize(self, value: ir.Operand, type: ir.Type, is_signed: bool) -> ir.Operand:
        if value.type == type:
            return value
        if isinstance(value, ir.Constant):
            return constant(value.signed if is_signed else value.unsigned, type)
        return self.compute(
            Op.TRUNC if type.bits < value.type.bits else Op.SEXT if is_signed else Op.ZEXT, type, value
        )

    def widen(self, value: ir.Operand, type: CType) -> ir.Operand:
        """Integers are computed with, passed and returned as `int` at least."""
        is_narrow = isinstance(type, Integer) and type.bits < self.int.bits
        return self.resize(value, self.int, is_signed(type)) if is_narrow else value

    def finish(self) -> None:
        """Send jumps straight past blocks that only jump on, and drop the blocks that nothing reaches."""
        entry = self.function.blocks[0]
        reached, pending = {entry}, [entry]
        shortcuts: dict[ir.Block, ir.Block] = {}
        while pending:
            last = pending.pop().instructions[-1]
            last.targets = [self._destination(target, shortcuts) for target in last.targets]
            pending += set(last.targets) - reached
            reached.update(last.targets)
        self.function.blocks = [block for block in self.function.blocks if block in reached]

    def _destination(self, block: ir.Block, shortcuts: dict[ir.Block, ir.Block]) -> ir.Block:
        passed: dict[ir.Block, None] = {}
        while block not in shortcuts and block not in passed and block.instructions[0] in self._implied:
            passed[block] = None
            block = block.successors[0]
        block = shortcuts.get(block, block)
        shortcuts.update(dict.fromkeys(passed, block))
        return block
