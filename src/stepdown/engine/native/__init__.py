"""The native tier: hot code becomes LLVM IR, compiled through llvmlite.

Warm blocks are first compiled *quickly*, without optimisation and with counters. The counters pick
hot regions, which are *optimised* on another thread while the guest runs on. Both kinds of function
are written by `function.py` and call one another through one table.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from stepdown.source.diagnostics import note

if TYPE_CHECKING:
    from stepdown.engine.native.tier import NativeTier
    from stepdown.engine.process import Process


def open_tier(process: Process[Any]) -> NativeTier | None:
    """This is the first use of llvmlite, which takes longer to import than most programs take to run."""
    try:
        from stepdown.engine.native.tier import NativeTier

        return NativeTier(process)
    except (ImportError, OSError, RuntimeError) as failure:
        message = "native code is unavailable, so the program runs more slowly, in Python"
        process.host.warn(note("no-native-tier", message).noting(f"llvmlite: {failure}"))
        return None
