"""An LC-3 as the classic lc3sim presents it: files are loaded into a machine that is already on.

Grading scripts compare its output line by line. So where lc3sim shows the insides of its operating
system, as in the registers after a HALT, we show the same numbers.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

import stepdown
from stepdown.debugger import Event, Session
from stepdown.engine.host import Keyboard
from stepdown.machines.lc3.addresses import BOOT, DEVICE_PAGE, DSR, MCR, MEMORY_END
from stepdown.machines.lc3.registers import (
    GENERAL,
    R0,
    R1,
    R6,
    R7,
    N,
    P,
    Z,
    condition_codes,
    set_condition_codes,
)
from stepdown.objects.model import ObjectFile

HALT_WORD, RET_WORD = 0xF025, 0xC1C0
HALT_ROUTINE, AFTER_HALT = 0x048E, 0x0494
CODES = {P: "POSITIVE", Z: "ZERO", N: "NEGATIVE"}
CODES_SHIFT = 9  # its PSR holds NZP where a branch has them
WORDS_IN_A_ROW = 12

_ESCAPES = {7: "a", 8: "b", 9: "t", 10: "n", 11: "v", 12: "f", 13: "r", 27: "e", 34: '"', 44: "'", 92: "\\"}
_NOT_CLASSIC = ("SUB", "MUL", "JMPT", "RTT")


class ClassicLc3:
    def __init__(self, keyboard: Keyboard) -> None:
        blank = f".ORIG x{BOOT:X}\nHALT\n.BLKW {DEVICE_PAGE - BOOT - 1}\n.END"
        built = stepdown.build([stepdown.Source("lc3sim.asm", blank)], stepdown.Settings("lc3", "2"))
        self.session = Session(built, stdin=keyboard, checked_steps=0)
        self.process = self.session.process
        self.labels = {"TRAP_HALT": HALT_ROUTINE}
        self.breakpoints: dict[int, int] = {}  # the session's number for each address
        self.instruction_register = 0
        with self.session.editing() as process:
            process[R6] = 0
            process.poke(HALT_ROUTINE, 16, HALT_WORD)
            process.poke(AFTER_HALT, 16, 0x0E00 | HALT_ROUTINE - AFTER_HALT - 1 & 0x1FF)  # BR back to it
        self.halt()

    def halt(self) -> None:
        with self.session.editing() as process:
            process[R0], process[R1], process[R7] = 0, 0x7FFF, HALT_ROUTINE + 2
            set_condition_codes(process.registers, Z)
            process.exit = None
            process.go_to(AFTER_HALT)
        self.instruction_register = 0xB1AE

    def load(self, module: ObjectFile) -> int:
        """Gives the origin, where PC now is."""
        with self.session.editing() as process:
            for section in module.sections:
                start = section.address or 0
                process.memory.poke(start, bytes(section.data))
                self.labels = {
                    name: at for name, at in self.labels.items() if not 0 <= at - start < section.size
                }
            process.go_to(module.sections[0].address or 0)
        return process.pc

    def note_last_instruction(self, event: Event) -> None:
        """Fast code keeps no instruction register, so we look a step back."""
        session = self.session
        if event.reason == "fault" or not session.steps:
            self.instruction_register = self.word(self.process.pc)
        else:
            session.go_to(session.steps - 1)
            address, word = self.process.pc, self.word(self.process.pc)
            session.go_to(session.steps + 1)
            is_whole_trap = word >> 12 == HALT_WORD >> 12 and self.process.pc == address + 1
            self.instruction_register = RET_WORD if is_whole_trap else word

    def word(self, address: int) -> int:
        return 0x8000 if address in (DSR, MCR) else self.process.peek(address, 16)

    def address(self, text: str) -> int | None:
        """A label, hexadecimal with or without `x`, or decimal after `#`."""
        labelled = next((at for name, at in self.labels.items() if name.upper() == text.upper()), None)
        number = re.fullmatch(r"#\+?([0-9]{1,9})|x?(?:0x)?([0-9a-f]{1,9})", text, re.IGNORECASE)
        if labelled is not None or number is None:
            return labelled
        value = int(number[1]) if number[1] else int(number[2], 16)
        return value if value < MEMORY_END else None

    def registers(self) -> str:
        process, codes = self.process, condition_codes(self.process.registers)
        status = f"PSR=x{codes << CODES_SHIFT:04X} ({CODES[codes]})"
        general = "".join(f"{each.name}=x{process[each]:04X} " for each in GENERAL)
        first = f"PC=x{process.pc:04X} IR=x{self.instruction_register:04X} {status}"
        return "\n".join([first, general, self.line(process.pc)])

    def _label(self, address: int) -> str:
        return next((name for name, at in reversed(self.labels.items()) if at == address), "")

    def line(self, address: int) -> str:
        mnemonic, operands = self._disassembly(address)
        mark = "B" if address in self.breakpoints else " "
        place = f"{mark} {self._label(address):>16.16} x{address:04X}"
        return f"{place} x{self.word(address):04X} {mnemonic:<6}{operands}"

    def _disassembly(self, address: int) -> tuple[str, str]:
        word = self.word(address)
        if 0 < word < 0x100:
            plain = f"'{chr(word)}'" if 32 <= word < 127 else f"x{word:02X}"
            return ".FILL", f"'\\{_ESCAPES[word]}'" if word in _ESCAPES else plain
        if not word & 0xF1FF:  # a branch to the next word
            return "NOP", ""
        decoded = self.process.architecture.decode(word.to_bytes(2, self.process.byte_order), address)
        if decoded is None or decoded.instruction.mnemonic in _NOT_CLASSIC:
            return ".FILL", self._label(word) or f"x{word:04X}"
        mnemonic, _, operands = str(decoded).partition(" ")
        named = re.sub(
            r"x([0-9A-F]{4})", lambda target: self._label(int(target[1], 16)) or target[0], operands
        )
        return mnemonic.upper(), named.replace(", ", ",")

    def listing(self, start: int, end: int) -> Iterator[str]:
        return (self.line((start + offset) % MEMORY_END) for offset in range((end - start) % MEMORY_END))

    def dump(self, start: int, end: int) -> Iterator[str]:
        end += MEMORY_END * (start > end)
        for row in range(start - start % WORDS_IN_A_ROW, end, WORDS_IN_A_ROW):
            addresses = range(row, row + WORDS_IN_A_ROW)
            words = [self.word(each % MEMORY_END) if start <= each < end else None for each in addresses]
            numbers = "".join(" " * 5 if each is None else f"{each:04X} " for each in words)
            text = "".join(" " if each is None else chr(each) if 32 <= each < 127 else "." for each in words)
            yield f"{row % MEMORY_END:04X}: {numbers} {text}"
