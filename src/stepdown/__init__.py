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
    from stepdown.grader.bench import Bench as Bench
    from stepdown.grader.debugging import debug_test as debug_test
    from stepdown.grader.grading import grade as grade
    from stepdown.grader.pool import grade_class as grade_class
    from stepdown.grader.reading import read_spec as read_spec
    from stepdown.grader.results import Grade as Grade
    from stepdown.grader.results import Verdict as Verdict
    from stepdown.grader.spec import Spec as Spec
    from stepdown.grader.submissions import Submission as Submission
    from stepdown.grader.submissions import find_submissions as find_submissions
    from stepdown.grader.submissions import read_submission as read_submission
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
    "Bench": "grader.bench",
    "Build": "toolchain.build",
    "BuildError": "source.diagnostics",
    "Diagnostic": "source.diagnostics",
    "DiskFiles": "engine.files",
    "Grade": "grader.results",
    "Host": "engine.host",
    "MemoryFiles": "engine.files",
    "Result": "toolchain.running",
    "Settings": "machines.settings",
    "Source": "source.text",
    "Spec": "grader.spec",
    "Status": "toolchain.running",
    "Submission": "grader.submissions",
    "System": "engine.system",
    "Verdict": "grader.results",
    "add_machine": "toolchain.plugins",
    "build": "toolchain.build",
    "debug_test": "grader.debugging",
    "extend": "toolchain.plugins",
    "find_submissions": "grader.submissions",
    "grade": "grader.grading",
    "grade_class": "grader.pool",
    "read_project": "toolchain.project",
    "read_spec": "grader.reading",
    "read_submission": "grader.submissions",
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
