"""The package build's hook: bundle the workbench's page into the wheel, if there is Node.js to do it."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STEPS = (("ci", "--ignore-scripts", "--no-audit", "--no-fund"), ("run", "build"))


class Bundle(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        npm, frontend = shutil.which("npm"), Path(self.root, "frontend")
        if not npm or any(subprocess.run([npm, *step], cwd=frontend).returncode for step in STEPS):
            self.app.display_warning("npm is missing or has failed, so `stepdown web` will not work")
