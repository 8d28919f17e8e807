"""Fit a file's code to a machine whose instructions reach only what is near.

Such an instruction takes a large constant from a *pool* of literals among the code, and a jump
that is too far needs a longer form. Each moves the other's targets, so both are tried until
everything fits. A jump only ever grows, so that ends.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from itertools import accumulate, count, pairwise

from stepdown.compiler.backend.code import Line

END_OF_FUNCTION = Line("(end of function)")

# Once some jump has to grow, so do those with less than this share of their reach to spare.
MARGIN = 1 / 16


class Reach(ABC):
    """One machine's distances, in address units. A literal is an operand that starts with `=`."""

    literal_reach: int
    reaches: dict[str, int]  # of each operation that goes to a label
    barriers: tuple[str, ...]  # operations that never go on to the next line; the first is the plain jump
    names_literals: bool  # the assembler has none, so we label them, and can use an earlier pool's too

    def __init__(self, label_prefix: str) -> None:
        """Our labels go on with a capital letter, and those of blocks with a small one."""
        self._prefix = label_prefix
        self._far_labels = (f"{label_prefix}N{number}" for number in count(1))

    @abstractmethod
    def size(self, line: Line) -> int: ...

    @abstractmethod
    def literal_size(self, text: str) -> int: ...

    @abstractmethod
    def lengthen(self, line: Line, spare_label: str) -> list[Line]:
        """A form of this jump or call that reaches anywhere."""

    @abstractmethod
    def pool(self, literals: dict[str, str]) -> list[Line]:
        """The lines that hold these literals, each under its label."""

    def destination(self, line: Line) -> str | None:
        return line.operands if line.operation in self.reaches else None

    def fit(self, lines: list[Line]) -> list[Line]:
        """`lines` are functions, each followed by `END_OF_FUNCTION`."""
        labels = {line.label for line in lines}
        names = [self.destination(line) for line in lines]
        far = {index for index, name in enumerate(names) if name and name not in labels}
        while True:
            lines = [
                each
                for index, line in enumerate(lines)
                for each in (self.lengthen(line, next(self._far_labels)) if index in far else (line,))
            ]
            placed = _Placement(self, lines, self._prefix)
            strains = placed.strains()
            if max(strains.values(), default=0) <= 1:
                return placed.lines
            far = {index for index, strain in strains.items() if strain > 1 - MARGIN}


class _Placement:
    """The lines with pools among them. A pool goes where no jump over it is needed, if that is in reach."""

    def __init__(self, reach: Reach, source: list[Line], prefix: str) -> None:
        self.reach, self.source = reach, source
        self.lines: list[Line] = []
        self.position = 0
        self.positions: list[int] = []  # of each source line
        self._prefix, self._numbers = prefix, count(1)
        self._laid: dict[str, tuple[str, int]] = {}  # the label and position of each literal's latest copy
        self._waiting: dict[str, str] = {}
        self._waiting_size = 0
        self._deadline = 0  # the last position at which the waiting pool can start
        self._place()

    def _place(self) -> None:
        reach, source = self.reach, self.source
        sizes = [reach.size(line) if line.operation and line is not END_OF_FUNCTION else 0 for line in source]
        ends = list(accumulate(sizes))
        gaps = [
            index
            for index, line in enumerate(source)
            if line.operation in reach.barriers or line is END_OF_FUNCTION
        ]
        to_next_gap = {gap: ends[later] - ends[gap] for gap, later in pairwise(gaps)}
        jump_size = reach.size(Line(reach.barriers[0]))
        for index, (line, size) in enumerate(zip(source, sizes, strict=True)):
            if size and self._waiting and self.position + size + jump_size > self._deadline:
                over = f"{self._prefix}P{next(self._numbers)}"
                self.lines.append(Line(reach.barriers[0], over, span=line.span))
                self.position += jump_size
                self._lay_pool()
                self.lines.append(Line(label=over))
            self.positions.append(self.position)
            if line is END_OF_FUNCTION:
                self._lay_pool()
                continue
            self.lines.append(self._refer(line) if size and "=" in line.operands else line)
            self.position += size
            if index in to_next_gap and self.position + to_next_gap[index] + jump_size > self._deadline:
                self._lay_pool()

    def _refer(self, line: Line) -> Line:
        reach = self.reach
        before, _, text = line.operands.partition("=")
        label, position = self._laid.get(text, ("", 0))
        if not label or self.position - position > reach.literal_reach:
            label = self._wait_for(text if reach.names_literals else f"{text} {self.position}")
        if not reach.names_literals:
            return line
        return line._replace(operands=before + label, comment=line.comment or text)

    def _wait_for(self, text: str) -> str:
        if text not in self._waiting:
            latest = self.position + self.reach.literal_reach - self._waiting_size
            self._deadline = min(self._deadline, latest) if self._waiting else latest
            self._waiting[text] = f"{self._prefix}C{next(self._numbers)}"
            self._waiting_size += self.reach.literal_size(text)
        return self._waiting[text]

    def _lay_pool(self) -> None:
        self.lines += self.reach.pool(self._waiting) if self._waiting else []
        for text, label in self._waiting.items():
            self._laid[text] = label, self.position
            self.position += self.reach.literal_size(text)
        self._waiting, self._waiting_size = {}, 0

    def strains(self) -> dict[int, float]:
        """For each jump, by its index in the source, the share of its reach that it needs."""
        placed = list(zip(self.source, self.positions, strict=True))
        labels = {line.label: position for line, position in placed if line.label}
        return {
            index: abs(labels[name] - position) / self.reach.reaches[line.operation]
            for index, (line, position) in enumerate(placed)
            if (name := self.reach.destination(line))
        }
