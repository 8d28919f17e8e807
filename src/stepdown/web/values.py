"""Registers, memory and the stack, as the page draws them.

Each value carries its *place*: an expression and a frame, which the page hands back to change the
value or to ask who wrote it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby

from stepdown.debugger import Refusal, Session, Shown, StackFrame
from stepdown.debugger.showing import show
from stepdown.tuples import NamedTuple
from stepdown.web.messages import Answer, line_key

MEMORY_ROWS = 12
MAX_FRAMES = 24
MAX_PARTS = 16  # of one array or structure
MAX_POINTEES = 12
MAX_LANDMARKS = 60


class Place(NamedTuple):
    expression: str
    level: int = 0


class Slot(NamedTuple):
    name: str
    value: Shown
    place: Place


class Values:
    """Remembers what it showed at the last stop, to mark what has changed."""

    def __init__(self, session: Session, is_absent: Callable[[int], bool]) -> None:
        self.session = session
        self.architecture = session.process.architecture
        self.is_absent = is_absent
        convention = session.convention
        self._pointers = [each for each in (convention.stack_pointer, convention.frame_pointer) if each]
        self._before: dict[object, str] = {}
        self._now: dict[object, str] = {}

    def move_on(self) -> None:
        self._before, self._now = self._now, {}

    def _held(self, name: str, text: str, place: Place, *key: object) -> Answer:
        self._now[key] = text
        is_changed = self._before.get(key, text) != text
        return {"name": name, "text": text, "place": place._asdict(), "isChanged": is_changed}

    def registers(self, format: str) -> list[Answer]:
        spelt = {view.name for view in self.architecture.views if view.names}
        groups: list[Answer] = []
        for group, registers in self.session.registers(format=format).items():
            held = []
            for each in registers:
                place, text = Place(f"${each.name.removeprefix('$')}"), each.text
                if each.name in spelt or each.name == "pc":
                    text = self.session.evaluate(place.expression, format="x" * (each.name == "pc")).text
                held.append(self._held(each.name, text, place, place, format))
            groups.append({"group": group, "registers": held})
        return groups

    # Memory

    def memory(self, where: str, columns: int, format: str, *, in_words: bool) -> Answer:
        session, types = self.session, self.session.symbols.types
        landmarks, problem = self._landmarks(), ""
        try:
            start = session.address_of(where or landmarks[0][1])
        except Refusal as refused:
            start, problem = session.process.pc, str(refused)
        type, cast = (types.word, "int") if in_words else (types.char, "char")
        size, mask = types.size(type), session.process.address_mask
        start = (start - start % min(size, self.architecture.instruction_align)) & mask
        evaluator = session.inspector.present(session.inspector.viewpoint())

        def cell(address: int) -> Answer | None:
            if address + size <= mask + 1 and not self.is_absent(address):
                with suppress(Refusal):
                    text = show(evaluator, evaluator.scope.at(address, type), format=format).text
                    place = Place(f"*({cast} *){address:#x}")
                    return self._held(self._named(address), text, place, place, format)
            return None

        rows, width = [], columns * size
        for first in range(start, min(start + MEMORY_ROWS * width, mask + 1), width):
            cells = [cell(address) for address in range(first, first + width, size)]
            units = (
                session.process.peek(first + n, types.unit_bits) if cells[n // size] else 0
                for n in range(width)
            )
            text = "".join(chr(each) if 32 <= each < 127 else "·" for each in units)
            label = session.symbols.label_at(first)
            rows.append(
                {"address": self.architecture.hex(first), "label": label, "cells": cells, "text": text}
            )
        earlier, later = max(0, start - MEMORY_ROWS * width), min(mask, start + MEMORY_ROWS * width)
        pages = {"previous": f"{earlier:#x}", "next": f"{later:#x}"}
        return {"landmarks": landmarks, "rows": rows, "problem": problem, **pages}

    def _named(self, address: int) -> str:
        return self.session.symbols.describe(address)

    def _landmarks(self) -> list[tuple[str, str]]:
        """Places worth a look, the likeliest first."""
        space, stack = self.session.process.program.space, self.session.convention.stack_pointer
        own = [each for each in space.image.sections if each.section.size and not each.module.is_member]
        own.sort(key=lambda each: each.section.kind == "code")
        marks = [(f"{each.section.name} of {each.module.name}", f"{each.address:#x}") for each in own]
        others = [("the stack", "$sp")] * bool(stack) + [("the heap", f"{space.heap[0]:#x}")] * any(
            space.heap
        )
        return [*marks[:MAX_LANDMARKS], *others, ("the next instruction", "$pc")]

    # The stack

    def stack(self) -> list[Answer]:
        """Outermost first, so that addresses fall down the page. Then what the frames point at.

        Beside the user's own frames, a library's show only their names.
        """
        frames = self.session.stack(count=MAX_FRAMES)
        has_own = any(frame.line for frame in frames)
        variables = {
            each.address: Place(each.name, frame.level)
            for frame in frames
            for each in (*frame.arguments, *frame.locals)
            if each.address is not None
        }
        boxes: list[tuple[str, str | None, list[Slot]]] = [
            (frame.name, frame.line and line_key(*frame.line), list(self._slots(frame, variables)))
            if frame.line or not has_own
            else (frame.name, None, [])
            for frame in reversed(frames)
        ]
        boxes += self._pointees([slot for _, _, slots in boxes for slot in slots])
        if (hidden := self.session.frame_count - len(frames)) > 0:
            boxes.insert(0, (f"{hidden:,} more frames", None, []))
        return [
            {"title": title, "line": line, "slots": [*map(self._slot, slots)]} for title, line, slots in boxes
        ]

    def _slots(self, frame: StackFrame, variables: dict[int, Place]) -> Iterator[Slot]:
        """A run of words that have no name and hold nothing takes one row."""
        pointed_at = {self.session.process[each] for each in self._pointers}
        for is_blank, run in groupby(
            (each.value for each in frame.cells), lambda each: not (each.name or each.number)
        ):
            values = list(run)
            if is_blank and len(values) > 2 and pointed_at.isdisjoint(each.address for each in values[:-1]):
                size = sum(each.size for each in values)
                values = [values[-1]._replace(text=f"0 × {len(values)} words", size=size)]
            for value in values:
                place = variables.get(value.address or 0) or Place(f"*(int *){value.address or 0:#x}")
                yield from reversed(list(_parts(Slot(value.name, value, place))))
        for value in (*frame.arguments, *frame.locals):
            if value.address is None:
                yield Slot(value.name, value, Place(value.name, frame.level))

    def _pointees(self, slots: list[Slot]) -> Iterator[tuple[str, None, list[Slot]]]:
        """Follow C's pointers into the heap and globals, breadth first. A string shows in its pointer."""
        found = 0
        for _, pointer, (expression, level) in slots:
            target = pointer.target
            is_typed = pointer.type.endswith("*") and not pointer.type.endswith(("char *", "void *"))
            if target is None or not is_typed or found == MAX_POINTEES or _holds(slots, target):
                continue
            with suppress(Refusal):
                place = Place(f"(*{expression})", level)
                value = self.session.evaluate(*place)
                parts = list(_parts(Slot("", value, place)))
                slots += parts
                found += 1
                yield f"{value.type} at {self._named(target)}", None, parts

    def _slot(self, slot: Slot) -> Answer:
        name, value, place = slot
        start = -1 if value.address is None else value.address
        return self._held(name, value.text, place, start, name, place.level * (start < 0)) | {
            "address": "register" if start < 0 else self.architecture.hex(start),
            "start": start,
            "end": start + value.size * (start >= 0),
            "marks": [each.name for each in self._pointers if self.session.process[each] == start],
            "pointsAt": value.target,
        }


def _parts(slot: Slot) -> Iterator[Slot]:
    """A small array or structure takes a row for each element."""
    name, value, (expression, level) = slot
    if not 0 < len(value.children) <= MAX_PARTS:
        yield slot
        return
    for child in value.children:
        suffix = child.name if child.name[:1] in ("[", "") else f".{child.name}"
        yield from _parts(Slot((name + suffix).lstrip("."), child, Place(expression + suffix, level)))


def _holds(slots: list[Slot], address: int) -> bool:
    values = (each.value for each in slots)
    return any(each.address is not None and 0 <= address - each.address < each.size for each in values)
