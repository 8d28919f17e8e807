"""Read one line of a simulator's trace: which registers and memory it shows, and their values.

Every student spells these differently, so the forms are many:

    $t0 = 5        R[8] <- 5       R8 (t0): 5     "t0": "0x5"    $t0 is modified to 0x5
    R1: 4 -> 5     R08: 5 0 0 0    Mem[0x10] = 5  *10 <= 5       WriteReg=8 WriteData=5

A line with no names at all takes them from the last heading.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from functools import cache, cached_property

from stepdown.explain.diff.case import Case, Token, digits_in, is_binary, number_in, tokens_in
from stepdown.isa.values import Register
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

PC = "PC"
MAX_BARE = 6  # numbers at the start of a line, one of which may be the PC
SHORTEST_GRID_ROW = 4
PORT_BITS = 5  # in a register's number

_NUMBER = r"-?(?:0?x|\#)?-?[0-9a-f]{1,32}\b"
_UNKNOWN = r"(?:0x)?[0-9a-f]{0,30}[xz]{2}[0-9a-fxz]{0,30}\b"  # as Verilog prints bits that nothing has set
_ARROW = r"(?: -> | => | → )"
_ASSIGNMENT = re.compile(
    rf"""(?ix) (?: (?: \*\ * | \bmem(?:ory)?\ +(?:at\ )? ) (?P<address>{_NUMBER})
                 | (?P<name> \$\ *\d+ | \breg(?:ister)?\ +\d+ | (?<![\w$])\$?[a-z]\w{{0,23}} | (?=\[) )
                   (?: \ * (?P<bracket>[(\[]) \ * (?P<index>\$?\w+) \ * [)\]] )? )
        ["']? [\ \t]* (?: <= | <- | := | ← | {_ARROW} | = | : | is\ (?:now|\w+\ to) | becomes ) [\ \t]*
        (?: {_NUMBER} \ * {_ARROW} \ * )? ["']? (?P<value>{_NUMBER} | {_UNKNOWN})"""
)
_REGISTER_FILE = re.compile(r"(?i)r|rf|gpr|grf|reg(?:ister)?s?|reg_?file")

# The register file's write port, as a test bench prints it
_PORT_NUMBER = re.compile(r"(?i)w(?:rite|b)?_?reg(?:ister)?|\w*wnum")
_PORT_DATA = re.compile(r"(?i)w(?:rite|b)?_?data|\w*rf_wdata")
_PORT_ENABLE = re.compile(r"(?i)reg_?write|\w*rf_wen?")

Place = Register | int | str  # a register, an address, or else `PC`


class Shown(NamedTuple):
    """A register's value, or that of memory at an address."""

    place: Register | int
    value: Token


class Line(NamedTuple):
    pc: Token | None
    shown: list[Shown]
    bare: list[Token]  # the numbers before anything else
    span: Span


def unknown_registers(case: Case) -> set[Register]:
    """Those that the file somewhere shows as `xxxxxxxx`."""
    reader = LineReader(case)
    if re.search("(?i)[xz]{2}", case.source.text):
        deque(reader, maxlen=0)
    return {each for each in reader.unknown if isinstance(each, Register)}


class LineReader:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.architecture = case.architecture
        self._heading: list[Place | None] = []
        self._named = cache(self._look_up)
        self.unknown: set[Place] = set()  # shown so far with unknown bits, which the lines leave out

    def __iter__(self) -> Iterator[Line]:
        for span in self.case.lines():
            pairs, end = self._assignments(span)
            tokens = tokens_in(Span(span.source, span.start, end))
            names = [each.text.upper() for each in tokens]
            if not pairs and PC in names and not any(map(str.isdigit, names)):
                self._heading = [*map(self._named, names)]
                continue
            pairs = [(place, self._in_hex(value)) for place, value in pairs or self._cells(tokens)]
            self.unknown.update(place for place, value in pairs if value.number() is None)
            pairs = [(place, value) for place, value in pairs if value.number() is not None]
            pc = next((value for place, value in pairs if place == PC), None)
            shown = [Shown(place, value) for place, value in pairs if not isinstance(place, str)]
            if shown and tokens and "@" in tokens[0].text:  # the time, and then the PC
                tokens = [tokens[0]._replace(text=tokens[0].text.partition("@")[2])]
            yield Line(pc, shown, [each for each in tokens[:MAX_BARE] if digits_in(each.text)], span)

    def _look_up(self, name: str) -> Place | None:
        if name.upper().removeprefix("$") == PC:
            return PC
        numbered = re.fullmatch(r"(?i)(?:\$|r|reg|register) *(\d{1,3})", name)
        names = [f"${int(numbered[1])}", f"R{int(numbered[1])}"] if numbered else [name]
        return next(
            (each for each in map(self.architecture.register, names) if each and not each.is_hidden), None
        )

    def _place(self, found: re.Match[str]) -> Place | None:
        name, index = found["name"], found["index"]
        if name is None:
            return number_in(found["address"])
        if index is None:
            return self._named(name)
        indexed = self._named(f"${index}" if index.isdigit() else index)
        if _REGISTER_FILE.fullmatch(name) or (indexed and indexed == self._named(name)):
            return indexed
        return number_in(index) if found["bracket"] == "[" else self._named(name)

    def _assignments(self, span: Span) -> tuple[list[tuple[Place, Token]], int]:
        """And where the first of them starts."""
        pairs, others, start = list[tuple[Place, Token]](), dict[str, Token](), span.end
        for found in _ASSIGNMENT.finditer(span.source.text, span.start, span.end):
            value = Token(found["value"], Span(span.source, *found.span("value")))
            if (place := self._place(found)) is None:
                others[found["name"] or ""] = value
            else:
                pairs.append((place, value))
                start = min(start, found.start())
        if len(pairs) == 1:
            pairs += self._rest_of_grid_row(*pairs[0], span.end)
        return pairs + (self._write_port(others) if others else []), start

    def _rest_of_grid_row(self, first: Place, value: Token, end: int) -> list[tuple[Place, Token]]:
        rest = Span(value.span.source, value.span.end, end)
        if not isinstance(first, Register) or not re.fullmatch(rf"(?i)(?:\s+{_NUMBER})+\s*", rest.text):
            return []
        values = tokens_in(rest)
        following = self.architecture.registers[first.slot + 1 :]
        return [*zip(following, values, strict=False)] if 1 + len(values) >= SHORTEST_GRID_ROW else []

    def _write_port(self, signals: dict[str, Token]) -> list[tuple[Place, Token]]:
        number, data, enable = (
            next((value for name, value in signals.items() if pattern.fullmatch(name)), None)
            for pattern in (_PORT_NUMBER, _PORT_DATA, _PORT_ENABLE)
        )
        radix = 16 if number and self._has_ports_in_hex else 10
        index = number and (
            int(number.text, 2) if is_binary(number.text, PORT_BITS) else number.number(radix)
        )
        register = self._named(f"${index}") if number else None
        return [(register, data)] if register and data and not (enable and enable.number() == 0) else []

    @cached_property
    def _has_ports_in_hex(self) -> bool:
        """`10` could be either, but `0a` anywhere settles it."""
        pattern = rf"(?i)\b(?:{_PORT_NUMBER.pattern.removeprefix('(?i)')}) *[=:] *[01]?[a-f]\b"
        return bool(re.search(pattern, self.case.source.text))

    def _cells(self, tokens: list[Token]) -> list[tuple[Place, Token]]:
        """Free text, such as the instruction, may fill one column, so the later ones count from the right."""
        heading = self._heading
        if len(tokens) < len(heading):
            return []
        free = next((index for index, each in enumerate(tokens) if each.number() is None), len(heading))
        cells = zip(heading, tokens[:free] + tokens[len(tokens) - len(heading) + free :], strict=False)
        return [(place, cell) for place, cell in cells if place and cell.number() is not None]

    def _in_hex(self, value: Token) -> Token:
        bits = self.architecture.word_bits
        return (
            value._replace(text=f"x{int(value.text, 2):0{bits // 4}X}")
            if is_binary(value.text, bits)
            else value
        )
