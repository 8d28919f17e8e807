"""The LC-3 in the words of Patt and Patel's appendix A."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from stepdown.isa.table import Decoded
from stepdown.isa.values import Register
from stepdown.machines.guide import Guide, Part, Slip, Word, directives
from stepdown.machines.lc3.addresses import USER_SPACE, hex_word
from stepdown.machines.lc3.registers import RESULT
from stepdown.machines.lc3.syntax.encoder import Distance, mnemonics
from stepdown.objects.model import Choice

_DIRECTIVES = {
    ".ORIG address": "Begin a block of words at this address.",
    ".END": "End the block. It does not stop the program: `HALT` does.",
    ".FILL value": "One word that holds a number, or a label's address.",
    ".BLKW count": "Reserve this many words.",
    '.STRINGZ "text"': "One word for each character, and then a word of zero.",
    ".EXTERNAL name": "Use a label that another file defines.",
    ".GLOBAL name": "Let other files use this label.",
    ".WEAK name": "As `.GLOBAL`, but another file's definition wins.",
    ".SECTION name": "Go on in `text`, `rodata`, `data` or `bss`, wherever the linker puts that.",
    ".COMMON name, size": "Zeroed words that all files which ask for them share.",
}
_SIZE_RULES = {
    ".STRINGZ": ".STRINGZ takes a word for each character or escape, and one more for the zero",
    ".BLKW": ".BLKW takes as many words as its operand says",
}
_NAMES = {"base": "BaseR", "label": "PCoffset{}", "imm": "imm{}", "offset": "offset{}", "vector": "trapvect8"}
_CODES = {"n": "negative", "z": "zero", "p": "positive"}
_BR, _ADD, _JSR, _AND, _TRAP = 0, 1, 4, 5, 15


class Lc3Guide(Guide):
    comment = ";"
    last_result = RESULT
    default_address = USER_SPACE

    def format_name(self, decoded: Decoded) -> str:
        return "one word"

    def parts(self, decoded: Decoded) -> list[Part]:
        word, fields = decoded.word, decoded.instruction.fields
        parts = [
            each._replace(name=_NAMES.get(each.name, each.name.upper()).format(each.width))
            if each.name in fields
            else each
            for each in super().parts(decoded)
        ]
        if word >> 12 == _BR:
            parts[1:2] = [
                Part(code, shift, 1, f"{'taken' if word >> shift & 1 else 'not taken'} if {meaning}")
                for shift, (code, meaning) in zip((11, 10, 9), _CODES.items(), strict=True)
            ]
        elif word >> 12 in (_ADD, _AND) and "sr2" in fields:
            parts[3:4] = [Part("mode", 5, 1, "a register follows"), Part("", 3, 2, "fixed")]
        elif word >> 12 == _JSR and "label" in fields:
            parts[1] = Part("mode", 11, 1, "an offset follows")
        elif word >> 12 == _TRAP:
            parts[0], parts[2] = Part("opcode", 12, 4, "TRAP"), Part("trapvect8", 0, 8, f"x{word & 0xFF:02X}")
        elif "imm" in fields:
            parts[3] = Part("mode", 5, 1, "a number follows")
        return parts

    def reasons(self, choice: Choice) -> list[str]:
        assert isinstance(choice, Distance)
        target, pc, lowest, highest = choice
        sum = f"{hex_word(target)} - {hex_word(pc)} = {target - pc}"
        return [f"an offset counts from the next instruction: {sum}, which is within {lowest} to {highest}"]

    def words(self) -> Iterator[Word]:
        for name, rows in mnemonics(pennsim=True).items():
            for row in rows:
                is_alias = name != row.mnemonic.upper()
                syntax = self.syntax(row).replace(row.mnemonic, name, is_alias)
                yield Word(name if is_alias else row.mnemonic, "instruction", syntax, row.summary)
        yield from directives(_DIRECTIVES)

    def program_around(
        self, line: str, address: int, labels: Mapping[str, int], registers: Mapping[Register, int]
    ) -> str:
        blocks = [(address, line), *((value, name) for name, value in labels.items())]
        return "".join(f".ORIG {hex_word(origin)}\n{text}\n.END\n" for origin, text in blocks)

    def likely_cause(self, slip: Slip) -> str:
        expected, _, part, _ = slip
        if part.name in _CODES:
            return "the bits are in the order n, z, p, and a plain `BR` sets all three"
        if part.name == "mode" and part.shift == 5:
            return "bit 5 is 1 when the last operand is a number, and 0 when it is a register"
        if part.name == "mode":
            return "bit 11 is 1 for JSR and 0 for JSRR"
        if expected.instruction.mnemonic == "NOT" and not part.name:
            return "the last six bits of NOT are all 1"
        if part.name == "trapvect8":
            return "the vectors are hexadecimal: GETC x20, OUT x21, PUTS x22, IN x23, PUTSP x24, HALT x25"
        return ""

    def data_cause(self, text: str, expected: bytes, found: bytes) -> str:
        if ".STRINGZ" not in text.upper():
            return ""
        if found[:1] in (b"\\", b'"'):
            return "the quotes are not stored, and an escape such as \\n is one character"
        return "" if any(expected) else ".STRINGZ ends with a word of zero"

    def size_rule(self, text: str) -> str:
        return _SIZE_RULES.get(text.split()[0].upper(), "")
