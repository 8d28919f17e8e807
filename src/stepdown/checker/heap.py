"""The blocks that our C library's allocator has handed out, seen from outside as calls and results.

The allocator itself is not checked: it has to touch freed memory, and the headers between blocks.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from stepdown.checker.activations import Activations
from stepdown.checker.draft import Check, Context, Draft
from stepdown.checker.reports import Finding, Mark
from stepdown.checker.shadow import BLOCK_SIZE, BOUNDS, Run, word_at
from stepdown.checker.tags import FREED, tag_of, tag_word
from stepdown.checker.unset import HEAP, Unset
from stepdown.engine import calls
from stepdown.isa.effects import STEP_NUMBER, register_value
from stepdown.isa.values import NEVER, Value


class Request(NamedTuple):
    """A call to the allocator. It gives up the block at `old`, if that is not null."""

    old: int = 0
    size: int = 0
    is_cleared: bool = False
    has_result: bool = True


REQUESTS: dict[str, Callable[[int, int], Request]] = {
    "malloc": lambda size, _: Request(size=size),
    "calloc": lambda count, size: Request(size=count * size, is_cleared=True),
    "aligned_alloc": lambda _, size: Request(size=size),
    "realloc": Request,
    "free": lambda old, _: Request(old, has_result=False),
}


class Block(NamedTuple):
    """`made_at` and `freed_at` are the calls in the user's code."""

    start: int
    size: int
    made_at: int
    freed_at: int | None = None


class Heap(Check):
    """`result` is when the instruction last rewritten returns a new block in a register, and its tag."""

    def __init__(self, context: Context, activations: Activations, unset: Unset | None) -> None:
        super().__init__(context)
        self._activations, self._unset = activations, unset
        self._entries = {
            routine.start: routine.procedure.name
            for each in context.atlas.maps()
            for routine in each.routines
            if routine.module.is_member and routine.procedure.name in REQUESTS
        }
        self._busy = context.new_register("allocating", 32)  # one more than the call's depth, or 0
        self.blocks: dict[int, Block] = {}
        self.result: tuple[Value, Value] | None = None
        self._request, self._caller, self._knows_all = Request(), 0, True
        self._is_users: dict[int, bool] = {}

    @property
    def is_needed(self) -> bool:
        return bool(self._entries)

    def is_busy(self, draft: Draft) -> Value:
        return (
            draft[self._busy].ne(0) | register_value(self._busy).ne(0) if draft.origin == "library" else NEVER
        )

    def start(self, process: Run, *, is_fresh: bool) -> None:
        self.blocks, self._knows_all, self._request = {}, is_fresh, Request(has_result=False)
        levels = enumerate(calls.frames(process))
        inside = [
            process[self._activations.depth] - out for out, each in levels if each.entry in self._entries
        ]
        process[self._busy] = inside[-1] + 1 if inside else 0
        process.memory.arena.side[BLOCK_SIZE] = 0

    def rewrite(self, draft: Draft) -> None:
        depth, transfer, self.result = self._activations.depth, self._activations.transfer, None
        if draft.address in self._entries:
            is_outermost = register_value(self._busy).eq(0)
            draft.probe(is_outermost, partial(self._begin, draft.address), STEP_NUMBER)
            draft.change(self._busy, register_value(depth) + 1, is_outermost)
        if transfer and not transfer.is_call and draft.origin == "library":
            convention, is_done = draft.convention, transfer.when & draft[self._busy].eq(draft[depth] + 2)
            holder = convention.results[0] if convention.results else convention.stack_pointer
            if holder:
                draft.probe(is_done, self._end, draft[holder])
            if convention.results and holder:
                self.result = is_done, tag_of(draft[holder], word_at(BLOCK_SIZE))
            draft.change(self._busy, 0, is_done)

    def _begin(self, entry: int, process: Run, step: int) -> None:
        self._request = request = REQUESTS[self._entries[entry]](
            *(self._argument(process, n) for n in range(2))
        )
        self._caller = next(
            (each.call_site for each in calls.frames(process) if self._by_user(each.call_site)), entry
        )
        process.memory.arena.side[BLOCK_SIZE] = request.size & 0xFFFF_FFFF
        block = self.blocks.get(request.old)
        if not request.old or "use-after-free" not in self.context.checks:
            return
        if block and block.freed_at is not None:
            self.context.reporter.report(
                process, step, self.use_after_free(block, Mark(entry, "freed again here"))
            )
        elif block is None and self._knows_all:
            message = f"{process.architecture.hex(request.old)} is not the start of a block from `malloc`"
            help = "free the very pointer that `malloc` returned"
            finding = Finding("use-after-free", message, Mark(entry, "it is freed here"), help=help)
            self.context.reporter.report(process, step, finding)

    def _by_user(self, address: int) -> bool:
        if address not in self._is_users:
            self._is_users[address] = self.context.atlas.is_users(address)
        return self._is_users[address]

    def _argument(self, process: Run, index: int) -> int:
        convention, architecture = self.context.standard, process.architecture
        if index < len(convention.arguments) or convention.stack_pointer is None:
            return process[convention.arguments[index]]
        offset = (
            convention.stack_argument_offset + (index - len(convention.arguments)) * architecture.word_units
        )
        return process.peek(process[convention.stack_pointer] + offset, architecture.word_bits)

    def _end(self, process: Run, held: int) -> None:
        (old, size, is_cleared, has_result), cells = self._request, self.context.cells
        is_stacked = not self.context.standard.results
        start = (
            (process.peek(held, process.architecture.word_bits) if is_stacked else held) if has_result else 0
        )
        before = self.blocks.get(old)
        if before and (start or not size) and start != old:
            self.blocks[old] = self.blocks.pop(old)._replace(freed_at=self._caller)
            cells.fill(process, BOUNDS, old, old + before.size, FREED)
        if start:
            self.blocks[start] = Block(start, size, self._caller)
            new = start + (before.size if before else size if old else 0)  # what `realloc` kept ends here
            cells.fill(process, BOUNDS, cells.round_up(new), start + size, 0)
            if self._unset and not is_cleared:
                self._unset.forget(process, new, start + size, HEAP)
            if is_stacked:
                cells.fill(process, BOUNDS, held, held + 1, tag_word(start, size))

    def freed_block(self, address: int) -> Block | None:
        freed = (each for each in reversed(self.blocks.values()) if each.freed_at is not None)
        return next((each for each in freed if 0 <= address - each.start < each.size), None)

    def use_after_free(self, block: Block, hurt: Mark) -> Finding:
        return Finding(
            "use-after-free",
            "a heap block is used after it was freed",
            hurt,
            Mark(block.freed_at or 0, "it was freed here"),
            "free a block only once, after its last use",
            (Mark(block.made_at, "it was allocated here"),),
        )
