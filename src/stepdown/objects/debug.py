"""What the compiler tells the debugger and the checker: types, variables and frame layouts.

Everything here is plain data that names symbols rather than addresses, so it passes through the
assembler and linker untouched. Sizes and offsets are in address units. Types refer to one another
by their index in `DebugInfo.types`, because a structure may point at itself.
"""

from __future__ import annotations

from typing import Literal

from stepdown.tuples import NamedTuple

TypeKind = Literal[
    "void",
    "bool",
    "signed",
    "unsigned",
    "char",
    "float",
    "enum",
    "pointer",
    "array",
    "struct",
    "union",
    "function",
]


class Member(NamedTuple):
    name: str
    type: int
    offset: int
    bit_offset: int = 0  # from the least significant bit of the `type`-sized value at `offset`
    bit_width: int = 0  # 0 unless it is a bit-field


class DebugType(NamedTuple):
    kind: TypeKind
    name: str  # as C spells it: `unsigned long`, `struct node *`
    size: int
    target: int | None = None  # what a pointer points at, or an array's element
    members: tuple[Member, ...] = ()
    enumerators: tuple[tuple[str, int], ...] = ()


class Variable(NamedTuple):
    """Lives at `symbol`, in `register`, or at `offset` from the frame's base; else it was optimised out."""

    name: str
    type: int
    symbol: str | None = None
    register: str | None = None
    offset: int | None = None
    is_parameter: bool = False
    lines: tuple[int, int] = (0, 0)  # first and last source line of a local's scope


class Procedure(NamedTuple):
    """A frame's base is the value that the stack pointer had when the procedure was entered."""

    name: str
    symbol: str
    result: int
    frame_size: int
    variables: tuple[Variable, ...] = ()
    saved: tuple[tuple[str, int], ...] = ()  # register name and its slot's offset from the frame's base


class DebugInfo(NamedTuple):
    """One compiled C file."""

    file: str
    types: tuple[DebugType, ...]
    variables: tuple[Variable, ...]
    procedures: tuple[Procedure, ...]
    variadic_types: tuple[str, ...] = ()  # what its calls pass through `...`; printf links without the rest
