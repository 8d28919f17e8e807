"""List a folder or a zip file as one flat set of members, each read only when it is wanted.

Nothing is extracted, so no name can reach the disk. A member is read only up to a stated size,
whatever its header claims.
"""

from __future__ import annotations

import io
import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from stepdown.source.diagnostics import BuildError, error
from stepdown.source.files import is_inside, read_file
from stepdown.tuples import NamedTuple

MAX_INNER_ENTRIES = 20_000

_ENTRY_MAGIC = b"PK\x01\x02"
_HAS_UTF8_NAME, _IS_ENCRYPTED = 0x800, 0x1
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, NotImplementedError)


class Member(NamedTuple):
    """`parts` is its path. `read` raises `BuildError`, and gives no more than `size` bytes."""

    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")


def file_member(path: str, parts: tuple[str, ...] = ()) -> Member:
    return Member(parts or (tidy(os.path.basename(path)),), os.path.getsize(path), partial(read_file, path))


def folder_members(root: str) -> Iterator[Member]:
    """A link is followed only within the folder, directly under `root`, that holds it.

    Such a folder with nothing in it gets a member with an empty name, as its student needs a grade too.
    """
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(filter(_is_wanted, folders))
        above = [part for part in os.path.relpath(folder, root).split(os.sep) if part != os.curdir]
        if len(above) == 1 and not folders and not any(map(_is_wanted, names)):
            yield Member((tidy(above[0]), ""), 0, bytes)
        for name in sorted(filter(_is_wanted, names)):
            path = os.path.join(folder, name)
            is_own = not os.path.islink(path) or is_inside(path, os.path.join(root, *above[:1]))
            if is_own and os.path.isfile(path):
                yield file_member(path, tuple(map(tidy, [*above, name])))


def zip_members(name: str, data: bytes | None = None) -> list[Member]:
    """Of the file at the path `name`, unless its `data` is given."""
    if data and data.count(_ENTRY_MAGIC) > MAX_INNER_ENTRIES:  # each would take memory before it is looked at
        raise _damaged(name, f"it has over {MAX_INNER_ENTRIES:,} entries")
    try:
        archive = zipfile.ZipFile(name if data is None else io.BytesIO(data))
    except _ZIP_FAULTS as problem:
        raise _damaged(name, problem) from None
    members = []
    for info in archive.infolist():
        path = _name_of(info).replace("\\", "/")
        parts = tuple(part for part in path.split("/") if part not in ("", "."))
        is_file = not path.endswith("/") and not stat.S_ISLNK(info.external_attr >> 16)
        if parts and is_file and all(map(_is_wanted, parts)):
            size = max(info.file_size, info.compress_size)
            members.append(Member(parts, size, partial(_read, archive, info, parts[-1])))
    return sorted(members, key=lambda each: each.parts)


def tidy(name: str) -> str:
    """macOS stores each Hangul syllable as its letters, and old Korean Windows in code page 949."""
    return unicodedata.normalize("NFC", name if name.isascii() else _decoded(os.fsencode(name)) or name)


def _is_wanted(name: str) -> bool:
    """This leaves out `..` too."""
    return not name.startswith(".") and name != "__MACOSX"


def _name_of(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _HAS_UTF8_NAME:
        with suppress(UnicodeEncodeError):  # newer Pythons have found a UTF-8 name in an extra field
            name = _decoded(name.encode("cp437")) or name
    return unicodedata.normalize("NFC", name)


def _decoded(name: bytes) -> str:
    for encoding in ("utf-8", "cp949"):
        with suppress(UnicodeDecodeError):
            return name.decode(encoding)
    return name.decode("cp437")


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str) -> bytes:
    if info.flag_bits & _IS_ENCRYPTED:
        raise _damaged(name, "it needs a password")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the rest expand unchecked
        raise _damaged(name, "it is compressed in an unusual way")
    try:
        with archive.open(info) as file:
            return file.read(info.file_size)
    except _ZIP_FAULTS as problem:
        raise _damaged(name, problem) from None


def _damaged(name: str, why: object) -> BuildError:
    return BuildError(error("bad-archive", f"cannot unpack {name}: {why}"))
