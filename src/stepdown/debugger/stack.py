"""The stack as a picture: each frame's words, with what they are for."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from stepdown.checker.atlas import Line
from stepdown.debugger.inspector import Activation, Inspector
from stepdown.debugger.showing import Shown, show
from stepdown.debugger.types import Type, raw
from stepdown.tuples import NamedTuple

Role = Literal["saved", "argument", "local", "other"]

MAX_CELLS = 64  # in one frame, besides those with labels


class Cell(NamedTuple):
    """Its value has the name, address and size, and a pointer's target."""

    role: Role
    value: Shown


class StackFrame(NamedTuple):
    """`cells` go from high addresses to low. `arguments` and `locals` are C's, wherever they are kept."""

    level: int
    name: str
    pc: int
    line: Line | None
    is_handler: bool
    arguments: tuple[Shown, ...]
    locals: tuple[Shown, ...]
    cells: tuple[Cell, ...]


def stack_frames(inspector: Inspector, start: int, count: int, *, with_cells: bool) -> list[StackFrame]:
    cells: dict[int, Cell] = {}  # a callee's arguments lie in its caller's frame
    frames = []
    for activation in islice(inspector.activations(), start, start + count):
        variables = inspector.variables(activation.viewpoint)
        if with_cells:
            for cell in _labelled(inspector, activation):
                cells.setdefault(cell.value.address or 0, cell)
            for variable, value in variables:
                if value.address is not None:
                    cells[value.address] = Cell("argument" if variable.is_parameter else "local", value)
        frames.append(
            StackFrame(
                activation.level,
                activation.name,
                activation.pc,
                activation.line,
                activation.is_handler,
                tuple(value for variable, value in variables if variable.is_parameter),
                tuple(value for variable, value in variables if not variable.is_parameter),
                _fill(inspector, activation, cells) if with_cells else (),
            )
        )
    return frames


def _cell(inspector: Inspector, role: Role, name: str, address: int, type: Type) -> Iterator[Cell]:
    """Nothing, where there is no memory. A word points if it holds an address in the stack."""
    memory, stack = inspector.process.memory, inspector.convention.stack_pointer
    if memory.region_at(address) and memory.region_at(address + inspector.symbols.types.size(type) - 1):
        evaluator = inspector.present(inspector.viewpoint())
        value = show(evaluator, evaluator.scope.at(address, type), name)
        bits = inspector.process.peek(address, type.bits)
        if stack and inspector.process[stack] <= bits and memory.region_at(bits) is memory.region_at(address):
            value = value._replace(target=bits)
        yield Cell(role, value)


def _labelled(inspector: Inspector, activation: Activation) -> Iterator[Cell]:
    types, convention, base = inspector.symbols.types, inspector.convention, activation.viewpoint.base
    for register, address in inspector.saved_by(activation):
        is_link = register is convention.return_address or register is convention.frame_pointer
        role: Role = "argument" if register in convention.arguments else "saved"
        type = types.pointer_to(types.void) if is_link else raw(register.width)
        yield from _cell(inspector, role, f"saved {register.name}", address, type)
    if inspector.symbols.routine_at(activation.pc):
        return
    for offset, stored in activation.layout.stored.items() if activation.layout else ():
        name = f"from {stored.register.name}" if stored.register else ""
        yield from _cell(inspector, "local", name, base + offset, raw(stored.width))
    for offset in activation.survey.arguments if activation.survey and activation.call else ():
        index, rest = divmod(offset - convention.stack_argument_offset, types.size(types.word))
        if index >= 0 and not rest and not activation.is_handler:
            name = f"argument {len(convention.arguments) + index + 1} of {activation.name}"
            yield from _cell(inspector, "argument", name, base + offset, types.word)


def _fill(inspector: Inspector, activation: Activation, labelled: dict[int, Cell]) -> tuple[Cell, ...]:
    """The labelled cells that lie in this frame, and plain words between them."""
    types = inspector.symbols.types
    low, high = sorted((activation.top, activation.viewpoint.base))
    cells: list[Cell] = []
    address, room, word = low, MAX_CELLS, types.size(types.word)
    for start in [*sorted(each for each in labelled if low <= each < high), high]:
        gap = range(address + (low - address) % word, start - word + 1, word)[:room]
        cells += [cell for each in gap for cell in _cell(inspector, "other", "", each, types.word)]
        room -= len(gap)
        if address <= start < high:
            cells.append(labelled[start])
            address = start + max(1, labelled[start].value.size)
    return tuple(reversed(cells))
