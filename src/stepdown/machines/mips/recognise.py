"""Whether a file is for MIPS. Every run imports this, so it imports nothing and compiles no pattern."""

from __future__ import annotations

# No other machine of ours has these words, or writes `$` before a register's name.
_WORDS = {
    *("syscall", ".asciiz", ".globl", ".text", ".data", ".eqv", ".end_macro", ".section", ".ktext", ".word"),
    *("jal", "jr", "li", "lw", "addi", "addiu", "beq", "bne"),
    *("$zero", "$at", "$gp", "$sp", "$fp", "$ra"),
    *(f"${family}{number}" for family in "vatsk" for number in range(10)),
    *(f"${family}{number}" for family in ("", "f") for number in range(32)),
}
_PUNCTUATION = str.maketrans(",():\t", "     ")
_ENOUGH_LINES = 2000


def object_machine(name: str, data: bytes) -> str | None:
    """An ELF file. One made for another processor is refused when it is read."""
    return "mips" if data.startswith(b"\x7fELF") else None


def source_evidence(name: str, text: str) -> dict[str, int]:
    count = 0
    for line in text.lower().translate(_PUNCTUATION).split("\n"):
        for comment_or_string in ("#", ";", '"', "'", ". "):  # the last is SIC's comment
            line = line.partition(comment_or_string)[0]
        count += not _WORDS.isdisjoint(line.split())
        if count == _ENOUGH_LINES:
            break
    return {"mips": count} if count else {}
