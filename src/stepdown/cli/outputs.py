"""Writing the files that a command was asked for, but never over one that it read, or over a source."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterable, Mapping

from stepdown.source.diagnostics import BuildError, error
from stepdown.source.files import write_file
from stepdown.toolchain.inputs import SOURCE_SUFFIXES

STANDARD_OUTPUT = "-"


def is_stream(path: str) -> bool:
    return path == STANDARD_OUTPUT or (os.path.exists(path) and not os.path.isfile(path))


def check_outputs(outputs: Iterable[str], inputs: Iterable[str], sources: Collection[str] = ()) -> None:
    """Refuse an output that is an input, or another output, under any of its names.

    `ld -o main.s sort.s` has only left a word out, so an output may replace a source file only if it is
    among `sources`, the outputs that are source text themselves.
    """
    taken = {_identity(path): f"the input {path}" for path in inputs}
    for path in outputs:
        if is_stream(path):
            continue
        if clash := taken.get(_identity(path)):
            message = f"writing {path} would overwrite {clash}"
            raise BuildError(error("output-is-input", message, help="choose another name for it"))
        if path not in sources and path.lower().endswith(SOURCE_SUFFIXES) and os.path.exists(path):
            help = "was the output's name left out? If not, delete that file first"
            raise BuildError(
                error("output-is-source", f"the output would overwrite the source {path}", help=help)
            )
        taken[_identity(path)] = f"the other output, {path}"


def check_folders(outputs: Iterable[str]) -> None:
    """For outputs that come after a long run, which would be lost."""
    for path in outputs:
        if not os.path.isdir(folder := os.path.dirname(path) or os.curdir):
            raise BuildError(error("unwritable-file", f"cannot write {path}: there is no folder {folder}"))


def check_devices(devices: Mapping[int, str]) -> None:
    """Writing to one of two devices that share a file would destroy what the other has yet to read."""
    numbers: dict[object, int] = {}
    for number, path in devices.items():
        if not is_stream(path) and (first := numbers.setdefault(_identity(path), number)) != number:
            message = f"devices {first:02X} and {number:02X} are both the file {path}"
            raise BuildError(error("shared-device-file", message, help="give each its own file"))


def write_outputs(
    files: Mapping[str, bytes],
    inputs: Iterable[str],
    sources: Collection[str] = (),
    *,
    executable: bool = False,
) -> None:
    """Write all the files, unless `check_outputs` refuses one. `-` is standard output."""
    check_outputs(files, inputs, sources)
    for path, data in files.items():
        if path == STANDARD_OUTPUT:
            sys.stdout.flush()
            sys.stdout.buffer.write(data)
        else:
            write_file(path, data, executable=executable)


def _identity(path: str) -> object:
    if os.path.exists(path):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))
