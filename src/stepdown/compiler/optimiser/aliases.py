"""Which loads, stores and calls may touch the same memory.

Only addresses are compared, never types, so a program that reads a `float` through an `int *`
does the same at every level.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from stepdown.compiler import flow
from stepdown.compiler.folding import Definitions
from stepdown.compiler.ir import (
    Address,
    Aggregate,
    Constant,
    Function,
    Instruction,
    Module,
    Op,
    Operand,
    Signature,
    Slot,
    Type,
    zero,
)
from stepdown.compiler.memory import accessed_type, size_of
from stepdown.compiler.model import DataModel
from stepdown.tuples import NamedTuple

MAX_LOCATIONS = 32
MAX_TRACE = 4


class Location(NamedTuple):
    """`size` units at `base + offset`, somewhere inside `owner`. Either may be unknown."""

    owner: Slot | str | None
    base: Operand | Slot | str | None = None
    offset: int = 0
    size: int = 0


Footprint = set[Location] | None  # None is all of memory


class Memory:
    """What is known about a module's globals, and about the functions optimised so far."""

    def __init__(self, module: Module, model: DataModel) -> None:
        self.model = model
        self.globals = {each.name: each for each in module.globals}
        self.hidden = {each.name for each in module.globals if not each.is_exported}  # no pointer to these
        self.hidden -= {name for each in module.globals for name in each.mentioned_names()}
        written = set()
        for instruction in (each for function in module.functions for each in function.instructions()):
            for index, operand in enumerate(instruction.operands):
                if isinstance(operand, Address) and isinstance(operand.base, str):
                    if index or instruction.op not in (Op.LOAD, Op.STORE) or instruction.is_volatile:
                        self.hidden.discard(operand.base)
                    elif instruction.op is Op.STORE:
                        written.add(operand.base)
        self.constant = {each.name for each in module.globals if each.is_read_only} | (self.hidden - written)
        self._summaries: dict[tuple[Slot | str, Op], Footprint] = {}
        self._contents = cache(lambda name: dict(self.globals[name].contents))

    def locate(self, access: Instruction, definitions: Definitions) -> Location:
        address, offset = access.operands[0], 0
        size = size_of(accessed_type(access), self.model)
        total = definitions.get(address)
        if total and total.op is Op.ADD and isinstance(total.operands[1], Constant):
            address, offset = total.operands[0], total.operands[1].signed
        if isinstance(address, Address):
            return Location(address.base, address.base, address.offset + offset, size)
        return Location(_owner(address, definitions), address, offset, size)

    def may_overlap(self, first: Location, second: Location) -> bool:
        if first.base is not None and first.base == second.base:
            return -second.size < second.offset - first.offset < first.size
        if first.owner in self.constant or second.owner in self.constant:
            return False
        if first.owner is None or second.owner is None:
            return first.owner not in self.hidden and second.owner not in self.hidden
        return first.owner == second.owner

    def touches(self, footprint: Footprint, location: Location) -> bool:
        if footprint is None:
            return location.owner not in self.constant
        return any(self.may_overlap(each, location) for each in footprint)

    def footprint(self, instructions: Iterable[Instruction], op: Op, definitions: Definitions) -> Footprint:
        """All that these may read (for `Op.LOAD`) or write (for `Op.STORE`)."""
        found: set[Location] = set()
        for each in instructions:
            if each.op is op:
                found.add(self.locate(each, definitions))
            elif each.op in (Op.COPY_MEMORY, Op.ZERO_MEMORY):
                found.update(Location(_owner(address, definitions)) for address in each.operands)
            elif each.op is Op.CALL:
                callee = each.operands[0]
                summary = self._summaries.get((callee.base, op)) if isinstance(callee, Address) else None
                if summary is None:
                    return None
                found |= summary
                if op is Op.LOAD and _passes_aggregate(each):
                    found.update(Location(_owner(address, definitions)) for address in each.operands[1:])
            if len(found) > MAX_LOCATIONS:
                return None
        return found

    def summarise(self, function: Function) -> None:
        """Let callers know what `function` may read and write, apart from its own frame."""
        definitions = flow.definitions(function)
        for op in Op.LOAD, Op.STORE:
            self._summaries[function.name, op] = set()  # its calls to itself add nothing
            found = self.footprint(function.instructions(), op, definitions)
            owners = {each.owner for each in found or () if not isinstance(each.owner, Slot)}
            self._summaries[function.name, op] = None if found is None else set(map(Location, owners))

    def is_in_global(self, address: Operand) -> bool:
        """Whether it is surely there to be read. Another file's global has an unknown size."""
        if not isinstance(address, Address) or isinstance(address.base, Slot):
            return False
        return 0 <= address.offset < (self.globals[address.base].size if address.base in self.globals else 1)

    def constant_at(self, address: Operand, type: Type) -> Operand | None:
        if not isinstance(address, Address) or address.base not in self.constant:
            return None
        contents = self._contents(address.base)
        value: Operand | None = contents.get(address.offset) if contents else zero(type)
        return value if value and value.type == type else None


def _passes_aggregate(call: Instruction) -> bool:
    """The call itself reads such an argument, whatever the callee does."""
    assert isinstance(call.detail, Signature)
    return any(isinstance(each, Aggregate) for each in call.detail.parameters)


def _owner(address: Operand, definitions: Definitions, depth: int = MAX_TRACE) -> Slot | str | None:
    """Arithmetic on a pointer may not lead out of its object."""
    if isinstance(address, Address):
        return address.base
    total = definitions.get(address)
    if total is None or total.op is not Op.ADD or not depth:
        return None
    return _owner(total.operands[1], definitions, 0) or _owner(total.operands[0], definitions, depth - 1)
