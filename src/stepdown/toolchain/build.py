"""The way down in one place: sources, modules, image, address space, program."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from stepdown.engine.program import Program
from stepdown.linker.link import link
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile
from stepdown.source.diagnostics import Diagnostic
from stepdown.source.files import Includer, includer
from stepdown.source.text import Source, Span
from stepdown.toolchain.inputs import Binary, Given, Input, choose_machine, read_input

DEFAULTS = Settings()


class Build(NamedTuple):
    """What every stage decided. `files` names all that were read, which the guest must not overwrite."""

    machine: Machine
    settings: Settings
    inputs: list[Input]
    files: list[str]
    modules: list[ObjectFile]
    image: Image
    program: Program

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [each for made in (*self.modules, self.image) for each in made.diagnostics]


def translate(
    inputs: Sequence[Input], machine: Machine, settings: Settings, include: Includer
) -> list[ObjectFile]:
    """The modules of all inputs, in their order."""
    sources = [each for each in inputs if isinstance(each, Source)]
    assembled = machine.assemble(sources, settings, include) if sources else []
    modules: list[ObjectFile] = []
    for each in inputs:
        if isinstance(each, Binary):
            modules += machine.read_objects(each.name, each.data, settings)
        else:
            modules += [module for module in assembled if module.source is each]
    return modules


def build(files: Sequence[Given], settings: Settings = DEFAULTS, include: Includer | None = None) -> Build:
    """Make a runnable program of any mix of files. Raises `BuildError`."""
    inputs = [read_input(each) for each in files]
    names = [each.name for each in inputs]

    def include_and_note(name: str, at: Span) -> Source:
        source = (include or includer())(name, at)
        names.append(source.name)
        return source

    machine = choose_machine(inputs, settings)
    modules = translate(inputs, machine, settings, include_and_note)
    image = link(modules, machine.architecture, machine.layout(settings))
    space = machine.load(image, settings)
    program = Program(machine.architecture, space, partial(machine.system, space, settings))
    return Build(machine, settings, inputs, names, modules, image, program)
