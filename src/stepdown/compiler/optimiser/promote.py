"""Build SSA form: turn each scalar in a slot that no pointer can reach into temps and phis.

This is the method of Cytron, Ferrante, Rosen, Wegman and Zadeck. A variable gets a phi wherever
two of its definitions may first meet, unless no block reads it before writing it.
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
    for move in [*moves, *reversed(moves)]:
        assert isinstance(move.detail, Aggregate)
        ends = [
            (members[each.base], each.offset)
            for each in move.operands
            if isinstance(each, Address) and isinstance(each.base, Slot)
        ]
        size = move.detail.size if move.detail.size <= MAX_SPLIT_SIZE else 0
        known = {
            offset: types[start + offset]
            for types, start in ends
            for offset in range(size)
            if start + offset in types
        }
        if known and (pieces := pieces_of(move.detail, known, builder.model)):
            plans[move] = pieces
            for types, start in ends:
                types.update((start + offset, type) for offset, type in known.items())
    for block in function.blocks if plans else ():
        for instruction in builder.restart(block):
            builder.span = instruction.span
            if instruction in plans:
                move_pieces(builder, instruction, plans[instruction])
            else:
                builder.append(instruction)


def _frontiers(graph: flow.Graph) -> dict[Block, list[Block]]:
    """For each block, the blocks at which its dominance ends."""
    frontiers: dict[Block, list[Block]] = {block: [] for block in graph.order}
    for block, sources in graph.predecessors.items():
        for runner in sources:
            while runner is not graph.dominator[block] and frontiers[runner][-1:] != [block]:
                frontiers[runner].append(block)
                runner = graph.dominator[runner]
    return frontiers


def _place_phis(
    function: Function, graph: flow.Graph, variables: set[Operand]
) -> dict[Block, dict[Operand, Instruction]]:
    writers: dict[Operand, dict[Block, None]] = defaultdict(dict)
    crossing: dict[Operand, Instruction] = {}
    for block in graph.order:
        for access in block.instructions:
            if access.op is Op.STORE and access.operands[0] in variables:
                writers[access.operands[0]][block] = None
            elif (
                access.op is Op.LOAD
                and access.operands[0] in variables
                and block not in writers[access.operands[0]]
            ):
                crossing[access.operands[0]] = access
    frontiers = _frontiers(graph)
    phis: dict[Block, dict[Operand, Instruction]] = defaultdict(dict)
    for variable, load in crossing.items():
        work = list(writers[variable])
        while work:
            for block in frontiers[work.pop()]:
                if variable not in phis[block]:
                    phis[block][variable] = Instruction(
                        Op.PHI, function.new_temp(accessed_type(load)), [], load.span
                    )
                    work.append(block)
    return phis


def _rename(
    function: Function,
    graph: flow.Graph,
    variables: set[Operand],
    phis: dict[Block, dict[Operand, Instruction]],
) -> None:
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
