"""Make real instructions of what the rules wrote, and leave out loads of what was just stored."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from stepdown.compiler.backend.code import Line, parse_line
from stepdown.compiler.backend.reach import Reach
from stepdown.machines.sic.codegen.frame import MAX_DISPLACEMENT
from stepdown.machines.sic.codegen.rules import number_operand

SHORT = {
    **dict.fromkeys(("FIX", "FLOAT"), 1),
    **dict.fromkeys(("ADDR", "SUBR", "COMPR", "RMO", "CLEAR", "SHIFTL", "SHIFTR", "SVC"), 2),
}
JUMPS = ("J", "JEQ", "JLT", "JGT", "JSUB")

_IN_FRAME = re.compile(r"([#@]?)\(B\)\+(-?\d+)(,X)?")
_NUMBER = re.compile(r"#?(\d+)(?:,X)?")
_LABEL = re.compile(r"(?!\d)[\w$]+")


def repair(body: list[Line], level: int) -> list[Line]:
    lines = []
    for line in _without_reloads(body, level):
        if line.operation in SHORT or not line.operands:
            lines.append(line)
        else:
            texts = _instructions(line.operation, line.operands)
            named = max(index for index, text in enumerate(texts) if "(B)" in text or not index)
            lines += [
                parse_line(text, line.comment * (index == named), line.span)
                for index, text in enumerate(texts)
            ]
    return list(_without_halts(lines))


def _without_reloads(lines: Iterable[Line], level: int) -> Iterator[Line]:
    """At -O0 each line of C starts afresh, so that a debugger can change a variable between them."""
    previous = Line()
    for line in lines:
        found = _IN_FRAME.fullmatch(line.operands) if line.operands == previous.operands else None
        if found and not found[1] and not found[3]:
            if (previous.operation, line.operation) in (("STA", "LDA"), ("STF", "LDF")):
                continue
            if previous.operation == "STA" and line.operation in ("LDS", "LDX"):
                line = line._replace(operation="RMO", operands=f"A,{line.operation[2]}")
        if line.operation or line.label or not level:
            previous = line
        yield line


def _instructions(operation: str, operand: str) -> list[str]:
    place, _, index = operand.partition(",X=")
    if index:
        return _instructions("LDX", index) + _instructions(operation, f"{place},X")
    if found := _IN_FRAME.fullmatch(operand):
        if not 0 <= int(found[2]) <= MAX_DISPLACEMENT:
            return _far_in_frame(operation, found[1] or found[3], number_operand(int(found[2])))
    elif found := _NUMBER.fullmatch(operand):
        operation = "+" * (int(found[1]) > MAX_DISPLACEMENT) + operation
    elif operand[0] != "=" and not (operation in JUMPS and _LABEL.fullmatch(operand)):
        operation = f"+{operation}"  # a global may be anywhere
    return [f"{operation} {operand}"]


def _far_in_frame(operation: str, mode: str | None, distance: str) -> list[str]:
    """Format 4 cannot count from B, so X makes up the distance, or T does if X is in use."""
    if mode == "#":
        return [*_instructions(operation, distance), "ADDR B,A"]
    if mode == ",X":
        return [*_instructions("LDT", distance), "ADDR T,X", f"{operation} (B)+0,X"]
    last = ["LDX (B)+0,X", f"{operation} 0,X"] if mode == "@" else [f"{operation} (B)+0,X"]
    return _instructions("LDX", distance) + last


def _without_halts(lines: Iterable[Line]) -> Iterator[Line]:
    """A jump to itself halts the machine, but `for (;;);` must not."""
    labels: set[str] = set()
    for line in lines:
        if line.operation == "J" and line.operands in labels:
            yield Line("CLEAR", "A", span=line.span)
        labels = set() if line.operation else labels | {line.label}
        yield line


class SicReach(Reach):
    literal_reach = 2040
    reaches = dict.fromkeys(JUMPS, 2040)
    barriers = ("J", "+J", "RSUB")
    names_literals = False

    def size(self, line: Line) -> int:
        return SHORT.get(line.operation, 4 if line.operation[0] == "+" else 3)

    def literal_size(self, text: str) -> int:
        return 6 if text.startswith("F'") else 3

    def destination(self, line: Line) -> str | None:
        return line.operands if line.operation in JUMPS and _LABEL.fullmatch(line.operands) else None

    def lengthen(self, line: Line, spare_label: str) -> list[Line]:
        return [line._replace(operation=f"+{line.operation}")]

    def pool(self, literals: dict[str, str]) -> list[Line]:
        return [Line("LTORG")]
