"""The last passes, which arrange lowered code so that selection and allocation do their best with it."""

from __future__ import annotations

from stepdown.compiler import flow
from stepdown.compiler.ir import COMPARISONS, Block, Constant, Function, Instruction, Op, Operand, Temp

MAX_COMPARED = 8


def place_for_selection(function: Function) -> None:
    graph, definitions, homes = flow.Graph(function), flow.definitions(function), flow.homes(function.blocks)
    for block in graph.order:
        # A branch does its own comparing, unless that was moved out of the loop.
        branch = block.instructions[-1]
        test = definitions.get(branch.operands[0]) if branch.op is Op.BRANCH else None
        if test and test.op in COMPARISONS and graph.depth(homes[branch.operands[0]]) >= graph.depth(block):
            branch.operands = [result := function.new_temp(branch.operands[0].type)]
            block.instructions.insert(-1, test.copy(result, test.operands[:]))
        _delay_increments(block)
    edges = [(block, target) for target in graph.order for block in _costly_sources(target, graph, homes)]
    function.blocks += [
        flow.gather(function, [block], each) for block, each in edges if len(block.successors) > 1
    ]


def _costly_sources(target: Block, graph: flow.Graph, homes: dict[Operand, Block]) -> dict[Block, None]:
    """The predecessors that should not set `target`'s phis before they know that they are going there."""
    costly: dict[Block, None] = {}
    for phi in target.phis:
        arrivals = list(zip(phi.targets, phi.operands, strict=True))
        for source, value in arrivals:
            loop = graph.loop_of.get(source)
            is_repeated = loop and target not in loop.blocks and homes.get(value) not in loop.blocks
            # It would overwrite the value that the other way out is still to bring.
            is_early = not graph.dominates(target, source) and any(
                isinstance(other, Temp)
                and other != value
                and graph.dominates(source, later)
                and graph.dominates(homes.get(other, source), source)
                for later, other in arrivals[:MAX_COMPARED]
            )
            if is_repeated or is_early:
                costly[source] = None
    return costly


def _delay_increments(block: Block) -> None:
    """With `i + 1` after the last use of `i`, the two can share a register."""
    waiting: dict[Operand, Instruction] = {}
    placed = []
    for instruction in block.instructions[:-1]:
        placed += [waiting.pop(each) for each in instruction.operands if each in waiting]
        match instruction.op, instruction.operands:
            case Op.ADD, [Temp(), Constant()] if instruction.result:
                waiting[instruction.result] = instruction
            case Op.CALL, _:
                placed += [*waiting.values(), instruction]
                waiting = {}
            case _:
                placed.append(instruction)
    block.instructions = [*placed, *waiting.values(), block.instructions[-1]]


def order_blocks(function: Function) -> None:
    """Each loop in one piece, and each block after its likeliest predecessor."""
    graph = flow.Graph(function)

    def likeliest_first(block: Block) -> list[Block]:
        return sorted(block.successors, key=lambda each: (-graph.depth(each), not each.successors))

    order = flow.reverse_postorder(function.blocks[0], likeliest_first)
    rank = {block: index for index, block in enumerate(order)}

    def position(block: Block) -> list[int]:
        loops = graph.loop_of[block].outwards() if block in graph.loop_of else ()
        return [*reversed([rank[loop.header] for loop in loops]), rank[block]]

    function.blocks = sorted(order, key=position)
