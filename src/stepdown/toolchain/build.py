"""The way down in one place: sources, modules, image, address space, program."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING

from stepdown.engine.system import System
from stepdown.linker.link import Shared, link
from stepdown.linker.resolve import Library, SharedLibrary
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile, Relocation, Section
from stepdown.source.diagnostics import BuildError, Diagnostic, error
from stepdown.source.files import Includer
from stepdown.source.text import Source
from stepdown.toolchain.c_linking import (
    C_LIBRARY_NAMES,
    START_UP,
    UnopenedCLibrary,
    needs_c_library,
    needs_start_up,
)
from stepdown.toolchain.collector import seldom_collecting
from stepdown.toolchain.inputs import (
    Binary,
    Given,
    Input,
    assembly_among,
    choose_machine,
    is_c,
    machine_like,
    noting_includes,
    read_input,
)
from stepdown.toolchain.search import SearchPath

if TYPE_CHECKING:
    from stepdown.engine.program import Program

DEFAULTS = Settings()


class Linked:
    """What every stage up to the linker decided. `files` names all that were read.

    `modules` are those of the inputs; `image.modules` adds library members and the linker's own.
    """

    def __init__(
        self,
        machine: Machine,
        settings: Settings,
        inputs: list[Input],
        files: list[str],
        modules: list[ObjectFile],
        image: Image,
    ) -> None:
        self.machine = machine
        self.settings = settings
        self.inputs = inputs
        self.files = files
        self.modules = modules
        self.image = image

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [each for module in self.image.modules for each in module.diagnostics] + self.image.diagnostics


class Build(Linked):
    """The same, and the loaded program. The guest must not overwrite `files`."""

    def __init__(self, linked: Linked, program: Program) -> None:
        super().__init__(**vars(linked))
        self.program = program


def translate(
    inputs: Sequence[Input], machine: Machine, settings: Settings, include: Includer
) -> list[ObjectFile]:
    """The modules of all inputs but libraries, in their order. A `BuildError` holds every file's errors."""
    return _open(inputs, SearchPath(machine, settings, []), include)[0]


@seldom_collecting
def _open(
    inputs: Sequence[Input], search: SearchPath, include: Includer
) -> tuple[list[ObjectFile], list[Library | SharedLibrary]]:
    machine, settings = search.machine, search.settings
    assembly = assembly_among(inputs)
    assembled: dict[Source | None, list[ObjectFile]] = {}
    modules: list[ObjectFile] = []
    libraries: list[Library | SharedLibrary] = []
    problems: list[Diagnostic] = []
    try:
        for module in machine.assemble(assembly, settings, include) if assembly else ():
            assembled.setdefault(module.source, []).append(module)
    except BuildError as failure:
        from stepdown.toolchain.mix_ups import strays

        failed = {each.span.source for each in failure.diagnostics if each.span}
        problems += [*failure.diagnostics, *strays([each for each in assembly if each in failed], machine)]
    for each in inputs:
        try:
            if isinstance(each, Binary):
                opened = search.open(each)
                if isinstance(opened, list):
                    modules += opened
                else:
                    libraries.append(opened)
            elif is_c(each):
                from stepdown.toolchain.cc import compile_c

                modules += compile_c(each, machine, settings, include)
            else:
                modules += assembled.pop(each, [])
        except BuildError as failure:
            problems += failure.diagnostics
    if problems:
        raise BuildError(*problems)
    return modules, libraries


def link_files(
    files: Sequence[Given],
    settings: Settings = DEFAULTS,
    include: Includer | None = None,
    *,
    shared: Shared | None = None,
    static: bool = False,
) -> Linked:
    """Link any mix of files into a program or `shared` library. With `static`, `-l` finds only archives."""
    return _link(files, settings, include, shared, static)[0]


def build(
    files: Given | Sequence[Given], settings: Settings = DEFAULTS, include: Includer | None = None
) -> Build:
    """Make a runnable program of any mix of files. Raises `BuildError`."""
    listed = [files] if isinstance(files, str | PathLike | Source | Binary) else files
    return load(*_link(listed, settings, include))


def load(linked: Linked, search: SearchPath | None = None) -> Build:
    """The last stage. Without `search`, the program finds no shared libraries."""
    from stepdown.engine.program import Program  # which `as`, `cc` and `ld` need not wait for

    machine, settings, image = linked.machine, linked.settings, linked.image
    search = search or SearchPath(machine, settings, [])
    space = machine.load(image, settings)
    space.regions += [region for region, _ in machine.attached]
    space.find_library, space.library_folders = search.find_shared, search.folders
    space.bind_now = settings.bind_now
    if image.dynamic:
        from stepdown.loader.dynamic import load_needed

        load_needed(space, machine.architecture)

    def new_system() -> System:
        system = machine.system(space, settings)
        if machine.attached:
            system.attached = {region.name: make() for region, make in machine.attached}
        return system

    return Build(linked, Program(machine.architecture, space, new_system))


def _link(
    files: Sequence[Given],
    settings: Settings,
    include: Includer | None,
    shared: Shared | None = None,
    static: bool = False,
) -> tuple[Linked, SearchPath]:
    inputs = [read_input(each) for each in files]
    names = [each.name for each in inputs]
    machine = choose_machine(inputs, settings)
    settings = settings._replace(position_independent=True) if shared else settings
    search = SearchPath(machine, settings, names)
    modules, libraries = _open(inputs, search, noting_includes(names, include))
    for name in settings.libraries:
        libraries += search.named(name, static=static, is_optional=name in C_LIBRARY_NAMES)
    made_for = {module.machine for module in modules}
    if len(made_for) == 1 and not (settings.machine or libraries):  # annotations say more than a format can
        machine = search.machine = machine_like(made_for.pop(), settings)
    linked = link_modules(modules, machine, settings, libraries, shared)
    linked.inputs, linked.files = inputs, names
    return linked, search


@seldom_collecting
def link_modules(
    modules: list[ObjectFile],
    machine: Machine,
    settings: Settings,
    libraries: Sequence[Library | SharedLibrary] = (),
    shared: Shared | None = None,
    diverted: Mapping[Section, list[Relocation]] | None = None,
) -> Linked:
    """Link what `translate` gave, with the C library if that is called for."""
    if not modules and libraries:
        help = "give the files that use them too"
        raise BuildError(error("no-program", "there is no program here, only libraries", help=help))
    if not modules:
        raise BuildError(error("no-program", "there is no program in these files"))
    if needs_c_library(modules, machine, settings):
        is_whole = not (libraries or shared)
        libraries = [*libraries, UnopenedCLibrary(machine, settings, modules, is_whole)]
    settings = _with_linked_options(modules, machine, settings)
    wanted = [START_UP] if needs_start_up(modules) and not shared else []
    layout = machine.layout(settings)
    if settings.load_address is not None:
        _check_load_address(modules, machine, settings.load_address)
        layout = layout._replace(movable=False)
    image = link(modules, machine.architecture, layout, libraries, shared, wanted, diverted)
    image.options = {each.name: each.text(settings) for each in machine.link_options}
    return Linked(machine, settings, [], [], modules, image)


def _with_linked_options(modules: list[ObjectFile], machine: Machine, settings: Settings) -> Settings:
    """A program that was linked for one memory map, say, runs with that one."""
    options = dict(settings.options)
    for module in modules:
        for option in machine.link_options:
            value = module.options.get(option.name)
            if value in option.choices and value and options.setdefault(option.name, value) != value:
                message = f"{module.name} was linked with {option.name}={value}, and cannot run with another"
                raise BuildError(error("linked-otherwise", message))
    return settings._replace(options=options)


def _check_load_address(modules: list[ObjectFile], machine: Machine, address: int) -> None:
    fixed = [section.address for module in modules for section in module.sections if section.size]
    lowest = min((each for each in fixed if each is not None), default=address)
    if None not in fixed and lowest != address:
        where = machine.architecture.hex(lowest)
        message = f"this is an absolute program, which works only at address {where}"
        help = "leave out --load-address, or give it the program's relocatable sources or objects"
        raise BuildError(error("not-relocatable", message, help=help))
