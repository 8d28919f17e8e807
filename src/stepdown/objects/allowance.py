"""How much memory reading a file may take.

A limit on a file's size is not enough where a few bytes can stand for many: zlib packs a thousand into one,
and each `0,` of JSON may become a Python object. So a reader estimates what it is about to make, and spends
that from an allowance first. The objects that stepdown writes take up to about 100 times their size.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from stepdown.source.diagnostics import BuildError, error

BASE_BYTES = 256 << 20  # for blank lines and zeros, which take next to no room in a file
BYTES_PER_BYTE = 150

_shared: ContextVar[Allowance] = ContextVar("allowance")


class Allowance:
    def __init__(self, name: str, size: int) -> None:
        self._name = name
        self._left = BASE_BYTES + BYTES_PER_BYTE * size

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            limit = f"{BASE_BYTES >> 20} MiB more than {BYTES_PER_BYTE} times its size"
            message = f"reading {self._name} would take memory over the limit of {limit}"
            raise BuildError(error("file-too-large", message))

    @contextmanager
    def shared(self) -> Iterator[None]:
        """What is read meanwhile spends from this one, as an archive's members must."""
        token = _shared.set(self)
        try:
            yield
        finally:
            _shared.reset(token)


def allowance_for(name: str, size: int) -> Allowance:
    return _shared.get(None) or Allowance(name, size)
