"""Decide when a program gets the C library and its start-up routine without asking for them."""

from __future__ import annotations

from collections.abc import Sequence

from stepdown.linker.resolve import Library
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.objects.model import ObjectFile

C_LIBRARY_NAMES = ("c", "m", "dl")
START_UP = "__start"


def needs_c_library(modules: Sequence[ObjectFile], machine: Machine, settings: Settings) -> bool:
    """Not for classroom assembly, where a forgotten `exit:` label must stay an error."""
    unlinked = [module for module in modules if module.kind == "relocatable"]
    if any(map(_is_compiled, unlinked)):
        return True
    is_asked = any(name in C_LIBRARY_NAMES for name in settings.libraries)
    is_usual = any(module.dialect in machine.c_dialects for module in unlinked)
    return (is_asked or is_usual) and modules[0].byte_order == machine.architecture.byte_order


def needs_start_up(modules: Sequence[ObjectFile]) -> bool:
    """Not if assembly is the main program, and only calls C."""
    if not any(_is_compiled(module) and module.kind == "relocatable" for module in modules):
        return False
    return any(map(_exports_main, modules)) or all(map(_is_compiled, modules))


def _exports_main(module: ObjectFile) -> bool:
    symbol = module.symbols.get("main") or module.symbols.get("MAIN")  # its key, where case is ignored
    return symbol is not None and symbol.name == "main" and symbol.binding != "local"


def _is_compiled(module: ObjectFile) -> bool:
    """The assembly text for a small machine has lost its debugging information, but imports `__start`."""
    start = module.symbols.get(START_UP)
    return bool(module.debug or (start and not start.is_defined))


class UnopenedCLibrary:
    """Stands in for the C library until a name is wanted from it, as opening it takes time."""

    name = "the C library"

    def __init__(
        self, machine: Machine, settings: Settings, program: list[ObjectFile], is_whole: bool
    ) -> None:
        self._arguments = machine, settings, program, is_whole
        self._library: Library | None = None

    def member(self, symbol: str) -> Sequence[ObjectFile]:
        from stepdown.toolchain.clibrary import CLibrary

        self._library = self._library or CLibrary(*self._arguments)
        return self._library.member(symbol)
