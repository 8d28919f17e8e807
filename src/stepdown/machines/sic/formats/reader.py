"""Read object programs, in every form in which the book and its readers write them.

Fields may be fixed in width or split by carets, bars or blanks. External names may be reference numbers
(`R02LISTB`, `M00002405+02`), and a SIC program may carry a relocation bit mask in each T record,
which shows as an odd number of digits.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable

from stepdown.machines.sic.instructions import SIC
from stepdown.machines.sic.registers import XE_MEMORY
from stepdown.machines.sic.relocations import MAX_HALF_BYTES, SIC_ADDRESS, modification
from stepdown.objects.allowance import allowance_for
from stepdown.objects.model import ObjectFile, Placement, Relocation, Section, Symbol
from stepdown.source.diagnostics import BuildError, Mistake, Report, error
from stepdown.source.files import decode_source
from stepdown.source.text import Span

MAX_RECORD_LENGTH = 2000
MAX_SECTIONS = 10_000
MAX_TOTAL_BYTES = 16 << 20

_HEX = "[0-9A-Fa-f]"
_FIXED_HEADER = rf"\s*(\S*?)\s*({_HEX}{{6}})\s*({_HEX}{{6}})"
_SPACED_HEADER = rf"\s*(\S*)\s+({_HEX}{{1,6}})\s+({_HEX}{{1,6}})"


def read(name: str, data: bytes) -> list[ObjectFile]:
    source, report = decode_source(name, data), Report()
    modules: list[ObjectFile] = []
    section: _SectionReader | None = None
    total = 0
    for number, line in enumerate(source.lines, 1):
        text = line.replace("^", " ").replace("|", " ").strip(" \t\x1a\xa0")
        span = source.span_of_line(number)
        if not text or text[0] == ".":
            continue
        kind, fields = text[0], text[1:]
        if len(text) > MAX_RECORD_LENGTH:
            raise BuildError(error("too-large", f"a record may have {MAX_RECORD_LENGTH:,} characters", span))
        if (kind == "H") != (section is None):
            wanted = "an E record to end the section" if section else "an H record"
            raise BuildError(*report.diagnostics, error("bad-record", f"expected {wanted}", span))
        try:
            if section is None:
                section = _SectionReader(fields, span, is_first=not modules)
            elif kind == "E":
                ended, section = section, None
                total += ended.section.size
                modules.append(ended.end(fields, span))
            else:
                _RECORDS.get(kind, _SectionReader.unknown)(section, fields, span)
        except Mistake as mistake:
            report.add(mistake.diagnostic)
            if kind == "H":
                break
        if len(modules) > MAX_SECTIONS or total > MAX_TOTAL_BYTES:
            message = f"an object file may hold {MAX_SECTIONS:,} sections and {MAX_TOTAL_BYTES >> 20} MiB"
            raise BuildError(error("too-large", message, span))
    if section or not (modules or report.errors):
        report.add(error("bad-record", "the file ends without an E record", span, help="is it cut short?"))
    report.raise_if_failed()
    allowance_for(name, len(data)).spend(total)  # for an archive: one T record can stand for a megabyte
    return modules


def _wrong(message: str, span: Span, help: str = "") -> Mistake:
    return Mistake(error("bad-record", message, span, help=help))


class _SectionReader:
    def __init__(self, fields: str, span: Span, *, is_first: bool) -> None:
        self.is_first = is_first
        header = re.fullmatch(_FIXED_HEADER, fields) or re.fullmatch(_SPACED_HEADER, fields)
        if not header:
            raise _wrong(
                "an H record holds a name, a start address and a length", span, "HCOPY  00100000107A"
            )
        name, self.start = header[1], int(header[2], 16)
        self.module = ObjectFile(name, "sicxe", "big")
        self.section = Section(name, "code", self.start or None)
        self.section.size = int(header[3], 16)
        if self.start + self.section.size > XE_MEMORY:
            raise _wrong(f"this section would end at {self.start + self.section.size:X}, past memory", span)
        self.module.sections.append(self.section)
        self.numbered: dict[str, str] = {"01": name}
        self.modifications: list[tuple[int, int, str, str, Span]] = []
        self.is_relocatable = False
        if name:
            self.module.symbols[name] = Symbol(name, self.section, 0, "global", span, size=self.section.size)

    def unknown(self, fields: str, span: Span) -> None:
        raise _wrong("a record starts with H, D, R, T, M or E", span)

    def define(self, fields: str, span: Span) -> None:
        pairs = re.findall(rf"(?<!\S)(\S++)\s++({_HEX}{{1,6}})(?!\S)", fields)
        if [word for pair in pairs for word in pair] != fields.split():
            pairs = re.findall(rf"(\S{{1,6}})\s*+({_HEX}{{6}})", fields)
        if "".join(map("".join, pairs)) != "".join(fields.split()):
            raise _wrong("a D record holds names, each followed by its address", span)
        for name, digits in pairs:
            self.module.symbols[name] = Symbol(
                name, self.section, int(digits, 16) - self.start, "global", span
            )
        self.is_relocatable = True

    def refer(self, fields: str, span: Span) -> None:
        if fields.lstrip()[:1].isdigit():
            self.numbered.update(re.findall(r"(\d\d)\s*(\S{1,6}?(?=\s|$)|\S{6})", fields))
            names = list(self.numbered.values())[1:]
        else:
            names = re.findall(r"\S{1,6}" if fields[:1].strip() else r"\S+", fields)
        for name in names:
            self._symbol(name, span)
        self.is_relocatable = True

    def _symbol(self, name: str, span: Span) -> Symbol:
        fresh = Symbol(name, binding="global", span=span, is_defined=False)
        return self.module.symbols.setdefault(name, fresh)

    def text(self, fields: str, span: Span) -> None:
        digits = "".join(fields.split())
        if not re.fullmatch(f"{_HEX}{{8,}}", digits):
            raise _wrong("a T record holds an address, a count and bytes, all in hexadecimal", span)
        offset, count, code = int(digits[:6], 16) - self.start, int(digits[6:8], 16), digits[8:]
        mask, code = (int(code[:3], 16), code[3:]) if len(code) == 2 * count + 3 else (0, code)
        if len(code) != 2 * count:
            raise _wrong(f"the count is {count:02X}, or {count} bytes, but {len(code) / 2:g} follow", span)
        self._check_inside(offset, count, span)
        self._grow(offset + count)
        self.section.data[offset : offset + count] = bytes.fromhex(code)
        self.section.placements.append(Placement(offset, count, span, "instruction"))
        self.is_relocatable |= len(digits) % 2 == 1  # it has a mask
        for word in range(min(12, count // 3) if not self.start else 0):
            if mask & 0x800 >> word:
                self.section.relocations.append(
                    Relocation(offset + 3 * word + 1, SIC_ADDRESS, self.section, 0, span)
                )

    def modify(self, fields: str, span: Span) -> None:
        parts = re.fullmatch(rf"({_HEX}{{6}})({_HEX}{{2}})(?:([-+])(\S+))?", "".join(fields.split()))
        if not parts or not 1 <= int(parts[2], 16) <= MAX_HALF_BYTES:
            raise _wrong(
                "an M record holds an address, 01 to 06 half-bytes, and perhaps +NAME or -NAME", span
            )
        address, half_bytes = int(parts[1], 16), int(parts[2], 16)
        offset = address - self.start if address >= self.start else address  # tools differ, under START 1000
        self._check_inside(offset, (half_bytes + 1) // 2, span)
        self._grow(offset + (half_bytes + 1) // 2)
        name = parts[4] or self.module.name
        if name.isdigit() and name not in self.numbered:
            raise _wrong(f"no R record gives the reference number {name}", span)
        self.modifications.append((offset, half_bytes, parts[3] or "+", self.numbered.get(name, name), span))
        self.is_relocatable = True

    def _check_inside(self, offset: int, size: int, span: Span) -> None:
        if offset < 0 or offset + size > self.section.size:
            end = self.start + self.section.size
            if offset < 0 or self.start + offset + size > XE_MEMORY:
                raise _wrong(f"this lies outside the section, {self.start:06X} up to {end:06X}", span)
            self.section.size = offset + size  # after an ORG, SicTools' length falls short

    def _grow(self, size: int) -> None:
        self.section.data += bytes(max(0, size - len(self.section.data)))

    def end(self, fields: str, span: Span) -> ObjectFile:
        section, digits = self.section, fields.strip()
        if not re.fullmatch(f"{_HEX}{{0,6}}", digits):
            raise _wrong("an E record holds the address at which to start, or nothing", span)
        entry = max(0, int(digits or "0", 16) - self.start)
        if digits:
            self.module.entry = Symbol(self.module.name, section, entry, span=span)
        self._relocate()
        first = section.data[entry : entry + 1] if digits and self.is_first else b""
        if first and _is_plain_sic(first[0]) and not self.is_relocatable:
            section.address = self.start  # it is full of addresses, and nothing says where they are
        return self.module

    def _relocate(self) -> None:
        section, terms = self.section, Counter(offset for offset, *_ in self.modifications)
        for offset, half_bytes, sign, name, span in self.modifications:
            is_own = name == self.module.name
            if is_own and self.start:
                continue  # an absolute program's addresses are already whole
            is_negative = not is_own and half_bytes == 5 and section.data[offset] & 8  # as in `+LDA NAME-3`
            kind = modification(half_bytes, 1 if sign == "+" else -1, terms[offset] == 1 and not is_negative)
            if is_own and half_bytes == 4 and sign == "+":
                kind = SIC_ADDRESS
            target = section if is_own else self._symbol(name, span)
            section.relocations.append(Relocation(offset, kind, target, 0, span))


def _is_plain_sic(opcode: int) -> bool:
    return SIC.find(opcode << 16, 24) is not None


_RECORDS: dict[str, Callable[[_SectionReader, str, Span], None]] = {
    "D": _SectionReader.define,
    "R": _SectionReader.refer,
    "T": _SectionReader.text,
    "M": _SectionReader.modify,
}
