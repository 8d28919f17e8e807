"""The last passes, which arrange lowered code so that selection and allocation do their best with it."""

from __future__ import annotations

from stepdown.compiler import flow
from stepdown.compiler.ir import (
    COMPARISONS,
    INTEGER_COMPARISONS,
    Block,
    Constant,
    Function,
    Instruction,
    Op,
    Operand,
    Temp,
)

MAX_SPECULATED = 3  # operations and selects in place of one branch
_CHEAP = INTEGER_COMPARISONS | {Op.ADD, Op.SUB, Op.NEG, Op.AND, Op.OR, Op.XOR, Op.NOT, Op.SHL, Op.SHR, Op.SAR}


def convert_branches(function: Function) -> bool:
    """Where the arms of an `if` are tiny, do both and select the result."""
    sources, is_changed = flow.predecessors(function.blocks), False
    for block in reversed(function.blocks):
        branch = block.instructions[-1]
        if branch.op is not Op.BRANCH:
            continue
        arms = [
            each if len(sources[each]) == 1 and each.instructions[-1].op is Op.JUMP else block
            for each in branch.targets
        ]
        join, other = (
            target if arm is block else arm.successors[0]
            for arm, target in zip(arms, branch.targets, strict=True)
        )
        if join is not other or arms[0] is arms[1]:
            continue
        work = [each for arm in arms if arm is not block for each in arm.instructions[:-1]]
        choices = {phi: [flow.arriving(phi, arm) for arm in arms] for phi in join.phis}
        differing = [values for values in choices.values() if values[0] != values[1]]
        if len(work) + len(differing) > MAX_SPECULATED or any(each.op not in _CHEAP for each in work):
            continue
        if any(values[0].type.is_float for values in differing):
            continue
        for phi, values in choices.items():
            if values[0] != values[1]:
                work.append(
                    Instruction(
                        Op.SELECT,
                        selected := function.new_temp(values[0].type),
                        [*branch.operands, *values],
                        branch.span,
                    )
                )
                values[0] = selected
            kept = [pair for pair in zip(phi.targets, phi.operands, strict=True) if pair[0] not in arms]
            phi.targets, phi.operands = (
                [*(pair[0] for pair in kept), block],
                [*(pair[1] for pair in kept), values[0]],
            )
        block.instructions[-1:] = [*work, flow.jump(join, branch)]
        is_changed = True
    flow.prune(function)
    return is_changed


def place_for_selection(function: Function) -> None:
    graph = flow.Graph(function)
    homes: dict[Operand, Block] = {
        each.result: block for block in graph.order for each in block.instructions if each.result
    }
    definitions = flow.definitions(function)
    for block in graph.order:
        # A branch does its own comparing, unless that was moved out of the loop.
        branch = block.instructions[-1]
        test = definitions.get(branch.operands[0]) if branch.op is Op.BRANCH else None
        if (
            test
            and test.result
            and test.op in COMPARISONS
            and graph.depth(homes[test.result]) >= graph.depth(block)
        ):
            is_shared = homes[test.result] is not block or test is not block.instructions[-2]
            if is_shared:
                branch.operands = [result := function.new_temp(test.result.type)]
                block.instructions.insert(-1, test.copy(result, test.operands[:]))
        _delay_increments(block)
        # What a phi is given on the way out of a loop should not be copied each time round.
        loop = graph.loop_of.get(block)
        for target in dict.fromkeys(block.successors) if loop else ():
            if loop and target not in loop.blocks:
                values = [flow.arriving(phi, block) for phi in target.phis]
                if any(homes.get(each) not in loop.blocks for each in values):
                    function.blocks.append(flow.gather(function, [block], target))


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
