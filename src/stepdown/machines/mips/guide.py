"""MIPS in the words of Patterson and Hennessy: R, I and J formats, and pseudo-instructions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from stepdown.isa.table import Decoded
from stepdown.isa.values import Register
from stepdown.machines.guide import Guide, Part, Slip, Word, directives
from stepdown.machines.mips.syntax.instructions import FilledSlot, pseudo_names, pseudo_rows
from stepdown.machines.mips.syntax.pseudo import Pseudo
from stepdown.objects.model import Choice

_DIRECTIVES = {
    ".text [address]": "What follows is code.",
    ".data [address]": "What follows is data.",
    ".ktext [address]": "What follows is the kernel's code, such as an exception handler.",
    ".kdata [address]": "What follows is the kernel's data.",
    ".rodata": "What follows is data that is only read.",
    ".bss": "What follows is data that starts as zero.",
    ".section name": "Go on in the section of this name.",
    ".word value, ...": "Words of 32 bits, aligned to a multiple of 4.",
    ".half value, ...": "Halfwords of 16 bits, aligned to a multiple of 2.",
    ".byte value, ...": "Bytes.",
    ".dword value, ...": "Numbers of 64 bits.",
    ".float value, ...": "Single-precision floats.",
    ".double value, ...": "Double-precision floats.",
    '.ascii "text"': "The bytes of a string, with no zero after them.",
    '.asciiz "text"': "The bytes of a string, and a zero to end it.",
    ".space count": "Reserve this many bytes, not words.",
    ".fill count, size, value": "Repeat a value of `size` bytes.",
    ".align power": "Move on to a multiple of two to this power.",
    ".balign multiple": "Move on to a multiple of this number.",
    ".org offset": "Move on to this offset in the section.",
    ".globl name": "Let other files use this label.",
    ".weak name": "As `.globl`, but another file's definition wins.",
    ".extern name size": "Make room for a global near `$gp`, unless some file defines it.",
    ".comm name, size": "Zeroed bytes that all files which ask for them share.",
    ".lcomm name, size": "Zeroed bytes for this file alone.",
    ".eqv name value": "Give a name to a number, a register or any other text.",
    ".equ name, value": "Give a name to a number.",
    ".set option": "Switch `reorder`, `noreorder`, `at` or `noat`; or, as `.set name, value`, name a number.",
    ".macro name (%parameter, ...)": "Begin a macro's definition.",
    ".end_macro": "End a macro's definition.",
    '.include "file"': "Read another file here.",
    ".rept count": "Repeat what follows, up to `.endr`.",
    ".endr": "End a repetition.",
    ".if expression": "Assemble what follows only if the expression is not zero.",
    ".else": "Begin the other branch of an `.if`.",
    ".endif": "End an `.if`.",
}
_ALIASES = {
    ".rodata": ".rdata",
    ".word": ".long .int",
    ".half": ".short",
    ".dword": ".quad",
    ".asciiz": ".asciz .string",
    ".space": ".skip .zero",
    ".globl": ".global",
    ".end_macro": ".endm",
}
_SIZE_RULES = {
    ".asciiz": ".asciiz takes a byte for each character or escape, and one more for the zero",
    ".space": ".space counts bytes, not words",
    ".word": ".word takes four bytes for each value, and starts at a multiple of 4",
}
_FORMATS = {
    "R": {"opcode": 6, "rs": 5, "rt": 5, "rd": 5, "shamt": 5, "funct": 6},
    "FR": {"opcode": 6, "fmt": 5, "ft": 5, "fs": 5, "fd": 5, "funct": 6},
    "I": {"opcode": 6, "rs": 5, "rt": 5, "immediate": 16},
    "FI": {"opcode": 6, "fmt": 5, "ft": 5, "immediate": 16},
    "J": {"opcode": 6, "address": 26},
}
_BY_OPCODE = {**dict.fromkeys((0, 16, 19, 28, 31), "R"), 2: "J", 3: "J", 17: "FR"}
_PRECISIONS = {16: "single precision", 17: "double precision", 20: "a 32-bit integer"}
_FLOAT_BRANCH = 0b010001_01000


class MipsGuide(Guide):
    default_address = 0x0040_0000

    def format_name(self, decoded: Decoded) -> str:
        return f"{_format(decoded)} format"

    def parts(self, decoded: Decoded) -> list[Part]:
        """Every format has the same boundaries, whichever of its fields an instruction uses."""
        row, shift, parts = decoded.instruction, 32, []
        for name, width in _FORMATS[_format(decoded)].items():
            shift -= width
            part = Part(name, shift, width, "")
            inside = [each for each, field in row.fields.items() if part.of(field.mask)]
            meaning = ", ".join(self.operand_text(decoded, each) for each in reversed(inside))
            parts.append(part._replace(meaning=meaning or _fixed_meaning(decoded, part)))
        return parts

    def operand_text(self, decoded: Decoded, name: str) -> str:
        return super().operand_text(decoded, name) + ", zero-extended" * (
            name == "uimm" and decoded.instruction.mnemonic != "lui"
        )

    def target_steps(self, decoded: Decoded, registers: Mapping[Register, int]) -> list[str]:
        if _format(decoded) != "J":
            return super().target_steps(decoded, registers)
        region, number = decoded.address + 4 & 0xF000_0000, decoded.numbers["target"]
        formula = "the top four bits of PC + 4, joined to address * 4"
        return [f"target = {formula} = {region:#010x} | {number:#x} * 4 = {region | number << 2:#010x}"]

    def reasons(self, choice: Choice) -> list[str]:
        if isinstance(choice, FilledSlot):
            return ["the assembler filled the delay slot of the branch before"]
        assert isinstance(choice, Pseudo)
        return [
            f"`{choice.shown}` is a pseudo-instruction. {choice.summary}",
            f"with these operands it stands for `{choice.shown_expansion}`",
        ]

    def words(self) -> Iterator[Word]:
        yield from super().words()
        for name in dict.fromkeys([*pseudo_names(), *self.architecture.instructions.by_mnemonic]):
            for row in pseudo_rows(name):
                if not row.modes:
                    yield Word(name, "pseudo-instruction", row.shown, row.summary, row.shown_expansion)
        yield from directives(_DIRECTIVES, _ALIASES)

    def program_around(
        self, line: str, address: int, labels: Mapping[str, int], registers: Mapping[Register, int]
    ) -> str:
        places = [f".text {address:#x}\n{line}", *(f".data {at:#x}\n{name}:" for name, at in labels.items())]
        return "\n".join([*places, ""])

    def likely_cause(self, slip: Slip) -> str:
        expected, found, part, choice = slip
        right, wrong = part.of(expected.word), part.of(found)
        if part.name == "address" and wrong == right << 2 & 0x3FF_FFFF:
            return "a jump holds a word's number: divide the address by 4"
        if part.name == "address" and wrong == right - self.default_address // 4:
            return f"the code starts at {self.default_address:#010x}, not at 0"
        if expected.instruction.mnemonic == "lui" and part.name == "immediate" and wrong == right - 1:
            return "the low half is sign-extended when it is added, so the high half must be one more"
        if isinstance(choice, Pseudo) and part.name in ("opcode", "funct"):
            return f"`{choice.shown}` stands for `{choice.shown_expansion}`; see --dialect"
        return ""

    def is_equivalent(self, slip: Slip) -> bool:
        """Assemblers differ in how they copy a register and load a small number."""
        expected, found, _, choice = slip
        return isinstance(choice, Pseudo) and _plain_copy(found) == _plain_copy(expected.word)

    def size_rule(self, text: str) -> str:
        return _SIZE_RULES.get(text.split()[0].lower(), "")


def _format(decoded: Decoded) -> str:
    return "FI" if decoded.word >> 21 == _FLOAT_BRANCH else _BY_OPCODE.get(decoded.word >> 26, "I")


def _fixed_meaning(decoded: Decoded, part: Part) -> str:
    number, mnemonic = part.of(decoded.word), decoded.instruction.mnemonic
    if part.name == "opcode":
        return "see funct" if _format(decoded).endswith("R") else mnemonic
    if part.name == "fmt" and number in _PRECISIONS:
        return _PRECISIONS[number]
    return mnemonic if part.name == "funct" else "fixed" if number else "unused"


def _plain_copy(word: int) -> tuple[int, ...]:
    """The destination, source and number of a word that only copies one of the last two; else the word."""
    opcode, rs, rt, rd = word >> 26, word >> 21 & 31, word >> 16 & 31, word >> 11 & 31
    if opcode == 0 and word & 0x7FF in (0x20, 0x21, 0x25) and 0 in (rs, rt):  # add, addu, or
        return rd, rs | rt, 0
    is_same_number = opcode in (8, 9) or (opcode == 13 and not word & 0x8000)  # addi, addiu, ori
    return (rt, rs, word & 0xFFFF) if is_same_number and 0 in (rs, word & 0xFFFF) else (word,)
