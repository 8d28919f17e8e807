"""From C to execution, one step down at a time.

These names are the public API. Each is imported when first used, so a command pays only for its own.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stepdown.engine.files import DiskFiles as DiskFiles
    from stepdown.engine.files import MemoryFiles as MemoryFiles
    from stepdown.engine.host import Host as Host
    from stepdown.engine.system import System as System
    from stepdown.machines.settings import Settings as Settings
    from stepdown.source.diagnostics import BuildError as BuildError
    from stepdown.source.diagnostics import Diagnostic as Diagnostic
    from stepdown.source.render import render as render
    from stepdown.source.text import Source as Source
    from stepdown.toolchain.build import Build as Build
    from stepdown.toolchain.build import build as build
    from stepdown.toolchain.plugins import add_machine as add_machine
    from stepdown.toolchain.plugins import extend as extend
    from stepdown.toolchain.project import read_project as read_project
    from stepdown.toolchain.running import Result as Result
    from stepdown.toolchain.running import Status as Status
    from stepdown.toolchain.running import run as run

__version__ = "0.1.0"

_HOMES = {
    "Build": "toolchain.build",
    "BuildError": "source.diagnostics",
    "Diagnostic": "source.diagnostics",
    "DiskFiles": "engine.files",
    "Host": "engine.host",
    "MemoryFiles": "engine.files",
    "Result": "toolchain.running",
    "Settings": "machines.settings",
    "Source": "source.text",
    "Status": "toolchain.running",
    "System": "engine.system",
    "add_machine": "toolchain.plugins",
    "build": "toolchain.build",
    "extend": "toolchain.plugins",
    "read_project": "toolchain.project",
    "render": "source.render",
    "run": "toolchain.running",
}

if not TYPE_CHECKING:  # or a type checker would accept any name at all
    __all__ = list(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'stepdown' has no attribute {name!r}")
        return getattr(import_module(f"stepdown.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
