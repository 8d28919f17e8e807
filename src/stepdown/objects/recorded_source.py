"""Source files as an object file remembers them: by name, digest and shape, but not by text.

An instructor can hand out an object without handing out its source. And a file that has been edited
since is never shown as if it were the one that was built.
"""

from __future__ import annotations

import os
from functools import cached_property
from hashlib import sha256
from itertools import accumulate

from stepdown.objects.records import SourceRecord
from stepdown.source.diagnostics import BuildError
from stepdown.source.files import read_source
from stepdown.source.text import Source

MAX_TEXT_LENGTH = 256 << 20


def digest_of(text: str) -> str:
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


class RecordedSource(Source):
    """Its text is read when first needed. If the file is gone or changed, every line is blank."""

    def __init__(self, record: SourceRecord, folder: str) -> None:
        lengths = record.line_lengths
        if not lengths or min(lengths) < 0 or sum(lengths) > MAX_TEXT_LENGTH:
            raise ValueError("impossible line lengths")
        self.name, self.origins = record.name, ()
        self.record = record
        self.path = os.path.join(folder, record.path) if record.path else ""

    @cached_property
    def text(self) -> str:  # type: ignore[override]
        lengths = self.record.line_lengths
        if self.record.text is not None and list(map(len, self.record.text.split("\n"))) == lengths:
            return self.record.text
        for path in (self.path, self.name) if self.path else ():
            try:
                source = read_source(path) if os.path.isfile(path) else None
            except BuildError:
                continue
            if (
                source
                and digest_of(source.text) == self.record.digest
                and list(map(len, source.lines)) == lengths
            ):
                return source.text
        return "\n".join(" " * length for length in lengths)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(length + 1 for length in self.record.line_lengths[:-1])]


def record_of(source: Source, origins: list[int], folder: str, with_text: bool) -> SourceRecord:
    """Text in angle brackets, such as `<start>`, is stepdown's own, and is kept."""
    if isinstance(source, RecordedSource):
        return source.record._replace(path=_path_from(folder, source.path), origins=origins)
    is_kept = with_text or (source.name.startswith("<") and source.name.endswith(">") and not origins)
    path = "" if origins else _path_from(folder, source.name)
    lengths = list(map(len, source.lines))
    return SourceRecord(
        source.name, path, digest_of(source.text), lengths, origins, source.text if is_kept else None
    )


def _path_from(folder: str, path: str) -> str:
    try:
        return os.path.relpath(path, folder or os.curdir).replace(os.sep, "/")
    except ValueError:  # no path at all, or one on another drive
        return path
