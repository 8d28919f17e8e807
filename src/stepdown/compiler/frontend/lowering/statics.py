"""Lay out static data, and keep track of which functions and data the module refers to."""

from __future__ import annotations

import math

from stepdown.compiler import ir
from stepdown.compiler.frontend import tree
from stepdown.compiler.frontend.lowering.builder import constant, ir_type
from stepdown.compiler.frontend.lowering.debug_types import DebugTypes
from stepdown.compiler.frontend.tokens import written_at
from stepdown.compiler.frontend.tree import Item, Symbol
from stepdown.compiler.frontend.types import Array, Function, Member, Types


def is_exported(symbol: Symbol) -> bool:
    return symbol.linkage == "external" and not (symbol.is_inline and symbol.is_inline_only)


class Statics:
    def __init__(self, types: Types) -> None:
        self.types = types
        self.debug_types = DebugTypes()
        self.referred: list[Symbol] = []
        self._pointer = ir.Type(types.model.pointer.bits)
        self._templates = 0

    def address(self, symbol: Symbol, offset: int = 0) -> ir.Address:
        self.referred.append(symbol)
        return ir.Address(symbol.label, offset, self._pointer)

    def template(self, variable: Symbol, items: list[Item]) -> ir.Address:
        """Constant data from which a local variable is copied."""
        self._templates += 1
        symbol = Symbol(
            "", variable.type.qualified(True, False), variable.span, f"initial.t{self._templates}"
        )
        symbol.initial, symbol.is_defined = items, True
        return self.address(symbol)

    def lower_data(self, symbol: Symbol) -> ir.Global:
        type = symbol.type
        assert not isinstance(type, Function)
        size, align = max(type.size, symbol.size, 1), max(type.align, symbol.align)
        data = ir.Global(symbol.label, size, align, is_exported(symbol), written_at(symbol.span))
        data.is_read_only = symbol.text is not None or (type.is_const and not type.is_volatile)
        data.debug_type = self.debug_types.index(type) if symbol.name else None
        values: dict[int, ir.Constant | ir.Address] = {}
        for item in (
            [Item(0, type, tree.Name(type, symbol.span, symbol))] if symbol.text else symbol.initial or []
        ):
            self._place(item, values)
        data.contents = [entry for entry in sorted(values.items()) if symbol.text or not _is_zero(entry[1])]
        return data

    def _place(self, item: Item, values: dict[int, ir.Constant | ir.Address]) -> None:
        value = item.value
        if isinstance(value, tree.Name) and value.symbol.text and isinstance(item.type, Array):
            element, type = item.type.element, ir_type(item.type.element)
            for index, unit in enumerate(value.symbol.text[: item.type.length]):
                values[item.offset + index * element.size] = ir.Constant(unit, type)
        elif isinstance(value, tree.Number) and item.bit_field:
            self._place_bits(int(value.value), item.bit_field, item.offset, values)
        elif isinstance(value, tree.Number):
            values[item.offset] = constant(value.value, ir_type(item.type))
        else:
            symbol, offset = tree.constant_address(value) or (None, 0)
            assert symbol
            values[item.offset] = self.address(symbol, offset)

    def _place_bits(
        self, number: int, field: Member, offset: int, values: dict[int, ir.Constant | ir.Address]
    ) -> None:
        """A `char` at a time, because other members may lie in the rest of the bit-field's word."""
        char, size = ir_type(self.types.char), field.type.size
        mask = (1 << field.bit_width) - 1 << field.bit_offset
        for index in range(size):
            shift = char.bits * (index if self.types.model.byte_order == "little" else size - 1 - index)
            if constant(mask >> shift, char).value:
                old = values.get(offset + index)
                others = int(old.value) if isinstance(old, ir.Constant) else 0
                values[offset + index] = constant(others | (number << field.bit_offset & mask) >> shift, char)


def _is_zero(value: ir.Constant | ir.Address) -> bool:
    return isinstance(value, ir.Constant) and value.value == 0 and math.copysign(1, value.value) > 0
