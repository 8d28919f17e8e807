"""The directives around SIC/XE code and data. A file is one control section, with its data last."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stepdown.compiler.backend.code import Line
from stepdown.compiler.backend.select import Selector
from stepdown.compiler.backend.small import SmallTarget, escaped_text, listing
from stepdown.compiler.backend.target import Datum, Frame, Numbers, Zeros
from stepdown.compiler.ir import Address, Constant, Global
from stepdown.machines.sic import floats
from stepdown.machines.sic.codegen.frame import FLOATS, WORDS, SicFrame
from stepdown.machines.sic.codegen.model import MODEL
from stepdown.machines.sic.codegen.repairs import SicReach, repair
from stepdown.machines.sic.codegen.rules import TABLE
from stepdown.source.diagnostics import BuildError, error

BYTES_PER_LINE = 24
PRAGMA = "."


class SicTarget(SmallTarget):
    model = MODEL
    table = TABLE
    words = WORDS
    floats = FLOATS
    comment_mark = "."
    dot = "$"
    max_frame_size = 0xC0000

    def __init__(self, is_shared: bool = False) -> None:
        super().__init__(is_shared)
        self.reach = SicReach("$")

    def new_frame(self, code: Selector) -> Frame:
        return SicFrame(code, not self.is_shared)

    def label(self, hint: str, number: int) -> str:
        return f"${re.sub(r'[^a-z_]', '', hint)}{number}"

    def format(self, line: Line) -> str:
        return f". {line.operands}" if line.operation == PRAGMA else super().format(line)

    def float_bits(self, constant: Constant) -> int:
        bits = floats.encode(constant.value, book=True)
        if bits is None:
            raise BuildError(error("out-of-range", f"{constant.value} is too large for a 48-bit float"))
        return bits

    def heading(self, exports: list[str], imports: list[str]) -> list[Line]:
        pragmas = [Line(PRAGMA, "dialect: book"), Line(PRAGMA, "floats: book")]
        return [*pragmas, *listing("EXTDEF", exports, ","), *listing("EXTREF", imports, ",")]

    def ending(self) -> list[Line]:
        return [Line(), Line("END")]

    def repair(self, body: list[Line], level: int) -> list[Line]:
        return repair(body, level)

    def jump_table(self, label: str, entries: list[str]) -> list[Line]:
        return [Line(label=label), *listing("WORD", entries, ",")]

    def data(self, variable: Global, data: list[Datum]) -> list[Line]:
        first, *rest = (line for each in data for line in self._datum(each))
        return [first._replace(label=self.symbol(variable.name)), *rest]

    def _datum(self, datum: Datum) -> Iterator[Line]:
        match datum:
            case Zeros(size):
                yield Line("RESB", str(size))
            case Address():
                yield Line("WORD", self.address(datum))
            case Numbers(24):
                yield from listing("WORD", [str(each) for each in datum.signed], ",")
            case Numbers(8, [*characters, 0]) if text := escaped_text(characters):
                yield Line("BYTE", f'C"{text}\\0"')
            case Numbers(bits, values):
                data = b"".join(each.to_bytes(bits // 8) for each in values)
                for start in range(0, len(data), BYTES_PER_LINE):
                    yield Line("BYTE", f"X'{data[start : start + BYTES_PER_LINE].hex().upper()}'")
