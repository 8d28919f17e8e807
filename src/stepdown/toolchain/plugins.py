"""Plug-ins: one Python file that adds an instruction, a system call, a device or a whole machine.

A plug-in runs with all the user's rights, so only the user can name one. What it adds lasts for the
rest of this Python process.
"""

from __future__ import annotations

import inspect
import sys
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import TypeVar

from stepdown import machines
from stepdown.engine.process import Process
from stepdown.engine.system import System
from stepdown.isa.operands import Operand
from stepdown.isa.table import Instruction, Meaning
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.objects.space import Region
from stepdown.source.diagnostics import BuildError, Diagnostic, error
from stepdown.source.files import read_source
from stepdown.source.text import Source
from stepdown.toolchain.inputs import choose_machine

Service = TypeVar("Service", bound=Callable[[Process[System]], None])
Device = TypeVar("Device", bound=type[System])

_loaded: dict[str, Source] = {}


class Extension:
    """Decorators that add to one machine."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def instruction(self, syntax: str, pattern: str, **operands: Operand) -> Callable[[Meaning], Meaning]:
        """A row for the instruction table, written like the machine's own."""
        table = self.machine.architecture.instructions

        def add(meaning: Meaning) -> Meaning:
            kinds = {**table.operands, **operands}
            try:
                row = Instruction(syntax, pattern, meaning, "plug-in", kinds)
            except KeyError as name:
                raise ValueError(f"there is no field {name}; the fields are {', '.join(kinds)}") from None
            if row.width not in table.widths:
                raise ValueError(f"the pattern has {row.width} bits, which is no instruction's width")
            if missing := set(row.written) - row.fields.keys():
                raise ValueError(f"the syntax has `{min(missing)}`, but the pattern has no such field")
            inspect.signature(meaning).bind("cpu", **row.fields)
            for other in table:
                if (other.width, other.mask, other.match) == (row.width, row.mask, row.match):
                    raise ValueError(f"`{other.mnemonic}` already has this encoding")
            table.add(syntax, pattern, meaning, row.group, **operands)
            return meaning

        return add

    def service(self, number: int) -> Callable[[Service], Service]:
        """A system call or trap. The function takes the process, and reads and writes its registers."""

        def add(action: Service) -> Service:
            self.machine.add_service(number, action)
            return action

        return add

    def device(self, address: int, size: int) -> Callable[[Device], Device]:
        """A memory-mapped device: a `System` with `load` and `store`. Each process gets a new one."""
        if not 0 <= address < address + size <= 1 << self.machine.architecture.address_bits:
            raise ValueError(f"{self.machine.title} has no such addresses")

        def add(kind: Device) -> Device:
            region = Region(f"{kind.__name__} at {address:#x}", address, address + size, "rw", is_device=True)
            self.machine.attached += ((region, kind),)
            return kind

        return add

    def port(self, number: int) -> Callable[[Device], Device]:
        """The same for a numbered device, such as SIC's. Its `load` and `store` get its number and a byte."""

        def add(kind: Device) -> Device:
            self.machine.add_port(number, kind)
            return kind

        return add


def extend(machine: str) -> Extension:
    return Extension(choose_machine([], Settings(machine)))


def add_machine(machine: Machine) -> None:
    """Make a machine available to every command under its name."""
    machines.register(machine)


def load_plugin(path: str) -> None:
    source = _loaded[path] = read_source(path)
    module = sys.modules[f"stepdown_plugin_{len(_loaded)}"] = ModuleType(f"stepdown_plugin_{len(_loaded)}")
    module.__file__ = path
    try:
        exec(compile(source.text, path, "exec", dont_inherit=True), vars(module))
    except Exception as problem:
        raise BuildError(blame(problem) or error("plugin-failed", f"{path}: {problem}")) from None


def blame(problem: Exception) -> Diagnostic | None:
    """The exception as an error at a plug-in's own line, if it came through one."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(problem.__traceback__)]
    if isinstance(problem, SyntaxError) and problem.filename and problem.lineno:
        places.append((problem.filename, problem.lineno))
    said = (
        problem.diagnostics[0].message
        if isinstance(problem, BuildError)
        else f"{type(problem).__name__}: {problem}"
    )
    for path, line in reversed(places):
        if source := _loaded.get(path):
            span = source.span_of_line(min(line, len(source.lines)))
            return error("plugin-failed", said, span._replace(start=span.end - len(span.text.lstrip())))
    return None
