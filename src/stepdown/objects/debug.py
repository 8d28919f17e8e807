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


def check_types(info: DebugInfo) -> None:
    """For what was read from a file. Raises `ValueError` unless each type exists and is finite."""
    from graphlib import TopologicalSorter

    variables = [*info.variables, *(each for procedure in info.procedures for each in procedure.variables)]
    used = [each.type for each in variables] + [each.result for each in info.procedures]
    parts: dict[int, list[int]] = {}
    for index, each in enumerate(info.types):
        parts[index] = [member.type for member in each.members]
        if each.target is not None and not 0 <= each.target < index:
            raise ValueError("a type comes before its target")
        if each.kind == "array":
            parts[index].append(-1 if each.target is None else each.target)
        used += parts[index]
        fields = (bits for member in each.members for bits in (member.bit_offset, member.bit_width))
        if not (0 <= each.size < 1 << 32 and all(0 <= bits <= 64 for bits in fields)):
            raise ValueError("impossible size")
    if not parts.keys() >= set(used):
        raise ValueError("a type is missing")
    TopologicalSorter(parts).prepare()  # a structure that holds itself is a `CycleError`
