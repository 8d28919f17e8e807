"""Ways to damage a file so that it still gets past its reader's first check.

Most changes put one thing in place of another of its kind: a number for a number, a line for a line.
Compressed or sealed files are opened, damaged inside and closed again, or only zlib would be tested.
JSON and TOML mostly have their values changed, for the same reason.
"""

import io
import json
import math
import re
import tomllib
import zipfile
import zlib
from random import Random

NUMBERS = [0, 1, -1, 2, 3, 7, 31, 32, 255, 256, 4095, 32768, 65535, 65536, 1 << 20, 1 << 31, 1 << 32, 1 << 64]
ODD_TEXT = [
    "1e999",
    "nan",
    "inf",
    "1.5",
    "9" * 5000,
    "0x",
    "08",
    "²",
    "٣",
    "한",
    "ß",
    "\u2028",
    "\\",
    '"',
    "{",
]
WORDS = [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\x80", b"\1\0\0\0", b"\0\0\1\0"]
ODD_JSON: list[object] = [None, True, 1.5, [], {}, "", "\0", "\ud800", "..", "x" * 5000, *ODD_TEXT]

_TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)
_PACKED = re.compile(rb"stepdown (?:object|annotations) 1 \w+\n")


class Damage:
    """`samples` are texts from which words and lines are borrowed."""

    def __init__(self, rng: Random, samples: list[bytes]) -> None:
        texts = [each for each in samples if each and b"\0" not in each] or [b"x 0\n"]
        self.rng = rng
        self.lines = sorted({line for text in texts for line in text.splitlines(keepends=True)})
        self.tokens = sorted({token for text in texts for token in _TOKEN.findall(text)})
        self.alike: dict[int, list[bytes]] = {}
        for token in self.tokens:
            self.alike.setdefault(_kind(token), []).append(token)

    def __call__(self, data: bytes) -> bytes:
        rng = self.rng
        if (packed := _PACKED.search(data)) and rng.random() < 0.8:
            record = self._several_in(json.loads(zlib.decompress(data[packed.end() :])))
            return data[: packed.end()] + zlib.compress(json.dumps(record).encode(), 1)
        if data.startswith(b"PK") and rng.random() < 0.6:
            return self._zip(data)
        if data.startswith(b"[["):
            return json.dumps(self._several_in(json.loads(data))).encode()
        if data.startswith(b"version = ") and rng.random() < 0.7:
            return _toml_file(self._several_in(tomllib.loads(data.decode())))
        for _ in range(self._count()):
            data = self._binary(data) if b"\0" in data else self._text(data)
        return data[: rng.randrange(len(data) + 1)] if rng.random() < 0.03 else data

    def _count(self) -> int:
        return self.rng.choice([1, 1, 1, 2, 2, 3, 6])

    def _text(self, data: bytes) -> bytes:
        rng = self.rng
        by_line = rng.random() < 0.3
        pieces = (data.splitlines(keepends=True) if by_line else _TOKEN.findall(data)) or [b""]
        at = max(rng.choices(range(len(pieces)), k=2), key=lambda each: pieces[each].isalnum())
        old, other = pieces[at], rng.choice(self.lines if by_line else self.tokens)
        times = rng.choice([2] * 8 + [3, 120 if by_line else 2000])
        choices = [b"", other, old + other, old + rng.choice(pieces), old * times]
        if not by_line:
            own = [each for each in pieces if _kind(each) == _kind(old)]
            number = rng.choice(NUMBERS) + rng.choice([0, 0, -1, 1])
            spelt = rng.choice(["{}", "{}", "{:#x}", f"{{:0{len(old)}X}}"]).format(number).encode()
            choices += [rng.choice(own), rng.choice(self.alike.get(_kind(old), own))] * 2
            choices += [rng.choice(ODD_TEXT).encode(), rng.randbytes(1), self._one_character(old)]
            choices += [spelt] * (10 if old[:1].isdigit() else 1)
        pieces[at] = rng.choice(choices)
        return b"".join(pieces)

    def _one_character(self, token: bytes) -> bytes:
        at = self.rng.randrange(len(token) + 1)
        return token[:at] + self.rng.choice("0123456789ABCDEF").encode() + token[at + 1 :]

    def _binary(self, data: bytes) -> bytes:
        rng = self.rng
        size = rng.choice([1, 2, 4, 4])
        at = rng.randrange(len(data)) // size * size
        old, elsewhere = data[at : at + size], rng.randrange(len(data)) // size * size
        nudged = bytes([(old[0] + rng.choice([-1, 1, 4])) % 256]) + old[1:]
        alike = [rng.choice(WORDS)[:size], rng.randbytes(size), data[elsewhere : elsewhere + size], nudged]
        return data[:at] + rng.choice([*alike * 4, b"", old * 2]) + data[at + size :]

    def _several_in(self, value: object) -> object:
        for _ in range(self._count()):
            value = self._json(value, [])
        return value

    def _json(self, value: object, siblings: list[object]) -> object:
        rng = self.rng
        if isinstance(value, list | dict) and value and rng.random() < 0.97:
            keys = list(value) if isinstance(value, dict) else list(range(len(value)))
            inside = [value[each] for each in keys]
            (key,) = rng.choices(keys, [len(repr(each)) ** 0.6 for each in inside])
            if isinstance(value, dict) and rng.random() < 0.05:
                value[str(self._json(key, []))] = value.pop(key)
            else:
                value[key] = self._json(value[key], inside)
            return value
        if rng.random() < 0.1:
            return json.loads(json.dumps(rng.choice([*ODD_JSON, *siblings])))
        if isinstance(value, bool):
            return not value
        if isinstance(value, int):
            return rng.choice([value + 1, value - 1, -value, rng.choice(NUMBERS), rng.randrange(20)])
        if isinstance(value, str):
            return self._text(value.encode(errors="replace")).decode(errors="surrogateescape")
        if isinstance(value, list):
            return rng.choice([value[1:], value[:-1], value[::-1], value + value, []])
        if isinstance(value, float):
            return rng.choice([0.0, -value, 1e-320, 1e39, 1e308, math.inf, math.nan])
        return rng.choice([0, 1, "", {}, *value.values()] if isinstance(value, dict) else [0, ""])

    def _zip(self, data: bytes) -> bytes:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        name = self.rng.choice(list(members))
        if self.rng.random() < 0.5:
            members[name] = self(members[name])
        else:
            renamed = self._text(name.encode()).decode(errors="replace")[:60_000].partition("\0")[0]
            members[renamed or name] = members.pop(name)
        return zipped(members)


def zipped(members: dict[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def _toml_file(table: object) -> bytes:
    return "\n".join(_toml_pairs(table) if isinstance(table, dict) else []).encode(errors="replace")


def _toml_pairs(table: dict[str, object]) -> list[str]:
    return [f"{_toml(key)} = {_toml(value)}" for key, value in table.items()]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(_toml_pairs(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    if isinstance(value, float):
        return repr(value)
    return "2000-01-01" if value is None else json.dumps(value, ensure_ascii=False)


def _kind(token: bytes) -> int:
    tests = (token[:1].isdigit(), token.isupper(), token[:1].isalpha(), token.isspace(), True)
    return tests.index(True)
