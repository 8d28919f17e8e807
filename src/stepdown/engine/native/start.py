from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stepdown.engine.process import Process


def compile_warm_code(process: Process[Any]) -> bool:
    return False
