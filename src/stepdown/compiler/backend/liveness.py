"""Where each register holds a value that is still wanted.

Lines are numbered in layout order, and each takes three positions: it reads, a call destroys the
scratch registers, it writes. A register's life is a list of stretches of positions. Each stretch
also names the value held, so that a copy and its original may share a register though both live on.

Thousands of registers that each live through thousands of blocks would take quadratic time to trace.
They must be spilled in any case, so past a budget a long-lived one is taken to live everywhere.
"""

from __future__ import annotations

from collections import defaultdict

from stepdown.compiler.backend.code import Code, CodeBlock, Register

Stretch = tuple[int, int, int]  # start, end (not included), and a number that stands for the value

_STRIDE = 3
MAX_LIVE_PER_BLOCK = 64  # on average
SHORT_LIFE = 32  # blocks


class Liveness:
    def __init__(self, blocks: list[CodeBlock]) -> None:
        self.stretches: dict[Register, list[Stretch]] = defaultdict(list)  # in ascending order
        self.weights: dict[Register, float] = defaultdict(float)  # how often each is read or written
        self.copies: list[tuple[float, Register, Register]] = []
        self.length = _STRIDE * sum(len(code.lines) for block in blocks for code in block.codes) + 1
        self.calls = bytearray(self.length)
        self._everywhere: list[Register] = []
        live_out = self._live_out(blocks)
        end = self.length - 1
        for block in reversed(blocks):
            end = self._scan(block, end, live_out.pop(block))
        for stretches in self.stretches.values():
            stretches.reverse()
        for register in self._everywhere:
            self.stretches[register] = [(0, self.length, -id(register))]  # a value that no copy shares

    def _live_out(self, blocks: list[CodeBlock]) -> dict[CodeBlock, list[Register]]:
        """Walks back from each register's uses to its definitions, in time proportional to the answer."""
        readers: dict[Register, list[CodeBlock]] = defaultdict(list)
        written: dict[CodeBlock, set[Register]] = {}
        for block in blocks:
            known = written[block] = set()
            for code in block.codes:
                for register in code.reads:
                    if register not in known and not register.name:
                        readers[register].append(block)
                known.update(code.writes)
        live_out: dict[CodeBlock, list[Register]] = {block: [] for block in blocks}
        budget = MAX_LIVE_PER_BLOCK * len(blocks)
        for register, work in readers.items():
            seen: set[CodeBlock] = set()
            while work and len(seen) <= max(budget, SHORT_LIFE):
                for source in work.pop().predecessors:
                    if source not in seen:
                        seen.add(source)
                        live_out[source].append(register)
                        if register not in written[source]:
                            work.append(source)
            budget -= len(seen)
            if work:
                self._everywhere.append(register)
        return live_out

    def _scan(self, block: CodeBlock, position: int, live_out: list[Register]) -> int:
        """Goes backwards from the block's end, and gives its start."""
        ends = dict.fromkeys(live_out, position)
        weights, weight = self.weights, block.weight
        values = _values_written(block)
        for code in reversed(block.codes):
            if code.is_call:
                self.calls[position - 2] = 1
            limit, position = position, position - _STRIDE * len(code.lines)
            for register, (first, last) in code.writes.items():
                start = position + _STRIDE * first + 2
                end = ends.pop(register, 0) or max(start + 1, min(position + _STRIDE * last + 1, limit))
                self._add(register, start, end, values.get((code, register), id(register)))
                weights[register] += weight
            for register, line in code.reads.items():
                ends.setdefault(register, position + _STRIDE * line + 1)
                weights[register] += weight
            if code.is_copy:
                [destination], [source] = code.writes, code.reads
                self.copies.append((weight, destination, source))
        for register, end in ends.items():
            if end > position:
                self._add(register, position, end, id(register))
        return position

    def _add(self, register: Register, start: int, end: int, value: int) -> None:
        stretches = self.stretches[register]
        if stretches and stretches[-1][0] <= end and stretches[-1][2] == value:
            end = stretches.pop()[1]
        stretches.append((start, end, value))


def _values_written(block: CodeBlock) -> dict[tuple[Code, Register], int]:
    """A value is named after its register, unless it is a copy or that name is in use by copies."""
    values: dict[tuple[Code, Register], int] = {}
    held: dict[Register, int] = {}
    copied: set[Register] = set()
    for code in block.codes:
        if code.is_copy:
            [destination], [source] = code.writes, code.reads
            values[code, destination] = held[destination] = held.get(source, id(source))
            copied.add(source)
            continue
        for register in code.writes:
            if register in copied or register in held:
                values[code, register] = held[register] = -len(values) - 1
    return values
