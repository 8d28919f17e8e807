"""Reading and writing users' files: bounded, decoded in one way, and never left half written."""

from __future__ import annotations

import os
from collections.abc import Callable

import webencodings

from stepdown.source.diagnostics import BuildError, Mistake, error
from stepdown.source.text import Source, Span

MAX_FILE_BYTES = 64 << 20
MAX_SOURCE_BYTES = 16 << 20

# How files begin that get mistaken for sources, what they are, and what to do.
_NOT_SOURCES = {
    b"{\\rtf": ("rich text", "save it as plain text; in TextEdit, choose Format > Make Plain Text"),
    b"%PDF-": ("a PDF file", "copy its text into a plain text file"),
    b"PK\x03\x04": ("a zip file or a word processor's document", "unpack it, or save it as plain text"),
    b"!<thin>\n": ("a thin archive", "make it again without `ar`'s T"),
}

Includer = Callable[[str, Span], Source]
"""Finds the file that an include directive at the span names. Raises `Mistake` if it cannot."""


def read_file(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as problem:
        raise BuildError(error("unreadable-file", f"cannot read {path}: {_reason(problem)}")) from None
    if len(data) > MAX_FILE_BYTES:
        raise BuildError(error("file-too-large", f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MiB"))
    return data


def decode_source(name: str, data: bytes) -> Source:
    """UTF-8, or what a byte-order mark says. Other bytes survive, so strings keep them."""
    if len(data) > MAX_SOURCE_BYTES:
        raise BuildError(error("file-too-large", f"{name} is over the limit of {MAX_SOURCE_BYTES >> 20} MiB"))
    for magic, (kind, help) in _NOT_SOURCES.items():
        if data.startswith(magic):
            raise BuildError(error("not-text", f"{name} is {kind}", help=help))
    try:
        source = Source(name, webencodings.decode(data, "utf-8", errors="surrogateescape")[0])
    except UnicodeDecodeError as problem:
        raise BuildError(error("not-text", f"{name} is damaged {problem.encoding} text")) from None
    nul = source.text.find("\0")
    if nul >= 0:
        help = "if this is UTF-16 without a byte-order mark, save it as UTF-8"
        raise BuildError(
            error("not-text", "this file holds a NUL byte", Span(source, nul, nul + 1), help=help)
        )
    return source


def read_source(path: str) -> Source:
    return decode_source(path, read_file(path))


def is_inside(path: str, folder: str) -> bool:
    """Whether `path`, with links followed, lies in `folder`."""
    path, folder = (os.path.normcase(os.path.realpath(each)) for each in (path, folder))
    return path == folder or path.startswith(os.path.join(folder, ""))


def includer(roots: list[str] | None = None) -> Includer:
    """Includes relative to the including file; with `roots`, only from under those folders."""

    def include(name: str, at: Span) -> Source:
        path = os.path.join(os.path.dirname(at.source.name), name.replace("\\", "/"))
        if "\0" in path or (roots is not None and not any(is_inside(path, root) for root in roots)):
            raise Mistake(error("include-refused", f"`{name}` is outside the program's folder", at))
        if not os.path.isfile(path):
            raise Mistake(error("include-missing", f"cannot find `{name}`", at, f"looked for {path}"))
        try:
            return read_source(os.path.normpath(path))
        except BuildError as failure:
            raise Mistake(failure.diagnostics[0].also(at, "included here")) from None

    return include


def write_file(path: str, data: bytes, *, executable: bool = False) -> None:
    """Replace `path` in one step, so that a failure leaves the old file whole. A private file stays so."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # /dev/stdout and the like
            with open(path, "wb") as device:
                device.write(data)
            return
        target = os.path.realpath(path)
        draft = os.path.join(os.path.dirname(target), f".{os.urandom(4).hex()}.part")
        is_new = not os.path.exists(target)
        mode = 0o666 if is_new else os.stat(target).st_mode & 0o777
        if executable:
            mode |= (mode & 0o444) >> 2  # whoever may read it may run it
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(data)
            if not is_new:
                os.chmod(draft, mode)  # whatever the umask
            os.replace(draft, target)
        finally:
            if os.path.exists(draft):
                os.unlink(draft)
    except (OSError, ValueError) as problem:
        raise BuildError(error("unwritable-file", f"cannot write {path}: {_reason(problem)}")) from None


def _reason(problem: Exception) -> str:
    return str(getattr(problem, "strerror", None) or problem).lower()
