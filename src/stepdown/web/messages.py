"""What all requests and answers share. `frontend/src/protocol.ts` gives their shapes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

from stepdown.source.diagnostics import BuildError, error
from stepdown.source.text import Source, Span

T = TypeVar("T")
Answer = dict[str, object]


def refusal(message: str, help: str = "") -> BuildError:
    return BuildError(error("workbench", message, help=help))


class Fields:
    """A JSON object from the page, whose types are checked as it is read."""

    def __init__(self, fields: object) -> None:
        if not isinstance(fields, dict):
            raise refusal("the request is not an object")
        self.all: Mapping[str, object] = fields

    def optional(self, name: str, kind: type[T]) -> T | None:
        return None if self.all.get(name) is None else self.get(name, kind)

    def get(self, name: str, kind: type[T]) -> T:
        return _checked(name, self.all.get(name), kind)

    def flag(self, name: str) -> bool:
        return bool(self.optional(name, bool))

    def each(self, name: str, kind: type[T]) -> list[T]:
        return [_checked(name, each, kind) for each in self.get(name, list)]

    def part(self, name: str) -> Fields:
        return Fields(self.all.get(name) or {})

    def parts(self, name: str) -> list[Fields]:
        return [Fields(each) for each in self.get(name, list)]


def _checked(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise refusal(f"the request's `{name}` must be of type {kind.__name__}")
    return value


def line_key(source: Source, number: int) -> str:
    """How the page knows a line. Compiled assembly is starred, as a real file may have its name."""
    return f"{source.name}{'*' * bool(source.origins)}:{number}"


def lines_of(*spans: Span | None) -> list[str]:
    """The keys of the lines on which these were written."""
    return [line_key(each.written.source, each.written.line) for each in spans if each]
