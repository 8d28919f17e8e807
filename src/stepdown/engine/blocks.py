"""The Python tier: a straight run of instructions becomes one Python function.

    lw   $t0, 4($sp)        v0 = (r[29] + 4) & 4294967295
                            if v0 & 3 or not f[v0 >> 12] & 1: return -1
                            v1 = m4[v0 >> 2]
                            r[8] = v1
    bnez $t0, loop          return 4194304 if v1 != 0 else 4194312

It returns the next address, or `~k` to leave unit k, which has changed nothing, to the stepper.
If what it met was an escape, it leaves that in `process.escaping`, to save working it out again.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import lru_cache
from types import CodeType
from typing import TYPE_CHECKING, Any

from stepdown.engine.code import Code, Unit, stepper_decides
from stepdown.engine.memory import READ, WRITE
from stepdown.engine.stepper import Escaping, text_of
from stepdown.engine.tiering import STEPPER_COST
from stepdown.isa import operations as op
from stepdown.isa.effects import Effects, Load, Probe
from stepdown.isa.values import Value

if TYPE_CHECKING:
    from stepdown.engine.process import Process


class Block:
    """`exits[k]` is unit k's address and the number of instructions before it."""

    __slots__ = ("end", "exits", "last", "run", "runs", "steps")

    def __init__(self, code: Code, units: list[Unit]) -> None:
        self.steps = self.runs = 0
        self.last, self.end = units[-1].address, units[-1].end
        self.exits: list[tuple[int, int]] = []
        writer = _Writer(code)
        for index, unit in enumerate(units):
            self.exits.append((unit.address, self.steps))
            writer.unit(unit, f"return {~index}", self.steps, is_last=unit is units[-1])
            self.steps += unit.steps
        self.run = writer.compile(units[0].address)


def run_blocks(process: Process[Any], limit: int, pause: int, native: dict[int, int]) -> bool | Escaping:
    """Run until about step `pause`, or an entry to native code. Not False if the stepper must go next."""
    blocks, arena, registers = process.code.blocks, process.memory.arena, process.registers
    m1, m2, m4, flags = arena.bytes, arena.halves, arena.words, arena.flags
    pc, steps, last = process.pc, process.steps, None
    while True:
        block = blocks.get(pc)
        if block is None or steps + block.steps > limit:
            careful: bool | Escaping = last is None
            break
        block.runs += 1
        pc = block.run(registers, m1, m2, m4, flags, process, steps)
        if pc < 0:
            pc, done = block.exits[~pc]
            steps += done
            process.code.work += STEPPER_COST
            careful, process.escaping = process.escaping or True, None
            break
        steps += block.steps
        last = block
        if pc in native or steps >= pause:
            careful = False
            break
    if last:
        process.came_from = last.last
    process.code.work += steps - process.steps
    process.pc, process.steps = pc, steps
    return careful


@lru_cache(maxsize=512)
def _compiled(text: str, address: int) -> CodeType:
    """Programs in one process often share blocks: a class's starter code, or one file linked many ways."""
    return compile(text, f"<block {address:x}>", "exec")


class _Writer:
    def __init__(self, code: Code) -> None:
        self.architecture = code.architecture
        self.byte_order = code.byte_order
        self.lines: list[str] = []
        self.scope: dict[str, object] = {
            **op.PYTHON_HELPERS,
            "text_of": text_of,
            "from_bytes": int.from_bytes,
        }
        self.held: dict[int, str] = {}  # the local that has each written register's value
        self.names: dict[Value, str] = {}
        self.shared: set[Value] = set()
        self.steps_before = 0

    def compile(self, address: int) -> Callable[..., int]:
        text = "\n ".join(["def run(r, m1, m2, m4, f, p, n):", *self.lines])
        exec(_compiled(text, address), self.scope)
        run = self.scope.pop("run")
        assert callable(run)
        return run

    def unit(self, unit: Unit, give_up: str, steps_before: int, *, is_last: bool) -> None:
        effects, add = unit.effects, self.lines.append
        self.names, self.shared, self.steps_before = {}, _shared(effects), steps_before
        if (condition := unit.only_if) is not None:
            add(f"if not {self.text(condition)}: {give_up}")
        for check in effects.checks:
            if isinstance(check, Load):
                address = self.atom(check.address)
                add(f"if {self.refused(address, check.result.width, check.align, READ)}: {give_up}")
                cell, is_number = self.cell(address, check.result.width, check.align)
                self.names[check.result] = self.local(
                    cell if is_number else f"from_bytes({cell}, {self.byte_order!r})"
                )
            elif unit.steps > 1 or check.action is stepper_decides:
                add(f"if {self.text(check.when)}: {give_up}")
            else:
                escaping = (
                    f"{self.name(check.action)}, [{', '.join(map(self.text, check.arguments))}], {unit.end}"
                )
                add(f"if {self.text(check.when)}: p.escaping = {escaping}; {give_up}")
        store = effects.store
        if store:
            address = self.atom(store.address)
            add(f"if {self.refused(address, store.value.width, store.align, WRITE)}: {give_up}")
        for when, kind, value in effects.prints:
            printed = (
                f"p.host.offer(text_of({kind!r}, {self.text(value)}, {value.width}))"
                if kind in ("byte", "decimal")
                else "False"
            )
            add(f"if {self.text(when)} and not {printed}: {give_up}")
        for probe in effects.probes:
            self.probe(probe)
        if store:
            (cell, is_number), number = (
                self.cell(address, store.value.width, store.align),
                self.text(store.value),
            )
            add(
                f"{cell} = {number}"
                if is_number
                else f"{cell} = ({number}).to_bytes({store.value.width // 8}, {self.byte_order!r})"
            )
        self.commit(effects, unit.end % (1 << self.architecture.address_bits) if is_last else None)

    def commit(self, effects: Effects, following: int | None) -> None:
        """Work out every new value before changing anything that it may depend on."""
        add, jump, result = self.lines.append, effects.jump, str(following)
        numbers = [(register.slot, self.atom(value)) for register, value in effects.writes]
        side_writes = [(self.atom(index), self.atom(word)) for index, word in effects.side_writes]
        if jump:
            result = f"{self.text(jump.target)} if {self.text(jump.when)} else {following}"
            result = self.local(result) if numbers else result
        if effects.takes_input is not None:
            add(f"p.host.position += {self.text(effects.takes_input)}")
        for index, word in side_writes:
            add(f"p.memory.arena.side[{index}] = {word}")
        for slot, number in numbers:
            add(f"r[{slot}] = {number}")
            self.held[slot] = number
        if following is not None:
            add(f"return {result}")

    def probe(self, probe: Probe) -> None:
        arguments = ", ".join(["p", *map(self.text, probe.arguments)])
        self.lines.append(f"if {self.text(probe.when)}: {self.name(probe.action)}({arguments})")

    def name(self, action: object) -> str:
        name = f"action{len(self.scope)}"
        self.scope[name] = action
        return name

    def refused(self, address: str, width: int, align: int, bit: int) -> str:
        size, page_bits = width // (8 * self.architecture.unit_bytes), self.architecture.page_bits
        if page_bits:
            pages = [f"f[{address} >> {page_bits}]"] + [f"f[{address} + {size - 1} >> {page_bits}]"] * (
                size > align
            )
        else:
            pages = [f"f[{address}]", *(f"f[{address} + {offset}]" for offset in range(1, size))]
        return f"{address} & {align - 1} or " * (align > 1) + f"not {' & '.join(pages)} & {bit}"

    def cell(self, address: str, width: int, align: int) -> tuple[str, bool]:
        """How to name that piece of memory, and whether the name stands for a number or for bytes."""
        unit, length = self.architecture.unit_bytes, width // 8
        if length == 1 or (length in (2, 4) and align * unit == length and self.byte_order == sys.byteorder):
            return (
                f"m{length}[{address} >> {align.bit_length() - 1}]" if align > 1 else f"m{length}[{address}]",
                True,
            )
        start = address if unit == 1 else f"{address} * {unit}"
        return f"m1[{start}:{start} + {length}]", False

    def local(self, text: str) -> str:
        name = f"v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def atom(self, value: Value) -> str:
        """A name or a literal for the value, good until the end of the block."""
        text = self.text(value)
        if not text.isalnum():
            text = self.names[value] = self.local(text)
        return text

    def text(self, value: Value) -> str:
        operation = value.operation
        if operation is op.CONSTANT:
            return str(value.number)
        if value in self.names:
            return self.names[value]
        if operation is op.REGISTER:
            return self.held.get(value.number) or f"r[{value.number}]"
        if not value.operands:
            is_step = operation is op.STEP_NUMBER
            text = f"n + {self.steps_before}" if is_step else f"p.host.next_byte({value.number})"
        else:
            form = op.python_form(operation, value.width, value.operands[0].width)
            text = form.format(*map(self.text, value.operands))
        if value in self.shared:
            self.names[value] = self.local(text)
            return self.names[value]
        return f"({text})"


def _shared(effects: Effects) -> set[Value]:
    """The values that are used more than once."""
    seen: set[Value] = set()
    shared: set[Value] = set()
    waiting = list(effects.values())
    while waiting:
        value = waiting.pop()
        if value in seen:
            shared.add(value)
        elif value.operands or value.operation is op.NEXT_INPUT:
            seen.add(value)
            waiting += value.operands
    return shared
