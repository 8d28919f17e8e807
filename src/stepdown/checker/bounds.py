"""Accesses that leave their variable, frame or heap block.

Memory is laid out as it always is, with no gaps to catch a stray store. Instead each pointer carries a tag.
It gets one from a line that names a variable, or from the allocator, and keeps it through copies and
additions. Any other arithmetic drops the tag, and an access without a tag is not checked.
"""

from __future__ import annotations

from functools import partial
from itertools import islice

from stepdown.checker.activations import Activations, last_writer
from stepdown.checker.atlas import Extent
from stepdown.checker.draft import Access, Check, Context, Draft, amount, offset_from
from stepdown.checker.heap import Heap, use_after_free
from stepdown.checker.reports import MAX_FRAMES_READ, Finding, Mark
from stepdown.checker.shadow import BOUNDS, Run
from stepdown.checker.tags import (
    FREED,
    SAVED_RETURN,
    is_outside,
    start_and_size,
    tag_of,
    tag_word,
    without_marker,
)
from stepdown.engine import calls
from stepdown.isa import operations as op
from stepdown.isa.effects import leaves, register_value, side_word
from stepdown.isa.values import ALWAYS, NEVER, Register, Value, constant, select
from stepdown.source.diagnostics import Label

NO_TAG = constant(0, 64)
NEAR = 256  # how far past a label's data a store is still taken to have been meant for it


class Bounds(Check):
    def __init__(self, context: Context, activations: Activations, heap: Heap | None) -> None:
        super().__init__(context)
        self._activations, self._heap = activations, heap
        self._tags = {
            each.slot: context.new_register("tag", 64)
            for each in context.architecture.registers
            if each.group == "general" and not each.is_zero
        }
        self._loaded: dict[Value, Value] = {}

    def start(self, process: Run, *, is_fresh: bool) -> None:
        """A word of data that names a variable is a pointer to it."""
        for tag in self._tags.values():
            process[tag] = 0
        architecture, cells = process.architecture, self.context.cells
        for each in self.context.atlas.maps() if is_fresh else ():
            for placement in each.image.placements:
                address, size, _, content = placement
                is_word = content == "data" and size == architecture.word_units
                named = each.variable_named(placement) if is_word else None
                if named and 0 <= process.peek(address, architecture.word_bits) - named.start < named.size:
                    cells.fill(process, BOUNDS, address, address + 1, tag_word(named.start, named.size))

    def rewrite(self, draft: Draft) -> None:
        self._loaded, named = {}, self._named(draft)
        is_followed = draft.origin != "foreign"
        for access in draft.accesses:
            cell = side_word(self.context.cells.cell(access.address) + BOUNDS)
            is_literal = access.loaded is not None and access.address.known is not None  # such as its offset
            is_named = access is draft.accesses[0] and not is_literal
            tag = named if named is not None and is_named else self._tag(access.address)
            if is_followed:
                self._check(draft, access, tag, cell)
            if access.loaded is not None and access.width == self.context.architecture.word_bits:
                self._loaded[access.loaded] = without_marker(cell)
        for register, value in draft.guest_writes:
            if register.slot in self._tags:
                tag = self._tag(value)
                if named is not None and _forms_address(draft, value):
                    tag = NO_TAG if value.operation is op.SUB else named
                is_stack = register in (draft.convention.stack_pointer, draft.convention.return_address)
                draft[self._tags[register.slot]] = tag if is_followed and not is_stack else NO_TAG
        self._update_memory(draft, is_followed)
        if self._heap and self._heap.result:
            when, tag = self._heap.result
            draft.change(self._tags[draft.convention.results[0].slot], tag, when)

    def _named(self, draft: Draft) -> Value | None:
        """The tag of the variable that this instruction's line names."""
        atlas = self.context.atlas
        found, placement = atlas.map_at(draft.address), atlas.placement(draft.address)
        if found is None or placement is None or draft.origin not in ("written", "compiled"):
            return None
        if variable := found.variable_named(placement):
            return constant(tag_word(variable.start, variable.size), 64)
        if local := found.local_named(placement):
            start = (self._activations.base() + local.start).zext(self.context.architecture.address_bits)
            return select(self._activations.is_judged(), tag_of(start, constant(local.size, 32)), 0)
        return None

    def _tag(self, value: Value) -> Value:
        operation = value.operation
        if operation is op.REGISTER and value.number in self._tags:
            return register_value(self._tags[value.number])
        if operation is op.SELECT:
            return select(value.operands[0], self._tag(value.operands[1]), self._tag(value.operands[2]))
        if operation in (op.ADD, op.SUB, op.OR):
            a, b = map(self._tag, value.operands)
            if b.known == 0:
                return a
            return select(b.eq(0), a, NO_TAG if operation is op.SUB else select(a.eq(0), b, 0))
        if operation is op.XOR and value.operands[1].known == (1 << value.width) - 1:
            return self._tag(value.operands[0])  # so that the tags cancel where subtracting takes a NOT
        return self._loaded.get(value, NO_TAG)

    def _update_memory(self, draft: Draft, is_followed: bool) -> None:
        """A saved return address is marked from when it is stored until it is loaded back."""
        cells, link, store = self.context.cells, draft.convention.return_address, draft.effects.store
        if store:
            is_word = is_followed and store.value.width == self.context.architecture.word_bits
            first = self._tag(store.value) if is_word else NO_TAG
            first = constant(SAVED_RETURN, 64) if is_word and store.value is register_value(link) else first
            for index, piece in enumerate(cells.pieces(store.address, store.value.width, writing=True)):
                draft.keep(piece.cell + BOUNDS, NO_TAG if index else first)
        elif draft.accesses and draft[link] is draft.accesses[-1].loaded:
            draft.keep(cells.cell(draft.accesses[-1].address, writing=True) + BOUNDS, 0)

    def _check(self, draft: Draft, access: Access, tag: Value, cell: Value) -> None:
        checks, address, is_store = self.context.checks, access.address, access.loaded is None
        size = access.width // self.context.cells.unit_bits
        is_free = ~self._heap.is_busy(draft) if self._heap else ALWAYS
        place = Mark(draft.address, "written here" if is_store else "read here")
        if "overrun" in checks and tag.known != 0 and (is_store or draft.origin != "written"):
            judge = partial(self._judge_overrun, place, size, is_store)
            draft.check(is_outside(tag, address, size) & is_free, judge, tag, address, token=tag)
        if "use-after-free" in checks and self._heap:
            draft.check(cell.eq(FREED) & is_free, partial(self._judge_freed, place, self._heap), address)
        store, link = draft.effects.store if is_store else None, draft.convention.return_address
        if (
            "overrun" in checks
            and draft.origin == "written"
            and store
            and store.value is not register_value(link)
        ):
            judge = partial(self._judge_saved_return, draft.address)
            draft.check(cell.eq(SAVED_RETURN), judge, address, store.value)
        if "below-stack" in checks and not is_store:
            self._check_below_stack(draft, place, address)

    def _check_below_stack(self, draft: Draft, place: Mark, address: Value) -> None:
        pointer, window = draft.convention.stack_pointer, self.context.cells.stack
        if pointer is None or not draft.convention.stack_grows_down:
            return
        top, offset = register_value(pointer), offset_from(pointer, address)
        if offset is not None:
            is_below = ALWAYS if offset < 0 and draft.origin == "written" else NEVER
        elif window and any(each.operation is not op.CONSTANT for each in leaves(address)):
            is_below = address.ltu(top) & address.geu(window.start)
        else:
            return
        draft.check(is_below, partial(self._judge_below, place, pointer), address, top)

    def _judge_below(
        self, place: Mark, pointer: Register, process: Run, address: int, top: int
    ) -> Finding | None:
        atlas, guilty = self.context.atlas, None
        help = "is this the address of a local variable of a function that has returned?"
        if atlas.origin(place.address) == "written":
            help = f"move {pointer.name} down before using the space, and up only after the last load"
            if (mover := last_writer(process, pointer)) is not None:
                if atlas.span(mover) == atlas.span(place.address):
                    return None  # a pseudo-instruction, whose order is not the user's doing
                guilty = Mark(mover, f"{pointer.name} was last moved here")
        distance = amount(top - address & process.address_mask, process.architecture)
        message = f"this reads {distance} below {pointer.name}, where nothing is safe from being overwritten"
        return Finding("below-stack", message, place, guilty, help)

    def _judge_freed(self, place: Mark, heap: Heap, process: Run, address: int) -> Finding | None:
        block = heap.freed_block(process, address)
        return block and use_after_free(block, place)

    def _judge_saved_return(self, at: int, process: Run, address: int, value: int) -> Finding | None:
        saved = process.peek(address, process.architecture.word_bits)
        pointer = self.context.convention.stack_pointer
        if saved == value or (pointer and address < process[pointer]):
            return None
        inside = at
        for level, frame in enumerate(islice(calls.frames(process), MAX_FRAMES_READ)):
            if frame.return_address == saved and pointer and address < frame.stack_pointer:
                name = self.context.reporter.procedure(process, inside, level)
                help = "check the offset against the size of the frame, or the index against its array"
                message = f"this store overwrites the return address that {name} saved"
                return Finding(
                    "overrun", message, Mark(at, f"writes to {process.architecture.hex(address)}"), help=help
                )
            inside = frame.call_site
        return None

    def _judge_overrun(
        self, place: Mark, size: int, is_store: bool, process: Run, tag: int, address: int
    ) -> Finding | None:
        (start, length), atlas, architecture = start_and_size(tag), self.context.atlas, process.architecture
        block = self._heap.blocks(process).get(start) if self._heap else None
        variable = None if block else self._variable(process, place.address, start)
        length = block.size if block else length  # `realloc` may have stretched it
        if start <= address <= start + length - size or self._is_linkers(address):
            return None
        victim = atlas.label(address + size - 1)
        if victim and (victim.address == start or not atlas.is_users(victim.address)):
            victim = None
        is_harmful = victim is not None and 0 < address + size - (start + length) <= NEAR
        if variable and not variable.is_exact and not is_harmful:
            return None
        name = "a heap block" if block else f"`{variable.name}`" if variable else "a local variable"
        access = "store" if is_store else "load"
        side = "before the start" if address < start else "past the end"
        text = f"{place.text}, at offset {address - start:,}"
        others: list[Mark | Label] = [Mark(block.made_at, "it was allocated here")] if block else []
        others += [Label(variable.span, "it is declared here")] if variable and variable.span else []
        return Finding(
            "overrun",
            f"this {access} goes {side} of {name}, which has {amount(length, architecture)}",
            Mark(place.address, f"{text}, which is in `{victim.symbol.name}`" if victim else text),
            help="check the index or the loop's limit, or make more room",
            others=tuple(others),
        )

    def _is_linkers(self, address: int) -> bool:
        """A line may name a variable only to fetch its address from a table."""
        found = self.context.atlas.map_at(address)
        placed = found.image.section_at(address) if found else None
        return bool(
            placed
            and not placed.section.placements
            and not placed.module.debug
            and placed.module.source is None
        )

    def _variable(self, process: Run, inside: int, start: int) -> Extent | None:
        found = self.context.atlas.map_at(start)
        if found and start in found.variables:
            return found.variables[start]
        for frame in islice(calls.frames(process), MAX_FRAMES_READ):
            routine = self.context.atlas.routine(inside)
            for each in routine.procedure.variables if routine else ():
                if each.offset is not None and frame.stack_pointer + each.offset == start:
                    return Extent(each.name, start, 0)
            inside = frame.call_site
        return None

    def service_stores(self, process: Run, reads: list[Register], start: int, end: int) -> Finding | None:
        self.context.cells.fill(process, BOUNDS, start, end, 0)
        for register in reads if "overrun" in self.context.checks else ():
            tag = process[self._tags[register.slot]] if register.slot in self._tags else 0
            first, size = start_and_size(tag)
            if tag and process[register] == start and end > first + size:
                place = Mark(
                    process.pc, f"the system writes {amount(end - start, process.architecture)} here"
                )
                return self._judge_overrun(place, 1, True, process, tag, max(start, first + size))
        return None

    def after_service(self, process: Run, written: list[Register]) -> None:
        for register in written:
            if register.slot in self._tags:
                process[self._tags[register.slot]] = 0


def _forms_address(draft: Draft, value: Value) -> bool:
    """Of a line that names a variable. Where a load was optimised to a copy, it has the variable's value."""
    bases = (draft.convention.stack_pointer, draft.convention.frame_pointer)
    is_copy = value.operation is op.REGISTER and all(value.number != each.slot for each in bases if each)
    return not (draft.accesses or draft.effects.jump or is_copy)
