"""The compiler from end to end: C text, to the IR, to assembly text.

preprocess, parse, check, lower        frontend/     knows only the target's data model
optimise (from -O1)                    optimiser/
select instructions, allocate, print   backend/      asks the target for its rules and frame
"""

from __future__ import annotations

from stepdown.compiler.backend.generate import Assembly, generate
from stepdown.compiler.backend.target import Target
from stepdown.compiler.frontend.translate import Preprocessing, analyze, lower
from stepdown.source.diagnostics import Report
from stepdown.source.text import Source


def compile_source(
    source: Source, target: Target, level: int, options: Preprocessing, report: Report
) -> Assembly:
    """`level` is the number after `-O`. Warnings go to `report`; errors raise `BuildError`."""
    unit = analyze(source, target.model, options, report)
    module, variadic_types = lower(unit, report), tuple(sorted(unit.variadic_types))
    del unit  # a table's tree is larger than its IR
    assembly = generate(module, target, level)
    return assembly._replace(debug=assembly.debug._replace(variadic_types=variadic_types))
