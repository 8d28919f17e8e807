"""Put useful work in the delay slot, the instruction after a jump that runs whether or not it is taken.

Best is an instruction from before the jump. Failing that, one is taken from where control goes
next; for a branch it must then do no harm on the other path. What is left gets a `nop`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from stepdown.compiler.backend.code import Line
from stepdown.machines.mips.codegen.frame import ARGUMENTS, FLOAT_ARGUMENTS, FLOATS, WORDS

_PAIRS = {"beq": "bne", "bltz": "bgez", "blez": "bgtz", "bc1t": "bc1f"}
OPPOSITE_BRANCH = _PAIRS | {second: first for first, second in _PAIRS.items()}
CALLS = {"jal", "jalr"}
JUMPS = {"j", "b", "jr"}
TRANSFERS = CALLS | JUMPS | set(OPPOSITE_BRANCH)
STORES = {"sb", "sh", "sw", "swc1", "sdc1"}
LOADS = {"lb", "lbu", "lh", "lhu", "lw", "lwc1", "ldc1"}

# Registers that an operation reads and writes without naming them. `order` keeps in their order all
# the instructions that touch memory or can trap.
_UNNAMED = {
    **dict.fromkeys(("mult", "multu", "div", "divu", "mul"), ((), ("hilo",))),
    **dict.fromkeys(("mfhi", "mflo"), (("hilo",), ())),
    **dict.fromkeys(("bc1t", "bc1f"), (("$fcc0",), ())),
    **dict.fromkeys(CALLS, ((), ("$ra",))),
    **dict.fromkeys((*LOADS, *STORES, "teq"), ((), ("order",))),
}
_NO_RESULT = STORES | TRANSFERS | {"mult", "multu", "div", "divu", "teq"}
_KEEPS_PART = {"movn", "movz", "movt", "movf", "mthc1"}
_PASSED = {"$gp", "$t9", *(each.name for each in ARGUMENTS + FLOAT_ARGUMENTS)}
_SCRATCH = {"hilo", "$fcc0", "$t9", *(each.name for each in WORDS.scratch + FLOATS.scratch)}
_RETURNED = {"$v0", "$v1", "$f0"}

_REGISTER = re.compile(r"\$\w+")
_ACCESS = re.compile(r"(\$\w+), (-?\d+)\((\$\w+)\)")
_LONG_NUMBER = re.compile(r" (-?\d{5,})(?:\(|$)")
LOOK_BACK = 8
LOOK_AHEAD = 60


def is_out_of_reach(line: Line) -> bool:
    """Whether an offset needs more than 16 bits, so that the assembler makes several instructions of it."""
    number = (
        _LONG_NUMBER.search(line.operands) if line.operation in {"addiu", "addu"} | LOADS | STORES else None
    )
    return number is not None and not -0x8000 <= int(number[1]) <= 0x7FFF


class Item:
    """An instruction or a label, with the comments above it."""

    def __init__(self, line: Line, comments: list[Line]) -> None:
        self.line = line
        self.comments = comments
        self.previous = self.next = self
        self.slot: Item | None = None
        self.is_transfer = line.operation in TRANSFERS
        self.is_movable = not (line.label or self.is_transfer or is_out_of_reach(line))
        operation, names = line.operation, _REGISTER.findall(line.operands)
        if operation in ("mtc1", "mthc1"):
            names.reverse()
        elif operation.startswith("c."):
            names.insert(0, "$fcc0")
        results = 0 if operation in _NO_RESULT else 1
        reads, writes = _UNNAMED.get(operation, ((), ()))
        self.reads = {*reads, *names[0 if operation in _KEEPS_PART else results :]}
        self.writes = {*writes, *names[:results]}
        if "$sp" in self.writes:
            self.writes.add("order")

    @property
    def destination(self) -> str:
        return self.line.operands.rpartition(" ")[2]

    def depends_on(self, other: Item) -> bool:
        return not (other.writes.isdisjoint(self.reads | self.writes) and other.reads.isdisjoint(self.writes))

    def is_repeated_by(self, other: Item) -> bool:
        is_same = self.line[:2] == other.line[:2]
        return is_same and "order" not in self.writes and self.writes.isdisjoint(self.reads)

    def follow_with(self, item: Item) -> None:
        item.previous, item.next = self, self.next
        self.next.previous = self.next = item

    def unlink(self) -> Item:
        self.previous.next, self.next.previous = self.next, self.previous
        self.next.comments[:0] = self.comments
        return self


def fill_delay_slots(lines: list[Line], table_entries: set[str], new_labels: Iterator[str]) -> list[Line]:
    code = _Code(lines, new_labels)
    transfers = [item for item in code if item.is_transfer]
    for item in transfers:
        item.slot = _take_from_before(item)
    for item in transfers:
        if item.slot and item.line.operation in OPPOSITE_BRANCH and item.slot.is_repeated_by(item.next):
            item.next.unlink()
        item.slot = item.slot or code.take_from_after(item)
    return code.lines(table_entries)


def _take_from_before(transfer: Item) -> Item | None:
    between = [transfer]
    while len(between) <= LOOK_BACK and (item := between[-1].previous).is_movable:
        blockers = [later for later in between if later.depends_on(item)]
        if not blockers or (len(blockers) == 1 and _step_over(item, blockers[0])):
            return item.unlink()
        between.append(item)
    return None


def _step_over(access: Item, step: Item) -> bool:
    """A load or store can follow the step of its own pointer, if its offset makes up for it."""
    parts = _ACCESS.fullmatch(access.line.operands)
    if not parts or step.line.operation != "addiu" or "order" in step.writes:
        return False
    value, offset, base = parts.groups()
    amount = step.line.operands.removeprefix(f"{base}, {base}, ")
    if value == base or not amount.lstrip("-").isdigit() or abs(int(offset) - int(amount)) > 0x7FFF:
        return False
    access.line = access.line._replace(operands=f"{value}, {int(offset) - int(amount)}({base})")
    return True


class _Code:
    """A ring of items, which `end` closes."""

    def __init__(self, lines: list[Line], new_labels: Iterator[str]) -> None:
        self.new_labels = new_labels
        self.end = Item(Line(label="end"), [])
        comments: list[Line] = []
        for line in lines:
            if line.label or line.operation:
                self.end.previous.follow_with(Item(line, comments))
                comments = []
            else:
                comments.append(line)
        self.labels = {item.line.label: item for item in self if item.line.label}

    def __iter__(self) -> Iterator[Item]:
        item = self.end.next
        while item is not self.end:
            yield item
            item = item.next

    def take_from_after(self, transfer: Item) -> Item | None:
        label = self.labels.get(transfer.destination)
        if label is None or transfer.line.operation in CALLS:
            return None
        first = label
        while first.line.label and first is not self.end:
            first = first.next
        if transfer.line.operation in JUMPS and first.line.operation == "jr":
            transfer.line, transfer.reads = first.line, first.reads
            return first.slot
        if transfer.line.operation in JUMPS:
            return self._take_from_target(transfer, first) if first.is_movable else None
        if self._is_harmless(first, transfer.next):
            return self._take_from_target(transfer, first)
        return transfer.next.unlink() if self._is_harmless(transfer.next, first) else None

    def _take_from_target(self, transfer: Item, first: Item) -> Item:
        if not first.next.line.label or first.next is self.end:
            first.follow_with(Item(Line(label=next(self.new_labels)), []))
            self.labels[first.next.line.label] = first.next
        operands = transfer.line.operands.removesuffix(transfer.destination) + first.next.line.label
        transfer.line = transfer.line._replace(operands=operands)
        return Item(first.line, [])

    def _is_harmless(self, item: Item, other_path: Item) -> bool:
        is_safe = item.is_movable and "order" not in item.writes
        return is_safe and all(self._is_dead(each, other_path) for each in item.writes)

    def _is_dead(self, register: str, start: Item) -> bool:
        """Whether every path writes the register before reading it. Gives up on long ones."""
        work, seen = [start], {self.end}
        while work:
            if (item := work.pop()) in seen:
                continue
            seen.add(item)
            operation, steps = item.line.operation, [item, *filter(None, [item.slot])]
            first = next((each for each in steps if register in each.reads or register in each.writes), None)
            if first is None and operation in CALLS and register in _SCRATCH:
                is_read = register in _PASSED
            elif first is None and operation == "jr":
                is_read = item.destination != "$ra" or register in _RETURNED or register not in _SCRATCH
            elif first is None:
                is_read = operation in CALLS and register in _PASSED
                work += [] if operation in JUMPS else [item.next]
                work += [self.labels[item.destination]] if item.is_transfer and operation not in CALLS else []
            else:
                is_read = register in first.reads
            if is_read or len(seen) > LOOK_AHEAD:
                return False
        return True

    def lines(self, table_entries: set[str]) -> list[Line]:
        """Leaves out the labels that nothing mentions any more, and the code that only they led to."""
        mentioned = table_entries | {
            name for item in self for name in re.findall(r"\.L\w+", item.line.operands)
        }
        lines: list[Line] = []
        is_reachable = True
        for item in self:
            lines += item.comments
            is_reachable |= item.line.label in mentioned
            if item.line.label in mentioned or (is_reachable and not item.line.label):
                lines.append(item.line)
                if item.is_transfer:
                    lines.append(item.slot.line if item.slot else Line("nop", span=item.line.span))
                    is_reachable = item.line.operation not in JUMPS
        return lines
