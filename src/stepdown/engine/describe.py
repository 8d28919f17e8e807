"""Say where a process is, and why it faulted, in terms of the user's source."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from stepdown.engine.stops import Fault
from stepdown.isa.effects import registers_read
from stepdown.objects.model import Placement
from stepdown.source.diagnostics import Diagnostic, Severity
from stepdown.source.text import Span

if TYPE_CHECKING:
    from stepdown.engine.process import Process

MAX_VALUES_SHOWN = 4


def placement_of(process: Process[Any], address: int) -> Placement | None:
    return next(filter(None, (image.placement_at(address) for image in process.images)), None)


def place_of(process: Process[Any], address: int) -> Span | None:
    """The line that the user wrote: C if there is any, else assembly."""
    placement = placement_of(process, address)
    return placement and (placement.span.origin or placement.span)


def name_of(process: Process[Any], address: int) -> str:
    """Such as `0x00400010 (main+16)`."""
    text = process.architecture.hex(address)
    for image in process.images:
        if label := image.label_before(address):
            distance = address - label.address
            return f"{text} ({label.symbol.name}{f'+{distance}' if distance else ''})"
    return text


def describe(process: Process[Any], fault: Fault) -> Diagnostic:
    """The fault, with the instruction that met it and the values that it used."""
    pc, help = process.pc, fault.help
    placement = placement_of(process, pc)
    if placement and placement.content != "instruction":
        help = help or "this is data, not code: is a halt, return or jump missing before it?"
    diagnostic = where(process, "error", fault.code, fault.message, _values(process))._replace(help=help)
    if not placement or placement.content != "instruction":
        diagnostic = diagnostic.also(place_of(process, process.came_from), "the program got there from here")
    return diagnostic


def where(process: Process[Any], severity: Severity, code: str, message: str, label: str = "") -> Diagnostic:
    """A diagnostic at the instruction that is to run next."""
    span, decoded = place_of(process, process.pc), process.instruction_at(process.pc)
    at = f"at {name_of(process, process.pc)}" + (f": {decoded}" if decoded else "")
    notes = [f"{at}, after {process.steps:,} instruction{'s' * (process.steps != 1)}"] + [label] * bool(
        label and not span
    )
    return Diagnostic(severity, code, message, notes=tuple(notes)).also(span, label)


def _values(process: Process[Any]) -> str:
    decoded = process.instruction_at(process.pc)
    if decoded is None:
        return ""
    architecture = process.architecture
    cpu = architecture.cpu(decoded, process.code.decode(process.pc, process.memory)[1], process.byte_order)
    decoded.perform(cpu)
    registers = [architecture.registers[slot] for slot in sorted(registers_read(*cpu.effects().values()))]
    shown = [
        f"{each.name} = {architecture.hex(process[each])} ({process.signed(each)})"
        for each in registers
        if not each.is_hidden
    ]
    return ", ".join(shown[:MAX_VALUES_SHOWN])
