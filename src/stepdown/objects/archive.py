"""Static libraries, in the `ar` format that GNU tools use, for the objects of any machine.

After the magic, each member has a 60-byte text header and is padded to an even length. The member
named `/` is an index from symbols to members' offsets, and `//` holds names too long for a header.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from itertools import accumulate

from stepdown.objects import ARCHIVE_MAGIC
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.text import encode_text
from stepdown.tuples import NamedTuple

MAGIC = ARCHIVE_MAGIC

MAX_SYMBOLS = 2_000_000  # in the index

_HEADER_BYTES = 60
_SHORT_NAME_BYTES = 15
_LONG_NAME_BYTES = 4096
_BSD_INDEX = "__.SYMDEF"


class Member(NamedTuple):
    name: str
    data: bytes


class Archive(NamedTuple):
    """`symbols` gives the number of the member that defines a symbol, if the archive has an index."""

    members: list[Member]
    symbols: dict[str, int] | None


def read_archive(name: str, data: bytes) -> Archive:
    members: list[Member] = []
    numbers: dict[int, int] = {}
    special: dict[bytes, bytes] = {}
    offset, names_left = len(MAGIC), len(data) + (1 << 20)
    try:
        while offset < len(data):
            header, start = data[offset : offset + _HEADER_BYTES], offset + _HEADER_BYTES
            if header[58:] != b"`\n" or not header[48:58].strip().isdigit():
                raise ValueError("a member's header is cut short or garbled")
            label, size = header[:16].rstrip(), int(header[48:58])
            if start + size > len(data):
                raise ValueError("it ends in the middle of a member")
            contents = data[start : start + size]
            if label in (b"/", b"//", b"/SYM64/"):
                special[label] = contents
            else:
                member = _named(label, contents, special.get(b"//", b""))
                if (names_left := names_left - len(member.name)) < 0:
                    raise ValueError("its members' names overlap")
                if not member.name.startswith(_BSD_INDEX):
                    numbers[offset] = len(members)
                    members.append(member)
            offset = start + size + size % 2
        return Archive(members, _read_index(name, special[b"/"], numbers) if b"/" in special else None)
    except ValueError as problem:
        raise BuildError(error("damaged-file", f"{name} is damaged: {problem}")) from None


def _named(label: bytes, contents: bytes, long_names: bytes) -> Member:
    if label.startswith(b"#1/") and label[3:].isdigit():  # BSD and macOS put a long name before the data
        label, contents = contents[: int(label[3:])].rstrip(b"\0"), contents[int(label[3:]) :]
    elif label.startswith(b"/") and label[1:].isdigit():
        start = int(label[1:])
        label = long_names[start : start + _LONG_NAME_BYTES].partition(b"\n")[0]
    return Member(label.removesuffix(b"/").decode("utf-8", "surrogateescape"), contents)


def _read_index(archive: str, index: bytes, numbers: Mapping[int, int]) -> dict[str, int]:
    count = int.from_bytes(index[:4], "big")
    if MAX_SYMBOLS < count <= len(index) // 4:
        message = f"{archive} is over the limit of {MAX_SYMBOLS:,} symbols"
        raise BuildError(error("file-too-large", message))
    names = index[4 + 4 * count :].decode("utf-8", "replace").split("\0", count)
    offsets = struct.unpack_from(f">{count}I", index, 4) if len(index) >= 4 + 4 * count else None
    if offsets is None or len(names) < count or not numbers.keys() >= set(offsets):
        raise ValueError("its index names members that are not there")
    return {name: numbers[offset] for name, offset in reversed(list(zip(names, offsets, strict=False)))}


def write_archive(members: Sequence[Member], symbols: Mapping[str, int] | None = None) -> bytes:
    """Dates and owners are zero, so that the same members always make the same file."""
    long_names, entries = b"", []
    for name, data in members:
        label = encode_text(name) + b"/"
        if len(label) > _SHORT_NAME_BYTES + 1:
            label, long_names = b"/%d" % len(long_names), long_names + label + b"\n"
        entries.append(_entry(label, data))
    head = _entry(b"//", long_names) if long_names else b""
    if symbols is not None:
        names = b"".join(encode_text(name) + b"\0" for name in symbols)
        names += bytes(len(names) % 2)
        first = len(MAGIC) + _HEADER_BYTES + 4 + 4 * len(symbols) + len(names) + len(head)
        offsets = list(accumulate(map(len, entries), initial=first))
        table = struct.pack(
            f">{len(symbols) + 1}I", len(symbols), *(offsets[each] for each in symbols.values())
        )
        head = _entry(b"/", table + names) + head
    return b"".join((MAGIC, head, *entries))


def _entry(label: bytes, data: bytes) -> bytes:
    header = b"%-16s%-12d%-6d%-6d%-8d%-10d`\n" % (label, 0, 0, 0, 644, len(data))
    return header + data + b"\n" * (len(data) % 2)
