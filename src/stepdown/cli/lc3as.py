"""`stepdown lc3as`: the classic assembler's command line, files, streams and exit statuses."""

from __future__ import annotations

import os
import sys

from stepdown import machines
from stepdown.cli import options, report
from stepdown.cli.outputs import write_outputs
from stepdown.source.diagnostics import BuildError
from stepdown.source.files import includer, read_source
from stepdown.toolchain.objects import object_files

USAGE = """\
usage: stepdown lc3as FILE[.asm]

Assemble one LC-3 file to FILE.obj and FILE.sym, beside it. Settings come from stepdown.toml.

examples:
  stepdown lc3as count.asm"""

HAS_ERRORS, CANNOT_OPEN = 1, 2
_FILE_PROBLEMS = {"unreadable-file", "unwritable-file"}
_SECOND_PASS = {"undefined-symbol", "out-of-reach"}


def main(arguments: list[str]) -> int:
    if arguments in (["-h"], ["--help"]):
        print(USAGE)
        return 0
    if len(arguments) != 1:
        print(USAGE, file=sys.stderr)
        return HAS_ERRORS
    stem, suffix = os.path.splitext(arguments[0])
    if suffix.lower() != ".asm":
        stem, suffix = arguments[0], ".asm"
    try:
        _assemble(stem + suffix, f"{stem}.obj")
    except BuildError as failure:
        report.diagnostics(failure.diagnostics)
        codes = [each.code for each in failure.diagnostics if each.severity == "error"]
        if _FILE_PROBLEMS.intersection(codes):
            return CANNOT_OPEN
        _print_passes(sum(code not in _SECOND_PASS for code in codes), len(codes))
        return HAS_ERRORS
    _print_passes(0, 0)
    return 0


def _assemble(path: str, output: str) -> None:
    machine, settings = machines.get("lc3"), options.project_settings([path])
    modules = machine.assemble([read_source(path)], settings, includer())
    report.diagnostics(each for module in modules for each in module.diagnostics)
    write_outputs(object_files(machine, modules, output, settings), [path, *settings.read_from])


def _print_passes(first: int, total: int) -> None:
    """Scripts look for these lines. The second pass is not reached if the first has errors."""
    print(f"STARTING PASS 1\n{first} errors found in first pass.")
    if not first:
        print(f"STARTING PASS 2\n{total} errors found in second pass.")
