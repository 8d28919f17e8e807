"""The optimiser's passes, in order.

`optimise` works on IR that knows no machine. `polish` follows lowering: it finds what lowering
exposed, and shapes the code for selection, without making any operation that the machine lacks.

A function that calls `setjmp` is left as it is. A value that only the second return wants would look
dead on the way to `longjmp`, and its place in the frame would go to another.
"""

from __future__ import annotations

from collections.abc import Callable

from stepdown.compiler import flow
from stepdown.compiler.ir import Function, Module
from stepdown.compiler.model import DataModel
from stepdown.compiler.optimiser.aliases import Memory
from stepdown.compiler.optimiser.blocks import add_preheaders, simplify_blocks, split_returns
from stepdown.compiler.optimiser.dead import remove_dead_code, remove_unused_definitions
from stepdown.compiler.optimiser.duplicate import rotate_loops, thread_jumps
from stepdown.compiler.optimiser.extensions import extend_early
from stepdown.compiler.optimiser.induction import reduce_strength
from stepdown.compiler.optimiser.inline import Inliner
from stepdown.compiler.optimiser.invariants import hoist_invariants, keep_globals_in_slots
from stepdown.compiler.optimiser.promote import promote_slots
from stepdown.compiler.optimiser.recursion import remove_tail_recursion
from stepdown.compiler.optimiser.selects import convert_branches
from stepdown.compiler.optimiser.shape import order_blocks, place_for_selection
from stepdown.compiler.optimiser.simplify import simplify
from stepdown.tuples import NamedTuple

MAX_TIDY_ROUNDS = 3


class Traits(NamedTuple):
    """The little that decides whether a change pays on a machine."""

    model: DataModel
    registers: int  # how many words it can hold at once
    has_select: bool


def optimise(module: Module, traits: Traits, level: int, check: Callable[[Function], None]) -> Memory:
    """-O1 keeps every call, so that a backtrace is true to the source. `check` sees each step's result."""
    model = traits.model
    memory, inliner = Memory(module, model), Inliner(module, model)

    def tidy(function: Function) -> None:
        promote_slots(function, model)
        for _ in range(MAX_TIDY_ROUNDS):
            check(function)
            simplify(function, memory)
            remove_dead_code(function)
            if not simplify_blocks(function) | promote_slots(function, model):
                break

    for function in inliner.callees_first():
        if function.calls_setjmp:
            continue
        flow.prune(function)
        tidy(function)
        if level > 1 and remove_tail_recursion(function) | inliner.inline_calls(function):
            tidy(function)
        if thread_jumps(function, model):
            tidy(function)
        if rotate_loops(function, model):
            tidy(function)
        if extend_early(function, model) | add_preheaders(function):
            hoist_invariants(function, memory)
            keep_globals_in_slots(function, memory)
            tidy(function)
        memory.summarise(function)
        inliner.offer(function)
        if level > 1 and inliner.unroll_recursion(function):
            tidy(function)
    remove_unused_definitions(module)
    for function in module.functions:
        if not function.calls_setjmp and add_preheaders(function):
            reduce_strength(function, model, traits.registers)
            tidy(function)
        check(function)
    return memory


def polish(function: Function, traits: Traits, memory: Memory) -> None:
    extend_early(function, traits.model)
    simplify(function, memory, folds=False)
    remove_dead_code(function)
    simplify_blocks(function)
    if traits.has_select and convert_branches(function, traits.model):
        simplify_blocks(function)
        simplify(function, memory, folds=False)
    if add_preheaders(function):
        hoist_invariants(function, memory)
    split_returns(function)
    place_for_selection(function)
    remove_dead_code(function)
    order_blocks(function)
