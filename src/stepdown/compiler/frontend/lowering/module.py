"""Lower a checked file, or just the part of it that some of its names need."""

from __future__ import annotations

from collections.abc import Collection

from stepdown.compiler import ir
from stepdown.compiler.frontend.checker import Unit
from stepdown.compiler.frontend.lowering.functions import lower_function
from stepdown.compiler.frontend.lowering.statics import Statics, is_exported
from stepdown.compiler.frontend.tree import Symbol
from stepdown.compiler.frontend.types import Function
from stepdown.source.diagnostics import Report


def lower_module(unit: Unit, report: Report, only: Collection[str] | None) -> ir.Module:
    """With `only`, the file's other exported names count as external. The C library is cut up this way."""
    module, statics = ir.Module(unit.name), Statics(unit.types)
    if only is None:
        roots = [each for each in unit.definitions if is_exported(each) or not each.is_inline]
    else:
        roots = [each for each in unit.definitions if is_exported(each) and each.label in only]
    statics.referred += roots
    own, seen = set(roots), set[Symbol]()
    for symbol in statics.referred:  # grows as we go
        if symbol in seen:
            continue
        seen.add(symbol)
        if not symbol.is_defined or (is_exported(symbol) and symbol not in own):
            if isinstance(symbol.type, Function):
                module.external_functions.add(symbol.label)
        elif symbol.body:
            module.functions.append(lower_function(symbol, statics, report))
        else:
            module.globals.append(statics.lower_data(symbol))
    module.debug_types = statics.debug_types.table
    return module
