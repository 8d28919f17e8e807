"""A course's settings, in `stepdown.toml`.

The file is read because a folder holds it, not because the user chose it, so it is given no power:
it cannot run code, and every path in it must stay inside its own folder.
"""

from __future__ import annotations

import os
from collections.abc import Callable

from stepdown import machines
from stepdown.isa.architecture import Architecture, Convention
from stepdown.machines.machine import Machine
from stepdown.machines.settings import (
    CHECKS,
    MAX_CYCLES,
    OTHER_INSTRUCTIONS,
    ConventionValue,
    OptionValue,
    Settings,
    parse_device,
)
from stepdown.source.files import is_inside, read_source
from stepdown.source.suggest import did_you_mean
from stepdown.source.toml import Node, read_toml
from stepdown.toolchain.build import Linked

VERSION = 1
CONSOLE = "-"


def read_project(path: str | os.PathLike[str]) -> Settings:
    """The settings that a project file holds. A `BuildError` has all its mistakes."""
    path = os.fspath(path)
    root = read_toml(read_source(path), VERSION)
    readers = Readers(root, os.path.dirname(path)).by_key()
    chosen = Settings(read_from=(path,))._asdict()
    for key, node in root.table(["version", *readers]).items():
        if key in readers:
            with node.checking():
                chosen[_field(key)] = readers[key](node)
    root.report.raise_if_failed()
    return Settings(**chosen)


def program_convention(built: Linked) -> Convention:
    is_compiled = any(module.debug for module in built.image.modules)
    return calling_convention(built.machine, built.settings, is_compiled=is_compiled)


def calling_convention(machine: Machine, settings: Settings, *, is_compiled: bool = False) -> Convention:
    """The machine's convention, with whatever the course declares in its place."""
    usual = (machine.compiled_convention if is_compiled else None) or machine.convention
    fields, register = usual._asdict(), machine.architecture.register
    for name, value in settings.convention.items():
        if isinstance(value, tuple):
            fields[name] = tuple(map(register, value))
        else:
            fields[name] = register(value) if isinstance(value, str) else value
    return Convention(**fields)


def cycle_names(architecture: Architecture) -> list[str]:
    """All that a number of cycles can be given for: kinds of instruction, the rest, and mnemonics."""
    rows = architecture.instructions.rows
    names = [*(row.group for row in rows), OTHER_INSTRUCTIONS, *(row.mnemonic.lower() for row in rows)]
    return list(dict.fromkeys(names))


def read_cycles(node: Node, architecture: Architecture) -> dict[str, int]:
    names = cycle_names(architecture)
    table = node.table([*names, *map(str.upper, names)])
    return {name.lower(): each.integer(0, MAX_CYCLES) for name, each in table.items()}


def _field(key: str) -> str:
    return key.replace("-", "_")


class Readers:
    """How each key is read. A grading spec has most of the same keys."""

    def __init__(self, root: Node, folder: str) -> None:
        self._machine_node = root.table().get("machine")
        self._folder = folder

    def by_key(self) -> dict[str, Callable[[Node], object]]:
        return {
            "machine": lambda node: node.text(machines.names()),
            "dialect": lambda node: node.text(self._machine(node).dialects),
            "strict": Node.flag,
            "delay-slots": Node.flag,
            "boot": Node.flag,
            "device-delay": Node.integer,
            "optimise": lambda node: node.integer(0, 2),
            "defines": lambda node: tuple(item.text() for item in node.items()),
            "libraries": lambda node: tuple(map(self._library, node.items())),
            "include-paths": lambda node: tuple(map(self._path, node.items())),
            "library-paths": lambda node: tuple(map(self._path, node.items())),
            "devices": self._devices,
            "options": self._options,
            "convention": self._convention,
            "cycles": lambda node: read_cycles(node, self._machine(node).architecture),
            "checks": lambda node: {name: each.flag() for name, each in node.table(CHECKS).items()},
        }

    def _machine(self, asker: Node) -> Machine:
        if self._machine_node is None:
            help = 'add a line such as machine = "mips" near the top'
            raise asker.mistake(f"`{asker.name}` needs to know the machine", help, at_key=True)
        return machines.get(self._machine_node.text(machines.names()))

    def _path(self, node: Node) -> str:
        name = node.text().replace("\\", "/")
        path, folder = os.path.join(self._folder, name), self._folder or "."
        if "\0" in name or not is_inside(path, folder):
            help = "name it on the command line, if you trust it"
            raise node.mistake("a project file cannot reach outside its own folder", help)
        inner = os.path.relpath(os.path.realpath(path), os.path.realpath(folder))
        if inner != "." and f"{os.sep}." in os.sep + inner:
            raise node.mistake("a project file cannot reach hidden files")
        return os.path.normpath(path)

    def _library(self, node: Node) -> str:
        if any(mark in node.text() for mark in "/\\:\0"):
            raise node.mistake("a library is named without its folder", "put the folder in `library-paths`")
        return node.text()

    def _devices(self, node: Node) -> dict[int, str]:
        devices = {}
        for each in node.table().values():
            with each.checking():
                path = CONSOLE if each.text() == CONSOLE else self._path(each)
                if os.path.isdir(path):
                    raise each.mistake("a device is a file, but this is a folder")
                devices[each.parsed(parse_device, key=True)] = path
        return devices

    def _options(self, node: Node) -> dict[str, OptionValue]:
        known, values = {option.name: option for option in self._machine(node).options}, {}
        for name, each in node.table(known).items():
            with each.checking():
                values[name] = each.parsed(known[name].parse)
        return values

    def _convention(self, node: Node) -> dict[str, ConventionValue]:
        architecture = self._machine(node).architecture

        def register(named: Node) -> str:
            if not architecture.register(name := named.text()):
                help = did_you_mean(name, [each.name for each in architecture.registers])
                raise named.mistake(f"there is no register `{name}`", help)
            return name

        def registers(listed: Node) -> tuple[str, ...]:
            return tuple(map(register, listed.items()))

        readers: dict[str, Callable[[Node], ConventionValue]] = {
            "return-address": register,
            "stack-pointer": register,
            "frame-pointer": register,
            "arguments": registers,
            "float-arguments": registers,
            "results": registers,
            "callee-saved": registers,
            "caller-saved": registers,
            "stack-grows-down": Node.flag,
            "result-on-stack": Node.flag,
            "stack-argument-offset": lambda offset: offset.integer(-1024, 1024),
        }
        values = {}
        for key, each in node.table(readers).items():
            with each.checking():
                values[_field(key)] = readers[key](each)
        return values
