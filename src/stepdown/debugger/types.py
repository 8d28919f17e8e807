"""The types of values: C's, from the compiler's tables, and the few that assembly language needs."""

from __future__ import annotations

from stepdown.isa.architecture import Architecture
from stepdown.objects.debug import DebugInfo, TypeKind
from stepdown.tuples import NamedTuple


class Field(NamedTuple):
    name: str
    type: Type
    offset: int
    bit_offset: int
    bit_width: int


class Type:
    """A raw type is a machine word whose meaning nobody declared, so it is shown in two bases."""

    def __init__(
        self, kind: TypeKind, name: str, bits: int, target: Type | None = None, *, is_raw: bool = False
    ) -> None:
        self.kind = kind
        self.name = name
        self.bits = bits
        self.target = target
        self.is_raw = is_raw
        self.is_signed = kind in ("signed", "enum")
        self.fields: list[Field] = []
        self.enumerators: dict[str, int] = {}

    def __repr__(self) -> str:
        return f"Type({self.name!r})"

    @property
    def is_scalar(self) -> bool:
        return self.kind not in ("array", "struct", "union", "function", "void")

    @property
    def is_text(self) -> bool:
        return self.target is not None and self.target.kind == "char"

    @property
    def length(self) -> int:
        """Of an array."""
        return self.bits // self.target.bits if self.target and self.target.bits else 0

    def number(self, bits: int) -> int:
        """The integer that these bits stand for."""
        return bits - (bits >> (self.bits - 1) << self.bits) if self.is_signed else bits


class Types:
    """One machine's basic types, and the types of each compiled file."""

    def __init__(self, architecture: Architecture) -> None:
        self.unit_bits = unit = 8 * architecture.unit_bytes
        self.address_bits, word = architecture.address_bits, architecture.word_bits
        self.word = raw(word)
        self.int = integer(word)
        self.char = Type("char", "char", unit)
        self.char.is_signed = True
        self.double = Type("float", "double", 64)
        self.void = Type("void", "void", 0)
        self.function = Type("function", "code", 0)
        sizes = {"char": unit, "short": 16, "int": word, "long": word, "long long": 64}
        basic = [Type("unsigned", f"unsigned {name}", bits) for name, bits in sizes.items()]
        basic += [Type("signed", name, bits) for name, bits in sizes.items()]
        basic += [self.char, self.double, self.void, Type("float", "float", 32)]
        self.basic = {each.name: each for each in basic} | {"unsigned": integer(word, is_signed=False)}
        self._tables: dict[int, list[Type]] = {}

    def size(self, type: Type) -> int:
        """In address units."""
        return type.bits // self.unit_bits

    def pointer_to(self, target: Type) -> Type:
        return Type("pointer", f"{target.name}{' ' * (target.kind != 'pointer')}*", self.address_bits, target)

    def array_of(self, element: Type, length: int) -> Type:
        return Type("array", f"{element.name}[{length}]", element.bits * length, element)

    def part_at(self, type: Type, offset: int) -> tuple[str, int, Type]:
        """The scalar that holds this offset: its path, such as `[2].x`, where it starts, and its type."""
        if type.is_scalar:
            return "", 0, type
        if type.target and type.length:
            index = offset // self.size(type.target)
            step, start, inner = f"[{index}]", index * self.size(type.target), type.target
        elif fields := [each for each in type.fields if each.offset <= offset]:
            name, inner, start, *_ = fields[-1]
            step = name and f".{name}"
        else:
            return "", offset, self.char
        path, further, scalar = self.part_at(inner, offset - start)
        return step + path, start + further, scalar

    def table(self, info: DebugInfo) -> list[Type]:
        if id(info) not in self._tables:
            table = [Type(each.kind, each.name, each.size * self.unit_bits) for each in info.types]
            for type, described in zip(table, info.types, strict=True):
                type.target = None if described.target is None else table[described.target]
                type.fields = [Field(name, table[index], *rest) for name, index, *rest in described.members]
                type.enumerators = dict(described.enumerators)
                type.is_signed |= type.kind == "char"
            self._tables[id(info)] = table
        return self._tables[id(info)]


def raw(bits: int) -> Type:
    return Type("signed" if bits >= 8 else "unsigned", "word", bits, is_raw=True)


def integer(bits: int, *, is_signed: bool = True) -> Type:
    name = "long long" if bits == 64 else "int"
    return Type("signed", name, bits) if is_signed else Type("unsigned", f"unsigned {name}", bits)
