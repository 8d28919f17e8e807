"""What the machines' file services share: a guest's names, its flags for `open`, and its error numbers."""

from __future__ import annotations

import errno
import os
from typing import TYPE_CHECKING, Any

from stepdown.engine.files import Opening

if TYPE_CHECKING:
    from stepdown.engine.process import Process

_WRITE_ONLY, _ACCESS_MODE, _TRUNCATE = 1, 3, 0x200
_SHARED_ERRORS = range(1, 35)  # these numbers are the same on every system


def name_at(process: Process[Any], address: int) -> str:
    """Windows has no file names that are not Unicode."""
    return process.read_string(address).decode(errors="surrogateescape" if os.name == "posix" else "replace")


def opening(flags: int, *, create: int = 0x100, exclusive: int = 0x400, append: int = 0x8) -> Opening:
    """Systems agree on the access mode and on truncation. The defaults are where MIPS Linux has the rest."""
    writes = bool(flags & _ACCESS_MODE)
    return Opening(
        read=flags & _ACCESS_MODE != _WRITE_ONLY,
        write=writes,
        create=bool(flags & create),
        truncate=writes and bool(flags & _TRUNCATE),
        append=bool(flags & append),
        exclusive=bool(flags & exclusive),
    )


def error_number(failure: OSError) -> int:
    return failure.errno if failure.errno and failure.errno in _SHARED_ERRORS else errno.EIO
