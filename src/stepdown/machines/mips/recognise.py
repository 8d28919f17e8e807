"""Whether a file is for MIPS. Every run imports this, so it imports nothing and compiles no pattern."""

from __future__ import annotations

# No other machine of ours writes `$` before a register's name, or has these directives.
_REGISTERS = ("$v0", "$v1", "$a", "$t", "$s", "$ra", "$zero", "$f", "$gp", "$k0", "$k1")
_NUMBERED = tuple(f"${digit}" for digit in range(10))
_WORDS = ("syscall", ".asciiz", ".globl", ".text", ".data", ".eqv", ".end_macro", ".section", ".ktext")
_ENOUGH_LINES = 2000


def object_machine(name: str, data: bytes) -> str | None:
    """ELF files and `ar` archives. One made for another processor is refused when it is read."""
    return "mips" if data.startswith((b"\x7fELF", b"!<arch>\n")) else None


def source_evidence(name: str, text: str) -> dict[str, int]:
    count = 0
    for line in text.split("\n"):
        code = line.partition("#")[0].partition(";")[0].partition('"')[0].partition("'")[0]
        words = code.lower().replace(",", " ").replace("(", " ").replace(":", " ").split()
        if words and words[0] != ".":  # a SIC comment
            count += any(word in _WORDS or word.startswith(_REGISTERS + _NUMBERED) for word in words)
            if count == _ENOUGH_LINES:
                break
    return {"mips": count} if count else {}
