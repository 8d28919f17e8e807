"""A run as a list of steps, each with what it wrote: as data, and as lines in a format that the user sets."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from string import Formatter

from stepdown.checker.services import perform, with_escapes
from stepdown.checker.shadow import Run
from stepdown.engine.program import Program
from stepdown.engine.stops import Exit
from stepdown.isa.architecture import Architecture
from stepdown.isa.effects import STEP_NUMBER, Action, Effects, Probe
from stepdown.isa.operands import Bank
from stepdown.isa.table import Decoded, InstructionSet
from stepdown.isa.values import ALWAYS, Register
from stepdown.machines.machine import Machine
from stepdown.source.suggest import did_you_mean
from stepdown.toolchain.build import Build
from stepdown.tuples import NamedTuple

_STEP_FIELDS = ("step", "pc", "code", "instruction")
FIELDS = {
    "step": _STEP_FIELDS,
    "register": (*_STEP_FIELDS, "name", "number", "value", "signed"),
    "memory": (*_STEP_FIELDS, "address", "size", "value", "signed", "word_address", "word"),
}
_TEXT_FIELDS = ("instruction", "name")


class Write(NamedTuple):
    """`place` is a register or an address. For a part of a word, `word` is the whole of it afterwards."""

    place: Register | int
    value: int
    width: int
    word: int | None = None


class Step(NamedTuple):
    """One completed instruction. `number` counts from 1. Its store comes before its register writes."""

    number: int
    decoded: Decoded
    writes: tuple[Write, ...]


def traced(built: Build, program: Program, on_step: Callable[[Step], object]) -> Program:
    """The program, telling of each instruction as it completes. Hidden registers are left out."""
    known = len(program.architecture.registers)

    def tell(
        decoded: Decoded, effects: Effects, registers: list[Register], process: Run, step: int, *numbers: int
    ) -> None:
        writes = [Write(each, +number, each.width) for each, number in zip(registers, numbers, strict=False)]
        if effects.store:
            writes.insert(0, _stored(process, numbers[-2], numbers[-1], effects.store.value.width))
        on_step(Step(step + 1, decoded, tuple(writes)))

    def rewrite(decoded: Decoded, effects: Effects) -> Effects:
        # An instruction that can read input rewrites its register even when it reads nothing.
        writes = {each: value for each, value in effects.writes if each.slot < known and not each.is_hidden}
        given = (STEP_NUMBER, *writes.values(), *(effects.store or ())[:2])
        probes = [Probe(ALWAYS, partial(tell, decoded, effects, [*writes]), given)]
        if effects.takes_input is not None and effects.takes_input.known is None:
            idle = Probe(~effects.takes_input, partial(tell, decoded, effects, []), given)
            probes = [probes[0]._replace(when=effects.takes_input), idle]
        serve = partial(_serve, built.machine, decoded, on_step)
        return with_escapes(effects._replace(probes=(*effects.probes, *probes)), serve)

    return program.instrumented(rewrite)


def _stored(process: Run, address: int, value: int, width: int) -> Write:
    architecture, size = process.architecture, process.units(width)
    offset = address % architecture.word_units
    if not architecture.page_bits or width >= architecture.word_bits:
        return Write(address, value, width)
    shift = 8 * (offset if process.byte_order == "little" else architecture.word_units - offset - size)
    word = process.peek(address - offset, architecture.word_bits)
    return Write(address, value, width, word & ~((1 << width) - 1 << shift) | value << shift)


def _serve(
    machine: Machine,
    decoded: Decoded,
    on_step: Callable[[Step], object],
    action: Action,
    process: Run,
    *arguments: int,
) -> int | None:
    """What a service stores is told one address at a time."""
    stored: list[int] = []
    declared, unit = machine.service_registers(process)[1], 8 * process.architecture.unit_bytes
    try:
        target, changed = perform(
            process, action, arguments, lambda start, size: stored.extend(range(start, start + size))
        )
    except Exit:
        on_step(Step(process.steps + 1, decoded, ()))
        raise
    writes = [
        _stored(process, address, process.peek(address, unit), unit) for address in dict.fromkeys(stored)
    ]
    writes += [
        Write(each, process[each], each.width)
        for each in dict.fromkeys((*declared, *changed))
        if not each.is_hidden
    ]
    on_step(Step(process.steps + 1, decoded, tuple(writes)))
    return target


class Hex(int):
    """A number that is shown in hexadecimal to its full width, unless its field says otherwise."""

    digits = 1

    def __format__(self, spec: str) -> str:
        if spec[-1:].isalpha():
            return format(int(self), spec)
        return format(f"{int(self):0{self.digits}x}", spec)


def _hex(number: int, width: int) -> Hex:
    shown = Hex(number)
    shown.digits = -(-width // 4)
    return shown


def check_template(template: str, fields: tuple[str, ...]) -> str:
    """The template, if it is good. A `ValueError` says what is wrong with it."""
    try:
        parts = [*Formatter().parse(template)]
    except ValueError:
        raise ValueError("its braces do not match; write `{{` and `}}` for braces themselves") from None
    for _, name, spec, conversion in parts:
        if name is None:
            continue
        if name not in fields:
            raise ValueError(
                f"there is no field `{{{name}}}`; {did_you_mean(name, fields) or 'use ' + ', '.join(fields)}"
            )
        form = r"(.?[<>^])?\d{0,2}" if name in _TEXT_FIELDS else r"(.?[<>^])?(#?0?\d{0,2}[bdoxX]|\d{0,2})"
        if conversion or "{" in (spec or "") or not re.fullmatch(form, spec or ""):
            raise ValueError(
                f"`{name}` cannot be shown as `{spec or conversion}`; try a form like `08X` or `>5`"
            )
    return template


class TraceFormat(NamedTuple):
    """A template for each kind of line. An empty one leaves those lines out."""

    step: str = "{step:>6}  {pc}  {code:<8}  {instruction}"
    register: str = "@{pc}: {name} <= {value}"
    memory: str = "@{pc}: *{address} <= {value}"

    def lines(self, step: Step, architecture: Architecture) -> Iterator[str]:
        decoded, address_bits = step.decoded, architecture.address_bits
        common = {
            "step": step.number,
            "pc": _hex(decoded.address, address_bits),
            "code": _hex(decoded.word, decoded.instruction.width),
            "instruction": str(decoded) if any("{instruction" in each for each in self) else "",
        }
        if self.step:
            yield self.step.format_map(common)
        for place, value, width, word in step.writes:
            own: dict[str, object] = {
                "value": _hex(value, width),
                "signed": value - (value >> (width - 1) << width),
            }
            if isinstance(place, Register):
                own |= {"name": place.name, "number": _numbers(architecture.instructions).get(place)}
            else:
                start = place if word is None else place - place % architecture.word_units
                own |= {
                    "address": _hex(place, address_bits),
                    "size": width // (8 * architecture.unit_bytes),
                    "word_address": _hex(start, address_bits),
                    "word": own["value"] if word is None else _hex(word, architecture.word_bits),
                }
            template = self.register if isinstance(place, Register) else self.memory
            if template and not (own.get("number", 0) is None and "{number" in template):
                yield template.format_map(common | own)


@cache
def _numbers(instructions: InstructionSet) -> dict[Register, int]:
    """The numbers by which instructions name the general registers."""
    kinds = (kind for row in instructions for kind in row.operands.values())
    banks = dict.fromkeys(kind for kind in kinds if isinstance(kind, Bank))
    named = ((each, number) for bank in banks for number, each in bank.registers.items())
    return {each: number for each, number in named if each.group == "general"}
