"""Assemble the MIPS files of one program."""

from __future__ import annotations

from collections.abc import Sequence

from stepdown.machines.mips import dialects
from stepdown.machines.mips.syntax.reader import Reader
from stepdown.machines.mips.syntax.unit import Unit
from stepdown.machines.settings import Settings
from stepdown.objects.model import ObjectFile
from stepdown.source.diagnostics import BuildError, Report
from stepdown.source.files import Includer
from stepdown.source.text import Source


def assemble(sources: Sequence[Source], settings: Settings, include: Includer) -> list[ObjectFile]:
    """One module for each source. A `BuildError` holds all that is wrong with all of them."""
    modules: list[ObjectFile] = []
    for source, choice in zip(sources, dialects.choose(sources, settings.dialect), strict=True):
        unit = Unit(source, choice, settings, Report())
        if settings.strict and not source.origins:
            from stepdown.machines.mips.syntax.strict import Strictness

            unit.strict = Strictness(unit)
        try:
            Reader(unit, source, include).read()
            unit.finish()
        except BuildError as failure:  # a limit was reached
            earlier = (each for module in modules for each in module.diagnostics)
            raise BuildError(*earlier, *failure.diagnostics) from None
        unit.module.diagnostics = unit.report.diagnostics
        modules.append(unit.module)
    if any(each.severity == "error" for module in modules for each in module.diagnostics):
        from stepdown.machines.mips.syntax.advice import with_undefined_names

        raise BuildError(*with_undefined_names(modules))
    return modules
