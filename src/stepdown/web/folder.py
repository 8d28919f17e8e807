"""The opened folder, which is the working directory. The page reaches the disk only through here.

A file's *version* is a hash of its bytes. A save must name the version that it replaces, so it can
never undo a change that another editor has made.
"""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from pathlib import Path, PureWindowsPath

from stepdown.grader.submissions import SOURCE_SUFFIXES
from stepdown.source.files import decode_source, is_inside, read_file, write_file
from stepdown.toolchain.inputs import PROJECT_FILE
from stepdown.web.messages import Answer, refusal

MAX_EDITED_BYTES = 2 << 20
MAX_LISTED = 2000
MAX_FOLDERS = 2000

KINDS = {
    **dict.fromkeys(SOURCE_SUFFIXES, "source"),
    **dict.fromkeys((".o", ".obj", ".a", ".so", ".elf"), "binary"),
    **dict.fromkeys((".h", ".inc", ".txt", ".dat", ".dev", ".in", ".out", ".map", ".md"), "text"),
    ".toml": "spec",
}

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class Folder:
    """`start` is the file that the user asked for, which is a source whatever it is called."""

    def __init__(self, start: str | None = None) -> None:
        self.start = start

    def kind(self, path: str) -> str | None:
        if Path(path).name == PROJECT_FILE:
            return "text"
        kind = KINDS.get(Path(path).suffix.lower())
        return "source" if path == self.start and kind != "binary" else kind

    def describe(self) -> Answer:
        folders = [Path()]
        paths = list(islice(self._walk(folders), MAX_LISTED + 1))
        return {
            "path": os.getcwd(),
            "name": Path.cwd().name,
            "files": [{"path": path, "kind": self.kind(path)} for path in paths[:MAX_LISTED]],
            "isComplete": len(paths) <= MAX_LISTED and len(folders) <= MAX_FOLDERS,
            "start": self.start,
        }

    def _walk(self, folders: list[Path]) -> Iterator[str]:
        """Breadth first, so that a huge folder leaves out its deepest files. It adds to `folders`."""
        for folder in islice(folders, MAX_FOLDERS):
            _, inner, names = next(os.walk(folder), ("", [], []))
            folders += [folder / name for name in sorted(inner) if self._is_plain(folder / name)]
            paths = (folder / name for name in sorted(names, key=str.lower))
            yield from (each.as_posix() for each in paths if self.kind(str(each)) and self._is_plain(each))

    @staticmethod
    def _is_plain(path: Path) -> bool:
        return not (path.name.startswith(".") or path.is_symlink())

    def checked(self, path: str) -> str:
        """The path, if the page may use it."""
        if not path.isprintable() or PureWindowsPath(path).anchor or not is_inside(path, os.curdir):
            raise refusal(f"`{path}` is outside the opened folder")
        real = Path(os.path.relpath(os.path.realpath(path), os.path.realpath(os.curdir)))
        if path != self.start and any(part.startswith(".") for part in (*real.parts, *Path(path).parts)):
            raise refusal(f"`{path}` is hidden")
        if not (self.kind(path) and self.kind(real.as_posix())):
            raise refusal(f"`{path}` is not a kind of file that the workbench opens", "try .s, .asm or .c")
        if os.path.exists(path) and not os.path.isfile(path):
            raise refusal(f"`{path}` is not a plain file")
        return path

    def read(self, path: str) -> Answer:
        data = read_file(self.checked(path))
        _check_size(path, data)
        return {"text": decode_source(path, data).text, "version": _version(data)}

    def version(self, path: str) -> str | None:
        return _version(read_file(path)) if os.path.isfile(self.checked(path)) else None

    def save(self, path: str, text: str, version: str | None) -> str | None:
        """The new version; or None, with nothing written, if the file is not as the page last saw it."""
        if self.kind(self.checked(path)) == "binary":
            raise refusal(f"`{path}` is not text")
        old = read_file(path) if os.path.isfile(path) else None
        data = _encoded_like(old or b"", path, text)
        if old is not None and old != data and _version(old) != version:
            return None
        _check_size(path, data)
        if old is not None and not os.access(path, os.W_OK):
            raise refusal(f"`{path}` is read-only, so your edits are kept only in this browser")
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        write_file(path, data)
        return _version(data)


def _version(data: bytes) -> str:
    return sha256(data).hexdigest()


def _check_size(path: str, data: bytes) -> None:
    if len(data) > MAX_EDITED_BYTES:
        raise refusal(f"`{path}` is over the editor's limit of {MAX_EDITED_BYTES >> 20} MiB")


def _encoded_like(old: bytes, path: str, text: str) -> bytes:
    """A file keeps its encoding, byte-order mark and line ends, and any bytes that are not UTF-8."""
    mark = next(filter(old.startswith, _MARKS), b"")
    encoding = _MARKS.get(mark, "utf-8")
    if "\r\n".encode(encoding) in old:
        text = text.replace("\n", "\r\n")
    try:
        return mark + text.encode(encoding, "surrogateescape")
    except UnicodeEncodeError:
        raise refusal(f"`{path}` holds a character that cannot be saved as {encoding}") from None
