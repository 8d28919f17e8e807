"""The values that a test puts into a machine or expects of it, and the places that hold them.

One rule gives arrays, strings, records and linked structures. Where memory is named, a list or a
string is laid out right there. Where only a word fits (a register, an argument, a list's element) it
is laid out elsewhere and the word points at it:

    array = [1, 2, 3]            three words at the label
    a0 = "text"                  the address of a string
    head = [[1, [2, 0]]]         a pointer to a linked list of two nodes
"""

from __future__ import annotations

import re
from typing import Literal

from stepdown.isa.architecture import Architecture
from stepdown.machines.settings import parse_number
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import encode_text
from stepdown.source.toml import Node
from stepdown.tuples import NamedTuple

MAX_SPACE = 16 << 20
MAX_NESTING = 200


class Number(NamedTuple):
    value: int
    bits: int = 0  # 0 for a word


class Real(NamedTuple):
    value: float
    bits: int = 0  # 0 for the machine's own float


class Address(NamedTuple):
    label: str
    offset: int = 0


class Text(NamedTuple):
    """One byte to an address unit."""

    data: bytes
    is_ended: bool = True  # by a zero


class Space(NamedTuple):
    """Left as it is, and never compared."""

    units: int


class Block(NamedTuple):
    items: tuple[Value, ...]


class Pointer(NamedTuple):
    target: Value


Value = Number | Real | Address | Text | Space | Block | Pointer


class Place(NamedTuple):
    """`name` is a register's, a view's or a label's. A plain address has only an `offset`."""

    text: str
    kind: Literal["register", "view", "pc", "result", "label", "address", "indirect"]
    name: str = ""
    offset: int = 0

    @property
    def is_memory(self) -> bool:
        return self.kind in ("label", "address", "indirect")

    @property
    def is_bare_label(self) -> bool:
        """What goes there must fit before the next label. `name+0` may run over."""
        return self.kind == "label" and self.text == self.name


RESULT = Place("the result", "result")

_WIDTHS = {"bytes": 8, "halves": 16, "words": 0, "floats": 0, "doubles": 64}
_FORMS = ("address", "char", "chars", "double", "pointer", "record", "space", *_WIDTHS)
_SHAPES: dict[str, Value] = {
    "text": Text(b""),
    "float": Real(0),
    "double": Real(0, 64),
    "address": Address(""),
}
_SUM = re.compile(r"\s*([^\s+-]+)\s*(?:([+-])\s*(\w+)\s*)?")


def as_word(value: Value) -> Value:
    return Pointer(value) if isinstance(value, Text | Space | Block) else value


class ValueReader:
    def __init__(self, architecture: Architecture) -> None:
        self.architecture = architecture

    def place(self, text: str) -> Place:
        """place = register | "pc" | address | label [("+" | "-") n] | "*" register [("+" | "-") n]"""
        name, offset = _sum(text.removeprefix("*"))
        if text.startswith("*"):
            return Place(text, "indirect", self._register(name), offset or 0)
        if name[0].isdigit() or (
            self.architecture.hex_form[0] == "x" and re.fullmatch(r"(?i)x[\da-f]+", name)
        ):
            highest = (1 << self.architecture.address_bits) - 1
            return Place(text, "address", "", parse_number(name, 0, highest) + (offset or 0))
        if offset is None:
            if name.lower() in ("pc", "$pc"):
                return Place(text, "pc")
            if view := next((each for each in self.architecture.views if each.name == name.upper()), None):
                return Place(text, "view", view.name)
            if name[0] == "$" or self.architecture.register(name):
                return Place(text, "register", self._register(name))
        return Place(text, "label", name, offset or 0)

    def _register(self, name: str) -> str:
        register = self.architecture.register(name)
        if register is None or register.is_hidden:
            hint = did_you_mean(name, (each.name for each in self.architecture.registers))
            raise ValueError(f"there is no register `{name}`" + (hint and f"; {hint}"))
        return register.name

    def value_for(self, place: Place, node: Node) -> Value:
        if isinstance(node.value, str) and place.kind == "pc":
            return self._address(node)
        if isinstance(node.value, str) and place.kind == "view":
            names = next(each.names for each in self.architecture.views if each.name == place.name)
            return Number(
                names.index(node.value.upper() if node.value.upper() in names else node.text(names))
            )
        return self.value(node) if place.is_memory else as_word(self.value(node))

    def arguments(self, node: Node) -> tuple[Value, ...]:
        return tuple(as_word(self.value(each)) for each in node.items())

    def shape(self, node: Node, usual: Value) -> Value:
        """What follows `reference =`: true, a number of words, or a kind."""
        if node.value is True:
            return usual
        if isinstance(node.value, str):
            return _SHAPES[node.text(_SHAPES)]
        return Block((Number(0),) * node.integer(1, 1 << 20))

    def value(self, node: Node) -> Value:
        if len(node.path) > MAX_NESTING:
            raise node.mistake(f"values may nest {MAX_NESTING} deep", "name the parts under `data`")
        if isinstance(node.value, str):
            return Text(encode_text(node.value))
        if isinstance(node.value, list):
            return Block(tuple(as_word(self.value(each)) for each in node.items()))
        if isinstance(node.value, float):
            return Real(node.value)
        if not isinstance(node.value, dict):
            return self._number(node, 0)
        forms = node.table(_FORMS)
        if len(node.value) != 1:
            raise node.mistake("a value has one form, as in { bytes = [1, 2] }")
        return next((self._form(form, inner) for form, inner in forms.items()), Number(0))

    def _form(self, form: str, node: Node) -> Value:
        match form:
            case "address":
                return self._address(node)
            case "char":
                if len(data := encode_text(node.text())) != 1:
                    raise node.mistake("`char` is one character of one byte")
                return Number(data[0], 8)
            case "chars":
                return Text(encode_text(node.text()), is_ended=False)
            case "double":
                return Real(real(node), 64)
            case "pointer":
                return Pointer(self.value(node))
            case "record":
                return Block(tuple(map(self.value, node.items())))
            case "space":
                return Space(node.integer(1, MAX_SPACE))
            case "floats" | "doubles":
                return Block(tuple(Real(real(each), _WIDTHS[form]) for each in node.items()))
        return Block(tuple(self._number(each, _WIDTHS[form]) for each in node.items()))

    def _number(self, node: Node, bits: int) -> Number:
        width = bits or self.architecture.word_bits
        return Number(node.integer(-(1 << width - 1), (1 << width) - 1), bits)

    def _address(self, node: Node) -> Address:
        node.text()
        name, offset = node.parsed(_sum)
        return Address(name, offset or 0)


def real(node: Node) -> float:
    return node.value if isinstance(node.value, float) else node.integer(-(1 << 62))


def _sum(text: str) -> tuple[str, int | None]:
    match = _SUM.fullmatch(text)
    if not match:
        raise ValueError(f"`{text}` is not a name, or a name plus or minus a number")
    name, sign, number = match.groups()
    return name, parse_number(number, 0, 1 << 32) * (-1 if sign == "-" else 1) if sign else None
