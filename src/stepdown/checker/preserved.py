"""The registers that a calling convention promises to keep, and those that it does not.

A procedure's frame has one *record* for each such register: an instruction's address and a value.

- A callee-saved register's bit in `changed` is set while it differs from its value on entry. Its record has
  that value, and the write that made it differ. A return with any bit set is a mistake.
- A caller-saved register's record has the procedure's own last write. A call makes it `exposed`, until it is
  written again. Reading it is then a mistake if it no longer holds what was recorded.

A callee that only steps such a register on, like a cursor, is taken to be handing back a result. That breaks
the convention too, as does counting on a register that the callee happens to leave alone. But the program is
right as it stands, so those two are only `fragile`.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from stepdown.checker.activations import (
    ENTRY,
    FIRST_FREE_WORD,
    LAST_FRAME,
    RETURN_TO,
    Activations,
    Transfer,
    last_writer,
)
from stepdown.checker.draft import Check, Context, Draft, amount, number_text, offset_from
from stepdown.checker.reports import Finding, Mark
from stepdown.checker.shadow import FRAME_WORDS, FRAMES, LAST_CALL, MAKERS, Run, word_at
from stepdown.engine import calls
from stepdown.isa import operations as op
from stepdown.isa.effects import register_value, registers_read, side_word
from stepdown.isa.values import ALWAYS, NEVER, Register, Value, concat, constant, select

CHANGED, OWN, RECORDS = range(FIRST_FREE_WORD, FIRST_FREE_WORD + 3)  # in a frame
MAX_WATCHED = min(64, FRAME_WORDS - RECORDS)


class Preserved(Check):
    def __init__(self, context: Context, activations: Activations) -> None:
        super().__init__(context)
        self._activations = activations
        convention, checks = context.convention, context.checks
        self._pointer = convention.stack_pointer if "stack-pointer" in checks else None
        special = (convention.return_address, convention.stack_pointer, *convention.results)
        saved = convention.callee_saved if "saved-register" in checks else ()
        self._saved = [each for each in saved if each not in special]
        self._kept = [*filter(None, [self._pointer]), *self._saved]
        loose = convention.caller_saved if checks & {"clobbered-register", "fragile-register"} else ()
        self._loose = [each for each in loose if each not in (*special, *convention.callee_saved)]
        watched = [each for each in self._kept + self._loose if each.width <= 32][:MAX_WATCHED]
        self._bits = {each: bit for bit, each in enumerate(watched)}
        self._arguments = [
            each for each in convention.arguments if each in self._loose and each in self._bits
        ]
        self._changed, self._own, self._exposed = (
            context.new_register(name, 64) for name in ("changed", "own", "exposed")
        )

    @property
    def is_needed(self) -> bool:
        return bool(self._bits) and self.context.atlas.has_code("written")

    def start(self, process: Run, *, is_fresh: bool) -> None:
        process[self._changed] = process[self._own] = process[self._exposed] = 0

    def rewrite(self, draft: Draft) -> None:
        records: dict[Register, Value] = {}  # those that this instruction writes
        if draft.origin == "written":
            for when, register in self._reads(draft):
                self._check_read(draft, when, register)
            for register, value in draft.guest_writes:
                if register in self._bits:
                    track = self._track_kept if register in self._kept else self._track_loose
                    records[register] = track(draft, register, value.zext(32))
                    draft.keep(self._record_place(register), records[register])
        if transfer := self._activations.transfer:
            (self._call if transfer.is_call else self._return)(draft, transfer, records)

    def _record_place(self, register: Register) -> Value:
        return register_value(self._activations.frame) + (RECORDS + self._bits[register])

    def _record(self, register: Register, records: dict[Register, Value]) -> Value:
        return records[register] if register in records else side_word(self._record_place(register))

    def _track_kept(self, draft: Draft, register: Register, value: Value) -> Value:
        bit = self._bits[register]
        fresh = concat(constant(draft.address, 32), register_value(register).zext(32))
        record = select(register_value(self._changed).bit(bit), self._record(register, {}), fresh)
        differs = value.ne(record.zext(32)).zext(64)
        draft[self._changed] = draft[self._changed] & ~(1 << bit) | differs << bit
        return record

    def _track_loose(self, draft: Draft, register: Register, value: Value) -> Value:
        if register.slot not in registers_read(value, *(each.address for each in draft.accesses)):
            frame = register_value(self._activations.frame)
            draft.keep(MAKERS + register.slot, concat(frame, constant(draft.address, 32)))
        draft[self._own] |= 1 << self._bits[register]
        draft[self._exposed] &= ~(1 << self._bits[register])
        return concat(constant(draft.address, 32), value)

    def _call(self, draft: Draft, transfer: Transfer, records: dict[Register, Value]) -> None:
        """The callee takes over the arguments, with their records."""
        when, passed = transfer.when, sum(1 << self._bits[each] for each in self._arguments)
        draft.keep(transfer.old_frame + CHANGED, draft[self._changed])
        draft.keep(transfer.old_frame + OWN, draft[self._own])
        new_frame = select(when, draft[self._activations.frame], LAST_FRAME)
        for register in self._arguments:
            draft.keep(new_frame + (RECORDS + self._bits[register]), self._record(register, records))
        draft.change(self._changed, 0, when)
        for mask in (self._own, self._exposed):
            draft.change(mask, draft[mask] & passed, when)

    def _return(self, draft: Draft, transfer: Transfer, records: dict[Register, Value]) -> None:
        when, changed, frame = transfer.when, draft[self._changed], draft[self._activations.frame]
        is_due = when & transfer.was_judged
        if draft.origin == "written" and self._pointer:
            record, now = self._record(self._pointer, records), draft[self._pointer]
            is_wrong = changed.bit(self._bits[self._pointer])
            if self.context.convention.result_on_stack:
                word = self.context.architecture.word_units
                is_wrong &= (now + (word if draft.convention.stack_grows_down else -word)).ne(
                    record.zext(now.width)
                )
            draft.check(
                is_due & is_wrong, partial(self._judge_stack, transfer.address, self._pointer), record, now
            )
            self._activations.distrust(draft, when & is_wrong)  # the callers' frames are all out of place now
        if draft.origin == "written" and self._saved:
            spoilt = changed & sum(1 << self._bits[each] for each in self._saved if each in self._bits)
            judge = partial(self._judge_saved, transfer.address)
            draft.check(is_due & spoilt.ne(0), judge, spoilt, transfer.old_frame, token=spoilt)
        draft.change(self._changed, side_word(frame + CHANGED), when)
        for mask in (self._own, self._exposed):
            draft.change(mask, side_word(frame + OWN), when)
        draft.keep(LAST_CALL, select(when, side_word(transfer.old_frame + RETURN_TO), word_at(LAST_CALL)))

    def _judge_stack(self, address: int, pointer: Register, process: Run, record: int, now: int) -> Finding:
        writer, before = divmod(record, 1 << 32)
        name = self.context.reporter.procedure(process, address)
        distance = (
            f"{amount(abs(now - before), process.architecture)} {'lower' if now < before else 'higher'}"
        )
        return Finding(
            "stack-pointer",
            f"{name} returns with {pointer.name} {distance} than it found it",
            Mark(address, f"returns here with {pointer.name} = {process.architecture.hex(now)}"),
            Mark(writer, f"moved here from {process.architecture.hex(before)}, and not moved back"),
            "pop exactly what was pushed, on every path that returns",
        )

    def _judge_saved(self, address: int, process: Run, spoilt: int, frame: int) -> Finding | None:
        reporter, architecture = self.context.reporter, process.architecture
        call = next(calls.frames(process), None)
        if call is None or self._is_main(call):
            return None
        registers = tuple(each for each, bit in self._bits.items() if spoilt >> bit & 1)
        name, caller = reporter.procedure(process, address), reporter.procedure(process, call.call_site, 1)
        marks = []
        for register in registers:
            writer, before = divmod(
                process.memory.arena.side[frame + RECORDS + self._bits[register]], 1 << 32
            )
            held = f"it held {number_text(before, register, architecture)} when {caller} called {name}"
            marks.append(Mark(writer, f"{register.name} is overwritten here; {held}"))
        names, them = ", ".join(each.name for each in registers), "it" if len(registers) == 1 else "them"
        return Finding(
            "saved-register",
            f"{name} returns with {names} changed",
            Mark(address, f"returns here without restoring {them}"),
            marks[0],
            f"store {names} before changing {them}, and load {them} back before returning",
            tuple(marks[1:]),
            registers,
        )

    def _is_main(self, call: calls.Frame) -> bool:
        """Start-up code keeps nothing in registers while `main` runs."""
        atlas = self.context.atlas
        return atlas.procedure_name(call.entry, call.entry) == "main" and not atlas.is_users(call.call_site)

    # Caller-saved registers

    def _reads(self, draft: Draft) -> Iterator[tuple[Value, Register]]:
        """Saving a register on the stack is no use of it, nor is keeping part of it."""
        effects, registers = draft.effects, self.context.architecture.registers
        slots = registers_read(*(each.address for each in draft.accesses), *(effects.jump or ())[:2])
        if effects.store and offset_from(draft.convention.stack_pointer, effects.store.address) is None:
            slots |= registers_read(effects.store.value)
        for _, value in draft.guest_writes:
            is_merged = value.operation is op.SELECT or (value.operation is op.OR and draft.accesses)
            slots |= registers_read(value) - {each.slot for each, _ in draft.guest_writes if is_merged}
        reads = [(ALWAYS, slot) for slot in sorted(slots)]
        reads += [(when, slot) for when, _, value in effects.prints for slot in registers_read(value)]
        for when, slot in reads:
            if slot < len(registers) and registers[slot] in self._loose and registers[slot] in self._bits:
                yield when, registers[slot]

    def _check_read(self, draft: Draft, when: Value, register: Register) -> None:
        record, value = self._record(register, {}), register_value(register).zext(32)
        matters = when & self._activations.is_judged()
        if "fragile-register" not in self.context.checks:
            matters &= record.zext(32).ne(value)
        is_exposed = register_value(self._exposed).bit(self._bits[register])
        judge = partial(self._judge_read, draft.address, register)
        draft.check(
            select(is_exposed, matters, NEVER), judge, record, token=record.zext(32).ne(value).zext(2) + 1
        )

    def _judge_read(self, address: int, register: Register, process: Run, record: int) -> Finding | None:
        (setter, value), name, architecture = divmod(record, 1 << 32), register.name, process.architecture
        was, now = (number_text(each, register, architecture) for each in (value, process[register]))
        check, guilty = self._blame(process, register, record)
        spare = ", or keep it in a callee-saved register" * bool(self.context.convention.callee_saved)
        finding = Finding(
            check,
            f"{name} is used after a call that {'may change' if was == now else 'changed'} it",
            Mark(address, "used here" + f", and it is now {now}" * (was != now)),
            guilty,
            f"store {name} before the call and load it back afterwards{spare}",
            (Mark(setter, f"set to {was} here"),),
            (register,),
        )
        return finding if check in self.context.checks else None

    def _blame(self, process: Run, register: Register, record: int) -> tuple[str, Mark]:
        side, frame, name = process.memory.arena.side, process[self._activations.frame], register.name
        call = Mark(side[LAST_CALL] - 1, f"this call is free to change {name}")
        setter, value = divmod(record, 1 << 32)
        maker_frame, maker = divmod(side[MAKERS + register.slot], 1 << 32)
        if value == process[register]:
            return "fragile-register", call
        while frame > FRAMES and side[frame - FRAME_WORDS + RECORDS + self._bits[register]] == record:
            frame -= FRAME_WORDS  # it was passed down as an argument
        if maker_frame > frame:
            return "clobbered-register", Mark(maker, f"{name} is overwritten here, during the call")
        writer = last_writer(process, register)
        is_recursive = side[frame + ENTRY] == side[frame + FRAME_WORDS + ENTRY]
        if writer is None or writer == setter:
            return "clobbered-register", call
        stepped = Mark(writer, f"{name} is changed here, during the call")
        return "clobbered-register" if is_recursive else "fragile-register", stepped

    def before_service(self, process: Run, reads: list[Register]) -> Iterator[Finding | None]:
        frame = process[self._activations.frame]
        if (
            process[self._activations.floor] <= frame < LAST_FRAME
            and self.context.atlas.origin(process.pc) == "written"
        ):
            for register in reads:
                if register in self._bits and process[self._exposed] >> self._bits[register] & 1:
                    record = process.memory.arena.side[frame + RECORDS + self._bits[register]]
                    yield self._judge_read(process.pc, register, process, record)

    def after_service(self, process: Run, written: list[Register]) -> None:
        others = ~sum(1 << self._bits[each] for each in written if each in self._bits)
        process[self._own] &= others
        process[self._exposed] &= others
