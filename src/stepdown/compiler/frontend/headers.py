"""The standard headers, which ship with the C library. Each is named `<stdio.h>` wherever it is installed."""

from __future__ import annotations

import os
import re
from functools import cache

from stepdown.compiler.frontend.tokens import Token, tokenize
from stepdown.source.files import read_source
from stepdown.source.text import Source

_FOLDER = os.path.normpath(os.path.join(os.path.dirname(__file__), "..", "..", "libc", "include"))
_DECLARED = re.compile(r"^#define (\w+)|^(?:typedef|extern|\}) .*?(\w+);|^\w[\w *]*?(\w+)\(", re.MULTILINE)

# Our headers declare these, but C99 leaves the names to the program, and textbooks define their own.
BEYOND_C99 = {
    *("getline", "fileno", "random", "srandom", "nanosleep", "clock_gettime", "gmtime_r", "localtime_r"),
    *("strcasecmp", "strdup", "strncasecmp", "strndup", "strnlen", "strsep", "strtok_r"),
    *("bzero", "isascii", "stpcpy"),
}
_POSIX_HEADERS = ("sys/types.h", "unistd.h")


class StandardHeader(Source):
    """Diagnostics point at the user's use of what such a file defines, never into it."""


@cache
def header_names() -> list[str]:
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(_FOLDER) for name in names)
    return sorted(os.path.relpath(path, _FOLDER).replace(os.sep, "/") for path in paths)


@cache
def header_lines(name: str) -> list[list[Token]]:
    return tokenize(_header(name))


def header_declaring(name: str) -> str | None:
    return _declaring_headers().get(name)


def advice_to_include(name: str) -> str:
    """Help text for an unknown name that a standard header declares, or nothing."""
    header = header_declaring(name)
    return f"add `#include <{header}>` at the top of the file" if header else ""


def without_unused_prototypes(tokens: list[Token], *wanted: str) -> tuple[list[Token], list[str]]:
    """Drop the library functions that the program never names, and say which they were.

    They are most of a small program's tokens, and so would be most of its compile time.
    """
    used = {token.text for token in tokens if not isinstance(token.span.source, StandardHeader)}
    used.update(wanted)
    kept: list[Token] = []
    dropped: list[str] = []
    start, name = 0, None
    for token in tokens:
        kept.append(token)
        if not isinstance(token.span.source, StandardHeader):
            start, name = len(kept), None
        elif token.text == "(" and name is None:
            name = kept[-2].text if len(kept) > start + 2 and kept[start].text != "typedef" else ""
        elif token.text == ";":
            if name and name not in used and name.isidentifier():
                dropped.append(name)
                del kept[start:]
            start, name = len(kept), None
    return kept, dropped


@cache
def _header(name: str) -> Source:
    return StandardHeader(f"<{name}>", read_source(os.path.join(_FOLDER, name)).text)


@cache
def _declaring_headers() -> dict[str, str]:
    names = sorted(header_names(), key=lambda name: name not in _POSIX_HEADERS)  # C's own come last, and win
    return {"".join(groups): name for name in names for groups in _DECLARED.findall(_header(name).text)}
