"""Describe C types for the debugger."""

from __future__ import annotations

from stepdown.compiler.frontend.types import (
    Array,
    Bool,
    CType,
    Enum,
    Float,
    Function,
    Integer,
    Pointer,
    Record,
)
from stepdown.objects.debug import DebugType, Member, TypeKind


class DebugTypes:
    def __init__(self) -> None:
        self.table: list[DebugType] = []
        self._indexes: dict[object, int] = {}

    def index(self, type: CType) -> int:
        inner = (
            type.target if isinstance(type, Pointer) else type.element if isinstance(type, Array) else None
        )
        target = self.index(inner) if inner else None
        name = str(type)
        key = (name, type.bare if isinstance(type, Record | Enum) else target)
        if key not in self._indexes:
            # Take the index before describing members, because they may lead back here.
            self._indexes[key] = index = len(self.table)
            self.table.append(DebugType(_kind(type), name, type.size * type.is_complete, target))
            if isinstance(type, Record):
                members = [
                    Member(each.name, self.index(each.type), each.offset, each.bit_offset, each.bit_width)
                    for each in type.members
                ]
                self.table[index] = self.table[index]._replace(members=tuple(members))
            elif isinstance(type, Enum):
                self.table[index] = self.table[index]._replace(enumerators=tuple(type.enumerators.items()))
        return self._indexes[key]


_KINDS: dict[type[CType], TypeKind] = {
    Bool: "bool",
    Enum: "enum",
    Float: "float",
    Pointer: "pointer",
    Array: "array",
    Function: "function",
}


def _kind(type: CType) -> TypeKind:
    if isinstance(type, Record):
        return "union" if type.is_union else "struct"
    if isinstance(type, Integer) and not isinstance(type, Bool | Enum):
        return "char" if type.name == "char" else "signed" if type.is_signed else "unsigned"
    return _KINDS.get(type.__class__, "void")
