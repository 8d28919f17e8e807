"""What both the optimiser and the back end know about frame slots and block copies."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from math import gcd

from stepdown.compiler.builder import Builder
from stepdown.compiler.ir import Address, Aggregate, Function, Instruction, Op, Operand, Slot, Type, zero
from stepdown.compiler.model import DataModel

MAX_INLINE_MOVES = 8


def size_of(type: Type, model: DataModel) -> int:
    return type.bits // model.char.bits


def accessed_type(access: Instruction) -> Type:
    """What a load or store moves."""
    return (access.result or access.operands[1]).type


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


def alignment_of(type: Type, model: DataModel) -> int:
    kinds = (
        (model.double, model.float)
        if type.is_float
        else (model.char, model.short, model.int, model.long, model.long_long)
    )
    return next(each.align for each in kinds if each and each.bits == type.bits)


def pieces_of(shape: Aggregate, known: Mapping[int, Type], model: DataModel) -> dict[int, Type] | None:
    """A few scalars, by offset, that cover `shape`. They have the `known` types where those fit."""
    fillers = [Type(each.bits) for each in (model.int, model.short, model.char)]
    pieces: dict[int, Type] = {}
    offset = 0
    while offset < shape.size:
        if len(pieces) == MAX_INLINE_MOVES:
            return None
        end = shape.size if offset in known else min([shape.size, *(each for each in known if each > offset)])
        pieces[offset] = next(
            each
            for each in (known.get(offset), *fillers)
            if each
            and gcd(offset, shape.align) % alignment_of(each, model) == 0
            and offset + size_of(each, model) <= end
        )
        offset += size_of(pieces[offset], model)
    return pieces


def move_pieces(builder: Builder, move: Instruction, pieces: Mapping[int, Type]) -> None:
    """Write a COPY_MEMORY or ZERO_MEMORY as loads and stores."""
    destination, *source = move.operands
    for offset, type in pieces.items():
        value: Operand = zero(type)
        if source:
            value = builder.load(type, builder.compute(Op.ADD, source[0], offset), move.is_volatile)
        builder.store(builder.compute(Op.ADD, destination, offset), value, move.is_volatile)
