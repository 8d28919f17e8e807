"""Warnings about a file that assembles, but may not mean what its author thinks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise

from stepdown.isa.table import Decoded, Instruction
from stepdown.machines.lc3.flow import reachable
from stepdown.machines.lc3.instructions import ARCHITECTURE
from stepdown.machines.lc3.syntax.statements import Statement
from stepdown.objects.model import ObjectFile
from stepdown.source.diagnostics import Diagnostic, warning
from stepdown.source.suggest import closest
from stepdown.source.text import Span

_CHOOSE = "say which edition this is for, with `--dialect 2` or `--dialect 3`"


def misspelt_instructions(
    statements: list[Statement], module: ObjectFile, rows: Mapping[str, list[Instruction]]
) -> Iterator[Diagnostic]:
    """`HLT` alone on a line is a label, to every assembler."""
    used = {reference.key for reference in module.references}
    bare = [name for name, forms in rows.items() if not forms[0].fields and name != "NOP"]
    for labels, _, tokens in statements:
        if labels and not tokens:
            text, span = labels[-1].text, labels[-1].span
            is_marked = text[-1].isdigit() or span.source.text.startswith(":", span.end)
            if not is_marked and text.upper() not in used and (meant := closest(text.upper(), bare)):
                message = f"`{text}` is taken as a label, and nothing uses it"
                yield warning("label-or-typo", message, span, help=f"did you mean `{meant}`?")


def strings_loaded_by_value(statements: list[Statement]) -> Iterator[Diagnostic]:
    """`LD R0, TEXT` and then PUTS prints from the address that the first character happens to be."""
    strings = {label.text.upper() for each in statements if each.name == ".STRINGZ" for label in each.labels}
    for load, after in pairwise(statements):
        if load.name == "LD" and after.name == "PUTS":
            _, register, *_, label = load.tokens
            if register.text.upper() == "R0" and label.text.upper() in strings:
                message = f"this loads the first character of `{label.text}`, but PUTS needs its address"
                yield warning("value-for-address", message, label.span, help=f"write `LEA R0, {label.text}`")


def edition_differences(module: ObjectFile) -> Iterator[Diagnostic]:
    """The first place where the editions leave different condition codes, and the same for R7."""
    code = _Code(module)
    traps = [
        each
        for each in code.decoded.values()
        if each.instruction.group == "trap" and not _is(each, "HALT", "TRAP")
    ]
    leas = [each for each in code.decoded.values() if _is(each, "LEA")]
    if found := code.first(leas + traps, _sets_codes, _tests_codes):
        cause, use = found
        mnemonic = cause.text.split()[0]
        message = f"this branch depends on the edition: only in the second does {mnemonic} set NZP"
        remark = warning("edition-dependent", message, use, "tests an earlier result", _CHOOSE)
        yield remark.also(cause, "after this")
    if found := code.first(traps, _sets_r7, lambda each: _is(each, "RET")):
        cause, use = found
        message = "this return depends on the edition: in the second, a trap overwrites R7"
        help = f"save R7 around the trap, or {_CHOOSE}"
        yield warning("edition-dependent", message, use, help=help).also(cause, "R7 is kept here")


class _Code:
    def __init__(self, module: ObjectFile) -> None:
        self.spans: dict[int, Span] = {}
        self.decoded: dict[int, Decoded] = {}
        rows: dict[bytes, Decoded | None] = {}
        for section in module.sections:
            for offset, _, span, content in section.placements:
                if content == "instruction" and section.address is not None:
                    data, address = bytes(section.data[2 * offset : 2 * offset + 2]), section.address + offset
                    if data not in rows:
                        rows[data] = ARCHITECTURE.decode(data, 0)
                    if sample := rows[data]:
                        self.spans[address] = span
                        self.decoded[address] = Decoded(sample.instruction, sample.word, address, 1)

    def first(
        self, causes: list[Decoded], stops: Callable[[Decoded], bool], uses: Callable[[Decoded], bool]
    ) -> tuple[Span, Span] | None:
        """A cause, and a use that it reaches before anything that `stops` it."""
        seen: set[int] = set()
        for cause in causes:
            for each in reachable(cause.address + 1, self.decoded.get, seen, stops):
                if uses(each):
                    return self.spans[cause.address], self.spans[each.address]
        return None


def _is(decoded: Decoded, *mnemonics: str) -> bool:
    return decoded.instruction.mnemonic in mnemonics


def _sets_codes(decoded: Decoded) -> bool:
    """Or may: a call can do anything. A later LEA or trap is a cause of its own."""
    return decoded.instruction.group not in ("store", "branch")


def _tests_codes(decoded: Decoded) -> bool:
    return decoded.instruction.group == "branch" and not _is(decoded, "BRnzp", "NOP")


def _sets_r7(decoded: Decoded) -> bool:
    return _is(decoded, "JSR", "JSRR", "TRAP") or decoded.numbers.get("dr") == 7
