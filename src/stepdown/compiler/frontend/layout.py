"""Place the members of a structure or union, by the System V rules that GCC follows.

A bit-field is read and written through a whole value of its declared type. It goes in the next
free bits unless it would then stick out of such a value. Little-endian targets fill that value from
the least significant bit, and big-endian targets from the most.
"""

from __future__ import annotations

from stepdown.compiler.frontend.types import CType, Member, Record
from stepdown.compiler.model import DataModel, round_up
from stepdown.tuples import NamedTuple


class Declared(NamedTuple):
    name: str
    type: CType
    align: int
    bit_width: int | None = None


def lay_out(record: Record, declared: list[Declared], model: DataModel) -> None:
    unit = model.char.bits
    position = end = 0  # in bits
    record_align = 1
    for name, type, align, width in declared:
        step, bits = align * unit, type.size * unit
        position = 0 if record.is_union else position
        if not width or position % step + width > bits:
            position = round_up(position, step)
        if name or width is None:
            skipped = position % step
            shift = bits - skipped - width if width and model.byte_order == "big" else skipped
            _add(record, Member(name, type, (position - skipped) // unit, width or 0, shift))
            record_align = max(record_align, align)
            end = max(end, position - skipped + bits)
        position += bits if width is None else width
        end = max(end, position)
    record.complete(round_up(end, record_align * unit) // unit, record_align)


def _add(record: Record, member: Member) -> None:
    index, type = len(record.members), member.type
    record.members.append(member)
    record.has_const_member |= type.is_const or type.has_const_member
    if member.name:
        record.paths[member.name] = (index,)
    elif isinstance(type, Record):
        record.paths.update({name: (index, *path) for name, path in type.paths.items()})
