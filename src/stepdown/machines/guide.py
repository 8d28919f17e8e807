"""What a machine tells `explain` and `diff` that its instruction table does not.

The defaults read only the table, so a machine that declares nothing is still explained.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Literal

from stepdown.isa.architecture import Architecture
from stepdown.isa.operands import Bank, Relative, Selector
from stepdown.isa.table import Decoded, Instruction
from stepdown.isa.values import Register
from stepdown.objects.model import Choice, ObjectFile, Relocation
from stepdown.tuples import NamedTuple

WordKind = Literal["instruction", "pseudo-instruction", "directive"]


class Word(NamedTuple):
    """One way to write a mnemonic or directive. `expansion` is what a pseudo-instruction stands for."""

    name: str
    kind: WordKind
    syntax: str
    summary: str
    expansion: str = ""


class Part(NamedTuple):
    """A run of an instruction's bits, under the name that the machine's book gives it."""

    name: str
    shift: int
    width: int
    meaning: str

    def of(self, word: int) -> int:
        return word >> self.shift & (1 << self.width) - 1


class Slip(NamedTuple):
    """An instruction as it should be, the word that someone made in its place, and its first wrong part."""

    expected: Decoded
    found: int
    part: Part
    choice: Choice | None


class Guide:
    radix = 10  # of a number that its book writes without a prefix
    comment = "#"
    pc_is_next = False  # its book's "PC" in an address calculation has already moved on
    last_result: Register | None = None  # the hidden register behind the condition code
    default_address = 0
    default_label = 0x10  # where a label is taken to be, from an instruction that is on its own
    has_records = False  # its object files are text, and say how to relocate them
    name_length: int | None = None  # how much of a name an object file keeps

    def __init__(self, architecture: Architecture) -> None:
        self.architecture = architecture

    # Instructions

    def format_name(self, decoded: Decoded) -> str:
        return f"{decoded.instruction.width} bits"

    def parts(self, decoded: Decoded) -> list[Part]:
        """From left to right, covering every bit."""
        row, parts = decoded.instruction, list[Part]()
        shift = row.width
        for piece in row.pattern.split():
            field = row.fields.get(piece.partition(":")[0])
            width = field.width if field else len(piece)
            shift -= width
            if field:
                parts.append(Part(field.name, shift, width, self.operand_text(decoded, field.name)))
            elif not parts:
                parts.append(Part("opcode", shift, width, row.mnemonic))
            else:
                parts.append(Part("", shift, width, "ignored" if "-" in piece else "fixed"))
        return parts

    def operand_text(self, decoded: Decoded, name: str) -> str:
        kind, number = decoded.instruction.operands[name], decoded.numbers[name]
        shown = kind.show(number, decoded.address + decoded.size)
        if isinstance(kind, Relative):
            return f"{number}, which leads to {shown}"
        is_signed = decoded.instruction.fields[name].is_signed
        return shown if isinstance(kind, Bank | Selector) or not is_signed else f"{number}, sign-extended"

    def target_steps(self, decoded: Decoded, registers: Mapping[Register, int]) -> list[str]:
        """How the fields lead to an address, as far as the effects do not show it."""
        show, end, steps = self.architecture.hex, decoded.address + decoded.size, []
        for _, field, kind in decoded.instruction.parts:
            if isinstance(kind, Relative):
                number, times = field.extract(decoded.word), f" * {kind.scale}" * (kind.scale > 1)
                steps.append(
                    f"target = PC + {decoded.size} + offset{times} = {show(end)} {'-+'[number >= 0]} "
                    f"{abs(number)}{times} = {show(kind.target(number, end))}"
                )
        return steps

    def reasons(self, choice: Choice) -> list[str]:
        """The assembler's record of a choice, in words."""
        return []

    # Source text

    def words(self) -> Iterator[Word]:
        for row in self.architecture.instructions:
            yield Word(row.mnemonic, "instruction", self.syntax(row), row.summary)

    def syntax(self, row: Instruction) -> str:
        return row.syntax.replace("{", "").replace("}", "")

    def program_around(
        self, line: str, address: int, labels: Mapping[str, int], registers: Mapping[Register, int]
    ) -> str:
        """A whole source file that has this line at this address, and these labels at theirs."""
        return f"{line}\n"

    # Other people's output

    def holds_records(self, text: str) -> bool:
        """Whether this text is meant as an object file, however badly it is formed."""
        return False

    def likely_cause(self, slip: Slip) -> str:
        """Asked before the causes that all machines share."""
        return ""

    def is_equivalent(self, slip: Slip) -> bool:
        """Whether the other word does the same as ours wherever the program is loaded."""
        return False

    def data_cause(self, text: str, expected: bytes, found: bytes) -> str:
        return ""

    def size_rule(self, text: str) -> str:
        """How much room this statement takes, if people often get that wrong."""
        return ""

    def block_address(self, module: ObjectFile, address: int) -> int:
        """The address as a listing may give it, counted from the start of its program block."""
        return address

    def relocation_text(self, relocation: Relocation, address: int) -> str:
        return f"{relocation.type.name} at {self.architecture.hex(address)}"


def directives(table: Mapping[str, str], aliases: Mapping[str, str] | None = None) -> Iterator[Word]:
    """From each directive's syntax and summary. `aliases` gives the other names of some, split by blanks."""
    for syntax, summary in table.items():
        name = next(each for each in syntax.split() if each[0] == "." or each.isupper())
        for each in (name, *(aliases or {}).get(name, "").split()):
            yield Word(each, "directive", syntax.replace(name, each, 1), summary)
