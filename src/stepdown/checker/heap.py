"""The blocks that our C library's allocator has handed out, seen from outside as calls and results.

The allocator itself is not checked: it has to touch freed memory, and the headers between blocks.

Most calls make or free one small block, and a trip to Python would take a hundred times as long as they
do. So native code shades such a block's cells itself, and notes it in a *log* that Python reads when it
needs to know. To free a block it must know the size, which it finds in a *cache* of live blocks' tags.
Anything else, such as a large block, a `realloc` or a pointer that is not in the cache, goes to Python.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from stepdown.checker.activations import Activations
from stepdown.checker.atlas import Routine
from stepdown.checker.draft import Check, Context, Draft
from stepdown.checker.reports import Finding, Mark
from stepdown.checker.shadow import (
    BLOCK_CACHE,
    BLOCK_LOG,
    BOUNDS,
    CACHED_BLOCKS,
    LAST_USER_CALL,
    LOGGED_BLOCKS,
    NOWHERE_TO_WRITE,
    REQUEST,
    UNSET,
    Run,
    word_at,
)
from stepdown.checker.tags import FREED, size_of, start_and_size, start_of, tag_of, tag_word
from stepdown.checker.unset import HEAP, cell_word
from stepdown.engine import calls
from stepdown.isa.effects import STEP_NUMBER, register_value, side_word
from stepdown.isa.values import NEVER, Value, concat, constant, select
from stepdown.tuples import NamedTuple

SMALL_CELLS = 24  # the largest block that native code shades
OLD, SIZE, RESULT, LOGGED = range(REQUEST, REQUEST + 4)  # a `Request`, and the log's length so far
NO_BLOCK, UNSET_BLOCK, CLEARED_BLOCK = range(3)
ZERO = constant(0, 32)


class Request(NamedTuple):
    """A call to the allocator. It gives up the block at `old`, if that is not null."""

    old: Value
    size: Value
    result: int


REQUESTS: dict[str, Callable[[Value, Value], Request]] = {
    "malloc": lambda size, _: Request(ZERO, size, UNSET_BLOCK),
    "calloc": lambda count, size: Request(ZERO, count * size, CLEARED_BLOCK),
    "aligned_alloc": lambda _, size: Request(ZERO, size, UNSET_BLOCK),
    "realloc": lambda old, size: Request(old, size, UNSET_BLOCK),
    "free": lambda old, _: Request(old, ZERO, NO_BLOCK),
}


class Block(NamedTuple):
    """`made_at` and `freed_at` are the calls in the user's code."""

    start: int
    size: int
    made_at: int
    freed_at: int | None = None


class Heap(Check):
    """`result` is when the instruction last rewritten returns a new block in a register, and its tag."""

    def __init__(self, context: Context, activations: Activations) -> None:
        super().__init__(context)
        self._activations = activations
        self._entries: dict[int, Routine] = {
            routine.start: routine
            for each in context.atlas.maps()
            for routine in each.routines
            if routine.module.is_member and routine.procedure.name in REQUESTS
        }
        self._busy = context.new_register("allocating", 32)  # one more than the call's depth, or 0
        self._spacing = (4 * context.architecture.word_units).bit_length() - 1  # of blocks, as a shift
        self._blocks: dict[int, Block] = {}
        self._entries_read = 0
        self._knows_all = True
        self.result: tuple[Value, Value] | None = None

    @property
    def is_needed(self) -> bool:
        return bool(self._entries)

    def is_busy(self, draft: Draft) -> Value:
        if draft.origin != "library":
            return NEVER
        return draft[self._busy].ne(0) | register_value(self._busy).ne(0)

    def start(self, process: Run, *, is_fresh: bool) -> None:
        """The checker has cleared the request, the cache and the log's length."""
        self._blocks, self._entries_read, self._knows_all = {}, 0, is_fresh
        depth, levels = process[self._activations.depth], enumerate(calls.frames(process))
        inside = [depth - out for out, each in levels if each.entry in self._entries]
        process[self._busy] = inside[-1] + 1 if inside else 0

    # In native code

    def rewrite(self, draft: Draft) -> None:
        transfer, jump, self.result = self._activations.transfer, draft.effects.jump, None
        if jump and jump.kind == "call" and draft.origin in ("written", "compiled"):
            draft.keep(LAST_USER_CALL, draft.address)
        if draft.address in self._entries:
            self._enter(draft, self._entries[draft.address])
        routine = self.context.atlas.routine(draft.address)
        if transfer and not transfer.is_call and routine and routine.start in self._entries:
            self._leave(draft, transfer.when & draft[self._busy].eq(draft[self._activations.depth] + 2))

    def _enter(self, draft: Draft, routine: Routine) -> None:
        is_outermost = register_value(self._busy).eq(0)
        request = REQUESTS[routine.procedure.name](self._argument(draft, 0), self._argument(draft, 1))
        for index, value in (
            (OLD, request.old),
            (SIZE, request.size),
            (RESULT, constant(request.result, 32)),
        ):
            draft.keep(index, select(is_outermost, value, word_at(index).zext(32)))
        draft.change(self._busy, register_value(self._activations.depth) + 1, is_outermost)
        if "use-after-free" in self.context.checks and request.old is not ZERO:
            is_doubtful = request.old.ne(0) & start_of(side_word(self._slot(request.old))).ne(request.old)
            judge = partial(self._judge_free, routine.start)
            draft.probe(is_outermost & is_doubtful, judge, STEP_NUMBER, request.old)

    def _argument(self, draft: Draft, index: int) -> Value:
        convention, architecture = draft.convention, self.context.architecture
        if index < len(convention.arguments) or convention.stack_pointer is None:
            return register_value(convention.arguments[index]).zext(32)
        offset = (index - len(convention.arguments)) * architecture.word_units
        address = register_value(convention.stack_pointer) + (convention.stack_argument_offset + offset)
        return draft.peek(address).zext(32)

    def _slot(self, start: Value) -> Value:
        return (start >> self._spacing & CACHED_BLOCKS - 1) + BLOCK_CACHE

    def _leave(self, draft: Draft, is_done: Value) -> None:
        results, pointer = draft.convention.results, draft.convention.stack_pointer
        old, size, result = (word_at(index).zext(32) for index in (OLD, SIZE, RESULT))
        held = draft[results[0]] if results or pointer is None else draft.peek(draft[pointer])
        is_free = result.eq(NO_BLOCK)
        new = select(is_free, 0, held.zext(32))
        if results:
            self.result = is_done, tag_of(new, size)
        elif pointer:
            cell = self.context.cells.cell(draft[pointer], writing=True)
            draft.keep(select(is_done & ~is_free, cell, NOWHERE_TO_WRITE) + BOUNDS, tag_of(new, size))
        tag = select(is_free, side_word(self._slot(old)), tag_of(new, size))
        is_small = tag.ne(0) & size_of(tag).ltu(SMALL_CELLS * self.context.cells.units + 1)
        is_quick = is_small & select(is_free, start_of(tag).eq(old), old.eq(0))
        self._shade(draft, is_done & is_quick, tag, result)
        self._log(draft, is_done & is_quick, tag, is_free)
        draft.probe(is_done & ~is_quick & (old | new).ne(0), self._finish, new)
        draft.change(self._busy, 0, is_done)

    def _shade(self, draft: Draft, when: Value, tag: Value, result: Value) -> None:
        cells = self.context.cells
        first, size = cells.cell(start_of(tag), writing=True), select(when, size_of(tag), 0)
        marker = select(result.eq(NO_BLOCK), FREED, 0, 64)
        shade = select(result.eq(UNSET_BLOCK), cell_word(HEAP, cells.bits), 0, 64)
        for index in range(SMALL_CELLS):
            cell = select(constant(index * cells.units, 32).ltu(size), first + index, NOWHERE_TO_WRITE)
            draft.keep(cell + BOUNDS, marker)
            draft.keep(cell + UNSET, shade)

    def _log(self, draft: Draft, when: Value, tag: Value, is_free: Value) -> None:
        """The log is a ring, which is read before each lap. What is written just past its end is ignored."""
        count = word_at(LOGGED)
        place = count.zext(32) & LOGGED_BLOCKS - 1
        draft.probe(when & place.eq(0), self.blocks)
        entry = select(when, place, LOGGED_BLOCKS) * 2 + BLOCK_LOG
        draft.keep(entry, tag)
        draft.keep(entry + 1, concat(is_free.zext(32), word_at(LAST_USER_CALL).zext(32)))
        draft.keep(LOGGED, count + when.zext(64))
        draft.keep(select(when, self._slot(start_of(tag)), entry), select(is_free, 0, tag))

    # In Python

    def blocks(self, process: Run) -> dict[int, Block]:
        """By their starts. Those that were freed are in the order of that."""
        side, blocks = process.memory.arena.side, self._blocks
        for number in range(self._entries_read, side[LOGGED]):
            entry = BLOCK_LOG + 2 * (number % LOGGED_BLOCKS)
            (start, size), (is_free, call) = start_and_size(side[entry]), divmod(side[entry + 1], 1 << 32)
            made_at = blocks.pop(start).made_at if is_free else call
            blocks[start] = Block(start, size, made_at, call if is_free else None)
        self._entries_read = side[LOGGED]
        return blocks

    def _finish(self, process: Run, new: int) -> None:
        side, cells, blocks = process.memory.arena.side, self.context.cells, self.blocks(process)
        old, size, call = side[OLD], side[SIZE], side[LAST_USER_CALL]
        before = blocks.get(old)
        if before and (new or not size) and new != old:
            blocks[old] = blocks.pop(old)._replace(freed_at=call)
            side[self._slot(constant(old, 32)).number] = 0
            cells.fill(process, BOUNDS, old, old + before.size, FREED)
        if new:
            blocks[new] = Block(new, size, call)
            side[self._slot(constant(new, 32)).number] = tag_word(new, size)
            kept = before.size if before else size if old else 0  # by `realloc`
            fresh = cells.round_up(new + kept)
            cells.fill(process, BOUNDS, fresh, new + size, 0)
            if side[RESULT] == UNSET_BLOCK:
                cells.fill(process, UNSET, fresh, new + size, cell_word(HEAP, cells.bits))

    def _judge_free(self, entry: int, process: Run, step: int, old: int) -> None:
        block, report = self.blocks(process).get(old), self.context.reporter.report
        if block and block.freed_at is not None:
            report(process, step, use_after_free(block, Mark(entry, "freed again here")))
        elif block is None and self._knows_all:
            message = f"{process.architecture.hex(old)} is not the start of a block from `malloc`"
            help = "free the very pointer that `malloc` returned"
            report(
                process, step, Finding("use-after-free", message, Mark(entry, "it is freed here"), help=help)
            )

    def freed_block(self, process: Run, address: int) -> Block | None:
        freed = (each for each in reversed(self.blocks(process).values()) if each.freed_at is not None)
        return next((each for each in freed if 0 <= address - each.start < each.size), None)


def use_after_free(block: Block, hurt: Mark) -> Finding:
    return Finding(
        "use-after-free",
        "a heap block is used after it was freed",
        hurt,
        Mark(block.freed_at or 0, "it was freed here"),
        "free a block only once, after its last use",
        (Mark(block.made_at, "it was allocated here"),),
    )
