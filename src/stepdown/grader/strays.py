"""Find memory that a run changed although the test never looks at it."""

from __future__ import annotations

from collections.abc import Iterator

from stepdown.grader.trial import Trial


def first_stray_write(trial: Trial) -> int | None:
    """Only a changed value counts. The stack, the heap and the C library's own data are free to use."""
    process, unit = trial.process, trial.process.architecture.unit_bytes
    assert trial.before
    allowed, after = [*trial.guest.seen, *_working_memory(trial)], process.snapshot()
    process.restore(trial.before)
    try:
        for chunk, now in sorted(after.memory.chunks.items()):
            size = len(now) // unit
            start = chunk * size
            if any(start in each and start + size <= each.stop for each in allowed):
                continue
            then = process.memory.peek(start, size)
            changed = (
                [start + at // unit for at in range(len(now)) if now[at] != then[at]] if now != then else []
            )
            strays = set(changed).difference(
                *(range(max(each.start, start), min(each.stop, start + size)) for each in allowed)
            )
            if strays:
                return min(strays)
    finally:
        process.restore(after)
    return None


def _working_memory(trial: Trial) -> Iterator[range]:
    process, convention, used = trial.process, trial.stage.convention, trial.guest.used
    sections = trial.stage.built.image.sections
    yield from (range(each.address, each.end) for each in sections if each.module.is_member)
    heap, heap_end = process.program.space.heap
    yield range(heap, min(heap_end, used.start or heap_end))
    if stack := convention.stack_pointer:
        on_stack = max(0, len(trial.test.arguments) - len(convention.arguments))
        top = (
            trial.first_registers[stack.slot]
            if trial.test.is_routine
            else max(trial.first_stack, process[stack])
        )
        top += convention.stack_argument_offset + on_stack * process.architecture.word_units
        yield range(max(end for end in (0, used.stop, *(each.end for each in sections)) if end <= top), top)
