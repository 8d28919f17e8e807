"""Values as people read them: one line of text, and a tree for those who can unfold it."""

from __future__ import annotations

from collections.abc import Iterator

from stepdown.debugger.errors import Refusal
from stepdown.debugger.expressions import Evaluator
from stepdown.debugger.state import InMemory, Item, read
from stepdown.debugger.types import Type, raw
from stepdown.isa.operations import as_float, float_bits
from stepdown.isa.values import constant
from stepdown.tuples import NamedTuple

MAX_ELEMENTS = 200  # in one value, however it nests
FORMATS = {
    "x": "hexadecimal",
    "d": "signed decimal",
    "u": "unsigned decimal",
    "o": "octal",
    "t": "binary",
    "c": "character",
    "f": "floating point",
    "a": "address",
    "s": "string",
}

_ESCAPES = {7: "\\a", 8: "\\b", 9: "\\t", 10: "\\n", 13: "\\r", 92: "\\\\"}


class Shown(NamedTuple):
    """`number` is a scalar's value. `address` is where it lies, and `target` where a pointer points."""

    name: str
    type: str
    text: str
    number: int | float | None = None
    address: int | None = None
    size: int = 0
    target: int | None = None
    children: tuple[Shown, ...] = ()


def show(evaluator: Evaluator, item: Item, name: str = "", format: str = "") -> Shown:
    """`format` is one of `FORMATS`, or empty for the type's own."""
    if format and format not in FORMATS:
        raise Refusal(f"there is no format `/{format}`", f"the formats are {', '.join(FORMATS)}")
    shown = _Shower(evaluator, format).show(item, name)
    if item.is_label and shown.address is not None and item.type.kind != "function":
        return shown._replace(text=f"{evaluator.scope.symbols.describe(shown.address)}: {shown.text}")
    return shown


def examine(evaluator: Evaluator, address: int, bits: int, format: str) -> Iterator[Shown]:
    types, process = evaluator.types, evaluator.scope.symbols.process
    bits = max(bits, types.unit_bits) if bits else types.word.bits
    floats = [each.width for each in process.architecture.registers if each.group == "float"]
    bits = floats[0] if format == "f" and bits not in (32, 64) and floats else bits
    while True:
        if format == "s":
            text, size = _Shower(evaluator, format).text(address)
            shown = Shown("", "char[]", text, None, address, size)
        else:
            shown = show(evaluator, evaluator.scope.at(address, raw(bits)), "", format)
        yield shown
        address += shown.size


def string_codes(evaluator: Evaluator, address: int, most: int) -> list[int]:
    """The characters there, up to a zero or the end of memory."""
    codes: list[int] = []
    start = evaluator.scope.at(address, evaluator.types.array_of(evaluator.types.char, most))
    for index in range(most):
        if index and not evaluator.scope.symbols.process.memory.region_at(address + index):
            break
        if not (code := read(evaluator.state, evaluator.element(start, index)).number):
            break
        codes.append(code)
    return codes


def spelt(codes: list[int], kept: str = "") -> str:
    """Nothing that a guest stores can reach the terminal as a control code, unless it is `kept`."""
    text = bytes(code & 0xFF for code in codes).decode(errors="surrogateescape")
    return "".join(each if each in kept else _spell(each) for each in text)


def quote(codes: list[int], mark: str = '"') -> str:
    return mark + spelt(codes).replace(mark, f"\\{mark}") + mark


def _spell(character: str) -> str:
    if character.isprintable() and character != "\\":
        return character
    return "".join(_ESCAPES.get(byte, f"\\{byte:03o}") for byte in character.encode(errors="surrogateescape"))


class _Shower:
    def __init__(self, evaluator: Evaluator, format: str) -> None:
        self.evaluator = evaluator
        self.format = format
        self.symbols = evaluator.scope.symbols
        self.room = MAX_ELEMENTS

    def show(self, item: Item, name: str) -> Shown:
        type, place = item.type, item.holder
        address = place.address.number if isinstance(place, InMemory) else None
        shown = Shown(name, type.name, "", None, address, self.symbols.types.size(type))
        if type.is_scalar:
            self.room -= 1
            return self._scalar(shown, type, read(self.evaluator.state, item).number)
        if address is None or type.kind in ("function", "void"):
            return shown._replace(text=self.symbols.describe(address or 0), number=address, target=address)
        if self.format == "s" or (type.is_text and not self.format):
            return shown._replace(text=self.string(address, type.length or MAX_ELEMENTS + 1))
        children, texts = [], []
        for label, part in self._parts(item._replace(is_label=False)):
            if self.room <= 0:
                texts.append("...")
                break
            children.append(child := self.show(part, label))
            texts.append(f"{label} = {child.text}" if type.fields and label else child.text)
            self.room -= not part.type.is_scalar
        return shown._replace(text="{" + ", ".join(texts) + "}", children=tuple(children))

    def _parts(self, item: Item) -> Iterator[tuple[str, Item]]:
        yield from ((each.name, self.evaluator.field(item, each)) for each in item.type.fields)
        for index in range(item.type.length):
            part = self.evaluator.element(item, index)
            if part.type.is_raw:  # one base is enough in a list
                part = part._replace(type=Type("signed", "word", part.type.bits))
            yield f"[{index}]", part

    def _scalar(self, shown: Shown, type: Type, bits: int) -> Shown:
        if type.kind == "float" and self.format in ("", "f", "d"):
            real = self._real(bits, type.bits)
            return shown._replace(text=_shortest(real, type.bits), number=real)
        text = self._formatted(type, bits) if self.format else self._natural(type, bits)
        target = bits if type.kind == "pointer" and bits else None
        return shown._replace(text=text, number=type.number(bits), target=target)

    def _real(self, bits: int, width: int) -> float:
        return as_float(self.evaluator.double(Type("float", "", width), constant(bits, width)).number, 64)

    def _natural(self, type: Type, bits: int) -> str:
        number = type.number(bits)
        if spelling := next((name for name, value in type.enumerators.items() if value == number), None):
            return spelling
        if type.kind == "pointer":
            if type.is_text and self.symbols.process.memory.region_at(bits):
                return f"{self.symbols.architecture.hex(bits)} {self.string(bits)}"
            return self.symbols.describe(bits)
        if type.kind == "char":
            return self._character(number)
        if type.kind == "bool" and number in (0, 1):
            return "true" if number else "false"
        if type.is_raw:
            label = self.symbols.label_at(bits) if bits > 0xFF else ""
            return f"{number} ({self._hex(bits, type.bits)}{label and f' <{label}>'})"
        return str(number)

    def _formatted(self, type: Type, bits: int) -> str:
        signed = Type("signed", "", type.bits).number(bits)
        match self.format:
            case "x":
                return self._hex(bits, type.bits)
            case "u":
                return str(bits)
            case "o":
                return f"0o{bits:o}"
            case "t":
                return f"{bits:0{type.bits}b}"
            case "c":
                return self._character(signed)
            case "a":
                return self.symbols.describe(bits)
            case "s":
                return self.string(bits)
            case "f" if type.bits in (32, 48, 64):
                return _shortest(self._real(bits, type.bits), type.bits)
        return str(signed)

    def _hex(self, bits: int, width: int) -> str:
        """In the machine's own style, with as many digits as the value has."""
        prefix, _, form = self.symbols.architecture.hex_form.partition("{")
        return f"{prefix or '0x'}{bits:0{-(-width // 4)}{form[-2]}}"

    def _character(self, number: int) -> str:
        return f"{number} {quote([number], chr(39))}"

    def string(self, address: int, length: int = MAX_ELEMENTS + 1) -> str:
        return self.text(address, length)[0]

    def text(self, address: int, length: int = MAX_ELEMENTS + 1) -> tuple[str, int]:
        """The string in quotes, and how many addresses that accounts for."""
        codes = string_codes(self.evaluator, address, min(length, MAX_ELEMENTS))
        is_cut = len(codes) == MAX_ELEMENTS < length
        return quote(codes) + "..." * is_cut, len(codes) + (not is_cut)


def _shortest(real: float, width: int) -> str:
    """The fewest digits that give the same number back."""
    if width == 32:
        texts = (f"{real:.{digits}g}" for digits in range(1, 10))
        real = next(
            (float(text) for text in texts if as_float(float_bits(float(text), 32), 32) == real), real
        )
    return repr(real) if width in (32, 64) else f"{real:.10g}"
