"""Build SSA form: turn each scalar in a slot that no pointer can reach into temps and phis.

This is the method of Cytron, Ferrante, Rosen, Wegman and Zadeck. A variable gets a phi wherever
two of its definitions may first meet, unless no block reads it before writing it.
"""

from __future__ import annotations

from collections import defaultdict

from stepdown.compiler import flow
from stepdown.compiler.builder import Builder
from stepdown.compiler.ir import Address, Block, Function, Instruction, Op, Operand, Temp, zero
from stepdown.compiler.memory import accessed_type, expand_block_move, private_fields
from stepdown.compiler.model import DataModel

_BLOCK_MOVES = (Op.COPY_MEMORY, Op.ZERO_MEMORY)


def split_block_moves(function: Function, model: DataModel) -> None:
    """A small structure that is copied word by word can be promoted word by word."""
    builder = Builder(function, model)
    for block in function.blocks:
        if any(each.op in _BLOCK_MOVES for each in block.instructions):
            for instruction in builder.restart(block):
                builder.span = instruction.span
                if instruction.op not in _BLOCK_MOVES or not expand_block_move(builder, instruction):
                    builder.append(instruction)


def promote_slots(function: Function, model: DataModel) -> None:
    pointer = Builder(function, model).pointer_type
    variables: set[Operand] = {
        Address(slot, offset, pointer)
        for slot, fields in private_fields(function, model).items()
        for offset in fields
        if slot not in function.parameters
    }
    if variables:
        graph = flow.Graph(function)
        _rename(function, graph, variables, _place_phis(function, graph, variables))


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
