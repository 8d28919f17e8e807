"""The instruction table: one row gives an instruction's encoding, its syntax and its meaning.

    @instruction("lw {rt}, {offset}({base})", "100011 base:5 rt:5 offset:s16")
    def lw(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
        \"\"\"Load the word at `base + offset`, which must be a multiple of 4.\"\"\"
        cpu[rt] = cpu.load(cpu[base] + offset, 32, align=4)

A pattern is drawn as in the manual, most significant bit first. `name:5` is a field, `name:s16` a
signed one and `name:2!` one that is never zero; `-` is a bit that the decoder ignores and the
encoder leaves clear. A field's name picks its operand type. The docstring is the student's help.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, reduce
from operator import and_
from typing import TypeVar

from stepdown.isa.cpu import Cpu
from stepdown.isa.operands import Bank, Field, Immediate, Operand, Relative, Selector
from stepdown.isa.values import Register, Value, constant
from stepdown.tuples import NamedTuple

Meaning = TypeVar("Meaning", bound=Callable[..., None])


@cache
def _read_part(part: str, shift: int) -> tuple[Field | None, int, int, int]:
    """One word of a pattern: its field, its width, which bits it fixes, and their values."""
    name, _, size = part.partition(":")
    if size:
        width = int(size.strip("s!"))
        return Field(name, shift, width, size[0] == "s", size[-1] == "!"), width, 0, 0
    mask, match = int(part.replace("0", "1").replace("-", "0"), 2), int(part.replace("-", "0"), 2)
    return None, len(part), mask << shift, match << shift


class Instruction:
    """One row. `group` is its kind, for the reference and for profiles."""

    def __init__(
        self,
        syntax: str,
        pattern: str,
        meaning: Callable[..., None],
        group: str,
        operands: Mapping[str, Operand],
    ) -> None:
        self.syntax = syntax
        self.pattern = pattern
        self.meaning = meaning
        self.group = group
        self.mnemonic = syntax.partition(" ")[0]
        self.width = self.mask = self.match = 0
        self.fields: dict[str, Field] = {}
        for part in reversed(pattern.split()):
            field, width, mask, match = _read_part(part, self.width)
            if field:
                self.fields[field.name] = field
            self.width, self.mask, self.match = self.width + width, self.mask | mask, self.match | match
        self.operands = {name: operands[name] for name in self.fields}

    def __repr__(self) -> str:
        return f"Instruction({self.syntax!r})"

    @property
    def summary(self) -> str:
        return " ".join((self.meaning.__doc__ or "").split())

    @cached_property
    def written(self) -> tuple[str, ...]:
        """The fields in the order in which the syntax names them."""
        return tuple(part.partition("}")[0] for part in self.syntax.split("{")[1:])

    @cached_property
    def parts(self) -> list[tuple[str, Field, Operand]]:
        return [(name, field, self.operands[name]) for name, field in self.fields.items()]

    @cached_property
    def _restricted(self) -> list[tuple[Field, Operand]]:
        """The fields that may have illegal values."""
        return [
            (field, kind)
            for _, field, kind in self.parts
            if field.is_never_zero
            or isinstance(kind, Selector)
            or (isinstance(kind, Bank) and len(kind.registers) < 1 << field.width)
        ]

    @cached_property
    def immediate_bits(self) -> int:
        """The bits that can change without changing which registers it uses or what it does with them."""
        return sum(
            self.fields[name].mask for name, kind in self.operands.items() if isinstance(kind, Immediate)
        )

    def encode(self, **numbers: int) -> int:
        """The instruction word with these numbers in its fields, and zero in the rest."""
        word = self.match
        for name, number in numbers.items():
            word |= self.fields[name].insert(number)
        return word

    def allows(self, word: int) -> bool:
        """Whether the fields of a word that has this row's fixed bits are all legal."""
        for field, kind in self._restricted:
            number = field.extract(word)
            if (field.is_never_zero and not number) or not kind.allows(number):
                return False
        return True


class Decoded(NamedTuple):
    """An instruction at an address. `size` counts address units."""

    instruction: Instruction
    word: int
    address: int
    size: int

    def __str__(self) -> str:
        operands, end = self.instruction.operands, self.address + self.size
        shown = {name: operands[name].show(number, end) for name, number in self.numbers.items()}
        return self.instruction.syntax.format_map(shown)

    @property
    def numbers(self) -> dict[str, int]:
        return {name: field.extract(self.word) for name, field in self.instruction.fields.items()}

    def perform(self, cpu: Cpu, live_word: Value | None = None) -> None:
        """Call the meaning. With `live_word`, immediates are read from it at run time."""
        row, word, _, _ = self
        arguments: dict[str, Register | Value | int] = {}
        for name, field, kind in row.parts:
            number = field.extract(word)
            if isinstance(kind, Bank):
                arguments[name] = kind.registers[number]
            elif not isinstance(kind, Immediate):
                arguments[name] = number
            elif live_word is not None:
                value = field.read(live_word, kind.width)
                arguments[name] = kind.value(value, cpu.next) if isinstance(kind, Relative) else value
            else:
                number = kind.target(number, cpu.next.number) if isinstance(kind, Relative) else number
                arguments[name] = constant(number, kind.width)
        row.meaning(cpu, **arguments)


class InstructionSet:
    """A machine's rows. Where patterns nest, as `nop` does in `sll`, the one with more fixed bits wins."""

    def __init__(self, operands: Mapping[str, Operand]) -> None:
        self.operands = operands
        self.rows: list[Instruction] = []

    def __iter__(self) -> Iterator[Instruction]:
        return iter(self.rows)

    def add(
        self, syntax: str, pattern: str, meaning: Callable[..., None], group: str, **operands: Operand
    ) -> None:
        """Add a row; `operands` overrides the usual type of a field name."""
        kinds = {**self.operands, **operands} if operands else self.operands
        self.rows.append(Instruction(syntax, pattern, meaning, group, kinds))
        for index in ("by_mnemonic", "_by_opcode", "widths"):
            self.__dict__.pop(index, None)

    def group(self, group: str) -> Callable[..., Callable[[Meaning], Meaning]]:
        """The decorator `instruction(syntax, pattern, **operands)` for rows of one kind; it stacks."""

        def instruction(syntax: str, pattern: str, **operands: Operand) -> Callable[[Meaning], Meaning]:
            def define(meaning: Meaning) -> Meaning:
                self.add(syntax, pattern, meaning, group, **operands)
                return meaning

            return define

        return instruction

    @cached_property
    def by_mnemonic(self) -> dict[str, list[Instruction]]:
        index: dict[str, list[Instruction]] = {}
        for row in self.rows:
            index.setdefault(row.mnemonic, []).append(row)
        return index

    @cached_property
    def widths(self) -> list[int]:
        return sorted({row.width for row in self.rows})

    @cached_property
    def _by_opcode(self) -> dict[int, tuple[int, dict[int, list[Instruction]]]]:
        """For each width, the bits that all its rows fix, and the rows for each value of those bits."""
        index = {}
        for width in self.widths:
            rows = sorted(
                (row for row in self.rows if row.width == width), key=lambda row: -row.mask.bit_count()
            )
            opcode, families = reduce(and_, (row.mask for row in rows)), dict[int, list[Instruction]]()
            for row in rows:
                families.setdefault(row.match & opcode, []).append(row)
            index[width] = opcode, families
        return index

    def find(self, word: int, width: int) -> Instruction | None:
        opcode, families = self._by_opcode[width]
        for row in families.get(word & opcode, ()):
            if word & row.mask == row.match and row.allows(word):
                return row
        return None
