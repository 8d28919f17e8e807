"""What a procedure has put in its frame, found by reading its code.

Assembly language says nothing about frames. So we follow the procedure from its entry, knowing each
register only as "what some register held at entry, plus a constant". That is enough to see

    addiu $sp, $sp, -8        $sp = entry $sp - 8
    sw    $ra, 4($sp)         the word at entry $sp - 4 holds the caller's $ra

Each instruction gets the facts of the shortest path to it.
"""

from __future__ import annotations

from collections import deque

from stepdown.debugger.symbols import Symbols
from stepdown.isa import operations as op
from stepdown.isa.architecture import Convention
from stepdown.isa.effects import Effects, Jump, Load, registers_read
from stepdown.isa.values import Register, Value
from stepdown.tuples import NamedTuple

MAX_INSTRUCTIONS = 4000
MAX_NESTING = 24

NUMBER = -1  # stands in for a register's slot, and holds zero


class Known(NamedTuple):
    slot: int
    offset: int


class Stored(NamedTuple):
    """`is_saved` if it is what the register held at entry."""

    register: Register | None
    width: int
    is_saved: bool


class Layout(NamedTuple):
    """Offsets count from the stack pointer at entry, or from `base` if the procedure set up its own stack."""

    registers: dict[int, Known | None]
    stored: dict[int, Stored]
    base: int | None = None


class Survey(NamedTuple):
    """`arguments` are the offsets that it loads from its caller's frame; `shift` is its net push or pop."""

    layouts: dict[int, Layout]
    arguments: set[int]
    shift: int | None


class Surveyor:
    def __init__(self, symbols: Symbols, convention: Convention, stack_pointer: Register) -> None:
        self.symbols = symbols
        self.convention = convention
        self.architecture = symbols.architecture
        self.stack = stack_pointer.slot
        self._surveys: dict[int, Survey] = {}
        self._shifts: dict[int, int | None] = {}  # None while it is being worked out

    def survey(self, entry: int) -> Survey:
        if entry not in self._surveys:
            self._surveys[entry] = self._follow(entry)
        return self._surveys[entry]

    def _follow(self, entry: int) -> Survey:
        layouts: dict[int, Layout] = {}
        arguments: set[int] = set()
        shift, waiting = None, deque([(entry, Layout({}, {}))])
        while waiting and len(layouts) < MAX_INSTRUCTIONS:
            address, layout = waiting.popleft()
            if address in layouts or (effects := self.symbols.effects_at(address)) is None:
                continue
            layouts[address], jump = layout, effects.jump
            layout, following = self._after(layout, effects, arguments), self._following(address)
            if jump and jump.delay != "none" and (slot := self.symbols.effects_at(following)):
                layouts.setdefault(following, layout)
                layout, following = self._after(layout, slot, arguments), self._following(following)
            if jump is None:
                waiting.append((following, layout))
            elif jump.kind == "call":
                waiting += [(following, each) for each in self._after_call(layout, jump)]
            else:
                if jump.kind == "return" and shift is None:
                    shift = self._offset(layout.registers.get(self.stack, Known(self.stack, 0)))
                waiting += [(following, layout)] * (jump.when.known != 1)
                waiting += [(jump.target.number, layout)] * (jump.target.known is not None)
        return Survey(layouts, arguments, shift)

    def _following(self, address: int) -> int:
        decoded = self.symbols.process.instruction_at(address)
        return address + (decoded.size if decoded else 0)

    def _offset(self, known: Known | None) -> int | None:
        return known.offset if known and known.slot == self.stack else None

    def _after(self, layout: Layout, effects: Effects, arguments: set[int]) -> Layout:
        loaded: dict[Value, Known | None] = {}
        for load in (each for each in effects.checks if isinstance(each, Load)):
            address = self._know(load.address, layout, loaded)
            offset = self._offset(address)
            if offset is not None and offset >= 0 and offset not in layout.stored and layout.base is None:
                arguments.add(offset)
            loaded[load.result] = self._load(address, load.result.width, layout)
        stored = layout.stored
        if (
            effects.store
            and (at := self._offset(self._know(effects.store.address, layout, loaded))) is not None
        ):
            stored = stored | self._store(at, effects.store.value, layout)
        written = {register.slot: self._know(value, layout, loaded) for register, value in effects.writes}
        if top := written.get(self.stack):
            if top.slot == NUMBER:
                return Layout(
                    dict.fromkeys(layout.registers), {}, top.offset & self.symbols.process.address_mask
                )
            if top.slot == self.stack and top.offset > (self._offset(layout.registers.get(self.stack)) or 0):
                stored = {offset: each for offset, each in stored.items() if offset >= top.offset}
        if layout.base is not None:
            written = {slot: each for slot, each in written.items() if slot != self.stack or each}
        return Layout(layout.registers | written, stored, layout.base)

    def _know(self, value: Value, layout: Layout, loaded: dict[Value, Known | None]) -> Known | None:
        operation = value.operation
        if operation is op.CONSTANT:
            return Known(NUMBER, value.number - (value.number >> value.width - 1 << value.width))
        if operation is op.REGISTER:
            return layout.registers.get(value.number, Known(value.number, 0))
        if operation not in (op.ADD, op.SUB, op.OR):
            return loaded.get(value)
        a, b = (self._know(each, layout, loaded) for each in value.operands)
        if a is None or b is None or b.slot != NUMBER:
            return None
        if operation is op.OR:
            return Known(NUMBER, a.offset | b.offset) if a.slot == NUMBER else None
        return Known(a.slot, a.offset + (b.offset if operation is op.ADD else -b.offset))

    def _load(self, address: Known | None, width: int, layout: Layout) -> Known | None:
        process = self.symbols.process
        if address and address.slot == NUMBER:
            return Known(NUMBER, process.peek(address.offset & process.address_mask, width))
        stored = layout.stored.get(address.offset) if address and address.slot == self.stack else None
        return Known(stored.register.slot, 0) if stored and stored.register and stored.is_saved else None

    def _store(self, offset: int, value: Value, layout: Layout) -> dict[int, Stored]:
        """A double goes from two registers."""
        sources = [self.architecture.registers[slot] for slot in sorted(registers_read(value))]
        if sum(each.width for each in sources) != value.width or (len(sources) == 1 and value.operands):
            return {offset: Stored(sources[0] if len(sources) == 1 else None, value.width, False)}
        stored = {}
        for register in sources[:: 1 if self.symbols.process.byte_order == "little" else -1]:
            unchanged = Known(register.slot, 0)
            is_saved = layout.registers.get(register.slot, unchanged) == unchanged and layout.base is None
            stored[offset] = Stored(register, register.width, is_saved)
            offset += self.symbols.process.units(register.width)
        return stored

    def _after_call(self, layout: Layout, jump: Jump) -> list[Layout]:
        """Nothing, if this path cannot be followed until another has shown what the callee pushes."""
        convention = self.convention
        lost = (convention.return_address, *convention.caller_saved)
        registers = layout.registers | dict.fromkeys(each.slot for each in lost)
        top = registers.get(self.stack, Known(self.stack, 0))
        if convention.result_on_stack and top:
            shift = self._shift(jump.target.known)
            if shift is None:
                return []
            registers[self.stack] = Known(top.slot, top.offset + shift)
        return [layout._replace(registers=registers)]

    def _shift(self, callee: int | None) -> int | None:
        if callee is None or self.symbols.routine_at(callee):
            return -self.architecture.word_units
        if callee not in self._shifts:
            if sum(each is None for each in self._shifts.values()) > MAX_NESTING:
                return 0
            self._shifts[callee] = None
            self._shifts[callee] = self._follow(callee).shift or 0
        return self._shifts[callee]
