"""The directives around LC-3 code and data. The file uses `.SECTION`, so its names keep their case."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stepdown.compiler.backend.code import Line
from stepdown.compiler.backend.select import Selector
from stepdown.compiler.backend.small import SmallTarget, escaped_text, listing
from stepdown.compiler.backend.target import Datum, Frame, Numbers, Zeros
from stepdown.compiler.ir import Address, Global, Module
from stepdown.machines.lc3.codegen.frame import WORDS, Lc3Frame
from stepdown.machines.lc3.codegen.model import MODEL
from stepdown.machines.lc3.codegen.repairs import Lc3Reach, repair
from stepdown.machines.lc3.codegen.rules import make_table


class Lc3Target(SmallTarget):
    model = MODEL
    words = WORDS
    comment_mark = ";"
    shares_epilogue = True
    max_frame_size = 2**15 - 256  # so that the sign of a difference says whether the stack is full

    def __init__(self, is_shared: bool = False) -> None:
        super().__init__(is_shared)
        self.table = make_table(0, not is_shared)
        self.reach = Lc3Reach(".L")

    def begin(self, module: Module, level: int) -> list[Line]:
        self.table = make_table(level, not self.is_shared)
        return super().begin(module, level)

    def new_frame(self, code: Selector) -> Frame:
        return Lc3Frame(code, not self.is_shared)

    def label(self, hint: str, number: int) -> str:
        return f".L{re.sub(r'[^a-z_]', '', hint)}{number}"

    def address(self, address: Address) -> str:
        return super().address(address).replace("-", " - ")  # `x-1` would be a hexadecimal number

    def heading(self, exports: list[str], imports: list[str]) -> list[Line]:
        return [*listing(".GLOBAL", exports), *listing(".EXTERNAL", imports), Line(".SECTION", "text")]

    def repair(self, body: list[Line], level: int) -> list[Line]:
        return repair(body, level)

    def jump_table(self, label: str, entries: list[str]) -> list[Line]:
        return [Line(".SECTION", "rodata"), Line(label=label), *listing(".FILL", entries)]

    def data(self, variable: Global, data: list[Datum]) -> list[Line]:
        is_zero = all(isinstance(each, Zeros) for each in data)
        section = "rodata" if variable.is_read_only else "bss" if is_zero else "data"
        lines = [line for each in data for line in self._datum(each)]
        return [Line(".SECTION", section), lines[0]._replace(label=self.symbol(variable.name)), *lines[1:]]

    def _datum(self, datum: Datum) -> Iterator[Line]:
        match datum:
            case Zeros(size):
                yield Line(".BLKW", f"#{size}")
            case Address():
                yield Line(".FILL", self.address(datum))
            case Numbers(_, [*characters, 0]) if text := escaped_text(characters):
                yield Line(".STRINGZ", f'"{text}"')
            case Numbers():
                yield from listing(".FILL", [f"#{each}" for each in datum.signed])
