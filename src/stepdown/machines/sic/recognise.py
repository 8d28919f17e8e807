"""Tell SIC and SIC/XE files from others, and from each other, at a glance."""

from __future__ import annotations

import re

SAMPLE = 1 << 16

# A header record and then another record, once comments and lines of carets are passed over.
_OBJECT = (
    r"(?:[ \t^]*(?:\..*)?\n)*[ \t]*H[ \t^]*.{0,40}?[0-9A-Fa-f]{4}[ \t^]*[0-9A-Fa-f]{1,6}[ \t^]*\n"
    r"(?:[ \t^]*(?:\..*)?\n)*[ \t]*(?:T[ \t^]*[0-9A-Fa-f]{4}|[DR][ \t^]*\w|E[ \t^0-9A-Fa-f]*$)"
)
_STATEMENT = r"(?im)^(?:\d+[ \t]+)?(?:[\w$&]+:?)?[^\S\n]*(?<![\w$&])"
_ONLY_HERE = (
    r"(?:RSUB\b(?!:)|START[^\S\n]+\d|\+?(?:LD[AXLTSF]|LDCH|ST[AXLTS]|STCH|JSUB|J(?:EQ|LT|GT)|TIXR?|COMPR?|"
    r"[TRW]D|RES[BWF]|BYTE|WORD|RMO|EXT(?:DEF|REF))[^\S\n]+(?![Rr][0-7] *,)[-\w#@=*&])"
)
_PLAINLY_XE = (
    r"(?:\+(?:JSUB|LD[ABT])|CLEAR|RMO|TIXR|COMPR|LD[BST]|(?:LD[AX]|COMP|ADD)(?=[ \t]+#))[ \t]+[^\s.]+[ \t]*$"
)


def object_machine(name: str, data: bytes) -> str | None:
    """Records do not say which machine they are for, and SIC/XE runs them all."""
    head = data[:SAMPLE].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")  # UTF-16 and byte-order marks
    if head.lstrip()[:1] not in (b"H", b".", b"^"):
        return None
    text = head.decode("latin-1").replace("\r\n", "\n").replace("\r", "\n")
    return "sicxe" if re.match(_OBJECT, text, re.MULTILINE) else None


def source_evidence(name: str, text: str) -> dict[str, int]:
    sample = text[:SAMPLE]
    upper = sample.upper()
    if not any(word in upper for word in ("START", "LD", "RSUB", "WORD", "BYTE", "RES", "STA", "JSUB")):
        return {}
    count = len(re.findall(_STATEMENT + _ONLY_HERE, sample))
    if not count:
        return {}
    if re.search(_STATEMENT + _PLAINLY_XE, re.split(r"\sEND\b", sample, maxsplit=1)[0]):
        return {"sicxe": count}
    from stepdown.machines.sic.syntax.dialects import is_plain_sic

    return {"sic" if is_plain_sic(name, text) else "sicxe": count}
