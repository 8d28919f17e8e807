"""Tell SIC and SIC/XE files from others, and from each other. Every run imports this, so it stays light."""

from __future__ import annotations

import re
from itertools import pairwise

SAMPLE_BYTES = 1 << 16
SAMPLE_LINES = 2000

# Mnemonics that no other machine of ours has.
_SIC = {"LDA", "LDX", "LDL", "LDCH", "STA", "STX", "STL", "STCH", "JSUB", "JEQ", "JLT", "JGT"}
_SIC |= {"COMP", "TIX", "TD", "RD", "WD", "RESB", "RESW", "BYTE", "WORD"}
_XE = {"LDS", "LDT", "LDF", "STS", "STT", "STF", "RMO", "COMPR", "TIXR", "SHIFTL", "EXTDEF", "EXTREF"}

_HEADER = r"H[ \t^]*[^\s^]*(?:[ \t^]*[0-9A-Fa-f]{6}|[ \t^]+[0-9A-Fa-f]{4,6}){2}[ \t^]*$"


def object_machine(name: str, data: bytes) -> str | None:
    """Records do not say which machine they are for, and SIC/XE runs them all."""
    head = data[:SAMPLE_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")  # UTF-16, byte-order marks
    lines = (line.strip(b" \t^") for line in head.splitlines())
    first = next((line for line in lines if line and not line.startswith(b".")), b"")
    is_header = first.startswith(b"H") and len(first) < 80 and re.match(_HEADER, first.decode("latin-1"))
    return "sicxe" if is_header else None


def source_evidence(name: str, text: str) -> dict[str, int]:
    count, is_xe, has_ended = 0, False, False
    for line in text.split("\n", SAMPLE_LINES)[:SAMPLE_LINES]:
        words = [*line.partition(".")[0].partition(";")[0].upper().split(None, 4), ""]
        if words[0].isdigit():  # a line number
            del words[0]
        for word, operand in pairwise(words[:3]):
            bare = word.removeprefix("+")
            if word.startswith("#"):
                break
            is_start = word == "START" and operand[:1].isdigit()
            if is_start or bare == "RSUB" or (operand and (bare in _SIC or bare in _XE)):
                count += 1
                is_xe |= not has_ended and (word != bare or bare in _XE or operand[:1] in ("#", "@"))
                break
        has_ended |= "END" in words[:2]
    if not count or is_xe:
        return {"sicxe": count} if count else {}
    from stepdown.machines.sic.syntax.dialects import is_plain_sic

    return {"sic" if is_plain_sic(name, text) else "sicxe": count}
