"""SIC and SIC/XE in the words of Beck's book: n, i, x, b, p, e, target addresses and records."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from stepdown.isa.table import Decoded, Instruction
from stepdown.isa.values import Register
from stepdown.machines.guide import Guide, Part, Slip, Word, directives
from stepdown.machines.sic.instructions.forms import IMMEDIATE, INDIRECT, SIMPLE
from stepdown.machines.sic.registers import DIFFERENCE, WORD_MASK, B, X
from stepdown.machines.sic.relocations import half_bytes_of, sign_of
from stepdown.machines.sic.syntax.addressing import Reach
from stepdown.machines.sic.syntax.section import Module
from stepdown.objects.model import Choice, ObjectFile, Relocation, Symbol

_DIRECTIVES = {
    "name START address": "Begin a program. At address 0 it can be loaded anywhere.",
    "END label": "End the program, and say where it starts to run.",
    "BYTE constant": "Bytes, written as characters, `C'EOF'`, or in hexadecimal, `X'F1'`.",
    "WORD number": "One word of three bytes.",
    "RESB count": "Reserve bytes. They take room but make no object code.",
    "RESW count": "Reserve words of three bytes. They take room but make no object code.",
    "name EQU expression": "Give a name to a number or an address. `*` is the location counter.",
    "ORG address": "Move the location counter.",
    "name MACRO parameters": "Begin a macro's definition.",
    "MEND": "End a macro's definition.",
    "&name SET expression": "In a macro, set a macro-time variable.",
    "IF (condition)": "In a macro, expand what follows only if the condition holds.",
    "ELSE": "Begin the other branch of an IF.",
    "ENDIF": "End an IF.",
    "WHILE (condition)": "In a macro, expand what follows for as long as the condition holds.",
    "ENDW": "End a WHILE.",
}
_XE_DIRECTIVES = {
    "FLOT number": "One float of six bytes.",
    "RESF count": "Reserve floats of six bytes.",
    "BASE address": "Promise that register B holds this address. It does not load B: `LDB` does.",
    "NOBASE": "Withdraw the promise that BASE made.",
    "LTORG": "Put the literals used so far here, rather than at the end.",
    "USE name": "Go on in a program block. Blocks are laid out one after another.",
    "name CSECT": "Begin a control section, which is assembled and relocated on its own.",
    "EXTDEF names": "Let other control sections use these symbols.",
    "EXTREF names": "Use symbols of other control sections. Instructions need format 4 to reach them.",
}
_SIZE_RULES = {
    r"\bRESW\b": "RESW reserves three bytes for each word, and its count is decimal",
    r"\bRESB\b": "RESB's count is decimal",
    r"^=": "a literal goes in the pool at the next LTORG or END, once however often it is used",
    r"\bBYTE\s+X'": "X'..' takes one byte for every two digits",
    r"\bBYTE\s+C'": "C'..' takes one byte for each character between the quotes",
    r"\bWORD\b": "WORD takes three bytes, whatever its value",
    r"^\+": "`+` asks for format 4, which takes four bytes",
}
_MODES = {
    0: "the plain SIC form",
    IMMEDIATE: "immediate: the operand is the target address itself",
    INDIRECT: "indirect: the target address holds the operand's address",
    SIMPLE: "simple: the operand is at the target address",
}
_MODE_RULES = {
    0: "on plain SIC the opcode fills the first byte, with nothing added",
    IMMEDIATE: "`#` is immediate addressing, n=0 and i=1: add 1 to the opcode",
    INDIRECT: "`@` is indirect addressing, n=1 and i=0: add 2 to the opcode",
    SIMPLE: "without `#` or `@`, format 3 and 4 have n=1 and i=1: add 3 to the opcode",
}
_FLAGS = {
    "x": ("not indexed", "indexed: add X"),
    "b": ("not base-relative", "base-relative: add B"),
    "p": ("not PC-relative", "PC-relative: add the address of the next instruction"),
    "e": ("format 3", "format 4"),
}
_X, _B, _P = 0x8000, 0x4000, 0x2000  # in a word of three bytes


class SicGuide(Guide):
    radix = 16
    comment = "."
    pc_is_next = True
    last_result = DIFFERENCE
    has_records = True
    name_length = 6

    def format_name(self, decoded: Decoded) -> str:
        return "SIC format" if decoded.size == 3 and not _ni(decoded) else f"format {decoded.size}"

    def parts(self, decoded: Decoded) -> list[Part]:
        row, ni = decoded.instruction, _ni(decoded)
        if decoded.size < 3:
            return super().parts(decoded)
        top, name = row.width, row.mnemonic.lstrip("+")

        def flag(letter: str, shift: int) -> Part:
            return Part(letter, shift, 1, _FLAGS[letter][decoded.word >> shift & 1])

        opcode = f"{name}, {decoded.word >> top - 8 & 0xFC:02X}"
        if not ni:
            address = Part("address", 0, 15, f"{decoded.word & 0x7FFF:04X}")
            return [Part("opcode", 16, 8, opcode), flag("x", 15), address]
        last = Part("displacement" if top == 24 else "address", 0, top - 12, "")
        number, digits = decoded.numbers.get("disp", 0), f"{last.of(decoded.word):0{last.width // 4}X}"
        return [
            Part("opcode", top - 6, 6, opcode),
            Part("n", top - 7, 1, _MODES[ni]),
            Part("i", top - 8, 1, ""),
            *(flag(letter, top - 9 - index) for index, letter in enumerate(_FLAGS)),
            last._replace(meaning=digits + f", which is -{-number:X}" * (number < 0)),
        ]

    def target_steps(self, decoded: Decoded, registers: Mapping[Register, int]) -> list[str]:
        numbers, terms = decoded.numbers, dict[str, int | None]()
        if "x" not in numbers:
            return []
        if "disp" in numbers and decoded.word & _P:
            terms["(PC)"] = decoded.address + decoded.size
        if "disp" in numbers and decoded.word & _B:
            terms["(B)"] = registers.get(B)
        name = "disp" if "disp" in numbers else "address"
        terms[name] = numbers[name]
        if numbers["x"]:
            terms["(X)"] = registers.get(X)
        values = [each for each in terms.values() if each is not None]
        sides = [" + ".join(terms)]
        if len(terms) > 1:
            shown = (term if value is None else f"{value:X}" for term, value in terms.items())
            sides.append(" + ".join(shown).replace("+ -", "- "))
        if len(values) == len(terms):
            sides.append(f"{sum(values) & WORD_MASK:X}")
        return [" = ".join(["TA", *sides])]

    def reasons(self, choice: Choice) -> list[str]:
        assert isinstance(choice, Reach)
        rule, target, pc, base = choice
        from_pc = f"{target:04X} - {pc:04X} = {target - pc:X}"
        too_far = f"PC-relative comes first, but {from_pc} is outside -800 to 7FF"
        return {
            "sic": [f"the SIC format holds the whole address, {target:04X}"],
            "format 4": [f"`+` asks for format 4, which holds the whole address, {target & 0xFFFFF:05X}"],
            "number": [f"{target} is a plain number that fits in 12 bits, so nothing is added to it"],
            "pc": [f"PC-relative comes first, and {from_pc} is within -800 to 7FF"],
            "base": [
                too_far if not -2048 <= target - pc < 2048 else "a plain number cannot be PC-relative",
                f"base-relative comes next, and {target:04X} - {base or 0:04X} = {target - (base or 0):X} "
                "is within 0 to FFF",
            ],
            "direct": [too_far, "no BASE reaches it, but the address itself fits in 12 bits"],
        }[rule]

    def words(self) -> Iterator[Word]:
        yield from super().words()
        yield from directives(_DIRECTIVES | (_XE_DIRECTIVES if self.architecture.name != "sic" else {}))

    def syntax(self, row: Instruction) -> str:
        if "x" not in row.fields:
            return super().syntax(row)
        return f"{row.mnemonic} {'[#|@]' * (self.architecture.name != 'sic')}m[,X]"

    def program_around(
        self, line: str, address: int, labels: Mapping[str, int], registers: Mapping[Register, int]
    ) -> str:
        def near(other: int) -> str:  # so that it is an address, and not a plain number
            return f"*{other - address:+}"

        names = [f"{name} EQU {near(value)}" for name, value in labels.items()]
        base = [f" BASE {near(registers[B])}"] if B in registers else []
        return "\n".join([f"_LINE START 0x{address:X}", *names, *base, f" {line}", " END", ""])

    def holds_records(self, text: str) -> bool:
        return bool(
            re.search(r"(?m)^[ \t]*T[ \t^|]*[0-9A-Fa-f]{4,6}[ \t^|]*[0-9A-Fa-f]{2}[ \t^|]*\w\w", text)
        )

    def likely_cause(self, slip: Slip) -> str:
        expected, found, part, choice = slip
        reach, number = choice if isinstance(choice, Reach) else None, part.of(found)
        has_sic_opcode = part.name == "opcode" and part.shift == 16 and part.of(expected.word ^ found) < 4
        if has_sic_opcode or (part.name in ("n", "i") and expected.size > 2):
            return _MODE_RULES[_ni(expected)]
        if part.name == "x":
            return "x is 1 exactly when the operand ends in `,X`"
        if part.name == "e":
            return "e is 1 exactly when the mnemonic starts with `+`"
        if part.name in ("b", "p"):
            if reach and reach.rule == "number":
                return "a plain number is not an address: b and p are both 0"
            if expected.size == 4:
                return "format 4 holds a whole address, so b and p are both 0"
            return "; ".join(self.reasons(reach)) if reach else "with no operand, all four flags are 0"
        if part.name == "count":
            return "a shift's count is stored less one"
        if part.name in ("r1", "r2"):
            return "the registers are numbered A=0, X=1, L=2, B=3, S=4, T=5, F=6, PC=8, SW=9"
        if reach and reach.rule == "base" and number == (reach.target - reach.pc) & 0xFFF:
            return "with b=1 the displacement counts from the address that BASE named, not from PC"
        if reach and reach.rule == "base" and number == reach.target & 0xFFF:
            return f"nothing was subtracted: BASE names the address {reach.base:04X}"
        return ""

    def is_equivalent(self, slip: Slip) -> bool:
        """The book tries PC before BASE, but either will do; and so will plain SIC's RSUB."""
        expected, found, _, choice = slip
        if expected.instruction.mnemonic == "RSUB":
            return found == expected.word & ~(SIMPLE << 16)
        if not isinstance(choice, Reach) or choice.rule != "pc" or choice.base is None:
            return False
        from_base = choice.target - choice.base
        return 0 <= from_base < 4096 and found == expected.word & -_X | _B | from_base

    def data_cause(self, text: str, expected: bytes, found: bytes) -> str:
        if re.search(r"(?i)\bX'", text) and found[:1] == expected.hex().upper().encode()[:1]:
            return "X'..' is already hexadecimal: copy its digits, not their character codes"
        return ""

    def size_rule(self, text: str) -> str:
        return next((rule for pattern, rule in _SIZE_RULES.items() if re.search(pattern, text.upper())), "")

    def block_address(self, module: ObjectFile, address: int) -> int:
        starts, low = module.blocks.values() if isinstance(module, Module) else (), module.sections[0].address
        return address - max((each for each in starts if each <= address - (low or 0)), default=0)

    def relocation_text(self, relocation: Relocation, address: int) -> str:
        name, is_added = getattr(relocation.target, "name", ""), sign_of(relocation.type) > 0
        is_bare = is_added and not isinstance(relocation.target, Symbol)
        term = "" if is_bare else f"{'-+'[is_added]}{name}"
        return f"M{address:06X}{half_bytes_of(relocation.type):02X}{term}"


def _ni(decoded: Decoded) -> int:
    return decoded.word >> decoded.instruction.width - 8 & 3
