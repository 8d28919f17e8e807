"""The file systems that a guest can be given: part of the user's disk, or one of its own in memory."""

from __future__ import annotations

import errno
import io
import os
import stat
from collections.abc import Iterable, Mapping
from typing import Protocol

from stepdown.source.files import is_inside
from stepdown.tuples import NamedTuple


class Opening(NamedTuple):
    """How to open a file. Each machine translates its own flags into this."""

    read: bool = False
    write: bool = False
    create: bool = False
    truncate: bool = False
    append: bool = False
    exclusive: bool = False


class File(Protocol):
    def read(self, count: int, /) -> bytes: ...
    def write(self, data: bytes, /) -> int: ...
    def seek(self, offset: int, whence: int, /) -> int: ...
    def close(self) -> None: ...


class Files(Protocol):
    """Failures are `OSError`s."""

    def open(self, name: str, how: Opening) -> File: ...
    def remove(self, name: str) -> None: ...


def _failure(number: int, why: str = "") -> OSError:
    return OSError(number, why or os.strerror(number))


class DiskFiles:
    """Ordinary files under `folder` and the `granted` paths. Those in `protected` can only be read.

    Hidden files and folders are out of reach unless granted by name: writing `.git/config` or
    `.bashrc` would run the guest's commands on the host.
    """

    def __init__(self, folder: str = ".", granted: Iterable[str] = (), protected: Iterable[str] = ()) -> None:
        self.folder = os.path.realpath(folder)
        self.granted = [os.path.realpath(path) for path in granted]
        self.protected = [os.path.realpath(path) for path in protected]

    def open(self, name: str, how: Opening) -> File:
        path = self._path(name, changing=how.write or how.truncate or how.create)
        flags = os.O_RDWR if how.read and how.write else os.O_WRONLY if how.write else os.O_RDONLY
        flags |= os.O_CREAT * how.create | os.O_TRUNC * how.truncate | os.O_APPEND * how.append
        flags |= os.O_EXCL * how.exclusive | getattr(os, "O_BINARY", 0)
        mode = "r+" if how.read and how.write else "w" if how.write else "r"
        return io.FileIO(os.open(path, flags, 0o666), mode)

    def remove(self, name: str) -> None:
        os.unlink(self._path(name, changing=True))

    def _path(self, name: str, *, changing: bool) -> str:
        if "\0" in name:
            raise _failure(errno.ENOENT)
        path = os.path.realpath(os.path.join(self.folder, name))
        roots = [root for root in (self.folder, *self.granted) if is_inside(path, root)]
        if not roots:
            raise _failure(errno.EACCES, "it is outside the working directory")
        if all(f"{os.sep}." in path[len(root.rstrip(os.sep)) :] for root in roots):
            raise _failure(errno.EACCES, "it is hidden")
        if changing and os.path.basename(path).lower() == "stepdown.toml":
            raise _failure(errno.EACCES, "it holds the settings for later runs")
        if os.path.exists(path):
            if not stat.S_ISREG(os.stat(path).st_mode) and path not in self.granted:
                raise _failure(
                    errno.EISDIR if os.path.isdir(path) else errno.EACCES, "it is not a plain file"
                )
            if changing and any(
                os.path.exists(own) and os.path.samefile(path, own) for own in self.protected
            ):
                raise _failure(errno.EACCES, "it is one of the program's own files")
        return path


class MemoryFiles:
    """A private file system. `contents` holds each file by name, and shows what the guest wrote."""

    def __init__(self, contents: Mapping[str, bytes] | None = None) -> None:
        self.contents = {_tidy(name): bytearray(data) for name, data in (contents or {}).items()}

    def open(self, name: str, how: Opening) -> File:
        name = _tidy(name)
        if name in self.contents and how.create and how.exclusive:
            raise _failure(errno.EEXIST)
        if name not in self.contents and not how.create:
            raise _failure(errno.ENOENT)
        data = self.contents.setdefault(name, bytearray())
        if how.truncate:
            data.clear()
        return _MemoryFile(data, how)

    def remove(self, name: str) -> None:
        if self.contents.pop(_tidy(name), None) is None:
            raise _failure(errno.ENOENT)


def _tidy(name: str) -> str:
    return os.path.normpath(name).replace("\\", "/")


class _MemoryFile:
    def __init__(self, data: bytearray, how: Opening) -> None:
        self._data = data
        self._how = how
        self._position = 0

    def read(self, count: int, /) -> bytes:
        if not self._how.read:
            raise _failure(errno.EBADF)
        part = bytes(self._data[self._position : self._position + count])
        self._position += len(part)
        return part

    def write(self, data: bytes, /) -> int:
        if not self._how.write:
            raise _failure(errno.EBADF)
        start = len(self._data) if self._how.append else self._position
        self._data += bytes(max(0, start - len(self._data)))
        self._position = start + len(data)
        self._data[start : self._position] = data
        return len(data)

    def seek(self, offset: int, whence: int, /) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: len(self._data)}
        if whence not in origins or origins[whence] + offset < 0:
            raise _failure(errno.EINVAL)
        self._position = origins[whence] + offset
        return self._position

    def close(self) -> None:
        """The contents stay with the file system."""
