"""Values that nothing has set, followed bit by bit through registers and memory.

Copying such a value is fine, and so is computing with it: a procedure saves registers that it knows nothing
about, and a structure has padding. It is a mistake once it decides a jump, forms an address, or is printed;
and so is storing a total that was never cleared.

Every value has a *shade*: a mask of its unset bits, and a cause. The cause's low byte says where the bits
came from, and the rest names the first instruction to read them, which is the one to blame.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce

from stepdown.checker.activations import Activations
from stepdown.checker.draft import Check, Context, Draft, offset_from
from stepdown.checker.instructions import effects_at, only_loads
from stepdown.checker.reports import Finding, Mark
from stepdown.checker.shadow import MARGIN, UNSET, Run
from stepdown.isa import operations as op
from stepdown.isa.effects import register_value, registers_read, side_word
from stepdown.isa.values import ALWAYS, Register, Value, apply, concat, constant, select
from stepdown.tuples import NamedTuple

STACK, HEAP, RESERVED, NOWHERE, LOCAL = range(251, 256)  # a smaller source is a register's slot
_SOURCES = {
    STACK: ("a place on the stack", "a local variable or a new frame does not start at zero"),
    HEAP: ("a heap block", "`malloc` does not clear its block; `calloc` does"),
    RESERVED: ("reserved space", "reserving space does not clear it; store something there first"),
    NOWHERE: ("memory", "a local variable does not start at zero"),
    LOCAL: ("a local variable", "a local variable does not start at zero"),
}
_UNREAD = 1 << 8  # causes below this have no reader yet
_MOVES_BITS = (op.ZEXT, op.SEXT, op.TRUNC, op.SHL, op.SHR, op.SAR)


class Shade(NamedTuple):
    mask: Value
    cause: Value


def cell_word(source: int, bits: int) -> int:
    """The shadow of a cell that is wholly unset."""
    return source << 32 | (1 << bits) - 1


def _clean(width: int) -> Shade:
    return Shade(constant(0, width), constant(0, 32))


def _cause(shades: list[Shade]) -> Value:
    """That of the first which is unset."""
    *others, last = [each for each in shades if each.mask.known != 0] or shades
    return reduce(lambda rest, each: select(each.mask.ne(0), each.cause, rest), reversed(others), last.cause)


def _combine(value: Value, shades: list[Shade]) -> Shade:
    """The shade of an operation's result. Where it is not exact, it errs toward calling bits set."""
    operation, operands, masks = value.operation, value.operands, [each.mask for each in shades]
    if all(each.known == 0 for each in masks):
        return _clean(value.width)
    if operation in (op.SUB, op.XOR) and operands[0] is operands[1]:
        return _clean(value.width)
    if operation is op.SELECT:
        chosen = Shade(*(select(operands[0], *arms) for arms in zip(*shades[1:], strict=True)))
        return Shade(chosen.mask | masks[0].sext(value.width), _cause([shades[0], chosen]))
    if operation in _MOVES_BITS:
        mask = apply(operation, value.width, masks[0], *operands[1:])
        mask = reduce(lambda mask, count: mask | count.ne(0).sext(value.width), masks[1:], mask)
    elif operation in (op.AND, op.OR):  # a known 0 decides an AND, and a known 1 an OR
        a, b = operands if operation is op.AND else (~each for each in operands)
        mask = masks[0] & masks[1] | a & masks[1] | masks[0] & b
    elif operation in (op.ADD, op.SUB, op.XOR):
        mask = masks[0] | masks[1]
    elif operation is op.MUL:
        mask = select(
            operands[0].eq(0) & masks[0].eq(0) | operands[1].eq(0) & masks[1].eq(0), 0, masks[0] | masks[1]
        )
    else:
        mask = reduce(Value.__or__, (each.ne(0) for each in masks)).sext(value.width)
    return Shade(mask, _cause(shades))


def _sets_part(process: Run, address: int, slot: int) -> bool:
    values = [value for register, value in effects_at(process, address).writes if register.slot == slot]
    return any(value.operation is op.OR and value.operands[0].operation is op.AND for value in values)


class Unset(Check):
    def __init__(self, context: Context, activations: Activations) -> None:
        super().__init__(context)
        self._activations = activations
        self._pointer = context.convention.stack_pointer or context.standard.stack_pointer
        self._shades = {
            each.slot: (context.new_register("unset", each.width), context.new_register("cause", 32))
            for each in context.architecture.registers[:STACK]
            if not each.is_zero
        }
        self._readers: dict[int, int] = {}  # a number for each instruction's address
        self._known: dict[Value, Shade] = {}

    def start(self, process: Run, *, is_fresh: bool) -> None:
        context, given = self.context, process.program.space.registers
        listed = (*context.standard.caller_saved, *context.standard.callee_saved)
        for slot, (mask, cause) in self._shades.items():
            register = context.architecture.registers[slot]
            is_unset = (
                is_fresh and (register.group == "general" or register in listed) and register not in given
            )
            process[mask], process[cause] = -is_unset, slot
        if is_fresh:
            for start, end, source in self._unset_memory(process):
                self.forget(process, start, end, source)

    def _unset_memory(self, process: Run) -> Iterator[tuple[int, int, int]]:
        context, space = self.context, process.program.space
        pointer = context.standard.stack_pointer
        if context.cells.stack and pointer:
            yield context.cells.stack.start, process[pointer], STACK
        elif not (context.atlas.has_code("written") or space.image.dynamic or pointer in space.registers):
            end = max(each.end for each in space.image.sections)  # the heap and the stack are above this
            for region in process.memory.regions:
                if not region.is_device and region.end > end:
                    yield max(end, region.start), region.end, NOWHERE
        if not context.machine.reserved_space_is_zero:
            for start, size, _, content in space.image.placements:
                if content == "space" and context.atlas.origin(start) == "written":
                    yield start, start + size, RESERVED

    def forget(self, process: Run, start: int, end: int, source: int) -> None:
        cells = self.context.cells
        cells.fill(process, UNSET, cells.round_up(start), end, cell_word(source, cells.bits))

    def rewrite(self, draft: Draft) -> None:
        self._known, effects = {}, draft.effects
        is_followed = draft.origin != "foreign"
        if is_followed:
            for address, width, loaded in draft.accesses:
                self._check(draft, ALWAYS, address, "is used as an address")
                if loaded is not None:
                    self._known[loaded] = self._load(address, width)
            if effects.jump:
                self._check(draft, ALWAYS, effects.jump.when, "decides this branch")
                self._check(draft, effects.jump.when, effects.jump.target, "is used as the place to jump to")
            for when, _, value in effects.prints:
                self._check(draft, when, value, "is printed")
        for register, value in draft.guest_writes:
            if register.slot in self._shades:
                mask, cause = self._shades[register.slot]
                shade = self._shade(value) if is_followed else _clean(value.width)
                draft[mask] = shade.mask
                if shade.mask.known != 0:
                    draft[cause] = self._blame(draft, shade.cause, value)
        if store := effects.store:
            shade = self._shade(store.value) if is_followed else _clean(store.value.width)
            self._store(draft, store.address, shade)
            if draft.origin == "written" and offset_from(self._pointer, store.address) is None:
                was_read = shade.mask.ne(0) & shade.cause.geu(_UNREAD)
                draft.check(
                    was_read, partial(self._judge_stored, draft.address), shade.cause, token=shade.cause + 1
                )
        self._pop(draft)
        self._enter(draft)

    def _shade(self, value: Value) -> Shade:
        if value not in self._known:
            if value.operation is op.REGISTER and value.number in self._shades:
                self._known[value] = Shade(*map(register_value, self._shades[value.number]))
            else:
                self._known[value] = _combine(value, [self._shade(each) for each in value.operands])
        return self._known[value]

    def _blame(self, draft: Draft, cause: Value, value: Value) -> Value:
        """Make this instruction the reader, unless there is one, or it only restores a saved register."""
        if draft.origin == "library":
            return cause
        is_first = cause.ltu(_UNREAD)
        if value.operation is op.LOADED:
            is_first &= cause.ne(draft.guest_writes[0][0].slot)
        return select(
            is_first, cause | self._readers.setdefault(draft.address, len(self._readers) + 1) << 8, cause
        )

    def _load(self, address: Value, width: int) -> Shade:
        shades = []
        for cell, low, bits, shift in self.context.cells.pieces(address, width):
            word = side_word(cell + UNSET)
            shades.append(Shade((word.zext(32) >> shift).zext(bits).zext(width) << low, word.bits(63, 32)))
        return Shade(reduce(Value.__or__, (each.mask for each in shades)), _cause(shades))

    def _store(self, draft: Draft, address: Value, shade: Shade) -> None:
        cells = self.context.cells
        for cell, low, bits, shift in cells.pieces(address, shade.mask.width, writing=True):
            mask, cause = shade.mask.bits(low + bits - 1, low).zext(32), shade.cause
            if bits < cells.bits:
                old = side_word(cell + UNSET)
                cause = select(mask.ne(0), cause, old.bits(63, 32))
                mask = old.zext(32) & ~(constant((1 << bits) - 1, 32) << shift) | mask << shift
            draft.keep(cell + UNSET, concat(cause, mask))

    def _pop(self, draft: Draft) -> None:
        """What is popped is forgotten. At a push that would be wrong, as some store before they push."""
        pointer, cells = draft.convention.stack_pointer, self.context.cells
        size = offset_from(pointer, draft[pointer]) if pointer and draft.convention.stack_grows_down else None
        if pointer is None or size is None or size <= 0 or "below-stack" not in self.context.checks:
            return
        if size > MARGIN // 2 * cells.units:
            draft.probe(
                ALWAYS,
                lambda process, top: self.forget(process, top, top + size, STACK),
                register_value(pointer),
            )
        elif size % cells.units == 0:
            first = cells.cell(register_value(pointer), writing=True)
            for index in range(size // cells.units):
                draft.keep(first + (UNSET + index), cell_word(STACK, cells.bits))

    def _enter(self, draft: Draft) -> None:
        """A C function's variables start unset, whatever their registers held before."""
        transfer, convention = self._activations.transfer, self.context.standard
        target = transfer.target if transfer and transfer.is_call else None
        routine = None if target is None else self.context.atlas.routine(target)
        if transfer is None or routine is None or routine.module.is_member or routine.start != target:
            return
        variables = routine.procedure.variables
        for name in {each.register for each in variables} - {
            each.register for each in variables if each.is_parameter
        }:
            register = self.context.architecture.register(name) if name else None
            if (
                register in convention.caller_saved
                and register not in convention.arguments
                and register.group == "general"
            ):
                mask, cause = self._shades[register.slot]
                draft.change(mask, -1, transfer.when)
                draft.change(cause, LOCAL, transfer.when)

    def _check(self, draft: Draft, when: Value, value: Value, use: str) -> None:
        mask, cause = self._shade(value)
        if mask.known != 0:
            draft.check(when & mask.ne(0), partial(self._judge, draft.address, use), cause, token=cause + 1)

    def _reader(self, cause: int, otherwise: int) -> int:
        return next((each for each, number in self._readers.items() if number == cause // _UNREAD), otherwise)

    def _judge_stored(self, address: int, process: Run, cause: int) -> Finding | None:
        """Many exercises print nothing, and leave a total in memory. Its register must be cleared first."""
        for register, value in effects_at(process, self._reader(cause, address)).writes:
            is_total = value.operation in (op.ADD, op.SUB) and register_value(register) in value.operands
            if is_total and register.slot == cause % _UNREAD:
                return self._judge(address, "is stored here", process, cause)
        return None

    def _judge(self, address: int, use: str, process: Run, cause: int) -> Finding | None:
        reader, source = self._reader(cause, address), cause % _UNREAD
        if self.context.reporter.has_blamed(reader):
            return None
        subject = None
        if source in _SOURCES or self.context.atlas.origin(reader) != "written":
            what, help = _SOURCES.get(source, _SOURCES[LOCAL])
            what = self._variable_read(process, reader, source) or what
        else:
            what = subject = process.architecture.registers[source].name
            help = f"give {what} a value first; or was another register meant?"
        is_same = self.context.atlas.span(reader) == self.context.atlas.span(address)
        use = use if self.context.atlas.is_users(address) else "is used"
        hurt = Mark(address, f"{'it' if is_same else 'the result'} {use}")
        blame = f"{what} is read here, but nothing has set it"
        if subject and _sets_part(process, reader, source):
            blame, help = f"this sets only part of {what}; nothing has set the rest", f"clear {what} first"
        guilty = None if is_same else Mark(reader, blame)
        return Finding(
            "uninitialised", f"{what} is used before anything has set it", hurt, guilty, help, subject=subject
        )

    def _variable_read(self, process: Run, reader: int, source: int) -> str:
        """The name of what that instruction reads, if there is no doubt of it."""
        atlas = self.context.atlas
        found, placement, routine = atlas.map_at(reader), atlas.placement(reader), atlas.routine(reader)
        effects, span = effects_at(process, reader), atlas.span(reader)
        if not (found and placement and span) or source == HEAP:
            return ""
        if only_loads(effects):
            local, label = found.local_named(placement), found.label_named(placement)
            names = [local.name] if local else [label.symbol.name] if label and source == RESERVED else []
        else:
            read = {process.architecture.registers[slot] for slot in registers_read(*effects.values())}
            held = [
                each
                for each in (routine.variables_at(span.line) if routine else ())
                if not each.is_parameter and process.architecture.register(each.register or "") in read
            ]
            names = [each.name for each in held]
        return f"`{names[0]}`" if len(names) == 1 else ""

    def before_service(self, process: Run, reads: list[Register]) -> Iterator[Finding | None]:
        if self.context.atlas.is_users(process.pc):
            for mask, cause in (self._shades[each.slot] for each in reads if each.slot in self._shades):
                if process[mask]:
                    yield self._judge(process.pc, "is passed to the system", process, process[cause])

    def service_stores(self, process: Run, reads: list[Register], start: int, end: int) -> None:
        self.context.cells.fill(process, UNSET, start, end, 0)

    def after_service(self, process: Run, written: list[Register]) -> None:
        for register in written:
            if register.slot in self._shades:
                process[self._shades[register.slot][0]] = 0
