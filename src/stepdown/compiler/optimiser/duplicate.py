"""Give one predecessor its own copy of a small block: this both rotates loops and threads jumps.

The block's values then have two definitions. They are passed through new slots, which the next
promotion turns back into temps and phis.
"""

from __future__ import annotations

from stepdown.compiler import flow
from stepdown.compiler.builder import Builder
from stepdown.compiler.ir import Address, Block, Constant, Function, Instruction, Op, Operand, Temp
from stepdown.compiler.model import DataModel
from stepdown.compiler.optimiser.blocks import add_preheaders

MAX_ROTATED = 16  # instructions
MAX_THREADED = 4

Edge = tuple[Block, Block]


def rotate_loops(function: Function, model: DataModel) -> bool:
    """Test once before the loop and then at its bottom, which saves a jump each time round."""
    add_preheaders(function)
    graph, edges = flow.Graph(function), []
    for loop in graph.loops:
        exits, header = loop.exits(), loop.header
        is_tested_first = (
            header in exits and header not in loop.latches and not set(exits) >= set(loop.latches)
        )
        if is_tested_first and _is_small_branch(header, MAX_ROTATED):
            edges.append((graph.preheader(loop), header))
    return _duplicate(function, model, edges)


def thread_jumps(function: Function, model: DataModel) -> bool:
    """Go straight past a test whose answer is known on the way in, as after an inlined `return 0`."""
    graph, edges = flow.Graph(function), []
    for block in graph.order:
        if block.phis and not graph.is_header(block) and _is_small_branch(block, MAX_THREADED):
            phi = _deciding_phi(block)
            arrivals = zip(phi.targets, phi.operands, strict=True) if phi else ()
            edges += [(source, block) for source, value in arrivals if isinstance(value, Constant)]
    return _duplicate(function, model, edges)


def _is_small_branch(block: Block, limit: int) -> bool:
    return block.instructions[-1].op is Op.BRANCH and len(block.instructions) - len(block.phis) <= limit


def _deciding_phi(block: Block) -> Instruction | None:
    """The phi on which alone the block's branch depends."""
    definitions: dict[Operand | None, Instruction] = {each.result: each for each in block.instructions}
    instruction = block.instructions[-1]
    while instruction.op is not Op.PHI:
        unknowns = [each for each in instruction.operands if not isinstance(each, Constant)]
        if len(unknowns) != 1 or unknowns[0] not in definitions or instruction.op in (Op.LOAD, Op.CALL):
            return None
        instruction = definitions[unknowns[0]]
    return instruction


def _duplicate(function: Function, model: DataModel, wanted: list[Edge]) -> bool:
    copied = {block for _, block in wanted}
    edges = [(source, block) for source, block in wanted if source not in copied]
    if edges:
        _pass_through_slots(function, model, dict.fromkeys(block for _, block in edges))
        function.blocks += [_copy_for(source, block, function) for source, block in edges]
        flow.prune(function)
    return bool(edges)


def _pass_through_slots(function: Function, model: DataModel, blocks: dict[Block, None]) -> None:
    """Afterwards nothing that these blocks define is used outside them."""
    homes = flow.homes(blocks)
    slots: dict[Operand, Address] = {}
    builder = Builder(function, model)

    def fetch(operand: Operand, user: Block) -> Operand:
        if homes.get(operand, user) is user:
            return operand
        if operand not in slots:
            slots[operand] = builder.new_variable(operand.type)
        return builder.load(operand.type, slots[operand])

    for block in function.blocks:
        for instruction in builder.restart(block):
            if instruction.op is not Op.PHI and not homes.keys().isdisjoint(instruction.operands):
                instruction.operands = [fetch(each, block) for each in instruction.operands]
            block.instructions.append(instruction)
    for phi in [each for block in function.blocks for each in block.phis]:
        for index, source in enumerate(phi.targets):
            builder.instructions = []
            phi.operands[index] = fetch(phi.operands[index], source)
            source.instructions[-1:-1] = builder.instructions
    for value, slot in slots.items():
        homes[value].instructions.insert(-1, Instruction(Op.STORE, None, [slot, value], None))


def _copy_for(source: Block, block: Block, function: Function) -> Block:
    values: dict[Temp, Operand] = {}
    for phi in block.phis:
        assert phi.result
        index = phi.targets.index(source)
        values[phi.result] = phi.operands.pop(index)
        del phi.targets[index]
    twin = flow.copy_block(function, block, values)
    for target in set(twin.successors):
        for phi in target.phis:
            value = flow.arriving(phi, block)
            phi.operands.append(values.get(value, value) if isinstance(value, Temp) else value)
            phi.targets.append(twin)
    flow.retarget(source.instructions[-1], block, twin)
    return twin
