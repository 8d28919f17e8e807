"""Tell LC-3 files from other machines'. Every run imports this, so it stays light."""

import re

LC3TOOLS_MAGIC = b"\x1c\x30\x15\xc0\x01"

_TELLTALE = r"""(?imx) ^[ \t]*+ (?:[\w.-]++[: \t]++)? (?:
      \.(?:orig|fill|blkw|stringz|external|section[ \t]+(?:text|data)) \b
    | (?:add|and|not|ldr|str|ld|ldi|lea|st|sti|jsrr) [ \t]+ r[0-7] \b
    | (?:br[nzp]+|jsr|trap) [ \t]+ \w )"""
# ELF, lines of text in UTF-8 or UTF-16, and SIC's H record after comments in any encoding.
_OTHERS = rb"\x7fELF|(?:\xef\xbb\xbf)?\s*[ -~\t]{7}|\xff\xfe\s*H\0|\xfe\xff\0H|(?m:[^\0]*^H[ -~]{12})"


def object_machine(name: str, data: bytes) -> str | None:
    """A classic `.obj` has no header. SIC's files have the same extension, but are text."""
    suffix = name.lower().rpartition(".")[2]
    is_classic = suffix == "obj" and not re.match(_OTHERS, data)
    is_listed = suffix in ("bin", "hex") and not data.startswith((b"\x7fELF", b"H"))  # H is SIC's
    return "lc3" if is_classic or is_listed or data.startswith(LC3TOOLS_MAGIC) else None


def source_evidence(name: str, text: str) -> dict[str, int]:
    return {"lc3": len(re.findall(_TELLTALE, text))}
