"""Work out what each input file is, and which machine they are all for."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence

from stepdown import machines
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.objects import ARCHIVE_MAGIC, PORTABLE_MAGIC
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.files import Includer, decode_source, includer, read_file
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import Source, Span
from stepdown.tuples import NamedTuple

PROJECT_FILE = "stepdown.toml"
C_DEFAULT_MACHINE = "mips"
ASSEMBLY_SUFFIXES = (".s", ".asm")  # the usual ones; any name will do
SOURCE_SUFFIXES = (*ASSEMBLY_SUFFIXES, ".c", ".h")
CERTAIN = 1 << 30  # the evidence that an object file gives
CLEAR_LEAD = 3  # the winner needs this many times the runner-up's evidence


class Binary(NamedTuple):
    """An object, library or executable file."""

    name: str
    data: bytes
    machine: str


Input = Source | Binary
Given = str | os.PathLike[str] | Source | Binary


def is_c(source: Source) -> bool:
    return source.name.lower().endswith(".c")


def assembly_among(inputs: Sequence[Input]) -> list[Source]:
    """A header is only for including, though `cc *.c *.h` and many a makefile name it too."""
    sources = (each for each in inputs if isinstance(each, Source))
    return [each for each in sources if not each.name.lower().endswith((".c", ".h"))]


def classify(name: str, data: bytes) -> Input:
    if data.startswith((ARCHIVE_MAGIC, PORTABLE_MAGIC)):
        from stepdown.toolchain.objects import container_machine

        return Binary(name, data, container_machine(name, data))
    for recogniser in machines.recognisers():
        if machine := recogniser.object_machine(name, data):
            return Binary(name, data, machine)
    return decode_source(name, data)


def read_input(given: Given) -> Input:
    if isinstance(given, Source | Binary):
        return given
    path = os.fspath(given)
    try:
        data = read_file(path)
    except BuildError as failure:
        if os.path.isfile(path):
            raise
        from stepdown.toolchain.mix_ups import help_for_path

        raise BuildError(failure.diagnostics[0]._replace(help=help_for_path(path))) from None
    return classify(path, data)


def noting_includes(names: list[str], include: Includer | None = None) -> Includer:
    """Adds each file that is included to `names`, so that no output goes over it."""

    def include_and_note(name: str, at: Span) -> Source:
        source = (include or includer())(name, at)
        names.append(source.name)
        return source

    return include_and_note


def find_project(start: str) -> str | None:
    """The project file in the folder of `start`, or else in the nearest folder above it."""
    folder = os.path.abspath(start)
    while not os.path.isfile(path := os.path.join(folder, PROJECT_FILE)):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return path if os.path.isabs(start) else os.path.relpath(path)


def for_machine(project: Settings, name: str | None) -> Settings:
    """What a project file says about one machine means nothing on another."""
    if name and project.machine and not machines.is_same_family(name, project.machine):
        project = project._replace(dialect=None, options={}, convention={}, cycles={})
    return project._replace(machine=name or project.machine)


def choose_machine(inputs: Sequence[Input], settings: Settings) -> Machine:
    name = settings.machine or _recognise(inputs)
    if name not in machines.names():
        help = did_you_mean(name, machines.names()) or f"the machines are {', '.join(machines.names())}"
        raise BuildError(error("unknown-machine", f"there is no machine called `{name}`", help=help))
    machine = machines.get(name) if settings.machine else machine_like(name, settings)
    for each in inputs:
        if isinstance(each, Binary) and not machines.is_same_family(each.machine, name):
            message = f"{each.name} is for {machines.get(each.machine).title}, not {machine.title}"
            raise BuildError(error("wrong-machine", message))
    _check_settings(machine, settings)
    return machine


def machine_like(name: str, settings: Settings) -> Machine:
    """That machine, unless only another of its family has the dialect and options that were asked for."""
    family = [name, *(each for each in machines.names() if machines.is_same_family(each, name))]
    for machine in map(machines.get, family):
        options = {option.name for option in machine.options}
        if settings.dialect in (None, *machine.dialects) and options.issuperset(settings.options):
            return machine
    return machines.get(name)


def _check_settings(machine: Machine, settings: Settings) -> None:
    if settings.dialect and settings.dialect not in machine.dialects:
        message = f"{machine.title} has no dialect called `{settings.dialect}`"
        raise BuildError(error("unknown-dialect", message, help=f"it has {', '.join(machine.dialects)}"))
    options = {option.name: option for option in machine.options}
    for name in settings.options:
        if name not in options:
            help = did_you_mean(name, options) or f"it has {', '.join(options) or 'none'}"
            raise BuildError(error("unknown-option", f"{machine.title} has no option `{name}`", help=help))
        try:
            options[name].value(settings)
        except ValueError as problem:
            raise BuildError(error("bad-option", f"option `{name}`: {problem}")) from None


def _recognise(inputs: Sequence[Input]) -> str:
    assembly, ranked = assembly_among(inputs), evidence(inputs).most_common()
    if len(ranked) == 1 or (ranked and (ranked[0][1] >= CLEAR_LEAD * ranked[1][1] or not assembly)):
        return ranked[0][0]
    if not assembly or (not ranked and len(assembly) < len(inputs)):
        return C_DEFAULT_MACHINE
    start = Span(assembly[0], 0, 0)
    if not any(source.text.strip() for source in assembly):
        raise BuildError(error("empty-program", "this file is empty", start, help="has it been saved?"))
    candidates = [name for name, _ in ranked] or machines.names()
    candidates.sort(key=lambda name: name in machines.PACKAGES)  # a plug-in's machine is the likeliest
    message = f"cannot tell which machine this is for: it could be {' or '.join(candidates)}"
    help = f"say which, as in `-m {candidates[0]}`"
    if not ranked and not start.source.name.lower().endswith(ASSEMBLY_SUFFIXES):
        help = f"if it is assembly, {help}; C needs a name that ends in `.c`"
    raise BuildError(error("unclear-machine", message, start, help=help))


def evidence(inputs: Sequence[Input]) -> Counter[str]:
    """By family. Its machine that is listed last is the superset, and runs the others' code too."""
    counts = Counter({each.machine: CERTAIN for each in inputs if isinstance(each, Binary)})
    for source in assembly_among(inputs):
        for recogniser in machines.recognisers():
            counts.update(recogniser.source_evidence(source.name, source.text))
    suspects = [name for name in machines.names() if counts[name]]
    families: Counter[str] = Counter()
    for name, count in (+counts).items():
        superset = [each for each in suspects if machines.is_same_family(each, name)][-1]
        families[superset] += count
    return families
