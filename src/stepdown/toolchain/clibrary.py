"""The C library as the linker sees it. Members are compiled when first wanted, and then cached.

See `libc/README.md` for how the sources are laid out.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from hashlib import sha256
from typing import TYPE_CHECKING

from stepdown import machines
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.objects import portable
from stepdown.objects.model import ObjectFile
from stepdown.source.diagnostics import Report
from stepdown.source.files import includer, read_source
from stepdown.source.text import Source, Span
from stepdown.toolchain import cache as disk

if TYPE_CHECKING:
    from stepdown.compiler.frontend.checker import Unit

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_BUILDERS = ("assembler", "compiler", "isa", "libc", "objects", "source", "toolchain")
_OPTIMISATION = 2
_LINE_AT_MARGIN = re.compile(
    r"^(?:[^\s#/]|[ \t]*(?:\.globl|\.GLOBAL|EXTDEF)\b)[^(\n]*(?:\(\*\w+)?", re.MULTILINE
)

# The parts of printf and scanf that `lean/` can stand in for, and the type that makes each necessary.
_OPTIONAL = {
    "__print_double": "double",
    "__scan_double": "double",
    "__long_digits": "long",
    "__scan_long": "long",
    "__long_long_digits": "long long",
    "__scan_long_long": "long long",
}

# A program that defines one of these means it for the library too. Any other name is the program's
# alone: `printf` must not call a student's `int round`. The library's then gets this prefix.
_SHARED_NAMES = {"main", "exit", "malloc", "calloc", "realloc", "aligned_alloc", "free"}
_SHARED_NAMES |= {"errno", "environ", "optarg", "opterr", "optind", "optopt"}
_OWN = "__libc_"


class CLibrary:
    name = "the C library"

    def __init__(
        self, machine: Machine, settings: Settings, program: Sequence[ObjectFile] = (), is_whole: bool = False
    ) -> None:
        """`is_whole` says that no code but `program` can call the library."""
        self._members = _members(machine, settings.position_independent)
        passed = _variadic_types(program) if is_whole else set(_OPTIONAL.values())
        self._lean = {name for name, type in _OPTIONAL.items() if type not in passed}
        if "void *" in passed:  # scanf could store anything through it
            self._lean -= {name for name in _OPTIONAL if name.startswith("__scan")}
        self._taken = {name for name in _exports(program) if name[:1] != "_"} - _SHARED_NAMES
        self._types = machine.relocation_types()
        self._renamed: dict[ObjectFile, ObjectFile] = {}

    def member(self, symbol: str) -> Sequence[ObjectFile]:
        name = symbol.removeprefix(_OWN) if symbol.removeprefix(_OWN) in self._taken else symbol
        return [self._apart_from_program(each) for each in self._members.find(name, name in self._lean)]

    def _apart_from_program(self, module: ObjectFile) -> ObjectFile:
        """The same, with the prefix on each name that the program has taken."""
        clashes = [
            key for key, each in module.symbols.items() if key in self._taken and each.binding != "local"
        ]
        if clashes and module not in self._renamed:
            [twin] = portable.decode(self.name, portable.encode([module], with_text=True), self._types)
            for name in clashes:
                twin.symbols[_OWN + name] = symbol = twin.symbols.pop(name)
                symbol.name = _OWN + name
            if twin.debug:
                procedures = (
                    each._replace(symbol=_OWN + each.symbol) if each.symbol in clashes else each
                    for each in twin.debug.procedures
                )
                twin.debug = twin.debug._replace(procedures=tuple(procedures))
            self._renamed[module] = twin
        return self._renamed.get(module, module)

    def every_member(self) -> list[ObjectFile]:
        """For building the library as one shared object."""
        found = [module for name in self._members.exported_names() for module in self.member(name)]
        return list(dict.fromkeys(found))


def _variadic_types(program: Sequence[ObjectFile]) -> set[str]:
    known = [module.debug for module in program if module.debug and "dlopen" not in module.symbols]
    if len(known) < len(program):
        return set(_OPTIONAL.values())
    return {type for debug in known for type in debug.variadic_types}


@cache
def _members(machine: Machine, position_independent: bool) -> _Members:
    return _Members(machine, Settings(machine.name, position_independent=position_independent))


class _Members:
    """Lives as long as the process, so a grader builds or loads each member once."""

    def __init__(self, machine: Machine, settings: Settings) -> None:
        self._machine, self._settings = machine, settings
        self._family = machines.PACKAGES.get(machine.name, machine.name).rpartition(".")[2]
        self._key = f"{_fingerprint(self._family)} {machine.name} {settings.position_independent}"
        self._found: dict[tuple[str, bool], list[ObjectFile]] = {}
        self._units: dict[str, tuple[Unit, list[set[str]]]] = {}

    def find(self, symbol: str, is_lean: bool) -> list[ObjectFile]:
        if (symbol, is_lean) not in self._found:
            data = disk.load(f"{self._key} {symbol} {is_lean}")
            if data is None:
                data = self._build(symbol, is_lean)
            modules = portable.decode(CLibrary.name, data, self._machine.relocation_types()) if data else []
            for name in (symbol, *_exports(modules)):
                self._found.setdefault((name, is_lean), modules)
        return self._found[symbol, is_lean]

    def exported_names(self) -> Iterator[str]:
        for path in self._sources:
            if path.endswith(".c"):
                yield from (name for names in self._unit(path)[1] for name in sorted(names))
            else:
                yield from _exports(self._assemble(path))

    @cached_property
    def _sources(self) -> dict[str, set[str]]:
        """In the order of search, each with the names that it seems to define."""
        shared = self._machine.compiler_target(self._settings).library_folders
        folders = (self._family, *shared, "common", "runtime", "fallback")
        paths = [path for folder in folders for path in _files(f"libc/{folder}") if not path.endswith(".h")]
        return {
            path: set(re.findall(r"\w+", " ".join(_LINE_AT_MARGIN.findall(_read(path).text))))
            for path in paths
        }

    def _build(self, symbol: str, is_lean: bool) -> bytes:
        if is_lean:
            paths = [f"libc/lean/{_OPTIONAL[symbol].replace(' ', '_')}.c"]
        else:
            paths = [path for path, names in self._sources.items() if symbol in names]
            if symbol.startswith("__"):  # macros make the names of the compiler's helpers
                paths += [path for path in self._sources if path.startswith("libc/runtime/")]
        for path in paths:
            modules = self._compile(path, symbol) if path.endswith(".c") else self._assemble(path)
            if symbol in _exports(modules):
                data = portable.encode(modules, with_text=True)
                for name in _exports(modules):
                    disk.store(f"{self._key} {name} {is_lean}", data)
                return data
        if paths:
            disk.store(f"{self._key} {symbol} {is_lean}", b"")
        return b""

    def _assemble(self, path: str) -> list[ObjectFile]:
        return self._machine.assemble([_read(path)], self._settings, _include)

    def _unit(self, path: str) -> tuple[Unit, list[set[str]]]:
        from stepdown.compiler.frontend.translate import Preprocessing, analyze, lower
        from stepdown.compiler.members import member_names

        if path not in self._units:
            model = self._machine.compiler_target(self._settings).model
            unit = analyze(_read(path), model, Preprocessing(include=_include), Report())
            self._units[path] = unit, member_names(lower(unit, Report()))
        return self._units[path]

    def _compile(self, path: str, symbol: str) -> list[ObjectFile]:
        from stepdown.compiler.backend.generate import generate
        from stepdown.compiler.frontend.translate import lower
        from stepdown.compiler.members import keep_only
        from stepdown.toolchain.cc import assemble_compiled

        unit, members = self._unit(path)
        for names in members:
            if symbol in names:
                module = lower(unit, Report())
                keep_only(module, names)
                module.name = f"libc/{min(names, key=lambda name: (name[0] == '_', name))}.c"
                assembly = generate(module, self._machine.compiler_target(self._settings), _OPTIMISATION)
                return assemble_compiled(assembly, self._machine, self._settings)
        return []


def _exports(modules: Sequence[ObjectFile]) -> list[str]:
    symbols = [symbol for module in modules for symbol in module.symbols.values()]
    return [symbol.name for symbol in symbols if symbol.is_defined and symbol.binding != "local"]


def _files(folder: str) -> list[str]:
    """Paths from the package's folder, which is how the library's sources are named everywhere."""
    found: list[str] = []
    with suppress(FileNotFoundError), os.scandir(f"{_PACKAGE}/{folder}") as entries:  # a plug-in has none
        for entry in entries:
            if entry.name != "__pycache__":
                found += _files(f"{folder}/{entry.name}") if entry.is_dir() else [f"{folder}/{entry.name}"]
    return sorted(found)


@cache
def _read(path: str) -> Source:
    return Source(path, read_source(os.path.join(_PACKAGE, path)).text)


def _include(name: str, at: Span) -> Source:
    """Beside the including file, or else from the top of the library."""
    beside = f"{at.source.name.rpartition('/')[0]}/{name}"
    path = beside if os.path.isfile(os.path.join(_PACKAGE, beside)) else f"libc/{name}"
    return _read(path) if os.path.isfile(os.path.join(_PACKAGE, path)) else includer([])(name, at)


def _fingerprint(family: str) -> str:
    """Of the library, and of all the code that has a say in what it compiles to."""
    digest = sha256()
    for folder in (*_BUILDERS, f"machines/{family}"):
        for path in _files(folder):
            with open(f"{_PACKAGE}/{path}", "rb", buffering=0) as file:
                digest.update(path.encode() + file.readall())
    return digest.hexdigest()
