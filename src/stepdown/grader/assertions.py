"""Read the keys that say what a test expects."""

from __future__ import annotations

import io
import re
from typing import Literal

from stepdown import machines
from stepdown.engine.system import Picture
from stepdown.grader.spec import Called, Match, Output, Test, Wanted
from stepdown.grader.supplies import CONTENT_FORMS, Supplies
from stepdown.grader.values import RESULT, Number, Place, Real, Value, ValueReader, as_word
from stepdown.machines.settings import parse_number
from stepdown.source.toml import Node

_STREAMS: tuple[Literal["stdout", "stderr", "screen-text"], ...] = ("stdout", "stderr", "screen-text")
_FILES: tuple[Literal["writes", "submitted"], ...] = ("writes", "submitted")
_SEARCHES: tuple[Literal["contains", "lacks", "pattern", "similar"], ...] = (
    "contains",
    "lacks",
    "pattern",
    "similar",
)
_MATCH_FORMS = (*CONTENT_FORMS, *_SEARCHES, "reference", "assembled-from")
_USUAL_SIMILARITY = 90


class Assertions:
    KEYS = (*_STREAMS, *_FILES, "status", "returns", "pixels", "picture", "calls")

    def __init__(self, values: ValueReader, supplies: Supplies, machine: str) -> None:
        self._values, self._supplies, self._machine = values, supplies, machine
        self._has_reference = False

    def added_to(
        self, test: Test, nodes: dict[str, Node], expect: dict[str, Node], *, has_reference: bool
    ) -> Test:
        """A whole-program test that asks for nothing must print what the reference solution prints."""
        self._has_reference = has_reference
        outputs = [Output(kind, "", self._matches(nodes[kind])) for kind in _STREAMS if kind in nodes]
        for kind in _FILES:
            files = nodes[kind].table() if kind in nodes else {}
            outputs += [Output(kind, name, self._matches(each)) for name, each in files.items()]
        if any(match.text is None for each in outputs if each.kind == "submitted" for match in each.matches):
            raise nodes["submitted"].mistake(
                "a file that is handed in cannot come from the reference solution"
            )
        if has_reference and not (test.is_routine or expect or any(key in nodes for key in self.KEYS)):
            outputs.append(Output("stdout", "", (Match("equals", None),)))
        wanted = [self._wanted(RESULT, nodes["returns"], test)] if test.call and "returns" in nodes else []
        wanted += self._state(expect, test)
        test = test._replace(outputs=tuple(outputs), expect=tuple(wanted))
        if node := nodes.get("status"):
            test = test._replace(status="reference" if self._asks(node) else node.integer(0, 255))
        if node := nodes.get("picture"):
            test = test._replace(picture="reference" if self._asks(node) else self._picture(node))
        if node := nodes.get("pixels"):
            test = test._replace(pixels=tuple(map(_pixel, node.table().values())))
        if node := nodes.get("calls"):
            if not node.items():
                raise node.mistake("`calls` is empty", "to forbid a call, write call-counts.NAME = 0")
            test = test._replace(calls=tuple(self._called(each, test) for each in node.items()))
        return test

    def _asks(self, node: Node) -> Node | None:
        """What follows `reference =`, if the value is to come from the reference solution."""
        if not (isinstance(node.value, dict) and "reference" in node.value):
            return None
        asking = node.table(["reference"])["reference"]
        if not self._has_reference:
            help = 'name it near the top, as in reference = "solution.s"'
            raise asking.mistake("this spec has no reference solution", help, at_key=True)
        return asking

    def _state(self, nodes: dict[str, Node], test: Test) -> list[Wanted]:
        return [
            self._wanted(each.parsed(self._values.place, key=True), each, test) for each in nodes.values()
        ]

    def _wanted(self, place: Place, node: Node, test: Test) -> Wanted:
        if not (asking := self._asks(node)):
            return Wanted(place, self._values.value_for(place, node))
        given: dict[str, Value] = {each.text: value for each, value in test.set} | dict(test.data)
        shape = self._values.shape(asking, given.get(place.text, Number(0)) if place.is_memory else Number(0))
        return Wanted(place, shape if place.is_memory else as_word(shape), is_open=True)

    def _called(self, node: Node, test: Test) -> Called:
        if isinstance(node.value, str):
            return Called(node.value)
        keys = node.table(["routine", "trap", "arguments", "expect"])
        if ("routine" in keys) == ("trap" in keys):
            raise node.mistake("a call needs either `routine` or `trap`")
        arguments = self._values.arguments(keys["arguments"]) if "arguments" in keys else ()
        if any(isinstance(each, Real) for each in arguments):
            help = 'name its register, as in expect."$f12" = 1.5'
            raise keys["arguments"].mistake("a float argument cannot be checked here", help)
        state = self._state(keys["expect"].table(), test) if "expect" in keys else []
        if any(each.is_open for each in state):
            raise keys["expect"].mistake("the state at a call cannot come from the reference solution")
        return Called(
            keys["routine"].text() if "routine" in keys else keys["trap"].integer(),
            arguments,
            tuple(state),
        )

    def _matches(self, node: Node) -> tuple[Match, ...]:
        return tuple(map(self._match, node.items() if isinstance(node.value, list) else [node]))

    def _match(self, node: Node) -> Match:
        if self._asks(node):
            return Match("equals", None)
        if not isinstance(node.value, dict):
            return Match("equals", self._supplies.content(node))
        keys = node.table([*_MATCH_FORMS, "percent", "machine"])
        forms = [key for key in keys if key in _MATCH_FORMS]
        if len(forms) != 1:
            help = f"give one of {', '.join(_MATCH_FORMS)}; put several in a list"
            raise node.mistake("this must say one thing about the output", help)
        inner = keys[forms[0]]
        if inner.name in CONTENT_FORMS:
            return Match("equals", self._supplies.form(inner))
        if inner.name == "assembled-from":
            file = self._supplies.file(inner)
            machine = keys["machine"].text(machines.names()) if "machine" in keys else self._machine
            return Match("assembled-from", file.data, source=file.name, machine=machine)
        if inner.name == "pattern":
            try:
                re.compile(inner.text())
            except (re.error, OverflowError) as problem:
                raise inner.mistake(f"this is not a regular expression: {problem}") from None
        percent = keys["percent"].integer(1, 100) if "percent" in keys else _USUAL_SIMILARITY
        kind = next(each for each in _SEARCHES if each == inner.name)
        return Match(kind, self._supplies.content(inner), percent / 100)

    def _picture(self, node: Node) -> Picture:
        from PIL import Image

        named = node.table(["file"], required=["file"])["file"]
        try:
            image = Image.open(io.BytesIO(self._supplies.file(named).data)).convert("RGB")
        except (OSError, Image.DecompressionBombError):
            raise named.mistake("this is not a picture that can be read", "save it as PNG") from None
        return Picture(image.width, image.height, image.tobytes())


def _pixel(node: Node) -> tuple[int, int, int]:
    point = re.fullmatch(r" *(\d{1,5}) *, *(\d{1,5}) *", node.name, re.ASCII)
    if not point:
        raise node.mistake('a pixel is named by column and row, as in "3,4"', at_key=True)
    return int(point[1]), int(point[2]), node.integer(0, 0xFFFFFF)


def counts(node: Node) -> tuple[tuple[str | int, int, int | None], ...]:
    """Each callee with its fewest and most calls. A key such as `"trap x21"` names a trap."""
    found = []
    for name, each in node.table().items():
        callee = each.parsed(_trap_number, key=True) if name.lower().startswith("trap ") else name
        if isinstance(each.value, dict):
            bounds = {key: bound.integer() for key, bound in each.table(["least", "most"]).items()}
            found.append((callee, bounds.get("least", 0), bounds.get("most")))
        else:
            found.append((callee, each.integer(), each.integer()))
    return tuple(found)


def _trap_number(key: str) -> int:
    return parse_number(key[len("trap ") :].strip())
