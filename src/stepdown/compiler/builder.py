"""Write new instructions for a pass, folding each one as it is made."""

from __future__ import annotations

from collections.abc import Sequence

from stepdown.compiler.evaluate import evaluate
from stepdown.compiler.folding import find_identity, possible_ones
from stepdown.compiler.ir import (
    COMMUTATIVE,
    COMPARISONS,
    SHIFTS,
    Address,
    Block,
    Constant,
    Function,
    Instruction,
    Op,
    Operand,
    Temp,
    Type,
    integer,
)
from stepdown.compiler.model import DataModel
from stepdown.compiler.patterns import Pattern
from stepdown.source.text import Span

_ORDER = {Temp: 0, Address: 1, Constant: 2}  # of the operands of a commutative operation


class Builder:
    """Appends to `instructions`. A subclass may override `create` to see what folding leaves."""

    def __init__(self, function: Function, model: DataModel) -> None:
        self.function = function
        self.model = model
        self.int_type = Type(model.int.bits)
        self.word_type = Type(model.word_bits)
        self.pointer_type = Type(model.pointer.bits)
        self.definitions: dict[Operand, Instruction] = {}
        self.instructions: list[Instruction] = []
        self.span: Span | None = function.span

    def restart(self, block: Block) -> list[Instruction]:
        """Empty `block` so as to write it afresh, and give what it held."""
        old = block.instructions
        block.instructions = self.instructions = []
        return old

    def append(self, instruction: Instruction) -> None:
        self.instructions.append(instruction)
        if instruction.result:
            self.definitions[instruction.result] = instruction

    def create(self, op: Op, type: Type, operands: Sequence[Operand]) -> Operand:
        result = self.function.new_temp(type)
        self.append(Instruction(op, result, list(operands), self.span))
        return result

    def emit(self, op: Op, type: Type, *operands: Operand) -> Operand:
        """The value of a pure operation."""
        if op in COMMUTATIVE and _ORDER[operands[0].__class__] > _ORDER[operands[1].__class__]:
            operands = operands[::-1]
        return self._fold(op, type, operands) or self.create(op, type, operands)

    def compute(self, op: Op, first: Operand | int, *others: Operand | int) -> Operand:
        """`emit`, with the types of the result and of plain numbers inferred from the operands."""
        type = next(each.type for each in (first, *others) if not isinstance(each, int))
        other_type = self.int_type if op in SHIFTS else type
        operands = [integer(each, other_type) if isinstance(each, int) else each for each in others]
        left = integer(first, type) if isinstance(first, int) else first
        return self.emit(op, self.int_type if op in COMPARISONS else type, left, *operands)

    def resize(self, value: Operand, type: Type, extension: Op = Op.ZEXT) -> Operand:
        if value.type == type:
            return value
        return self.emit(extension if type.bits > value.type.bits else Op.TRUNC, type, value)

    def new_variable(self, type: Type) -> Address:
        """A slot for a value with several definitions, until promotion makes phis of it."""
        return Address(self.function.new_slot(type.bits // self.model.char.bits, 1), 0, self.pointer_type)

    def load(self, type: Type, address: Operand, is_volatile: bool = False) -> Operand:
        result = self.function.new_temp(type)
        self._access(Instruction(Op.LOAD, result, [address], self.span), is_volatile)
        return result

    def store(self, address: Operand, value: Operand, is_volatile: bool = False) -> None:
        self._access(Instruction(Op.STORE, None, [address, value], self.span), is_volatile)

    def _access(self, instruction: Instruction, is_volatile: bool) -> None:
        instruction.is_volatile = is_volatile
        self.append(instruction)

    def _fold(self, op: Op, type: Type, operands: Sequence[Operand]) -> Operand | None:
        constants = [each for each in operands if isinstance(each, Constant)]
        if (
            constants
            and len(constants) == len(operands)
            and (value := evaluate(op, type, constants, self.model))
        ):
            return value
        match op, operands:
            case Op.ADD, (Address(base, offset), Constant() as distance):
                return Address(base, integer(offset + distance.signed, type).signed, type)
            case Op.SUB, (Address(base, offset), Address(other_base, other_offset)) if base == other_base:
                return integer(offset - other_offset, type)
            case Op.SEXT | Op.ZEXT, (narrow,) if whole := self._restore(op, type, narrow):
                return whole
        if found := find_identity(op, type, operands, self.definitions):
            replacement, values = found
            result = self._instantiate(replacement, values, type)
            return integer(result, type) if isinstance(result, int) else result
        return None

    def _restore(self, op: Op, type: Type, narrow: Operand) -> Operand | None:
        """A value that is cut down and widened again need not change its type at all."""
        cut = self.definitions.get(narrow)
        if cut is None or cut.op is not Op.TRUNC or (whole := cut.operands[0]).type != type:
            return None
        if op is Op.ZEXT and type.bits >= self.int_type.bits:
            return self.compute(Op.AND, whole, (1 << narrow.type.bits) - 1)
        return None if possible_ones(whole, self.definitions) >> (narrow.type.bits - 1) else whole

    def _instantiate(self, pattern: Pattern, values: dict[str, Operand], type: Type) -> Operand | int:
        if pattern.op is None:
            return values.get(pattern.name) or int(pattern.name)
        operands = [self._instantiate(each, values, type) for each in pattern.children]
        if pattern.op in (Op.SEXT, Op.ZEXT, Op.TRUNC) and not isinstance(operands[0], int):
            return self.emit(pattern.op, type, operands[0])
        return self.compute(pattern.op, *operands)
