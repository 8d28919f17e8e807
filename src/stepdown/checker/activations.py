"""Follows calls and returns, and checks that each return goes back to its call.

The engine's call stack says when they happen. With delay slots a call has not really happened until its
slot has run, so the jump leaves a note in `owed` and the slot does the work. Each activation has a *frame*
of side words, in which the other checks keep their facts about it.

Programs also leave procedures in ways of their own, such as `longjmp`. After that the call stack cannot be
trusted, so the activations below `floor` are no longer judged.
"""

from __future__ import annotations

from functools import partial
from itertools import islice

from stepdown.checker.draft import Check, Context, Draft
from stepdown.checker.instructions import (
    calls_back_to,
    delayed_by,
    follows_call,
    goes_on,
    only_loads,
    plain_effects,
)
from stepdown.checker.reports import MAX_FRAMES_READ, Finding, Mark
from stepdown.checker.shadow import FIRST_RETURN, FRAME_WORDS, FRAMES, MAX_FRAMES, WRITERS, Run, word_at
from stepdown.engine import calls
from stepdown.isa.effects import Jump, register_value, registers_read, side_word
from stepdown.isa.values import NEVER, Register, Value, select
from stepdown.tuples import NamedTuple

BASE, ENTRY, RETURN_TO, FIRST_FREE_WORD = range(4)  # in a frame
LAST_FRAME = FRAMES + FRAME_WORDS * MAX_FRAMES  # deeper calls share it, and are not judged
MAX_SKIP = 16  # words after a call that a procedure may take as its arguments, and return past


class Transfer(NamedTuple):
    """A call or return that is complete after this instruction, if `when` holds. The jump is at `address`."""

    is_call: bool
    when: Value
    address: int
    target: int | None
    old_frame: Value
    was_judged: Value


def last_writer(process: Run, register: Register) -> int | None:
    """The instruction that last wrote it. Only hand-written code is watched for this, but for the link."""
    word = process.memory.arena.side[WRITERS + register.slot]
    return word - 1 if word else None


class Activations(Check):
    """`transfer` belongs to the instruction that was last rewritten."""

    def __init__(self, context: Context, depth: Register) -> None:
        super().__init__(context)
        self.depth = depth
        self.frame = context.new_register("frame", 32)
        self.floor = context.new_register("floor", 32)
        self.transfer: Transfer | None = None
        self._owed = context.new_register("owed", 1)
        self._link = context.convention.return_address
        self._entries: set[int] = set()  # of the procedures that are called by name
        self._process: Run

    def start(self, process: Run, *, is_fresh: bool) -> None:
        self._process, side = process, process.memory.arena.side
        frame = process[self.frame] = _frame_of(calls.call_depth(process))
        process[self._owed] = process.pending is not None and calls.call_depth(process) != process[self.depth]
        innermost, pointer = next(calls.frames(process), None), self.context.standard.stack_pointer
        is_entering = process.pc == innermost.entry if innermost else process.steps == 0
        process[self.floor] = frame if is_entering else frame + FRAME_WORDS
        side[frame + BASE] = process[pointer] if pointer else 0
        side[frame + RETURN_TO] = innermost.return_address if innermost else process[self._link]
        side[frame + ENTRY] = process.pc
        side[FIRST_RETURN] = process[self._link]

    def is_judged(self) -> Value:
        frame = register_value(self.frame)
        return frame.geu(register_value(self.floor)) & frame.ne(LAST_FRAME)

    def base(self) -> Value:
        """The stack pointer when the running procedure was entered."""
        return side_word(register_value(self.frame) + BASE).zext(32)

    def distrust(self, draft: Draft, when: Value) -> None:
        draft.change(self.floor, register_value(self.frame) + FRAME_WORDS, when)

    def rewrite(self, draft: Draft) -> None:
        for register, _ in draft.guest_writes:
            if register is self._link or (draft.origin == "written" and not register.is_hidden):
                draft.keep(WRITERS + register.slot, draft.address + 1)
        jump, self.transfer = draft.effects.jump, None
        if jump and _may_transfer(jump):
            happens = jump.when if jump.kind == "call" else draft[self.depth].ne(register_value(self.depth))
            if jump.kind == "return":
                self._check_return(draft, jump)
            if jump.delay == "none":
                self._transfer(draft, jump, happens, draft.address)
            else:
                draft[self._owed] = happens
        elif (delayed := delayed_by(self._process, draft.address)) and _may_transfer(delayed):
            address = draft.address - self.context.architecture.instruction_align
            self._transfer(draft, delayed, register_value(self._owed), address)
            draft[self._owed] = 0

    def _transfer(self, draft: Draft, jump: Jump, when: Value, address: int) -> None:
        is_call, depth = jump.kind == "call", draft[self.depth]
        old = register_value(self.frame)
        was_judged = old.geu(draft[self.floor]) & old.ne(LAST_FRAME)
        frame = select(depth.ltu(MAX_FRAMES), depth * FRAME_WORDS + FRAMES, LAST_FRAME)
        draft.change(self.frame, frame, when)
        if is_call:
            draft.change(self.floor, frame, when & frame.ltu(draft[self.floor]))
            pointer, new = self.context.standard.stack_pointer, select(when, frame, LAST_FRAME)
            draft.keep(new + BASE, draft[pointer] if pointer else 0)
            draft.keep(new + ENTRY, jump.target.known or 0)
            self._entries.add(jump.target.known or 0)
            draft.keep(new + RETURN_TO, draft.end)
        self.transfer = Transfer(is_call, when, address, jump.target.known, old, was_judged)

    def _check_return(self, draft: Draft, jump: Jump) -> None:
        frame, target = register_value(self.frame), jump.target.zext(32)
        expected = side_word(frame + RETURN_TO).zext(32)
        goes_astray = jump.when & target.ne(expected) & frame.ne(LAST_FRAME)
        if draft.origin in ("written", "compiled") and "return-address" in self.context.checks:
            writer = word_at(WRITERS + self._link.slot)
            judge = partial(self._judge_return, draft.address)
            draft.check(select(goes_astray, self.is_judged(), NEVER), judge, target, expected, token=writer)
        self.distrust(draft, goes_astray)

    def _judge_return(self, address: int, process: Run, target: int, expected: int) -> Finding | None:
        writer = last_writer(process, self._link)
        found = None if writer is None else plain_effects(process, writer)
        if writer is None or found is None or not self.context.atlas.is_users(writer):
            return None
        decoded, effects = found
        outer = [each.return_address for each in islice(calls.frames(process), MAX_FRAMES_READ)]
        if target in outer or target == process.memory.arena.side[FIRST_RETURN]:
            return None  # it leaves several procedures at once, or a call was used as a jump
        name, link = self.context.reporter.procedure(process, address), self._link.name
        is_load = only_loads(effects)
        if is_load and self.context.reporter.has_reported("overrun"):
            return None  # that was the mistake
        if calls_back_to(process, writer, target) or (target == writer + decoded.size and not is_load):
            if finding := self._falls_through(process, name, writer, address):
                return finding
            blame = f"this call overwrites {link}, which {name} has not saved"
            help = f"store {link} before this call, and load it back before returning"
        else:
            label, words = self.context.atlas.label(target), self.context.architecture.word_units
            is_adjusted = is_load or self._link.slot in registers_read(*effects.values())
            is_skip = is_adjusted and 0 < target - expected <= MAX_SKIP * words
            is_chosen = label and label.address == target
            if not outer or ((is_skip or is_chosen) and not follows_call(process, target)):
                return None
            blame = f"{link} is {'loaded with the wrong value' if is_load else 'overwritten'} here"
            help = f"keep {link} for the return address, or save it first and load it back"
            if is_load:
                help = f"load {link} from where it was stored, and give each call its own place to store it"
        hurt = Mark(
            address,
            f"so this goes to {self._place(target)}" + f", not to {self._place(expected)}" * bool(outer),
        )
        return Finding(
            "return-address", f"{name} has lost its return address", hurt, Mark(writer, blame), help
        )

    def _falls_through(self, process: Run, name: str, call: int, address: int) -> Finding | None:
        """The return may be another procedure's, which was reached for want of an exit before it."""
        atlas = self.context.atlas
        entry = min((each for each in self._entries if call < each <= address), default=0)
        before, label = atlas.placement(entry - 1), atlas.label(entry)
        if not (
            before and label and before.offset in process.code.traced and goes_on(process, before.offset)
        ):
            return None
        other = f"`{label.symbol.name}`"
        return Finding(
            "return-address",
            f"{name} runs on into {other} without calling it",
            Mark(address, "so this has no call to go back to"),
            Mark(before.offset, "the program goes straight on after this"),
            f"end {name} with an exit, a return or a jump before {other} starts",
        )

    def _place(self, address: int) -> str:
        span = self.context.atlas.span(address)
        return f"line {span.line}" if span else self.context.architecture.hex(address)

    def after_service(self, process: Run, written: list[Register]) -> None:
        side = process.memory.arena.side
        for register in written:
            side[WRITERS + register.slot] = process.pc + 1
        frame = _frame_of(process[self.depth])
        if process[self._owed] or frame != process[self.frame]:  # a trap or a handler, in or out
            process[self.frame], process[self.floor], process[self._owed] = frame, frame + FRAME_WORDS, 0


def _frame_of(depth: int) -> int:
    return FRAMES + FRAME_WORDS * min(depth, MAX_FRAMES)


def _may_transfer(jump: Jump) -> bool:
    return jump.kind == "call" or jump.target.known is None
