"""Take one C file as far as preprocessed text, assembly text or object modules."""

from __future__ import annotations

from stepdown.compiler.backend.generate import Assembly
from stepdown.compiler.driver import compile_source
from stepdown.compiler.frontend.translate import Preprocessing, preprocess
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.objects.model import ObjectFile
from stepdown.source.diagnostics import Report
from stepdown.source.files import Includer, includer
from stepdown.source.text import Source

UNDEFINE = "-"  # before a name in `Settings.defines`, as `-U` asks


def preprocess_c(
    source: Source, machine: Machine, settings: Settings, include: Includer, report: Report
) -> str:
    return preprocess(
        source, machine.compiler_target(settings).model, _preprocessing(settings, include), report
    )


def c_to_assembly(
    source: Source, machine: Machine, settings: Settings, include: Includer, report: Report
) -> Assembly:
    target = machine.compiler_target(settings)
    return compile_source(source, target, settings.optimise, _preprocessing(settings, include), report)


def compile_c(source: Source, machine: Machine, settings: Settings, include: Includer) -> list[ObjectFile]:
    report = Report()
    modules = assemble_compiled(c_to_assembly(source, machine, settings, include, report), machine, settings)
    modules[0].diagnostics[:0] = report.diagnostics
    return modules


def assemble_compiled(assembly: Assembly, machine: Machine, settings: Settings) -> list[ObjectFile]:
    modules = machine.assemble([assembly.source], settings, includer([]))
    modules[0].name, modules[0].debug = assembly.debug.file, assembly.debug
    return modules


def _preprocessing(settings: Settings, include: Includer) -> Preprocessing:
    return Preprocessing(tuple(map(_definition, settings.defines)), settings.include_paths, include)


def _definition(text: str) -> tuple[str, str | None]:
    name, equals, value = text.partition("=")
    if name.startswith(UNDEFINE):
        return name.removeprefix(UNDEFINE), None
    return name, value if equals else "1"
