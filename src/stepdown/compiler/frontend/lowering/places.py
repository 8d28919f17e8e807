"""Read and write memory that holds a C value: a scalar, a bit-field, or a whole aggregate."""

from __future__ import annotations

from stepdown.compiler import ir
from stepdown.compiler.frontend.lowering.builder import Builder, constant, ir_type, is_signed
from stepdown.compiler.frontend.types import SCALAR, CType, Member, Record
from stepdown.compiler.ir import Op
from stepdown.tuples import NamedTuple


class Place(NamedTuple):
    address: ir.Operand
    type: CType
    bit_field: Member | None = None


def load(code: Builder, place: Place) -> ir.Operand:
    """The value of an aggregate is its address."""
    if _is_misaligned(place.type) or (isinstance(place.type, Record) and place.type.is_volatile):
        plain = Place(code.temporary(place.type.bare), place.type.bare)
        _copy(code, plain.address, place.address, place.type)
        return load(code, plain)
    if not isinstance(place.type, SCALAR):
        return place.address
    value = _load_whole(code, place)
    return extract(code, value, place, place.bit_field.bit_offset) if place.bit_field else value


def store(code: Builder, place: Place, value: ir.Operand) -> None:
    type = place.type
    if not isinstance(type, SCALAR):
        _copy(code, place.address, value, type)
    elif _is_misaligned(type):
        aligned = Place(code.temporary(type.bare), type.bare)
        store(code, aligned, value)
        _copy(code, place.address, aligned.address, type)
    else:
        whole = _insert(code, place, place.bit_field, value) if place.bit_field else value
        code.emit(Op.STORE, place.address, whole).is_volatile = type.is_volatile


def _is_misaligned(type: CType) -> bool:
    return type.align < type.bare.align


def _copy(code: Builder, destination: ir.Operand, source: ir.Operand, type: CType) -> None:
    if type.size:
        shape = ir.Aggregate(type.size, type.align)
        code.emit(Op.COPY_MEMORY, destination, source, detail=shape).is_volatile = type.is_volatile


def extract(code: Builder, whole: ir.Operand, place: Place, shift: int) -> ir.Operand:
    """The value of the bit-field that starts `shift` bits up in `whole`."""
    assert place.bit_field
    value, width = code.widen(whole, place.type), place.bit_field.bit_width
    type = value.type
    if is_signed(place.type):
        value = _shift(
            code, Op.SAR, _shift(code, Op.SHL, value, type.bits - width - shift), type.bits - width
        )
    else:
        value = code.compute(
            Op.AND, type, _shift(code, Op.SHR, value, shift), constant((1 << width) - 1, type)
        )
    return code.resize(value, whole.type, False)


def _load_whole(code: Builder, place: Place) -> ir.Temp:
    value = code.function.new_temp(ir_type(place.type))
    code.emit(Op.LOAD, place.address, result=value).is_volatile = place.type.is_volatile
    return value


def _insert(code: Builder, place: Place, field: Member, value: ir.Operand) -> ir.Operand:
    old, new = code.widen(_load_whole(code, place), place.type), code.widen(value, place.type)
    type, mask = old.type, (1 << field.bit_width) - 1
    kept = code.compute(Op.AND, type, old, constant(~(mask << field.bit_offset), type))
    if isinstance(new, ir.Constant):
        new = constant((int(new.value) & mask) << field.bit_offset, type)
    else:
        new = _shift(code, Op.SHL, code.compute(Op.AND, type, new, constant(mask, type)), field.bit_offset)
    return code.resize(code.compute(Op.OR, type, kept, new), value.type, False)


def _shift(code: Builder, op: Op, value: ir.Operand, count: int) -> ir.Operand:
    return code.compute(op, value.type, value, constant(count, code.int)) if count else value
