"""What both the optimiser and the back end know about frame slots and block copies."""

from __future__ import annotations

from itertools import pairwise

from stepdown.compiler.builder import Builder
from stepdown.compiler.ir import Address, Aggregate, Function, Instruction, Op, Operand, Slot, Type, integer
from stepdown.compiler.model import DataModel

MAX_INLINE_MOVES = 8


def size_of(type: Type, model: DataModel) -> int:
    return type.bits // model.char.bits


def accessed_type(access: Instruction) -> Type:
    """What a load or store moves."""
    return (access.result or access.operands[1]).type


def used_slots(function: Function) -> list[Slot]:
    bases = (
        each.base for user in function.instructions() for each in user.operands if isinstance(each, Address)
    )
    return [each for each in dict.fromkeys(bases) if isinstance(each, Slot)]


def private_fields(function: Function, model: DataModel) -> dict[Slot, dict[int, Type]]:
    """The slots that are only ever loaded and stored as separate scalars, with each scalar by offset.

    No pointer to such a slot exists, so each scalar may as well be a register.
    """
    fields: dict[Slot, dict[int, Type]] = {slot: {} for slot in function.slots if not slot.is_volatile}
    for instruction in function.instructions():
        is_access = instruction.op in (Op.LOAD, Op.STORE) and not instruction.is_volatile
        for index, operand in enumerate(instruction.operands):
            if isinstance(operand, Address) and isinstance(operand.base, Slot) and operand.base in fields:
                type = accessed_type(instruction) if is_access and index == 0 else None
                if type is None or fields[operand.base].setdefault(operand.offset, type) != type:
                    del fields[operand.base]

    def are_separate(types: dict[int, Type]) -> bool:
        return all(
            first + size_of(types[first], model) <= second for first, second in pairwise(sorted(types))
        )

    return {slot: types for slot, types in fields.items() if are_separate(types)}


def expand_block_move(builder: Builder, instruction: Instruction) -> bool:
    """Write a short COPY_MEMORY or ZERO_MEMORY as loads and stores, or say that it is too long."""
    shape, model = instruction.detail, builder.model
    assert isinstance(shape, Aggregate)
    scalars = (model.int, model.short, model.char)
    type = next(
        Type(each.bits)
        for each in scalars
        if shape.align % each.align == 0 and shape.size % size_of(Type(each.bits), model) == 0
    )
    offsets = range(0, shape.size, size_of(type, model))
    if len(offsets) > MAX_INLINE_MOVES:
        return False
    destination, *source = instruction.operands
    for offset in offsets:
        value: Operand = integer(0, type)
        if source:
            value = builder.load(type, builder.compute(Op.ADD, source[0], offset), instruction.is_volatile)
        builder.store(builder.compute(Op.ADD, destination, offset), value, instruction.is_volatile)
    return True
