"""The directives around MIPS code and data, and the repairs for what 16 bits cannot reach."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count
from math import gcd

from stepdown.compiler.backend.code import Line, parse_line, parse_lines
from stepdown.compiler.backend.select import Selector
from stepdown.compiler.backend.target import ESCAPES, Datum, Frame, Numbers, Target, Zeros
from stepdown.compiler.ir import Address, Global, Module
from stepdown.machines.mips.codegen.frame import FLOATS, WORDS, MipsFrame
from stepdown.machines.mips.codegen.model import MODEL
from stepdown.machines.mips.codegen.rules import ABSOLUTE, make_table, position_independent
from stepdown.machines.mips.codegen.slots import OPPOSITE_BRANCH, fill_delay_slots, is_out_of_reach

DATA_DIRECTIVES = {8: ".byte", 16: ".half", 32: ".word"}
PACKED_DIRECTIVES = {8: ".byte", 16: ".2byte", 32: ".4byte"}  # these do not align themselves
NUMBERS_PER_LINE = 8
CHARACTERS_PER_LINE = 72
TEXT = re.compile(rb"[ -~\n\t]+\0?")

# A branch reaches 32767 words, and a line may become four.
BRANCH_REACH = 8000
FIND_GLOBAL_POINTER = "lui $gp, %hi(_gp_disp); addiu $gp, $gp, %lo(_gp_disp); addu $gp, $gp, $t9"


class MipsTarget(Target):
    """At -O0 the assembler sees to delay slots, so the code reads as it does in the textbook."""

    model = MODEL
    words = WORDS
    floats = FLOATS
    comment_mark = "#"
    assembly_suffix = ".s"
    max_frame_size = 2**30
    leaf_variables = 10
    has_optional_frames = True

    def __init__(self, pic: bool = False) -> None:
        self.is_pic = pic
        self.private: set[str] = set()
        self.table = make_table(position_independent(self.private) if pic else ABSOLUTE, self.split)
        self._section = ""
        self._labels = (f".Lnext_{number}" for number in count(1))

    def new_frame(self, code: Selector) -> Frame:
        return MipsFrame(code, self.is_pic, self.private)

    def symbol(self, name: str) -> str:
        return name

    def label(self, hint: str, number: int) -> str:
        return f".L{re.sub(r'[^A-Za-z_]', '', hint)}{number}"

    def format(self, line: Line) -> str:
        return f"{line.label}:" if line.label else f"        {line.operation:7} {line.operands}".rstrip()

    def begin(self, module: Module, level: int) -> list[Line]:
        self.private.update(each.name for each in module.functions if not each.is_exported)
        self.private.update(each.name for each in module.globals if not each.is_exported)
        lines = parse_lines(".module arch=mips32r2; .abicalls" + ("" if self.is_pic else "; .option pic0"))
        return lines + parse_lines(".set noreorder" if level else ".set reorder")

    def _enter_section(self, directive: str) -> list[Line]:
        previous, self._section = self._section, directive
        return [] if directive == previous else parse_lines(directive)

    def _declare(self, name: str, kind: str) -> list[Line]:
        exported = [] if name in self.private else parse_lines(f".globl {name}")
        return exported + parse_lines(f".type {name}, @{kind}; {name}:")

    def function(self, frame: Frame, body: list[Line], tables: dict[str, list[str]]) -> list[Line]:
        function = frame.code.function
        body = list(self._reach_far(body))
        if frame.code.level:
            body = fill_delay_slots(body, {each for table in tables.values() for each in table}, self._labels)
        if any("$gp" in line.operands for line in body):
            body = [*(line._replace(span=function.span) for line in parse_lines(FIND_GLOBAL_POINTER)), *body]
        lines = [*self._enter_section(".text"), *self._declare(function.name, "function"), *body]
        lines += parse_lines(f".size {function.name}, .-{function.name}")
        for label, entries in tables.items():
            lines += self._enter_section(".section .rodata") + parse_lines(f".align 2; {label}:")
            lines += [Line(".gpword" if self.is_pic else ".word", each) for each in entries]
        return lines

    def _reach_far(self, body: list[Line]) -> Iterator[Line]:
        positions = {line.label: index for index, line in enumerate(body) if line.label}
        for index, line in enumerate(body):
            operands, _, label = line.operands.rpartition(" ")
            if line.operation == "addiu" and is_out_of_reach(line):
                yield line._replace(operation="addu")  # the assembler builds the number in $at
            elif line.operation.startswith("b") and abs(positions[label] - index) > BRANCH_REACH:
                near = next(self._labels)
                through_table = f"lw $t9, %got({label})($gp); addiu $t9, $t9, %lo({label}); jr $t9"
                texts = [*(through_table if self.is_pic else f"j {label}").split("; "), f"{near}:"]
                if line.operation in OPPOSITE_BRANCH:
                    texts.insert(0, f"{OPPOSITE_BRANCH[line.operation]} {f'{operands} {near}'.strip()}")
                yield from (parse_line(text, span=line.span) for text in texts)
            else:
                yield line

    def variable(self, variable: Global, data: list[Datum]) -> list[Line]:
        is_relocated = self.is_pic and any(isinstance(each, Address) for each in data)
        if variable.is_read_only and not is_relocated:
            section = ".section .rodata"
        else:
            section = ".section .bss" if all(isinstance(each, Zeros) for each in data) else ".data"
        lines = self._enter_section(section)
        if variable.align > 1:
            lines += parse_lines(f".align {variable.align.bit_length() - 1}")
        lines += self._declare(variable.name, "object")
        is_packed = any(
            gcd(at, variable.align) * 8 < min(each.type.bits, 32) for at, each in variable.contents
        )
        directives = PACKED_DIRECTIVES if is_packed else DATA_DIRECTIVES
        lines += [
            line._replace(span=variable.span) for each in data for line in self._datum(each, directives)
        ]
        return lines + parse_lines(f".size {variable.name}, {variable.size}")

    def _datum(self, datum: Datum, directives: dict[int, str]) -> Iterator[Line]:
        match datum:
            case Zeros(size):
                yield Line(".space", str(size))
            case Address():
                yield Line(directives[32], self.address(datum))
            case Numbers(8, values) if len(values) > 1 and TEXT.fullmatch(bytes(values)):
                for start in range(0, len(values), CHARACTERS_PER_LINE):
                    piece = bytes(values[start : start + CHARACTERS_PER_LINE])
                    text = piece.rstrip(b"\0").decode().translate(ESCAPES)
                    yield Line(".ascii" if piece[-1] else ".asciiz", f'"{text}"')
            case Numbers(bits):
                signed = [str(each) for each in datum.signed]
                for start in range(0, len(signed), NUMBERS_PER_LINE):
                    yield Line(directives[bits], ", ".join(signed[start : start + NUMBERS_PER_LINE]))
