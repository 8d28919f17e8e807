"""Choose an instruction's row from its operands, and fill in its fields.

Where a label could go, a number is the offset itself and never an address: `BR #-1` loops for ever.
"""

from __future__ import annotations

import re
from functools import partial
from itertools import permutations

from stepdown.assembler.assembly import Assembly, Site
from stepdown.assembler.expressions import Known, Name
from stepdown.assembler.tokens import Token
from stepdown.isa.operands import Bank, Field, Relative
from stepdown.isa.table import Instruction
from stepdown.machines.lc3.addresses import hex_word
from stepdown.machines.lc3.editions import PENNSIM
from stepdown.machines.lc3.instructions import INSTRUCTIONS
from stepdown.machines.lc3.relocations import BY_WIDTH
from stepdown.machines.lc3.syntax import strictness
from stepdown.machines.lc3.syntax.hints import DISTANCE_HELP, NEWER_MNEMONICS, OPERAND_HELP
from stepdown.machines.lc3.syntax.operands import Operand, OperandReader, names_in
from stepdown.source.diagnostics import Diagnostic, Mistake, error
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

_SHUFFLED = {
    "BR" + "".join(order): f"BR{codes}"
    for codes in ("NZ", "NP", "ZP", "NZP")
    for order in list(permutations(codes))[1:]
}
_ALIASES = {"BR": "BRNZP", "PUTC": "OUT", "RTT": "JMPT", **_SHUFFLED}
_WANTED = {"imm": "a number", "offset": "an offset", "vector": "a trap vector", "label": "a label"}


class Distance(NamedTuple):
    """The addresses of a label and of the instruction after its use, and the offsets that would fit."""

    target: int
    pc: int
    lowest: int
    highest: int


def mnemonics(*, pennsim: bool) -> dict[str, list[Instruction]]:
    """The rows of each spelling, in upper case."""
    rows: dict[str, list[Instruction]] = {}
    for row in INSTRUCTIONS:
        if pennsim or row.group != PENNSIM:
            rows.setdefault(row.mnemonic.upper(), []).append(row)
    return rows | {alias: rows[name] for alias, name in _ALIASES.items() if name in rows}


class Encoder:
    def __init__(self, assembly: Assembly, reader: OperandReader) -> None:
        self.assembly = assembly
        self.reader = reader

    def instruction(self, name: str, rows: list[Instruction], tokens: list[Token], span: Span) -> None:
        if name in NEWER_MNEMONICS or name in _SHUFFLED:
            form = strictness.SHUFFLED_BRANCH if name in _SHUFFLED else strictness.NEWER_MNEMONIC
            self.reader.strict.check(form, tokens[0].span)
        try:
            operands = self.reader.read(tokens)
            if name == "RTT":  # it is `JMPT R7`
                operands.insert(0, Operand(span, 7))
            row = next((row for row in rows if _takes(row, operands)), None)
            if row is None:
                raise _mismatch(tokens[0], rows, operands, span)
        except Mistake:
            self.assembly.reserve(1, span, "instruction")  # so that later distances are still right
            raise
        self.assembly.defer(1, span, "instruction", partial(self._encode, row, operands))

    def _encode(self, row: Instruction, operands: list[Operand], site: Site) -> int:
        word = row.match
        for name, operand in zip(row.written, operands, strict=True):
            field, kind = row.fields[name], row.operands[name]
            if isinstance(kind, Bank):
                number = operand.register or 0
            elif isinstance(kind, Relative) and not _is_literal(operand):
                number = self._distance(row, field, operand, site)
            else:
                number = self._number(row, field, operand)
            word |= field.insert(number)
        return word

    def _distance(self, row: Instruction, field: Field, operand: Operand, site: Site) -> int:
        assert operand.value
        target = self.assembly.value(operand.value)
        distance = target.plus(site.address, -1)
        if distance.terms:
            site.relocate(BY_WIDTH[field.width], target, operand.span)
            return 0
        offset = distance.number - 1
        if not field.lowest <= offset <= field.highest:
            message = f"`{operand.span.text}` is too far away: {row.mnemonic} reaches {_range(field)} words"
            far = error(
                "out-of-reach", message, operand.span, f"the offset would be {offset}", _far_help(row)
            )
            defined = self.assembly.symbol(next(names_in(operand.value)).name)
            raise Mistake(far.also(defined.span if defined else None, "defined here"))
        pc = site.address.number + 1
        site.section.choices[site.offset] = Distance(pc + offset, pc, field.lowest, field.highest)
        return offset

    def _number(self, row: Instruction, field: Field, operand: Operand) -> int:
        assert operand.value
        value = self.assembly.value(operand.value)
        if not value.terms and self.reader.fit(value.number, operand, field):
            return value.number
        text, number = operand.span.text, value.number
        message = f"`{text}` does not fit in {field.width} bits: {row.mnemonic} takes {_range(field)}"
        if not _is_literal(operand):
            message = f"`{text}` is an address, but {row.mnemonic} needs a number from {_range(field)}"
            help = f"to use what is stored there, load it first: `LD R2, {text}`"
        elif isinstance(row.operands[field.name], Relative):
            message = f"a number here is an offset from the next instruction, and must be {_range(field)}"
            help = f"to reach the address {hex_word(number & 0xFFFF)}, {_far_help(row)}"
        elif field.name == "imm":
            help = "put the number in a `.FILL`, load it with `LD`, and use that register"
        else:
            help = "add to the base register first" if field.name == "offset" else ""
        raise Mistake(error("out-of-range", message, operand.span, help=help))


def _is_literal(operand: Operand) -> bool:
    return operand.value is None or isinstance(operand.value, Known) or not any(names_in(operand.value))


def _takes(row: Instruction, operands: list[Operand]) -> bool:
    return len(row.written) == len(operands) and _matched(row, operands) == len(operands)


def _matched(row: Instruction, operands: list[Operand]) -> int:
    """How many of the first operands are of the right kind."""
    count = 0
    for name, operand in zip(row.written, operands, strict=False):
        if (operand.register if isinstance(row.operands[name], Bank) else operand.value) is None:
            break
        count += 1
    return count


def _mismatch(operation: Token, rows: list[Instruction], operands: list[Operand], span: Span) -> Mistake:
    row = max(rows, key=lambda row: _matched(row, operands))
    count, name = _matched(row, operands), operation.text.upper()
    usage = " or ".join(f"`{each.syntax.replace('{', '').replace('}', '')}`" for each in rows)
    help = OPERAND_HELP.get(name) or f"write {usage}"
    if count == len(row.written):
        message = f"{operation.text} takes {count or 'no'} operand{'s' * (count != 1)}"
        if operands[count].span.text[:1] == ".":
            message, help = (
                f"`{operation.text}` is an instruction, so it cannot be a label",
                "choose another name",
            )
        return Mistake(error("operand-count", message, operands[count].span, "one too many", help))
    wanted = " or ".join(_WANTED.get(each.written[count], "a register") for each in rows)
    wanted = wanted.replace("a register or a register", "a register")
    if count == len(operands):
        end = Span(span.source, span.end, span.end)
        return Mistake(
            error("operand-count", f"{operation.text} needs {wanted} here", end, help=f"write {usage}")
        )
    found = operands[count]
    return Mistake(
        bad_register(found.value)
        or error("wrong-operand", f"expected {wanted}, found `{found.span.text}`", found.span, help=help)
    )


def bad_register(value: object) -> Diagnostic | None:
    """The error for a name such as `R8`, or `RO` with the letter O."""
    if isinstance(value, Name) and re.fullmatch(r"(?i)\$?r(?:[0-9]+|[ol])", value.name):
        message = f"there is no register `{value.name}`"
        return error("unknown-register", message, value.span, help="the registers are R0 to R7")
    return None


def _range(field: Field) -> str:
    return f"{field.lowest} to {field.highest}"


def _far_help(row: Instruction) -> str:
    name = "BR" if row.mnemonic.startswith("BR") else row.mnemonic
    return DISTANCE_HELP.get(name, "keep the address in a `.FILL` that is nearer")
