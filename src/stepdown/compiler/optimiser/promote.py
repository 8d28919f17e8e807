"""Build SSA form: turn each scalar in a slot that no pointer can reach into temps and phis.

This is the method of Cytron, Ferrante, Rosen, Wegman and Zadeck. A variable gets a phi wherever
two of its definitions may first meet, unless no block reads it before writing it. If its first
definition dominates every read, as for a loop's own counter, it needs no phi outside what that dominates.
"""

from __future__ import annotations

from collections import defaultdict

from stepdown.compiler import flow
from stepdown.compiler.builder import Builder
from stepdown.compiler.ir import (
    Address,
    Aggregate,
    Block,
    Function,
    Instruction,
    Op,
    Operand,
    Slot,
    Temp,
    Type,
    zero,
)
from stepdown.compiler.memory import accessed_type, move_pieces, pieces_of, private_fields
from stepdown.compiler.model import DataModel

MAX_SPLIT_SIZE = 64

Phis = dict[Block, dict[Operand, Instruction]]  # for each variable, which is known by its address


def promote_slots(function: Function, model: DataModel) -> bool:
    builder = Builder(function, model)
    _split_block_moves(builder)
    variables: set[Operand] = {
        Address(slot, offset, builder.pointer_type)
        for slot, fields in private_fields(function, model).items()
        for offset in fields
        if slot not in function.parameters
    }
    if variables:
        graph = flow.Graph(function)
        _rename(function, graph, variables, _place_phis(function, graph, variables))
    return bool(variables)


def _split_block_moves(builder: Builder) -> None:
    """A small structure that is copied member by member can be promoted member by member.

    The IR does not list members, so they are learnt from the loads and stores at either end.
    """
    function = builder.function
    moves = [each for each in function.instructions() if each.op in (Op.COPY_MEMORY, Op.ZERO_MEMORY)]
    members: dict[Slot, dict[int, Type]] = defaultdict(dict)
    for each in function.instructions() if moves else ():
        match each.op, each.operands:
            case Op.LOAD | Op.STORE, [Address(Slot() as slot, offset), *_]:
                members[slot].setdefault(offset, accessed_type(each))
    plans: dict[Instruction, dict[int, Type]] = {}
    for move in [*moves, *reversed(moves)]:  # what one move teaches may serve those on either side
        if pieces := _plan(move, members, builder.model):
            plans[move] = pieces
    for block in function.blocks if plans else ():
        for instruction in builder.restart(block):
            builder.span = instruction.span
            if instruction in plans:
                move_pieces(builder, instruction, plans[instruction])
            else:
                builder.append(instruction)


def _plan(
    move: Instruction, members: dict[Slot, dict[int, Type]], model: DataModel
) -> dict[int, Type] | None:
    """The pieces in which to move it, if any members are known. Each end learns those of the other."""
    assert isinstance(move.detail, Aggregate)
    ends = [each for each in move.operands if isinstance(each, Address)]
    views = [(members[base], start) for base, start, _ in ends if isinstance(base, Slot)]
    offsets = range(move.detail.size if move.detail.size <= MAX_SPLIT_SIZE else 0)
    known = {at: types[start + at] for types, start in views for at in offsets if start + at in types}
    for types, start in views:
        types.update((start + at, type) for at, type in known.items())
    return pieces_of(move.detail, known, model) if known else None


def _frontiers(graph: flow.Graph) -> dict[Block, list[Block]]:
    """For each block, the blocks at which its dominance ends."""
    frontiers: dict[Block, list[Block]] = {block: [] for block in graph.order}
    for block, sources in graph.predecessors.items():
        for runner in sources:
            while runner is not graph.dominator[block] and frontiers[runner][-1:] != [block]:
                frontiers[runner].append(block)
                runner = graph.dominator[runner]
    return frontiers


def _place_phis(function: Function, graph: flow.Graph, variables: set[Operand]) -> Phis:
    writers: dict[Operand, dict[Block, None]] = defaultdict(dict)
    readers: dict[Operand, dict[Block, Instruction]] = defaultdict(dict)  # that read it before writing it
    for block in graph.order:
        for access in block.instructions:
            if access.op not in (Op.LOAD, Op.STORE) or (variable := access.operands[0]) not in variables:
                continue
            if access.op is Op.STORE:
                writers[variable][block] = None
            elif block not in writers[variable]:
                readers[variable][block] = access
    frontiers = _frontiers(graph)
    phis: Phis = defaultdict(dict)
    for variable, loads in readers.items():
        work, load = list(writers[variable]), next(reversed(loads.values()))
        starts = (each for each in work[:1] if all(_is_below(graph, each, reader) for reader in loads))
        start = next(starts, graph.order[0])
        while work:
            for block in frontiers[work.pop()]:
                if variable not in phis[block] and _is_below(graph, start, block):
                    result = function.new_temp(accessed_type(load))
                    phis[block][variable] = Instruction(Op.PHI, result, [], load.span)
                    work.append(block)
    return phis


def _is_below(graph: flow.Graph, top: Block, block: Block) -> bool:
    return top is not block and graph.dominates(top, block)


def _rename(function: Function, graph: flow.Graph, variables: set[Operand], phis: Phis) -> None:
    history: dict[Operand, list[tuple[Block, Operand]]] = defaultdict(list)
    replacements: dict[Temp, Operand] = {}

    def current(variable: Operand, block: Block, result: Temp) -> Operand:
        values = history[variable]
        while values and not graph.dominates(values[-1][0], block):
            values.pop()
        return values[-1][1] if values else zero(result.type)  # C leaves an unset variable's value open

    for block in graph.preorder():
        kept = list(phis[block].values())
        for variable, phi in phis[block].items():
            assert phi.result
            history[variable].append((block, phi.result))
        for each in block.instructions:
            if each.op is Op.LOAD and each.result and each.operands[0] in variables:
                replacements[each.result] = current(each.operands[0], block, each.result)
            elif each.op is Op.STORE and each.operands[0] in variables:
                history[each.operands[0]].append((block, flow.resolve(each.operands[1], replacements)))
            else:
                kept.append(each)
        block.instructions = kept
        for target in dict.fromkeys(block.successors):
            for variable, phi in phis[target].items():
                assert phi.result
                phi.operands.append(current(variable, block, phi.result))
                phi.targets.append(block)
    flow.substitute(function.instructions(), replacements)
