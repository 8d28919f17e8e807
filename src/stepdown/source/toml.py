"""TOML files whose mistakes are reported at their place, like a program's.

`tomllib` gives values but not where they stood. Once it has accepted the text, a second, much
simpler pass finds each key and value. A `Node` is a value with that place; its methods give the
value as the wanted type or raise a `Mistake`, and `checking` notes the mistake and goes on:

    root = read_toml(source, version=1)
    for name, node in root.table(["machine", "strict"]).items():
        with node.checking():
            chosen[name] = node.flag() if name == "strict" else node.text(machines)
    root.report.raise_if_failed()
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TypeVar

from stepdown.source.diagnostics import BuildError, Mistake, Report, error
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import Source, Span

T = TypeVar("T")
Path = tuple[str | int, ...]

MAX_TOML_BYTES = 4 << 20

_TOKEN = re.compile(
    r"""
      \#.*
    | "{3} (?: \\[\s\S] | [^\\] )*? "{3,5}
    | '{3} [\s\S]*? '{3,5}
    | " (?> \\. | [^"\\] )*+ "
    | ' [^']* '
    | [^\s\[\]{}=,.\#]+
    | [\S\n]
    """,
    re.VERBOSE,
)
_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number with a point",
    str: "text in quotes",
    list: "a list",
    dict: "a table",
}
# What a line that TOML refuses may look like, and what to do about it.
_SLIPS = {
    r"[“”‘’]": 'use straight quotes, ", not curly ones',
    r"=\s*(True|False|TRUE|FALSE|yes|no|on|off)\s*(#|$)": "write true or false, in small letters",
    r'=\s*"[^"]*\\[^"\\nt]': "use / in a path, or put it in single quotes",
    r"=\s*(?!true|false)[^\W\d]": 'text needs quotes, as in name = "value"',
    r"^\s*[\w-]+\s*:": "write name = value, not name: value",
}


class Node:
    def __init__(self, value: object, path: Path, places: _Places, report: Report) -> None:
        self.value = value
        self.path = path
        self.report = report
        self._places = places

    @property
    def span(self) -> Span:
        return self._places.of(self.path)[1]

    @property
    def key_span(self) -> Span:
        return self._places.of(self.path)[0]

    @property
    def name(self) -> str:
        return next((part for part in reversed(self.path) if isinstance(part, str)), "this file")

    def mistake(self, message: str, help: str = "", *, at_key: bool = False) -> Mistake:
        return Mistake(error("bad-setting", message, self.key_span if at_key else self.span, help=help))

    @contextmanager
    def checking(self) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            self.report.add(mistake.diagnostic)

    def table(self, keys: Collection[str] | None = None, required: Collection[str] = ()) -> dict[str, Node]:
        """Keys other than `keys` are reported and left out."""
        found = {key: self._child(key, value) for key, value in self._as(dict).items()}
        for key in [key for key in found if keys is not None and key not in keys]:
            help = _suggest(key, keys or ())
            self.report.add(
                error("unknown-key", f"`{key}` is not a key here", found.pop(key).key_span, help=help)
            )
        if missing := [key for key in required if key not in found]:
            raise self.mistake(f"`{self.name}` needs the key `{missing[0]}`", at_key=True)
        return found

    def items(self) -> list[Node]:
        return [self._child(index, value) for index, value in enumerate(self._as(list))]

    def flag(self) -> bool:
        return self._as(bool)

    def integer(self, lowest: int = 0, highest: int = 1 << 62) -> int:
        number = self._as(int)
        if not lowest <= number <= highest:
            raise self.mistake(f"`{self.name}` must be between {lowest:,} and {highest:,}")
        return number

    def text(self, choices: Collection[str] | None = None) -> str:
        text = self._as(str)
        if choices is not None and text not in choices:
            raise self.mistake(f"`{text}` is not a choice for `{self.name}`", _suggest(text, choices))
        return text

    def parsed(self, parse: Callable[[str], T], *, key: bool = False) -> T:
        """The value, or the key, read by a function that explains itself in a `ValueError`."""
        try:
            return parse(self.name if key else str(self.value))
        except ValueError as problem:
            raise self.mistake(str(problem), at_key=key) from None

    def _child(self, key: str | int, value: object) -> Node:
        return Node(value, (*self.path, key), self._places, self.report)

    def _as(self, kind: type[T]) -> T:
        if not isinstance(self.value, kind) or (isinstance(self.value, bool) and kind is int):
            found = _KINDS.get(type(self.value), "a date or time")
            raise self.mistake(f"`{self.name}` must be {_KINDS[kind]}, but this is {found}")
        return self.value


def read_toml(source: Source, version: int) -> Node:
    """The file's top table. It must say `version = N`, for a format no newer than `version`."""
    if len(source.text) > MAX_TOML_BYTES:
        raise BuildError(
            error("file-too-large", f"{source.name} is over the limit of {MAX_TOML_BYTES >> 20} MiB")
        )
    try:
        values = tomllib.loads(source.text)
    except (ValueError, RecursionError) as problem:
        raise _syntax_error(source, problem) from None
    root = Node(values, (), _Places(source), Report())
    with root.checking():
        if "version" not in values:
            raise root.mistake(
                "this file does not say which format it is in", f"begin it with `version = {version}`"
            )
        if (node := root.table()["version"]).integer(1) > version:
            raise node.mistake(f"this stepdown reads formats up to version {version}", "upgrade stepdown")
    root.report.raise_if_failed()
    return root


def _suggest(word: str, choices: Collection[str]) -> str:
    return did_you_mean(word, choices) or f"the choices are: {', '.join(choices) or 'none'}"


def _syntax_error(source: Source, problem: Exception) -> BuildError:
    said, _, where = str(problem).partition(" (at ")
    said = "it nests too deeply" if isinstance(problem, RecursionError) else said[:1].lower() + said[1:]
    start = len(source.text.rstrip()) if where else 0
    if place := re.match(r"line (\d+), column (\d+)", where):
        start = source.line_starts[int(place[1]) - 1] + int(place[2]) - 1
    span = Span(source, start, start)
    line = source.lines[span.line - 1][:1000]
    help = next((help for look, help in _SLIPS.items() if re.search(look, line)), "")
    return BuildError(error("bad-toml", f"this is not valid TOML: {said}", span, help=help))


class _Places:
    """Where each key and value of a valid TOML text is. Nothing is done until someone asks."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._found: dict[Path, tuple[Span, Span]] = {}
        self._tables: dict[Path, int] = {}  # the last index in each array of tables

    def of(self, path: Path) -> tuple[Span, Span]:
        start = Span(self._source, 0, 0)
        return self._all.get(path, (start, start))

    @cached_property
    def _all(self) -> dict[Path, tuple[Span, Span]]:
        matches = _TOKEN.finditer(f"{self._source.text}\n")
        self._tokens = [Span(self._source, *each.span()) for each in matches if each[0][0] != "#"][::-1]
        table: Path = ()
        while self._skip_newlines():
            if self._take("["):
                is_array = self._take("[")
                table, key = self._key((), is_array)
                self._found[table] = key, key
                while self._take("]"):
                    pass
            else:
                self._pair(table)
        return self._found

    def _key(self, path: Path, appends: bool = False) -> tuple[Path, Span]:
        """key = part { "." part }"""
        while True:
            span = self._tokens.pop()
            path = (*path, next(iter(tomllib.loads(f"{span.text} = 0"))))
            self._found.setdefault(path, (span, span))
            is_last = not self._take(".")
            if is_last and appends:
                self._tables[path] = self._tables.get(path, -1) + 1
            if path in self._tables:
                path = (*path, self._tables[path])
            if is_last:
                return path, span

    def _pair(self, table: Path) -> None:
        """pair = key "=" value"""
        path, key = self._key(table)
        self._take("=")
        self._found[path] = key, self._value(path)

    def _value(self, path: Path) -> Span:
        """value = "[" { value } "]" | "{" { pair } "}" | scalar"""
        first = last = self._tokens.pop()
        closer, index = {"[": "]", "{": "}"}.get(first.text), 0
        while closer and self._skip_newlines() and (last := self._tokens[-1]) and not self._take(closer):
            if closer == "}":
                self._pair(path)
            else:
                item = self._value((*path, index))
                self._found[(*path, index)] = item, item
                index += 1
            self._skip_newlines()
            self._take(",")
        while not closer and self._tokens[-1].text not in ("", "\n", ",", "]", "}"):
            last = self._tokens.pop()  # the rest of a float or a date
        return first.through(last)

    def _take(self, text: str) -> bool:
        return self._tokens[-1].text == text and bool(self._tokens.pop())

    def _skip_newlines(self) -> bool:
        while self._tokens and not self._tokens[-1].text.strip():
            self._tokens.pop()
        return bool(self._tokens)
