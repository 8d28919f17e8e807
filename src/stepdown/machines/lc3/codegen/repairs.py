"""Make real instructions of what the rules wrote, and leave out those that change nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from stepdown.compiler.backend.code import Line, parse_line
from stepdown.compiler.backend.reach import Reach
from stepdown.machines.lc3.codegen.rules import as_word, other_signs

IMMEDIATES = range(-16, 16)
OFFSETS = range(-32, 32)
SETS_CODES = {"ADD", "AND", "NOT", "LD", "LDI", "LDR"}
STORES = {"STR", "STI"}
BRANCHES = [f"BR{signs}" for signs in ("", "n", "z", "p", "nz", "np", "zp")]
KEEPS_REGISTERS = {"", *STORES, *BRANCHES}


def repair(body: list[Line], level: int) -> list[Line]:
    return list(_without_needless_tests(_with_real_fields(_without_reloads(body) if level else body)))


def _forgets_everything(line: Line) -> bool:
    return bool(line.label) or (line.operation not in SETS_CODES and line.operation not in KEEPS_REGISTERS)


def _without_reloads(lines: Iterable[Line]) -> Iterator[Line]:
    """Spilled values are loaded for each use, though they are often still in a register."""
    holds: dict[str, str] = {}  # for a register, the place in the frame or the literal that has its value
    for line in lines:
        register, _, source = line.operands.partition(", ")
        is_tracked = line.operation in ("LD", "LDR", "STR") and source.startswith(("R5", "="))
        if _forgets_everything(line) or (line.operation in SETS_CODES and register == "R5"):
            holds = {}
        elif line.operation in STORES:
            is_safe = is_tracked or source.startswith("R6")
            holds = {
                name: each for name, each in holds.items() if each[0] == "=" or (is_safe and each != source)
            }
        elif line.operation in SETS_CODES and is_tracked and holds.get(register) == source:
            continue
        elif line.operation in SETS_CODES:
            holds.pop(register, None)
            twin = next((name for name, each in holds.items() if each == source), None)
            if is_tracked and twin:
                line = line._replace(operation="ADD", operands=f"{register}, {twin}, #0")
        if is_tracked and register != "R3":  # later repairs may change R3
            holds[register] = source
        yield line


def _with_real_fields(lines: Iterable[Line]) -> Iterator[Line]:
    """R3 takes what a field cannot hold. Once it points near one far word, it serves for its neighbours."""
    window: tuple[str, int] | None = None  # R3 is this register plus this number
    for line in lines:
        operation, texts = line.operation, []
        head, _, number = line.operands.rpartition(", #")
        register, _, base = (head or line.operands).partition(", ")
        if operation in ("LDR", "STR") and (offset := int(number)) not in OFFSETS:
            if not window or window[0] != base or offset - window[1] not in OFFSETS:
                window = base, _nearest_step(offset)
                texts = _add("R3", base, window[1])
            texts.append(f"{operation} {register}, R3, #{offset - window[1]}")
        elif operation in ("ADD", "AND") and head and int(number) not in IMMEDIATES:
            texts = _add(register, base, int(number)) if operation == "ADD" else _via_r3(line)
            window = None
        if _forgets_everything(line) or (
            window and operation in SETS_CODES and register in ("R3", window[0])
        ):
            window = None
        yield from (parse_line(text, span=line.span) for text in texts[:-1])
        yield parse_line(texts[-1], line.comment, line.span) if texts else line


def _nearest_step(offset: int) -> int:
    """One that needs no literal, or else one whose literal many offsets can share."""
    step = max(IMMEDIATES[0], min(offset, IMMEDIATES[-1]))
    return step if offset - step in OFFSETS else (offset + 32) // 64 * 64


def _add(result: str, source: str, number: int) -> list[str]:
    if number in IMMEDIATES:
        return [f"ADD {result}, {source}, #{number}"]
    step = IMMEDIATES[-1] if number > 0 else IMMEDIATES[0]
    if number - step in IMMEDIATES:
        return [f"ADD {result}, {source}, #{step}", f"ADD {result}, {result}, #{number - step}"]
    return _via_r3(parse_line(f"ADD {result}, {source}, #{number}"))


def _via_r3(line: Line) -> list[str]:
    registers, _, number = line.operands.rpartition(", #")
    return [f"LD R3, =#{as_word(int(number))}", f"{line.operation} {registers}, R3"]


def _without_needless_tests(lines: Iterable[Line]) -> Iterator[Line]:
    """`ADD R0, R0, #0` only sets the condition codes, and the instruction that made R0 did that."""
    tested = ""
    for line in lines:
        if line.operation == "ADD" and line.operands == f"{tested}, {tested}, #0":
            continue
        if line.operation in SETS_CODES:
            tested = line.operands[:2]
        elif _forgets_everything(line):
            tested = ""
        yield line


class Lc3Reach(Reach):
    literal_reach = 255
    reaches = {"JSR": 1023, **dict.fromkeys(BRANCHES, 255)}  # noqa: RUF012
    barriers = ("BR", "RET", "JMP")
    names_literals = True

    def size(self, line: Line) -> int:
        return 1

    def literal_size(self, text: str) -> int:
        return 1

    def lengthen(self, line: Line, spare_label: str) -> list[Line]:
        jump = Line("JSRR" if line.operation == "JSR" else "JMP", "R3", span=line.span)
        lines = [Line("LD", f"R3, ={line.operands}", span=line.span), jump]
        if line.operation in ("JSR", "BR"):
            return lines
        past = Line(f"BR{other_signs(line.operation[2:])}", spare_label, span=line.span)
        return [past, *lines, Line(label=spare_label)]

    def pool(self, literals: dict[str, str]) -> list[Line]:
        return [Line(".FILL", text, label) for text, label in literals.items()]
