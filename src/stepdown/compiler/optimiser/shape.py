"""The last passes, which arrange lowered code so that selection and allocation do their best with it."""

from __future__ import annotations

from stepdown.compiler import flow
from stepdown.compiler.folding import Definitions
from stepdown.compiler.ir import (
    COMPARISONS,
    INTEGER_COMPARISONS,
    OPPOSITE,
    Block,
    Constant,
    Function,
    Instruction,
    Op,
    Operand,
    Temp,
    Type,
    opposite_order,
    zero,
)

MAX_SPECULATED = 4  # operations in place of one branch; a select counts as two
MAX_COMPARED = 8
_CHEAP = INTEGER_COMPARISONS | {Op.ADD, Op.SUB, Op.NEG, Op.AND, Op.OR, Op.XOR, Op.NOT, Op.SHL, Op.SHR, Op.SAR}


def convert_branches(function: Function) -> bool:
    """Where the arms of an `if` are tiny, do both and select the result."""
    sources, definitions = flow.predecessors(function.blocks), flow.definitions(function)
    is_changed = False
    for block in reversed(function.blocks):
        if block.instructions[-1].op is not Op.BRANCH:
            continue
        # An `if` without an `else` has the block itself for one arm.
        arms = [
            each if len(sources[each]) == 1 and len(each.successors) == 1 else block
            for each in block.successors
        ]
        joins = {each.successors[0] if each in arms else each for each in block.successors}
        if len(joins) == 1 and arms[0] is not arms[1]:
            is_changed |= _convert(function, block, arms, joins.pop(), definitions)
    flow.prune(function)
    return is_changed


def _convert(
    function: Function, block: Block, arms: list[Block], join: Block, definitions: Definitions
) -> bool:
    branch = block.instructions[-1]
    work = [each for arm in arms if arm is not block for each in arm.instructions[:-1]]
    choices = {phi: [flow.arriving(phi, arm) for arm in arms] for phi in join.phis}
    differing = [first for first, second in choices.values() if first != second]
    is_worthwhile = len(work) + 2 * len(differing) <= MAX_SPECULATED + (block not in arms)
    if (
        not is_worthwhile
        or any(each.op not in _CHEAP for each in work)
        or any(each.type.is_float for each in differing)
    ):
        return False
    computed = {each.result for each in work}

    def add(op: Op, type: Type, *operands: Operand) -> Temp:
        work.append(Instruction(op, result := function.new_temp(type), list(operands), branch.span))
        return result

    for phi, (value, otherwise) in choices.items():
        [condition] = branch.operands
        if value != otherwise:
            # A select overwrites its last operand, which had best be the variable's old value.
            if (
                isinstance(value, Temp)
                and value not in computed
                and (otherwise in computed or not isinstance(otherwise, Temp))
            ):
                value, otherwise = otherwise, value
                if (test := definitions.get(condition)) and test.op in (Op.EQ, Op.NE, Op.SLE, Op.ULE):
                    condition = add(
                        OPPOSITE[test.op], condition.type, *opposite_order(test.op, test.operands)
                    )
                else:
                    condition = add(Op.EQ, condition.type, condition, zero(condition.type))
            value = add(Op.SELECT, value.type, condition, value, otherwise)
        kept = {
            source: each for source, each in zip(phi.targets, phi.operands, strict=True) if source not in arms
        }
        phi.targets, phi.operands = [*kept, block], [*kept.values(), value]
    block.instructions[-1:] = [*work, flow.jump(join, branch)]
    return True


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
    costly = [
        (block, target)
        for target in graph.order
        for block in _costly_sources(target, graph, homes)
        if len(block.successors) > 1
    ]
    function.blocks += [flow.gather(function, [block], target) for block, target in costly]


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
