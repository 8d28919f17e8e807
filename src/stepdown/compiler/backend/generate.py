"""The back end from top to bottom: a module of IR goes in, and assembly text comes out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from stepdown.compiler import flow
from stepdown.compiler.backend.code import Line
from stepdown.compiler.backend.data import data_of
from stepdown.compiler.backend.lower import Lowering
from stepdown.compiler.backend.procedure import Finisher
from stepdown.compiler.backend.select import Selector
from stepdown.compiler.backend.switches import lower_switches
from stepdown.compiler.backend.target import Target
from stepdown.compiler.backend.wrapping import framed_blocks
from stepdown.compiler.ir import Address, Function, Module, Op, Slot, Temp, Type
from stepdown.compiler.memory import size_of
from stepdown.compiler.optimiser.passes import Traits, optimise, polish
from stepdown.compiler.verify import verify_function
from stepdown.objects.debug import DebugInfo, Variable
from stepdown.source.text import Source
from stepdown.tuples import NamedTuple

COMMENT_COLUMN = 40


class Assembly(NamedTuple):
    source: Source  # its origins give the C behind each line
    debug: DebugInfo


def generate(module: Module, target: Target, level: int, verifies: bool = False) -> Assembly:
    """Changes `module`. `level` is the number after `-O`; `verifies` checks the IR between steps."""

    def check(function: Function) -> None:
        if verifies:
            verify_function(function, target.model)

    word, banks = Type(target.model.word_bits), target.words.scratch + target.words.preserved
    traits = Traits(target.model, len(banks), target.has(Op.SELECT, word, word, word, word))
    memory = optimise(module, traits, level, check) if level else None
    helpers: set[str] = set()
    for function in module.functions:
        helpers |= _lower(function, target, level)
        if memory and not function.calls_setjmp:
            polish(function, traits, memory)
    module.external_functions |= helpers - {each.name for each in module.functions}
    lines, procedures, label_numbers = target.begin(module, level), [], count(1)
    for function in module.functions:
        finisher = _select(function, target, level, label_numbers)
        lines += [Line(), *finisher.lines()]
        procedures.append(finisher.debug())
    for variable in module.globals:
        lines += [Line(), *target.variable(variable, data_of(variable, target))]
    lines = target.finish(lines)
    variables = tuple(
        Variable(each.name.partition(".")[0], each.debug_type, target.symbol(each.name))
        for each in module.globals
        if each.debug_type is not None
    )
    debug = DebugInfo(module.name, tuple(module.debug_types), variables, tuple(procedures))
    return Assembly(_write(lines, module.name.removesuffix(".c") + target.assembly_suffix, target), debug)


def _lower(function: Function, target: Target, level: int) -> set[str]:
    """Gives the names of the run-time helpers that the function now calls."""
    flow.prune(function)
    _pass_in_slots(function, target)
    lower_switches(function, target)
    lowering = Lowering(function, target, level > 0)
    lowering.run()
    return lowering.helpers


def _select(function: Function, target: Target, level: int, label_numbers: Iterator[int]) -> Finisher:
    framed = framed_blocks(function) if level and target.has_optional_frames else function.blocks
    selector = Selector(function, target, level, label_numbers)
    selector.run()
    return Finisher(selector, framed)


def _pass_in_slots(function: Function, target: Target) -> None:
    """A parameter that is only stored in its slot may arrive there, or its slot be where it arrives."""
    uses, entry = flow.use_counts(function), function.blocks[0]
    for instruction in entry.instructions[:]:
        match instruction.op, instruction.operands:
            case Op.STORE, [Address(Slot(is_parameter=True) as slot, 0), Temp() as value] if (
                uses[value] == 1
                and value in function.parameters
                and slot not in function.parameters
                and slot.size == size_of(value.type, target.model)
            ):
                function.parameters[function.parameters.index(value)] = slot
                entry.instructions.remove(instruction)


def _write(lines: list[Line], name: str, target: Target) -> Source:
    texts = []
    for line in lines:
        text = target.format(line) if line.label or line.operation else ""
        if line.comment:
            text = f"{text.ljust(COMMENT_COLUMN - 1 if text else 7)} {target.comment_mark} {line.comment}"
        texts.append(text)
    return Source(name, "\n".join(texts) + "\n", [line.span for line in lines])
