"""C's types (C99 6.2.5), sized by a data model. Sizes and offsets count address units.

A qualified type is a copy whose `bare` is the unqualified original. Each arithmetic type, enum and
record has one original, so `a.bare is b.bare` compares them; `are_compatible` compares the rest.
"""

from __future__ import annotations

import builtins
from copy import copy
from typing import TYPE_CHECKING

from stepdown.compiler.model import DataModel, FloatFormat, Scalar
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.compiler.frontend.tree import Symbol


class CType:
    name = ""
    is_const = False
    is_volatile = False
    is_complete = True
    has_const_member = False
    parts = 1  # how many types its name mentions

    def __init__(self, size: int, align: int) -> None:
        self.size = size
        self.align = align
        self.bare: CType = self

    def __str__(self) -> str:
        return self.declare("")

    def declare(self, declarator: str) -> str:
        """This type as C spells it, around a name."""
        gap = " " if declarator and declarator[0] != "[" else ""
        return f"{self._qualifiers}{self.name}{gap}{declarator}"

    def qualified(self, is_const: bool, is_volatile: bool) -> CType:
        if self.is_const >= is_const and self.is_volatile >= is_volatile:
            return self
        variant = copy(self)
        variant.is_const |= is_const
        variant.is_volatile |= is_volatile
        return variant

    def unaligned(self) -> CType:
        """This type as part of a packed structure, where it may lie at any address."""
        variant = copy(self)
        variant.align = 1
        return variant

    @property
    def _qualifiers(self) -> str:
        return "const " * self.is_const + "volatile " * self.is_volatile


class Void(CType):
    name = "void"
    is_complete = False


class Integer(CType):
    def __init__(self, name: str, scalar: Scalar, unit_bits: int, rank: int, is_signed: bool) -> None:
        super().__init__(scalar.bits // unit_bits, scalar.align)
        self.name = name
        self.bits = scalar.bits
        self.rank = rank
        self.is_signed = is_signed

    @property
    def maximum(self) -> int:
        return (1 << self.bits - self.is_signed) - 1

    def holds(self, value: float) -> bool:
        return -(self.maximum + 1) * self.is_signed <= value <= self.maximum


class Bool(Integer):
    pass


class Enum(Integer):
    """As in GCC, it is `unsigned int` unless one of its values is negative."""

    def __init__(self, name: str, model: DataModel) -> None:
        super().__init__(name, model.int, model.char.bits, INT_RANK, is_signed=False)
        self.enumerators: dict[str, int] = {}


class Float(CType):
    def __init__(self, name: str, format: FloatFormat, unit_bits: int, rank: int) -> None:
        super().__init__(format.bits // unit_bits, format.align)
        self.name = name
        self.format = format
        self.bits = format.bits
        self.rank = rank
        self.min_exponent = max(3 - format.max_exponent, -1021)  # as FLT_MIN_EXP


class Pointer(CType):
    def __init__(self, target: CType, model: DataModel) -> None:
        super().__init__(model.pointer.bits // model.char.bits, model.pointer.align)
        self.target = target
        self.parts = target.parts + 1
        self.bits = model.pointer.bits

    def declare(self, declarator: str) -> str:
        inner = f"*{self._qualifiers}{declarator}".rstrip()
        return self.target.declare(f"({inner})" if isinstance(self.target, Array | Function) else inner)


class Array(CType):
    """If its size is known only at run time, `size_variable` holds it."""

    def __init__(self, element: CType, length: int | None, size_variable: Symbol | None = None) -> None:
        super().__init__(element.size * (length or 0), element.align)
        self.element = element
        self.parts = element.parts + 1
        self.length = length
        self.size_variable = size_variable
        self.is_complete = length is not None or size_variable is not None
        self.is_const, self.is_volatile = element.is_const, element.is_volatile
        self.has_const_member = element.has_const_member

    def declare(self, declarator: str) -> str:
        length = self.length if self.length is not None else "*" if self.size_variable else ""
        return self.element.declare(f"{declarator}[{length}]")

    def qualified(self, is_const: bool, is_volatile: bool) -> CType:
        element = self.element.qualified(is_const, is_volatile)
        return self if element is self.element else Array(element, self.length, self.size_variable)

    def unaligned(self) -> CType:
        return Array(self.element.unaligned(), self.length)


class Member(NamedTuple):
    name: str  # empty for an anonymous structure or union
    type: CType
    offset: int
    bit_width: int = 0  # 0 unless it is a bit-field
    bit_offset: int = 0  # from the least significant bit of the value at `offset`


class Record(CType):
    """A structure or union. It may be qualified before it is complete, so it remembers its copies."""

    def __init__(self, name: str, is_union: bool) -> None:
        super().__init__(0, 1)
        self.name = name
        self.is_union = is_union
        self.is_complete = False
        self.members: list[Member] = []
        self.paths: dict[str, tuple[int, ...]] = {}  # for each name, the way to it through anonymous members
        self._variants: dict[tuple[bool, bool], CType] = {(False, False): self}

    def qualified(self, is_const: bool, is_volatile: bool) -> CType:
        key = (is_const or self.is_const, is_volatile or self.is_volatile)
        if key not in self._variants:
            self._variants[key] = super().qualified(*key)
        return self._variants[key]

    def complete(self, size: int, align: int) -> None:
        for variant in self._variants.values():
            variant.size, variant.align, variant.is_complete = size, align, True
            variant.has_const_member = self.has_const_member


class Function(CType):
    """`parameters` is None for `f()`, which says nothing about them."""

    is_complete = False

    def __init__(self, result: CType, parameters: list[CType] | None, is_variadic: bool = False) -> None:
        super().__init__(1, 1)
        self.result = result
        self.parts = sum(each.parts for each in [result, *(parameters or [])]) + 1
        self.parameters = parameters
        self.is_variadic = is_variadic

    def declare(self, declarator: str) -> str:
        listed = [] if self.parameters is None else [str(each) for each in self.parameters] or ["void"]
        return self.result.declare(f"{declarator}({', '.join(listed + ['...'] * self.is_variadic)})")

    def qualified(self, is_const: bool, is_volatile: bool) -> CType:
        return self


ARITHMETIC = (Integer, Float)
SCALAR = (Integer, Float, Pointer)
CHAR_RANK, INT_RANK = 0, 2


class Types:
    """The built-in types of one target. `named` lacks those that the target cannot hold."""

    def __init__(self, model: DataModel) -> None:
        self.model = model
        unit = model.char.bits
        sizes = {"char": model.char, "short": model.short, "int": model.int, "long": model.long}
        sizes |= {"long long": model.long_long} if model.long_long else {}
        self.signed: list[Integer] = []
        self.unsigned: list[Integer] = []
        for rank, (name, scalar) in enumerate(sizes.items()):
            self.signed.append(
                Integer("signed char" if rank == CHAR_RANK else name, scalar, unit, rank, True)
            )
            self.unsigned.append(Integer(f"unsigned {name}", scalar, unit, rank, False))
        self.void = Void(1, 1)
        self.char = Integer("char", model.char, unit, CHAR_RANK, model.char_is_signed)
        self.int = self.signed[INT_RANK]
        self.ptrdiff_t = next(each for each in self.signed[INT_RANK:] if each.bits >= model.pointer.bits)
        self.size_t = self.unsigned[self.ptrdiff_t.rank]
        formats = {"float": model.float, "double": model.double, "long double": model.double}
        floats = [Float(name, each, unit, rank) for rank, (name, each) in enumerate(formats.items()) if each]
        boolean = Bool("_Bool", model.char, unit, CHAR_RANK - 1, False)
        every = (self.void, boolean, self.char, *self.signed, *self.unsigned, *floats)
        self.named: dict[str, CType] = {each.name: each for each in every}

    def pointer(self, target: CType) -> Pointer:
        return Pointer(target, self.model)

    def promoted(self, integer: Integer, bits: builtins.int = 0) -> Integer:
        """The integer promotions (6.3.1.1). `bits` is the width of a bit-field."""
        if integer.rank > INT_RANK and not 0 < bits <= self.int.bits:
            return (self.signed if integer.is_signed else self.unsigned)[integer.rank]
        fits = integer.is_signed or isinstance(integer, Bool) or (bits or integer.bits) < self.int.bits
        return self.int if fits else self.unsigned[INT_RANK]

    def promoted_argument(self, type: CType) -> CType:
        """What an argument becomes where no prototype gives its type (6.5.2.2)."""
        if isinstance(type, Integer):
            return self.promoted(type)
        return self.named["double"] if type.name == "float" else type.bare

    def common(self, a: Integer | Float, b: Integer | Float) -> Integer | Float:
        """The usual arithmetic conversions (6.3.1.8), of types that are already promoted."""
        if isinstance(a, Float) or isinstance(b, Float):
            return max(a, b, key=lambda each: (isinstance(each, Float), each.rank))
        high, low = (a, b) if a.rank >= b.rank else (b, a)
        is_signed = high.is_signed and (low.is_signed or high.bits > low.bits)
        return (self.signed if is_signed else self.unsigned)[high.rank]

    def are_compatible(self, a: CType, b: CType) -> bool:
        """6.2.7."""
        if a is b:
            return True
        if a.is_const != b.is_const or a.is_volatile != b.is_volatile:
            return False
        if isinstance(a, Pointer) and isinstance(b, Pointer):
            return self.are_compatible(a.target, b.target)
        if isinstance(a, Array) and isinstance(b, Array):
            same_length = a.length is None or b.length is None or a.length == b.length
            return same_length and self.are_compatible(a.element, b.element)
        if isinstance(a, Function) and isinstance(b, Function):
            return self.are_compatible(a.result, b.result) and self._parameters_agree(a, b)
        if isinstance(a, Integer) and isinstance(b, Integer) and isinstance(a, Enum) != isinstance(b, Enum):
            return a.rank == b.rank and a.is_signed == b.is_signed
        return a.bare is b.bare

    def _parameters_agree(self, a: Function, b: Function) -> bool:
        if a.parameters is None or b.parameters is None:
            listed = a.parameters or b.parameters or []
            pairs = [(each, self.promoted_argument(each)) for each in listed]
        elif len(a.parameters) == len(b.parameters):
            pairs = list(zip(a.parameters, b.parameters, strict=True))
        else:
            return False
        return a.is_variadic == b.is_variadic and all(self.are_compatible(x, y) for x, y in pairs)

    def composite(self, a: CType, b: CType) -> CType:
        """All that two compatible types say between them."""
        if isinstance(a, Pointer) and isinstance(b, Pointer):
            return self.pointer(self.composite(a.target, b.target)).qualified(a.is_const, a.is_volatile)
        if isinstance(a, Array) and isinstance(b, Array):
            sized = a if a.is_complete else b
            return Array(self.composite(a.element, b.element), sized.length, sized.size_variable)
        return b if isinstance(a, Function) and a.parameters is None else a


def size_variable(type: CType) -> Symbol | None:
    return type.size_variable if isinstance(type, Array) else None


def is_variably_modified(type: CType) -> bool:
    while isinstance(type, Array | Pointer) and not size_variable(type):
        type = type.element if isinstance(type, Array) else type.target
    return isinstance(type, Array)


def part_type(whole: CType, part: CType) -> CType:
    """The type of a member as it lies in a structure of type `whole`."""
    part = part.qualified(whole.is_const, whole.is_volatile)
    return part.unaligned() if whole.align < part.align else part
